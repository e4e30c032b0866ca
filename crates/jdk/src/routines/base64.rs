//! The whole groups of Base64. The bytecode deals with padding, line ends and errors.

use std::mem::MaybeUninit;
use std::ops::Range;

use base64_simd::{AsOut, Base64, STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::binding::This;
use super::stretches;
use super::view::{Bytes, store, store_all};

/// Groups go through a buffer by so many, since vectors write what they have decoded before they find an error.
const BATCH: usize = 256;
/// More than a line of MIME has. Vectors are tried only after so many, since each line's end would make them fail.
const FIRST_GROUPS: usize = 20;
const CODECS: [Base64; 2] = [STANDARD_NO_PAD, URL_SAFE_NO_PAD];

/// The basic alphabet, and the one for URLs.
static ALPHABETS: [&[u8; 64]; 2] = [
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
];
static VALUES: [[i8; 256]; 2] = [values(ALPHABETS[0]), values(ALPHABETS[1])];

/// Negative for what is not in the alphabet.
const fn values(alphabet: &[u8; 64]) -> [i8; 256] {
    let (mut values, mut value) = ([-1; 256], 0);
    while value < 64 {
        values[alphabet[value] as usize] = value as i8;
        value += 1;
    }
    values
}

pub fn encode(_: This, source: Bytes, from: i32, end: i32, target: Bytes, to: i32, is_url: bool) -> Option<()> {
    let (groups, []) = source.apart_from(target)?.between(from, end)?.as_chunks::<3>() else { return None };
    let cells = target.cells(to, (groups.len() as i32).checked_mul(4)?)?;
    stretches::each(groups.len(), |part| {
        let mut digits = [MaybeUninit::uninit(); 4 * BATCH];
        for (batch, cells) in groups[part.clone()].chunks(BATCH).zip(cells[4 * part.start..].chunks(4 * BATCH)) {
            store_all(cells, CODECS[usize::from(is_url)].encode(batch.as_flattened(), digits[..].as_out()));
        }
    })
}

/// Stops at the first group that has anything but digits, and returns the number of bytes written.
pub fn decode(_: This, source: Bytes, from: i32, end: i32, target: Bytes, to: i32, is_url: bool) -> Option<i32> {
    let groups = source.apart_from(target)?.between(from, end)?.as_chunks::<4>().0;
    let (values, room) = (&VALUES[usize::from(is_url)], target.all_cells().get(to as usize..)?);
    // Where the target ends first, the bytecode carries on from there.
    let count = groups.len().min(room.len() / 3);
    let one_by_one = |part: Range<usize>| {
        let places = room[3 * part.start..].chunks_exact(3);
        for (at, (group, cells)) in part.clone().zip(groups[part].iter().zip(places)) {
            let [a, b, c, d] = group.map(|digit| i32::from(values[usize::from(digit)]));
            let bits = (a << 18) | (b << 12) | (c << 6) | d;
            if bits < 0 {
                return Some(at);
            }
            store(cells, [16, 8, 0].map(|shift| (bits >> shift) as u8));
        }
        None
    };
    let first_other = stretches::find(count, |part| {
        let (mut bytes, mut start) = ([MaybeUninit::uninit(); 3 * BATCH], part.start);
        while start < part.end {
            let batch = start..part.end.min(start + if start == 0 { FIRST_GROUPS } else { BATCH });
            let digits = groups[batch.clone()].as_flattened();
            if start > 0
                && let Ok(bytes) = CODECS[usize::from(is_url)].decode(digits, bytes[..].as_out())
            {
                store_all(&room[3 * start..], bytes);
            } else if let Some(other) = one_by_one(batch.clone()) {
                return Some(other - part.start);
            }
            start = batch.end;
        }
        None
    })?;
    Some(3 * first_other.unwrap_or(count) as i32)
}
