//! The collectors against a shadow graph, on objects that have nothing to do with Java.

use grimsey_heap::{Collection, Config, Edges, Heap, Model, Ref, Slot, Tracer, cards};

/// An object is a header, an id, a count and that many slots. Those with an odd id are scanned as arrays.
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
    fn size(object: Ref) -> usize {
        (16 + 4 * slots(object).len()).next_multiple_of(8)
    }

    fn elements(object: Ref) -> Option<&'static [Slot]> {
        (id(object) % 2 == 1).then(|| slots(object))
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
    Heap::new(Config { initial: 0, max: 16 << 20, stress }).unwrap()
}

/// A null `class` makes the object its own class.
fn allocate(heap: &mut Heap, class: Ref, id: usize, count: usize, old: bool) -> Ref {
    let size = (16 + 4 * count).next_multiple_of(8);
    let address = if old { heap.take_old(size, true).unwrap() } else { heap.take_buffer(size, size).unwrap().start };
    // SAFETY: the heap has just given these bytes out.
    unsafe { std::ptr::write_bytes(address as *mut u8, 0, size) };
    let object = Ref::at(address);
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
    unsafe { heap.collect(kind, toys) }.unwrap();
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
                slots(holder)[index].set(value);
                cards::mark(slots(holder)[index].address());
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
