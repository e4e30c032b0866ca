//! A parsed class, as a pack has it.

use std::borrow::Cow;

use grimsey_bytecode::{Body, ClassDetails, FieldDef, Format, Markers, MethodDef, Proof};
use grimsey_runtime::Name;
use grimsey_wire::wire_structs;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cache::pack::{Blob, Key, Kind, PackWriter};

/// Its [`Details`] follow it.
pub struct Record {
    pub file_hash: u64,
    pub name: Name,
    pub format: Format,
    pub flags: u16,
    pub superclass: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<FieldDef<'static>>,
    pub methods: Vec<MethodDef<'static>>,
    pub permitted_subclasses: Option<Vec<Name>>,
    /// A byte for each method, up to the last that has any.
    pub markers: Cow<'static, [u8]>,
}

wire_structs! {
    Record { file_hash, name, format, flags, superclass, interfaces, fields, methods, permitted_subclasses, markers }
}

pub type Details = Option<ClassDetails<'static>>;
pub type Lowered = (Body<'static>, Option<Proof<'static>>);

/// A hash of all that a class is parsed from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClassId(u64);

impl ClassId {
    /// A trusted file is parsed and lowered in another way.
    pub fn of_file(hash: u64, is_trusted: bool) -> ClassId {
        ClassId(xxh3_64_with_seed(&[is_trusted.into()], hash))
    }

    pub fn in_dex(hash: u64, name: &[u8]) -> ClassId {
        ClassId(xxh3_64_with_seed(name, hash))
    }

    pub fn record(self) -> Key {
        Key::new(Kind::Class, self.0)
    }

    pub fn body(self, method: usize) -> Key {
        Key::new(Kind::Body, xxh3_64_with_seed(&method.to_le_bytes(), self.0))
    }
}

/// Each pack has its own table of names, so the bytes of a class or a body cannot be copied as they are.
pub fn copy(key: Key, blob: Blob, to: &mut PackWriter) {
    if key.is(Kind::Class) {
        if let Some(class) = blob.get::<(Record, Details)>() {
            to.add_item(key, &class);
        }
    } else if let Some(body) = blob.get::<Lowered>() {
        to.add_item(key, &body);
    }
}

pub fn encode_markers(methods: impl Iterator<Item = Markers>) -> Vec<u8> {
    let encode = |markers| {
        let Markers { caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack } =
            markers;
        let bits = [caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack];
        bits.into_iter().rfold(0, |byte, bit| byte << 1 | u8::from(bit))
    };
    let mut bytes: Vec<u8> = methods.map(encode).collect();
    while bytes.pop_if(|byte| *byte == 0).is_some() {}
    bytes
}

pub fn markers_at(encoded: &[u8], method: usize) -> Markers {
    let byte = encoded.get(method).copied().unwrap_or(0);
    let [caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack] =
        std::array::from_fn(|bit| byte >> bit & 1 != 0);
    Markers { caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_come_back_and_none_take_no_room() {
        for byte in 1..0x80 {
            let methods = [Markers::default(), markers_at(&[byte], 0), Markers::default()];
            let encoded = encode_markers(methods.into_iter());
            assert_eq!((&encoded[..], [0, 1, 2].map(|at| markers_at(&encoded, at))), (&[0, byte][..], methods));
        }
    }
}
