//! Keeping large DEX files from one run to the next, since inflating one takes as long as starting the JDK.

use grimsey_dex::archive::{Archive, Entry};

use crate::Error;

/// A smaller file is inflated in about a millisecond.
const WORTH_KEEPING: u64 = 256 << 10;

pub trait InflatedStore: Send + Sync {
    fn load(&self, deflated: &[u8], crc: u32) -> Option<&'static [u8]>;
    fn save(&self, deflated: &[u8], crc: u32, inflated: &[u8]);
}

pub(crate) type Store<'s> = Option<&'s dyn InflatedStore>;

/// The entry's content, which stays in memory until the process ends.
pub(crate) fn read(archive: &Archive<'static>, entry: &Entry, store: Store) -> Result<&'static [u8], Error> {
    let kept = if entry.size >= WORTH_KEEPING { store.zip(archive.deflated(entry)) } else { None };
    let loaded = kept.and_then(|(store, deflated)| store.load(deflated, entry.crc32));
    if let Some(bytes) = loaded.filter(|bytes| bytes.len() as u64 == entry.size) {
        return Ok(bytes);
    }
    // Even a stored entry is copied, since a build may write over the archive while the program runs.
    let bytes = &*archive.read(entry)?.into_owned().leak();
    if let Some((store, deflated)) = kept {
        store.save(deflated, entry.crc32, bytes);
    }
    Ok(bytes)
}
