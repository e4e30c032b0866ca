//! Memory, clocks, properties and what else is of the VM as a whole.

use std::ffi::{c_char, c_void};

use grimsey_bytecode::mutf8;
use grimsey_jdk::bind::clock::monotonic_nanos;
use grimsey_jdk::bind::container::processors;
use grimsey_jdk::bind::jdk;
use grimsey_jni::Text;
use grimsey_runtime::gc;

use crate::environment::{Environment, Phase, own_version};
use crate::error::{self, Error, Status};
use crate::ffi::{self, Out, in_live_vm, text_out};

/// A location is a pc: an index into a class file's code, or in DEX a count of code units.
const BYTECODE_INDEX: u32 = 1;

pub extern "C" fn allocate(_: &Environment, size: i64, memory: Out<*mut u8>) -> Status {
    memory.set(ffi::allocate(size.try_into().map_err(|_| Error::ILLEGAL_ARGUMENT)?)?)
}

pub extern "C" fn deallocate(_: &Environment, memory: *mut c_void) -> Status {
    // SAFETY: it is null, or one of these functions has given it.
    unsafe { libc::free(memory) };
    Ok(())
}

pub extern "C" fn get_version(_: &Environment, version: Out<i32>) -> Status {
    version.set(own_version())
}

pub extern "C" fn get_error_name(_: &Environment, code: u32, name: Out<*mut c_char>) -> Status {
    name.set_text(error::name_of(code).ok_or(Error::ILLEGAL_ARGUMENT)?.as_bytes())
}

pub extern "C" fn get_location_format(_: &Environment, format: Out<u32>) -> Status {
    format.set(BYTECODE_INDEX)
}

pub extern "C" fn get_time(_: &Environment, nanos: Out<i64>) -> Status {
    nanos.set(monotonic_nanos())
}

#[repr(C)]
pub struct TimerInfo {
    max_value: i64,
    may_skip: [bool; 2],
    kind: u32,
    reserved: [i64; 2],
}

pub const CPU_TIMER: u32 = 31;
pub const ELAPSED_TIMER: u32 = 32;

pub extern "C" fn get_timer_info<const KIND: u32>(_: &Environment, info: Out<TimerInfo>) -> Status {
    info.set(TimerInfo { max_value: -1, may_skip: [false; 2], kind: KIND, reserved: [0; 2] })
}

pub extern "C" fn get_processors(_: &Environment, count: Out<i32>) -> Status {
    count.set(processors())
}

/// There are no extension functions and no extension events.
pub extern "C" fn get_extensions(_: &Environment, count: Out<i32>, all: Out<*mut usize>) -> Status {
    all.set_all(count, &[])
}

pub extern "C" fn collect(env: &Environment) -> Status {
    in_live_vm(env, |t| {
        gc::collect(t, gc::Collection::Major);
        Ok(())
    })
}

fn properties(env: &Environment) -> Result<impl DoubleEndedIterator<Item = [Vec<u8>; 2]>, Error> {
    env.check(&[Phase::OnLoad, Phase::Live])?;
    let all = grimsey_jdk::lang::properties::as_text(&jdk().config).into_iter();
    Ok(all.map(|(key, value)| [key, value].map(|part| mutf8::encode(&part).into_owned())))
}

pub extern "C" fn get_property_keys(env: &Environment, count: Out<i32>, keys: Out<*mut *mut c_char>) -> Status {
    keys.set_all(count, &properties(env)?.map(|[key, _]| text_out(&key)).collect::<Result<Vec<_>, _>>()?)
}

pub extern "C" fn get_property(env: &Environment, key: Text, value: Out<*mut c_char>) -> Status {
    let key = key.get().ok_or(Error::NULL_POINTER)?;
    value.set_text(&properties(env)?.rfind(|property| property[0] == key).ok_or(Error::NOT_AVAILABLE)?[1])
}
