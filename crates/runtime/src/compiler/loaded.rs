//! The VM's own classes, methods and fields behind the compilers' handles. Nothing here may read what can change.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{MemoryOrder, access};

use super::{
    ClassMetadata, ClassRef, FieldMetadata, FieldRef, Inlining, MethodMetadata, MethodRef, Special, VectorShape,
    special,
};
use crate::{Class, Dispatch, Field, MemberName, Method, Name};

impl ClassMetadata for Class {
    fn name(&self) -> Name {
        self.name
    }

    fn source_name(&self) -> String {
        Class::source_name(self)
    }

    fn flags(&self) -> u16 {
        self.flags
    }

    fn superclass(&self) -> Option<ClassRef> {
        self.superclass.map(ClassRef::from)
    }

    fn component(&self) -> Option<ClassRef> {
        Class::component(self).map(ClassRef::from)
    }

    fn kind(&self) -> Option<Kind> {
        Class::kind(self)
    }

    fn is_subtype_of(&'static self, other: ClassRef) -> bool {
        Class::is_subtype_of(self, other.loaded())
    }

    fn instance_size(&self) -> u32 {
        self.instance_size
    }

    fn display_offset(&self) -> Option<u32> {
        Class::display_offset(self)
    }

    fn instance_fields(&'static self) -> Vec<FieldRef> {
        self.ancestry().flat_map(Class::fields).filter(|field| !field.is_static()).map(FieldRef::from).collect()
    }

    fn nearest_declaration(&'static self, declared: MethodRef) -> Option<MethodRef> {
        let declared = declared.loaded();
        let nearest = match declared.vtable_index() {
            // One that is not public may have several entries, of which its own is overridden less often.
            Some(index) => self.selected(declared).filter(|found| found.vtable_index() == Some(index)),
            None if declared.is_private() => None,
            None => {
                let found = self.find_method(declared.name, declared.descriptor);
                found.filter(|found| found.flags & access::PUBLIC != 0 && found.vtable_index().is_some())
            }
        };
        nearest.map(MethodRef::from)
    }

    fn has_finalizer(&self) -> bool {
        self.has_finalizer
    }

    fn is_seen_by_collector(&'static self) -> bool {
        special::is_watched(self)
    }

    fn is_plain_cloneable(&'static self) -> bool {
        special::is_plain_cloneable(self)
    }

    fn vector_shape(&'static self) -> Option<VectorShape> {
        VectorShape::of(self)
    }

    fn is_like_a_function(&self) -> bool {
        // Kotlin's have a static initialiser, a constructor, a body and a bridge.
        !self.interfaces.is_empty() && (2..=4).contains(&self.methods().len())
    }

    fn is_of_boot_loader(&self) -> bool {
        self.loader.is_boot()
    }

    fn can_be_unloaded(&self) -> bool {
        !self.home.is_immortal()
    }
}

impl MethodMetadata for Method {
    fn class(&self) -> ClassRef {
        self.class.into()
    }

    fn holder(&self) -> ClassRef {
        self.holder.into()
    }

    fn descriptor(&self) -> Name {
        self.descriptor
    }

    fn source_name(&self) -> MemberName {
        Method::source_name(self)
    }

    fn symbol_name(&self) -> String {
        Method::symbol_name(self)
    }

    fn dispatch(&self) -> Dispatch {
        if self.is_static() { Dispatch::Static } else { Dispatch::of_instance_method(self) }
    }

    fn freezes_fields(&self) -> bool {
        let is_frozen = |field: &Field| field.flags & (access::FINAL | access::STATIC) == access::FINAL;
        self.is_constructor() && self.class.fields().iter().any(is_frozen)
    }

    fn special(&self) -> Option<Special> {
        special::recognise(self)
    }

    fn special_field(&self) -> Option<FieldRef> {
        special::field_of(self).map(FieldRef::from)
    }

    fn inlining(&self) -> Inlining {
        special::inlining(self)
    }

    fn is_caller_sensitive(&self) -> bool {
        self.markers().caller_sensitive
    }

    fn is_transparent(&self) -> bool {
        Method::is_transparent(self)
    }
}

impl FieldMetadata for Field {
    fn class(&self) -> ClassRef {
        self.class.into()
    }

    fn descriptor(&self) -> Name {
        self.descriptor
    }

    fn source_name(&self) -> MemberName {
        Field::source_name(self)
    }

    fn kind(&self) -> Kind {
        self.kind
    }

    fn is_static(&self) -> bool {
        Field::is_static(self)
    }

    fn offset(&self) -> u32 {
        self.offset
    }

    fn orders(&self) -> (MemoryOrder, MemoryOrder) {
        special::orders(self)
    }

    fn is_final(&self) -> bool {
        self.flags & access::FINAL != 0
    }

    fn is_trusted_final(&self) -> bool {
        special::is_trusted_final(self)
    }

    fn is_liveness(&self) -> bool {
        special::is_liveness(self)
    }

    fn is_never_null(&self) -> bool {
        special::is_never_null(self)
    }
}
