//! A program's classes, parsed, and the methods that it calls, lowered and verified.
//!
//! Reading them from a pack touches one dense file, in place of the JDK's image and every class's whole file. A pack also
//! has a copy of each class file that a loader has handed in. With that, a class needs no memory for its file, and a JAR's
//! entry need not be inflated.
//!
//! Invariant: a class is restored only for a file with the content that it was parsed from.

mod dump;
mod record;
mod restored;

use std::collections::hash_map;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::ClassDef;
use grimsey_bytecode::dex::DexClasses;
use grimsey_jdk::bind::{ClassStore, image};
use grimsey_runtime::sync::Mutex;
use record::ClassId;
pub use record::copy;
use restored::Origin;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::pack::{Key, Kind};
use super::packs::Packs;

/// A class that is not there costs about as much as this many methods that are not.
const CLASS_WEIGHT: usize = 4;
/// Saving takes some milliseconds, so it waits for a run with more than one miss for this many hits.
const HITS_FOR_A_MISS: usize = 128;
/// A run with fewer hits than this for a miss among its own classes is of another program.
const HITS_OF_THE_SAME_PROGRAM: usize = 8;
/// What is noted for the next save. A program that loads classes without end must not grow by it.
const MAX_NOTES: usize = 1 << 17;

pub struct Classes {
    packs: &'static Packs,
    pub classes: HitCounter,
    /// Those of them that are not from the JDK's image.
    own_classes: HitCounter,
    /// Of the classes that have been restored.
    pub methods: HitCounter,
    /// The restored classes that have lacked a method.
    incomplete: Mutex<HashSet<ClassId>>,
    /// Each with the hash of its class file.
    new_aliases: Mutex<HashMap<Key, u64>>,
    /// By their hashes, the class files that have had to be parsed after all. All loaders share them.
    resident: Mutex<HashMap<u64, &'static [u8]>>,
}

#[derive(Default)]
pub struct HitCounter {
    hits: AtomicUsize,
    misses: AtomicUsize,
}

impl HitCounter {
    pub fn count<T>(&self, found: Option<T>) -> Option<T> {
        (if found.is_some() { &self.hits } else { &self.misses }).fetch_add(1, Relaxed);
        found
    }

    pub fn hits(&self) -> usize {
        self.hits.load(Relaxed)
    }

    pub fn misses(&self) -> usize {
        self.misses.load(Relaxed)
    }

    fn total(&self) -> usize {
        self.hits() + self.misses()
    }
}

/// By its name and the image's stamp, so that finding it need not read the image.
fn alias_in_image(module: &str, name: &[u8]) -> Option<Key> {
    Some(Key::new(Kind::Alias, xxh3_64_with_seed(name, xxh3_64_with_seed(module.as_bytes(), image::image_stamp()?))))
}

impl Classes {
    pub fn new(packs: &'static Packs) -> Classes {
        let (classes, own_classes, methods, incomplete, new_aliases, resident) = Default::default();
        Classes { packs, classes, own_classes, methods, incomplete, new_aliases, resident }
    }

    pub fn were_all_there(&self) -> bool {
        self.own_classes.misses() == 0
    }

    pub fn were_mostly_there(&self) -> bool {
        self.own_classes.misses() * HITS_OF_THE_SAME_PROGRAM <= self.own_classes.hits()
    }

    pub fn loaded_from_image(&self) -> usize {
        self.classes.total().saturating_sub(self.own_classes.total())
    }

    fn misses(&self) -> usize {
        CLASS_WEIGHT * self.classes.misses() + self.methods.misses() + self.new_aliases.lock().len()
    }

    fn is_worth_a_save(&self) -> bool {
        self.misses() * HITS_FOR_A_MISS > self.classes.hits() + self.methods.hits()
    }

    fn follow(&self, alias: Key) -> Option<u64> {
        Some(u64::from_le_bytes(self.packs.find(alias)?.bytes.try_into().ok()?))
    }

    /// A copy of a class file in memory. To touch the mapped one would make many pages around it resident too.
    fn resident(&self, hash: u64) -> Option<&'static [u8]> {
        Some(match self.resident.lock().entry(hash) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(place) => *place.insert(self.packs.read(Key::new(Kind::File, hash))?.0.leak()),
        })
    }

    fn note_alias(&self, alias: Key, hash: u64) {
        let mut aliases = self.new_aliases.lock();
        if aliases.len() < MAX_NOTES {
            aliases.insert(alias, hash);
        }
    }

    fn note_incomplete(&self, id: ClassId) {
        let mut incomplete = self.incomplete.lock();
        if incomplete.len() < MAX_NOTES {
            incomplete.insert(id);
        }
    }

    /// The hash of a class of the image, which is read only if that is another file than in the earlier runs.
    fn hash_in_image(&self, module: &str, name: &[u8]) -> Option<u64> {
        let alias = alias_in_image(module, name);
        alias.and_then(|alias| self.follow(alias)).or_else(|| {
            let hash = image::hash_in_image(module, name)?;
            if let Some(alias) = alias {
                self.note_alias(alias, hash);
            }
            Some(hash)
        })
    }
}

impl ClassStore for Classes {
    fn boot_class(&'static self, module: &str, name: &[u8]) -> Option<ClassDef<'static>> {
        let hash = self.hash_in_image(module, name)?;
        let class = restored::define(self, ClassId::of_file(hash, true), hash, Origin::Image);
        self.classes.count(class.filter(|class| class.name == name))
    }

    fn class_file(&'static self, bytes: &[u8], is_trusted: bool) -> Option<ClassDef<'static>> {
        let hash = xxh3_64(bytes);
        let copy = self.packs.locate(Key::new(Kind::File, hash)).filter(|copy| copy.len() == bytes.len());
        let id = ClassId::of_file(hash, is_trusted);
        let class = copy.and_then(|bytes| restored::define(self, id, hash, Origin::File { bytes, is_trusted }));
        self.classes.count(self.own_classes.count(class))
    }

    fn dex_class(
        &'static self,
        file: &'static DexClasses<'static>,
        index: u32,
        name: &[u8],
    ) -> Option<ClassDef<'static>> {
        let class = restored::define(self, ClassId::in_dex(file.hash(), name), file.hash(), Origin::Dex(file, index));
        self.classes.count(self.own_classes.count(class.filter(|class| class.name == name)))
    }

    fn inflated(&self, deflated: &[u8]) -> Option<Vec<u8>> {
        let hash = self.follow(Key::new(Kind::Alias, xxh3_64(deflated)))?;
        Some(self.packs.read(Key::new(Kind::File, hash))?.0)
    }

    fn note_inflated(&self, deflated: &[u8], inflated: &[u8]) {
        self.note_alias(Key::new(Kind::Alias, xxh3_64(deflated)), xxh3_64(inflated));
    }
}
