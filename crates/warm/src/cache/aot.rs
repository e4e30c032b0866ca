//! The optimised code that `grimsey compile` makes from a profile. No run changes it.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grimsey_runtime::saved::Miss;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::tiering::advice::{compile_aot, prepare_aot};
use grimsey_runtime::{Method, Thread};

use super::Store;
use super::blobs::BlobFile;
use super::recorder::{describe_change, describe_miss};

pub const AOT_PREFIX: &str = "ahead-";
/// Inlining and Cranelift both recurse.
const STACK_SIZE: usize = 16 << 20;

pub struct AotCode {
    /// Of the entries that `grimsey compile` may have made for this program, the likelier first.
    entries: [String; 2],
    /// Opened once a method waits for the optimiser.
    saved: OnceLock<Option<BlobFile>>,
    hits: AtomicUsize,
    misses: Mutex<Vec<String>>,
}

fn open(store: &Store, entry: &str) -> Option<BlobFile> {
    let name = format!("{AOT_PREFIX}{entry}");
    let file = BlobFile::open(store, &name)?;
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
        let (waiting, made): (Mutex<_>, Mutex<_>) = (Mutex::new(hot.iter()), Mutex::new(BTreeMap::new()));
        let work = || {
            let mut t = Thread::attach()?;
            while let Some(&method) = { waiting.lock().next() } {
                if let Some(code) = compile_aot(&mut t, method) {
                    made.lock().insert(method.key(), code);
                }
            }
            t.detach();
            io::Result::Ok(())
        };
        t.stopped(|| {
            std::thread::scope(|scope| {
                let processors = std::thread::available_parallelism()?.get().min(hot.len());
                let start = |_| std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
                let workers: Vec<_> = (0..processors).map(start).collect::<Result<_, _>>()?;
                for worker in workers {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                }
                io::Result::Ok(())
            })
        })?;
        let made = made.into_inner();
        store.write(&format!("{AOT_PREFIX}{}", self.entries[0]), &BlobFile::encode(&made))?;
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
        // It is asked for once, and its class lives as long as the process.
        Some(saved.read(method.key())?.leak())
    }

    pub fn note(&self, method: &Method, outcome: Result<(), Miss>) {
        match outcome {
            Ok(()) => _ = self.hits.fetch_add(1, Relaxed),
            Err(miss) => {
                let cause = miss.changed_class().map_or_else(|| miss.to_string(), describe_change);
                let reason = format!("for the code from grimsey compile, {cause}");
                self.misses.lock().push(describe_miss(method.holder.name, method.name, &reason));
            }
        }
    }

    pub fn hits(&self) -> usize {
        self.hits.load(Relaxed)
    }

    pub fn misses(&self) -> Vec<String> {
        self.misses.lock().clone()
    }
}
