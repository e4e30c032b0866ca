//! Eden's free end, from which threads take their allocation buffers with no lock.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

use grimsey_os::{HUGE_PAGE, release_pages};

use crate::Ref;

/// TLABs are zeroed as they are taken, so one should fit the first-level cache.
pub const TLAB_SIZE: usize = 32 * 1024;
/// Zeroing this much takes about a millisecond.
const LEAST_RELEASED: usize = 16 << 20;

/// Memory for new objects, which is not yet zeroed, so that the heap need not be locked for that.
#[must_use]
pub struct Taken {
    pub(crate) range: Range<usize>,
    /// From here up the memory is as the system gave it: zero, and costing nothing until it is written.
    pub(crate) touched: usize,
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

/// It has a cache line to itself, since every thread writes it.
#[derive(Default)]
#[repr(align(64))]
pub struct Tlabs {
    /// The start of what is free, and in the upper half its end, as references.
    free: AtomicU64,
    touched: AtomicUsize,
}

fn pack(range: Range<usize>) -> u64 {
    u64::from(Ref::at(range.end).0) << 32 | u64::from(Ref::at(range.start).0)
}

#[inline]
fn unpack(word: u64) -> Range<usize> {
    Ref(word as u32).address()..Ref((word >> 32) as u32).address()
}

impl Tlabs {
    /// Takes between `least` and `wanted` bytes. If it cannot, [`Heap::take_tlab`](crate::Heap::take_tlab) may still.
    #[inline]
    pub fn take(&self, least: usize, wanted: usize) -> Option<Taken> {
        let size = |word: u64| wanted.min(unpack(word).len());
        let bump = |word: u64| (size(word) >= least).then(|| word + size(word) as u64 / 8);
        let word = self.free.fetch_update(Acquire, Relaxed, bump).ok()?;
        let start = unpack(word).start;
        Some(Taken { range: start..start + size(word), touched: self.touched.load(Relaxed) })
    }

    pub(crate) fn top(&self) -> usize {
        unpack(self.free.load(Relaxed)).start
    }

    /// Lets nothing more be taken, and returns eden's top.
    pub(crate) fn close(&self) -> usize {
        let empty = |word: u64| Some(pack(unpack(word).start..unpack(word).start));
        unpack(self.free.fetch_update(Relaxed, Relaxed, empty).unwrap_or_else(|word| word)).start
    }

    /// `touched` may be read for memory that was taken before, so it falls only as pages are given back.
    pub(crate) fn open(&self, free: Range<usize>, touched: usize) {
        self.touched.store(touched, Relaxed);
        self.free.store(pack(free), Release);
    }
}
