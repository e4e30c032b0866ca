//! Java's objects and roots, as the collector sees them.

use grimsey_heap::{Collection, Edges, Model, Ref, Slot, Slots, Tracer};

use super::references::Discovered;
use crate::code::Code;
use crate::code::roots::{self, Owner};
use crate::continuation::Chunk;
use crate::layout::{Shape, class as at};
use crate::{Loader, Obj, ThreadState, vm};

pub(super) struct JavaModel<'a> {
    threads: &'a [&'static ThreadState],
    kind: Collection,
    first_young: Ref,
    pub discovered: Discovered,
    pub classes_moved: u64,
    pub dead_loaders: Vec<&'static Loader>,
    /// The code of live classes that has lost an object of its pool.
    pub stale_code: Vec<&'static Code>,
}

impl<'a> JavaModel<'a> {
    pub fn new(
        threads: &'a [&'static ThreadState],
        kind: Collection,
        discovered: Discovered,
        first_young: Ref,
    ) -> JavaModel<'a> {
        JavaModel {
            threads,
            kind,
            first_young,
            discovered,
            classes_moved: 0,
            dead_loaders: Vec::new(),
            stale_code: Vec::new(),
        }
    }

    fn trace_class(&mut self, object: Obj, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        let class = object.as_class();
        for offset in (at::ELEMENT_CLASS..at::VTABLE).step_by(4).chain(class.static_references().step_by(4)) {
            // SAFETY: a class object has references there.
            visit(unsafe { object.slot_unchecked(offset) });
        }
        // In a minor collection the slot is a root, since only a major one unloads.
        if edges == Edges::All {
            let before = class.state.object.get();
            visit(&class.state.object);
            self.classes_moved += u64::from(class.state.object.get() != before);
        }
        let holdings = class.state.holdings.lock();
        for slot in &holdings.constants {
            visit(slot);
        }
        roots::visit(Owner::Holder(&holdings), edges, visit);
    }
}

#[inline(always)]
pub(super) fn view<'a>(object: Ref) -> Obj<'a> {
    // SAFETY: the collector passes only objects, and does not move one while it asks about it.
    unsafe { Obj::from_ref(object).unwrap_unchecked() }
}

// SAFETY: sizes and reference maps are plain data in class objects, computed when the class was defined.
unsafe impl Model for JavaModel<'_> {
    #[inline(always)]
    fn layout(object: Ref, class: Ref) -> (usize, Slots) {
        let (object, class) = (view(object), view(class));
        match class.shape_of_instances() {
            Shape::Plain => (
                class.class_datum::<u32>(at::INSTANCE_SIZE) as usize,
                Slots::Mapped(class.class_datum(at::REFERENCE_MAP)),
            ),
            shape => {
                let slots = match shape {
                    Shape::PrimitiveArray => Slots::Mapped(0),
                    Shape::ReferenceArray => Slots::Elements(object.slots()),
                    _ => Slots::Irregular,
                };
                (object.size_given(class), slots)
            }
        }
    }

    #[inline(never)]
    fn trace(&mut self, object: Ref, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        let object = view(object);
        for &offset in object.class().reference_offsets {
            // SAFETY: its class says so.
            visit(unsafe { object.slot_unchecked(offset as usize) });
        }
        match object.shape() {
            Shape::Class => self.trace_class(object, edges, visit),
            // SAFETY: its shape says so.
            Shape::Chunk => unsafe { Chunk::of(object) }.trace(edges, visit),
            Shape::Loader if let Some(loader) = Loader::attached_to(object) => loader.trace(edges, visit),
            Shape::Loader | Shape::Wide | Shape::Plain | Shape::PrimitiveArray | Shape::ReferenceArray => {}
            strength => self.discovered.meet(object, strength, edges, self.first_young, visit),
        }
    }

    fn roots(&mut self, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        let (vm, collector) = (vm(), &vm().collector);
        for thread in self.threads {
            thread.visit_roots(edges, self.first_young, visit);
        }
        self.classes_moved += vm.classes.visit_roots(edges, visit);
        roots::visit(Owner::Jit, edges, visit);
        visit(&collector.pending_references.first);
        match edges {
            Edges::Minor => {
                collector.globals.visit_recent(visit);
                collector.weak_globals.visit_recent(visit);
            }
            Edges::Major => collector.globals.visit_all(visit),
            Edges::All => {
                collector.globals.visit_all(visit);
                collector.weak_globals.visit_all(visit);
                vm.monitors.visit(visit);
            }
        }
    }

    fn sweep(&mut self, tracer: &mut impl Tracer<Self>) {
        let vm = vm();
        super::references::process(self, tracer);
        vm.monitors.sweep(tracer, self.kind, self.first_young);
        if self.kind == Collection::Major {
            vm.collector.weak_globals.clear_dead(tracer);
            vm.interned.sweep();
            self.dead_loaders = vm.classes.unload(tracer);
            self.stale_code =
                roots::sweep(vm.classes.all_loaders().into_iter().flat_map(Loader::defined_classes), tracer);
        }
    }
}
