//! What the compilers are told of the JDK's classes and members by name. No compiler knows a name itself.

use grimsey_bytecode::{Markers, MemoryOrder, access};

use super::{VectorMethod, vectors};
use crate::exec::Service;
use crate::known::release;
use crate::{Class, Field, Method, SpecialMethod};

/// The least value that `Integer` and `Long` share a box for.
pub const LOWEST_SHARED_BOX: i32 = -128;

const INVOKE: &[u8] = b"java/lang/invoke/";
const FOREIGN: &[u8] = b"jdk/internal/foreign/";

fn boot_name(class: &Class) -> &[u8] {
    if class.loader.is_boot() { class.name } else { b"" }
}

/// The orders of a load and of a store.
///
/// Some fields that are not volatile must still be read anew each time: those of a reference object, which the
/// collector writes, and a call site's target, which `syncAll` publishes.
pub fn orders(field: &Field) -> (MemoryOrder, MemoryOrder) {
    match (boot_name(field.class), field.name) {
        _ if field.is_volatile() => (MemoryOrder::Volatile, MemoryOrder::Volatile),
        (b"java/lang/ref/Reference", b"referent") => (MemoryOrder::Opaque, MemoryOrder::Release),
        (b"java/lang/ref/Reference", _) | (b"java/lang/invoke/CallSite", b"target") => {
            (MemoryOrder::Acquire, MemoryOrder::Release)
        }
        _ => (MemoryOrder::Plain, MemoryOrder::Plain),
    }
}

/// The collector must see such an object, even if no code does.
pub fn is_watched(class: &'static Class) -> bool {
    class.has_finalizer || class.extends_boot_class("java/lang/ref/Reference")
}

/// Whether `clone` does no more than copy the declared fields. The VM adds others to some of the JDK's classes.
pub fn is_plain_cloneable(class: &'static Class) -> bool {
    let has_hidden_fields = |above: &Class| above.superclass.is_some() && boot_name(above).starts_with(b"java/lang/");
    class.is_cloneable() && !class.has_finalizer && !class.ancestry().any(has_hidden_fields)
}

/// Whether only a constructor writes an instance field. Reflection can write most other final ones.
pub fn is_trusted_final(field: &Field) -> bool {
    if field.flags & (access::FINAL | access::STATIC) != access::FINAL {
        return false;
    }
    match boot_name(field.class) {
        b"java/lang/String" | b"java/lang/Enum" | b"java/lang/Integer" | b"java/lang/Long" | b"java/lang/Short" => true,
        b"java/lang/Byte"
        | b"java/lang/Character"
        | b"java/lang/Boolean"
        | b"java/lang/Float"
        | b"java/lang/Double"
        | b"java/util/stream/StreamOpFlag" => true,
        // The library writes these two again, with `Unsafe`.
        b"java/lang/invoke/CallSite" => field.name != b"target",
        b"java/lang/invoke/MethodHandle" => field.name != b"form",
        name if name.starts_with(INVOKE) || name.starts_with(FOREIGN) || name.starts_with(vectors::PACKAGE) => true,
        name if name.starts_with(b"java/util/concurrent/atomic/") => name.ends_with(b"FieldUpdaterImpl"),
        _ => field.is_truly_final(),
    }
}

/// Whether a field keeps any value but zero for good. So do the elements of an array in it, to its declared depth.
pub fn is_stable(field: &Field) -> bool {
    let is_annotated = || field.class.source().is_some_and(|source| source.is_stable(field.index as usize));
    match (boot_name(field.class), field.name) {
        // Not every release says so of these.
        (b"java/lang/String", b"hash")
        | (b"java/lang/Class", b"componentType")
        | (b"java/lang/invoke/MemberName", b"clazz") => true,
        _ => field.class.loader.is_privileged() && is_annotated(),
    }
}

pub fn differs_between_runs(field: &Field) -> bool {
    is_among(field, release().special_fields.differing)
}

pub fn is_liveness(field: &Field) -> bool {
    is_among(field, release().special_fields.liveness)
}

pub fn is_never_null(field: &Field) -> bool {
    is_among(field, release().special_fields.never_null)
}

fn is_among(field: &Field, names: &[(&[u8], &[u8])]) -> bool {
    names.iter().any(|&(class, name)| field.name == name && boot_name(field.class) == class)
}

/// The target of a `ConstantCallSite` is set once, unlike that of the others.
pub fn is_constant_target(object: &Class, field: &Field) -> bool {
    boot_name(object) == b"java/lang/invoke/ConstantCallSite" && field.name == b"target"
}

/// `System.setOut` and its like write these final fields.
pub fn is_standard_stream(field: &Field) -> bool {
    boot_name(field.class) == b"java/lang/System" && matches!(field.name, b"in" | b"out" | b"err")
}

pub fn inlining(method: &Method) -> Inlining {
    let name = boot_name(method.class);
    if name.starts_with(INVOKE) || matches!(name, b"jdk/internal/misc/ScopedMemoryAccess" | b"jdk/internal/misc/Unsafe")
    {
        return Inlining::WithConstants;
    }
    match method.markers() {
        Markers { dont_inline: true, .. } => Inlining::Never,
        Markers { force_inline: true, .. } => Inlining::Always,
        _ => Inlining::BySize,
    }
}

/// Whether a handler for the class of this name takes what a failed check throws. No other loader can define these.
pub fn catches(name: &[u8], failure: Service) -> bool {
    match name.strip_prefix(b"java/lang/").unwrap_or_default() {
        b"Throwable" | b"Exception" | b"RuntimeException" => true,
        b"NullPointerException" => failure == Service::ThrowNull,
        b"ArithmeticException" => failure == Service::ThrowDivision,
        b"IndexOutOfBoundsException" | b"ArrayIndexOutOfBoundsException" => failure == Service::ThrowBounds,
        b"NegativeArraySizeException" => failure == Service::ThrowNegativeSize,
        b"ClassCastException" => failure == Service::ThrowCast,
        b"ArrayStoreException" => failure == Service::ThrowStore,
        _ => false,
    }
}

/// When a method is worth inlining.
#[derive(Clone, Copy, PartialEq)]
pub enum Inlining {
    BySize,
    /// It is mostly tests of constants, which vanish once it is inlined with them.
    WithConstants,
    /// These two are what the JDK's annotations ask for.
    Always,
    Never,
}

/// Methods that the optimiser replaces, beyond those that every compiler does.
#[derive(Clone, Copy, PartialEq)]
pub enum Special {
    /// Of any number type.
    Abs,
    Floor,
    Ceil,
    Rint,
    FloatingMin,
    FloatingMax,
    /// `Math.pow`.
    Power,
    /// `Math.fma`.
    MultiplyAdd,
    AddExact,
    SubtractExact,
    MultiplyExact,
    BitCount,
    ReverseBytes,
    /// Of `Integer` and `Long`.
    ValueOf,
    /// These seven are methods of `Class`.
    Superclass,
    Modifiers,
    IsInstance,
    IsAssignableFrom,
    IsArray,
    IsPrimitive,
    IsInterface,
    ArrayCopy,
    /// That of `Unsafe`, after its checks.
    CopyMemory,
    /// These two take the arrays of two strings, as `equals` and `compareTo` do.
    SameBytes,
    CompareLatin1,
    /// `Array.getLength`.
    ArrayLength,
    /// Of a component class and a length.
    NewArray,
    /// Of an index and a length. Gives the index, if anything.
    CheckIndex,
    /// Throws unless its receiver, an arena's session, is open to this thread. It reads the owner and then the state.
    CheckSession,
    /// `reachabilityFence`.
    KeepAlive,
    RefersTo,
    CallerClass,
    Clone,
    Vector(VectorMethod),
    /// The rest belong to method handles.
    SiteTarget,
    VolatileSiteTarget,
    IsCompileConstant,
    ProfileBoolean,
    CheckCustomized,
    InvokeBasic,
    /// These two call what their last argument names.
    LinkToExact,
    LinkToVirtual,
    /// Its last argument has one `long` field, which is the address of the stub to call.
    LinkToNative,
}

pub fn field_of(method: &Method) -> Option<&'static Field> {
    match recognise(method)? {
        Special::RefersTo => method.class.find_field(b"referent", b"Ljava/lang/Object;"),
        Special::SiteTarget | Special::VolatileSiteTarget => {
            method.class.find_field(b"target", b"Ljava/lang/invoke/MethodHandle;")
        }
        _ => None,
    }
}

pub fn recognise(method: &Method) -> Option<Special> {
    SpecialMethod::of(method).optimized
}
