//! What may be optimised under a debugger.
//!
//! A debugger reads and changes the frames of a suspended thread, but only a thread's innermost frame can be deoptimised, and only
//! by that thread. So optimised code must never wait: all its calls are inlined, and it takes no lock. It leaves for the interpreter
//! at a poll that finds a request, with every variable of the source. It also throws nothing, since a debugger is told of each throw.

use crate::context::Context;
use crate::edit::{Step, Stop};
use crate::ir::{Graph, Op};

pub fn check_never_waits(context: &Context, graph: &Graph) -> Step {
    let may_wait = |op: Op| op.is_call() || matches!(op, Op::Lock | Op::Unlock);
    match context.settings.is_debugged && graph.placed().any(|(_, node)| may_wait(node.op)) {
        true => Err(Stop::Refused("a debugger is attached, and it has a lock or a call that is not inlined")),
        false => Ok(()),
    }
}

pub fn check_may_throw(context: &Context) -> Step {
    if context.settings.is_debugged { Err(Stop::Refused("a debugger is attached, and it throws")) } else { Ok(()) }
}
