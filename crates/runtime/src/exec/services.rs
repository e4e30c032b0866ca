//! The slow paths of optimised code.

use grimsey_bytecode::{FloatOp, Insn};

use super::arithmetic;
use super::operations::{throw_class_cast, throw_out_of_bounds};
use super::walk::JavaFrame;
use crate::class::itable;
use crate::thread::{try_lock, try_unlock};
use crate::{Arguments, Result, Thread, Thrown, errors};

/// A request is a service in the first word of the thread's buffer, and its operands in the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Service {
    /// Stops at a safepoint.
    Poll,
    /// The same, and throws an asynchronous exception that is due.
    PollAndThrow,
    /// The same, but gives zero where that throws.
    TryPoll,
    /// Of a class, and for an array class a length.
    Allocate,
    /// The same, but gives null where that throws.
    TryAllocate,
    /// Of an array class, and then the number of lengths and the lengths.
    AllocateNested,
    /// Of an array that is long enough for the data of the instruction that asks.
    FillArray,
    /// Of a class.
    Initialize,
    Lock,
    Unlock,
    /// The same, but gives zero where that throws. It never stops.
    TryUnlock,
    /// Whether one class is a subtype of another. It never stops.
    IsSubtype,
    /// These two never stop.
    FloatRemainder,
    DoubleRemainder,
    Throw,
    ThrowNull,
    ThrowDivision,
    /// Of an index and a length.
    ThrowBounds,
    /// Of a length.
    ThrowNegativeSize,
    /// Of an object and a class.
    ThrowCast,
    /// Of the object that was to be stored.
    ThrowStore,
}

#[inline]
pub(super) fn serve(t: &mut Thread, service: Service) -> Result<u64> {
    let operands = Arguments(());
    let (first, second) = (operands.bits(t, 1), operands.bits(t, 2));
    let class = |t: &Thread, index| operands.handle(t, index).obj(t).as_class();
    let thrown = match service {
        // Under a debugger it is the interpreter that meets requests. A loop of vectors cannot leave, and goes on to its end.
        Service::Poll | Service::TryPoll if crate::debug::is_on() => return Ok(t.stopped(|| 0)),
        Service::Poll => return Ok((!t.poll()).into()),
        Service::TryPoll => {
            let must_leave = t.poll() || crate::vm().code.at(t.anchor.get().pc).is_some_and(|code| code.is_retired());
            return Ok((!must_leave).into());
        }
        Service::PollAndThrow => return t.poll_and_throw().map(|()| 0),
        Service::Allocate | Service::TryAllocate => {
            let class = class(t, 1);
            let made =
                if class.component().is_some() { t.new_array(class, second as i32) } else { t.new_object(class) };
            if made.is_err() && service == Service::TryAllocate {
                t.take_exception();
                return Ok(0);
            }
            return Ok(made?.to_ref().0.into());
        }
        Service::AllocateNested => {
            let lengths: Vec<i32> = (0..second as usize).map(|at| operands.bits(t, 3 + at) as i32).collect();
            return Ok(t.new_multi_array(class(t, 1), &lengths)?.to_ref().0.into());
        }
        Service::FillArray => {
            operands.handle(t, 1).obj(t).write_elements(0, array_data(t));
            return Ok(0);
        }
        Service::Initialize => return class(t, 1).initialize(t).map(|()| 0),
        Service::Lock => {
            let is_locked = operands.object(t, 1).is_some_and(|object| try_lock(t, object));
            if !is_locked && !t.lock_or_defer(operands.handle(t, 1)) {
                return Err(Thrown::MUST_BLOCK);
            }
            return Ok(0);
        }
        Service::Unlock => return t.unlock(operands.handle(t, 1)).map(|()| 1),
        Service::TryUnlock => return Ok(operands.object(t, 1).is_some_and(|object| try_unlock(t, object)).into()),
        Service::IsSubtype => return Ok(itable::check_subtype(operands.handle(t, 1).obj(t), class(t, 2)).into()),
        Service::FloatRemainder => return Ok(arithmetic::float(FloatOp::Rem, first, second)),
        Service::DoubleRemainder => return Ok(arithmetic::double(FloatOp::Rem, first, second)),
        Service::Throw => t.throw_object(operands.handle(t, 1)),
        Service::ThrowNull => t.throw_bare(errors::NULL_POINTER),
        Service::ThrowDivision => t.throw(errors::ARITHMETIC, "/ by zero"),
        Service::ThrowBounds => throw_out_of_bounds(t, (first as i32).into(), second as u32 as usize),
        Service::ThrowNegativeSize => t.throw(errors::NEGATIVE_ARRAY_SIZE, (first as i32).to_string()),
        Service::ThrowCast => throw_class_cast(t, operands.handle(t, 1).obj(t).class(), class(t, 2)),
        Service::ThrowStore => t.throw(errors::ARRAY_STORE, operands.handle(t, 1).obj(t).class().java_name()),
    };
    Err(thrown)
}

fn array_data(t: &Thread) -> &'static [u8] {
    let Some(JavaFrame::Optimized { maps, point, .. }) = t.anchor.get().decode() else {
        unreachable!("only optimised code asks")
    };
    let place = maps.places[point.place as usize];
    let body = &place.version.bytecode().body;
    let Insn::FillArray { data, .. } = body.insns[place.index as usize] else {
        unreachable!("only that instruction asks")
    };
    body.array_data[data as usize].bytes
}
