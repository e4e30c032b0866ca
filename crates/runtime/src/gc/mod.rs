//! Running collections: stopping the world, choosing the kind, and stress.

mod census;
mod finalizers;
mod globals;
mod idle;
mod lock_owners;
mod model;
mod pause;
mod pools;
mod references;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::*};

pub use census::{Census, take_census};
pub use globals::Globals;
pub(crate) use globals::REMOVED;
pub use grimsey_heap::{Collection, MAX_HEAP};
use grimsey_heap::{Due, Heap, Step, Taken};
use model::JavaModel;
use pause::{Work, run};
pub use pools::{Cause, History, Pool, PoolSize, PoolSizes, Report};
pub use references::PendingReferences;

use crate::stats::Counter;
use crate::sync::Mutex;
use crate::{Class, Global, Handle, Obj, Thread, vm};

/// A heap with less than `1 / LEAST_FREE_SHARE` free after a full collection counts as full, or it would collect
/// forever.
const LEAST_FREE_SHARE: usize = 64;

/// What stress does in turn. The second cycle of marking starts from the holes of the first, and spans minor collections.
const STRESS: [Work; 13] = {
    let (minor, compaction, first, last) =
        (Work::Minor, Work::COMPACTION, Work::Step(Step::Least), Work::Step(Step::Last));
    [minor, compaction, minor, compaction, first, last, minor, first, minor, last, minor, compaction, compaction]
};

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
    /// The references that the current cycle of marking has met.
    discovered: Mutex<Option<references::Discovered>>,
    /// Soft references that were last used before this are due to be cleared.
    soft_limit: AtomicI64,
    pub(crate) finalizers: finalizers::Backlog,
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

/// The collections so far.
fn count() -> u64 {
    vm().stats.minor_collections.get() + vm().stats.major_collections.get()
}

pub fn is_young(t: &Thread, object: Handle) -> bool {
    vm().heap.lock().is_young(object.obj(t).to_ref())
}

/// The objects of the classes that pass the test, dead ones too.
///
/// # Safety
/// The world is stopped.
pub unsafe fn instances(t: &Thread, test: impl Fn(&'static Class) -> bool) -> Vec<Handle> {
    let (mut heap, mut verdicts) = (vm().heap.lock(), foldhash::HashMap::default());
    // SAFETY: the world is stopped, and each of these is an object.
    let objects = unsafe { heap.objects::<JavaModel>().filter_map(|object| Obj::from_ref(object)) };
    let is_wanted = |object: &Obj| *verdicts.entry(object.class().serial).or_insert_with(|| test(object.class()));
    objects.filter(is_wanted).map(|object| t.handle(object)).collect()
}

pub fn collect(t: &mut Thread, kind: Collection) {
    collect_for(t, kind, Cause::Program);
}

pub fn collect_for(t: &mut Thread, kind: Collection, cause: Cause) {
    collect_with(t, if kind == Collection::Minor { Work::Minor } else { Work::COMPACTION }, cause);
}

fn collect_with(t: &mut Thread, work: Work, cause: Cause) {
    t.stop_to_collect(|threads| run(&mut vm().heap.lock(), threads, work, cause));
}

/// Runs a major collection, or a step of one, if the metadata of the program's own loaders has grown enough since the last.
pub(crate) fn collect_loaders_if_due(t: &mut Thread) {
    let due = || if vm().classes.reclaimer.wants_collection() { vm().heap.lock().due_to_find_dead() } else { None };
    if due().is_some() {
        // Another thread may collect while this one waits.
        t.stop_to_collect(|threads| {
            if let Some(due) = due() {
                run(&mut vm().heap.lock(), threads, due.into(), Cause::Metadata);
            }
        });
    }
}

/// A major collection that also clears soft references.
pub fn collect_soft_references(t: &mut Thread) {
    collect_with(t, Work::Compaction { clears_soft: true }, Cause::Metadata);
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
        collect_with(t, STRESS[(count / period - 1) as usize % STRESS.len()], Cause::Allocation);
    }
    true
}

/// Collects ever harder until `take` gets its `size` bytes. Its second argument says that a major collection,
/// or a step of one, has run.
pub(crate) fn collect_and_take(
    t: &mut Thread,
    size: usize,
    take: impl Fn(&mut Heap, bool) -> Option<Taken>,
) -> Option<Taken> {
    t.reset_stack_limit();
    // Threads find eden full together, and only the first need stop the others.
    let take_after_another = || take(&mut vm().heap.lock(), false).map(Some);
    t.stop_to_collect_unless(take_after_another, |threads| {
        let heap = &mut *vm().heap.lock();
        let has_room = |heap: &Heap, size: usize| heap.free() >= size.saturating_add(heap.max() / LEAST_FREE_SHARE);
        let is_large = heap.is_large(size);
        let due =
            if vm().monitors.lock_ids.run_short() { Due::Major } else { heap.due(if is_large { size } else { 0 }) };
        if due == Due::Step || (due == Due::Minor && !is_large) {
            run(heap, threads, due.into(), Cause::Allocation);
            // A large object may fit in a hole.
            if has_room(heap, if is_large { 0 } else { size })
                && let Some(taken) = take(heap, due == Due::Step)
            {
                return Some(taken);
            }
        }
        for clears_soft in [false, true] {
            run(heap, threads, Work::Compaction { clears_soft }, Cause::Allocation);
            if has_room(heap, size)
                && let Some(taken) = take(heap, true)
            {
                return Some(taken);
            }
        }
        None
    })
}
