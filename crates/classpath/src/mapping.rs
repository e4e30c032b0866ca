//! Mapping files into memory, giving their pages back, and noticing when one has been rewritten.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use memmap2::{Mmap, UncheckedAdvice};

use crate::Error;

static RELEASES: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());
/// The program's files among those, as they were when they were mapped.
static WATCHED: Mutex<Vec<(PathBuf, Metadata)>> = Mutex::new(Vec::new());

/// Maps a file of the program until the process ends.
pub(crate) fn map_and_watch(path: &Path) -> Result<&'static [u8], Error> {
    let (file, mapping) = open(path)?;
    let metadata = file.metadata().map_err(|error| Error::io(path, &error))?;
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), metadata));
    let mapping: &'static Mmap = Box::leak(Box::new(mapping));
    // SAFETY: the pages have never been written, so they come back from the file as they were.
    release_later(|| _ = unsafe { mapping.unchecked_advise(UncheckedAdvice::DontNeed) });
    Ok(mapping)
}

/// A file of the program that has been written to while it was mapped. What has been read from it may be of either version.
pub fn rewritten_file() -> Option<PathBuf> {
    let version = |file: &Metadata| (file.len(), file.ctime(), file.ctime_nsec());
    let is_rewritten = |(path, then): &&(PathBuf, Metadata)| {
        path.metadata()
            .is_ok_and(|now| (now.dev(), now.ino()) == (then.dev(), then.ino()) && version(&now) != version(then))
    };
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner).iter().find(is_rewritten).map(|file| file.0.clone())
}

/// Has [`release_mapped_pages`] give back the memory of one more mapping.
pub fn release_later(release: impl FnOnce() + Send + 'static) {
    RELEASES.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(release));
}

/// Gives back the memory of the kept mappings. Opening a class path reads them through, and a program needs little of them.
pub fn release_mapped_pages() {
    for release in std::mem::take(&mut *RELEASES.lock().unwrap_or_else(PoisonError::into_inner)) {
        release();
    }
}

/// Maps a whole regular file, read-only.
pub(crate) fn map(path: &Path) -> Result<Mmap, Error> {
    open(path).map(|(_, mapping)| mapping)
}

pub(crate) fn open(path: &Path) -> Result<(File, Mmap), Error> {
    let failed = |error| Error::io(path, &error);
    // Ask before opening: opening a named pipe would wait for a writer.
    if !path.metadata().map_err(failed)?.is_file() {
        return Err(Error::at(path.display(), "not a regular file"));
    }
    let file = File::open(path).map_err(failed)?;
    // SAFETY: the mapping is never written through. Like every JVM, grimsey requires that a running
    // program's files are not rewritten in place; replacing or deleting them leaves the mapping intact.
    unsafe { Mmap::map(&file) }.map(|mapping| (file, mapping)).map_err(failed)
}
