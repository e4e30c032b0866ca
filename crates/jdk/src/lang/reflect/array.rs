//! `java.lang.reflect.Array`.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::CLASS_ARRAY_CLASS;
use grimsey_runtime::layout::ARRAY_DATA;
use grimsey_runtime::{Class, Handle, Implementation, Result, Thread, Value, errors};

use super::boxing::{boxed, throw_mismatch, unbox_as, widen};

const MAX_DIMENSIONS: usize = 255;

pub(super) fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "getLength" => native!(|t, array: Handle| element_kind(t, array).map(|_| array.obj(t).length() as i32)?),
        "get" => native!(|t, array: Handle, index: i32| {
            let kind = element_kind(t, array)?;
            let offset = offset_of(t, array, index)?;
            let value = Value::load(t, array.obj(t), kind, offset);
            boxed(t, Some(kind), value)?
        }),
        "set" => native!(|t, array: Handle, index: i32, value: Handle| set(t, array, index, value)?),
        "newArray" => native!(|t, component: Handle, length: i32| new_array(t, component, &[length])?),
        "multiNewArray" => native!(|t, component: Handle, lengths: Handle| {
            let lengths = lengths.non_null(t)?.obj(t).elements::<i32>().to_vec();
            new_array(t, component, &lengths)?
        }),
        _ if name.starts_with("get") => Implementation::Native(Box::new(|t, method, arguments| {
            let (array, index) = (arguments.handle(t, 0), arguments.bits(t, 1) as i32);
            let kind = primitive_element_kind(t, array)?;
            let offset = offset_of(t, array, index)?;
            let bits = array.obj(t).get_bits(kind, offset);
            method.result_kind().and_then(|wanted| widen(kind, bits, wanted)).ok_or_else(|| throw_mismatch(t))
        })),
        _ if name.starts_with("set") => Implementation::Native(Box::new(|t, method, arguments| {
            let (array, index, bits) = (arguments.handle(t, 0), arguments.bits(t, 1) as i32, arguments.bits(t, 2));
            let kind = primitive_element_kind(t, array)?;
            let offset = offset_of(t, array, index)?;
            let value = method.argument_kinds().last().and_then(|given| widen(given, bits, kind));
            let value = value.ok_or_else(|| throw_mismatch(t))?;
            array.obj(t).set_bits(kind, offset, value.bits());
            Ok(().into())
        })),
        _ => return None,
    })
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

fn set(t: &mut Thread, array: Handle, index: i32, value: Handle) -> Result<()> {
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

fn new_array(t: &mut Thread, component: Handle, lengths: &[i32]) -> Result<Handle> {
    let component: &'static Class = component.as_class(t)?;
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
