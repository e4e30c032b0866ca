//! The cache's files and choices, with no VM and no JDK.

mod blobs;
mod entries;
mod store;

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::Store;

/// A store in a folder of its own.
pub struct Folder {
    pub store: Store,
    parent: TempDir,
}

impl Folder {
    pub fn new() -> Folder {
        Folder::with_limit(1 << 20)
    }

    fn with_limit(limit: u64) -> Folder {
        let parent = tempfile::tempdir().unwrap();
        Folder { store: Store::open(&parent.path().join("cache"), limit).unwrap(), parent }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.store.folder().join(format!("{name}.warm"))
    }

    /// Of all that is in the folder, sorted.
    fn file_names(&self) -> Vec<String> {
        let entries = self.store.folder().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn set_age(&self, name: &str, hours: u64) {
        File::open(self.path(name)).unwrap().set_modified(SystemTime::now() - Duration::from_hours(hours)).unwrap();
    }

    /// Calls `check` with the file cut short at each length, and with each of its bytes changed.
    pub fn with_each_damage(&self, name: &str, mut check: impl FnMut()) {
        let whole = fs::read(self.path(name)).unwrap();
        for at in 0..whole.len() {
            let changed = [&whole[..at], &[whole[at] ^ 0x11], &whole[at + 1..]].concat();
            for content in [&whole[..at], &changed] {
                fs::write(self.path(name), content).unwrap();
                check();
            }
        }
    }
}
