//! A debugger's access to frames: their variables, and their ends.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_runtime::debug::{self, Refusal};
use grimsey_runtime::{Class, Handle, Location, Thread, ThreadState, Value};

use crate::capabilities::Capability;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{Out, in_live_vm};
use crate::threads;

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        match refusal {
            Refusal::NoSuchFrame => Error::NO_MORE_FRAMES,
            Refusal::Opaque => Error::OPAQUE_FRAME,
            Refusal::NoSuchValue => Error::INVALID_SLOT,
            Refusal::Duplicate => Error::DUPLICATE,
        }
    }
}

/// A type in which C passes the value of a variable or a result.
pub trait CValue: Copy {
    const KIND: Kind;

    fn from_value(value: Value) -> Self;
    fn to_value(self) -> Value;
}

macro_rules! c_values {
    ($($type:ty: $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl CValue for $type {
            const KIND: Kind = Kind::$kind;

            fn from_value(value: Value) -> Self {
                $from(value)
            }

            fn to_value(self) -> Value {
                $to(self)
            }
        }
    )*};
}

c_values! {
    Handle: Reference, Value::handle, Value::Ref;
    i32: Int, Value::int, Value::from;
    i64: Long, Value::long, Value::from;
    f32: Float, |value: Value| f32::from_bits(value.bits() as u32), |number: f32| Value::Prim(number.to_bits().into());
    f64: Double, |value: Value| f64::from_bits(value.bits()), |number: f64| Value::Prim(number.to_bits());
}

struct Frame {
    thread: &'static ThreadState,
    depth: usize,
    at: Location,
}

/// The thread is the caller, or is suspended.
fn held_still(t: &mut Thread, thread: Handle) -> Result<&'static ThreadState, Error> {
    let thread = threads::living(t, thread)?;
    if thread.is_suspended() || std::ptr::eq(thread, t.state()) { Ok(thread) } else { Err(Error::THREAD_NOT_SUSPENDED) }
}

fn with_frame(
    env: &Environment,
    capability: Capability,
    (thread, depth): (Handle, i32),
    work: impl FnOnce(&mut Thread, Frame) -> Status,
) -> Status {
    env.require(capability)?;
    in_live_vm(env, |t| {
        let (thread, depth) = (held_still(t, thread)?, usize::try_from(depth).map_err(|_| Error::ILLEGAL_ARGUMENT)?);
        let at = t.stop_the_world(|_, _| thread.call_stack().locations().nth(depth)).ok_or(Error::NO_MORE_FRAMES)?;
        work(t, Frame { thread, depth, at })
    })
}

/// Whether a variable or a result of this type may have the value. Classes are told apart by their names, so that none is loaded.
fn fits<T: CValue>(t: &Thread, descriptor: &[u8], value: Option<T>) -> Status {
    fn is_a(class: &'static Class, wanted: &[u8]) -> bool {
        match (class.component(), wanted) {
            (Some(component), [b'[', rest @ ..]) => is_a(component, rest),
            _ => class.ancestry().chain(class.all_interfaces.iter().copied()).any(|it| it.descriptor() == wanted),
        }
    }
    let is_same_kind = match Kind::of(descriptor) {
        Some(Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short) => T::KIND == Kind::Int,
        kind => kind == Some(T::KIND),
    };
    let object = if let Some(Value::Ref(object)) = value.map(T::to_value) { object.get(t) } else { None };
    if is_same_kind && object.is_none_or(|object| is_a(object.class(), descriptor)) {
        Ok(())
    } else {
        Err(Error::TYPE_MISMATCH)
    }
}

impl Frame {
    /// Checks a read of the slot, or a write of the value, as far as the method's file tells.
    fn slot<T: CValue>(&self, t: &Thread, slot: i32, value: Option<T>) -> Result<u16, Error> {
        let (method, pc) = (self.at.activation.method, self.at.activation.pc.ok_or(Error::OPAQUE_FRAME)?);
        let slot = u16::try_from(slot).map_err(|_| Error::INVALID_SLOT)?;
        let code = method.class.source().and_then(|source| source.code(method.index as usize));
        let Some(code) = code.filter(|_| !self.at.is_obsolete) else {
            return if value.is_none() { Ok(slot) } else { Err(Error::OPAQUE_FRAME) };
        };
        if slot >= code.slots {
            return Err(Error::INVALID_SLOT);
        }
        if let Some(variables) = code.variables {
            let variable = variables.iter().find(|it| it.slot == slot && it.pcs.contains(&pc));
            // A debugger may take the end of a scope to be part of it.
            let variable = variable.or_else(|| variables.iter().find(|it| it.slot == slot && it.pcs.end == pc));
            fits(t, variable.ok_or(Error::INVALID_SLOT)?.descriptor, value)?;
        }
        Ok(slot)
    }
}

pub extern "C" fn get_local<T: CValue>(
    env: &Environment,
    thread: Handle,
    depth: i32,
    slot: i32,
    value: Out<T>,
) -> Status {
    with_frame(env, Capability::Locals, (thread, depth), |t, frame| {
        let slot = frame.slot::<T>(t, slot, None)?;
        value.set(T::from_value(debug::local(t, frame.thread, frame.depth, slot, T::KIND)?))
    })
}

pub extern "C" fn set_local<T: CValue>(env: &Environment, thread: Handle, depth: i32, slot: i32, value: T) -> Status {
    with_frame(env, Capability::Locals, (thread, depth), |t, frame| {
        let slot = frame.slot(t, slot, Some(value))?;
        Ok(debug::set_local(t, frame.thread, frame.depth, slot, value.to_value())?)
    })
}

pub extern "C" fn get_receiver(env: &Environment, thread: Handle, depth: i32, receiver: Out<Handle>) -> Status {
    with_frame(env, Capability::Locals, (thread, depth), |t, frame| {
        if frame.at.activation.method.is_static() {
            return Err(Error::INVALID_SLOT);
        }
        receiver.set(debug::receiver(t, frame.thread, frame.depth)?)
    })
}

pub extern "C" fn notify_pop(env: &Environment, thread: Handle, depth: i32) -> Status {
    with_frame(env, Capability::FramePopEvents, (thread, depth), |t, frame| {
        Ok(debug::notify_end(t, frame.thread, frame.depth)?)
    })
}

pub extern "C" fn clear_pops(env: &Environment, thread: Handle) -> Status {
    env.require(Capability::FramePopEvents)?;
    in_live_vm(env, |t| held_still(t, thread).map(|thread| debug::forget_ends(t, thread)))
}

pub extern "C" fn pop(env: &Environment, thread: Handle) -> Status {
    with_frame(env, Capability::PopFrame, (thread, 0), |t, frame| Ok(debug::pop_frame(t, frame.thread)?))
}

pub extern "C" fn force_return<T: CValue>(env: &Environment, thread: Handle, value: T) -> Status {
    with_frame(env, Capability::EarlyReturn, (thread, 0), |t, frame| {
        let result = descriptor::result(frame.at.activation.method.descriptor);
        frame.at.activation.pc.ok_or(Error::OPAQUE_FRAME).and(fits(t, result, Some(value)))?;
        Ok(debug::force_return(t, frame.thread, value.to_value())?)
    })
}

pub extern "C" fn force_void_return(env: &Environment, thread: Handle) -> Status {
    with_frame(env, Capability::EarlyReturn, (thread, 0), |t, frame| match frame.at.activation.method.result_kind() {
        Some(_) if frame.at.activation.pc.is_some() => Err(Error::TYPE_MISMATCH),
        _ => Ok(debug::force_return(t, frame.thread, Value::Prim(0))?),
    })
}
