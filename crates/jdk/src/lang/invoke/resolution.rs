//! Resolving a `MemberName` by its class, name and type, as an instruction's symbol is resolved.

use grimsey_bytecode::{HandleKind, InvokeKind, MemberRef};
use grimsey_runtime::known::{OBJECT, member_target};
use grimsey_runtime::{Class, Handle, Obj, Result, Thread, errors, resolve_method, text};

use super::member_name::{IS_FIELD, KIND_SHIFT, attach_field, attach_method};
use super::polymorphic;
use crate::release::common::invoke::{
    MEMBER_CLASS, MEMBER_FLAGS, MEMBER_NAME, MEMBER_TYPE, TYPE_PARAMETERS, TYPE_RESULT,
};

/// Returns `name`, or null if a speculative attempt has failed. Without a `caller`, access is not checked.
pub fn resolve(
    t: &mut Thread,
    name: Handle,
    caller: Handle,
    _lookup_mode: i32,
    is_speculative: bool,
) -> Result<Handle> {
    if member_target(name.non_null(t)?.obj(t)).is_some() {
        return Ok(name);
    }
    let (Some(class), Some(member), Some(member_type)) =
        (MEMBER_CLASS.of(name.obj(t)), MEMBER_NAME.of(name.obj(t)), MEMBER_TYPE.of(name.obj(t)))
    else {
        return Err(t.throw(errors::ILLEGAL_ARGUMENT, "nothing to resolve"));
    };
    let (class, member, descriptor) = (class.as_class(), member.string_mutf8(), descriptor_of(member_type));
    let named = if class.component().is_some() { OBJECT.get(t)? } else { class };
    let member = MemberRef { class: named.name, name: &member, descriptor: &descriptor };
    // The JDK probes for many lambda forms that do not exist, so spare it the exception.
    if is_speculative && !exists(named, &member) {
        return Ok(Handle::NULL);
    }
    let caller = if caller.is_null() { OBJECT.get(t)? } else { caller.obj(t).as_class() };
    let outcome = if MEMBER_FLAGS.get(t, name) & IS_FIELD == 0 {
        resolve_callable(t, name, caller, named, &member)
    } else {
        resolve_field(t, name, caller, named, &member)
    };
    match outcome {
        Err(_) if is_speculative => t.catch(errors::LINKAGE).map(|_| Handle::NULL),
        outcome => outcome.map(|()| name),
    }
}

fn exists(named: &'static Class, &MemberRef { name, descriptor, .. }: &MemberRef) -> bool {
    named.find_method(name, descriptor).or_else(|| named.find_polymorphic(name)).is_some()
        || named.find_field(name, descriptor).is_some()
}

/// The type of a member is a class, a method type or a descriptor.
fn descriptor_of(member_type: Obj) -> Vec<u8> {
    match member_type.class().name {
        b"java/lang/Class" => member_type.as_class().descriptor(),
        b"java/lang/String" => member_type.string_mutf8(),
        b"java/lang/invoke/MethodType" => {
            let mut descriptor = vec![b'('];
            if let Some(types) = TYPE_PARAMETERS.of(member_type) {
                descriptor.extend((0..types.length()).filter_map(|index| types.element(index)).flat_map(descriptor_of));
            }
            descriptor.push(b')');
            descriptor.extend(TYPE_RESULT.of(member_type).into_iter().flat_map(descriptor_of));
            descriptor
        }
        _ => Vec::new(),
    }
}

fn has_kind(t: &Thread, name: Handle, kind: HandleKind) -> bool {
    MEMBER_FLAGS.get(t, name) >> KIND_SHIFT & 0xf == kind as u32
}

/// The JDK checks a field's access, and whether it is static, itself.
fn resolve_field(
    t: &mut Thread,
    name: Handle,
    caller: &'static Class,
    named: &'static Class,
    member: &MemberRef,
) -> Result<()> {
    let is_setter = has_kind(t, name, HandleKind::PutField) || has_kind(t, name, HandleKind::PutStatic);
    match named.find_field(member.name, member.descriptor) {
        Some(field) => {
            let action = || format!("resolving field {}.{}", named.java_name(), text::display(field.name));
            caller.share_member(t, field.class, field.descriptor, action)?;
            attach_field(t, name, field, is_setter)
        }
        None => Err(t.throw_missing_field(named, member)),
    }
}

fn resolve_callable(
    t: &mut Thread,
    name: Handle,
    caller: &'static Class,
    named: &'static Class,
    member: &MemberRef,
) -> Result<()> {
    let kind = match () {
        () if has_kind(t, name, HandleKind::InvokeStatic) => InvokeKind::Static,
        () if has_kind(t, name, HandleKind::InvokeVirtual) => InvokeKind::Virtual,
        () if has_kind(t, name, HandleKind::InvokeInterface) => InvokeKind::Interface,
        () => InvokeKind::Special,
    };
    let call = resolve_method(t, caller, named, member, kind, None)?;
    let method = match call.method {
        // `invoke` and its like need an appendix, for which a member name has no room.
        declared if declared.is_signature_polymorphic() => polymorphic::linker(t, declared, member.descriptor)?
            .ok_or_else(|| t.throw(errors::NO_SUCH_METHOD, "method resolution failed"))?,
        method if method.is_abstract() && kind == InvokeKind::Special => {
            return Err(t.throw(errors::ABSTRACT_METHOD, format!("'{}'", method.describe())));
        }
        method => method,
    };
    attach_method(t, name, method, call.dispatch, named)
}
