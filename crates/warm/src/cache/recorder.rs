//! Makes the records for the next run, when this one ends or unloads a class, and notes why saved code went unused.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use grimsey_runtime::code::{Marked, NoGc};
use grimsey_runtime::saved::fingerprint::{Absence, ClassKey};
use grimsey_runtime::saved::{changed_class, has_changed};
use grimsey_runtime::tiering::advice::{Fate, SavedCode};
use grimsey_runtime::{Class, Method, Name, Thread, text};
use grimsey_wire::{Reader, Wire, Writer};

use super::entry::{Entry, Record};
use crate::observer::{classes, methods_held_by};

/// What is kept of unloaded classes until the run ends.
const MAX_UNLOADED_SIZE: usize = 8 << 20;

#[derive(Default)]
pub struct Recorder {
    pub misses: BTreeSet<String>,
    /// How many versions of optimised code this run has compiled.
    pub fresh: usize,
    has_stale_code: bool,
    /// By the key of each method of an unloaded class: how many versions of code its record has, and the record. That is
    /// encoded at once, since it borrows names from the class.
    unloaded: HashMap<u64, (usize, Vec<u8>)>,
    unloaded_size: usize,
}

impl Recorder {
    /// Of a method that several loaders have had, the first record with the most code stays.
    pub fn record_unloading(&mut self, heap: &Marked, class: &'static Class) {
        for (method, code) in methods_held_by(class).filter_map(|method| Some((method, method.saved_code()?))) {
            let is_better = self.unloaded.get(&method.key()).is_none_or(|known| known.0 < code.len());
            if is_better
                && self.unloaded_size < MAX_UNLOADED_SIZE
                && let Some(record) = record(heap, method, self.without_stale(method, code))
            {
                let mut out = Writer::default();
                record.write(&mut out);
                self.unloaded_size += out.bytes.len();
                self.unloaded.insert(method.key(), (record.code.len(), out.bytes));
            }
        }
    }

    /// The records for the next run. `None` if there is nothing worth saving.
    pub fn finish(&mut self, t: &Thread, earlier: Option<&Entry>, must_save: bool) -> Option<Vec<(u64, Record)>> {
        let mut profiled = Vec::new();
        for method in classes(t).flat_map(methods_held_by) {
            if let Some(code) = method.saved_code() {
                profiled.push((method, self.without_stale(method, code)));
            }
        }
        let keys: HashSet<u64> =
            profiled.iter().map(|(method, _)| method.key()).chain(self.unloaded.keys().copied()).collect();
        let mut unused = Vec::new();
        for (key, record) in earlier.into_iter().flat_map(Entry::records) {
            if !keys.contains(&key)
                && let Some(record) = self.carry_over(record)
            {
                unused.push((key, record));
            }
        }
        if !must_save && self.fresh == 0 && !self.has_stale_code {
            return None;
        }
        let used = profiled.into_iter().filter_map(|(method, code)| Some((method.key(), record(t, method, code)?)));
        let unloaded =
            self.unloaded.drain().filter_map(|(key, (_, bytes))| Some((key, Reader::new(bytes.leak()).get()?)));
        Some(used.chain(unloaded).chain(unused).collect())
    }

    /// Drops the code that names a changed class, and notes why each version that was not restored was not.
    fn without_stale(&mut self, method: &'static Method, versions: Vec<(SavedCode, Fate)>) -> Vec<SavedCode> {
        let restored = versions.iter().filter(|(_, fate)| matches!(fate, Fate::Restored));
        let restored: Vec<_> = restored.map(|(code, _)| code.entry).collect();
        let mut kept = Vec::with_capacity(versions.len());
        for (code, fate) in versions {
            let changed = match (&code.bytes, fate) {
                (Cow::Borrowed(bytes), Fate::Missed(_) | Fate::NotTried) => changed_class(bytes),
                _ => None,
            };
            let reason = match (changed, fate) {
                (Some(class), _) => Some(describe_change(class)),
                _ if restored.contains(&code.entry) => None,
                (_, Fate::Missed(miss)) => Some(miss.to_string()),
                (_, Fate::NotTried) => Some("it ran too little on its own to need code".to_owned()),
                (_, Fate::Restored | Fate::Superseded | Fate::Fresh) => None,
            };
            if let Some(reason) = reason {
                self.note_miss(method.holder.name, method.name, &reason);
            }
            self.fresh += usize::from(matches!(fate, Fate::Fresh));
            match changed {
                Some(_) => self.has_stale_code = true,
                None => kept.push(code),
            }
        }
        kept
    }

    /// For a method that has not run. Returns its record, unless that is of no further use.
    fn carry_over(&mut self, record: Record) -> Option<Record> {
        let is_stale = has_changed(record.class, record.class_name);
        let reason = match record.class.innermost() {
            _ if record.code.is_empty() => None,
            _ if is_stale => Some(describe_change(record.class_name)),
            Err(Absence::NotLoaded) => Some("its class was not loaded".to_owned()),
            Ok(_) | Err(Absence::LoadedTwice) => Some("it was not called".to_owned()),
        };
        if let Some(reason) = reason {
            self.note_miss(record.class_name, record.method_name, &reason);
        }
        self.has_stale_code |= is_stale;
        if is_stale { None } else { record.aged() }
    }

    fn note_miss(&mut self, class: Name, method: Name, reason: &str) {
        self.misses.insert(describe_miss(class, method, reason));
    }
}

pub fn describe_miss(class: Name, method: Name, reason: &str) -> String {
    format!("{}.{}: {reason}", text::dotted(class), text::display(method))
}

pub fn describe_change(class: Name) -> String {
    format!("the file of {}, or of a supertype, has changed", text::dotted(class))
}

fn record(heap: &impl NoGc, method: &'static Method, code: Vec<SavedCode>) -> Option<Record> {
    let mut advice = Writer::default();
    method.advice_for_next_run(heap)?.write(&mut advice);
    let (class, class_name) = (ClassKey::of(method.holder), method.holder.name);
    Some(Record { class, class_name, method_name: method.name, age: 0, advice: advice.bytes.into(), code })
}
