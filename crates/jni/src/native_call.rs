//! Calls from Java to C.

use grimsey_bytecode::access;
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Arguments, Handle, Implementation, Method, Result, Thread, Value};

use crate::env::{from_c, to_c};
use crate::functions::{self, binder};
use crate::locals;
use crate::x86_64::Outgoing;

/// Stands for a native method whose code is in a library. It looks for that code at the first call.
pub fn implementation(method: &'static Method) -> Implementation {
    let parameters: Box<[Kind]> = method.argument_kinds().skip((!method.is_static()).into()).collect();
    let result = method.result_kind();
    Implementation::Native(Box::new(move |t, method, arguments| call(t, method, arguments, &parameters, result)))
}

#[inline]
fn call(
    t: &mut Thread,
    method: &'static Method,
    arguments: Arguments,
    parameters: &[Kind],
    result: Option<Kind>,
) -> Result<Value> {
    let owner = if method.is_static() { method.class.handle() } else { arguments.handle(t, 0) };
    let mut outgoing = Outgoing::default();
    outgoing.push(Kind::Long, std::ptr::from_ref(t.state()) as u64);
    // C may delete its reference, so it gets one of its own.
    outgoing.push(Kind::Reference, to_c(t.handle(owner.get(t)).into()));
    for (index, &kind) in (usize::from(!method.is_static())..).zip(parameters) {
        let value = match kind {
            Kind::Reference => arguments.handle(t, index).into(),
            _ => from_c(kind, arguments.bits(t, index)),
        };
        outgoing.push(kind, to_c(value));
    }
    let function = binder::function_of(t, method)?;

    let is_synchronized = method.flags & access::SYNCHRONIZED != 0;
    if is_synchronized {
        t.lock(owner);
    }
    t.jni_functions.set(functions::table());
    let depth = locals::open_native_frame(t);
    // SAFETY: the function was found under this method's name, or registered for it.
    let returned = t.stopped(|| unsafe { outgoing.call(function) });
    locals::close_frames(depth);
    if is_synchronized {
        unlock(t, owner)?;
    }
    t.pending().and_then(|()| t.poll_and_throw())?;
    Ok(result.map_or(Value::Prim(0), |kind| from_c(kind, returned.bits(kind))))
}

fn unlock(t: &mut Thread, owner: Handle) -> Result<()> {
    let exception = t.take_exception();
    t.unlock(owner)?;
    if exception.is_null() { Ok(()) } else { Err(t.throw_object(exception)) }
}
