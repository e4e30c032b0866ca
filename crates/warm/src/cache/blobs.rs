//! A file of many pieces of code, each found by a key.
//!
//! A run needs each at most once, so they are read and not mapped in, and each is checked on its own as it is read.

use std::collections::BTreeMap;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::index::{self, Index};
use super::store::{Store, Unchecked};

const WORD: usize = size_of::<u64>();

/// The file has the size of the index, the index and then the pieces. Each ends in a checksum of itself and its key.
pub struct Pieces {
    file: Unchecked,
    index: Index,
    /// Where the pieces are in the file.
    extent: Range<usize>,
}

impl Pieces {
    pub fn open(store: &Store, name: &str) -> Option<Pieces> {
        let file = store.open_unchecked(name)?;
        let size = usize::from_le_bytes(file.read(0, WORD)?.try_into().ok()?);
        let index = Index::new(file.read(WORD, size)?.leak());
        Some(Pieces { index, extent: WORD + size..file.len(), file })
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.index.rows().map(|(key, _)| key)
    }

    pub fn read(&self, key: u64) -> Option<Vec<u8>> {
        let (start, next) = self.index.find_with_next(key)?;
        let length = next.map_or(self.extent.len(), |next| next as usize).checked_sub(start as usize)?;
        let mut bytes = self.file.read(self.extent.start + start as usize, length)?;
        let (piece, &sum) = bytes.split_last_chunk()?;
        (xxh3_64_with_seed(piece, key) == u64::from_le_bytes(sum)).then_some(())?;
        bytes.truncate(length - WORD);
        Some(bytes)
    }

    pub fn encode(pieces: &BTreeMap<u64, impl AsRef<[u8]>>) -> Vec<u8> {
        let mut end = 0;
        let rows = pieces.iter().map(|(&key, piece)| (key, (end as u32, end += piece.as_ref().len() + WORD).0));
        let index = index::encode(rows);
        let mut content = Vec::with_capacity(WORD + index.len() + end);
        content.extend(index.len().to_le_bytes().into_iter().chain(index));
        for (&key, piece) in pieces {
            content.extend_from_slice(piece.as_ref());
            content.extend(xxh3_64_with_seed(piece.as_ref(), key).to_le_bytes());
        }
        content
    }
}
