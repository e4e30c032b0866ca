//! What JNI needs from the rest of the crate and cannot have yet.

use grimsey_runtime::{Class, Definition, Field, Handle, Method, Result, Thread, errors};

fn refuse<T>(t: &mut Thread, name: &str) -> Result<T> {
    Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("grimsey does not implement JNI's {name}")))
}

pub fn attach_current(_: Option<&str>, _: Handle, _: bool) -> Option<Thread> {
    None
}

pub fn exit_current(t: Thread) {
    t.detach();
}

pub fn define_class_file(t: &mut Thread, _: Option<&[u8]>, _: Vec<u8>, _: Definition) -> Result<&'static Class> {
    refuse(t, "DefineClass")
}

pub fn method_of(t: &mut Thread, _: Handle) -> Result<&'static Method> {
    refuse(t, "FromReflectedMethod")
}

pub fn field_of(t: &mut Thread, _: Handle) -> Result<&'static Field> {
    refuse(t, "FromReflectedField")
}

pub fn method_object(t: &mut Thread, _: &'static Method) -> Result<Handle> {
    refuse(t, "ToReflectedMethod")
}

pub fn field_object(t: &mut Thread, _: &'static Field) -> Result<Handle> {
    refuse(t, "ToReflectedField")
}
