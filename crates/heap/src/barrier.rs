//! The write barrier, and the card table that nothing else writes.
//!
//! The table has one byte for each 512 bytes of address space, set where an old object may refer to a young one. It is
//! at a fixed address and covers all that a reference can name, so the barrier is a shift and a store, and is the same
//! in every run. A store to an array element marks the element's card; any other store may mark the card of any byte of
//! the object. A slot outside the heap has a *holder*, an object whose card stands for it.
//!
//! Every store of a reference is marked, whatever the age of its value, because marking learns from the same
//! cards what the program has changed.
//!
//! Invariant: no safepoint comes between a store and its mark. So their order does not matter.

use std::io;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use grimsey_os::Region;

use crate::work::CardBatches;
use crate::{Ref, Slot};

/// Compiled code follows a store at an address with one of `DIRTY` at `TABLE + (address >> SHIFT)`.
/// It is as high as a displacement can name, since a program that hosts the VM may have its own heap beneath.
pub const TABLE: usize = (1 << 31) - COUNT;
pub const SHIFT: u32 = 9;
pub const DIRTY: u8 = 1;
/// Until the next safepoint, a store to a field of a new object, or to an element within this many bytes of its start,
/// needs no mark. Either the object is young, or the heap has marked those cards: a full heap makes small objects old too.
pub const PREMARKED_BYTES: usize = 2048;
pub(crate) const CARD: usize = 1 << SHIFT;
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

/// Stores into a field or an element.
#[inline]
pub fn store(slot: &Slot, value: Ref) {
    slot.set(value);
    mark(slot.address());
}

/// Runs `write`, which stores references at these addresses of one object by other means: a copy, a fill or an atomic.
#[inline(always)]
pub fn write_range<T>(addresses: Range<usize>, write: impl FnOnce() -> T) -> T {
    match addresses.len() {
        0 => {}
        // Most copies are short, and a loop would cost more than they do.
        1..=CARD => {
            mark(addresses.start);
            mark(addresses.end - 1);
        }
        _ => fill(addresses, DIRTY),
    }
    write()
}

/// Runs `write`, which changes slots outside the heap that belong to `holder`.
#[inline(always)]
pub fn write_held<T>(holder: Ref, write: impl FnOnce() -> T) -> T {
    mark(holder.address());
    write()
}

/// For the collectors, which leave old objects that refer to young ones.
#[inline]
pub(crate) fn mark(address: usize) {
    card(address).store(DIRTY, Relaxed);
}

/// For an object that is old from the start. This also covers its class, which may be young.
pub(crate) fn premark(object: Range<usize>) {
    fill(object.start..object.end.min(object.start + PREMARKED_BYTES), DIRTY);
}

#[inline]
pub(crate) fn is_dirty(address: usize) -> bool {
    card(address).load(Relaxed) == DIRTY
}

pub(crate) fn clear(range: Range<usize>) {
    fill(range, 0);
}

#[inline]
fn fill(range: Range<usize>, value: u8) {
    for address in (range.start / CARD * CARD..range.end).step_by(CARD) {
        card(address).store(value, Relaxed);
    }
}

/// Cleans the cards of `range`, and returns the parts of it whose cards were dirty. No mutator may be running.
pub(crate) fn take_dirty(range: Range<usize>) -> CardBatches {
    const GROUP: usize = 64 * CARD;
    let mut dirty = CardBatches::default();
    for group in (range.start / GROUP * GROUP..range.end).step_by(GROUP) {
        // SAFETY: the 64 cards are aligned and in the table, and nothing writes them during a collection.
        let cards = unsafe { card(group).as_ptr().cast::<[u64; 8]>().read() };
        if cards.into_iter().fold(0, |all, eight| all | eight) == 0 {
            continue;
        }
        for (index, eight) in cards.into_iter().enumerate() {
            // A dirty card has one bit, so this takes no branch for a clean one.
            let mut rest = u64::from_le(eight);
            while rest != 0 {
                let start = group + (8 * index + rest.trailing_zeros() as usize / 8) * CARD;
                rest &= rest - 1;
                let part = start.max(range.start)..(start + CARD).min(range.end);
                if !part.is_empty() {
                    dirty.push(part);
                    card(start).store(0, Relaxed);
                }
            }
        }
    }
    dirty
}
