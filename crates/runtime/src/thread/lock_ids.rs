//! Who owns a lock.
//!
//! Each platform thread has an id. A virtual thread borrows one from its carrier while it runs, and takes it along only if it
//! unmounts while it holds a lock. So there can be far more virtual threads than a lock word has ids.

use std::sync::atomic::{AtomicU32, Ordering::*, fence};

use foldhash::HashSet;

use super::lock_word::{LAST_OWNER, lock_id};
use crate::sync::Mutex;
use crate::{ThreadState, vm};

#[derive(Clone, Copy, Default)]
pub(crate) struct LockOwner {
    /// The lock word of an object that it has locked once.
    pub id: u32,
    /// Its entries of all locks.
    pub held: u32,
}

/// The id under which a thread runs. Others read it to find a lock's owner.
#[repr(transparent)]
pub(crate) struct CurrentId(AtomicU32);

impl CurrentId {
    pub fn new(id: u32) -> CurrentId {
        CurrentId(AtomicU32::new(id))
    }

    #[inline]
    pub fn get(&self) -> u32 {
        self.0.load(Acquire)
    }
}

#[derive(Default)]
pub(crate) struct LockIds {
    made: AtomicU32,
    /// How many were in use when that was last counted.
    counted: AtomicU32,
    free: Mutex<Vec<u32>>,
}

impl LockIds {
    /// One that no thread has had.
    pub fn fresh(&self) -> Option<u32> {
        let made = self.made.fetch_update(Relaxed, Relaxed, |made| (made < LAST_OWNER).then_some(made + 1));
        Some(lock_id(made.ok()? + 1))
    }

    /// Whether over half of those that were left at the last count have gone.
    pub fn run_short(&self) -> bool {
        let (made, most) = (self.made.load(Relaxed), self.counted.load(Relaxed).midpoint(LAST_OWNER));
        made > most && made - self.free.lock().len() as u32 > most
    }

    /// Frees all the others. The world must be stopped, but a thread may attach meanwhile.
    pub fn keep_only(&self, find_used: impl FnOnce() -> HashSet<u32>) {
        let (made, used) = (self.made.load(Relaxed), find_used());
        let free: Vec<u32> = (1..=made).map(lock_id).filter(|id| !used.contains(id)).collect();
        self.counted.store(made - free.len() as u32, Relaxed);
        *self.free.lock() = free;
    }

    fn take(&self) -> Option<u32> {
        self.free.lock().pop().or_else(|| self.fresh())
    }
}

impl ThreadState {
    #[inline]
    pub(crate) fn lock_owner(&self) -> LockOwner {
        LockOwner { id: self.lock_id.get(), held: self.locks_held.get() }
    }

    /// All that it has, and perhaps zero.
    pub(crate) fn lock_ids(&self) -> impl Iterator<Item = u32> {
        self.mounts().map(|mount| mount.outer_lock_id()).chain([self.lock_id.get(), self.spare_lock_id.get()])
    }

    /// Makes sure that there is an id for the next virtual thread. Fails if all are in use.
    #[inline]
    pub(crate) fn stock_lock_id(&self) -> bool {
        if self.spare_lock_id.get() == 0 {
            self.spare_lock_id.set(vm().monitors.lock_ids.take().unwrap_or(0));
        }
        self.spare_lock_id.get() != 0
    }

    /// For a virtual thread that mounts, with what it has taken along.
    #[inline]
    pub(crate) fn become_lock_owner(&self, owner: LockOwner) -> bool {
        if owner.held == 0 && !self.stock_lock_id() {
            return false;
        }
        self.run_as(if owner.held == 0 { LockOwner { id: self.spare_lock_id.take(), held: 0 } } else { owner });
        true
    }

    #[inline]
    fn run_as(&self, owner: LockOwner) {
        self.lock_id.0.store(owner.id, Release);
        self.locks_held.set(owner.held);
        // Either a handshake finds this thread, or this one sees what came before that. A first entry is a fence too.
        if owner.held != 0 {
            fence(SeqCst);
        }
    }

    /// For a virtual thread that unmounts. Returns what it takes along.
    #[inline]
    pub(crate) fn restore_lock_owner(&self, carrier: LockOwner) -> LockOwner {
        let owner = self.lock_owner();
        self.run_as(carrier);
        if owner.held != 0 {
            return owner;
        }
        if let spare @ 1.. = self.spare_lock_id.replace(owner.id) {
            vm().monitors.lock_ids.free.lock().push(spare);
        }
        LockOwner::default()
    }
}
