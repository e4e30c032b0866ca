//! `profile diff`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use grimsey_profile::{
    App, AppDex, Artifact, CallGroup, DexId, Direction, InlineCache, Metadata, Names, Profile, Rule, RuleSet, Seen,
    TypeRef, Version,
};
use serde::Serialize;

use super::input::{AppArgs, Input, profile_from_rules, profile_of, rules_from_profile};
use super::{Report, count, warn};

#[derive(clap::Args)]
pub struct Args {
    /// A rule file, a .prof, .profm or .dm file, an APK or an app bundle
    a: PathBuf,
    /// Another
    b: PathBuf,
    #[command(flatten)]
    both: AppArgs,
    /// The app of A, if that is not --apk or A itself
    #[arg(long, value_name = "APP")]
    apk_a: Vec<PathBuf>,
    /// The app of B
    #[arg(long, value_name = "APP")]
    apk_b: Vec<PathBuf>,
    /// The R8 mapping of A's app
    #[arg(long, value_name = "FILE")]
    mapping_a: Option<PathBuf>,
    /// The R8 mapping of B's app
    #[arg(long, value_name = "FILE")]
    mapping_b: Option<PathBuf>,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Cause {
    Dex,
    Rules,
    Flags,
    InlineCaches,
    Version,
    Keys,
    Metadata,
    Order,
    Compression,
}

impl Cause {
    fn explanation(self) -> &'static str {
        match self {
            Self::Dex => "the DEX: the profiles are about different DEX files",
            Self::Rules => "the rules: they list different classes or methods",
            Self::Flags => "the flags: the same methods have other flags",
            Self::InlineCaches => "the inline caches: the same methods saw other receivers",
            Self::Version => "the version: they are in different formats",
            Self::Keys => "the keys: the same DEX files are named or listed differently",
            Self::Metadata => "the metadata: the .profm parts differ",
            Self::Order => "the order: the same things are listed in another order",
            Self::Compression => "the compression: the same data is compressed or laid out differently",
        }
    }
}

#[derive(Serialize, Default)]
pub struct Difference {
    differ: bool,
    causes: BTreeSet<Cause>,
    dex_files: Vec<DexChange>,
    only_in_a: Vec<String>,
    only_in_b: Vec<String>,
    changed: Vec<Change>,
    /// Keys of changed DEX files that were not at hand: their indexes mean different things on the two sides.
    not_compared: BTreeSet<String>,
}

#[derive(Serialize)]
struct DexChange {
    key: String,
    checksum_a: Option<String>,
    checksum_b: Option<String>,
}

#[derive(Serialize)]
struct Change {
    name: String,
    a: String,
    b: String,
}

struct Side<'a> {
    path: &'a Path,
    input: Input,
    app: Option<App>,
}

impl<'a> Side<'a> {
    fn open(path: &'a Path, apk: &[PathBuf], mapping: Option<&PathBuf>, both: &AppArgs) -> Result<Self> {
        let input = Input::open(path)?;
        let apk = if apk.is_empty() && !input.is_app() { &both.apk } else { apk };
        let has_app = !apk.is_empty() || input.is_app();
        let mapping = if has_app { mapping.or(both.mapping.as_ref()).cloned() } else { mapping.cloned() };
        Ok(Self { path, app: AppArgs { apk: apk.to_vec(), mapping }.open_for(&input, path)?, input })
    }

    /// Takes the other side's mapping if this has none and is the same build, as an APK is that was made from a bundle.
    fn borrow_mapping(&mut self, other: &Side<'_>) {
        let (Some(ours), Some(theirs)) = (&mut self.app, &other.app) else { return };
        if !ours.mapping().is_empty() || theirs.mapping().is_empty() {
            return;
        }
        let has_id = ours.markers().any(|marker| !marker.map_ids.is_empty());
        let is_same_build = if has_id {
            let their_ids: Vec<_> = theirs.markers().flat_map(|marker| &marker.map_ids).collect();
            ours.markers().flat_map(|marker| &marker.map_ids).any(|id| their_ids.contains(&id))
        } else {
            let is_shared = |dex: &AppDex| theirs.find(&dex.id(String::new())).is_some();
            !ours.dex_files().is_empty() && ours.dex_files().iter().all(is_shared)
        };
        if is_same_build {
            ours.set_mapping(theirs.mapping().clone());
        } else if has_id {
            let path = self.path.display();
            warn(format_args!(
                "{path}: it has R8's names and the other side the source's: add --mapping-a or --mapping-b"
            ));
        }
    }

    fn artifact(&self) -> Option<&Artifact> {
        if let Input::Binary(artifact) = &self.input { Some(artifact) } else { None }
    }

    fn ids(&self) -> impl Iterator<Item = &DexId> {
        self.artifact()
            .and_then(|artifact| artifact.profile.as_ref())
            .into_iter()
            .flat_map(|part| part.content.dex_files())
            .map(|entry| entry.id())
    }

    /// The app that has a DEX file: this side's, or failing that the other's.
    fn app_with(&'a self, id: &DexId, other: &'a Self) -> Option<&'a App> {
        [&self.app, &other.app].into_iter().flatten().find(|app| app.find(id).is_some())
    }

    /// Everything by name, or by index where the DEX file is not at hand.
    fn rules(&'a self, other: &'a Self, skipped: &BTreeSet<String>) -> Result<RuleSet> {
        let artifact = match &self.input {
            Input::Rules(rules, _) => {
                // Against a profile, rules are what they match. Against rules they are so only when an app is named.
                return Ok(match self.app.as_ref().or(other.app.as_ref()) {
                    None => rules.iter().cloned().collect(),
                    Some(app) if app.dex_files().is_empty() => app.expand(rules).into_iter().flatten().collect(),
                    Some(app) => {
                        rules_from_profile(&profile_from_rules(rules, app, self.path)?, app)?.into_iter().collect()
                    }
                });
            }
            Input::Binary(artifact) => artifact,
        };
        let profile = profile_of(artifact, self.path)?;
        let names = Names::with(profile, |id| self.app_with(id, other)?.find(id));
        let mut rules = RuleSet::default();
        for (dex, entry) in (0..).zip(profile.dex_files()).filter(|(_, entry)| !skipped.contains(&entry.id().key)) {
            match self.app_with(entry.id(), other) {
                Some(app) => {
                    rules.extend(names.rules(dex)?.iter().map(|rule| app.mapping().rule(Direction::ToOriginal, rule)))
                }
                None if matches!(&other.input, Input::Rules(rules, _) if !rules.is_empty()) => {
                    bail!(
                        "{}: comparing it with rules needs the DEX file {}: add --apk",
                        self.path.display(),
                        entry.id().key
                    )
                }
                None => {
                    if self.app.is_some() {
                        let (path, key) = (self.path.display(), &entry.id().key);
                        warn(format_args!("{path}: {key} is from another build than the app, so it has no names"));
                    }
                    rules.extend(rules_by_index(profile, dex, other));
                }
            }
        }
        Ok(rules)
    }
}

/// Stand-in rules such as `base.apk->method #12`. A DEX file that the sides call differently gets the lesser key.
fn rules_by_index(profile: &Profile, dex: u16, other: &Side<'_>) -> Vec<Rule> {
    let Some(entry) = profile.dex_file(dex) else { return Vec::new() };
    let label = |id: &DexId| counterpart(id, other).map_or(&id.key, |theirs| (&theirs.key).min(&id.key)).clone();
    let class = |class: TypeRef| match class {
        TypeRef::Id { dex, index } => {
            format!("{} type #{index}", profile.dex_file(dex).map(|entry| label(entry.id())).unwrap_or_default())
        }
        TypeRef::Extra(index) => profile.extra_descriptor(index).unwrap_or_default().to_owned(),
    };
    let key = label(entry.id());
    let classes = entry.classes().map(|index| format!("{key} type #{index}"));
    let definitions = entry.class_defs().map(|index| format!("{key} class #{index}"));
    let extra = entry.extra_classes().map(|index| class(TypeRef::Extra(index)));
    let methods = entry.methods().map(|(method, flags)| {
        let mut rule = Rule::for_method(flags, &key, format!("method #{method}"));
        rule.calls.extend(entry.inline_caches(method).map(|(pc, cache)| {
            let seen = match cache {
                InlineCache::Types(types) => Seen::Types(types.iter().copied().map(class).collect()),
                InlineCache::Megamorphic => Seen::Megamorphic,
                InlineCache::MissingTypes => Seen::MissingTypes,
            };
            CallGroup { declared: Some(format!("pc {pc}: ")), seen }
        }));
        rule
    });
    classes.chain(definitions).chain(extra).map(Rule::for_class).chain(methods).collect()
}

/// The other side's entry for the same DEX file.
fn counterpart<'a>(id: &DexId, other: &'a Side<'_>) -> Option<&'a DexId> {
    let same = other.ids().filter(|theirs| theirs.is_same_file(id) && theirs.split_key().1 == id.split_key().1);
    same.min_by_key(|theirs| theirs.key != id.key)
}

pub fn run(args: &Args) -> Result<Difference> {
    let mut a = Side::open(&args.a, &args.apk_a, args.mapping_a.as_ref(), &args.both)?;
    let mut b = Side::open(&args.b, &args.apk_b, args.mapping_b.as_ref(), &args.both)?;
    ensure!(
        args.both.mapping.is_none() || a.app.is_some() || b.app.is_some(),
        "a mapping needs the app that it made: add --apk"
    );
    a.borrow_mapping(&b);
    b.borrow_mapping(&a);
    let mut difference = Difference::default();
    let artifacts = a.artifact().zip(b.artifact());
    let only_metadata =
        artifacts.is_some_and(|(a, b)| [a, b].iter().all(|side| side.profile.is_none() && side.metadata.is_some()));
    if artifacts.is_some() {
        difference.compare_dex_files(&a, &b);
    }
    if !only_metadata {
        difference.compare_rules(&a.rules(&b, &difference.not_compared)?, &b.rules(&a, &difference.not_compared)?);
    }
    if let Some((a, b)) = artifacts {
        difference.compare_profiles(a, b);
        difference.compare_metadata(a, b);
    } else if let (Input::Rules(a, _), Input::Rules(b, _)) = (&a.input, &b.input)
        && difference.causes.is_empty()
    {
        let (in_a, in_b) = (first_mentions(a), first_mentions(b));
        let same_names = in_a.iter().collect::<HashSet<_>>() == in_b.iter().collect();
        if same_names && in_a != in_b {
            difference.causes.insert(Cause::Order);
        }
    }
    difference.differ = !difference.causes.is_empty();
    Ok(difference)
}

fn first_mentions(rules: &[Rule]) -> Vec<String> {
    let mut seen = HashSet::new();
    rules.iter().map(Rule::name).filter(|name| seen.insert(name.clone())).collect()
}

impl Difference {
    fn compare_dex_files(&mut self, a: &Side<'_>, b: &Side<'_>) {
        let mut changes: BTreeMap<&str, [Option<u32>; 2]> = BTreeMap::new();
        for (at, (ours, theirs)) in [(a, b), (b, a)].into_iter().enumerate() {
            for id in ours.ids() {
                let same_key = theirs.ids().find(|other| other.key == id.key);
                let their_app = theirs.app.as_ref().map(|app| app.find(id).is_some());
                match counterpart(id, theirs) {
                    Some(other) => {
                        if other.key != id.key && same_key.is_none() {
                            self.causes.insert(Cause::Keys);
                        }
                    }
                    // An entry that only one side has tells of other rules, unless the DEX file is known to be gone.
                    None if same_key.is_none() && their_app != Some(false) => {}
                    None => {
                        changes.entry(&id.key).or_default()[at] = Some(id.checksum);
                        self.not_compared.extend(
                            (same_key.is_some() && ours.app_with(id, theirs).is_none()).then(|| id.key.clone()),
                        );
                    }
                }
            }
        }
        for (key, checksums) in changes {
            let [checksum_a, checksum_b] = checksums.map(|checksum| checksum.map(|checksum| format!("{checksum:08x}")));
            self.dex_files.push(DexChange { key: key.to_owned(), checksum_a, checksum_b });
            self.causes.insert(Cause::Dex);
        }
    }

    fn compare_rules(&mut self, a: &RuleSet, b: &RuleSet) {
        let mut by_name: BTreeMap<_, [Vec<Rule>; 2]> = BTreeMap::new();
        for (at, rules) in [a, b].into_iter().enumerate() {
            for rule in rules.iter() {
                by_name.entry((rule.name(), rule.annotation.clone())).or_default()[at].push(rule);
            }
        }
        let spell = |rules: &[Rule]| rules.iter().map(Rule::to_string).collect::<Vec<_>>().join(" and ");
        for ((name, _), [a, b]) in by_name.into_iter().filter(|(_, [a, b])| a != b) {
            let Some((first_a, first_b)) = a.first().zip(b.first()) else {
                if a.is_empty() {
                    self.only_in_b.push(spell(&b))
                } else {
                    self.only_in_a.push(spell(&a))
                }
                self.causes.insert(Cause::Rules);
                continue;
            };
            if first_a.flags != first_b.flags {
                self.causes.insert(Cause::Flags);
            }
            let same_calls = a.iter().flat_map(|rule| &rule.calls).eq(b.iter().flat_map(|rule| &rule.calls));
            if !same_calls {
                self.causes.insert(Cause::InlineCaches);
            }
            self.changed.push(Change { name, a: spell(&a), b: spell(&b) });
        }
    }

    fn compare_profiles(&mut self, a: &Artifact, b: &Artifact) {
        let Some((a, b)) = a.profile.as_ref().zip(b.profile.as_ref()) else { return };
        let (ours, theirs) = (&a.content, &b.content);
        if ours.version() != theirs.version() {
            self.causes.insert(Cause::Version);
        } else if self.causes.is_empty() {
            self.causes.extend(match () {
                () if ours.sorted() != theirs.sorted() => Some(hidden_cause(ours, theirs)),
                () if ours != theirs => Some(Cause::Order),
                () => (a.bytes != b.bytes || a.deflated != b.deflated).then_some(Cause::Compression),
            });
        }
    }

    fn compare_metadata(&mut self, a: &Artifact, b: &Artifact) {
        // Whatever changes a profile's content changes its metadata too.
        if self.causes.first().is_some_and(|&cause| cause < Cause::Metadata) {
            return;
        }
        let content = |metadata: &Metadata| -> BTreeSet<(String, Option<u32>, Vec<u16>)> {
            metadata
                .entries()
                .iter()
                .map(|entry| (entry.key().to_owned(), entry.type_ids(), entry.class_defs().collect()))
                .collect()
        };
        self.causes.extend(match (&a.metadata, &b.metadata) {
            (Some(a), Some(b)) if content(&a.content) != content(&b.content) => Some(Cause::Metadata),
            (Some(a), Some(b)) if a.content != b.content => Some(Cause::Order),
            (Some(a), Some(b)) => (a.bytes != b.bytes || a.deflated != b.deflated).then_some(Cause::Compression),
            (ours, theirs) => {
                (a.container == b.container && ours.is_some() != theirs.is_some()).then_some(Cause::Metadata)
            }
        });
    }
}

/// Why two profiles differ although they read the same as rules.
fn hidden_cause(a: &Profile, b: &Profile) -> Cause {
    let (a, b) = (a.sorted(), b.sorted());
    if a.dex_files().map(|entry| entry.id()).ne(b.dex_files().map(|entry| entry.id())) {
        Cause::Keys
    } else if a.version() >= Version::V012 && a.dex_files().zip(b.dex_files()).any(|(a, b)| a.methods().ne(b.methods()))
    {
        Cause::Flags
    } else {
        Cause::InlineCaches
    }
}

impl Report for Difference {
    fn found_fault(&self) -> bool {
        self.differ
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.differ {
            return writeln!(f, "no difference");
        }
        for DexChange { key, checksum_a, checksum_b } in &self.dex_files {
            let [a, b] = [checksum_a, checksum_b].map(|checksum| checksum.as_deref().unwrap_or("none"));
            writeln!(f, "DEX {key}: checksum {a} -> {b}")?;
        }
        for rule in &self.only_in_a {
            writeln!(f, "- {rule}")?;
        }
        for rule in &self.only_in_b {
            writeln!(f, "+ {rule}")?;
        }
        for change in &self.changed {
            writeln!(f, "< {}\n> {}", change.a, change.b)?;
        }
        for key in &self.not_compared {
            writeln!(f, "not compared: {key} changed, so comparing it needs both builds (--apk-a and --apk-b)")?;
        }
        writeln!(
            f,
            "{} only in A, {} only in B, {} changed",
            count(self.only_in_a.len(), "rule"),
            self.only_in_b.len(),
            self.changed.len()
        )?;
        for cause in &self.causes {
            writeln!(f, "cause: {}", cause.explanation())?;
        }
        Ok(())
    }
}
