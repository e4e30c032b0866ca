//! One compilation's view of the VM: what it may ask, how boldly to speculate, and the classes that descriptors name.

use std::cell::RefCell;

use foldhash::HashMap;
use grimsey_bytecode::Name;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{ClassRef, Environment, MethodRef, Settings};

use crate::ir::{Facts, Ty};

/// From this many failed speculations on, a method gets code that relies on little more than what is linked.
const CAREFUL_AFTER: u32 = 10;

/// What the processor that is to run the code can do.
#[derive(Clone, Copy)]
pub struct Abilities {
    /// It multiplies and adds with one rounding.
    pub fuses: bool,
    /// It has vectors of [`VECTOR_SIZE`](crate::ir::VECTOR_SIZE).
    pub has_vectors: bool,
    /// It has some of twice that size too, so a strip may do twice its lanes at once.
    pub has_wide_vectors: bool,
}

pub struct Context<'q> {
    pub vm: &'q dyn Environment,
    pub root: MethodRef,
    pub settings: Settings,
    pub deoptimizations: u32,
    pub is_careful: bool,
    pub processor: Abilities,
    /// By the user and the descriptor's address.
    declared: RefCell<HashMap<(ClassRef, *const u8), Option<ClassRef>>>,
}

impl<'q> Context<'q> {
    pub fn new(vm: &'q dyn Environment, root: MethodRef, settings: Settings, processor: Abilities) -> Context<'q> {
        let deoptimizations = vm.profile(root).map_or(0, |profile| profile.deoptimizations());
        let is_careful = deoptimizations >= CAREFUL_AFTER || settings.is_aot;
        Context { vm, root, settings, deoptimizations, is_careful, processor, declared: RefCell::default() }
    }

    /// No other thread can be in a static method while its class is being initialised.
    pub fn is_ready(&self, class: ClassRef) -> bool {
        (self.root.is_static() && class == self.root.class()) || self.vm.is_initialized(class)
    }

    /// What holds of a value that `user` declares with this type.
    pub fn declared(&self, user: ClassRef, descriptor: Name<'static>) -> Facts {
        match Kind::of(descriptor) {
            Some(Kind::Reference) => {
                let mut declared = self.declared.borrow_mut();
                let known = declared.entry((user, descriptor.as_ptr()));
                Facts::instance(*known.or_insert_with(|| self.vm.declared_class(user, descriptor)))
            }
            kind => Facts::any(kind.map_or(Ty::Void, Ty::of)),
        }
    }
}
