//! The minor collection: copies the nursery's live objects, from the roots and the dirty cards.
//!
//! The order is depth first, and first slot first. That is how most structures were allocated and will be read, so
//! the collector and then the program walk memory forwards. Cheney's breadth-first order needs no stack, but scatters
//! parents and children and reads each copy twice.
//!
//! Where threads share the work, one claims an object by its header before it copies, and the others wait for the copy.
//! So no copy is made in vain, and a reference to a copy is a reference to a whole object.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::*};

use crate::model::layout;
use crate::object_map::ObjectMap;
use crate::plab::{OldPlab, PLAB_SIZE, SurvivorPlab};
use crate::pool::Pool;
use crate::sizing::Survival;
use crate::work::{CardBatches, Packet, Stack, elements_within};
use crate::x86_64::prefetch;
use crate::{Edges, Heap, Model, Ref, Slot, Slots, Tracer, barrier};

/// In a copied object's header, in place of its class. The next four bytes refer to the copy, or are null while that is
/// being made; the rest stays readable.
const FORWARDED: u32 = 1;
/// So many slots of arrays and cards are gathered before any is followed, which gives their prefetches time.
const BATCH: usize = 32;
/// How many bytes past an object and its copy memory is fetched, since its children mostly follow it.
const COPY_AHEAD: usize = 256;

/// A slot in the heap, with the young object that it held.
type Pending = (&'static Slot, Ref);

/// Tells which objects this collection must copy or lose.
#[derive(Clone, Copy)]
struct Condemned {
    young_start: Ref,
    copies_start: u32,
    copies_len: u32,
}

struct Copier<'h, const SHARED: bool> {
    condemned: Condemned,
    /// Objects from here up have survived before.
    eden_end: Ref,
    aged_alive: usize,
    old: OldPlab<'h>,
    survivors: SurvivorPlab<'h>,
    map: &'h ObjectMap,
    stack: Stack<'h, Pending>,
}

/// With several `threads`, the old space must allow holes.
pub(crate) fn collect<M: Model>(heap: &mut Heap, model: &mut M, dirty: CardBatches, threads: usize) -> Survival {
    if threads > 1 { copy::<M, true>(heap, model, dirty, threads) } else { copy::<M, false>(heap, model, dirty, 1) }
}

fn copy<M: Model, const SHARED: bool>(heap: &mut Heap, model: &mut M, dirty: CardBatches, threads: usize) -> Survival {
    let (copies, old, map) = (heap.spare_survivors, heap.old.supply.space, &heap.old.map);
    let condemned = Condemned {
        young_start: Ref::at(heap.young_start),
        copies_start: Ref::at(copies.start).0,
        copies_len: ((copies.end - copies.start) / 8) as u32,
    };
    // Half of the old space's room may be needed, so the buffers' ends must fit in much less than the rest.
    let old_plab = if map.used.is_some() { PLAB_SIZE.min((old.end - old.top) / threads / 64 * 8) } else { usize::MAX };
    let survivor_plab = if SHARED { PLAB_SIZE } else { usize::MAX };
    let (eden_end, scanned, promoted) = (Ref::at(heap.eden.top), dirty.bytes(), heap.old.used);
    let (supply, copies, pool) =
        (Mutex::new(&mut heap.old.supply), Mutex::new(copies), Pool::new(dirty.into_packets()));
    let new_copier = || Copier::<SHARED> {
        condemned,
        eden_end,
        aged_alive: 0,
        old: OldPlab::new(&supply, map.used.as_deref(), old_plab),
        survivors: SurvivorPlab::new(&copies, survivor_plab),
        map,
        stack: Stack::new(&pool),
    };
    let help = || {
        let mut helper = new_copier();
        pool.help(|packet| {
            helper.work::<M>(packet);
            helper.stack.pass_irregular_to_leader();
        });
        helper
    };
    let mut leader = new_copier();
    let helpers = pool.share(threads, help, || {
        model.roots(Edges::Minor, &mut |slot| {
            leader.update::<M>(slot);
        });
        leader.drain(model);
        while let Some(packet) = pool.next() {
            leader.work::<M>(packet);
            leader.drain(model);
        }
    });
    model.sweep(&mut leader);

    let (mut aged_alive, mut filled) = (0, Vec::new());
    for copier in helpers.into_iter().chain([leader]) {
        aged_alive += copier.aged_alive;
        copier.survivors.finish(&copies);
        filled.push(copier.old.finish());
    }
    heap.spare_survivors = copies.into_inner().unwrap();
    for range in filled.into_iter().flatten() {
        heap.old.note_filled(range);
    }
    heap.old.update_map();
    let copied = heap.old.used - promoted + heap.spare_survivors.used();
    Survival { aged: heap.survivors.used(), aged_alive, copied, scanned }
}

impl Condemned {
    #[inline(always)]
    fn contains(self, object: Ref) -> bool {
        object >= self.young_start && object.0.wrapping_sub(self.copies_start) >= self.copies_len
    }
}

impl<const SHARED: bool> Copier<'_, SHARED> {
    /// Does all that follows from the packet, but for irregular objects.
    fn work<M: Model>(&mut self, packet: Packet<Pending>) {
        let cards = self.stack.accept(packet);
        self.map.walk(&cards, |object, run| self.scan::<M>(object, run));
        self.follow_arrays::<M>();
    }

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
            self.stack.items.push((slot, object));
        }
    }

    #[inline(never)]
    fn follow_pending<M: Model>(&mut self) {
        let condemned = self.condemned;
        while let Some((slot, mut object)) = self.stack.items.pop() {
            if condemned.contains(object) {
                object = self.evacuate::<M>(object);
                slot.set(object);
            }
            if object >= condemned.young_start && slot.address() < condemned.young_start.address() {
                barrier::mark(slot.address());
            }
            if SHARED {
                self.stack.count();
            }
        }
    }

    fn follow_arrays<M: Model>(&mut self) {
        self.follow_pending::<M>();
        while let Some(elements) = self.stack.next_elements(8 * BATCH) {
            self.scan_elements::<M>(elements);
            self.follow_pending::<M>();
        }
    }

    /// The copy of a condemned object, which is made if there is none.
    #[inline(always)]
    fn evacuate<M: Model>(&mut self, object: Ref) -> Ref {
        // An order would make the compiler reload all that it keeps in registers.
        let (acquire, release) = if SHARED { (Acquire, Release) } else { (Relaxed, Relaxed) };
        let (header, word) = (first_word(object), first_word(object).load(acquire));
        if word as u32 == FORWARDED {
            return if SHARED && word == u64::from(FORWARDED) { await_copy(header) } else { Ref((word >> 32) as u32) };
        }
        if SHARED && header.compare_exchange(word, FORWARDED.into(), Relaxed, Relaxed).is_err() {
            return await_copy(header);
        }
        let class = Ref(word as u32);
        let (size, slots) = M::layout(object, class);
        let young = if object < self.eden_end {
            self.survivors.take(size)
        } else {
            self.aged_alive += size;
            None
        };
        let address = young.unwrap_or_else(|| {
            let address = self.old.take(size);
            self.map.record(address, size);
            address
        });
        let copy = Ref::at(address);
        prefetch(object.address() + COPY_AHEAD);
        prefetch(address + COPY_AHEAD);
        // SAFETY: both are `size` bytes of heap, in different spaces, and no other thread writes either.
        unsafe {
            copy_words(object.address() as *const u64, address as *mut u64, size / 8);
            if SHARED {
                (address as *mut u64).write(word);
            }
            self.defer_holding(copy.header(), class);
        }
        header.store(u64::from(copy.0) << 32 | u64::from(FORWARDED), release);
        // SAFETY: it is the same slot in the copy, which stays where it is.
        let in_copy = |slot: *const Slot| unsafe { Slot::at(slot as usize - object.address() + address) };
        // The original is read, rather than wait for the stores to the copy.
        match slots {
            Slots::Mapped(map) => {
                // SAFETY: the original stays readable.
                for slot in unsafe { object.mapped_slots(map) } {
                    self.defer_holding(in_copy(slot), slot.get());
                }
            }
            Slots::Elements(elements) if elements.len() <= BATCH => {
                for slot in elements.iter().rev() {
                    self.defer_holding(in_copy(slot), slot.get());
                }
            }
            Slots::Elements(elements) => {
                let first = (elements.as_ptr() as usize - object.address() + address) as *const Slot;
                // SAFETY: they are the same slots in the copy.
                self.stack.arrays.push(unsafe { std::slice::from_raw_parts(first, elements.len()) });
            }
            Slots::Irregular => self.stack.irregular.push(copy),
        }
        copy
    }

    /// Scans an old object, or the part of an array that is `within`. Returns its size.
    #[inline(always)]
    fn scan<M: Model>(&mut self, object: Ref, within: &Range<usize>) -> usize {
        let (size, slots) = layout::<M>(object);
        // SAFETY: the object stays where it is.
        self.defer(unsafe { object.header() });
        match slots {
            Slots::Mapped(map) => {
                // SAFETY: as above.
                for slot in unsafe { object.mapped_slots(map) } {
                    self.defer(slot);
                }
            }
            Slots::Elements(elements) => self.scan_elements::<M>(elements_within(elements, within)),
            Slots::Irregular => self.stack.irregular.push(object),
        }
        if self.stack.items.len() >= BATCH {
            self.follow_pending::<M>();
        }
        size
    }

    #[inline(always)]
    fn scan_elements<M: Model>(&mut self, elements: &'static [Slot]) {
        for batch in elements.chunks(BATCH) {
            for slot in batch.iter().rev() {
                self.defer(slot);
            }
            if self.stack.items.len() >= BATCH {
                self.follow_pending::<M>();
            }
        }
    }

    /// Does all the work that this thread has.
    fn drain<M: Model>(&mut self, model: &mut M) {
        self.follow_arrays::<M>();
        while let Some(object) = self.stack.irregular.pop() {
            let mut refers_to_young = false;
            model.trace(object, Edges::Minor, &mut |slot| refers_to_young |= self.update::<M>(slot));
            if refers_to_young && object < self.condemned.young_start {
                barrier::mark(object.address());
            }
            self.follow_arrays::<M>();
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
fn first_word(object: Ref) -> &'static AtomicU64 {
    // SAFETY: `object` is in the nursery, whose headers stay mapped, copied or not.
    unsafe { AtomicU64::from_ptr(object.address() as *mut u64) }
}

/// For an object that another thread has claimed.
#[cold]
fn await_copy(header: &AtomicU64) -> Ref {
    let mut attempts = 0u64;
    loop {
        match (header.load(Acquire) >> 32) as u32 {
            0 if attempts < 100 => std::hint::spin_loop(),
            0 => std::thread::yield_now(),
            copy => return Ref(copy),
        }
        attempts += 1;
    }
}

impl<M: Model, const SHARED: bool> Tracer<M> for Copier<'_, SHARED> {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        if !self.condemned.contains(object) {
            return Some(object);
        }
        let word = first_word(object).load(Relaxed);
        (word as u32 == FORWARDED).then_some(Ref((word >> 32) as u32))
    }

    fn keep(&mut self, model: &mut M, object: Ref) -> Ref {
        let slot = Slot::new(object);
        self.update::<M>(&slot);
        self.drain(model);
        slot.get()
    }
}
