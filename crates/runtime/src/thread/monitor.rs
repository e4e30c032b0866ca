//! Monitors, for objects that are contended, waited on, or both locked and hashed. Collections reclaim idle ones.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::*};
use std::time::Duration;

use grimsey_heap::{Slot, Tracer};
use parking_lot::Mutex;

use super::lock_word::{SPINS, unlocked};
use crate::{Obj, Status, Thread, ThreadState};

/// Set beside the owner's lock id while a thread may be asleep on the word.
const CONTENDED: u32 = 1;

#[derive(Default)]
#[repr(align(64))]
pub(super) struct Monitor {
    owner: AtomicU32,
    /// The owner's entries after its first.
    entries: AtomicU32,
    hash: AtomicU32,
    /// The threads that are blocked on it or waiting in it.
    users: AtomicU32,
    /// Weak.
    object: Slot,
    waiters: Mutex<VecDeque<&'static ThreadState>>,
}

impl Monitor {
    pub fn owner(&self) -> u32 {
        self.owner.load(Relaxed) & !CONTENDED
    }

    pub fn hash_or(&self, fresh: u32) -> u32 {
        self.hash.compare_exchange(0, fresh, Relaxed, Relaxed).map_or_else(|hash| hash, |_| fresh)
    }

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

    pub fn acquire(&self, t: &mut Thread) {
        let lock_id = t.lock_id;
        for _ in 0..SPINS {
            if self.try_acquire(lock_id) {
                return;
            }
            std::hint::spin_loop();
        }
        self.users.fetch_add(1, Relaxed);
        t.set_status(Status::Blocked);
        // Whoever has slept takes the lock as contended, since others may still sleep.
        let contend = |word: u32| Some(if word == 0 { lock_id } else { word } | CONTENDED);
        t.stopped(|| {
            while let Ok(word @ 1..) = self.owner.fetch_update(Acquire, Relaxed, contend) {
                futex(&self.owner, libc::FUTEX_WAIT, word | CONTENDED);
            }
        });
        t.set_status(Status::Runnable);
        self.users.fetch_sub(1, Relaxed);
    }

    pub fn release(&self, lock_id: u32) -> bool {
        if self.owner() != lock_id {
            return false;
        }
        match self.entries.load(Relaxed) {
            0 if self.owner.swap(0, Release) & CONTENDED != 0 => futex(&self.owner, libc::FUTEX_WAKE, 1),
            0 => {}
            entries => self.entries.store(entries - 1, Relaxed),
        }
        true
    }

    /// Returns whether the thread was notified.
    pub fn wait(&self, t: &mut Thread, timeout: Option<Duration>) -> bool {
        t.signals.raise(|flags| flags.notified = false);
        self.waiters.lock().push_back(t.state());
        self.users.fetch_add(1, Relaxed);
        let entries = self.entries.swap(0, Relaxed);
        self.release(t.lock_id);
        t.block(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting }, timeout, |flags| {
            flags.notified
        });
        self.acquire(t);
        self.entries.store(entries, Relaxed);
        self.users.fetch_sub(1, Relaxed);
        let mut waiters = self.waiters.lock();
        let position = waiters.iter().position(|waiter| std::ptr::eq(*waiter, t.state()));
        position.and_then(|position| waiters.remove(position)).is_none()
    }

    pub fn notify(&self, count: usize) {
        let mut waiters = self.waiters.lock();
        let count = count.min(waiters.len());
        waiters.drain(..count).for_each(|waiter| waiter.signals.raise(|flags| flags.notified = true));
    }
}

fn futex(word: &AtomicU32, operation: i32, value: u32) {
    // SAFETY: the word is alive and aligned, and a null timeout means none.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG, value, 0usize) };
}

#[derive(Default)]
pub(crate) struct Monitors {
    all: boxcar::Vec<Monitor>,
    indices: Mutex<Indices>,
}

#[derive(Default)]
struct Indices {
    used: Vec<u32>,
    free: Vec<u32>,
}

impl Monitors {
    pub(super) fn get(&self, index: u32) -> &Monitor {
        &self.all[index as usize]
    }

    /// Sets a monitor up, and keeps it if `publish` can put its index into the object.
    pub(super) fn install(&self, object: Obj, hash: u32, owner: u32, entries: u32, publish: impl FnOnce(u32) -> bool) {
        let mut indices = self.indices.lock();
        let index = indices.free.pop().unwrap_or_else(|| self.all.push(Monitor::default()) as u32);
        let monitor = self.get(index);
        monitor.object.set(object.to_ref());
        monitor.hash.store(hash, Relaxed);
        monitor.owner.store(owner, Relaxed);
        monitor.entries.store(entries, Relaxed);
        if publish(index) { indices.used.push(index) } else { indices.free.push(index) }
    }

    pub fn visit(&self, visit: &mut impl FnMut(&Slot)) {
        self.indices.lock().used.iter().for_each(|&index| visit(&self.get(index).object));
    }

    /// Frees the monitors that are idle or whose objects are dead.
    pub fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        let Indices { used, free } = &mut *self.indices.lock();
        free.extend(used.extract_if(.., |&mut index| {
            let monitor = self.get(index);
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
