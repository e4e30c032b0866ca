//! Which collection is due, and the order of things in each kind of pause.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use grimsey_os::HUGE_PAGE;

use crate::bitmap::Bitmap;
use crate::cycle::{Cycle, Marking};
use crate::heap::LEAST_FOR_HUGE_PAGES;
use crate::mark::{Marks, Part};
use crate::old::{STRETCH, stretches};
use crate::pool::Pool;
use crate::sizing::{Pressure, Timing};
use crate::work::CardBatches;
use crate::{Config, Heap, Model, Ref, barrier, compact, minor};

const POISON: u8 = 0xfe;
/// A major collection of less takes a few milliseconds.
const LEAST_SHARED: usize = 48 << 20;
const LEAST_FOR_CLAIMS: usize = 4;
/// To look through the cards of so much takes a thread about twice as long as its start.
const SCANNED_PART: usize = 1 << 30;
const MOST_THREADS: usize = 32;
/// One thread in so many marks while the program runs.
const BACKGROUND_SHARE: usize = 4;
/// A part is moved if more than `1 / WASTED_SHARE` of it is in holes that promotion has not used.
const WASTED_SHARE: usize = 4;
/// Updating a slot costs about as much as moving so many bytes.
const BYTES_PER_SLOT: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
}

/// What the heap needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    Minor,
    /// A [step](Heap::step) of marking.
    Step,
    Major,
}

/// How much a step of marking does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// As little as it can.
    Least,
    /// What the pause goal allows.
    Timed,
    /// All that is left.
    Last,
}

impl Heap {
    /// The answer for a full eden, or for an old object of `size` bytes.
    pub fn due(&self, size: usize) -> Due {
        let (used, pressure) = (self.old.used + size, self.pressure(size));
        match &self.marking {
            Some(marking) if marking.is_idle() || pressure >= Pressure::High => Due::Step,
            Some(_) => Due::Minor,
            None if self.sizing.fits_one_pause(self.old.used) || self.config.stress => {
                // Where marking has left few objects far apart, a compaction gives the memory back.
                let is_sparse = self.old.extent() > 2 * self.sizing.old_limit;
                if used > self.sizing.old_limit || is_sparse { Due::Major } else { Due::Minor }
            }
            None if pressure > Pressure::Low => Due::Step,
            None => Due::Minor,
        }
    }

    /// The answer when dead objects must be found for another reason than room. `None` while marking is at work on that.
    pub fn due_to_find_dead(&self) -> Option<Due> {
        match &self.marking {
            Some(marking) => marking.is_idle().then_some(Due::Step),
            None => Some(if self.sizing.fits_one_pause(self.old.used) { Due::Major } else { Due::Step }),
        }
    }

    pub fn is_marking(&self) -> bool {
        self.marking.is_some()
    }

    /// Whether a few more minor collections could leave no room but holes.
    fn is_nearly_full(&self) -> bool {
        self.config.max.saturating_sub(self.old.extent()) < self.config.max / 12
    }

    fn pressure(&self, size: usize) -> Pressure {
        self.sizing.pressure(self.old.used + size, self.old.extent())
    }

    /// Collects. The pause began `waited` ago, when the first thread was asked to stop. A major collection gives up any
    /// marking that is under way.
    ///
    /// # Safety
    /// No other thread touches the heap, and none uses a TLAB taken before.
    pub unsafe fn collect(&mut self, kind: Collection, model: &mut impl Model, waited: Duration) -> io::Result<()> {
        let (started, old_top) = self.begin_pause(waited);
        match kind {
            Collection::Minor => self.minor(model, self.next_survivor_room(), Some(started))?,
            Collection::Major => self.major(model, started)?,
        }
        self.end_pause(old_top);
        Ok(())
    }

    /// A step of marking, which starts a cycle if there is none: a minor collection with the model `young`, which leaves
    /// nothing young, and then marking with `old`. What that model remembers must last from step to step. Returns whether
    /// the cycle has ended, and so has done all that a major collection does but move every object.
    ///
    /// # Safety
    /// As for [`Heap::collect`].
    pub unsafe fn step<M: Model>(
        &mut self,
        step: Step,
        [young, old]: [&mut M; 2],
        waited: Duration,
    ) -> io::Result<bool> {
        let (started, old_top) = self.begin_pause(waited);
        // A step may come before eden is full, and then says nothing about its size.
        let is_full = self.eden.used() >= (self.eden.end - self.eden.start) / 8 * 7;
        self.minor(young, 0, is_full.then_some(started))?;
        let (is_first, goal) = (self.marking.is_none(), self.config.tuning.pause_goal);
        // Pauses that outgrow the goal bit by bit are better than a full heap, and then a compaction.
        let overdue = match (self.pressure(0), &mut self.marking) {
            (Pressure::Critical, Some(marking)) => {
                marking.overdue_steps += 1;
                marking.overdue_steps - 1
            }
            _ => 0,
        };
        let deadline = match step {
            Step::Least => Some(started),
            Step::Timed if overdue > 0 && self.is_nearly_full() => None,
            // The first has only to get past the roots' irregular objects.
            Step::Timed if is_first => Some(Instant::now() + goal / 32),
            Step::Timed => Some((started + goal / 2).max(Instant::now() + goal / 4 * (1 << overdue.min(16)))),
            Step::Last => None,
        };
        let mut marking = match self.marking.take() {
            Some(marking) => marking,
            None => self.start_marking::<M>()?,
        };
        let (cycle, threads) = (marking.pause(), self.tracing_threads(true));
        // The minor collection's own stores count too.
        cycle.note_modified(&self.take_dirty_cards(), self.old.range());
        cycle.marks.add_roots(old);
        let is_done = cycle.drain(Some(old), threads, &|| deadline.is_some_and(|deadline| Instant::now() >= deadline));
        if is_done {
            self.finish_marking(marking, old)?;
        } else {
            self.marking = Some(marking);
        }
        self.end_pause(old_top);
        Ok(is_done)
    }

    /// Lets marking go on beside the program. Call it at the end of each pause.
    pub fn resume_marking(&mut self) {
        if let Some(mut marking) = self.marking.take() {
            marking.resume(self.threads(true).div_ceil(BACKGROUND_SHARE));
            self.marking = Some(marking);
        }
    }

    /// Every object must have its header.
    pub(crate) fn pause_marking(&mut self) {
        if let Some(marking) = &mut self.marking {
            marking.pause();
        }
        self.old.update_map();
    }

    /// Returns when the pause began, and the old space's top.
    fn begin_pause(&mut self, waited: Duration) -> (Instant, usize) {
        let started = Instant::now() - waited;
        self.close_eden();
        self.pause_marking();
        self.count += 1;
        (started, self.old.range().end)
    }

    fn end_pause(&mut self, old_top: usize) {
        self.fit_nursery();
        self.touch_ahead(self.old.range().end.saturating_sub(old_top));
        self.open_eden();
    }

    fn threads(&self, is_worth_sharing: bool) -> usize {
        static PROCESSORS: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get().min(MOST_THREADS)));
        let tuning = self.config.tuning;
        match (tuning.forces_threads, self.config.stress) {
            (false, true) if self.count.is_multiple_of(3) => tuning.threads.unwrap_or(3),
            (false, stress) if stress || !is_worth_sharing => 1,
            _ => tuning.threads.unwrap_or_else(|| *PROCESSORS),
        }
    }

    /// The same for copying and marking, where threads that share must claim each object. That doubles its cost unless they
    /// mostly wait for memory.
    fn tracing_threads(&self, is_worth_sharing: bool) -> usize {
        let (threads, Config { stress, tuning, .. }) = (self.threads(is_worth_sharing), self.config);
        if threads >= LEAST_FOR_CLAIMS || self.sizing.was_minor_scattered || stress || tuning.forces_threads {
            threads
        } else {
            1
        }
    }

    fn take_dirty_cards(&self) -> CardBatches {
        let (old, is_busy) = (self.old.range(), self.sizing.was_minor_scattered);
        // Dirty cards cost far more than clean ones.
        let size = if self.config.stress { STRETCH } else { SCANNED_PART / if is_busy { 16 } else { 1 } };
        let starts = (old.start / STRETCH * STRETCH..old.end).step_by(size);
        let parts: Vec<_> = starts.map(|start| start.max(old.start)..old.end.min(start + size)).collect();
        let threads = self.threads(parts.len() > 1).min(parts.len().max(1));
        let mut found = Pool::new(parts).map(threads, |part| (part.start, barrier::take_dirty(part)));
        found.sort_unstable_by_key(|part| part.0);
        let mut dirty = CardBatches::default();
        for (_, cards) in found {
            dirty.append(cards);
        }
        dirty
    }

    /// With the time at which it `started`, the pause counts for the sizing.
    fn minor(&mut self, model: &mut impl Model, survivor_room: usize, started: Option<Instant>) -> io::Result<()> {
        let threads = self.tracing_threads(self.sizing.was_minor_large);
        if threads > 1 {
            self.old.allow_holes(self.region.start()..self.young_start)?;
        }
        // All are cleaned before any is marked again.
        let dirty = self.take_dirty_cards();
        if let Some(marking) = &mut self.marking {
            marking.pause().note_modified(&dirty, self.old.range());
        }
        self.spare_survivors.end = self.spare_survivors.start + survivor_room;
        let survival = minor::collect(self, model, dirty, threads);
        self.empty_nursery();
        std::mem::swap(&mut self.survivors, &mut self.spare_survivors);
        let since = std::mem::replace(&mut self.last_minor, Instant::now());
        if let Some(started) = started.filter(|_| !self.config.stress) {
            let timing = Timing { pause: self.last_minor - started, period: self.last_minor - since };
            self.sizing.after_minor(timing, survival, self.old.used);
        }
        Ok(())
    }

    fn major(&mut self, model: &mut impl Model, started: Instant) -> io::Result<()> {
        let (was_due, old) = (self.has_refused || self.due(0) != Due::Minor, self.old.range());
        self.marking = None;
        let slides = self.config.stress && old.start > self.region.start();
        let is_large = self.old.used >= LEAST_SHARED;
        let threads = [self.tracing_threads(is_large), self.threads(is_large)];
        compact::whole(self, model, old.start - if slides { 8 } else { 0 }, threads)?;
        self.empty_nursery();
        self.poison(self.old.range().end..old.end);
        self.after_major(was_due.then(|| started.elapsed()), None);
        Ok(())
    }

    fn after_major(&mut self, cost: Option<Duration>, growth: Option<f64>) {
        let since = std::mem::replace(&mut self.last_major, Instant::now());
        let timing = cost.map(|pause| Timing { pause, period: self.last_major - since });
        self.sizing.after_major(timing, self.old.used, self.old.extent(), growth);
        (self.last_minor, self.has_refused) = (self.last_major, false);
        // The minor collection that passes the limit will need its pages again.
        let keep = (self.old.range().start + self.sizing.old_limit + self.sizing.eden).next_multiple_of(HUGE_PAGE);
        self.trim_old(keep);
    }

    /// Gives the system every page that has no object, for a program that is idle.
    pub fn give_back_memory(&mut self) {
        self.close_eden();
        self.await_page_toucher();
        self.trim_old(0);
        for space in [&mut self.eden, &mut self.survivors, &mut self.spare_survivors] {
            space.trim(&self.region, 0);
        }
        self.open_eden();
    }

    /// Gives back the old space's free pages above `keep`.
    fn trim_old(&mut self, keep: usize) {
        self.old.supply.space.trim(&self.region, keep);
        for span in self.old.supply.spans().iter().filter(|span| span.end > keep && !self.config.stress) {
            self.region.release(span.start.max(keep).next_multiple_of(HUGE_PAGE)..span.end / HUGE_PAGE * HUGE_PAGE);
        }
    }

    fn empty_nursery(&mut self) {
        self.poison(self.eden.range());
        self.poison(self.survivors.range());
        self.survivors.truncate(self.survivors.start);
        // Under stress, eden is used round robin, so that a stale reference finds poison for as long as possible.
        let rotates = self.config.stress && self.eden.top < self.young_start + self.sizing.eden / 2;
        self.eden.start = if rotates { self.eden.top } else { self.young_start };
        self.eden.truncate(self.eden.start);
    }

    pub(crate) fn new_marks(&self) -> io::Result<Bitmap> {
        let live = Bitmap::new(self.addresses())?;
        if self.old.extent() >= 4 * LEAST_FOR_HUGE_PAGES {
            live.prefer_huge_pages(self.old.range());
        }
        Ok(live)
    }

    fn start_marking<M: Model>(&mut self) -> io::Result<Marking> {
        // The marker keeps its copy of the map, which must be the one that later promotions go into.
        self.old.allow_holes(self.region.start()..self.young_start)?;
        self.last_part = self.choose_part();
        let part = Part {
            objects: Ref::at(self.last_part.start)..Ref::at(self.last_part.end),
            most_incoming: self.sizing.part_size() / BYTES_PER_SLOT,
            ..Part::default()
        };
        let marks = Marks::new(self.new_marks()?, self.old.map.clone(), self.first_young(), part);
        Ok(Marking::new(Cycle::new::<M>(marks, self.region.start()..self.young_start)?, self.old.used))
    }

    /// The stretches with the most bytes in holes that promotion has left, if they have enough.
    fn choose_part(&self) -> Range<usize> {
        let all: Vec<_> = stretches(self.old.range()).collect();
        if self.config.stress {
            let first = all.get(self.count % all.len().max(1)).map_or(0, |first| first.start / STRETCH * STRETCH);
            return if first == 0 { 0..0 } else { first..first + STRETCH * (1 + self.count % 3) };
        }
        let Some(used) = self.old.map.used.as_ref().filter(|_| self.old.has_outgrown_holes()) else { return 0..0 };
        let wasted = |stretch: &Range<usize>| match used.count(stretch.clone()) {
            // The last part may have proved too popular to move.
            _ if self.last_part.contains(&stretch.start) => 0,
            0 => 0,
            used => stretch.len() - used,
        };
        let weigh = |part: &[Range<usize>]| {
            let range = part[0].start / STRETCH * STRETCH..part[part.len() - 1].end.next_multiple_of(STRETCH);
            (part.iter().map(wasted).sum::<usize>(), range)
        };
        let best = all.chunks(self.sizing.part_size() / STRETCH).map(weigh).max_by_key(|part| part.0);
        best.filter(|part| part.0 > self.sizing.part_size() / WASTED_SHARE).map_or(0..0, |part| part.1)
    }

    fn finish_marking<M: Model>(&mut self, marking: Marking, model: &mut M) -> io::Result<()> {
        let growth = (self.old.used - marking.used_before) as f64 / self.old.used.max(1) as f64;
        let Cycle { mut marks, cost, .. } = marking.into_cycle();
        model.sweep(&mut marks);
        if !marks.part.objects.is_empty() {
            compact::part(&marks, model, self.old.range(), self.threads(true))?;
        }
        if self.config.stress {
            for hole in marks.live.runs(false, self.old.range()) {
                self.poison(hole);
            }
        }
        self.old.reset_to(marks.live);
        self.after_major(Some(cost), Some(growth));
        Ok(())
    }

    fn poison(&self, range: Range<usize>) {
        if self.config.stress {
            // SAFETY: the range is part of the heap that a collection has just emptied.
            unsafe { std::ptr::write_bytes(range.start as *mut u8, POISON, range.len()) };
        }
    }
}
