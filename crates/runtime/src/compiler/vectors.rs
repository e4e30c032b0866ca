//! What the optimiser is told of the Vector API: the shape that each of its classes holds, and the methods that it is built on.

use grimsey_bytecode::descriptor::Kind;

use crate::Class;

/// In bytes.
pub const VECTOR_SIZE: usize = 32;

pub(super) const PACKAGE: &[u8] = b"jdk/incubator/vector/";

#[derive(Clone, Copy, PartialEq)]
pub enum VectorSort {
    Vector,
    /// Its array has a `boolean` for each lane.
    Mask,
    Shuffle,
}

/// An instance has one field, with an array of its lanes. Neither ever changes, and its identity means nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct VectorShape {
    pub sort: VectorSort,
    /// An integer for a mask and for a shuffle.
    pub lane: Kind,
    pub lanes: u8,
}

impl VectorShape {
    /// From a name such as `Int256Vector$Int256Mask`. `None` too for one that is wider than [`VECTOR_SIZE`].
    pub(super) fn of(class: &'static Class) -> Option<VectorShape> {
        use Kind::*;
        let name = class.name.strip_prefix(PACKAGE).filter(|_| class.loader.is_boot())?;
        let (species, inner) = str::from_utf8(name).ok()?.split_once("Vector")?;
        let kinds =
            [("Byte", Byte), ("Short", Short), ("Int", Int), ("Long", Long), ("Float", Float), ("Double", Double)];
        let (bits, lane) = kinds.into_iter().find_map(|(name, kind)| Some((species.strip_prefix(name)?, kind)))?;
        let size = if bits == "Max" { VECTOR_SIZE } else { bits.parse::<usize>().ok()? / 8 };
        let lanes = (size / lane.size()) as u8;
        let (sort, lane) = match inner.strip_prefix('$').and_then(|inner| inner.strip_prefix(species)) {
            Some("Mask") => (VectorSort::Mask, lane.integral()),
            // Before JDK 25, its indices are bytes.
            Some("Shuffle") if class.find_method(b"reorder", b"()[B").is_some() => (VectorSort::Shuffle, Byte),
            Some("Shuffle") => (VectorSort::Shuffle, lane.integral()),
            _ if inner.is_empty() => (VectorSort::Vector, lane),
            _ => return None,
        };
        (size <= VECTOR_SIZE).then_some(VectorShape { sort, lane, lanes })
    }

    /// What its array holds.
    pub fn element(self) -> Kind {
        if self.sort == VectorSort::Mask { Kind::Boolean } else { self.lane }
    }

    /// Of its elements, in bytes.
    pub fn stored_size(self) -> u8 {
        self.lanes * self.element().size() as u8
    }
}

/// Each takes the number of an operation if it has several, some classes, a count of lanes, its operands, and last a function that
/// does the same in Java.
#[derive(Clone, Copy, PartialEq)]
pub enum VectorMethod {
    Broadcast,
    /// Also takes whether to broadcast, or to make a mask with a lane for each bit.
    FromBits,
    Load,
    LoadMasked,
    Store,
    StoreMasked,
    Unary,
    Binary,
    Ternary,
    /// By one count for all lanes.
    Shift,
    Compare,
    Blend,
    Reduce,
    /// These two have the number of one operation, which differs between releases.
    Convert {
        reinterpret: u8,
    },
    ReduceMask {
        true_count: u8,
    },
    /// Of a mask's lanes, for any or for all.
    Test,
    Extract,
    Insert,
    AddIndex,
    /// A mask of the lanes that fit between an offset and a limit.
    UpperRange,
    Rearrange,
    SelectFrom,
    ShuffleIota,
    ShuffleToVector,
}
