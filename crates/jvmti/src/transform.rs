//! Agents that change classes: as they are loaded, and later.

use std::borrow::Cow;
use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_bytecode::classfile::Version;
use grimsey_jdk::bind::{ClassFile, Transformed, jdk};
use grimsey_jdk::lang::agents;
use grimsey_jdk::release::release;
use grimsey_jni::call_out;
use grimsey_runtime::known::CLASS_DOMAIN;
use grimsey_runtime::redefine::{self, Refusal};
use grimsey_runtime::{Class, Handle, Mismatch, Thread};

use crate::capabilities::Capability;
use crate::classes::class_of;
use crate::environment::{Environment, Phase, listeners};
use crate::error::{Error, Status};
use crate::events::Event;
use crate::ffi::{in_live_vm, items, quietly};

/// Whether some environment has ever enabled the event.
static HAS_LISTENER: AtomicBool = AtomicBool::new(false);

pub fn note_listener() {
    HAS_LISTENER.store(true, Relaxed);
}

#[inline]
pub fn is_wanted() -> bool {
    HAS_LISTENER.load(Relaxed) && (Phase::Live.is_now() || Phase::Start.is_now())
}

type Hook = unsafe extern "C" fn(
    &Environment,
    Option<Thread>,
    /* the class that is redefined */ Handle,
    /* its loader */ Handle,
    /* its name */ *const c_char,
    /* its protection domain */ Handle,
    i32,
    *const u8,
    &mut i32,
    &mut *mut u8,
);

/// Passes a file through the environments that can retransform, or through those that cannot.
fn pass<'b>(
    t: &mut Thread,
    file: ClassFile,
    class: Handle,
    mut bytes: Cow<'b, [u8]>,
    can_retransform: bool,
) -> Cow<'b, [u8]> {
    let name = file.name.and_then(|name| CString::new(name).ok());
    let mut listeners = listeners(Event::ClassFileLoadHook, Some(t.state()));
    listeners.retain(|(environment, _)| environment.require(Capability::Retransform).is_ok() == can_retransform);
    for (environment, callback) in listeners {
        let (mut length, mut changed) = (0, std::ptr::null_mut());
        t.scope(|t| {
            let [class, loader, domain] = [class, file.loader.handle(), file.domain].map(|it| t.handle(it.get(t)));
            let name = name.as_ref().map_or(std::ptr::null(), |name| name.as_ptr());
            // SAFETY: the agent has given this function for this event.
            call_out(t, |jni| unsafe {
                let (hook, size) = (std::mem::transmute::<usize, Hook>(callback), bytes.len() as i32);
                hook(environment, jni, class, loader, name, domain, size, bytes.as_ptr(), &mut length, &mut changed)
            });
        });
        if let Ok(new) = items(changed, length)
            && !changed.is_null()
            && *new != *bytes
        {
            bytes = Cow::Owned(new.to_vec());
        }
        // SAFETY: it is null, or the agent has had it from `Allocate`.
        unsafe { libc::free(changed.cast()) };
    }
    bytes
}

/// What the environments that can retransform make of `base`.
fn finish(t: &mut Thread, file: ClassFile, class: Handle, base: Cow<[u8]>) -> Transformed {
    match pass(t, file, class, Cow::Borrowed(&base), true) {
        Cow::Owned(bytes) => Transformed { bytes, base: Some(base.into_owned()) },
        Cow::Borrowed(_) => Transformed { bytes: base.into_owned(), base: None },
    }
}

pub fn at_load(t: &mut Thread, file: ClassFile) -> Option<Transformed> {
    let base = pass(t, file, Handle::NULL, Cow::Borrowed(file.bytes), false);
    Some(finish(t, file, Handle::NULL, base)).filter(|it| it.base.is_some() || it.bytes != file.bytes)
}

/// `jvmtiClassDefinition`.
#[repr(C)]
pub struct Definition {
    class: Handle,
    length: i32,
    bytes: *const u8,
}

pub extern "C" fn redefine_classes(env: &Environment, count: i32, definitions: *const Definition) -> Status {
    env.require(Capability::Redefine)?;
    let definitions = items(definitions, count)?;
    in_live_vm(env, |t| {
        let classes = modifiable(t, definitions.iter().map(|definition| definition.class))?;
        let mut files = Vec::new();
        for (&class, definition) in classes.iter().zip(definitions) {
            let file = file_of(t, class, items(definition.bytes, definition.length)?);
            let base = pass(t, file, class.handle(), Cow::Borrowed(file.bytes), false);
            files.push(finish(t, file, class.handle(), base));
        }
        replace(t, &classes, files)
    })
}

pub extern "C" fn retransform_classes(env: &Environment, count: i32, classes: *const Handle) -> Status {
    env.require(Capability::Retransform)?;
    let classes = items(classes, count)?;
    in_live_vm(env, |t| {
        let classes = modifiable(t, classes.iter().copied())?;
        let mut files = Vec::new();
        for &class in &classes {
            let base = agents::base_file(class).ok_or(Error::UNMODIFIABLE_CLASS)?;
            files.push(finish(t, file_of(t, class, &base), class.handle(), Cow::Borrowed(&base)));
        }
        replace(t, &classes, files)
    })
}

fn modifiable(t: &mut Thread, classes: impl Iterator<Item = Handle>) -> Result<Vec<&'static Class>, Error> {
    let check = |class: &'static Class| class.is_modifiable().then_some(class).ok_or(Error::UNMODIFIABLE_CLASS);
    classes.map(|class| class_of(t, class).and_then(check)).collect()
}

fn file_of<'b>(t: &Thread, class: &'static Class, bytes: &'b [u8]) -> ClassFile<'b> {
    ClassFile { name: Some(class.name), bytes, loader: class.loader, domain: CLASS_DOMAIN.get(t, class.handle()) }
}

fn replace(t: &mut Thread, classes: &[&'static Class], files: Vec<Transformed>) -> Status {
    let (newest, allows_preview) = (release().class_version, jdk().config.behavior.allows_preview);
    if files.iter().filter_map(|file| Version::of(&file.bytes)).any(|it| !it.is_accepted(newest, allows_preview)) {
        return Err(Error::UNSUPPORTED_VERSION);
    }
    let pairs: Vec<(&'static Class, &[u8])> = classes.iter().copied().zip(files.iter().map(|it| &*it.bytes)).collect();
    for &(class, bytes) in &pairs {
        if class.source().is_some_and(|source| source.file() != bytes) {
            quietly(t, |t| agents::note_transformed(t, class))?;
        }
    }
    redefine::redefine(t, &pairs).map_err(code_of)?;
    for (class, file) in classes.iter().zip(files) {
        agents::set_base_file(class, file.base);
    }
    Ok(())
}

fn code_of(refusal: Refusal) -> Error {
    match refusal {
        Refusal::Unmodifiable => Error::UNMODIFIABLE_CLASS,
        Refusal::Bytecode(grimsey_bytecode::Error::Verify { .. }) => Error::FAILS_VERIFICATION,
        Refusal::Bytecode(grimsey_bytecode::Error::Version { .. }) => Error::UNSUPPORTED_VERSION,
        Refusal::Bytecode(_) => Error::INVALID_CLASS_FORMAT,
        Refusal::Mismatch(Mismatch::Name) => Error::NAMES_DONT_MATCH,
        Refusal::Mismatch(Mismatch::Hierarchy) => Error::UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
        Refusal::Mismatch(Mismatch::Modifiers) => Error::UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
        Refusal::Mismatch(Mismatch::Attribute) => Error::UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
        Refusal::Mismatch(Mismatch::Fields) => Error::UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
        Refusal::Mismatch(Mismatch::MethodAdded) => Error::UNSUPPORTED_REDEFINITION_METHOD_ADDED,
        Refusal::Mismatch(Mismatch::MethodDeleted) => Error::UNSUPPORTED_REDEFINITION_METHOD_DELETED,
        Refusal::Mismatch(Mismatch::MethodModifiers) => Error::UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
    }
}
