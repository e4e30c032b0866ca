//! A table that has each name once, so that all else can hold its offset.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Reader, Writer};

#[derive(Default)]
pub(crate) struct Names {
    /// Each name after its length.
    pub table: Writer,
    /// By the name's hash.
    offsets: HashMap<u64, (u32, std::ops::Range<usize>)>,
}

impl Names {
    /// Keeps the offsets of an `earlier` table.
    pub fn new(earlier: &'static [u8]) -> Names {
        let (mut names, mut from) = (Names::default(), Reader::new(earlier));
        while let Some(name) = from.take_bytes() {
            names.append(name);
        }
        names
    }

    pub fn offset_of(&mut self, name: &[u8]) -> u32 {
        let known = self.offsets.get(&xxh3_64(name)).filter(|known| self.table.bytes[known.1.clone()] == *name);
        known.map(|known| known.0).unwrap_or_else(|| self.append(name))
    }

    fn append(&mut self, name: &[u8]) -> u32 {
        let offset = self.table.bytes.len() as u32;
        self.table.put_bytes(name);
        let end = self.table.bytes.len();
        self.offsets.insert(xxh3_64(name), (offset, end - name.len()..end));
        offset
    }
}
