//! `Unsafe`'s loads and stores. Its callers vouch for the offsets and addresses that they pass.

use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, Ordering::SeqCst, fence};

use grimsey_heap::barrier;
use grimsey_runtime::{Arguments, Handle, Result, Thread, Value};

use super::memory;
use crate::bind::signature::ANY_REFERENCE;
use crate::bind::{Outcome, Parameter, Unused};

/// A type that a variable can have.
pub trait Stored: Copy {
    const IS_REFERENCE: bool = false;
    /// What lies in memory, where any bits may.
    type Bits: Copy + From<Self>;

    fn from_bits(bits: Self::Bits) -> Self;
}

macro_rules! stored_as_they_are {
    ($($type:ty)*) => {$(
        impl Stored for $type {
            type Bits = $type;

            fn from_bits(bits: $type) -> $type {
                bits
            }
        }
    )*};
}

stored_as_they_are!(i8 u16 i16 i32 i64 f32 f64);

impl Stored for bool {
    type Bits = u8;

    fn from_bits(bits: u8) -> bool {
        bits != 0
    }
}

/// The bits of a reference. They stay right, since no safepoint comes between a native method's call and its return
/// here.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Reference(u32);

impl Stored for Reference {
    const IS_REFERENCE: bool = true;
    type Bits = Reference;

    fn from_bits(bits: Reference) -> Reference {
        bits
    }
}

impl Parameter for Reference {
    const TYPE: &'static str = ANY_REFERENCE;

    fn take(t: &mut Thread, arguments: Arguments, index: usize) -> Result<Reference> {
        Ok(Reference(arguments.bits(t, index) as u32))
    }
}

impl Outcome for Reference {
    const TYPE: &'static str = ANY_REFERENCE;

    fn into_result(self) -> Result<Value> {
        Ok(Value::Prim(self.0.into()))
    }
}

pub trait Atomic: Stored {
    /// Either way, the result is what was found.
    ///
    /// # Safety
    /// There is an aligned variable of this type at the address.
    unsafe fn compare_exchange(address: *mut u8, expected: Self, new: Self) -> std::result::Result<Self, Self>;
}

macro_rules! atomic_integers {
    ($($type:ty: $atomic:ty),*) => {$(
        impl Atomic for $type {
            unsafe fn compare_exchange(address: *mut u8, expected: $type, new: $type) -> std::result::Result<Self, Self> {
                // SAFETY: the caller's promise.
                unsafe { <$atomic>::from_ptr(address.cast()) }.compare_exchange(expected, new, SeqCst, SeqCst)
            }
        }
    )*};
}

atomic_integers!(i32: AtomicI32, i64: AtomicI64);

impl Atomic for Reference {
    unsafe fn compare_exchange(address: *mut u8, expected: Self, new: Self) -> std::result::Result<Self, Self> {
        // SAFETY: the caller's promise.
        let word = unsafe { AtomicU32::from_ptr(address.cast()) };
        word.compare_exchange(expected.0, new.0, SeqCst, SeqCst).map(Reference).map_err(Reference)
    }
}

/// Gives `work` the address. Without an object, that may be in a mapped file.
#[inline]
fn at<R: Copy>(
    t: &mut Thread,
    base: Handle,
    offset: i64,
    stores_reference: bool,
    work: impl FnOnce(*mut u8) -> R + Copy,
) -> Result<R> {
    let address = memory::address(t, base, offset);
    if base.is_null() {
        memory::access(t, move || work(address))
    } else if stores_reference {
        Ok(barrier::write_range(address.addr()..address.addr() + size_of::<Reference>(), || work(address)))
    } else {
        Ok(work(address))
    }
}

/// It serves a volatile load too, which on x86-64 is a plain one.
pub fn get<T: Stored>(t: &mut Thread, _: Unused, base: Handle, offset: i64) -> Result<T> {
    // SAFETY: the caller vouches for the address.
    at(t, base, offset, false, |address| T::from_bits(unsafe { address.cast::<T::Bits>().read_unaligned() }))
}

pub fn put<T: Stored>(t: &mut Thread, _: Unused, base: Handle, offset: i64, value: T) -> Result<()> {
    // SAFETY: the caller vouches for the address.
    at(t, base, offset, T::IS_REFERENCE, |address| unsafe { address.cast::<T::Bits>().write_unaligned(value.into()) })
}

pub fn put_volatile<T: Stored>(t: &mut Thread, this: Unused, base: Handle, offset: i64, value: T) -> Result<()> {
    put(t, this, base, offset, value)?;
    full_fence(this);
    Ok(())
}

fn exchange<T: Atomic>(
    t: &mut Thread,
    base: Handle,
    offset: i64,
    expected: T,
    new: T,
) -> Result<std::result::Result<T, T>> {
    // SAFETY: the caller vouches for the address and its alignment.
    at(t, base, offset, T::IS_REFERENCE, |address| unsafe { T::compare_exchange(address, expected, new) })
}

pub fn compare_and_set<T: Atomic>(
    t: &mut Thread,
    _: Unused,
    base: Handle,
    offset: i64,
    expected: T,
    new: T,
) -> Result<bool> {
    Ok(exchange(t, base, offset, expected, new)?.is_ok())
}

pub fn compare_and_exchange<T: Atomic>(
    t: &mut Thread,
    _: Unused,
    base: Handle,
    offset: i64,
    expected: T,
    new: T,
) -> Result<T> {
    Ok(exchange(t, base, offset, expected, new)?.unwrap_or_else(|found| found))
}

pub fn full_fence(_: Unused) {
    fence(SeqCst);
}
