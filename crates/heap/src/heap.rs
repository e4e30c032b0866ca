//! The spaces, and allocation from them.
//!
//! In address order: the old space, eden, and two survivor spaces. An object that survives eden goes to a survivor
//! space, and one that survives that is promoted, so headers need no age.
//!
//! Invariant: the old space, with its holes, and twice the nursery's contents fit in the largest heap. So the memory in use
//! stays within that size even while everything young is being copied, and eden shrinks as the old space fills.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use grimsey_os::{HUGE_PAGE, Region, fault_in_background};

use crate::cycle::Marking;
use crate::model::layout;
use crate::old::Old;
use crate::sizing::Sizing;
use crate::space::Space;
use crate::{Due, Model, Ref, Taken, Tlabs, barrier, verify};

const MIB: usize = 1 << 20;
const LOWEST_ADDRESS: usize = 2 << 30;
const ADDRESS_LIMIT: usize = 32 << 30;
/// The most that 32-bit references can reach, after the nursery and the tables below the heap.
pub const MAX_HEAP: usize = 29 << 30;
/// In a smaller heap, rounding each space up to a huge page would be too much of the whole.
pub(crate) const LEAST_FOR_HUGE_PAGES: usize = 64 * MIB;
/// Under stress the old space slides down through this, a word each major collection, so that every object moves.
const SLIDE_ROOM: usize = 16 * MIB;
/// While marking goes on, a look at its progress comes so many times in each eden.
const LOOKS_PER_EDEN: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub initial: usize,
    pub max: usize,
    /// Eden and the survivor spaces reserve no more address space than this, on top of `max`.
    pub nursery_room: usize,
    /// Move every object that can move, and poison what it vacates.
    pub stress: bool,
    pub tuning: Tuning,
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How long a pause should be at most.
    pub pause_goal: Duration,
    /// The most threads that share a collection, or `None` for one to each processor.
    pub threads: Option<usize>,
    /// They share even the smallest.
    pub forces_threads: bool,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning { pause_goal: Duration::from_millis(100), threads: None, forces_threads: false }
    }
}

pub struct Heap {
    /// First, so that its thread ends before the region goes.
    pub(crate) marking: Option<Marking>,
    pub(crate) region: Region,
    pub(crate) old: Old,
    /// Its top is up to date only while `tlabs` is closed.
    pub(crate) eden: Space,
    tlabs: Arc<Tlabs>,
    pub(crate) survivors: Space,
    pub(crate) spare_survivors: Space,
    pub(crate) young_start: usize,
    pub(crate) config: Config,
    pub(crate) sizing: Sizing,
    pub(crate) last_minor: Instant,
    pub(crate) last_major: Instant,
    /// Whether `take_old` has failed since the last major collection.
    pub(crate) has_refused: bool,
    /// The collections so far.
    pub(crate) count: usize,
    /// The part that the last cycle has watched.
    pub(crate) last_part: Range<usize>,
    page_toucher: Option<JoinHandle<()>>,
}

impl Heap {
    pub fn new(config: Config) -> io::Result<Heap> {
        barrier::map()?;
        let sizing = Sizing::new(config.initial, config.max, config.nursery_room / 2, config.tuning.pause_goal);
        let [eden_room, survivor_room, old_room] =
            [sizing.largest_eden, sizing.largest_eden / 2, SLIDE_ROOM + config.max]
                .map(|room| room.next_multiple_of(HUGE_PAGE));
        let region = reserve(old_room + eden_room + 2 * survivor_room)?;
        let young_start = region.start() + old_room;
        let old = Space::new(region.start() + SLIDE_ROOM, old_room - SLIDE_ROOM);
        let mut heap = Heap {
            marking: None,
            old: Old::new(old, region.start()..young_start)?,
            tlabs: Arc::default(),
            eden: Space::new(young_start, 0),
            survivors: Space::new(young_start + eden_room, 0),
            spare_survivors: Space::new(young_start + eden_room + survivor_room, 0),
            region,
            young_start,
            config,
            sizing,
            last_minor: Instant::now(),
            last_major: Instant::now(),
            has_refused: false,
            count: 0,
            last_part: 0..0,
            page_toucher: None,
        };
        if config.max >= LEAST_FOR_HUGE_PAGES {
            // Many programs use only a little of the spaces that survivors go to.
            heap.region.prefer_huge_pages(old.start + HUGE_PAGE..young_start + eden_room);
            for space in [heap.survivors, heap.spare_survivors] {
                heap.region.prefer_huge_pages(space.start + HUGE_PAGE..space.start + survivor_room);
            }
        }
        heap.fit_nursery();
        heap.open_eden();
        Ok(heap)
    }

    pub fn tlabs(&self) -> Arc<Tlabs> {
        self.tlabs.clone()
    }

    /// Takes between `least` and `wanted` bytes of eden. Fails when that is full, or marking waits for a step.
    pub fn take_tlab(&mut self, least: usize, wanted: usize) -> Option<Taken> {
        self.close_eden();
        let is_step_due = self.marking.as_ref().is_some_and(Marking::is_idle) && self.eden.used() >= self.lease();
        let touched = self.eden.touched();
        let range = if is_step_due { None } else { self.eden.take(least, wanted) };
        if !is_step_due {
            self.open_eden();
        }
        Some(Taken { range: range?, touched })
    }

    /// Call before a collection, with the number of threads that have a TLAB.
    pub fn note_allocating_threads(&mut self, count: usize) {
        self.sizing.note_threads(count);
    }

    pub(crate) fn close_eden(&mut self) {
        self.eden.top = self.tlabs.close();
    }

    pub(crate) fn open_eden(&self) {
        self.tlabs.open(self.eden.top..self.eden.end.min(self.eden.top + self.lease()), self.eden.touched());
    }

    /// How much of eden threads may take before one comes back to the heap.
    fn lease(&self) -> usize {
        let eden = self.eden.end - self.eden.start;
        if self.marking.is_some() { (eden / LOOKS_PER_EDEN).next_multiple_of(8) } else { eden }
    }

    /// The part of eden that has been taken.
    pub(crate) fn eden_range(&self) -> Range<usize> {
        self.eden.start..self.tlabs.top()
    }

    /// Whether an object is too large to be worth copying, and belongs in the old space from the start.
    #[inline]
    pub fn is_large(&self, size: usize) -> bool {
        size > (self.eden.end - self.eden.start) / 2
    }

    /// Takes room for one old object, which the caller must give a header at once.
    /// Fails when more than a minor collection is due, unless that has `just_collected`.
    pub fn take_old(&mut self, size: usize, just_collected: bool) -> Option<Taken> {
        self.close_eden();
        let touched = self.old.supply.space.touched();
        let range = if just_collected || self.due(size) == Due::Minor { self.find_old_room(size) } else { None };
        self.has_refused |= range.is_none();
        if let Some(range) = &range {
            self.old.note_filled(range.clone());
            self.old.map.record(range.start, size);
            barrier::premark(range.clone());
            self.fit_nursery();
        }
        self.open_eden();
        Some(Taken { range: range?, touched })
    }

    fn find_old_room(&mut self, size: usize) -> Option<Range<usize>> {
        let fits_on_top = size + self.survivors.used() + self.eden.used() <= self.free();
        if fits_on_top { self.old.supply.take(size, size) } else { self.old.supply.take_span(size, size) }
    }

    /// Every object, dead ones too.
    ///
    /// # Safety
    /// Every object has its header, and nothing allocates or moves while the iterator is in use.
    pub unsafe fn objects<M: Model>(&mut self) -> impl Iterator<Item = Ref> + use<M> {
        self.filled_ranges().into_iter().flat_map(|mut rest| {
            std::iter::from_fn(move || {
                // SAFETY: the address is in a space. Zeros there are the unused end of a buffer.
                let start = rest.clone().step_by(8).find(|&at| !unsafe { Ref::at(at).header() }.get().is_null())?;
                rest.start = start + layout::<M>(Ref::at(start)).0;
                Some(Ref::at(start))
            })
        })
    }

    /// The spaces without their holes, in address order. Every object must have its header.
    pub(crate) fn filled_ranges(&mut self) -> Vec<Range<usize>> {
        if !self.old.is_mapped() {
            self.pause_marking();
        }
        let mut ranges = match &self.old.map.used {
            Some(used) => used.runs(true, self.old.range()).collect(),
            None => vec![self.old.range()],
        };
        ranges.extend([self.eden_range(), self.survivors.range()]);
        ranges
    }

    pub fn used(&self) -> usize {
        self.old.used + self.survivors.used() + self.eden_range().len()
    }

    /// What is free without the old space's holes.
    pub fn free(&self) -> usize {
        self.config.max.saturating_sub(self.old.extent() + self.survivors.used() + self.eden_range().len()) & !7
    }

    pub fn max(&self) -> usize {
        self.config.max
    }

    /// The size that the heap may reach before it is next resized.
    pub fn capacity(&self) -> usize {
        (self.sizing.old_limit + self.sizing.eden).max(self.used()).min(self.config.max)
    }

    /// What eden, the survivors and the old space use, each with its part of the capacity.
    pub fn space_sizes(&self) -> [(usize, usize); 3] {
        let (eden, survivors, old) = (self.eden.end - self.eden.start, self.survivors.used(), self.old.used);
        let rest = self.capacity().saturating_sub(eden + survivors);
        [(self.eden_range().len(), eden), (survivors, survivors), (old, rest.max(old))]
    }

    /// The address space of all the spaces.
    pub fn addresses(&self) -> Range<usize> {
        self.region.start()..self.region.end()
    }

    pub fn is_young(&self, object: Ref) -> bool {
        object.address() >= self.young_start
    }

    /// References from this one up are young.
    pub fn first_young(&self) -> Ref {
        Ref::at(self.young_start)
    }

    /// While the heap grows, page faults cost as much as copying does. So the pages that the next collection will
    /// want, if it is like the one that has `promoted` so much, are touched meanwhile.
    pub(crate) fn touch_ahead(&mut self, promoted: usize) {
        let is_busy = self.page_toucher.as_ref().is_some_and(|thread| !thread.is_finished());
        if is_busy || self.is_tight() || self.config.max < LEAST_FOR_HUGE_PAGES {
            return;
        }
        let copies = self.spare_survivors.start + self.survivors.used().min(self.next_survivor_room());
        let old = &mut self.old.supply.space;
        let promotions = old.top + (promoted + self.survivors.used()).min(self.eden.end - self.eden.start);
        let mut fresh = vec![self.eden.touch(self.eden.end), old.touch(promotions), self.spare_survivors.touch(copies)];
        fresh.retain(|range| !range.is_empty());
        if !fresh.is_empty() {
            self.page_toucher = fault_in_background(fresh);
        }
    }

    /// Checks that every slot holds null or an object, and that the cards cover every old-to-young reference.
    ///
    /// # Safety
    /// No other thread touches the heap.
    pub unsafe fn verify(&mut self, model: &mut impl Model) -> Result<(), String> {
        verify::check(self, model)
    }

    fn survivor_room(&self) -> usize {
        self.sizing.eden / 16 * 8
    }

    pub(crate) fn next_survivor_room(&self) -> usize {
        if self.sizing.promotes_at_once() && !self.config.stress { 0 } else { self.survivor_room() }
    }

    /// Whether the next collection could take more memory than the largest heap, if the spaces kept all their pages.
    fn is_tight(&self) -> bool {
        let eden = self.eden.end - self.eden.start;
        let worst_footprint = self.old.supply.space.footprint(self.old.extent() + self.survivors.used() + eden)
            + self.eden.footprint(eden)
            + self.survivors.footprint(0)
            + self.spare_survivors.footprint(self.survivor_room());
        worst_footprint > self.config.max && !self.config.stress
    }

    pub(crate) fn await_page_toucher(&mut self) {
        if let Some(thread) = self.page_toucher.take() {
            let _ = thread.join();
        }
    }

    /// Gives eden as much as the sizing wants and the invariant allows, and the system what will not be needed.
    pub(crate) fn fit_nursery(&mut self) {
        let young_room = self.config.max.saturating_sub(self.old.extent()) / 16 * 8;
        let allowed = self.eden.start + young_room.saturating_sub(self.survivors.used());
        self.eden.end = allowed.min(self.young_start + self.sizing.eden).max(self.eden.top);

        let (is_tight, survivors) = (self.is_tight(), self.survivor_room());
        if is_tight {
            self.await_page_toucher();
            self.old.supply.space.trim(&self.region, 0);
        }
        self.eden.trim(&self.region, if is_tight { self.eden.end } else { self.young_start + self.sizing.eden });
        for space in [&mut self.survivors, &mut self.spare_survivors] {
            space.trim(&self.region, space.start + if is_tight { 0 } else { survivors });
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.await_page_toucher();
        barrier::clear(self.old.range());
    }
}

fn reserve(len: usize) -> io::Result<Region> {
    let mut outcome = Err(io::ErrorKind::OutOfMemory.into());
    for address in (LOWEST_ADDRESS..=ADDRESS_LIMIT.saturating_sub(len)).step_by(256 * MIB) {
        outcome = Region::at(address, len);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}
