//! The interpreter: the reference for every tier, and the slow path of baseline code.

use std::ops::ControlFlow;

use grimsey_bytecode::{Insn, Reg, Target};
use grimsey_heap::Ref;

use super::operations::Context;
use super::{Frame, arithmetic, unwind};
use crate::tiering::{self, Heat, Mark};
use crate::{Result, Thread, Version, errors, layout, vm};

pub(super) enum Outcome {
    Returned(u64),
    /// The frame is to continue at this address.
    Compiled(usize),
    /// The frame is to go on after its instruction, once the thread has the monitor that it has asked for.
    MustBlock,
}

pub(super) enum Flow {
    Next,
    Jump(Target),
    Return(u64),
    MustBlock,
}

pub(super) fn run(t: &mut Thread, context: &Context, mut index: Target, is_call: bool) -> Result<Outcome> {
    // A copy on this frame is what lets the loop keep the fields in registers.
    let context = Context { is_step: false, ..*context };
    let Context { version, lowered, frame, .. } = context;
    macro_rules! throw_requested {
        ($index:expr) => {
            match throw_requested(t, &context, $index)? {
                ControlFlow::Continue(handler) => handler,
                ControlFlow::Break(value) => return Ok(Outcome::Returned(value)),
            }
        };
    }
    if t.poll() {
        index = throw_requested!(index);
    } else if is_call && let Some(pc) = tiering::heat(t, version, 0, Heat::Call) {
        return Ok(Outcome::Compiled(pc));
    }
    let insns = &lowered.body.insns[..];
    loop {
        frame.set_position(index, false);
        // SAFETY: lowering keeps targets in range, and lets no path run off the end.
        let target = match execute(t, &context, index, unsafe { insns.get_unchecked(index as usize) }) {
            Ok(Flow::Next) => {
                index += 1;
                continue;
            }
            Ok(Flow::Jump(target)) => target,
            Ok(Flow::Return(value)) => return Ok(Outcome::Returned(value)),
            Ok(Flow::MustBlock) => return Ok(Outcome::MustBlock),
            Err(thrown) => {
                context.note_failure(index);
                unwind::catch(t, version, frame, index).ok_or(thrown)?
            }
        };
        if target <= index {
            frame.set_position(target, false);
            if t.poll() {
                index = throw_requested!(target);
                continue;
            }
            if let Some(pc) = tiering::heat(t, version, target, Heat::Loop) {
                vm().stats.osr_entries.add(1);
                return Ok(Outcome::Compiled(pc));
            }
        }
        index = target;
    }
}

/// Goes on to an instruction that has a way to the handlers, and throws the asynchronous exception there. Gives the
/// handler that has caught it, or the method's result if that has come first.
#[cold]
fn throw_requested(t: &mut Thread, context: &Context, mut index: Target) -> Result<ControlFlow<u64, Target>> {
    /// A loop that has found no such instruction by then has none.
    const PATIENCE: usize = 1000;
    let &Context { version, lowered, frame, .. } = context;
    let insn = |index: Target| lowered.body.insns[index as usize];
    let mut turns = 0..if lowered.body.handlers.is_empty() { 0 } else { PATIENCE };
    let thrown = loop {
        frame.set_position(index, false);
        if insn(index).can_throw() && !matches!(insn(index), Insn::MonitorExit { .. }) || turns.next().is_none() {
            break t.throw_requested();
        }
        match execute_one(t, context, index) {
            Ok(Flow::Next) => index += 1,
            Ok(Flow::Jump(target)) => index = target,
            Ok(Flow::Return(value)) => return Ok(ControlFlow::Break(value)),
            Ok(Flow::MustBlock) => unreachable!("an instruction that locks can throw"),
            Err(thrown) => break thrown,
        }
    };
    let handler = if insn(index).can_throw() { unwind::catch(t, version, frame, index) } else { None };
    handler.map(ControlFlow::Continue).ok_or(thrown)
}

/// Runs one instruction, which neither jumps nor returns, in a compiled frame.
pub(super) fn step(t: &mut Thread, version: &'static Version, frame: Frame, index: Target) -> Result<Flow> {
    execute_one(t, &Context { is_step: true, ..Context::new(version, frame) }, index)
}

#[inline(never)]
pub(super) fn execute_one(t: &mut Thread, context: &Context, index: Target) -> Result<Flow> {
    let flow = execute(t, context, index, &context.lowered.body.insns[index as usize]);
    if flow.is_err() {
        context.note_failure(index);
    }
    flow
}

#[inline(always)]
pub(super) fn execute(t: &mut Thread, context: &Context, index: Target, insn: &Insn) -> Result<Flow> {
    let frame = context.frame;
    let jump_if = |taken: bool, target| {
        context.count(index, usize::from(!taken));
        Ok(if taken { Flow::Jump(target) } else { Flow::Next })
    };
    macro_rules! non_null {
        ($reg:expr) => {
            match frame.object(t, $reg) {
                Some(object) => object,
                None => return Err(t.throw_bare(errors::NULL_POINTER)),
            }
        };
    }
    macro_rules! element {
        ($kind:expr, $array:expr, $index:expr) => {{
            let (array, position) = (non_null!($array), frame.int($index));
            let length = array.length();
            if position as u32 as usize >= length {
                return Err(super::operations::throw_out_of_bounds(t, position.into(), length));
            }
            (array, layout::ARRAY_DATA + position as usize * $kind.size())
        }};
    }
    macro_rules! integer {
        ($width:ident, $op:expr, $dst:expr, $a:expr, $b:expr) => {
            match arithmetic::$width($op, frame.bits($a), $b) {
                Some(bits) => frame.set_bits($dst, bits),
                None => return Err(t.throw(errors::ARITHMETIC, "/ by zero")),
            }
        };
    }
    match *insn {
        Insn::Const { dst, bits } => frame.set_bits(dst, bits as u64),
        Insn::Null { dst } => frame.set_reference(dst, Ref::NULL),
        Insn::LoadConstant { dst, constant } => frame.set(dst, context.constant(t, constant)?),
        Insn::Move { dst, src } => frame.set_bits(dst, frame.bits(src)),
        Insn::MoveRef { dst, src } => frame.set_reference(dst, frame.reference(src)),

        Insn::Int { op, dst, a, b } => integer!(int, op, dst, a, frame.bits(b)),
        Insn::IntImm { op, dst, a, b } => integer!(int, op, dst, a, b as u64),
        Insn::Long { op, dst, a, b } => integer!(long, op, dst, a, frame.bits(b)),
        Insn::LongImm { op, dst, a, b } => integer!(long, op, dst, a, b as u64),
        Insn::Float { op, dst, a, b } => frame.set_bits(dst, arithmetic::float(op, frame.bits(a), frame.bits(b))),
        Insn::Double { op, dst, a, b } => frame.set_bits(dst, arithmetic::double(op, frame.bits(a), frame.bits(b))),
        Insn::Unary { op, dst, src } => frame.set_bits(dst, arithmetic::unary(op, frame.bits(src))),
        Insn::Compare { op, dst, a, b } => frame.set_bits(dst, arithmetic::compare(op, frame.bits(a), frame.bits(b))),

        Insn::Goto { target } => return Ok(Flow::Jump(target)),
        Insn::If { condition, a, b, target } => {
            return jump_if(arithmetic::holds(condition, frame.int(a), frame.int(b)), target);
        }
        Insn::IfImm { condition, a, b, target } => {
            return jump_if(arithmetic::holds(condition, frame.int(a), b), target);
        }
        Insn::IfSame { same, a, b, target } => {
            return jump_if((frame.reference(a) == frame.reference(b)) == same, target);
        }
        Insn::IfNull { null, a, target } => return jump_if(frame.reference(a).is_null() == null, target),
        Insn::Switch { value, table } => {
            let table = &context.lowered.body.switches[table as usize];
            let case = table.cases.binary_search_by_key(&frame.int(value), |case| case.0);
            context.count(index, case.unwrap_or(table.cases.len()));
            return Ok(Flow::Jump(case.map_or(table.default, |case| table.cases[case].1)));
        }
        Insn::Return { value } => return Ok(Flow::Return(value.map_or(0, |reg| frame.get(reg)))),
        Insn::Throw { exception } => {
            if frame.reference(exception).is_null() {
                context.version.mark(index, Mark::Threw);
            }
            t.exception.set(non_null!(exception).to_ref());
            t.pending()?;
        }

        Insn::GetField { kind, dst, object, field } => {
            let field = context.field(t, field)?;
            frame.set(dst, non_null!(object).get_bits(kind, field.offset as usize));
        }
        Insn::PutField { src, object, field, .. } => {
            let field = context.field(t, field)?;
            field.store(non_null!(object), frame.get(src));
        }
        Insn::GetStatic { kind, dst, field } => {
            let field = context.static_field(t, field)?;
            frame.set(dst, field.class.object(t).get_bits(kind, field.offset as usize));
        }
        Insn::PutStatic { src, field, .. } => {
            let field = context.static_field(t, field)?;
            field.store(field.class.object(t), frame.get(src));
        }
        Insn::ArrayGet { kind, dst, array, index } => {
            let (array, offset) = element!(kind, array, index);
            frame.set(dst, array.get_bits(kind, offset));
        }
        Insn::ArrayPut { kind, src, array, index } => {
            let (array, offset) = element!(kind, array, index);
            if let Reg::Ref(src) = src
                && let Some(value) = frame.object(t, src)
                && !array.class().component().is_some_and(|component| context.is_instance(value, component))
            {
                let name = value.class().java_name();
                return Err(t.throw(errors::ARRAY_STORE, name));
            }
            array.set_bits(kind, offset, frame.get(src));
        }
        Insn::ArrayLength { dst, array } => frame.set_bits(dst, non_null!(array).length() as u64),
        Insn::FillArray { array, data } => context.fill_array(t, array, data)?,

        Insn::New { dst, class } => frame.set_reference(dst, context.new_object(t, class)?),
        Insn::NewArray { dst, length, class } => {
            frame.set_reference(dst, context.new_array(t, class, &[frame.int(length)])?)
        }
        Insn::NewMultiArray { dst, lengths, class } => {
            let lengths: Vec<i32> =
                context.lowered.body.operands(lengths).iter().map(|&reg| frame.get(reg) as i32).collect();
            frame.set_reference(dst, context.new_array(t, class, &lengths)?);
        }
        Insn::CheckCast { object, class } => context.check_cast(t, object, class)?,
        Insn::InstanceOf { dst, object, class } => {
            frame.set_bits(dst, (context.test(t, object, class)? == Some(true)).into())
        }
        Insn::MonitorEnter { object } => {
            if !context.with_object(t, object, |t, object| Ok(t.lock_or_defer(object)))? {
                return Ok(Flow::MustBlock);
            }
        }
        Insn::MonitorExit { object } => context.with_object(t, object, Thread::unlock)?,
        Insn::Boundary => {}
        Insn::Invoke { dst, callee, arguments } => {
            let result = context.invoke(t, index, callee, arguments)?;
            if let Some(dst) = dst {
                frame.set(dst, result);
            }
        }
    }
    Ok(Flow::Next)
}
