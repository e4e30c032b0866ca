//! `java.lang.reflect.Array`.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::CLASS_ARRAY_CLASS;
use grimsey_runtime::layout::ARRAY_DATA;
use grimsey_runtime::{Class, Handle, Result, Thread, Value, errors};

use super::boxing::{boxed, throw_mismatch, unbox_as, widen};

const MAX_DIMENSIONS: usize = 255;

/// The type of a primitive element that is got or set.
pub trait Element: Into<Value> {
    const KIND: Kind;

    fn from_bits(bits: u64) -> Self;
}

macro_rules! elements {
    ($($type:ty: $kind:ident, |$bits:ident| $value:expr;)*) => {$(
        impl Element for $type {
            const KIND: Kind = Kind::$kind;

            fn from_bits($bits: u64) -> $type {
                $value
            }
        }
    )*};
}

elements! {
    bool: Boolean, |bits| bits as u8 != 0;
    i8: Byte, |bits| bits as i8;
    u16: Char, |bits| bits as u16;
    i16: Short, |bits| bits as i16;
    i32: Int, |bits| bits as i32;
    i64: Long, |bits| bits as i64;
    f32: Float, |bits| f32::from_bits(bits as u32);
    f64: Double, |bits| f64::from_bits(bits);
}

pub fn length(t: &mut Thread, array: Handle) -> Result<i32> {
    element_kind(t, array)?;
    Ok(array.obj(t).length() as i32)
}

pub fn get(t: &mut Thread, array: Handle, index: i32) -> Result<Handle> {
    let kind = element_kind(t, array)?;
    let offset = offset_of(t, array, index)?;
    let value = Value::load(t, array.obj(t), kind, offset);
    boxed(t, Some(kind), value)
}

pub fn get_primitive<T: Element>(t: &mut Thread, array: Handle, index: i32) -> Result<T> {
    let kind = primitive_element_kind(t, array)?;
    let offset = offset_of(t, array, index)?;
    let value = widen(kind, array.obj(t).get_bits(kind, offset), T::KIND).ok_or_else(|| throw_mismatch(t))?;
    Ok(T::from_bits(value.bits()))
}

pub fn set_primitive<T: Element>(t: &mut Thread, array: Handle, index: i32, value: T) -> Result<()> {
    let kind = primitive_element_kind(t, array)?;
    let offset = offset_of(t, array, index)?;
    let value = widen(T::KIND, value.into().bits(), kind).ok_or_else(|| throw_mismatch(t))?;
    array.obj(t).set_bits(kind, offset, value.bits());
    Ok(())
}

pub fn new(t: &mut Thread, component: &'static Class, length: i32) -> Result<Handle> {
    new_array(t, component, &[length])
}

pub fn new_nested(t: &mut Thread, component: &'static Class, lengths: Handle) -> Result<Handle> {
    let lengths = lengths.non_null(t)?.obj(t).elements::<i32>().to_vec();
    new_array(t, component, &lengths)
}

fn element_kind(t: &mut Thread, array: Handle) -> Result<Kind> {
    match array.non_null(t)?.obj(t).class() {
        class if class.component().is_some() => Ok(class.element_kind()),
        _ => Err(t.throw(errors::ILLEGAL_ARGUMENT, "Argument is not an array")),
    }
}

fn primitive_element_kind(t: &mut Thread, array: Handle) -> Result<Kind> {
    match element_kind(t, array)? {
        Kind::Reference => Err(t.throw(errors::ILLEGAL_ARGUMENT, "Argument is not an array of primitive type")),
        kind => Ok(kind),
    }
}

fn offset_of(t: &mut Thread, array: Handle, index: i32) -> Result<usize> {
    match usize::try_from(index) {
        Ok(index) if index < array.obj(t).length() => Ok(ARRAY_DATA + (index << array.obj(t).element_shift())),
        _ => Err(t.throw_bare(errors::ARRAY_INDEX)),
    }
}

pub fn set(t: &mut Thread, array: Handle, index: i32, value: Handle) -> Result<()> {
    let kind = element_kind(t, array)?;
    if kind != Kind::Reference && value.is_null() {
        return Err(t.throw_bare(errors::ILLEGAL_ARGUMENT));
    }
    let offset = offset_of(t, array, index)?;
    let value = match (value.get(t).map(|value| value.class()), array.obj(t).class().component()) {
        _ if kind != Kind::Reference => unbox_as(t, value, kind)?,
        (Some(class), Some(component)) if !class.is_subtype_of(component) => {
            return Err(t.throw(errors::ILLEGAL_ARGUMENT, "array element type mismatch"));
        }
        _ => value.into(),
    };
    array.obj(t).set_bits(kind, offset, value.bits());
    Ok(())
}

fn new_array(t: &mut Thread, component: &'static Class, lengths: &[i32]) -> Result<Handle> {
    if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
        return Err(t.throw(errors::NEGATIVE_ARRAY_SIZE, negative.to_string()));
    }
    let dimensions = component.name.iter().take_while(|&&byte| byte == b'[').count() + lengths.len();
    if component.kind().is_none() || lengths.is_empty() || dimensions > MAX_DIMENSIONS {
        return Err(t.throw_bare(errors::ILLEGAL_ARGUMENT));
    }
    let class = lengths.iter().try_fold(component, |class, _| class.array_class(t))?;
    if lengths.len() == 1 {
        CLASS_ARRAY_CLASS.set(t, component.handle(), class.handle());
    }
    t.new_multi_array(class, lengths)
}
