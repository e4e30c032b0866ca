//! `profile show`.

mod html;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use grimsey_profile::{
    App, AppDex, Container, Direction, Flags, InlineCache, Mapping, Metadata, Names, Profile, RuleSet, TypeRef, files,
};
use serde::Serialize;

use super::input::{AppArgs, Input, profile_from_rules, profile_of, strangers};
use super::{Report, count, warn};

#[derive(clap::Args)]
pub struct Args {
    /// A .prof, .profm or .dm file, an APK, an app bundle, an AAR or a rule file
    file: PathBuf,
    #[command(flatten)]
    app: AppArgs,
    /// Write a page that pictures coverage and polymorphic call sites, and print only a summary
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Serialize, Default)]
pub struct Listing {
    file: String,
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inflated_size: Option<usize>,
    dex_files: Vec<DexListing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<MetadataListing>,
    /// A rule file that is shown without its app.
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
}

#[derive(Serialize)]
struct DexListing {
    key: String,
    checksum: String,
    method_ids: Option<u32>,
    type_ids: Option<u32>,
    /// Whether the DEX file was at hand. Otherwise names are indexes, such as `method #12`.
    resolved: bool,
    classes: Vec<String>,
    methods: Vec<Method>,
}

#[derive(Serialize)]
struct Method {
    index: u16,
    name: String,
    flags: String,
    /// The further flags of boot profiles, with ART's bit numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    boot_flags: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sites: Vec<Site>,
}

#[derive(Serialize)]
struct Site {
    pc: u16,
    callee: Option<String>,
    state: &'static str,
    receivers: Vec<String>,
}

#[derive(Serialize)]
struct MetadataListing {
    version: String,
    dex_files: Vec<MetadataDex>,
}

#[derive(Serialize)]
struct MetadataDex {
    key: String,
    type_ids: Option<u32>,
    class_defs: Vec<u16>,
}

pub fn run(args: &Args) -> Result<Listing> {
    let input = Input::open(&args.file)?;
    let app = args.app.open_for(&input, &args.file)?;
    let mut listing = Listing { file: args.file.display().to_string(), ..Listing::default() };
    let profile = match (&input, &app) {
        (Input::Rules(rules, _), Some(app)) if !app.dex_files().is_empty() => {
            Some(profile_from_rules(rules, app, &args.file)?)
        }
        (Input::Rules(rules, _), _) => {
            listing.rules =
                Some(rules.iter().cloned().collect::<RuleSet>().iter().map(|rule| rule.to_string()).collect());
            None
        }
        (Input::Binary(artifact), _) => {
            listing.metadata = artifact.metadata.as_ref().map(|part| list_metadata(&part.content));
            let is_profm = artifact.container == Container::Bare && artifact.metadata.is_some();
            let profile = (!is_profm).then(|| profile_of(artifact, &args.file)).transpose()?;
            listing.version = profile.map(|profile| profile.version().to_string());
            listing.inflated_size = profile.map(|_| artifact.inflated_size);
            if let Some(limit) =
                profile.map(|profile| profile.version().max_size()).filter(|&limit| artifact.inflated_size > limit)
            {
                warn(format_args!("Android refuses this profile, since it inflates to more than {limit} bytes"));
            }
            profile.cloned()
        }
    };
    if let Some(profile) = &profile {
        for stranger in app.iter().flat_map(|app| strangers(profile, app)) {
            warn(stranger);
        }
        let (names, unmapped) = (Names::with(profile, |id| app.as_ref()?.find(id)), Mapping::default());
        listing.dex_files = Lister { profile, names, mapping: app.as_ref().map_or(&unmapped, App::mapping) }.list()?;
    }
    if let Some(path) = &args.html {
        ensure!(profile.is_some(), "{}: a page needs a profile, or rules with --apk", listing.file);
        files::replace(&[(path, html::page(&listing, app.as_ref())?.as_bytes())])?;
        listing.html = Some(path.display().to_string());
    }
    Ok(listing)
}

fn list_metadata(metadata: &Metadata) -> MetadataListing {
    let entries = metadata.entries().iter();
    let dex_files = entries.map(|entry| MetadataDex {
        key: entry.key().to_owned(),
        type_ids: entry.type_ids(),
        class_defs: entry.class_defs().collect(),
    });
    MetadataListing { version: metadata.version().to_string(), dex_files: dex_files.collect() }
}

struct Lister<'a> {
    profile: &'a Profile,
    names: Names<'a>,
    mapping: &'a Mapping,
}

impl Lister<'_> {
    fn list(&self) -> Result<Vec<DexListing>> {
        let mut listings = Vec::new();
        for (dex, entry) in (0..).zip(self.profile.dex_files()) {
            let (id, file) = (entry.id(), self.names.dex_file(dex));
            let mut classes: Vec<_> = self.names.classes(dex).into_iter().map(|class| self.class(class, dex)).collect();
            if classes.is_empty() {
                classes.extend(entry.class_defs().map(|index| format!("class #{index}")));
            }
            let methods = entry.methods().map(|(index, flags)| {
                let caches: Vec<_> = entry.inline_caches(index).collect();
                Ok(Method {
                    index,
                    name: file.and_then(|file| self.method(file, index)).unwrap_or_else(|| format!("method #{index}")),
                    flags: flags.to_string(),
                    boot_flags: Some(flags.bits() & !(Flags::HOT | Flags::STARTUP | Flags::POST_STARTUP).bits())
                        .filter(|&bits| bits != 0),
                    sites: self.sites(dex, index, &caches)?,
                })
            });
            let (key, checksum, methods) =
                (id.key.clone(), format!("{:08x}", id.checksum), methods.collect::<Result<_>>()?);
            listings.push(DexListing {
                key,
                checksum,
                method_ids: id.method_ids,
                type_ids: id.type_ids,
                resolved: file.is_some(),
                classes,
                methods,
            });
        }
        Ok(listings)
    }

    fn sites(&self, dex: u16, method: u16, caches: &[(u16, &InlineCache)]) -> Result<Vec<Site>> {
        if caches.is_empty() {
            return Ok(Vec::new());
        }
        let file = self.names.dex_file(dex);
        let calls = file.map(|file| file.calls(method)).transpose()?.unwrap_or_default();
        let site = |&(pc, cache): &(u16, &InlineCache)| Site {
            pc,
            callee: calls
                .binary_search_by_key(&pc, |call| call.pc)
                .ok()
                .and_then(|at| self.method(file?, calls[at].callee)),
            state: match cache {
                InlineCache::Types(types) => ["empty", "monomorphic", "polymorphic"][types.len().min(2)],
                InlineCache::Megamorphic => "megamorphic",
                InlineCache::MissingTypes => "missing-types",
            },
            receivers: cache.receivers().iter().map(|&class| self.class(class, dex)).collect(),
        };
        Ok(caches.iter().map(site).collect())
    }

    fn method(&self, file: &AppDex, index: u16) -> Option<String> {
        let (class, method) = file.method(index)?;
        let (class, method) = self.mapping.method(Direction::ToOriginal, class, method);
        Some(format!("{class}->{method}"))
    }

    fn class(&self, class: TypeRef, holder: u16) -> String {
        match (self.names.class(class), class) {
            (Some(name), _) => self.mapping.class(Direction::ToOriginal, name).into_owned(),
            (None, TypeRef::Id { dex, index }) if dex != holder => {
                format!("type #{index} of {}", self.profile.dex_file(dex).map_or("", |entry| &entry.id().key))
            }
            (None, TypeRef::Id { index, .. } | TypeRef::Extra(index)) => format!("type #{index}"),
        }
    }
}

impl Report for Listing {}

impl Listing {
    fn methods(&self) -> impl Iterator<Item = &Method> {
        self.dex_files.iter().flat_map(|dex| &dex.methods)
    }

    fn summary(&self) -> String {
        let with = |flag| self.methods().filter(|method| method.flags.contains(flag)).count();
        format!(
            "{}{}, {}, {} ({} hot, {} startup, {} post-startup), {}",
            self.version.as_ref().map(|version| format!("version {version}, ")).unwrap_or_default(),
            count(self.dex_files.len(), "DEX file"),
            count(self.dex_files.iter().map(|dex| dex.classes.len()).sum(), "class"),
            count(self.methods().count(), "method"),
            with('H'),
            with('S'),
            with('P'),
            count(self.methods().map(|method| method.sites.len()).sum(), "call site"),
        )
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(rules) = &self.rules {
            writeln!(f, "# {}", count(rules.len(), "rule"))?;
            for rule in rules {
                writeln!(f, "{rule}")?;
            }
            return Ok(());
        }
        if self.version.is_some() || self.metadata.is_none() {
            writeln!(f, "{}: {}", self.file, self.summary())?;
        }
        if let Some(path) = &self.html {
            return writeln!(f, "wrote {path}");
        }
        for dex in &self.dex_files {
            write!(f, "\n{dex}")?;
        }
        let Some(metadata) = &self.metadata else { return Ok(()) };
        writeln!(f, "{}.profm version {}", if self.version.is_some() { "\n" } else { "" }, metadata.version)?;
        for dex in &metadata.dex_files {
            let type_ids = dex.type_ids.map(|ids| format!(", {ids} type ids")).unwrap_or_default();
            writeln!(f, "  {}: {}{type_ids}", dex.key, count(dex.class_defs.len(), "class"))?;
        }
        Ok(())
    }
}

impl fmt::Display for DexListing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} (checksum {}{})",
            self.key,
            self.checksum,
            if self.resolved { "" } else { "; --apk gives names" }
        )?;
        for class in &self.classes {
            writeln!(f, "      {class}")?;
        }
        for method in &self.methods {
            let boot_flags = method.boot_flags.map(|bits| format!(" (boot flags {bits:#06x})")).unwrap_or_default();
            writeln!(f, "  {:<3} {}{boot_flags}", method.flags, method.name)?;
            for site in &method.sites {
                let callee = site.callee.as_ref().map(|callee| format!(" {callee}")).unwrap_or_default();
                let receivers: String = site.receivers.iter().map(|class| format!(" {class}")).collect();
                writeln!(f, "        pc {}{callee}: {}{receivers}", site.pc, site.state)?;
            }
        }
        Ok(())
    }
}
