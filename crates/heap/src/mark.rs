//! Marking, which several threads can share, and which can stop at any time and go on later.
//!
//! Every word of a live object is marked. Irregular objects wait for a call that has the model, which is one in a pause.

use std::ops::Range;

use crate::bitmap::Bitmap;
use crate::model::layout;
use crate::object_map::ObjectMap;
use crate::pool::Pool;
use crate::work::{CardBatches, Packet, Stack, elements_within};
use crate::x86_64::prefetch;
use crate::{Edges, Model, Ref, Slot, Slots, Tracer};

/// So many objects are on their way into the cache while one is scanned.
const IN_FLIGHT: usize = 8;
/// So many elements of an array are looked at before any is followed.
const BATCH: usize = 64;

pub(crate) type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub(crate) struct Marks {
    pub live: Bitmap,
    pub map: ObjectMap,
    /// Objects from here up are left alone.
    limit: Ref,
    work: Vec<Packet<Ref>>,
    /// Irregular objects that are marked, and have yet to be traced.
    untraced: Vec<Ref>,
    pub part: Part,
}

/// The objects that start in a range and are to be moved, and all that may refer to them.
#[derive(Default)]
pub(crate) struct Part {
    pub objects: Range<Ref>,
    /// Slots of the heap that have been seen to refer to one, some more than once.
    pub incoming: Vec<&'static Slot>,
    /// With more of those than this, updating them would take too long, and the part stays where it is.
    pub most_incoming: usize,
    /// Every irregular object that is marked, since marking does not see all their slots.
    pub irregular: Vec<Ref>,
}

impl Part {
    fn blank_copy(&self) -> Part {
        Part { objects: self.objects.clone(), most_incoming: self.most_incoming, ..Part::default() }
    }

    fn merge(&mut self, mut other: Part) {
        if other.objects.is_empty() || self.objects.is_empty() {
            *self = Part::default();
        } else {
            self.incoming.append(&mut other.incoming);
            self.irregular.append(&mut other.irregular);
            self.give_up_if_popular();
        }
    }

    fn give_up_if_popular(&mut self) {
        if self.incoming.len() > self.most_incoming {
            *self = Part::default();
        }
    }

    #[inline(always)]
    fn contains(&self, object: Ref) -> bool {
        object.0.wrapping_sub(self.objects.start.0) < self.objects.end.0 - self.objects.start.0
    }

    #[inline(never)]
    fn remember(&mut self, slot: &'static Slot) {
        self.incoming.push(slot);
        self.give_up_if_popular();
    }
}

struct Marker<'m, const SHARED: bool> {
    live: &'m Bitmap,
    map: &'m ObjectMap,
    limit: Ref,
    stop: Stop<'m>,
    is_stopped: bool,
    /// Its items were not marked when they were found.
    stack: Stack<'m, Ref>,
    part: Part,
}

impl Marks {
    pub fn new(live: Bitmap, map: ObjectMap, limit: Ref, part: Part) -> Marks {
        Marks { live, map, limit, work: Vec::new(), untraced: Vec::new(), part }
    }

    pub fn add_roots(&mut self, model: &mut impl Model) {
        let mut found = Vec::new();
        model.roots(Edges::Major, &mut |slot| {
            if is_wanted(slot.get(), self.limit, &self.live) {
                found.push(slot.get());
            }
        });
        self.work.push(Packet::Items(found));
    }

    /// Has the marked objects of these cards scanned again.
    pub fn add_cards(&mut self, cards: CardBatches) {
        self.work.extend(cards.into_packets());
    }

    /// Works until nothing is left, and returns true, or until it must `stop`. Without a model, irregular objects are left.
    pub fn drain<M: Model>(&mut self, model: Option<&mut M>, threads: usize, stop: Stop) -> bool {
        let has_model = model.is_some();
        if threads > 1 {
            self.share::<M, true>(model, threads, stop)
        } else {
            self.share::<M, false>(model, 1, stop)
        }
        self.work.is_empty() && (self.untraced.is_empty() || !has_model)
    }

    fn share<M: Model, const SHARED: bool>(&mut self, mut model: Option<&mut M>, threads: usize, stop: Stop) {
        let pool = Pool::new(std::mem::take(&mut self.work));
        let new_marker = || Marker::<SHARED> {
            live: &self.live,
            map: &self.map,
            limit: self.limit,
            stop,
            is_stopped: false,
            stack: Stack::new(&pool),
            part: self.part.blank_copy(),
        };
        let help = || {
            let mut helper = new_marker();
            pool.help(|packet| {
                helper.work::<M>(packet);
                helper.stack.pass_irregular_to_leader();
            });
            helper.part
        };
        let mut leader = new_marker();
        leader.stack.irregular = std::mem::take(&mut self.untraced);
        let parts = pool.share(threads, help, || {
            loop {
                if let Some(model) = model.as_deref_mut() {
                    leader.trace_irregular(model);
                }
                let Some(packet) = pool.next() else { break };
                leader.work::<M>(packet);
            }
        });
        self.untraced = leader.stack.irregular;
        for part in parts.into_iter().chain([leader.part]) {
            self.part.merge(part);
        }
        for packet in pool.take_rest() {
            match packet {
                Packet::Irregular(objects) => self.untraced.extend(objects),
                packet => self.work.push(packet),
            }
        }
    }
}

#[inline(always)]
fn is_wanted(object: Ref, limit: Ref, live: &Bitmap) -> bool {
    object.0.wrapping_sub(1) < limit.0 - 1 && !live.get(object.address())
}

impl<const SHARED: bool> Marker<'_, SHARED> {
    /// Does all that follows from the packet but for irregular objects, or stops and gives back what is left.
    fn work<M: Model>(&mut self, packet: Packet<Ref>) {
        let cards = self.stack.accept(packet);
        if !cards.is_empty() {
            self.map.walk(&cards, |object, run| self.scan_again::<M>(object, run));
            self.is_stopped |= (self.stop)();
        }
        self.follow::<M>();
    }

    fn trace_irregular<M: Model>(&mut self, model: &mut M) {
        while !self.is_stopped
            && let Some(object) = self.stack.irregular.pop()
        {
            model.trace(object, Edges::Major, &mut |slot| self.find(slot.get()));
            self.count();
            self.follow::<M>();
        }
    }

    #[inline(always)]
    fn find(&mut self, object: Ref) {
        if is_wanted(object, self.limit, self.live) {
            self.stack.items.push(object);
        }
    }

    /// The slot is `holder`'s, or any array's if that is null.
    #[inline(always)]
    fn find_in(&mut self, holder: Ref, slot: &'static Slot) {
        let object = slot.get();
        if self.part.contains(object) && !self.part.contains(holder) {
            self.part.remember(slot);
        }
        self.find(object);
    }

    #[inline(never)]
    fn follow<M: Model>(&mut self) {
        let (mut fetched, mut oldest, mut next) = ([Ref::NULL; IN_FLIGHT], 0, 0);
        while !self.is_stopped {
            while next - oldest < IN_FLIGHT
                && let Some(object) = self.stack.items.pop()
            {
                prefetch(object.address());
                fetched[next % IN_FLIGHT] = object;
                next += 1;
            }
            if oldest < next {
                self.mark::<M>(fetched[oldest % IN_FLIGHT]);
                oldest += 1;
            } else if let Some(elements) = self.stack.next_elements(BATCH) {
                for slot in elements.iter().rev() {
                    self.find_in(Ref::NULL, slot);
                }
            } else {
                return;
            }
            self.count();
        }
        self.stack.items.extend((oldest..next).map(|index| fetched[index % IN_FLIGHT]));
        self.stack.give_up();
    }

    #[inline(always)]
    fn count(&mut self) {
        if self.stack.count() {
            self.is_stopped |= (self.stop)();
        }
    }

    #[inline(always)]
    fn mark<M: Model>(&mut self, object: Ref) {
        if self.live.get(object.address()) {
            return;
        }
        let (size, slots) = layout::<M>(object);
        let words = object.address()..object.address() + size;
        if !SHARED {
            self.live.set(words);
        } else if !self.live.claim(words) {
            return;
        }
        if matches!(slots, Slots::Irregular) && !self.part.objects.is_empty() {
            self.part.irregular.push(object);
        }
        self.scan(object, slots);
    }

    /// An object that is not marked needs nothing: if it ever is, that will see its slots as they are then.
    #[inline(always)]
    fn scan_again<M: Model>(&mut self, object: Ref, within: &Range<usize>) -> usize {
        let (size, slots) = layout::<M>(object);
        match slots {
            _ if !self.live.get(object.address()) => {}
            Slots::Elements(elements) => self.scan(object, Slots::Elements(elements_within(elements, within))),
            slots => self.scan(object, slots),
        }
        size
    }

    #[inline(always)]
    fn scan(&mut self, object: Ref, slots: Slots) {
        // SAFETY: nothing that is marked moves until marking ends.
        self.find_in(object, unsafe { object.header() });
        match slots {
            Slots::Mapped(map) => {
                // SAFETY: as above.
                for slot in unsafe { object.mapped_slots(map) } {
                    self.find_in(object, slot);
                }
            }
            Slots::Elements(elements) if elements.len() <= BATCH => {
                for slot in elements.iter().rev() {
                    self.find_in(object, slot);
                }
            }
            Slots::Elements(elements) => self.stack.arrays.push(elements),
            Slots::Irregular => self.stack.irregular.push(object),
        }
    }
}

impl<M: Model> Tracer<M> for Marks {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        (!is_wanted(object, self.limit, &self.live)).then_some(object)
    }

    fn keep(&mut self, model: &mut M, object: Ref) -> Ref {
        if is_wanted(object, self.limit, &self.live) {
            self.work.push(Packet::Items(vec![object]));
            self.drain(Some(model), 1, &|| false);
        }
        object
    }
}
