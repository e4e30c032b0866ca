//! Checksums, and the compression functions of message digests.

use grimsey_runtime::{Handle, KnownField, Primitive, Result, Thread};

use super::binding::This;
use super::stretches;
use super::view::{Array, Bytes, load, store};
use super::x86_64::Crypto;
use crate::release::common::crypto::{MD5_STATE, SHA1_STATE, SHA256_STATE, SHA512_STATE};

/// A checksum that the JDK computes in native methods.
pub trait Checksum {
    fn update(sum: u32, data: &[u8]) -> u32;
}

pub struct Crc32;
pub struct Adler32;

impl Checksum for Crc32 {
    fn update(crc: u32, data: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(crc);
        hasher.update(data);
        hasher.finalize()
    }
}

impl Checksum for Adler32 {
    fn update(sum: u32, data: &[u8]) -> u32 {
        let mut hasher = simd_adler32::Adler32::from_checksum(sum);
        hasher.write(data);
        hasher.finish()
    }
}

pub fn of_byte<C: Checksum>(sum: u32, byte: u32) -> u32 {
    C::update(sum, &[byte as u8])
}

pub fn of_array<C: Checksum>(sum: u32, data: Bytes, from: i32, count: i32) -> Option<u32> {
    checksum(C::update, sum, data.range(from, count)?)
}

pub fn of_buffer<C: Checksum>(t: Thread, sum: u32, address: u64, from: i32, count: i32) -> Option<u32> {
    direct(&t, C::update, sum, address, from, count)
}

pub fn crc32c_of_array(cpu: Crypto, crc: u32, data: Bytes, from: i32, end: i32) -> Option<u32> {
    checksum(move |crc, part| cpu.crc32c(crc, part), crc, data.between(from, end)?)
}

pub fn crc32c_of_buffer(t: Thread, cpu: Crypto, crc: u32, address: u64, from: i32, end: i32) -> Option<u32> {
    direct(&t, move |crc, part| cpu.crc32c(crc, part), crc, address, from, end.checked_sub(from)?)
}

pub fn md5(this: This, data: Bytes, at: i32) -> Option<()> {
    compress(&MD5_STATE, this, data, at, md5::block_api::compress)
}

pub fn sha1(this: This, data: Bytes, at: i32) -> Option<()> {
    compress(&SHA1_STATE, this, data, at, sha1::block_api::compress)
}

pub fn sha256(this: This, data: Bytes, at: i32) -> Option<()> {
    compress(&SHA256_STATE, this, data, at, sha2::block_api::compress256)
}

pub fn sha512(this: This, data: Bytes, at: i32) -> Option<()> {
    compress(&SHA512_STATE, this, data, at, sha2::block_api::compress512)
}

#[inline(always)]
fn checksum(update: impl Fn(u32, &[u8]) -> u32 + Copy, sum: u32, data: &[u8]) -> Option<u32> {
    stretches::fold(data.len(), sum, |_| true, move |sum, part| update(sum, &data[part]))
}

/// Of part of a direct buffer. Declines at a bus error too.
fn direct(
    t: &Thread,
    update: impl Fn(u32, &[u8]) -> u32 + Copy,
    sum: u32,
    address: u64,
    from: i32,
    count: i32,
) -> Option<u32> {
    let data = buffer(address, usize::try_from(from).ok()?, usize::try_from(count).ok()?)?;
    t.try_access(move || checksum(update, sum, data))?
}

fn buffer(address: u64, from: usize, count: usize) -> Option<&'static [u8]> {
    // SAFETY: the JDK has checked the range against the buffer, which it keeps alive during the call.
    (address != 0).then(|| unsafe { std::slice::from_raw_parts((address as *const u8).add(from), count) })
}

/// The native method behind [`of_array`]. The JDK's own holds collections off for the whole of an array.
pub fn update_from_array<C: Checksum>(t: &mut Thread, sum: i32, array: Handle, from: i32, count: i32) -> Result<i32> {
    let mut sum = sum as u32;
    t.in_stretches(count as usize, 0, false, |t, part| {
        sum = C::update(sum, &array.obj(t).elements()[from as usize..][part]);
        Ok(())
    })?;
    Ok(sum as i32)
}

/// The native method behind [`of_buffer`].
pub fn update_from_buffer<C: Checksum>(t: &mut Thread, sum: i32, address: i64, from: i32, count: i32) -> Result<i32> {
    let (state, data) = (t.state(), buffer(address as u64, from as usize, count as usize).unwrap_or_default());
    let sum = t.stopped(|| state.try_access(|| C::update(sum as u32, data)));
    Ok(sum.ok_or_else(|| t.throw_bus_error())? as i32)
}

#[inline(always)]
fn compress<Word: Primitive, const WORDS: usize, const BLOCK: usize>(
    state: &KnownField<Handle>,
    This(digest): This,
    data: Bytes,
    at: i32,
    function: fn(&mut [Word; WORDS], &[[u8; BLOCK]]),
) -> Option<()> {
    let cells = Array::<Word>::in_field(state, digest)?.cells(0, WORDS as i32)?;
    let mut words = load(cells);
    function(&mut words, data.range(at, BLOCK as i32)?.as_chunks().0);
    store(cells, words);
    Some(())
}
