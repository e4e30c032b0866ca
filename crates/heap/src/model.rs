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

/// Describes objects and roots.
///
/// # Safety
/// Sizes are true multiples of eight, every slot given holds null or an object, and `Edges::All` misses no slot.
/// `size`, `elements` and `trace` may read the plain data of the object's class, but may not follow its references:
/// they can be half updated.
pub unsafe trait Model {
    fn size(object: Ref) -> usize;

    /// The slots of an array of references, which are all it has. Such arrays are scanned card by card.
    fn elements(object: Ref) -> Option<&'static [Slot]>;

    /// Visits an object's slots, except its header. Slots outside the heap may belong to it too; its card covers them.
    fn trace(&mut self, object: Ref, edges: Edges, visit: &mut impl FnMut(&Slot));

    fn roots(&mut self, edges: Edges, visit: &mut impl FnMut(&Slot));

    /// Called once all that is strongly reachable is known. Each weak slot must be kept, cleared or set to its survivor.
    fn sweep(&mut self, tracer: &mut impl Tracer<Self>);
}

/// A collection in progress.
pub trait Tracer<M: ?Sized> {
    /// What a weak slot that holds `object` should now hold, or `None` if it is dead.
    fn survivor(&self, object: Ref) -> Option<Ref>;

    /// Keeps `object` and all that it reaches, and returns its survivor.
    fn keep(&mut self, model: &mut M, object: Ref) -> Ref;
}
