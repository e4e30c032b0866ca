//! What a compiler may rely on about each symbol of a method.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{MemoryOrder, Symbol, SymbolId, access};

use crate::class::LoweredMethod;
use crate::compiler::{Intrinsic, RoutineId, special};
use crate::link::Link;
use crate::{Class, Dispatch, Method};

/// A fact holds for good once it is known, and says too that the class concerned needs no initialisation check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// Instructions that use the symbol must be stepped.
    Unlinked,
    Class {
        /// Where its subclasses' displays hold it, unless it is a secondary supertype.
        display_offset: Option<u32>,
        /// It has no subtypes.
        is_leaf: bool,
        /// For an array class.
        element: Option<Kind>,
    },
    Instantiable {
        size: u32,
    },
    Field {
        offset: u32,
        /// Of the load or the store that the symbol is for.
        order: MemoryOrder,
    },
    Call {
        dispatch: Dispatch,
        has_appendix: bool,
        intrinsic: Option<Intrinsic>,
        routine: Option<RoutineId>,
    },
    /// A constant object, or null.
    Object,
    /// A constant primitive.
    Bits(u64),
}

impl Fact {
    pub(crate) fn about(method: &Method, lowered: &LoweredMethod, id: SymbolId) -> Fact {
        match (Fact::without_callee(method, lowered, id), lowered.links.get(id)) {
            (
                Fact::Call { dispatch: dispatch @ (Dispatch::Static | Dispatch::Direct), has_appendix: false, .. },
                Some(Link::Call(call)),
            ) => {
                let (intrinsic, routine) = (Intrinsic::of(call.method), RoutineId::of(call.method));
                Fact::Call { dispatch, has_appendix: false, intrinsic, routine }
            }
            (fact, _) => fact,
        }
    }

    /// Says nothing of what a callee does, which is dear to find out.
    pub(crate) fn without_callee(method: &Method, lowered: &LoweredMethod, id: SymbolId) -> Fact {
        // No other thread can be in a static method while its class is being initialised.
        let is_ready = |class: &Class| class.is_initialized() || (method.is_static() && class == method.class);
        let Some(&link) = lowered.links.get(id) else { return Fact::Unlinked };
        match (link, &lowered.body.symbols[usize::from(id.0)]) {
            (Link::Class(class), Symbol::Instantiated(_)) if is_ready(class) => {
                Fact::Instantiable { size: class.instance_size }
            }
            (Link::Class(class), Symbol::Class(_)) => Fact::Class {
                display_offset: class.display_offset(),
                is_leaf: class.innermost().flags & access::FINAL != 0,
                element: class.component().and_then(Class::kind),
            },
            (Link::Field(field), &Symbol::Field { is_write, .. }) if !field.is_static() || is_ready(field.class) => {
                let (load, store) = special::orders(field);
                Fact::Field { offset: field.offset, order: if is_write { store } else { load } }
            }
            (Link::Call(call), _) if call.dispatch != Dispatch::Static || is_ready(call.method.class) => {
                let has_appendix = !call.appendix.is_null();
                Fact::Call { dispatch: call.dispatch, has_appendix, intrinsic: None, routine: None }
            }
            (Link::Object(_), _) => Fact::Object,
            (Link::Bits(bits), _) => Fact::Bits(bits),
            _ => Fact::Unlinked,
        }
    }

    /// Whether code that was compiled for this fact is right for `current`.
    pub(crate) fn is_implied_by(self, current: Fact) -> bool {
        match (self, current) {
            (Fact::Unlinked, _) => true,
            // A callee may be seen to be trivial only after its first call.
            (Fact::Call { intrinsic: None, .. }, Fact::Call { dispatch, has_appendix, routine, .. }) => {
                self == Fact::Call { dispatch, has_appendix, intrinsic: None, routine }
            }
            _ => self == current,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_right_for_what_has_been_learned_since_but_not_for_less() {
        let call = |intrinsic| Fact::Call { dispatch: Dispatch::Direct, has_appendix: false, intrinsic, routine: None };
        let (plain, trivial) = (call(None), call(Some(Intrinsic::Empty)));
        assert!(Fact::Unlinked.is_implied_by(plain) && plain.is_implied_by(trivial));
        assert!(!trivial.is_implied_by(plain) && !plain.is_implied_by(Fact::Unlinked));
        assert!(!Fact::Bits(1).is_implied_by(Fact::Bits(2)));
    }
}
