//! The major collection: marks the whole heap, then slides all that lives into the old space.
//!
//! Every word of a live object is marked, so an object's new address follows from a count of the bits before it, and
//! headers need no room for forwarding. All slots are updated before anything moves, while classes can still be read;
//! the move itself then needs only the bits.

use std::io;
use std::ops::Range;

use grimsey_os::Region;

use crate::bitmap::{BLOCK, Bitmap};
use crate::model::visit_slots;
use crate::x86_64::{count_ones, prefetch};
use crate::{Edges, Heap, Model, Ref, Slot, Tracer, barrier};

/// How many bytes ahead of a walk through live objects memory is fetched.
const SCAN_AHEAD: usize = 512;

struct Marker {
    live: Bitmap,
    /// Objects that were not marked when they were found.
    found: Vec<Ref>,
}

/// Where each live object goes.
struct Forwarding {
    live: Bitmap,
    /// For each block, the new place of its first live word.
    firsts: Region,
    /// Objects below this stay where they are.
    settled: Ref,
}

pub(crate) fn collect<M: Model>(heap: &mut Heap, model: &mut M, new_start: usize) -> io::Result<()> {
    let whole = heap.addresses();
    let firsts = Region::anywhere((whole.len() / BLOCK + 1) * 4)?;
    let mut marker = Marker { live: Bitmap::new(whole)?, found: Vec::new() };
    model.roots(Edges::Major, &mut |slot| marker.find(slot.get()));
    marker.drain(model);
    model.sweep(&mut marker);

    let spaces = [heap.old.range(), heap.eden.range(), heap.survivors.range()];
    let settled = if new_start == heap.old.start { marker.live.find(false, heap.old.range()) } else { 0 };
    let forwarding = Forwarding::new(marker.live, firsts, &spaces, new_start, Ref::at(settled));
    model.roots(Edges::All, &mut |slot| forwarding.update(slot));
    let mut top = new_start;
    for run in forwarding.runs(&spaces) {
        let mut address = run.start;
        while address < run.end {
            let object = Ref::at(address);
            prefetch(address + SCAN_AHEAD);
            let (size, slots) = M::layout(object);
            visit_slots(model, object, slots, Edges::All, &mut |slot| forwarding.update(slot));
            // SAFETY: nothing has moved yet. The header goes last, since the model finds the layout through it.
            forwarding.update(unsafe { object.header() });
            heap.starts.record(top, size);
            (address, top) = (address + size, top + size);
        }
    }

    let mut top = new_start;
    for run in forwarding.runs(&spaces) {
        if top != run.start {
            // SAFETY: runs go down in address order, so this overwrites only what is dead or has moved already.
            unsafe { std::ptr::copy(run.start as *const u8, top as *mut u8, run.len()) };
        }
        top += run.len();
    }
    barrier::clear(heap.old.range());
    heap.old.start = new_start;
    heap.old.truncate(top);
    Ok(())
}

impl Marker {
    /// Queues the object without reading it, which gives its cache line until it is popped to arrive.
    #[inline(always)]
    fn find(&mut self, object: Ref) {
        if !object.is_null() && !self.live.get(object.address()) {
            prefetch(object.address());
            self.found.push(object);
        }
    }

    fn drain<M: Model>(&mut self, model: &mut M) {
        while let Some(object) = self.found.pop() {
            if self.live.get(object.address()) {
                continue;
            }
            prefetch(object.address() + SCAN_AHEAD);
            let (size, slots) = M::layout(object);
            self.live.set(object.address()..object.address() + size);
            // SAFETY: nothing moves during marking.
            self.find(unsafe { object.header() }.get());
            visit_slots(model, object, slots, Edges::Major, &mut |slot| self.find(slot.get()));
        }
    }
}

impl<M: Model> Tracer<M> for Marker {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        (object.is_null() || self.live.get(object.address())).then_some(object)
    }

    fn keep(&mut self, model: &mut M, object: Ref) -> Ref {
        self.find(object);
        self.drain(model);
        object
    }
}

impl Forwarding {
    fn new(live: Bitmap, mut firsts: Region, spaces: &[Range<usize>], new_start: usize, settled: Ref) -> Forwarding {
        let mut next = Ref::at(new_start).0;
        for space in spaces.iter().filter(|space| !space.is_empty()) {
            for block in live.block(space.start)..=live.block(space.end - 8) {
                firsts.words_mut()[block] = next;
                next += count_ones(live.word(block));
            }
        }
        Forwarding { live, firsts, settled: settled.max(Ref(1)) }
    }

    #[inline(always)]
    fn update(&self, slot: &Slot) {
        let object = slot.get();
        if object >= self.settled {
            let address = object.address();
            debug_assert!(self.live.get(address), "a slot at {:#x} holds a dead object", slot.address());
            slot.set(Ref(self.firsts.words::<u32>()[self.live.block(address)] + self.live.rank(address)));
        }
    }

    /// The stretches of live objects, in address order.
    fn runs<'a>(&'a self, spaces: &'a [Range<usize>]) -> impl Iterator<Item = Range<usize>> + 'a {
        spaces.iter().flat_map(move |space| {
            let mut end = space.start;
            std::iter::from_fn(move || {
                let start = self.live.find(true, end..space.end);
                end = self.live.find(false, start..space.end);
                (start < end).then_some(start..end)
            })
        })
    }
}
