//! The grammar of names and descriptors (JVMS 4.2 and 4.3).

use crate::{Name, descriptor};

pub fn is_field_name(name: Name) -> bool {
    !name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

/// Whether `name` may name a method other than `<init>` and `<clinit>`.
pub fn is_plain_method_name(name: Name) -> bool {
    !name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/' | b'<' | b'>'))
}

/// Whether `name` names a class or an array class.
pub fn is_class_name(name: Name) -> bool {
    if name.starts_with(b"[") { is_field_descriptor(name) } else { is_binary_name(name) }
}

fn is_binary_name(name: Name) -> bool {
    let (mut previous, mut legal) = (b'/', true);
    for &byte in name {
        legal &= !(matches!(byte, b'.' | b';' | b'[') | ((byte == b'/') & (previous == b'/')));
        previous = byte;
    }
    legal && previous != b'/'
}

pub fn is_field_descriptor(text: Name) -> bool {
    let dimensions = dimensions(text);
    dimensions <= 255
        && match &text[dimensions..] {
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'F' | b'J' | b'D'] => true,
            [b'L', name @ .., b';'] => is_binary_name(name),
            _ => false,
        }
}

pub fn dimensions(name: Name) -> usize {
    name.iter().take_while(|&&byte| byte == b'[').count()
}

/// How many local variables the parameters take, or `None` if `text` is no method descriptor.
pub fn parameter_slots(text: Name) -> Option<usize> {
    let (mut rest, mut slots) = (text.strip_prefix(b"(")?, 0);
    while let Some((parameter, after)) = descriptor::split_type(rest) {
        if !is_field_descriptor(parameter) {
            return None;
        }
        slots += 1 + usize::from(matches!(parameter, b"J" | b"D"));
        rest = after;
    }
    let result = rest.strip_prefix(b")")?;
    (result == b"V" || is_field_descriptor(result)).then_some(slots)
}
