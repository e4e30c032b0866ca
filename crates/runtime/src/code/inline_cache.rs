//! Inline caches: the classes of the receivers that each call site of a warm method has seen, and how often.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};

use grimsey_bytecode::{Body, Insn, InvokeKind, Symbol, Target};
use grimsey_heap::{Ref, Slot, Tracer};

use crate::{Class, Obj, Thread};

/// A site that has seen this many classes is megamorphic.
pub(crate) const SLOTS: usize = 5;

/// Aligned so that the miss stub can compare the first four receivers at once.
#[repr(C, align(16))]
pub struct InlineCache {
    /// Filled from the front, with no class twice.
    pub(crate) receivers: [Slot; SLOTS],
    /// The calls on each receiver, but for those that a call cell still counts. The last has all further classes too.
    pub(crate) counts: [AtomicU32; SLOTS],
    /// Stays set when receivers are unloaded.
    pub(crate) is_megamorphic: AtomicBool,
    /// The original pc of the call.
    pub pc: u32,
    pub(crate) index: Target,
}

/// # Safety
/// While one is borrowed, no object moves or is overwritten.
pub unsafe trait NoGc {}

// SAFETY: whatever can collect takes `&mut Thread`.
unsafe impl NoGc for Thread {}

/// A major collection has marked what lives, and has yet to move it.
pub struct Marked(pub(crate) ());

// SAFETY: only `Classes::unload` makes one, and lends it for a call.
unsafe impl NoGc for Marked {}

pub struct Receivers {
    pub classes: Vec<&'static Class>,
    /// The calls on each class. The last has those on classes that found no slot too.
    pub counts: [u32; SLOTS],
    pub is_megamorphic: bool,
}

/// Each virtual or interface call: its index, its original pc and the class that it names.
pub(crate) fn sites_of<'a>(body: &Body<'a>) -> impl Iterator<Item = (Target, u32, &'a [u8])> {
    body.insns.iter().zip(&body.pcs).zip(0..).filter_map(|((insn, &pc), index)| {
        let Insn::Invoke { callee, .. } = insn else { return None };
        match &body.symbols[usize::from(callee.0)] {
            Symbol::Method { kind: InvokeKind::Virtual | InvokeKind::Interface, member, .. } => {
                Some((index, pc, member.class))
            }
            _ => None,
        }
    })
}

impl InlineCache {
    pub(crate) fn for_sites_of(body: &Body) -> Box<[InlineCache]> {
        let caches = sites_of(body).map(|(index, pc, _)| InlineCache {
            receivers: Default::default(),
            counts: Default::default(),
            is_megamorphic: AtomicBool::new(false),
            pc,
            index,
        });
        caches.collect()
    }

    #[inline]
    pub(crate) fn record(&self, holder: &Class, class: Obj) {
        if !self.is_megamorphic.load(Relaxed) {
            self.insert(holder, class.to_ref().0);
        }
        self.add_calls(class.to_ref(), 1);
    }

    #[inline]
    fn insert(&self, holder: &Class, class: u32) {
        for (position, slot) in self.receivers.iter().enumerate() {
            let seen = match slot.0.load(Relaxed) {
                0 => holder.write_held(|| slot.0.compare_exchange(0, class, Relaxed, Relaxed)),
                seen => Err(seen),
            };
            match seen {
                Ok(_) => {
                    self.is_megamorphic.fetch_or(position == SLOTS - 1, Relaxed);
                    return;
                }
                Err(seen) if seen == class => return,
                Err(_) => {}
            }
        }
    }

    #[inline]
    pub(crate) fn add_calls(&self, class: Ref, calls: u32) {
        let count = &self.counts[self.receivers.iter().position(|slot| slot.get() == class).unwrap_or(SLOTS - 1)];
        count.store(count.load(Relaxed).saturating_add(calls), Relaxed);
    }

    pub fn receivers(&self, _: &impl NoGc) -> Receivers {
        // SAFETY: the collector keeps the slots up to date, and moves nothing meanwhile.
        let classes = self.receivers.iter().filter_map(|slot| unsafe { Obj::from_ref(slot.get()) });
        Receivers {
            classes: classes.map(Obj::as_class).collect(),
            counts: self.counts.each_ref().map(|count| count.load(Relaxed)),
            is_megamorphic: self.is_megamorphic.load(Relaxed),
        }
    }

    /// The world is stopped.
    pub(crate) fn clear(&self) {
        for (slot, count) in self.receivers.iter().zip(&self.counts) {
            slot.set(Ref::NULL);
            count.store(0, Relaxed);
        }
        self.is_megamorphic.store(false, Relaxed);
    }

    /// Closes up the slots of dead classes.
    pub(crate) fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        let slots = || self.receivers.iter().zip(&self.counts);
        let mut survivors =
            slots().filter_map(|(slot, count)| Some((tracer.survivor(slot.get())?, count.load(Relaxed))));
        let kept: [(Ref, u32); SLOTS] = std::array::from_fn(|_| survivors.next().unwrap_or((Ref::NULL, 0)));
        for ((slot, count), (class, calls)) in slots().zip(kept) {
            slot.set(class);
            count.store(calls, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A collection that keeps the even references, and moves each up by 100.
    struct Collection;

    impl Tracer<()> for Collection {
        fn survivor(&self, object: Ref) -> Option<Ref> {
            match object.0 {
                0 => Some(Ref::NULL),
                bits => bits.is_multiple_of(2).then_some(Ref(bits + 100)),
            }
        }

        fn keep(&mut self, _: &mut (), _: Ref) -> Ref {
            unreachable!("a cache keeps nothing alive")
        }
    }

    fn full_cache() -> InlineCache {
        InlineCache {
            receivers: [1, 2, 3, 4, 5].map(|bits| Slot::new(Ref(bits))),
            counts: [10, 20, 30, 40, 50].map(AtomicU32::new),
            is_megamorphic: AtomicBool::new(true),
            pc: 0,
            index: 0,
        }
    }

    fn contents(cache: &InlineCache) -> [(u32, u32); SLOTS] {
        std::array::from_fn(|at| (cache.receivers[at].get().0, cache.counts[at].load(Relaxed)))
    }

    #[test]
    fn dead_receivers_are_closed_up_and_counts_follow_their_classes() {
        let cache = full_cache();
        cache.sweep(&Collection);
        assert_eq!(contents(&cache), [(102, 20), (104, 40), (0, 0), (0, 0), (0, 0)]);
        assert!(cache.is_megamorphic.load(Relaxed));
    }

    #[test]
    fn the_last_slot_counts_the_classes_that_found_none_and_does_not_wrap() {
        let cache = full_cache();
        cache.add_calls(Ref(2), 1);
        cache.add_calls(Ref(9), u32::MAX);
        assert_eq!(contents(&cache).map(|slot| slot.1), [10, 21, 30, 40, u32::MAX]);
    }
}
