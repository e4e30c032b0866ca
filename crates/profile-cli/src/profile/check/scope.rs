//! Which rules a check looks at, and which misses it lets pass.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use grimsey_profile::{Dialect, Rule, files};

pub struct Scope {
    include: Vec<Rule>,
    exclude: Vec<Rule>,
}

impl Scope {
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let compile = |patterns: &[String]| patterns.iter().flat_map(|pattern| class_patterns(pattern)).collect();
        Self { include: compile(include), exclude: compile(exclude) }
    }

    /// Whether a class, or a rule's pattern for classes, is in scope.
    pub fn contains(&self, class: &str) -> bool {
        if self.include.is_empty() && self.exclude.is_empty() {
            return true;
        }
        // A pattern is judged by one class that it matches.
        let sample = ascii(class.trim_start_matches('[').trim_end_matches(';')).replace(['*', '?'], "x") + ";";
        let is_in = |patterns: &[Rule]| patterns.iter().any(|pattern| pattern.matches(&sample, None));
        (self.include.is_empty() || is_in(&self.include)) && !is_in(&self.exclude)
    }
}

/// Wildcards take no other characters.
fn ascii(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_graphic(), "_")
}

/// The class itself, its nested classes, and what is in the package of that name.
fn class_patterns(pattern: &str) -> [Rule; 3] {
    let pattern = ascii(pattern.trim());
    let is_descriptor = pattern.starts_with('L') && pattern.contains(['/', ';']);
    let stem = if is_descriptor { pattern } else { format!("L{}", pattern.replace('.', "/")) };
    let stem = stem.trim_end_matches([';', '/']);
    [";", "$**", "/**"].map(|ending| Rule::for_class(format!("{stem}{ending}")))
}

#[derive(Default)]
pub struct Accepted {
    names: HashSet<String>,
    patterns: Vec<Rule>,
}

impl Accepted {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut accepted = Self::default();
        for path in paths {
            for (number, line) in files::lines(&files::text(&files::read(path)?)) {
                let flagged = || Rule::parse(&format!("H{}", line.trim()), number, Dialect::Any);
                let parsed = Rule::parse(line, number, Dialect::Any).or_else(|error| flagged().map_err(|_| error));
                if let Some(rule) = parsed.map_err(|error| error.in_file(path.display()))? {
                    accepted.names.insert(rule.name());
                    if rule.has_wildcard() {
                        accepted.patterns.push(rule);
                    }
                }
            }
        }
        Ok(accepted)
    }

    pub fn contains(&self, rule: &Rule) -> bool {
        self.names.contains(&rule.name())
            || self.patterns.iter().any(|pattern| pattern.matches(&rule.class, rule.method.as_deref()))
    }
}
