//! `grimsey profgen`: the verbs and flags of Android's `profgen`.

mod args;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use grimsey_profile::{
    App, Artifact, Builder, Dialect, Direction, Keys, Metadata, Names, Place, Profile, Rule, RuleSet, Version, files,
};

use self::args::{AppArgs, Verb};
use crate::complain;

/// Runs the command on the arguments that follow its name.
pub fn run(args: &[OsString]) -> ExitCode {
    let outcome = match Verb::from_args(args) {
        Verb::Bin { rules, app, output, output_meta, format } => {
            bin(&rules, &app, &output, output_meta.as_deref(), format.version)
        }
        Verb::Validate { rules } => read_rules(&rules).map(drop),
        Verb::Print { profile, app } => print(&profile, &app),
        Verb::DumpProfile { profile, app, output, strict } => dump(&profile, &app, &output, strict),
        Verb::ExtractProfile { apk, output_dex_metadata, format } => {
            extract(&apk, &output_dex_metadata, format.version)
        }
        Verb::ExpandWildcards { programs, profile, output } => expand(&programs, &profile, &output),
    };
    crate::exit_code(outcome.map(|()| ExitCode::SUCCESS))
}

/// Reports every bad line in profgen's form before it fails.
fn read_rules(path: &Path) -> Result<Vec<Rule>> {
    let bytes = files::read(path)?;
    let (mut rules, mut errors) = (Vec::new(), 0);
    for (number, line) in files::lines(&files::text(&bytes)) {
        match Rule::parse(line, number, Dialect::Profgen) {
            Ok(rule) => rules.extend(rule),
            Err(error) => {
                let column = if let Some(Place::Text { column, .. }) = error.place() { column } else { 1 };
                let indent = " ".repeat(column - 1);
                complain(format_args!(
                    "{}:{number}:{column} error: {}\n{line}\n{indent}^",
                    path.display(),
                    error.cause()
                ));
                errors += 1;
            }
        }
    }
    ensure!(errors == 0, "{}: {errors} of its lines cannot be read", path.display());
    Ok(rules)
}

fn build(rules: &Path, app: &App, version: Version) -> Result<Profile> {
    let mut builder = Builder::new(app, version, Keys::Packaged);
    builder.add_matches(&read_rules(rules)?)?;
    Ok(builder.finish()?.0.sorted_by_key(|id| id.key.clone()))
}

fn bin(rules: &Path, app: &AppArgs, output: &Path, output_meta: Option<&Path>, version: Version) -> Result<()> {
    let profile = build(rules, &app.open()?, version)?;
    let bytes = profile.to_bytes().map_err(|error| error.in_file(output.display()))?;
    let metadata = Metadata::of(&profile)?.to_bytes()?;
    let outputs: Vec<_> = [(output, &*bytes)].into_iter().chain(output_meta.map(|path| (path, &*metadata))).collect();
    Ok(files::replace(&outputs)?)
}

/// An entry as profgen lists it: original names, and no inline caches, annotations or extra descriptors.
fn plain_rules(names: &Names<'_>, dex: u16, app: &App) -> Result<Vec<Rule>> {
    let mut rules = names.rules(dex)?;
    rules.retain(|rule| names.dex_file(dex).is_some_and(|file| file.find_type(&rule.class).is_some()));
    for rule in &mut rules {
        (rule.calls, rule.annotation) = (Vec::new(), None);
        *rule = app.mapping().rule(Direction::ToOriginal, rule);
    }
    Ok(rules)
}

fn print(rules: &Path, app: &AppArgs) -> Result<()> {
    let app = app.open()?;
    let profile = build(rules, &app, Version::V015)?;
    let names = Names::new(&profile, &app);
    let mut text = String::new();
    for dex in 0..profile.dex_files().len() as u16 {
        text.extend(plain_rules(&names, dex, &app)?.iter().map(|rule| format!("{rule}\n")));
    }
    crate::print(&text)
}

fn open_artifact(path: &Path) -> Result<Artifact> {
    Ok(Artifact::from_bytes(&path.display().to_string(), &files::read(path)?)?)
}

fn dump(path: &Path, app_args: &AppArgs, output: &Path, strict: bool) -> Result<()> {
    let profile =
        open_artifact(path)?.profile.with_context(|| format!("{}: the file holds no profile", path.display()))?.content;
    let app = app_args.open()?;
    let names = Names::new(&profile, &app);
    let mut text = String::new();
    for (dex, entry) in (0..).zip(profile.dex_files()) {
        if strict && names.dex_file(dex).is_none() {
            let (id, apk) = (entry.id(), app_args.apk.display());
            bail!("{}: {apk} has no DEX file with the checksum of {}, {:08x}", path.display(), id.key, id.checksum);
        }
        let mut rules = plain_rules(&names, dex, &app)?;
        rules.sort_by_key(|rule| rule.method.is_none());
        text.extend(rules.iter().map(|rule| format!("{rule}\n")));
    }
    Ok(files::replace(&[(output, text.as_bytes())])?)
}

fn extract(apk: &Path, output: &Path, version: Version) -> Result<()> {
    let Artifact { profile: Some(profile), metadata: Some(metadata), .. } = open_artifact(apk)? else {
        bail!("{}: the APK must hold assets/dexopt/baseline.prof and baseline.profm", apk.display());
    };
    let app = App::open(apk)?;
    let completed = profile.content.with_metadata(&metadata.content);
    let converted = completed.and_then(|profile| profile.convert(version, Some(&app)));
    let (profile, losses) = converted.map_err(|error| error.in_file(apk.display()))?;
    if !losses.is_empty() {
        complain(format_args!("warning: version {version} cannot hold {losses}"));
    }
    crate::warn_of_dm_name(output, &[apk]);
    Ok(files::replace(&[(output, &profile.to_dm(Some(&metadata.content))?)])?)
}

fn expand(programs: &[String], rules: &Path, output: &Path) -> Result<()> {
    let mut app = App::default();
    for program in programs {
        let path = match program.rsplit_once(':') {
            Some((folder, class)) if program.ends_with(".class") && !Path::new(program).exists() => {
                Path::new(folder).join(class)
            }
            _ => PathBuf::from(program),
        };
        app.append(program, App::open(&path)?);
    }
    let (patterns, exact): (Vec<_>, Vec<_>) = read_rules(rules)?.into_iter().partition(Rule::has_wildcard);
    let all: RuleSet = exact.into_iter().chain(app.expand(&patterns).into_iter().flatten()).collect();
    Ok(files::replace(&[(output, all.to_string().as_bytes())])?)
}
