//! The one enumeration of the heap pointers that the JIT owns. Marking, updating, sweeping and the heap verifier all use it.
//!
//! They are strong in a minor collection, which visits only those of young or dirty holders, and weak in a major one.
//! A compilation in flight has none.

use grimsey_heap::{Edges, Ref, Slot, Tracer};

use super::call_cell::PatchQueue;
use super::{CallCell, Code, InlineCache};
use crate::tiering::Profile;
use crate::{Class, vm};

/// The slots outside the heap that belong to a class, and that its card covers.
#[derive(Default)]
pub(crate) struct Holdings {
    /// What its symbols have been linked to. These are strong.
    pub constants: Vec<&'static Slot>,
    pub profiles: Vec<&'static Profile>,
    /// Retired code too, since frames may still be in it.
    pub code: Vec<&'static Code>,
}

pub(crate) enum Owner<'a> {
    Holder(&'a Holdings),
    /// Pointers that no class holds.
    Jit,
}

/// Something that has such pointers. A new kind is added here and to [`Owner::for_each_table`].
enum Table {
    InlineCache(&'static InlineCache),
    CallCell(&'static CallCell),
    ClassPool(&'static Code),
    Patches(&'static PatchQueue),
}

impl Owner<'_> {
    #[inline(always)]
    fn for_each_table(self, mut action: impl FnMut(Table)) {
        let Owner::Holder(holdings) = self else { return action(Table::Patches(&vm().code.patches)) };
        for &profile in &holdings.profiles {
            for cache in &profile.caches {
                action(Table::InlineCache(cache));
            }
        }
        for &code in &holdings.code {
            action(Table::ClassPool(code));
            for cell in code.cells {
                action(Table::CallCell(cell));
            }
        }
    }
}

impl Table {
    #[inline(always)]
    fn visit(self, visit: &mut impl FnMut(&Slot)) {
        match self {
            Table::InlineCache(cache) => {
                for slot in cache.receivers.iter().take_while(|slot| !slot.get().is_null()) {
                    visit(slot);
                }
            }
            Table::CallCell(cell) => visit(cell.class_slot()),
            Table::ClassPool(code) => {
                for slot in code.class_pool() {
                    visit(slot);
                }
            }
            Table::Patches(patches) => patches.visit(visit),
        }
    }

    /// Forgets dead objects. Code that has lost an object of its pool cannot run, and is added to `stale`.
    fn sweep<M>(self, tracer: &impl Tracer<M>, stale: &mut Vec<&'static Code>) {
        match self {
            Table::InlineCache(cache) => cache.sweep(tracer),
            Table::CallCell(cell) => cell.sweep(tracer),
            Table::ClassPool(code) => {
                for slot in code.class_pool().filter(|slot| tracer.survivor(slot.get()).is_none()) {
                    slot.set(Ref::NULL);
                    stale.push(code);
                }
            }
            Table::Patches(patches) => patches.sweep(tracer),
        }
    }
}

pub(crate) fn visit(owner: Owner, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    if edges != Edges::Major {
        owner.for_each_table(|table| table.visit(visit));
    }
}

/// Empties the slots of a dead class, which no collector updates and a compilation in flight may still read.
pub(crate) fn abandon(class: &Class) {
    let holdings = class.state.holdings.lock();
    for slot in &holdings.constants {
        slot.set(Ref::NULL);
    }
    visit(Owner::Holder(&holdings), Edges::All, &mut |slot| slot.set(Ref::NULL));
}

/// Forgets the classes that a major collection has found dead, and retires the code that names one, which it returns.
pub(crate) fn sweep<M>(
    live_classes: impl Iterator<Item = &'static Class>,
    tracer: &impl Tracer<M>,
) -> Vec<&'static Code> {
    let mut stale = Vec::new();
    Owner::Jit.for_each_table(|table| table.sweep(tracer, &mut stale));
    for class in live_classes {
        Owner::Holder(&class.state.holdings.lock()).for_each_table(|table| table.sweep(tracer, &mut stale));
    }
    for code in &stale {
        code.retire();
    }
    stale
}
