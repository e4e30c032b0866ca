//! The collectors against a shadow graph, on objects that have nothing to do with Java.

use std::cell::RefCell;
use std::time::Duration;

use grimsey_heap::{Collection, Config, Due, Edges, Heap, Model, Ref, Slot, Slots, Step, Tracer, Tuning, barrier};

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
    fn layout(object: Ref, _: Ref) -> (usize, Slots) {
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

/// A step takes two models, which here are views of one.
struct View<'a>(&'a RefCell<&'a mut Toys>);

// SAFETY: as for `Toys`.
unsafe impl Model for View<'_> {
    fn layout(object: Ref, class: Ref) -> (usize, Slots) {
        Toys::layout(object, class)
    }

    fn trace(&mut self, object: Ref, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        self.0.borrow_mut().trace(object, edges, visit);
    }

    fn roots(&mut self, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        self.0.borrow_mut().roots(edges, visit);
    }

    fn sweep(&mut self, tracer: &mut impl Tracer<Self>) {
        let weak = &self.0.borrow().weak;
        weak.set(tracer.survivor(weak.get()).unwrap_or(Ref::NULL));
    }
}

fn tuned_heap(max: usize, stress: bool, tuning: Tuning) -> Heap {
    Heap::new(Config { initial: 0, max, nursery_room: usize::MAX, stress, tuning }).unwrap()
}

fn new_heap(stress: bool) -> Heap {
    tuned_heap(16 << 20, stress, Tuning::default())
}

fn with_threads(threads: usize) -> Tuning {
    Tuning { threads: Some(threads), forces_threads: true, pause_goal: Duration::from_millis(4) }
}

/// Gives numbers below a bound.
fn random(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

/// A null `class` makes the object its own class.
fn allocate(heap: &mut Heap, class: Ref, id: usize, count: usize, old: bool) -> Ref {
    try_allocate(heap, class, id, count, old).unwrap()
}

fn try_allocate(heap: &mut Heap, class: Ref, id: usize, count: usize, old: bool) -> Option<Ref> {
    let size = (16 + 4 * count).next_multiple_of(8);
    let taken = if old { heap.take_old(size, true) } else { heap.take_tlab(size, size) };
    // SAFETY: the heap has just given these bytes out.
    let object = Ref::at(unsafe { taken?.zeroed() }.start);
    word(object, 0).set(if class.is_null() { object } else { class });
    word(object, 2).set(Ref(id as u32));
    word(object, 3).set(Ref(count as u32));
    Some(object)
}

fn verify(heap: &mut Heap, toys: &mut Toys) -> Result<(), String> {
    // SAFETY: one thread.
    unsafe { heap.verify(toys) }
}

fn collect(heap: &mut Heap, toys: &mut Toys, kind: Collection) {
    verify(heap, toys).unwrap();
    // SAFETY: one thread, which keeps no buffer.
    unsafe { heap.collect(kind, toys, Default::default()) }.unwrap();
    verify(heap, toys).unwrap();
    heap.resume_marking();
}

/// Returns whether marking has ended.
fn step(heap: &mut Heap, toys: &mut Toys, step: Step) -> bool {
    let shared = RefCell::new(&mut *toys);
    // SAFETY: one thread, which keeps no buffer.
    let is_done = unsafe { heap.step(step, [&mut View(&shared), &mut View(&shared)], Duration::ZERO) }.unwrap();
    if is_done {
        verify(heap, toys).unwrap();
    }
    heap.resume_marking();
    is_done
}

#[test]
fn random_graphs_survive_any_mix_of_collections() {
    for seed in 1..=12 {
        let mut below = random(seed);
        let mut heap = tuned_heap(16 << 20, seed % 2 == 0, with_threads([1, 2, 5][seed as usize % 3]));
        let first = allocate(&mut heap, Ref::NULL, 0, 0, false);
        let mut toys = Toys { roots: (0..40).map(|_| Slot::new(first)).collect(), ..Toys::default() };
        // For each id: the id of its class, and those in its slots.
        let mut shadow = vec![(0, vec![])];
        for next in 1..6000 {
            let class = toys.roots[below(40)].get();
            let count = if below(30) == 0 { below(900) } else { below(5) };
            toys.roots[below(40)].set(allocate(&mut heap, class, next, count, below(10) == 0));
            shadow.push((id(class), vec![None; count]));
            let (holder, value) = (toys.roots[below(40)].get(), toys.roots[below(40)].get());
            if !slots(holder).is_empty() {
                let index = below(slots(holder).len());
                barrier::store(&slots(holder)[index], value);
                shadow[id(holder)].1[index] = Some(id(value));
            }
            if below(60) == 0 {
                match below(12) {
                    0 => collect(&mut heap, &mut toys, Collection::Major),
                    1..4 => _ = step(&mut heap, &mut toys, Step::Least),
                    4 => assert!(step(&mut heap, &mut toys, Step::Last)),
                    _ => collect(&mut heap, &mut toys, Collection::Minor),
                }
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

/// A table of buckets whose records are replaced, and swapped so as to hide from the marker, for several cycles.
fn churn(heap: &mut Heap, seed: u64, buckets: usize, turns: usize, count_at: impl Fn(usize) -> usize) -> [usize; 2] {
    const WIDTH: usize = 8;
    let (mut below, mut toys) = (random(seed), Toys::default());
    toys.roots.push(Slot::new(allocate(heap, Ref::NULL, 1, buckets, true)));
    for index in 0..buckets {
        let table = toys.roots[0].get();
        barrier::store(&slots(table)[index], allocate(heap, table, index, WIDTH, true));
    }
    let place = |toys: &Toys, index: usize| &slots(slots(toys.roots[0].get())[index / WIDTH].get())[index % WIDTH];
    let (mut shadow, mut cycles, mut majors, mut pauses) = (vec![None; buckets * WIDTH], 0, 0, 0);
    for turn in 0..turns {
        let (index, other) = (below(shadow.len()), below(shadow.len()));
        // Classes are many, so that some parts are moved and some prove too popular.
        let class = |toys: &Toys| slots(toys.roots[0].get())[turn % buckets].get();
        let record = loop {
            if let Some(record) = try_allocate(heap, class(&toys), turn, count_at(turn), false) {
                break record;
            }
            pauses = if heap.is_marking() { pauses + 1 } else { 0 };
            match if heap.free() < heap.max() / 32 { Due::Major } else { heap.due(0) } {
                // How far marking has come depends on the machine, and the counts must not.
                Due::Minor | Due::Step if pauses > 2 => cycles += usize::from(step(heap, &mut toys, Step::Last)),
                // SAFETY: one thread, which keeps no buffer.
                Due::Minor => unsafe { heap.collect(Collection::Minor, &mut toys, Duration::ZERO) }.unwrap(),
                Due::Step => cycles += usize::from(step(heap, &mut toys, Step::Timed)),
                Due::Major => {
                    collect(heap, &mut toys, Collection::Major);
                    majors += 1;
                }
            }
            heap.resume_marking();
        };
        barrier::store(place(&toys, index), place(&toys, other).get());
        barrier::store(place(&toys, other), record);
        shadow[index] = shadow[other];
        shadow[other] = Some(turn);
    }
    for (index, &expected) in shadow.iter().enumerate() {
        let record = Some(place(&toys, index).get()).filter(|record| !record.is_null());
        let found = record.map(|record| (id(record), slots(record).len(), id(word(record, 0).get())));
        assert_eq!(found, expected.map(|turn| (turn, count_at(turn), turn % buckets)));
    }
    [cycles, majors]
}

#[test]
fn a_large_heap_is_marked_beside_the_program_and_its_holes_are_used_again() {
    for threads in [1, 8] {
        let mut heap =
            tuned_heap(256 << 20, false, Tuning { pause_goal: Duration::from_millis(16), ..with_threads(threads) });
        let count_at =
            |turn| if turn % 5000 == 0 { 10_000 + turn % 70_001 } else { [10, 30, 50, 30, 20, 300][turn % 6] };
        let [cycles, majors] = churn(&mut heap, threads as u64, 10_000, 1_200_000, count_at);
        println!("{threads} threads: {cycles} cycles and {majors} compactions");
        assert!(cycles >= 2 && majors <= 2, "{cycles} cycles and {majors} compactions");
    }
}

#[test]
fn a_part_whose_holes_are_too_small_is_moved() {
    let (mut heap, mut toys) = (tuned_heap(64 << 20, false, with_threads(2)), Toys::default());
    toys.roots.push(Slot::new(allocate(&mut heap, Ref::NULL, 1, 100_000, true)));
    let table = toys.roots[0].get();
    for (index, slot) in slots(table).iter().enumerate() {
        barrier::store(slot, allocate(&mut heap, table, index, 20, true));
        allocate(&mut heap, table, 0, 20, true);
    }
    assert!(step(&mut heap, &mut toys, Step::Last));
    let before: Vec<Ref> = slots(table).iter().map(Slot::get).collect();
    toys.roots.push(Slot::new(allocate(&mut heap, table, 0, 100_000, true)));
    assert!(step(&mut heap, &mut toys, Step::Last));
    let after = slots(toys.roots[0].get());
    let moved = after.iter().zip(before).filter(|(slot, before)| slot.get() != *before).count();
    assert!((1000..10_000).contains(&moved), "{moved} have moved");
    assert!(after.iter().enumerate().all(|(index, slot)| id(slot.get()) == index));
}

#[test]
fn marking_clears_a_weak_slot_and_frees_its_object() {
    let mut heap = new_heap(false);
    let object = allocate(&mut heap, Ref::NULL, 0, 0, true);
    let mut toys = Toys { roots: vec![Slot::new(object)], weak: Slot::new(object) };
    assert!(step(&mut heap, &mut toys, Step::Last));
    assert_eq!((toys.weak.get(), heap.used()), (toys.roots.pop().unwrap().get(), 16));
    assert!(step(&mut heap, &mut toys, Step::Last));
    assert_eq!((toys.weak.get(), heap.used()), (Ref::NULL, 0));
}

#[test]
fn threads_take_buffers_that_do_not_overlap() {
    let mut heap = new_heap(false);
    let tlabs = heap.tlabs();
    // SAFETY: the heap has just given these bytes out.
    let take_all = || std::iter::from_fn(|| Some(unsafe { tlabs.take(16, 64)?.zeroed() })).collect::<Vec<_>>();
    let mut all =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(take_all)).map(|it| it.join().unwrap())).concat();
    all.sort_by_key(|range| range.start);
    assert!(all.windows(2).all(|pair| pair[0].end == pair[1].start));
    assert_eq!(heap.used(), 64 * all.len());
    assert!(heap.take_tlab(16, 64).is_none());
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
    assert!(verify(&mut heap, &mut toys).unwrap_err().contains("the card is clean"));
    slots(old)[0].set(stale);
    assert!(verify(&mut heap, &mut toys).unwrap_err().contains("no object"));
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
        let kind = if heap.due(0) == Due::Minor { Collection::Minor } else { Collection::Major };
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
