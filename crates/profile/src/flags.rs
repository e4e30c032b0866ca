//! What a profile says about a method.

use std::fmt::{self, Write};
use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of method flags. Boot profiles use thirteen more bits than the three named here.
///
/// Prints as in a rule: `HSP`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags(u16);

pub(crate) const FLAG_COUNT: usize = 16;
const LETTERS: [char; 3] = ['H', 'S', 'P'];

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// `H`: called often enough to compile ahead of time.
    pub const HOT: Self = Self(1);
    /// `S`: run during start-up.
    pub const STARTUP: Self = Self(2);
    /// `P`: run after start-up.
    pub const POST_STARTUP: Self = Self(4);

    /// The flags with ART's bit numbers.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// ART's bits.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// Whether no flag is set.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether every flag of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        LETTERS.iter().position(|&known| known == letter).map(Self::of_plane)
    }

    pub(crate) fn of_plane(plane: usize) -> Self {
        Self(1 << plane)
    }

    /// The bit number of each flag that is set.
    pub(crate) fn planes(self) -> impl Iterator<Item = usize> + Clone {
        (0..FLAG_COUNT).filter(move |plane| self.0 >> plane & 1 == 1)
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &letter in self.planes().filter_map(|plane| LETTERS.get(plane)) {
            f.write_char(letter)?;
        }
        Ok(())
    }
}
