//! Call cells: for each virtual or interface call in compiled code, a predicted class and the method that it selects.
//!
//! Code loads the cell once, and calls the method if the receiver's class matches; otherwise a stub uses the vtable or
//! the interface table. A cell is filled at its first miss. If it keeps missing, a new prediction waits in a bounded
//! queue for the next safepoint, which it never forces.

use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::*};

use grimsey_heap::{Ref, Slot, Tracer};

use crate::code::{Code, InlineCache};
use crate::sync::Mutex;
use crate::{Call, Class, Dispatch, Method, MethodId, Obj, Result, Thread, vm};

const QUEUE_CAPACITY: usize = 256;
/// The misses before a cell's first change. Each change makes it eight times as patient, so a polymorphic site settles.
const FIRST_PATIENCE: u32 = 1 << 9;
const MAX_CHANGES: u32 = 4;

#[repr(C)]
pub struct CallCell {
    /// The predicted class in the low half and the method's id in the high half, or zero.
    word: AtomicU64,
    pub(crate) cache: &'static InlineCache,
    /// The offset of the vtable entry, or the id of the interface method.
    pub(crate) selector: u32,
    /// The stub counts misses down to one, and then calls [`CallCell::miss`]. At zero it does not count.
    pub(crate) patience: AtomicU32,
    /// Counting code adds each call, and the stub takes each miss away again.
    pub(crate) hits: AtomicI32,
    changes: AtomicU32,
    callee: MethodId,
}

impl CallCell {
    pub(crate) fn new(call: &Call, cache: &'static InlineCache) -> CallCell {
        let selector = if let Dispatch::Virtual(offset) = call.dispatch { offset } else { call.method.id.0 };
        CallCell {
            word: AtomicU64::new(0),
            cache,
            selector,
            patience: AtomicU32::new(1),
            hits: AtomicI32::new(0),
            changes: AtomicU32::new(0),
            callee: call.method.id,
        }
    }

    /// The predicted class and its method, read as one.
    pub fn prediction(&self, _: &Thread) -> Option<(&'static Class, &'static Method)> {
        let word = self.word.load(Relaxed);
        // SAFETY: the collector keeps the class up to date, and cannot run while the thread is borrowed.
        let class = unsafe { Obj::from_ref(Ref(word as u32)) }?;
        Some((class.as_class(), MethodId((word >> 32) as u32).method()))
    }

    /// Records the receiver's class, and returns the method that it selects. Collects only in order to throw.
    pub(crate) fn miss(&'static self, t: &mut Thread, receiver: &'static Class) -> Result<&'static Method> {
        let code = vm().code.at(t.anchor.get().pc).expect("only compiled code has cells");
        self.cache.record(code.method().holder, receiver.object(t));
        let target = receiver.select(t, self.callee.method())?;
        let fill =
            || self.word.compare_exchange(0, pack(receiver.state.object.get(), target.id), Relaxed, Relaxed).is_ok();
        if self.word.load(Relaxed) == 0 && code.method().holder.write_held(fill) {
            self.renew_patience();
        } else if self.patience.compare_exchange(1, 0, Relaxed, Relaxed).is_ok() {
            let patch = Patch {
                code,
                cell: self,
                class: Slot::new(receiver.state.object.get()),
                serial: receiver.serial,
                target: target.id,
            };
            if !vm().code.patches.offer(patch) {
                self.renew_patience();
            }
        }
        Ok(target)
    }

    /// Adds the hits so far to the inline cache's count for the predicted class. The caller is a mutator.
    pub(crate) fn hand_over_hits(&self) {
        self.cache.add_calls(self.class_slot().get(), self.hits.swap(0, Relaxed).max(0) as u32);
    }

    fn renew_patience(&self) {
        let changes = self.changes.load(Relaxed);
        self.patience.store(if changes < MAX_CHANGES { FIRST_PATIENCE << (3 * changes) } else { 0 }, Relaxed);
    }

    /// For the collector, which changes the class's half alone while no code runs.
    pub(crate) fn class_slot(&self) -> &Slot {
        // SAFETY: the low half of an aligned word, on a little-endian machine.
        unsafe { Slot::at(self.word.as_ptr() as usize) }
    }

    pub(crate) fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        if tracer.survivor(self.class_slot().get()).is_none() {
            self.word.store(0, Relaxed);
            self.patience.store(1, Relaxed);
        }
    }
}

fn pack(class: Ref, target: MethodId) -> u64 {
    u64::from(target.0) << 32 | u64::from(class.0)
}

struct Patch {
    code: &'static Code,
    cell: &'static CallCell,
    class: Slot,
    serial: u64,
    target: MethodId,
}

#[derive(Default)]
pub(crate) struct PatchQueue(Mutex<Vec<Patch>>);

impl PatchQueue {
    fn offer(&self, patch: Patch) -> bool {
        let mut patches = self.0.lock();
        let has_room = patches.len() < QUEUE_CAPACITY;
        if has_room {
            patches.push(patch);
        }
        has_room
    }

    pub fn len(&self) -> usize {
        self.0.lock().len()
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Slot)) {
        for patch in self.0.lock().iter() {
            visit(&patch.class);
        }
    }

    pub fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        for patch in self.0.lock().iter() {
            patch.class.set(tracer.survivor(patch.class.get()).unwrap_or(Ref::NULL));
        }
    }

    pub fn apply(&self) {
        for Patch { code, cell, class, serial, target } in self.0.lock().drain(..) {
            // SAFETY: the collector has kept the slot up to date, and the world is stopped.
            let is_same_class =
                unsafe { Obj::from_ref(class.get()) }.is_some_and(|class| class.as_class().serial == serial);
            if is_same_class && !code.is_retired() && !code.method().holder.is_unloaded() {
                cell.hand_over_hits();
                code.method().holder.write_held(|| cell.word.store(pack(class.get(), target), Relaxed));
                vm().stats.cell_patches.add(1);
            }
            cell.changes.fetch_add(1, Relaxed);
            cell.renew_patience();
        }
    }
}
