//! A snapshot as an ART profile.

use std::path::Path;

use grimsey_profile::{DexId, Flags, InlineCache, Profile, Result, TypeRef, Version};
use grimsey_runtime::Class;

use super::snapshot::{Site, Snapshot};
use crate::app::{self, App};
use crate::warn;

/// What devices have written since Android 12.
const VERSION: Version = Version::V015;

/// An empty file is an empty profile, as for ART.
pub fn parse(bytes: &[u8]) -> Result<Profile> {
    let mut profile = Profile::new(VERSION);
    if !bytes.is_empty() {
        profile.merge(&Profile::from_bytes(bytes)?)?;
    }
    Ok(profile)
}

/// The bytes depend on the content alone, and not on the order in which it came about.
pub fn merged(earlier: &[u8], snapshot: &Snapshot, app: &App, file: &Path) -> Result<Vec<u8>> {
    let earlier = parse(earlier)?;
    let other_build = |id: &DexId| app.0.iter().find(|dex| dex.id.key == id.key && !dex.id.is_same_file(id));
    for entry in earlier.dex_files() {
        if let Some(dex) = other_build(entry.id()) {
            warn_of_other_build(file, entry.id(), &dex.id);
        }
    }
    let mut profile = earlier.filtered(|id| other_build(id).is_none());
    // A profile from a device, or of a copy of the APK, keeps its keys.
    let listed = |own: &DexId| {
        let mut same = profile.dex_files().map(|entry| entry.id()).filter(|id| id.is_same_file(own));
        same.find(|id| id.split_key().1.is_none()).unwrap_or(own).clone()
    };
    let ids: Vec<DexId> = app.0.iter().map(|dex| listed(&dex.id)).collect();
    for &class in &snapshot.classes {
        let Some(home) = app.home_of(class) else { continue };
        let dex = profile.add_dex_file(ids[home].clone())?;
        if let Some(index) = app.0[home].type_id(class) {
            profile.add_class(dex, TypeRef::Id { dex, index })?;
        }
    }
    for (method, usage) in &snapshot.methods {
        let Some((home, index)) = app.locate(method) else { continue };
        let dex = profile.add_dex_file(ids[home].clone())?;
        profile.add_method(dex, index, usage.flags)?;
        if !usage.flags.contains(Flags::HOT) {
            continue;
        }
        for (&pc, site) in &usage.sites {
            if let (Ok(pc), Some(cache)) = (pc.try_into(), inline_cache(&mut profile, app, home, dex, site)?) {
                profile.add_inline_cache(dex, index, pc, cache)?;
            }
        }
    }
    profile.sorted_by_key(|id| (app.find(id), id.key.clone())).to_bytes()
}

fn warn_of_other_build(file: &Path, old: &DexId, new: &DexId) {
    let (file, key, old, new) = (file.display(), &old.key, old.checksum, new.checksum);
    warn(format_args!("{file}: what it had for {key} is dropped: that had checksum {old:08x}, and now has {new:08x}"));
}

/// `None` for a site that has seen no class of the app. `home` and `dex` are the caller's file, in the app and the profile.
fn inline_cache(profile: &mut Profile, app: &App, home: usize, dex: u16, site: &Site) -> Result<Option<InlineCache>> {
    let can_be_named = |class: &&'static Class| {
        app.home_of(class.innermost()).is_some()
            && (class.component().is_none() || app.0[home].type_id(class).is_some())
    };
    let named: Vec<&'static Class> = site.receivers.iter().copied().filter(can_be_named).collect();
    let name = |class: &'static Class| match app.0[home].type_id(class) {
        Some(index) => Ok(TypeRef::Id { dex, index }),
        None => profile.add_extra_descriptor(&app::descriptor(class)),
    };
    Ok(match named.len() {
        0 => None,
        count if count < site.receivers.len() || site.has_other_receivers => Some(InlineCache::MissingTypes),
        _ if site.is_megamorphic => Some(InlineCache::Megamorphic),
        _ => Some(named.into_iter().map(name).collect::<Result<_>>()?),
    })
}
