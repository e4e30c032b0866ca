//! What the optimiser may ask of the running VM.
//!
//! Its thread counts as stopped. Native metadata can be read meanwhile; an answer that is in the heap makes the thread a
//! mutator for a moment, and that time is counted. An object is named by a recipe, which says how to find it again.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Body, SymbolId, Target};

use crate::code::{Assumption, Receivers};
use crate::compiler::Intrinsic;
use crate::link::Link;
use crate::saved::Answer;
use crate::tiering::Profile;
use crate::{Class, Dispatch, Field, Method, MethodId, Obj, Thread, Value, jdk17, vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Class(&'static Class),
    /// What a symbol of a method is linked to: a constant, or a call's appendix.
    Symbol(MethodId, SymbolId),
    /// What is at an offset in another object, and is not going to change.
    Within(ObjectId, u32),
}

/// What is known of a constant object.
#[derive(Clone, Copy)]
pub struct ObjectInfo {
    pub class: &'static Class,
    /// For an array.
    pub length: Option<u32>,
    /// For a class object.
    pub stands_for: Option<&'static Class>,
}

#[derive(Clone, Copy)]
pub enum Constant {
    /// A primitive, or zero for null.
    Bits(u64),
    Object(ObjectId),
}

#[derive(Clone, Copy)]
pub enum Linked {
    Class(&'static Class),
    Field(&'static Field),
    Call {
        method: &'static Method,
        dispatch: Dispatch,
        appendix: Option<ObjectId>,
    },
    Constant(Constant),
    /// Whatever uses the symbol throws.
    Failed,
}

pub struct Queries {
    thread: RefCell<Thread>,
    objects: RefCell<Vec<(Recipe, ObjectInfo)>>,
    ids: RefCell<HashMap<Recipe, ObjectId>>,
    pub(crate) assumptions: RefCell<Vec<Assumption>>,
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
        // SAFETY: `t` is borrowed, and so unused, for as long as the queries have this.
        t.stopped(|| work(&Queries { is_aot, ..Queries::new(unsafe { Thread::from_state(state) }) }))
    }

    /// The thread is stopped.
    pub(crate) fn new(thread: Thread) -> Queries {
        Queries {
            thread: RefCell::new(thread),
            objects: RefCell::default(),
            ids: RefCell::default(),
            assumptions: RefCell::default(),
            blocking: Cell::default(),
            is_aot: false,
            positions: Cell::default(),
            remarks: Cell::default(),
            transcript: crate::saved::fingerprint::is_enabled().then(Vec::new).into(),
        }
    }

    pub(crate) fn into_thread(self) -> Thread {
        self.thread.into_inner()
    }

    pub(crate) fn with_stopped_thread<T>(&self, work: impl FnOnce(&mut Thread) -> T) -> T {
        work(&mut self.thread.borrow_mut())
    }

    pub(crate) fn as_mutator<T>(&self, work: impl FnOnce(&Thread) -> T) -> T {
        let mut thread = self.thread.borrow_mut();
        thread.leave_native();
        let started = Instant::now();
        let result = work(&thread);
        self.blocking.set(self.blocking.get() + started.elapsed());
        thread.enter_native();
        result
    }

    /// A method's bytecode and what has been seen of it, which from now on is recorded. `None` before its first call.
    pub fn bytecode(&self, method: &'static Method) -> Option<(&'static Body<'static>, &'static Profile)> {
        method.program().map(|program| (&program.body, Profile::of(method, program)))
    }

    pub fn may_inline(&self, method: &'static Method) -> bool {
        crate::events::permits(method, crate::Tier::Optimized, true)
    }

    pub fn is_wholly_linked(&self, method: &Method) -> bool {
        method.program().is_some_and(|program| program.links.iter().all(|link| link.get().is_some()))
    }

    /// AOT code is not to wait for a class that only the run which has made it initialises.
    pub fn is_initialized(&self, class: &'static Class) -> bool {
        let is_initialized = class.is_initialized() && (!self.is_aot || vm().classes.is_core(class));
        is_initialized.then(|| self.note(Answer::Initialized(class))).is_some()
    }

    pub fn intrinsic(&self, method: &Method) -> Option<Intrinsic> {
        Intrinsic::of(method)
    }

    /// `None` if the symbol has not been linked.
    pub fn link(&self, method: &'static Method, id: SymbolId) -> Option<Linked> {
        let held = || self.constant(Recipe::Symbol(method.id, id));
        Some(match *method.program()?.links[usize::from(id.0)].get()? {
            Link::Class(class) => Linked::Class(class),
            Link::Field(field) => Linked::Field(field),
            Link::Call(call) => {
                let appendix = call.appendix.slot().and_then(|_| held()?.object());
                Linked::Call { method: call.method, dispatch: call.dispatch, appendix }
            }
            Link::Constant(Value::Prim(bits)) => Linked::Constant(Constant::Bits(bits)),
            Link::Constant(Value::Ref(_)) => Linked::Constant(held()?),
            Link::Failed(_) => Linked::Failed,
        })
        .inspect(|&linked| self.note_link(method, id, linked))
    }

    /// What the virtual or interface call at `index` has seen.
    pub fn receivers(&self, profile: &Profile, index: Target) -> Receivers {
        let cache = profile.cache(index);
        self.as_mutator(|t| {
            let cells = profile.baseline().map_or(&[][..], |code| code.cells);
            // The cells are in the order of their caches.
            let position =
                cells.binary_search_by_key(&std::ptr::from_ref(cache), |cell| std::ptr::from_ref(cell.cache));
            position.into_iter().for_each(|position| cells[position].hand_over_hits());
            cache.receivers(t)
        })
    }

    /// The method that every virtual call of `declared` runs, if there is just one. The code is then invalid once a
    /// class is defined that changes this.
    pub fn assume_sole_target(&self, declared: &'static Method) -> Option<&'static Method> {
        let assumption = Assumption::about(declared)?;
        let mut assumptions = self.assumptions.borrow_mut();
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
            self.note(Answer::SoleTarget(declared, assumption.target));
        }
        Some(assumption.target)
    }

    pub fn class_object(&self, class: &'static Class) -> ObjectId {
        let info = ObjectInfo { class: vm().classes.class_class(), length: None, stands_for: Some(class) };
        let id = self.name(Recipe::Class(class), info);
        self.note(Answer::ClassObject(class, id));
        id
    }

    pub fn describe(&self, object: ObjectId) -> ObjectInfo {
        self.objects.borrow()[object.0 as usize].1
    }

    /// Reads a field or an element. The caller vouches that it is there and that it is not going to change.
    pub fn read(&self, object: ObjectId, kind: Kind, offset: u32) -> Option<Constant> {
        match kind {
            Kind::Reference => self.constant(Recipe::Within(object, offset)),
            _ => self.as_mutator(|t| Some(Constant::Bits(self.find(t, object)?.get_bits(kind, offset as usize)))),
        }
        .inspect(|&value| self.note_read(object, kind, offset, value))
    }

    pub fn are_same(&self, a: ObjectId, b: ObjectId) -> bool {
        let are_same = a == b || self.as_mutator(|t| self.find(t, a) == self.find(t, b));
        self.note(Answer::AreSame(a, b, are_same));
        are_same
    }

    /// The method that a `MemberName` stands for, or that a `MethodHandle`'s `invokeBasic` runs.
    pub fn target_of(&self, object: ObjectId) -> Option<&'static Method> {
        self.as_mutator(|t| jdk17::invocation_target(self.find(t, object)?))
            .inspect(|target| self.note(Answer::TargetOf(object, target)))
    }

    /// `None` if the way to the object leads through a class that has been unloaded.
    fn constant(&self, recipe: Recipe) -> Option<Constant> {
        if let Some(&known) = self.ids.borrow().get(&recipe) {
            return Some(Constant::Object(known));
        }
        let info = self.as_mutator(|t| {
            self.follow(t, recipe).map(|found| {
                found.map(|object| ObjectInfo {
                    class: object.class(),
                    length: object.is_array().then(|| object.length() as u32),
                    stands_for: (object.class() == vm().classes.class_class()).then(|| object.as_class()),
                })
            })
        })?;
        let Some(info) = info else { return Some(Constant::Bits(0)) };
        let id = self.name(info.stands_for.map_or(recipe, Recipe::Class), info);
        self.ids.borrow_mut().insert(recipe, id);
        Some(Constant::Object(id))
    }

    fn name(&self, recipe: Recipe, info: ObjectInfo) -> ObjectId {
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
            Recipe::Class(class) => class.handle().get(t).map(Some),
            Recipe::Within(holder, offset) => Some(self.find(t, holder)?.get_ref(offset as usize)),
            Recipe::Symbol(method, id) => {
                // A dead class's slots are no longer kept up to date.
                method.method().class.handle().get(t)?;
                match method.method().program()?.links[usize::from(id.0)].get()? {
                    Link::Call(call) => Some(call.appendix.get(t)),
                    Link::Constant(value) => Some(value.handle().get(t)),
                    _ => None,
                }
            }
        }
    }
}

impl Constant {
    pub fn object(self) -> Option<ObjectId> {
        if let Constant::Object(object) = self { Some(object) } else { None }
    }
}
