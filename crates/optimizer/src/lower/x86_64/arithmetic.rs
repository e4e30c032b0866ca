//! Arithmetic on integers, with Java's results at the edges.

use super::assembler::{Alu, Assembler, Cond, Mem, Rm, Shift, Single, Size, Vex};
use super::{GENERAL, RAX, RCX, RDX};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::register_set::Reg;

const POPCNT: Vex = Vex(0xf3, &[0xb8]);
/// Before v3 this is `bsf`, which gives the same unless the operand is zero.
pub const TZCNT: Vex = Vex(0xf3, &[0xbc]);
const LZCNT: Vex = Vex(0xf3, &[0xbd]);
const BSF: Vex = Vex(0, &[0xbc]);
const BSR: Vex = Vex(0, &[0xbd]);
/// Spreads the sign of `rax` over `rdx`.
const CDQ: u8 = 0x99;

fn alu_of(op: Binary) -> Option<Alu> {
    Some(match op {
        Binary::Add => Alu::Add,
        Binary::Sub => Alu::Sub,
        Binary::And => Alu::And,
        Binary::Or => Alu::Or,
        Binary::Xor => Alu::Xor,
        _ => return None,
    })
}

impl Assembler {
    /// For the operations that write over their first operand, and need no other register.
    pub fn combine(&mut self, op: Binary, size: Size, to: Reg, other: Rm) {
        match (op, alu_of(op)) {
            (_, Some(op)) => self.alu(op, size, to, other),
            (Binary::Mul, _) => self.encode(size, &[0x0f, 0xaf], to, other),
            _ => {
                self.alu(Alu::Cmp, size, to, other);
                self.move_if(if op == Binary::Min { Cond::GREATER } else { Cond::LESS }, size, to, other);
            }
        }
    }
}

impl Lowerer<'_> {
    pub fn unary(&mut self, op: Unary, value: Value, x: Value) {
        let (from, size) = (self.graph[x].ty, Size::of(self.graph[x].ty));
        match op {
            Unary::Reinterpret => _ = self.define_over(value, x),
            Unary::Convert if from == Ty::Long && self.is_spent(x) && !self.mode(value).may_be_index => {
                self.define_over(value, x);
            }
            Unary::Neg => {
                let result = self.define_over(value, x);
                self.asm.single(Single::Negate, size, result);
            }
            Unary::ReverseBytes => {
                let result = self.define_over(value, x);
                self.asm.with_register(size, &[0x0f], 0xc8, result);
            }
            Unary::Abs => {
                let (x, result) = (self.register(x), self.define_apart(value));
                self.asm.mov(size, result, x);
                self.asm.single(Single::Negate, size, result);
                self.asm.move_if(Cond::SIGN, size, result, x);
            }
            Unary::LeadingZeros | Unary::TrailingZeros if !self.asm.is_v3 => self.scan_bits(op, value, x),
            _ => {
                let is_natural = self.graph[x].facts.low >= 0;
                let (x, result) = (self.operand(x), self.define(value));
                match op {
                    Unary::LeadingZeros => self.asm.prefixed(LZCNT, size, result, x),
                    Unary::TrailingZeros => self.asm.prefixed(TZCNT, size, result, x),
                    Unary::BitCount => self.asm.prefixed(POPCNT, size, result, x),
                    Unary::ToByte => self.asm.extend(true, Size::Byte, result, x),
                    Unary::ToShort => self.asm.extend(true, Size::Word, result, x),
                    Unary::Convert if from == Ty::Int && !is_natural => self.asm.sign_extend(result, x),
                    _ => self.asm.mov(Size::Dword, result, x),
                }
            }
        }
    }

    /// The older instructions give the bit's position, and nothing for zero.
    fn scan_bits(&mut self, op: Unary, value: Value, x: Value) {
        let (ty, is_leading) = (self.graph[x].ty, op == Unary::LeadingZeros);
        let (x, for_zero, result) = (self.operand(x), self.temporary(GENERAL), self.define(value));
        self.asm.constant(for_zero, if is_leading { 2 * ty.bits() - 1 } else { ty.bits() }.into());
        self.asm.prefixed(if is_leading { BSR } else { BSF }, Size::of(ty), result, x);
        self.asm.move_if(Cond::EQUAL, Size::Dword, result, for_zero);
        if is_leading {
            self.asm.alu_with(Alu::Xor, Size::Dword, result, ty.bits() as i32 - 1);
        }
    }

    pub fn binary(&mut self, op: Binary, value: Value, x: Value, y: Value) {
        let (size, shift) = (Size::of(self.graph[value].ty), self.mode(value).shift);
        // A sum in another register than its operands' needs no move.
        let is_moving = |this: &Self, operand| {
            let own = this.registers.held(operand).register;
            own.is_some() && (!this.is_spent(operand) || this.has_better_register(value, operand))
        };
        match (op, self.immediate(y)) {
            (Binary::Div | Binary::Rem, _) => self.divide(op, value, x, y),
            (Binary::MultiplyHigh, _) => {
                self.reserve(&[RAX, RDX]);
                let x = self.operand(x);
                self.copy_to(RAX, y);
                self.asm.single(Single::MultiplySigned, size, x);
                self.define_in(value, RDX, false);
            }
            _ if op.is_shift() => self.shift(op, value, x, y),
            (Binary::Add, Some(addend)) if shift == 0 && is_moving(self, x) => {
                let (x, result) = (self.register(x), self.define(value));
                self.asm.lea(size, result, Mem::at(x, addend));
            }
            (Binary::Add, _) if shift != 0 || is_moving(self, x) && is_moving(self, y) => {
                let (x, y, result) = (self.register(x), self.register(y), self.define(value));
                self.asm.lea(size, result, Mem::indexed(x, y, shift, 0));
            }
            (Binary::Mul, Some(factor)) => self.multiply(value, x, factor),
            (Binary::And, _) if let Some(mask @ (0xff | 0xffff | 0xffff_ffff)) = self.graph.constant(y) => {
                let (x, result) = (self.operand(x), self.define(value));
                match Size::of_bytes(mask.count_ones() as usize / 8) {
                    Size::Dword => self.asm.mov(Size::Dword, result, x),
                    narrow => self.asm.extend(false, narrow, result, x),
                }
            }
            (_, Some(constant)) if let Some(op) = alu_of(op) => {
                let result = self.define_over(value, x);
                self.asm.alu_with(op, size, result, constant);
            }
            _ => {
                let is_better = !self.is_spent(x) || self.has_better_register(value, x);
                let swaps = op != Binary::Sub && (self.is_spent(y) && is_better || self.mode(x).is_fused);
                let (x, y) = if swaps { (y, x) } else { (x, y) };
                let (y, result) = (self.operand(y), self.define_over(value, x));
                self.asm.combine(op, size, result, y);
            }
        }
    }

    fn has_better_register(&self, value: Value, operand: Value) -> bool {
        self.hints.register_for(value).is_some_and(|hint| Some(hint) != self.registers.held(operand).register)
    }

    /// A shift and an addition take less time than a multiplication, which hash functions wait for.
    fn multiply(&mut self, value: Value, x: Value, factor: i32) {
        let (size, wide) = (Size::of(self.graph[value].ty), i64::from(factor));
        let near_power =
            [(wide - 1, Alu::Add), (wide + 1, Alu::Sub)].into_iter().find(|it| it.0 > 1 && it.0.count_ones() == 1);
        match near_power {
            Some((power @ ..=8, Alu::Add)) => {
                let (x, result) = (self.register(x), self.define(value));
                self.asm.lea(size, result, Mem::indexed(x, x, power.ilog2() as u8, 0));
            }
            Some((power, correction)) => {
                let (x, result) = (self.register(x), self.define_apart(value));
                self.asm.mov(size, result, x);
                self.asm.shift(Shift::Left, size, result, power.ilog2() as u8);
                self.asm.alu(correction, size, result, x);
            }
            None => {
                let (x, result) = (self.operand(x), self.define(value));
                self.asm.encode(size, &[0x69], result, x);
                self.asm.immediate(&factor.to_le_bytes());
            }
        }
    }

    fn shift(&mut self, op: Binary, value: Value, x: Value, count: Value) {
        let (size, bits) = (Size::of(self.graph[value].ty), self.graph[value].ty.bits() as u8);
        let (shift, prefix) = match op {
            Binary::Shl => (Shift::Left, 0x66),
            Binary::Shr => (Shift::RightSigned, 0xf3),
            Binary::Ushr => (Shift::Right, 0xf2),
            _ => (Shift::RotateLeft, 0),
        };
        let rotates = op == Binary::RotateLeft;
        match self.graph.constant(count).map(|count| count as u8 % bits) {
            Some(count) if rotates && self.asm.is_v3 => {
                let (x, result) = (self.operand(x), self.define(value));
                self.asm.rotate_right(size, result, x, (bits - count) % bits);
            }
            Some(count) => {
                let result = self.define_over(value, x);
                self.asm.shift(shift, size, result, count);
            }
            None if !rotates && self.asm.is_v3 => {
                let (count, x, result) = (self.register(count), self.operand(x), self.define(value));
                self.asm.vex(Vex(prefix, &[0x38, 0xf7]), size, result, Some(count), x);
            }
            None => {
                self.reserve(&[RCX]);
                self.copy_to(RCX, count);
                let result = self.define_over(value, x);
                self.asm.encode(size, &[0xd3], Reg(shift as u8), result);
            }
        }
    }

    /// The processor traps on the least number over -1. It also divides `long`s several times slower than `int`s.
    fn divide(&mut self, op: Binary, value: Value, x: Value, y: Value) {
        let (ty, [dividend, divisor]) = (self.graph[value].ty, [x, y].map(|operand| self.graph[operand].facts));
        let size = Size::of(ty);
        self.reserve(&[RAX, RDX]);
        let y = self.operand(y);
        self.copy_to(RAX, x);
        let divide_short = |asm: &mut Assembler| {
            asm.alu(Alu::Xor, Size::Dword, RDX, RDX);
            asm.single(Single::Divide, Size::Dword, y);
        };
        let done = self.label();
        if ty == Ty::Int && dividend.low >= 0 && divisor.low >= 0 {
            divide_short(&mut self.asm);
        } else {
            if ty == Ty::Long {
                let long = self.asm.chunks.label_like_current(0.5);
                self.asm.mov(size, RDX, y);
                self.asm.alu(Alu::Or, size, RDX, RAX);
                self.asm.shift(Shift::Right, size, RDX, 32);
                self.leave_if(Cond::NOT_EQUAL, long);
                divide_short(&mut self.asm);
                self.go_to(done, long);
            }
            if divisor.low < 0 && dividend.low == Facts::any(ty).low {
                let usual = self.label();
                self.asm.compare_with(size, y, -1);
                self.branch_off(Cond::EQUAL, usual);
                self.asm.single(Single::Negate, size, RAX);
                self.asm.alu(Alu::Xor, Size::Dword, RDX, RDX);
                self.go_to(done, usual);
            }
            self.asm.with_register(size, &[], CDQ, RAX);
            self.asm.single(Single::DivideSigned, size, y);
        }
        self.go_to(done, done);
        self.define_in(value, if op == Binary::Div { RAX } else { RDX }, false);
    }
}
