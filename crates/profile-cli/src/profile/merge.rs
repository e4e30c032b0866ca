//! `profile merge`. Each thread reads one file at a time into a total of its own, and the totals are merged at the end.
//! The result is sorted, so neither the order of the files nor the number of threads shows in it.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use grimsey_profile::{App, Artifact, DexId, Direction, Keys, Losses, Metadata, Profile, Tally, Version};
use indicatif::{ProgressBar, ProgressStyle};

use super::input::{AppArgs, Built, Input, key_in, metadata_of, profile_of, require_names_before, require_same_build};
use super::output::{Kind, OutputArgs, Written};
use super::rule_votes::RuleVotes;

#[derive(clap::Args)]
pub struct Args {
    /// Profiles or rule files, each one run; a folder stands for the files in it
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Keep only what at least this share of the runs saw, such as 0.6
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_share: Option<f64>,
    /// How many files to read at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    app: AppArgs,
    #[command(flatten)]
    out: OutputArgs,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

pub fn run(args: &Args) -> Result<Written> {
    let app = args.app.open()?;
    let runs = paths(args).try_fold(0, |runs, path| path.map(|_| runs + 1))?;
    ensure!(runs > 0, "there are no files to merge");
    let version = args.out.version().or(app.as_ref().map(|_| Version::V015));
    let job = Job { app: app.as_ref(), version, by_vote: args.min_share.is_some(), first_seen: Mutex::default() };
    let total = job.read_all(args, runs)?;
    // 0.07 of 100 is a hair over 7 in binary.
    let quorum = (args.min_share.unwrap_or(0.0) * runs as f64 - 1e-9).ceil().max(1.0) as u32;

    let first_seen = job.first_seen.into_inner().unwrap_or_else(PoisonError::into_inner);
    let wants_profile =
        args.out.has_extension("prof") || matches!(args.out.kind(), Kind::Dm | Kind::App) || version.is_some();
    let written = match (total.profiles, first_seen.rules) {
        (Some(_), Some(rules)) => {
            bail!("{}: merging rules with binary profiles needs the app: add --apk", rules.display())
        }
        (None, Some(_)) if wants_profile => bail!("turning rules into a profile needs the app: add --apk"),
        (None, _) if !wants_profile => args.out.write_rules(&total.rules.seen_by(quorum))?,
        (profiles, _) => {
            let profile = profiles
                .map_or_else(|| Profile::new(version.unwrap_or(Version::V015)), |all| all.seen_by(quorum))
                .sorted();
            let metadata =
                (app.is_some() && profile.version() == Version::V010).then(|| Metadata::of(&profile)).transpose()?;
            args.out.write_profile(
                &profile,
                metadata.as_ref(),
                app.as_ref().zip(args.app.apk.first().map(PathBuf::as_path)),
            )?
        }
    };
    Ok(Written {
        inputs: Some(runs),
        unmatched_rules: app.is_some().then_some(total.unmatched_rules),
        ..written.after_dropping(total.losses)
    })
}

/// The inputs, with folders listed as they are needed.
fn paths(args: &Args) -> impl Iterator<Item = Result<PathBuf>> + Send {
    let output = args.out.output.as_path();
    let is_run = move |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_output =
            path.file_name() == output.file_name() && same_file::is_same_file(path, output).unwrap_or(false);
        !is_hidden && !is_output && path.extension().is_none_or(|extension| extension != "profm") && !path.is_dir()
    };
    args.files.iter().flat_map(move |path| -> Box<dyn Iterator<Item = Result<PathBuf>> + Send> {
        let name = || path.display().to_string();
        match path.is_dir().then(|| path.read_dir()) {
            None => Box::new(std::iter::once(Ok(path.clone()))),
            Some(Err(error)) => Box::new(std::iter::once(Err(error).with_context(name))),
            Some(Ok(entries)) => {
                let found = entries.map(move |entry| Ok(entry.with_context(name)?.path()));
                Box::new(found.filter(move |found| found.as_ref().map_or(true, is_run)))
            }
        }
    })
}

struct Job<'a> {
    app: Option<&'a App>,
    /// What to convert each profile to; without it they must agree.
    version: Option<Version>,
    by_vote: bool,
    first_seen: Mutex<FirstSeen>,
}

/// Where things were first met, so that a conflict can name both files.
#[derive(Default)]
struct FirstSeen {
    rules: Option<PathBuf>,
    version: Option<(Version, PathBuf)>,
    dex_files: HashMap<String, (DexId, PathBuf)>,
}

impl FirstSeen {
    fn admit(&mut self, profile: &Profile, path: &Path) -> Result<()> {
        let (version, first) = self.version.get_or_insert_with(|| (profile.version(), path.to_owned()));
        let (ours, first) = (profile.version(), first.display());
        ensure!(
            ours == *version,
            "version {ours} differs from {version} in {first}; choose one with --android or --format"
        );
        for id in profile.dex_files().map(|entry| entry.id()) {
            let (known, first) = self.dex_files.entry(id.key.clone()).or_insert_with(|| (id.clone(), path.to_owned()));
            let (key, ours, theirs, first) = (&id.key, id.checksum, known.checksum, first.display());
            ensure!(
                known.is_same_file(id),
                "{key} (checksum {ours:08x}) is from another build than in {first} (checksum {theirs:08x})"
            );
        }
        Ok(())
    }
}

impl Job<'_> {
    fn read_all(&self, args: &Args, runs: usize) -> Result<Total> {
        let progress = ProgressBar::new(runs as u64)
            .with_style(ProgressStyle::with_template("merging {wide_bar} {pos}/{len} {eta}")?);
        // Emptied on the first error, which stops the other threads.
        let queue = Mutex::new(Some(paths(args)));
        let lock_queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            let mut total = Total::default();
            let claim = || lock_queue().as_mut()?.next();
            while let Some(path) = claim() {
                if let Err(error) = path.and_then(|path| self.read(&path, &mut total)) {
                    *lock_queue() = None;
                    return Err(error);
                }
                progress.inc(1);
            }
            Ok(total)
        };
        let threads = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(runs);
        let totals: Vec<_> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers.into_iter().map(super::joined).collect()
        });
        progress.finish_and_clear();
        totals.into_iter().try_fold(Total::default(), |all, total| all.merge(total?))
    }

    fn read(&self, path: &Path, total: &mut Total) -> Result<()> {
        let first_seen = || self.first_seen.lock().unwrap_or_else(PoisonError::into_inner);
        let name = || path.display().to_string();
        let mut profile = match (Input::open(path)?, self.app) {
            (Input::Binary(artifact), _) => self.prepare(*artifact, path)?,
            (Input::Rules(rules, _), Some(app)) => {
                require_names_before(Direction::ToObfuscated, &rules, app.mapping(), path)?;
                let built = Built::new(&rules, app, Version::V015, Keys::Installed)?;
                total.losses += built.dropped;
                total.unmatched_rules += built.unmatched_rules;
                built.profile
            }
            (Input::Rules(rules, _), None) => {
                if !rules.is_empty() {
                    first_seen().rules.get_or_insert_with(|| path.to_owned());
                }
                total.rules.add(&rules.into_iter().collect());
                return Ok(());
            }
        };
        if let Some(version) = self.version.filter(|&version| version != profile.version() || self.app.is_some()) {
            let losses;
            (profile, losses) = profile.convert(version, self.app).with_context(name)?;
            total.losses += losses;
        }
        first_seen().admit(&profile, path).with_context(name)?;
        let fresh = || {
            if self.by_vote {
                Profiles::Votes(Tally::new(profile.version()))
            } else {
                Profiles::Union(Profile::new(profile.version()))
            }
        };
        match total.profiles.get_or_insert_with(fresh) {
            Profiles::Union(all) => all.merge(&profile),
            Profiles::Votes(tally) => tally.add(&profile),
        }
        .with_context(name)
    }

    /// Gives a profile the app's own keys, or else the facts that a conversion needs.
    fn prepare(&self, artifact: Artifact, path: &Path) -> Result<Profile> {
        let profile = profile_of(&artifact, path)?;
        if let Some(app) = self.app {
            require_same_build(profile, app, path)?;
            return Ok(profile.rekeyed(|id| key_in(app, id, Keys::Installed, profile.version()))?);
        }
        if self.version.is_some_and(|version| version != profile.version())
            && let Some(metadata) = metadata_of(&artifact, path)?
        {
            return profile.with_metadata(&metadata).with_context(|| path.display().to_string());
        }
        Ok(artifact.profile.context("no profile")?.content)
    }
}

#[derive(Default)]
struct Total {
    profiles: Option<Profiles>,
    rules: RuleVotes,
    losses: Losses,
    unmatched_rules: usize,
}

enum Profiles {
    Union(Profile),
    Votes(Tally),
}

impl Profiles {
    fn seen_by(self, quorum: u32) -> Profile {
        match self {
            Self::Union(profile) => profile,
            Self::Votes(tally) => tally.seen_by(quorum),
        }
    }
}

impl Total {
    fn merge(mut self, other: Self) -> Result<Self> {
        match (&mut self.profiles, other.profiles) {
            (Some(Profiles::Union(ours)), Some(Profiles::Union(theirs))) => ours.merge(&theirs)?,
            (Some(Profiles::Votes(ours)), Some(Profiles::Votes(theirs))) => ours.merge(&theirs)?,
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        self.rules.merge(other.rules);
        self.losses += other.losses;
        self.unmatched_rules += other.unmatched_rules;
        Ok(self)
    }
}
