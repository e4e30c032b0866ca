//! profman's command line, which has only `--name` and `--name=value`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use grimsey_profile::Version;

use super::inputs::Source;
use super::{Outcome, usage};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Release {
    Android11,
    #[default]
    Android14,
}

impl Release {
    pub fn version(self, boot: bool) -> Version {
        match (self, boot) {
            (Self::Android11, false) => Version::V010,
            (Self::Android11, true) => Version::V012,
            (Self::Android14, false) => Version::V015,
            (Self::Android14, true) => Version::V016,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum OutputType {
    #[default]
    App,
    Boot,
    Bprof,
}

#[derive(Default)]
pub struct Options {
    pub release: Release,
    pub profiles: Vec<Source>,
    pub reference: Option<Source>,
    pub apks: Vec<Source>,
    pub locations: Vec<String>,
    pub dump_only: bool,
    pub dump_classes_and_methods: bool,
    pub dump_to: Option<Source>,
    pub create_from: Option<PathBuf>,
    pub output_type: OutputType,
    pub generate_boot_image: bool,
    pub rekey: bool,
    pub merge: MergeOptions,
    pub boot_image: BootImageOptions,
    pub test_profile: TestProfileOptions,
}

#[derive(Default)]
pub struct MergeOptions {
    pub boot_image: bool,
    pub force: bool,
    pub force_and_analyze: bool,
    pub new_methods_percent: Option<u32>,
    pub new_classes_percent: Option<u32>,
}

#[derive(Default)]
pub struct BootImageOptions {
    pub method_threshold: Option<u32>,
    pub class_threshold: Option<u32>,
    pub clean_class_threshold: Option<u32>,
    pub preloaded_class_threshold: Option<u32>,
    pub denylists: Vec<PathBuf>,
    pub special_packages: HashMap<String, u32>,
    pub upgrade_startup_to_hot: Option<bool>,
    pub append_uses: bool,
    pub out_profile: Option<PathBuf>,
    pub out_preloaded_classes: Option<PathBuf>,
}

#[derive(Default)]
pub struct TestProfileOptions {
    pub path: Option<PathBuf>,
    pub dex_files: Option<u32>,
    pub method_percent: Option<u32>,
    pub class_percent: Option<u32>,
    pub seed: Option<u32>,
}

impl Options {
    pub fn parse(args: &[OsString], release: Release) -> Outcome<Self> {
        if args.is_empty() {
            return usage("no arguments");
        }
        let mut options = Self { release, ..Self::default() };
        for arg in args {
            let Some(arg) = arg.to_str() else { return usage(format!("{} is not UTF-8", arg.display())) };
            match arg.split_once('=') {
                Some((name, value)) => options.set(name, value)?,
                None => options.switch(arg)?,
            }
        }
        for (sources, name) in [(&options.profiles, "--profile-file"), (&options.apks, "--apk")] {
            if sources.iter().any(|source| source.is_descriptor() != sources[0].is_descriptor()) {
                return usage(format!("{name} and {name}-fd cannot be mixed"));
            }
        }
        // All are checked before any is duplicated, or a duplicate could take the number of one that is not open.
        let sources = options.profiles.iter_mut().chain(&mut options.apks);
        for source in sources.chain(&mut options.reference).chain(&mut options.dump_to) {
            source.probe();
        }
        Ok(options)
    }

    fn switch(&mut self, name: &str) -> Outcome<()> {
        match name {
            "--dump-only" => self.dump_only = true,
            "--dump-classes-and-methods" => self.dump_classes_and_methods = true,
            "--generate-boot-image-profile" => self.generate_boot_image = true,
            "--copy-and-update-profile-key" => self.rekey = true,
            "--boot-image-merge" => self.merge.boot_image = true,
            "--force-merge" => self.merge.force = true,
            "--force-merge-and-analyze" => self.merge.force_and_analyze = true,
            "--generate-boot-profile" if self.release == Release::Android11 => self.output_type = OutputType::Bprof,
            _ => return usage(format!("unknown argument '{name}'")),
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Outcome<()> {
        let path = || (!value.is_empty()).then(|| PathBuf::from(value));
        let up_to = |most| number(name, value, most).map(Some);
        let descriptor = || number(name, value, i32::MAX as u32).map(|number| Source::descriptor(number as i32));
        let boot = &mut self.boot_image;
        match name {
            "--android" if value == "11" || value == "14" => {}
            "--android" => return usage("--android takes 11 or 14"),
            "--profile-file" => self.profiles.push(Source::Path(value.into())),
            "--profile-file-fd" => self.profiles.push(descriptor()?),
            "--reference-profile-file" if value.is_empty() => {}
            "--reference-profile-file" => self.set_reference(Source::Path(value.into()))?,
            "--reference-profile-file-fd" => self.set_reference(descriptor()?)?,
            "--apk" => self.apks.push(Source::Path(value.into())),
            "--apk-fd" => self.apks.push(descriptor()?),
            "--dex-location" => self.locations.push(value.to_owned()),
            "--dump-output-to-fd" => self.dump_to = Some(descriptor()?),
            "--create-profile-from" => self.create_from = path(),
            "--output-profile-type" => {
                self.output_type = match value {
                    "app" => OutputType::App,
                    "boot" => OutputType::Boot,
                    "bprof" => OutputType::Bprof,
                    _ => return usage(format!("{name} takes app, boot or bprof, not '{value}'")),
                }
            }
            "--min-new-methods-percent-change" => self.merge.new_methods_percent = up_to(100)?,
            "--min-new-classes-percent-change" => self.merge.new_classes_percent = up_to(100)?,
            "--method-threshold" => boot.method_threshold = up_to(100)?,
            "--class-threshold" => boot.class_threshold = up_to(100)?,
            "--clean-class-threshold" => boot.clean_class_threshold = up_to(100)?,
            "--preloaded-class-threshold" => boot.preloaded_class_threshold = up_to(100)?,
            "--preloaded-classes-denylist" => boot.denylists.extend(path()),
            "--preloaded-classes-blacklist" if self.release == Release::Android11 => boot.denylists.extend(path()),
            "--upgrade-startup-to-hot" => boot.upgrade_startup_to_hot = Some(boolean(name, value)?),
            "--debug-append-uses" => boot.append_uses = boolean(name, value)?,
            "--special-package" => match value.split(':').filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
                [package, percent] => _ = boot.special_packages.insert(package.to_owned(), number(name, percent, 100)?),
                _ => return usage(format!("{name} takes NAME:PERCENT")),
            },
            "--out-profile-path" => boot.out_profile = path(),
            "--out-preloaded-classes-path" => boot.out_preloaded_classes = path(),
            "--generate-test-profile" => self.test_profile.path = path(),
            "--generate-test-profile-num-dex" => self.test_profile.dex_files = up_to(u16::MAX.into())?,
            "--generate-test-profile-method-percentage" => self.test_profile.method_percent = up_to(u16::MAX.into())?,
            "--generate-test-profile-class-percentage" => self.test_profile.class_percent = up_to(u16::MAX.into())?,
            "--generate-test-profile-seed" => self.test_profile.seed = up_to(u32::MAX)?,
            _ => return usage(format!("unknown argument '{name}={value}'")),
        }
        Ok(())
    }

    fn set_reference(&mut self, source: Source) -> Outcome<()> {
        if self.reference.as_ref().is_some_and(|earlier| earlier.is_descriptor() != source.is_descriptor()) {
            return usage("--reference-profile-file and --reference-profile-file-fd cannot be mixed");
        }
        self.reference = Some(source);
        Ok(())
    }

    pub fn require_reference(&self) -> Outcome<&Source> {
        self.reference.as_ref().map_or_else(|| usage("--reference-profile-file or its -fd form is needed"), Ok)
    }

    pub fn require_apks_with_locations(&self) -> Outcome<()> {
        if self.apks.is_empty() || self.locations.is_empty() {
            usage("--apk and --dex-location are needed")
        } else {
            Ok(())
        }
    }
}

fn number(name: &str, value: &str, most: u32) -> Outcome<u32> {
    let text = value.trim_start();
    let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
    match parsed {
        Ok(number) if number <= most => Ok(number),
        _ => usage(format!("{name} takes a number from 0 to {most}, not '{value}'")),
    }
}

fn boolean(name: &str, value: &str) -> Outcome<bool> {
    match value {
        "1" | "y" | "yes" | "on" | "true" => Ok(true),
        "0" | "n" | "no" | "off" | "false" => Ok(false),
        _ => usage(format!("{name} takes true or false, not '{value}'")),
    }
}
