//! `Unsafe`'s blocks of raw memory. Its Java half has checked sizes, and its callers vouch for the addresses.

use grimsey_runtime::{Handle, Result, Thread, copy};

use crate::bind::Unused;

/// An offset into an object, or with a null `base` an address.
pub fn address(t: &Thread, base: Handle, offset: i64) -> *mut u8 {
    base.get(t).map_or(0, |base| base.address()).wrapping_add(offset as usize) as *mut u8
}

/// Runs `work`, which owns nothing, and throws if it meets a bus error, as in a mapped file that has been truncated.
#[inline]
pub fn access<T: Copy>(t: &mut Thread, work: impl FnOnce() -> T + Copy) -> Result<T> {
    t.try_access(work).ok_or_else(|| t.throw_bus_error())
}

/// From the first of `ends` to the second, with the bytes of each `element` reversed.
fn copy_between(t: &mut Thread, ends: [(Handle, i64); 2], size: usize, element: usize) -> Result<()> {
    let addresses = |t: &Thread| ends.map(|(base, offset)| address(t, base, offset));
    let is_backwards = addresses(t).is_sorted();
    t.in_stretches(size, 0, is_backwards, |t, part| {
        let ([from, to], size) = (addresses(t).map(|start| start.wrapping_add(part.start)), part.len());
        // SAFETY: the caller vouches for both ranges, and the slice is made once the source has been read.
        access(t, move || unsafe {
            copy::memory(from, to, size);
            match element {
                2 => swap_each(to, size, u16::swap_bytes),
                4 => swap_each(to, size, u32::swap_bytes),
                8 => swap_each(to, size, u64::swap_bytes),
                _ => {}
            }
        })
    })
}

/// # Safety
/// The `size` bytes from `start` can be read and written.
unsafe fn swap_each<T>(start: *mut u8, size: usize, swap: impl Fn(T) -> T) {
    for at in 0..size / size_of::<T>() {
        // SAFETY: the caller's promise.
        unsafe { start.cast::<T>().add(at).write_unaligned(swap(start.cast::<T>().add(at).read_unaligned())) };
    }
}

pub fn allocate(_: Unused, size: i64) -> i64 {
    // SAFETY: `malloc` takes any size.
    unsafe { libc::malloc(size as usize) as i64 }
}

pub fn reallocate(_: Unused, block: i64, size: i64) -> i64 {
    // SAFETY: the block is one that `allocate` has returned.
    unsafe { libc::realloc(block as *mut _, size as usize) as i64 }
}

pub fn free(_: Unused, block: i64) {
    // SAFETY: as above.
    unsafe { libc::free(block as *mut _) }
}

pub fn fill(t: &mut Thread, _: Unused, base: Handle, offset: i64, size: i64, value: i8) -> Result<()> {
    t.in_stretches(size as usize, 0, false, |t, part| {
        let (start, size) = (address(t, base, offset).wrapping_add(part.start), part.len());
        // SAFETY: the caller vouches for the range.
        access(t, move || unsafe { start.write_bytes(value as u8, size) })
    })
}

pub fn copy(t: &mut Thread, _: Unused, source: Handle, from: i64, target: Handle, to: i64, size: i64) -> Result<()> {
    copy_between(t, [(source, from), (target, to)], size as usize, 1)
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
pub fn copy_swapped(
    t: &mut Thread,
    _: Unused,
    source: Handle,
    from: i64,
    target: Handle,
    to: i64,
    size: i64,
    element: i64,
) -> Result<()> {
    copy_between(t, [(source, from), (target, to)], size as usize, element as usize)
}
