//! `profile build` and `profile convert`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use grimsey_profile::{Direction, Keys, Metadata, Rule, Version, files};

use super::input::{
    AppArgs, Built, Input, NEEDS_MAPPING, metadata_of, profile_of, require_names_before, require_same_build,
};
use super::output::{Kind, OutputArgs, Written};
use super::{count, joined, warn};

#[derive(clap::Args)]
#[command(
    after_help = "With neither --android nor --format, a .prof file gets version 010 and the keys for assets/dexopt/ in an APK."
)]
pub struct Args {
    /// Rule files, in profgen's or profman's dialect
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    app: AppArgs,
    #[command(flatten)]
    out: OutputArgs,
}

fn read_rules(paths: &[PathBuf]) -> Result<Vec<Vec<Rule>>> {
    let mut rules = Vec::new();
    for path in paths {
        match Input::open(path)? {
            Input::Rules(more, _) => rules.push(more),
            Input::Binary(_) => {
                bail!("{}: this is not a rule file; `grimsey profile convert` rewrites a profile", path.display())
            }
        }
    }
    Ok(rules)
}

pub fn run(args: &Args) -> Result<Written> {
    // One DEX file usually outweighs the rest, which leaves a core free for the rules.
    let (app, rules) = std::thread::scope(|scope| {
        let rules = scope.spawn(|| read_rules(&args.rules));
        (args.app.open(), joined(rules))
    });
    let rules = rules?;
    let app = app?.context("building a profile needs its app: add --apk")?;
    for (path, rules) in args.rules.iter().zip(&rules) {
        require_names_before(Direction::ToObfuscated, rules, app.mapping(), path)?;
    }
    let rules: Vec<Rule> = rules.into_iter().flatten().collect();
    let (version, keys) = match (args.out.version(), args.out.kind()) {
        (None, Kind::Prof) => (Version::V010, Keys::Packaged),
        (version, _) => (version.unwrap_or(Version::V015), args.out.keys().unwrap_or(Keys::Installed)),
    };
    let Built { profile, dropped, unmatched_rules } = Built::new(&rules, &app, version, keys)?;
    ensure!(
        rules.is_empty() || unmatched_rules < rules.len(),
        "{}: no rule matches anything in it; is this the right app, and does it need --mapping?",
        args.app.apk[0].display()
    );
    if unmatched_rules > 0 && app.is_minified() && app.mapping().is_empty() {
        let (apk, all) = (args.app.apk[0].display(), count(rules.len(), "rule"));
        let cause = format!("{apk}: nothing matches {unmatched_rules} of {all}; {NEEDS_MAPPING}");
        // Rules with the shipped names need no mapping, and a few of them may be stale.
        ensure!(2 * unmatched_rules <= rules.len(), cause);
        warn(cause);
    }
    if profile.is_empty() {
        warn("the profile is empty");
    }
    let written = args.out.write_profile(&profile, Some(&Metadata::of(&profile)?), Some((&app, &args.app.apk[0])))?;
    Ok(Written { unmatched_rules: Some(unmatched_rules), ..written.after_dropping(dropped) })
}

#[derive(clap::Args)]
pub struct ConvertArgs {
    /// A .prof, .profm or .dm file, an APK or an app bundle. A .profm beside a .prof file is used when needed
    file: PathBuf,
    #[command(flatten)]
    app: AppArgs,
    #[command(flatten)]
    out: OutputArgs,
}

pub fn convert(args: &ConvertArgs) -> Result<Written> {
    let (path, out) = (&args.file, &args.out);
    let input = Input::open(path)?;
    let Input::Binary(artifact) = &input else {
        bail!("{}: this is not a binary profile; `grimsey profile build` takes rules", path.display());
    };
    if out.has_extension("profm")
        && let Some(part) = &artifact.metadata
    {
        files::replace(&[(&out.output, &part.content.to_bytes()?)])?;
        let classes = part.content.entries().iter().map(|entry| entry.class_defs().count()).sum();
        let version = if part.content.version() == grimsey_profile::MetadataVersion::V001 { "001" } else { "002" };
        return Ok(Written {
            files: vec![out.output.display().to_string()],
            version: Some(version),
            classes,
            ..Written::default()
        });
    }
    let mut profile = profile_of(artifact, path)?.clone();
    let app = args.app.open_for(&input, path)?;
    let version = out.version().unwrap_or(profile.version());
    if let Some(app) = &app {
        require_same_build(&profile, app, path)?;
    } else if version != profile.version()
        && let Some(metadata) = metadata_of(artifact, path)?
    {
        profile = profile.with_metadata(&metadata).with_context(|| path.display().to_string())?;
    }
    let (profile, dropped) = profile.convert(version, app.as_ref()).with_context(|| path.display().to_string())?;
    let app = app.as_ref().map(|app| (app, args.app.apk.first().unwrap_or(path).as_path()));
    let metadata = artifact
        .metadata
        .as_ref()
        .map(|part| &part.content)
        .filter(|metadata| metadata.disagreements(&profile).is_empty());
    Ok(out.write_profile(&profile, metadata, app)?.after_dropping(dropped))
}
