//! Fields, instance and static.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Field, Handle, Result, Thread, Value, errors, text};

use crate::env::{Text, enter, enter_typed, from_c};
use crate::x86_64::Returned;

pub extern "C" fn field_id<const IS_STATIC: bool>(
    env: Thread,
    class: Handle,
    name: Text,
    descriptor: Text,
) -> Option<&'static Field> {
    enter(env, |t| {
        let (class, name, descriptor) = (class.as_class(t)?, name.bytes(), descriptor.bytes());
        class.initialize(t)?;
        // A field of the other sort does not hide one further up.
        let mut visible = class.ancestry().map_while(|class| class.find_field(name, descriptor));
        visible.find(|field| field.is_static() == IS_STATIC).map(Some).ok_or_else(|| {
            let (name, descriptor) = (text::display(name), text::display(descriptor));
            let message = if IS_STATIC { name.into() } else { format!("{}.{name} {descriptor}", class.java_name()) };
            t.throw(errors::NO_SUCH_FIELD, message)
        })
    })
}

/// The class that C names for a static field may be a subclass of the one that has it.
#[inline]
fn holder(t: &mut Thread, object: Handle, field: &'static Field) -> Result<Handle> {
    if !field.is_static() {
        return object.non_null(t);
    }
    field.class.initialize(t)?;
    Ok(field.class.handle())
}

pub extern "C" fn get(env: Thread, object: Handle, field: &'static Field) -> Returned {
    enter_typed(env, |t| {
        let holder = holder(t, object, field)?;
        Ok(Value::load(t, holder.obj(t), field.kind, field.offset as usize))
    })
}

pub extern "C" fn set(env: Thread, object: Handle, field: &'static Field, value: Returned) {
    enter(env, |t| {
        let holder = holder(t, object, field)?;
        let mask = if field.kind == Kind::Boolean { 1 } else { u64::MAX };
        field.store(holder.obj(t), from_c(field.kind, value.bits(field.kind) & mask).bits());
        Ok(())
    })
}
