//! Where one thread puts the objects that a minor collection copies: buffers of the survivor space, and holes of the old.

use std::ops::Range;
use std::sync::Mutex;

use crate::bitmap::Bitmap;
use crate::old::{STRETCH, Supply};
use crate::space::Space;

pub(crate) const PLAB_SIZE: usize = 32 * 1024;
/// An object of more than this share of a buffer gets memory of its own, which bounds what is lost at a buffer's end.
const BUFFERED_SHARE: usize = 8;
const NARROW: usize = 0;
const WIDE: usize = 1;
const LEAST_WIDE_HOLE: usize = 1024;
/// Larger objects would pass over most narrow holes.
const SMALL_OBJECT: usize = 256;
/// One object searches at most so many stretches.
const MOST_SEARCHED: usize = 4;

#[derive(Clone, Copy, Default)]
struct Buffer {
    start: usize,
    top: usize,
    end: usize,
}

impl Buffer {
    fn new(range: Range<usize>) -> Buffer {
        Buffer { start: range.start, top: range.start, end: range.end }
    }

    #[inline(always)]
    fn bump(&mut self, size: usize) -> Option<usize> {
        if size > self.end - self.top {
            return None;
        }
        self.top += size;
        Some(self.top - size)
    }

    fn rest(&self) -> Range<usize> {
        self.top..self.end
    }
}

pub(crate) struct SurvivorPlab<'a> {
    buffer: Buffer,
    /// `None` once it is full.
    space: Option<&'a Mutex<Space>>,
    size: usize,
}

impl<'a> SurvivorPlab<'a> {
    pub fn new(space: &'a Mutex<Space>, size: usize) -> SurvivorPlab<'a> {
        SurvivorPlab { buffer: Buffer::default(), space: Some(space), size }
    }

    #[inline(always)]
    pub fn take(&mut self, size: usize) -> Option<usize> {
        self.buffer.bump(size).or_else(|| self.refill(self.space?, size))
    }

    #[inline(never)]
    fn refill(&mut self, space: &Mutex<Space>, size: usize) -> Option<usize> {
        let mut space = space.lock().unwrap();
        if size > self.size / BUFFERED_SHARE {
            return space.bump(size);
        }
        let Some(fresh) = space.take(size, self.size) else {
            self.space = None;
            return None;
        };
        self.zero_rest();
        self.buffer = Buffer::new(fresh);
        self.buffer.bump(size)
    }

    /// A walk takes zeros for a gap.
    fn zero_rest(&self) {
        if !self.buffer.rest().is_empty() {
            // SAFETY: the buffer is this thread's alone.
            unsafe { std::ptr::write_bytes(self.buffer.top as *mut u8, 0, self.buffer.rest().len()) };
        }
    }

    pub fn finish(self, space: &Mutex<Space>) {
        let mut space = space.lock().unwrap();
        if space.top == self.buffer.end { space.top = self.buffer.top } else { self.zero_rest() }
    }
}

#[derive(Default)]
struct Lane {
    buffer: Buffer,
    /// Whether the buffer is the hole just before `search`.
    is_in_hole: bool,
    /// Whether it is from a span or the top. A hole's rest must not become a span, or the other lane could find it too.
    is_fresh: bool,
    /// The rest of its stretch.
    search: Range<usize>,
    is_exhausted: bool,
}

pub(crate) struct OldPlab<'a> {
    lanes: [Lane; 2],
    /// Objects up to this size go to the narrow lane.
    small: usize,
    supply: &'a Mutex<&'a mut Supply>,
    used: Option<&'a Bitmap>,
    size: usize,
    filled: Vec<Range<usize>>,
}

impl<'a> OldPlab<'a> {
    pub fn new(supply: &'a Mutex<&'a mut Supply>, used: Option<&'a Bitmap>, size: usize) -> OldPlab<'a> {
        OldPlab { lanes: Default::default(), small: SMALL_OBJECT, supply, used, size, filled: Vec::new() }
    }

    #[inline(always)]
    pub fn take(&mut self, size: usize) -> usize {
        let address = if size > self.small { self.lanes[WIDE].buffer.bump(size) } else { None };
        address.unwrap_or_else(|| self.take_slowly(size))
    }

    #[inline(never)]
    fn take_slowly(&mut self, size: usize) -> usize {
        if size <= self.small {
            if let Some(address) = self.take_from_holes(NARROW, size) {
                return address;
            }
            if self.lanes[NARROW].is_exhausted {
                self.small = 0;
            }
        }
        if let Some(address) = self.take_from_holes(WIDE, size) {
            return address;
        }
        let is_buffered = size <= self.size / BUFFERED_SHARE && self.lanes[WIDE].buffer.rest().len() < LEAST_WIDE_HOLE;
        let fresh = self.supply.lock().unwrap().take(size, if is_buffered { self.size } else { size });
        let fresh = fresh.expect("the old space has room for twice the nursery");
        if is_buffered {
            self.replace(WIDE, fresh.clone(), false);
            self.lanes[WIDE].buffer.top += size;
        } else {
            self.filled.push(fresh.clone());
        }
        fresh.start
    }

    /// Passes over about as many bytes of holes as the object has, at most, so that one odd object cannot waste them all.
    #[inline(always)]
    fn take_from_holes(&mut self, lane: usize, size: usize) -> Option<usize> {
        let mut passed = 0;
        loop {
            if let Some(address) = self.lanes[lane].buffer.bump(size) {
                return Some(address);
            }
            passed += self.lanes[lane].buffer.rest().len();
            if passed > size + SMALL_OBJECT || size > STRETCH / 2 {
                return None;
            }
            let hole = self.next_hole(lane)?;
            self.replace(lane, hole, true);
        }
    }

    #[inline(always)]
    fn next_hole(&mut self, index: usize) -> Option<Range<usize>> {
        let lane = &mut self.lanes[index];
        let Some(used) = self.used.filter(|_| !lane.is_exhausted) else {
            lane.is_exhausted = true;
            return None;
        };
        for _ in 0..MOST_SEARCHED {
            let is_own = |hole: &Range<usize>| (hole.len() >= LEAST_WIDE_HOLE) == (index == WIDE);
            if let Some(hole) = used.runs(false, lane.search.clone()).find(is_own) {
                lane.search.start = hole.end;
                return Some(hole);
            }
            let stretch = self.supply.lock().unwrap().stretches[index].pop();
            (lane.is_in_hole, lane.is_exhausted) = (false, stretch.is_none());
            lane.search = stretch.unwrap_or_default();
            if lane.is_exhausted {
                break;
            }
        }
        None
    }

    #[inline(always)]
    fn replace(&mut self, lane: usize, range: Range<usize>, is_hole: bool) {
        let Buffer { start, top, .. } = std::mem::replace(&mut self.lanes[lane].buffer, Buffer::new(range));
        self.lanes[lane].is_in_hole = is_hole;
        self.lanes[lane].is_fresh = !is_hole;
        if start < top {
            self.filled.push(start..top);
        }
    }

    /// Gives back what it has not used, and returns what it has.
    pub fn finish(mut self) -> Vec<Range<usize>> {
        let mut supply = self.supply.lock().unwrap();
        for (index, Lane { buffer, is_in_hole, is_fresh, search, .. }) in self.lanes.into_iter().enumerate() {
            self.filled.push(buffer.start..buffer.top);
            if is_fresh {
                supply.give_back(buffer.rest());
            }
            let rest = if is_in_hole { buffer.top..search.end } else { search };
            if !rest.is_empty() {
                supply.stretches[index].push(rest);
            }
        }
        self.filled
    }
}
