//! The mock VM's classes and members.

use std::cell::RefCell;

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Name, access};
use grimsey_compiler::*;

pub struct MockClass {
    pub name: &'static str,
    pub flags: u16,
    pub superclass: Option<ClassRef>,
    pub component: Option<ClassRef>,
    pub kind: Kind,
    pub fields: RefCell<Vec<FieldRef>>,
}

pub struct MockField {
    pub class: ClassRef,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub flags: u16,
    pub offset: u32,
}

pub struct MockMethod {
    pub class: ClassRef,
    pub name: &'static str,
    pub descriptor: &'static str,
    pub dispatch: Dispatch,
}

impl ClassMetadata for MockClass {
    fn name(&self) -> Name<'static> {
        self.name.as_bytes()
    }

    fn source_name(&self) -> String {
        self.name.to_owned()
    }

    fn flags(&self) -> u16 {
        self.flags
    }

    fn superclass(&self) -> Option<ClassRef> {
        self.superclass
    }

    fn component(&self) -> Option<ClassRef> {
        self.component
    }

    fn kind(&self) -> Option<Kind> {
        Some(self.kind)
    }

    fn is_subtype_of(&'static self, other: ClassRef) -> bool {
        ClassRef::new(self).ancestry().any(|above| above == other)
    }

    fn instance_size(&self) -> u32 {
        8 + 4 * self.fields.borrow().len() as u32
    }

    fn display_offset(&self) -> Option<u32> {
        None
    }

    fn instance_fields(&'static self) -> Vec<FieldRef> {
        self.fields.borrow().iter().copied().filter(|field| !field.is_static()).collect()
    }

    fn nearest_declaration(&'static self, _: MethodRef) -> Option<MethodRef> {
        None
    }

    fn has_finalizer(&self) -> bool {
        self.name == "Finalized"
    }

    fn is_seen_by_collector(&'static self) -> bool {
        self.has_finalizer()
    }

    fn is_plain_cloneable(&'static self) -> bool {
        false
    }

    fn is_like_a_function(&self) -> bool {
        false
    }

    fn is_of_boot_loader(&self) -> bool {
        false
    }

    fn can_be_unloaded(&self) -> bool {
        false
    }
}

impl MethodMetadata for MockMethod {
    fn class(&self) -> ClassRef {
        self.class
    }

    fn holder(&self) -> ClassRef {
        self.class
    }

    fn descriptor(&self) -> Name<'static> {
        self.descriptor.as_bytes()
    }

    fn source_name(&self) -> MemberName {
        MemberName { class: self.class.source_name(), name: self.name.into(), descriptor: self.descriptor.into() }
    }

    fn symbol_name(&self) -> String {
        format!("{}.{}{}", self.class.source_name(), self.name, self.descriptor)
    }

    fn dispatch(&self) -> Dispatch {
        self.dispatch
    }

    fn freezes_fields(&self) -> bool {
        false
    }

    fn special(&self) -> Option<Special> {
        None
    }

    fn special_field(&self) -> Option<FieldRef> {
        None
    }

    fn inlining(&self) -> Inlining {
        Inlining::BySize
    }

    fn is_caller_sensitive(&self) -> bool {
        false
    }

    fn is_transparent(&self) -> bool {
        false
    }
}

impl FieldMetadata for MockField {
    fn class(&self) -> ClassRef {
        self.class
    }

    fn descriptor(&self) -> Name<'static> {
        self.descriptor.as_bytes()
    }

    fn source_name(&self) -> MemberName {
        MemberName { class: self.class.source_name(), name: self.name.into(), descriptor: String::new() }
    }

    fn kind(&self) -> Kind {
        Kind::of(self.descriptor()).unwrap()
    }

    fn is_static(&self) -> bool {
        self.flags & access::STATIC != 0
    }

    fn offset(&self) -> u32 {
        self.offset
    }

    fn orders(&self) -> (MemoryOrder, MemoryOrder) {
        let order = if self.flags & access::VOLATILE != 0 { MemoryOrder::Volatile } else { MemoryOrder::Plain };
        (order, order)
    }

    fn is_final(&self) -> bool {
        self.flags & access::FINAL != 0
    }

    fn is_trusted_final(&self) -> bool {
        self.is_final() && !self.is_static()
    }

    fn is_liveness(&self) -> bool {
        self.name == "state"
    }

    fn is_never_null(&self) -> bool {
        false
    }
}
