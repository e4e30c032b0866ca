//! Memory as monitors see it: the sizes of its pools, and a report of each collection.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use grimsey_heap::{Collection, Heap};

use crate::sync::{Condvar, Mutex};
use crate::{Thread, vm};

/// A reader that falls further behind than this loses the oldest reports.
const MAX_UNREAD: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Eden,
    Survivors,
    Old,
    Metadata,
    Code,
}

impl Pool {
    pub const ALL: [Pool; 5] = [Pool::Eden, Pool::Survivors, Pool::Old, Pool::Metadata, Pool::Code];

    pub fn is_heap(self) -> bool {
        matches!(self, Pool::Eden | Pool::Survivors | Pool::Old)
    }

    pub fn is_collected_by(self, kind: Collection) -> bool {
        self.is_heap() && (self != Pool::Old || kind == Collection::Major)
    }
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct PoolSize {
    pub used: usize,
    /// What it may reach before it is next collected or resized.
    pub committed: usize,
}

/// By [`Pool`].
pub type PoolSizes = [PoolSize; Pool::ALL.len()];

/// Why a collection has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Allocation,
    Metadata,
    Idle,
    Program,
    Command,
    Histogram,
    HeapDump,
}

#[derive(Clone, Copy)]
pub struct Report {
    pub kind: Collection,
    pub cause: Cause,
    /// Among those of its kind, from one.
    pub number: u64,
    pub started: Instant,
    pub pause: Duration,
    pub before: PoolSizes,
    pub after: PoolSizes,
}

#[derive(Default)]
pub struct History {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// By [`Collection`].
    latest: [Option<Report>; 2],
    peaks: PoolSizes,
    /// `None` while there is no reader.
    unread: Option<VecDeque<Report>>,
    /// The reader has something else to look at.
    is_reader_wanted: bool,
}

impl State {
    fn raise_peaks(&mut self, sizes: &PoolSizes) {
        for (peak, size) in self.peaks.iter_mut().zip(sizes) {
            *peak = PoolSize { used: peak.used.max(size.used), committed: peak.committed.max(size.committed) };
        }
    }
}

pub(super) fn measure(heap: &Heap) -> PoolSizes {
    let [eden, survivors, old] = heap.space_sizes().map(|(used, committed)| PoolSize { used, committed });
    let [metadata, code] =
        [vm().classes.reclaimer.total_weight(), vm().code.cache.used()].map(|used| PoolSize { used, committed: used });
    [eden, survivors, old, metadata, code]
}

impl History {
    pub(super) fn add(&self, report: Report) {
        let mut state = self.state.lock();
        state.raise_peaks(&report.before);
        state.raise_peaks(&report.after);
        state.latest[report.kind as usize] = Some(report);
        if let Some(unread) = &mut state.unread {
            if unread.len() == MAX_UNREAD {
                unread.pop_front();
            }
            unread.push_back(report);
            self.changed.notify_one();
        }
    }

    pub fn sizes(&self, _: &Thread) -> PoolSizes {
        let sizes = measure(&vm().heap.lock());
        self.state.lock().raise_peaks(&sizes);
        sizes
    }

    pub fn peak(&self, t: &Thread, pool: Pool) -> PoolSize {
        self.sizes(t);
        self.state.lock().peaks[pool as usize]
    }

    pub fn reset_peak(&self, t: &Thread, pool: Pool) {
        let size = self.sizes(t)[pool as usize];
        self.state.lock().peaks[pool as usize] = size;
    }

    pub fn latest(&self, kind: Collection) -> Option<Report> {
        self.state.lock().latest[kind as usize]
    }

    /// Keeps reports for [`History::next`] from now on, and ends a wait in it.
    pub fn subscribe(&self) {
        let mut state = self.state.lock();
        state.unread.get_or_insert_default();
        state.is_reader_wanted = true;
        self.changed.notify_one();
    }

    /// The oldest report that has not been read, after a wait if need be. With `None`, all collections so far have been read.
    pub fn next(&self, t: &mut Thread, patience: Duration) -> Option<Report> {
        t.stopped(|| {
            let mut state = self.state.lock();
            if state.unread.as_ref().is_some_and(VecDeque::is_empty) && !std::mem::take(&mut state.is_reader_wanted) {
                self.changed.wait_until(&mut state, Instant::now() + patience);
            }
        });
        self.state.lock().unread.as_mut()?.pop_front()
    }
}
