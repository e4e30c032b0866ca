//! Classes, methods and fields as a compiler sees them.
//!
//! Invariant: each answer here follows from the [fingerprint](crate::saved::fingerprint) of the class concerned, so it is
//! the same in every run that can install the code, and needs no record. Whatever can differ between two such runs, or
//! change within one, belongs in [`Environment`](super::Environment).
//!
//! The handles are trait objects so that a compiler's tests can supply classes of their own, with no VM. A handle is good
//! until the compilation that was given it ends.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{MemoryOrder, access};

use super::{Inlining, Special, VectorShape};
use crate::{Class, Dispatch, Field, MemberName, Method, Name};

pub trait ClassMetadata: Any {
    fn name(&self) -> Name;

    /// For people. Under `--mapping` it is the source's.
    fn source_name(&self) -> String;

    fn flags(&self) -> u16;

    /// `Object` for interfaces and arrays.
    fn superclass(&self) -> Option<ClassRef>;

    /// For an array class.
    fn component(&self) -> Option<ClassRef>;

    /// How a value of this type is stored; `None` for `void`.
    fn kind(&self) -> Option<Kind>;

    fn is_subtype_of(&'static self, other: ClassRef) -> bool;

    /// In bytes.
    fn instance_size(&self) -> u32;

    /// Where the displays of its subclasses hold it, unless it is a secondary supertype.
    fn display_offset(&self) -> Option<u32>;

    /// Those of an instance, the inherited ones too.
    fn instance_fields(&'static self) -> Vec<FieldRef>;

    /// The method that a call on an instance of this class can name in place of `declared`, and select the same.
    fn nearest_declaration(&'static self, declared: MethodRef) -> Option<MethodRef>;

    fn has_finalizer(&self) -> bool;

    /// Whether the collector must see its instances, even if no code does.
    fn is_seen_by_collector(&'static self) -> bool;

    /// Whether `clone` does no more than copy its instance fields.
    fn is_plain_cloneable(&'static self) -> bool;

    /// Whether it does little but implement an interface's method, as a lambda or an anonymous comparator does.
    fn is_like_a_function(&self) -> bool;

    /// For a class of the Vector API.
    fn vector_shape(&'static self) -> Option<VectorShape> {
        None
    }

    fn is_of_boot_loader(&self) -> bool;

    fn can_be_unloaded(&self) -> bool;
}

pub trait MethodMetadata: Any {
    /// The class that declares it.
    fn class(&self) -> ClassRef;

    /// The class that it dies with. For a copy of a default method, that is the inheriting class.
    fn holder(&self) -> ClassRef;

    fn descriptor(&self) -> Name;

    /// For people. Under `--mapping` it is the source's.
    fn source_name(&self) -> MemberName;

    /// The same on one line, as tools show it.
    fn symbol_name(&self) -> String;

    /// How a call reaches it. For an instance method, a virtual or interface call is meant.
    fn dispatch(&self) -> Dispatch;

    /// Whether it is a constructor of a class that has final fields. Before it returns, a fence must keep its stores
    /// ahead of any that publishes the object (JLS 17.5.1).
    fn freezes_fields(&self) -> bool;

    fn special(&self) -> Option<Special>;

    /// The field that a [`Special`] method stands for a load of.
    fn special_field(&self) -> Option<FieldRef>;

    fn inlining(&self) -> Inlining;

    fn is_caller_sensitive(&self) -> bool;

    /// Whether it only carries a reflective or method-handle call, and so never counts as a caller.
    fn is_transparent(&self) -> bool;
}

pub trait FieldMetadata: Any {
    fn class(&self) -> ClassRef;

    fn descriptor(&self) -> Name;

    /// For people. Under `--mapping` it is the source's.
    fn source_name(&self) -> MemberName;

    fn kind(&self) -> Kind;

    fn is_static(&self) -> bool;

    /// In an instance, or in the class object if the field is static.
    fn offset(&self) -> u32;

    /// The orders of a load and of a store.
    fn orders(&self) -> (MemoryOrder, MemoryOrder);

    fn is_final(&self) -> bool;

    /// Whether only a constructor writes it. Reflection can write most other final instance fields.
    fn is_trusted_final(&self) -> bool;

    /// Whether it says that an arena is open, so that no value of it may be kept across a safepoint.
    fn is_liveness(&self) -> bool;

    fn is_never_null(&self) -> bool;
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $metadata:ident, $loaded:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name(&'static dyn $metadata);

        impl $name {
            pub fn new(metadata: &'static dyn $metadata) -> $name {
                $name(metadata)
            }

            #[inline]
            pub(crate) fn loaded(self) -> &'static $loaded {
                (self.0 as &dyn Any).downcast_ref().expect("a compiler hands back only what the VM has given it")
            }
        }

        impl From<&'static $loaded> for $name {
            #[inline]
            fn from(loaded: &'static $loaded) -> $name {
                $name(loaded)
            }
        }

        impl Deref for $name {
            type Target = &'static dyn $metadata;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &$name) -> bool {
                std::ptr::addr_eq(self.0, other.0)
            }
        }

        impl Eq for $name {}

        /// Metadata never moves, unlike a class object.
        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                std::ptr::from_ref(self.0).addr().hash(state);
            }
        }
    };
}

handle!(
    /// A class, with no way to its state.
    ClassRef, ClassMetadata, Class
);
handle!(
    /// A method, with no way to its bytecode, its profile or its code.
    MethodRef, MethodMetadata, Method
);
handle!(
    /// A field, with no way to its value.
    FieldRef, FieldMetadata, Field
);

impl ClassRef {
    pub fn is_interface(self) -> bool {
        self.flags() & access::INTERFACE != 0
    }

    pub fn is_primitive(self) -> bool {
        self.kind() != Some(Kind::Reference)
    }

    /// Whether it has no subtypes.
    pub fn is_leaf(self) -> bool {
        self.innermost().flags() & access::FINAL != 0
    }

    /// The class itself, or an array's innermost component.
    pub fn innermost(self) -> ClassRef {
        self.component().map_or(self, ClassRef::innermost)
    }

    /// For an array class.
    pub fn element_kind(self) -> Kind {
        self.component().and_then(|component| component.kind()).unwrap_or(Kind::Reference)
    }

    /// This class and then its superclasses.
    pub fn ancestry(self) -> impl Iterator<Item = ClassRef> {
        std::iter::successors(Some(self), |class| class.superclass())
    }
}

impl MethodRef {
    pub fn is_static(self) -> bool {
        self.dispatch() == Dispatch::Static
    }

    /// The kind of each argument, the receiver first.
    pub fn argument_kinds(self) -> impl Iterator<Item = Kind> {
        let receiver = (!self.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor()).filter_map(Kind::of))
    }

    /// `None` for `void`.
    pub fn result_kind(self) -> Option<Kind> {
        Kind::of(descriptor::result(self.descriptor()))
    }
}
