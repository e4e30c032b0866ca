//! What the tests that run Java share: building inputs, and running a VM.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod cache;
pub mod tools;
pub mod vm;
#[path = "../../../dex/tests/support/zip.rs"]
pub mod zip;

use std::fs;
use std::path::{Path, PathBuf};

/// A path relative to the top of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// Every file at or under `path`, sorted.
pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(listing) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut files: Vec<_> = listing.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    files.sort();
    files
}

/// The files under `folder` that have this extension, sorted.
pub fn files_of_type(folder: &Path, extension: &str) -> Vec<PathBuf> {
    files_under(folder).into_iter().filter(|file| file.extension().is_some_and(|actual| actual == extension)).collect()
}
