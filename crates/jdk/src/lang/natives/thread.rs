//! `java.lang.Thread`.

use std::sync::OnceLock;
use std::sync::atomic::AtomicI64;
use std::time::Duration;

use grimsey_runtime::{Activation, Handle, Result, Thread, ThreadState, errors, vm};

use super::{object, stack_trace};
use crate::lang::thread_dump::Stack;
use crate::lang::{threads, virtual_threads};
use crate::release::release;

pub fn current(t: &mut Thread) -> Handle {
    t.current()
}

pub fn is_alive(t: &mut Thread, this: Handle) -> bool {
    threads::state_of(t, this).is_some()
}

pub fn give_way(t: &mut Thread) {
    t.stopped(std::thread::yield_now);
}

pub fn sleep(t: &mut Thread, millis: i64) -> Result<()> {
    let time = object::timeout(t, millis)?;
    t.sleep(time)
}

pub fn sleep_nanos(t: &mut Thread, nanos: i64) -> Result<()> {
    let nanos =
        u64::try_from(nanos).map_err(|_| t.throw(errors::ILLEGAL_ARGUMENT, "nanosecond timeout value out of range"))?;
    t.sleep(Duration::from_nanos(nanos))
}

/// The JDK counts threads there, with `Unsafe`. The main thread has the id before `FIRST`.
pub fn address_of_next_id<const FIRST: i64>() -> i64 {
    static NEXT: OnceLock<AtomicI64> = OnceLock::new();
    NEXT.get_or_init(|| AtomicI64::new(FIRST)).as_ptr() as i64
}

pub fn interrupt(t: &mut Thread, this: Handle) {
    if let Some(state) = threads::state_of(t, this) {
        state.interrupt();
    }
}

pub fn holds_lock(t: &mut Thread, object: Handle) -> Result<bool> {
    let object = object.non_null(t)?;
    Ok(t.holds_lock(object))
}

pub fn stop(t: &mut Thread, this: Handle, exception: Handle) -> Result<()> {
    let exception = exception.non_null(t)?;
    if threads::state_of(t, this).is_none()
        && let Some(stillborn) = &release().threads.stillborn
    {
        stillborn.set(t, this, 1);
    }
    ask(t, this, |state| state.send_exception(exception))
}

pub fn suspend(t: &mut Thread, this: Handle) -> Result<()> {
    ask(t, this, ThreadState::suspend)
}

pub fn resume(t: &mut Thread, this: Handle) -> Result<()> {
    ask(t, this, ThreadState::resume)
}

/// Makes a request of a thread, if that is alive. It may be the calling thread.
fn ask(t: &mut Thread, thread: Handle, request: impl FnOnce(&ThreadState)) -> Result<()> {
    t.stop_the_world(|t, _| {
        if let Some(state) = threads::state_of(t, thread) {
            request(state);
        }
    });
    t.poll_and_throw()
}

pub fn array_of_live(t: &mut Thread) -> Result<Handle> {
    let (class, live) = (threads::CLASS.get(t)?, threads::live(t));
    t.new_array_from(class, live, |_, thread| Ok(thread))
}

/// `None` unless the thread is alive, and on a stack. The world must be stopped.
fn frames_of(t: &Thread, thread: Handle) -> Option<Vec<Activation>> {
    let stack = match threads::has_continuation(t, thread) {
        true => virtual_threads::carrier_state(t, thread)?.call_stack(),
        false => threads::state_of(t, thread)?.carrier_stack(),
    };
    Some(Stack::frames(t, stack))
}

/// Null unless the thread is alive.
pub fn stack_trace_of(t: &mut Thread, this: Handle) -> Result<Handle> {
    let Some(mut frames) = t.stop_the_world(|t, _| frames_of(t, this)) else { return Ok(Handle::NULL) };
    frames.truncate(vm().options.max_trace_depth);
    stack_trace::new_elements(t, &frames)
}

/// The stack trace of each thread, or null for one that is not alive.
pub fn dump(t: &mut Thread, objects: Handle) -> Result<Handle> {
    let stacks: Vec<Option<Vec<Activation>>> = t.stop_the_world(|t, _| {
        let stack = |index| frames_of(t, t.handle(objects.obj(t).element(index)?));
        (0..objects.obj(t).length()).map(stack).collect()
    });
    let trace = stack_trace::ELEMENT.get(t)?.array_class(t)?;
    t.new_array_from(trace, stacks, |t, stack| {
        stack.map_or(Ok(Handle::NULL), |stack| stack_trace::new_elements(t, &stack))
    })
}
