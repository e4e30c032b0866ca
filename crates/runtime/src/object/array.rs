//! Arrays.

use grimsey_heap::{Slot, barrier};

use super::layout::{self, ARRAY_DATA, Shape};
use crate::{Obj, Primitive};

/// Apart from `is_array`, these take an array, and panic at an index beyond its end.
impl<'t> Obj<'t> {
    #[inline]
    pub fn is_array(self) -> bool {
        matches!(self.shape(), Shape::PrimitiveArray | Shape::ReferenceArray)
    }

    #[inline]
    #[track_caller]
    pub fn length(self) -> usize {
        debug_assert!(self.is_array(), "an instance of {} is no array", self.class().java_name());
        self.unchecked_length()
    }

    /// For the collector, which may have overwritten the header that the check reads.
    #[inline]
    pub(super) fn unchecked_length(self) -> usize {
        // SAFETY: every array has its length there.
        unsafe { self.get_unchecked::<u32>(layout::ARRAY_LENGTH) as usize }
    }

    #[inline]
    pub fn element_shift(self) -> u8 {
        self.of_class(layout::class::ELEMENT_SHIFT)
    }

    #[inline]
    pub fn data(self) -> *mut u8 {
        (self.address() + ARRAY_DATA) as *mut u8
    }

    /// The contents of a primitive array, as any primitive type.
    #[inline]
    pub fn elements<T: Primitive>(self) -> &'t [T] {
        let length = (self.length() << self.element_shift()) / size_of::<T>();
        // SAFETY: the data is 8-byte aligned, that long, and does not move during `'t`.
        unsafe { std::slice::from_raw_parts(self.data().cast(), length) }
    }

    /// Overwrites part of a primitive array, seen as one of `T`.
    #[inline]
    pub fn write_elements<T: Primitive>(self, start: usize, values: &[T]) {
        debug_assert!(self.shape() == Shape::PrimitiveArray);
        assert!(start + values.len() <= self.elements::<T>().len());
        // SAFETY: just checked.
        unsafe { std::ptr::copy(values.as_ptr(), self.data().cast::<T>().add(start), values.len()) };
    }

    #[inline]
    pub(crate) fn slots(self) -> &'t [Slot] {
        // SAFETY: as in `elements`.
        unsafe { std::slice::from_raw_parts(self.data().cast(), self.unchecked_length()) }
    }

    #[inline]
    pub fn element(self, index: usize) -> Option<Obj<'t>> {
        assert!(index < self.length());
        self.get_ref(ARRAY_DATA + 4 * index)
    }

    /// Does not check the value's type.
    #[inline]
    pub fn set_element(self, index: usize, value: Option<Obj>) {
        assert!(index < self.length());
        self.set_ref(ARRAY_DATA + 4 * index, value);
    }

    /// Copies between arrays of the same element size, which may overlap. Does not check types.
    #[inline]
    pub fn copy_elements(self, start: usize, target: Obj, target_start: usize, count: usize) {
        let shift = self.element_shift();
        debug_assert!(self.shape() == target.shape() && shift == target.element_shift());
        assert!(start + count <= self.length() && target_start + count <= target.length());
        let to = target.data().wrapping_add(target_start << shift);
        // SAFETY: both ranges were just checked.
        let copy = || unsafe { super::copy::elements(self.data().add(start << shift), to, count << shift, shift) };
        if target.shape() == Shape::ReferenceArray {
            barrier::write_range(to as usize..to as usize + 4 * count, copy);
        } else {
            copy();
        }
    }
}
