//! The card table: one byte for each 512 bytes of address space, set where an old object may refer to a young one.
//!
//! It is at a fixed address and covers all that a reference can name, so a write barrier is a shift and a store, and is
//! the same in every run. A store to an array element marks the element's card; any other store may mark the card of
//! any byte of the object.

use std::io;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::Region;

pub const TABLE: usize = 0x4000_0000;
pub const SHIFT: u32 = 9;
pub const DIRTY: u8 = 1;
pub(crate) const SIZE: usize = 1 << SHIFT;
const COUNT: usize = 1 << (35 - SHIFT);

pub(crate) fn map() -> io::Result<()> {
    static MAPPING: Mutex<Option<Region>> = Mutex::new(None);
    let mut mapping = MAPPING.lock().unwrap();
    if mapping.is_none() {
        *mapping = Some(Region::at(TABLE, COUNT)?);
    }
    Ok(())
}

#[inline]
fn card(address: usize) -> &'static AtomicU8 {
    // SAFETY: the index is reduced to the table, which the first heap maps for good; addresses come from a heap.
    unsafe { &*((TABLE + (address >> SHIFT) % COUNT) as *const AtomicU8) }
}

#[inline]
pub fn mark(address: usize) {
    card(address).store(DIRTY, Relaxed);
}

pub fn mark_range(range: Range<usize>) {
    fill(range, DIRTY);
}

pub fn is_dirty(address: usize) -> bool {
    card(address).load(Relaxed) == DIRTY
}

pub(crate) fn clear(range: Range<usize>) {
    fill(range, 0);
}

fn fill(range: Range<usize>, value: u8) {
    for address in (range.start / SIZE * SIZE..range.end).step_by(SIZE) {
        card(address).store(value, Relaxed);
    }
}

/// Cleans the first run of dirty cards in `range`, and returns the part of `range` that it covers.
pub(crate) fn take_dirty_run(range: Range<usize>) -> Option<Range<usize>> {
    if range.is_empty() {
        return None;
    }
    let mut start = range.start / SIZE * SIZE;
    while start < range.end && !is_dirty(start) {
        // SAFETY: the eight cards are aligned and in the table, and no mutator runs during a collection.
        let eight_clean = start.is_multiple_of(8 * SIZE)
            && unsafe { AtomicU64::from_ptr(card(start).as_ptr().cast()) }.load(Relaxed) == 0;
        start += if eight_clean { 8 * SIZE } else { SIZE };
    }
    let mut end = start;
    while end < range.end && is_dirty(end) {
        card(end).store(0, Relaxed);
        end += SIZE;
    }
    let run = start.max(range.start)..end.min(range.end);
    (!run.is_empty()).then_some(run)
}
