//! Moving a value between registers of both classes, slots, the buffer and constants.

use super::assembler::{Alu, Assembler, Datum, Mem, Rm, Shift, Size, Vex};
use super::{COURIER, GENERAL, RBP};
use crate::ir::VECTOR_SIZE;
use crate::lower::moves::{Move, Spot, Step, Width};
use crate::lower::register_set::Reg;
use crate::lower::slots;

pub const REFERENCE_SHIFT: u8 = 3;

const MOVAPS: Vex = Vex(0, &[0x28]);
pub const XORPS: Vex = Vex(0, &[0x57]);
const TO_FLOATING: Vex = Vex(0x66, &[0x6e]);
const TO_GENERAL: Vex = Vex(0x66, &[0x7e]);
const RORX: Vex = Vex(0xf2, &[0x3a, 0xf0]);

/// The prefix of an instruction on one `double`, or on one `float`.
pub fn scalar(is_wide: bool) -> u8 {
    if is_wide { 0xf2 } else { 0xf3 }
}

fn is_general(register: Reg) -> bool {
    register.0 < 16
}

impl Assembler {
    pub fn operand(&mut self, spot: Spot) -> Rm {
        match spot {
            Spot::Register(register) => register.into(),
            Spot::Slot(slot) => Mem::at(RBP, -(i32::from(slot) * slots::UNIT as i32)).into(),
            Spot::Buffer(word) => Mem::in_buffer(word.into()).into(),
            Spot::Bits(bits) => self.datum(Datum::Word(bits as u64)),
            Spot::Pool(recipe) => Rm::Pool(recipe),
        }
    }

    pub fn step(&mut self, step: Step) {
        match step {
            Step::Move(copy) => self.copy(copy),
            Step::Swap(a, b) => self.exchange(Size::Qword, a, b),
        }
    }

    /// It may change the flags. A word of the buffer is written whole.
    pub fn copy(&mut self, Move { to, from, width }: Move) {
        let is_wide = width == Width::Wide;
        let is_whole = is_wide || matches!(to, Spot::Buffer(_));
        match (to, from) {
            _ if to == from => {}
            (Spot::Register(to), _) if width == Width::Packed => {
                let from = self.operand(from);
                self.load_packed(VECTOR_SIZE as u8, to, from);
            }
            (_, Spot::Register(from)) if width == Width::Packed => {
                let to = self.operand(to);
                self.store_packed(VECTOR_SIZE as u8, to, from);
            }
            (Spot::Register(to), Spot::Bits(0)) if is_general(to) => self.alu(Alu::Xor, Size::Dword, to, to),
            (Spot::Register(to), Spot::Bits(0)) => self.vex(XORPS, Size::Dword, to, Some(to), to),
            (Spot::Register(to), Spot::Bits(bits)) if is_general(to) => {
                self.constant(to, if is_wide { bits } else { (bits as u32).into() })
            }
            (Spot::Register(to), _) => {
                let from = self.operand(from);
                self.load(to, from, is_wide);
            }
            (_, Spot::Register(from)) => {
                let to = self.operand(to);
                self.write(to, from, is_whole);
            }
            (_, Spot::Bits(bits)) if let Ok(constant) = i32::try_from(bits) => {
                let to = self.operand(to);
                self.store_constant(Size::if_wide(is_whole), to, constant);
            }
            _ => {
                self.copy(Move { to: Spot::Register(COURIER), from, width });
                self.copy(Move { to, from: Spot::Register(COURIER), width });
            }
        }
    }

    /// It keeps the flags.
    pub fn constant(&mut self, to: Reg, bits: i64) {
        match (u32::try_from(bits), i32::try_from(bits)) {
            (Ok(_), _) => {
                self.with_register(Size::Dword, &[], 0xb8, to);
                self.bytes(&bits.to_le_bytes()[..4]);
            }
            (_, Ok(negative)) => self.store_constant(Size::Qword, to, negative),
            _ => {
                self.with_register(Size::Qword, &[], 0xb8, to);
                self.bytes(&bits.to_le_bytes());
            }
        }
    }

    /// The registers may be of either class. It keeps the flags.
    pub fn load(&mut self, to: Reg, from: Rm, is_wide: bool) {
        let size = Size::if_wide(is_wide);
        match (is_general(to), from) {
            _ if from == to.into() => {}
            (true, Rm::Reg(from)) if !is_general(from) => self.vex(TO_GENERAL, size, from, None, to),
            (true, _) => self.mov(size, to, from),
            (false, Rm::Reg(from)) if is_general(from) => self.vex(TO_FLOATING, size, to, None, from),
            (false, Rm::Reg(from)) => self.vex(MOVAPS, Size::Dword, to, None, from),
            (false, _) => self.vex(Vex(scalar(is_wide), &[0x10]), Size::Dword, to, None, from),
        }
    }

    /// To memory, from a register of either class.
    pub fn write(&mut self, to: Rm, from: Reg, is_wide: bool) {
        if is_general(from) {
            self.store(Size::if_wide(is_wide), to, from)
        } else {
            self.vex(Vex(scalar(is_wide), &[0x11]), Size::Dword, from, None, to)
        }
    }

    pub fn expand(&mut self, address: Reg, compressed: Reg) {
        self.shift_reference(Shift::Left, address, compressed, 64 - REFERENCE_SHIFT);
    }

    pub fn compress(&mut self, compressed: Reg, address: Reg) {
        self.shift_reference(Shift::Right, compressed, address, REFERENCE_SHIFT);
    }

    /// The bits that fall out are zeros, so a rotation does as well, and that can copy too.
    fn shift_reference(&mut self, shift: Shift, to: Reg, from: Reg, rotation: u8) {
        debug_assert!(GENERAL.has(to) && GENERAL.has(from));
        if to != from && self.is_v3 {
            return self.rotate_right(Size::Qword, to, from.into(), rotation);
        }
        self.load(to, from.into(), true);
        self.shift(shift, Size::Qword, to, REFERENCE_SHIFT);
    }

    /// From v3 on.
    pub fn rotate_right(&mut self, size: Size, to: Reg, from: Rm, count: u8) {
        self.vex(RORX, size, to, None, from);
        self.immediate(&[count]);
    }
}
