//! What a thread waits for and what it holds. All of this is asked while the world is stopped.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use grimsey_os::thread::CpuClock;

use super::monitor::Monitor;
use crate::sync::Mutex;
use crate::{Activation, Handle, Thread, ThreadState};

/// Whether threads read the clock when they block or wait.
pub static TIMES_STALLS: AtomicBool = AtomicBool::new(false);

/// A thread's blocks, or its waits.
#[derive(Default)]
pub(super) struct Stalls {
    count: Cell<u64>,
    time: Cell<Duration>,
    /// The start of the one that is under way, if it is timed.
    since: Cell<Option<Instant>>,
}

impl Stalls {
    pub fn begin(&self) {
        self.count.update(|count| count + 1);
        self.since.set(TIMES_STALLS.load(Relaxed).then(Instant::now));
    }

    pub fn end(&self) {
        self.time.set(self.time());
        self.since.set(None);
    }

    fn time(&self) -> Duration {
        self.time.get() + self.since.get().map_or(Duration::ZERO, |since| since.elapsed())
    }
}

/// Kept by the thread itself, on its slow paths.
#[derive(Default)]
pub(super) struct Record {
    pub monitor: Cell<Option<&'static Monitor>>,
    pub blocks: Stalls,
    pub waits: Stalls,
    /// The bytes that it has taken from the heap, less what it has left over of earlier TLABs.
    pub taken: Cell<u64>,

    /// Its clock and its id in the system.
    identity: Mutex<(CpuClock, i32)>,
}

impl Record {
    /// Call on the thread that takes the state.
    pub fn reset(&self) {
        for stalls in [&self.blocks, &self.waits] {
            stalls.count.take();
            stalls.time.take();
        }
        *self.identity.lock() = (CpuClock::of_this_thread(), grimsey_os::thread::id());
    }
}

impl ThreadState {
    /// The object whose monitor it is blocked on or waits in, or null.
    pub fn awaited_object(&self, t: &Thread) -> Handle {
        t.handle_of_bits(self.record.monitor.get().map_or(0, |monitor| monitor.object.get().0.into()))
    }

    /// How often and how long it has blocked on a monitor, and the same for waiting, sleeping and parking.
    pub fn stalls(&self) -> [(u64, Duration); 2] {
        [&self.record.blocks, &self.record.waits].map(|stalls| (stalls.count.get(), stalls.time()))
    }

    /// Counts their time from now on.
    pub fn reset_stall_times(&self) {
        for stalls in [&self.record.blocks, &self.record.waits] {
            stalls.time.take();
            stalls.since.update(|since| since.map(|_| Instant::now()));
        }
    }

    /// The size of all the objects that it has made. A thread may ask this of itself at any time.
    pub fn allocated_bytes(&self) -> u64 {
        self.record.taken.get() - (self.tlab_end.get() - self.tlab_top.get()) as u64
    }

    pub(crate) fn count_taken(&self, bytes: usize) {
        self.record.taken.update(|taken| taken + bytes as u64);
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
