//! A profile: DEX files in a fixed order, and the descriptors that they share.

use indexmap::{IndexMap, IndexSet};

use crate::{DexId, DexProfile, Error, Flags, InlineCache, Result, TypeRef, Version, descriptor};

/// The index 65,535 means "no type" to ART.
pub(crate) const MAX_EXTRA_DESCRIPTORS: usize = 65_535;

/// An ART profile of any version.
///
/// A DEX file's position is its *profile index*, by which receivers name it. Positions change only in methods that
/// renumber every receiver too, and loading always makes a new value, so an index cannot come to mean another file.
///
/// Two profiles are equal if they list the same things in the same order; [`sorted`](Self::sorted) takes order out.
#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) version: Version,
    /// A vector, with a hash index from each entry's key to its position.
    pub(crate) entries: IndexMap<String, DexProfile>,
    pub(crate) extra: IndexSet<String>,
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version && self.dex_files().eq(other.dex_files()) && self.extra.iter().eq(&other.extra)
    }
}

impl Eq for Profile {}

impl Profile {
    /// An empty profile.
    pub fn new(version: Version) -> Self {
        Self { version, entries: IndexMap::new(), extra: IndexSet::new() }
    }

    /// The version that the profile was read from and will be written in.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The DEX files, by profile index.
    pub fn dex_files(&self) -> impl ExactSizeIterator<Item = &DexProfile> {
        self.entries.values()
    }

    /// The DEX file with a profile index.
    pub fn dex_file(&self, dex: u16) -> Option<&DexProfile> {
        self.entries.get_index(dex.into()).map(|(_, entry)| entry)
    }

    /// The descriptors that [`TypeRef::Extra`] indexes.
    pub fn extra_descriptors(&self) -> impl ExactSizeIterator<Item = &str> {
        self.extra.iter().map(String::as_str)
    }

    /// One of the [`extra_descriptors`](Self::extra_descriptors).
    pub fn extra_descriptor(&self, index: u16) -> Option<&str> {
        self.extra.get_index(index.into()).map(String::as_str)
    }

    /// How many methods have at least one of `flags`.
    pub fn method_count(&self, flags: Flags) -> usize {
        self.dex_files().map(|entry| entry.count(flags)).sum()
    }

    /// How many classes are recorded.
    pub fn class_count(&self) -> usize {
        self.dex_files().map(DexProfile::class_count).sum()
    }

    /// Whether no method and no class is recorded.
    pub fn is_empty(&self) -> bool {
        self.dex_files().all(|entry| entry.used_flags().is_empty() && entry.class_count() == 0)
    }

    /// The profile index of a DEX file, which is appended if its key is new.
    ///
    /// Fails if the key names another file already, or if the version has no room.
    pub fn add_dex_file(&mut self, id: DexId) -> Result<u16> {
        if let Some((index, _, known)) = self.entries.get_full(&id.key) {
            known.id.require_same_file(&id)?;
            return Ok(index as u16);
        }
        id.validate(self.version)?;
        self.require_room(1, 0)?;
        Ok(self.entries.insert_full(id.key.clone(), DexProfile::new(id)).0 as u16)
    }

    /// Names a class by its descriptor, such as `Lshop/Star;`. Use it only where the DEX file that mentions the class
    /// has no type id for it.
    pub fn add_extra_descriptor(&mut self, descriptor: &str) -> Result<TypeRef> {
        if let Some(index) = self.extra.get_index_of(descriptor) {
            return Ok(TypeRef::Extra(index as u16));
        }
        if !descriptor::is_valid(descriptor) {
            return Err(Error::malformed(format!("{descriptor:?} is not a type descriptor")));
        }
        self.require_room(0, 1)?;
        Ok(TypeRef::Extra(self.extra.insert_full(descriptor.to_owned()).0 as u16))
    }

    /// Records a class for the DEX file `dex`. A type id must be that file's own.
    pub fn add_class(&mut self, dex: u16, class: TypeRef) -> Result<()> {
        self.check_type(class)?;
        let entry = self.entry_mut(dex)?;
        match class {
            TypeRef::Id { dex: holder, index } if holder == dex => entry.classes.insert(index),
            TypeRef::Id { .. } => return Err(Error::malformed("a class must be a type id of its own DEX file")),
            TypeRef::Extra(index) => entry.extra_classes.insert(index),
        }
        Ok(())
    }

    /// Adds flags to a method of the DEX file `dex`.
    pub fn add_method(&mut self, dex: u16, method: u16, flags: Flags) -> Result<()> {
        let entry = self.entry_mut(dex)?;
        check_index("method", method, entry.id.method_ids)?;
        entry.set_flags(method, flags);
        Ok(())
    }

    /// Adds to what the call at `pc` has seen, and makes its method hot.
    pub fn add_inline_cache(&mut self, dex: u16, method: u16, pc: u16, cache: InlineCache) -> Result<()> {
        for &receiver in cache.receivers() {
            self.check_type(receiver)?;
        }
        self.add_method(dex, method, Flags::HOT)?;
        self.entry_mut(dex)?.sites.entry((method, pc)).or_default().merge(&cache);
        Ok(())
    }

    pub(crate) fn entry_mut(&mut self, dex: u16) -> Result<&mut DexProfile> {
        check_index("profile", dex, Some(self.entries.len() as u32))?;
        Ok(&mut self.entries[usize::from(dex)])
    }

    pub(crate) fn check_type(&self, class: TypeRef) -> Result<()> {
        match class {
            TypeRef::Id { dex, index } => {
                check_index("profile", dex, Some(self.entries.len() as u32))?;
                check_index("type", index, self.entries[usize::from(dex)].id.type_ids)
            }
            TypeRef::Extra(index) => check_index("extra descriptor", index, Some(self.extra.len() as u32)),
        }
    }

    pub(crate) fn require_room(&self, dex_files: usize, descriptors: usize) -> Result<()> {
        let (version, needed) = (self.version, self.entries.len() + dex_files);
        if needed > version.max_dex_files() {
            let most = version.max_dex_files();
            return Err(Error::limit(format!("version {version} holds at most {most} DEX files, not {needed}")));
        }
        if self.extra.len() + descriptors > MAX_EXTRA_DESCRIPTORS {
            return Err(Error::limit(format!("a profile holds at most {MAX_EXTRA_DESCRIPTORS} extra descriptors")));
        }
        Ok(())
    }
}

#[inline]
pub(crate) fn check_index(table: &str, index: impl Into<u32>, len: Option<u32>) -> Result<()> {
    match (index.into(), len) {
        (index, Some(len)) if index >= len => Err(out_of_range(table, index, len)),
        _ => Ok(()),
    }
}

#[cold]
pub(crate) fn out_of_range(table: &str, index: u32, len: u32) -> Error {
    Error::malformed(format!("{table} index {index} is out of range ({len} entries)"))
}
