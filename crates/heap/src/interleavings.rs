//! Marking under `loom`, which runs the real marker beside a program and beside other markers in every order.
//!
//! The heap is raw memory that `loom` cannot see. So the model lets it switch threads wherever the marker asks for a
//! layout, which is between its test of an object's mark and its claim, and before it reads the slots.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::bitmap::Bitmap;
use crate::cycle::Cycle;
use crate::mark::{Marks, Part};
use crate::{Config, Edges, Heap, Model, Ref, Slot, Slots, Tracer, Tuning, barrier};

/// Each object has a card to itself, so that no mark covers for a missing one.
const SIZE: usize = barrier::CARD;
const STACK: usize = 256 * 1024;

loom::lazy_static! {
    static ref SWITCH: loom::sync::atomic::AtomicUsize = Default::default();
}

fn let_others_run() {
    SWITCH.fetch_add(1, Relaxed);
}

pub(crate) fn check(test: impl Fn() + Send + Sync + 'static) {
    let (mut builder, test) = (loom::model::Builder::new(), std::sync::Arc::new(test));
    builder.preemption_bound = Some(3);
    builder.check(move || {
        let test = test.clone();
        loom::thread::Builder::new().stack_size(STACK).spawn(move || test()).unwrap().join().unwrap();
    });
}

/// `loom` has no scoped threads.
pub(crate) fn beside_helpers<T: Send>(count: usize, help: &(impl Fn() -> T + Sync), lead: impl FnOnce()) -> Vec<T> {
    let results = std::sync::Mutex::new(Vec::new());
    let job = || {
        let result = help();
        results.lock().unwrap().push(result);
    };
    // SAFETY: the threads are joined below, and a panic ends the whole model.
    let job = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(&job) };
    let helpers: Vec<_> = (0..count).map(|_| loom::thread::Builder::new().stack_size(STACK).spawn(job)).collect();
    lead();
    for helper in helpers {
        helper.unwrap().join().unwrap();
    }
    results.into_inner().unwrap()
}

#[derive(Clone, Copy)]
enum Form {
    Mapped,
    Elements,
    Irregular,
}

/// An object is its own class, and has its form and two slots.
struct Graph {
    objects: Vec<Ref>,
    root: Slot,
    traced: Vec<Ref>,
}

fn word(object: Ref, index: usize) -> &'static Slot {
    // SAFETY: the tests read only inside objects of a heap that is alive.
    unsafe { Slot::at(object.address() + 4 * index) }
}

fn slots(object: Ref) -> &'static [Slot] {
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts((object.address() + 8) as *const Slot, 2) }
}

// SAFETY: follows the layout above.
unsafe impl Model for Graph {
    fn layout(object: Ref, _: Ref) -> (usize, Slots) {
        let_others_run();
        let forms = [Slots::Mapped(0b1100), Slots::Elements(slots(object)), Slots::Irregular];
        (SIZE, forms[word(object, 1).get().0 as usize])
    }

    fn trace(&mut self, object: Ref, _: Edges, visit: &mut impl FnMut(&Slot)) {
        self.traced.push(object);
        for slot in slots(object) {
            visit(slot);
        }
    }

    fn roots(&mut self, _: Edges, visit: &mut impl FnMut(&Slot)) {
        visit(&self.root);
    }

    fn sweep(&mut self, _: &mut impl Tracer<Self>) {}
}

/// The first object is the root. Each has the numbers of those that it refers to.
fn build(shape: &[(Form, &[usize])]) -> (Heap, Graph, Marks) {
    let config =
        Config { initial: 0, max: 4 << 20, nursery_room: usize::MAX, stress: false, tuning: Tuning::default() };
    let mut heap = Heap::new(config).unwrap();
    // SAFETY: the heap has just given these bytes out.
    let mut allocate = |_| Ref::at(unsafe { heap.take_old(SIZE, true).unwrap().zeroed() }.start);
    let objects: Vec<Ref> = shape.iter().map(&mut allocate).collect();
    for (&object, &(form, children)) in objects.iter().zip(shape) {
        word(object, 0).set(object);
        word(object, 1).set(Ref(form as u32));
        for (slot, &child) in slots(object).iter().zip(children) {
            slot.set(objects[child]);
        }
    }
    barrier::clear(heap.old.range());
    let mut marks = Marks::new(heap.new_marks().unwrap(), heap.old.map.clone(), heap.first_young(), Part::default());
    let mut graph = Graph { root: Slot::new(objects[0]), objects, traced: Vec::new() };
    marks.add_roots(&mut graph);
    (heap, graph, marks)
}

fn marked(graph: &Graph, live: &Bitmap) -> Vec<usize> {
    (0..graph.objects.len()).filter(|&number| live.get(graph.objects[number].address())).collect()
}

/// While a marker goes down the list 0, 1, 2, 3, 4, the program moves 3 to the front, and then 4 into a root. Returns
/// whether all of them are marked in the end.
fn hide_from_marker(form: Form, store: fn(&Slot, Ref), pauses_after: usize) -> bool {
    let (heap, mut graph, marks) =
        build(&[(form, &[1]), (form, &[2]), (form, &[3]), (form, &[4]), (Form::Mapped, &[]), (form, &[0])]);
    let (old, objects) = (heap.old.range(), graph.objects.clone());
    let cycle = std::sync::Mutex::new(Cycle::new::<Graph>(marks, heap.addresses()).unwrap());
    let changes: [&dyn Fn(&Graph); 4] = [
        &|_| store(&slots(objects[0])[1], objects[3]),
        &|_| store(&slots(objects[2])[0], Ref::NULL),
        &|graph| {
            store(&slots(objects[4])[0], objects[0]);
            graph.root.set(objects[4]);
        },
        &|_| store(&slots(objects[3])[0], Ref::NULL),
    ];
    for changes in [&changes[..pauses_after], &changes[pauses_after..]] {
        let must_stop = loom::sync::atomic::AtomicBool::new(false);
        let marker = || cycle.lock().unwrap().drain::<Graph>(None, 1, &|| must_stop.load(Relaxed));
        beside_helpers(1, &marker, || {
            for change in changes {
                let_others_run();
                change(&graph);
            }
            must_stop.store(true, Relaxed);
        });
        cycle.lock().unwrap().note_modified(&barrier::take_dirty(old.clone()), old.clone());
    }
    let mut cycle = cycle.into_inner().unwrap();
    cycle.marks.add_roots(&mut graph);
    assert!(cycle.drain(Some(&mut graph), 1, &|| false));
    marked(&graph, &cycle.marks.live) == [0, 1, 2, 3, 4]
}

#[test]
fn the_program_cannot_hide_an_object_from_the_marker() {
    for form in [Form::Mapped, Form::Elements, Form::Irregular] {
        for pauses_after in 1..=4 {
            check(move || assert!(hide_from_marker(form, barrier::store, pauses_after)));
        }
    }
}

#[test]
fn without_the_barrier_it_can_in_some_orders() {
    static OUTCOMES: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
    check(|| {
        OUTCOMES[usize::from(hide_from_marker(Form::Mapped, Slot::set, 4))].fetch_add(1, Relaxed);
    });
    assert!(OUTCOMES.iter().all(|count| count.load(Relaxed) > 0), "{OUTCOMES:?}");
}

#[test]
fn markers_that_share_and_stop_trace_each_object_once() {
    for stops_after in [1, 2, 3, usize::MAX] {
        check(move || {
            let (_heap, mut graph, mut marks) = build(&[
                (Form::Irregular, &[1, 2]),
                (Form::Mapped, &[3, 4]),
                (Form::Elements, &[3, 0]),
                (Form::Irregular, &[5]),
                (Form::Mapped, &[]),
                (Form::Mapped, &[]),
                (Form::Mapped, &[5]),
            ]);
            let turns = AtomicUsize::new(0);
            if !marks.drain(Some(&mut graph), 2, &|| turns.fetch_add(1, Relaxed) >= stops_after) {
                assert!(marks.drain(Some(&mut graph), 1, &|| false));
            }
            assert_eq!(marked(&graph, &marks.live), [0, 1, 2, 3, 4, 5]);
            assert_eq!(graph.traced, [graph.objects[0], graph.objects[3]]);
        });
    }
}
