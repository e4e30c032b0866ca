//! Waiting for a moment without sleeping, which costs both sides a system call and the sleeper tens of microseconds.
//!
//! Each thread learns from its own last waits, so nothing here is shared between processors.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Delays are counted in spins, of which fifty take about a microsecond.
const LEAST_DELAY: u32 = 2;
const LONGEST_DELAY: u32 = 256;
const SPINS_FOR_LOCK: u32 = 1024;
/// A lock that a thread finds taken again this soon is being fought over.
const FIGHT: Duration = Duration::from_micros(20);
/// Longer than another thread takes to wake, or two that hand work to and fro would never both be awake.
const WAIT_FOR_WAKE: Duration = Duration::from_micros(60);
/// While waits for a wake fail, one in `2 ^ MOST_FAILURES` spins.
const MOST_FAILURES: u32 = 8;
/// About what waking a sleeper takes, so that lingering is never much slower than sleeping.
const LONGEST_LINGER: Duration = Duration::from_micros(16);
const LEAST_LINGER: Duration = Duration::from_nanos(500);

#[derive(Default)]
pub(super) struct Spinner {
    /// The last lock that it has spun for, when that ended, and its first delay.
    last_lock: Cell<Option<(usize, Instant, u32)>>,
    failures: Cell<u32>,
    /// So many waits go to sleep at once.
    skips: Cell<u32>,
    /// When its last quick wake ended, and how long that could linger.
    last_wake: Cell<Option<(Instant, Duration)>>,
}

impl Spinner {
    /// Makes attempts at the lock at `address`, ever further apart. Each takes the lock's cache line from its owner, so in a
    /// fight they start far apart, and the owner goes on at full speed.
    pub fn for_lock(&self, address: usize, mut attempt: impl FnMut() -> bool) -> bool {
        let first = match self.last_lock.get() {
            Some((last, ended, delay)) if last == address && ended.elapsed() < FIGHT => LONGEST_DELAY.min(2 * delay),
            _ => LEAST_DELAY,
        };
        let (mut delay, mut spent, mut has_lock) = (first, 0, false);
        while !has_lock && spent < SPINS_FOR_LOCK + 4 * first {
            for _ in 0..delay {
                std::hint::spin_loop();
            }
            (spent, delay, has_lock) = (spent + delay, LONGEST_DELAY.min(2 * delay), attempt());
        }
        self.last_lock.set(Some((address, Instant::now(), first)));
        has_lock
    }

    /// Waits a little for `is_woken`, unless that has been in vain lately, as it is where the processors are busy.
    pub fn for_wake(&self, is_woken: impl Fn() -> bool) -> bool {
        if self.skips.get() > 0 {
            self.skips.update(|skips| skips - 1);
            return false;
        }
        let started = Instant::now();
        while !is_woken() {
            if started.elapsed() > WAIT_FOR_WAKE {
                self.failures.update(|failures| MOST_FAILURES.min(failures + 2));
                self.skips.set((1 << self.failures.get()) - 1);
                return false;
            }
            std::hint::spin_loop();
        }
        self.failures.update(|failures| failures.saturating_sub(1));
        true
    }

    /// For a thread that has been woken before it slept. One that is woken again and again by another that stays at work is
    /// fighting it for a lock, or taking its items one by one, and both lose most of their time to cache misses. So it gives
    /// the other a head start, as a sleeper does. Two that take turns lose nothing, since the waker then waits itself.
    pub fn linger(&self, is_waker_busy: impl Fn() -> bool) {
        let mut now = Instant::now();
        let time = match self.last_wake.get() {
            Some((ended, time)) if now - ended < FIGHT => (2 * time).clamp(LEAST_LINGER, LONGEST_LINGER),
            _ => Duration::ZERO,
        };
        let deadline = now + time;
        while now < deadline && is_waker_busy() {
            std::hint::spin_loop();
            now = Instant::now();
        }
        self.last_wake.set(Some((now, time)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_nobody_wakes_soon_hardly_spins() {
        let (spinner, mut spun) = (Spinner::default(), 0);
        for _ in 0..1000 {
            let has_looked = Cell::new(false);
            spinner.for_wake(|| has_looked.replace(true) & false);
            spun += u32::from(has_looked.get());
        }
        assert!((2..10).contains(&spun), "{spun}");
    }
}
