//! What is asked of a thread from outside: to stand still, to take a sample, or to throw.
//!
//! A request keeps the thread's poll word set until it has been met. An exception is thrown only where the bytecode has
//! a way to its handlers, so that `finally` blocks run and locks are released: in the interpreter, at the head of an
//! optimised loop, or in a native method that blocks. Other polls pass it by.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use grimsey_heap::{Ref, Slot};

use super::parker::POKED;
use super::{Thread, ThreadState};
use crate::tiering::advice;
use crate::{Handle, Result, Thrown, errors};

#[derive(Default)]
pub(super) struct Requests {
    pub exception: Slot,
    has_faulted: AtomicBool,
    is_suspended: AtomicBool,
    wants_sample: AtomicBool,
    /// Exceptions wait while this is set.
    pub defers: Cell<bool>,
}

impl Requests {
    pub fn reset(&self) {
        self.exception.set(Ref::NULL);
        self.has_faulted.store(false, Relaxed);
        self.is_suspended.store(false, SeqCst);
    }

    fn has_exception(&self) -> bool {
        self.has_faulted.load(Relaxed) || !self.exception.get().is_null()
    }
}

impl ThreadState {
    /// Keeps the thread at its next poll, with whatever locks it holds. The world must be stopped.
    pub fn suspend(&self) {
        self.check_held_still();
        self.requests.is_suspended.store(true, SeqCst);
        self.poll.store(usize::MAX, SeqCst);
    }

    pub fn is_suspended(&self) -> bool {
        self.requests.is_suspended.load(SeqCst)
    }

    /// For the thread itself, while it counts as stopped.
    pub fn wait_while_suspended(&self) {
        self.parker.wait_while(|| self.is_suspended());
    }

    pub fn resume(&self) {
        self.requests.is_suspended.store(false, SeqCst);
        self.parker.raise(0);
    }

    /// Has the thread throw `exception` soon, even if it sleeps or waits. The world must be stopped.
    pub fn send_exception(&self, exception: Handle) {
        self.check_held_still();
        self.requests.exception.set(exception.to_ref());
        self.poll.store(usize::MAX, SeqCst);
        self.parker.raise(POKED);
    }

    /// Has the calling thread throw an `InternalError` soon. A signal handler may call this.
    pub fn note_bus_error(&self) {
        self.requests.has_faulted.store(true, Relaxed);
        self.poll.store(usize::MAX, SeqCst);
    }

    /// Has the thread [note where it is](advice::take_sample) at its next poll.
    pub(crate) fn ask_for_sample(&self) {
        self.requests.wants_sample.store(true, Relaxed);
        self.poll.store(usize::MAX, SeqCst);
    }

    /// Whether its next poll has more to do than a sample, which can wait.
    pub(crate) fn is_awaited(&self) -> bool {
        self.poll.load(Relaxed) == usize::MAX
            && (!self.requests.wants_sample.load(Relaxed) || crate::vm().world.is_stopping())
    }

    pub(crate) fn is_exception_due(&self) -> bool {
        self.requests.has_exception() && !self.requests.defers.get()
    }
}

impl Thread {
    /// Stops if a safepoint is wanted, or the thread is suspended. Returns whether an exception is due.
    #[inline]
    pub fn poll(&mut self) -> bool {
        crate::sync::check_safepoint();
        self.is_poll_due() && self.meet_requests()
    }

    #[inline]
    pub(crate) fn is_poll_due(&self) -> bool {
        self.poll.load(Relaxed) == usize::MAX
    }

    /// Stands still while the thread is suspended.
    #[inline]
    pub fn obey_suspension(&mut self) {
        let state = self.state();
        while state.is_suspended() {
            self.stopped(|| state.wait_while_suspended());
        }
    }

    #[cold]
    fn meet_requests(&mut self) -> bool {
        self.poll.store(self.stack_limit.get(), SeqCst);
        self.answer_handshakes();
        if self.requests.wants_sample.swap(false, Relaxed) {
            advice::take_sample(self);
        }
        self.stopped(|| ());
        self.obey_suspension();
        if self.requests.has_exception() || self.debug.is_traced() {
            self.poll.store(usize::MAX, SeqCst);
        }
        self.is_exception_due()
    }

    /// A poll at which an exception can be thrown.
    #[inline]
    pub fn poll_and_throw(&mut self) -> Result<()> {
        if self.poll() { Err(self.throw_requested()) } else { Ok(()) }
    }

    /// Runs `work` with spare stack, and with asynchronous exceptions put off. It is for code of the JDK's that the VM
    /// runs when it sees fit, and that any exception would leave broken for good.
    pub(crate) fn undisturbed<T>(&mut self, work: impl FnOnce(&mut Thread) -> T) -> T {
        let was_deferring = self.requests.defers.replace(true);
        let result = self.with_spare_stack(work);
        self.requests.defers.set(was_deferring);
        result
    }

    /// Throws the exception that [`poll`](Self::poll) has found to be due.
    #[cold]
    pub(crate) fn throw_requested(&mut self) -> Thrown {
        if self.requests.has_faulted.swap(false, Relaxed) {
            return self.throw_bus_error();
        }
        let thrown = self.throw_object(Handle::to(&self.state().requests.exception));
        self.requests.exception.set(Ref::NULL);
        thrown
    }

    pub fn throw_bus_error(&mut self) -> Thrown {
        self.throw(errors::INTERNAL, "a fault occurred in an unsafe memory access operation")
    }
}
