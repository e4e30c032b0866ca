//! The objects of core reflection, and the wrappers of primitives.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Handle, KnownClass, KnownField};

/// What `Field`, `Method` and `Constructor` each declare.
pub struct MemberClass {
    pub class: KnownClass,
    pub owner: KnownField<Handle>,
    pub slot: KnownField<u32>,
    pub modifiers: KnownField<u32>,
    pub signature: KnownField<Handle>,
    pub annotations: KnownField<Handle>,
}

impl MemberClass {
    const fn new(name: &'static str) -> MemberClass {
        MemberClass {
            class: KnownClass::new(name),
            owner: KnownField::new(name, "clazz"),
            slot: KnownField::new(name, "slot"),
            modifiers: KnownField::new(name, "modifiers"),
            signature: KnownField::new(name, "signature"),
            annotations: KnownField::new(name, "annotations"),
        }
    }
}

/// What `Method` and `Constructor` each declare.
pub struct ExecutableClass {
    pub member: MemberClass,
    pub parameter_types: KnownField<Handle>,
    pub exception_types: KnownField<Handle>,
    pub parameter_annotations: KnownField<Handle>,
}

impl ExecutableClass {
    const fn new(name: &'static str) -> ExecutableClass {
        ExecutableClass {
            member: MemberClass::new(name),
            parameter_types: KnownField::new(name, "parameterTypes"),
            exception_types: KnownField::new(name, "exceptionTypes"),
            parameter_annotations: KnownField::new(name, "parameterAnnotations"),
        }
    }
}

pub static IS_ACCESSIBLE: KnownField<u8> = KnownField::new("java/lang/reflect/AccessibleObject", "override");
pub static FIELD: MemberClass = MemberClass::new("java/lang/reflect/Field");
pub static METHOD: ExecutableClass = ExecutableClass::new("java/lang/reflect/Method");
pub static CONSTRUCTOR: ExecutableClass = ExecutableClass::new("java/lang/reflect/Constructor");

pub struct Wrapper {
    pub kind: Kind,
    pub name: &'static str,
    pub class: KnownClass,
    pub value: KnownField<()>,
}

const fn wrapper(kind: Kind, name: &'static str) -> Wrapper {
    Wrapper { kind, name, class: KnownClass::new(name), value: KnownField::new(name, "value") }
}

/// In the order of `Kind`.
pub static WRAPPERS: [Wrapper; 8] = [
    wrapper(Kind::Boolean, "java/lang/Boolean"),
    wrapper(Kind::Byte, "java/lang/Byte"),
    wrapper(Kind::Char, "java/lang/Character"),
    wrapper(Kind::Short, "java/lang/Short"),
    wrapper(Kind::Int, "java/lang/Integer"),
    wrapper(Kind::Float, "java/lang/Float"),
    wrapper(Kind::Long, "java/lang/Long"),
    wrapper(Kind::Double, "java/lang/Double"),
];

pub static FACTORY_DECLARATION: KnownField<Handle> =
    KnownField::new("sun/reflect/generics/factory/CoreReflectionFactory", "decl");

pub static CLASS_NAME: KnownField<Handle> = KnownField::new("java/lang/Class", "name");
pub static CLASS_REDEFINITIONS: KnownField<i32> = KnownField::new("java/lang/Class", "classRedefinedCount");

pub static POOL: KnownClass = KnownClass::new("jdk/internal/reflect/ConstantPool");
pub static POOL_OWNER: KnownField<Handle> = KnownField::new("jdk/internal/reflect/ConstantPool", "constantPoolOop");

pub static METHOD_NAME: KnownField<Handle> = KnownField::new("java/lang/reflect/Method", "name");
pub static METHOD_RETURN_TYPE: KnownField<Handle> = KnownField::new("java/lang/reflect/Method", "returnType");
pub static METHOD_DEFAULT: KnownField<Handle> = KnownField::new("java/lang/reflect/Method", "annotationDefault");

pub static FIELD_NAME: KnownField<Handle> = KnownField::new("java/lang/reflect/Field", "name");
pub static FIELD_TYPE: KnownField<Handle> = KnownField::new("java/lang/reflect/Field", "type");
pub static FIELD_TRUSTED_FINAL: KnownField<u8> = KnownField::new("java/lang/reflect/Field", "trustedFinal");

pub static COMPONENT: KnownClass = KnownClass::new("java/lang/reflect/RecordComponent");
pub static COMPONENT_OWNER: KnownField<Handle> = KnownField::new("java/lang/reflect/RecordComponent", "clazz");
pub static COMPONENT_NAME: KnownField<Handle> = KnownField::new("java/lang/reflect/RecordComponent", "name");
pub static COMPONENT_TYPE: KnownField<Handle> = KnownField::new("java/lang/reflect/RecordComponent", "type");
pub static COMPONENT_ACCESSOR: KnownField<Handle> = KnownField::new("java/lang/reflect/RecordComponent", "accessor");
pub static COMPONENT_SIGNATURE: KnownField<Handle> = KnownField::new("java/lang/reflect/RecordComponent", "signature");
pub static COMPONENT_ANNOTATIONS: KnownField<Handle> =
    KnownField::new("java/lang/reflect/RecordComponent", "annotations");
pub static COMPONENT_TYPE_ANNOTATIONS: KnownField<Handle> =
    KnownField::new("java/lang/reflect/RecordComponent", "typeAnnotations");

pub static PARAMETER: KnownClass = KnownClass::new("java/lang/reflect/Parameter");
pub static PARAMETER_NAME: KnownField<Handle> = KnownField::new("java/lang/reflect/Parameter", "name");
pub static PARAMETER_MODIFIERS: KnownField<u32> = KnownField::new("java/lang/reflect/Parameter", "modifiers");
pub static PARAMETER_EXECUTABLE: KnownField<Handle> = KnownField::new("java/lang/reflect/Parameter", "executable");
pub static PARAMETER_INDEX: KnownField<u32> = KnownField::new("java/lang/reflect/Parameter", "index");
