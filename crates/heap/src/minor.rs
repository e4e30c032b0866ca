//! The minor collection: copies the nursery's live objects, from the roots and the dirty cards.
//!
//! The order is depth first, and first slot first. That is how most structures were allocated and will be read, so
//! the collector and then the program walk memory forwards. Cheney's breadth-first order needs no stack, but scatters
//! parents and children and reads each copy twice.

use std::ops::Range;

use crate::sizing::Survival;
use crate::space::{ObjectStarts, Space};
use crate::x86_64::prefetch;
use crate::{Edges, Heap, Model, Ref, Slot, Slots, Tracer, barrier};

/// In a copied object's header, in place of its class. The next four bytes refer to the copy; the rest stays readable.
const FORWARDED: Ref = Ref(1);
/// So many slots of arrays and cards are gathered before any is followed, which gives their prefetches time.
const BATCH: usize = 32;
/// How far ahead of the card being scanned the next are fetched, in runs.
const CARD_LOOKAHEAD: usize = 2;
/// How many bytes past an object and its copy memory is fetched, since its children mostly follow it.
const COPY_AHEAD: usize = 256;

/// Tells which objects this collection must copy or lose.
#[derive(Clone, Copy)]
struct Condemned {
    young_start: Ref,
    copies_start: u32,
    copies_len: u32,
}

struct Copier<'h> {
    condemned: Condemned,
    /// Objects from here up have survived before.
    eden_end: Ref,
    aged_alive: usize,
    old: Space,
    survivors: Space,
    starts: &'h mut ObjectStarts,
    /// Slots in the heap, each with the young object that it held.
    pending: Vec<(&'static Slot, Ref)>,
    /// Copies that are irregular or long, whose slots have not been looked at.
    unscanned: Vec<Ref>,
}

pub(crate) fn collect<M: Model>(heap: &mut Heap, model: &mut M) -> Survival {
    let (old, survivors) = (heap.old.range(), heap.spare_survivors);
    let mut copier = Copier {
        condemned: Condemned {
            young_start: Ref::at(heap.young_start),
            copies_start: Ref::at(survivors.start).0,
            copies_len: ((survivors.end - survivors.start) / 8) as u32,
        },
        eden_end: Ref::at(heap.eden.top),
        aged_alive: 0,
        old: heap.old,
        survivors,
        starts: &mut heap.starts,
        pending: Vec::new(),
        unscanned: Vec::new(),
    };
    // All are cleaned before any is marked again.
    let dirty = barrier::take_dirty_runs(old.clone());
    model.roots(Edges::Minor, &mut |slot| {
        copier.update::<M>(slot);
    });
    for (index, run) in dirty.iter().enumerate() {
        if let Some(later) = dirty.get(index + CARD_LOOKAHEAD) {
            for line in (later.start - 64..later.start + barrier::CARD).step_by(64) {
                prefetch(line);
            }
        }
        let mut address = copier.starts.covering(run.start).max(old.start);
        while address < run.end {
            address += copier.scan(model, Ref::at(address), run.clone());
            if copier.pending.len() >= BATCH {
                copier.follow_pending::<M>();
            }
        }
    }
    copier.drain(model);
    model.sweep(&mut copier);
    (heap.old, heap.spare_survivors) = (copier.old, copier.survivors);
    Survival { aged: heap.survivors.used(), aged_alive: copier.aged_alive }
}

impl Condemned {
    #[inline(always)]
    fn contains(self, object: Ref) -> bool {
        object >= self.young_start && object.0.wrapping_sub(self.copies_start) >= self.copies_len
    }
}

impl Copier<'_> {
    /// Points a slot that may be outside the heap at its object's survivor, and returns whether that is young.
    #[inline(always)]
    fn update<M: Model>(&mut self, slot: &Slot) -> bool {
        let mut object = slot.get();
        if self.condemned.contains(object) {
            object = self.evacuate_one::<M>(object);
            slot.set(object);
        }
        object >= self.condemned.young_start
    }

    #[inline(never)]
    fn evacuate_one<M: Model>(&mut self, object: Ref) -> Ref {
        self.evacuate::<M>(object)
    }

    /// Queues a slot in the heap, if it holds a young object.
    #[inline(always)]
    fn defer(&mut self, slot: &'static Slot) {
        self.defer_holding(slot, slot.get());
    }

    #[inline(always)]
    fn defer_holding(&mut self, slot: &'static Slot, object: Ref) {
        if object >= self.condemned.young_start {
            prefetch(object.address());
            self.pending.push((slot, object));
        }
    }

    #[inline(never)]
    fn follow_pending<M: Model>(&mut self) {
        let condemned = self.condemned;
        while let Some((slot, mut object)) = self.pending.pop() {
            if condemned.contains(object) {
                object = self.evacuate::<M>(object);
                slot.set(object);
            }
            if object >= condemned.young_start && slot.address() < condemned.young_start.address() {
                barrier::mark(slot.address());
            }
        }
    }

    /// The copy of a condemned object, which is made if there is none.
    #[inline(always)]
    fn evacuate<M: Model>(&mut self, object: Ref) -> Ref {
        if let Some(copy) = forwarded(object) {
            return copy;
        }
        let (size, slots) = M::layout(object);
        let young = if object < self.eden_end {
            self.survivors.bump(size)
        } else {
            self.aged_alive += size;
            None
        };
        let address = young.unwrap_or_else(|| {
            let address = self.old.bump(size).expect("the old space has room for the whole heap");
            self.starts.record(address, size);
            address
        });
        let copy = Ref::at(address);
        prefetch(object.address() + COPY_AHEAD);
        prefetch(address + COPY_AHEAD);
        // The original is read, rather than wait for the stores to the copy.
        let mut defer_copy = |slot: &Slot| {
            // SAFETY: it is the same slot in the copy, which stays where it is.
            self.defer_holding(unsafe { Slot::at(slot.address() - object.address() + address) }, slot.get());
        };
        // SAFETY: both are `size` bytes of heap, in different spaces.
        unsafe {
            copy_words(object.address() as *const u64, address as *mut u64, size / 8);
            defer_copy(object.header());
            (object.address() as *mut u64).write(u64::from(copy.0) << 32 | u64::from(FORWARDED.0));
        }
        match slots {
            Slots::Mapped(map) => {
                // SAFETY: the original stays readable.
                for slot in unsafe { object.mapped_slots(map) } {
                    defer_copy(slot);
                }
            }
            Slots::Elements(elements) if elements.len() <= BATCH => {
                for slot in elements.iter().rev() {
                    defer_copy(slot);
                }
            }
            Slots::Elements(_) | Slots::Irregular => self.unscanned.push(copy),
        }
        copy
    }

    /// Scans an old object or a copy, or the part of an array that is `within`. Returns its size.
    #[inline(always)]
    fn scan<M: Model>(&mut self, model: &mut M, object: Ref, within: Range<usize>) -> usize {
        let (size, slots) = M::layout(object);
        // SAFETY: the object stays where it is.
        self.defer(unsafe { object.header() });
        match slots {
            Slots::Mapped(map) => {
                // SAFETY: as above.

                for slot in unsafe { object.mapped_slots(map) } {
                    self.defer(slot);
                }
            }
            Slots::Elements(elements) => {
                let index = |at: usize| (at.saturating_sub(elements.as_ptr() as usize) / 4).min(elements.len());
                for batch in elements[index(within.start)..index(within.end)].chunks(BATCH) {
                    for slot in batch.iter().rev() {
                        self.defer(slot);
                    }
                    if self.pending.len() >= BATCH {
                        self.follow_pending::<M>();
                    }
                }
            }
            Slots::Irregular => self.scan_irregular(model, object),
        }
        size
    }

    #[inline(never)]
    fn scan_irregular<M: Model>(&mut self, model: &mut M, object: Ref) {
        let mut refers_to_young = false;
        model.trace(object, Edges::Minor, &mut |slot| refers_to_young |= self.update::<M>(slot));
        if refers_to_young && object < self.condemned.young_start {
            barrier::mark(object.address());
        }
    }

    fn drain<M: Model>(&mut self, model: &mut M) {
        self.follow_pending::<M>();
        while let Some(object) = self.unscanned.pop() {
            self.scan(model, object, 0..usize::MAX);
            self.follow_pending::<M>();
        }
    }
}

/// Most objects are a few words, for which two overlapping moves beat a call.
///
/// # Safety
/// As for `copy_nonoverlapping`.
#[inline(always)]
unsafe fn copy_words(from: *const u64, to: *mut u64, words: usize) {
    // SAFETY: each move is within the first `words` words.
    unsafe {
        if (2..=4).contains(&words) {
            to.copy_from_nonoverlapping(from, 2);
            to.add(words - 2).copy_from_nonoverlapping(from.add(words - 2), 2);
        } else if (5..=8).contains(&words) {
            to.copy_from_nonoverlapping(from, 4);
            to.add(words - 4).copy_from_nonoverlapping(from.add(words - 4), 4);
        } else {
            to.copy_from_nonoverlapping(from, words);
        }
    }
}

#[inline(always)]
fn forwarded(object: Ref) -> Option<Ref> {
    // SAFETY: `object` is in the nursery, whose headers stay mapped, copied or not.
    let header = unsafe { (object.address() as *const u64).read() };
    (header as u32 == FORWARDED.0).then_some(Ref((header >> 32) as u32))
}

impl<M: Model> Tracer<M> for Copier<'_> {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        if self.condemned.contains(object) { forwarded(object) } else { Some(object) }
    }

    fn keep(&mut self, model: &mut M, object: Ref) -> Ref {
        let slot = Slot::new(object);
        self.update::<M>(&slot);
        self.drain(model);
        slot.get()
    }
}
