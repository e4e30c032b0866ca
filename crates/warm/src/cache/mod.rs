//! The warm cache: classes, counters, receivers and compiled code, from one run of a program to the next.
//!
//! # Goals
//!
//! A short program spends most of its time on work that its last run has done already. The cache keeps that work with no
//! flag and no training run, so it must be safe to leave on: through edits, upgrades, kills and runs at the same time.
//!
//! A program has an [`entry`], with a record for each method that has been warm. The entry names [`packs`], which have its
//! parsed [`classes`] and its code. A run chooses its entry in [`lookup`], the VM asks for records through [`Advisor`], and
//! the [`save`] at exit adds a pack with what is new. The [`aot`] code of `grimsey compile` is in a pack of its own.
//!
//! # Invariants
//!
//! - **A missing, stale or damaged cache costs time, and never changes a result.** Which entry a run takes is only a
//!   guess. Each thing in it is keyed by the content that it was made from, and has a checksum.
//! - **This module neither compiles nor installs.** The runtime checks every fact that saved code relies on before it
//!   runs, and a miss comes back here with its reason, for `grimsey cache explain`.
//! - **The cache never costs a later run its speed.** Restored code can deoptimise, code that names a changed class is
//!   dropped, and a record whose method no longer runs ages out.
//! - **A file never changes once it has its name,** so it is read without a lock. It is mapped under a lease, in case
//!   another program writes over it.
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
mod classes;
pub mod commands;
mod entry;
mod eviction;
mod index;
mod lookup;
mod misses;
mod pack;
mod packs;
mod program;
mod provenance;
mod recorder;
mod report;
mod save;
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
use entry::{EncodedAdvice, Entry, Record};
use grimsey_classpath::{ClassPath, Jdk};
use grimsey_jdk::bind::{BootStore, ClassStore};
use grimsey_runtime::code::Marked;
use grimsey_runtime::compiler::Compiled;
use grimsey_runtime::saved::Miss;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::tiering::advice::{Advice, Advisor};
use grimsey_runtime::{Class, Method, Options, Thread};
use lookup::{Choice, Kinship, Lookup};
use pack::{Key, Kind};
use packs::Packs;
use program::Program;
use provenance::Provenance;
use recorder::Recorder;
use report::Modules;
use setup::Setup;
use store::Sections;
pub use store::Store;
pub use x86_64::runs_portable_code;

pub struct Cache {
    store: Store,
    setup: Setup,
    program: Program,
    /// Of this run's files.
    provenance: Provenance,
    /// The entry that the run has started from.
    source: Option<(Entry, Kinship)>,
    /// See [`Choice::hindrance`].
    hindrance: Option<String>,
    /// What `grimsey compile` has made, for the methods that the entry of a run lacks.
    compiled: Option<Entry>,
    modules: Mutex<Modules>,
    packs: &'static Packs,
    classes: &'static Classes,
    baseline: BaselineCode,
    aot: AotCode,
    recorder: Mutex<Recorder, rank::Client>,
    has_booted: AtomicBool,
}

impl Cache {
    /// Call before the VM is created.
    pub fn open(store: Store, jdk: &Jdk, options: &Options, main: &str, class_path: &ClassPath) -> Option<Cache> {
        let (setup, program) = (Setup::new(jdk, options)?, Program::new(main, class_path));
        let provenance = Provenance::of(class_path);
        let may_read = |name: &str| !main.is_empty() || provenance.has_made(&store, name);
        let lookup = Lookup { store: &store, setup: &setup, may_read: &may_read };
        let is_compiling = main.is_empty() && !store.is_read_only;
        let Choice { source, hindrance } = if is_compiling { Choice::default() } else { lookup.choose(&program) };

        let kin = source.as_ref().filter(|source| source.1 != Kinship::Stranger).map(|source| &source.0.header.program);
        let is_from_run = kin.is_some_and(|kin| !kin.main.is_empty());
        let compiled = if is_from_run { lookup.own(&program.with_any_main()).ok() } else { None };
        let aot = AotCode::new([&program, kin.unwrap_or(&program)].map(|it| it.with_any_main().entry_name(&setup)));
        if main.is_empty() {
            aot.restrict(&store, may_read);
        }
        let packs = source.as_ref().map(|(entry, _)| Packs::open(&store, &entry.header.packs));
        let packs: &Packs = Box::leak(Box::new(packs.unwrap_or_default()));
        Some(Cache {
            baseline: BaselineCode::new(packs, setup.processor_hash()),
            store,
            setup,
            program,
            provenance,
            source,
            hindrance,
            compiled,
            modules: Mutex::new(Modules::Built),
            packs,
            classes: Box::leak(Box::new(Classes::new(packs))),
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
        let is_of_run = |Entry { header, .. }: &Entry| {
            !header.program.main.is_empty() && self.program.likeness(&header.program) > 0
        };
        self.kin().is_some_and(is_of_run)
    }

    /// Saves optimised code for methods that have not run. Returns for how many.
    pub fn compile_ahead(&self, t: &mut Thread, hot: &[&'static Method]) -> io::Result<usize> {
        self.aot.make(t, &self.store, hot)
    }

    /// The entry that the run has started from, unless that is a stranger's.
    fn kin(&self) -> Option<&Entry> {
        if let Some((entry, Kinship::Own | Kinship::Relative)) = &self.source { Some(entry) } else { None }
    }

    fn is_own(&self) -> bool {
        matches!(self.source, Some((_, Kinship::Own)))
    }

    fn is_from_stranger(&self) -> bool {
        matches!(self.source, Some((_, Kinship::Stranger)))
    }

    fn can_run_code_of(&self, entry: &Entry) -> bool {
        self.is_own() || entry.header.setup == self.setup
    }

    fn record_of(&self, key: u64) -> Option<(Record, EncodedAdvice)> {
        let mut entries = self.source.iter().map(|(entry, _)| entry).chain(&self.compiled);
        let (entry, (mut record, advice)) = entries.find_map(|entry| Some((entry, entry.find(key)?)))?;
        if !record.code.is_empty() && !self.can_run_code_of(entry) {
            record.code.clear();
        }
        Some((record, advice))
    }
}

impl BootStore for Cache {
    fn load(&self) -> Option<&'static [u8]> {
        *self.modules.lock() = Modules::Restored;
        self.store.touch(&self.setup.modules_name());
        Some(self.store.sections(&self.setup.modules_name()).and_then(Sections::map).ok()?.0)
    }

    fn is_read_only(&self) -> bool {
        self.store.is_read_only
    }

    fn save(&self, state: Result<Vec<u8>, String>) {
        let write =
            |state: Vec<u8>| self.store.write(&self.setup.modules_name(), &[&state]).map_err(|it| it.to_string());
        *self.modules.lock() = state.and_then(write).map_or_else(Modules::NotSaved, |()| Modules::Saved);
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
        let (Record { code, .. }, advice) = self.record_of(method.key())?;
        if self.is_from_stranger() {
            // Its code serves once the method gets hot here too.
            return (!code.is_empty()).then(|| Advice { code, ..Advice::default() });
        }
        Some(Advice { code, ..advice.decode()? })
    }

    fn unloading(&self, heap: &Marked, class: &'static Class) {
        if !self.store.is_read_only {
            self.recorder.lock().record_unloading(self, heap, class);
        }
    }

    fn baseline_code(&self, key: u64) -> Option<Compiled> {
        self.baseline.find(key)
    }

    fn keep_baseline_code(&self, key: u64, code: &Compiled) {
        // A first run compiles each method at another point than the later ones do.
        if !self.store.is_read_only && self.kin().is_some() {
            self.baseline.keep(key, code);
        }
    }

    fn optimized_code(&self, key: u64) -> Option<&'static [u8]> {
        Some(self.packs.find(Key::new(Kind::Optimized, key))?.bytes)
    }

    fn aot_code(&self, method: &'static Method) -> Option<&'static [u8]> {
        if method.holder.home.is_immortal() { self.aot.find(&self.store, method) } else { None }
    }

    fn note_aot(&self, method: &'static Method, outcome: Result<(), Miss>) {
        self.aot.note(method, outcome);
    }
}
