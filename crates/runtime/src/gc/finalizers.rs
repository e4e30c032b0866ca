//! Slowing the threads that make finalizable objects faster than the JDK's one thread finalizes them.
//!
//! They wait only once the heap is half full, and only while that helps, since such a program may well end before it is full.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use crate::known::{FINALIZER, FINALIZER_QUEUE, QUEUE_LENGTH};
use crate::{Loader, Thread, vm};

/// So many objects may wait for their finalizers before their makers do.
const TOLERATED: i64 = 1000;
const NAP: Duration = Duration::from_millis(20);
/// A finalizer may be slow, need a lock of the maker's, or be the maker. So the wait ends if the queue would last so many naps.
const PATIENCE: i64 = 500;

#[derive(Default)]
pub(crate) struct Backlog {
    is_heap_tight: AtomicBool,
    /// A collection has found more since a maker last looked.
    may_be_long: AtomicBool,
    /// The same, since a maker last waited for the reference handler.
    has_new: AtomicBool,
    /// The queue's length when a wait was last given up. No other begins unless it has doubled, or has been short since.
    stuck_at: AtomicI64,
}

impl Backlog {
    pub(super) fn note_found(&self, count: usize) {
        if count > 0 {
            self.may_be_long.store(true, Relaxed);
            self.has_new.store(true, Relaxed);
        }
    }

    /// Ends each collection.
    pub(super) fn note_heap(&self, used: usize, max: usize) {
        self.is_heap_tight.store(used > max / 2, Relaxed);
    }

    /// For a thread that has just made a finalizable object, or has found the heap full. Returns whether there may have been
    /// a backlog.
    pub fn let_catch_up(&self, t: &mut Thread) -> bool {
        if !self.is_heap_tight.load(Relaxed) || !self.may_be_long.load(Relaxed) {
            return false;
        }
        let Some(finalizer) = Loader::boot().loaded(FINALIZER.as_bytes()) else { return false };
        let pending = &vm().collector.pending_references;
        // A handler that has no processor would hide the backlog. One that is stuck is not waited for twice.
        if !pending.is_handled() && self.has_new.swap(false, Relaxed) {
            pending.wait_for_handler(t);
        }
        let length = |t: &Thread| FINALIZER_QUEUE.of(finalizer.object(t)).map_or(0, |queue| QUEUE_LENGTH.of(queue));
        let mut last = length(t);
        if last <= TOLERATED {
            self.stuck_at.store(0, Relaxed);
        }
        while last > TOLERATED.max(2 * self.stuck_at.load(Relaxed)) {
            let was_handled = pending.is_handled();
            t.stopped(|| std::thread::sleep(NAP));
            let before = std::mem::replace(&mut last, length(t));
            if (before - last).abs() * PATIENCE < last && (was_handled || before == last) {
                self.stuck_at.store(last, Relaxed);
            }
        }
        // The reference handler may still be filling the queue.
        if pending.is_handled() {
            self.may_be_long.store(false, Relaxed);
        }
        true
    }
}
