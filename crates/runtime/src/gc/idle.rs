//! Giving memory back once a program has stopped needing collections.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use grimsey_heap::Due;

use super::pause::{Work, run};
use super::{Cause, collect_with, count, usage};
use crate::{Thread, vm};

/// A smaller heap has too little to give.
const LEAST_CAPACITY: usize = 64 << 20;
/// How often to look whether marking needs a step, which no allocation will ask for.
const NAP: Duration = Duration::from_millis(10);

/// Objects can die while a program is idle, so its heap is collected again, after twice as many idle times up to so many.
const LONGEST_REST: u64 = 64;

/// The number of collections when memory was last given back.
static SETTLED_AT: AtomicU64 = AtomicU64::new(0);
/// The idle times since the program last needed a collection.
static IDLE_TIMES: AtomicU64 = AtomicU64::new(0);

/// Counts an idle time, and returns whether to give memory back. `before` is the number of collections when it began.
pub(super) fn note_idle_time(before: u64) -> bool {
    if before == 0 || count() != before {
        return false;
    }
    let times = if before == SETTLED_AT.load(Relaxed) { IDLE_TIMES.load(Relaxed) + 1 } else { 1 };
    IDLE_TIMES.store(times, Relaxed);
    times.is_power_of_two() || times.is_multiple_of(LONGEST_REST)
}

pub(super) fn give_back_memory(t: &mut Thread) {
    if usage(t).capacity >= LEAST_CAPACITY {
        // A cycle that is under way may have marked what has died since.
        let majors = &vm().stats.major_collections;
        let wanted = majors.get() + 1 + u64::from(vm().heap.lock().is_marking());
        while majors.get() < wanted {
            let due = vm().heap.lock().due_to_find_dead();
            match due {
                Some(due) => collect_with(t, due.into(), Cause::Idle),
                None => t.stopped(|| std::thread::sleep(NAP)),
            }
        }
        t.stop_to_collect(|threads| {
            let heap = &mut *vm().heap.lock();
            // Marking may have left a few objects on many pages.
            if heap.due(0) == Due::Major {
                run(heap, threads, Work::COMPACTION, Cause::Idle);
            }
            heap.give_back_memory();
        });
    }
    SETTLED_AT.store(count(), Relaxed);
}
