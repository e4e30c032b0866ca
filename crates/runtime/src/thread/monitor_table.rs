//! All the monitors. Collections take back the idle ones.

use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use grimsey_heap::{Collection, Ref, Slot, Tracer};

use super::lock_ids::LockIds;
use super::lock_word::unlocked;
use super::monitor::Monitor;
use crate::sync::{Condvar, Mutex};
use crate::{Global, Obj};

const FIRST_INDEX: u32 = 32;
/// Of the busy monitors of old objects, a minor collection looks at so many again.
const RETRIED: usize = 128;

/// Block N has the monitors whose indices have N as their highest bit. Its entry is where index zero would be, so finding a
/// monitor is a load and an addition. Blocks are never freed.
pub(crate) static BLOCKS: [AtomicPtr<Monitor>; 32] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 32];

#[derive(Default)]
pub(crate) struct Monitors {
    indices: Mutex<Indices>,
    pub lock_ids: LockIds,
    pub unblocked: Unblocked,
}

#[derive(Default)]
struct Indices {
    used: Vec<u32>,
    /// Those of old objects that a collection has found busy. Only a major one looks at them again, since each of a million
    /// parked threads may have one.
    lasting: Vec<u32>,
    free: Vec<u32>,
}

impl Indices {
    /// For when none is free.
    fn make_monitor(&mut self) -> u32 {
        let index = FIRST_INDEX + (self.used.len() + self.lasting.len()) as u32;
        if index.is_power_of_two() {
            let block = Box::leak(Box::<[Monitor]>::new_uninit_slice(index as usize)).as_mut_ptr().cast::<Monitor>();
            BLOCKS[index.ilog2() as usize].store(block.wrapping_sub(index as usize), Relaxed);
        }
        // SAFETY: the block has room for this index, which nothing has had yet.
        unsafe { place_of(index).write(Monitor::new()) };
        index
    }
}

#[inline]
fn place_of(index: u32) -> *mut Monitor {
    BLOCKS[index.ilog2() as usize].load(Relaxed).wrapping_add(index as usize)
}

impl Monitor {
    /// The index comes from a lock word, or from this table.
    #[inline]
    pub(super) fn at(index: u32) -> &'static Monitor {
        // SAFETY: a monitor is made before its index is given out, and is never freed.
        unsafe { &*place_of(index) }
    }

    /// Follows its object, and returns whether the monitor is free now.
    fn sweep<M>(&self, tracer: &impl Tracer<M>) -> bool {
        let survivor = tracer.survivor(self.object.get()).unwrap_or(Ref::NULL);
        self.object.set(survivor);
        // SAFETY: a survivor can be written to until the collection ends.
        match unsafe { Obj::from_ref(survivor) } {
            _ if self.has_users() => false,
            Some(_) if self.owner() != 0 => false,
            Some(object) => {
                object.lock_word().store(unlocked(self.hash.load(Relaxed)), Relaxed);
                true
            }
            None => true,
        }
    }
}

impl Monitors {
    /// Sets a monitor up, and keeps it if `publish` can put its index into the object.
    pub(super) fn install(
        &self,
        object: Obj,
        hash: u32,
        owner: u32,
        entries: u32,
        publish: impl FnOnce(u32) -> bool,
    ) -> Option<u32> {
        let mut indices = self.indices.lock();
        let index = indices.free.pop().unwrap_or_else(|| indices.make_monitor());
        let monitor = Monitor::at(index);
        monitor.object.set(object.to_ref());
        monitor.hash.store(hash, Relaxed);
        monitor.owner.store(owner, Relaxed);
        monitor.entries.store(entries, Relaxed);
        monitor.thin_owner.store(owner, Relaxed);
        let is_published = publish(index);
        if is_published { &mut indices.used } else { &mut indices.free }.push(index);
        is_published.then_some(index)
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Slot)) {
        let indices = self.indices.lock();
        for &index in indices.used.iter().chain(&indices.lasting) {
            visit(&Monitor::at(index).object);
        }
    }

    /// Frees the monitors that are idle or whose objects are dead.
    pub fn sweep<M>(&self, tracer: &impl Tracer<M>, kind: Collection, first_young: Ref) {
        let Indices { used, lasting, free } = &mut *self.indices.lock();
        if kind == Collection::Major {
            used.append(lasting);
        }
        free.extend(used.extract_if(.., |&mut index| Monitor::at(index).sweep(tracer)));
        // A major collection leaves every object old.
        let is_old = |index| kind == Collection::Major || Monitor::at(index).object.get() < first_young;
        lasting.extend(used.extract_if(RETRIED.min(used.len()).., |&mut index| is_old(index)));
    }
}

/// The virtual threads that should try for their monitors again, until a thread of the JDK's schedules them.
#[derive(Default)]
pub(crate) struct Unblocked {
    threads: Mutex<Vec<Global>>,
    has_any: Condvar,
}

impl Unblocked {
    pub fn add(&self, thread: Global) {
        self.threads.lock().push(thread);
        self.has_any.notify_one();
    }

    pub fn take_last_if(&self, test: impl FnOnce(&mut Global) -> bool) -> Option<Global> {
        self.threads.lock().pop_if(test)
    }

    /// Waits for at least one.
    pub fn take(&self) -> Vec<Global> {
        let mut threads = self.threads.lock();
        self.has_any.wait_while(&mut threads, |threads| threads.is_empty());
        std::mem::take(&mut threads)
    }
}
