//! Encoding instructions. `dynasm` gives a register that is chosen at run time the longest form, and this code is to be short.

use super::Machine;
use crate::ir::Ty;
use crate::lower::chunks::{Chunks, End, Label, Position};
use crate::lower::register_set::Reg;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cond(pub u8);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mem {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    pub shift: u8,
    pub displacement: i32,
}

/// An operand that is a register or in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Rm {
    Reg(Reg),
    Mem(Mem),
    /// With the number of its recipe. No immediate may follow it.
    Pool(u16),
    /// One of [`Assembler::data`].
    Datum(u32),
}

/// What follows the code.
#[derive(PartialEq)]
pub enum Datum {
    Word(u64),
    /// Each as its distance from the table.
    Table(Vec<Label>),
}

/// By their numbers in the opcodes.
#[derive(Clone, Copy, PartialEq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

#[derive(Clone, Copy)]
pub enum Shift {
    RotateLeft = 0,
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

/// Those with one operand, and perhaps `rax` and `rdx`.
#[derive(Clone, Copy)]
pub enum Single {
    Not = 2,
    Negate = 3,
    MultiplySigned = 5,
    Divide = 6,
    DivideSigned = 7,
}

/// An instruction of SSE or AVX, or another with such a prefix: that, and its bytes after `0f`.
#[derive(Clone, Copy)]
pub struct Vex(pub u8, pub &'static [u8]);

pub struct Assembler {
    pub chunks: Chunks,
    /// Whether it may use the instructions of x86-64-v3.
    pub is_v3: bool,
    /// Whether the code leaves anything in the upper halves of its vector registers.
    pub has_packed_values: bool,
    pub(super) data: Vec<Datum>,
    /// Where each reference to a datum has its four bytes end, and how many bytes of the instruction follow.
    pub(super) data_uses: Vec<(Position, u32, u8)>,
    /// The same for recipes.
    pub(super) relocations: Vec<(Position, u16)>,
}

impl Size {
    pub fn of(ty: Ty) -> Size {
        Size::if_wide(ty.is_wide())
    }

    pub fn if_wide(is_wide: bool) -> Size {
        if is_wide { Size::Qword } else { Size::Dword }
    }

    pub fn of_bytes(count: usize) -> Size {
        [Size::Byte, Size::Word, Size::Dword, Size::Qword][count.ilog2() as usize]
    }
}

impl Cond {
    pub const OVERFLOW: Cond = Cond(0);
    pub const BELOW: Cond = Cond(2);
    pub const EQUAL: Cond = Cond(4);
    pub const NOT_EQUAL: Cond = Cond(5);
    pub const ABOVE: Cond = Cond(7);
    pub const SIGN: Cond = Cond(8);
    /// After comparing floating-point numbers: one is a NaN.
    pub const UNORDERED: Cond = Cond(10);
    pub const LESS: Cond = Cond(12);
    pub const GREATER: Cond = Cond(15);

    pub fn inverse(self) -> Cond {
        Cond(self.0 ^ 1)
    }

    /// Itself if `holds`, and else its inverse.
    pub fn being(self, holds: bool) -> Cond {
        if holds { self } else { self.inverse() }
    }
}

impl Mem {
    pub fn at(base: Reg, displacement: i32) -> Mem {
        Mem { base: Some(base), displacement, ..Mem::default() }
    }

    /// In the object that a compressed reference names.
    pub fn in_object(reference: Reg, offset: usize) -> Mem {
        Mem { base: None, index: Some(reference), shift: super::copies::REFERENCE_SHIFT, displacement: offset as i32 }
    }

    pub fn indexed(base: Reg, index: Reg, shift: u8, displacement: i32) -> Mem {
        Mem { base: Some(base), index: Some(index), shift, displacement }
    }

    pub fn in_thread(offset: i32) -> Mem {
        Mem::at(super::THREAD, offset)
    }

    /// A word of the thread's buffer.
    pub fn in_buffer(word: usize) -> Mem {
        Mem::in_thread(grimsey_compiler::abi::ARGUMENTS + 8 * word as i32)
    }
}

impl From<Reg> for Rm {
    fn from(register: Reg) -> Rm {
        Rm::Reg(register)
    }
}

impl From<Mem> for Rm {
    fn from(memory: Mem) -> Rm {
        Rm::Mem(memory)
    }
}

impl Rm {
    /// The bits that extend the numbers of its index and of its base.
    fn extensions(self) -> u8 {
        let high = |register: Option<Reg>| register.map_or(0, |register| register.0 >> 3 & 1);
        match self {
            Rm::Reg(register) => high(Some(register)),
            Rm::Mem(Mem { base, index, .. }) => high(index) << 1 | high(base),
            Rm::Pool(_) | Rm::Datum(_) => 0,
        }
    }
}

impl Assembler {
    pub fn new(machine: &Machine, has_packed_values: bool) -> Assembler {
        let (chunks, data, data_uses, relocations) = Default::default();
        Assembler { chunks, is_v3: machine.abilities.has_vectors, has_packed_values, data, data_uses, relocations }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.chunks.bytes.extend_from_slice(bytes);
    }

    fn byte(&mut self, byte: u8) {
        self.chunks.bytes.push(byte);
    }

    /// The last part of an instruction.
    pub fn immediate(&mut self, bytes: &[u8]) {
        let here = self.chunks.position();
        if let Some(used) =
            self.data_uses.last_mut().filter(|it| it.0.chunk == here.chunk && it.0.offset == here.offset)
        {
            used.2 = bytes.len() as u8;
        }
        self.bytes(bytes);
    }

    /// The instruction's last four bytes are the recipe's to fill.
    pub fn relocate(&mut self, recipe: u16) {
        self.relocations.push((self.chunks.position(), recipe));
    }

    pub fn datum(&mut self, datum: Datum) -> Rm {
        let known = self.data.iter().position(|known| *known == datum).unwrap_or(self.data.len());
        if known == self.data.len() {
            self.data.push(datum);
        }
        Rm::Datum(known as u32)
    }

    /// `field` is a register, or a part of the opcode.
    pub fn encode(&mut self, size: Size, opcode: &[u8], field: Reg, rm: impl Into<Rm>) {
        let rm = rm.into();
        if size == Size::Word {
            self.byte(0x66);
        }
        let rex = u8::from(size == Size::Qword) << 3 | (field.0 >> 3 & 1) << 2 | rm.extensions();
        // Without a prefix, these numbers mean the second bytes of other registers.
        let is_ambiguous = |register: Reg| size == Size::Byte && (4..8).contains(&register.0);
        if rex != 0 || is_ambiguous(field) || matches!(rm, Rm::Reg(register) if is_ambiguous(register)) {
            self.byte(0x40 | rex);
        }
        self.bytes(opcode);
        self.operands(field, rm);
    }

    fn operands(&mut self, field: Reg, rm: Rm) {
        const HAS_SIB: u8 = 4;
        const NO_BASE: u8 = 5;
        let field = (field.0 & 7) << 3;
        match rm {
            Rm::Reg(register) => self.byte(0xc0 | field | register.0 & 7),
            Rm::Mem(Mem { base, index, shift, displacement }) => {
                let low = base.map_or(NO_BASE, |base| base.0 & 7);
                let (mode, length) = match base {
                    None => (0, 4),
                    Some(_) if displacement == 0 && low != NO_BASE => (0, 0),
                    Some(_) if i8::try_from(displacement).is_ok() => (0x40, 1),
                    Some(_) => (0x80, 4),
                };
                if base.is_none() || index.is_some() || low == HAS_SIB {
                    let index = index.map_or(HAS_SIB, |index| index.0 & 7);
                    self.bytes(&[mode | field | HAS_SIB, shift << 6 | index << 3 | low]);
                } else {
                    self.byte(mode | field | low);
                }
                self.bytes(&displacement.to_le_bytes()[..length]);
            }
            Rm::Pool(recipe) => {
                self.bytes(&[field | NO_BASE, 0, 0, 0, 0]);
                self.relocate(recipe);
            }
            Rm::Datum(datum) => {
                self.bytes(&[field | NO_BASE, 0, 0, 0, 0]);
                self.data_uses.push((self.chunks.position(), datum, 0));
            }
        }
    }

    /// With a prefix that counts as a part of the opcode.
    pub fn prefixed(&mut self, Vex(prefix, opcode): Vex, size: Size, field: Reg, rm: impl Into<Rm>) {
        if prefix != 0 {
            self.byte(prefix);
        }
        let mut escaped = [0x0f; 3];
        escaped[1..=opcode.len()].copy_from_slice(opcode);
        self.encode(size, &escaped[..=opcode.len()], field, rm);
    }

    /// `size` sets the bit for wide operands. Before v3, `second` is `field` or nothing.
    pub fn vex(&mut self, code: Vex, size: Size, field: Reg, second: Option<Reg>, rm: impl Into<Rm>) {
        let rm = rm.into();
        if !self.is_v3 {
            debug_assert!(second.is_none_or(|second| second == field));
            return self.prefixed(code, size, field, rm);
        }
        self.encode_vex(code, size, false, field, second, rm);
    }

    /// On whole 256-bit registers.
    pub fn vex256(&mut self, code: Vex, field: Reg, second: Option<Reg>, rm: impl Into<Rm>) {
        self.encode_vex(code, Size::Dword, true, field, second, rm.into());
    }

    fn encode_vex(&mut self, code: Vex, size: Size, is_long: bool, field: Reg, second: Option<Reg>, rm: Rm) {
        let prefix = [0, 0x66, 0xf3, 0xf2].iter().position(|&known| known == code.0).unwrap_or(0) as u8;
        let prefix = u8::from(is_long) << 2 | prefix;
        let (map, opcode) = match *code.1 {
            [escape, opcode] => (if escape == 0x38 { 2 } else { 3 }, opcode),
            _ => (1, code.1[0]),
        };
        let (high, last) = ((!field.0 & 8) << 4, (!second.map_or(0, |second| second.0) & 15) << 3 | prefix);
        if map == 1 && size != Size::Qword && rm.extensions() == 0 {
            self.bytes(&[0xc5, high | last, opcode]);
        } else {
            self.bytes(&[
                0xc4,
                high | (!rm.extensions() & 3) << 5 | map,
                u8::from(size == Size::Qword) << 7 | last,
                opcode,
            ]);
        }
        self.operands(field, rm);
    }

    /// An opcode whose low bits are a register.
    pub fn with_register(&mut self, size: Size, escape: &[u8], opcode: u8, register: Reg) {
        let rex = u8::from(size == Size::Qword) << 3 | register.0 >> 3;
        if rex != 0 {
            self.byte(0x40 | rex);
        }
        self.bytes(escape);
        self.byte(opcode | register.0 & 7);
    }

    /// For the pairs of opcodes whose first is for bytes.
    pub fn sized(&mut self, size: Size, escape: &[u8], opcode: u8, field: Reg, rm: impl Into<Rm>) {
        let opcode = [0x0f, opcode | u8::from(size != Size::Byte)];
        self.encode(size, &opcode[1 - escape.len()..], field, rm);
    }

    pub fn alu(&mut self, op: Alu, size: Size, to: Reg, from: impl Into<Rm>) {
        self.sized(size, &[], (op as u8) << 3 | 2, to, from);
    }

    /// With the operands the other way round.
    pub fn alu_to(&mut self, op: Alu, size: Size, to: impl Into<Rm>, from: Reg) {
        self.sized(size, &[], (op as u8) << 3, from, to);
    }

    pub fn alu_with(&mut self, op: Alu, size: Size, to: impl Into<Rm>, constant: i32) {
        match i8::try_from(constant) {
            Ok(short) => {
                self.encode(size, &[if size == Size::Byte { 0x80 } else { 0x83 }], Reg(op as u8), to);
                self.immediate(&short.to_le_bytes());
            }
            Err(_) => self.alu_with_long(op, size, to, constant),
        }
    }

    pub fn alu_with_long(&mut self, op: Alu, size: Size, to: impl Into<Rm>, constant: i32) {
        self.encode(size, &[0x81], Reg(op as u8), to);
        self.immediate(&constant.to_le_bytes());
    }

    /// Compares with a constant, for any condition.
    pub fn compare_with(&mut self, size: Size, operand: impl Into<Rm>, constant: i32) {
        match operand.into() {
            Rm::Reg(register) if constant == 0 => self.test(size, register, register),
            operand => self.alu_with(Alu::Cmp, size, operand, constant),
        }
    }

    pub fn test(&mut self, size: Size, a: Reg, b: impl Into<Rm>) {
        self.sized(size, &[], 0x84, a, b);
    }

    /// Only the flag for zero means anything after it.
    pub fn test_with(&mut self, size: Size, operand: Rm, mask: i32) {
        // A byte of a wider store would still be forwarded.
        let size = if u8::try_from(mask).is_ok() { Size::Byte } else { size };
        self.sized(size, &[], 0xf6, Reg(0), operand);
        self.immediate(&mask.to_le_bytes()[..if size == Size::Byte { 1 } else { 4 }]);
    }

    pub fn shift(&mut self, op: Shift, size: Size, register: Reg, count: u8) {
        self.encode(size, &[0xc1], Reg(op as u8), register);
        self.byte(count);
    }

    pub fn single(&mut self, op: Single, size: Size, operand: impl Into<Rm>) {
        self.encode(size, &[0xf7], Reg(op as u8), operand);
    }

    pub fn mov(&mut self, size: Size, to: Reg, from: impl Into<Rm>) {
        self.encode(size, &[0x8b], to, from);
    }

    pub fn store(&mut self, size: Size, to: impl Into<Rm>, from: Reg) {
        self.sized(size, &[], 0x88, from, to);
    }

    pub fn store_constant(&mut self, size: Size, to: impl Into<Rm>, constant: i32) {
        self.sized(size, &[], 0xc6, Reg(0), to);
        self.bytes(&constant.to_le_bytes()[..(1 << size as usize).min(4)]);
    }

    /// From a byte or two, to a `Dword`.
    pub fn extend(&mut self, is_signed: bool, from_size: Size, to: Reg, from: impl Into<Rm>) {
        let opcode = 0xb6 | u8::from(is_signed) << 3 | u8::from(from_size == Size::Word);
        self.encode(if from_size == Size::Byte { Size::Byte } else { Size::Dword }, &[0x0f, opcode], to, from);
    }

    pub fn sign_extend(&mut self, to: Reg, from: impl Into<Rm>) {
        self.encode(Size::Qword, &[0x63], to, from);
    }

    pub fn lea(&mut self, size: Size, to: Reg, address: impl Into<Rm>) {
        self.encode(size, &[0x8d], to, address);
    }

    pub fn move_if(&mut self, condition: Cond, size: Size, to: Reg, from: impl Into<Rm>) {
        self.encode(size, &[0x0f, 0x40 | condition.0], to, from);
    }

    /// Writes only the low byte.
    pub fn set_if(&mut self, condition: Cond, to: Reg) {
        self.encode(Size::Byte, &[0x0f, 0x90 | condition.0], Reg(0), to);
    }

    pub fn exchange(&mut self, size: Size, a: Reg, b: impl Into<Rm>) {
        self.sized(size, &[], 0x86, a, b);
    }

    /// Makes the next instruction atomic.
    pub fn lock(&mut self) {
        self.byte(0xf0);
    }

    /// Expects `rax` at the place.
    pub fn compare_and_exchange(&mut self, size: Size, place: impl Into<Rm>, new: Reg) {
        self.lock();
        self.sized(size, &[0x0f], 0xb0, new, place);
    }

    pub fn add_and_exchange(&mut self, size: Size, place: impl Into<Rm>, addend: Reg) {
        self.lock();
        self.sized(size, &[0x0f], 0xc0, addend, place);
    }

    pub fn call(&mut self, target: impl Into<Rm>) {
        self.encode(Size::Dword, &[0xff], Reg(2), target);
    }

    pub fn jump(&mut self, target: impl Into<Rm>) {
        self.encode(Size::Dword, &[0xff], Reg(4), target);
        self.chunks.end(End::Stop);
    }

    pub fn trap(&mut self) {
        self.bytes(&[0x0f, 0x0b]);
        self.chunks.end(End::Stop);
    }
}
