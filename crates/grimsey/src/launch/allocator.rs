//! Fitting glibc's allocator to a start, which makes a great many small allocations that stay.
//!
//! Left alone, it grows a thread's arena with a system call and a fault for each page, which is a fifth of a short run.
//! Another allocator was tried: with huge pages it doubled the peak memory, and without them it gained little.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_os::HUGE_PAGE;
use grimsey_runtime::limits;

/// Address space, and not memory: pages are still taken as they are touched.
const GROWTH: usize = 48 << 20;
const USUAL_GROWTH: i32 = 128 << 10;

static HAS_LARGE_STEPS: AtomicBool = AtomicBool::new(false);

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
    // SAFETY: the advice changes no content and no protection, whatever is mapped there.
    unsafe { libc::madvise(start as *mut libc::c_void, GROWTH - HUGE_PAGE, libc::MADV_HUGEPAGE) };
    // What lies below has small pages already, at a fault each. Taken and never touched, it costs no memory.
    std::hint::black_box(Vec::<u8>::with_capacity(start - probe.as_ptr().addr()).leak());
}
