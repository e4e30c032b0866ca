//! What the collector asks of its user.

use crate::{Ref, Slot};

/// Which slots a traversal wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Those that keep a young object alive in a minor collection.
    Minor,
    /// Those that keep an object alive in a major collection.
    Major,
    /// Every slot, weak ones too, each exactly once: for moving objects, and for the verifier.
    All,
}

/// Where an object's slots are, apart from its header.
#[derive(Clone, Copy, Debug)]
pub enum Slots {
    /// Bit N is set if there is one at offset 4N.
    Mapped(u64),
    /// An array of references, which is scanned card by card.
    Elements(&'static [Slot]),
    /// Only [`Model::trace`] knows.
    Irregular,
}

/// Describes objects and roots.
///
/// # Safety
/// Sizes are true multiples of eight, every slot given holds null or an object, and `Edges::All` misses no slot.
/// `layout` and `trace` may read the plain data of the object's class, but may not follow its references:
/// they can be half updated. `layout` may run on any thread, and while the program does; it does not read the object's
/// first word. The other methods run only on the thread that collects. `sweep` stores references only in roots and in
/// irregular objects.
pub unsafe trait Model {
    /// The size and the slots of an object whose header has held `class`.
    fn layout(object: Ref, class: Ref) -> (usize, Slots);

    /// Visits an irregular object's slots, except its header. Slots outside the heap may belong to it too; its card
    /// covers them.
    fn trace(&mut self, object: Ref, edges: Edges, visit: &mut impl FnMut(&Slot));

    fn roots(&mut self, edges: Edges, visit: &mut impl FnMut(&Slot));

    /// Called once all that is strongly reachable is known. Each weak slot must be kept, cleared or set to its survivor.
    fn sweep(&mut self, tracer: &mut impl Tracer<Self>);
}

/// The layout of an object that no thread is copying.
#[inline(always)]
pub(crate) fn layout<M: Model>(object: Ref) -> (usize, Slots) {
    // SAFETY: the collectors ask only about objects, and the slot is read at once.
    M::layout(object, unsafe { object.header() }.get())
}

/// Visits the slots of an object whose layout is `slots`, last first, and without its header. An irregular one has none here.
#[inline(always)]
pub(crate) fn visit_slots(object: Ref, slots: Slots, visit: &mut impl FnMut(&Slot)) {
    match slots {
        Slots::Mapped(map) => {
            // SAFETY: the model vouches for the map, and visiting moves nothing.
            for slot in unsafe { object.mapped_slots(map) } {
                visit(slot);
            }
        }
        Slots::Elements(elements) => {
            for slot in elements.iter().rev() {
                visit(slot);
            }
        }
        Slots::Irregular => {}
    }
}

/// A collection in progress.
pub trait Tracer<M: ?Sized> {
    /// What a weak slot that holds `object` should now hold, or `None` if it is dead.
    fn survivor(&self, object: Ref) -> Option<Ref>;

    /// Keeps `object` and all that it reaches, and returns its survivor.
    fn keep(&mut self, model: &mut M, object: Ref) -> Ref;
}
