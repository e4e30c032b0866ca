//! The types that programs use, and their awkward constants.

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// The shared class with a field of each type.
    Cell,
    /// The root of the program's own hierarchy, a subclass of `Cell`.
    Node,
    Array(&'static Type),
}

impl Type {
    pub const NUMBERS: [Self; 10] = {
        use Type::{Byte, Char, Double, Float, Int, Long, Short};
        [Byte, Char, Short, Int, Long, Long, Long, Float, Double, Double]
    };

    pub fn name(self) -> String {
        match self {
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Cell => "Cell",
            Self::Node => "A",
            Self::Array(element) => return element.name() + "[]",
        }
        .into()
    }

    /// The name of `Cell`'s field of this type, from which those of the statics and arrays are made.
    pub fn letter(self) -> String {
        if self == Self::Boolean { "z".into() } else { self.name()[..1].into() }
    }

    /// The type that it has in arithmetic.
    pub fn promoted(self) -> Self {
        if matches!(self, Self::Byte | Self::Char | Self::Short) { Self::Int } else { self }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.promoted(), Self::Int | Self::Long)
    }

    pub fn array(self) -> Self {
        Self::Array(match self {
            Self::Boolean => &Self::Boolean,
            Self::Byte => &Self::Byte,
            Self::Char => &Self::Char,
            Self::Short => &Self::Short,
            Self::Int => &Self::Int,
            Self::Long => &Self::Long,
            Self::Float => &Self::Float,
            Self::Double => &Self::Double,
            _ => unreachable!("only arrays of primitives are variables"),
        })
    }
}

const INTS: &str = "0 1 1 -1 2 3 5 7 8 10 16 31 32 33 63 64 -2 -3 -7 -8 -128 127 255 641 0xffff 65536 1000003 \
                    0x40000000 0x7fffffff 0x80000000 0x80000001";
const LONGS: &str = "0L 1L -1L 2L 3L 7L 10L 64L -5L -16L 1000000007L 0x7fffffffL 0x80000000L 0xffffffffL 0x100000000L \
                     -0x80000001L 0x4000000000000000L Long.MAX_VALUE Long.MIN_VALUE";
const DOUBLES: &str = "0.0 -0.0 1.0 -1.0 2.0 0.5 -2.5 0.1 3.0 3e9 -1e19 1e-45 4.9e-324 16777217.0 Double.NaN \
                       Double.POSITIVE_INFINITY Double.NEGATIVE_INFINITY";

impl Generator {
    /// One of the words of `list`.
    pub(super) fn word(&mut self, list: &'static str) -> &'static str {
        self.pick(&list.split_whitespace().collect::<Vec<_>>())
    }

    pub(super) fn constant(&mut self, of: Type) -> String {
        let text = match of {
            Type::Int if self.chance(10) => (self.rng.i32(..) >> self.rng.u32(..28)).to_string(),
            Type::Long if self.chance(15) => format!("{}L", self.rng.i64(..) >> self.rng.u32(..56)),
            Type::Int if self.chance(5) => "K".into(),
            Type::Int => self.word(INTS).into(),
            Type::Long => self.word(LONGS).into(),
            Type::Float => format!("(float) {}", self.word(DOUBLES)),
            _ => self.word(DOUBLES).into(),
        };
        if text.starts_with(['-', '(']) { format!("({text})") } else { text }
    }
}
