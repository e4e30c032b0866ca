//! Questions about methods.

use std::ffi::c_char;

use grimsey_bytecode::access;
use grimsey_runtime::{Handle, Method, StableId, Thread};

use crate::environment::{Capability, Environment};
use crate::error::{Error, Status};
use crate::ffi::{Out, in_vm};

/// The flags that a method of a class file can have.
const MODIFIERS: u16 = 0x1dff;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Line {
    location: i64,
    line: i32,
}

/// The method's class stays loaded until `work` returns, since nothing here collects.
fn with_method(env: &Environment, id: usize, work: impl FnOnce(&Thread, &'static Method) -> Status) -> Status {
    in_vm(env, |t| {
        let method = StableId::find(id);
        work(t, method.filter(|method| !method.holder.handle().is_null()).ok_or(Error::INVALID_METHODID)?)
    })
}

pub extern "C" fn get_name(
    env: &Environment,
    id: usize,
    name: Out<*mut c_char>,
    descriptor: Out<*mut c_char>,
    generic: Out<*mut c_char>,
) -> Status {
    with_method(env, id, |_, method| {
        let details = method.class.source().and_then(|source| source.method_details(method.index as usize).ok());
        name.offer_text(Some(method.name))?;
        descriptor.offer_text(Some(method.descriptor))?;
        generic.offer_text(details.and_then(|details| details.signature).as_deref())
    })
}

pub extern "C" fn get_declaring_class(env: &Environment, id: usize, class: Out<Handle>) -> Status {
    with_method(env, id, |t, method| class.set(t.handle(method.class.object(t))))
}

pub extern "C" fn get_modifiers(env: &Environment, id: usize, modifiers: Out<i32>) -> Status {
    with_method(env, id, |_, method| modifiers.set((method.flags & MODIFIERS).into()))
}

pub extern "C" fn get_arguments_size(env: &Environment, id: usize, slots: Out<i32>) -> Status {
    with_method(env, id, |_, method| match method.is_native() {
        true => Err(Error::NATIVE_METHOD),
        false => slots.set(method.argument_kinds().map(|kind| if kind.size() == 8 { 2 } else { 1 }).sum()),
    })
}

pub extern "C" fn get_line_number_table(
    env: &Environment,
    id: usize,
    count: Out<i32>,
    table: Out<*mut Line>,
) -> Status {
    env.require(Capability::LineNumbers)?;
    with_method(env, id, |_, method| {
        if method.is_native() {
            return Err(Error::NATIVE_METHOD);
        }
        let lines = method.class.source().and_then(|source| source.lines(method.index as usize));
        let lines = lines.filter(|lines| !lines.is_empty()).ok_or(Error::ABSENT_INFORMATION)?;
        let lines: Vec<_> =
            lines.into_iter().map(|(pc, line)| Line { location: pc.into(), line: line as i32 }).collect();
        table.set_all(count, &lines)
    })
}

/// Both are -1 for an abstract method.
pub extern "C" fn get_location(env: &Environment, id: usize, first: Out<i64>, last: Out<i64>) -> Status {
    with_method(env, id, |_, method| {
        if method.is_native() {
            return Err(Error::NATIVE_METHOD);
        }
        let length = method.class.source().and_then(|source| source.code_length(method.index as usize));
        first.set(length.map_or(-1, |_| 0))?;
        last.set(length.map_or(0, i64::from) - 1)
    })
}

pub extern "C" fn is_native(env: &Environment, id: usize, answer: Out<bool>) -> Status {
    with_method(env, id, |_, method| answer.set(method.is_native()))
}

pub extern "C" fn is_synthetic(env: &Environment, id: usize, answer: Out<bool>) -> Status {
    env.require(Capability::SyntheticAttribute)?;
    with_method(env, id, |_, method| answer.set(method.flags & access::SYNTHETIC != 0))
}

/// A method keeps its id when it is redefined, and old frames name that too.
pub extern "C" fn is_obsolete(env: &Environment, id: usize, answer: Out<bool>) -> Status {
    with_method(env, id, |_, _| answer.set(false))
}
