//! Reserved address space, which costs memory only where it is touched.

use std::io;
use std::ops::Range;
use std::thread::JoinHandle;

pub(crate) const PAGE: usize = 4096;
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A private, zero-filled, readable and writable mapping.
#[derive(Debug)]
pub struct Region {
    start: usize,
    len: usize,
}

impl Region {
    pub fn anywhere(len: usize) -> io::Result<Region> {
        Region::map(0, len, 0)
    }

    /// Fails if anything is mapped there already.
    pub fn at(address: usize, len: usize) -> io::Result<Region> {
        Region::map(address, len, libc::MAP_FIXED_NOREPLACE)
    }

    fn map(address: usize, len: usize, placement: i32) -> io::Result<Region> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | placement;
        // SAFETY: without `MAP_FIXED`, a new mapping replaces nothing.
        let start = unsafe { libc::mmap(address as *mut _, len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let region = Region { start: start as usize, len };
        // Old kernels and some emulators take the address as a mere hint.
        if placement != 0 && region.start != address { Err(io::ErrorKind::AddrInUse.into()) } else { Ok(region) }
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.start + self.len
    }

    /// Asks for huge pages, which make first touches and TLB misses far cheaper. A refusal costs only speed.
    pub fn prefer_huge_pages(&self, range: Range<usize>) {
        self.advise(range, libc::MADV_HUGEPAGE);
    }

    /// Gives back the whole pages of `range`, and returns whether they now read as zeros.
    pub fn release(&self, range: Range<usize>) -> bool {
        self.advise(range, libc::MADV_DONTNEED)
    }

    fn advise(&self, range: Range<usize>, advice: i32) -> bool {
        let start = range.start.max(self.start).next_multiple_of(PAGE);
        let end = range.end.min(self.end()) / PAGE * PAGE;
        // SAFETY: the range is inside this mapping, and stays mapped.
        start >= end || unsafe { libc::madvise(start as *mut _, end - start, advice) } == 0
    }

    #[inline]
    pub(crate) fn words<T: Copy + Into<u64>>(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned, and any bits are a valid unsigned integer.
        unsafe { std::slice::from_raw_parts(self.start as *const T, self.len / size_of::<T>()) }
    }

    #[inline]
    pub(crate) fn words_mut<T: Copy + Into<u64>>(&mut self) -> &mut [T] {
        // SAFETY: as in `words`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut T, self.len / size_of::<T>()) }
    }
}

/// Returns whether the pages now read as zeros.
///
/// # Safety
/// They are whole pages of a region, and nothing needs their contents.
pub(crate) unsafe fn release_pages(pages: Range<usize>) -> bool {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) == 0 }
}

/// Has another processor take the page faults of memory that is about to be written. A refusal costs only speed.
pub(crate) fn fault_in_background(ranges: Vec<Range<usize>>) -> Option<JoinHandle<()>> {
    let populate = move || {
        // In steps, since the kernel holds the address space's lock for each.
        for start in ranges.into_iter().flat_map(|range| range.step_by(HUGE_PAGE)) {
            // SAFETY: this changes no byte.
            unsafe { libc::madvise(start as *mut _, HUGE_PAGE, libc::MADV_POPULATE_WRITE) };
        }
    };
    std::thread::Builder::new().name("heap pages".into()).spawn(populate).ok()
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `self` owns the mapping.
        unsafe { libc::munmap(self.start as *mut _, self.len) };
    }
}
