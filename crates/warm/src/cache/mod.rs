//! The warm cache: classes, counters, receivers and compiled code, from one run of a program to the next.
//!
//! Invariant: a missing, stale or damaged cache costs time, and never changes a result.

mod aot;
mod baseline;
mod classes;
pub mod commands;
mod entry;
mod recorder;
mod index;
mod blobs;
mod provenance;
mod report;
mod setup;
mod store;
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
use grimsey_runtime::tiering::advice::{Advice, Advisor};
use grimsey_runtime::{Class, Method, Options, Thread, vm};
use grimsey_wire::Reader;
use recorder::Harvest;
use parking_lot::Mutex;
use provenance::Provenance;
use setup::Setup;
pub use store::Store;
use store::{REPORT, Renewal, Unread};
pub use x86_64::runs_portable_code;

use crate::observer::observe;

/// After this many saves, counts have added up as far as is useful, and only new code is worth another.
const COUNTING_SAVES: u32 = 16;
/// How many entries of other class paths are looked at for one that resembles this.
const MAX_CANDIDATES: usize = 8;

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
    harvest: Mutex<Harvest>,
    has_booted: AtomicBool,
}

impl Cache {
    /// Call before the VM is created.
    pub fn open(store: Store, jdk: &Jdk, options: &Options, main: &str, class_path: &ClassPath) -> Option<Cache> {
        let (setup, program) = (Setup::new(jdk, options)?, Program::new(main, class_path));
        let files = Provenance::of(class_path);
        let may_read = |name: &str| !main.is_empty() || files.has_made(&store, name);
        let entry_of = |program: &Program| {
            let name = program.entry_name(&setup);
            let bytes = if may_read(&name) { store.read(&name)? } else { return Err(Unread::Missing) };
            Entry::parse(bytes).filter(|it| it.header.setup == setup).ok_or(Unread::Damaged)
        };
        let own = entry_of(&program);
        let is_own = own.is_ok() && !main.is_empty();
        let (entry, origin) = match own {
            _ if main.is_empty() && !store.is_read_only => (None, "It was compiled ahead of a run".to_owned()),
            Ok(entry) => (Some(entry), "Its entry was found".to_owned()),
            Err(Unread::Damaged) => (None, "Its entry was damaged".to_owned()),
            Err(Unread::NotPrivate) => (None, "Its entry was ignored, since another user can write to it".to_owned()),
            Err(Unread::Missing) => borrow(&store, &setup, &program, may_read),
        };

        let lender = entry.as_ref().map_or(&program, |entry| &entry.header.program);
        let is_from_run = entry.is_some() && !lender.main.is_empty();
        let compiled = is_from_run.then(|| entry_of(&program.with_any_main()).ok()).flatten();
        let lent = lender.entry_name(&setup);
        let classes = if may_read(&lent) { Classes::open(&store, &lent) } else { Classes::none() };
        let classes: &Classes = Box::leak(Box::new(classes));
        let baseline = entry.is_some().then(|| BaselineCode::open(&store, &lent));
        let aot = AotCode::new([&program, lender].map(|program| program.with_any_main().entry_name(&setup)));
        if main.is_empty() {
            aot.restrict(&store, may_read);
        }
        let is_pure =
            entry.as_ref().map_or(main.is_empty() || classes.unread.is_some(), |entry| entry.provenance == files);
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
            harvest: Mutex::default(),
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
        let mut harvest = Harvest::default();
        let outcome = self.save_what_is_new(&mut harvest);
        let _ = self.store.write(REPORT, self.report(&harvest, &outcome).as_bytes());
        outcome.map(drop)
    }

    /// Returns whether anything was.
    fn save_what_is_new(&'static self, harvest: &mut Harvest) -> io::Result<bool> {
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
            let mut harvest = std::mem::take(&mut *self.harvest.lock());
            (harvest.finish(t, self.entry.as_ref(), must_save), harvest)
        });
        let records;
        (records, *harvest) = gathered.ok_or(io::ErrorKind::TimedOut)?;

        let name = self.program.entry_name(&self.setup);
        let header =
            Header { setup: self.setup.clone(), program: self.program.clone(), saves: saves.saturating_add(1) };
        let entry = Renewal {
            name: name.clone(),
            content: records.map(|records| Entry::encode(&header, self.provenance, records)),
        };
        let baseline = self.baseline.as_ref().map(|baseline| baseline.renewal(&name, self.is_own));
        let renewals: Vec<_> =
            baseline.into_iter().chain(self.classes.renewals(&name, self.is_own)).chain([entry]).collect();
        check_files()?;
        let is_new = renewals.iter().any(|renewal| renewal.content.is_some());
        let outcome = renewals.into_iter().map(|renewal| self.store.renew(renewal)).fold(Ok(()), Result::and);
        if is_new {
            self.store.evict();
        }
        outcome.map(|()| is_new)
    }
}

/// The entry of a program like this one, and where it is from; or why there is none.
fn borrow(store: &Store, setup: &Setup, program: &Program, may_read: impl Fn(&str) -> bool) -> (Option<Entry>, String) {
    let (files, mut origin) = (store.list(), None);
    let named = |main| {
        let prefix = Program::prefix(main);
        files.iter().filter(move |file| file.name.starts_with(&prefix)).take(MAX_CANDIDATES)
    };
    // `grimsey call` has no main class, so any program's entry for its class path serves.
    let own = program.entry_name(setup);
    let alike = files.iter().filter(|file| program.main.is_empty() && Program::differ_only_in_main(&file.name, &own));
    for file in alike.chain(named(&program.main)).chain(named("")).filter(|file| may_read(&file.name)) {
        let entry = store.read(&file.name).ok().and_then(Entry::parse);
        let Some(entry) = entry.filter(|entry| program.resembles(&entry.header.program)) else { continue };
        if entry.header.setup == *setup {
            let origin = format!("It started from the entry of {}", entry.header.program);
            return (Some(entry), origin);
        }
        origin.get_or_insert_with(|| format!("Its entry was for {}", setup.difference_of(&entry.header.setup)));
    }
    (None, origin.unwrap_or("It had no entry".to_owned()))
}

/// What this run has not used may serve another way of running the program. Once it is the greater part, it is more
/// likely to be left from earlier builds.
fn is_worth_keeping(saved: usize, used: usize) -> bool {
    saved <= 2 * used
}

impl BootStore for Cache {
    fn load(&self) -> Option<&'static [u8]> {
        *self.modules.lock() = "were restored".to_owned();
        self.store.note_use(&self.setup.modules_name());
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
            self.harvest.lock().take_from_dying(heap, class);
        }
    }

    fn baseline_code(&self, key: u64) -> Option<Compiled> {
        self.baseline.as_ref()?.find(key)
    }

    fn keep_baseline_code(&self, key: u64, code: &Compiled) {
        self.baseline.iter().filter(|_| !self.store.is_read_only).for_each(|baseline| baseline.keep(key, code));
    }

    fn aot_code(&self, method: &'static Method) -> Option<&'static [u8]> {
        method.holder.home.is_immortal().then(|| self.aot.find(&self.store, method))?
    }

    fn note_aot(&self, method: &'static Method, outcome: Result<(), Miss>) {
        self.aot.note(method, outcome);
    }
}
