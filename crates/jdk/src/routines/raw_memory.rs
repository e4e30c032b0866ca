//! Raw memory, with the same results as the Rust methods that the interpreter calls.

use grimsey_runtime::{STRETCH, Thread, copy};

use super::arrays::address;
use super::binding::{Object, This};
use crate::bind::Unused;
use crate::lang::natives::memory;

pub fn allocate(_: This, size: u64) -> i64 {
    memory::allocate(Unused, size as i64)
}

pub fn free(_: This, block: u64) {
    memory::free(Unused, block as i64);
}

pub fn copy_memory(
    t: Thread,
    _: This,
    source: Option<Object>,
    from: u64,
    target: Option<Object>,
    to: u64,
    size: u64,
) -> Option<()> {
    let size = Some(size as usize).filter(|&size| size <= STRETCH)?;
    let (from, to) = (address(source, from, size)?, address(target, to, size)?);
    // SAFETY: ranges in objects are checked, and the caller vouches for others.
    t.try_access(move || unsafe { copy::memory(from, to, size) })
}

pub fn set_memory(t: Thread, _: This, base: Option<Object>, offset: u64, size: u64, value: i32) -> Option<()> {
    let size = Some(size as usize).filter(|&size| size <= STRETCH)?;
    let start = address(base, offset, size)?;
    // SAFETY: as above.
    t.try_access(move || unsafe { start.write_bytes(value as u8, size) })
}
