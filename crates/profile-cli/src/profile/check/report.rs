//! What a check found.

use std::fmt;

use serde::Serialize;

use crate::profile::{Report, count};

const MATCHES_SHOWN: usize = 3;

#[derive(Serialize, Default)]
pub struct Findings {
    pub file: String,
    pub ok: bool,
    /// What fails the check, stale rules aside.
    pub problems: Vec<String>,
    /// What the packaging check found in order.
    pub passed: Vec<String>,
    pub rules: usize,
    pub matched: usize,
    pub excluded: usize,
    pub max_stale: usize,
    pub stale: Vec<Miss>,
    /// For each rule that matches, the first class in its inline caches that is gone.
    pub stale_receivers: Vec<Miss>,
    pub compiler_made: Vec<Miss>,
    pub optimized_away: Vec<Miss>,
    /// In a minified app: removed by R8 or gone from the source, which the mapping does not tell apart.
    pub not_in_build: Vec<Miss>,
    pub accepted: Vec<Miss>,
    pub wildcards: Vec<Wildcard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub startup_outside_primary_dex: Option<Vec<StartupClass>>,
    #[serde(skip)]
    pub verbose: bool,
}

/// Why a rule matches nothing. Only a stale one counts against the check.
#[derive(Clone, Copy)]
pub enum MissKind {
    Stale,
    CompilerMade,
    OptimizedAway,
    NotInBuild,
    Accepted,
}

#[derive(Serialize)]
pub struct Miss {
    pub line: usize,
    pub rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

#[derive(Serialize)]
pub struct Wildcard {
    pub line: usize,
    pub rule: String,
    pub classes: usize,
    pub methods: usize,
    /// Of the app's methods.
    pub percent: f64,
    #[serde(rename = "broad")]
    pub is_broad: bool,
    pub matches: Vec<String>,
}

#[derive(Serialize)]
pub struct StartupClass {
    pub class: String,
    pub dex: String,
}

impl Findings {
    pub fn misses(&mut self, kind: MissKind) -> &mut Vec<Miss> {
        match kind {
            MissKind::Stale => &mut self.stale,
            MissKind::CompilerMade => &mut self.compiler_made,
            MissKind::OptimizedAway => &mut self.optimized_away,
            MissKind::NotInBuild => &mut self.not_in_build,
            MissKind::Accepted => &mut self.accepted,
        }
    }

    fn write_wildcard(&self, f: &mut fmt::Formatter<'_>, wildcard: &Wildcard) -> fmt::Result {
        let kinds = [(wildcard.classes, "class"), (wildcard.methods, "method")];
        let kinds: Vec<_> = kinds.iter().filter(|kind| kind.0 > 0).map(|&(number, noun)| count(number, noun)).collect();
        writeln!(f, "{}:{}: matches {}: {}", self.file, wildcard.line, kinds.join(" and "), wildcard.rule)?;
        let shown = if self.verbose { usize::MAX } else { MATCHES_SHOWN };
        for name in wildcard.matches.iter().take(shown) {
            writeln!(f, "    {name}")?;
        }
        match wildcard.matches.len().saturating_sub(shown) {
            0 => Ok(()),
            more => writeln!(f, "    and {more} more (--verbose lists them)"),
        }
    }
}

impl Report for Findings {
    fn found_fault(&self) -> bool {
        !self.ok
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = &self.file;
        for wildcard in &self.wildcards {
            self.write_wildcard(f, wildcard)?;
        }
        let kinds = [
            ("optimized away by R8", &self.optimized_away),
            ("compiler-made", &self.compiler_made),
            ("not in the minified build", &self.not_in_build),
            ("stale", &self.stale),
            ("stale receiver", &self.stale_receivers),
        ];
        for (label, miss) in kinds.iter().flat_map(|(label, misses)| misses.iter().map(move |miss| (label, miss))) {
            let reason = miss.reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
            writeln!(f, "{file}:{}: {label}{reason}: {}", miss.line, miss.rule)?;
            match &miss.suggestion {
                Some(rule) if miss.reason.is_some() => writeln!(f, "    likely now: {rule}")?,
                Some(rule) if self.verbose => writeln!(f, "    if it was renamed, likely now: {rule}")?,
                _ => {}
            }
        }
        if let Some(classes) = &self.startup_outside_primary_dex {
            writeln!(f, "{} outside classes.dex", count(classes.len(), "start-up class"))?;
            for late in classes {
                writeln!(f, "    {} in {}", late.class, late.dex)?;
            }
        }
        for fact in &self.passed {
            writeln!(f, "ok: {fact}")?;
        }
        for problem in &self.problems {
            writeln!(f, "{file}: {problem}")?;
        }
        if self.rules > 0 {
            write!(f, "{}: {} match, {} stale", count(self.rules, "rule"), self.matched, self.stale.len())?;
            if self.max_stale > 0 {
                write!(f, " ({} allowed)", self.max_stale)?;
            }
            let others = [
                ("with a stale receiver", self.stale_receivers.len()),
                (kinds[1].0, kinds[1].1.len()),
                (kinds[0].0, kinds[0].1.len()),
                (kinds[2].0, kinds[2].1.len()),
                ("accepted", self.accepted.len()),
                ("more excluded", self.excluded),
            ];
            for (label, number) in others.iter().filter(|other| other.1 > 0) {
                write!(f, ", {number} {label}")?;
            }
            writeln!(f)?;
        }
        if !self.not_in_build.is_empty() {
            writeln!(
                f,
                "a mapping does not list the code that R8 removed; --unminified tells whether the source has it"
            )?;
        }
        writeln!(f, "{}", if self.ok { "check passed" } else { "check failed" })
    }
}
