//! The collectors against a shadow graph, on objects that have nothing to do with Java.

use grimsey_heap::{Collection, Config, Edges, Heap, Model, Ref, Slot, Slots, Tracer, barrier};

/// An object is a header, an id, a count and that many slots. The id decides how it is scanned.
#[derive(Default)]
struct Toys {
    roots: Vec<Slot>,
    weak: Slot,
}

fn word(object: Ref, index: usize) -> &'static Slot {
    // SAFETY: the tests read only inside objects that they hold.
    unsafe { Slot::at(object.address() + 4 * index) }
}

fn id(object: Ref) -> usize {
    word(object, 2).get().0 as usize
}

fn slots(object: Ref) -> &'static [Slot] {
    // SAFETY: the count is that of the allocation.
    unsafe { std::slice::from_raw_parts(word(object, 4), word(object, 3).get().0 as usize) }
}

// SAFETY: follows the layout above.
unsafe impl Model for Toys {
    fn layout(object: Ref) -> (usize, Slots) {
        let count = slots(object).len();
        let form = match id(object) % 3 {
            0 if count < 60 => Slots::Mapped(((1 << count) - 1) << 4),
            1 => Slots::Elements(slots(object)),
            _ => Slots::Irregular,
        };
        ((16 + 4 * count).next_multiple_of(8), form)
    }

    fn trace(&mut self, object: Ref, _: Edges, visit: &mut impl FnMut(&Slot)) {
        slots(object).iter().for_each(visit);
    }

    fn roots(&mut self, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        self.roots.iter().chain((edges == Edges::All).then_some(&self.weak)).for_each(visit);
    }

    fn sweep(&mut self, tracer: &mut impl Tracer<Self>) {
        self.weak.set(tracer.survivor(self.weak.get()).unwrap_or(Ref::NULL));
    }
}

fn new_heap(stress: bool) -> Heap {
    Heap::new(Config { initial: 0, max: 16 << 20, nursery_room: usize::MAX, stress }).unwrap()
}

/// A null `class` makes the object its own class.
fn allocate(heap: &mut Heap, class: Ref, id: usize, count: usize, old: bool) -> Ref {
    let size = (16 + 4 * count).next_multiple_of(8);
    let taken = if old { heap.take_old(size, true) } else { heap.take_tlab(size, size) };
    // SAFETY: the heap has just given these bytes out.
    let object = Ref::at(unsafe { taken.unwrap().zeroed() }.start);
    word(object, 0).set(if class.is_null() { object } else { class });
    word(object, 2).set(Ref(id as u32));
    word(object, 3).set(Ref(count as u32));
    object
}

fn verify(heap: &Heap, toys: &mut Toys) -> Result<(), String> {
    // SAFETY: one thread.
    unsafe { heap.verify(toys) }
}

fn collect(heap: &mut Heap, toys: &mut Toys, kind: Collection) {
    verify(heap, toys).unwrap();
    // SAFETY: one thread, which keeps no buffer.
    unsafe { heap.collect(kind, toys, Default::default()) }.unwrap();
    verify(heap, toys).unwrap();
}

#[test]
fn random_graphs_survive_any_mix_of_collections() {
    for seed in 1..=6u64 {
        let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        let mut heap = new_heap(seed % 2 == 0);
        let first = allocate(&mut heap, Ref::NULL, 0, 0, false);
        let mut toys = Toys { roots: (0..40).map(|_| Slot::new(first)).collect(), ..Toys::default() };
        // For each id: the id of its class, and those in its slots.
        let mut shadow = vec![(0, vec![])];
        for step in 1..6000 {
            let class = toys.roots[below(40)].get();
            let count = if below(30) == 0 { below(900) } else { below(5) };
            toys.roots[below(40)].set(allocate(&mut heap, class, step, count, below(10) == 0));
            shadow.push((id(class), vec![None; count]));
            let (holder, value) = (toys.roots[below(40)].get(), toys.roots[below(40)].get());
            if !slots(holder).is_empty() {
                let index = below(slots(holder).len());
                barrier::store(&slots(holder)[index], value);
                shadow[id(holder)].1[index] = Some(id(value));
            }
            if below(60) == 0 {
                collect(&mut heap, &mut toys, if below(4) == 0 { Collection::Major } else { Collection::Minor });
                let mut seen = vec![None; shadow.len()];
                let mut open: Vec<Ref> = toys.roots.iter().map(Slot::get).collect();
                while let Some(object) = open.pop() {
                    if let Some(earlier) = seen[id(object)].replace(object) {
                        assert_eq!(earlier, object, "an object was copied twice");
                        continue;
                    }
                    let children = slots(object).iter().map(|slot| Some(slot.get()).filter(|child| !child.is_null()));
                    let class = word(object, 0).get();
                    assert_eq!((id(class), children.clone().map(|child| child.map(id)).collect()), shadow[id(object)]);
                    open.extend(children.flatten().chain([class]));
                }
            }
        }
    }
}

#[test]
fn a_weak_slot_follows_a_live_object_and_loses_a_dead_one() {
    for kind in [Collection::Minor, Collection::Major] {
        let mut heap = new_heap(false);
        // The first collection promotes all that lives.
        collect(&mut heap, &mut Toys::default(), kind);
        let object = allocate(&mut heap, Ref::NULL, 0, 0, false);
        let mut toys = Toys { roots: vec![Slot::new(object)], weak: Slot::new(object) };
        collect(&mut heap, &mut toys, kind);
        assert_ne!(toys.weak.get(), object);
        assert_eq!(toys.weak.get(), toys.roots.pop().unwrap().get());
        collect(&mut heap, &mut toys, kind);
        assert_eq!((toys.weak.get(), heap.used()), (Ref::NULL, 0));
    }
}

#[test]
fn the_verifier_finds_a_missing_card_and_a_stale_reference() {
    let mut heap = new_heap(true);
    let mut toys = Toys { roots: vec![Slot::new(allocate(&mut heap, Ref::NULL, 0, 1, false))], ..Toys::default() };
    let stale = toys.roots[0].get();
    collect(&mut heap, &mut toys, Collection::Major);
    let old = toys.roots[0].get();
    slots(old)[0].set(allocate(&mut heap, old, 2, 0, false));
    assert!(verify(&heap, &mut toys).unwrap_err().contains("the card is clean"));
    slots(old)[0].set(stale);
    assert!(verify(&heap, &mut toys).unwrap_err().contains("no object"));
}

#[test]
fn the_start_of_a_new_object_needs_no_mark_even_if_it_is_old() {
    let (mut heap, mut toys) = (new_heap(true), Toys::default());
    let count = (barrier::PREMARKED_BYTES - 16) / 4;
    // Each array starts at another place in its card.
    for _ in 0..64 {
        let young = allocate(&mut heap, Ref::NULL, 2, 0, false);
        let array = allocate(&mut heap, Ref::NULL, 1, count + 2, true);
        for slot in &slots(array)[..count] {
            slot.set(young);
        }
        toys.roots.push(Slot::new(array));
        collect(&mut heap, &mut toys, Collection::Minor);
        assert!(slots(array)[..count].iter().all(|slot| id(slot.get()) == 2));
    }
}

/// The bytes of memory that the pages of `range` take.
fn resident(range: std::ops::Range<usize>) -> usize {
    let mut pages = vec![0u8; range.len().div_ceil(grimsey_os::page_size())];
    // SAFETY: there is a byte for each page.
    assert_eq!(unsafe { libc::mincore(range.start as *mut _, range.len(), pages.as_mut_ptr()) }, 0);
    pages.iter().filter(|&&page| page & 1 != 0).count() * grimsey_os::page_size()
}

#[test]
fn a_heap_that_fills_up_takes_no_more_memory_than_its_largest_size() {
    const COUNT: usize = 1020;
    const SIZE: usize = 16 + 4 * COUNT;
    let mut heap = new_heap(false);
    let mut toys = Toys { roots: vec![Slot::new(allocate(&mut heap, Ref::NULL, 0, 0, true))], ..Toys::default() };
    while heap.free() > heap.max() / 32 {
        while let Some(taken) = heap.take_tlab(SIZE, SIZE) {
            // SAFETY: the heap has just given these bytes out.
            let object = Ref::at(unsafe { taken.zeroed() }.start);
            word(object, 0).set(toys.roots[0].get());
            word(object, 3).set(Ref(COUNT as u32));
            assert!(slots(object).iter().all(|slot| slot.get().is_null()));
            toys.roots.push(Slot::new(object));
        }
        let kind = heap.due();
        // SAFETY: one thread, which keeps no buffer.
        unsafe { heap.collect(kind, &mut toys, Default::default()) }.unwrap();
        assert!(resident(heap.addresses()) <= heap.max() + 4 * grimsey_os::page_size(), "with {} in use", heap.used());
    }
}

#[test]
fn a_large_object_is_zero_whether_its_pages_are_fresh_or_reused() {
    let mut heap = new_heap(false);
    for count in [300_000, 900_000, 600_000] {
        let object = allocate(&mut heap, Ref::NULL, 1, count, true);
        assert!(slots(object).iter().all(|slot| slot.get().is_null()));
        for slot in slots(object) {
            slot.set(object);
        }
        collect(&mut heap, &mut Toys::default(), Collection::Major);
    }
}
