//! The heap as a rehearsal sees it: the real one, under the stores that it has made. It is void after a collection.

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::Target;
use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::Ref;

use crate::{Field, Method, Obj, layout};

/// An instruction.
#[derive(Clone, Copy)]
pub struct Site {
    pub method: &'static Method,
    pub index: Target,
}

/// A field or an array element.
#[derive(Clone, Copy)]
pub struct Variable<'t> {
    pub object: Obj<'t>,
    pub offset: usize,
    pub kind: Kind,
    pub field: Option<&'static Field>,
}

impl<'t> Variable<'t> {
    pub fn field(object: Obj<'t>, field: &'static Field) -> Variable<'t> {
        Variable { object, offset: field.offset as usize, kind: field.kind, field: Some(field) }
    }

    /// `None` if it is out of bounds.
    pub fn element(array: Obj<'t>, index: i32) -> Option<Variable<'t>> {
        let (index, kind) =
            (usize::try_from(index).ok().filter(|&it| it < array.length())?, array.class().element_kind());
        Some(Variable { object: array, offset: layout::ARRAY_DATA + index * kind.size(), kind, field: None })
    }
}

/// The latest store to a variable.
#[derive(Clone, Copy)]
pub struct Store {
    pub kind: Kind,
    pub field: Option<&'static Field>,
    pub site: Site,
    /// Later stores have higher numbers.
    pub number: u64,
}

#[derive(Default)]
pub struct Overlay {
    /// By address, each aligned word that has been stored to. `Unsafe` reads across variables.
    words: HashMap<usize, u64>,
    /// By object and offset.
    pub stores: HashMap<(u32, usize), Store>,
    /// The objects that the rehearsal has made. The real run makes its own.
    fresh: HashSet<u32>,
    count: u64,
}

impl Overlay {
    pub fn adopt(&mut self, object: Ref) {
        self.fresh.insert(object.0);
    }

    pub fn is_fresh(&self, object: Ref) -> bool {
        self.fresh.contains(&object.0)
    }

    /// The one or two words that hold the variable, and its place in them in bits.
    fn window(&self, at: Variable) -> (u128, usize) {
        let word =
            |offset| self.words.get(&(at.object.address() + offset)).copied().unwrap_or_else(|| at.object.get(offset));
        let (first, skipped) = (at.offset & !7, at.offset & 7);
        let high = if skipped + at.kind.size() > 8 { word(first + 8) } else { 0 };
        (u128::from(high) << 64 | u128::from(word(first)), 8 * skipped)
    }

    /// As a register holds it.
    pub fn read(&self, at: Variable) -> u64 {
        let (window, shift) = self.window(at);
        narrow(at.kind, (window >> shift) as u64)
    }

    pub fn write(&mut self, at: Variable, bits: u64, site: Site) {
        let (window, shift) = self.window(at);
        let mask = ((1u128 << (8 * at.kind.size())) - 1) << shift;
        let (window, address) =
            (window & !mask | u128::from(bits) << shift & mask, at.object.address() + (at.offset & !7));
        self.words.insert(address, window as u64);
        if mask >> 64 != 0 {
            self.words.insert(address + 8, (window >> 64) as u64);
        }
        self.count += 1;
        let store = Store { kind: at.kind, field: at.field, site, number: self.count };
        self.stores.insert((at.object.to_ref().0, at.offset), store);
    }
}

/// Drops the bits that mean nothing in a value of this kind, as [`Obj::get_bits`] does.
pub fn narrow(kind: Kind, bits: u64) -> u64 {
    match kind {
        Kind::Boolean => (bits as u8).into(),
        Kind::Byte => bits as i8 as u64,
        Kind::Char => (bits as u16).into(),
        Kind::Short => bits as i16 as u64,
        Kind::Int | Kind::Float | Kind::Reference => (bits as u32).into(),
        Kind::Long | Kind::Double => bits,
    }
}
