//! Native frames under a debugger.

use super::{Event, post, post_exit};
use crate::{Arguments, Handle, Location, Result, Thread, Value, Version};

/// Runs the native method whose arguments are in the thread's buffer. A thread that has been suspended meanwhile stays in its frame.
#[cold]
pub(crate) fn call(
    t: &mut Thread,
    frame: usize,
    version: &'static Version,
    run: impl FnOnce(&mut Thread) -> Result<Value>,
) -> Result<Value> {
    let (method, at) = (version.method, Location::at(version, 0));
    let receiver = if method.is_static() { Handle::NULL } else { Arguments(()).handle(t, 0) };
    t.debug.receivers.borrow_mut().push((frame, receiver));
    if t.debug.is_traced() {
        let arguments = Arguments(()).all(t, method);
        post(t, at, Event::Entry);
        t.set_arguments(arguments.iter().map(|value| value.bits()));
    }
    // Some natives give a reference as bare bits, which a collection would not update.
    let result = run(t).map(|value| Value::of_bits(t, method.result_kind(), value.bits()));
    t.obey_suspension();
    post_exit(t, frame, at, result.as_ref().ok().copied());
    t.debug.receivers.borrow_mut().pop();
    result
}
