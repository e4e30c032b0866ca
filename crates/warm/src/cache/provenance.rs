//! Whose code an entry can hold.
//!
//! An entry keeps records from other programs that had a file of the same name, and code that `grimsey call` confines can
//! read all that the VM has in memory. So a call takes only an entry that its own files alone have made.

use std::os::unix::fs::MetadataExt;

use grimsey_classpath::ClassPath;
use xxhash_rust::xxh3::Xxh3Default;

use super::store::{ReadError, Sections, Store};

/// A hash of the identity and version of each file of a class path. It is the first section of an entry, so that it can be
/// checked without bringing the rest into memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Provenance(pub [u8; 8]);

impl Provenance {
    /// Of an entry that more than one class path may have had a part in.
    pub const MIXED: Provenance = Provenance([0; 8]);

    pub fn of(class_path: &ClassPath) -> Provenance {
        let mut hasher = Xxh3Default::new();
        for file in class_path.elements().iter().flat_map(|element| element.path.metadata()) {
            // Nothing tells whether a folder's content has been replaced.
            if !file.is_file() {
                return Provenance::MIXED;
            }
            for word in [file.dev(), file.ino(), file.len(), file.mtime() as u64, file.mtime_nsec() as u64] {
                hasher.update(&word.to_le_bytes());
            }
        }
        Provenance(hasher.digest().to_le_bytes())
    }

    pub fn read(entry: &mut Sections) -> Result<Provenance, ReadError> {
        entry.read()?.try_into().map(Provenance).or(Err(ReadError::Damaged))
    }

    pub fn has_made(self, store: &Store, entry: &str) -> bool {
        self != Provenance::MIXED && store.sections(entry).and_then(|mut file| Provenance::read(&mut file)) == Ok(self)
    }
}
