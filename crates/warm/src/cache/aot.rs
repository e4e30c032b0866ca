//! The optimised code that `grimsey compile` makes from a profile. No run changes it.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grimsey_runtime::saved::Miss;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::tiering::advice::{compile_aot, prepare_aot};
use grimsey_runtime::{Method, Thread};

use super::Store;
use super::misses::{Misses, Subject, describe_change};
use super::pack::{Key, Kind, Pack, PackWriter};
use super::recorder::Changes;
use crate::observer::on_each_processor;

pub const AOT_PREFIX: &str = "ahead-";

pub struct AotCode {
    /// Of the entries that `grimsey compile` may have made for this program, the likelier first.
    entries: [String; 2],
    /// Opened once a method waits for the optimiser.
    saved: OnceLock<Option<Pack>>,
    hits: AtomicUsize,
    /// Their classes live as long as the process.
    misses: Mutex<Vec<(Subject, Miss)>>,
}

fn open(store: &Store, entry: &str) -> Option<Pack> {
    let name = format!("{AOT_PREFIX}{entry}");
    let file = Pack::open(store, &name).ok()?;
    store.touch(&name);
    Some(file)
}

impl AotCode {
    pub fn new(entries: [String; 2]) -> AotCode {
        AotCode { entries, saved: OnceLock::new(), hits: AtomicUsize::new(0), misses: Mutex::default() }
    }

    /// Optimises the methods on all processors, and saves the code. Returns for how many there is some.
    pub fn make(&self, t: &mut Thread, store: &Store, hot: &[&'static Method]) -> io::Result<usize> {
        prepare_aot(t, hot);
        let (waiting, made): (Mutex<_>, Mutex<_>) = (Mutex::new(hot.iter()), Mutex::new(Vec::new()));
        let work = || {
            let mut t = Thread::attach()?;
            while let Some(&method) = { waiting.lock().next() } {
                if let Some(code) = compile_aot(&mut t, method) {
                    made.lock().push((Key::new(Kind::Optimized, method.key()), code));
                }
            }
            t.detach();
            Ok(())
        };
        t.stopped(|| on_each_processor(hot.len(), work))?;
        let (made, mut pack) = (made.into_inner(), PackWriter::new(store));
        for (key, code) in &made {
            pack.add(*key, code);
        }
        pack.publish(&format!("{AOT_PREFIX}{}", self.entries[0]))?;
        Ok(made.len())
    }

    /// Opens the code now, before confined code runs. Code from other files is removed, or the entry that
    /// `grimsey compile` is about to write would pass it off as this class path's own.
    pub fn restrict(&self, store: &Store, may_read: impl Fn(&str) -> bool) {
        if !may_read(&self.entries[0]) {
            store.remove(&format!("{AOT_PREFIX}{}", self.entries[0]));
        }
        self.saved
            .get_or_init(|| self.entries.iter().filter(|entry| may_read(entry)).find_map(|entry| open(store, entry)));
    }

    pub fn find(&self, store: &Store, method: &Method) -> Option<&'static [u8]> {
        let saved = self.saved.get_or_init(|| self.entries.iter().find_map(|entry| open(store, entry))).as_ref()?;
        Some(saved.find(Key::new(Kind::Optimized, method.key()))?.bytes)
    }

    pub fn note(&self, method: &Method, outcome: Result<(), Miss>) {
        match outcome {
            Ok(()) => _ = self.hits.fetch_add(1, Relaxed),
            Err(miss) => self.misses.lock().push(((method.holder.name, method.name), miss)),
        }
    }

    pub fn hits(&self) -> usize {
        self.hits.load(Relaxed)
    }

    pub fn explain(&self, misses: &mut Misses) {
        let (changes, noted) = (Changes::default(), self.misses.lock().clone());
        for (subject, miss) in noted {
            let changed = miss.absent_class().filter(|&(key, name)| changes.has(key, name));
            let cause = changed.map_or_else(|| miss.to_string(), |(_, name)| describe_change(name));
            misses.note(subject, &format!("for the code from grimsey compile, {cause}"));
        }
    }
}
