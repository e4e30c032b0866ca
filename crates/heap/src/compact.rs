//! Sliding marked objects together: the whole heap into the old space, or a part of that space down to its own start.
//!
//! Every word of a live object is marked, so an object's new address follows from a count of the bits before it, and
//! headers need no room for forwarding. All slots are updated before anything moves, while classes can still be read;
//! the move itself then needs only the bits.

use std::io;
use std::ops::Range;

use grimsey_os::Region;

use crate::bitmap::Bitmap;
use crate::mark::{Marks, Part};
use crate::model::{layout, visit_slots};
use crate::object_map::ObjectMap;
use crate::old::STRETCH;
use crate::pool::Pool;
use crate::x86_64::{count_ones, prefetch};
use crate::{Edges, Heap, Model, Ref, Slot, Slots, barrier};

/// How many bytes ahead of a walk through live objects memory is fetched, and how many slots ahead in a list of them.
const SCAN_AHEAD: usize = 512;
const SLOTS_AHEAD: usize = 16;

/// Where each live object goes.
struct Forwarding<'a> {
    live: &'a Bitmap,
    /// What moves, in address order. Each starts and ends between objects.
    spaces: &'a [Range<usize>],
    new_start: usize,
    /// For each block, the new place of its first live word.
    firsts: Region,
    /// Other objects stay where they are.
    moving: Range<Ref>,
}

/// The major collection that stops the program for all of its work.
pub(crate) fn whole<M: Model>(
    heap: &mut Heap,
    model: &mut M,
    new_start: usize,
    [markers, updaters]: [usize; 2],
) -> io::Result<()> {
    let live = heap.new_marks()?;
    let mut marks = Marks::new(live, heap.old.map.clone(), Ref(u32::MAX), Part::default());
    marks.add_roots(model);
    marks.drain(Some(model), markers, &|| false);
    model.sweep(&mut marks);

    let old = heap.old.range();
    let spaces = [old.clone(), heap.eden.range(), heap.survivors.range()];
    let settled = if new_start == old.start { marks.live.find(false, old.clone()) } else { old.start };
    let forwarding = Forwarding::new(&marks.live, &spaces, new_start, settled..heap.addresses().end)?;
    let mut pieces = pieces::<M>(&marks, old.clone());
    pieces.extend_from_slice(&spaces[1..]);
    let irregular = forwarding.update_pieces::<M>(pieces, &marks.map, updaters);
    forwarding.update_roots_and(irregular.iter().copied(), model);
    forwarding.update_headers(&irregular);
    let top = forwarding.slide();
    barrier::clear(old);
    heap.old.reset_dense(new_start..top);
    Ok(())
}

/// Slides the part that `marks` has watched, and brings its bits up to date. Marking is complete, and nothing is young.
pub(crate) fn part<M: Model>(marks: &Marks, model: &mut M, old: Range<usize>, threads: usize) -> io::Result<()> {
    let Part { objects, incoming, irregular, .. } = &marks.part;
    let bounds = [objects.start, objects.end].map(|bound| boundary::<M>(marks, bound.address(), &old));
    let range = bounds[0]..bounds[1];
    if marks.live.find(true, range.clone()) == range.end {
        return Ok(());
    }
    let spaces = [range.clone()];
    let forwarding = Forwarding::new(&marks.live, &spaces, range.start, range.clone())?;
    // A slot may be in the list twice, so all are read before any is written.
    let mut updates = Vec::with_capacity(incoming.len());
    for (index, &slot) in incoming.iter().enumerate() {
        if let Some(later) = incoming.get(index + SLOTS_AHEAD) {
            prefetch(later.address());
        }
        if !range.contains(&slot.address()) {
            updates.push((slot, forwarding.new_place(slot.get())));
        }
    }
    let inside = forwarding.update_pieces::<M>(pieces::<M>(marks, range.clone()), &marks.map, threads);
    let outside = irregular.iter().filter(|object| !range.contains(&object.address()));
    forwarding.update_roots_and(inside.iter().chain(outside).copied(), model);
    forwarding.update_headers(&inside);
    for (slot, object) in updates {
        slot.set(object);
    }
    let top = forwarding.slide();
    marks.live.clear(range.clone());
    marks.live.set(range.start..top);
    Ok(())
}

/// The first address from a card's start on that is not inside a live object of the `old` space.
fn boundary<M: Model>(marks: &Marks, card: usize, old: &Range<usize>) -> usize {
    if card <= old.start || card >= old.end || !marks.live.get(card) {
        return card.clamp(old.start, old.end);
    }
    let start = marks.map.covering(card);
    if start == card { card } else { start + layout::<M>(Ref::at(start)).0 }
}

/// Cuts a range of the old space between objects, for threads to share.
fn pieces<M: Model>(marks: &Marks, range: Range<usize>) -> Vec<Range<usize>> {
    let cuts = (range.start.next_multiple_of(STRETCH)..range.end).step_by(STRETCH);
    let ends = cuts.map(|cut| boundary::<M>(marks, cut, &range)).chain([range.end]);
    ends.scan(range.start, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

impl<'a> Forwarding<'a> {
    fn new(live: &'a Bitmap, spaces: &'a [Range<usize>], new_start: usize, moving: Range<usize>) -> io::Result<Self> {
        let mut firsts = Region::anywhere((live.block(moving.end) + 1) * 4)?;
        let mut next = Ref::at(new_start).0 - live.rank(spaces[0].start);
        for space in spaces.iter().filter(|space| !space.is_empty()) {
            for block in live.block(space.start)..=live.block(space.end - 8) {
                firsts.words_mut()[block] = next;
                next += count_ones(live.word(block));
            }
        }
        let moving = Ref::at(moving.start)..Ref(Ref::at(moving.end - 8).0.saturating_add(1));
        Ok(Forwarding { live, spaces, new_start, firsts, moving })
    }

    #[inline(always)]
    fn place_of(&self, address: usize) -> Ref {
        debug_assert!(self.live.get(address), "a slot holds the dead object {address:#x}");
        Ref(self.firsts.words::<u32>()[self.live.block(address)] + self.live.rank(address))
    }

    #[inline(always)]
    fn new_place(&self, object: Ref) -> Ref {
        if self.moving.contains(&object) { self.place_of(object.address()) } else { object }
    }

    #[inline(always)]
    fn update(&self, slot: &Slot) {
        let object = slot.get();
        if self.moving.contains(&object) {
            slot.set(self.place_of(object.address()));
        }
    }

    /// Updates the objects of the pieces but for the irregular ones, which it returns.
    fn update_pieces<M: Model>(&self, mut pieces: Vec<Range<usize>>, map: &ObjectMap, threads: usize) -> Vec<Ref> {
        pieces.reverse();
        let update = |piece| {
            let mut irregular = Vec::new();
            self.update_piece::<M>(piece, map, &mut irregular);
            irregular
        };
        Pool::new(pieces).map(threads, update).concat()
    }

    fn update_piece<M: Model>(&self, piece: Range<usize>, map: &ObjectMap, irregular: &mut Vec<Ref>) {
        for run in self.live.runs(true, piece) {
            let (mut address, mut top) = (run.start, self.place_of(run.start).address());
            while address < run.end {
                let object = Ref::at(address);
                prefetch(address + SCAN_AHEAD);
                let (size, slots) = layout::<M>(object);
                if let Slots::Irregular = slots {
                    irregular.push(object);
                } else {
                    visit_slots(object, slots, &mut |slot| self.update(slot));
                    // SAFETY: nothing has moved yet.
                    self.update(unsafe { object.header() });
                }
                map.record(top, size);
                (address, top) = (address + size, top + size);
            }
        }
    }

    fn update_roots_and(&self, irregular: impl Iterator<Item = Ref>, model: &mut impl Model) {
        model.roots(Edges::All, &mut |slot| self.update(slot));
        for object in irregular {
            model.trace(object, Edges::All, &mut |slot| self.update(slot));
        }
    }

    /// These go last, since the model finds an object's layout through its header.
    fn update_headers(&self, irregular: &[Ref]) {
        for object in irregular {
            // SAFETY: nothing has moved yet.
            self.update(unsafe { object.header() });
        }
    }

    /// Returns the end of the last object.
    fn slide(&self) -> usize {
        let mut top = self.new_start;
        for space in self.spaces {
            for run in self.live.runs(true, space.clone()) {
                if top != run.start {
                    // SAFETY: runs go down in address order, so this overwrites only what is dead or has moved already.
                    unsafe { std::ptr::copy(run.start as *const u8, top as *mut u8, run.len()) };
                }
                top += run.len();
            }
        }
        top
    }
}
