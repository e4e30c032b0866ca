//! The interpreter's loop under a [debugger](crate::debug). The instructions are the usual loop's.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Insn, Target};
use grimsey_heap::Ref;

use super::interpreter::{self, Flow, Outcome};
use super::operations::Context;
use crate::code::symbol_of;
use crate::debug::{self, Event, Order, Points};
use crate::tiering::{self, Heat};
use crate::{Handle, Location, Result, Thread, Value};

struct Stepper<'c> {
    context: &'c Context,
    points: Points,
    /// Until the method's first instruction, which comes after the locking of a synchronized one.
    is_entering: bool,
}

pub(super) fn run(t: &mut Thread, context: &Context, mut index: Target, is_call: bool) -> Result<Outcome> {
    // This loop is also the slow path of baseline code.
    let context = &Context { is_step: true, ..*context };
    let mut stepper = Stepper { context, points: Points::default(), is_entering: is_call };
    if is_call && let Some(pc) = stepper.heat(t, 0, Heat::Call) {
        return Ok(Outcome::Compiled(pc));
    }
    loop {
        context.frame.set_position(index, false);
        let target = match stepper.turn(t, index) {
            Ok(Flow::Next) => index + 1,
            Ok(Flow::Jump(target)) => target,
            Ok(Flow::Return(value)) => return Ok(Outcome::Returned(value)),
            Ok(Flow::MustBlock) => unreachable!("there are no continuations under a debugger"),
            Err(thrown) => {
                context.frame.set_position(index, false);
                debug::exceptions::catch(t, context.version, context.frame, index).ok_or(thrown)?
            }
        };
        if target <= index {
            context.frame.set_position(target, false);
            if let Some(pc) = stepper.heat(t, target, Heat::Loop) {
                return Ok(Outcome::Compiled(pc));
            }
        }
        index = target;
    }
}

impl Stepper<'_> {
    fn may_leave(&mut self, t: &Thread) -> bool {
        !t.is_poll_due()
            && t.debug.lets_go(self.context.frame.pointer)
            && self.points.of(self.context.version).is_empty()
    }

    /// Compiling passes safepoints, at which a debugger may change its mind.
    fn heat(&mut self, t: &mut Thread, index: Target, event: Heat) -> Option<usize> {
        if !self.may_leave(t) {
            return None;
        }
        tiering::heat(t, self.context.version, index, event).filter(|_| self.may_leave(t))
    }

    fn turn(&mut self, t: &mut Thread, index: Target) -> Result<Flow> {
        let &Context { lowered, frame, .. } = self.context;
        let insn = &lowered.body.insns[index as usize];
        let is_boundary = matches!(insn, Insn::Boundary);
        if t.debug.repeats_call.take() || is_boundary && !t.debug.has_order(frame.pointer) {
            self.arrive(t, index, is_boundary);
        }
        if let Some(order) = t.debug.take_order(frame.pointer) {
            return Ok(Flow::Return(self.obey(t, index, order)));
        }
        if t.is_exception_due() && self.may_throw_at(index) {
            return Err(t.throw_requested());
        }
        if is_boundary {
            return Ok(Flow::Next);
        }
        self.link(t, index)?;
        if self.points.of(self.context.version).has_watch {
            t.scope(|t| self.post_access(t, index))?;
            if t.debug.has_order(frame.pointer) {
                return Ok(Flow::Jump(index));
            }
        }
        match *insn {
            Insn::Invoke { dst, callee, arguments } => {
                let result = self.context.invoke(t, index, callee, arguments)?;
                match dst {
                    _ if t.debug.repeats_call.get() => return Ok(Flow::Jump(index)),
                    Some(dst) => frame.set(dst, result),
                    None => {}
                }
                Ok(Flow::Next)
            }
            Insn::Return { value } => Ok(Flow::Return(self.exit(t, index, value.map_or(0, |reg| frame.get(reg))))),
            _ => interpreter::execute_one(t, self.context, index),
        }
    }

    /// The frame is before an instruction of its file.
    fn arrive(&mut self, t: &mut Thread, index: Target, may_break: bool) {
        let &Context { version, lowered, frame, .. } = self.context;
        let post = |t: &mut Thread, event| {
            // What a debugger has ordered at an earlier event comes first.
            if !t.debug.has_order(frame.pointer) {
                debug::post(t, Location::at(version, index), event);
            }
        };
        if std::mem::take(&mut self.is_entering) && t.debug.is_traced() {
            post(t, Event::Entry);
        }
        if t.debug.is_traced() && !t.debug.hides_steps.get() {
            post(t, Event::Step);
        }
        if may_break && self.points.of(version).breakpoints.contains(&lowered.body.pcs[index as usize]) {
            post(t, Event::Breakpoint);
        }
        t.poll();
    }

    /// An asynchronous exception needs a way to the handlers.
    fn may_throw_at(&self, index: Target) -> bool {
        let body = &self.context.lowered.body;
        match body.insns[index as usize] {
            Insn::MonitorExit { .. } => false,
            insn => {
                insn.can_throw() || !body.handlers.iter().any(|handler| (handler.start..handler.end).contains(&index))
            }
        }
    }

    /// Links the instruction's symbol ahead of it, so that a step does not lead into a class loader.
    fn link(&self, t: &mut Thread, index: Target) -> Result<()> {
        let &Context { method, lowered, .. } = self.context;
        let insn = &lowered.body.insns[index as usize];
        // These link only for some operands, or have errors of their own.
        if !t.debug.is_traced()
            || matches!(insn, Insn::CheckCast { .. } | Insn::InstanceOf { .. } | Insn::NewArray { .. })
        {
            return Ok(());
        }
        let Some(symbol) = symbol_of(insn) else { return Ok(()) };
        let was_hiding = t.debug.hides_steps.replace(true);
        let linked = lowered.link(t, method, symbol, || lowered.body.pcs[index as usize]);
        t.debug.hides_steps.set(was_hiding);
        linked.map(drop)
    }

    fn post_access(&self, t: &mut Thread, index: Target) -> Result<()> {
        let &Context { version, lowered, frame, .. } = self.context;
        let (field, object, written) = match lowered.body.insns[index as usize] {
            Insn::GetField { object, field, .. } => (self.context.field(t, field)?, Some(object), None),
            Insn::PutField { kind, src, object, field } => {
                (self.context.field(t, field)?, Some(object), Some((kind, src)))
            }
            Insn::GetStatic { field, .. } => (self.context.static_field(t, field)?, None, None),
            Insn::PutStatic { kind, src, field } => (self.context.static_field(t, field)?, None, Some((kind, src))),
            _ => return Ok(()),
        };
        let object = object.map_or(Handle::NULL, |reg| t.handle(frame.object(t, reg)));
        if debug::is_watched(field, written.is_some()) && object.is_null() == field.is_static() {
            let value = written.map(|(kind, src)| Value::of_bits(t, Some(kind), frame.get(src)));
            debug::post(t, Location::at(version, index), Event::Access(field, object, value));
        }
        Ok(())
    }

    /// Posts the frame's end, and gives its result.
    fn exit(&self, t: &mut Thread, index: Target, result: u64) -> u64 {
        let &Context { version, method, frame, .. } = self.context;
        t.scope(|t| {
            let result = Value::of_bits(t, method.result_kind(), result);
            debug::post_exit(t, frame.pointer, Location::at(version, index), Some(result));
            t.debug.take_order(frame.pointer).map_or_else(|| result.bits(), |order| self.result_of(t, order))
        })
    }

    fn obey(&self, t: &mut Thread, index: Target, order: Order) -> u64 {
        let &Context { lowered, frame, .. } = self.context;
        for lock in lowered.body.locks_at(index) {
            if lowered.liveness().before(index).contains(lock)
                && let Some(object) = frame.object(t, lock)
            {
                crate::thread::try_unlock(t, object);
            }
        }
        let result = self.result_of(t, order);
        if let Order::Return(_) = order { self.exit(t, index, result) } else { result }
    }

    fn result_of(&self, t: &Thread, order: Order) -> u64 {
        match order {
            Order::Pop => {
                t.debug.take_end(self.context.frame.pointer);
                t.debug.repeats_call.set(true);
                0
            }
            Order::Return(_) if self.context.method.result_kind() == Some(Kind::Reference) => {
                let result = t.debug.result.get();
                t.debug.result.set(Ref::NULL);
                result.0.into()
            }
            Order::Return(bits) => bits,
        }
    }
}
