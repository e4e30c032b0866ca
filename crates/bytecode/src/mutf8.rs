//! Modified UTF-8, the encoding of names and strings in class files, DEX files, profiles and JNI.
//!
//! It encodes UTF-16 code units one by one, and spells NUL with two bytes. `simd_cesu8` converts it to and from `str`.
//! A Java string may hold a lone surrogate, which no `str` can, so the conversions of code units are written here.

use std::borrow::Cow;

use simd_cesu8::mutf8;

/// `None` if the bytes are no text. Plain UTF-8 is taken too.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    mutf8::decode(bytes).ok()
}

/// What is not text becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    mutf8::decode_lossy(bytes)
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    mutf8::encode(text)
}

/// Whether `text` is well formed. Class files before Java 1.4 may spell a character with more bytes than it needs.
pub fn is_well_formed(text: &[u8], allow_overlong: bool) -> bool {
    // Without an early exit this vectorises, and nearly all text is ASCII.
    if text.iter().fold(true, |ascii, &byte| ascii & (byte as i8 > 0)) {
        return true;
    }
    let mut rest = text;
    loop {
        rest = match rest {
            [] => return true,
            [1..=0x7f, rest @ ..] | [0xc0, 0x80, rest @ ..] | [0xc2..=0xdf, 0x80..=0xbf, rest @ ..] => rest,
            [0xe0, 0xa0..=0xbf, 0x80..=0xbf, rest @ ..] | [0xe1..=0xef, 0x80..=0xbf, 0x80..=0xbf, rest @ ..] => rest,
            [0xc0 | 0xc1, 0x80..=0xbf, rest @ ..] | [0xe0, 0x80..=0xbf, 0x80..=0xbf, rest @ ..] if allow_overlong => {
                rest
            }
            _ => return false,
        };
    }
}

/// Never fails: a byte that starts no character stands for itself.
pub fn to_utf16(mut bytes: &[u8]) -> Vec<u16> {
    let tail = |byte: &u8| u16::from(byte & 0x3f);
    let mut units = Vec::with_capacity(bytes.len());
    loop {
        let (unit, rest) = match bytes {
            [] => return units,
            [a @ 0xc0..=0xdf, b, rest @ ..] => (u16::from(a & 0x1f) << 6 | tail(b), rest),
            [a @ 0xe0..=0xef, b, c, rest @ ..] => (u16::from(a & 0xf) << 12 | tail(b) << 6 | tail(c), rest),
            [a, rest @ ..] => (u16::from(*a), rest),
        };
        units.push(unit);
        bytes = rest;
    }
}

pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    let mut bytes = Vec::new();
    for unit in units {
        match unit {
            1..0x80 => bytes.push(unit as u8),
            0..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_unit_round_trips_without_a_zero_byte() {
        let bytes = from_utf16(0..=u16::MAX);
        assert!(!bytes.contains(&0));
        assert!(to_utf16(&bytes).into_iter().eq(0..=u16::MAX));
    }

    #[test]
    fn text_has_the_bytes_of_its_code_units() {
        let text = "a\0é日\u{10401}";
        let bytes = from_utf16(text.encode_utf16());
        assert!(encode(text) == bytes && is_well_formed(&bytes, false));
        assert_eq!(decode(&bytes).as_deref(), Some(text));
        assert_eq!(decode(&from_utf16([0xd800])), None);
    }
}
