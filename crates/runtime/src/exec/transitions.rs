//! The Rust halves of the stubs: what happens when Java code calls something that is not compiled.

use grimsey_bytecode::{PrimReg, RefReg, Reg};
use std::sync::atomic::Ordering::Relaxed;

use super::interpreter::{self, Flow, Outcome};
use super::operations::Context;
use super::{Anchor, Frame, JavaFrame, PlainFrame, Resume, Service, critical, self_verify, services, stepper, unwind};
use crate::arch::stubs;
use crate::class::Behaviour;
use crate::code::{CallCell, Code};
use crate::compiler::{SiteKind, abi};
use crate::{Arguments, Implementation, MethodId, Result, Thread, Value, Version, debug, tiering, vm};

/// What Rust returns to a stub, in two registers.
#[repr(C)]
pub(crate) struct Exit {
    pub value: u64,
    /// If not zero or [`MUST_BLOCK`], the stub continues at the thread's [`Resume`]; or, from an entry frame, an exception
    /// is pending.
    pub is_abrupt: u64,
}

/// The stub is to wait for the monitor that the thread has asked for. With no Rust frame left, a virtual thread can unmount there.
pub(crate) const MUST_BLOCK: u64 = 2;

impl Exit {
    const ABRUPT: Exit = Exit { value: 0, is_abrupt: 1 };
    const MUST_BLOCK: Exit = Exit { value: 0, is_abrupt: MUST_BLOCK };
}

pub(crate) fn resume(t: &Thread, at: Resume) -> Exit {
    t.resume.set(at);
    Exit::ABRUPT
}

/// Returns the value, or throws in the frame that the thread's anchor names.
#[inline]
pub(crate) fn finish(t: &mut Thread, result: Result<u64>) -> Exit {
    match result {
        Ok(value) => Exit { value, is_abrupt: 0 },
        Err(_) if t.exception.get().is_null() => Exit::MUST_BLOCK,
        Err(_) => {
            unwind::unwind(t);
            Exit::ABRUPT
        }
    }
}

/// Returns the value from `frame`, or throws in its caller.
#[inline]
pub(crate) fn leave(t: &mut Thread, frame: usize, result: Result<u64>) -> Exit {
    if result.is_err() {
        // SAFETY: the stub's frame is still there.
        t.anchor.set(unsafe { Anchor::caller_of(frame) });
    }
    finish(t, result)
}

/// Returns the id of the method to jump to, with the same arguments.
pub(crate) extern "C" fn forward(mut t: Thread, id: MethodId) -> Exit {
    let method = id.method();
    let target = t.scope(|t| match method.prepare(t)?.behaviour {
        Behaviour::Rust((Implementation::Forward(choose), _)) => choose(t, method, Arguments(())),
        _ => Ok(method),
    });
    finish(&mut t, target.map(|target| target.id.0.into()))
}

pub(crate) extern "C" fn checked(mut t: Thread, id: MethodId) -> Exit {
    let result = self_verify::call(&mut t, id.method());
    finish(&mut t, result)
}

/// The bit that, beside a method's id, tells the stub to have [`call_with_spare_stack`] make the call.
pub(crate) const NEEDS_SPARE_STACK: u32 = 32;

/// Returns the id of the method, whose frame has not fitted, if the call is to be tried again.
pub(crate) extern "C" fn overflow(mut t: Thread, version: &'static Version) -> Exit {
    let id = u64::from(version.method.id.0);
    if t.extend_stack(version.frame_size as usize) {
        return finish(&mut t, Ok(id));
    }
    if !t.has_spare_stack() && critical::is_inside(&t, version.method) {
        return finish(&mut t, Ok(id | 1 << NEEDS_SPARE_STACK));
    }
    let thrown = t.throw_stack_overflow();
    finish(&mut t, Err(thrown))
}

pub(crate) extern "C" fn call_with_spare_stack(mut t: Thread, id: MethodId) -> Exit {
    let result = t.with_spare_stack(|t| t.enter(id.method()));
    finish(&mut t, result)
}

/// Returns the id of the method that the receiver selects.
pub(crate) extern "C" fn miss(mut t: Thread, cell: &'static CallCell) -> Exit {
    let target = t.scope(|t| {
        let receiver = Arguments(()).handle(t, 0).obj(t).class();
        cell.miss(t, receiver)
    });
    if target.is_ok() && debug::is_on() {
        return interpret_anchored(&t);
    }
    finish(&mut t, target.map(|target| target.id.0.into()))
}

pub(crate) extern "C" fn native(mut t: Thread, frame: usize, version: &'static Version) -> Exit {
    t.set_anchor(frame);
    let Behaviour::Rust((Implementation::Native(run), _)) = version.behaviour else {
        unreachable!("the entry is for natives")
    };
    let run = |t: &mut Thread| run(t, version.method, Arguments(()));
    let result = t
        .scope(|t| if debug::is_on() { debug::natives::call(t, frame, version, run) } else { run(t) }.map(Value::bits));
    leave(&mut t, frame, result)
}

/// Ends an `Object.wait` whose thread has its monitor again.
pub(crate) extern "C" fn waited(mut t: Thread, frame: usize, was_notified: bool) -> Exit {
    t.set_anchor(frame);
    let result = t.scope(|t| t.finish_wait(was_notified));
    leave(&mut t, frame, result.map(|()| 0))
}

/// Throws the pending exception in the caller.
pub(crate) extern "C" fn rethrow(mut t: Thread) -> Exit {
    unwind::unwind(&mut t);
    Exit::ABRUPT
}

/// Interprets the frame: from the start with the arguments of a call, or else from where its header says.
pub(crate) extern "C" fn interpret(mut t: Thread, pointer: usize, is_call: bool) -> Exit {
    t.set_anchor(pointer);
    // SAFETY: the stub has made the frame and its header.
    let (version, index, _) = unsafe { Frame::header(pointer) };
    let body = &version.bytecode().body;
    // SAFETY: as above, with this version's frame size.
    let frame = unsafe { Frame::new(pointer, body) };
    if is_call {
        for (&reg, argument) in body.parameters.iter().zip(&t.arguments) {
            frame.set(reg, argument.get());
        }
        if version.hotness.load(Relaxed) == 0
            && !version.bytecode().assumptions.is_empty()
            && let Err(thrown) = version.bytecode().check_at_first_call(&mut t, version.method)
        {
            return leave(&mut t, pointer, Err(thrown));
        }
    }
    let run = if debug::is_on() { stepper::run } else { interpreter::run };
    match run(&mut t, &Context::new(version, frame), index, is_call) {
        Ok(Outcome::Compiled(pc)) => resume(&t, Resume::in_frame(pointer, version, pc)),
        Ok(Outcome::MustBlock) => Exit::MUST_BLOCK,
        Ok(Outcome::Returned(value)) => leave(&mut t, pointer, Ok(value)),
        Err(thrown) => leave(&mut t, pointer, Err(thrown)),
    }
}

/// Every slow path of baseline code: the interpreter runs the one instruction.
pub(crate) extern "C" fn step(mut t: Thread) -> Exit {
    let anchor = t.anchor.get();
    let code = vm().code.at(anchor.pc).expect("only compiled code steps");
    let site = code.site_at(anchor.pc);
    // SAFETY: the stub was called from an activation of this code.
    let frame = unsafe { Frame::new(anchor.frame, &code.version.bytecode().body) };
    // Under a debugger it is the interpreter that stops.
    let must_throw = !debug::is_on() && t.poll();
    if let SiteKind::HotCall | SiteKind::HotLoop = site.kind
        && let Some(pc) = tiering::out_of_budget(&mut t, code, (site.kind == SiteKind::HotLoop).then_some(site.index))
        && !(debug::is_on() && t.is_poll_due())
    {
        return enter_loop(&t, code, frame, pc);
    }
    let is_outdated = if site.kind == SiteKind::Unlinked {
        code.count_unlinked_step(site.index)
    } else {
        matches!(site.kind, SiteKind::Poll | SiteKind::HotLoop) && (code.is_retired() || must_throw)
    };
    if is_outdated || debug::is_on() {
        return interpret_anchored(&t);
    }
    if matches!(site.kind, SiteKind::Poll | SiteKind::HotCall | SiteKind::HotLoop) {
        return finish(&mut t, Ok(0));
    }
    match interpreter::step(&mut t, code.version, frame, site.index) {
        Ok(Flow::MustBlock) => Exit::MUST_BLOCK,
        result => finish(&mut t, result.map(|_| 0)),
    }
}

/// The baseline frame that has called goes on in the interpreter, before its instruction.
fn interpret_anchored(t: &Thread) -> Exit {
    let anchor = t.anchor.get();
    let Some(JavaFrame::Plain(PlainFrame { version, index, .. })) = anchor.decode() else {
        unreachable!("only baseline code steps and misses")
    };
    // SAFETY: the stub was called from an activation of this version.
    unsafe { Frame::new(anchor.frame, &version.bytecode().body) }.set_header(version, index);
    resume(t, Resume::in_frame(anchor.frame, version, stubs::interpreter_resume()))
}

/// Takes the baseline frame down, and goes to `pc` as if its caller had called that.
fn enter_loop(t: &Thread, code: &Code, frame: Frame, pc: usize) -> Exit {
    let body = &code.version.bytecode().body;
    let registers =
        (0..body.ref_count).map(|at| Reg::Ref(RefReg(at))).chain((0..body.prim_count).map(|at| Reg::Prim(PrimReg(at))));
    for (reg, word) in registers.zip(&t.arguments[abi::REGISTER_ARGUMENTS..]) {
        word.set(frame.get(reg));
    }
    vm().stats.osr_entries.add(1);
    vm().stats.optimized_osr_entries.add(1);
    // SAFETY: the frame is live.
    let caller = unsafe { Anchor::caller_of(frame.pointer) };
    resume(t, Resume::at(pc, caller.frame, frame.pointer + size_of::<usize>()))
}

/// Returns the id of the method that the receiver selects for an interface method.
pub(crate) extern "C" fn select(mut t: Thread, id: MethodId) -> Exit {
    let target = t.scope(|t| Arguments(()).handle(t, 0).obj(t).class().select_through_table(t, id.method()));
    finish(&mut t, target.map(|target| target.id.0.into()))
}

pub(crate) extern "C" fn service(mut t: Thread, service: Service) -> Exit {
    let result = t.scope(|t| services::serve(t, service));
    finish(&mut t, result)
}

pub(crate) extern "C" fn deoptimize(mut t: Thread) -> Exit {
    // The code may have left the fence of a volatile store to an instruction that it has not reached.
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    match super::deoptimize::deoptimize(&mut t) {
        Ok(rebuilt) => resume(&t, rebuilt),
        Err(thrown) => finish(&mut t, Err(thrown)),
    }
}

/// A frame that a deoptimisation has rebuilt gets the result of its call, and is made ready to go on after that.
pub(crate) extern "C" fn return_to_rebuilt(pointer: usize, result: u64) {
    // SAFETY: the frame has a header, and is an activation of the version that this names.
    let (version, index, _) = unsafe { Frame::header(pointer) };
    let body = &version.bytecode().body;
    // SAFETY: as above.
    let frame = unsafe { Frame::new(pointer, body) };
    if debug::is_on() && Thread::current_state().is_some_and(|thread| thread.debug.repeats_call.get()) {
        return frame.set_position(index, false);
    }
    if let Some(dst) = body.insns[index as usize].dst() {
        frame.set(dst, result);
    }
    frame.set_position(index + 1, false);
}
