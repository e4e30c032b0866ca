//! Registers, and sets of them.

use std::ops::{BitAnd, BitOr, Sub};

/// The general ones come first, and then those for floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u8);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u32);

pub const REGISTERS: usize = u32::BITS as usize;

impl Reg {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl RegSet {
    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet(0),
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    pub fn has(self, register: Reg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub fn add(&mut self, register: Reg) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Reg) {
        self.0 &= !(1 << register.0);
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        std::iter::successors(Some(self), |rest| Some(RegSet(rest.0 & rest.0.wrapping_sub(1)))).map_while(RegSet::first)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> RegSet {
        RegSet(registers.into_iter().fold(0, |bits, register| bits | 1 << register.0))
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}
