//! A pack: a file of *blobs*, which are classes and code, each found by a hash of what it was made from.
//!
//! A run touches only the blobs that it uses, so each is checked on its own. The file has the blobs, each with a checksum
//! of itself and its key; the [index](super::index); the blobs' names, each once; and a footer.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use grimsey_os::LeasedFile;
use grimsey_wire::{Reader, Wire, Writer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::index::{self, Found, Index};
use super::store::{NewFile, ReadError, Store};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Class = 1,
    Body,
    /// A copy of a class file.
    File,
    /// The hash of a class file, by something that is cheaper to hash.
    Alias,
    Baseline,
    Optimized,
}

/// The low bits of a key.
pub const KINDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn new(kind: Kind, hash: u64) -> Key {
        Key(hash & !(KINDS as u64 - 1) | kind as u64)
    }

    /// Below [`KINDS`].
    pub fn kind(self) -> usize {
        self.0 as usize % KINDS
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind as usize
    }

    fn checksum(self, bytes: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(bytes, self.0).to_le_bytes()
    }
}

/// One that has been checked.
#[derive(Clone, Copy)]
pub struct Blob {
    pub bytes: &'static [u8],
    names: &'static [u8],
}

impl Blob {
    /// Reads what [`PackWriter::add_item`] has written.
    pub fn get<T: Wire>(mut self) -> Option<T> {
        self.take()
    }

    /// Leaves the rest.
    pub fn take<T: Wire>(&mut self) -> Option<T> {
        let mut from = Reader::with_names(self.bytes, self.names);
        let item = from.get();
        self.bytes = from.bytes;
        item
    }
}

pub struct Pack {
    pub name: String,
    file: &'static LeasedFile,
    index: Index,
    names: &'static [u8],
    /// A bit for each row of the index.
    used: Box<[AtomicU64]>,
}

impl Pack {
    pub fn open(store: &Store, name: &str) -> Result<Pack, ReadError> {
        let file = store.map(name)?;
        let parts = || {
            let (rest, footer) = file.bytes().split_last_chunk::<24>()?;
            let [index_start, names_start, sum] = [0, 1, 2].map(|at| u64::from_le_bytes(footer.as_chunks().0[at]));
            let (index, names) = (rest.get(index_start as usize..names_start as usize)?, &rest[names_start as usize..]);
            (xxh3_64_with_seed(names, index_start) == sum).then(|| (Index::new(index), names))
        };
        let (index, names) = parts().ok_or(ReadError::Damaged)?;
        let used = (0..index.capacity().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Pack { name: name.to_owned(), file, index, names, used })
    }

    pub fn size(&self) -> usize {
        self.file.bytes().len()
    }

    pub fn find(&self, key: Key) -> Option<Blob> {
        let found = self.index.find(key.0)?;
        let (bytes, sum) = self.file.bytes().get(found.place.clone())?.split_last_chunk()?;
        if key.checksum(bytes) != *sum {
            return None;
        }
        self.note_use(&found);
        Some(Blob { bytes, names: self.names })
    }

    /// A copy of a blob that is wanted only once, and the blob, whose pages are not touched.
    pub fn read(&self, key: Key) -> Option<(Vec<u8>, &'static [u8])> {
        let found = self.index.find(key.0)?;
        let mapped = self.file.bytes().get(found.place.clone())?;
        let mut copy = self.file.read(mapped);
        let (bytes, sum) = copy.split_last_chunk()?;
        if key.checksum(bytes) != *sum {
            return None;
        }
        copy.truncate(bytes.len());
        self.note_use(&found);
        let mapped = &mapped[..copy.len()];
        Some((copy, mapped))
    }

    /// The blob, if it has been checked before. Its pages are not touched.
    pub fn find_used(&self, key: Key) -> Option<&'static [u8]> {
        let found = self.index.find(key.0).filter(|found| self.is_used(found))?;
        Some(self.file.bytes()[found.place].split_last_chunk::<8>()?.0)
    }

    /// In the order of the file, each with whether this run has used it.
    pub fn keys(&self) -> Vec<(Key, bool)> {
        let mut all: Vec<_> = self.index.all().collect();
        all.sort_unstable_by_key(|found| found.place.start);
        all.iter().map(|found| (Key(found.key), self.is_used(found))).collect()
    }

    fn is_used(&self, found: &Found) -> bool {
        self.used[found.row / 64].load(Relaxed) >> (found.row % 64) & 1 != 0
    }

    fn note_use(&self, found: &Found) {
        self.used[found.row / 64].fetch_or(1 << (found.row % 64), Relaxed);
    }
}

/// Blobs go to the file as they come, so saving takes little memory. After an error it takes no more.
pub struct PackWriter<'s> {
    store: &'s Store,
    /// Made for the first blob.
    file: Option<io::Result<NewFile<'s>>>,
    places: HashMap<Key, Range<u32>>,
    item: Writer,
}

impl<'s> PackWriter<'s> {
    pub fn new(store: &'s Store) -> PackWriter<'s> {
        PackWriter { store, file: None, places: HashMap::default(), item: Writer::with_names() }
    }

    pub fn has(&self, key: Key) -> bool {
        self.places.contains_key(&key)
    }

    pub fn size(&self) -> usize {
        if let Some(Ok(file)) = &self.file { file.size() as usize } else { 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.file.is_none()
    }

    pub fn add(&mut self, key: Key, bytes: &[u8]) {
        if self.has(key) {
            return;
        }
        let Ok(file) = self.file.get_or_insert_with(|| self.store.create()) else { return };
        let start = file.size();
        match file.write_all(bytes).and_then(|()| file.write_all(&key.checksum(bytes))) {
            Ok(()) => _ = self.places.insert(key, start..file.size()),
            Err(error) => self.file = Some(Err(error)),
        }
    }

    /// Its names go into the pack's table.
    pub fn add_item(&mut self, key: Key, item: &impl Wire) {
        item.write(&mut self.item);
        let mut bytes = std::mem::take(&mut self.item.bytes);
        self.add(key, &bytes);
        bytes.clear();
        self.item.bytes = bytes;
    }

    pub fn publish(self, name: &str) -> io::Result<()> {
        let mut file = self.file.unwrap_or_else(|| self.store.create())?;
        let index_start = u64::from(file.size());
        file.write_all(&index::encode(self.places.into_iter().map(|(key, place)| (key.0, place))))?;
        let (names_start, names) = (u64::from(file.size()), self.item.names());
        file.write_all(names)?;
        let footer = [index_start, names_start, xxh3_64_with_seed(names, index_start)];
        file.write_all(footer.map(u64::to_le_bytes).as_flattened())?;
        file.publish(name)
    }
}
