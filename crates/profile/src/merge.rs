//! Merging, reordering and renaming: everything that changes a profile index.
//!
//! All of it goes through one [`Renumbering`], which is applied to every receiver.

use crate::index_set::IndexSet;
use crate::{DexId, DexProfile, Error, ErrorKind, Profile, Result, TypeRef};

/// Where one profile's DEX files and extra descriptors are in another; `None` for those left out.
pub(crate) struct Renumbering {
    pub dex: Vec<Option<u16>>,
    pub extra: Vec<Option<u16>>,
}

impl Renumbering {
    pub fn apply(&self, class: TypeRef) -> Option<TypeRef> {
        match class {
            TypeRef::Id { dex, index } => Some(TypeRef::Id { dex: self.dex[usize::from(dex)]?, index }),
            TypeRef::Extra(index) => self.extra[usize::from(index)].map(TypeRef::Extra),
        }
    }
}

impl Profile {
    /// Adds everything in `other`, which must have the same version.
    ///
    /// DEX files are matched by key and must then agree in checksum and sizes. New ones are appended, even if only
    /// receivers refer to them. On an error `self` is unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.merge_renumbered(other).map(drop)
    }

    pub(crate) fn merge_renumbered(&mut self, other: &Self) -> Result<Renumbering> {
        self.check_merge(other)?;
        Ok(self.absorb(other, 0..other.entries.len(), 0..other.extra.len()))
    }

    fn check_merge(&self, other: &Self) -> Result<()> {
        if self.version != other.version {
            let cause = format!("version {} cannot be merged into version {}", other.version, self.version);
            return Err(Error::new(ErrorKind::Version, cause));
        }
        let mut new_files = 0;
        for (key, theirs) in &other.entries {
            match self.entries.get(key) {
                Some(ours) => ours.id.require_same_file(&theirs.id)?,
                None => new_files += 1,
            }
        }
        self.require_room(new_files, other.extra.difference(&self.extra).count())
    }

    /// Adds the chosen DEX files and descriptors of `other`, in the order given. They must fit.
    fn absorb(
        &mut self,
        other: &Self,
        dex_files: impl IntoIterator<Item = usize>,
        descriptors: impl IntoIterator<Item = usize>,
    ) -> Renumbering {
        let mut places = Renumbering { dex: vec![None; other.entries.len()], extra: vec![None; other.extra.len()] };
        for index in descriptors {
            let text = &other.extra[index];
            let place = self.extra.get_index_of(text).unwrap_or_else(|| self.extra.insert_full(text.clone()).0);
            places.extra[index] = Some(place as u16);
        }
        for index in dex_files {
            let id = &other.entries[index].id;
            let slot = self.entries.entry(id.key.clone());
            places.dex[index] = Some(slot.index() as u16);
            slot.or_insert_with(|| DexProfile::new(id.clone()));
        }
        for (theirs, place) in other.dex_files().zip(&places.dex) {
            if let Some(place) = place {
                self.entries[usize::from(*place)].absorb(theirs, &places);
            }
        }
        places
    }

    /// The profile without the DEX files that `keep` refuses. A site with a receiver in one of them misses types.
    #[must_use]
    pub fn filtered(&self, mut keep: impl FnMut(&DexId) -> bool) -> Self {
        let mut result = Self::new(self.version);
        let kept = (0..self.entries.len()).filter(|&index| keep(&self.entries[index].id));
        result.absorb(self, kept, 0..self.extra.len());
        result
    }

    /// The same content in a form that does not depend on how it came about: DEX files in multidex order, extra
    /// descriptors sorted, and unused ones left out.
    #[must_use]
    pub fn sorted(&self) -> Self {
        self.sorted_by_key(|id| (id.key.len(), id.key.clone()))
    }

    /// As [`sorted`](Self::sorted), with the DEX files in the order of `rank`.
    #[must_use]
    pub fn sorted_by_key<K: Ord>(&self, mut rank: impl FnMut(&DexId) -> K) -> Self {
        let mut dex_files: Vec<usize> = (0..self.entries.len()).collect();
        dex_files.sort_by_cached_key(|&index| rank(&self.entries[index].id));
        let mut used = IndexSet::default();
        for entry in self.dex_files() {
            used.union(&entry.extra_classes);
            for receiver in entry.sites.values().flat_map(|cache| cache.receivers()) {
                if let TypeRef::Extra(index) = *receiver {
                    used.insert(index);
                }
            }
        }
        let mut descriptors: Vec<usize> = used.iter().map(usize::from).collect();
        descriptors.sort_by_key(|&index| &self.extra[index]);
        let mut result = Self::new(self.version);
        result.absorb(self, dex_files, descriptors);
        result
    }

    /// The profile with a new key for each DEX file. Entries that come to share a key are merged, which fails unless
    /// they are about the same file.
    pub fn rekeyed(&self, mut new_key: impl FnMut(&DexId) -> String) -> Result<Self> {
        let mut result = Self { extra: self.extra.clone(), ..Self::new(self.version) };
        let mut places = Renumbering { dex: Vec::new(), extra: (0..self.extra.len() as u16).map(Some).collect() };
        for entry in self.dex_files() {
            places.dex.push(Some(result.add_dex_file(DexId { key: new_key(&entry.id), ..entry.id.clone() })?));
        }
        for (entry, place) in self.dex_files().zip(places.dex.iter().flatten()) {
            result.entries[usize::from(*place)].absorb(entry, &places);
        }
        Ok(result)
    }
}

impl DexProfile {
    fn absorb(&mut self, other: &Self, places: &Renumbering) {
        self.id.method_ids = self.id.method_ids.or(other.id.method_ids);
        self.id.type_ids = self.id.type_ids.or(other.id.type_ids);
        self.classes.union(&other.classes);
        self.class_defs.union(&other.class_defs);
        for index in other.extra_classes.iter().filter_map(|index| places.extra[usize::from(index)]) {
            self.extra_classes.insert(index);
        }
        for (ours, theirs) in self.planes.iter_mut().zip(&other.planes) {
            ours.union(theirs);
        }
        for (&site, cache) in &other.sites {
            self.sites.entry(site).or_default().merge_renamed(cache, |receiver| places.apply(receiver));
        }
    }
}
