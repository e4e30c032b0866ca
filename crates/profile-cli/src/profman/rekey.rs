//! `--copy-and-update-profile-key`.

use std::collections::HashMap;

use grimsey_profile::{DexId, Flags};

use super::inputs::Apks;
use super::options::{Options, Release};
use super::{Failure, Outcome, exit, usage};

pub(super) fn copy(options: &Options) -> Outcome {
    let [no_match, key_clash, cannot_save, cannot_load] = match options.release {
        Release::Android11 => [0, 255, 254, 253],
        Release::Android14 => [21, 22, 23, 24],
    };
    let [source] = &options.profiles[..] else { return usage("exactly one profile is needed") };
    let reference = options.require_reference()?;
    if options.apks.is_empty() {
        return usage("--apk is needed");
    }
    let expected = options.release.version(false);
    let mut profile = source.open_and_load(options.release, expected).map_err(exit(cannot_load))?;
    if profile.version() != expected && options.release == Release::Android14 {
        return Err(Failure::Exit(cannot_load, format!("{source}: version {} is not {expected}", profile.version())));
    }
    let apks = Apks::open_or_warn(options)?;
    let new_base =
        |id: &DexId| apks.iter().find(|(_, dex)| dex.id(String::new()).is_same_file(id)).map(|found| found.0);

    let is_blank = profile.method_count(Flags::HOT) == 0 && profile.class_count() == 0;
    let all_match = !is_blank && profile.dex_files().all(|entry| new_base(entry.id()).is_some());
    if !is_blank || options.release == Release::Android11 {
        let mut owners = HashMap::new();
        for id in profile.dex_files().map(|entry| entry.id()) {
            let old = id.split_key().0;
            let new = new_base(id).unwrap_or(old);
            if let Some(other) = owners.insert(new, old).filter(|&other| other != old) {
                return Err(Failure::Exit(key_clash, format!("{source}: both {other} and {old} would become {new}")));
            }
        }
        let new_key = |id: &DexId| {
            let old = id.split_key().0;
            format!("{}{}", new_base(id).unwrap_or(old), &id.key[old.len()..])
        };
        profile = profile.rekeyed(new_key).map_err(exit(key_clash))?;
    }
    reference.replace(&profile.to_bytes().map_err(exit(cannot_save))?).map_err(exit(cannot_save))?;
    Ok(if all_match { 0 } else { no_match })
}
