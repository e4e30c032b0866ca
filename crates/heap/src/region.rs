//! Reserved address space, which costs memory only where it is touched.

use std::io;
use std::ops::Range;

const PAGE: usize = 4096;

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

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.len
    }

    /// Asks for huge pages, which make first touches and TLB misses far cheaper. A refusal costs only speed.
    pub fn prefer_huge_pages(&self, range: Range<usize>) {
        self.advise(range, libc::MADV_HUGEPAGE);
    }

    /// Gives back the whole pages of `range`, which then read as zeros.
    pub(crate) fn release(&self, range: Range<usize>) {
        self.advise(range, libc::MADV_DONTNEED);
    }

    fn advise(&self, range: Range<usize>, advice: i32) {
        let start = range.start.max(self.start).next_multiple_of(PAGE);
        let end = range.end.min(self.end()) / PAGE * PAGE;
        if start < end {
            // SAFETY: the range is inside this mapping, and stays mapped.
            unsafe { libc::madvise(start as *mut _, end - start, advice) };
        }
    }

    pub(crate) fn words<T: Copy + Into<u64>>(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned, and any bits are a valid unsigned integer.
        unsafe { std::slice::from_raw_parts(self.start as *const T, self.len / size_of::<T>()) }
    }

    pub(crate) fn words_mut<T: Copy + Into<u64>>(&mut self) -> &mut [T] {
        // SAFETY: as in `words`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut T, self.len / size_of::<T>()) }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `self` owns the mapping.
        unsafe { libc::munmap(self.start as *mut _, self.len) };
    }
}
