//! The whole groups of Base64. The bytecode deals with padding, line ends and errors.

use super::binding::This;
use super::stretches;
use super::view::{Bytes, store};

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
    let (groups, []) = source.apart_from(target)?.between(from, end)?.as_chunks() else { return None };
    let cells = target.cells(to, (groups.len() as i32).checked_mul(4)?)?;
    let alphabet = ALPHABETS[usize::from(is_url)];
    stretches::each(groups.len(), |part| {
        for (&[a, b, c], cells) in groups[part.clone()].iter().zip(cells[4 * part.start..].chunks_exact(4)) {
            let bits = u32::from_be_bytes([0, a, b, c]) as usize;
            store(cells, [18, 12, 6, 0].map(|shift| alphabet[(bits >> shift) & 63]));
        }
    })
}

/// Stops at the first group that has anything but digits, and returns the number of bytes written.
pub fn decode(_: This, source: Bytes, from: i32, end: i32, target: Bytes, to: i32, is_url: bool) -> Option<i32> {
    let groups = source.apart_from(target)?.between(from, end)?.as_chunks::<4>().0;
    let (values, room) = (&VALUES[usize::from(is_url)], target.all_cells().get(to as usize..)?);
    // Where the target ends first, the bytecode carries on from there.
    let count = groups.len().min(room.len() / 3);
    let first_other = stretches::find(count, |part| {
        let places = room[3 * part.start..].chunks_exact(3);
        for (at, (group, cells)) in groups[part].iter().zip(places).enumerate() {
            let [a, b, c, d] = group.map(|digit| i32::from(values[usize::from(digit)]));
            let bits = (a << 18) | (b << 12) | (c << 6) | d;
            if bits < 0 {
                return Some(at);
            }
            store(cells, [16, 8, 0].map(|shift| (bits >> shift) as u8));
        }
        None
    })?;
    Some(3 * first_other.unwrap_or(count) as i32)
}
