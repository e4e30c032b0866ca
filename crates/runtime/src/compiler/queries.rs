//! One compilation's dealings with the VM: the objects that it has been told of, and all that its code relies on.
//!
//! Its thread counts as stopped. Native metadata can be read meanwhile; an answer that is in the heap makes the thread a
//! mutator for a moment, and that time is counted. An object is named by a recipe, which says how to find it again.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use grimsey_bytecode::SymbolId;
use grimsey_bytecode::descriptor::Kind;

use super::{ClassRef, Constant, ObjectId, ObjectInfo};
use crate::code::Assumption;
use crate::link::Link;
use crate::saved::Answer;
use crate::{Global, Method, MethodId, Obj, Thread, Version, redefine, vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Class(ClassRef),
    /// What a symbol of a method is linked to: a constant, or a call's appendix.
    Symbol(MethodId, SymbolId),
    /// What is at an offset in another object, and is not going to change.
    Within(ObjectId, u32),
    /// What a call site's target was when it was first asked for.
    Target(ObjectId),
}

/// The [`Environment`](super::Environment) of a running VM.
pub(crate) struct Queries {
    thread: RefCell<Thread>,
    pub(super) objects: RefCell<Vec<(Recipe, ObjectInfo)>>,
    ids: RefCell<HashMap<Recipe, ObjectId>>,
    /// Those whose elements keep any value but zero for good, each with the depth to which that holds.
    pub(super) stable_arrays: RefCell<HashMap<ObjectId, usize>>,
    /// By their call sites.
    pub(super) targets: RefCell<HashMap<ObjectId, Global>>,
    pub(crate) assumptions: RefCell<Vec<Assumption>>,
    /// The version of each method that it has asked about. It keeps to those, although a method may be redefined meanwhile.
    versions: RefCell<HashMap<MethodId, &'static Version>>,
    /// How often classes had been redefined as it began, or `None` if that was not allowed.
    pub(crate) redefinitions: Option<u64>,
    pub(crate) blocking: Cell<Duration>,
    /// Whether the code is [AOT code](crate::tiering::advice::compile_aot), for a method that has never run.
    pub is_aot: bool,
    /// For tools, if any are watching: the offset at which the code of each place starts, and the inlining decisions.
    pub positions: Cell<Box<[(u32, u32)]>>,
    pub remarks: Cell<Vec<String>>,
    /// If the code is to be saved: every answer that it may rely on. A later run asks for each again.
    pub(crate) transcript: RefCell<Option<Vec<Answer>>>,
}

impl Queries {
    /// Runs `work` with the calling thread stopped.
    pub(crate) fn with<T>(t: &mut Thread, is_aot: bool, work: impl FnOnce(&Queries) -> T) -> T {
        // An answer may name any class.
        let (state, _guard) = (t.state(), vm().classes.guard_metadata());
        t.stopped(|| {
            // SAFETY: `t` is borrowed, and so unused, for as long as the queries have this.
            let queries = Queries { is_aot, ..Queries::new(unsafe { Thread::from_state(state) }) };
            let result = work(&queries);
            queries.release_targets();
            result
        })
    }

    /// The thread is stopped.
    pub(crate) fn new(thread: Thread) -> Queries {
        let redefinitions = redefine::count();
        Queries {
            thread: RefCell::new(thread),
            objects: RefCell::default(),
            ids: RefCell::default(),
            stable_arrays: RefCell::default(),
            targets: RefCell::default(),
            assumptions: RefCell::default(),
            versions: RefCell::default(),
            redefinitions,
            blocking: Cell::default(),
            is_aot: false,
            positions: Cell::default(),
            remarks: Cell::default(),
            transcript: crate::saved::fingerprint::is_enabled()
                .then(|| vec![Answer::GuardsInlining(redefinitions.is_some())])
                .into(),
        }
    }

    /// `None` before the method's first call.
    pub(crate) fn version(&self, method: &'static Method) -> Option<&'static Version> {
        let mut versions = self.versions.borrow_mut();
        if let Some(&known) = versions.get(&method.id) {
            return Some(known);
        }
        let version = method.version()?;
        versions.insert(method.id, version);
        if method.is_redefined() {
            self.transcript.take();
        }
        Some(version)
    }

    /// Whether none of them has been replaced, even for a while.
    pub(crate) fn are_versions_current(&self) -> bool {
        let is_untouched = |version: &&Version| !version.method.is_redefined();
        match (self.redefinitions, redefine::count()) {
            (Some(then), Some(now)) => then == now || self.versions.borrow().values().all(is_untouched),
            (then, now) => then == now,
        }
    }

    /// Whether a debugger has a breakpoint or a watch in one of them.
    pub(crate) fn meets_point(&self) -> bool {
        crate::debug::is_on() && !self.versions.borrow().values().copied().all(crate::debug::may_compile)
    }

    /// See [`CodeKind::Optimized`](crate::code::CodeKind::Optimized).
    pub(crate) fn sources(&self) -> Box<[MethodId]> {
        if self.redefinitions.is_some() { self.versions.borrow().keys().copied().collect() } else { Box::default() }
    }

    pub(crate) fn into_thread(self) -> Thread {
        self.release_targets();
        self.thread.into_inner()
    }

    pub(crate) fn with_stopped_thread<T>(&self, work: impl FnOnce(&mut Thread) -> T) -> T {
        work(&mut self.thread.borrow_mut())
    }

    pub(crate) fn as_mutator<T>(&self, work: impl FnOnce(&mut Thread) -> T) -> T {
        let mut thread = self.thread.borrow_mut();
        thread.leave_native();
        let started = Instant::now();
        let result = work(&mut thread);
        self.blocking.set(self.blocking.get() + started.elapsed());
        thread.enter_native();
        result
    }

    /// Reads a field or an element. The caller vouches that it is there and that it is not going to change.
    pub(crate) fn read(&self, object: ObjectId, kind: Kind, offset: u32) -> Option<Constant> {
        let value = match kind {
            Kind::Reference => self.constant(Recipe::Within(object, offset))?,
            _ => Constant::Bits(self.as_mutator(|t| Some(self.find(t, object)?.get_bits(kind, offset as usize)))?),
        };
        self.note_read(object, kind, offset, value);
        Some(value)
    }

    /// `None` if the way to the object leads through a class that has been unloaded.
    pub(super) fn constant(&self, recipe: Recipe) -> Option<Constant> {
        if let Some(&known) = self.ids.borrow().get(&recipe) {
            return Some(Constant::Object(known));
        }
        let info = self.as_mutator(|t| {
            self.follow(t, recipe).map(|found| {
                found.map(|object| ObjectInfo {
                    class: object.class().into(),
                    length: object.is_array().then(|| object.length() as u32),
                    stands_for: (object.class() == vm().classes.class_class()).then(|| object.as_class().into()),
                })
            })
        })?;
        let Some(info) = info else { return Some(Constant::Bits(0)) };
        let id = self.name(info.stands_for.map_or(recipe, Recipe::Class), info);
        self.ids.borrow_mut().insert(recipe, id);
        Some(Constant::Object(id))
    }

    pub(super) fn name(&self, recipe: Recipe, info: ObjectInfo) -> ObjectId {
        *self.ids.borrow_mut().entry(recipe).or_insert_with(|| {
            let mut objects = self.objects.borrow_mut();
            objects.push((recipe, info));
            ObjectId(objects.len() as u32 - 1)
        })
    }

    pub(crate) fn find<'m>(&self, t: &'m Thread, object: ObjectId) -> Option<Obj<'m>> {
        self.follow(t, self.objects.borrow()[object.0 as usize].0).flatten()
    }

    /// The inner `None` is null.
    fn follow<'m>(&self, t: &'m Thread, recipe: Recipe) -> Option<Option<Obj<'m>>> {
        match recipe {
            Recipe::Class(class) => class.loaded().handle().get(t).map(Some),
            Recipe::Within(holder, offset) => Some(self.find(t, holder)?.get_ref(offset as usize)),
            Recipe::Target(site) => Some(self.targets.borrow().get(&site)?.handle().get(t)),
            Recipe::Symbol(method, id) => {
                // A dead class's slots are no longer kept up to date.
                method.method().class.handle().get(t)?;
                match self.version(method.method())?.lowered()?.links.get(id)? {
                    Link::Call(call) => Some(call.appendix.handle().get(t)),
                    Link::Object(object) => Some(object.handle().get(t)),
                    _ => None,
                }
            }
        }
    }
}
