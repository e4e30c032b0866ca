//! How large the nursery is, and when the old space is collected.

use std::time::{Duration, Instant};

const MIB: usize = 1 << 20;
/// Small enough to stay in the processor's cache and to keep short programs small.
const FIRST_EDEN: usize = 8 * MIB;
const LARGEST_EDEN: usize = 256 * MIB;
const FIRST_OLD_LIMIT: usize = 32 * MIB;
/// The nursery doubles while minor collections take more than one part in this many of the time.
const MINOR_TIME_SHARE: u32 = 12;
/// So many collections in a row must be too slow, since start-up data survives once and says little.
const PATIENCE: u32 = 4;

pub(crate) struct Sizing {
    pub eden: usize,
    pub largest_eden: usize,
    /// A major collection is due when the old space has grown to this.
    pub old_limit: usize,
    least_old_limit: usize,
    slow_minors: u32,
    last_minor: Instant,
}

impl Sizing {
    pub fn new(initial: usize, max: usize) -> Sizing {
        let largest_eden = (max / 4).min(LARGEST_EDEN).next_multiple_of(64 * 1024);
        let least_old_limit = FIRST_OLD_LIMIT.max(initial / 4 * 3);
        Sizing {
            eden: FIRST_EDEN.max(initial / 4 / MIB * MIB).min(largest_eden),
            largest_eden,
            old_limit: least_old_limit,
            least_old_limit,
            slow_minors: 0,
            last_minor: Instant::now(),
        }
    }

    pub fn after_minor(&mut self, pause: Duration) {
        let period = std::mem::replace(&mut self.last_minor, Instant::now()).elapsed();
        self.slow_minors = if pause * MINOR_TIME_SHARE > period { self.slow_minors + 1 } else { 0 };
        if self.slow_minors == PATIENCE {
            self.slow_minors = 0;
            self.eden = (self.eden * 2).min(self.largest_eden);
        }
    }

    pub fn after_major(&mut self, live: usize) {
        self.old_limit = (live * 2 + self.eden).max(self.least_old_limit);
    }
}
