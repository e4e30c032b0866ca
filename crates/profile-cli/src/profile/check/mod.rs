//! `profile check`: rules against an app, or the profile inside one.

mod packaging;
mod report;
mod scope;
mod suggest;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use grimsey_profile::{App, AppDex, Container, Direction, Flags, Keys, Rule, Seen, Version};

use self::report::{Findings, Miss, MissKind, StartupClass, Wildcard};
use self::scope::{Accepted, Scope};
use self::suggest::{OBFUSCATED, Suggester};
use super::input::{AppArgs, Built, Input, NEEDS_MAPPING, rules_from_profile, warn_of_profman_forms};

/// A wildcard is warned of if it takes this share of the app's methods, and this many. A small app can be compiled whole.
const BROAD_PERCENT: f64 = 10.0;
const BROAD_METHODS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// A rule file, with --apk, or an AAR; or an APK, app bundle or binary profile, whose packaging is checked
    file: PathBuf,
    #[command(flatten)]
    app: AppArgs,
    /// The app from before R8, which tells stale rules from those whose code R8 removed. May be repeated
    #[arg(long, value_name = "APP")]
    unminified: Vec<PathBuf>,
    /// Check only the rules about this package or class, such as com.example or 'Lcom/example/**'
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out the rules about this package or class
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// A file of rules that are allowed to match nothing; flags are optional and wildcards work
    #[arg(long, value_name = "FILE", visible_alias = "accepted")]
    accept: Vec<PathBuf>,
    /// Pass with up to this many stale rules, or this share of them, such as 2%
    #[arg(long, value_name = "N", default_value = "0", value_parser = allowance)]
    max_stale: Allowance,
    /// List the start-up classes that are outside classes.dex
    #[arg(long)]
    startup: bool,
    /// List everything that each wildcard matches, not just the first few
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy)]
enum Allowance {
    Rules(usize),
    Percent(f64),
}

fn allowance(text: &str) -> Result<Allowance, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(percent) => percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Allowance::Percent),
        None => text.parse().ok().map(Allowance::Rules),
    };
    parsed.ok_or("expected a number of rules, or a share such as 2%")
}

pub fn run(args: &Args) -> Result<Findings> {
    let input = Input::open(&args.file)?;
    let app = args.app.open_for(&input, &args.file)?.context("checking needs the app: add --apk")?;
    let mut findings = Findings { file: args.file.display().to_string(), verbose: args.verbose, ..Findings::default() };
    let scope = Scope::new(&args.include, &args.exclude);
    let mut rules = match input {
        Input::Rules(rules, _) => {
            let (checked, excluded): (Vec<_>, Vec<_>) = rules.into_iter().partition(|rule| scope.contains(&rule.class));
            findings.excluded = excluded.len();
            let source = AppArgs { apk: args.unminified.clone(), mapping: None }.open()?;
            check_rules(&checked, &app, source.as_ref(), &Accepted::open(&args.accept)?, &mut findings);
            warn_of_profman_forms(&findings.file, checked.iter().filter(|rule| rule.needs_profman()).count());
            checked
        }
        Input::Binary(artifact) => {
            if artifact.container == Container::DexMetadata {
                crate::warn_of_dm_name(&args.file, &args.app.apk);
            }
            packaging::check(&artifact, &args.file, &app, &mut findings)?;
            artifact.profile.map(|part| rules_from_profile(&part.content, &app)).transpose()?.unwrap_or_default()
        }
    };
    if args.startup {
        ensure!(!app.dex_files().is_empty(), "--startup is about DEX files, and the app has only class files");
        rules.retain(|rule| {
            matches!(rule.method.as_deref(), None | Some(Rule::ALL_METHODS)) || rule.flags.contains(Flags::STARTUP)
        });
        findings.startup_outside_primary_dex = Some(late_startup_classes(&rules, &app, &scope));
    }
    findings.max_stale = match args.max_stale {
        Allowance::Rules(rules) => rules,
        Allowance::Percent(percent) => (findings.rules as f64 * percent / 100.0 + 1e-9) as usize,
    };
    if app.mapping().is_empty() && findings.not_in_build.len() + findings.optimized_away.len() > findings.max_stale {
        findings.problems.push(NEEDS_MAPPING.to_owned());
    }
    findings.ok =
        findings.problems.is_empty() && findings.stale.len() + findings.stale_receivers.len() <= findings.max_stale;
    Ok(findings)
}

/// `source` is the app from before R8. Without it, what a minified app lacks may have been removed as unused.
fn check_rules(rules: &[Rule], app: &App, source: Option<&App>, accepted: &Accepted, findings: &mut Findings) {
    let (expansions, in_source) = (app.expand(rules), source.map(|source| source.expand(rules)));
    let (complete, is_uncertain) = (source.unwrap_or(app), source.is_none() && app.is_minified());
    let mut suggester = None;
    let roots = LazyCell::new(|| known_roots(app));
    let is_foreign =
        |rule: &Rule| !app.mapping().is_empty() && root_package(&rule.class).is_some_and(|root| !roots.contains(root));
    let all_methods = LazyCell::new(|| count_methods(app));
    findings.rules = rules.len();
    for (at, (rule, matches)) in rules.iter().zip(&expansions).enumerate() {
        findings.matched += usize::from(!matches.is_empty());
        if rule.has_wildcard() && !matches.is_empty() {
            let classes = matches.iter().filter(|exact| exact.method.is_none()).count();
            let mut names: Vec<_> = matches.iter().map(Rule::name).collect();
            names.sort();
            let methods = names.len() - classes;
            let percent = 100.0 * methods as f64 / (*all_methods).max(1) as f64;
            let is_broad = methods >= BROAD_METHODS && percent >= BROAD_PERCENT;
            if is_broad {
                super::warn(format_args!(
                    "{}:{}: {rule} takes {percent:.0}% of the app's {} methods; a device compiles all the hot ones, \
                     which costs storage, memory and time at install",
                    findings.file, rule.line, *all_methods
                ));
            }
            let (line, rule) = (rule.line, rule.to_string());
            findings.wildcards.push(Wildcard { line, rule, classes, methods, percent, is_broad, matches: names });
        }
        if !matches.is_empty() {
            if !is_uncertain
                && !accepted.contains(rule)
                && let Some(class) = stale_receiver(rule, complete)
            {
                let (reason, suggestion) =
                    suggester.get_or_insert_with(|| Suggester::new(complete, rules)).explain(&class);
                let (rule, suggestion) = (class.to_string(), suggestion.map(|rule| rule.to_string()));
                findings.stale_receivers.push(Miss { line: class.line, rule, reason: Some(reason), suggestion });
            }
            continue;
        }
        let mut miss = Miss { line: rule.line, rule: rule.to_string(), reason: None, suggestion: None };
        let kind = if accepted.contains(rule) {
            MissKind::Accepted
        } else if in_source.as_ref().map_or_else(|| is_optimized_away(rule, app), |matches| !matches[at].is_empty()) {
            MissKind::OptimizedAway
        } else if suggest::is_compiler_made(rule) {
            MissKind::CompilerMade
        } else {
            let (reason, suggestion) = suggester.get_or_insert_with(|| Suggester::new(complete, rules)).explain(rule);
            miss.suggestion = suggestion.map(|rule| rule.to_string());
            if is_uncertain && reason != OBFUSCATED && !is_foreign(rule) {
                MissKind::NotInBuild
            } else {
                miss.reason = Some(reason);
                MissKind::Stale
            }
        };
        findings.misses(kind).push(miss);
    }
    if findings.matched == 0 && !makes_profile(rules, app) {
        let cause = match (rules.len(), findings.excluded) {
            (0, 0) => "the file has no rules, so the profile is empty",
            (0, _) => "--include and --exclude leave no rule to check",
            _ => "no rule matches, so the profile is empty",
        };
        findings.problems.push(cause.to_owned());
    }
}

fn count_methods(app: &App) -> usize {
    let mut methods = 0;
    app.for_each_name(|_, method| methods += usize::from(method.is_some()));
    methods
}

/// The first two parts of a class's package, such as `com/example`. R8 often removes a whole package further down.
fn root_package(descriptor: &str) -> Option<&str> {
    let name = descriptor.trim_start_matches('[').strip_prefix('L')?;
    let (end, _) = name.match_indices('/').take(2).last()?;
    Some(&name[..end]).filter(|root| !root.contains(['*', '?']))
}

fn known_roots(app: &App) -> HashSet<String> {
    let mut roots: HashSet<_> = app.mapping().original_classes().filter_map(root_package).map(str::to_owned).collect();
    app.for_each_name(|class, _| roots.extend(root_package(class).map(str::to_owned)));
    roots
}

fn is_optimized_away(rule: &Rule, app: &App) -> bool {
    app.mapping().was_optimized_away(rule.class.trim_start_matches('['), rule.method.as_deref())
}

/// Rules that match nothing by name may still pass to what R8 has merged their classes into.
fn makes_profile(rules: &[Rule], app: &App) -> bool {
    Built::new(rules, app, Version::V015, Keys::Installed).is_ok_and(|built| !built.profile.is_empty())
}

/// The first class in a rule's inline caches that no DEX file mentions, as a rule on the same line.
fn stale_receiver(rule: &Rule, app: &App) -> Option<Rule> {
    let classes = rule.calls.iter().flat_map(|group| {
        let receivers = if let Seen::Types(types) = &group.seen { types.as_slice() } else { &[] };
        group.declared.iter().chain(receivers)
    });
    // A library's receivers are in the apps that use it.
    let is_gone = |class: &&String| {
        let shipped = app.mapping().class(Direction::ToObfuscated, class);
        !app.dex_files().is_empty()
            && app.dex_files().iter().all(|dex| dex.find_type(&shipped).is_none())
            && !app.mapping().was_optimized_away(class, None)
    };
    let mut stale = classes.filter(is_gone).map(Rule::for_class).find(|class| !suggest::is_compiler_made(class))?;
    stale.line = rule.line;
    Some(stale)
}

fn late_startup_classes(rules: &[Rule], app: &App, scope: &Scope) -> Vec<StartupClass> {
    let mut classes = BTreeMap::new();
    app.match_rules(rules, |found| {
        if let Some(dex @ 1..) = found.dex
            && found.class.starts_with('L')
            && scope.contains(found.class)
        {
            classes.insert(found.class.to_owned(), dex);
        }
    });
    // A feature module's files go by its name.
    let name = |dex: &AppDex| match dex.key(Keys::Installed, Version::V015) {
        key if key.starts_with("base.apk") => dex.key(Keys::Packaged, Version::V015),
        key => key,
    };
    classes.into_iter().map(|(class, dex)| StartupClass { class, dex: name(&app.dex_files()[dex]) }).collect()
}
