//! What a debugger needs of the VM: breakpoints, steps, watches, and frames that it can read, change and drop.
//!
//! The goals are that a run without a debugger pays nothing, and that under one only the code that is being looked at is slow. A
//! debugger is known before the VM exists. Methods are then lowered [stepwise](grimsey_bytecode::ClassSource::lower_stepwise), and
//! [another interpreter loop](crate::exec::stepper) takes the usual one's place. It alone posts events.
//!
//! Invariant: a frame is interpreted if its method has a breakpoint or names a watched field, or if its thread is traced, or
//! if a debugger waits for its end or has given it an order. Whatever makes one of these true stops the world and
//! [sends frames to the interpreter](frames::interpret_all), which they leave again at the head of a loop if they may.
//! Invariant: compiled code is on a stack only while it runs or calls a method. Each of its slow paths ends in the interpreter.
//! Invariant: optimised code calls no method, so it is only ever the innermost frame of a thread that is about to go on.
//!
//! Breakpoints are not compiled in: that would take a second set of events, for code that mostly waits for a person.

pub(crate) mod exceptions;
mod frames;
pub(crate) mod natives;
mod points;
mod thread;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use exceptions::catcher;
pub(crate) use frames::shown_variables;
pub use frames::{Refusal, await_plain_frames, force_return, local, notify_end, pop_frame, receiver, set_local};
pub use points::{Point, set_point};
pub(crate) use points::{Points, clear_breakpoints, is_watched, may_compile};
pub(crate) use thread::{DebugState, Order};
pub use thread::{forget_ends, set_traced};

use crate::{Field, Handle, Location, Thread, Value, events, redefine};

static IS_ON: AtomicBool = AtomicBool::new(false);

/// Call before the VM exists.
pub fn enable() {
    IS_ON.store(true, Relaxed);
    redefine::allow(None);
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// What happens in a frame. Only a [traced](set_traced) thread has steps, entries and exits.
#[derive(Clone, Copy)]
pub enum Event {
    Step,
    Breakpoint,
    Entry,
    /// With the result, unless an exception ends the frame.
    Exit(Option<Value>),
    /// Of a frame whose [end was asked for](notify_end).
    End {
        is_abrupt: bool,
    },
    Throw(Handle),
    /// At the handler.
    Catch(Handle),
    /// Before a watched field is read, or is written with the value. The object is null if the field is static.
    Access(&'static Field, Handle, Option<Value>),
}

/// A debugger suspends the thread while it looks.
pub(crate) fn post(t: &mut Thread, at: Location, event: Event) {
    events::post(|observer| observer.executed(t, at, event));
    t.obey_suspension();
}

/// Posts the events of a frame's end, whether it has a result or throws.
pub(crate) fn post_exit(t: &mut Thread, frame: usize, at: Location, result: Option<Value>) {
    if t.debug.is_traced() {
        post(t, at, Event::Exit(result));
    }
    if t.debug.take_end(frame) {
        post(t, at, Event::End { is_abrupt: result.is_none() });
    }
}
