//! Makes the records for the next run, when this one ends or unloads a class, and notes why saved code went unused.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use grimsey_runtime::code::{Marked, NoGc};
use grimsey_runtime::saved::fingerprint::{Absence, ClassKey};
use grimsey_runtime::saved::{Miss, named_classes};
use grimsey_runtime::tiering::advice::{Advice, Advisor, Fate, SavedCode};
use grimsey_runtime::{Class, Method, Name, Thread, vm};
use grimsey_wire::Wire;

use super::Cache;
use super::entry::{EncodedAdvice, Entry, Record, Records};
use super::misses::Misses;
use crate::observer::{classes, methods_held_by};

/// What is kept of unloaded classes until the run ends.
const MAX_UNLOADED_SIZE: usize = 16 << 20;

#[derive(Default)]
pub struct Recorder {
    pub records: Records,
    /// The optimised code that this run has compiled, by its key.
    pub fresh: HashMap<u64, Arc<[u8]>>,
    fresh_size: usize,
    pub misses: Misses,
    pub has_stale_code: bool,
}

/// Tells which saved classes this run has others for.
#[derive(Default)]
pub struct Changes(OnceCell<HashSet<Name>>);

impl Changes {
    /// Whether this run has a class called `name`, and none with this key.
    pub fn has(&self, key: ClassKey, name: Name) -> bool {
        let classes = || vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes());
        key.innermost() == Err(Absence::NotLoaded)
            && self.0.get_or_init(|| classes().map(|class| class.name).collect()).contains(name)
    }
}

impl Recorder {
    /// Its records are encoded at once, since they borrow names from the class.
    pub fn record_unloading(&mut self, cache: &Cache, heap: &Marked, class: &'static Class) {
        if self.records.size() + self.fresh_size < MAX_UNLOADED_SIZE {
            for method in methods_held_by(class) {
                self.record(cache, heap, method, None);
            }
        }
    }

    pub fn record_live(&mut self, cache: &Cache, t: &Thread) {
        let changes = Changes::default();
        // A class that has changed is not in the cache.
        let changes = (cache.classes.classes.misses() > 0).then_some(&changes);
        for method in classes(t).flat_map(methods_held_by) {
            self.record(cache, t, method, changes);
        }
    }

    fn record(&mut self, cache: &Cache, heap: &impl NoGc, method: &'static Method, changes: Option<&Changes>) {
        let Some(versions) = method.saved_code() else { return };
        let key = method.key();
        if !self.records.wants(key, versions.len()) {
            return;
        }
        let code = self.without_stale(cache, method, versions, changes);
        let (class, class_name) = (ClassKey::of(method.holder), method.holder.name);
        let record = Record { age: 0, code, class, class_name, method_name: method.name };
        if !method.has_news()
            && let Some((_, EncodedAdvice(advice))) = cache.record_of(key)
        {
            self.records.add(key, record, |out| out.bytes.extend_from_slice(advice));
        } else if let Some(advice) = method.advice_for_next_run(heap) {
            self.records.add(key, record, |out| Advice::write(&advice, out));
        }
    }

    /// Drops the code that is of no further use, and notes why each version that was not restored was not.
    fn without_stale(
        &mut self,
        cache: &Cache,
        method: &'static Method,
        versions: Vec<(SavedCode, Fate)>,
        changes: Option<&Changes>,
    ) -> Vec<SavedCode> {
        let (subject, mut kept) = ((method.holder.name, method.name), Vec::with_capacity(versions.len()));
        for (code, fate) in &versions {
            let miss = match fate {
                Fate::Missed(_) | Fate::NotTried | Fate::Superseded if cache.is_from_stranger() => continue,
                Fate::Missed(miss) => Some(*miss),
                Fate::NotTried => None,
                Fate::Fresh(bytes) => {
                    self.fresh_size += bytes.len();
                    self.fresh.insert(code.key, bytes.clone());
                    kept.push(*code);
                    continue;
                }
                Fate::Restored | Fate::Superseded => {
                    kept.push(*code);
                    continue;
                }
            };
            let find_changed = |changes: &Changes| {
                named_classes(cache.optimized_code(code.key)?).find(|&(key, name)| changes.has(key, name))
            };
            if let Some((_, class)) = changes.and_then(find_changed) {
                self.misses.note_change(subject, class);
                self.has_stale_code = true;
                continue;
            }
            if !versions.iter().any(|(other, fate)| other.entry == code.entry && matches!(fate, Fate::Restored)) {
                match miss {
                    Some(miss) => self.misses.note_miss(subject, miss),
                    None => self.misses.note(subject, "it ran too little on its own to need code"),
                }
            }
            if !matches!(miss, Some(Miss::Unreadable)) {
                kept.push(*code);
            }
        }
        kept
    }

    /// The records of the methods that have not run, but for those of no further use.
    pub fn unused(&mut self, cache: &Cache, earlier: &Entry) -> Vec<(u64, Record, EncodedAdvice)> {
        let (changes, mut kept) = (Changes::default(), Vec::new());
        for (key, record, advice) in earlier.records(|key| !self.records.has(key)) {
            let record = if cache.can_run_code_of(earlier) { record } else { Record { code: Vec::new(), ..record } };
            let is_stale = cache.classes.classes.misses() > 0 && changes.has(record.class, record.class_name);
            let subject = (record.class_name, record.method_name);
            match record.class.innermost() {
                _ if record.code.is_empty() => {}
                _ if is_stale => self.misses.note_change(subject, record.class_name),
                Err(Absence::NotLoaded) => self.misses.note(subject, "its class was not loaded"),
                Ok(_) | Err(Absence::LoadedTwice) => self.misses.note(subject, "it was not called"),
            }
            self.has_stale_code |= is_stale;
            if !is_stale && let Some(record) = record.aged() {
                kept.push((key, record, advice));
            }
        }
        kept
    }
}
