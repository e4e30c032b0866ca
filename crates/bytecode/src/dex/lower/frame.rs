//! The DEX registers while a method is emitted: their types, known values and places in the two banks.

use super::refuse;
use super::shape::Category;
use super::types::{self, Type};
use crate::{Error, PrimReg, RefReg, Reg, Result};

#[derive(Clone, Copy, Default)]
struct Register {
    /// One more than its number in each bank, or zero until it needs one.
    prim: u32,
    reference: u32,
    /// Its value, if `known_in` is the frame's `region`.
    value: i32,
    known_in: u32,
}

pub struct Frame {
    /// The instruction being emitted, for errors.
    pub pc: u32,
    pub types: Vec<Type>,
    pub prim_count: u32,
    pub ref_count: u32,
    /// The last is not the method's, but a temporary.
    registers: Vec<Register>,
    /// Numbers the stretch of code, with one way in, that is being emitted.
    region: u32,
}

impl Frame {
    pub fn new(registers: u16) -> Self {
        let count = usize::from(registers);
        let registers = vec![Register::default(); count + 1];
        Self { pc: 0, types: vec![types::CONFLICT; count], prim_count: 0, ref_count: 0, registers, region: 1 }
    }

    pub fn temporary(&self) -> u16 {
        self.types.len() as u16
    }

    pub fn type_of(&self, register: u16) -> Option<Type> {
        self.types.get(usize::from(register)).copied()
    }

    /// The place of a register that is in range. Each bank is numbered in order of first need, so it has no holes.
    pub fn prim(&mut self, register: u16) -> PrimReg {
        PrimReg(place(&mut self.registers[usize::from(register)].prim, &mut self.prim_count))
    }

    pub fn reference(&mut self, register: u16) -> RefReg {
        RefReg(place(&mut self.registers[usize::from(register)].reference, &mut self.ref_count))
    }

    pub fn place(&mut self, register: u16, category: Category) -> Reg {
        match category {
            Category::Reference => Reg::Ref(self.reference(register)),
            _ => Reg::Prim(self.prim(register)),
        }
    }

    /// The place that a register has been given in the primitive bank, if any.
    pub fn existing_prim(&self, register: u16) -> Option<PrimReg> {
        self.registers[usize::from(register)].prim.checked_sub(1).map(|number| PrimReg(number as u16))
    }

    pub fn existing_reference(&self, register: u16) -> Option<RefReg> {
        self.registers[usize::from(register)].reference.checked_sub(1).map(|number| RefReg(number as u16))
    }

    /// Checks that a register may be read as `category`, and so that it is in range.
    #[inline]
    pub fn check(&self, register: u32, category: Category) -> Result<u16> {
        if types::holds(&self.types, register, category) {
            Ok(register as u16)
        } else {
            Err(self.misuse(register, category))
        }
    }

    #[cold]
    fn misuse(&self, register: u32, category: Category) -> Error {
        let fault = match category {
            _ if register as usize >= self.types.len() => "is out of range",
            Category::Narrow => "does not hold a 32-bit number on every path",
            Category::Wide => "does not hold a long or double on every path",
            Category::Reference => "does not hold a reference on every path",
        };
        refuse(self.pc, format_args!("register v{register} {fault}"))
    }

    #[inline]
    pub fn read(&mut self, register: u32, category: Category) -> Result<Reg> {
        self.check(register, category).map(|register| self.place(register, category))
    }

    #[inline]
    pub fn read_prim(&mut self, register: u16, category: Category) -> Result<PrimReg> {
        self.check(register.into(), category).map(|register| self.prim(register))
    }

    #[inline]
    pub fn read_reference(&mut self, register: u16) -> Result<RefReg> {
        self.check(register.into(), Category::Reference).map(|register| self.reference(register))
    }

    /// Checks a register as a read does, and gives its value if that is known and fits 32 bits.
    #[inline]
    pub fn known(&self, register: u16, category: Category) -> Result<Option<i32>> {
        let index = usize::from(self.check(register.into(), category)?);
        let Register { value, known_in, .. } = self.registers[index];
        Ok(if self.types[index] == types::ZERO { Some(0) } else { (known_in == self.region).then_some(value) })
    }

    pub fn set_known(&mut self, register: u16, value: Option<i32>) {
        let register = &mut self.registers[usize::from(register)];
        (register.value, register.known_in) = value.map_or((0, 0), |value| (value, self.region));
    }

    pub fn forget_values(&mut self) {
        self.region += 1;
    }
}

fn place(slot: &mut u32, count: &mut u32) -> u16 {
    if *slot == 0 {
        *count += 1;
        *slot = *count;
    }
    (*slot - 1) as u16
}
