//! Running collections: stopping the world, choosing the kind, and stress.

mod census;
mod globals;
mod model;
mod pools;
mod references;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};
use std::time::Instant;

pub use census::{Census, take_census};
pub use globals::Globals;
pub(crate) use globals::REMOVED;
pub use grimsey_heap::{Collection, MAX_HEAP};
use grimsey_heap::{Heap, Taken};
use model::JavaModel;
pub use pools::{Cause, History, Pool, PoolSize, PoolSizes, Report};
pub use references::PendingReferences;

use crate::stats::Counter;
use crate::{Class, Global, Handle, Obj, Thread, ThreadState, events, vm};

/// A heap with less than `1 / LEAST_FREE_SHARE` free after a full collection counts as full, or it would collect
/// forever.
const LEAST_FREE_SHARE: usize = 64;

#[derive(Default)]
pub struct Collector {
    pub globals: Globals,
    /// Only a major collection clears these.
    pub weak_globals: Globals,
    pub pending_references: PendingReferences,
    /// The error to throw when there is no room for a new one.
    pub(crate) spare_out_of_memory: OnceLock<Global>,
    /// In minor collections, and in major ones.
    pub pause_us: [Counter; 2],
    pub history: History,
    is_stressed: AtomicBool,
    stressed_allocations: AtomicU64,
}

/// The heap's size in bytes.
pub struct Usage {
    pub used: usize,
    pub capacity: usize,
    pub max: usize,
}

pub fn usage(_: &Thread) -> Usage {
    let heap = vm().heap.lock();
    Usage { used: heap.used(), capacity: heap.capacity(), max: heap.max() }
}

pub fn is_young(t: &Thread, object: Handle) -> bool {
    vm().heap.lock().is_young(object.obj(t).to_ref())
}

/// The objects of the classes that pass the test, dead ones too.
///
/// # Safety
/// The world is stopped.
pub unsafe fn instances(t: &Thread, test: impl Fn(&'static Class) -> bool) -> Vec<Handle> {
    let (heap, mut verdicts) = (vm().heap.lock(), foldhash::HashMap::default());
    // SAFETY: the world is stopped, and each of these is an object.
    let objects = unsafe { heap.objects::<JavaModel>().filter_map(|object| Obj::from_ref(object)) };
    let is_wanted = |object: &Obj| *verdicts.entry(object.class().serial).or_insert_with(|| test(object.class()));
    objects.filter(is_wanted).map(|object| t.handle(object)).collect()
}

pub fn collect(t: &mut Thread, kind: Collection) {
    collect_for(t, kind, Cause::Program);
}

pub fn collect_for(t: &mut Thread, kind: Collection, cause: Cause) {
    t.stop_to_collect(|threads| run(&mut vm().heap.lock(), threads, kind, cause, false));
}

/// Runs a major collection if the metadata of the program's own loaders has grown enough since the last.
pub(crate) fn collect_loaders_if_due(t: &mut Thread) {
    let is_due = || vm().classes.reclaimer.wants_collection();
    if is_due() {
        // Another thread may collect while this one waits.
        t.stop_to_collect(|threads| {
            if is_due() {
                run(&mut vm().heap.lock(), threads, Collection::Major, Cause::Metadata, false);
            }
        });
    }
}

/// A major collection that also clears soft references.
pub fn collect_soft_references(t: &mut Thread) {
    t.stop_to_collect(|threads| run(&mut vm().heap.lock(), threads, Collection::Major, Cause::Metadata, true));
}

/// Begins what [`Options::gc_stress`](crate::Options::gc_stress) asks for.
pub fn start_stress(t: &mut Thread) {
    if vm().options.gc_stress.is_some() {
        vm().collector.is_stressed.store(true, Relaxed);
        collect(t, Collection::Minor);
    }
}

/// Collects if stress calls for it now. Returns whether stress is on.
pub(crate) fn count_stressed_allocation(t: &mut Thread) -> bool {
    let collector = &vm().collector;
    let (Some(period), true) = (vm().options.gc_stress, collector.is_stressed.load(Relaxed)) else { return false };
    let count = collector.stressed_allocations.fetch_add(1, Relaxed) + 1;
    if count.is_multiple_of(period) {
        let kind = if (count / period).is_multiple_of(2) { Collection::Major } else { Collection::Minor };
        collect_for(t, kind, Cause::Allocation);
    }
    true
}

/// Collects ever harder until `take` gets its `size` bytes. Its second argument says that a major collection has run.
pub(crate) fn collect_and_take(
    t: &mut Thread,
    size: usize,
    take: impl Fn(&mut Heap, bool) -> Option<Taken>,
) -> Option<Taken> {
    t.reset_stack_limit();
    t.stop_to_collect(|threads| {
        let heap = &mut *vm().heap.lock();
        // Another thread may have collected while this one waited.
        if let Some(taken) = take(heap, false) {
            return Some(taken);
        }
        let has_room = |heap: &Heap| heap.free() >= size.saturating_add(heap.max() / LEAST_FREE_SHARE);
        if heap.due() == Collection::Minor && !heap.is_large(size) {
            run(heap, threads, Collection::Minor, Cause::Allocation, false);
            if has_room(heap)
                && let Some(taken) = take(heap, false)
            {
                return Some(taken);
            }
        }
        for clears_soft in [false, true] {
            run(heap, threads, Collection::Major, Cause::Allocation, clears_soft);
            if has_room(heap)
                && let Some(taken) = take(heap, true)
            {
                return Some(taken);
            }
        }
        None
    })
}

fn run(heap: &mut Heap, threads: &[&'static ThreadState], kind: Collection, cause: Cause, clears_soft: bool) {
    let before = pools::measure(heap);
    let (vm, used, waited) = (vm(), heap.used(), vm().world.take_wait());
    let started = Instant::now() - waited;
    let span = events::Span::start();
    events::post(|observer| observer.collecting(false));
    for thread in threads {
        thread.drop_tlab();
    }
    let mut model = JavaModel::new(threads, kind, clears_soft, heap.first_young());
    let verify = |heap: &Heap, model: &mut JavaModel, when: &str| {
        if vm.options.verify_heap
            // SAFETY: the world is stopped.
            && let Err(fault) = unsafe { heap.verify(model) }
        {
            panic!("the heap is corrupt {when} a {kind:?} collection: {fault}");
        }
    };
    verify(heap, &mut model, "before");
    if kind == Collection::Major {
        vm.code.forget_frozen();
    }
    // SAFETY: the world is stopped, and its TLABs have been dropped.
    if let Err(error) = unsafe { heap.collect(kind, &mut model, waited) } {
        eprintln!("grimsey: no memory for the collector's tables{}: {error}", crate::limits::note());
        std::process::exit(1);
    }
    vm.stats.classes_moved.add(model.classes_moved);
    vm.classes.forget_promoted(heap.first_young());
    vm.collector.globals.forget_promoted(heap.first_young());
    vm.collector.weak_globals.forget_promoted(heap.first_young());
    vm.code.apply_patches();
    if !model.dead_loaders.is_empty() {
        vm.code.purge(&model.stale_code);
    }
    if kind == Collection::Major {
        vm.classes.reclaimer.retire(std::mem::take(&mut model.dead_loaders));
    }
    vm.classes.reclaimer.free_expired(heap.used());
    verify(heap, &mut model, "after");
    vm.collector.pending_references.announce();
    events::post(|observer| observer.collecting(true));
    span.end("gc", || format!("{kind:?} collection"));

    let pause = started.elapsed();
    vm.stats.pause_max_us.raise_to(pause.as_micros() as u64);
    vm.stats.pause_total_us.add(pause.as_micros() as u64);
    vm.collector.pause_us[usize::from(kind == Collection::Major)].add(pause.as_micros() as u64);
    let count = if kind == Collection::Minor { &vm.stats.minor_collections } else { &vm.stats.major_collections };
    count.add(1);
    let after = pools::measure(heap);
    vm.collector.history.add(Report { kind, cause, number: count.get(), started, pause, before, after });
    if vm.logs_collections.load(Relaxed) {
        let number = vm.stats.minor_collections.get() + vm.stats.major_collections.get() - 1;
        let name = if kind == Collection::Minor { "Young" } else { "Full" };
        let [before, after, capacity] = [used, heap.used(), heap.capacity()].map(|size| size >> 20);
        let millis = pause.as_secs_f64() * 1e3;
        crate::log("gc", format_args!("GC({number}) Pause {name} {before}M->{after}M({capacity}M) {millis:.3}ms"));
    }
}
