//! The packs of an entry. A save adds one with what is new, and now and then merges some.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::classes;
use super::pack::{Blob, KINDS, Key, Kind, Pack, PackWriter};
use super::store::{ReadError, Store};

pub const PACK_PREFIX: &str = "pack-";
/// A blob that is not there is looked for in each.
const MAX_PACKS: usize = 6;

#[derive(Default)]
pub struct Packs {
    /// The largest first.
    all: Vec<Pack>,
    /// Why one is left out.
    pub read_error: Option<ReadError>,
}

impl Packs {
    pub fn open(store: &Store, names: &[String]) -> Packs {
        let mut packs = Packs::default();
        for name in names {
            match Pack::open(store, name) {
                Ok(pack) => packs.all.push(pack),
                Err(error) => packs.read_error = Some(error),
            }
        }
        packs.all.sort_by_key(|pack| Reverse(pack.size()));
        packs
    }

    pub fn find(&self, key: Key) -> Option<Blob> {
        self.all.iter().find_map(|pack| pack.find(key))
    }

    /// See [`Pack::read`].
    pub fn read(&self, key: Key) -> Option<(Vec<u8>, &'static [u8])> {
        self.all.iter().find_map(|pack| pack.read(key))
    }

    /// Like [`find`](Self::find), but touches none of its pages.
    pub fn locate(&self, key: Key) -> Option<&'static [u8]> {
        self.all.iter().find_map(|pack| pack.find_used(key)).or_else(|| Some(self.read(key)?.1))
    }

    /// Copies some packs to the `new` one, and returns the names of those that the next entry needs beside it.
    /// `code` is the optimised code that the entry names.
    pub fn carry_over(
        &self,
        store: &Store,
        new: &mut PackWriter,
        code: &HashSet<Key>,
        wants_unused: bool,
    ) -> Vec<String> {
        let sizes: Vec<_> = self.all.iter().map(Pack::size).chain((!new.is_empty()).then(|| new.size())).collect();
        let staying = if wants_unused { count_staying(&sizes) } else { 0 };
        // Another run may have merged one, or it may have been evicted.
        let (kept, merged): (Vec<_>, Vec<_>) =
            self.all.iter().zip(0..).partition(|&(pack, at)| at < staying && store.has(&pack.name));
        let blobs: Vec<_> = merged.iter().map(|&(pack, _)| (pack, pack.keys())).collect();

        let mut counts = [[0usize; 2]; KINDS];
        for &(key, is_used) in blobs.iter().flat_map(|(_, keys)| keys) {
            counts[key.kind()][usize::from(is_used)] += 1;
        }
        // What this run has not used may serve another way of running the program. But once it is the greater part, it is
        // more likely to be left from earlier builds.
        let keeps_unused = counts.map(|[unused, used]| wants_unused && (staying > 0 || unused <= used));
        for (pack, keys) in blobs {
            for (key, is_used) in keys {
                if if key.is(Kind::Optimized) { code.contains(&key) } else { is_used || keeps_unused[key.kind()] } {
                    copy(pack, key, new);
                }
            }
        }
        kept.into_iter().map(|(pack, _)| pack.name.clone()).collect()
    }
}

/// How many of the packs with these sizes are not merged. One that is must be outweighed by those after it, so that a
/// byte is copied only a few times.
pub(super) fn count_staying(sizes: &[usize]) -> usize {
    if sizes.len() <= MAX_PACKS {
        return sizes.len();
    }
    (0..MAX_PACKS / 2).find(|&at| sizes[at] <= sizes[at + 1..].iter().sum()).unwrap_or(MAX_PACKS / 2)
}

fn copy(pack: &Pack, key: Key, to: &mut PackWriter) {
    if key.is(Kind::File) {
        if let Some((bytes, _)) = pack.read(key) {
            to.add(key, &bytes);
        }
    } else if let Some(blob) = pack.find(key) {
        if key.is(Kind::Class) || key.is(Kind::Body) { classes::copy(key, blob, to) } else { to.add(key, blob.bytes) }
    }
}
