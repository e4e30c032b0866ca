//! Questions about threads and their stacks, and agents' own threads.

use std::ffi::c_char;

use grimsey_bytecode::mutf8;
use grimsey_jdk::lang::threads::{
    CLASS as THREAD, has_continuation, is_daemon, is_virtual, live, start_with, state_of,
};
use grimsey_jdk::lang::virtual_threads;
use grimsey_jdk::release::common::threads::THREAD_CONTEXT_LOADER;
use grimsey_jdk::release::release;
use grimsey_jni::call_out;
use grimsey_runtime::Status::{Blocked, Parked, Runnable, Terminated, TimedParked};
use grimsey_runtime::known::{THREAD_INTERRUPTED, THREAD_NAME};
use grimsey_runtime::{CallStack, Handle, KnownMethod, Thread, ThreadState};

use crate::capabilities::Capability;
use crate::environment::{Environment, Phase};
use crate::error::{Error, Status};
use crate::events;
use crate::ffi::{Out, allocate, in_live_vm, in_vm, quietly, text_out};
use crate::methods::Place;

const SUSPENDED: i32 = 0x10_0000;
const INTERRUPTED: i32 = 0x20_0000;
const IN_NATIVE: i32 = 0x40_0000;
const ALIVE: i32 = 1;

// A virtual thread has no fields for these.
static GET_STATE: KnownMethod = KnownMethod::new("java/lang/Thread", "getState", "()Ljava/lang/Thread$State;");
static ORDINAL: KnownMethod = KnownMethod::new("java/lang/Enum", "ordinal", "()I");
static GET_PRIORITY: KnownMethod = KnownMethod::new("java/lang/Thread", "getPriority", "()I");
static GET_GROUP: KnownMethod = KnownMethod::new("java/lang/Thread", "getThreadGroup", "()Ljava/lang/ThreadGroup;");

#[repr(C)]
pub struct Info {
    name: *mut c_char,
    priority: i32,
    is_daemon: bool,
    group: Handle,
    context_loader: Handle,
}

#[repr(C)]
pub struct Stack {
    thread: Handle,
    state: i32,
    frames: *mut Place,
    depth: i32,
}

/// Null stands for the calling thread.
pub fn checked(t: &mut Thread, thread: Handle) -> Result<Handle, Error> {
    let thread = if thread.address() == 0 { t.current() } else { thread };
    let is_thread = !thread.is_null() && quietly(t, |t| THREAD.is_instance(t, thread))?;
    is_thread.then_some(thread).ok_or(Error::INVALID_THREAD)
}

pub fn living(t: &mut Thread, thread: Handle) -> Result<&'static ThreadState, Error> {
    let thread = checked(t, thread)?;
    match has_continuation(t, thread) {
        // What is kept for an OS thread is its carrier's.
        true if thread.get(t) == t.current().get(t) => Ok(t.state()),
        true => Err(Error::UNSUPPORTED_OPERATION),
        false => state_of(t, thread).ok_or(Error::THREAD_NOT_ALIVE),
    }
}

/// `None` unless the thread is a virtual one with a continuation.
fn virtual_state(t: &mut Thread, thread: Handle) -> Result<Option<i32>, Error> {
    // In the order of `Thread.State`.
    const STATES: [i32; 6] = [0, Runnable as i32, Blocked as i32, Parked as i32, TimedParked as i32, Terminated as i32];
    if !has_continuation(t, thread) {
        return Ok(None);
    }
    let ordinal = quietly(t, |t| GET_STATE.call(t, &[thread.into()]).and_then(|state| ORDINAL.call(t, &[state])))?;
    let status = STATES[ordinal.int() as usize];
    let is_interrupted = THREAD_INTERRUPTED.get(t, thread) != 0 && status & ALIVE != 0;
    Ok(Some(status | (i32::from(is_interrupted) * INTERRUPTED)))
}

/// The world must be stopped.
fn call_stack(t: &Thread, thread: Handle) -> Option<CallStack<'_>> {
    match has_continuation(t, thread) {
        true => virtual_threads::call_stack(t, thread),
        false => state_of(t, thread).map(ThreadState::carrier_stack),
    }
}

/// Unless the thread is the caller, the world is stopped.
fn state(t: &Thread, thread: Handle) -> i32 {
    let status = release().threads.status.get(t, thread);
    let is_in_native = status == Runnable as i32 && state_of(t, thread).is_some_and(ThreadState::is_in_native_code);
    let is_interrupted = THREAD_INTERRUPTED.get(t, thread) != 0 && state_of(t, thread).is_some();
    let is_suspended = state_of(t, thread).is_some_and(ThreadState::is_suspended);
    status
        | (i32::from(is_interrupted) * INTERRUPTED)
        | (i32::from(is_in_native) * IN_NATIVE)
        | (i32::from(is_suspended) * SUSPENDED)
}

/// Whether the calling thread has been interrupted. It is no longer, afterwards.
pub fn take_interrupt(env: &Environment) -> bool {
    let take = |t: &mut Thread| {
        let thread = t.object();
        if thread.is_null() || THREAD_INTERRUPTED.get(t, thread) == 0 {
            return Err(Error::NOT_FOUND);
        }
        THREAD_INTERRUPTED.set(t, thread, 0);
        Ok(())
    };
    in_vm(env, take).is_ok()
}

fn frames_of(stack: CallStack<'_>) -> impl Iterator<Item = Place> {
    stack.locations().map(Place::from)
}

fn stack(t: &mut Thread, thread: Handle) -> Result<Vec<Place>, Error> {
    let thread = checked(t, thread)?;
    if thread.get(t) == t.current().get(t) {
        return Ok(frames_of(t.call_stack()).collect());
    }
    if virtual_state(t, thread)?.is_some_and(|state| state & ALIVE == 0) {
        return Err(Error::THREAD_NOT_ALIVE);
    }
    t.stop_the_world(|t, _| {
        call_stack(t, thread).map(|stack| frames_of(stack).collect()).ok_or(Error::THREAD_NOT_ALIVE)
    })
}

/// The platform threads, but for the one that posts events, which no debugger may suspend.
pub fn listed(t: &Thread) -> Vec<Handle> {
    let is_listed = |&thread: &Handle| !is_virtual(t, thread) && !state_of(t, thread).is_none_or(events::is_poster);
    live(t).into_iter().filter(is_listed).collect()
}

pub extern "C" fn get_all(env: &Environment, count: Out<i32>, threads: Out<*mut Handle>) -> Status {
    in_live_vm(env, |t| threads.set_all(count, &listed(t)))
}

pub extern "C" fn get_current(env: &Environment, thread: Out<Handle>) -> Status {
    in_vm(env, |t| thread.set(t.handle(t.current().get(t))))
}

pub extern "C" fn get_state(env: &Environment, thread: Handle, result: Out<i32>) -> Status {
    in_live_vm(env, |t| {
        let thread = checked(t, thread)?;
        if let Some(state) = virtual_state(t, thread)? {
            return result.set(state);
        }
        let is_own = thread.get(t) == t.object().get(t);
        result.set(if is_own { state(t, thread) } else { t.stop_the_world(|t, _| state(t, thread)) })
    })
}

pub extern "C" fn get_info(env: &Environment, thread: Handle, info: Out<Info>) -> Status {
    in_live_vm(env, |t| {
        let thread = checked(t, thread)?;
        let name = THREAD_NAME.of(thread.obj(t)).map(|name| name.string_lossy()).unwrap_or_default();
        let (priority, group) = if is_virtual(t, thread) {
            let ask = |t: &mut Thread, getter: &KnownMethod| quietly(t, |t| getter.call(t, &[thread.into()]));
            (ask(t, &GET_PRIORITY)?.int(), ask(t, &GET_GROUP)?.handle())
        } else {
            (release().threads.priority.get(t, thread), t.handle(release().threads.group.of(thread.obj(t))))
        };
        info.set(Info {
            name: text_out(&mutf8::encode(&name))?,
            priority,
            is_daemon: is_daemon(t, thread) || is_virtual(t, thread),
            group,
            context_loader: THREAD_CONTEXT_LOADER.get(t, thread),
        })
    })
}

pub extern "C" fn get_frame_count(env: &Environment, thread: Handle, count: Out<i32>) -> Status {
    in_live_vm(env, |t| count.set(stack(t, thread)?.len() as i32))
}

pub extern "C" fn get_frame_location(
    env: &Environment,
    thread: Handle,
    depth: i32,
    method: Out<usize>,
    pc: Out<i64>,
) -> Status {
    in_live_vm(env, |t| {
        let depth = usize::try_from(depth).map_err(|_| Error::ILLEGAL_ARGUMENT)?;
        let frame = *stack(t, thread)?.get(depth).ok_or(Error::NO_MORE_FRAMES)?;
        method.set(frame.method).and(pc.set(frame.pc))
    })
}

/// A negative `start` counts from the bottom.
pub extern "C" fn get_stack_trace(
    env: &Environment,
    thread: Handle,
    start: i32,
    room: i32,
    buffer: *mut Place,
    count: Out<i32>,
) -> Status {
    in_live_vm(env, |t| {
        let (room, frames) = (usize::try_from(room).map_err(|_| Error::ILLEGAL_ARGUMENT)?, stack(t, thread)?);
        if buffer.is_null() {
            return Err(Error::NULL_POINTER);
        }
        let first = usize::try_from(if start < 0 { frames.len() as i32 + start } else { start }).ok();
        let first = first.filter(|&first| first < frames.len() || start == 0).ok_or(Error::ILLEGAL_ARGUMENT)?;
        let wanted = &frames[first..frames.len().min(first + room)];
        // SAFETY: C has given room for so many.
        unsafe { buffer.copy_from_nonoverlapping(wanted.as_ptr(), wanted.len()) };
        count.set(wanted.len() as i32)
    })
}

/// Of the given threads, or else of all. In one piece of memory, so that the agent frees it at once.
fn stacks(t: &mut Thread, threads: Option<Vec<Handle>>, depth: i32) -> Result<(*mut Stack, i32), Error> {
    let depth = usize::try_from(depth).map_err(|_| Error::ILLEGAL_ARGUMENT)?;
    let given = threads.iter().flatten();
    let virtual_states = given.map(|&thread| virtual_state(t, thread)).collect::<Result<Vec<_>, _>>()?;
    let (threads, traces): (Vec<Handle>, Vec<(i32, Vec<Place>)>) = t.stop_the_world(|t, _| {
        let threads = threads.unwrap_or_else(|| listed(t));
        let frames = |thread| call_stack(t, thread).into_iter().flat_map(frames_of).take(depth).collect();
        let state =
            |index: usize, thread| virtual_states.get(index).copied().flatten().unwrap_or_else(|| state(t, thread));
        threads.iter().zip(0usize..).map(|(&thread, index)| (thread, (state(index, thread), frames(thread)))).unzip()
    });
    let size: usize = traces.iter().map(|trace| size_of::<Stack>() + size_of_val(&trace.1[..])).sum();
    let all = allocate(size)?.cast::<Stack>();
    let mut frames = all.wrapping_add(traces.len()).cast::<Place>();
    for (index, (&thread, (state, trace))) in threads.iter().zip(traces).enumerate() {
        // SAFETY: there is room for each stack, and after them for each frame.
        unsafe {
            all.add(index).write(Stack { thread, state, frames, depth: trace.len() as i32 });
            frames.copy_from_nonoverlapping(trace.as_ptr(), trace.len());
            frames = frames.add(trace.len());
        }
    }
    Ok((all, threads.len() as i32))
}

pub extern "C" fn get_all_stack_traces(env: &Environment, depth: i32, all: Out<*mut Stack>, count: Out<i32>) -> Status {
    in_live_vm(env, |t| {
        let (stacks, length) = stacks(t, None, depth)?;
        count.set(length).and_then(|()| all.set(stacks))
    })
}

pub extern "C" fn get_stack_traces(
    env: &Environment,
    count: i32,
    threads: *const Handle,
    depth: i32,
    all: Out<*mut Stack>,
) -> Status {
    in_live_vm(env, |t| {
        let count = usize::try_from(count).map_err(|_| Error::ILLEGAL_ARGUMENT)?;
        // SAFETY: C says how many there are.
        let threads = (!threads.is_null()).then(|| unsafe { std::slice::from_raw_parts(threads, count) });
        let threads = threads.ok_or(Error::NULL_POINTER)?.iter();
        let threads =
            threads.map(|&thread| if thread.address() == 0 { Err(Error::INVALID_THREAD) } else { checked(t, thread) });
        let threads: Vec<Handle> = threads.collect::<Result<_, _>>()?;
        all.set(stacks(t, Some(threads), depth)?.0)
    })
}

pub extern "C" fn get_cpu_time(env: &Environment, thread: Handle, nanos: Out<i64>) -> Status {
    env.require(Capability::ThreadCpuTime)?;
    in_live_vm(env, |t| nanos.set(living(t, thread)?.cpu_time(false).ok_or(Error::THREAD_NOT_ALIVE)?.as_nanos() as i64))
}

pub extern "C" fn get_own_cpu_time(env: &Environment, nanos: Out<i64>) -> Status {
    env.check(&[Phase::Start, Phase::Live]).and(env.require(Capability::CurrentThreadCpuTime))?;
    let time = Thread::current_state().and_then(|state| state.cpu_time(false));
    nanos.set(time.ok_or(Error::UNATTACHED_THREAD)?.as_nanos() as i64)
}

type Work = unsafe extern "C" fn(&Environment, Option<Thread>, usize);

pub extern "C" fn run_agent_thread(
    env: &'static Environment,
    thread: Handle,
    work: Option<Work>,
    argument: usize,
    priority: i32,
) -> Status {
    in_live_vm(env, |t| {
        let (thread, work) = (checked(t, thread)?, work.ok_or(Error::NULL_POINTER)?);
        if is_virtual(t, thread) {
            return Err(Error::UNSUPPORTED_OPERATION);
        }
        if release().threads.status.get(t, thread) != 0 {
            return Err(Error::INVALID_THREAD);
        }
        if !(1..=10).contains(&priority) {
            return Err(Error::INVALID_PRIORITY);
        }
        release().threads.priority.set(t, thread, priority);
        release().threads.daemon.set(t, thread, 1);
        // SAFETY: the agent has given this function for this purpose.
        let run = move |t: &mut Thread| call_out(t, |jni| unsafe { work(env, jni, argument) });
        quietly(t, |t| start_with(t, thread, run)).map_err(|_| Error::OUT_OF_MEMORY)
    })
}
