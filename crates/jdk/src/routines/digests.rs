//! Checksums, and the compression functions of message digests.

use grimsey_runtime::compiler::Routine;
use grimsey_runtime::compiler::Writes::{Nothing, PrimitiveArrays};
use grimsey_runtime::{Handle, Implementation, KnownField, Primitive, Thread};

use super::binding::{Body, This, routine};
use super::stretches;
use super::view::{Array, Bytes, load, store};
use super::x86_64::Crypto;

const CRC32: &str = "java/util/zip/CRC32";
const CRC32C: &str = "java/util/zip/CRC32C";
const ADLER32: &str = "java/util/zip/Adler32";
const MD5: &str = "sun/security/provider/MD5";
const SHA1: &str = "sun/security/provider/SHA";
const SHA256: &str = "sun/security/provider/SHA2";
const SHA512: &str = "sun/security/provider/SHA5";

static MD5_STATE: KnownField<Handle> = KnownField::new(MD5, "state");
static SHA1_STATE: KnownField<Handle> = KnownField::new(SHA1, "state");
static SHA256_STATE: KnownField<Handle> = KnownField::new(SHA256, "state");
static SHA512_STATE: KnownField<Handle> = KnownField::new(SHA512, "state");

pub fn routines() -> Vec<Routine> {
    vec![
        routine(CRC32, "update", "(II)I", Nothing, |crc: u32, byte: u32| crc32(crc, &[byte as u8])),
        routine(CRC32, "updateBytes0", "(I[BII)I", Nothing, |crc: u32, data: Bytes, from: i32, count: i32| {
            checksum(crc32, crc, data.range(from, count)?)
        }),
        routine(
            CRC32,
            "updateByteBuffer0",
            "(IJII)I",
            Nothing,
            |t: Thread, crc: u32, address: u64, from: i32, count: i32| direct(&t, crc32, crc, address, from, count),
        ),
        routine(ADLER32, "update", "(II)I", Nothing, |sum: u32, byte: u32| adler32(sum, &[byte as u8])),
        routine(ADLER32, "updateBytes", "(I[BII)I", Nothing, |sum: u32, data: Bytes, from: i32, count: i32| {
            checksum(adler32, sum, data.range(from, count)?)
        }),
        routine(
            ADLER32,
            "updateByteBuffer",
            "(IJII)I",
            Nothing,
            |t: Thread, sum: u32, address: u64, from: i32, count: i32| direct(&t, adler32, sum, address, from, count),
        ),
        routine(
            CRC32C,
            "updateBytes",
            "(I[BII)I",
            Nothing,
            |cpu: Crypto, crc: u32, data: Bytes, from: i32, end: i32| {
                checksum(move |crc, part| cpu.crc32c(crc, part), crc, data.between(from, end)?)
            },
        ),
        routine(
            CRC32C,
            "updateDirectByteBuffer",
            "(IJII)I",
            Nothing,
            |t: Thread, cpu: Crypto, crc: u32, address: u64, from: i32, end: i32| {
                direct(&t, move |crc, part| cpu.crc32c(crc, part), crc, address, from, end.checked_sub(from)?)
            },
        ),
        digest(MD5, |this: This, data: Bytes, at: i32| compress(&MD5_STATE, this, data, at, md5::block_api::compress)),
        digest(SHA1, |this: This, data: Bytes, at: i32| {
            compress(&SHA1_STATE, this, data, at, sha1::block_api::compress)
        }),
        digest(SHA256, |this: This, data: Bytes, at: i32| {
            compress(&SHA256_STATE, this, data, at, sha2::block_api::compress256)
        }),
        digest(SHA512, |this: This, data: Bytes, at: i32| {
            compress(&SHA512_STATE, this, data, at, sha2::block_api::compress512)
        }),
    ]
}

fn digest<P>(class: &'static str, body: impl Body<P>) -> Routine {
    routine(class, "implCompress0", "([BI)V", PrimitiveArrays, body)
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

/// The native methods of the checksums. The JDK's own hold collections off for the whole of an array.
pub fn implement(class: &str, name: &str) -> Option<Implementation> {
    let update = match class {
        CRC32 => crc32,
        ADLER32 => adler32,
        _ => return None,
    };
    Some(match name {
        "updateBytes" | "updateBytes0" => native!(|t, sum: i32, array: Handle, from: i32, count: i32| {
            let mut sum = sum as u32;
            t.in_stretches(count as usize, 0, false, |t, part| {
                sum = update(sum, &array.obj(t).elements()[from as usize..][part]);
                Ok(())
            })?;
            sum as i32
        }),
        "updateByteBuffer" | "updateByteBuffer0" => native!(|t, sum: i32, address: i64, from: i32, count: i32| {
            let (state, data) = (t.state(), buffer(address as u64, from as usize, count as usize).unwrap_or_default());
            t.stopped(|| state.try_access(|| update(sum as u32, data))).ok_or_else(|| t.throw_bus_error())? as i32
        }),
        _ => return None,
    })
}

fn crc32(crc: u32, data: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(data);
    hasher.finalize()
}

fn adler32(sum: u32, data: &[u8]) -> u32 {
    let mut hasher = simd_adler32::Adler32::from_checksum(sum);
    hasher.write(data);
    hasher.finish()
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
