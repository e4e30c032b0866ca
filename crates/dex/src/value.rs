//! Encoded values: the constants of static fields, annotations and call sites.

use crate::reader::Reader;
use crate::{Cause, FieldIndex, MethodIndex, ProtoIndex, Result, StringIndex, TypeIndex};

/// How deep arrays and annotations may lie inside each other.
pub const MAX_VALUE_DEPTH: u32 = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    MethodType(ProtoIndex),
    MethodHandle(u32),
    String(StringIndex),
    Type(TypeIndex),
    Field(FieldIndex),
    Method(MethodIndex),
    Enum(FieldIndex),
    Array(Vec<Value>),
    Annotation(Annotation),
    Null,
    Boolean(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub class: TypeIndex,
    pub elements: Vec<(StringIndex, Value)>,
}

impl Reader<'_, '_> {
    pub(crate) fn values(&mut self, depth: u32) -> Result<Vec<Value>> {
        let count = self.uleb()?;
        self.list(count, |reader| reader.value(depth))
    }

    pub(crate) fn annotation(&mut self, depth: u32) -> Result<Annotation> {
        let (class, count) = (TypeIndex(self.uleb()?), self.uleb()?);
        let elements = self.list(count, |reader| Ok((StringIndex(reader.uleb()?), reader.value(depth)?)))?;
        Ok(Annotation { class, elements })
    }

    fn value(&mut self, depth: u32) -> Result<Value> {
        if depth > MAX_VALUE_DEPTH {
            return Err(self.error(Cause::TooDeep(MAX_VALUE_DEPTH)));
        }
        let tag = self.u8()?;
        let size = u32::from(tag >> 5) + 1;
        let padding = 64 - 8 * size;
        Ok(match (tag & 0x1f, size) {
            (0x00, 1) => Value::Byte(self.u8()? as i8),
            (0x02, ..=2) => Value::Short((self.high_bytes(size)? as i64 >> padding) as i16),
            (0x03, ..=2) => Value::Char(self.unsigned(size)? as u16),
            (0x04, ..=4) => Value::Int((self.high_bytes(size)? as i64 >> padding) as i32),
            (0x06, _) => Value::Long(self.high_bytes(size)? as i64 >> padding),
            (0x10, ..=4) => Value::Float(f32::from_bits((self.high_bytes(size)? >> 32) as u32)),
            (0x11, _) => Value::Double(f64::from_bits(self.high_bytes(size)?)),
            (0x15, ..=4) => Value::MethodType(ProtoIndex(self.unsigned(size)?)),
            (0x16, ..=4) => Value::MethodHandle(self.unsigned(size)?),
            (0x17, ..=4) => Value::String(StringIndex(self.unsigned(size)?)),
            (0x18, ..=4) => Value::Type(TypeIndex(self.unsigned(size)?)),
            (0x19, ..=4) => Value::Field(FieldIndex(self.unsigned(size)?)),
            (0x1a, ..=4) => Value::Method(MethodIndex(self.unsigned(size)?)),
            (0x1b, ..=4) => Value::Enum(FieldIndex(self.unsigned(size)?)),
            (0x1c, 1) => Value::Array(self.values(depth + 1)?),
            (0x1d, 1) => Value::Annotation(self.annotation(depth + 1)?),
            (0x1e, 1) => Value::Null,
            (0x1f, ..=2) => Value::Boolean(size == 2),
            _ => return Err(self.error(Cause::BadValue { what: "tag of an encoded value", value: tag.into() })),
        })
    }

    /// Reads `size` bytes into the top of a word.
    fn high_bytes(&mut self, size: u32) -> Result<u64> {
        Ok(self.bytes(size)?.iter().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56))
    }

    fn unsigned(&mut self, size: u32) -> Result<u32> {
        Ok((self.high_bytes(size)? >> (64 - 8 * size)) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(bytes: &[u8]) -> Result<Value> {
        Reader { file: "test.dex", bytes, at: 0, item: "a value" }.value(0)
    }

    #[test]
    fn short_encodings_are_extended_as_their_type_says() {
        assert_eq!(value(&[0x04, 0xff]), Ok(Value::Int(-1)));
        assert_eq!(value(&[0x03, 0xff]), Ok(Value::Char(255)));
        assert_eq!(value(&[0x26, 0x00, 0x80]), Ok(Value::Long(-32768)));
        assert_eq!(value(&[0x30, 0x80, 0x3f]), Ok(Value::Float(1.0)));
        assert_eq!(value(&[0x11, 0x40]), Ok(Value::Double(2.0)));
        assert_eq!(value(&[0x3f]), Ok(Value::Boolean(true)));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth| [[0x1c, 1].repeat(depth), vec![0x1e]].concat();
        assert!(value(&nested(MAX_VALUE_DEPTH as usize)).is_ok());
        assert_eq!(value(&nested(100_000)).unwrap_err().cause(), &Cause::TooDeep(MAX_VALUE_DEPTH));
    }
}
