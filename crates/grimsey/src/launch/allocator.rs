//! Fitting glibc's allocator to a start, which makes a great many small allocations that stay.
//!
//! Left alone, it grows a thread's arena with a system call and a fault for each page, which is a fifth of a short run.
//! Another allocator was tried: with huge pages it doubled the peak memory, and without them it gained little.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use grimsey_os::{HUGE_PAGE, huge_pages};
use grimsey_runtime::limits;

/// Address space, and not memory: pages are still taken as they are touched.
const GROWTH: usize = 48 << 20;
const USUAL_GROWTH: i32 = 128 << 10;

/// A huge page is taken once the arena has come this near.
const NEAR: usize = 128 << 10;

static HAS_LARGE_STEPS: AtomicBool = AtomicBool::new(false);
/// The address of the arena's next huge page, or zero if there is none to time.
static NEXT_PAGE: AtomicUsize = AtomicUsize::new(0);
static ARENA_END: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, which also finds out what [huge pages](huge_pages) cost as the main thread's arena grows.
pub struct Allocator;

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let start = unsafe { System.alloc(layout) };
        let end = start.addr() + layout.size();
        if (end + NEAR).wrapping_sub(NEXT_PAGE.load(Relaxed)) < 4 * HUGE_PAGE {
            take_page_after(end);
        }
        start
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.realloc(start, layout, size) }
    }
}

#[cold]
fn take_page_after(end: usize) {
    let page = end.next_multiple_of(HUGE_PAGE);
    if NEXT_PAGE.swap(0, Relaxed) == 0 || page >= ARENA_END.load(Relaxed) {
        return;
    }
    if page - end > NEAR {
        NEXT_PAGE.store(page, Relaxed);
    } else if huge_pages::take(page) {
        NEXT_PAGE.store(page + HUGE_PAGE, Relaxed);
    }
}

/// Call before starting threads, in a process of grimsey's own.
pub fn grow_in_large_steps() {
    if limits::are_set() {
        // SAFETY: it changes only how many arenas there are. Each takes 64 MiB of address space.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
        return;
    }
    // SAFETY: it changes only how much the allocator asks the system for.
    unsafe { libc::mallopt(libc::M_TOP_PAD, GROWTH as i32) };
    HAS_LARGE_STEPS.store(true, Relaxed);
}

/// Returns free pages to the system. An arena keeps a whole step at its end, so the large steps end here.
pub fn give_back() {
    if HAS_LARGE_STEPS.swap(false, Relaxed) {
        // SAFETY: as above.
        unsafe { libc::mallopt(libc::M_TOP_PAD, USUAL_GROWTH) };
    }
    // SAFETY: it touches only what is free.
    unsafe { libc::malloc_trim(0) };
}

/// For the arena of a thread that has just started. It fills from the bottom, so at most one huge page is wasted.
pub fn prefer_huge_pages() {
    let probe = std::hint::black_box(Box::new([0u8; 2048]));
    let start = probe.as_ptr().addr().next_multiple_of(HUGE_PAGE);
    huge_pages::prefer(start..start + GROWTH - HUGE_PAGE);
    if HAS_LARGE_STEPS.load(Relaxed) {
        ARENA_END.store(start + GROWTH - HUGE_PAGE, Relaxed);
        NEXT_PAGE.store(start, Relaxed);
    }
    // What lies below has small pages already, at a fault each. Taken and never touched, it costs no memory.
    std::hint::black_box(Vec::<u8>::with_capacity(start - probe.as_ptr().addr()).leak());
}
