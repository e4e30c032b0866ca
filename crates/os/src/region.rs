//! Reserved address space, which costs memory only where it is touched.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;
use std::thread::JoinHandle;

use crate::huge_pages;

/// The unit in which large memory is aligned and given back. It is a multiple of every page size in use.
pub const HUGE_PAGE: usize = 2 << 20;

pub fn page_size() -> usize {
    // SAFETY: it only reads a setting, which every system has.
    static SIZE: LazyLock<usize> = LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);
    *SIZE
}

/// A zero-filled, readable and writable mapping.
#[derive(Debug)]
pub struct Region {
    start: usize,
    len: usize,
}

impl Region {
    pub fn anywhere(len: usize) -> io::Result<Region> {
        Region::map(0, len, libc::MAP_PRIVATE)
    }

    /// At a multiple of [`HUGE_PAGE`].
    pub fn aligned(len: usize) -> io::Result<Region> {
        let whole = std::mem::ManuallyDrop::new(Region::anywhere(len + HUGE_PAGE)?);
        let region = Region { start: whole.start.next_multiple_of(HUGE_PAGE), len };
        for spare in [whole.start..region.start, region.end()..whole.end()].into_iter().filter(|it| !it.is_empty()) {
            drop(Region { start: spare.start, len: spare.len() });
        }
        Ok(region)
    }

    /// Fails if anything is mapped there already.
    pub fn at(address: usize, len: usize) -> io::Result<Region> {
        Region::map(address, len, libc::MAP_PRIVATE | libc::MAP_FIXED_NOREPLACE)
    }

    pub(crate) fn shared(len: usize) -> io::Result<Region> {
        Region::map(0, len, libc::MAP_SHARED)
    }

    fn map(address: usize, len: usize, flags: i32) -> io::Result<Region> {
        let flags = flags | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without `MAP_FIXED`, a new mapping replaces nothing.
        let start = unsafe { libc::mmap(address as *mut _, len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let region = Region { start: start as usize, len };
        // Old kernels and some emulators take the address as a mere hint.
        if address != 0 && region.start != address { Err(io::ErrorKind::AddrInUse.into()) } else { Ok(region) }
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.start + self.len
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.len
    }

    /// Returns its address. It stays mapped.
    pub fn leak(self) -> usize {
        std::mem::ManuallyDrop::new(self).start
    }

    /// Asks for huge pages, which make first touches and TLB misses far cheaper. A refusal costs only speed.
    pub fn prefer_huge_pages(&self, range: Range<usize>) {
        huge_pages::prefer(self.whole_pages(range));
    }

    /// Gives back the whole pages of `range`, and returns whether they now read as zeros.
    pub fn release(&self, range: Range<usize>) -> bool {
        let pages = self.whole_pages(range);
        // SAFETY: the pages are inside this mapping, and stay mapped.
        pages.is_empty() || unsafe { release_pages(pages) }
    }

    fn whole_pages(&self, range: Range<usize>) -> Range<usize> {
        range.start.max(self.start).next_multiple_of(page_size())..range.end.min(self.end()) / page_size() * page_size()
    }

    #[inline]
    pub fn words<T: Copy + Into<u64>>(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned, and any bits are a valid unsigned integer.
        unsafe { std::slice::from_raw_parts(self.start as *const T, self.len / size_of::<T>()) }
    }

    #[inline]
    pub fn words_mut<T: Copy + Into<u64>>(&mut self) -> &mut [T] {
        // SAFETY: as in `words`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut T, self.len / size_of::<T>()) }
    }
}

/// Returns whether the pages now read as zeros.
///
/// # Safety
/// They are whole pages of a region, and nothing needs their contents.
pub unsafe fn release_pages(pages: Range<usize>) -> bool {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) == 0 }
}

/// Gives back the memory but not the addresses, so that any later use of them is a segmentation fault.
///
/// # Safety
/// They are those of a region that has been leaked.
pub unsafe fn quarantine(addresses: Range<usize>) {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
    // SAFETY: it replaces only that region.
    unsafe { libc::mmap(addresses.start as *mut _, addresses.len(), libc::PROT_NONE, flags, -1, 0) };
}

/// Has another processor take the page faults of memory that is about to be written. A refusal costs only speed.
pub fn fault_in_background(ranges: Vec<Range<usize>>) -> Option<JoinHandle<()>> {
    let populate = move || {
        // In steps, since the kernel holds the address space's lock for each.
        for start in ranges.into_iter().flat_map(|range| range.step_by(HUGE_PAGE)) {
            huge_pages::take(start);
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
