//! The native methods of `java.lang.Class`, but for those about nesting.

use grimsey_bytecode::{ClassDetails, access};
use grimsey_runtime::known::{CLASS_DOMAIN, CLASS_MODIFIERS, CLASS_SIGNERS};
use grimsey_runtime::{Class, Handle, Implementation, KnownField, Result, Thread, Value, errors, text, vm};

use super::constant_pool::pool_object;
use super::members::{declared_executables, declared_fields, is_record, record_components};
use super::{bytes_or_null, class_array, string_or_null};

static NAME: KnownField<Handle> = KnownField::new("java/lang/Class", "name");

/// A native method that takes nothing but its receiver.
pub(super) fn query<T: Into<Value>>(
    answer: impl Fn(&mut Thread, &'static Class) -> Result<T> + Send + Sync + 'static,
) -> Implementation {
    native!(|t, this: Handle| {
        let class = this.obj(t).as_class();
        answer(t, class)?
    })
}

/// A native method that reads the attributes of its receiver.
pub(super) fn attribute(
    answer: impl Fn(&mut Thread, &'static ClassDetails<'static>) -> Result<Handle> + Send + Sync + 'static,
) -> Implementation {
    query(move |t, class| class.details(t).and_then(|details| answer(t, details)))
}

pub(super) fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "registerNatives" => native!(|_| Handle::NULL),
        "isInstance" => native!(|t, this: Handle, object: Handle| {
            object.get(t).is_some_and(|object| object.class().is_subtype_of(this.obj(t).as_class()))
        }),
        "isAssignableFrom" => {
            native!(|t, this: Handle, other: Handle| other.as_class(t)?.is_subtype_of(this.obj(t).as_class()))
        }
        "isInterface" => query(|_, class| Ok(class.is_interface())),
        "isArray" => query(|_, class| Ok(class.component().is_some())),
        "isPrimitive" => query(|_, class| Ok(class.is_primitive())),
        "isHidden" => query(|_, class| Ok(class.is_hidden)),
        "isRecord0" => query(is_record),
        "initClassName" => query(class_name),
        "getSuperclass" => query(|_, class| Ok(class.superclass.filter(|_| !class.is_interface()))),
        "getInterfaces0" => query(|t, class| class_array(t, &class.interfaces)),
        "getModifiers" => query(|t, class| {
            let modifiers = i32::from(modifiers(t, class)?);
            CLASS_MODIFIERS.set(t, class.handle(), !modifiers);
            Ok(modifiers)
        }),
        "getSigners" => query(|t, class| match CLASS_SIGNERS.get(t, class.handle()) {
            signers if signers.is_null() => Ok(signers),
            signers => t.clone_object(signers),
        }),
        "setSigners" => native!(|t, this: Handle, signers: Handle| {
            if this.obj(t).as_class().source().is_some() {
                CLASS_SIGNERS.set(t, this, signers);
            }
            Handle::NULL
        }),
        "getProtectionDomain0" => query(|t, class| Ok(CLASS_DOMAIN.get(t, class.innermost().handle()))),
        "getPrimitiveClass" => native!(|t, name: Handle| primitive_class(t, name)?),
        "getGenericSignature0" => attribute(|t, details| string_or_null(t, details.signature.as_deref())),
        "getRawAnnotations" => attribute(|t, details| bytes_or_null(t, details.annotations.as_deref())),
        "getRawTypeAnnotations" => attribute(|t, details| bytes_or_null(t, details.type_annotations.as_deref())),
        "getConstantPool" => query(pool_object),
        "getRecordComponents0" => query(record_components),
        "getDeclaredFields0" => native!(|t, this: Handle, public_only: bool| {
            let class = this.as_class(t)?;
            declared_fields(t, class, public_only)?
        }),
        "getDeclaredMethods0" | "getDeclaredConstructors0" => {
            let constructors = name == "getDeclaredConstructors0";
            native!(|t, this: Handle, public_only: bool| {
                let class = this.as_class(t)?;
                declared_executables(t, class, constructors, public_only)?
            })
        }
        _ => return None,
    })
}

fn class_name(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    let name = if class.innermost().is_hidden {
        t.new_string(&class.java_name())?
    } else {
        // Not through `java_name`, which would lose a lone surrogate.
        let dotted: Vec<u8> = class.name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        t.new_string_mutf8(&dotted)?
    };
    let name = t.intern(name);
    NAME.set(t, class.handle(), name);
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

fn primitive_class(t: &mut Thread, name: Handle) -> Result<&'static Class> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    let letter = (b'A'..=b'Z').find(|&letter| text::primitive_name(letter) == Some(&name));
    letter.and_then(|letter| vm().classes.primitive(letter)).ok_or_else(|| t.throw(errors::CLASS_NOT_FOUND, name))
}
