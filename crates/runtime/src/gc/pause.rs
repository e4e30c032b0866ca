//! One pause of the collector, with all that the rest of the VM does in it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use grimsey_heap::{Collection, Due, Heap, Step};

use super::model::JavaModel;
use super::references::{Discovered, advance_soft_clock};
use super::{Cause, Pool, PoolSizes, Report, pools};
use crate::{ThreadState, events, vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Minor,
    /// It counts as a major collection if it ends the cycle of marking, and otherwise as a minor one.
    Step(Step),
    Compaction {
        clears_soft: bool,
    },
}

impl Work {
    pub const COMPACTION: Work = Work::Compaction { clears_soft: false };
}

impl From<Due> for Work {
    fn from(due: Due) -> Work {
        match due {
            Due::Minor => Work::Minor,
            Due::Step => Work::Step(Step::Timed),
            Due::Major => Work::COMPACTION,
        }
    }
}

/// The world is stopped.
pub(super) fn run(heap: &mut Heap, threads: &[&'static ThreadState], work: Work, cause: Cause) {
    let before = pools::measure(heap);
    let (vm, waited, first_young) = (vm(), vm().world.take_wait(), heap.first_young());
    let started = Instant::now() - waited;
    let span = events::Span::start();
    events::post(|observer| observer.collecting(false));
    let mut allocating = 0;
    for thread in threads.iter().filter(|thread| thread.tlab_end.get() != 0) {
        thread.drop_tlab();
        allocating += 1;
    }
    heap.note_allocating_threads(allocating);
    let mut young = JavaModel::new(threads, Collection::Minor, Discovered::new(false), first_young);
    let mut old = JavaModel::new(threads, Collection::Major, discovered_so_far(work), first_young);
    let verify = |heap: &mut Heap, model: &mut JavaModel, when: &str| {
        if vm.options.verify_heap
            // SAFETY: the world is stopped.
            && let Err(fault) = unsafe { heap.verify(model) }
        {
            panic!("the heap is corrupt {when} the collection {work:?}: {fault}");
        }
    };
    verify(heap, &mut young, "before");
    let kind = collect(heap, work, [&mut young, &mut old], waited).unwrap_or_else(|error| {
        eprintln!("grimsey: no memory for the collector's tables{}: {error}", crate::limits::note());
        std::process::exit(1)
    });
    vm.stats.classes_moved.add(young.classes_moved + old.classes_moved);
    vm.classes.forget_promoted(first_young);
    vm.collector.globals.forget_promoted(first_young);
    vm.collector.weak_globals.forget_promoted(first_young);
    vm.code.apply_patches();
    if !old.dead_loaders.is_empty() {
        vm.code.purge(&old.stale_code);
    }
    match (work, kind) {
        (_, Collection::Major) => vm.classes.reclaimer.retire(old.dead_loaders),
        (Work::Step(_), _) => *vm.collector.discovered.lock() = Some(old.discovered),
        _ => {}
    }
    if matches!(work, Work::Compaction { .. }) && vm.monitors.lock_ids.run_short() {
        super::lock_owners::reclaim_ids(heap);
    }
    vm.classes.reclaimer.free_expired(heap.used());
    advance_soft_clock(heap.max().saturating_sub(heap.used()));
    vm.collector.finalizers.note_heap(heap.used(), heap.max());
    verify(heap, &mut young, "after");
    vm.collector.pending_references.announce();
    events::post(|observer| observer.collecting(true));
    span.end("gc", || format!("{kind:?} collection"));
    heap.resume_marking();
    report(heap, work, kind, cause, started, before);
}

/// A compaction starts afresh.
fn discovered_so_far(work: Work) -> Discovered {
    let earlier = if work == Work::Minor { None } else { vm().collector.discovered.lock().take() };
    match work {
        Work::Compaction { clears_soft } => Discovered::new(clears_soft),
        _ => earlier.unwrap_or_else(|| Discovered::new(false)),
    }
}

/// The world is stopped, and its TLABs have been dropped.
fn collect<'a>(
    heap: &mut Heap,
    work: Work,
    [young, old]: [&mut JavaModel<'a>; 2],
    waited: Duration,
) -> std::io::Result<Collection> {
    let vm = vm();
    let (kind, model) = match work {
        Work::Minor => (Collection::Minor, young),
        Work::Compaction { .. } => {
            vm.code.forget_frozen();
            (Collection::Major, old)
        }
        Work::Step(step) => {
            // A loader gains classes with no card mark, since only a major collection follows those edges.
            for loader in vm.classes.all_loaders() {
                loader.mark_card();
            }
            // SAFETY: as above.
            if !unsafe { heap.step(step, [young, old], waited) }? {
                return Ok(Collection::Minor);
            }
            vm.code.age_frozen();
            vm.stats.marking_cycles.add(1);
            return Ok(Collection::Major);
        }
    };
    // SAFETY: as above.
    unsafe { heap.collect(kind, model, waited) }.map(|()| kind)
}

fn report(heap: &Heap, work: Work, kind: Collection, cause: Cause, started: Instant, before: PoolSizes) {
    let (vm, pause) = (vm(), started.elapsed());
    vm.stats.pause_max_us.raise_to(pause.as_micros() as u64);
    vm.stats.pause_total_us.add(pause.as_micros() as u64);
    vm.collector.pause_us[usize::from(kind == Collection::Major)].add(pause.as_micros() as u64);
    let count = if kind == Collection::Minor { &vm.stats.minor_collections } else { &vm.stats.major_collections };
    count.add(1);
    let after = pools::measure(heap);
    vm.collector.history.add(Report { kind, cause, number: count.get(), started, pause, before, after });
    if vm.logs_collections.load(Relaxed) {
        let number = super::count() - 1;
        let name = match (work, kind) {
            (Work::Minor, _) => "Young",
            (Work::Step(_), Collection::Minor) => "Young (Concurrent Mark)",
            (Work::Step(_), Collection::Major) => "Remark",
            (Work::Compaction { .. }, _) => "Full",
        };
        let used = Pool::ALL.iter().zip(before).filter(|(pool, _)| pool.is_heap()).map(|(_, size)| size.used).sum();
        let [before, after, capacity] = [used, heap.used(), heap.capacity()].map(|size| size >> 20);
        let millis = pause.as_secs_f64() * 1e3;
        crate::log("gc", format_args!("GC({number}) Pause {name} {before}M->{after}M({capacity}M) {millis:.3}ms"));
    }
}
