//! Boxing, unboxing and widening, on values as registers hold them.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Handle, Result, Thread, Thrown, Value, errors};

use crate::release::common::reflection::WRAPPERS;

/// A new wrapper for a primitive, a reference as it is, and null for `void`.
pub fn boxed(t: &mut Thread, kind: Option<Kind>, value: Value) -> Result<Handle> {
    let Some(wrapper) = kind.and_then(|kind| WRAPPERS.get(kind as usize)) else { return Ok(value.handle()) };
    let object = wrapper.class.allocate(t)?;
    object.obj(t).set_bits(wrapper.kind, wrapper.value.offset(), value.bits());
    Ok(object)
}

/// `None` unless the object is a wrapper.
pub fn unboxed(t: &Thread, object: Handle) -> Option<(Kind, u64)> {
    let object = object.get(t).filter(|object| object.class().loader.is_boot())?;
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name.as_bytes() == object.class().name)?;
    Some((wrapper.kind, object.get_bits(wrapper.kind, wrapper.value.offset())))
}

/// Unboxes and widens, or throws `IllegalArgumentException`.
pub fn unbox_as(t: &mut Thread, object: Handle, wanted: Kind) -> Result<Value> {
    if object.is_null() {
        return Err(t.throw_bare(errors::ILLEGAL_ARGUMENT));
    }
    unboxed(t, object).and_then(|(kind, bits)| widen(kind, bits, wanted)).ok_or_else(|| throw_mismatch(t))
}

pub(super) fn throw_mismatch(t: &mut Thread) -> Thrown {
    t.throw(errors::ILLEGAL_ARGUMENT, "argument type mismatch")
}

/// An identity or widening primitive conversion (JLS 5.1.2).
pub fn widen(from: Kind, bits: u64, to: Kind) -> Option<Value> {
    use Kind::*;
    let whole = if from == Long { bits as i64 } else { (bits as i32).into() };
    Some(match (from, to) {
        _ if from == to => Value::Prim(bits),
        (Byte, Short) | (Byte | Short | Char, Int) | (Byte | Short | Char | Int, Long) => whole.into(),
        (Byte | Short | Char | Int | Long, Float) => (whole as f32).into(),
        (Byte | Short | Char | Int | Long, Double) => (whole as f64).into(),
        (Float, Double) => f64::from(f32::from_bits(bits as u32)).into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_keeps_the_value_and_narrowing_is_refused() {
        let widened = |from, bits, to| widen(from, bits, to).map(Value::bits);
        assert_eq!(widened(Kind::Int, 0xffff_ffff, Kind::Long), Some(u64::MAX));
        assert_eq!(widened(Kind::Char, 0xffff, Kind::Double), Some(65535f64.to_bits()));
        assert_eq!(widened(Kind::Long, 1 << 40, Kind::Float), Some(2f32.powi(40).to_bits().into()));
        assert_eq!(widened(Kind::Byte, 1, Kind::Char), None);
        assert_eq!(widened(Kind::Boolean, 1, Kind::Int), None);
        assert_eq!(widened(Kind::Double, 0, Kind::Float), None);
    }
}
