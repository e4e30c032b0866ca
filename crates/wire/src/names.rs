//! A table that has each name once, so that all else can hold its place there.

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub(crate) struct Names {
    pub table: Vec<u8>,
    /// By the name's hash.
    places: HashMap<u64, Range<u32>>,
}

impl Names {
    pub fn place_of(&mut self, name: &[u8]) -> Range<u32> {
        let place = self.places.entry(xxh3_64(name)).or_default();
        if self.table[place.start as usize..place.end as usize] != *name {
            *place = self.table.len() as u32..(self.table.len() + name.len()) as u32;
            self.table.extend_from_slice(name);
        }
        place.clone()
    }
}
