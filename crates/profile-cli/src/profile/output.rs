//! What the verbs write: the file's kind comes from its extension, and the version from flags.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use grimsey_profile::{
    App, Artifact, Container, DexId, Flags, Keys, Losses, Metadata, Profile, Rule, RuleSet, Version, files,
};
use serde::Serialize;

use super::input::{key_in, rules_from_profile, warn_of_profman_forms};
use super::{Report, count, warn};

/// Android 9 and 10 share version 010 with Android 11, but not its limit.
const ANDROID_9_MAX_SIZE: usize = 1_000_000;
/// Numbers from here on are API levels, mistaken for releases.
const FIRST_API_LEVEL: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rules,
    Prof,
    Dm,
    /// A copy of the app, with the profile in it.
    App,
}

#[derive(Clone, Copy)]
struct Android {
    major: u32,
    version: Version,
}

fn android(text: &str) -> Result<Android, String> {
    let (major, minor) = text.trim_end_matches('L').split_once('.').unwrap_or((text.trim_end_matches('L'), "0"));
    let release = major.parse().ok().filter(|&major| major < FIRST_API_LEVEL).zip(minor.parse().ok());
    let known =
        release.and_then(|(major, minor)| Some(Android { major, version: Version::for_android(major, minor)? }));
    known.ok_or_else(|| "expected a release from 7 on, such as 8.1 or 14, and not an API level".to_owned())
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RuleDialect {
    /// Everything, inline caches too
    Full,
    /// Only what profgen, and so a Gradle build, reads
    Profgen,
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The file to write: .prof, .dm, .txt for rules, or .apk or .aab for an unsigned copy of the app
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Write the version that this Android release reads, such as 8.1 or 14
    #[arg(long, value_name = "RELEASE", value_parser = android)]
    android: Option<Android>,
    /// Write this version: 001, 005, 009, 010, 012, 015 or 016
    #[arg(long, value_name = "VERSION", conflicts_with = "android")]
    format: Option<Version>,
    /// What a rule file may hold
    #[arg(long, value_enum, default_value = "full")]
    dialect: RuleDialect,
}

impl OutputArgs {
    pub fn at(path: &Path) -> Self {
        Self { output: path.to_owned(), android: None, format: None, dialect: RuleDialect::Full }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.output.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
    }

    pub fn kind(&self) -> Kind {
        let kinds = [("txt", Kind::Rules), ("dm", Kind::Dm), ("apk", Kind::App), ("aab", Kind::App)];
        kinds.iter().find(|kind| self.has_extension(kind.0)).map_or(Kind::Prof, |kind| kind.1)
    }

    /// The version that the flags or the kind of file ask for.
    pub fn version(&self) -> Option<Version> {
        let implied = (self.kind() == Kind::App).then_some(Version::V010);
        self.format.or(self.android.map(|android| android.version)).or(implied)
    }

    /// Whose keys the flags or the kind of file ask for. An app's installer cannot use a device's, nor ART an app's.
    pub fn keys(&self) -> Option<Keys> {
        match (self.kind(), self.format) {
            (Kind::App, _) | (Kind::Prof, Some(Version::V010)) => Some(Keys::Packaged),
            _ => self.android.map(|_| Keys::Installed),
        }
    }

    /// The profile under those keys, with its metadata, unless it can be written as it is.
    fn rekeyed(&self, profile: &Profile, has_metadata: bool, app: &App) -> Result<Option<(Profile, Metadata)>> {
        let (Some(keys), version) = (self.keys(), profile.version()) else { return Ok(None) };
        // A device's key may name any file, and is then better than a guess.
        let is_kept = |id: &DexId| keys == Keys::Installed && !id.key.starts_with("classes");
        let key = |id: &DexId| if is_kept(id) { id.key.clone() } else { key_in(app, id, keys, version) };
        let has_keys = profile.dex_files().all(|entry| key(entry.id()) == entry.id().key);
        if has_keys && (has_metadata || keys == Keys::Installed) {
            return Ok(None);
        }
        let profile = profile.rekeyed(key)?.convert(version, Some(app))?.0.sorted();
        let metadata = Metadata::of(&profile)?;
        Ok(Some((profile, metadata)))
    }

    pub fn write_rules(&self, rules: &RuleSet) -> Result<Written> {
        let mut dropped = Losses::default();
        let plain: Option<RuleSet> = match self.dialect {
            RuleDialect::Profgen => Some(rules.iter().flat_map(|rule| rule.for_profgen(&mut dropped)).collect()),
            RuleDialect::Full => None,
        };
        let rules = plain.as_ref().unwrap_or(rules);
        files::replace(&[(&self.output, rules.to_string().as_bytes())])?;
        warn_of_profman_forms(&self.output.display().to_string(), rules.iter().filter(Rule::needs_profman).count());
        let classes = rules.iter().filter(|rule| rule.method.is_none()).count();
        Ok(Written {
            files: vec![self.output.display().to_string()],
            classes,
            methods: rules.len() - classes,
            dropped,
            ..Written::default()
        })
    }

    /// `metadata` goes into an archive or beside a `.prof` file. `app` is the app with the path of its base file.
    pub fn write_profile(
        &self,
        profile: &Profile,
        metadata: Option<&Metadata>,
        app: Option<(&App, &Path)>,
    ) -> Result<Written> {
        let (out, version) = (&self.output, profile.version());
        let context = || out.display().to_string();
        ensure!(!self.has_extension("profm"), "{}: name the .prof file; its .profm is written beside it", context());
        let rekeyed = app.map(|(app, _)| self.rekeyed(profile, metadata.is_some(), app)).transpose()?.flatten();
        let (profile, metadata) =
            rekeyed.as_ref().map_or((profile, metadata), |(profile, metadata)| (profile, Some(metadata)));
        let mut outputs = Vec::new();
        let bytes = match self.kind() {
            Kind::Rules => {
                let (app, _) = app.context("writing a profile as rules needs its app: add --apk")?;
                return self.write_rules(&rules_from_profile(profile, app)?.into_iter().collect());
            }
            Kind::Prof => {
                let beside = out.with_extension("profm");
                if let Some(metadata) = metadata {
                    outputs.push((beside, metadata.to_bytes()?));
                } else if beside.is_file() {
                    warn(format_args!("{} is left as it was, and may not fit the new profile", beside.display()));
                }
                profile.to_bytes().with_context(context)?
            }
            Kind::Dm => {
                ensure!(version >= Version::V010, "{}: Android reads .dm files only from release 9 on", context());
                if let Some((_, apk)) = app {
                    crate::warn_of_dm_name(out, &[apk]);
                }
                profile.to_dm(metadata).with_context(context)?
            }
            Kind::App => {
                ensure!(
                    version == Version::V010,
                    "{}: an app carries version 010, and its installer converts that",
                    context()
                );
                let (app, path) = app.context("writing a copy of the app needs --apk")?;
                let metadata = Metadata::of(&profile.convert(version, Some(app))?.0)?;
                let copy = profile.embed_in(&path.display().to_string(), &files::read(path)?, &metadata)?;
                let is_bundle = Artifact::from_bytes(&context(), &copy)?.container == Container::Bundle;
                let extension = if is_bundle { "aab" } else { "apk" };
                ensure!(
                    self.has_extension(extension),
                    "{}: a copy of {} is an .{extension} file",
                    context(),
                    path.display()
                );
                copy
            }
        };
        if self.android.is_some_and(|android| matches!(android.major, 9 | 10)) {
            let size = Artifact::from_bytes("", &bytes)?.inflated_size;
            ensure!(
                size <= ANDROID_9_MAX_SIZE,
                "{}: the profile inflates to {size} bytes; that release reads {ANDROID_9_MAX_SIZE}",
                context()
            );
        }
        outputs.insert(0, (out.clone(), bytes));
        files::replace(&outputs.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice())).collect::<Vec<_>>())?;
        Ok(Written {
            files: outputs.iter().map(|(path, _)| path.display().to_string()).collect(),
            version: Some(version.digits()),
            classes: profile.class_count(),
            methods: profile.method_count(Flags::from_bits(u16::MAX)),
            ..Written::default()
        })
    }
}

/// The report of a verb that writes files.
#[derive(Serialize, Default)]
pub struct Written {
    pub files: Vec<String>,
    /// None for rules.
    pub version: Option<&'static str>,
    pub classes: usize,
    pub methods: usize,
    #[serde(serialize_with = "serialize_losses")]
    pub dropped: Losses,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmatched_rules: Option<usize>,
}

fn serialize_losses<S: serde::Serializer>(losses: &Losses, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([
        ("classes", losses.classes),
        ("method_flags", losses.method_flags),
        ("inline_caches", losses.inline_caches),
        ("receivers", losses.receivers),
        ("annotations", losses.annotations),
    ])
}

impl Written {
    /// Adds what was lost before the writing.
    pub fn after_dropping(mut self, losses: Losses) -> Self {
        self.dropped += losses;
        self
    }
}

impl Report for Written {}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = self.version.map_or("rules".to_owned(), |version| format!("version {version}"));
        write!(
            f,
            "wrote {} ({form}): {}, {}",
            self.files.join(" and "),
            count(self.classes, "class"),
            count(self.methods, "method")
        )?;
        if let Some(inputs) = self.inputs {
            write!(f, ", from {}", count(inputs, "file"))?;
        }
        writeln!(f)?;
        if !self.dropped.is_empty() {
            writeln!(f, "dropped: {}", self.dropped)?;
        }
        match self.unmatched_rules {
            Some(rules @ 1..) => {
                writeln!(f, "{} matched nothing; `grimsey profile check` says why", count(rules, "rule"))
            }
            _ => Ok(()),
        }
    }
}
