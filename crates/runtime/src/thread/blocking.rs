//! Sleeping, parking and interrupts.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Frames;
use crate::known::{THREAD_INTERRUPTED, release};
use crate::sync::{Condvar, Mutex};
use crate::{Result, Thread, ThreadState, errors};

/// The values of `Thread.threadStatus`, which are JVMTI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    TimedWaiting = 0x1a1,
    Parked = 0x291,
    TimedParked = 0x2a1,
    Blocked = 0x401,
}

#[derive(Default)]
pub(super) struct Parker {
    flags: Mutex<Flags>,
    changed: Condvar,
    /// Changes at each wake, for a thread that spins before it sleeps. Only a hint.
    wakes: AtomicU32,
}

#[derive(Default)]
pub(super) struct Flags {
    permit: bool,
    pub notified: bool,
    /// The thread's `interrupted` field, which only a running thread may read, is worth another look.
    pub poked: bool,
}

impl Parker {
    pub fn reset(&self) {
        *self.flags.lock() = Flags::default();
    }

    pub fn raise(&self, change: impl FnOnce(&mut Flags)) {
        self.change(change);
        self.wake();
    }

    /// A thread that is asleep sees the change after the next `wake`.
    pub fn change(&self, change: impl FnOnce(&mut Flags)) {
        change(&mut self.flags.lock());
    }

    pub fn wait_while(&self, condition: impl Fn() -> bool) {
        self.changed.wait_while(&mut self.flags.lock(), |_| condition());
    }

    pub fn wake(&self) {
        self.wakes.fetch_add(1, Relaxed);
        self.changed.notify_one();
    }
}

impl ThreadState {
    pub fn unpark(&self) {
        self.parker.raise(|flags| flags.permit = true);
    }

    /// Call after setting the thread's `interrupted` field.
    pub fn interrupt(&self) {
        self.parker.raise(|flags| (flags.permit, flags.poked) = (true, true));
    }
}

impl Thread {
    pub fn set_status(&self, status: Status) {
        self.set_status_of(self.state(), status);
    }

    pub(super) fn set_status_of(&self, other: &'static ThreadState, status: Status) {
        if !other.java_thread().is_null() {
            release().thread_status.set(self, other.java_thread(), status as i32);
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.object().get(self).is_some_and(|thread| THREAD_INTERRUPTED.of(thread) != 0)
    }

    pub(super) fn check_interrupt(&mut self, message: Option<&str>) -> Result<()> {
        if !self.is_interrupted() {
            return Ok(());
        }
        THREAD_INTERRUPTED.set(self, self.object(), 0);
        Err(self.throw_caused(errors::INTERRUPTED, message, crate::Handle::NULL))
    }

    pub fn sleep(&mut self, time: Duration) -> Result<()> {
        self.block(Status::Sleeping, Some(time), |_| false);
        self.poll_and_throw()?;
        self.check_interrupt(Some("sleep interrupted"))
    }

    pub fn park(&mut self, timeout: Option<Duration>) -> Result<()> {
        let take_permit = |flags: &mut Flags| std::mem::take(&mut flags.permit);
        if !take_permit(&mut self.parker.flags.lock()) {
            self.block(if timeout.is_some() { Status::TimedParked } else { Status::Parked }, timeout, take_permit);
        }
        self.poll_and_throw()
    }

    /// Blocks until `is_done`, an interrupt, an asynchronous exception or the timeout.
    pub(super) fn block(&mut self, status: Status, timeout: Option<Duration>, is_done: impl Fn(&mut Flags) -> bool) {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (parker, spinner) = (&self.state().parker, &self.state().spinner);
        let may_spin = status != Status::Sleeping && timeout.is_none_or(|timeout| timeout >= Duration::from_millis(1));
        let wait_for_poke = || {
            let (wakes, mut flags) = (parker.wakes.load(Relaxed), parker.flags.lock());
            if is_done(&mut flags) {
                return false;
            }
            if may_spin && !flags.poked {
                flags.unlocked(|| spinner.for_wake(|| parker.wakes.load(Relaxed) != wakes));
            }
            while !is_done(&mut flags) {
                match deadline {
                    _ if std::mem::take(&mut flags.poked) => return true,
                    Some(deadline) if Instant::now() >= deadline => break,
                    Some(deadline) => parker.changed.wait_until(&mut flags, deadline),
                    None => parker.changed.wait(&mut flags),
                }
            }
            false
        };
        self.set_status(status);
        self.record.waits.begin();
        self.frames.set(Frames::Still);
        while !self.is_interrupted() && !self.is_exception_due() && self.stopped(wait_for_poke) {}
        self.frames.set(Frames::Changing);
        self.record.waits.end();
        self.set_status(Status::Runnable);
    }
}
