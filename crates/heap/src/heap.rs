//! The spaces, and allocation from them.
//!
//! In address order: the old space, eden, and two survivor spaces. An object that survives eden goes to a survivor
//! space, and one that survives that is promoted, so headers need no age.

use std::io;
use std::ops::Range;
use std::time::Instant;

use crate::sizing::Sizing;
use crate::space::{ObjectStarts, Space};
use crate::{Model, Ref, Region, cards, major, minor, verify};

const MIB: usize = 1 << 20;
const LOWEST_ADDRESS: usize = 2 << 30;
const ADDRESS_LIMIT: usize = 32 << 30;
/// The most that 32-bit references can reach, after the nursery and the tables below the heap.
pub const MAX_HEAP: usize = 29 << 30;
const HUGE_PAGE: usize = 2 * MIB;
/// Under stress the old space slides down through this, a word each major collection, so that every object moves.
const SLIDE_ROOM: usize = 16 * MIB;
const POISON: u8 = 0xfe;

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub initial: usize,
    pub max: usize,
    /// Move every object that can move, and poison what it vacates.
    pub stress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Minor,
    Major,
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
}

impl Heap {
    pub fn new(config: Config) -> io::Result<Heap> {
        cards::map()?;
        let sizing = Sizing::new(config.initial, config.max);
        let (eden_room, survivor_room) = (sizing.largest_eden, sizing.largest_eden / 2);
        let old_room = (SLIDE_ROOM + config.max).next_multiple_of(HUGE_PAGE);
        let region = reserve((old_room + eden_room + 2 * survivor_room).next_multiple_of(HUGE_PAGE))?;
        let young_start = region.start() + old_room;
        region.prefer_huge_pages(region.start()..region.end());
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
        };
        heap.reset_eden();
        Ok(heap)
    }

    /// Takes between `least` and `wanted` bytes of eden, which the caller must zero at once.
    pub fn take_buffer(&mut self, least: usize, wanted: usize) -> Option<Range<usize>> {
        let size = wanted.min(self.eden.end - self.eden.top).max(least);
        self.eden.bump(size).map(|start| start..start + size)
    }

    /// Whether an object is too large to be worth copying, and belongs in the old space from the start.
    pub fn is_large(&self, size: usize) -> bool {
        size > self.sizing.eden / 4
    }

    /// Takes room for one old object, which the caller must zero and give a header at once.
    /// Fails when a major collection is due, unless one has `just_collected`.
    pub fn take_old(&mut self, size: usize, just_collected: bool) -> Option<usize> {
        if size > self.free() || (!just_collected && self.old.used() + size > self.sizing.old_limit) {
            return None;
        }
        let address = self.old.bump(size)?;
        self.eden.end = self.eden.end.min(self.eden.top + self.free());
        self.starts.record(address, size);
        // The object's class may be young.
        cards::mark(address);
        Some(address)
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

    pub fn is_young(&self, object: Ref) -> bool {
        object.address() >= self.young_start
    }

    /// References from this one up are young.
    pub fn first_young(&self) -> Ref {
        Ref::at(self.young_start)
    }

    /// The kind of collection that a full eden calls for.
    pub fn due(&self) -> Collection {
        let cramped = self.old.used() + self.survivors.used() + self.sizing.eden / 2 > self.config.max;
        if cramped || self.old.used() > self.sizing.old_limit { Collection::Major } else { Collection::Minor }
    }

    /// # Safety
    /// No other thread touches the heap, and none uses a buffer taken before.
    pub unsafe fn collect(&mut self, kind: Collection, model: &mut impl Model) -> io::Result<()> {
        let vacated = [self.eden.range(), self.survivors.range()];
        match kind {
            Collection::Minor => {
                let started = Instant::now();
                self.spare_survivors = Space::new(self.spare_survivors.start, self.sizing.eden / 2);
                minor::collect(self, model);
                std::mem::swap(&mut self.survivors, &mut self.spare_survivors);
                if !self.config.stress {
                    self.sizing.after_minor(started.elapsed());
                }
            }
            Collection::Major => {
                let old_top = self.old.top;
                let slides = self.config.stress && self.old.start > self.region.start();
                major::collect(self, model, self.old.start - if slides { 8 } else { 0 })?;
                self.survivors.top = self.survivors.start;
                self.sizing.after_major(self.old.used());
                self.poison(self.old.top..old_top);
                self.region.release((self.old.start + self.sizing.old_limit).next_multiple_of(HUGE_PAGE)..old_top);
            }
        }
        vacated.into_iter().for_each(|range| self.poison(range));
        self.reset_eden();
        Ok(())
    }

    /// Checks that every slot holds null or an object, and that the cards cover every old-to-young reference.
    ///
    /// # Safety
    /// No other thread touches the heap.
    pub unsafe fn verify(&self, model: &mut impl Model) -> Result<(), String> {
        verify::check(self, model)
    }

    fn reset_eden(&mut self) {
        // Under stress, eden is used round robin, so that a stale reference finds poison for as long as possible.
        let rotates = self.config.stress && self.eden.top < self.young_start + self.sizing.eden / 2;
        self.eden = Space::new(if rotates { self.eden.top } else { self.young_start }, 0);
        self.eden.end = (self.young_start + self.sizing.eden).min(self.eden.start + self.free());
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
        cards::clear(self.old.range());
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
