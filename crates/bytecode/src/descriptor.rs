//! Field and method descriptors.

use crate::Name;

/// How a value is stored in a field or an array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
    Reference,
}

impl Kind {
    /// The kind of a field descriptor, or `None` for `V` and for what is no descriptor.
    #[inline]
    pub fn of(descriptor: Name) -> Option<Kind> {
        Some(match descriptor.first()? {
            b'Z' => Kind::Boolean,
            b'B' => Kind::Byte,
            b'C' => Kind::Char,
            b'S' => Kind::Short,
            b'I' => Kind::Int,
            b'F' => Kind::Float,
            b'J' => Kind::Long,
            b'D' => Kind::Double,
            b'L' | b'[' => Kind::Reference,
            _ => return None,
        })
    }

    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Kind::Boolean | Kind::Byte => 1,
            Kind::Char | Kind::Short => 2,
            Kind::Int | Kind::Float | Kind::Reference => 4,
            Kind::Long | Kind::Double => 8,
        }
    }

    /// For floating point, the integer of its size.
    pub const fn integral(self) -> Kind {
        match self {
            Kind::Float => Kind::Int,
            Kind::Double => Kind::Long,
            kind => kind,
        }
    }
}

/// The parameter descriptors of a method descriptor, in order. Ends early if it is malformed.
pub fn parameters<'a>(descriptor: Name<'a>) -> impl Iterator<Item = Name<'a>> {
    let mut rest = descriptor.get(1..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (parameter, after) = split_type(rest)?;
        rest = after;
        Some(parameter)
    })
}

/// The return type of a method descriptor.
pub fn result<'a>(descriptor: Name<'a>) -> Name<'a> {
    let length: usize = parameters(descriptor).map(<[u8]>::len).sum();
    descriptor.get(length + 2..).unwrap_or_default()
}

/// Splits one field descriptor off the front of `text`.
pub fn split_type<'a>(text: Name<'a>) -> Option<(Name<'a>, Name<'a>)> {
    let element = text.iter().position(|&byte| byte != b'[')?;
    let end = match Kind::of(&text[element..])? {
        Kind::Reference => element + text[element..].iter().position(|&byte| byte == b';')?,
        _ => element,
    };
    Some(text.split_at(end + 1))
}

/// The class name in a reference type's descriptor. An array's descriptor is its name.
pub fn class_name<'a>(descriptor: Name<'a>) -> Name<'a> {
    match descriptor {
        [b'L', name @ .., b';'] => name,
        other => other,
    }
}
