//! Marking the old space while the program runs.
//!
//! The goal is to need no barrier but the card mark. So this is incremental update: each minor collection passes on the
//! cards that it cleans, and the marker scans their marked objects again. It leaves young objects alone, and new old ones
//! start unmarked. A *step* is a pause that empties the nursery, takes the roots and marks for a limited time; the first
//! step that runs out of work has marked all that lives.
//!
//! Invariant: where a scanned object refers to an unmarked one that is not queued, its card is dirty or `modified`.
//! Invariant: the marker's thread owns the [`Cycle`] while it runs, and every pause first takes that back. It reads only
//! slots and layouts, and nothing old moves or is freed until the cycle ends.
//!
//! A snapshot at the beginning would bound the last pause by itself, but needs a barrier that reads each slot before a store.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::Model;
use crate::barrier::CARD;
use crate::bitmap::{BLOCK, Bitmap};
use crate::mark::{Marks, Stop};
use crate::pool::collector_thread;
use crate::work::CardBatches;

/// A bitmap has a bit for each word, so with addresses divided by this it has one for each card.
const CARD_SCALE: usize = CARD / 8;

pub(crate) struct Cycle {
    pub marks: Marks,
    /// The cards that have been dirty since the marker last scanned them.
    modified: Bitmap,
    /// The old space, as of the last pause.
    old: Range<usize>,
    /// The time that marking has taken.
    pub cost: Duration,
    /// [`Cycle::drain`] without a model, so that the thread's closure need not name that type.
    drain_regular: fn(&mut Cycle, usize, Stop),
}

impl Cycle {
    pub fn new<M: Model>(marks: Marks, covered: Range<usize>) -> io::Result<Cycle> {
        Ok(Cycle {
            marks,
            modified: Bitmap::new(covered.start / CARD_SCALE / BLOCK * BLOCK..covered.end / CARD_SCALE)?,
            old: 0..0,
            cost: Duration::ZERO,
            drain_regular: |cycle, threads, stop| {
                cycle.drain::<M>(None, threads, stop);
            },
        })
    }

    pub fn note_modified(&mut self, cards: &CardBatches, old: Range<usize>) {
        for run in cards.runs() {
            self.modified.set(scaled(run));
        }
        self.old = old;
    }

    /// Returns whether it has run out of work.
    pub fn drain<M: Model>(&mut self, mut model: Option<&mut M>, threads: usize, stop: Stop) -> bool {
        let started = Instant::now();
        // Cards come last, since the program goes on changing the same ones.
        let mut is_done = self.marks.drain(model.as_deref_mut(), threads, stop);
        if is_done {
            let cards = self.take_modified();
            self.marks.add_cards(cards);
            is_done = self.marks.drain(model, threads, stop);
        }
        self.cost += started.elapsed();
        is_done
    }

    fn take_modified(&mut self) -> CardBatches {
        let mut cards = CardBatches::default();
        if !self.old.is_empty() {
            for run in self.modified.runs(true, scaled(self.old.clone())) {
                for start in (run.start * CARD_SCALE..run.end * CARD_SCALE).step_by(CARD) {
                    cards.push(start.max(self.old.start)..self.old.end.min(start + CARD));
                }
                self.modified.clear(run);
            }
        }
        cards
    }
}

fn scaled(range: Range<usize>) -> Range<usize> {
    range.start / CARD * 8..range.end.div_ceil(CARD) * 8
}

/// A cycle, and the thread that works on it between pauses.
pub(crate) struct Marking {
    cycle: Arc<Mutex<Cycle>>,
    must_stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
    /// What the old space used at the start.
    pub used_before: usize,
    /// The steps for which the pressure has been critical.
    pub overdue_steps: u32,
}

impl Marking {
    pub fn new(cycle: Cycle, used_before: usize) -> Marking {
        Marking {
            cycle: Arc::new(Mutex::new(cycle)),
            must_stop: Arc::default(),
            thread: None,
            used_before,
            overdue_steps: 0,
        }
    }

    /// If the system refuses a thread, steps do all the work.
    pub fn resume(&mut self, threads: usize) {
        if self.thread.is_none() {
            self.must_stop.store(false, Relaxed);
            let (cycle, must_stop) = (self.cycle.clone(), self.must_stop.clone());
            let work = move || {
                let cycle = &mut *cycle.lock().unwrap();
                (cycle.drain_regular)(cycle, threads, &|| must_stop.load(Relaxed));
            };
            self.thread = collector_thread().spawn(work).ok();
        }
    }

    /// Whether only a step can bring it further.
    pub fn is_idle(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Stops the thread until the next `resume`.
    pub fn pause(&mut self) -> &mut Cycle {
        self.stop();
        let cycle = Arc::get_mut(&mut self.cycle).expect("the marker has ended");
        cycle.get_mut().expect("the marker has panicked")
    }

    pub fn into_cycle(mut self) -> Cycle {
        self.stop();
        let cycle = self.cycle.clone();
        drop(self);
        Arc::into_inner(cycle).expect("the marker has ended").into_inner().expect("the marker has panicked")
    }

    fn stop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.must_stop.store(true, Relaxed);
            // A panic has poisoned the cycle's lock.
            let _ = thread.join();
        }
    }
}

impl Drop for Marking {
    fn drop(&mut self) {
        self.stop();
    }
}
