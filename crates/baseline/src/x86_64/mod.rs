//! Code for x86-64, by the conventions of [`grimsey_compiler::abi`].

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => {{
        #[allow(unused_imports, reason = "not every instruction has an operand that needs the trait")]
        use dynasmrt::DynasmApi;
        dynasmrt::dynasm!($emitter.asm; .arch x64; $($code)*)
    }};
}

mod arithmetic;
mod calls;
mod control;
mod counters;
mod emitter;
mod intrinsics;
mod memory;
mod objects;

use emitter::{Emitter, RAX};
use grimsey_bytecode::{Body, Insn, Reg};
use grimsey_compiler::{Compiled, Fact, MethodRef, SiteKind, profile};

pub fn compile(method: MethodRef, body: &Body, facts: &[Fact], counts: bool) -> Compiled {
    let mut e = Emitter::new(method, body, facts, counts);
    e.prologue();
    e.spend(profile::CALL_BUDGET, SiteKind::HotCall);
    for (insn, arrival) in body.insns.iter().zip(crate::flow::arrivals(body)) {
        e.begin_instruction(arrival);
        instruction(&mut e, *insn);
        e.end_instruction();
    }
    e.finish()
}

fn instruction(e: &mut Emitter, insn: Insn) {
    match insn {
        Insn::Const { dst, bits } => e.constant(Reg::Prim(dst), bits),
        Insn::Null { dst } => e.constant(Reg::Ref(dst), 0),
        Insn::LoadConstant { dst, constant } => e.load_constant(dst, constant),
        Insn::Move { dst, src } => {
            e.load(RAX, Reg::Prim(src));
            e.store(Reg::Prim(dst));
        }
        Insn::MoveRef { dst, src } => {
            let is_non_null = e.non_null.contains(src);
            e.load(RAX, Reg::Ref(src));
            e.store(Reg::Ref(dst));
            e.non_null.set(dst, is_non_null);
        }

        Insn::Int { op, dst, a, b } => e.integer(false, op, dst, a, b),
        Insn::IntImm { op, dst, a, b } => e.integer_immediate(false, op, dst, a, b),
        Insn::Long { op, dst, a, b } => e.integer(true, op, dst, a, b),
        Insn::LongImm { op, dst, a, b } => e.integer_immediate(true, op, dst, a, b),
        Insn::Float { op, dst, a, b } => e.floating(false, op, dst, a, b),
        Insn::Double { op, dst, a, b } => e.floating(true, op, dst, a, b),
        Insn::Unary { op, dst, src } => e.unary(op, dst, src),
        Insn::Compare { op, dst, a, b } => e.compare(op, dst, a, b),

        Insn::Goto { target } => e.jump(None, target),
        Insn::If { condition, a, b, target } => e.branch(condition, Reg::Prim(a), Reg::Prim(b), target),
        Insn::IfImm { condition, a, b, target } => e.branch_immediate(condition, Reg::Prim(a), b, target),
        Insn::IfSame { same, a, b, target } => e.branch(control::equality(same), Reg::Ref(a), Reg::Ref(b), target),
        Insn::IfNull { null, a, target } => {
            e.branch_immediate(control::equality(null), Reg::Ref(a), 0, target);
            e.non_null.set(a, null);
        }
        Insn::Switch { value, table } => e.switch(value, table),
        Insn::Return { value } => e.epilogue(value),

        Insn::GetField { kind, dst, object, field } => e.get_field(kind, dst, Some(object), field),
        Insn::PutField { kind, src, object, field } => e.put_field(kind, src, Some(object), field),
        Insn::GetStatic { kind, dst, field } => e.get_field(kind, dst, None, field),
        Insn::PutStatic { kind, src, field } => e.put_field(kind, src, None, field),
        Insn::ArrayGet { kind, dst, array, index } => e.array_get(kind, dst, array, index),
        Insn::ArrayPut { kind, src, array, index } => e.array_put(kind, src, array, index),
        Insn::ArrayLength { dst, array } => e.array_length(dst, array),

        Insn::New { dst, class } => e.new_object(dst, class),
        Insn::NewArray { dst, length, class } => e.new_array(dst, length, class),
        Insn::CheckCast { object, class } => e.check_cast(object, class),
        Insn::InstanceOf { dst, object, class } => e.instance_of(dst, object, class),
        Insn::MonitorEnter { object } => e.monitor(object, true),
        Insn::MonitorExit { object } => e.monitor(object, false),
        Insn::Invoke { dst, callee, arguments } => {
            e.count_call(callee);
            e.invoke(dst, callee, arguments);
        }
        Insn::Boundary => {}
        Insn::Throw { .. } | Insn::FillArray { .. } | Insn::NewMultiArray { .. } => e.step(),
    }
}
