//! The native methods of `java.lang.Class`, but for those about nesting.

use grimsey_bytecode::{Format, access};
use grimsey_runtime::known::{CLASS_DOMAIN, CLASS_SIGNERS};
use grimsey_runtime::{Class, Form, Handle, Result, Thread, errors, text, vm};

use super::{bytes_or_null, class_array, string_or_null};
use crate::release::common::reflection::CLASS_NAME;
use crate::release::release;

pub fn is_instance(t: &mut Thread, class: &'static Class, object: Handle) -> bool {
    object.get(t).is_some_and(|object| object.class().is_subtype_of(class))
}

pub fn is_assignable_from(class: &'static Class, other: &'static Class) -> bool {
    other.is_subtype_of(class)
}

pub fn is_interface(class: &'static Class) -> bool {
    class.is_interface()
}

pub fn is_array(class: &'static Class) -> bool {
    class.component().is_some()
}

pub fn is_primitive(class: &'static Class) -> bool {
    class.is_primitive()
}

pub fn is_record(class: &'static Class) -> bool {
    class.is_record()
}

pub fn is_hidden(class: &'static Class) -> bool {
    class.is_hidden
}

pub fn superclass(class: &'static Class) -> Option<&'static Class> {
    if class.is_interface() { None } else { class.superclass }
}

pub fn interfaces(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    class_array(t, class.interfaces)
}

/// Leaves the answer where the routine finds it.
pub fn cache_modifiers(t: &mut Thread, class: &'static Class) -> Result<i32> {
    let modifiers = i32::from(modifiers(t, class)?);
    class.keep_modifiers(t, modifiers);
    Ok(modifiers)
}

/// The minor version, above the major one. What has no class file counts as being of the JDK's own.
pub fn file_version(class: &'static Class) -> i32 {
    match class.form {
        Form::Declared(Format::ClassFile { major, minor }) => i32::from(minor) << 16 | i32::from(major),
        _ => release().class_version.into(),
    }
}

pub fn signers(t: &mut Thread, this: Handle) -> Result<Handle> {
    let signers = CLASS_SIGNERS.get(t, this);
    if signers.is_null() { Ok(signers) } else { t.clone_object(signers) }
}

pub fn set_signers(t: &mut Thread, class: &'static Class, signers: Handle) {
    if class.source().is_some() {
        CLASS_SIGNERS.set(t, class.handle(), signers);
    }
}

pub fn domain(t: &mut Thread, class: &'static Class) -> Handle {
    CLASS_DOMAIN.get(t, class.innermost().handle())
}

pub fn signature(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let details = class.details(t)?;
    string_or_null(t, details.signature.as_deref())
}

pub fn annotations(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let details = class.details(t)?;
    bytes_or_null(t, details.annotations.as_deref())
}

pub fn type_annotations(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let details = class.details(t)?;
    bytes_or_null(t, details.type_annotations.as_deref())
}

pub fn class_name(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let name = if class.innermost().is_hidden {
        t.new_string(&class.java_name())?
    } else {
        // Not through `java_name`, which would lose a lone surrogate.
        let dotted: Vec<u8> = class.name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        t.new_string_mutf8(&dotted)?
    };
    let name = t.intern(name);
    CLASS_NAME.set(t, class.handle(), name);
    Ok(name)
}

pub fn modifiers(t: &mut Thread, class: &'static Class) -> Result<u16> {
    const VISIBILITY: u16 = access::PUBLIC | access::PRIVATE | access::PROTECTED;
    let innermost = class.innermost();
    let declared = innermost.details(t)?.nested.map_or(innermost.flags, |nested| nested.flags);
    Ok(if class == innermost {
        declared & !access::SUPER
    } else {
        declared & VISIBILITY | access::ABSTRACT | access::FINAL
    })
}

pub fn primitive_class(t: &mut Thread, name: Handle) -> Result<&'static Class> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    let letter = (b'A'..=b'Z').find(|&letter| text::primitive_name(letter) == Some(&name));
    letter.and_then(|letter| vm().classes.primitive(letter)).ok_or_else(|| t.throw(errors::CLASS_NOT_FOUND, name))
}
