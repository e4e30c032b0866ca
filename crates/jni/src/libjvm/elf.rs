//! Writes a shared library that has no code: only absolute symbols, which hold addresses in this process.

use crate::x86_64::ELF_MACHINE;

const HEADER_SIZE: usize = 64;
const SEGMENT_HEADER_SIZE: usize = 56;
const SEGMENTS: usize = 3;
const SYMBOL_SIZE: usize = 24;
const BUCKETS: usize = 251;
/// Index 1 is the library itself.
const VERSION_INDEX: u16 = 2;

const ET_DYN: u16 = 3;
const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const PT_GNU_STACK: u32 = 0x6474_e551;
const READ_WRITE: u32 = 6;
const GLOBAL_FUNCTION: u8 = 0x12;
pub const SHN_ABS: u16 = 0xfff1;
const VER_FLG_BASE: u16 = 1;
pub const DT_NULL: usize = 0;
const DT_HASH: usize = 4;
pub const DT_STRTAB: usize = 5;
pub const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;
const DT_SYMENT: usize = 11;
const DT_SONAME: usize = 14;
const DT_VERSYM: usize = 0x6fff_fff0;
const DT_VERDEF: usize = 0x6fff_fffc;
const DT_VERDEFNUM: usize = 0x6fff_fffd;

macro_rules! put {
    ($bytes:expr; $($number:expr),*) => {{ $($bytes.extend_from_slice(&$number.to_le_bytes());)* }};
}

/// The hash function of the System V ABI.
fn hash(name: &str) -> u32 {
    name.bytes().fold(0, |hash: u32, byte| {
        let hash = (hash << 4).wrapping_add(byte.into());
        (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff
    })
}

/// Starts a section, and returns its offset, which is also its address.
fn section(image: &mut Vec<u8>) -> usize {
    image.resize(image.len().next_multiple_of(8), 0);
    image.len()
}

/// Each of the `symbols` is a name and an address, and gets the `version`.
pub fn library(soname: &str, version: &str, symbols: &[(&str, usize)]) -> Vec<u8> {
    let mut image = Vec::with_capacity(16 * 1024);
    image.resize(HEADER_SIZE + SEGMENTS * SEGMENT_HEADER_SIZE, 0);

    let strings = section(&mut image);
    let mut add_string = |text: &str| {
        let offset = (image.len() - strings) as u32;
        image.extend_from_slice(text.as_bytes());
        image.push(0);
        offset
    };
    let [empty, soname_offset, version_offset] = ["", soname, version].map(&mut add_string);
    let names: Vec<u32> = symbols.iter().map(|symbol| add_string(symbol.0)).collect();

    let symbol_table = section(&mut image);
    put!(image; empty, 0u32, 0u64, 0u64);
    for (name, (_, address)) in names.iter().zip(symbols) {
        put!(image; name, GLOBAL_FUNCTION, 0u8, SHN_ABS, address, 0u64);
    }

    let hash_table = section(&mut image);
    let (mut buckets, mut chains) = ([0u32; BUCKETS], vec![0]);
    for (index, (name, _)) in (1..).zip(symbols) {
        chains.push(std::mem::replace(&mut buckets[hash(name) as usize % BUCKETS], index));
    }
    put!(image; BUCKETS as u32, chains.len() as u32);
    for index in buckets.iter().chain(&chains) {
        put!(image; index);
    }

    let symbol_versions = section(&mut image);
    put!(image; 0u16);
    for _ in symbols {
        put!(image; VERSION_INDEX);
    }

    // Each is a `Verdef` of 20 bytes and a `Verdaux` of 8.
    let versions = section(&mut image);
    put!(image; 1u16, VER_FLG_BASE, 1u16, 1u16, hash(soname), 20u32, 28u32, soname_offset, 0u32);
    put!(image; 1u16, 0u16, VERSION_INDEX, 1u16, hash(version), 20u32, 0u32, version_offset, 0u32);

    let dynamic = section(&mut image);
    for (tag, value) in [
        (DT_SONAME, soname_offset as usize),
        (DT_STRTAB, strings),
        (DT_STRSZ, symbol_table - strings),
        (DT_SYMTAB, symbol_table),
        (DT_SYMENT, SYMBOL_SIZE),
        (DT_HASH, hash_table),
        (DT_VERSYM, symbol_versions),
        (DT_VERDEF, versions),
        (DT_VERDEFNUM, 2),
        (DT_NULL, 0),
    ] {
        put!(image; tag, value);
    }

    let headers = headers(dynamic, image.len());
    image[..headers.len()].copy_from_slice(&headers);
    image
}

fn headers(dynamic: usize, end: usize) -> Vec<u8> {
    // 64 bits, little-endian, version 1.
    let mut bytes = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    put!(bytes; ET_DYN, ELF_MACHINE, 1u32, 0u64, HEADER_SIZE, 0u64, 0u32);
    put!(bytes; HEADER_SIZE as u16, SEGMENT_HEADER_SIZE as u16, SEGMENTS as u16, 0u16, 0u16, 0u16);
    // Without the last, the loader would make every stack executable.
    let segments: [(u32, usize, usize, u64); SEGMENTS] = [
        (PT_LOAD, 0, end, grimsey_os::page_size() as u64),
        (PT_DYNAMIC, dynamic, end - dynamic, 8),
        (PT_GNU_STACK, 0, 0, 16),
    ];
    for (kind, start, size, alignment) in segments {
        put!(bytes; kind, READ_WRITE, start, start, start, size, size, alignment);
    }
    bytes
}
