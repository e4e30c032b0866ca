//! References and the places that hold them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// An object's address divided by eight, or zero for null. Any collection makes it stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Ref(pub u32);

impl Ref {
    pub const NULL: Ref = Ref(0);

    #[inline]
    pub fn at(address: usize) -> Ref {
        Ref((address >> 3) as u32)
    }

    #[inline]
    pub fn address(self) -> usize {
        (self.0 as usize) << 3
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The slot in which this object refers to its class.
    ///
    /// # Safety
    /// `self` is an object, and the slot is used only while it stays where it is.
    #[inline]
    pub unsafe fn header<'a>(self) -> &'a Slot {
        // SAFETY: every object starts with a slot.
        unsafe { Slot::at(self.address()) }
    }

    /// The slots that [`Slots::Mapped`](crate::Slots::Mapped) names, last first, so that a stack yields them in order.
    ///
    /// # Safety
    /// As for `header`, and `map` is this object's.
    #[inline(always)]
    pub(crate) unsafe fn mapped_slots<'a>(self, mut map: u64) -> impl Iterator<Item = &'a Slot> {
        std::iter::from_fn(move || {
            let index = map.checked_ilog2()?;
            map ^= 1 << index;
            // SAFETY: the caller's promise.
            Some(unsafe { Slot::at(self.address() + 4 * index as usize) })
        })
    }
}

/// A place that holds a reference, and that the collector rewrites.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Slot(pub AtomicU32);

impl Slot {
    pub const fn new(value: Ref) -> Slot {
        Slot(AtomicU32::new(value.0))
    }

    /// # Safety
    /// `address` is aligned, and stays mapped for `'a`.
    #[inline]
    pub unsafe fn at<'a>(address: usize) -> &'a Slot {
        // SAFETY: the caller's promise; any bits are a valid `AtomicU32`.
        unsafe { &*(address as *const Slot) }
    }

    #[inline]
    pub fn get(&self) -> Ref {
        Ref(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, value: Ref) {
        self.0.store(value.0, Relaxed);
    }

    #[inline]
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }
}
