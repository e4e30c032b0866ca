//! Unloading: a major collection finds loaders dead, every table forgets their classes, and their metadata is freed.
//!
//! The goals are that a program which makes classes for ever runs in constant memory, and that calls, stack walks and
//! type tests pay nothing for it. So metadata is not counted or traced. It lies in its loader's [arena](super::arena), which
//! is freed whole, by epochs: dead loaders wait until every [`MetadataGuard`] from before their death has gone.
//!
//! Invariant: once that collection ends, nothing that lives leads to a dead class, but for stable ids. Whoever adds a table
//! of classes, methods or ids that outlives them sweeps it in [`Classes::unload`], or makes it a side table of their loader.
//! Invariant: metadata is freed only at the end of a collection. So a thread that runs may use any class up to its next
//! safepoint, and beyond that one that it keeps reachable. Any other use needs a guard.
//!
//! The other way was to let the optimiser keep alive what it looks at, as HotSpot's compilers do. A long compilation would
//! then decide when a program's weak references are cleared, and the compiler's thread would hold heap addresses.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grimsey_heap::{Ref, Tracer};

use super::{Classes, itable};
use crate::code::Marked;
use crate::saved::fingerprint;
use crate::sync::Mutex;
use crate::tiering::advice;
use crate::{Loader, mortal, vm};

/// Metadata may grow by this much between major collections, or double, or grow by a part of the live heap.
const LEAST_ROOM: usize = 1 << 20;
const HEAP_SHARE: usize = 8;
/// Freeing this much is worth giving pages back for.
const MUCH_FREED: usize = LEAST_ROOM / 4;

#[derive(Default)]
pub(crate) struct Reclaimer {
    state: Mutex<State>,
    /// Of the arenas of the loaders that are alive.
    weight: AtomicUsize,
    /// That weight after the last major collection, and the size of the heap after the last of either kind.
    live_weight: AtomicUsize,
    /// The weight of the other arenas, which only monitors ask for.
    immortal_weight: AtomicUsize,
    live_heap: AtomicUsize,
}

#[derive(Default)]
struct State {
    /// Each collection that unloads ends one.
    epoch: u64,
    /// The epoch in which each has begun, the oldest first.
    guards: Vec<u64>,
    /// Dead loaders, by the epoch that they have died in.
    limbo: VecDeque<(u64, Vec<&'static Loader>)>,
}

/// While it is kept, the classes that die keep their metadata. It keeps none alive.
pub struct MetadataGuard(u64);

impl Drop for MetadataGuard {
    fn drop(&mut self) {
        let guards = &mut vm().classes.reclaimer.state.lock().guards;
        guards.remove(guards.partition_point(|&epoch| epoch < self.0));
    }
}

impl Classes {
    /// Covers the classes that the caller finds from now on. The caller need not be attached.
    pub fn guard_metadata(&self) -> MetadataGuard {
        let State { epoch, guards, .. } = &mut *self.reclaimer.state.lock();
        guards.push(*epoch);
        MetadataGuard(*epoch)
    }

    /// Takes out the loaders that a major collection has found dead, and makes the others forget them.
    pub(crate) fn unload<M>(&'static self, tracer: &impl Tracer<M>) -> Vec<&'static Loader> {
        let is_dead = |loader: &mut &Loader| tracer.survivor(loader.object.get()).is_none();
        let dead: Vec<_> = self.loaders.lock().extract_if(.., is_dead).collect();
        advice::announce_unloading(&Marked(()), &dead);
        let dead_classes: Vec<_> = dead.iter().flat_map(|loader| loader.abandon()).collect();
        for &class in &dead_classes {
            class.state.object.set(Ref::NULL);
            fingerprint::forget(class);
            vm().code.forget(class);
            vm().stats.classes_unloaded.add(class.source().is_some().into());
        }
        if !dead.is_empty() {
            let live = self.all_loaders();
            for loader in &live {
                loader.constraints.sweep();
            }
            itable::sweep(&dead_classes, live.into_iter().flat_map(Loader::defined_classes));
        }
        dead
    }
}

impl Reclaimer {
    pub fn total_weight(&self) -> usize {
        self.weight.load(Relaxed) + self.immortal_weight.load(Relaxed)
    }

    pub(super) fn add_immortal_weight(&self, weight: usize) {
        self.immortal_weight.fetch_add(weight, Relaxed);
    }

    pub(super) fn add_weight(&self, weight: usize) {
        self.weight.fetch_add(weight, Relaxed);
    }

    /// Class objects are small beside their metadata, so the heap alone would ask for a major collection far too late.
    pub fn wants_collection(&self) -> bool {
        let live = self.live_weight.load(Relaxed);
        self.weight.load(Relaxed) > live + LEAST_ROOM.max(live).max(self.live_heap.load(Relaxed) / HEAP_SHARE)
    }

    /// Call after each major collection, once nothing leads to the `dead` any more.
    pub fn retire(&self, dead: Vec<&'static Loader>) {
        let live: usize = vm().classes.loaders.lock().iter().map(|loader| loader.arena.weight()).sum();
        self.weight.store(live, Relaxed);
        self.live_weight.store(live, Relaxed);
        if !dead.is_empty() {
            let State { epoch, limbo, .. } = &mut *self.state.lock();
            limbo.push_back((*epoch, dead));
            *epoch += 1;
        }
    }

    /// Ends each collection: frees the loaders that no guard covers.
    pub fn free_expired(&self, live_heap: usize) {
        self.live_heap.store(live_heap, Relaxed);
        let expired: Vec<&'static Loader> = {
            let State { guards, limbo, .. } = &mut *self.state.lock();
            let count = limbo.partition_point(|batch| guards.first().is_none_or(|&oldest| batch.0 < oldest));
            limbo.drain(..count).flat_map(|batch| batch.1).collect()
        };
        for loader in &expired {
            vm().classes.entries.give_back(loader.arena.take_ids().into_iter().flatten());
        }
        let weight: usize = expired.iter().map(|loader| loader.arena.weight()).sum();
        for loader in expired.into_iter().filter(|loader| !loader.is_immortal()) {
            // SAFETY: `Loader::of` has kept it. No table or id leads to it, and every guard is younger than that.
            drop(unsafe { mortal::take(loader) });
            vm().stats.loaders_freed.add(1);
        }
        if weight >= MUCH_FREED {
            vm().hooks.library.give_back_memory();
        }
    }
}
