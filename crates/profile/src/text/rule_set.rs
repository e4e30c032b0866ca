//! Rules with order and repetition taken out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::{CallGroup, Flags, Rule, Seen};

/// The union of some rules: one for each class and method, sorted by name. Prints as a rule file.
///
/// Wildcards are compared as text, since no app is at hand.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RuleSet(BTreeMap<Subject, Facts>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    class: String,
    method: Option<String>,
    annotation: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Facts {
    flags: Flags,
    calls: BTreeMap<Option<String>, Union>,
}

/// The union of several [`Seen`]s.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Union {
    types: BTreeSet<String>,
    /// Megamorphic or missing types, which make `types` empty.
    state: Option<Seen>,
}

impl Union {
    fn add(&mut self, seen: Seen) {
        match seen {
            Seen::Types(types) => self.types.extend(types),
            state => self.state = self.state.take().max(Some(state)),
        }
        if self.state.is_some() {
            self.types.clear();
        }
    }

    fn seen(&self) -> Seen {
        self.state.clone().unwrap_or_else(|| Seen::Types(self.types.iter().cloned().collect()))
    }
}

impl RuleSet {
    /// Adds a rule, uniting its flags and inline caches with those known for the same name.
    pub fn insert(&mut self, rule: Rule) {
        let facts =
            self.0.entry(Subject { class: rule.class, method: rule.method, annotation: rule.annotation }).or_default();
        facts.flags |= rule.flags;
        for group in rule.calls.into_iter().filter(|group| group.seen != Seen::Types(Vec::new())) {
            facts.calls.entry(group.declared).or_default().add(group.seen);
        }
    }

    /// The rules in order. A method with inline caches in both the short and the long form takes two.
    pub fn iter(&self) -> impl Iterator<Item = Rule> {
        self.0.iter().flat_map(|(subject, facts)| {
            let Subject { class, method, annotation } = subject.clone();
            let groups = facts
                .calls
                .iter()
                .map(|(declared, union)| CallGroup { declared: declared.clone(), seen: union.seen() });
            let mut rule = Rule { line: 0, annotation, flags: facts.flags, class, method, calls: groups.collect() };
            let both_forms = rule.calls.len() > 1 && rule.calls[0].declared.is_none();
            let long_form =
                if both_forms { Some(Rule { calls: rule.calls.split_off(1), ..rule.clone() }) } else { None };
            [rule].into_iter().chain(long_form)
        })
    }

    /// How many classes and methods are named.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no rule.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Extend<Rule> for RuleSet {
    fn extend<I: IntoIterator<Item = Rule>>(&mut self, rules: I) {
        for rule in rules {
            self.insert(rule);
        }
    }
}

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut set = Self::default();
        set.extend(rules);
        set
    }
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rule in self.iter() {
            writeln!(f, "{rule}")?;
        }
        Ok(())
    }
}
