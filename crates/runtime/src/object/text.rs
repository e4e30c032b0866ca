//! Names in modified UTF-8, and their forms in Java source and messages.

use std::borrow::Cow;

use grimsey_bytecode::descriptor;

/// For messages: what is not text becomes U+FFFD.
pub fn display(name: &[u8]) -> Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(name)
}

/// `java/lang/String` as `java.lang.String`.
pub fn dotted(name: &[u8]) -> String {
    display(name).replace('/', ".")
}

/// A field descriptor as source code has it: `int`, `java.lang.String[]`.
pub fn source_type(descriptor: &[u8]) -> String {
    match descriptor {
        [b'[', element @ ..] => source_type(element) + "[]",
        [letter] => primitive_name(*letter).unwrap_or("?").into(),
        _ => dotted(descriptor::class_name(descriptor)),
    }
}

/// A method as HotSpot's linkage errors have it: `void pkg.Cls.name(int, long)`.
pub fn source_method(class: Option<&[u8]>, name: &[u8], descriptor: &[u8]) -> String {
    let parameters: Vec<String> = descriptor::parameters(descriptor).map(source_type).collect();
    let class = class.map(|class| dotted(class) + ".").unwrap_or_default();
    format!("{} {class}{}({})", source_type(descriptor::result(descriptor)), display(name), parameters.join(", "))
}

pub fn primitive_name(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'Z' => "boolean",
        b'B' => "byte",
        b'C' => "char",
        b'S' => "short",
        b'I' => "int",
        b'F' => "float",
        b'J' => "long",
        b'D' => "double",
        b'V' => "void",
        _ => return None,
    })
}

/// Decodes modified UTF-8. Java strings may hold lone surrogates, so this cannot go through `str`.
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
    fn a_method_reads_as_in_source() {
        assert_eq!(source_method(Some(b"a/B"), b"m", b"([[ILa/C;)V"), "void a.B.m(int[][], a.C)");
    }
}
