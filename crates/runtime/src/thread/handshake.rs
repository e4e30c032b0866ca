//! Waiting for one other thread to be between two bytecodes.
//!
//! The owner of a lock leaves it with a plain load and a plain store, since an atomic instruction costs as much as all the
//! rest. So it may miss what another thread writes at that moment, or write over it. That other thread pays instead: after
//! its write it shakes hands with the owner, and then looks again.
//!
//! Invariant: no poll comes between an owner's load and its store.
//! Invariant: a running thread answers while it waits for another, so two never wait for each other.
//!
//! `membarrier` would not wait for an owner that has lost its processor between the two.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::time::Duration;

use crate::{ThreadState, vm};

#[derive(Default)]
pub(super) struct Handshakes {
    asked: AtomicU64,
    answered: AtomicU64,
}

impl ThreadState {
    /// Returns once whoever has this lock id has finished any entry or exit that it had begun, and will see all that this
    /// thread has written. It is no safepoint, and takes as long as the other needs to reach one.
    pub(super) fn shake_hands_with(&self, lock_id: u32) {
        if lock_id == self.lock_id.get() {
            return;
        }
        let Some(owner) = vm().world.find(|other| other.lock_id.get() == lock_id) else { return };
        let ticket = owner.handshakes.asked.fetch_add(1, SeqCst) + 1;
        owner.poll.store(usize::MAX, SeqCst);
        self.await_other(|| !owner.is_running.load(SeqCst) || owner.handshakes.answered.load(Acquire) >= ticket);
    }

    pub(super) fn answer_handshakes(&self) {
        self.handshakes.answered.store(self.handshakes.asked.load(SeqCst), Release);
    }

    /// Waits, as a running thread, for something that another will do by its next poll.
    pub(super) fn await_other(&self, is_done: impl Fn() -> bool) {
        for attempt in (0..).take_while(|_| !is_done()) {
            self.answer_handshakes();
            match attempt {
                0..200 => std::hint::spin_loop(),
                200..400 => std::thread::yield_now(),
                _ => std::thread::sleep(Duration::from_micros(50)),
            }
        }
    }
}
