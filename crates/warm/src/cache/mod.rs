//! The warm cache: classes, counters, receivers and compiled code, from one run of a program to the next.
//!
//! # Goals
//!
//! A short program spends most of its time on work that its last run has done already. The cache keeps that work with no
//! flag and no training run, so it must be safe to leave on: through edits, upgrades, kills and runs at the same time.
//!
//! A program has an [`entry`], with a record for each method that has been warm. Beside it are files of its parsed
//! [`classes`], its [`baseline`] code and the [`aot`] code of `grimsey compile`. A run chooses its entry in [`lookup`], the
//! VM asks for records through [`Advisor`], and at exit the [`recorder`] makes the next entry for the [`store`].
//!
//! # Invariants
//!
//! - **A missing, stale or damaged cache costs time, and never changes a result.** Which entry a run takes is only a
//!   guess. Each thing in it is keyed by the content that it was made from, and has a checksum.
//! - **This module neither compiles nor installs.** The runtime checks every fact that saved code relies on before it
//!   runs, and a miss comes back here with its reason, for `grimsey cache explain`.
//! - **The cache never costs a later run its speed.** Restored code can deoptimise, code that names a changed class is
//!   dropped, and a record whose method no longer runs ages out.
//! - **A file never changes once it has its name,** so it can be mapped, and read without a lock.
//! - **Only the user can have written what is read,** since it holds machine code. Confined code gets only what its own
//!   files have made: see [`provenance`].
//!
//! # Roads not taken
//!
//! - *Keys from paths and time stamps.* Packaging and copying change both, and one edited JAR would lose everything.
//! - *A snapshot of the heap.* Static initialisers would not run, and properties, paths and random seeds would be those of
//!   an earlier run. Only the JDK's module graph is restored as objects, through the JDK's own hooks.
//! - *Locking the folder and merging.* Of two runs that end together the later one's entry stays, which costs the other's
//!   counts; in return no run ever waits for another, or for one that was killed.

mod aot;
mod baseline;
mod blobs;
mod classes;
pub mod commands;
mod entry;
mod index;
mod lookup;
mod provenance;
mod recorder;
mod report;
mod setup;
mod store;
#[cfg(test)]
mod tests;
mod x86_64;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use aot::AotCode;
use baseline::BaselineCode;
use classes::Classes;
use entry::{Entry, Header, Program};
use grimsey_classpath::{ClassPath, Jdk, rewritten_file};
use grimsey_jdk::bind::{BootStore, ClassStore};
use grimsey_runtime::code::Marked;
use grimsey_runtime::compiler::Compiled;
use grimsey_runtime::saved::Miss;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::tiering::advice::{Advice, Advisor};
use grimsey_runtime::{Class, Method, Options, Thread, vm};
use grimsey_wire::Reader;
use provenance::Provenance;
use recorder::Recorder;
use setup::Setup;
pub use store::Store;
use store::{REPORT, ReadError, Update};
pub use x86_64::runs_portable_code;

use crate::observer::observe;

/// After this many saves, counts have added up as far as is useful, and only new code is worth another.
const COUNTING_SAVES: u32 = 16;

pub struct Cache {
    store: Store,
    setup: Setup,
    program: Program,
    entry: Option<Entry>,
    /// Whether that is the program's own, and not one of a program like it.
    is_own: bool,
    /// Of the entry that this run saves.
    provenance: Provenance,
    /// What `grimsey compile` has made, for the methods that the entry of a run lacks.
    compiled: Option<Entry>,
    /// Where the entry is from, or why there is none.
    origin: String,
    /// What has become of the JDK's modules.
    modules: Mutex<String>,
    classes: &'static Classes,
    /// None in a program's first run, which compiles each method at another point than the later ones do.
    baseline: Option<BaselineCode>,
    aot: AotCode,
    recorder: Mutex<Recorder, rank::Client>,
    has_booted: AtomicBool,
}

impl Cache {
    /// Call before the VM is created.
    pub fn open(store: Store, jdk: &Jdk, options: &Options, main: &str, class_path: &ClassPath) -> Option<Cache> {
        let (setup, program) = (Setup::new(jdk, options)?, Program::new(main, class_path));
        let files = Provenance::of(class_path);
        let may_read = |name: &str| !main.is_empty() || files.has_made(&store, name);
        let entry_of = |program: &Program| lookup::own(&store, &setup, program, may_read);
        let own = entry_of(&program);
        let is_own = own.is_ok() && !main.is_empty();
        let (entry, origin) = match own {
            _ if main.is_empty() && !store.is_read_only => (None, "It was compiled ahead of a run".to_owned()),
            Ok(entry) => (Some(entry), "Its entry was found".to_owned()),
            Err(ReadError::Damaged) => (None, "Its entry was damaged".to_owned()),
            Err(ReadError::NotPrivate) => {
                (None, "Its entry was ignored, since another user can write to it".to_owned())
            }
            Err(ReadError::Missing) => lookup::similar(&store, &setup, &program, may_read),
        };

        let source = entry.as_ref().map_or(&program, |entry| &entry.header.program);
        let is_from_run = entry.is_some() && !source.main.is_empty();
        let compiled = if is_from_run { entry_of(&program.with_any_main()).ok() } else { None };
        let source_name = source.entry_name(&setup);
        let classes = if may_read(&source_name) { Classes::open(&store, &source_name) } else { Classes::none() };
        let classes: &Classes = Box::leak(Box::new(classes));
        let baseline = entry.is_some().then(|| BaselineCode::open(&store, &source_name));
        let aot = AotCode::new([&program, source].map(|program| program.with_any_main().entry_name(&setup)));
        if main.is_empty() {
            aot.restrict(&store, may_read);
        }
        let is_pure =
            entry.as_ref().map_or(main.is_empty() || classes.read_error.is_some(), |entry| entry.provenance == files);
        let provenance = if is_pure { files } else { Provenance::MIXED };
        let modules = Mutex::new("were built, since an option changes them".to_owned());
        Some(Cache {
            store,
            setup,
            program,
            entry,
            is_own,
            provenance,
            compiled,
            origin,
            modules,
            classes,
            baseline,
            aot,
            recorder: Mutex::default(),
            has_booted: AtomicBool::new(false),
        })
    }

    pub fn class_store(&self) -> &'static dyn ClassStore {
        self.classes
    }

    /// Whether an earlier run of the program has left an entry.
    pub fn knows_program(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| !entry.header.program.main.is_empty())
    }

    /// Saves optimised code for methods that have not run. Returns for how many.
    pub fn compile_ahead(&self, t: &mut Thread, hot: &[&'static Method]) -> io::Result<usize> {
        self.aot.make(t, &self.store, hot)
    }

    /// Saves what is new. The caller must not hold up a safepoint.
    pub fn finish(&'static self) -> io::Result<()> {
        if self.store.is_read_only || !self.has_booted.load(Relaxed) {
            return Ok(());
        }
        let mut recorder = Recorder::default();
        let outcome = self.save_what_is_new(&mut recorder);
        let _ = self.store.write(REPORT, self.report(&recorder, &outcome).as_bytes());
        outcome.map(drop)
    }

    /// Returns whether anything was new.
    fn save_what_is_new(&'static self, recorder: &mut Recorder) -> io::Result<bool> {
        let check_files = || match rewritten_file() {
            Some(path) => Err(io::Error::other(format!("{} was changed or touched during the run", path.display()))),
            None => Ok(()),
        };
        check_files()?;
        let saves = self.entry.as_ref().map_or(0, |entry| entry.header.saves);
        let must_save = !self.is_own || saves < COUNTING_SAVES;
        // The records borrow names from classes that may die before they are written.
        let _guard = vm().classes.guard_metadata();
        let gathered = observe(move |t| {
            let mut recorder = std::mem::take(&mut *self.recorder.lock());
            (recorder.finish(t, self.entry.as_ref(), must_save), recorder)
        });
        let records;
        (records, *recorder) = gathered.ok_or(io::ErrorKind::TimedOut)?;

        let name = self.program.entry_name(&self.setup);
        let header =
            Header { setup: self.setup.clone(), program: self.program.clone(), saves: saves.saturating_add(1) };
        let entry = Update {
            name: name.clone(),
            content: records.map(|records| Entry::encode(&header, self.provenance, records)),
        };
        let baseline = self.baseline.as_ref().map(|baseline| baseline.update(&name, self.is_own));
        let updates: Vec<_> =
            baseline.into_iter().chain(self.classes.updates(&name, self.is_own)).chain([entry]).collect();
        check_files()?;
        let is_new = updates.iter().any(|update| update.content.is_some());
        // A file that cannot be written does not keep the others from being saved.
        let mut outcome = Ok(is_new);
        for update in updates {
            if let Err(error) = self.store.apply(update)
                && outcome.is_ok()
            {
                outcome = Err(error);
            }
        }
        if is_new {
            self.store.evict();
        }
        outcome
    }
}

/// Whether to keep the saved items that this run has not used. They may serve another way of running the program, but once
/// they are the greater part they are more likely to be left from earlier builds.
fn is_worth_keeping(saved: usize, used: usize) -> bool {
    saved <= 2 * used
}

impl BootStore for Cache {
    fn load(&self) -> Option<&'static [u8]> {
        *self.modules.lock() = "were restored".to_owned();
        self.store.touch(&self.setup.modules_name());
        self.store.read(&self.setup.modules_name()).ok()
    }

    fn is_read_only(&self) -> bool {
        self.store.is_read_only
    }

    fn save(&self, state: Result<Vec<u8>, String>) {
        let saved =
            state.and_then(|state| self.store.write(&self.setup.modules_name(), &state).map_err(|it| it.to_string()));
        *self.modules.lock() = saved
            .map_or_else(|why| format!("were built, and not saved: {why}"), |()| "were built, and saved".to_owned());
    }
}

impl Advisor for Cache {
    fn saves_code(&self) -> bool {
        true
    }
    fn booted(&'static self) {
        self.has_booted.store(true, Relaxed);
    }

    fn advise(&self, method: &'static Method) -> Option<Advice> {
        let record = self.entry.iter().chain(&self.compiled).find_map(|entry| entry.find(method.key()))?;
        let std::borrow::Cow::Borrowed(advice) = record.advice else { return None };
        Some(Advice { code: record.code, ..Reader::new(advice).get()? })
    }

    fn unloading(&self, heap: &Marked, class: &'static Class) {
        if !self.store.is_read_only {
            self.recorder.lock().record_unloading(heap, class);
        }
    }

    fn baseline_code(&self, key: u64) -> Option<Compiled> {
        self.baseline.as_ref()?.find(key)
    }

    fn keep_baseline_code(&self, key: u64, code: &Compiled) {
        if !self.store.is_read_only
            && let Some(baseline) = &self.baseline
        {
            baseline.keep(key, code);
        }
    }

    fn aot_code(&self, method: &'static Method) -> Option<&'static [u8]> {
        if method.holder.home.is_immortal() { self.aot.find(&self.store, method) } else { None }
    }

    fn note_aot(&self, method: &'static Method, outcome: Result<(), Miss>) {
        self.aot.note(method, outcome);
    }
}
