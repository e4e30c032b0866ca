//! How large the nursery is, who is promoted, and when the old space is collected.
//!
//! Twice the room halves the number of collections, so a space doubles while that saves more time than it costs
//! memory, at a fixed rate of exchange. The measure is the share of time that pauses take, so the sizes follow both the
//! program and the speed of its compiled code. The pause goal overrules that: it shrinks eden, and says from what size on the
//! old space is marked while the program runs.

use std::time::Duration;

use crate::TLAB_SIZE;

const MIB: usize = 1 << 20;
/// Small enough to stay in the processor's cache and to keep small programs small.
const LEAST_EDEN: usize = 2 * MIB;
const LARGEST_EDEN: usize = 128 * MIB;
/// Each thread that allocates leaves half a TLAB unused at a collection. With this much of eden for each, that is an eighth.
const EDEN_PER_THREAD: usize = 4 * TLAB_SIZE;
const LEAST_OLD_ROOM: usize = 16 * MIB;
/// The old space grows between major collections by at most this, or by twice its live data if that is more.
const AMPLE_OLD_ROOM: usize = 128 * MIB;
/// About what a process takes outside its heap.
const OTHER_MEMORY: usize = 32 * MIB;
/// The share of time in pauses that justifies doubling the memory of the whole process.
const WORTH_DOUBLING: f64 = 0.06;
/// A larger eden falls out of the last-level cache, which costs the program `UNCACHED_COST` for each MiB it allocates.
const CACHED_EDEN: usize = 16 * MIB;
const UNCACHED_COST: Duration = Duration::from_micros(35);
/// Eden grows only once slow minor collections outnumber the others by this many.
const GROWTH_PATIENCE: u32 = 3;
/// The slow ones must also have taken this long together, or a short run would end before new pages had paid for
/// themselves.
const GROWTH_PRICE: Duration = Duration::from_millis(4);
const SHRINK_PATIENCE: u32 = 16;
/// When survivors prove to be long-lived, so many collections promote at once before the next looks again.
const HASTY_MINORS: u32 = 6;
/// A minor collection that goes through less takes about a millisecond for that. More threads would not shorten it, nor
/// would a smaller eden.
const MUCH_WORK: usize = 4 * MIB;
/// A compaction gets through about this much of small objects in a millisecond, if all live.
const COMPACTED_PER_MS: usize = MIB;

/// A collection, and the time from the end of the last of its kind to its own end.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub pause: Duration,
    pub period: Duration,
}

/// What a minor collection did, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survival {
    /// What the survivor space held before.
    pub aged: usize,
    /// How much of that was still alive.
    pub aged_alive: usize,
    pub copied: usize,
    /// What the dirty cards covered.
    pub scanned: usize,
}

/// How soon the old space needs collecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pressure {
    Low,
    /// Marking should start, so as to end in time.
    Rising,
    /// It is past its limit.
    High,
    /// It is far past that, or the heap will soon be full.
    Critical,
}

#[derive(PartialEq)]
enum Verdict {
    Grow,
    Stay,
    Shrink,
}

pub(crate) struct Sizing {
    pub eden: usize,
    pub largest_eden: usize,
    /// A major collection is due when the old space has grown to this.
    pub old_limit: usize,
    /// Marking starts this much sooner.
    headroom: usize,
    /// Its holes may be too small to use, so marking also starts when the space has spread so far.
    extent_limit: usize,
    pause_goal: Duration,
    /// Whether the last minor collection was worth sharing.
    pub was_minor_large: bool,
    /// Whether it had many cards, and so read memory at random.
    pub was_minor_scattered: bool,
    /// Whether it took over half the pause goal.
    was_minor_long: bool,
    /// What the last major collection has left.
    last_live: usize,
    least_eden: usize,
    /// What the threads that have allocated lately need.
    eden_for_threads: usize,
    least_old_limit: usize,
    /// How far the old space may grow from one major collection to the next.
    old_room: usize,
    max: usize,
    /// What survives the first collection is mostly start-up data, which stays, and says nothing about sizes.
    is_starting: bool,
    slow_minors: u32,
    slow_time: Duration,
    quick_minors: u32,
    hasty_minors: u32,
}

impl Sizing {
    pub fn new(initial: usize, max: usize, eden_room: usize, pause_goal: Duration) -> Sizing {
        let wanted = (max / 4).min(LARGEST_EDEN.max(initial / 4)).min(4 * LARGEST_EDEN);
        let largest_eden = wanted.min(eden_room).next_multiple_of(64 * 1024);
        let least_eden = LEAST_EDEN.max(initial / 4 / MIB * MIB).min(largest_eden);
        let mut sizing = Sizing {
            eden: least_eden,
            largest_eden,
            old_limit: 0,
            headroom: 0,
            extent_limit: 0,
            pause_goal,
            was_minor_large: false,
            was_minor_scattered: false,
            was_minor_long: false,
            last_live: 0,
            least_eden,
            eden_for_threads: 0,
            least_old_limit: initial / 4 * 3,
            old_room: LEAST_OLD_ROOM,
            max,
            is_starting: true,
            slow_minors: 0,
            slow_time: Duration::ZERO,
            quick_minors: 0,
            hasty_minors: 0,
        };
        sizing.set_old_limit(LEAST_OLD_ROOM / 2, 0, None);
        sizing
    }

    /// Whether the next minor collection should promote all that lives, rather than copy it twice.
    pub fn promotes_at_once(&self) -> bool {
        self.is_starting || self.hasty_minors > 0
    }

    /// Whether so many bytes of old objects can be compacted within the pause goal.
    pub fn fits_one_pause(&self, used: usize) -> bool {
        let most = self.pause_goal.as_millis() as usize * COMPACTED_PER_MS;
        // Only what lives takes time, so where little did the last time, a cycle would likely be the dearer way.
        used < LEAST_OLD_ROOM.max(if self.last_live <= most / 2 { 3 * most } else { most })
    }

    /// The size of the part that a cycle may move, as well as all else that its last pause does.
    pub fn part_size(&self) -> usize {
        (self.pause_goal.as_millis() as usize / 4).clamp(1, 1024) * COMPACTED_PER_MS
    }

    pub fn pressure(&self, used: usize, extent: usize) -> Pressure {
        let beyond = |limit: usize, share: usize| limit + (self.max.saturating_sub(limit) / share).min(self.old_room);
        if used > beyond(self.old_limit, 3) || extent > beyond(self.extent_limit, 2) {
            Pressure::Critical
        } else if used > self.old_limit {
            Pressure::High
        } else if used + self.headroom > self.old_limit || extent > self.extent_limit {
            Pressure::Rising
        } else {
            Pressure::Low
        }
    }

    /// So many threads have taken a TLAB since the last pause. The pause goal comes first.
    pub fn note_threads(&mut self, count: usize) {
        self.eden_for_threads = (count * EDEN_PER_THREAD / MIB * MIB).min(self.largest_eden);
        if !self.was_minor_large {
            self.eden = self.eden.max(self.eden_for_threads);
        }
    }

    pub fn after_minor(&mut self, timing: Timing, survival: Survival, old: usize) {
        let is_long_lived = survival.aged > self.eden / 16 && survival.aged_alive > survival.aged / 4 * 3;
        self.hasty_minors = if is_long_lived { HASTY_MINORS } else { self.hasty_minors.saturating_sub(1) };
        if std::mem::take(&mut self.is_starting) {
            return;
        }
        self.was_minor_large = survival.copied + survival.scanned / 4 >= MUCH_WORK;
        self.was_minor_scattered = survival.scanned / 4 >= MUCH_WORK && survival.scanned > survival.copied;
        // The other half of the goal is for a step of marking, and for surprises.
        let target = self.pause_goal / 2;
        let is_long = self.was_minor_large && timing.pause > target;
        // One alone may have waited for pages or for a processor.
        if std::mem::replace(&mut self.was_minor_long, is_long) && is_long {
            let eden = self.eden as f64 * target.div_duration_f64(timing.pause).max(0.5);
            self.eden = (eden as usize / MIB * MIB).max(LEAST_EDEN).min(self.eden);
            (self.slow_minors, self.slow_time) = (0, Duration::ZERO);
            return;
        }

        let uncached_cost = UNCACHED_COST * (self.eden / MIB) as u32;
        let verdict = match judge(timing, self.eden, old) {
            Verdict::Grow if self.eden >= CACHED_EDEN && timing.pause / 2 < uncached_cost => Verdict::Stay,
            verdict => verdict,
        };
        (self.slow_minors, self.slow_time) = match self.slow_minors {
            count if verdict == Verdict::Grow => (GROWTH_PATIENCE.min(count + 1), self.slow_time + timing.pause),
            0 | 1 => (0, Duration::ZERO),
            count => (count - 1, self.slow_time),
        };
        self.quick_minors = if verdict == Verdict::Shrink { self.quick_minors + 1 } else { 0 };
        if self.slow_minors == GROWTH_PATIENCE && self.slow_time >= GROWTH_PRICE {
            (self.slow_minors, self.slow_time) = (0, Duration::ZERO);
            let growth = if self.was_minor_large { target.div_duration_f64(timing.pause) * 0.9 } else { 2.0 };
            let eden = (self.eden as f64 * growth.min(2.0)) as usize / MIB * MIB;
            self.eden = eden.clamp(self.eden, self.largest_eden);
        } else if self.quick_minors == SHRINK_PATIENCE {
            let least = self.least_eden.max(self.eden_for_threads);
            (self.quick_minors, self.eden) = (0, (self.eden / 16 * 8).max(least).min(self.eden));
        }
    }

    /// `timing` is for a collection that was due: one that the program asked for says nothing about sizes.
    /// `growth` is the share of the old space that has come during a cycle of marking.
    pub fn after_major(&mut self, timing: Option<Timing>, live: usize, extent: usize, growth: Option<f64>) {
        (self.is_starting, self.last_live) = (false, live);
        let room = match timing.map(|timing| judge(timing, self.old_room, live + self.eden)) {
            Some(Verdict::Grow) => self.old_room * 2,
            Some(Verdict::Shrink) => self.old_room / 2,
            Some(Verdict::Stay) | None => self.old_room,
        };
        self.old_room = room.clamp(LEAST_OLD_ROOM.max(live), AMPLE_OLD_ROOM.max(2 * live));
        self.set_old_limit(live, extent, growth);
    }

    /// Leaves part of what is free to the nursery, which shrinks as the old space fills.
    fn set_old_limit(&mut self, live: usize, extent: usize, growth: Option<f64>) {
        let most = live + self.max.saturating_sub(live) / 4 * 3;
        self.old_limit = (live + self.old_room).max(self.least_old_limit).min(most);
        let room = self.old_limit - live;
        let expected = growth.map(|share| (self.old_limit as f64 * share * 1.5) as usize);
        self.headroom = expected.unwrap_or(room / 3).clamp(room / 8, room / 4 * 3);
        let spread = (self.max.saturating_sub(extent) / 4).min(room / 2);
        self.extent_limit = self.old_limit.max(extent + spread);
    }
}

/// Weighs the pauses that come of a space of `size` bytes against its part in a heap that also has `rest`.
fn judge(timing: Timing, size: usize, rest: usize) -> Verdict {
    let tolerable = timing.period.mul_f64(WORTH_DOUBLING * size as f64 / (size + rest + OTHER_MEMORY) as f64);
    match timing.pause {
        pause if pause > tolerable => Verdict::Grow,
        // Half the size doubles the pauses and tolerates half as much; the rest of the margin keeps sizes steady.
        pause if pause < tolerable / 8 => Verdict::Shrink,
        _ => Verdict::Stay,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOAL: Duration = Duration::from_millis(100);

    fn per_mille(pause: u64) -> Timing {
        Timing { pause: Duration::from_micros(20 * pause), period: Duration::from_millis(20) }
    }

    #[test]
    fn eden_grows_while_pauses_are_dear_and_shrinks_again() {
        let mut sizing = Sizing::new(0, 1 << 30, usize::MAX, GOAL);
        let mut run = |pauses: &[u64], times: usize| {
            let timings = pauses.repeat(times).into_iter().map(per_mille);
            for timing in timings {
                sizing.after_minor(timing, Survival::default(), 0);
            }
            sizing.eden
        };
        assert_eq!(run(&[500, 10, 10, 10, 10, 0, 0, 0], 1), LEAST_EDEN);
        assert_eq!(run(&[500, 3, 3], 20), LEAST_EDEN);
        assert_eq!(run(&[10], 80), 8 * MIB);
        assert_eq!(run(&[35], 50), CACHED_EDEN);
        assert_eq!(run(&[500], 50), LARGEST_EDEN);
        assert_eq!(run(&[0], 200), LEAST_EDEN);
    }

    #[test]
    fn eden_has_room_for_the_threads_that_allocate_while_they_do() {
        let mut sizing = Sizing::new(0, 1 << 30, usize::MAX, GOAL);
        let mut run = |threads: usize, times: usize| {
            for _ in 0..times {
                sizing.note_threads(threads);
                sizing.after_minor(per_mille(0), Survival::default(), 0);
            }
            sizing.eden
        };
        assert_eq!([run(16, 1), run(200, 1), run(200, 100)], [LEAST_EDEN, 25 * MIB, 25 * MIB]);
        assert_eq!([run(100_000, 1), run(1, 200)], [LARGEST_EDEN, LEAST_EDEN]);
    }

    #[test]
    fn long_lived_survivors_are_promoted_at_once_for_a_while() {
        let mut sizing = Sizing::new(0, 1 << 30, usize::MAX, GOAL);
        sizing.after_minor(per_mille(5), Survival { aged: MIB, aged_alive: MIB / 2, ..Survival::default() }, 0);
        assert!(!sizing.promotes_at_once());
        sizing.after_minor(per_mille(5), Survival { aged: MIB, aged_alive: MIB, ..Survival::default() }, 0);
        assert!(sizing.promotes_at_once());
        for _ in 0..HASTY_MINORS {
            sizing.after_minor(per_mille(5), Survival::default(), 0);
        }
        assert!(!sizing.promotes_at_once());
    }

    #[test]
    fn the_old_limit_follows_the_cost_of_major_collections_within_the_heap() {
        let mut sizing = Sizing::new(0, 100 * MIB, usize::MAX, GOAL);
        sizing.after_major(None, 4 * MIB, 4 * MIB, None);
        assert_eq!(sizing.old_limit, 20 * MIB);
        sizing.after_major(Some(per_mille(500)), 4 * MIB, 4 * MIB, None);
        assert_eq!(sizing.old_limit, 36 * MIB);
        sizing.after_major(Some(per_mille(0)), 4 * MIB, 4 * MIB, None);
        assert_eq!(sizing.old_limit, 20 * MIB);
        sizing.after_major(None, 80 * MIB, 80 * MIB, None);
        assert_eq!(sizing.old_limit, 95 * MIB);
    }

    #[test]
    fn eden_settles_where_copying_takes_up_to_half_the_pause_goal() {
        for initial in [0, 2 << 30] {
            let mut sizing = Sizing::new(initial, 4 << 30, usize::MAX, GOAL);
            for _ in 0..100 {
                let pause = Duration::from_millis((sizing.eden / MIB) as u64);
                let survival = Survival { copied: sizing.eden, ..Survival::default() };
                sizing.after_minor(Timing { pause, period: 2 * pause }, survival, 0);
            }
            assert!((40 * MIB..=50 * MIB).contains(&sizing.eden), "{}", sizing.eden);
        }
    }

    #[test]
    fn marking_starts_early_enough_for_the_growth_of_the_last_cycle_or_when_holes_go_unused() {
        let mut sizing = Sizing::new(0, 4000 * MIB, usize::MAX, GOAL);
        sizing.after_major(None, 1000 * MIB, 2000 * MIB, Some(1.0 / 6.0));
        let pressure = |used, extent| sizing.pressure(used * MIB, extent * MIB);
        assert_eq!(
            [1490, 1510, 2010].map(|used| pressure(used, 2010)),
            [Pressure::Low, Pressure::Rising, Pressure::High]
        );
        assert_eq!([2510, 3300].map(|extent| pressure(1100, extent)), [Pressure::Rising, Pressure::Critical]);
    }
}
