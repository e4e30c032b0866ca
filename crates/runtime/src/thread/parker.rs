//! The word on which a thread sleeps. Waking one that is not asleep yet takes no system call.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering::*};
use std::time::Instant;

use grimsey_os::futex;

use crate::{Thread, ThreadState};

pub(super) const PERMIT: u32 = 1;
pub(super) const NOTIFIED: u32 = 2;
/// The thread's `interrupted` field, which only a running thread may read, is worth another look.
pub(super) const POKED: u32 = 4;
/// There has been a wake since the thread's last look.
const WOKEN: u32 = 8;
const ASLEEP: u32 = 16;

/// It has a cache line to itself, since other threads write it.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Parker {
    flags: AtomicU32,
    /// These two are only hints.
    waker: AtomicPtr<ThreadState>,
    pub is_waiting: AtomicBool,
}

impl Parker {
    /// A thread that waits sees these after the next `raise`.
    pub fn set(&self, flags: u32) {
        self.flags.fetch_or(flags, SeqCst);
    }

    /// Sets flags, if any, and wakes the thread.
    pub fn raise(&self, flags: u32) {
        let waker = Thread::current_state().map_or(std::ptr::null(), std::ptr::from_ref);
        self.waker.store(waker.cast_mut(), Release);
        if self.flags.fetch_or(flags | WOKEN, SeqCst) & (ASLEEP | WOKEN) == ASLEEP {
            futex::wake_one(&self.flags);
        }
    }

    /// Clears these flags, and gives those that were set. It and the rest are for the parker's own thread.
    pub fn take(&self, flags: u32) -> u32 {
        self.flags.fetch_and(!(flags | WOKEN | ASLEEP), SeqCst) & flags
    }

    pub fn is_woken(&self) -> bool {
        self.flags.load(Relaxed) & WOKEN != 0
    }

    /// Whether the thread that has last woken this one is still at work.
    pub fn is_waker_busy(&self) -> bool {
        // SAFETY: it is null or a thread's state, and those are never freed.
        let waker = unsafe { self.waker.load(Acquire).as_ref() };
        waker.is_some_and(|waker| !waker.parker.is_waiting.load(Relaxed))
    }

    /// Sleeps, unless there has been a wake since the last `take`. It may return for no reason.
    pub fn sleep(&self, deadline: Option<Instant>) {
        let flags = self.flags.fetch_or(ASLEEP, SeqCst);
        if flags & WOKEN == 0 {
            let timeout = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            futex::wait(&self.flags, flags | ASLEEP, timeout);
        }
    }

    pub fn wait_while(&self, condition: impl Fn() -> bool) {
        self.take(0);
        while condition() {
            self.sleep(None);
            self.take(0);
        }
    }
}
