//! Monitors, for objects that are contended, waited on, or both locked and hashed.
//!
//! A platform thread that is blocked sleeps on the word `contended`. A virtual thread that has [unmounted](crate::continuation)
//! is in a queue. Whoever releases a contended monitor wakes one of each kind, and whoever has been woken takes it, or goes on
//! waiting for it, as contended. So no thread is forgotten.
//!
//! A release has no fence between its store and its look at `contended`, so it can miss a thread that sets that within a
//! few nanoseconds. A platform thread therefore sleeps for a limited time, and a virtual one [shakes hands](super::handshake) first.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*, compiler_fence};
use std::time::Duration;

use grimsey_heap::{Ref, Slot};
use grimsey_os::futex;

use super::parker::NOTIFIED;
use crate::sync::{Mutex, rank};
use crate::{Global, Status, Thread, ThreadState, vm};

/// Longer than a tick of the kernel's, so that it need not set a timer. Each further sleep is `SLEEP_GROWTH` times as long.
const FIRST_SLEEP: Duration = Duration::from_millis(10);
const SLEEP_GROWTH: u32 = 8;
/// So many spins give a release that has missed the mark time to show.
const SPINS_AFTER_MARK: u32 = 32;

/// What an entry and an exit use is in its first cache line.
#[repr(C, align(64))]
pub(crate) struct Monitor {
    pub owner: AtomicU32,
    /// The owner's entries after its first.
    pub entries: AtomicU32,
    /// One while a thread may be blocked.
    pub contended: AtomicU32,
    /// While it is [provisional](super::lock_word), the thread that may write over it. Otherwise zero.
    pub(super) thin_owner: AtomicU32,
    pub(super) hash: AtomicU32,
    /// The threads that are blocked on it or waiting in it.
    users: AtomicU32,
    /// The platform threads that are blocked on it.
    sleepers: AtomicU32,
    /// Weak.
    pub object: Slot,
    /// Whether `waiters.notified` has any. Only the owner uses it.
    pub owes_wakes: AtomicBool,
    waiters: Mutex<Waiters, rank::Waiters>,
}

/// A thread's place in a monitor's queues. Earlier ones are lower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(NonZeroU64);

/// Whichever queue has a virtual thread's handle owns that.
struct Waiters {
    tickets: u64,
    waiting: BTreeMap<Ticket, Waiter>,
    /// These are woken once the monitor is released: any sooner, they would only find it taken and sleep again.
    notified: Vec<&'static ThreadState>,
    /// The virtual threads that want the monitor.
    blocked: BTreeMap<Ticket, Global>,
}

enum Waiter {
    Platform(&'static ThreadState),
    Virtual(Global),
}

impl Waiters {
    fn next_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(NonZeroU64::MIN.saturating_add(self.tickets))
    }
}

impl Monitor {
    pub(super) const fn new() -> Monitor {
        let waiters = Waiters { tickets: 0, waiting: BTreeMap::new(), notified: Vec::new(), blocked: BTreeMap::new() };
        Monitor {
            owner: AtomicU32::new(0),
            entries: AtomicU32::new(0),
            contended: AtomicU32::new(0),
            thin_owner: AtomicU32::new(0),
            hash: AtomicU32::new(0),
            users: AtomicU32::new(0),
            sleepers: AtomicU32::new(0),
            object: Slot::new(Ref::NULL),
            owes_wakes: AtomicBool::new(false),
            waiters: Mutex::new(waiters),
        }
    }

    #[inline]
    pub fn owner(&self) -> u32 {
        self.owner.load(Relaxed)
    }

    pub fn hash_or(&self, fresh: u32) -> u32 {
        self.hash.compare_exchange(0, fresh, Relaxed, Relaxed).map_or_else(|hash| hash, |_| fresh)
    }

    /// No collection takes back a monitor that has users.
    pub fn add_user(&self) {
        self.users.fetch_add(1, Relaxed);
    }

    pub fn remove_user(&self) {
        self.users.fetch_sub(1, Relaxed);
    }

    pub(super) fn has_users(&self) -> bool {
        self.users.load(Relaxed) != 0
    }

    #[inline]
    pub fn try_acquire(&self, lock_id: u32) -> bool {
        match self.owner() {
            0 => self.owner.compare_exchange(0, lock_id, SeqCst, Relaxed).is_ok(),
            owner if owner == lock_id => {
                self.entries.store(self.entries.load(Relaxed) + 1, Relaxed);
                true
            }
            _ => false,
        }
    }

    /// Tries for a moment.
    pub fn spin(&self, thread: &ThreadState) -> bool {
        let attempt = || self.try_acquire(thread.lock_id.get());
        attempt() || thread.spinner.for_lock(std::ptr::from_ref(self).addr(), attempt)
    }

    /// Sleeps until the monitor can be taken, and leaves it marked as contended.
    fn sleep_and_take(&self, thread: &ThreadState) {
        let take = || self.try_acquire(thread.lock_id.get());
        let mut timeout = FIRST_SLEEP;
        loop {
            self.contended.store(1, SeqCst);
            if (0..SPINS_AFTER_MARK).any(|_| {
                std::hint::spin_loop();
                take()
            }) {
                break;
            }
            futex::wait(&self.contended, 1, Some(timeout));
            // To mark it again at once would cost an owner that keeps coming back a system call each time.
            if self.contended.load(Relaxed) != 0 {
                timeout = timeout.saturating_mul(SLEEP_GROWTH);
            } else if self.spin(thread) {
                break;
            } else {
                timeout = FIRST_SLEEP;
            }
        }
        self.contended.store(1, Relaxed);
    }

    /// Blocks the platform thread, which is not the owner.
    pub fn acquire(&'static self, t: &mut Thread) {
        let state = t.state();
        self.add_user();
        t.set_status(Status::Blocked);
        t.record.monitor.set(Some(self));
        t.record.blocks.begin();
        self.sleepers.fetch_add(1, SeqCst);
        loop {
            t.stopped(|| self.sleep_and_take(state));
            // A debugger may go on to run code that needs the monitor.
            if !t.is_suspended() {
                break;
            }
            self.vacate();
            t.obey_suspension();
        }
        self.sleepers.fetch_sub(1, Relaxed);
        t.record.blocks.end();
        t.record.monitor.set(None);
        t.set_status(Status::Runnable);
        self.remove_user();
    }

    /// Takes the monitor for the virtual thread, with so many further entries; or else puts that in the queue, at the place
    /// that it has had before, and gives the place.
    pub fn acquire_or_queue(&self, t: &Thread, ticket: Option<Ticket>, entries: u32) -> Result<(), Ticket> {
        let globals = &vm().collector.globals;
        while !self.try_acquire(t.lock_id.get()) {
            self.contended.store(1, SeqCst);
            let owner = self.owner.load(SeqCst);
            if owner == 0 {
                continue;
            }
            t.shake_hands_with(owner);
            let mut waiters = self.waiters.lock();
            // Whoever clears the mark looks at the queue afterwards.
            if self.owner() != 0 && self.contended.load(SeqCst) != 0 {
                let ticket = ticket.unwrap_or_else(|| waiters.next_ticket());
                waiters.blocked.entry(ticket).or_insert_with(|| globals.add(t, t.current()));
                return Err(ticket);
            }
        }
        self.contended.store(1, Relaxed);
        let mut waiters = self.waiters.lock();
        if let Some(thread) = ticket.and_then(|ticket| waiters.blocked.remove(&ticket)) {
            globals.remove(thread);
        }
        self.entries.store(entries, Relaxed);
        Ok(())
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
        self.owner.store(0, Release);
        compiler_fence(SeqCst);
        if self.contended.load(Relaxed) != 0 {
            self.wake_successors();
        }
    }

    #[inline(never)]
    fn wake_successors(&self) {
        if self.contended.swap(0, SeqCst) == 0 {
            return;
        }
        if self.sleepers.load(SeqCst) != 0 {
            futex::wake_one(&self.contended);
        }
        let first = self.waiters.lock().blocked.pop_first();
        if let Some((_, thread)) = first {
            vm().monitors.unblocked.add(thread);
        }
    }

    #[cold]
    fn vacate_and_wake(&self) {
        self.owes_wakes.store(false, Relaxed);
        let notified = std::mem::take(&mut self.waiters.lock().notified);
        self.vacate();
        for waiter in notified {
            waiter.parker.raise(0);
        }
    }

    /// Puts the owner in the wait set, and gives the monitor up. Returns its place, and its further entries.
    fn start_wait(&self, t: &Thread, waiter: Waiter) -> (Ticket, u32) {
        let mut waiters = self.waiters.lock();
        let ticket = waiters.next_ticket();
        waiters.waiting.insert(ticket, waiter);
        drop(waiters);
        let entries = self.entries.swap(0, Relaxed);
        self.release(t.lock_id.get());
        (ticket, entries)
    }

    pub fn start_virtual_wait(&self, t: &Thread) -> (Ticket, u32) {
        self.start_wait(t, Waiter::Virtual(vm().collector.globals.add(t, t.current())))
    }

    /// Returns false if the thread has been notified already.
    pub fn cancel_wait(&self, ticket: Ticket) -> bool {
        let waiter = self.waiters.lock().waiting.remove(&ticket);
        if let Some(Waiter::Virtual(thread)) = waiter {
            vm().collector.globals.remove(thread);
        }
        waiter.is_some()
    }

    /// Blocks the platform thread. Returns whether it was notified.
    pub fn wait(&'static self, t: &mut Thread, timeout: Option<Duration>) -> bool {
        t.parker.take(NOTIFIED);
        self.add_user();
        let (ticket, entries) = self.start_wait(t, Waiter::Platform(t.state()));
        t.record.monitor.set(Some(self));
        t.block(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting }, timeout, NOTIFIED);
        t.obey_suspension();
        if !self.spin(t) {
            self.acquire(t);
        }
        t.record.monitor.set(None);
        // A notifier may have called it blocked at any time until now.
        t.set_status(Status::Runnable);
        self.entries.store(entries, Relaxed);
        self.remove_user();
        !self.cancel_wait(ticket)
    }

    pub fn notify(&self, t: &Thread, count: usize) {
        let Waiters { waiting, notified, blocked, .. } = &mut *self.waiters.lock();
        for (ticket, waiter) in std::iter::from_fn(|| waiting.pop_first()).take(count) {
            match waiter {
                Waiter::Platform(waiter) => {
                    waiter.parker.set(NOTIFIED);
                    t.set_status_of(waiter, Status::Blocked);
                    notified.push(waiter);
                    self.owes_wakes.store(true, Relaxed);
                }
                Waiter::Virtual(thread) => {
                    t.mark_notified(thread.handle());
                    blocked.insert(ticket, thread);
                    self.contended.store(1, Relaxed);
                }
            }
        }
    }
}
