//! Method ids: the addresses of entry slots, in a table below 4 GB.
//!
//! Every call goes through the callee's slot, so a change of tier is one store. Slots are never reused, which makes an
//! id fit to be a `jmethodID` too. The slot of a method that has been freed is zero.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};

use grimsey_os::Region;
use parking_lot::Mutex;

use crate::{Method, vm};

const TABLE: usize = 0x1000_0000;
const TABLE_SIZE: usize = 0x3000_0000;
const PAGE: u32 = 4096;
/// The table is mapped in steps of this size.
const STEP: usize = 4 << 20;

#[repr(C)]
pub(crate) struct EntrySlot {
    /// Where a call jumps to. It is first, so that `call [id]` calls the method.
    pub entry: AtomicUsize,
    pub method: AtomicPtr<Method>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct MethodId(pub(crate) u32);

impl MethodId {
    pub fn bits(self) -> u32 {
        self.0
    }

    /// `None` for bits that never were an id, and for the id of a method that has been freed.
    #[inline]
    pub fn from_bits(bits: u32) -> Option<MethodId> {
        let address = bits as usize;
        let is_slot = address.is_multiple_of(size_of::<EntrySlot>());
        let is_given = is_slot && (TABLE..vm().classes.entries.top.load(Relaxed)).contains(&address);
        (is_given && !MethodId(bits).is_vacant()).then_some(MethodId(bits))
    }

    pub(super) fn all_in(slots: Range<u32>) -> impl Iterator<Item = MethodId> {
        slots.step_by(size_of::<EntrySlot>()).map(MethodId)
    }

    #[inline]
    fn is_vacant(self) -> bool {
        self.slot().method.load(Relaxed).is_null()
    }

    #[inline]
    pub(crate) fn slot(self) -> &'static EntrySlot {
        // SAFETY: ids are made only by the table, which is never unmapped.
        unsafe { &*(self.0 as usize as *const EntrySlot) }
    }

    /// # Panics
    /// If the method has been freed. An id that has been kept across a safepoint without its class goes through
    /// [`MethodId::from_bits`] first.
    #[inline]
    pub fn method(self) -> &'static Method {
        // SAFETY: a slot is vacated before its method is freed.
        unsafe { self.slot().method.load(Relaxed).as_ref() }.expect("the method has not been freed")
    }
}

pub(crate) struct EntryTable {
    steps: Mutex<Vec<Region>>,
    top: AtomicUsize,
}

impl EntryTable {
    pub fn new() -> io::Result<EntryTable> {
        Ok(EntryTable { steps: Mutex::new(vec![Region::at(TABLE, STEP)?]), top: AtomicUsize::new(TABLE) })
    }

    /// `None` once some 50 million methods have been loaded.
    pub fn take(&self, count: usize) -> Option<Range<u32>> {
        let mut steps = self.steps.lock();
        let start = self.top.load(Relaxed);
        let end = Some(start + count * size_of::<EntrySlot>()).filter(|&end| end <= TABLE + TABLE_SIZE)?;
        for step in steps.len()..(end - TABLE).div_ceil(STEP) {
            steps.push(Region::at(TABLE + step * STEP, STEP).ok()?);
        }
        self.top.store(end, Relaxed);
        Some(start as u32..end as u32)
    }

    /// Zeroes the slots, and gives back the pages that have no method left. The world is stopped, so none is being filled.
    pub fn vacate(&self, runs: impl Iterator<Item = Range<u32>>) {
        let mut pages = Vec::new();
        for id in runs.flat_map(MethodId::all_in) {
            id.slot().entry.store(0, Relaxed);
            id.slot().method.store(std::ptr::null_mut(), Relaxed);
            pages.push(id.0 / PAGE * PAGE);
        }
        pages.sort_unstable();
        pages.dedup();
        for page in pages.into_iter().filter(|&page| MethodId::all_in(page..page + PAGE).all(MethodId::is_vacant)) {
            self.steps.lock()[(page as usize - TABLE) / STEP].release(page as usize..(page + PAGE) as usize);
        }
    }
}
