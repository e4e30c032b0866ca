//! Global handles: slots that belong to no scope, and last until they are removed.

use std::collections::VecDeque;

use grimsey_heap::{Ref, Slot, Tracer};

use crate::sync::Mutex;
use crate::{Global, Handle, Thread};

const BLOCK: usize = 1024;

/// In a debug build, what a slot holds from its removal to its next use. No object is at that address.
pub(crate) const REMOVED: Ref = Ref(1);

#[derive(Default)]
pub struct Globals(Mutex<Table>);

#[derive(Default)]
struct Table {
    blocks: Vec<&'static [Slot]>,
    free: VecDeque<&'static Slot>,
    /// The slots that may hold young objects, which are all that a minor collection looks at.
    recent: Vec<&'static Slot>,
}

#[inline(always)]
fn is_removed(slot: &Slot) -> bool {
    cfg!(debug_assertions) && slot.get() == REMOVED
}

impl Globals {
    /// A handle to the same object, until it is removed. Null stays null.
    pub fn add(&self, _: &Thread, object: Handle) -> Global {
        if object.is_null() {
            return Global::NULL;
        }
        let mut table = self.0.lock();
        if table.free.is_empty() {
            let block: &'static [Slot] = Box::leak((0..BLOCK).map(|_| Slot::default()).collect::<Box<[_]>>());
            table.blocks.push(block);
            table.free.extend(block.iter().rev());
        }
        let slot = table.free.pop_back().expect("a block has just been added");
        slot.set(object.to_ref());
        if !table.recent.last().is_some_and(|last| std::ptr::eq(*last, slot)) {
            table.recent.push(slot);
        }
        Global(Some(slot))
    }

    /// Takes null, or a handle that `add` has made. The caller's thread is running.
    pub fn remove(&self, global: Global) {
        let Some(slot) = global.0 else { return };
        if cfg!(debug_assertions) {
            assert!(slot.get() != REMOVED, "a global handle is removed twice");
            slot.set(REMOVED);
            // The longer it stays free, the more stale uses are caught.
            self.0.lock().free.push_front(slot);
        } else {
            slot.set(Ref::NULL);
            self.0.lock().free.push_back(slot);
        }
    }

    pub fn contains(&self, handle: Handle) -> bool {
        let address = handle.address() as *const Slot;
        self.0.lock().blocks.iter().any(|block| block.as_ptr_range().contains(&address))
    }

    pub(super) fn visit_recent(&self, visit: &mut impl FnMut(&Slot)) {
        for slot in self.0.lock().recent.iter().filter(|slot| !is_removed(slot)) {
            visit(slot);
        }
    }

    pub(super) fn visit_all(&self, visit: &mut impl FnMut(&Slot)) {
        for &block in &self.0.lock().blocks {
            for slot in block.iter().filter(|slot| !is_removed(slot)) {
                visit(slot);
            }
        }
    }

    pub(super) fn clear_dead<M>(&self, tracer: &impl Tracer<M>) {
        self.visit_all(&mut |slot| slot.set(tracer.survivor(slot.get()).unwrap_or(Ref::NULL)));
    }

    pub(super) fn forget_promoted(&self, first_young: Ref) {
        self.0.lock().recent.retain(|slot| slot.get() >= first_young);
    }
}
