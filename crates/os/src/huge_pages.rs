//! Huge pages, for as long as they are cheap.
//!
//! One usually costs a tenth of what its small pages do. But a virtual machine that reports its free memory to its host
//! must get each back first, and a fragmented machine must compact. One then costs six times as much as small ones, which
//! come from scraps that were never given away. That would be a fifth of a short run, so such a run does without.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::HUGE_PAGE;
use crate::thread::CpuClock;

/// Its small pages would take about a millisecond.
const DEAR: Duration = Duration::from_micros(1500);
/// By then, misses of the TLB have cost about what the small pages have saved.
const POSTPONEMENT: Duration = Duration::from_secs(3);
/// So many pages of each range are made huge then. The kernel gets to the others in time.
const MAX_COLLAPSED: usize = 128;
/// See [`grow`].
const FIRST_USE: usize = 256 << 10;
const MADV_COLLAPSE: i32 = 25;

static PREFERRED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
static WERE_DEAR: AtomicBool = AtomicBool::new(false);
/// Changed under the lock of the ranges.
static ARE_POSTPONED: AtomicBool = AtomicBool::new(false);

fn advise(range: &Range<usize>, advice: i32) {
    // SAFETY: no advice in this file changes a byte or a protection, whatever is mapped there.
    unsafe { libc::madvise(range.start as *mut _, range.len(), advice) };
}

/// Asks for huge pages in a range of whole pages. A refusal costs only speed.
pub fn prefer(range: Range<usize>) {
    let mut preferred = PREFERRED.lock().unwrap_or_else(PoisonError::into_inner);
    advise(&range, if ARE_POSTPONED.load(Relaxed) { libc::MADV_NOHUGEPAGE } else { libc::MADV_HUGEPAGE });
    preferred.push(range);
}

/// Takes the faults of the huge page at `start`, which is about to be written. Returns whether it is worth timing another.
/// An allocator may call this.
pub fn take(start: usize) -> bool {
    let thread_time = || CpuClock::of_this_thread().read().unwrap_or_default();
    let started = thread_time();
    advise(&(start..start + HUGE_PAGE), libc::MADV_POPULATE_WRITE);
    if thread_time() > started + DEAR && !WERE_DEAR.swap(true, Relaxed) {
        postpone();
    }
    !WERE_DEAR.load(Relaxed)
}

/// For memory that fills from the bottom, that most runs need little of, and that is then read all over. The bytes of `taken` have
/// just been given out. Makes a page huge if so much of it, or of those before, is in use that misses of the TLB cost more.
#[inline]
pub fn grow(bottom: usize, taken: Range<usize>) {
    let page = |address: usize| (address - bottom >= FIRST_USE).then_some(address / HUGE_PAGE);
    if page(taken.end) > page(taken.start) && !ARE_POSTPONED.load(Relaxed) {
        collapse(taken.end / HUGE_PAGE * HUGE_PAGE);
    }
}

#[cold]
fn collapse(start: usize) {
    // A page of which no part is there would be refused.
    advise(&(start..start + crate::page_size()), libc::MADV_POPULATE_READ);
    advise(&(start..start + HUGE_PAGE), MADV_COLLAPSE);
}

fn postpone() {
    // This very thread may be adding a range.
    let Ok(preferred) = PREFERRED.try_lock() else { return };
    let mut thread = 0;
    // SAFETY: the function ignores its argument. `std::thread` must not be entered from an allocator.
    if unsafe { libc::pthread_create(&mut thread, std::ptr::null(), resume, std::ptr::null_mut()) } == 0 {
        // SAFETY: the thread has just been made, and nothing joins it.
        unsafe { libc::pthread_detach(thread) };
        ARE_POSTPONED.store(true, Relaxed);
        for range in preferred.iter() {
            advise(range, libc::MADV_NOHUGEPAGE);
        }
    }
}

extern "C" fn resume(_: *mut c_void) -> *mut c_void {
    std::thread::sleep(POSTPONEMENT);
    let preferred = {
        let preferred = PREFERRED.lock().unwrap_or_else(PoisonError::into_inner);
        ARE_POSTPONED.store(false, Relaxed);
        preferred.clone()
    };
    for range in preferred {
        advise(&range, libc::MADV_HUGEPAGE);
        let pages = (range.start.div_ceil(HUGE_PAGE)..range.end / HUGE_PAGE).map(|number| number * HUGE_PAGE);
        // The nursery, which gains most, is at the top of its range.
        for start in pages.rev().filter(|&start| is_resident(start)).take(MAX_COLLAPSED) {
            advise(&(start..start + HUGE_PAGE), MADV_COLLAPSE);
        }
    }
    std::ptr::null_mut()
}

fn is_resident(page: usize) -> bool {
    let mut answer = 0;
    // SAFETY: it writes one byte for the one page.
    unsafe { libc::mincore(page as *mut _, 1, &mut answer) == 0 && answer & 1 != 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Region;

    #[test]
    fn a_page_that_is_taken_is_resident_and_keeps_its_content() {
        let mut region = Region::anywhere(3 * HUGE_PAGE).unwrap();
        let start = region.start().next_multiple_of(HUGE_PAGE);
        let (offset, last) = (start - region.start(), start + HUGE_PAGE - crate::page_size());
        region.words_mut::<u8>()[offset] = 7;
        take(start);
        assert!(is_resident(last) && region.words::<u8>()[offset] == 7);
    }
}
