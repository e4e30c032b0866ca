//! What the optimiser may ask of the running VM.

use std::ops::Range;

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Body, PrimReg, SymbolId, Target};

use super::profile::{MethodProfile, ReachedSize, SeenReceivers};
use super::{ClassRef, FieldRef, Intrinsic, MethodRef, RoutineId};
use crate::{Dispatch, Name};

/// All that can change while a program runs, or differ in its next run.
///
/// An answer is a *hint* or a *fact*. A hint only chooses what to compile and what to guard, so a wrong one costs time.
/// Code may rely on a fact: the VM notes each in the transcript as it gives it, and a later run installs the code only
/// if it gives them all again. An answer of `None` or `false` is never a fact, unless it says so.
pub trait Environment {
    fn settings(&self, root: MethodRef) -> Settings;

    /// A hint: what has been seen of a method, which from now on is counted. `None` before its first call.
    fn profile(&self, method: MethodRef) -> Option<&'static dyn MethodProfile>;

    /// A hint: how much of a method has run. `None` before its first call.
    fn reached_size(&self, method: MethodRef) -> Option<ReachedSize>;

    /// A hint: what the virtual or interface call at `index` has seen.
    fn receivers(&self, method: MethodRef, index: Target) -> SeenReceivers;

    /// A hint: whether no option keeps the method from being inlined.
    fn may_inline(&self, method: MethodRef) -> bool;

    /// Whether the method may get other bytecode. Code that inlines it must then test its own validity first.
    fn may_be_redefined(&self, method: MethodRef) -> bool;

    /// A hint.
    fn is_wholly_linked(&self, method: MethodRef) -> bool;

    /// `None` before the method's first call.
    fn bytecode(&self, method: MethodRef) -> Option<&'static Body<'static>>;

    /// None unless there is a debugger, under which no code is saved.
    fn shown_variables(&self, method: MethodRef) -> Vec<ShownVariable>;

    /// `None` if the symbol has not been linked.
    fn link(&self, method: MethodRef, id: SymbolId) -> Option<Linked>;

    fn is_initialized(&self, class: ClassRef) -> bool;

    /// The class that every value has which `user` declares with this descriptor. `None` if it is not loaded, and for an
    /// interface, since verification lets any object pass for one.
    fn declared_class(&self, user: ClassRef, descriptor: Name) -> Option<ClassRef>;

    /// `None` until that class has been made.
    fn array_class(&self, component: ClassRef) -> Option<ClassRef>;

    /// The method that a call of `declared` runs on an instance of just this class, if that needs no search.
    fn select(&self, class: ClassRef, declared: MethodRef) -> Option<MethodRef>;

    /// The method that every virtual call of `declared` runs, if there is just one. The code is then invalid once a
    /// class is defined that changes this.
    fn assume_sole_target(&self, declared: MethodRef) -> Option<MethodRef>;

    /// Never a getter, whose offset is a fact about the getter's own symbol. Inlining gives the same code.
    fn intrinsic(&self, method: MethodRef) -> Option<Intrinsic>;

    /// This depends on the processor, whose features are part of the cache's key.
    fn routine(&self, method: MethodRef) -> Option<RoutineId>;

    fn class_object(&self, class: ClassRef) -> ObjectId;

    /// This was noted with the answer that named the object.
    fn describe(&self, object: ObjectId) -> ObjectInfo;

    /// The value of a field, if the object has it and it is not going to change. A static one is in its class's object.
    fn constant_field(&self, object: ObjectId, field: FieldRef) -> Option<Constant>;

    /// The value of an element, if the array has it and it is not going to change.
    fn constant_element(&self, array: ObjectId, kind: Kind, index: i64) -> Option<Constant>;

    /// The target that a call site has now, unless it changes often. That it is still the target is only a hint, which code
    /// has to test. What is said of the object is a fact.
    fn likely_target(&self, site: ObjectId) -> Option<ObjectId>;

    /// Either answer is a fact.
    fn are_same(&self, a: ObjectId, b: ObjectId) -> bool;

    /// The method that a `MemberName` stands for, or that a `MethodHandle`'s `invokeBasic` runs.
    fn target_of(&self, object: ObjectId) -> Option<MethodRef>;

    /// Tells tools the offset at which the code of each place starts, and what has become of each call.
    fn annotate(&self, positions: Box<[(u32, u32)]>, remarks: Vec<String>);
}

/// How to compile one method. Those that change what code may do are part of the cache's key.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The code is for a later run, and the method has never run.
    pub is_aot: bool,
    /// Methods are compiled after a handful of calls, so a few counts must do as evidence.
    pub is_eager: bool,
    /// The code must run on other machines too.
    pub is_portable: bool,
    /// Guards are to fail now and then for no reason.
    pub stresses_deoptimization: bool,
    pub is_debugged: bool,
    /// Tools want the place of each machine instruction.
    pub wants_positions: bool,
    /// Tools want to know what has become of each call.
    pub wants_remarks: bool,
    pub prints_ir: bool,
}

/// A primitive variable that a debugger may ask for, whether or not the method reads it again.
pub struct ShownVariable {
    pub reg: PrimReg,
    pub kind: Kind,
    pub pcs: Range<u32>,
}

/// Names a constant object within one compilation, in place of its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

/// What is known of a constant object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectInfo {
    pub class: ClassRef,
    /// For an array.
    pub length: Option<u32>,
    /// For a class object.
    pub stands_for: Option<ClassRef>,
}

#[derive(Clone, Copy)]
pub enum Constant {
    /// A primitive, or zero for null.
    Bits(u64),
    Object(ObjectId),
}

#[derive(Clone, Copy)]
pub enum Linked {
    Class(ClassRef),
    Field(FieldRef),
    Call {
        method: MethodRef,
        dispatch: Dispatch,
        appendix: Option<ObjectId>,
    },
    Constant(Constant),
    /// Whatever uses the symbol throws.
    Failed,
}

impl Constant {
    pub fn object(self) -> Option<ObjectId> {
        if let Constant::Object(object) = self { Some(object) } else { None }
    }
}
