//! The events about compiled code, with the records of `jvmticmlr.h`, and their replay.

use std::ffi::c_char;

use grimsey_jni::call_out;
use grimsey_runtime::code::{CodeView, FreedCode, Location};
use grimsey_runtime::{Thread, stub_addresses, vm};

use crate::capabilities::Capability;
use crate::environment::{Environment, Phase};
use crate::error::{Error, Status};
use crate::events::Event;
use crate::ffi::in_vm;

const INLINE_INFO: u32 = 2;

#[repr(C)]
struct InlineRecord {
    kind: u32,
    version: [i32; 2],
    next: usize,
    count: i32,
    stacks: *const Stack,
}

#[repr(C)]
struct Stack {
    address: usize,
    depth: i32,
    methods: *const usize,
    pcs: *const i32,
}

#[repr(C)]
struct MapEntry {
    address: usize,
    location: i64,
}

type OnLoad = unsafe extern "C" fn(&Environment, usize, i32, usize, i32, *const MapEntry, &InlineRecord);
type OnUnload = unsafe extern "C" fn(&Environment, usize, usize);
type OnGenerated = unsafe extern "C" fn(&Environment, *const c_char, usize, i32);

pub fn post_load(t: &mut Thread, environment: &Environment, callback: usize, view: &CodeView) {
    let split = |at: &Location| (at.method.bits() as usize, at.pc as i32);
    let frames: Vec<(Vec<usize>, Vec<i32>)> = view.locations.iter().map(|it| it.1.iter().map(split).unzip()).collect();
    let (stacks, map): (Vec<_>, Vec<_>) = (view.locations.iter().zip(&frames))
        .map(|(&(address, _), (methods, pcs))| {
            let stack = Stack { address, depth: pcs.len() as i32, methods: methods.as_ptr(), pcs: pcs.as_ptr() };
            (stack, MapEntry { address, location: pcs.last().map_or(0, |&outermost| outermost.into()) })
        })
        .unzip();
    let record =
        InlineRecord { kind: INLINE_INFO, version: [1, 0], next: 0, count: map.len() as i32, stacks: stacks.as_ptr() };
    let (method, start, size) = (view.method.bits() as usize, view.addresses.start, view.addresses.len() as i32);
    // SAFETY: the agent has given this function for this event, and all that it is shown outlasts the call.
    call_out(t, |_| unsafe {
        std::mem::transmute::<usize, OnLoad>(callback)(
            environment,
            method,
            size,
            start,
            record.count,
            map.as_ptr(),
            &record,
        )
    });
}

pub fn post_unload(t: &mut Thread, environment: &Environment, callback: usize, remains: &FreedCode) {
    let method = remains.method.bits() as usize;
    // SAFETY: the agent has given this function for this event.
    call_out(t, |_| unsafe { std::mem::transmute::<usize, OnUnload>(callback)(environment, method, remains.start) });
}

pub fn post_stubs(t: &mut Thread, environment: &Environment, callback: usize) {
    let (name, stubs) = (c"grimsey stubs".as_ptr(), stub_addresses());
    // SAFETY: the agent has given this function for this event.
    call_out(t, |_| unsafe {
        std::mem::transmute::<usize, OnGenerated>(callback)(environment, name, stubs.start, stubs.len() as i32)
    });
}

/// Posts from a snapshot, and holds no lock meanwhile, so the callback may do anything.
pub extern "C" fn generate_events(env: &Environment, event: u32) -> Status {
    env.check(&[Phase::Live])?;
    let callback = |event| env.callback(event, None);
    in_vm(env, |t| {
        if event == Event::DynamicCodeGenerated as u32 {
            if let Some(callback) = callback(Event::DynamicCodeGenerated) {
                post_stubs(t, env, callback);
            }
            return Ok(());
        }
        if event != Event::CompiledMethodLoad as u32 {
            return Err(Error::ILLEGAL_ARGUMENT);
        }
        env.require(Capability::CompiledMethodEvents)?;
        for view in vm().code.views() {
            if let Some(callback) = callback(Event::CompiledMethodLoad) {
                post_load(t, env, callback, &view);
            }
        }
        Ok(())
    })
}
