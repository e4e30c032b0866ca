//! Decodes instructions, by the formats that the opcode table gives them.

use crate::code::{ARRAY_DATA, PACKED_SWITCH, SPARSE_SWITCH};
use crate::{Cause, Code, Format, Opcode, Result};

/// An instruction. Operands that its format lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub pc: u32,
    /// The registers, in the order of the assembly syntax. Calls have `arguments` instead.
    pub a: u16,
    pub b: u16,
    pub c: u16,
    /// A constant, already shifted and extended, or a branch offset, or the prototype of `invoke-polymorphic`.
    pub literal: i64,
    /// An index into the table that the opcode refers to.
    pub index: u32,
    pub arguments: Arguments,
}

impl Instruction {
    #[inline]
    pub fn next_pc(&self) -> u32 {
        self.pc + self.opcode.size()
    }

    /// Where a branch goes or a payload lies. Not checked: it may be outside the method.
    pub fn target(&self) -> u32 {
        self.pc.wrapping_add(self.literal as u32)
    }
}

/// The registers that a call or `filled-new-array` names. A `long` or `double` takes two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    count: u8,
    is_range: bool,
    /// The first register of a range, or four bits for each register of a list.
    packed: u32,
}

impl Arguments {
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> {
        (0..u32::from(self.count))
            .map(move |at| if self.is_range { self.packed + at } else { self.packed >> (4 * at) & 15 })
    }
}

impl<'f, 'a> Code<'f, 'a> {
    /// Every instruction in order, reachable or not, without the payloads. Ends after an error.
    pub fn instructions(&self) -> Instructions<'f, 'a> {
        Instructions { code: *self, pc: 0 }
    }

    /// Decodes the instruction at `pc`. A payload reads as `nop`.
    #[inline]
    pub fn instruction(&self, pc: u32) -> Result<Instruction> {
        let cut_short = || self.error(pc, Cause::Malformed("an instruction runs past the end of its method"));
        let units = self.units.get(pc as usize..).unwrap_or_default();
        let &[byte, high] = units.first().ok_or_else(cut_short)?;
        let opcode = Opcode::from_byte(byte)
            .ok_or_else(|| self.error(pc, Cause::BadValue { what: "opcode", value: byte.into() }))?;
        if units.len() < opcode.size() as usize {
            return Err(cut_short());
        }
        let unit = |at: usize| u16::from_le_bytes(units[at]);
        let double = |at: usize| u32::from(unit(at)) | u32::from(unit(at + 1)) << 16;
        let (short, int) = (|at| i64::from(unit(at) as i16), |at| i64::from(double(at) as i32));
        let (aa, a, b) = (u16::from(high), u16::from(high & 15), u16::from(high >> 4));
        let none = Instruction { opcode, pc, a: 0, b: 0, c: 0, literal: 0, index: 0, arguments: Arguments::default() };
        let proto = || if opcode.size() == 4 { unit(3).into() } else { 0 };
        Ok(match opcode.format() {
            Format::F10x => none,
            Format::F12x => Instruction { a, b, ..none },
            Format::F11n => Instruction { a, literal: (high as i8 >> 4).into(), ..none },
            Format::F11x => Instruction { a: aa, ..none },
            Format::F10t => Instruction { literal: (high as i8).into(), ..none },
            Format::F20t => Instruction { literal: short(1), ..none },
            Format::F22x => Instruction { a: aa, b: unit(1), ..none },
            Format::F21t | Format::F21s => Instruction { a: aa, literal: short(1), ..none },
            Format::F21h => {
                Instruction { a: aa, literal: short(1) << if opcode == Opcode::ConstHigh16 { 16 } else { 48 }, ..none }
            }
            Format::F21c => Instruction { a: aa, index: unit(1).into(), ..none },
            Format::F23x => Instruction { a: aa, b: unit(1) & 0xff, c: unit(1) >> 8, ..none },
            Format::F22b => Instruction { a: aa, b: unit(1) & 0xff, literal: short(1) >> 8, ..none },
            Format::F22t | Format::F22s => Instruction { a, b, literal: short(1), ..none },
            Format::F22c => Instruction { a, b, index: unit(1).into(), ..none },
            Format::F30t => Instruction { literal: int(1), ..none },
            Format::F32x => Instruction { a: unit(1), b: unit(2), ..none },
            Format::F31i | Format::F31t => Instruction { a: aa, literal: int(1), ..none },
            Format::F31c => Instruction { a: aa, index: double(1), ..none },
            Format::F35c | Format::F45cc => {
                if b > 5 {
                    return Err(self.error(pc, Cause::BadValue { what: "argument count", value: b.into() }));
                }
                let packed = u32::from(unit(2)) | u32::from(a) << 16;
                let arguments = Arguments { count: b as u8, is_range: false, packed };
                Instruction { index: unit(1).into(), literal: proto(), arguments, ..none }
            }
            Format::F3rc | Format::F4rcc => {
                let arguments = Arguments { count: high, is_range: true, packed: unit(2).into() };
                Instruction { index: unit(1).into(), literal: proto(), arguments, ..none }
            }
            Format::F51l => Instruction { a: aa, literal: i64::from(double(1)) | int(3) << 32, ..none },
        })
    }
}

pub struct Instructions<'f, 'a> {
    code: Code<'f, 'a>,
    pc: u32,
}

impl Iterator for Instructions<'_, '_> {
    type Item = Result<Instruction>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let unit = u16::from_le_bytes(*self.code.units.get(self.pc as usize)?);
            let pc = std::mem::replace(&mut self.pc, u32::MAX);
            if !matches!(unit, PACKED_SWITCH | SPARSE_SWITCH | ARRAY_DATA) {
                let instruction = self.code.instruction(pc);
                if let Ok(instruction) = &instruction {
                    self.pc = instruction.next_pc();
                }
                return Some(instruction);
            }
            match self.code.payload_size(pc) {
                Ok(size) => self.pc = pc + size,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
