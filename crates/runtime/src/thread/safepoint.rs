//! Safepoints. A thread is running, and may touch the heap, or stopped, and may not.
//!
//! The goals are that a thread which calls native code or blocks pays one store on the way in and one exchange on the way
//! out, that compiled code pays nothing beyond the stack check that it makes anyway, and that the world stops within about
//! a millisecond. Whoever stops it sets `is_stopping`, sets each thread's poll word so that its next stack check fails,
//! and waits until none is running. A thread that wants to run again sets its own flag first and reads `is_stopping`
//! second, so one of the two always sees the other.
//!
//! Invariant: no lock that a collector needs is held across a safepoint, so a running thread may take such a lock
//! without stopping, and the collector always finds it free. Debug builds [check](crate::sync) this.
//! Invariant: Rust code goes through at most a [`STRETCH`] of memory between two polls.
//!
//! A guard page would make a poll one load, but needs a stack map at a trap, and a signal
//! handler that JNI libraries would have to leave alone. Stopping threads by signal needs a map at every instruction.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use crate::sync::{self, Mutex, rank};
use crate::{Result, Thread, ThreadState, vm};

/// The most bytes that Rust code may go through between two polls, which takes it up to about a millisecond.
pub const STRETCH: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct World {
    threads: Mutex<ThreadList>,
    is_stopping: AtomicBool,
    /// Held by whoever has stopped the world. The others wait on it.
    gate: Mutex<(), rank::World>,
    /// How long the latest stop has waited for the threads.
    wait: Mutex<Duration>,
    /// Shared by the threads whose native code has a pointer into the heap, and exclusive to a collection.
    pins: RwLock<()>,
}

#[derive(Default)]
struct ThreadList {
    attached: Vec<&'static ThreadState>,
    spare: Vec<&'static ThreadState>,
    departures: u64,
}

impl World {
    pub fn register(
        &self,
        create: impl FnOnce(u32) -> io::Result<&'static ThreadState>,
    ) -> io::Result<&'static ThreadState> {
        let mut threads = self.threads.lock();
        let state = threads.spare.pop().map_or_else(|| create(threads.attached.len() as u32 + 1), Ok)?;
        threads.attached.push(state);
        Ok(state)
    }

    /// Those of attached threads, and those that wait to be used again.
    pub fn states(&self) -> Vec<&'static ThreadState> {
        let threads = self.threads.lock();
        [&threads.attached[..], &threads.spare].concat()
    }

    pub fn find(&self, test: impl Fn(&ThreadState) -> bool) -> Option<&'static ThreadState> {
        self.threads.lock().attached.iter().copied().find(|thread| test(thread))
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(SeqCst)
    }

    /// The part of the current pause that has gone by before the last thread had stopped. It counts once.
    pub fn take_wait(&self) -> Duration {
        std::mem::take(&mut self.wait.lock())
    }

    pub fn unregister(&self, state: &'static ThreadState) {
        let mut threads = self.threads.lock();
        threads.attached.retain(|other| !std::ptr::eq(*other, state));
        threads.spare.push(state);
        threads.departures += 1;
    }
}

impl ThreadState {
    pub(crate) fn is_running(&self) -> bool {
        self.is_running.load(Relaxed)
    }

    /// For what reads or changes a thread's state from outside.
    #[track_caller]
    pub(crate) fn check_held_still(&self) {
        debug_assert!(
            Thread::current_state().is_some_and(|own| std::ptr::eq(own, self)) || vm().world.is_stopping(),
            "another thread is inspected while the world runs"
        );
    }
}

impl Thread {
    /// Every attached thread.
    pub fn all() -> Vec<&'static ThreadState> {
        vm().world.threads.lock().attached.clone()
    }

    /// Stops this thread. It must not touch the heap until `leave_native`.
    #[inline]
    pub fn enter_native(&mut self) {
        sync::check_safepoint();
        self.is_running.store(false, Release);
    }

    #[inline]
    pub fn leave_native(&mut self) {
        sync::check_safepoint();
        let world = &vm().world;
        if self.is_running.swap(true, SeqCst) {
            return;
        }
        while world.is_stopping.load(SeqCst) {
            self.is_running.store(false, Release);
            let _gate = world.gate.lock();
            self.is_running.store(true, SeqCst);
        }
        self.resumptions.store(self.resumptions.load(Relaxed) + 1, Release);
    }

    /// If two calls give the same numbers, no other thread has run Java between them.
    pub(crate) fn others_progress(&self) -> Option<(u64, usize)> {
        let threads = vm().world.threads.lock();
        let others =
            threads.attached.iter().filter(|it| !std::ptr::eq(**it, self.state()) && !it.java_thread().is_null());
        let counts = others.map(|it| {
            let resumptions = it.resumptions.load(Acquire);
            (!it.is_running.load(SeqCst)).then_some(resumptions)
        });
        Some((threads.departures, counts.sum::<Option<usize>>()?))
    }

    /// Runs `work`, which may block, while this thread counts as stopped.
    #[inline]
    pub fn stopped<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.enter_native();
        let result = work();
        self.leave_native();
        result
    }

    /// Does `work` on the parts of `0..count` in turn, for items of `1 << shift` bytes, and polls between them.
    #[inline]
    pub fn in_stretches(
        &mut self,
        count: usize,
        shift: u8,
        is_backwards: bool,
        mut work: impl FnMut(&mut Thread, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let most = STRETCH >> shift;
        for done in (0..count).step_by(most) {
            if done > 0 {
                self.poll();
            }
            let next = count.min(done + most);
            work(self, if is_backwards { count - next..count - done } else { done..next })?;
        }
        Ok(())
    }

    /// Begins a JNI critical section, in which no object moves. It holds up only the threads that need a collection.
    pub fn pin_heap(&mut self) {
        if self.pin.borrow().is_none() {
            let pins = &vm().world.pins;
            let pin = pins.try_read().unwrap_or_else(|| self.stopped(|| pins.read()));
            self.pin.replace(Some(pin));
        }
        self.critical_depth.update(|depth| depth + 1);
    }

    pub fn unpin_heap(&self) {
        self.critical_depth.update(|depth| depth.saturating_sub(1));
        if self.critical_depth.get() == 0 {
            self.pin.take();
        }
    }

    /// [`stop_the_world`](Self::stop_the_world) for `work` that moves objects.
    pub(crate) fn stop_to_collect<T>(&mut self, work: impl FnOnce(&[&'static ThreadState]) -> T) -> T {
        self.stop_to_collect_unless(|| None, work)
    }

    /// The same, unless `instead` has a result once it is this thread's turn to collect.
    pub(crate) fn stop_to_collect_unless<T>(
        &mut self,
        instead: impl FnOnce() -> Option<T>,
        work: impl FnOnce(&[&'static ThreadState]) -> T,
    ) -> T {
        // To allocate in a critical section is against the rules, but must not hang.
        let (world, started, was_pinned) = (&vm().world, Instant::now(), self.pin.take().is_some());
        let is_pinned = world.pins.is_locked() && !world.pins.is_locked_exclusive();
        let exclusive = world.pins.try_write().unwrap_or_else(|| self.stopped(|| world.pins.write()));
        let waited = if is_pinned { started.elapsed() } else { Duration::ZERO };
        let result = match instead() {
            Some(result) => result,
            None => self.stop_the_world(|_, threads| {
                *world.wait.lock() += waited;
                work(threads)
            }),
        };
        if was_pinned {
            self.pin.replace(Some(parking_lot::RwLockWriteGuard::downgrade(exclusive)));
        }
        result
    }

    /// Runs `work` on all threads, this one too, while all the others are stopped.
    pub fn stop_the_world<T>(&mut self, work: impl FnOnce(&Thread, &[&'static ThreadState]) -> T) -> T {
        let world = &vm().world;
        let gate = self.stopped(|| world.gate.lock());
        let started = Instant::now();
        world.is_stopping.store(true, SeqCst);
        // A thread that attaches from now on has no roots, and waits at the gate.
        let threads = Thread::all();
        let others = || threads.iter().filter(|other| !std::ptr::eq(**other, self.state()));
        for other in others() {
            other.poll.store(usize::MAX, SeqCst);
        }
        for other in others() {
            self.await_other(|| !other.is_running.load(SeqCst));
        }
        *world.wait.lock() = started.elapsed();
        let result = work(self, &threads);
        world.is_stopping.store(false, SeqCst);
        gate.unlock_fair();
        result
    }
}
