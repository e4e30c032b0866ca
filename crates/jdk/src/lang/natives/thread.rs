//! `java.lang.Thread`.

use std::time::Duration;

use grimsey_runtime::{Activation, Handle, Implementation, Result, Thread, ThreadState, errors};

use super::stack_trace;
use crate::bind::nothing;
use crate::lang::threads;

pub fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "currentThread" => native!(|t| t.object()),
        "start0" => native!(|t, this: Handle| threads::start(t, this)?),
        // Early builds of JDK 17 ask the VM.
        "isAlive" => native!(|t, this: Handle| threads::state_of(t, this).is_some()),
        "yield" => native!(|t| t.stopped(std::thread::yield_now)),
        "sleep" => native!(|t, millis: i64| {
            let millis =
                u64::try_from(millis).map_err(|_| t.throw(errors::ILLEGAL_ARGUMENT, "timeout value is negative"))?;
            t.sleep(Duration::from_millis(millis))?
        }),
        "interrupt0" => {
            native!(|t, this: Handle| threads::state_of(t, this).into_iter().for_each(|state| state.interrupt()))
        }
        "holdsLock" => native!(|t, object: Handle| {
            let object = object.non_null(t)?;
            t.holds_lock(object)
        }),
        "getThreads" => native!(|t| array_of_live(t)?),
        "dumpThreads" => native!(|t, threads: Handle| dump(t, threads)?),
        // Linux gives an ordinary user's threads no priorities, and has no interrupt event.
        "setPriority0" | "clearInterruptEvent" => nothing(),
        "setNativeName" => native!(|t, this: Handle, name: Handle| threads::rename(t, this, name)),
        "stop0" => native!(|t, this: Handle, exception: Handle| {
            let exception = exception.non_null(t)?;
            if threads::state_of(t, this).is_none() {
                threads::STILLBORN.set(t, this, 1);
            }
            ask(t, this, |state| state.send_exception(exception))?
        }),
        "suspend0" => native!(|t, this: Handle| ask(t, this, ThreadState::suspend)?),
        "resume0" => native!(|t, this: Handle| ask(t, this, ThreadState::resume)?),
        _ => return None,
    })
}

/// Makes a request of a thread, if that is alive. It may be the calling thread.
fn ask(t: &mut Thread, thread: Handle, request: impl FnOnce(&ThreadState)) -> Result<()> {
    t.stop_the_world(|t, _| threads::state_of(t, thread).map(request));
    t.poll_and_throw()
}

pub fn array_of_live(t: &mut Thread) -> Result<Handle> {
    let (class, live) = (threads::CLASS.get(t)?, threads::live(t));
    t.new_array_from(class, live, |_, thread| Ok(thread))
}

/// The stack trace of each thread, or null for one that is not alive.
fn dump(t: &mut Thread, objects: Handle) -> Result<Handle> {
    let stacks: Vec<Option<Vec<Activation>>> = t.stop_the_world(|t, _| {
        let stack = |index| {
            let state = threads::state_of(t, t.handle(objects.obj(t).element(index)?))?;
            let frames: Vec<Activation> = state.activations().filter(|frame| !frame.method.is_hidden()).collect();
            // These handles keep the methods' classes loaded.
            frames.iter().for_each(|frame| _ = t.handle(frame.method.holder.object(t)));
            Some(frames)
        };
        (0..objects.obj(t).length()).map(stack).collect()
    });
    let trace = stack_trace::ELEMENT.get(t)?.array_class(t)?;
    t.new_array_from(trace, stacks, |t, stack| {
        stack.map_or(Ok(Handle::NULL), |stack| stack_trace::new_elements(t, &stack))
    })
}
