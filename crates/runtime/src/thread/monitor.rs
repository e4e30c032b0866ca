//! Monitors, for objects that are contended, waited on, or both locked and hashed. Collections reclaim idle ones.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use std::time::Duration;

use grimsey_heap::{Ref, Slot, Tracer};
use grimsey_os::futex;

use super::lock_word::{SPINS, unlocked};
use crate::sync::{Mutex, rank};
use crate::{Obj, Status, Thread, ThreadState, vm};

/// Set beside the owner's lock id while a thread may be asleep on the word.
pub(crate) const CONTENDED: u32 = 1;

/// So many monitors are in a plain array, where finding one is an addition. Few programs have more at once.
pub(crate) const NEAR: usize = 128;

pub(crate) static NEAR_MONITORS: [Monitor; NEAR] = [const { Monitor::new() }; NEAR];

#[repr(align(64))]
pub(crate) struct Monitor {
    pub owner: AtomicU32,
    /// The owner's entries after its first.
    pub entries: AtomicU32,
    hash: AtomicU32,
    /// The threads that are blocked on it or waiting in it.
    users: AtomicU32,
    /// Weak.
    pub object: Slot,
    /// Whether `waiters.notified` has any. Only the owner uses it.
    pub owes_wakes: AtomicBool,
    waiters: Mutex<Waiters, rank::Waiters>,
}

struct Waiters {
    waiting: VecDeque<&'static ThreadState>,
    /// These are woken once the monitor is released: any sooner, they would only find it taken and sleep again.
    notified: Vec<&'static ThreadState>,
}

impl Monitor {
    const fn new() -> Monitor {
        Monitor {
            owner: AtomicU32::new(0),
            entries: AtomicU32::new(0),
            hash: AtomicU32::new(0),
            users: AtomicU32::new(0),
            object: Slot::new(Ref::NULL),
            owes_wakes: AtomicBool::new(false),
            waiters: Mutex::new(Waiters { waiting: VecDeque::new(), notified: Vec::new() }),
        }
    }

    #[inline]
    pub fn at(index: u32) -> &'static Monitor {
        NEAR_MONITORS.get(index as usize).unwrap_or_else(|| Monitor::far(index))
    }

    #[inline(never)]
    fn far(index: u32) -> &'static Monitor {
        &vm().monitors.far[index as usize - NEAR]
    }

    #[inline]
    pub fn owner(&self) -> u32 {
        self.owner.load(Relaxed) & !CONTENDED
    }

    pub fn hash_or(&self, fresh: u32) -> u32 {
        self.hash.compare_exchange(0, fresh, Relaxed, Relaxed).map_or_else(|hash| hash, |_| fresh)
    }

    #[inline]
    pub fn try_acquire(&self, lock_id: u32) -> bool {
        match self.owner() {
            0 => self.owner.compare_exchange(0, lock_id, Acquire, Relaxed).is_ok(),
            owner if owner == lock_id => {
                self.entries.store(self.entries.load(Relaxed) + 1, Relaxed);
                true
            }
            _ => false,
        }
    }

    pub fn acquire(&'static self, t: &mut Thread) {
        let lock_id = t.lock_id;
        for _ in 0..SPINS {
            if self.try_acquire(lock_id) {
                return;
            }
            std::hint::spin_loop();
        }
        self.users.fetch_add(1, Relaxed);
        t.set_status(Status::Blocked);
        t.record.monitor.set(Some(self));
        t.record.blocks.update(|count| count + 1);
        // Whoever has slept takes the lock as contended, since others may still sleep.
        let contend = |word: u32| Some(if word == 0 { lock_id } else { word } | CONTENDED);
        t.stopped(|| {
            while let Ok(word @ 1..) = self.owner.fetch_update(Acquire, Relaxed, contend) {
                futex::wait(&self.owner, word | CONTENDED);
            }
        });
        t.record.monitor.set(None);
        t.set_status(Status::Runnable);
        self.users.fetch_sub(1, Relaxed);
    }

    #[inline]
    pub fn release(&self, lock_id: u32) -> bool {
        if self.owner() != lock_id {
            return false;
        }
        match self.entries.load(Relaxed) {
            0 if self.owes_wakes.load(Relaxed) => self.vacate_and_wake(),
            0 => self.vacate(),
            entries => self.entries.store(entries - 1, Relaxed),
        }
        true
    }

    #[inline]
    fn vacate(&self) {
        if self.owner.swap(0, Release) & CONTENDED != 0 {
            futex::wake_one(&self.owner);
        }
    }

    #[cold]
    fn vacate_and_wake(&self) {
        self.owes_wakes.store(false, Relaxed);
        let notified = std::mem::take(&mut self.waiters.lock().notified);
        self.vacate();
        for waiter in notified {
            waiter.parker.wake();
        }
    }

    /// Returns whether the thread was notified.
    pub fn wait(&'static self, t: &mut Thread, timeout: Option<Duration>) -> bool {
        t.parker.change(|flags| flags.notified = false);
        self.waiters.lock().waiting.push_back(t.state());
        self.users.fetch_add(1, Relaxed);
        let entries = self.entries.swap(0, Relaxed);
        self.release(t.lock_id);
        t.record.monitor.set(Some(self));
        t.block(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting }, timeout, |flags| {
            flags.notified
        });
        self.acquire(t);
        t.record.monitor.set(None);
        // A notifier may have called it blocked at any time until now.
        t.set_status(Status::Runnable);
        self.entries.store(entries, Relaxed);
        self.users.fetch_sub(1, Relaxed);
        let waiters = &mut self.waiters.lock().waiting;
        let position = waiters.iter().position(|waiter| std::ptr::eq(*waiter, t.state()));
        position.and_then(|position| waiters.remove(position)).is_none()
    }

    pub fn notify(&self, t: &Thread, count: usize) {
        let Waiters { waiting, notified } = &mut *self.waiters.lock();
        for waiter in waiting.drain(..count.min(waiting.len())) {
            waiter.parker.change(|flags| flags.notified = true);
            t.set_status_of(waiter, Status::Blocked);
            notified.push(waiter);
            self.owes_wakes.store(true, Relaxed);
        }
    }
}

#[derive(Default)]
pub(crate) struct Monitors {
    far: boxcar::Vec<Monitor>,
    indices: Mutex<Indices>,
}

#[derive(Default)]
struct Indices {
    used: Vec<u32>,
    free: Vec<u32>,
}

impl Monitors {
    /// Sets a monitor up, and keeps it if `publish` can put its index into the object.
    pub(crate) fn install(&self, object: Obj, hash: u32, owner: u32, entries: u32, publish: impl FnOnce(u32) -> bool) {
        let mut indices = self.indices.lock();
        let index = indices.free.pop().unwrap_or_else(|| match indices.used.len() {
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
        for &index in &self.indices.lock().used {
            visit(&Monitor::at(index).object);
        }
    }

    /// Frees the monitors that are idle or whose objects are dead.
    pub fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        let Indices { used, free } = &mut *self.indices.lock();
        free.extend(used.extract_if(.., |&mut index| {
            let monitor = Monitor::at(index);
            // SAFETY: a survivor can be written to until the collection ends.
            let survivor = tracer.survivor(monitor.object.get()).and_then(|object| unsafe { Obj::from_ref(object) });
            let Some(object) = survivor else { return true };
            monitor.object.set(object.to_ref());
            let is_idle = monitor.owner() == 0 && monitor.users.load(Relaxed) == 0;
            if is_idle {
                object.lock_word().store(unlocked(monitor.hash.load(Relaxed)), Relaxed);
            }
            is_idle
        }));
    }
}
