//! The spaces, and allocation from them.
//!
//! In address order: the old space, eden, and two survivor spaces. An object that survives eden goes to a survivor
//! space, and one that survives that is promoted, so headers need no age.
//!
//! Invariant: the old space and twice the nursery's contents fit in the largest heap. So the memory in use stays
//! within that size even while everything young is being copied, and eden shrinks as the old space fills.

use std::io;
use std::ops::Range;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use grimsey_os::{HUGE_PAGE, Region, fault_in_background, release_pages};

use crate::sizing::{Sizing, Timing};
use crate::space::{ObjectStarts, Space};
use crate::{Model, Ref, barrier, major, minor, verify};

const MIB: usize = 1 << 20;
const LOWEST_ADDRESS: usize = 2 << 30;
const ADDRESS_LIMIT: usize = 32 << 30;
/// The most that 32-bit references can reach, after the nursery and the tables below the heap.
pub const MAX_HEAP: usize = 29 << 30;
/// In a smaller heap, rounding each space up to a huge page would be too much of the whole.
const LEAST_FOR_HUGE_PAGES: usize = 64 * MIB;
/// Under stress the old space slides down through this, a word each major collection, so that every object moves.
const SLIDE_ROOM: usize = 16 * MIB;
/// Zeroing this much takes about a millisecond.
const LEAST_RELEASED: usize = 16 * MIB;
const POISON: u8 = 0xfe;

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub initial: usize,
    pub max: usize,
    /// Eden and the survivor spaces reserve no more address space than this, on top of `max`.
    pub nursery_room: usize,
    /// Move every object that can move, and poison what it vacates.
    pub stress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
}

/// Memory for new objects, which is not yet zeroed, so that the heap need not be locked for that.
#[must_use]
pub struct Taken {
    range: Range<usize>,
    /// From here up the memory is as the system gave it: zero, and costing nothing until it is written.
    touched: usize,
}

impl Taken {
    /// # Safety
    /// The heap is alive, and has not been collected since it gave this out.
    #[inline]
    pub unsafe fn zeroed(self) -> Range<usize> {
        let stale = self.range.start..self.range.end.min(self.touched);
        // The thread cannot stop meanwhile, so the system is left to zero most of a large object, page by page.
        let pages = stale.start.next_multiple_of(HUGE_PAGE)..stale.end / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is the caller's alone.
        unsafe {
            if pages.len() >= LEAST_RELEASED && release_pages(pages.clone()) {
                std::ptr::write_bytes(stale.start as *mut u8, 0, pages.start - stale.start);
                std::ptr::write_bytes(pages.end as *mut u8, 0, stale.end - pages.end);
            } else {
                std::ptr::write_bytes(stale.start as *mut u8, 0, stale.len());
            }
        }
        self.range
    }
}

pub struct Heap {
    pub(crate) region: Region,
    pub(crate) old: Space,
    pub(crate) eden: Space,
    pub(crate) survivors: Space,
    pub(crate) spare_survivors: Space,
    pub(crate) starts: ObjectStarts,
    pub(crate) young_start: usize,
    config: Config,
    sizing: Sizing,
    last_minor: Instant,
    last_major: Instant,
    /// Whether `take_old` has failed since the last major collection.
    has_refused: bool,
    page_toucher: Option<JoinHandle<()>>,
}

impl Heap {
    pub fn new(config: Config) -> io::Result<Heap> {
        barrier::map()?;
        let sizing = Sizing::new(config.initial, config.max, config.nursery_room / 2);
        let [eden_room, survivor_room, old_room] =
            [sizing.largest_eden, sizing.largest_eden / 2, SLIDE_ROOM + config.max]
                .map(|room| room.next_multiple_of(HUGE_PAGE));
        let region = reserve(old_room + eden_room + 2 * survivor_room)?;
        let young_start = region.start() + old_room;
        let mut heap = Heap {
            old: Space::new(region.start() + SLIDE_ROOM, old_room - SLIDE_ROOM),
            eden: Space::new(young_start, 0),
            survivors: Space::new(young_start + eden_room, 0),
            spare_survivors: Space::new(young_start + eden_room + survivor_room, 0),
            starts: ObjectStarts::new(region.start()..young_start)?,
            region,
            young_start,
            config,
            sizing,
            last_minor: Instant::now(),
            last_major: Instant::now(),
            has_refused: false,
            page_toucher: None,
        };
        if config.max >= LEAST_FOR_HUGE_PAGES {
            // Many programs use only a little of the spaces that survivors go to.
            heap.region.prefer_huge_pages(heap.old.start + HUGE_PAGE..young_start + eden_room);
            for space in [heap.survivors, heap.spare_survivors] {
                heap.region.prefer_huge_pages(space.start + HUGE_PAGE..space.start + survivor_room);
            }
        }
        heap.fit_nursery();
        Ok(heap)
    }

    /// Takes between `least` and `wanted` bytes of eden.
    #[inline]
    pub fn take_tlab(&mut self, least: usize, wanted: usize) -> Option<Taken> {
        let (size, touched) = (wanted.min(self.eden.end - self.eden.top).max(least), self.eden.touched());
        self.eden.bump(size).map(|start| Taken { range: start..start + size, touched })
    }

    /// Whether an object is too large to be worth copying, and belongs in the old space from the start.
    #[inline]
    pub fn is_large(&self, size: usize) -> bool {
        size > (self.eden.end - self.eden.start) / 2
    }

    /// Takes room for one old object, which the caller must give a header at once.
    /// Fails when a major collection is due, unless one has `just_collected`.
    pub fn take_old(&mut self, size: usize, just_collected: bool) -> Option<Taken> {
        let is_due = !just_collected && self.old.used() + size > self.sizing.old_limit;
        if is_due || size + self.survivors.used() + self.eden.used() > self.free() {
            self.has_refused = true;
            return None;
        }
        let touched = self.old.touched();
        let address = self.old.bump(size)?;
        self.fit_nursery();
        self.starts.record(address, size);
        barrier::premark(address..address + size);
        Some(Taken { range: address..address + size, touched })
    }

    /// Every object, dead ones too.
    ///
    /// # Safety
    /// Nothing allocates or moves while the iterator is in use.
    pub unsafe fn objects<M: Model>(&self) -> impl Iterator<Item = Ref> + use<M> {
        [self.old.range(), self.eden.range(), self.survivors.range()].into_iter().flat_map(|mut rest| {
            std::iter::from_fn(move || {
                // SAFETY: the address is in a space. Zeros there are the unused end of a TLAB.
                let start = rest.clone().step_by(8).find(|&at| !unsafe { Ref::at(at).header() }.get().is_null())?;
                rest.start = start + M::layout(Ref::at(start)).0;
                Some(Ref::at(start))
            })
        })
    }

    pub fn used(&self) -> usize {
        self.old.used() + self.survivors.used() + self.eden.used()
    }

    pub fn free(&self) -> usize {
        self.config.max.saturating_sub(self.used()) & !7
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
        let (eden, survivors, old) = (self.eden.end - self.eden.start, self.survivors.used(), self.old.used());
        let rest = self.capacity().saturating_sub(eden + survivors);
        [(self.eden.used(), eden), (survivors, survivors), (old, rest.max(old))]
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

    /// The kind of collection that a full eden calls for.
    pub fn due(&self) -> Collection {
        if self.old.used() > self.sizing.old_limit { Collection::Major } else { Collection::Minor }
    }

    /// Collects. The pause began `waited` ago, when the first thread was asked to stop.
    ///
    /// # Safety
    /// No other thread touches the heap, and none uses a TLAB taken before.
    pub unsafe fn collect(&mut self, kind: Collection, model: &mut impl Model, waited: Duration) -> io::Result<()> {
        let vacated = [self.eden.range(), self.survivors.range()];
        let (started, old_top) = (Instant::now() - waited, self.old.top);
        let timing = |last: &mut Instant| {
            let since = std::mem::replace(last, Instant::now());
            Timing { pause: *last - started, period: *last - since }
        };
        match kind {
            Collection::Minor => {
                self.spare_survivors.end = self.spare_survivors.start + self.next_survivor_room();
                let survival = minor::collect(self, model);
                std::mem::swap(&mut self.survivors, &mut self.spare_survivors);
                self.spare_survivors.truncate(self.spare_survivors.start);
                if !self.config.stress {
                    self.sizing.after_minor(timing(&mut self.last_minor), survival, self.old.used());
                }
            }
            Collection::Major => {
                let was_due = std::mem::take(&mut self.has_refused) || self.due() == Collection::Major;
                let slides = self.config.stress && self.old.start > self.region.start();
                major::collect(self, model, self.old.start - if slides { 8 } else { 0 })?;
                self.survivors.truncate(self.survivors.start);
                let timing = timing(&mut self.last_major);
                self.sizing.after_major(was_due.then_some(timing), self.old.used());
                self.last_minor = self.last_major;
                self.poison(self.old.top..old_top);
                // The minor collection that passes the limit will need its pages again.
                let keep = self.old.start + self.sizing.old_limit + self.sizing.eden;
                self.old.trim(&self.region, keep.next_multiple_of(HUGE_PAGE));
            }
        }
        for range in vacated {
            self.poison(range);
        }
        // Under stress, eden is used round robin, so that a stale reference finds poison for as long as possible.
        let rotates = self.config.stress && self.eden.top < self.young_start + self.sizing.eden / 2;
        self.eden.start = if rotates { self.eden.top } else { self.young_start };
        self.eden.truncate(self.eden.start);
        self.fit_nursery();
        self.touch_ahead(self.old.top.saturating_sub(old_top));
        Ok(())
    }

    /// While the heap grows, page faults cost as much as copying does. So the pages that the next collection will
    /// want, if it is like the one that has `promoted` so much, are touched meanwhile.
    fn touch_ahead(&mut self, promoted: usize) {
        let is_busy = self.page_toucher.as_ref().is_some_and(|thread| !thread.is_finished());
        if is_busy || self.is_tight() || self.config.max < LEAST_FOR_HUGE_PAGES {
            return;
        }
        let copies = self.spare_survivors.start + self.survivors.used().min(self.next_survivor_room());
        let promotions = self.old.top + (promoted + self.survivors.used()).min(self.eden.end - self.eden.start);
        let mut fresh =
            vec![self.eden.touch(self.eden.end), self.old.touch(promotions), self.spare_survivors.touch(copies)];
        fresh.retain(|range| !range.is_empty());
        if !fresh.is_empty() {
            self.page_toucher = fault_in_background(fresh);
        }
    }

    /// Checks that every slot holds null or an object, and that the cards cover every old-to-young reference.
    ///
    /// # Safety
    /// No other thread touches the heap.
    pub unsafe fn verify(&self, model: &mut impl Model) -> Result<(), String> {
        verify::check(self, model)
    }

    fn survivor_room(&self) -> usize {
        self.sizing.eden / 16 * 8
    }

    fn next_survivor_room(&self) -> usize {
        if self.sizing.promotes_at_once() && !self.config.stress { 0 } else { self.survivor_room() }
    }

    /// Whether the next collection could take more memory than the largest heap, if the spaces kept all their pages.
    fn is_tight(&self) -> bool {
        let eden = self.eden.end - self.eden.start;
        let worst_footprint = self.old.footprint(self.old.used() + self.survivors.used() + eden)
            + self.eden.footprint(eden)
            + self.survivors.footprint(0)
            + self.spare_survivors.footprint(self.survivor_room());
        worst_footprint > self.config.max && !self.config.stress
    }

    fn await_page_toucher(&mut self) {
        if let Some(thread) = self.page_toucher.take() {
            let _ = thread.join();
        }
    }

    /// Gives eden as much as the sizing wants and the invariant allows, and the system what will not be needed.
    fn fit_nursery(&mut self) {
        let young_room = self.config.max.saturating_sub(self.old.used()) / 16 * 8;
        let allowed = self.eden.start + young_room.saturating_sub(self.survivors.used());
        self.eden.end = allowed.min(self.young_start + self.sizing.eden).max(self.eden.top);

        let (is_tight, survivors) = (self.is_tight(), self.survivor_room());
        if is_tight {
            self.await_page_toucher();
            self.old.trim(&self.region, self.old.top);
        }
        self.eden.trim(&self.region, if is_tight { self.eden.end } else { self.young_start + self.sizing.eden });
        for space in [&mut self.survivors, &mut self.spare_survivors] {
            space.trim(&self.region, space.start + if is_tight { 0 } else { survivors });
        }
    }

    fn poison(&self, range: Range<usize>) {
        if self.config.stress {
            // SAFETY: the range is part of the heap that a collection has just emptied.
            unsafe { std::ptr::write_bytes(range.start as *mut u8, POISON, range.len()) };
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
