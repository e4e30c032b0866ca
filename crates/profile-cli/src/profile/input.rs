//! What the verbs read: a profile or a rule file, told apart by content, and the app.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use grimsey_profile::{
    App, Artifact, Builder, Container, DexId, Dialect, Direction, Keys, Losses, Mapping, Metadata, Names, Profile,
    Rule, Version, files,
};

pub const NEEDS_MAPPING: &str = "R8 made the app, and may have renamed what the rules name: add --mapping";

pub enum Input {
    Rules(Vec<Rule>, Carrier),
    Binary(Box<Artifact>),
}

pub enum Carrier {
    Text,
    Aar,
}

impl Input {
    /// An empty file has no rules.
    pub fn open(path: &Path) -> Result<Self> {
        let (name, bytes) = (path.display().to_string(), files::read(path)?);
        if let Some(rules) = Rule::in_library(&name, &bytes)? {
            if rules.is_empty() {
                super::warn(format_args!("{name}: it has no baseline-prof.txt with rules"));
            }
            return Ok(Self::Rules(rules, Carrier::Aar));
        }
        let text = if Artifact::has_magic(&bytes) && !bytes.is_empty() { None } else { Some(files::text(&bytes)) };
        Ok(match text.filter(|text| !text.chars().take(8).any(|c| c == '\0')) {
            Some(text) => {
                Self::Rules(Rule::parse_all(&text, Dialect::Any).map_err(|error| error.in_file(name))?, Carrier::Text)
            }
            None => Self::Binary(Box::new(Artifact::from_bytes(&name, &bytes)?)),
        })
    }

    /// Whether the file is an APK, bundle or AAR, and so has the code that its profile is about.
    pub fn is_app(&self) -> bool {
        match self {
            Self::Rules(_, carrier) => matches!(carrier, Carrier::Aar),
            Self::Binary(artifact) => matches!(artifact.container, Container::Apk | Container::Bundle),
        }
    }
}

pub fn profile_of<'a>(artifact: &'a Artifact, path: &Path) -> Result<&'a Profile> {
    let missing = || match artifact.container.profile_entry() {
        Some(entry) => format!("{}: the archive has no {entry}", path.display()),
        None => format!("{}: this is a .profm file; name the .prof file that it belongs to", path.display()),
    };
    Ok(&artifact.profile.as_ref().with_context(missing)?.content)
}

/// The `.profm` in the same archive as a profile, or else in the file beside it.
pub fn metadata_of(artifact: &Artifact, path: &Path) -> Result<Option<Metadata>> {
    let beside = path.with_extension("profm");
    if artifact.container != Container::Bare || artifact.metadata.is_some() || !beside.is_file() {
        return Ok(artifact.metadata.as_ref().map(|part| part.content.clone()));
    }
    Ok(Some(Metadata::from_bytes(&files::read(&beside)?).map_err(|error| error.in_file(beside.display()))?))
}

#[derive(clap::Args, Clone, Default)]
pub struct AppArgs {
    /// The app: an APK, app bundle or DEX file; to check rules, also a JAR or AAR. Repeat it for split APKs
    #[arg(long, value_name = "APP")]
    pub apk: Vec<PathBuf>,
    /// The R8 mapping that made the app; a bundle's own is used without this
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,
}

impl AppArgs {
    pub fn open(&self) -> Result<Option<App>> {
        let Some((base, splits)) = self.apk.split_first() else {
            ensure!(self.mapping.is_none(), "a mapping needs the app that it made: add --apk");
            return Ok(None);
        };
        let mut app = App::open(base)?;
        for split in splits {
            app.append(&split.file_name().unwrap_or_default().to_string_lossy(), App::open(split)?);
        }
        ensure!(!app.is_empty(), "{}: there are no classes in it", base.display());
        app.adopt_mapping(base, self.mapping.as_deref())?;
        if let Some(path) = &self.mapping
            && app.mapping().is_empty()
        {
            super::warn(format_args!("{}: the mapping lists no class", path.display()));
        }
        Ok(Some(app))
    }

    /// The app that was named, or else `input` itself if it is one.
    pub fn open_for(&self, input: &Input, path: &Path) -> Result<Option<App>> {
        if self.apk.is_empty() && input.is_app() {
            Self { apk: vec![path.to_owned()], ..self.clone() }.open()
        } else {
            self.open()
        }
    }
}

fn require_dex_files(app: &App) -> Result<()> {
    ensure!(!app.dex_files().is_empty(), "a profile is about DEX files, and the app has only class files");
    Ok(())
}

/// Fails if most of the rules that the mapping knows have the names that `direction` leads to, and so would be lost.
pub fn require_names_before(direction: Direction, rules: &[Rule], mapping: &Mapping, path: &Path) -> Result<()> {
    let (before, rest): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| mapping.would_rename(direction, rule));
    let is_after = |rule: &&&Rule| {
        mapping.would_rename(direction.reversed(), rule)
            && !mapping.was_optimized_away(&rule.class, rule.method.as_deref())
    };
    let after: Vec<_> = rest.iter().filter(is_after).collect();
    if after.len() <= before.len() {
        return Ok(());
    }
    let (side, advice) = match direction {
        Direction::ToObfuscated => ("obfuscated", "`grimsey profile remap --to original` gives the source's"),
        Direction::ToOriginal => ("original", "`--to obfuscated` gives the shipped ones"),
    };
    anyhow::bail!(
        "{}:{}: the rules have {side} names already, such as {}; {advice}",
        path.display(),
        after[0].line,
        after[0].name()
    )
}

/// The profile that rules make, and what of them it leaves out.
pub struct Built {
    pub profile: Profile,
    pub dropped: Losses,
    pub unmatched_rules: usize,
}

impl Built {
    pub fn new(rules: &[Rule], app: &App, version: Version, keys: Keys) -> Result<Self> {
        require_dex_files(app)?;
        let mut builder = Builder::new(app, version, keys);
        let unmatched_rules = builder.add_rewritten(rules)?.iter().filter(|&&matches| matches == 0).count();
        let (profile, dropped) = builder.finish()?;
        Ok(Self { profile: profile.sorted(), dropped, unmatched_rules })
    }
}

/// The profile that the rules in `path` make, with a warning if some have no part in it.
pub fn profile_from_rules(rules: &[Rule], app: &App, path: &Path) -> Result<Profile> {
    let built = Built::new(rules, app, Version::V015, Keys::Installed)?;
    if built.unmatched_rules > 0 {
        let unmatched = super::count(built.unmatched_rules, "rule");
        super::warn(format_args!("{}: left out {unmatched} that matched nothing in the app", path.display()));
    }
    Ok(built.profile)
}

/// Warns of rules that the Android build would not take from the file `name`.
pub fn warn_of_profman_forms(name: &str, rules: usize) {
    if rules > 0 {
        super::warn(format_args!(
            "{name}: profgen, and so a Gradle build, skips or refuses {} with inline caches or another of profman's \
             forms; `grimsey profile merge --dialect profgen` writes rules that it reads",
            super::count(rules, "rule")
        ));
    }
}

/// A profile as rules, in the names from before R8. Entries about other DEX files are left out.
pub fn rules_from_profile(profile: &Profile, app: &App) -> Result<Vec<Rule>> {
    let (names, mut rules) = (Names::new(profile, app), Vec::new());
    for dex in 0..profile.dex_files().len() as u16 {
        rules.extend(names.rules(dex)?.iter().map(|rule| app.mapping().rule(Direction::ToOriginal, rule)));
    }
    Ok(rules)
}

/// In words, each entry of a profile that is about no DEX file of the app.
pub fn strangers<'a>(profile: &'a Profile, app: &'a App) -> impl Iterator<Item = String> + 'a {
    let ids = profile.dex_files().map(|entry| entry.id()).filter(|id| app.find(id).is_none());
    ids.map(|id| format!("{} (checksum {:08x}) is not one of the app's DEX files", id.key, id.checksum))
}

/// The key that the app gives an entry's DEX file, with the entry's annotation.
pub fn key_in(app: &App, id: &DexId, keys: Keys, version: Version) -> String {
    let annotation = &id.key[id.split_key().0.len()..];
    app.find(id).map_or_else(|| id.key.clone(), |dex| dex.key(keys, version) + annotation)
}

pub fn require_same_build(profile: &Profile, app: &App, path: &Path) -> Result<()> {
    if let Some(cause) = strangers(profile, app).next() {
        anyhow::bail!("{}: {cause}; `grimsey profile remap` moves a profile to another build", path.display());
    }
    Ok(())
}
