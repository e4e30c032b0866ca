//! Virtual threads that unmount while they wait for a monitor, or in one.
//!
//! A thread that cannot have a monitor leaves a [`Request`] and returns from Rust, and its stub freezes it. Each time that the
//! JDK runs it again, it tries for the monitor before any frame is thawed. The JDK does the scheduling, the timeouts and the
//! interrupts; the VM tells it through the thread's state why it has unmounted, and through [`Thread::take_unblocked`] when
//! to try again.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::{Blocking, names};
use crate::thread::monitor::{Monitor, Ticket};
use crate::{Global, Handle, Obj, Thread, vm};

/// It counts as a user of the monitor until the thread has that.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub monitor: &'static Monitor,
    phase: Phase,
    /// What the monitor's count of further entries is to be.
    entries: u32,
}

#[derive(Clone, Copy)]
enum Phase {
    /// It has yet to give the monitor up. A timeout of zero is none.
    WantsToWait {
        millis: u64,
    },
    Waiting(Ticket),
    /// With its place in the monitor's queue, once it has had one.
    Entering {
        ticket: Option<Ticket>,
        was_notified: bool,
    },
}

fn blocking() -> &'static Blocking {
    names().blocking.as_ref().expect("the release has virtual threads that unmount for monitors")
}

impl Blocking {
    fn state_of<'t>(&self, thread: Obj<'t>) -> &'t AtomicI32 {
        // SAFETY: the thread has an aligned `int` there, and stays where it is during `'t`.
        unsafe { AtomicI32::from_ptr((thread.address() + self.state.offset()) as *mut i32) }
    }
}

impl Request {
    /// The monitor is in use from now on.
    fn new(monitor: &'static Monitor, phase: Phase) -> Request {
        monitor.add_user();
        Request { monitor, phase, entries: 0 }
    }

    pub fn to_enter(monitor: &'static Monitor) -> Request {
        Request::new(monitor, Phase::Entering { ticket: None, was_notified: false })
    }

    pub fn to_wait(monitor: &'static Monitor, timeout: Option<Duration>) -> Request {
        Request::new(monitor, Phase::WantsToWait { millis: timeout.map_or(0, |time| time.as_millis() as u64) })
    }

    /// For a thread that is pinned after all. Returns whether it was notified.
    pub(super) fn block_carrier(self, t: &mut Thread) -> bool {
        let was_notified = match self.phase {
            Phase::WantsToWait { millis } => self.monitor.wait(t, (millis > 0).then(|| Duration::from_millis(millis))),
            _ => {
                self.monitor.acquire(t);
                t.locks_held.update(|held| held + 1);
                false
            }
        };
        self.monitor.remove_user();
        was_notified
    }

    /// If the thread, which has just been frozen, wants to wait: starts that, and returns true.
    pub(super) fn enqueue(&mut self, t: &Thread) -> bool {
        let Phase::WantsToWait { millis } = self.phase else { return false };
        let (names, thread) = (blocking(), t.current());
        names.is_notified.set(t, thread, 0);
        names.timeout.set(t, thread, millis as i64);
        names.state_of(thread.obj(t)).store(names.waiting[usize::from(millis > 0)], SeqCst);
        let (ticket, entries) = self.monitor.start_virtual_wait(t);
        (self.phase, self.entries) = (Phase::Waiting(ticket), entries);
        t.locks_held.update(|held| held - 1 - entries);
        true
    }

    /// Takes the monitor, and gives whether the thread was notified; or else queues the thread, which must then unmount.
    pub(super) fn try_acquire(&mut self, t: &Thread) -> Option<bool> {
        let (ticket, was_notified) = match self.phase {
            Phase::Waiting(ticket) => (Some(ticket), !self.monitor.cancel_wait(ticket)),
            Phase::Entering { ticket, was_notified } => (ticket, was_notified),
            Phase::WantsToWait { .. } => unreachable!("the request has been enqueued"),
        };
        if let Err(ticket) = self.monitor.acquire_or_queue(t, ticket, self.entries) {
            self.phase = Phase::Entering { ticket: Some(ticket), was_notified };
            blocking().state_of(t.current().obj(t)).store(blocking().blocking, SeqCst);
            return None;
        }
        self.monitor.remove_user();
        t.locks_held.update(|held| held + 1 + self.entries);
        Some(was_notified)
    }
}

impl Thread {
    /// Whether it runs a virtual thread that may unmount for a monitor, if its frames allow that.
    pub(crate) fn can_unmount_to_block(&self) -> bool {
        self.mount.get().is_some_and(|mount| mount.is_virtual && mount.pins.get() == 0)
            && names().blocking.as_ref().is_some_and(|names| names.state.get(self, self.current()) == names.running)
    }

    /// Tells a virtual thread that waits that it now only needs the monitor.
    pub(crate) fn mark_notified(&self, thread: Handle) {
        let (names, thread) = (blocking(), thread.obj(self));
        thread.set(names.is_notified.offset(), 1u8);
        // A thread that is still unmounting sets its state and then looks at the flag, so one of the two sees the other.
        let is_unmounted = |state| names.waited.contains(&state).then_some(names.blocked);
        std::sync::atomic::fence(SeqCst);
        let _ = names.state_of(thread).fetch_update(SeqCst, SeqCst, is_unmounted);
    }

    /// For a carrier whose virtual thread has just unmounted for a monitor. That has often just released one too, and the
    /// carrier can run its successor far sooner than the JDK's thread for unblocking would wake up.
    pub(super) fn schedule_successor(&mut self) {
        self.scope(|t| {
            let (names, unmounted) = (blocking(), t.handle(t.current().get(t)));
            let is_pool =
                |scheduler: &Obj| scheduler.class().loader.is_boot() && scheduler.class().name == names.pool.as_bytes();
            let Some(pool) = names.scheduler.of(unmounted.obj(t)).filter(is_pool) else { return };
            let shares_pool = |thread: &mut Global| names.scheduler.of(thread.handle().obj(t)) == Some(pool);
            let Some(successor) = vm().monitors.unblocked.take_last_if(shares_pool) else { return };
            t.set_current(t.object().obj(t));
            let outcome = t.undisturbed(|t| names.unblock.call(t, &[successor.handle().into()]));
            t.set_current(unmounted.obj(t));
            if outcome.is_ok() {
                vm().collector.globals.remove(successor);
            } else {
                t.take_exception();
                vm().monitors.unblocked.add(successor);
            }
        });
    }

    /// Waits until there are virtual threads that should try for their monitors again, and takes them.
    pub fn take_unblocked(&mut self) -> Vec<Handle> {
        let threads = self.stopped(|| vm().monitors.unblocked.take());
        let handles = threads.iter().map(|thread| self.handle(thread.handle().get(self))).collect();
        for thread in threads {
            vm().collector.globals.remove(thread);
        }
        handles
    }
}
