//! Conversion between versions, with an account of what did not fit.

use std::collections::HashMap;
use std::fmt;

use crate::binary::type_index;
use crate::{
    App, AppDex, DexId, DexProfile, Error, ErrorKind, Flags, InlineCache, Names, Profile, Result, TypeRef, Version,
};

/// What a conversion had to drop. Prints as a list: `2 classes, 5 inline caches`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// Classes that the version cannot name.
    pub classes: usize,
    /// Methods that lost a flag. Versions 001 and 005 make every method hot instead.
    pub method_flags: usize,
    /// Call sites that were dropped.
    pub inline_caches: usize,
    /// Call sites that now miss types, since a receiver could not be named.
    pub receivers: usize,
    /// Keys that lost their `:package` annotation.
    pub annotations: usize,
}

impl Losses {
    /// Whether everything was kept.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl std::ops::AddAssign for Losses {
    fn add_assign(&mut self, other: Self) {
        self.classes += other.classes;
        self.method_flags += other.method_flags;
        self.inline_caches += other.inline_caches;
        self.receivers += other.receivers;
        self.annotations += other.annotations;
    }
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            ("", self.classes, "class", "es"),
            ("flags of ", self.method_flags, "method", "s"),
            ("", self.inline_caches, "inline cache", "s"),
            ("the receivers of ", self.receivers, "call site", "s"),
            ("", self.annotations, "package annotation", "s"),
        ];
        let lost = kinds.iter().filter(|kind| kind.1 > 0);
        let lost: Vec<_> =
            lost.map(|(of, n, noun, plural)| format!("{of}{n} {noun}{}", if *n == 1 { "" } else { plural })).collect();
        if lost.is_empty() { f.write_str("nothing") } else { f.write_str(&lost.join(", ")) }
    }
}

impl Profile {
    /// The profile in another version, and what that could not hold.
    ///
    /// Later versions store table sizes that earlier ones lack, and name classes differently. Those facts come from
    /// `app`, or in part from [`with_metadata`](Self::with_metadata); without them a size is an error and a name a loss.
    pub fn convert(&self, version: Version, app: Option<&App>) -> Result<(Self, Losses)> {
        let mut losses = Losses::default();
        let rekeyed;
        let mut source = self;
        if version != self.version {
            rekeyed = self.rekeyed(|id| convert_key(id, self.version, version, &mut losses))?;
            source = &rekeyed;
        }
        let names = Names::with(source, |id| app?.find(id));
        let mut result = Self::new(version);
        if version.has_sections() {
            result.extra = source.extra.clone();
        }
        let mut listed = HashMap::new();
        for (dex, entry) in (0..).zip(source.dex_files()) {
            result.add_dex_file(complete(&entry.id, names.dex_file(dex), version)?)?;
            listed.entry((entry.id.checksum, entry.id.split_key().1)).or_insert(dex);
        }
        let mut conversion = Conversion { names, app, listed, result, losses };
        for (dex, entry) in (0..).zip(source.dex_files()) {
            conversion.classes(dex, entry);
            conversion.methods(dex, entry);
            conversion.sites(dex, entry);
        }
        Ok((conversion.result, conversion.losses))
    }
}

fn convert_key(id: &DexId, from: Version, to: Version, losses: &mut Losses) -> String {
    let (base, annotation) = id.split_key();
    let base = base.replace(from.key_separator(), to.key_separator().encode_utf8(&mut [0; 4]));
    match annotation {
        Some(package) if to >= Version::V010 => format!("{base}:{package}"),
        _ => {
            losses.annotations += usize::from(annotation.is_some());
            base
        }
    }
}

fn complete(id: &DexId, file: Option<&AppDex>, version: Version) -> Result<DexId> {
    let id = file.map_or_else(|| id.clone(), |file| file.id(id.key.clone()));
    let needed = match (id.method_ids, id.type_ids) {
        (None, _) if version >= Version::V009 => "method ids, which only the app gives",
        (_, None) if version.has_sections() => "type ids, which only the app or a .profm 002 gives",
        _ => return Ok(id),
    };
    let cause =
        format!("version {version} needs to know how many {needed}, for {} (checksum {:08x})", id.key, id.checksum);
    Err(Error::new(ErrorKind::Incomplete, cause))
}

/// The source's DEX files keep their positions in the result.
struct Conversion<'a> {
    names: Names<'a>,
    app: Option<&'a App>,
    /// The source's profile indexes, by checksum and annotation.
    listed: HashMap<(u32, Option<&'a str>), u16>,
    result: Profile,
    losses: Losses,
}

impl<'a> Conversion<'a> {
    fn classes(&mut self, dex: u16, entry: &DexProfile) {
        let (version, file) = (self.result.version, self.names.dex_file(dex));
        let target = &mut self.result.entries[usize::from(dex)];
        target.class_defs = entry.class_defs.clone();
        let from_defs =
            entry.class_defs().filter_map(|index| Some(file?.class_defs().get(usize::from(index))?.type_index()));
        for index in entry.classes().chain(from_defs) {
            if let Some(definition) = file.and_then(|file| file.class_def_index(index)) {
                target.class_defs.insert(definition);
            }
            let fits = target.id.type_ids.is_none_or(|len| u32::from(index) < len) && index < u16::MAX;
            if version != Version::V001 && (fits || !version.has_sections()) {
                target.classes.insert(index);
            }
        }
        for index in entry.extra_classes() {
            if version.has_sections() && type_index(TypeRef::Extra(index), &target.id).is_some() {
                target.extra_classes.insert(index);
            }
        }
        let kept = if version == Version::V001 {
            target.class_defs.len()
        } else {
            target.classes.len() + target.extra_classes.len()
        };
        self.losses.classes += entry.class_count().saturating_sub(kept);
    }

    fn methods(&mut self, dex: u16, entry: &DexProfile) {
        let allowed = self.result.version.flags();
        let target = &mut self.result.entries[usize::from(dex)];
        let in_range = |method: u16| target.id.method_ids.is_none_or(|len| u32::from(method) < len);
        if allowed.contains(entry.used_flags()) && entry.all_methods().last().is_none_or(in_range) {
            target.planes = entry.planes.clone();
            return;
        }
        for (method, flags) in entry.methods() {
            let kept = match allowed {
                _ if target.id.method_ids.is_some_and(|len| u32::from(method) >= len) => Flags::NONE,
                Flags::HOT => Flags::HOT,
                _ => flags & allowed,
            };
            self.losses.method_flags += usize::from(kept != flags);
            target.set_flags(method, kept);
        }
    }

    fn sites(&mut self, dex: u16, entry: &'a DexProfile) {
        let mut sites = Vec::new();
        for (&site, cache) in &entry.sites {
            if self.result.version == Version::V001 || !self.result.entries[usize::from(dex)].hot().contains(site.0) {
                self.losses.inline_caches += 1;
                continue;
            }
            let mut converted = InlineCache::default();
            converted.merge_renamed(cache, |receiver| self.receiver(dex, &entry.id, receiver));
            self.losses.receivers += usize::from(converted == InlineCache::MissingTypes && converted != *cache);
            sites.push((site, converted));
        }
        self.result.entries[usize::from(dex)].add_sites(sites);
    }

    fn receiver(&mut self, holder: u16, holder_id: &'a DexId, receiver: TypeRef) -> Option<TypeRef> {
        if !self.result.version.has_sections() {
            return self
                .by_defining_file(holder_id, receiver)
                .or(Some(receiver).filter(|r| matches!(r, TypeRef::Id { .. })));
        }
        let local = match receiver {
            TypeRef::Id { dex, .. } if dex != holder => {
                let descriptor = self.names.class(receiver)?;
                match self.names.dex_file(holder)?.find_type(descriptor) {
                    Some(index) => TypeRef::Id { dex: holder, index },
                    None => self.result.add_extra_descriptor(descriptor).ok()?,
                }
            }
            _ => receiver,
        };
        self.result.check_type(local).ok()?;
        type_index(local, &self.result.entries[usize::from(holder)].id).map(|_| local)
    }

    /// Names a receiver as ART did before version 015, listing its DEX file if need be.
    fn by_defining_file(&mut self, holder: &'a DexId, receiver: TypeRef) -> Option<TypeRef> {
        let (file, index) = self.app?.locate_type(self.names.class(receiver)?)?;
        let dex = match self.listed.get(&(file.checksum(), holder.split_key().1)) {
            Some(&dex) => dex,
            None => self.result.add_dex_file(file.id(file.key_beside(holder, self.result.version))).ok()?,
        };
        Some(TypeRef::Id { dex, index })
    }
}
