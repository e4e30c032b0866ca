//! The one VM of this process.

use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use grimsey_heap::{Config, Heap, Ref, Tlabs, Tuning};

use crate::class::Classes;
use crate::code::CodeManager;
use crate::events::LateObserver;
use crate::gc::Collector;
use crate::object::InternTable;
use crate::saved::fingerprint::Fingerprints;
use crate::sync::{Mutex, rank};
use crate::thread::{Monitors, World};
use crate::tiering::Tiering;
use crate::{Hooks, Stats, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Interpreter,
    Baseline,
    Optimized,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub initial_heap: usize,
    pub max_heap: usize,
    pub gc_tuning: Tuning,
    /// After so long without a collection, a large heap is collected and gives its free memory back.
    pub idle_time: Option<std::time::Duration>,
    /// A soft reference is cleared once it has not been used for this long for each MiB of the heap that is free.
    pub soft_life_per_mib: std::time::Duration,
    /// As `-Xss` means it.
    pub stack_size: usize,
    /// The most frames that a throwable remembers.
    pub max_trace_depth: usize,
    /// A throwable of a virtual thread has its carrier's frames too.
    pub shows_carrier_frames: bool,
    /// The highest tier to use.
    pub tier: Tier,
    /// Move up the tiers after a handful of calls.
    pub eager: bool,
    /// Optimised code uses only the instructions of x86-64-v2, so that other machines can run it.
    pub is_portable: bool,
    /// Collect at every Nth allocation, from [`gc::start_stress`](crate::gc::start_stress) on.
    pub gc_stress: Option<u64>,
    /// Fail every Nth guard of optimised code.
    pub deopt_stress: Option<u64>,
    /// The optimiser prints its IR for the methods whose `pkg.Class.name` contains this.
    pub print_ir: Option<String>,
    /// The most bytes of compiled code and its pools.
    pub code_cache_size: usize,
    pub verify_heap: bool,
    /// Check calls of compiled code against the interpreter.
    pub self_verify: bool,
    pub verbose_class: bool,
    pub verbose_gc: bool,
    /// Whether objects are registered for finalization.
    pub finalizes: bool,
}

pub struct Vm {
    pub options: Options,
    pub stats: Stats,
    /// These two start as the options say, and a program may change them.
    pub logs_classes: AtomicBool,
    pub logs_collections: AtomicBool,
    pub classes: Classes,
    pub collector: Collector,
    pub code: CodeManager,
    pub tiering: Tiering,
    pub(crate) hooks: Hooks,
    pub(crate) late_observer: LateObserver,
    /// `None` unless an advisor saves code.
    pub(crate) fingerprints: Option<Fingerprints>,
    pub(crate) heap: Mutex<Heap, rank::Heap>,
    pub(crate) tlabs: std::sync::Arc<Tlabs>,
    heap_addresses: Range<usize>,
    pub(crate) world: World,
    pub(crate) monitors: Monitors,
    pub(crate) interned: InternTable,
}

static VM: OnceLock<Vm> = OnceLock::new();

/// # Panics
/// Before [`Vm::create`].
#[inline]
pub fn vm() -> &'static Vm {
    VM.get().expect("the VM exists")
}

/// `None` before [`Vm::create`].
#[inline]
pub(crate) fn vm_if_created() -> Option<&'static Vm> {
    VM.get()
}

fn no_room(part: &str, error: io::Error) -> io::Error {
    io::Error::other(format!("no room for {part}{}: {error}", limits::note()))
}

impl Vm {
    /// Whether it and its header point into the heap. A number, or the poison that a moved object leaves, hardly ever does.
    pub(crate) fn is_object(&self, reference: Ref) -> bool {
        let is_in_heap = |reference: Ref| self.heap_addresses.contains(&reference.address());
        // SAFETY: all of the heap's addresses can be read.
        is_in_heap(reference) && is_in_heap(unsafe { reference.header() }.get())
    }
    /// Reserves the VM's memory. The next steps are [`Thread::attach`](crate::Thread::attach) and [`Classes::bootstrap`].
    pub fn create(mut options: Options, hooks: Hooks) -> io::Result<()> {
        limits::fit(&mut options);
        let taken = || io::Error::other("a process can have only one VM");
        if VM.get().is_some() {
            return Err(taken());
        }
        let stress = options.gc_stress.is_some();
        let nursery_room = limits::nursery_room(options.max_heap);
        let (initial, max, tuning) = (options.initial_heap, options.max_heap, options.gc_tuning);
        let heap = Heap::new(Config { initial, max, nursery_room, stress, tuning })
            .map_err(|error| no_room(&format!("a heap of {} MiB", options.max_heap >> 20), error))?;
        let vm = Vm {
            stats: Stats::default(),
            logs_classes: options.verbose_class.into(),
            logs_collections: options.verbose_gc.into(),
            classes: Classes::new().map_err(|error| no_room("the table of methods", error))?,
            collector: Collector::default(),
            code: CodeManager::new(options.code_cache_size).map_err(|error| no_room("the code cache", error))?,
            tiering: Tiering::new(&options),
            late_observer: LateObserver::new(),
            fingerprints: hooks.advisors.iter().any(|advisor| advisor.saves_code()).then(Fingerprints::default),
            hooks,
            heap_addresses: heap.addresses(),
            tlabs: heap.tlabs(),
            heap: Mutex::new(heap),
            world: World::default(),
            monitors: Monitors::default(),
            interned: InternTable::default(),
            options,
        };
        VM.set(vm).map_err(|_| taken())
    }
}
