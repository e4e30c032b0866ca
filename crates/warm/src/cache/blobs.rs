//! A file of code blobs, each found by a key.
//!
//! A run needs each blob at most once, so they are read and not mapped in, and each is checked on its own as it is read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::index::{self, Index};
use super::is_worth_keeping;
use super::store::{Store, Unchecked};

const WORD: usize = size_of::<u64>();

/// The file has the size of the index, the index and then the blobs. Each ends in a checksum of itself and its key.
pub struct BlobFile {
    file: Unchecked,
    index: Index,
    /// Where the blobs are in the file.
    extent: Range<usize>,
}

impl BlobFile {
    pub fn open(store: &Store, name: &str) -> Option<BlobFile> {
        let file = store.open_unchecked(name)?;
        let size = usize::from_le_bytes(file.read(0, WORD)?.try_into().ok()?);
        let index = Index::new(file.read(WORD, size)?.leak());
        Some(BlobFile { index, extent: WORD + size..file.len(), file })
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn read(&self, key: u64) -> Option<Vec<u8>> {
        let (start, next) = self.index.find_with_next(key)?;
        let length = next.map_or(self.extent.len(), |next| next as usize).checked_sub(start as usize)?;
        let mut bytes = self.file.read(self.extent.start + start as usize, length)?;
        let (blob, &sum) = bytes.split_last_chunk()?;
        if xxh3_64_with_seed(blob, key) != u64::from_le_bytes(sum) {
            return None;
        }
        bytes.truncate(length - WORD);
        Some(bytes)
    }

    /// The blobs that go on to the next file, after a run that has read those in `hits` and made `fresh` new ones.
    pub fn survivors(&self, hits: Vec<u64>, fresh: usize) -> BTreeMap<u64, Cow<'static, [u8]>> {
        let keeps_all = is_worth_keeping(self.len(), hits.len() + fresh);
        let keys = if keeps_all { self.index.rows().map(|(key, _)| key).collect() } else { hits };
        keys.into_iter().filter_map(|key| Some((key, self.read(key)?.into()))).collect()
    }

    pub fn encode(blobs: &BTreeMap<u64, impl AsRef<[u8]>>) -> Vec<u8> {
        let (mut rows, mut end) = (Vec::with_capacity(blobs.len()), 0);
        for (&key, blob) in blobs {
            rows.push((key, end as u32));
            end += blob.as_ref().len() + WORD;
        }
        let index = index::encode(rows);
        let mut content = Vec::with_capacity(WORD + index.len() + end);
        content.extend(index.len().to_le_bytes().into_iter().chain(index));
        for (&key, blob) in blobs {
            content.extend_from_slice(blob.as_ref());
            content.extend(xxh3_64_with_seed(blob.as_ref(), key).to_le_bytes());
        }
        content
    }
}
