//! Names in modified UTF-8, and their forms in Java source and messages.

use std::borrow::Cow;

use grimsey_bytecode::{descriptor, mutf8};

/// For messages: what is not text becomes U+FFFD.
pub fn display(name: &[u8]) -> Cow<'_, str> {
    mutf8::decode_lossy(name)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_reads_as_in_source() {
        assert_eq!(source_method(Some(b"a/B"), b"m", b"([[ILa/C;)V"), "void a.B.m(int[][], a.C)");
    }
}
