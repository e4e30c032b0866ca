//! What `Unsafe` says of fields and arrays, and does to classes and threads.

use std::time::Duration;

use grimsey_runtime::{Class, Handle, Result, Thread, errors, known, layout};

use super::class_loader;
use crate::bind::{Unused, clock};
use crate::lang::{reflect, threads};

pub fn field_offset(t: &mut Thread, _: Unused, field: Handle) -> Result<i64> {
    Ok(reflect::field_of(t, field)?.offset.into())
}

pub fn named_field_offset(t: &mut Thread, _: Unused, class: &'static Class, name: Handle) -> Result<i64> {
    let offset = class.field_offset(&name.obj(t).string_mutf8());
    Ok(offset.ok_or_else(|| t.throw_bare(errors::INTERNAL))? as i64)
}

pub fn static_field_base(t: &mut Thread, _: Unused, field: Handle) -> Result<&'static Class> {
    Ok(reflect::field_of(t, field)?.class)
}

pub fn array_base_offset(t: &mut Thread, _: Unused, class: &'static Class) -> Result<i32> {
    require_array(t, class)?;
    Ok(layout::ARRAY_DATA as i32)
}

pub fn array_index_scale(t: &mut Thread, _: Unused, class: &'static Class) -> Result<i32> {
    require_array(t, class)?;
    Ok(class.element_kind().size() as i32)
}

fn require_array(t: &mut Thread, class: &Class) -> Result<()> {
    if class.component().is_some() { Ok(()) } else { Err(t.throw_bare("java/io/InvalidClassException")) }
}

pub fn needs_initializing(_: Unused, class: &'static Class) -> bool {
    !class.is_initialized()
}

pub fn initialize(t: &mut Thread, _: Unused, class: &'static Class) -> Result<()> {
    class.initialize(t)
}

pub fn allocate_instance(t: &mut Thread, _: Unused, class: &'static Class) -> Result<Handle> {
    if !class.is_instantiable() {
        let error = if class == known::CLASS.get(t)? {
            "java/lang/IllegalAccessException"
        } else {
            "java/lang/InstantiationException"
        };
        return Err(t.throw(error, class.java_name()));
    }
    class.initialize(t)?;
    t.new_object(class)
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
pub fn define_class(
    t: &mut Thread,
    _: Unused,
    name: Handle,
    array: Handle,
    start: i32,
    length: i32,
    loader: Handle,
    domain: Handle,
) -> Result<&'static Class> {
    class_loader::define_from_array(t, loader, name, array, start, length, domain, Handle::NULL)
}

pub fn throw(t: &mut Thread, _: Unused, exception: Handle) -> Result<()> {
    let exception = exception.non_null(t)?;
    Err(t.throw_object(exception))
}

pub fn park(t: &mut Thread, _: Unused, is_absolute: bool, time: i64) -> Result<()> {
    let amount = time.max(0) as u64;
    t.park(match time {
        _ if is_absolute => Some(Duration::from_millis(amount).saturating_sub(clock::wall_clock())),
        0 => None,
        _ => Some(Duration::from_nanos(amount)),
    })
}

pub fn unpark(t: &mut Thread, _: Unused, thread: Handle) -> Result<()> {
    if threads::CLASS.is_instance(t, thread)?
        && let Some(state) = threads::state_of(t, thread)
    {
        state.unpark();
    }
    Ok(())
}
