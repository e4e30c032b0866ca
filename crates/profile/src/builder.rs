//! From names to a profile.

use crate::app::Target;
use crate::{
    App, AppDex, CallGroup, Direction, Error, Flags, InlineCache, Keys, Losses, Profile, Result, Rule, Seen, TypeRef,
    Version,
};

/// Builds the profile of an [`App`] from rules. A DEX file is listed when something first refers to it.
#[derive(Debug)]
pub struct Builder<'a> {
    pub(crate) app: &'a App,
    /// By position in the app.
    keys: Vec<String>,
    /// The profile index of each DEX file's entry without annotation, once it has one.
    pub(crate) plain_entries: Vec<Option<u16>>,
    pub(crate) profile: Profile,
    losses: Losses,
}

/// A DEX file of the app, and the annotation of the entry that is meant.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'r> {
    pub dex: usize,
    pub annotation: Option<&'r str>,
}

impl<'a> Builder<'a> {
    /// Starts an empty profile.
    pub fn new(app: &'a App, version: Version, keys: Keys) -> Self {
        Self::with_keys(app, version, |_, dex| dex.key(keys, version))
    }

    /// Starts an empty profile, with the key that `key` gives for each DEX file and its position.
    pub fn with_keys(app: &'a App, version: Version, mut key: impl FnMut(usize, &AppDex) -> String) -> Self {
        let keys: Vec<_> = app.dex_files().iter().enumerate().map(|(position, dex)| key(position, dex)).collect();
        Self {
            app,
            plain_entries: vec![None; keys.len()],
            keys,
            profile: Profile::new(version),
            losses: Losses::default(),
        }
    }

    /// The profile, and what the rules said that its version cannot hold.
    pub fn finish(self) -> Result<(Profile, Losses)> {
        let (profile, mut losses) = self.profile.convert(self.profile.version, Some(self.app))?;
        losses += self.losses;
        Ok((profile, losses))
    }

    /// Lists every DEX file now, in order, as boot profiles do.
    pub fn add_all_dex_files(&mut self) -> Result<()> {
        for dex in 0..self.keys.len() {
            self.entry(Slot { dex, annotation: None })?;
        }
        Ok(())
    }

    /// Adds all that `rules` match, as profgen does, and gives the number of matches of each.
    ///
    /// Rules use the names from before the app's [mapping](App::mapping).
    pub fn add_matches(&mut self, rules: &[Rule]) -> Result<Vec<usize>> {
        let mut counts = vec![0; rules.len()];
        let mut outcome = Ok(());
        self.app.match_rules(rules, |found| {
            counts[found.rule] += 1;
            if let (Some(dex), Ok(())) = (found.dex, &outcome) {
                outcome = self.add_match(&rules[found.rule], dex, found.target);
            }
        });
        outcome.map(|()| counts)
    }

    fn add_match(&mut self, rule: &Rule, dex: usize, target: Target) -> Result<()> {
        let (slot, mapping) = (Slot { dex, annotation: rule.annotation.as_deref() }, self.app.mapping());
        let entry = self.entry(slot)?;
        match target {
            Target::Class(index) => self.profile.add_class(entry, TypeRef::Id { dex: entry, index }),
            Target::Undefined => self.add_class(slot, &mapping.class(Direction::ToObfuscated, &rule.class)),
            Target::Method(method) => {
                self.profile.add_method(entry, method, rule.flags)?;
                if rule.calls.is_empty() {
                    return Ok(());
                }
                let file = &self.app.dex_files()[dex];
                for group in mapping.rule(Direction::ToObfuscated, rule).calls {
                    let sites =
                        if rule.flags.contains(Flags::HOT) { sites_of(file, method, &group)? } else { Vec::new() };
                    self.losses.inline_caches += usize::from(sites.is_empty() && !rule.has_wildcard());
                    self.add_sites(slot, method, &sites, &group.seen)?;
                }
                Ok(())
            }
        }
    }

    /// Adds one rule without wildcards exactly as `profman --create-profile-from` does. An error says why profman would
    /// drop the line. Before version 015 that is Android 11's profman, which knows fewer forms.
    pub fn add_exact(&mut self, rule: &Rule) -> Result<()> {
        let modern = self.profile.version.has_sections();
        let element = if modern { rule.class.trim_start_matches('[') } else { &rule.class };
        let annotation = rule.annotation.as_deref();
        if modern && element.len() == 1 && !self.keys.is_empty() {
            return self.add_class(Slot { dex: 0, annotation }, &rule.class);
        }
        if !modern
            && rule.method.is_none()
            && let Some((dex, _)) = self.app.locate(element)
        {
            return self.add_class(Slot { dex, annotation }, element);
        }
        let (dex, class) =
            self.app.find_class(element).ok_or_else(|| Error::malformed("no DEX file defines the class"))?;
        let (slot, file) = (Slot { dex, annotation }, &self.app.dex_files()[dex]);
        match rule.method.as_deref() {
            None => self.add_class(slot, &rule.class),
            Some(Rule::ALL_METHODS) => {
                self.add_class(slot, &rule.class)?;
                let entry = self.entry(slot)?;
                let with_code = class.methods().iter().filter(|&&method| file.has_code(method));
                for &method in with_code {
                    self.profile.add_method(entry, method, rule.flags)?;
                }
                Ok(())
            }
            Some(name) => {
                let method = file
                    .find_method(&rule.class, name)
                    .ok_or_else(|| Error::malformed("the class has no such method"))?;
                self.add_exact_method(slot, method, rule)
            }
        }
    }

    fn add_exact_method(&mut self, slot: Slot<'_>, method: u16, rule: &Rule) -> Result<()> {
        let file = &self.app.dex_files()[slot.dex];
        let mut holder = method;
        let mut caches = Vec::new();
        if !self.profile.version.has_sections() {
            for group in &rule.calls {
                caches.push((vec![android_11_site(file, method, group)?], group));
            }
        } else if !rule.calls.is_empty()
            && let Some(declaring) = declaring_method(file, method)
        {
            holder = declaring;
            for group in &rule.calls {
                // profman looks for the short form's call in the method as named, even if that is only inherited.
                caches.push((sites_of(file, if group.declared.is_some() { declaring } else { method }, group)?, group));
            }
        }
        for (sites, group) in caches.iter().filter(|(_, group)| group.declared.is_none()) {
            if sites.is_empty() {
                return Err(Error::malformed("the method makes no virtual or interface call"));
            }
            if matches!(&group.seen, Seen::Types(types) if types.iter().any(|class| self.app.locate(class).is_none())) {
                return Err(Error::malformed("no DEX file has one of the receivers"));
            }
        }
        let entry = self.entry(slot)?;
        self.profile.add_method(entry, method, rule.flags)?;
        for (sites, group) in caches.iter().filter(|(sites, _)| !sites.is_empty() && rule.flags.contains(Flags::HOT)) {
            self.profile.add_method(entry, holder, rule.flags)?;
            self.add_sites(slot, holder, sites, &group.seen)?;
        }
        Ok(())
    }

    fn add_sites(&mut self, slot: Slot<'_>, method: u16, sites: &[u16], seen: &Seen) -> Result<()> {
        if sites.is_empty() {
            return Ok(());
        }
        let (entry, cache) = (self.entry(slot)?, self.cache(slot, seen)?);
        for &pc in sites {
            self.profile.add_inline_cache(entry, method, pc, cache)?;
        }
        Ok(())
    }

    pub(crate) fn cache(&mut self, slot: Slot<'_>, seen: &Seen) -> Result<InlineCache> {
        let types = match seen {
            Seen::Types(types) => types,
            Seen::Megamorphic => return Ok(InlineCache::Megamorphic),
            Seen::MissingTypes => return Ok(InlineCache::MissingTypes),
        };
        let Some(places) = types.iter().map(|class| self.app.locate(class)).collect::<Option<Vec<_>>>() else {
            self.losses.receivers += 1;
            return Ok(InlineCache::MissingTypes);
        };
        let receiver = |(class, (dex, index)): (&String, (usize, u16))| match self.local_type(slot, class)? {
            Some(local) if self.profile.version.has_sections() => Ok(local),
            _ => Ok(TypeRef::Id { dex: self.entry(Slot { dex, ..slot })?, index }),
        };
        types.iter().zip(places).map(receiver).collect()
    }

    pub(crate) fn add_class(&mut self, slot: Slot<'_>, descriptor: &str) -> Result<()> {
        let entry = self.entry(slot)?;
        match self.local_type(slot, descriptor)? {
            Some(class) => self.profile.add_class(entry, class)?,
            None => self.losses.classes += 1,
        }
        Ok(())
    }

    /// How an entry names a class: by its own type id, or else by descriptor where the version allows.
    fn local_type(&mut self, slot: Slot<'_>, descriptor: &str) -> Result<Option<TypeRef>> {
        match self.app.dex_files()[slot.dex].find_type(descriptor) {
            Some(index) => Ok(Some(TypeRef::Id { dex: self.entry(slot)?, index })),
            None if self.profile.version.has_sections() => self.profile.add_extra_descriptor(descriptor).map(Some),
            None => Ok(None),
        }
    }

    pub(crate) fn entry(&mut self, slot: Slot<'_>) -> Result<u16> {
        let (file, key) = (&self.app.dex_files()[slot.dex], &self.keys[slot.dex]);
        match (slot.annotation, self.plain_entries[slot.dex]) {
            (Some(package), _) => self.profile.add_dex_file(file.id(format!("{key}:{package}"))),
            (None, Some(entry)) => Ok(entry),
            (None, None) => Ok(*self.plain_entries[slot.dex].insert(self.profile.add_dex_file(file.id(key.clone()))?)),
        }
    }
}

/// The pcs of the calls that a group is about.
fn sites_of(file: &AppDex, method: u16, group: &CallGroup) -> Result<Vec<u16>> {
    let mut calls = file.calls(method)?;
    match &group.declared {
        None => calls.truncate(1),
        Some(declared) => calls.retain(|call| file.method(call.callee).is_some_and(|(class, _)| class == declared)),
    }
    Ok(calls.iter().map(|call| call.pc).collect())
}

/// The method itself or, if its class only inherits it, that of the nearest superclass in the same file.
fn declaring_method(file: &AppDex, method: u16) -> Option<u16> {
    let (class, name) = file.method(method)?;
    let lineage = std::iter::successors(file.find_type(class), |&class| file.class_def(class)?.superclass);
    // The bound ends a cycle of superclasses.
    let mut candidates =
        lineage.take(file.class_defs().len()).filter_map(|class| file.find_method(file.descriptor(class)?, name));
    candidates.find(|&candidate| file.declares(candidate))
}

fn android_11_site(file: &AppDex, method: u16, group: &CallGroup) -> Result<u16> {
    if group.declared.is_some() || group.seen == Seen::Megamorphic {
        return Err(Error::malformed("Android 11 does not know this form of inline cache"));
    }
    match file.calls(method)?.iter().filter(|call| !call.is_interface).collect::<Vec<_>>()[..] {
        [only] => Ok(only.pc),
        _ => Err(Error::malformed("Android 11 needs a method with exactly one virtual call")),
    }
}
