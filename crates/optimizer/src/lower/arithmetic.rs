//! Arithmetic, with Java's results at the edges.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use grimsey_bytecode::CompareOp;
use grimsey_compiler::Service;
use grimsey_compiler::abi::Helper;

use super::{Lowerer, machine_type};
use crate::ir::*;

impl Lowerer<'_> {
    pub fn unary(&mut self, op: Unary, ty: Ty, operand: Value) -> clif::Value {
        let (from, to, x) = (self.graph[operand].ty, machine_type(ty), self.primitive(operand));
        let is_natural = self.graph[operand].facts.low >= 0;
        let result = match op {
            Unary::Neg if ty.is_integer() => self.ins().ineg(x),
            Unary::Neg => self.ins().fneg(x),
            Unary::Abs if ty.is_integer() => self.ins().iabs(x),
            Unary::Abs => self.ins().fabs(x),
            Unary::Sqrt => self.ins().sqrt(x),
            Unary::Floor => self.ins().floor(x),
            Unary::Ceil => self.ins().ceil(x),
            Unary::Rint => self.ins().nearest(x),
            Unary::LeadingZeros => self.ins().clz(x),
            Unary::TrailingZeros => self.ins().ctz(x),
            Unary::BitCount => self.ins().popcnt(x),
            Unary::ReverseBytes => self.ins().bswap(x),
            Unary::ToByte | Unary::ToShort => {
                let narrow = self.ins().ireduce(if op == Unary::ToByte { I8 } else { I16 }, x);
                self.ins().sextend(I32, narrow)
            }
            Unary::Unsigned => self.ins().uextend(to, x),
            Unary::Reinterpret => self.reinterpret(x, to),
            Unary::Convert => match (from, ty) {
                (Ty::Int, Ty::Long) if is_natural => self.ins().uextend(to, x),
                (Ty::Int, Ty::Long) => self.ins().sextend(to, x),
                (Ty::Long, Ty::Int) => x,
                (Ty::Float, Ty::Double) => self.ins().fpromote(to, x),
                (Ty::Double, Ty::Float) => self.ins().fdemote(to, x),
                (Ty::Int | Ty::Long, _) => self.ins().fcvt_from_sint(to, x),
                _ => self.ins().fcvt_to_sint_sat(to, x),
            },
        };
        if self.function.dfg.value_type(result) == to { result } else { self.ins().ireduce(to, result) }
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> clif::Value {
        let (ty, x, y) = (self.graph[a].ty, self.primitive(a), self.primitive(b));
        match (op, ty.is_integer()) {
            (Binary::Mul, true) => self.multiply(x, y, self.graph.constant(b)),
            (Binary::Div | Binary::Rem, true) => self.divide(op, [a, b], x, y),
            (Binary::Rem, false) if self.context.processor.fuses => self.floating_remainder(ty, x, y),
            (Binary::Rem, false) => self.ask_remainder(ty, x, y),
            (Binary::And, _)
                if self.graph.constant(b) == Some(0xff)
                    && let Some(&byte) = self.unsigned_bytes.get(&a) =>
            {
                byte
            }
            // This needs no copy of the operand.
            (Binary::And, _) if let Some(mask @ (0xff | 0xffff)) = self.graph.constant(b) => {
                let narrow = self.ins().ireduce(if mask == 0xff { I8 } else { I16 }, x);
                self.ins().uextend(machine_type(ty), narrow)
            }
            _ => self.plain_binary(op, x, y),
        }
    }

    /// One instruction.
    pub fn plain_binary(&mut self, op: Binary, x: clif::Value, y: clif::Value) -> clif::Value {
        match (op, self.function.dfg.value_type(x).is_int()) {
            (Binary::Add, true) => self.ins().iadd(x, y),
            (Binary::Sub, true) => self.ins().isub(x, y),
            (Binary::Mul, true) => self.ins().imul(x, y),
            (Binary::Min, true) => self.ins().smin(x, y),
            (Binary::Max, true) => self.ins().smax(x, y),
            (Binary::Add, false) => self.ins().fadd(x, y),
            (Binary::Sub, false) => self.ins().fsub(x, y),
            (Binary::Mul, false) => self.ins().fmul(x, y),
            (Binary::Div, false) => self.ins().fdiv(x, y),
            (Binary::Min, false) => self.ins().fmin(x, y),
            (Binary::Max, false) => self.ins().fmax(x, y),
            (Binary::Div | Binary::Rem, _) => unreachable!("these need more"),
            (Binary::And, _) => self.ins().band(x, y),
            (Binary::Or, _) => self.ins().bor(x, y),
            (Binary::Xor, _) => self.ins().bxor(x, y),
            (Binary::Shl, _) => self.ins().ishl(x, y),
            (Binary::Shr, _) => self.ins().sshr(x, y),
            (Binary::Ushr, _) => self.ins().ushr(x, y),
            (Binary::RotateLeft, _) => self.ins().rotl(x, y),
            (Binary::MultiplyHigh, _) => self.ins().smulhi(x, y),
        }
    }

    fn ask_remainder(&mut self, ty: Ty, x: clif::Value, y: clif::Value) -> clif::Value {
        let service = if ty == Ty::Float { Service::FloatRemainder } else { Service::DoubleRemainder };
        self.ask(Helper::PreservingService, service, &[x, y]);
        self.read_buffer(0, ty)
    }

    /// The true remainder can be represented, so a fused multiplication gives it exactly from the right quotient. Any other
    /// quotient gives a result that is negative, or no less than the divisor.
    fn floating_remainder(&mut self, ty: Ty, x: clif::Value, y: clif::Value) -> clif::Value {
        let (dividend, divisor) = (self.ins().fabs(x), self.ins().fabs(y));
        let quotient = self.ins().fdiv(dividend, divisor);
        let whole = self.ins().floor(quotient);
        let negated = self.ins().fneg(whole);
        let rest = self.ins().fma(negated, divisor, dividend);
        let (slow, done) = (self.new_block(true), self.new_block(self.is_cold));
        let size = self.ins().fabs(rest);
        for (condition, other) in
            [(FloatCC::UnorderedOrLessThan, size), (FloatCC::UnorderedOrGreaterThanOrEqual, divisor)]
        {
            let is_wrong = self.ins().fcmp(condition, rest, other);
            self.leave_if(is_wrong, slow);
        }
        let signed = self.ins().fcopysign(rest, x);
        self.ins().jump(done, &[BlockArg::Value(signed)]);
        self.block = slow;
        let asked = self.ask_remainder(ty, x, y);
        self.ins().jump(done, &[BlockArg::Value(asked)]);
        self.block = done;
        self.function.dfg.append_block_param(done, machine_type(ty))
    }

    /// A shift and an addition take less time than a multiplication, which hash functions wait for.
    fn multiply(&mut self, x: clif::Value, y: clif::Value, constant: Option<i64>) -> clif::Value {
        match constant.filter(|constant| (3..1 << 30).contains(constant)) {
            Some(factor) if (factor - 1).count_ones() == 1 => {
                let shifted = self.ins().ishl_imm_u(x, i64::from(factor.ilog2()));
                self.ins().iadd(x, shifted)
            }
            Some(factor) if (factor + 1).count_ones() == 1 => {
                let shifted = self.ins().ishl_imm_u(x, i64::from(factor.ilog2() + 1));
                self.ins().isub(shifted, x)
            }
            _ => self.ins().imul(x, y),
        }
    }

    /// The processor traps on the least number over -1. It also divides `long`s several times slower than `int`s.
    fn divide(&mut self, op: Binary, operands: [Value; 2], x: clif::Value, y: clif::Value) -> clif::Value {
        let (ty, is_quotient) = (self.function.dfg.value_type(x), op == Binary::Div);
        let unsigned = |this: &mut Self, x, y| if is_quotient { this.ins().udiv(x, y) } else { this.ins().urem(x, y) };
        if ty == I32 && operands.iter().all(|&operand| self.graph[operand].facts.low >= 0) {
            return unsigned(self, x, y);
        }
        let done = self.new_block(self.is_cold);
        let leave_if = |this: &mut Self, condition, is_cold: bool, result: &dyn Fn(&mut Self) -> clif::Value| {
            let (special, rest) = (this.new_block(is_cold), this.new_block(this.is_cold));
            this.ins().brif(condition, special, &[], rest, &[]);
            this.block = special;
            let result = result(this);
            this.ins().jump(done, &[BlockArg::Value(result)]);
            this.block = rest;
        };
        if ty != I32 {
            let both = self.ins().bor(x, y);
            let high = self.ins().ushr_imm_u(both, 32);
            let is_short = self.ins().icmp_imm_s(IntCC::Equal, high, 0);
            leave_if(self, is_short, self.is_cold, &|this| {
                let (x, y) = (this.ins().ireduce(I32, x), this.ins().ireduce(I32, y));
                let result = unsigned(this, x, y);
                this.ins().uextend(ty, result)
            });
        }
        if is_quotient {
            let is_minus_one = self.ins().icmp_imm_s(IntCC::Equal, y, -1);
            leave_if(self, is_minus_one, true, &|this| this.ins().ineg(x));
        }
        let result = if is_quotient { self.ins().sdiv(x, y) } else { self.ins().srem(x, y) };
        self.ins().jump(done, &[BlockArg::Value(result)]);
        self.block = done;
        self.function.dfg.append_block_param(done, ty)
    }

    pub fn order(&mut self, order: CompareOp, a: Value, b: Value) -> clif::Value {
        let (x, y) = (self.primitive(a), self.primitive(b));
        let (above, below) = match order {
            CompareOp::Long => {
                (self.ins().icmp(IntCC::SignedGreaterThan, x, y), self.ins().icmp(IntCC::SignedLessThan, x, y))
            }
            CompareOp::FloatLess | CompareOp::DoubleLess => {
                (self.ins().fcmp(FloatCC::GreaterThan, x, y), self.ins().fcmp(FloatCC::UnorderedOrLessThan, x, y))
            }
            _ => (self.ins().fcmp(FloatCC::UnorderedOrGreaterThan, x, y), self.ins().fcmp(FloatCC::LessThan, x, y)),
        };
        let difference = self.ins().isub(above, below);
        self.ins().sextend(I32, difference)
    }
}
