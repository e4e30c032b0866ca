//! Method ids: the addresses of entry slots, in a table below 4 GB.
//!
//! Every call goes through the callee's slot, so a change of tier is one store. Slots are never reused, which makes an
//! id fit to be a `jmethodID` too.

use std::io;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*};

use grimsey_heap::Region;

use crate::{Method, vm};

const TABLE: usize = 0x1000_0000;
const TABLE_SIZE: usize = 0x3000_0000;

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

    /// `None` for bits that never were an id.
    pub fn from_bits(bits: u32) -> Option<MethodId> {
        let address = bits as usize;
        let is_slot = address.is_multiple_of(size_of::<EntrySlot>());
        (is_slot && (TABLE..vm().classes.entries.top.load(Relaxed)).contains(&address)).then_some(MethodId(bits))
    }

    #[inline]
    pub(crate) fn slot(self) -> &'static EntrySlot {
        // SAFETY: ids are made only by the table, which is never unmapped.
        unsafe { &*(self.0 as usize as *const EntrySlot) }
    }

    #[inline]
    pub fn method(self) -> &'static Method {
        // SAFETY: a slot gets its method before its id is given out, and methods are never freed.
        unsafe { &*self.slot().method.load(Relaxed) }
    }
}

pub(crate) struct EntryTable {
    region: Region,
    top: AtomicUsize,
}

impl EntryTable {
    pub fn new() -> io::Result<EntryTable> {
        Ok(EntryTable { region: Region::at(TABLE, TABLE_SIZE)?, top: AtomicUsize::new(TABLE) })
    }

    /// `None` once some 50 million methods have been loaded.
    pub fn take(&self, count: usize) -> Option<impl Iterator<Item = MethodId> + use<>> {
        let size = count * size_of::<EntrySlot>();
        let start = self
            .top
            .fetch_update(Relaxed, Relaxed, |top| Some(top + size).filter(|&end| end <= self.region.end()))
            .ok()?;
        Some((start..start + size).step_by(size_of::<EntrySlot>()).map(|address| MethodId(address as u32)))
    }
}
