//! `MemberName`: the JDK's name for a method or field, to which the VM attaches what it stands for.

use grimsey_bytecode::HandleKind;
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::{MEMBER_METHOD, OBJECT, RESOLVED_TARGET, member_target};
use grimsey_runtime::{Class, Dispatch, Field, Handle, Method, Result, Thread, errors};

use crate::lang::reflect::boxing::boxed;
use crate::lang::reflect::{FIELD_MODIFIERS, METHOD_MODIFIERS, field_of, method_of};
use crate::release::common::invoke::{
    MEMBER_CLASS, MEMBER_FLAGS, MEMBER_INDEX, MEMBER_NAME, MEMBER_TYPE, RESOLVED_HOLDER, RESOLVED_METHOD,
    RESOLVED_OWNER,
};

const IS_METHOD: u32 = 1 << 16;
const IS_CONSTRUCTOR: u32 = 1 << 17;
pub(super) const IS_FIELD: u32 = 1 << 18;
const CALLER_SENSITIVE: u32 = 1 << 20;
const TRUSTED_FINAL: u32 = 1 << 21;
pub(super) const KIND_SHIFT: u32 = 24;

pub fn field_offset(t: &mut Thread, name: Handle) -> i64 {
    MEMBER_INDEX.get(t, name)
}

pub fn static_field_base(t: &mut Thread, name: Handle) -> Handle {
    MEMBER_CLASS.get(t, name)
}

/// The index and the target, which the JDK's assertions look at.
pub fn vm_info(t: &mut Thread, name: Handle) -> Result<Handle> {
    let index = boxed(t, Some(Kind::Long), MEMBER_INDEX.get(t, name).into())?;
    let target = if MEMBER_FLAGS.get(t, name) & IS_FIELD == 0 { name } else { MEMBER_CLASS.get(t, name) };
    let element = OBJECT.get(t)?;
    t.new_array_from(element, [index, target], |_, part| Ok(part))
}

/// Makes `name` stand for `method`. Its name and type are filled in when Java asks for them.
pub fn member_name_for(t: &mut Thread, name: Handle, method: &'static Method) -> Result<()> {
    let dispatch = match method {
        _ if method.is_static() => Dispatch::Static,
        _ => Dispatch::of_instance_method(method),
    };
    attach_method(t, name, method, dispatch, method.class)
}

/// `named` is the class in which the method was looked for.
pub(super) fn attach_method(
    t: &mut Thread,
    name: Handle,
    method: &'static Method,
    dispatch: Dispatch,
    named: &'static Class,
) -> Result<()> {
    let (kind, class, index) = match dispatch {
        Dispatch::Static => (HandleKind::InvokeStatic, method.class, -1),
        Dispatch::Direct => (HandleKind::InvokeSpecial, method.class, -1),
        Dispatch::Virtual(offset) => (HandleKind::InvokeVirtual, method.class, offset.into()),
        Dispatch::Interface if named.is_interface() => (HandleKind::InvokeInterface, method.class, 0),
        // To the JDK, a class that inherits a method from an interface has it as a virtual method of its own.
        Dispatch::Interface => (HandleKind::InvokeVirtual, named, 0),
    };
    let resolved = new_resolved_name(t, method)?;
    MEMBER_METHOD.set(t, name, resolved);
    MEMBER_CLASS.set(t, name, class.handle());
    MEMBER_INDEX.set(t, name, index);
    MEMBER_FLAGS.set(t, name, flags_of(method) | (kind as u32) << KIND_SHIFT);
    Ok(())
}

pub fn new_resolved_name(t: &mut Thread, method: &'static Method) -> Result<Handle> {
    let resolved = RESOLVED_METHOD.allocate(t)?;
    RESOLVED_TARGET.set(t, resolved, method.id.bits());
    RESOLVED_HOLDER.set(t, resolved, method.class.handle());
    RESOLVED_OWNER.set(t, resolved, method.holder.handle());
    Ok(resolved)
}

/// Those of a `MemberName`, but for its kind of reference.
pub fn flags_of(method: &'static Method) -> u32 {
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitivity = if method.markers().caller_sensitive { CALLER_SENSITIVE } else { 0 };
    u32::from(method.flags & METHOD_MODIFIERS) | sort | sensitivity
}

pub(super) fn attach_field(t: &mut Thread, name: Handle, field: &'static Field, is_setter: bool) -> Result<()> {
    let kind = match (is_setter, field.is_static()) {
        (false, false) => HandleKind::GetField,
        (false, true) => HandleKind::GetStatic,
        (true, false) => HandleKind::PutField,
        (true, true) => HandleKind::PutStatic,
    };
    let trust = if field.is_truly_final() { TRUSTED_FINAL } else { 0 };
    MEMBER_CLASS.set(t, name, field.class.handle());
    MEMBER_INDEX.set(t, name, field.offset.into());
    MEMBER_FLAGS.set(
        t,
        name,
        u32::from(field.flags & FIELD_MODIFIERS) | IS_FIELD | trust | (kind as u32) << KIND_SHIFT,
    );
    Ok(())
}

pub fn init(t: &mut Thread, name: Handle, reflected: Handle) -> Result<()> {
    if reflected.non_null(t)?.obj(t).class().name == b"java/lang/reflect/Field" {
        let field = field_of(t, reflected)?;
        return attach_field(t, name, field, false);
    }
    match method_of(t, reflected)? {
        // It has no one descriptor. The JDK sees that the name is still blank, and makes an invoker.
        method if method.is_signature_polymorphic() => Ok(()),
        method => member_name_for(t, name, method),
    }
}

/// Fills in the name and the type, the latter as a descriptor.
pub fn expand(t: &mut Thread, name: Handle) -> Result<()> {
    let (flags, offset) = (MEMBER_FLAGS.get(t, name), MEMBER_INDEX.get(t, name));
    let found = if flags & IS_FIELD == 0 {
        member_target(name.obj(t)).map(|method| (method.name, method.descriptor))
    } else {
        let is_same =
            |field: &&Field| i64::from(field.offset) == offset && field.flags & FIELD_MODIFIERS == flags as u16;
        MEMBER_CLASS.get(t, name).as_class(t)?.fields().iter().find(is_same).map(|field| (field.name, field.descriptor))
    };
    let (member, descriptor) = found.ok_or_else(|| t.throw(errors::INTERNAL, "nothing to expand"))?;
    for (field, text) in [(&MEMBER_NAME, member), (&MEMBER_TYPE, descriptor)] {
        if field.get(t, name).is_null() {
            let text = t.intern_mutf8(text)?;
            field.set(t, name, text);
        }
    }
    Ok(())
}
