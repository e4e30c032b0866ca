//! Copying, filling, comparing and hashing arrays.

use std::cell::Cell;

use grimsey_heap::barrier;
use grimsey_runtime::layout::class::ELEMENT_SHIFT;
use grimsey_runtime::{Primitive, STRETCH, Thread, copy};

use super::binding::Object;
use super::objects::{is_instance, is_subclass};
use super::view::{Array, span, whole_words};
use super::{blocks, stretches};

#[inline(always)]
pub fn copy(source: Object, from: i32, target: Object, to: i32, count: i32) -> Option<()> {
    let class = target.class_object();
    if source.class_object() != class {
        return copy_between_classes(source, from, target, to, count);
    }
    if !target.is_array() || span(from, count).end > source.length() || span(to, count).end > target.length() {
        return None;
    }
    let shift = class.get::<u8>(ELEMENT_SHIFT);
    let (start, size) = (target.data().wrapping_add((to as usize) << shift), (count as usize) << shift);
    if size > STRETCH {
        return None;
    }
    let written = start as usize..start as usize + if class.reference_element_class().is_some() { size } else { 0 };
    // SAFETY: both ranges were just checked.
    barrier::write_range(written, || unsafe {
        copy::elements(source.data().add((from as usize) << shift), start, size, shift)
    });
    Some(())
}

#[inline(never)]
fn copy_between_classes(source: Object, from: i32, target: Object, to: i32, count: i32) -> Option<()> {
    let wanted = target.class_object().reference_element_class()?;
    if span(to, count).end > target.length() || !can_store_all(source, from, count, wanted) {
        return None;
    }
    let (start, size) = (target.data().wrapping_add(4 * to as usize), 4 * count as usize);
    // SAFETY: both ranges were just checked.
    let copy = || unsafe { copy::elements(source.data().add(4 * from as usize), start, size, 2) };
    barrier::write_range(start as usize..start as usize + size, copy);
    Some(())
}

/// Whether `source` is an array of references that has this short range, with only nulls and instances of `wanted` in it.
#[inline(always)]
fn can_store_all(source: Object, from: i32, count: i32, wanted: Object) -> bool {
    let Some(declared) = source.class_object().reference_element_class() else { return false };
    let mut range = span(from, count);
    range.end <= source.length()
        && range.len() <= STRETCH / 8
        && (is_subclass(declared, wanted)
            || range.all(|index| source.element(index).is_none_or(|element| is_instance(element, wanted))))
}

#[inline(always)]
pub fn copy_of_range(t: Thread, source: Object, from: i32, to: i32, class: Object) -> Option<Object> {
    let wanted = class.reference_element_class()?;
    if from < 0 || to < from || from as usize > source.length() {
        return None;
    }
    let count = to.min(source.length() as i32) - from;
    if source.class_object() != class && !can_store_all(source, from, count, wanted) {
        return None;
    }
    let copy = t.new_array_in_tlab(class, (to - from) as u32)?;
    // SAFETY: both arrays have `count` references there. The copy is young, so it needs no marks.
    unsafe { copy::elements(source.data().add(4 * from as usize), copy.data(), 4 * count as usize, 2) };
    Some(copy)
}

pub fn copy_of(t: Thread, source: Object, length: i32, class: Object) -> Option<Object> {
    copy_of_range(t, source, 0, length, class)
}

#[inline(always)]
pub fn fill(array: Object, from: i32, to: i32, bits: u64) -> Option<()> {
    if from < 0 || to < from || to as usize > array.length() {
        return None;
    }
    let shift = array.element_shift();
    let pattern = match shift {
        0 => u64::from(bits as u8) * 0x0101_0101_0101_0101,
        1 => u64::from(bits as u16) * 0x0001_0001_0001_0001,
        2 => u64::from(bits as u32) * 0x0000_0001_0000_0001,
        _ => bits,
    };
    let (start, size) = (array.data().wrapping_add((from as usize) << shift), ((to - from) as usize) << shift);
    // SAFETY: the range was just checked.
    let cells = unsafe { std::slice::from_raw_parts(start.cast::<Cell<u8>>(), size) };
    stretches::each(
        size,
        #[inline(always)]
        move |part| blocks::fill(&cells[part], pattern),
    )
}

pub fn fill_references(array: Object, from: i32, to: i32, value: Option<Object>) -> Option<()> {
    let Some(value) = value else { return fill(array, from, to, 0) };
    array.class_object().reference_element_class().filter(|&wanted| is_instance(value, wanted))?;
    if from < 0 || to < from || to as usize > array.length() {
        return None;
    }
    let [start, end] = [from, to].map(|index| array.data() as usize + 4 * index as usize);
    barrier::write_range(start..end, || fill(array, from, to, value.to_ref().0.into()))
}

#[inline(always)]
pub fn fill_all(array: Object, bits: u64) -> Option<()> {
    fill(array, 0, array.length() as i32, bits)
}

pub fn fill_all_references(array: Object, value: Option<Object>) -> Option<()> {
    fill_references(array, 0, array.length() as i32, value)
}

/// The first of `size` bytes at which two arrays, which have that many, differ.
#[inline(always)]
pub fn first_difference(left: Object, right: Object, size: usize) -> Option<Option<usize>> {
    Some(mismatch(whole_words(left, size), whole_words(right, size))?.filter(|&index| index < size))
}

#[inline(always)]
fn mismatch(left: &[u8], right: &[u8]) -> Option<Option<usize>> {
    stretches::find(
        left.len(),
        #[inline(always)]
        move |part| blocks::mismatch(&left[part.clone()], &right[part]),
    )
}

#[inline(always)]
pub fn equals(left: Option<Object>, right: Option<Object>) -> Option<bool> {
    let (Some(a), Some(b)) = (left, right) else { return Some(left == right) };
    Some(a == b || (a.length() == b.length() && first_difference(a, b, a.length() << a.element_shift())?.is_none()))
}

#[inline(always)]
pub fn hash<T: Primitive + Into<i32>>(array: Array<T>) -> Option<i32> {
    hash_from(1, array.all())
}

/// `element` is one of `newarray`'s type codes. That of `boolean` stands for unsigned bytes, and characters may lie in bytes.
pub fn vectorized_hash(array: Object, from: i32, count: i32, start: i32, element: i32) -> Option<i32> {
    #[inline(always)]
    fn of<T: Primitive + Into<i32>, Stored>(array: Object, from: i32, count: i32, start: i32) -> Option<i32> {
        hash_from(start, Array::<T, Stored>::sized(array)?.range(from, count)?)
    }
    match element {
        4 => of::<u8, u8>(array, from, count, start),
        5 if array.element_shift() == 0 => of::<u16, u8>(array, from, count, start),
        5 => of::<u16, u16>(array, from, count, start),
        8 => of::<i8, i8>(array, from, count, start),
        9 => of::<i16, i16>(array, from, count, start),
        10 => of::<i32, i32>(array, from, count, start),
        _ => None,
    }
}

#[inline(always)]
pub fn hash_from<T: Copy + Into<i32>>(start: i32, values: &[T]) -> Option<i32> {
    stretches::fold(
        values.len(),
        start,
        |_| true,
        #[inline(always)]
        move |hash, part| blocks::hash(hash, &values[part]),
    )
}

/// The complement of a negative result is the number of elements left for the caller to compare, which here is none.
pub fn vectorized_mismatch(
    t: Thread,
    left: Option<Object>,
    left_offset: u64,
    right: Option<Object>,
    right_offset: u64,
    length: i32,
    shift: u32,
) -> Option<i32> {
    if shift > 3 {
        return None;
    }
    let size = usize::try_from(length).ok()? << shift;
    let is_in_heap = left.is_some() && right.is_some();
    let [left, right] = [address(left, left_offset, size)?, address(right, right_offset, size)?];
    // SAFETY: ranges in objects were just checked, and the JDK vouches for others.
    let [left, right] = [left, right].map(|start| unsafe { std::slice::from_raw_parts(start.cast_const(), size) });
    let found = if is_in_heap { mismatch(left, right)? } else { t.try_access(|| mismatch(left, right))?? };
    Some(found.map_or(!0, |index| (index >> shift) as i32))
}

/// Where `size` bytes start that `Unsafe` names by an object, or null, and an offset.
#[inline(always)]
pub fn address(base: Option<Object>, offset: u64, size: usize) -> Option<*mut u8> {
    let Some(base) = base else { return (offset != 0).then_some(offset as *mut u8) };
    ((offset as usize).checked_add(size)? <= base.size()).then(|| (base.address() + offset as usize) as *mut u8)
}
