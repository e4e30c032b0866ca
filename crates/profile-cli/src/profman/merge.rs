//! Merging into the reference profile, and the advice whether to compile.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Context, Result};
use grimsey_profile::{Flags, Profile};
use same_file::Handle;

use super::inputs::{Apks, Source};
use super::options::{MergeOptions, Options, Release};
use super::{Failure, Outcome, exit, usage, warn};

const FORCED: u8 = 0;
const COMPILE: u8 = 1;
const SMALL_DELTA: u8 = 2;
const BAD_PROFILES: u8 = 3;
const IO_ERROR: u8 = 4;
const CANNOT_LOCK: u8 = 5;
const DIFFERENT_VERSIONS: u8 = 6;
const EMPTY_PROFILES: u8 = 7;

const MIN_NEW_METHODS: usize = 100;
const MIN_NEW_CLASSES: usize = 50;
const DEFAULT_NEW_PERCENT: u32 = 2;

pub(super) fn merge(options: &Options) -> Outcome {
    let reference = options.require_reference()?;
    if options.profiles.iter().any(|profile| profile.is_descriptor() != reference.is_descriptor()) {
        return usage("--profile-file-fd and --reference-profile-file-fd must be used together");
    }
    let mut apks = Apks::open(options)?;
    if let Some(failure) = apks.failure.take() {
        return Err(exit(IO_ERROR)(failure));
    }
    let locks = Locks::take(options.profiles.iter().chain([reference])).map_err(exit(CANNOT_LOCK))?;

    let (release, settings) = (options.release, &options.merge);
    let expected = release.version(settings.boot_image);
    let load = |source: &Source, handle: &Handle, default| -> Result<Profile> {
        let profile = source.load(handle.as_file(), release, default)?;
        Ok(if apks.locations.is_empty() { profile } else { profile.filtered(|id| apks.find(id).is_some()) })
    };
    let mut merged = load(reference, &locks.0[options.profiles.len()], expected).map_err(exit(BAD_PROFILES))?;
    // Android 11 lets a boot reference decide for itself.
    if merged.version() != expected && (release == Release::Android14 || settings.boot_image) {
        return Err(Failure::Exit(
            BAD_PROFILES,
            format!("{reference}: version {} is not {expected}", merged.version()),
        ));
    }
    let before = Counts::of(&merged);
    for (source, handle) in options.profiles.iter().zip(&locks.0) {
        let default = if release == Release::Android11 { release.version(false) } else { expected };
        let (code, message) = match load(source, handle, default) {
            Ok(profile) if profile.version() == merged.version() => {
                merged.merge(&profile).map_err(|error| error.in_file(source)).map_err(exit(BAD_PROFILES))?;
                continue;
            }
            Ok(profile) => {
                (DIFFERENT_VERSIONS, format!("{source}: version {} is not {}", profile.version(), merged.version()))
            }
            Err(error) => (BAD_PROFILES, format!("{error:#}")),
        };
        if !settings.force && !settings.force_and_analyze {
            return Err(Failure::Exit(code, message));
        }
        warn(format_args!("skipped {message}"));
    }

    let advice = advise(before, Counts::of(&merged), settings, release);
    if advice <= COMPILE {
        let bytes = merged.to_bytes().map_err(|error| error.in_file(reference)).map_err(exit(IO_ERROR))?;
        reference.replace(&bytes).map_err(exit(IO_ERROR))?;
    }
    Ok(advice)
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    hot_methods: usize,
    classes: usize,
}

impl Counts {
    fn of(profile: &Profile) -> Self {
        Self { hot_methods: profile.method_count(Flags::HOT), classes: profile.class_count() }
    }
}

fn advise(before: Counts, after: Counts, settings: &MergeOptions, release: Release) -> u8 {
    let grew = |before: usize, after: usize, least: usize, percent: Option<u32>| {
        after - before >= least.max(before * percent.unwrap_or(DEFAULT_NEW_PERCENT) as usize / 100)
    };
    if settings.force {
        FORCED
    } else if after == Counts::default() && release == Release::Android14 {
        EMPTY_PROFILES
    } else if settings.force_and_analyze && after != before
        || grew(before.hot_methods, after.hot_methods, MIN_NEW_METHODS, settings.new_methods_percent)
        || grew(before.classes, after.classes, MIN_NEW_CLASSES, settings.new_classes_percent)
    {
        COMPILE
    } else {
        SMALL_DELTA
    }
}

/// Open files, each under an exclusive `flock`.
struct Locks(Vec<Rc<Handle>>);

impl Locks {
    fn take<'a>(sources: impl Iterator<Item = &'a Source>) -> Result<Self> {
        // Every file stays open, and there may be more than a process is allowed by default.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let (mut locks, mut held) = (Self(Vec::new()), HashSet::new());
        for source in sources {
            let handle = loop {
                let handle = Handle::from_file(source.open(true)?)?;
                // A second lock on a file that is named twice would wait for ever.
                if held.contains(&handle) {
                    break handle;
                }
                handle.as_file().lock().with_context(|| source.to_string())?;
                // Whoever held the lock may have renamed a new file into place. ART checks for that too.
                if !matches!(source, Source::Path(path) if Handle::from_path(path).ok().as_ref() != Some(&handle)) {
                    break handle;
                }
            };
            let handle = Rc::new(handle);
            held.insert(handle.clone());
            locks.0.push(handle);
        }
        Ok(locks)
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        // The lock of an inherited descriptor would outlive this process.
        for handle in &self.0 {
            _ = handle.as_file().unlock();
        }
    }
}
