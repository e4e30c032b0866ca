//! Primitive arrays as routines see them: ranges that are checked as they are taken.

use std::cell::Cell;
use std::marker::PhantomData;

use grimsey_runtime::{Handle, KnownField, Primitive};

use super::binding::{Object, Parameter, Words};
use crate::bind::signature::ANY_REFERENCE;

/// An array of `Stored`s that is not null, seen as one of `T`s.
#[derive(Clone, Copy)]
pub struct Array<T, Stored = T>(pub Object, PhantomData<(T, Stored)>);

pub type Bytes = Array<u8>;
pub type Chars = Array<u16>;
pub type Ints = Array<u32>;
/// The `byte[]` of a string whose characters have two bytes.
pub type Utf16 = Array<u16, u8>;

impl<T, Stored> Parameter for Array<T, Stored> {
    const TYPE: Option<&'static str> = Some(ANY_REFERENCE);
    const CAN_DECLINE: bool = true;

    #[inline(always)]
    fn take(words: &mut Words) -> Option<Self> {
        Object::take(words).map(|array| Array(array, PhantomData))
    }
}

impl<T: Primitive, Stored> Array<T, Stored> {
    /// The array in a field that is declared with this type.
    #[inline]
    pub fn in_field(field: &KnownField<Handle>, holder: Object) -> Option<Self> {
        field.of(holder).map(|array| Array(array, PhantomData))
    }

    /// The object, if it is an array whose elements have the size of a `Stored`.
    #[inline(always)]
    pub fn sized(array: Object) -> Option<Self> {
        (array.is_array() && 1 << array.element_shift() == size_of::<Stored>()).then_some(Array(array, PhantomData))
    }

    /// `None` if the two are one array, so that reading this one would see what is written to the other.
    #[inline(always)]
    pub fn apart_from<U, V>(self, other: Array<U, V>) -> Option<Self> {
        (self.0 != other.0).then_some(self)
    }

    /// Another array of the same class.
    #[inline]
    pub fn like(self, array: Object) -> Option<Self> {
        (array.class_object() == self.0.class_object()).then_some(Array(array, PhantomData))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length() * size_of::<Stored>() / size_of::<T>()
    }

    /// The routine must not write to the array while it uses these.
    #[inline(always)]
    pub fn all(self) -> &'static [T] {
        // SAFETY: the data is 8-byte aligned and that long, and does not move during a routine.
        unsafe { std::slice::from_raw_parts(self.0.data().cast(), self.len()) }
    }

    #[inline(always)]
    pub fn all_cells(self) -> &'static [Cell<T>] {
        // SAFETY: as in `all`.
        unsafe { std::slice::from_raw_parts(self.0.data().cast(), self.len()) }
    }

    #[inline(always)]
    pub fn range(self, start: i32, count: i32) -> Option<&'static [T]> {
        self.all().get(span(start, count))
    }

    #[inline(always)]
    pub fn cells(self, start: i32, count: i32) -> Option<&'static [Cell<T>]> {
        self.all_cells().get(span(start, count))
    }

    /// The range from `start` up to `end`.
    #[inline(always)]
    pub fn between(self, start: i32, end: i32) -> Option<&'static [T]> {
        self.all().get(start as usize..end as u32 as usize)
    }
}

/// A negative start or count gives a range that ends beyond every array.
#[inline(always)]
pub fn span(start: i32, count: i32) -> std::ops::Range<usize> {
    let start = start as u32 as usize;
    start..start + count as u32 as usize
}

/// The first `size` bytes of an array's data, and what follows them up to a whole word.
#[inline(always)]
pub fn whole_words(array: Object, size: usize) -> &'static [u8] {
    // SAFETY: callers ask for no more than the array has, and every object is a whole number of words.
    unsafe { std::slice::from_raw_parts(array.data(), size.next_multiple_of(8)) }
}

#[inline(always)]
pub fn load<T: Primitive, const N: usize>(cells: &[Cell<T>]) -> [T; N] {
    // SAFETY: the slice is that long, and a cell is laid out as its value.
    unsafe { cells[..N].as_ptr().cast::<[T; N]>().read() }
}

#[inline(always)]
pub fn store_all(cells: &[Cell<u8>], bytes: &[u8]) {
    // SAFETY: the slice is that long, and cells may be written through a shared reference. `bytes` cannot be among them.
    unsafe {
        cells[..bytes.len()].as_ptr().cast::<u8>().cast_mut().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
    }
}

#[inline(always)]
pub fn store<T: Primitive, const N: usize>(cells: &[Cell<T>], values: [T; N]) {
    // SAFETY: as in `load`, and cells may be written through a shared reference.
    unsafe { cells[..N].as_ptr().cast::<[T; N]>().cast_mut().write(values) }
}
