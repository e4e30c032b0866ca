//! A program's classes, parsed, and the methods that it calls, lowered and verified.
//!
//! Reading them from here touches two dense files, in place of the JDK's image and every class's whole file.
//!
//! Invariant: a class is restored only for a file with the content that it was parsed from.

mod files;
mod dump;
mod restored;
mod archive;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use files::Files;
use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;
use grimsey_jdk::bind::{ClassStore, image};
use restored::Origin;
use archive::{Record, Shelf};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Store;
use super::store::{Renewal, Unread};
use crate::observer::observe;

pub const CLASSES_PREFIX: &str = "classes-";
pub const FILES_PREFIX: &str = "files-";
/// A class that is not there costs about as much as this many methods that are not.
const CLASS_WEIGHT: usize = 4;
/// Saving takes some milliseconds, so it waits until there is a miss for this many hits.
const HITS_FOR_A_MISS: usize = 128;

#[derive(Default)]
pub struct Classes {
    shelf: Shelf,
    /// Why there is none.
    pub unread: Option<Unread>,
    files: Files,
    /// Whether the JDK's image is the very file that the boot classes are from.
    has_same_image: OnceLock<bool>,
    /// Whether a class was there, and the copy of its file was not.
    has_lost_copy: AtomicBool,
    pub classes: Tally,
    /// Of the classes that have been restored.
    pub methods: Tally,
}

#[derive(Default)]
pub struct Tally {
    hits: AtomicUsize,
    misses: AtomicUsize,
}

impl Tally {
    fn count<T>(&self, found: Option<T>) -> Option<T> {
        (if found.is_some() { &self.hits } else { &self.misses }).fetch_add(1, Relaxed);
        found
    }

    pub fn hits(&self) -> usize {
        self.hits.load(Relaxed)
    }

    pub fn misses(&self) -> usize {
        self.misses.load(Relaxed)
    }
}

/// By its name, so that finding it need not read the image.
fn boot_key(module: &str, name: &[u8]) -> u64 {
    xxh3_64_with_seed(name, xxh3_64(module.as_bytes()))
}

/// A trusted file is parsed and lowered in another way.
fn file_key(hash: u64, is_trusted: bool) -> u64 {
    xxh3_64_with_seed(&[is_trusted.into()], hash)
}

fn dex_key(hash: u64, name: &[u8]) -> u64 {
    xxh3_64_with_seed(name, hash)
}

impl Classes {
    /// Takes those that were saved with the entry of this name, as far as they are there.
    pub fn open(store: &Store, entry: &str) -> Classes {
        let shelf =
            store.read(&format!("{CLASSES_PREFIX}{entry}")).and_then(|it| Shelf::parse(it).ok_or(Unread::Damaged));
        let files = Files::open(store, &format!("{FILES_PREFIX}{entry}")).unwrap_or_default();
        Classes { unread: shelf.as_ref().err().copied(), shelf: shelf.unwrap_or_default(), files, ..Classes::default() }
    }

    pub fn none() -> Classes {
        Classes { unread: Some(Unread::Missing), ..Classes::default() }
    }

    /// Their files, which have new content if enough is new, or if they are not yet the entry's own.
    pub fn renewals(&'static self, entry: &str, is_own: bool) -> impl Iterator<Item = Renewal> {
        let misses = CLASS_WEIGHT * self.classes.misses() + self.methods.misses();
        let is_due = !is_own
            || self.has_lost_copy.load(Relaxed)
            || misses * HITS_FOR_A_MISS > self.classes.hits() + self.methods.hits()
            || self.shelf.image != host::image_stamp();
        let contents = is_due.then(|| observe(move |t| dump::take(t, self, !is_own))).flatten().unwrap_or_default();
        let files = [CLASSES_PREFIX, FILES_PREFIX].into_iter().zip(contents);
        files.map(move |(prefix, content)| Renewal { name: format!("{prefix}{entry}"), content })
    }

    fn has_same_image(&self) -> bool {
        *self.has_same_image.get_or_init(|| self.shelf.image.is_some() && self.shelf.image == image::image_stamp())
    }

    fn record(&self, key: u64, hash: u64) -> Option<Record> {
        self.shelf.find(key).filter(|record| record.file_hash == hash)
    }
}

impl ClassStore for Classes {
    fn boot_class(&'static self, module: &str, name: &[u8]) -> Option<ClassDef<'static>> {
        let is_current =
            |record: &Record| self.has_same_image() || image::hash_in_image(module, name) == Some(record.file_hash);
        let record = self.shelf.find(boot_key(module, name)).filter(|it| it.name == name && is_current(it));
        self.classes.count(record.map(|record| restored::define(self, record, Origin::Image)))
    }

    fn class_file(&'static self, bytes: &[u8], is_trusted: bool) -> Option<ClassDef<'static>> {
        let hash = xxh3_64(bytes);
        let found = self.record(file_key(hash, is_trusted), hash).and_then(|record| {
            let copy = self.files.copy_of(hash, bytes);
            self.has_lost_copy.fetch_or(copy.is_none(), Relaxed);
            Some(restored::define(self, record, Origin::File { bytes: copy?, is_trusted }))
        });
        self.classes.count(found)
    }

    fn dex_class(
        &'static self,
        file: &'static DexClasses<'static>,
        index: u32,
        name: &[u8],
    ) -> Option<ClassDef<'static>> {
        let record = self.record(dex_key(file.hash(), name), file.hash()).filter(|record| record.name == name);
        self.classes.count(record.map(|record| restored::define(self, record, Origin::Dex(file, index))))
    }

    fn inflated(&self, deflated: &[u8]) -> Option<Vec<u8>> {
        self.files.inflated(xxh3_64(deflated))
    }

    fn note_inflated(&self, deflated: &[u8], inflated: &[u8]) {
        self.files.note_deflated(xxh3_64(inflated), xxh3_64(deflated));
    }
}
