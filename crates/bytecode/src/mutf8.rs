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
