//! What a thread waits for and what it holds. All of this is asked while the world is stopped.

use std::cell::Cell;
use std::time::Duration;

use grimsey_os::thread::CpuClock;

use super::monitor::Monitor;
use crate::sync::Mutex;
use crate::{Activation, Handle, Thread, ThreadState};

/// Kept by the thread itself, on its slow paths.
#[derive(Default)]
pub(super) struct Record {
    pub monitor: Cell<Option<&'static Monitor>>,
    pub blocks: Cell<u64>,
    pub waits: Cell<u64>,

    /// Its clock and its id in the system.
    identity: Mutex<(CpuClock, i32)>,
}

impl Record {
    /// Call on the thread that takes the state.
    pub fn reset(&self) {
        self.blocks.set(0);
        self.waits.set(0);
        *self.identity.lock() = (CpuClock::of_this_thread(), grimsey_os::thread::id());
    }
}

impl ThreadState {
    /// The object whose monitor it is blocked on or waits in, or null.
    pub fn awaited_object(&self, t: &Thread) -> Handle {
        t.handle_of_bits(self.record.monitor.get().map_or(0, |monitor| monitor.object.get().0.into()))
    }

    /// How often it has blocked on a monitor, and how often it has waited, slept or parked.
    pub fn stalls(&self) -> [u64; 2] {
        [self.record.blocks.get(), self.record.waits.get()]
    }

    /// Whether it is in a JNI function of a library's.
    pub fn is_in_native_code(&self) -> bool {
        let is_bound = |at: Activation| at.method.is_native() && at.method.has_jni_binding();
        self.activations().next().is_some_and(is_bound)
    }

    pub fn os_id(&self) -> i32 {
        self.record.identity.lock().1
    }

    /// `None` once the thread has ended. The world need not be stopped.
    pub fn cpu_time(&self, is_user_only: bool) -> Option<Duration> {
        let clock = self.record.identity.lock().0;
        if is_user_only { clock.user_only().read() } else { clock.read() }
    }
}
