//! Method handles and call sites.

use grimsey_runtime::{Handle, KnownClass, KnownField, KnownMethod};

/// The signature-polymorphic methods of `MethodHandle` that lambda forms call.
pub const INVOKE_BASIC: &[u8] = b"invokeBasic";
pub const LINK_TO_STATIC: &[u8] = b"linkToStatic";
pub const LINK_TO_SPECIAL: &[u8] = b"linkToSpecial";
pub const LINK_TO_VIRTUAL: &[u8] = b"linkToVirtual";
pub const LINK_TO_INTERFACE: &[u8] = b"linkToInterface";
pub const LINK_TO_NATIVE: &[u8] = b"linkToNative";

pub const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

pub static FIND_TYPE: KnownMethod = KnownMethod::new(
    NATIVES,
    "findMethodHandleType",
    "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
);
pub static LINK_HANDLE: KnownMethod = KnownMethod::new(
    NATIVES,
    "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;",
);
pub static LINK_METHOD: KnownMethod = KnownMethod::new(
    NATIVES,
    "linkMethod",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
     Ljava/lang/invoke/MemberName;",
);

pub static MEMBER_CLASS: KnownField<Handle> = KnownField::new("java/lang/invoke/MemberName", "clazz");
pub static MEMBER_NAME: KnownField<Handle> = KnownField::new("java/lang/invoke/MemberName", "name");
pub static MEMBER_TYPE: KnownField<Handle> = KnownField::new("java/lang/invoke/MemberName", "type");
pub static MEMBER_FLAGS: KnownField<u32> = KnownField::new("java/lang/invoke/MemberName", "flags");
/// A field's offset. For a method, negative unless calls to it dispatch on the receiver.
pub static MEMBER_INDEX: KnownField<i64> = KnownField::new("java/lang/invoke/MemberName", "vm.index");

pub static RESOLVED_METHOD: KnownClass = KnownClass::new("java/lang/invoke/ResolvedMethodName");
/// The class that declares the target.
pub static RESOLVED_HOLDER: KnownField<Handle> = KnownField::new("java/lang/invoke/ResolvedMethodName", "vm.vmholder");
/// Keeps the target alive, which may be another class's copy of a default method.
pub static RESOLVED_OWNER: KnownField<Handle> = KnownField::new("java/lang/invoke/ResolvedMethodName", "vm.owner");

pub static TYPE_RESULT: KnownField<Handle> = KnownField::new("java/lang/invoke/MethodType", "rtype");
pub static TYPE_PARAMETERS: KnownField<Handle> = KnownField::new("java/lang/invoke/MethodType", "ptypes");
