//! Bump-allocated spaces.

use std::ops::Range;

use grimsey_os::{HUGE_PAGE, Region, page_size};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    pub start: usize,
    pub top: usize,
    pub end: usize,
    /// Nothing above both this and `top` has been written since it was mapped or released.
    touched: usize,
}

impl Space {
    pub fn new(start: usize, len: usize) -> Space {
        Space { start, top: start, end: start + len, touched: start }
    }

    /// Lowers the top, after a collection.
    pub fn truncate(&mut self, top: usize) {
        (self.touched, self.top) = (self.touched(), top);
    }

    /// The end of the part that takes memory, above which all is zero.
    #[inline]
    pub fn touched(&self) -> usize {
        self.touched.max(self.top)
    }

    /// The memory that the space would take if it held `used` bytes.
    pub fn footprint(&self, used: usize) -> usize {
        used.max(self.touched() - self.start)
    }

    /// Counts the whole huge pages below `end` as touched, and returns those that were not.
    pub fn touch(&mut self, end: usize) -> Range<usize> {
        let fresh = self.touched().next_multiple_of(HUGE_PAGE)..end / HUGE_PAGE * HUGE_PAGE;
        if !fresh.is_empty() {
            self.touched = fresh.end;
        }
        fresh
    }

    /// Gives back the unused memory above `keep`.
    pub fn trim(&mut self, region: &Region, keep: usize) {
        let keep = keep.max(self.top).next_multiple_of(page_size());
        if keep < self.touched && region.release(keep..self.touched.next_multiple_of(HUGE_PAGE)) {
            self.touched = keep;
        }
    }

    pub fn used(&self) -> usize {
        self.top - self.start
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.top
    }

    /// Between `least` and `wanted` bytes.
    #[inline]
    pub fn take(&mut self, least: usize, wanted: usize) -> Option<Range<usize>> {
        let size = wanted.min(self.end - self.top).max(least);
        self.bump(size).map(|start| start..start + size)
    }

    #[inline]
    pub fn bump(&mut self, size: usize) -> Option<usize> {
        let address = self.top;
        if size > self.end - address {
            return None;
        }
        self.top += size;
        Some(address)
    }
}
