//! What a profile records for one DEX file.

use std::collections::BTreeMap;

use crate::flags::FLAG_COUNT;
use crate::index_set::IndexSet;
use crate::{Error, ErrorKind, Flags, InlineCache, Result, Version};

/// Method and type indexes have 16 bits.
pub(crate) const MAX_IDS: u32 = 1 << 16;

/// Which DEX file an entry is about.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DexId {
    /// Such as `base.apk!classes2.dex`. From Android 11 it may end in `:package`, an annotation.
    pub key: String,
    /// The CRC-32 of the zip entry, or the Adler-32 in the header of a bare DEX file.
    pub checksum: u32,
    /// The number of method ids; versions before 009 do not store it.
    pub method_ids: Option<u32>,
    /// The number of type ids; versions before 015 do not store it.
    pub type_ids: Option<u32>,
}

impl DexId {
    /// A DEX file whose table sizes are unknown.
    pub fn new(key: impl Into<String>, checksum: u32) -> Self {
        Self { key: key.into(), checksum, method_ids: None, type_ids: None }
    }

    /// The same file with the sizes of its tables.
    #[must_use]
    pub fn with_sizes(self, method_ids: u32, type_ids: u32) -> Self {
        Self { method_ids: Some(method_ids), type_ids: Some(type_ids), ..self }
    }

    /// The key's base and its annotation, if it has one.
    pub fn split_key(&self) -> (&str, Option<&str>) {
        match self.key.rsplit_once(':') {
            // Versions 001 and 005 put the same character before the DEX file's name.
            Some((base, package)) if !package.ends_with(".dex") => (base, Some(package)),
            _ => (&self.key, None),
        }
    }

    /// Whether nothing known tells the two files apart, keys aside.
    pub fn is_same_file(&self, other: &Self) -> bool {
        let agree = |a: Option<u32>, b: Option<u32>| a.zip(b).is_none_or(|(a, b)| a == b);
        self.checksum == other.checksum
            && agree(self.method_ids, other.method_ids)
            && agree(self.type_ids, other.type_ids)
    }

    pub(crate) fn require_same_file(&self, other: &Self) -> Result<()> {
        if self.is_same_file(other) {
            return Ok(());
        }
        let cause = if self.checksum == other.checksum {
            format!("{} is listed with two different numbers of method or type ids", self.key)
        } else {
            let (key, ours, theirs) = (&self.key, self.checksum, other.checksum);
            format!("{key} has checksum {theirs:08x} here and {ours:08x} elsewhere: these are different builds")
        };
        Err(Error::new(ErrorKind::Conflict, cause))
    }

    pub(crate) fn validate(&self, version: Version) -> Result<()> {
        let longest = version.max_key_len();
        if self.key.is_empty() || self.key.len() > longest || self.key.contains('\0') {
            return Err(Error::malformed(format!("a key must have 1 to {longest} bytes and no NUL")));
        }
        if self.method_ids.max(self.type_ids) > Some(MAX_IDS) {
            return Err(Error::limit(format!("{} claims more than {MAX_IDS} method or type ids", self.key)));
        }
        Ok(())
    }
}

/// The classes, methods and inline caches recorded for one DEX file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DexProfile {
    pub(crate) id: DexId,
    /// Type indexes.
    pub(crate) classes: IndexSet,
    /// Indexes of extra descriptors.
    pub(crate) extra_classes: IndexSet,
    /// The same classes by definition index, where known; all that version 001 has.
    pub(crate) class_defs: IndexSet,
    /// The methods that have each flag.
    pub(crate) planes: [IndexSet; FLAG_COUNT],
    /// By method and pc. Every method here is hot.
    pub(crate) sites: BTreeMap<(u16, u16), InlineCache>,
}

impl DexProfile {
    pub(crate) fn new(id: DexId) -> Self {
        let none = IndexSet::default;
        Self {
            id,
            classes: none(),
            extra_classes: none(),
            class_defs: none(),
            planes: <_>::default(),
            sites: <_>::default(),
        }
    }

    /// Which DEX file this is.
    pub fn id(&self) -> &DexId {
        &self.id
    }

    /// The type indexes of the recorded classes, ascending.
    pub fn classes(&self) -> impl Iterator<Item = u16> {
        self.classes.iter()
    }

    /// The recorded classes that have no type id here, as indexes of [extra descriptors](crate::Profile::extra_descriptors).
    pub fn extra_classes(&self) -> impl Iterator<Item = u16> {
        self.extra_classes.iter()
    }

    /// The recorded classes by definition index, as version 001 and `.profm` files give them; otherwise none.
    pub fn class_defs(&self) -> impl Iterator<Item = u16> {
        self.class_defs.iter()
    }

    /// How many classes are recorded, in whichever way.
    pub fn class_count(&self) -> usize {
        (self.classes.len() + self.extra_classes.len()).max(self.class_defs.len())
    }

    /// The flags of a method; none if it is not recorded.
    pub fn flags(&self, method: u16) -> Flags {
        let set = self.planes.iter().enumerate().filter(|(_, methods)| methods.contains(method));
        set.fold(Flags::NONE, |flags, (plane, _)| flags | Flags::of_plane(plane))
    }

    /// Each recorded method's index and flags, ascending.
    pub fn methods(&self) -> impl Iterator<Item = (u16, Flags)> {
        let all: Vec<u16> = self.all_methods().iter().collect();
        all.into_iter().map(|method| (method, self.flags(method)))
    }

    /// How many methods have at least one of `flags`.
    pub fn count(&self, flags: Flags) -> usize {
        self.methods_with_any(flags).len()
    }

    /// The call sites of a method, by ascending pc in 16-bit code units.
    pub fn inline_caches(&self, method: u16) -> impl Iterator<Item = (u16, &InlineCache)> {
        self.sites.range((method, 0)..=(method, u16::MAX)).map(|(&(_, pc), cache)| (pc, cache))
    }

    pub(crate) fn hot(&self) -> &IndexSet {
        &self.planes[0]
    }

    pub(crate) fn all_methods(&self) -> IndexSet {
        self.methods_with_any(Flags::from_bits(u16::MAX))
    }

    fn methods_with_any(&self, flags: Flags) -> IndexSet {
        let mut methods = IndexSet::default();
        for plane in flags.planes() {
            methods.union(&self.planes[plane]);
        }
        methods
    }

    pub(crate) fn used_flags(&self) -> Flags {
        let used = (0..FLAG_COUNT).filter(|&plane| !self.planes[plane].is_empty());
        used.fold(Flags::NONE, |flags, plane| flags | Flags::of_plane(plane))
    }

    pub(crate) fn set_flags(&mut self, method: u16, flags: Flags) {
        for plane in flags.planes() {
            self.planes[plane].insert(method);
        }
    }

    /// Adds sites of methods that are hot. Sorted input takes linear time.
    pub(crate) fn add_sites(&mut self, sites: Vec<((u16, u16), InlineCache)>) {
        if self.sites.is_empty() && sites.is_sorted_by(|a, b| a.0 < b.0) {
            self.sites = sites.into_iter().collect();
        } else {
            for (site, cache) in sites {
                self.sites.entry(site).or_default().merge(&cache);
            }
        }
    }
}
