//! The one enumeration of the heap pointers that the JIT owns. The collectors and the heap verifier all use it.
//!
//! They are strong in a minor collection, which visits only those of young or dirty holders, and weak in a major one.
//! A compilation in flight has none.

use grimsey_heap::{Edges, Ref, Slot, Tracer};

use crate::code::Code;
use crate::tiering::Profile;
use crate::{Class, vm};

/// The slots outside the heap that belong to a class, and that its card covers.
#[derive(Default)]
pub(crate) struct Holdings {
    /// What its symbols have been linked to. These are strong.
    pub constants: Vec<&'static Slot>,
    pub(crate) profiles: Vec<&'static Profile>,
    /// Retired code too, since frames may still be in it.
    pub(crate) code: Vec<&'static Code>,
}

pub(crate) enum Owner<'a> {
    Holder(&'a Holdings),
    /// Pointers that no class holds.
    Jit,
}

pub(crate) fn visit(owner: Owner, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    match owner {
        _ if edges == Edges::Major => {}
        Owner::Holder(holdings) => {
            for cache in holdings.profiles.iter().flat_map(|profile| &profile.caches) {
                cache.receivers.iter().take_while(|slot| !slot.get().is_null()).for_each(&mut *visit);
            }
            for code in &holdings.code {
                code.class_pool.iter().chain(code.cells.iter().map(|cell| cell.class_slot())).for_each(&mut *visit);
            }
        }
        Owner::Jit => vm().code.patches.visit(visit),
    }
}

/// Empties the slots of a dead class, which no collector updates and a compilation in flight may still read.
pub(crate) fn abandon(class: &Class) {
    let holdings = class.holdings.lock();
    holdings.constants.iter().for_each(|slot| slot.set(Ref::NULL));
    visit(Owner::Holder(&holdings), Edges::All, &mut |slot| slot.set(Ref::NULL));
}

/// Forgets the classes that a major collection has found dead, and retires the code that names one, which it returns.
pub(crate) fn sweep<M>(
    live_classes: impl Iterator<Item = &'static Class>,
    tracer: &impl Tracer<M>,
) -> Vec<&'static Code> {
    vm().code.patches.sweep(tracer);
    let mut invalid = Vec::new();
    for class in live_classes {
        let holdings = class.holdings.lock();
        holdings.profiles.iter().flat_map(|profile| &profile.caches).for_each(|cache| cache.sweep(tracer));
        for code in &holdings.code {
            code.cells.iter().for_each(|cell| cell.sweep(tracer));
            for entry in code.class_pool.iter().filter(|entry| tracer.survivor(entry.get()).is_none()) {
                entry.set(Ref::NULL);
                invalid.push(*code);
            }
        }
    }
    invalid.iter().for_each(|code| _ = code.retire());
    invalid
}
