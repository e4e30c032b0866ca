//! The native methods of virtual threads, continuations and scoped values. Switching is the runtime's.

use grimsey_runtime::{CallStack, Handle, Result, Thread, ThreadState, debug, errors, vm};

use super::threads;
use crate::bind::Unused;
use crate::release::jdk21::virtual_threads::{CARRIER, CONTINUATION_OF_THREAD, SCOPE};
use crate::release::jdk25::virtual_threads::{IS_ON_LIST, NEXT_TO_UNBLOCK};

/// Under `--self-verify` Rust is between all Java frames, so none could yield, and a debugger needs frames that stay where they are.
/// The JDK then gives each virtual thread a platform thread.
pub fn are_supported() -> bool {
    !vm().options.self_verify && !debug::is_on()
}

pub fn carrier(t: &mut Thread) -> Handle {
    t.object()
}

pub fn set_current(t: &mut Thread, _: Unused, thread: Handle) -> Result<()> {
    let thread = thread.non_null(t)?;
    t.set_current(thread.obj(t));
    Ok(())
}

pub fn scoped_values(t: &mut Thread) -> Handle {
    t.scoped_values()
}

pub fn set_scoped_values(t: &mut Thread, cache: Handle) {
    t.set_scoped_values(cache.get(t));
}

pub fn pin(t: &mut Thread) {
    t.pin_continuation();
}

pub fn unpin(t: &mut Thread) -> Result<()> {
    if t.unpin_continuation() { Ok(()) } else { Err(t.throw(errors::ILLEGAL_STATE, "not pinned")) }
}

/// How many of the continuations that the thread runs lie within the scope, its own included. `None` if none is of the scope.
pub fn depth_of_scope(t: &Thread, scope: Handle) -> Option<usize> {
    t.continuations().position(|continuation| SCOPE.of(continuation) == scope.get(t)).map(|position| position + 1)
}

/// Zero if it is not.
pub fn why_pinned(t: &mut Thread, scope: Handle) -> i32 {
    t.pinned(depth_of_scope(t, scope).unwrap_or(usize::MAX)).map_or(0, |reason| reason as i32)
}

/// The platform thread that has a virtual thread's frames on its stack. The world must be stopped.
pub fn carrier_state(t: &Thread, thread: Handle) -> Option<&'static ThreadState> {
    let carrier = CARRIER.of(thread.obj(t))?;
    threads::state_of(t, t.handle(carrier)).filter(|state| state.mounted_thread().get(t) == thread.get(t))
}

/// Whether it is mounted or not. The world must be stopped.
pub fn call_stack(t: &Thread, thread: Handle) -> Option<CallStack<'_>> {
    match carrier_state(t, thread) {
        Some(carrier) => Some(carrier.call_stack()),
        None => Some(CONTINUATION_OF_THREAD.of(thread.obj(t))?.frozen_stack()),
    }
}

/// Waits for threads that should try for their monitors again, and links them.
pub fn take_list_to_unblock(t: &mut Thread) -> Handle {
    let mut first = Handle::NULL;
    // Only the caller takes threads off the list, and it has emptied the last one.
    for thread in t.take_unblocked().into_iter().rev() {
        if IS_ON_LIST.get(t, thread) == 0 {
            IS_ON_LIST.set(t, thread, 1);
            NEXT_TO_UNBLOCK.set(t, thread, first);
            first = thread;
        }
    }
    first
}
