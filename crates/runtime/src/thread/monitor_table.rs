//! All the monitors. Collections take back the idle ones.

use std::sync::atomic::Ordering::Relaxed;

use grimsey_heap::{Collection, Ref, Slot, Tracer};

use super::lock_ids::LockIds;
use super::lock_word::unlocked;
use super::monitor::Monitor;
use crate::sync::{Condvar, Mutex};
use crate::{Global, Obj, vm};

/// So many monitors are in a plain array, where finding one is an addition. Few programs have more at once.
pub(crate) const NEAR: usize = 128;

pub(crate) static NEAR_MONITORS: [Monitor; NEAR] = [const { Monitor::new() }; NEAR];

#[derive(Default)]
pub(crate) struct Monitors {
    far: boxcar::Vec<Monitor>,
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

impl Monitor {
    #[inline]
    pub fn at(index: u32) -> &'static Monitor {
        NEAR_MONITORS.get(index as usize).unwrap_or_else(|| Monitor::far(index))
    }

    #[inline(never)]
    fn far(index: u32) -> &'static Monitor {
        &vm().monitors.far[index as usize - NEAR]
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
    pub(crate) fn install(&self, object: Obj, hash: u32, owner: u32, entries: u32, publish: impl FnOnce(u32) -> bool) {
        let mut indices = self.indices.lock();
        let index = indices.free.pop().unwrap_or_else(|| match indices.used.len() + indices.lasting.len() {
            index @ ..NEAR => index as u32,
            _ => (NEAR + self.far.push(Monitor::new())) as u32,
        });
        let monitor = Monitor::at(index);
        monitor.object.set(object.to_ref());
        monitor.hash.store(hash, Relaxed);
        monitor.owner.store(owner, Relaxed);
        monitor.entries.store(entries, Relaxed);
        if publish(index) { indices.used.push(index) } else { indices.free.push(index) }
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
        lasting.extend(used.extract_if(.., |&mut index| index as usize >= NEAR && is_old(index)));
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
