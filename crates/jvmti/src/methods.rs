//! Questions about methods.

use std::ffi::c_char;

use grimsey_bytecode::{MethodCode, access};
use grimsey_runtime::{Handle, Location, Method, StableId, Thread};

use crate::capabilities::Capability;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{Out, in_vm, text_out};

/// The flags that a method of a class file can have.
const MODIFIERS: u16 = 0x1dff;
/// Set in the id that stands for whatever code a method had before it was redefined. A method's own id is even.
const OBSOLETE: usize = 1;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Line {
    location: i64,
    line: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Variable {
    start: i64,
    length: i32,
    name: *mut c_char,
    descriptor: *mut c_char,
    signature: *mut c_char,
    slot: i32,
}

/// `jvmtiFrameInfo`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Place {
    pub method: usize,
    /// -1 in a native method.
    pub pc: i64,
}

impl From<Location> for Place {
    fn from(Location { activation: at, is_obsolete }: Location) -> Place {
        // Rust stands in for a few methods that have bytecode.
        let pc = at.pc.map_or(if at.method.is_native() { -1 } else { 0 }, i64::from);
        Place {
            method: StableId::of(at.method.declaration()).bits() as usize | if is_obsolete { OBSOLETE } else { 0 },
            pc,
        }
    }
}

pub fn find(id: usize) -> Result<&'static Method, Error> {
    StableId::find(id & !OBSOLETE).filter(|method| !method.holder.handle().is_null()).ok_or(Error::INVALID_METHODID)
}

/// The method's class stays loaded until `work` returns, since nothing here collects.
fn with_method(env: &Environment, id: usize, work: impl FnOnce(&Thread, &'static Method) -> Status) -> Status {
    in_vm(env, |t| work(t, find(id)?))
}

/// An abstract method has empty code.
fn with_code(env: &Environment, id: usize, work: impl FnOnce(MethodCode) -> Status) -> Status {
    with_method(env, id, |_, method| {
        if method.is_native() {
            return Err(Error::NATIVE_METHOD);
        }
        let code = method.class.source().and_then(|source| source.code(method.index as usize));
        work(code.filter(|_| id & OBSOLETE == 0).unwrap_or_default())
    })
}

pub extern "C" fn get_slot_count(env: &Environment, id: usize, count: Out<i32>) -> Status {
    with_code(env, id, |code| count.set(code.slots.into()))
}

pub extern "C" fn get_bytecodes(env: &Environment, id: usize, length: Out<i32>, bytes: Out<*mut u8>) -> Status {
    env.require(Capability::Bytecodes)?;
    with_code(env, id, |code| bytes.set_all(length, code.bytes))
}

pub extern "C" fn get_variables(env: &Environment, id: usize, count: Out<i32>, table: Out<*mut Variable>) -> Status {
    env.require(Capability::Locals)?;
    with_code(env, id, |code| {
        let variables = code.variables.ok_or(Error::ABSENT_INFORMATION)?.into_iter().map(|variable| {
            Ok(Variable {
                start: variable.pcs.start.into(),
                length: variable.pcs.len() as i32,
                name: text_out(variable.name)?,
                descriptor: text_out(variable.descriptor)?,
                signature: variable.signature.map_or(Ok(std::ptr::null_mut()), text_out)?,
                slot: variable.slot.into(),
            })
        });
        table.set_all(count, &variables.collect::<Result<Vec<_>, Error>>()?)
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
        let lines = lines.filter(|lines| !lines.is_empty() && id & OBSOLETE == 0).ok_or(Error::ABSENT_INFORMATION)?;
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
        // Bytecode that stands for the JDK's own may be longer.
        let length = length.max(method.last_pc().map(|pc| pc + 1));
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

pub extern "C" fn is_obsolete(env: &Environment, id: usize, answer: Out<bool>) -> Status {
    with_method(env, id, |_, _| answer.set(id & OBSOLETE != 0))
}
