//! What `grimsey cache` prints.

use super::aot::AOT_PREFIX;
use super::baseline::BASELINE_PREFIX;
use super::classes::{CLASSES_PREFIX, FILES_PREFIX};
use super::entry::Entry;
use super::setup::MODULES_PREFIX;
use super::store::{DEX_PREFIX, REPORT, ReadError, Store};

/// A line for each file, the most recently used first.
pub fn list(store: &Store) -> String {
    let files = store.list();
    let lines = files.iter().filter(|file| file.name != REPORT).map(|file| {
        let content = match store.read(&file.name).map(Entry::parse) {
            Ok(_) if file.name.starts_with(MODULES_PREFIX) => "the JDK's modules".to_owned(),
            Ok(_) if file.name.starts_with(DEX_PREFIX) => "an inflated DEX file".to_owned(),
            Ok(_) if file.name.starts_with(CLASSES_PREFIX) => "a program's parsed classes".to_owned(),
            Ok(_) if file.name.starts_with(FILES_PREFIX) => "a program's class files".to_owned(),
            Ok(_) if file.name.starts_with(BASELINE_PREFIX) => "a program's baseline code".to_owned(),
            Ok(_) if file.name.starts_with(AOT_PREFIX) => "a program's code from grimsey compile".to_owned(),
            Ok(Some(entry)) => {
                format!("{}: {} methods, saved {} times", entry.header.program, entry.len(), entry.header.saves)
            }
            Err(ReadError::NotPrivate) => format!("{}: another user can write to it", file.name),
            _ => format!("{}: damaged", file.name),
        };
        format!("{:>8} KiB  {content}\n", file.size.div_ceil(1024))
    });
    let total = files.iter().map(|file| file.size).sum::<u64>().div_ceil(1024);
    lines.chain([format!("{total:>8} KiB  in {}\n", store.folder().display())]).collect()
}

/// What the latest run took from the cache, and why it did not take the rest.
pub fn explain(store: &Store) -> Option<String> {
    Some(String::from_utf8_lossy(store.read(REPORT).ok()?).into_owned())
}
