//! The symbolic operand stack, and the registers of locals and temporaries.
//!
//! A value on the stack is a constant or names any register. Whatever writes a register first moves the values that
//! name it elsewhere.

use super::Lowering;
use super::scan::LENGTHS;
use crate::classfile::opcode::*;
use crate::classfile::{Checked, Fault, require};
use crate::descriptor::Kind;
use crate::{Insn, Local, PrimReg, RefReg, Reg, Variable};

/// The most values that the stack may hold. With it, a method's registers fit 16 bits.
const MAX_DEPTH: u16 = 4096;
const UNASSIGNED: u16 = u16::MAX;
const UNDERFLOW: Fault = Fault::Other("Operand stack underflow");
const BAD_TYPE: &str = "Bad type on operand stack";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Int,
    Long,
    Float,
    Double,
    Reference,
    /// With the pc of its subroutine.
    ReturnAddress(u16),
}

impl Type {
    /// The types in the order in which families of opcodes list them.
    pub const FAMILY: [Type; 5] = [Type::Int, Type::Long, Type::Float, Type::Double, Type::Reference];

    pub fn of(kind: Kind) -> Type {
        match kind {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short | Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Reference => Type::Reference,
        }
    }

    pub fn slots(self) -> u16 {
        1 + u16::from(matches!(self, Type::Long | Type::Double))
    }

    fn bank(self) -> usize {
        usize::from(matches!(self, Type::Reference))
    }

    pub fn register(self, number: u16) -> Reg {
        if matches!(self, Type::Reference) { Reg::Ref(RefReg(number)) } else { Reg::Prim(PrimReg(number)) }
    }
}

#[derive(Clone, Copy)]
struct Value {
    ty: Type,
    /// `UNASSIGNED` for a constant.
    register: u16,
    bits: i64,
}

impl Value {
    fn names(self, ty: Type, register: u16) -> bool {
        self.register == register && self.ty.bank() == ty.bank()
    }
}

#[derive(Default)]
struct Bank {
    /// For each register, how many values on the stack name it.
    holders: Vec<u16>,
    temporaries: Vec<u16>,
}

#[derive(Default)]
pub(super) struct Frame {
    stack: Vec<Value>,
    max_depth: usize,
    /// Each local's register in each bank, assigned at its first use.
    locals: Vec<[u16; 2]>,
    banks: [Bank; 2],
    /// The pc of each store of a primitive, and a local that it covers.
    primitive_stores: Vec<(u32, u16)>,
}

impl Frame {
    pub fn reset(&mut self, max_locals: u16, max_stack: u16) {
        self.stack.clear();
        self.max_depth = max_stack.min(MAX_DEPTH).into();
        self.locals.clear();
        self.primitive_stores.clear();
        self.locals.resize(max_locals.into(), [UNASSIGNED; 2]);
        for bank in &mut self.banks {
            bank.holders.clear();
            bank.temporaries.clear();
        }
    }

    /// Gives local N register N of each bank. Call before any register is taken.
    pub fn number_locals_by_slot(&mut self) -> Checked {
        require(self.locals.len() <= usize::from(u16::MAX / 2), "Too many local variables for a debugger")?;
        for local in 0..self.locals.len() {
            self.locals[local] = [Type::Int, Type::Reference].map(|ty| self.new_register(ty));
        }
        Ok(())
    }

    /// Whether there is room for a handler's exception.
    pub fn has_stack(&self) -> bool {
        self.max_depth > 0
    }

    /// The sizes of the primitive and the reference bank.
    pub fn register_counts(&self) -> [u16; 2] {
        self.banks.each_ref().map(|bank| bank.holders.len() as u16)
    }

    pub fn has_reference_locals_beyond(&self, parameters: &[Reg]) -> bool {
        let is_other = |register| register != UNASSIGNED && !parameters.contains(&Reg::Ref(RefReg(register)));
        self.locals.iter().any(|&[_, reference]| is_other(reference))
    }

    pub fn variables<'a>(&self) -> impl Iterator<Item = Variable<'a>> {
        (0..=u16::MAX).zip(&self.locals).flat_map(|(slot, &registers)| {
            let banks = [Type::Int, Type::Reference].into_iter().zip(registers).filter(|bank| bank.1 != UNASSIGNED);
            banks.map(move |(ty, register)| Variable { reg: ty.register(register), slot, name: None, pcs: 0..u32::MAX })
        })
    }

    /// What [`Body::locals`](crate::Body::locals) and [`Body::overwrites`](crate::Body::overwrites) are to be.
    pub fn reference_locals(&self) -> (Vec<Local>, Vec<(u32, RefReg)>) {
        let register = |&[_, register]: &[u16; 2]| (register != UNASSIGNED).then_some(RefReg(register));
        let overwrite = |&(pc, local): &(u32, u16)| Some((pc, register(&self.locals[usize::from(local)])?));
        let mut overwrites: Vec<_> = self.primitive_stores.iter().filter_map(overwrite).collect();
        overwrites.sort_unstable_by_key(|entry| entry.0);
        (self.locals.iter().filter_map(register).map(Local::throughout).collect(), overwrites)
    }

    /// `local` has been checked.
    #[inline]
    fn note_store(&mut self, pc: usize, local: u16, ty: Type) {
        if ty != Type::Reference {
            self.primitive_stores.extend((local..local + ty.slots()).map(|covered| (pc as u32, covered)));
        }
    }

    pub fn new_register(&mut self, ty: Type) -> u16 {
        let holders = &mut self.banks[ty.bank()].holders;
        holders.push(0);
        holders.len() as u16 - 1
    }

    #[inline]
    pub fn local(&mut self, local: u16, ty: Type) -> Checked<u16> {
        let local = usize::from(local);
        require(local + usize::from(ty.slots()) <= self.locals.len(), "Illegal local variable number")?;
        if self.locals[local][ty.bank()] == UNASSIGNED {
            self.locals[local][ty.bank()] = self.new_register(ty);
        }
        Ok(self.locals[local][ty.bank()])
    }

    /// Where the value of this rank among those of its bank lies between blocks.
    pub fn temporary(&mut self, ty: Type, rank: usize) -> u16 {
        while self.banks[ty.bank()].temporaries.len() <= rank {
            let register = self.new_register(ty);
            self.banks[ty.bank()].temporaries.push(register);
        }
        self.banks[ty.bank()].temporaries[rank]
    }

    #[inline]
    pub fn free_temporary(&mut self, ty: Type) -> u16 {
        let Bank { holders, temporaries } = &self.banks[ty.bank()];
        let free = temporaries.iter().copied().find(|&register| holders[usize::from(register)] == 0);
        let count = temporaries.len();
        free.unwrap_or_else(|| self.temporary(ty, count))
    }

    fn is_held(&self, ty: Type, register: u16) -> bool {
        self.banks[ty.bank()].holders[usize::from(register)] != 0
    }

    #[inline]
    fn count(&mut self, value: Value, change: i16) {
        if let Some(holders) = self.banks[value.ty.bank()].holders.get_mut(usize::from(value.register)) {
            *holders = holders.wrapping_add_signed(change);
        }
    }

    #[inline]
    fn push_value(&mut self, value: Value) -> Checked {
        require(self.stack.len() < self.max_depth, "Operand stack overflow, or more than 4096 values")?;
        self.count(value, 1);
        self.stack.push(value);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, ty: Type, register: u16) -> Checked {
        self.push_value(Value { ty, register, bits: 0 })
    }

    /// Pushes a number's bits, or null.
    #[inline]
    pub fn push_constant(&mut self, ty: Type, bits: i64) -> Checked {
        self.push_value(Value { ty, register: UNASSIGNED, bits })
    }

    #[inline]
    fn pop_value(&mut self) -> Checked<Value> {
        let value = self.stack.pop().ok_or(UNDERFLOW)?;
        self.count(value, -1);
        Ok(value)
    }

    /// Takes out the value `depth` below the top if it is a constant of this type that fits 32 bits.
    #[inline]
    pub fn take_immediate(&mut self, depth: usize, ty: Type) -> Option<i32> {
        let position = self.stack.len().checked_sub(depth + 1)?;
        let value = self.stack[position];
        if value.register != UNASSIGNED || value.ty != ty {
            return None;
        }
        let immediate = i32::try_from(value.bits).ok()?;
        self.stack.remove(position);
        Some(immediate)
    }

    pub fn shape(&self) -> impl Iterator<Item = Type> {
        self.stack.iter().map(|value| value.ty)
    }

    /// Makes the stack a settled one of this shape.
    pub fn restore(&mut self, shape: &[Type]) {
        while self.pop_value().is_ok() {}
        let mut ranks = [0; 2];
        for &ty in shape {
            let value = Value { ty, register: self.temporary(ty, ranks[ty.bank()]), bits: 0 };
            ranks[ty.bank()] += 1;
            self.count(value, 1);
            self.stack.push(value);
        }
    }

    /// Where the values start that fill `slots` slots below position `end`.
    fn start_of_slots(&self, mut end: usize, mut slots: u16) -> Checked<usize> {
        while slots > 0 {
            end = end.checked_sub(1).ok_or(UNDERFLOW)?;
            slots = slots.checked_sub(self.stack[end].ty.slots()).ok_or(Fault::Other(BAD_TYPE))?;
        }
        Ok(end)
    }

    pub fn discard(&mut self, slots: u16) -> Checked {
        let start = self.start_of_slots(self.stack.len(), slots)?;
        for _ in start..self.stack.len() {
            self.pop_value()?;
        }
        Ok(())
    }

    /// Copies the top `slots` slots to beneath the `skipped` slots under them.
    pub fn duplicate(&mut self, slots: u16, skipped: u16) -> Checked {
        let end = self.stack.len();
        let start = self.start_of_slots(end, slots)?;
        let destination = self.start_of_slots(start, skipped)?;
        for position in start..end {
            self.push_value(self.stack[position])?;
        }
        if skipped > 0 {
            self.stack[destination..].rotate_right(end - start);
        }
        Ok(())
    }

    pub fn swap(&mut self) -> Checked {
        let top = self.start_of_slots(self.stack.len(), 1)?;
        let under = self.start_of_slots(top, 1)?;
        self.stack.swap(under, top);
        Ok(())
    }

    fn rename(&mut self, position: usize, register: u16) {
        self.count(self.stack[position], -1);
        self.stack[position].register = register;
        self.count(self.stack[position], 1);
    }
}

impl Lowering<'_, '_> {
    fn copy(&mut self, dst: u16, value: Value) {
        self.emit(match (value.ty, value.register) {
            (Type::Reference, UNASSIGNED) => Insn::Null { dst: RefReg(dst) },
            (Type::Reference, src) => Insn::MoveRef { dst: RefReg(dst), src: RefReg(src) },
            (_, UNASSIGNED) => Insn::Const { dst: PrimReg(dst), bits: value.bits },
            (_, src) => Insn::Move { dst: PrimReg(dst), src: PrimReg(src) },
        });
    }

    /// Readies a register for writing: the values that name it move to a temporary.
    #[inline]
    pub(super) fn vacate(&mut self, ty: Type, register: u16) {
        if self.frame.is_held(ty, register) {
            let refuge = self.frame.free_temporary(ty);
            self.copy(refuge, Value { ty, register, bits: 0 });
            for position in 0..self.frame.stack.len() {
                if self.frame.stack[position].names(ty, register) {
                    self.frame.rename(position, refuge);
                }
            }
        }
    }

    /// Gives a value a temporary that nothing else names.
    pub(super) fn unshare(&mut self, position: usize) {
        let value = self.frame.stack[position];
        let Bank { holders, temporaries } = &self.frame.banks[value.ty.bank()];
        if !temporaries.contains(&value.register) || holders[usize::from(value.register)] > 1 {
            let own = self.frame.free_temporary(value.ty);
            self.copy(own, value);
            self.frame.rename(position, own);
        }
    }

    /// Moves all but the top `kept` values to where the next block expects them.
    pub(super) fn settle(&mut self, kept: usize) {
        let mut ranks = [0; 2];
        for position in 0..self.frame.stack.len().saturating_sub(kept) {
            let Value { ty, register, .. } = self.frame.stack[position];
            let home = self.frame.temporary(ty, ranks[ty.bank()]);
            ranks[ty.bank()] += 1;
            if register != home {
                self.vacate(ty, home);
                self.copy(home, self.frame.stack[position]);
                self.frame.rename(position, home);
            }
        }
    }

    /// Where the top `count` values start.
    #[inline]
    pub(super) fn top(&self, count: usize) -> Checked<usize> {
        self.frame.stack.len().checked_sub(count).ok_or(UNDERFLOW)
    }

    /// Checks the type of a value, which stays on the stack, and gives it a register if it is a constant.
    #[inline]
    pub(super) fn register_at(&mut self, position: usize, ty: Type) -> Checked<u16> {
        let value = self.frame.stack[position];
        require(value.ty == ty, BAD_TYPE)?;
        if value.register != UNASSIGNED {
            return Ok(value.register);
        }
        let register = self.frame.free_temporary(ty);
        self.copy(register, value);
        self.frame.rename(position, register);
        Ok(register)
    }

    #[inline]
    pub(super) fn drop_from(&mut self, position: usize) {
        while self.frame.stack.len() > position && self.frame.pop_value().is_ok() {}
    }

    /// Pops all operands of an instruction, the deepest first. Their temporaries are free from here on, so nothing may
    /// be emitted before the instruction itself.
    #[inline]
    pub(super) fn pop<const N: usize>(&mut self, types: [Type; N]) -> Checked<[u16; N]> {
        let (start, mut registers) = (self.top(N)?, [0; N]);
        for (offset, ty) in types.into_iter().enumerate() {
            registers[offset] = self.register_at(start + offset, ty)?;
        }
        self.drop_from(start);
        Ok(registers)
    }

    /// Chooses the register for an instruction's result, and pushes it. If a store follows, with or without a `dup`,
    /// that is the local itself and the store is skipped.
    #[inline]
    pub(super) fn result(&mut self, ty: Type) -> Checked<u16> {
        let is_kept = self.following(self.next) == Some(if ty.slots() == 1 { DUP } else { DUP2 });
        if let Some((local, end)) = self.store_at(self.next + usize::from(is_kept), ty)
            && let Ok(register) = self.frame.local(local, ty)
            && !self.frame.is_held(ty, register)
        {
            self.next = end;
            self.frame.note_store(self.pc, local, ty);
            if is_kept {
                self.frame.push(ty, register)?;
            }
            return Ok(register);
        }
        self.temporary_result(ty)
    }

    #[inline]
    pub(super) fn temporary_result(&mut self, ty: Type) -> Checked<u16> {
        let register = self.frame.free_temporary(ty);
        self.frame.push(ty, register)?;
        Ok(register)
    }

    /// The opcode at `pc`, if the current instruction may be fused with that.
    #[inline]
    pub(super) fn following(&self, pc: usize) -> Option<u8> {
        (self.blocks.continues_at(pc) && !self.is_stepwise).then(|| self.code[pc])
    }

    /// The local and the end of a store of this type at `pc`.
    #[inline]
    fn store_at(&self, pc: usize, ty: Type) -> Option<(u16, usize)> {
        let opcode = self.following(pc)?;
        let (family, local) = match opcode {
            ISTORE..=ASTORE => (opcode - ISTORE, self.code[pc + 1]),
            ISTORE_0..=ASTORE_3 => ((opcode - ISTORE_0) / 4, (opcode - ISTORE_0) % 4),
            _ => return None,
        };
        (Type::FAMILY[usize::from(family)] == ty)
            .then(|| (local.into(), pc + usize::from(LENGTHS[usize::from(opcode)])))
    }

    #[inline]
    pub(super) fn load(&mut self, family: u8, local: u16) -> Checked {
        let ty = Type::FAMILY[usize::from(family)];
        let register = self.frame.local(local, ty)?;
        self.frame.push(ty, register)
    }

    pub(super) fn store(&mut self, family: u8, local: u16) -> Checked {
        let value = *self.frame.stack.last().ok_or(UNDERFLOW)?;
        match (value.ty, Type::FAMILY[usize::from(family)]) {
            (Type::ReturnAddress(subroutine), Type::Reference) => self.subroutines.bind(local, subroutine),
            (found, expected) => require(found == expected, BAD_TYPE)?,
        }
        let register = self.frame.local(local, value.ty)?;
        self.frame.note_store(self.pc, local, value.ty);
        if value.register != register {
            self.vacate(value.ty, register);
            self.copy(register, value);
        }
        self.frame.pop_value().map(drop)
    }
}
