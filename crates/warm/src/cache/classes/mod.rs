//! A program's classes, parsed, and the methods that it calls, lowered and verified.
//!
//! Reading them from here touches two dense files, in place of the JDK's image and every class's whole file.
//!
//! Invariant: a class is restored only for a file with the content that it was parsed from.

mod archive;
mod dump;
mod files;
mod restored;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use archive::{ClassArchive, Record};
use files::Files;
use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;
use grimsey_jdk::bind::{ClassStore, image};
use restored::Origin;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Store;
use super::store::{ReadError, Update};
use crate::observer::observe;

pub const CLASSES_PREFIX: &str = "classes-";
pub const FILES_PREFIX: &str = "files-";
/// A class that is not there costs about as much as this many methods that are not.
const CLASS_WEIGHT: usize = 4;
/// Saving takes some milliseconds, so it waits for a run with more than one miss for this many hits.
const HITS_FOR_A_MISS: usize = 128;

#[derive(Default)]
pub struct Classes {
    archive: ClassArchive,
    /// Why the archive is empty, if it could not be read.
    pub read_error: Option<ReadError>,
    files: Files,
    /// Whether the JDK's image is the very file that the boot classes are from.
    has_same_image: OnceLock<bool>,
    /// Whether a class was there, and the copy of its file was not.
    has_lost_copy: AtomicBool,
    pub classes: HitCounter,
    /// Of the classes that have been restored.
    pub methods: HitCounter,
}

#[derive(Default)]
pub struct HitCounter {
    hits: AtomicUsize,
    misses: AtomicUsize,
}

impl HitCounter {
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
        let archive = store
            .read(&format!("{CLASSES_PREFIX}{entry}"))
            .and_then(|it| ClassArchive::parse(it).ok_or(ReadError::Damaged));
        let files = Files::open(store, &format!("{FILES_PREFIX}{entry}")).unwrap_or_default();
        Classes {
            read_error: archive.as_ref().err().copied(),
            archive: archive.unwrap_or_default(),
            files,
            ..Classes::default()
        }
    }

    pub fn none() -> Classes {
        Classes { read_error: Some(ReadError::Missing), ..Classes::default() }
    }

    /// Their files, which have new content if enough is new, or if they are not yet the entry's own.
    pub fn updates(&'static self, entry: &str, is_own: bool) -> impl Iterator<Item = Update> {
        let misses = CLASS_WEIGHT * self.classes.misses() + self.methods.misses();
        let is_due = !is_own
            || self.has_lost_copy.load(Relaxed)
            || misses * HITS_FOR_A_MISS > self.classes.hits() + self.methods.hits()
            || self.archive.image != image::image_stamp();
        let contents =
            if is_due { observe(move |t| dump::encode(t, self, !is_own)).unwrap_or_default() } else { [None, None] };
        let files = [CLASSES_PREFIX, FILES_PREFIX].into_iter().zip(contents);
        files.map(move |(prefix, content)| Update { name: format!("{prefix}{entry}"), content })
    }

    fn has_same_image(&self) -> bool {
        *self.has_same_image.get_or_init(|| self.archive.image.is_some() && self.archive.image == image::image_stamp())
    }

    fn record(&self, key: u64, hash: u64) -> Option<Record> {
        self.archive.find(key).filter(|record| record.file_hash == hash)
    }
}

impl ClassStore for Classes {
    fn boot_class(&'static self, module: &str, name: &[u8]) -> Option<ClassDef<'static>> {
        let is_current =
            |record: &Record| self.has_same_image() || image::hash_in_image(module, name) == Some(record.file_hash);
        let record = self.archive.find(boot_key(module, name)).filter(|it| it.name == name && is_current(it));
        self.classes.count(record.map(|record| restored::define(self, record, Origin::Image)))
    }

    fn class_file(&'static self, bytes: &[u8], is_trusted: bool) -> Option<ClassDef<'static>> {
        let hash = xxh3_64(bytes);
        let Some(record) = self.record(file_key(hash, is_trusted), hash) else { return self.classes.count(None) };
        let Some(bytes) = self.files.copy_of(hash, bytes) else {
            self.has_lost_copy.store(true, Relaxed);
            return self.classes.count(None);
        };
        self.classes.count(Some(restored::define(self, record, Origin::File { bytes, is_trusted })))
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
