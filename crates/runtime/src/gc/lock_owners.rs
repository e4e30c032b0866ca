//! Takes back the lock ids of virtual threads that have been collected with a lock.
//!
//! Such a lock stays held for good, so its id is free only once the object has gone too. Finding that out takes a walk of
//! the heap, which is why it waits until ids run short.

use foldhash::HashSet;
use grimsey_heap::Heap;

use super::model::{JavaModel, view};
use crate::continuation::Chunk;
use crate::layout::Shape;
use crate::vm;

/// The world is stopped, and a compaction has just left only live objects.
pub(super) fn reclaim_ids(heap: &mut Heap) {
    vm().monitors.lock_ids.keep_only(|| {
        let mut in_use = HashSet::default();
        // SAFETY: the world is stopped.
        for object in unsafe { heap.objects::<JavaModel>() }.map(view) {
            in_use.extend(object.lock_owner_id());
            if object.shape() == Shape::Chunk {
                // SAFETY: its shape says so.
                in_use.insert(unsafe { Chunk::of(object) }.suspension().locks.id);
            }
        }
        for thread in vm().world.states() {
            in_use.extend(thread.lock_ids());
        }
        in_use
    });
}
