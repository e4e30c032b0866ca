//! Why saved code has gone unused.

use std::collections::{BTreeMap, BTreeSet};

use grimsey_runtime::saved::Miss;
use grimsey_runtime::{Name, text};

/// The names of a class and of its method.
pub type Subject = (Name, Name);

#[derive(Default)]
pub struct Misses {
    pub lines: BTreeSet<String>,
    /// The reasons that a user can act on, each with how many of the lines have it.
    pub avoidable: BTreeMap<String, usize>,
}

pub fn describe_change(class: Name) -> String {
    let name = text::dotted(class);
    // The VM writes these for the call sites of their host.
    let host = ["$$Lambda$", "$$Concat$", "$$Record$", "$$TypeSwitch$"].iter().find_map(|infix| name.split_once(infix));
    format!("the file of {}, or of a supertype, has changed", host.map_or(&*name, |(host, _)| host))
}

impl Misses {
    pub fn note(&mut self, subject: Subject, reason: &str) {
        self.is_new(subject, reason);
    }

    pub fn note_miss(&mut self, subject: Subject, miss: Miss) {
        if miss.is_of_setting() {
            self.note_avoidable(subject, miss.to_string());
        } else {
            self.note(subject, &miss.to_string());
        }
    }

    pub fn note_change(&mut self, subject: Subject, class: Name) {
        self.note_avoidable(subject, describe_change(class));
    }

    fn note_avoidable(&mut self, subject: Subject, reason: String) {
        if self.is_new(subject, &reason) {
            *self.avoidable.entry(reason).or_default() += 1;
        }
    }

    fn is_new(&mut self, (class, method): Subject, reason: &str) -> bool {
        self.lines.insert(format!("{}.{}: {reason}", text::dotted(class), text::display(method)))
    }
}
