//! Arithmetic on floating-point numbers, with Java's results at the edges.

use grimsey_bytecode::CompareOp;
use grimsey_compiler::Service;
use grimsey_compiler::abi::Helper;

use super::assembler::{Alu, Assembler, Cond, Datum, Mem, Rm, Single, Size, Vex};
use super::copies::{XORPS, scalar};
use super::{FLOATING, GENERAL, SCRATCH};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::moves::Spot;
use crate::lower::register_set::Reg;

const ANDPS: Vex = Vex(0, &[0x54]);
const ORPS: Vex = Vex(0, &[0x56]);
/// For `roundsd`, without an exception for an inexact result.
const TO_NEAREST: u8 = 8;
const DOWN: u8 = 9;
const UP: u8 = 10;

fn instruction(op: Binary, ty: Ty) -> Vex {
    let opcode: &[u8] = match op {
        Binary::Add => &[0x58],
        Binary::Mul => &[0x59],
        Binary::Sub => &[0x5c],
        Binary::Min => &[0x5d],
        Binary::Div => &[0x5e],
        Binary::Max => &[0x5f],
        _ => unreachable!("the others are for integers, or need more"),
    };
    Vex(scalar(ty.is_wide()), opcode)
}

fn sign_bit(ty: Ty) -> u64 {
    1 << (ty.bits() - 1)
}

impl Assembler {
    /// Sets the flags as for unsigned numbers. A NaN counts as equal and below, and sets that of [`Cond::UNORDERED`].
    pub fn compare_floating(&mut self, ty: Ty, x: Reg, y: impl Into<Rm>) {
        self.vex(Vex(if ty.is_wide() { 0x66 } else { 0 }, &[0x2e]), Size::Dword, x, None, y);
    }

    /// `to` may be `x`, but not `y` unless that is `x`.
    fn floating(&mut self, code: Vex, to: Reg, x: Reg, y: impl Into<Rm>) {
        if !self.is_v3 {
            self.load(to, x.into(), true);
        }
        self.vex(code, Size::Dword, to, Some(if self.is_v3 { x } else { to }), y);
    }

    /// An operand in memory would have to be aligned and sixteen bytes long.
    fn mask(&mut self, code: Vex, to: Reg, x: Reg, bits: u64) {
        let bits = self.datum(Datum::Word(bits));
        self.load(SCRATCH, bits, true);
        self.floating(code, to, x, SCRATCH);
    }

    fn clear(&mut self, register: Reg) {
        self.floating(XORPS, register, register, register);
    }

    /// One that keeps the rest of its first operand, and so would wait for whatever has written that last.
    fn convert(&mut self, code: Vex, to: Reg, x: Reg) {
        self.floating(code, to, x, x);
    }

    fn round(&mut self, ty: Ty, to: Reg, x: Reg, mode: u8) {
        self.convert(Vex(0x66, if ty.is_wide() { &[0x3a, 0x0b] } else { &[0x3a, 0x0a] }), to, x);
        self.immediate(&[mode]);
    }
}

impl Lowerer<'_> {
    pub fn floating_unary(&mut self, op: Unary, value: Value, x: Value) {
        let (from, ty) = (self.graph[x].ty, self.graph[value].ty);
        let (x, result) = (self.register(x), self.define(value));
        match op {
            Unary::Neg => self.asm.mask(XORPS, result, x, sign_bit(ty)),
            Unary::Abs => self.asm.mask(ANDPS, result, x, sign_bit(ty) - 1),
            Unary::Sqrt => self.asm.convert(Vex(scalar(ty.is_wide()), &[0x51]), result, x),
            Unary::Floor => self.asm.round(ty, result, x, DOWN),
            Unary::Ceil => self.asm.round(ty, result, x, UP),
            Unary::Rint => self.asm.round(ty, result, x, TO_NEAREST),
            Unary::Reinterpret => self.asm.load(result, x.into(), ty.is_wide()),
            _ if ty.is_integer() => self.truncate(from, ty, result, x),
            _ if from.is_integer() => {
                self.asm.clear(result);
                self.asm.vex(Vex(scalar(ty.is_wide()), &[0x2a]), Size::of(from), result, Some(result), x);
            }
            _ => self.asm.convert(Vex(scalar(from.is_wide()), &[0x5a]), result, x),
        }
    }

    /// The instruction gives the least integer for a NaN and for whatever is out of range.
    fn truncate(&mut self, from: Ty, ty: Ty, result: Reg, x: Reg) {
        let (size, done, not_a_number) = (Size::of(ty), self.label(), self.cold_label());
        self.asm.vex(Vex(scalar(from.is_wide()), &[0x2c]), size, result, None, x);
        self.asm.compare_with(size, result, 1);
        self.branch_off(Cond::OVERFLOW, done);
        self.asm.clear(SCRATCH);
        self.asm.compare_floating(from, x, SCRATCH);
        self.leave_if(Cond::UNORDERED, not_a_number);
        self.leave_if(Cond::BELOW, done);
        self.asm.single(Single::Not, size, result);
        self.go_to(done, not_a_number);
        self.asm.alu(Alu::Xor, Size::Dword, result, result);
        self.go_to(done, done);
    }

    pub fn floating_binary(&mut self, op: Binary, value: Value, x: Value, y: Value) {
        let ty = self.graph[value].ty;
        match op {
            Binary::Rem => self.floating_remainder(value, x, y),
            Binary::Min | Binary::Max => {
                let (y, result) = (self.register(y), self.define_over(value, x));
                self.extreme(op, ty, result, y);
            }
            _ if self.asm.is_v3 => {
                let (x, y, result) = (self.register(x), self.operand(y), self.define(value));
                self.asm.floating(instruction(op, ty), result, x, y);
            }
            _ => {
                let (y, result) = (self.operand(y), self.define_over(value, x));
                self.asm.floating(instruction(op, ty), result, result, y);
            }
        }
    }

    /// The instructions give their second operand for two zeros and for a NaN.
    pub fn extreme(&mut self, op: Binary, ty: Ty, to: Reg, other: Reg) {
        let (done, not_a_number, equal) = (self.label(), self.cold_label(), self.cold_label());
        self.asm.compare_floating(ty, to, other);
        self.leave_if(Cond::EQUAL, equal);
        self.asm.floating(instruction(op, ty), to, to, other);
        self.go_to(done, equal);
        self.leave_if(Cond::UNORDERED, not_a_number);
        self.asm.floating(if op == Binary::Min { ORPS } else { ANDPS }, to, to, other);
        self.go_to(done, not_a_number);
        self.asm.floating(instruction(Binary::Add, ty), to, to, other);
        self.go_to(done, done);
    }

    pub fn multiply_add(&mut self, value: Value, args: &[Value]) {
        let size = Size::of(self.graph[value].ty);
        let (x, y, result) = (self.register(args[0]), self.operand(args[1]), self.define_over(value, args[2]));
        // `vfmadd231sd`
        self.asm.vex(Vex(0x66, &[0x38, 0xb9]), size, result, Some(x), y);
    }

    /// The true remainder can be represented, so a fused multiplication gives it exactly from the right quotient. Any other
    /// quotient gives a result that is negative, or no less than the divisor.
    fn floating_remainder(&mut self, value: Value, x: Value, y: Value) {
        let (ty, x, y) = (self.graph[value].ty, self.register(x), self.register(y));
        let (dividend, divisor, rest) = (self.temporary(FLOATING), self.temporary(FLOATING), self.define_apart(value));
        let done = self.label();
        if self.asm.is_v3 {
            let slow = self.cold_label();
            self.asm.mask(ANDPS, dividend, x, sign_bit(ty) - 1);
            self.asm.floating(ANDPS, divisor, y, SCRATCH);
            self.asm.floating(instruction(Binary::Div, ty), rest, dividend, divisor);
            self.asm.round(ty, rest, rest, DOWN);
            // `vfnmadd213sd`
            self.asm.vex(Vex(0x66, &[0x38, 0xad]), Size::of(ty), rest, Some(divisor), dividend);
            self.asm.compare_floating(ty, divisor, rest);
            self.leave_if(Cond::ABOVE.inverse(), slow);
            self.asm.clear(SCRATCH);
            self.asm.compare_floating(ty, rest, SCRATCH);
            self.leave_if(Cond::BELOW, slow);
            self.asm.floating(XORPS, dividend, dividend, x);
            self.asm.floating(ORPS, rest, rest, dividend);
            self.go_to(done, slow);
        }
        let service = if ty == Ty::Float { Service::FloatRemainder } else { Service::DoubleRemainder };
        self.ask_in_passing(Helper::PreservingService, service, &[Spot::Register(x), Spot::Register(y)]);
        self.asm.load(rest, Mem::in_buffer(0).into(), ty.is_wide());
        self.go_to(done, done);
    }

    pub fn order(&mut self, order: CompareOp, value: Value, x: Value, y: Value) {
        // A NaN counts as below, so the operands change places where it is to be above.
        let is_reversed = matches!(order, CompareOp::FloatGreater | CompareOp::DoubleGreater);
        let (ty, (x, y)) = (Ty::compared_by(order), if is_reversed { (y, x) } else { (x, y) });
        let (x, y, other, result) = (self.register(x), self.operand(y), self.temporary(GENERAL), self.define(value));
        let (above, below) = if ty == Ty::Long {
            self.asm.alu(Alu::Cmp, Size::Qword, x, y);
            (Cond::GREATER, Cond::LESS)
        } else {
            self.asm.compare_floating(ty, x, y);
            if is_reversed { (Cond::BELOW, Cond::ABOVE) } else { (Cond::ABOVE, Cond::BELOW) }
        };
        self.asm.set_if(above, result);
        self.asm.set_if(below, other);
        self.asm.alu(Alu::Sub, Size::Byte, result, other);
        self.asm.extend(true, Size::Byte, result, result);
    }
}
