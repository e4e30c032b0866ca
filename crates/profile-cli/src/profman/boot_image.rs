//! `--generate-boot-image-profile`: keeps what a large enough share of packages use.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use grimsey_profile::{Flags, Profile, descriptor, files};

use super::inputs::Apks;
use super::options::{BootImageOptions, Options, Release};
use super::{FAILED, Failure, Outcome, exit};

const NO_DEX_FILES: u8 = 254;
const OTHER_FAILURE: u8 = 252;

const DEFAULT_THRESHOLD: u32 = 10;
const DEFAULT_CLEAN_CLASS_THRESHOLD: u32 = 5;

#[derive(Default)]
struct Uses {
    flags: Flags,
    /// The annotation of each entry that holds the item.
    packages: Vec<String>,
}

/// By DEX file and index.
type Items = BTreeMap<(usize, u16), Uses>;

pub(super) fn generate(options: &Options) -> Outcome {
    if options.profiles.first().is_none_or(|profile| profile.is_descriptor()) {
        return Err(Failure::Exit(FAILED, "at least one --profile-file is needed".to_owned()));
    }
    let apks = Apks::open_or_warn(options)?;
    if apks.locations.is_empty() {
        return Err(Failure::Exit(NO_DEX_FILES, "a boot image profile needs DEX files".to_owned()));
    }
    aggregate(options, &apks).map(|()| 0).map_err(exit(OTHER_FAILURE))
}

fn aggregate(options: &Options, apks: &Apks) -> Result<()> {
    let settings = &options.boot_image;
    let out_profile = settings.out_profile.as_deref().context("--out-profile-path is needed")?;
    let (mut methods, mut classes) = (Items::new(), Items::new());
    for source in &options.profiles {
        let expected = options.release.version(true);
        let profile = source.open_and_load(options.release, expected)?;
        let fits = profile.version() == expected || options.release == Release::Android11;
        ensure!(fits, "{source}: version {} is not {expected}", profile.version());
        count(&profile, apks, &mut methods, &mut classes);
    }

    let (class_lines, preloaded) = select_classes(&classes, apks, settings);
    let profile = class_lines + &select_methods(&methods, apks, settings);
    let mut outputs = vec![(out_profile, profile.as_bytes())];
    outputs.extend(settings.out_preloaded_classes.as_deref().map(|path| (path, preloaded.as_bytes())));
    Ok(files::replace(&outputs)?)
}

fn count(profile: &Profile, apks: &Apks, methods: &mut Items, classes: &mut Items) {
    for (dex, (key, file)) in apks.iter().enumerate() {
        for entry in profile.dex_files() {
            let (base, package) = entry.id().split_key();
            if base != key || entry.id().checksum != file.checksum() {
                continue;
            }
            let note = |items: &mut Items, index, flags| {
                let uses = items.entry((dex, index)).or_default();
                uses.flags |= flags;
                uses.packages.push(package.unwrap_or_default().to_owned());
            };
            for (method, flags) in entry.methods() {
                note(methods, method, flags);
            }
            for class in entry.classes() {
                note(classes, class, Flags::NONE);
            }
        }
    }
}

/// Decides which of some items are used enough.
struct Bar<'a> {
    most_uses: usize,
    settings: &'a BootImageOptions,
}

impl<'a> Bar<'a> {
    fn new(items: &Items, settings: &'a BootImageOptions) -> Self {
        Self { most_uses: items.values().map(|uses| uses.packages.len()).max().unwrap_or(1), settings }
    }

    fn admits(&self, uses: &Uses, percent: u32) -> bool {
        // Single precision, to draw the line exactly where profman does.
        let share = uses.packages.len() as f32 / self.most_uses as f32;
        let special = uses.packages.iter().filter_map(|package| self.settings.special_packages.get(package));
        special.chain([&percent]).any(|&percent| share >= percent as f32 / 100.0)
    }

    fn line(&self, text: &str, uses: &Uses) -> String {
        if self.settings.append_uses { format!("{text}@{}\n", uses.packages.join(",")) } else { format!("{text}\n") }
    }
}

fn select_methods(methods: &Items, apks: &Apks, settings: &BootImageOptions) -> String {
    let bar = Bar::new(methods, settings);
    let mut lines = BTreeMap::new();
    for (&(dex, index), uses) in methods {
        let Some((class, method)) = apks.app.dex_files()[dex].method(index) else { continue };
        if bar.admits(uses, settings.method_threshold.unwrap_or(DEFAULT_THRESHOLD)) {
            let upgrade = settings.upgrade_startup_to_hot != Some(false) && uses.flags.contains(Flags::STARTUP);
            let flags = if upgrade { uses.flags | Flags::HOT } else { uses.flags };
            let name = format!("{class}->{method}");
            lines.insert(name.clone(), bar.line(&format!("{flags}{name}"), uses));
        }
    }
    lines.into_values().collect()
}

/// The lines for the profile, and those for the list of preloaded classes.
fn select_classes(classes: &Items, apks: &Apks, settings: &BootImageOptions) -> (String, String) {
    let mut lists = Vec::new();
    for path in &settings.denylists {
        match files::read(path) {
            Ok(bytes) => lists.push(files::text(&bytes).into_owned()),
            Err(error) => super::warn(error),
        }
    }
    let denied: HashSet<&str> = lists.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let bar = Bar::new(classes, settings);
    let (mut lines, mut preloaded) = (BTreeMap::new(), BTreeMap::new());
    for (&(dex, index), uses) in classes {
        let file = &apks.app.dex_files()[dex];
        let Some(class) = file.descriptor(index) else { continue };
        let percent = match file.class_def(index).is_some_and(|class| class.is_clean()) {
            true => settings.clean_class_threshold.unwrap_or(DEFAULT_CLEAN_CLASS_THRESHOLD),
            false => settings.class_threshold.unwrap_or(DEFAULT_THRESHOLD),
        };
        if bar.admits(uses, percent) {
            lines.insert(class, bar.line(class, uses));
        }
        // As `Class.forName` wants it.
        let dotted = if class.starts_with('L') { descriptor::to_java(class) } else { class.replace('/', ".") };
        if !denied.contains(dotted.as_str())
            && bar.admits(uses, settings.preloaded_class_threshold.unwrap_or(DEFAULT_THRESHOLD))
        {
            preloaded.insert(dotted.clone(), bar.line(&dotted, uses));
        }
    }
    (lines.into_values().collect(), preloaded.into_values().collect())
}
