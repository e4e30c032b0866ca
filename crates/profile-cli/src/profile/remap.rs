//! `profile remap`.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use grimsey_profile::{App, Artifact, Direction, Loss, Mapping, Metadata, Rule, RuleSet, Version};
use serde::Serialize;

use super::Report;
use super::input::{AppArgs, Input, profile_of, require_names_before};
use super::output::{Kind, OutputArgs, Written};

#[derive(clap::Args)]
pub struct Args {
    /// A rule file, with --mapping; or a binary profile, with --old-apk and --apk
    file: PathBuf,
    /// The file to write; rules go to standard output without it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Which names to give rules
    #[arg(long, value_enum, default_value = "obfuscated")]
    to: Side,
    #[command(flatten)]
    new: AppArgs,
    /// The build that the binary profile was recorded on; an APK with a profile in it is its own
    #[arg(long, value_name = "APP")]
    old_apk: Vec<PathBuf>,
    /// The R8 mapping of that build
    #[arg(long, value_name = "FILE")]
    old_mapping: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    /// As in the shipped app
    Obfuscated,
    /// As in the source
    Original,
}

#[derive(Serialize)]
pub struct Remapped {
    #[serde(flatten)]
    written: Option<Written>,
    /// The result, if no file was named for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Vec<String>>,
    lost: Vec<Lost>,
}

#[derive(Serialize)]
struct Lost {
    line: Option<usize>,
    rule: String,
    reason: String,
}

impl From<Loss> for Lost {
    fn from(loss: Loss) -> Self {
        Self {
            line: Some(loss.rule.line).filter(|&line| line > 0),
            rule: loss.rule.to_string(),
            reason: loss.reason.to_string(),
        }
    }
}

pub fn run(args: &Args, json: bool) -> Result<Remapped> {
    let input = Input::open(&args.file)?;
    let report = match &input {
        Input::Rules(rules, _) => remap_rules(args, rules)?,
        Input::Binary(artifact) => remap_profile(args, &input, artifact)?,
    };
    // Standard output then holds nothing but the rules.
    if report.rules.is_some() && !json {
        for lost in &report.lost {
            crate::complain(lost);
        }
    }
    Ok(report)
}

fn remap_rules(args: &Args, rules: &[Rule]) -> Result<Remapped> {
    ensure!(
        args.old_apk.is_empty() && args.old_mapping.is_none(),
        "--old-apk and --old-mapping are for binary profiles"
    );
    let mapping = match &args.new.mapping {
        Some(path) if args.new.apk.is_empty() => Mapping::open(path)?,
        _ => args
            .new
            .open()?
            .context("remapping rules needs --mapping, or an app bundle that has one")?
            .mapping()
            .clone(),
    };
    if mapping.is_empty()
        && let Some(source) = args.new.mapping.as_ref().or(args.new.apk.first())
    {
        bail!("{}: there is no mapping of any class in it", source.display());
    }
    let direction = match args.to {
        Side::Obfuscated => Direction::ToObfuscated,
        Side::Original => Direction::ToOriginal,
    };
    require_names_before(direction, rules, &mapping, &args.file)?;
    let (kept, lost) = mapping.remap(direction, rules);
    if let Some(first) = lost.first()
        && kept.is_empty()
    {
        let (file, Loss { rule, reason, .. }) = (args.file.display(), first);
        bail!("{file}:{}: no rule would be left; the first is {reason}: {rule}", rule.line);
    }
    let kept: RuleSet = kept.into_iter().collect();
    let out = args.output.as_deref().map(OutputArgs::at);
    let is_text =
        |out: &OutputArgs| out.kind() == Kind::Rules || out.kind() == Kind::Prof && !out.has_extension("prof");
    ensure!(
        out.as_ref().is_none_or(is_text),
        "remapped rules are text; `grimsey profile build` makes a profile of them"
    );
    Ok(Remapped {
        rules: out.is_none().then(|| kept.iter().map(|rule| rule.to_string()).collect()),
        written: match out {
            Some(out) => Some(out.write_rules(&kept)?),
            None => None,
        },
        lost: lost.into_iter().map(Lost::from).collect(),
    })
}

fn remap_profile(args: &Args, input: &Input, artifact: &Artifact) -> Result<Remapped> {
    let out = OutputArgs::at(args.output.as_deref().context("remapping a binary profile needs -o")?);
    let old = AppArgs { apk: args.old_apk.clone(), mapping: args.old_mapping.clone() }.open_for(input, &args.file)?;
    let old =
        old.context("a profile has only indexes, so remapping it needs the build that it is from: add --old-apk")?;
    let new = args.new.open()?.context("remapping a binary profile needs the new build: add --apk")?;
    let ids = |app: &App| app.markers().flat_map(|marker| marker.map_ids.clone()).collect::<BTreeSet<_>>();
    // Another run of R8 hands the same short names to other classes.
    for (app, option) in [(&old, "--old-mapping"), (&new, "--mapping")] {
        let is_needed =
            !ids(app).is_empty() && (ids(&old) != ids(&new) || old.mapping().is_empty() != new.mapping().is_empty());
        ensure!(!is_needed || !app.mapping().is_empty(), "R8 has renamed one of the builds: add {option}");
    }
    let (profile, lost) =
        profile_of(artifact, &args.file)?.remap(&old, &new).with_context(|| args.file.display().to_string())?;
    let (profile, dropped) = profile.convert(out.version().unwrap_or(profile.version()), Some(&new))?;
    let metadata = (profile.version() == Version::V010).then(|| Metadata::of(&profile)).transpose()?;
    let written =
        out.write_profile(&profile, metadata.as_ref(), Some((&new, &args.new.apk[0])))?.after_dropping(dropped);
    Ok(Remapped { written: Some(written), rules: None, lost: lost.into_iter().map(Lost::from).collect() })
}

impl Report for Remapped {}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        write!(f, "{}: {}", self.reason, self.rule)
    }
}

impl fmt::Display for Remapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in self.rules.iter().flatten() {
            writeln!(f, "{rule}")?;
        }
        let Some(written) = &self.written else { return Ok(()) };
        for lost in &self.lost {
            writeln!(f, "{lost}")?;
        }
        written.fmt(f)
    }
}
