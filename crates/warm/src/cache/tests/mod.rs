//! The cache's files and choices, with no VM and no JDK.

mod entries;
mod eviction;
mod packs;
mod store;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use grimsey_runtime::saved::fingerprint::ClassKey;
use grimsey_runtime::tiering::advice::SavedCode;
use tempfile::TempDir;

use super::Store;
use super::entry::{Header, Record, Records};
use super::program::{Program, ProgramFile};
use super::provenance::Provenance;
use super::setup::Setup;

const BUILD: &str = "this build";

/// Each file is in `/home`, unless its path says otherwise.
fn program(main: &str, files: &[(&str, u64)]) -> Program {
    let describe =
        |&(name, size): &(&str, u64)| ProgramFile { path: Path::new("/home").join(name).display().to_string(), size };
    Program { main: main.to_owned(), files: files.iter().map(describe).collect() }
}

fn header(program: &Program, packs: &[&str]) -> Header {
    let packs = packs.iter().map(|&name| name.to_owned()).collect();
    Header { setup: Setup::of_build(BUILD), program: program.clone(), saves: 3, methods: 0, jdk_classes: 0, packs }
}

fn record(method: &'static str, versions: u32) -> Record {
    let code = (0..versions).map(|target| SavedCode { entry: Some(target), key: 7 }).collect();
    let class = ClassKey { fingerprint: 1, dimensions: 0 };
    Record { class, class_name: b"A", method_name: method.as_bytes(), age: 0, code }
}

/// A store in a folder of its own.
struct Folder {
    store: Store,
    parent: TempDir,
}

impl Folder {
    fn new() -> Folder {
        Folder::with_limit(1 << 20)
    }

    fn with_limit(limit: u64) -> Folder {
        let parent = tempfile::tempdir().unwrap();
        Folder { store: Store::open(&parent.path().join("cache"), Some(limit)).unwrap(), parent }
    }

    /// Writes an entry with one record, and returns its name.
    fn save(&self, header: Header, provenance: Provenance) -> String {
        let (name, mut records) = (header.program.entry_name(&header.setup), Records::default());
        records.add(1, record("m", 1), |_| ());
        records.write(&self.store, &name, header, provenance).unwrap();
        name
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
    fn with_each_damage(&self, name: &str, mut check: impl FnMut()) {
        let whole = fs::read(self.path(name)).unwrap();
        // Each that is mapped keeps a descriptor.
        assert!(whole.len() < 400);
        for at in 0..whole.len() {
            let changed = [&whole[..at], &[whole[at] ^ 0x11], &whole[at + 1..]].concat();
            for content in [&whole[..at], &changed] {
                fs::write(self.path(name), content).unwrap();
                check();
            }
        }
    }
}
