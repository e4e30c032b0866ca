//! The minor collection: a Cheney copy of the nursery, from the roots and the dirty cards.

use std::ops::Range;

use crate::space::{ObjectStarts, Space};
use crate::{Edges, Heap, Model, Ref, Slot, Tracer, cards};

/// In a copied object's header, in place of its class. The next four bytes refer to the copy; the rest stays readable.
const FORWARDED: Ref = Ref(1);

struct Copier<'h> {
    young_start: Ref,
    eden_end: Ref,
    old: &'h mut Space,
    survivors: &'h mut Space,
    starts: &'h mut ObjectStarts,
    old_scanned: usize,
    survivors_scanned: usize,
}

pub(crate) fn collect<M: Model>(heap: &mut Heap, model: &mut M) {
    let old = heap.old.range();
    let mut copier = Copier {
        young_start: Ref::at(heap.young_start),
        eden_end: Ref::at(heap.eden.top),
        old_scanned: old.end,
        survivors_scanned: heap.spare_survivors.start,
        old: &mut heap.old,
        survivors: &mut heap.spare_survivors,
        starts: &mut heap.starts,
    };
    model.roots(Edges::Minor, &mut |slot| {
        copier.update::<M>(slot);
    });
    let mut from = old.start;
    while let Some(run) = cards::take_dirty_run(from..old.end) {
        from = run.end;
        let mut address = copier.starts.covering(run.start).max(old.start);
        while address < run.end {
            address += copier.scan_old(model, Ref::at(address), run.clone());
        }
    }
    copier.drain(model);
    model.sweep(&mut copier);
}

impl Copier<'_> {
    #[inline(always)]
    fn is_condemned(&self, object: Ref) -> bool {
        object >= self.young_start && !(self.survivors.start..self.survivors.end).contains(&object.address())
    }

    /// Points `slot` at its object's survivor, and returns whether that is young.
    #[inline(always)]
    fn update<M: Model>(&mut self, slot: &Slot) -> bool {
        let mut object = slot.get();
        if self.is_condemned(object) {
            object = forwarded(object).unwrap_or_else(|| self.copy::<M>(object));
            slot.set(object);
        }
        object >= self.young_start
    }

    #[inline]
    fn copy<M: Model>(&mut self, object: Ref) -> Ref {
        let size = M::size(object);
        let young = if object < self.eden_end { self.survivors.bump(size) } else { None };
        let address = young.unwrap_or_else(|| {
            let address = self.old.bump(size).expect("the old space has room for the whole heap");
            self.starts.record(address, size);
            address
        });
        let (from, to) = (object.address() as *mut u64, address as *mut u64);
        // SAFETY: both are `size` bytes of heap, in different spaces.
        unsafe {
            match size / 8 {
                words @ 2..=4 => {
                    to.cast::<[u64; 2]>().write(from.cast::<[u64; 2]>().read());
                    to.add(words - 2).cast::<[u64; 2]>().write(from.add(words - 2).cast::<[u64; 2]>().read());
                }
                words => std::ptr::copy_nonoverlapping(from, to, words),
            }
            from.write(u64::from(Ref::at(address).0) << 32 | u64::from(FORWARDED.0));
        }
        Ref::at(address)
    }

    /// Scans an old object, or the part of an array that is `within`, marking cards again where needed. Returns its size.
    #[inline]
    fn scan_old<M: Model>(&mut self, model: &mut M, object: Ref, within: Range<usize>) -> usize {
        let size = M::size(object);
        // SAFETY: old objects do not move in a minor collection.
        let mut refers_to_young = self.update::<M>(unsafe { object.header() });
        if let Some(elements) = M::elements(object) {
            let index = |address: usize| (address.saturating_sub(elements.as_ptr() as usize) / 4).min(elements.len());
            for slot in &elements[index(within.start)..index(within.end)] {
                if self.update::<M>(slot) {
                    cards::mark(slot.address());
                }
            }
        } else {
            model.trace(object, Edges::Minor, &mut |slot| refers_to_young |= self.update::<M>(slot));
        }
        if refers_to_young {
            cards::mark(object.address());
        }
        size
    }

    fn drain<M: Model>(&mut self, model: &mut M) {
        while self.survivors_scanned < self.survivors.top || self.old_scanned < self.old.top {
            while self.survivors_scanned < self.survivors.top {
                let object = Ref::at(self.survivors_scanned);
                self.survivors_scanned += M::size(object);
                // SAFETY: the object has been copied, and does not move again in this collection.
                self.update::<M>(unsafe { object.header() });
                model.trace(object, Edges::Minor, &mut |slot| {
                    self.update::<M>(slot);
                });
            }
            while self.old_scanned < self.old.top {
                self.old_scanned += self.scan_old(model, Ref::at(self.old_scanned), 0..usize::MAX);
            }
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
        if self.is_condemned(object) { forwarded(object) } else { Some(object) }
    }

    fn keep(&mut self, model: &mut M, object: Ref) -> Ref {
        let slot = Slot::new(object);
        self.update::<M>(&slot);
        self.drain(model);
        slot.get()
    }
}
