//! Sleeping, parking and interrupts.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Frames;
use super::parker::{PERMIT, POKED};
use crate::known::{THREAD_INTERRUPTED, release};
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

impl ThreadState {
    pub fn unpark(&self) {
        self.parker.raise(PERMIT);
    }

    /// Call after setting the thread's `interrupted` field.
    pub fn interrupt(&self) {
        self.parker.raise(PERMIT | POKED);
    }

    /// Waits for one of the `wanted` flags or for a poke, and takes them. Gives none if the deadline comes first.
    fn await_flags(&self, wanted: u32, deadline: Option<Instant>, may_spin: bool) -> u32 {
        let (parker, wanted) = (&self.parker, wanted | POKED);
        parker.is_waiting.store(true, Relaxed);
        let mut found = parker.take(wanted);
        if may_spin && (found != 0 || self.spinner.for_wake(|| parker.is_woken())) {
            self.spinner.linger(|| parker.is_waker_busy());
            found |= parker.take(wanted);
        }
        while found == 0 && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            parker.sleep(deadline);
            found = parker.take(wanted);
        }
        parker.is_waiting.store(false, Relaxed);
        found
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
        self.block(Status::Sleeping, Some(time), 0);
        self.poll_and_throw()?;
        self.check_interrupt(Some("sleep interrupted"))
    }

    pub fn park(&mut self, timeout: Option<Duration>) -> Result<()> {
        if self.parker.take(PERMIT) == 0 {
            self.block(if timeout.is_some() { Status::TimedParked } else { Status::Parked }, timeout, PERMIT);
        } else {
            let state = self.state();
            state.parker.is_waiting.store(true, Relaxed);
            state.spinner.linger(|| state.parker.is_waker_busy());
            state.parker.is_waiting.store(false, Relaxed);
        }
        self.poll_and_throw()
    }

    /// Blocks until it can take the parker's flag `wanted`, an interrupt, an asynchronous exception or the timeout.
    pub(super) fn block(&mut self, status: Status, timeout: Option<Duration>, wanted: u32) {
        let (state, deadline) = (self.state(), timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
        let may_spin = status != Status::Sleeping && timeout.is_none_or(|timeout| timeout >= Duration::from_millis(1));
        let wait_for_poke = || state.await_flags(wanted, deadline, may_spin) == POKED;
        self.set_status(status);
        self.record.waits.begin();
        self.frames.set(Frames::Still);
        while !self.is_interrupted() && !self.is_exception_due() && self.stopped(wait_for_poke) {}
        self.frames.set(Frames::Changing);
        self.record.waits.end();
        self.set_status(Status::Runnable);
    }
}
