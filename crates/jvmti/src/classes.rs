//! Questions about classes, their fields, and objects.

use std::ffi::c_char;

use foldhash::HashSet;
use grimsey_bytecode::{Format, access, mutf8};
use grimsey_jdk::lang::reflect::class_modifiers;
use grimsey_runtime::known::CLASS;
use grimsey_runtime::{Class, Field, Form, Handle, StableId, Thread, debug, vm};

use crate::capabilities::Capability;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{Out, in_live_vm, in_vm, quietly};

/// The bits of a class's status.
const VERIFIED_AND_PREPARED: i32 = 3;
const INITIALIZED: i32 = 4;
const ERROR: i32 = 8;
const ARRAY: i32 = 16;
const PRIMITIVE: i32 = 32;

fn with_class(env: &Environment, class: Handle, work: impl FnOnce(&mut Thread, &'static Class) -> Status) -> Status {
    in_vm(env, |t| {
        let class = class_of(t, class)?;
        work(t, class)
    })
}

pub fn class_of(t: &mut Thread, class: Handle) -> Result<&'static Class, Error> {
    let class_class = CLASS.get(t).ok();
    let class = class.get(t).filter(|object| Some(object.class()) == class_class).map(|object| object.as_class());
    class.ok_or(Error::INVALID_CLASS)
}

pub extern "C" fn get_loaded(env: &Environment, count: Out<i32>, classes: Out<*mut Handle>) -> Status {
    in_live_vm(env, |t| {
        let all = vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes());
        let all: Vec<_> = all.filter(|class| !class.is_primitive()).map(|class| t.handle(class.object(t))).collect();
        classes.set_all(count, &all)
    })
}

/// Null is the boot loader. As on HotSpot, a class brings its array classes along.
pub extern "C" fn get_of_loader(env: &Environment, loader: Handle, count: Out<i32>, all: Out<*mut Handle>) -> Status {
    in_live_vm(env, |t| {
        let loaders = vm().classes.all_loaders();
        let found = loaders.iter().find(|it| it.handle().get(t) == loader.get(t));
        let known: HashSet<_> = found.iter().flat_map(|it| it.initiated_classes()).map(|class| class.serial).collect();
        // A debugger looks here for a variable's type, which HotSpot's verifier would have asked the loader for.
        let is_common = |class: &Class| debug::is_on() && class.name.starts_with(b"java/") && !class.is_hidden;
        let is_visible = |class: &&'static Class| {
            let innermost = class.innermost();
            !class.is_primitive()
                && (innermost.is_primitive() || known.contains(&innermost.serial) || is_common(innermost))
        };
        let classes = loaders.iter().flat_map(|loader| loader.defined_classes()).filter(is_visible);
        all.set_all(count, &classes.map(|class| t.handle(class.object(t))).collect::<Vec<_>>())
    })
}

pub extern "C" fn get_version(env: &Environment, class: Handle, minor: Out<i32>, major: Out<i32>) -> Status {
    with_class(env, class, |_, class| match class.form {
        Form::Declared(Format::ClassFile { major: high, minor: low }) => {
            minor.set(low.into()).and(major.set(high.into()))
        }
        _ => Err(Error::ABSENT_INFORMATION),
    })
}

pub extern "C" fn get_signature(
    env: &Environment,
    class: Handle,
    name: Out<*mut c_char>,
    generic: Out<*mut c_char>,
) -> Status {
    with_class(env, class, |t, class| {
        // A hidden class's name has a dot where its Java name has a slash.
        let swap = |unit: u16| {
            [(b'.', b'/'), (b'/', b'.')]
                .iter()
                .find(|pair| unit == u16::from(pair.0))
                .map_or(unit, |pair| pair.1.into())
        };
        let hidden = || [&b"L"[..], &mutf8::from_utf16(class.java_name().encode_utf16().map(swap)), b";"].concat();
        name.offer_text(Some(&if class.is_hidden { hidden() } else { class.descriptor() }))?;
        generic.offer_text(quietly(t, |t| class.details(t))?.signature.as_deref())
    })
}

pub extern "C" fn get_status(env: &Environment, class: Handle, status: Out<i32>) -> Status {
    with_class(env, class, |_, class| {
        status.set(match class.component() {
            _ if class.is_primitive() => PRIMITIVE,
            Some(_) => ARRAY,
            None if class.has_failed() => VERIFIED_AND_PREPARED | ERROR,
            None => VERIFIED_AND_PREPARED | if class.is_initialized() { INITIALIZED } else { 0 },
        })
    })
}

pub extern "C" fn get_source_file_name(env: &Environment, class: Handle, name: Out<*mut c_char>) -> Status {
    env.require(Capability::SourceFileName)?;
    with_class(env, class, |t, class| {
        name.set_text(quietly(t, |t| class.details(t))?.source_file.ok_or(Error::ABSENT_INFORMATION)?)
    })
}

pub extern "C" fn get_debug_extension(env: &Environment, class: Handle, text: Out<*mut c_char>) -> Status {
    env.require(Capability::DebugExtension)?;
    with_class(env, class, |_, class| {
        text.set_text(class.source().and_then(|source| source.debug_extension()).ok_or(Error::ABSENT_INFORMATION)?)
    })
}

pub extern "C" fn get_constant_pool(
    env: &Environment,
    class: Handle,
    count: Out<i32>,
    length: Out<i32>,
    bytes: Out<*mut u8>,
) -> Status {
    env.require(Capability::ConstantPool)?;
    with_class(env, class, |_, class| {
        let source = class.source().filter(|_| !class.is_dex()).ok_or(Error::ABSENT_INFORMATION)?;
        count.set(source.pool_size().into()).and_then(|()| bytes.set_all(length, source.pool_bytes()))
    })
}

pub extern "C" fn get_modifiers(env: &Environment, class: Handle, modifiers: Out<i32>) -> Status {
    with_class(env, class, |t, class| {
        modifiers.set((quietly(t, |t| class_modifiers(t, class))? | class.flags & access::SUPER).into())
    })
}

pub extern "C" fn get_methods(env: &Environment, class: Handle, count: Out<i32>, methods: Out<*mut usize>) -> Status {
    with_class(env, class, |_, class| {
        methods.set_all(
            count,
            &class.methods().iter().map(|method| StableId::of(method).bits() as usize).collect::<Vec<_>>(),
        )
    })
}

pub extern "C" fn get_fields(env: &Environment, class: Handle, count: Out<i32>, fields: Out<*mut &Field>) -> Status {
    with_class(env, class, |_, class| fields.set_all(count, &class.fields().iter().collect::<Vec<_>>()))
}

pub extern "C" fn get_interfaces(env: &Environment, class: Handle, count: Out<i32>, all: Out<*mut Handle>) -> Status {
    with_class(env, class, |t, class| {
        let declared = if class.component().is_none() { class.interfaces } else { &[] };
        all.set_all(count, &declared.iter().map(|interface| t.handle(interface.object(t))).collect::<Vec<_>>())
    })
}

pub extern "C" fn is_interface(env: &Environment, class: Handle, answer: Out<bool>) -> Status {
    with_class(env, class, |_, class| answer.set(class.is_interface()))
}

pub extern "C" fn is_array(env: &Environment, class: Handle, answer: Out<bool>) -> Status {
    with_class(env, class, |_, class| answer.set(class.component().is_some()))
}

pub extern "C" fn is_modifiable(env: &Environment, class: Handle, answer: Out<bool>) -> Status {
    with_class(env, class, |_, class| answer.set(class.is_modifiable()))
}

pub extern "C" fn get_loader(env: &Environment, class: Handle, loader: Out<Handle>) -> Status {
    with_class(env, class, |t, class| loader.set(t.handle(class.loader.handle().get(t))))
}

fn with_field(
    env: &Environment,
    class: Handle,
    id: usize,
    work: impl FnOnce(&Thread, &'static Field) -> Status,
) -> Status {
    with_class(env, class, |t, class| work(t, field_of(class, id)?))
}

pub fn field_of(class: &'static Class, id: usize) -> Result<&'static Field, Error> {
    let mut fields = class.ancestry().chain(class.all_interfaces.iter().copied()).flat_map(Class::fields);
    fields.find(|&field| std::ptr::from_ref(field).addr() == id).ok_or(Error::INVALID_FIELDID)
}

pub extern "C" fn get_field_name(
    env: &Environment,
    class: Handle,
    id: usize,
    name: Out<*mut c_char>,
    descriptor: Out<*mut c_char>,
    generic: Out<*mut c_char>,
) -> Status {
    with_field(env, class, id, |_, field| {
        let details = field.class.source().and_then(|source| source.field_details(field.index as usize).ok());
        name.offer_text(Some(field.name))?;
        descriptor.offer_text(Some(field.descriptor))?;
        generic.offer_text(details.and_then(|details| details.signature).as_deref())
    })
}

pub extern "C" fn get_field_class(env: &Environment, class: Handle, id: usize, declaring: Out<Handle>) -> Status {
    with_field(env, class, id, |t, field| declaring.set(t.handle(field.class.object(t))))
}

pub extern "C" fn get_field_modifiers(env: &Environment, class: Handle, id: usize, modifiers: Out<i32>) -> Status {
    with_field(env, class, id, |_, field| modifiers.set(field.flags.into()))
}

pub extern "C" fn is_field_synthetic(env: &Environment, class: Handle, id: usize, answer: Out<bool>) -> Status {
    env.require(Capability::SyntheticAttribute)?;
    with_field(env, class, id, |_, field| answer.set(field.flags & access::SYNTHETIC != 0))
}

pub extern "C" fn get_object_hash(env: &Environment, object: Handle, hash: Out<i32>) -> Status {
    in_vm(env, |t| hash.set(t.identity_hash(object.get(t).ok_or(Error::INVALID_OBJECT)?)))
}

pub extern "C" fn get_object_size(env: &Environment, object: Handle, size: Out<i64>) -> Status {
    in_vm(env, |t| size.set(object.get(t).ok_or(Error::INVALID_OBJECT)?.size() as i64))
}
