//! Copies of the class files that loaders have handed in. With one, a class needs no memory for its file, and a JAR's
//! entry need not be inflated.
//!
//! A run reads most of them once, so they are read and not mapped in, and each is checked on its own as it is read.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use grimsey_runtime::sync::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::is_worth_keeping;
use crate::cache::store::{Store, Unchecked};

const WORD: usize = size_of::<u64>();
/// The hash of a file, that of its deflated bytes or zero, and its length. A count of rows comes first, and the files last.
const ROW: usize = 3 * WORD;

#[derive(Default)]
pub struct Files {
    file: Option<Unchecked>,
    /// By the hash of the content.
    copies: HashMap<u64, Copy>,
    /// The hash of the content, by that of the deflated bytes.
    inflations: HashMap<u64, u64>,
    /// The other way round, for what this run has inflated.
    new_deflations: Mutex<HashMap<u64, u64>>,
}

struct Copy {
    /// Not to be touched before it is checked, nor afterwards without need.
    mapped: &'static [u8],
    offset: usize,
    deflated: u64,
    is_checked: AtomicBool,
    resident: OnceLock<Option<Vec<u8>>>,
}

impl Files {
    pub fn open(store: &Store, name: &str) -> Option<Files> {
        let file = store.open_unchecked(name)?;
        let count = usize::from_le_bytes(file.read(0, WORD)?.try_into().ok()?);
        let (rows, content) = (file.read(WORD, count.checked_mul(ROW)?)?, file.map()?);
        let (mut files, mut offset) = (Files { file: Some(file), ..Files::default() }, WORD + rows.len());
        for row in rows.as_chunks::<WORD>().0.as_chunks::<3>().0 {
            let [hash, deflated, length] = row.map(u64::from_le_bytes);
            let mapped = content.get(offset..)?.get(..length as usize)?;
            let (is_checked, resident) = Default::default();
            files.copies.insert(hash, Copy { mapped, offset, deflated, is_checked, resident });
            files.inflations.insert(deflated, hash);
            offset += mapped.len();
        }
        Some(files)
    }

    fn read(&self, hash: u64) -> Option<Vec<u8>> {
        let copy = self.copies.get(&hash)?;
        let bytes = self.file.as_ref()?.read(copy.offset, copy.mapped.len())?;
        if xxh3_64(&bytes) != hash {
            return None;
        }
        copy.is_checked.store(true, Relaxed);
        Some(bytes)
    }

    /// The same bytes, for as long as the process lives.
    pub fn copy_of(&self, hash: u64, bytes: &[u8]) -> Option<&'static [u8]> {
        let copy = self.copies.get(&hash).filter(|copy| copy.mapped.len() == bytes.len())?;
        (copy.is_checked.load(Relaxed) || self.read(hash).is_some()).then_some(copy.mapped)
    }

    /// A copy in memory. To touch the mapped one would make many pages around it resident too.
    pub fn resident(&self, hash: u64) -> Option<&[u8]> {
        self.copies.get(&hash)?.resident.get_or_init(|| self.read(hash)).as_deref()
    }

    pub fn inflated(&self, deflated: u64) -> Option<Vec<u8>> {
        self.read(*self.inflations.get(&deflated)?)
    }

    pub fn note_deflated(&self, hash: u64, deflated: u64) {
        self.new_deflations.lock().insert(hash, deflated);
    }

    /// The content of a file that has the `used` ones, by their hashes. `None` if it is not worth writing.
    pub fn encode(&self, mut used: BTreeMap<u64, &'static [u8]>, must_write: bool) -> Option<Vec<u8>> {
        let new_deflations = self.new_deflations.lock();
        let deflated = |hash: u64| {
            let earlier = || self.copies.get(&hash).map(|copy| copy.deflated);
            new_deflations.get(&hash).copied().or_else(earlier).unwrap_or(0)
        };
        let is_there = |(&hash, bytes): (&u64, &&[u8])| {
            self.copy_of(hash, bytes).is_some() && self.copies[&hash].deflated == deflated(hash)
        };
        if used.is_empty() || (!must_write && used.iter().all(is_there)) {
            return None;
        }
        if is_worth_keeping(self.copies.len(), used.len()) {
            for (&hash, copy) in self.copies.iter().filter(|(hash, copy)| xxh3_64(copy.mapped) == **hash) {
                used.entry(hash).or_insert(copy.mapped);
            }
        }
        let rows = used.iter().flat_map(|(&hash, bytes)| [hash, deflated(hash), bytes.len() as u64]);
        let mut content: Vec<u8> = [used.len() as u64].into_iter().chain(rows).flat_map(u64::to_le_bytes).collect();
        for bytes in used.values() {
            content.extend_from_slice(bytes);
        }
        Some(content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::tests::Folder;

    const NAME: &str = "files-0123abcd";

    fn used(files: &[&'static str]) -> BTreeMap<u64, &'static [u8]> {
        files.iter().map(|file| (xxh3_64(file.as_bytes()), file.as_bytes())).collect()
    }

    /// What the next run opens.
    fn saved(folder: &Folder, files: &Files, names: &[&'static str]) -> Files {
        folder.store.write(NAME, &files.encode(used(names), true).unwrap()).unwrap();
        Files::open(&folder.store, NAME).unwrap()
    }

    fn has(files: &Files, content: &str) -> bool {
        files.copy_of(xxh3_64(content.as_bytes()), content.as_bytes()) == Some(content.as_bytes())
    }

    #[test]
    fn a_copy_is_found_by_its_deflated_bytes_in_every_later_run() {
        let (folder, first) = (Folder::new(), Files::default());
        first.note_deflated(xxh3_64(b"class A"), 7);
        let second = saved(&folder, &first, &["class A", "class B"]);
        let third = saved(&folder, &second, &["class B"]);
        assert_eq!((third.inflated(7), third.inflated(8)), (Some(b"class A".to_vec()), None));
    }

    #[test]
    fn the_file_is_written_again_only_for_something_new() {
        let folder = Folder::new();
        let files = saved(&folder, &Files::default(), &["A", "B"]);
        assert!(files.encode(used(&["A"]), false).is_none());
        assert!(files.encode(used(&["A", "C"]), false).is_some());
        files.note_deflated(xxh3_64(b"A"), 7);
        assert!(files.encode(used(&["A"]), false).is_some());
    }

    #[test]
    fn unused_copies_go_once_they_are_the_greater_part() {
        let folder = Folder::new();
        let files = saved(&folder, &saved(&folder, &Files::default(), &["A", "B", "C"]), &["A", "B"]);
        assert!(has(&files, "C"));
        let files = saved(&folder, &files, &["A"]);
        assert_eq!(["A", "B", "C"].map(|file| has(&files, file)), [true, false, false]);
    }

    #[test]
    fn a_damaged_copy_is_never_given_out() {
        let folder = Folder::new();
        saved(&folder, &Files::default(), &["class A", "class B"]);
        folder.with_each_damage(NAME, || {
            let Some(files) = Files::open(&folder.store, NAME) else { return };
            for (hash, content) in used(&["class A", "class B"]) {
                assert!(files.copy_of(hash, content).is_none_or(|copy| copy == content));
                assert!(files.resident(hash).is_none_or(|copy| copy == content));
            }
        });
    }
}
