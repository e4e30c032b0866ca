//! From a profile's indexes to names.

use std::collections::{BTreeMap, BTreeSet};

use crate::{App, AppDex, Call, CallGroup, DexId, Flags, InlineCache, Profile, Result, Rule, Seen, TypeRef};

/// A profile together with the DEX files that its entries are about. Names are those in the DEX files; see
/// [`Mapping::rule`](crate::Mapping::rule) for the ones from before R8.
#[derive(Debug)]
pub struct Names<'a> {
    profile: &'a Profile,
    files: Vec<Option<&'a AppDex>>,
}

impl<'a> Names<'a> {
    /// Pairs entries and DEX files by checksum.
    pub fn new(profile: &'a Profile, app: &'a App) -> Self {
        Self::with(profile, |id| app.find(id))
    }

    /// Pairs each entry with the DEX file that `find` gives.
    pub fn with(profile: &'a Profile, find: impl FnMut(&'a DexId) -> Option<&'a AppDex>) -> Self {
        Self { profile, files: profile.dex_files().map(|entry| entry.id()).map(find).collect() }
    }

    /// The DEX file of the entry with a profile index, if it was found.
    pub fn dex_file(&self, dex: u16) -> Option<&'a AppDex> {
        *self.files.get(usize::from(dex))?
    }

    /// The descriptor of a class.
    pub fn class(&self, class: TypeRef) -> Option<&'a str> {
        match class {
            TypeRef::Id { dex, index } => self.dex_file(dex)?.descriptor(index),
            TypeRef::Extra(index) => self.profile.extra_descriptor(index),
        }
    }

    /// An entry's classes, however its version stores them. Version 001 needs the DEX file even for this.
    pub fn classes(&self, dex: u16) -> Vec<TypeRef> {
        let Some(entry) = self.profile.dex_file(dex) else { return Vec::new() };
        let defined = self.dex_file(dex).map_or(&[][..], AppDex::class_defs);
        let mut indexes = entry.classes.clone();
        for class in entry.class_defs().filter_map(|at| defined.get(usize::from(at))) {
            indexes.insert(class.type_index());
        }
        indexes
            .iter()
            .map(|index| TypeRef::Id { dex, index })
            .chain(entry.extra_classes().map(TypeRef::Extra))
            .collect()
    }

    /// An entry as rules: classes, then methods, each by index. It has none if its DEX file was not found.
    ///
    /// Fails if the code of a method with inline caches is damaged.
    pub fn rules(&self, dex: u16) -> Result<Vec<Rule>> {
        let (Some(entry), Some(file)) = (self.profile.dex_file(dex), self.dex_file(dex)) else { return Ok(Vec::new()) };
        let mut rules: Vec<_> =
            self.classes(dex).into_iter().filter_map(|class| self.class(class)).map(Rule::for_class).collect();
        for (index, flags) in entry.methods() {
            let flags = flags & (Flags::HOT | Flags::STARTUP | Flags::POST_STARTUP);
            if !flags.is_empty()
                && let Some((class, method)) = file.method(index)
            {
                let sites: Vec<_> = entry.inline_caches(index).collect();
                let calls = if sites.is_empty() { Vec::new() } else { self.groups(file, &file.calls(index)?, &sites) };
                rules.push(Rule { calls, ..Rule::for_method(flags, class, method) });
            }
        }
        let annotation = entry.id().split_key().1;
        for rule in &mut rules {
            rule.annotation = annotation.map(str::to_owned);
        }
        Ok(rules)
    }

    /// Unites sites by declared receiver.
    fn groups(&self, file: &AppDex, calls: &[Call], sites: &[(u16, &InlineCache)]) -> Vec<CallGroup> {
        let mut groups: BTreeMap<&str, (Option<Seen>, BTreeSet<TypeRef>)> = BTreeMap::new();
        for &(pc, cache) in sites.iter().filter(|(_, cache)| **cache != InlineCache::default()) {
            let call = calls.binary_search_by_key(&pc, |call| call.pc).ok();
            let Some((declared, _)) = call.and_then(|at| file.method(calls[at].callee)) else { continue };
            let (state, types) = groups.entry(declared).or_default();
            types.extend(cache.receivers());
            *state = state.take().max(match cache {
                InlineCache::Types(_) => None,
                InlineCache::Megamorphic => Some(Seen::Megamorphic),
                InlineCache::MissingTypes => Some(Seen::MissingTypes),
            });
        }
        let group = |(declared, (state, types)): (&str, (Option<Seen>, BTreeSet<TypeRef>))| {
            let named = || types.iter().map(|&class| self.class(class).map(str::to_owned)).collect::<Option<_>>();
            let seen = state.unwrap_or_else(|| named().map_or(Seen::MissingTypes, Seen::Types));
            CallGroup { declared: Some(declared.to_owned()), seen }
        };
        groups.into_iter().map(group).collect()
    }
}
