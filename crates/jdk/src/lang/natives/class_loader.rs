//! Finding and defining classes for `ClassLoader` and `Class.forName`.

#![expect(clippy::too_many_arguments, reason = "the JDK declares them")]

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Class, Definition, Handle, Loader, Result, Thread, errors};

use super::system;
use crate::bind::Unused;
use crate::bind::jdk;
use crate::lang::assertions;
use crate::lang::loading::{define_class_file, with_slashes};
use crate::release::common::loaders::DIRECTIVES;
use crate::release::common::loaders::DIRECTIVES_CLASS_ENABLED;
use crate::release::common::loaders::DIRECTIVES_CLASSES;
use crate::release::common::loaders::DIRECTIVES_DEFAULT;
use crate::release::common::loaders::DIRECTIVES_PACKAGE_ENABLED;
use crate::release::common::loaders::DIRECTIVES_PACKAGES;
use crate::release::common::system::BUFFER_ADDRESS;

/// The flags of `Lookup.defineClass`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG: i32 = 4;

pub fn find_boot_class(t: &mut Thread, name: Handle) -> Result<Option<&'static Class>> {
    internal_name(t, name).map_or(Ok(None), |name| Loader::boot().load(t, &name))
}

pub fn find_loaded_class(t: &mut Thread, this: Handle, name: Handle) -> Option<&'static Class> {
    Loader::of(t, this).loaded(&internal_name(t, name)?)
}

pub fn define_from_array(
    t: &mut Thread,
    loader: Handle,
    name: Handle,
    array: Handle,
    start: i32,
    length: i32,
    domain: Handle,
    source: Handle,
) -> Result<&'static Class> {
    let bytes = bytes_of(t, array, start, length)?;
    define(t, loader, name, bytes, domain, source)
}

pub fn define_from_buffer(
    t: &mut Thread,
    loader: Handle,
    name: Handle,
    buffer: Handle,
    start: i32,
    length: i32,
    domain: Handle,
    source: Handle,
) -> Result<&'static Class> {
    let address = BUFFER_ADDRESS.get(t, buffer) as usize + start as usize;
    // SAFETY: `ClassLoader` passes a direct buffer, with its position and the bytes that remain.
    let source_bytes = unsafe { std::slice::from_raw_parts(address as *const u8, length as usize) };
    let mut bytes = vec![0; source_bytes.len()];
    let copy = bytes.as_mut_ptr();
    // SAFETY: the vector has that length.
    super::memory::access(t, || unsafe { copy.copy_from(source_bytes.as_ptr(), source_bytes.len()) })?;
    define(t, loader, name, bytes, domain, source)
}

pub fn define_for_lookup(
    t: &mut Thread,
    loader: Handle,
    lookup: &'static Class,
    name: Handle,
    array: Handle,
    start: i32,
    length: i32,
    domain: Handle,
    initializes: bool,
    flags: i32,
    class_data: Handle,
) -> Result<&'static Class> {
    let bytes = bytes_of(t, array, start, length)?;
    let nest_host = if flags & NESTMATE != 0 { Some(lookup.nest_host(t)?) } else { None };
    let (origin, loader) = (lookup.java_name(), Loader::of(t, loader));
    let how = Definition {
        home: if flags & (HIDDEN | STRONG) == HIDDEN { Loader::new_home(t)? } else { loader },
        domain,
        class_data,
        hidden: flags & HIDDEN != 0,
        nest_host,
        ..Definition::new(loader, &origin)
    };
    let class = define_class_file(t, internal_name(t, name).as_deref(), bytes, how)?;
    class.verify(t)?;
    if initializes {
        class.initialize(t)?;
    }
    Ok(class)
}

pub fn has_assertions(class: &'static Class) -> bool {
    assertions::are_enabled(&jdk().config.assertions, class)
}

fn internal_name(t: &Thread, name: Handle) -> Option<Vec<u8>> {
    name.get(t).map(|name| with_slashes(name.string_mutf8()))
}

pub fn for_name(
    t: &mut Thread,
    name: Handle,
    initializes: bool,
    loader: Handle,
    _caller: Unused,
) -> Result<&'static Class> {
    let given = name.non_null(t)?.obj(t).string_mutf8();
    let is_valid = !given.contains(&b'/')
        && !given.is_empty()
        && (given.starts_with(b"[") || !given.iter().any(|byte| b";[".contains(byte)));
    let name = with_slashes(given);
    let class = match if is_valid { Loader::of(t, loader).load(t, &name) } else { Ok(None) } {
        // On ART, a class whose supertype is missing is itself not found.
        Err(_) if is_called_from_dex(t) => {
            let cause = t.catch(errors::NO_CLASS_DEF_FOUND)?;
            return Err(t.throw_caused(errors::CLASS_NOT_FOUND, Some(&grimsey_runtime::text::dotted(&name)), cause));
        }
        loaded => loaded?,
    };
    let class = class.ok_or_else(|| t.throw(errors::CLASS_NOT_FOUND, grimsey_runtime::text::display(&name)))?;
    if initializes {
        class.verify(t)?;
        class.initialize(t)?;
    }
    Ok(class)
}

fn is_called_from_dex(t: &Thread) -> bool {
    t.activations().map(|frame| frame.method.class).find(|class| !class.loader.is_boot()).is_some_and(Class::is_dex)
}

fn bytes_of(t: &mut Thread, array: Handle, start: i32, length: i32) -> Result<Vec<u8>> {
    let elements = array.non_null(t)?.obj(t).elements::<u8>();
    let bytes = elements.get(start as usize..).and_then(|rest| rest.get(..length as usize)).map(<[u8]>::to_vec);
    bytes.ok_or_else(|| t.throw_bare(errors::ARRAY_INDEX))
}

fn define(
    t: &mut Thread,
    loader: Handle,
    name: Handle,
    bytes: Vec<u8>,
    domain: Handle,
    source: Handle,
) -> Result<&'static Class> {
    let origin = source.get(t).map_or("__JVM_DefineClass__".into(), |source| source.string_lossy());
    define_class_file(
        t,
        internal_name(t, name).as_deref(),
        bytes,
        Definition { domain, ..Definition::new(Loader::of(t, loader), &origin) },
    )
}

pub fn directives(t: &mut Thread) -> Result<Handle> {
    let (assertions, directives) = (&jdk().config.assertions, DIRECTIVES.allocate(t)?);
    for (fields, entries) in [
        ([&DIRECTIVES_CLASSES, &DIRECTIVES_CLASS_ENABLED], &assertions.classes),
        ([&DIRECTIVES_PACKAGES, &DIRECTIVES_PACKAGE_ENABLED], &assertions.packages),
    ] {
        let (names, states): (Vec<String>, Vec<u8>) =
            entries.iter().map(|(name, is_enabled)| (name.clone(), u8::from(*is_enabled))).unzip();
        let (names, states) = (system::strings(t, &names)?, t.new_primitive_array(Kind::Boolean, &states)?);
        fields[0].set(t, directives, names);
        fields[1].set(t, directives, states);
    }
    DIRECTIVES_DEFAULT.set(t, directives, assertions.in_user_classes.into());
    Ok(directives)
}
