//! Reading and changing the frames of a thread that is suspended, or is the caller. Depth zero is the innermost.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Insn, LocalVariable, PrimReg, RefReg, Reg, Symbol};

use super::Order;
use crate::arch::stubs;
use crate::code::symbol_of;
use crate::compiler::ShownVariable;
use crate::exec::{self, Frame, JavaFrame, PlainFrame};
use crate::{Handle, Thread, ThreadState, Value, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoSuchFrame,
    /// The frame is native, or has been called from native code.
    Opaque,
    /// The slot holds no such value here.
    NoSuchValue,
    /// The same has been asked already.
    Duplicate,
}

/// Makes each baseline frame of the thread go on in the interpreter once its callee returns. The world is stopped.
pub(super) fn interpret_all(thread: &ThreadState) {
    for (pointer, frame) in exec::frames(thread) {
        if let JavaFrame::Plain(PlainFrame { version, index, in_call: true, code: Some(code) }) = frame {
            // SAFETY: the frame is an activation of this version, and its thread stands still.
            let frame = unsafe { Frame::new(pointer, &version.bytecode().body) };
            // SAFETY: as above, and the frame is in a call.
            if unsafe { stubs::return_to_interpreter(pointer - version.frame_size as usize, &code.block.code) } {
                frame.set_header(version, index);
                frame.set_position(index, true);
            }
        }
    }
}

/// Waits until the frames of each suspended thread can be read. One that is in optimised code goes on to its next poll.
pub fn await_plain_frames(t: &mut Thread) {
    let is_unsettled = |thread: &ThreadState| {
        thread.is_suspended() && matches!(exec::frames(thread).next(), Some((_, JavaFrame::Optimized { .. })))
    };
    while super::is_on() && t.stop_the_world(|_, threads| threads.iter().any(|thread| is_unsettled(thread))) {
        t.stopped(std::thread::yield_now);
    }
}

/// Those that the method's file names, or else its parameters.
pub(crate) fn shown_variables(version: &Version) -> Vec<ShownVariable> {
    let (method, body) = (version.method, &version.bytecode().body);
    let code = method.class.source().and_then(|source| source.code(method.index as usize));
    let Some(variables) = code.and_then(|code| code.variables) else {
        let shown = |(&reg, kind)| match reg {
            Reg::Prim(reg) => Some(ShownVariable { reg, kind, pcs: 0..u32::MAX }),
            Reg::Ref(_) => None,
        };
        return body.parameters.iter().zip(method.argument_kinds()).filter_map(shown).collect();
    };
    let shown = |variable: LocalVariable| {
        let kind = Kind::of(variable.descriptor).filter(|&kind| kind != Kind::Reference)?;
        (variable.slot < body.prim_count).then_some(ShownVariable {
            reg: PrimReg(variable.slot),
            kind,
            pcs: variable.pcs,
        })
    };
    variables.into_iter().filter_map(shown).collect()
}

/// The world is stopped.
fn find(thread: &ThreadState, depth: usize) -> Result<(usize, PlainFrame), Refusal> {
    match exec::frames(thread).nth(depth).ok_or(Refusal::NoSuchFrame)? {
        (pointer, JavaFrame::Plain(frame)) => Ok((pointer, frame)),
        (_, JavaFrame::Optimized { .. }) => Err(Refusal::Opaque),
    }
}

/// The same, for one that has bytecode.
fn find_bytecode(thread: &ThreadState, depth: usize) -> Result<(usize, PlainFrame), Refusal> {
    find(thread, depth).and_then(|found| found.1.version.lowered().map(|_| found).ok_or(Refusal::Opaque))
}

/// `slot` is less than the method's [count](grimsey_bytecode::MethodCode::slots).
fn register(thread: &ThreadState, depth: usize, slot: u16, kind: Kind) -> Result<(Frame, Reg), Refusal> {
    let (pointer, found) = find_bytecode(thread, depth)?;
    let lowered = found.version.bytecode();
    let reg = match kind {
        Kind::Reference if lowered.liveness().before(found.index).contains(RefReg(slot)) => Reg::Ref(RefReg(slot)),
        _ if kind != Kind::Reference && slot < lowered.body.prim_count => Reg::Prim(PrimReg(slot)),
        _ => return Err(Refusal::NoSuchValue),
    };
    // SAFETY: the frame is an activation of this body, which has the register.
    Ok((unsafe { Frame::new(pointer, &lowered.body) }, reg))
}

pub fn local(t: &mut Thread, thread: &ThreadState, depth: usize, slot: u16, kind: Kind) -> Result<Value, Refusal> {
    t.stop_the_world(|t, _| {
        register(thread, depth, slot, kind).map(|(frame, reg)| Value::of_bits(t, Some(kind), frame.get(reg)))
    })
}

/// The caller has checked that the variable may hold the value.
pub fn set_local(t: &mut Thread, thread: &ThreadState, depth: usize, slot: u16, value: Value) -> Result<(), Refusal> {
    let kind = if let Value::Ref(_) = value { Kind::Reference } else { Kind::Long };
    t.stop_the_world(|_, _| {
        // Baseline code remembers which registers are not null.
        interpret_all(thread);
        register(thread, depth, slot, kind).map(|(frame, reg)| frame.set(reg, value.bits()))
    })
}

/// Of a frame whose method is not static.
pub fn receiver(t: &mut Thread, thread: &ThreadState, depth: usize) -> Result<Handle, Refusal> {
    let of_native = t.stop_the_world(|t, _| {
        let (pointer, _) = find(thread, depth).ok()?;
        thread
            .debug
            .receivers
            .borrow()
            .iter()
            .find(|native| native.0 == pointer)
            .map(|native| t.handle(native.1.get(t)))
    });
    of_native.map_or_else(|| local(t, thread, depth, 0, Kind::Reference).map(Value::handle), Ok)
}

/// Asks for an [`End`](super::Event::End).
pub fn notify_end(t: &mut Thread, thread: &ThreadState, depth: usize) -> Result<(), Refusal> {
    t.stop_the_world(|_, _| {
        let ((pointer, _), mut ends) = (find_bytecode(thread, depth)?, thread.debug.ends.borrow_mut());
        if ends.contains(&pointer) {
            return Err(Refusal::Duplicate);
        }
        ends.push(pointer);
        interpret_all(thread);
        Ok(())
    })
}

/// Has the innermost frame leave its locks and vanish once its thread goes on. Its caller is then before the call.
pub fn pop_frame(t: &mut Thread, thread: &ThreadState) -> Result<(), Refusal> {
    t.stop_the_world(|_, _| {
        let ((_, callee), (_, caller)) = (find_bytecode(thread, 0)?, find_bytecode(thread, 1)?);
        let body = &caller.version.bytecode().body;
        let insn = &body.insns[caller.index as usize];
        // An initialiser, or a loader that the VM has asked, has Rust between it and the last frame.
        let is_direct = match symbol_of(insn).map(|id| &body.symbols[usize::from(id.0)]) {
            Some(Symbol::Method { member, .. }) => member.name == callee.version.method.name,
            _ => matches!(insn, Insn::Invoke { .. }),
        };
        if is_direct && caller.in_call { give(thread, Order::Pop) } else { Err(Refusal::Opaque) }
    })
}

/// Has the innermost frame leave its locks and return once its thread goes on. The value fits the method.
pub fn force_return(t: &mut Thread, thread: &ThreadState, value: Value) -> Result<(), Refusal> {
    t.stop_the_world(|_, _| {
        give(thread, Order::Return(value.bits()))?;
        if let Value::Ref(object) = value {
            thread.debug.result.set(object.to_ref());
        }
        Ok(())
    })
}

fn give(thread: &ThreadState, order: Order) -> Result<(), Refusal> {
    let (pointer, _) = find_bytecode(thread, 0)?;
    if thread.debug.order.get().is_some() {
        return Err(Refusal::Duplicate);
    }
    thread.debug.order.set(Some((pointer, order)));
    interpret_all(thread);
    Ok(())
}
