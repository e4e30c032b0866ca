//! Fields and their layout.

use std::ops::Range;

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Constant, access};

use super::arena::Plain;
use crate::{Class, Name, Obj};

pub struct Field {
    pub class: &'static Class,
    pub name: Name,
    pub descriptor: Name,
    pub flags: u16,
    pub kind: Kind,
    /// Its place among the fields of the class's file.
    pub index: u32,
    /// In an instance, or in the class object if the field is static.
    pub offset: u32,
}

impl Plain for Field {}

impl PartialEq for Field {
    fn eq(&self, other: &Field) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Field {}

impl std::hash::Hash for Field {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.class.serial, self.index).hash(state);
    }
}

impl Field {
    /// The value that a static field has before its class's initialiser runs.
    pub fn initial(&self) -> Option<&Constant<'static>> {
        let values = &self.class.state.initial_values;
        values.binary_search_by_key(&self.index, |value| value.0).ok().map(|position| &values[position].1)
    }

    pub fn is_static(&self) -> bool {
        self.flags & access::STATIC != 0
    }

    #[inline]
    pub fn is_volatile(&self) -> bool {
        self.flags & access::VOLATILE != 0
    }

    /// Whether it is final even to code that has called `setAccessible`.
    pub fn is_truly_final(&self) -> bool {
        self.flags & access::FINAL != 0 && (self.is_static() || self.class.is_hidden || self.class.is_record())
    }

    /// Writes the bits of a value into an instance, or into the class object if the field is static.
    #[inline]
    pub fn store(&self, holder: Obj, bits: u64) {
        holder.set_bits(self.kind, self.offset as usize, bits);
        if self.is_volatile() {
            std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        }
    }
}

pub(super) struct Layout {
    /// For each field that was given.
    pub offsets: Vec<u32>,
    pub references: Range<u32>,
    pub end: u32,
}

/// Places fields from `start` on: the references together, and the rest by falling size, so that none needs padding.
pub(super) fn lay_out(start: u32, kinds: &[Kind]) -> Layout {
    let mut offsets = vec![0; kinds.len()];
    let mut end = start;
    let mut place = |wanted: &dyn Fn(Kind) -> bool| {
        let mut first = None;
        for (offset, &kind) in offsets.iter_mut().zip(kinds).filter(|(_, kind)| wanted(**kind)) {
            *offset = end.next_multiple_of(kind.size() as u32);
            first.get_or_insert(*offset);
            end = *offset + kind.size() as u32;
        }
        first.unwrap_or(end)..end
    };
    place(&|kind| kind.size() == 8);
    let references = place(&|kind| kind == Kind::Reference);
    for size in [4, 2, 1] {
        place(&|kind| kind.size() == size && kind != Kind::Reference);
    }
    Layout { offsets, references, end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_aligned_and_references_are_together() {
        let layout = lay_out(9, &[Kind::Byte, Kind::Reference, Kind::Long, Kind::Char, Kind::Reference, Kind::Int]);
        assert_eq!((layout.offsets, layout.references, layout.end), (vec![38, 24, 16, 36, 28, 32], 24..32, 39));
    }
}
