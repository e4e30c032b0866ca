//! Showing an agent each object, or each reference, while the world is stopped.

use std::ops::ControlFlow::{self, Break, Continue};

use foldhash::HashSet;
use grimsey_bytecode::descriptor::Kind;
use grimsey_jdk::release::common::threads::THREAD_ID;
use grimsey_runtime::gc::{self, Census};
use grimsey_runtime::{Class, Field, Handle, Obj, Thread, ThreadState, vm};

use crate::capabilities::Capability;
use crate::classes::class_of;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::events;
use crate::ffi::in_live_vm;
use crate::methods::Place;

const VISIT_OBJECTS: i32 = 0x100;
const VISIT_ABORT: i32 = 0x8000;

/// `jvmtiHeapCallbacks`.
#[repr(C)]
pub struct Callbacks {
    object: Option<unsafe extern "C" fn(i64, i64, &mut i64, i32, usize) -> i32>,
    reference: Option<ReferenceCallback>,
    /// For fields, arrays and strings. None is implemented.
    primitives: [usize; 3],
}

type ReferenceCallback =
    unsafe extern "C" fn(Edge, *const Detail, i64, i64, i64, *mut i64, *mut i64, i32, usize) -> i32;

/// `jvmtiHeapReferenceKind`.
#[derive(Clone, Copy)]
#[repr(C)]
enum Edge {
    Class = 1,
    Field = 2,
    Element = 3,
    Loader = 4,
    Interface = 7,
    StaticField = 8,
    Constant = 9,
    Superclass = 10,
    Global = 21,
    SystemClass = 22,
    StackLocal = 24,
    Thread = 26,
    Other = 27,
}

/// `jvmtiHeapReferenceInfo`, as a stack's local has it. Every other kind has only an index, in the low half of the first word.
#[derive(Default)]
#[repr(C)]
struct Detail {
    index_or_thread_tag: i64,
    thread_id: i64,
    depth: i32,
    place: Place,
    /// -1, since frames do not say.
    slot: i32,
}

impl Detail {
    fn index(index: usize) -> Option<Detail> {
        Some(Detail { index_or_thread_tag: index as i64, ..Detail::default() })
    }
}

struct Walk<'t> {
    env: &'t Environment,
    census: &'t Census<'t>,
    /// Has a bit for each sort of object that is left out.
    filter: i32,
    class: Option<&'static Class>,
    data: usize,
}

fn walk(
    env: &Environment,
    filter: i32,
    class: Handle,
    callbacks: &Callbacks,
    data: usize,
    work: impl FnOnce(Walk),
) -> Status {
    env.require(Capability::Tags)?;
    if callbacks.primitives != [0; 3] {
        return Err(Error::NOT_AVAILABLE);
    }
    in_live_vm(env, |t| {
        let class = if class.is_null() { None } else { Some(class_of(t, class)?) };
        gc::take_census(t, None, |census| {
            events::with_world_stopped(|| work(Walk { env, census, filter, class, data }))
        });
        Ok(())
    })
}

fn length(object: Obj) -> i32 {
    object.class().component().map_or(-1, |_| object.length() as i32)
}

/// The fields that hold references in an instance of the class, or else in the class itself, with the indices that JVMTI gives them.
fn reference_fields(class: &'static Class, are_static: bool) -> impl Iterator<Item = (usize, &'static Field)> {
    let mut lineage: Vec<_> = class.ancestry().filter(|&ancestor| ancestor == class || !class.is_interface()).collect();
    lineage.reverse();
    let first = class.all_interfaces.iter().filter(|&&it| it != class).map(|it| it.fields().len()).sum();
    (first..).zip(lineage.into_iter().flat_map(Class::fields)).filter(move |(_, field)| {
        field.kind == Kind::Reference && field.is_static() == are_static && (!are_static || field.class == class)
    })
}

impl Walk<'_> {
    fn tag(&self, object: Obj) -> i64 {
        self.env.tags.lock().get(self.census.thread, object)
    }

    fn retag(&self, object: Obj, old: i64, new: i64) {
        if new != old {
            self.env.tags.lock().set(self.census.thread, object, new);
        }
    }

    /// The tags of the object and of its class, if the agent wants to see it.
    fn tags(&self, object: Obj) -> Option<(i64, i64)> {
        let (own, of_class) = (self.tag(object), self.tag(object.class_object()));
        let sorts = if own != 0 { 0x4 } else { 0x8 } | if of_class != 0 { 0x10 } else { 0x20 };
        (self.filter & sorts == 0 && self.class.is_none_or(|class| class == object.class())).then_some((own, of_class))
    }
}

pub extern "C" fn iterate(
    env: &Environment,
    filter: i32,
    class: Handle,
    callbacks: Option<&Callbacks>,
    data: usize,
) -> Status {
    let callbacks = callbacks.ok_or(Error::NULL_POINTER)?;
    walk(env, filter, class, callbacks, data, |walk| {
        let Some(callback) = callbacks.object else { return };
        for object in walk.census.objects() {
            let Some((old, of_class)) = walk.tags(object) else { continue };
            let mut tag = old;
            // SAFETY: the agent has given this function for this purpose.
            let wish = unsafe { callback(of_class, object.size() as i64, &mut tag, length(object), walk.data) };
            walk.retag(object, old, tag);
            if wish & VISIT_ABORT != 0 {
                break;
            }
        }
    })
}

struct Follower<'t> {
    walk: Walk<'t>,
    callback: ReferenceCallback,
    seen: HashSet<usize>,
    pending: Vec<Obj<'t>>,
}

impl<'t> Follower<'t> {
    fn report(
        &mut self,
        from: Option<Obj>,
        edge: Edge,
        detail: Option<Detail>,
        to: Option<Obj<'t>>,
    ) -> ControlFlow<()> {
        let (walk, Some(to)) = (&self.walk, to) else { return Continue(()) };
        let mut wish = VISIT_OBJECTS;
        if let Some((old, of_class)) = walk.tags(to) {
            let (old_of_referrer, of_referrers_class) =
                from.map_or((0, 0), |from| (walk.tag(from), walk.tag(from.class_object())));
            let (mut tag, mut of_referrer) = (old, old_of_referrer);
            let own = &raw mut tag;
            let referrers =
                from.map_or(std::ptr::null_mut(), |from| if from == to { own } else { &raw mut of_referrer });
            let (detail, size) = (detail.as_ref().map_or(std::ptr::null(), std::ptr::from_ref), to.size() as i64);
            // SAFETY: the agent has given this function for this purpose.
            wish = unsafe {
                (self.callback)(edge, detail, of_class, of_referrers_class, size, own, referrers, length(to), walk.data)
            };
            walk.retag(to, old, tag);
            if let Some(from) = from {
                walk.retag(from, old_of_referrer, of_referrer);
            }
        }
        if wish & VISIT_OBJECTS != 0 && self.seen.insert(to.address()) {
            self.pending.push(to);
        }
        if wish & VISIT_ABORT == 0 { Continue(()) } else { Break(()) }
    }

    fn roots(&mut self) -> ControlFlow<()> {
        let census = self.walk.census;
        for global in census.globals() {
            self.report(None, Edge::Global, None, Some(global))?;
        }
        for loader in vm().classes.all_loaders().into_iter().filter(|loader| loader.is_immortal()) {
            for class in loader.defined_classes() {
                self.report(None, Edge::SystemClass, None, Some(class.object(census.thread)))?;
            }
        }
        for &thread in census.threads {
            self.roots_of(census.thread, thread)?;
        }
        Continue(())
    }

    fn roots_of(&mut self, t: &'t Thread, thread: &'static ThreadState) -> ControlFlow<()> {
        let Some(object) = thread.java_thread().get(t) else { return Continue(()) };
        self.report(None, Edge::Thread, None, Some(object))?;
        for local in self.walk.census.locals_of(thread) {
            self.report(None, Edge::Other, None, Some(local))?;
        }
        for stack in
            [thread.call_stack()].into_iter().chain(thread.mounted_thread().get(t).map(|_| thread.carrier_stack()))
        {
            let places: Vec<Place> = stack.locations().map(Place::from).collect();
            for (depth, local) in stack.references() {
                let (index_or_thread_tag, thread_id) = (self.walk.tag(object), THREAD_ID.of(object));
                let detail =
                    Detail { index_or_thread_tag, thread_id, depth: depth as i32, place: places[depth], slot: -1 };
                self.report(None, Edge::StackLocal, Some(detail), Some(local))?;
            }
        }
        Continue(())
    }

    fn follow(&mut self, object: Obj<'t>) -> ControlFlow<()> {
        let (census, class, from) = (self.walk.census, object.class(), Some(object));
        if class == object.class_object().class() {
            return self.follow_class(census, object);
        }
        self.report(from, Edge::Class, None, Some(object.class_object()))?;
        if class.component().is_some_and(|component| !component.is_primitive()) {
            for index in 0..object.length() {
                self.report(from, Edge::Element, Detail::index(index), object.element(index))?;
            }
        }
        for (index, field) in reference_fields(class, false) {
            self.report(from, Edge::Field, Detail::index(index), object.get_ref(field.offset as usize))?;
        }
        Continue(())
    }

    fn follow_class(&mut self, census: &'t Census<'t>, object: Obj<'t>) -> ControlFlow<()> {
        let (t, class, from) = (census.thread, object.as_class(), Some(object));
        let superclass = class.superclass.filter(|superclass| superclass.superclass.is_some());
        self.report(from, Edge::Superclass, None, superclass.map(|superclass| superclass.object(t)))?;
        self.report(from, Edge::Loader, None, class.loader.handle().get(t))?;
        for interface in class.interfaces {
            self.report(from, Edge::Interface, None, Some(interface.object(t)))?;
        }
        for constant in census.constants_of(class) {
            self.report(from, Edge::Constant, Detail::index(0), Some(constant))?;
        }
        for (index, field) in reference_fields(class, true) {
            self.report(from, Edge::StaticField, Detail::index(index), object.get_ref(field.offset as usize))?;
        }
        Continue(())
    }

    fn run(&mut self, start: Option<Obj<'t>>) -> ControlFlow<()> {
        match start {
            Some(start) => {
                self.seen.insert(start.address());
                self.pending.push(start);
            }
            None => self.roots()?,
        }
        while let Some(object) = self.pending.pop() {
            self.follow(object)?;
        }
        Continue(())
    }
}

/// From the roots, if `start` is null.
pub extern "C" fn follow(
    env: &Environment,
    filter: i32,
    class: Handle,
    start: Handle,
    callbacks: Option<&Callbacks>,
    data: usize,
) -> Status {
    let callbacks = callbacks.ok_or(Error::NULL_POINTER)?;
    walk(env, filter, class, callbacks, data, |walk| {
        if let Some(callback) = callbacks.reference {
            let start = start.get(walk.census.thread);
            let _ = Follower { walk, callback, seen: HashSet::default(), pending: Vec::new() }.run(start);
        }
    })
}
