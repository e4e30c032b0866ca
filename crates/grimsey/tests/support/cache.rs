//! Keeps compiled test inputs under the target folder, keyed by the content of what they were made from.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{files_under, tools};

/// Returns a folder that `build` has filled, now or in an earlier run.
///
/// `inputs` are files and folders. `recipe` is the caller's own source, so that changing it rebuilds too. What [`tools::CURRENT`]
/// makes needs that JDK's version in its `name`.
pub fn built(name: &str, inputs: &[&Path], recipe: &str, build: impl FnOnce(&Path)) -> PathBuf {
    let mut key = DefaultHasher::new();
    (recipe, include_str!("tools.rs"), include_str!("ToolServer.java"), tools::PORTABLE.jdk.version()).hash(&mut key);
    for file in inputs.iter().flat_map(|input| files_under(input)) {
        (file.file_name(), fs::read(&file).unwrap()).hash(&mut key);
    }
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("java").join(name);
    fs::create_dir_all(&home).unwrap();
    // A file lock, because cargo-nextest gives each test a process.
    let lock = File::create(home.join("lock")).unwrap();
    lock.lock().unwrap();
    let folder = home.join(format!("{:016x}", key.finish()));
    if !folder.exists() {
        let scratch = tempfile::tempdir_in(&home).unwrap();
        build(scratch.path());
        fs::rename(scratch.keep(), &folder).unwrap();
    }
    folder
}
