//! The JDK's critical sections, which a `StackOverflowError` would leave half done: taking or releasing a lock, and
//! undoing a scoped value's binding.
//!
//! A call that overflows inside one is made again from Rust, with spare stack. So the limit is back in place when it
//! returns, and the program's next call overflows. Merely to lower the limit would let a recursion that takes a lock at
//! each level creep to the end of the real stack.

use crate::known::{SCOPED_VALUE_BINDER, SCOPED_VALUE_CONTAINER};
use crate::{Method, Thread};

/// No critical section is deeper than this at a call that it cannot do without.
const DEPTH: usize = 8;

/// Whether the thread's call of `callee` is part of one.
pub(super) fn is_inside(t: &Thread, callee: &'static Method) -> bool {
    let callers = t.activations().map(|activation| activation.method);
    let methods = std::iter::once(callee).chain(callers).take(DEPTH);
    let chain: Vec<&Method> = methods.take_while(|method| method.class.loader.is_boot()).collect();
    chain.windows(2).any(|call| call[1].markers().reserved_stack || changes_bindings(call[1], call[0]))
}

/// Each call that the binder makes does so, but for the one that runs the program's code.
fn changes_bindings(caller: &Method, callee: &Method) -> bool {
    let (class, name) = SCOPED_VALUE_BINDER;
    caller.class.name == class.as_bytes()
        && caller.name == name.as_bytes()
        && callee.class.name != SCOPED_VALUE_CONTAINER.as_bytes()
}
