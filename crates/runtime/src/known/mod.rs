//! What the runtime knows of the JDK's classes by name. All of it is alike in JDK 17, 21 and 25; the rest comes as a
//! [`Release`].

mod lookup;
mod release;

use grimsey_bytecode::descriptor::Kind;
pub use lookup::{KnownClass, KnownField, KnownMethod, ThreadField};
pub(crate) use release::release;
pub use release::{ClassFields, Effect, Release, SpecialFields, SpecialMethod};

use crate::compiler::RoutineId;
use crate::layout::Shape;
use crate::{Class, Field, Handle, Method, MethodId, Obj, Result, Thread};

/// The class and the name of the method that binds scoped values, and the class through which it runs their scope. JDK 17
/// has neither.
pub(crate) const SCOPED_VALUE_BINDER: (&str, &str) = ("java/lang/ScopedValue$Carrier", "runWith");
pub(crate) const SCOPED_VALUE_CONTAINER: &str = "jdk/internal/vm/ScopedValueContainer";

pub static OBJECT: KnownClass = KnownClass::new("java/lang/Object");
pub static CLASS: KnownClass = KnownClass::new("java/lang/Class");
pub(crate) static LOADER: KnownClass = KnownClass::new("java/lang/ClassLoader");
pub static STRING: KnownClass = KnownClass::new("java/lang/String");
pub static THROWABLE: KnownClass = KnownClass::new("java/lang/Throwable");
pub static CLONEABLE: KnownClass = KnownClass::new("java/lang/Cloneable");
pub static SERIALIZABLE: KnownClass = KnownClass::new("java/io/Serializable");
pub static OBJECT_ARRAY: KnownClass = KnownClass::new("[Ljava/lang/Object;");

pub static CLASS_LOADER: KnownField<Handle> = KnownField::new("java/lang/Class", "classLoader");
pub static CLASS_MODULE: KnownField<Handle> = KnownField::new("java/lang/Class", "module");
pub static CLASS_COMPONENT: KnownField<Handle> = KnownField::new("java/lang/Class", "componentType");
pub static CLASS_REDEFINED_COUNT: KnownField<i32> = KnownField::new("java/lang/Class", "classRedefinedCount");
pub static CLASS_DATA: KnownField<Handle> = KnownField::new("java/lang/Class", "classData");
pub static CLASS_DOMAIN: KnownField<Handle> = KnownField::new("java/lang/Class", "vm.protectionDomain");
pub static CLASS_SIGNERS: KnownField<Handle> = KnownField::new("java/lang/Class", "vm.signers");
pub static CLASS_INIT_ERROR: KnownField<Handle> = KnownField::new("java/lang/Class", "vm.initError");
/// The class of arrays of this class, once reflection has made one.
pub static CLASS_ARRAY_CLASS: KnownField<Handle> = KnownField::new("java/lang/Class", "vm.arrayClass");

pub static LOADER_METADATA: KnownField<u64> = KnownField::new("java/lang/ClassLoader", "vm.metadata");
pub static LOADER_PARENT: KnownField<Handle> = KnownField::new("java/lang/ClassLoader", "parent");
/// Null unless the loader is parallel capable.
pub(crate) static LOADER_LOCKS: KnownField<Handle> = KnownField::new("java/lang/ClassLoader", "parallelLockMap");
pub static LOADER_NAME: KnownField<Handle> = KnownField::new("java/lang/ClassLoader", "name");
pub static LOADER_NAME_AND_ID: KnownField<Handle> = KnownField::new("java/lang/ClassLoader", "nameAndId");
pub static LOADER_UNNAMED_MODULE: KnownField<Handle> = KnownField::new("java/lang/ClassLoader", "unnamedModule");
pub static LOAD_CLASS: KnownMethod =
    KnownMethod::new("java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
pub static MODULE_NAME: KnownField<Handle> = KnownField::new("java/lang/Module", "name");
pub static MODULE_LOADER: KnownField<Handle> = KnownField::new("java/lang/Module", "loader");
pub(crate) static MODULE_CAN_READ: KnownMethod =
    KnownMethod::new("java/lang/Module", "canRead", "(Ljava/lang/Module;)Z");
pub(crate) static MODULE_IS_EXPORTED: KnownMethod =
    KnownMethod::new("java/lang/Module", "isExported", "(Ljava/lang/String;Ljava/lang/Module;)Z");

pub static STRING_VALUE: KnownField<Handle> = KnownField::new("java/lang/String", "value");
pub static STRING_CODER: KnownField<u8> = KnownField::new("java/lang/String", "coder");

pub static THROWABLE_BACKTRACE: KnownField<Handle> = KnownField::new("java/lang/Throwable", "backtrace");
pub static THROWABLE_DEPTH: KnownField<i32> = KnownField::new("java/lang/Throwable", "depth");
pub static THROWABLE_MESSAGE: KnownField<Handle> = KnownField::new("java/lang/Throwable", "detailMessage");
pub static THROWABLE_CAUSE: KnownField<Handle> = KnownField::new("java/lang/Throwable", "cause");

pub static THREAD_NAME: KnownField<Handle> = KnownField::new("java/lang/Thread", "name");
pub static THREAD_INTERRUPTED: KnownField<u8> = KnownField::new("java/lang/Thread", "interrupted");

pub static REFERENT: KnownField<Handle> = KnownField::new("java/lang/ref/Reference", "referent");
pub static REFERENCE_NEXT: KnownField<Handle> = KnownField::new("java/lang/ref/Reference", "next");
pub static REFERENCE_DISCOVERED: KnownField<Handle> = KnownField::new("java/lang/ref/Reference", "discovered");
pub(crate) const FINALIZER: &str = "java/lang/ref/Finalizer";
pub(crate) const SOFT_REFERENCE: &str = "java/lang/ref/SoftReference";
pub(crate) static SOFT_TIMESTAMP: KnownField<i64> = KnownField::new(SOFT_REFERENCE, "timestamp");
/// Static, so it is in the class object, as is the next.
pub(crate) static SOFT_CLOCK: KnownField<i64> = KnownField::new(SOFT_REFERENCE, "clock");
pub(crate) static FINALIZER_QUEUE: KnownField<Handle> = KnownField::new(FINALIZER, "queue");
pub(crate) static QUEUE_LENGTH: KnownField<i64> = KnownField::new("java/lang/ref/ReferenceQueue", "queueLength");
pub static REGISTER_FINALIZER: KnownMethod =
    KnownMethod::new("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

pub static SITE_TARGET: KnownField<Handle> = KnownField::new("java/lang/invoke/CallSite", "target");
/// Twice the number of its earlier targets that compiled code has bet on, plus one if some has bet on this one.
pub static SITE_BETS: KnownField<u32> = KnownField::new("java/lang/invoke/CallSite", "vm.bets");
static HANDLE_FORM: KnownField<Handle> = KnownField::new("java/lang/invoke/MethodHandle", "form");
static FORM_ENTRY: KnownField<Handle> = KnownField::new("java/lang/invoke/LambdaForm", "vmentry");
pub static MEMBER_METHOD: KnownField<Handle> = KnownField::new("java/lang/invoke/MemberName", "method");
pub static RESOLVED_TARGET: KnownField<u32> = KnownField::new("java/lang/invoke/ResolvedMethodName", "vm.target");

/// The method that a `MemberName` has been resolved to.
#[inline]
pub fn member_target(name: Obj) -> Option<&'static Method> {
    resolved_target(MEMBER_METHOD.of(name)?)
}

/// The method that a `ResolvedMethodName` stands for.
#[inline]
pub fn resolved_target(resolved: Obj) -> Option<&'static Method> {
    MethodId::from_bits(RESOLVED_TARGET.of(resolved)).map(MethodId::method)
}

/// The method that a `MethodHandle`'s `invokeBasic` runs.
#[inline]
pub fn handle_target(handle: Obj) -> Option<&'static Method> {
    member_target(FORM_ENTRY.of(HANDLE_FORM.of(handle)?)?)
}

/// The fields that [`handle_target`] goes through. The last two are those of [`member_target`].
pub(crate) fn offsets_to_target(t: &mut Thread) -> Result<[usize; 4]> {
    Ok([HANDLE_FORM.locate(t)?, FORM_ENTRY.locate(t)?, MEMBER_METHOD.locate(t)?, RESOLVED_TARGET.locate(t)?])
}

/// Either of those, by the object's class.
pub(crate) fn invocation_target(object: Obj) -> Option<&'static Method> {
    let is_a = |name| object.class().extends_boot_class(name);
    if is_a("java/lang/invoke/MemberName") {
        member_target(object)
    } else if is_a("java/lang/invoke/MethodHandle") {
        handle_target(object)
    } else {
        None
    }
}

impl Method {
    /// Whether it only carries a reflective or method-handle call, and so never counts as a caller.
    pub fn is_transparent(&self) -> bool {
        // Both the native accessors and the generated ones extend it directly.
        let is_accessor =
            |parent: &Class| parent.name == b"jdk/internal/reflect/MethodAccessorImpl" && parent.loader.is_boot();
        self.class.superclass.is_some_and(is_accessor)
            || (self.class.name == b"java/lang/reflect/Method" && self.name == b"invoke")
            || self.markers().lambda_form
    }
}

impl Class {
    #[inline]
    pub fn is_cloneable(&self) -> bool {
        self.all_interfaces
            .iter()
            .any(|interface| interface.name == b"java/lang/Cloneable" && interface.loader.is_boot())
    }
}

/// Only the JDK has packages in `java`, and it exports all but AWT's two for peers.
pub(crate) fn is_exported_to_all(package: &[u8]) -> bool {
    package.starts_with(b"java/") && !package.ends_with(b"/peer")
}

pub(crate) const REFLECTION_PACKAGE: &[u8] = b"jdk/internal/reflect/";
/// Its methods lose `final`, as on HotSpot, since the JDK spins subclasses that override them.
pub(crate) const EVENT: &[u8] = b"jdk/jfr/Event";
/// The superclass of the platform and application loaders.
pub(crate) const BUILTIN_LOADER: &[u8] = b"jdk/internal/loader/BuiltinClassLoader";

/// Fields that the VM adds to a boot class. Reflection does not see them; a [`KnownField`] does. In a release whose class
/// declares a field `x` itself, `vm.x` is another name for that.
pub(crate) fn injected_fields(class: &[u8]) -> &'static [(&'static [u8], Kind)] {
    match class {
        b"java/lang/Class" => &[
            (b"vm.protectionDomain", Kind::Reference),
            (b"vm.signers", Kind::Reference),
            (b"vm.initError", Kind::Reference),
            (b"vm.arrayClass", Kind::Reference),
        ],
        b"java/lang/ClassLoader" => &[(b"vm.metadata", Kind::Long)],

        b"java/lang/Thread" if release().has_access_control => {
            &[(b"vm.privilegedContext", Kind::Reference), (b"vm.privilegedCaller", Kind::Reference)]
        }
        b"java/lang/Module" => &[(b"vm.version", Kind::Reference)],
        b"java/lang/invoke/CallSite" => &[(b"vm.bets", Kind::Int)],
        b"java/lang/invoke/MemberName" => &[(b"vm.index", Kind::Long)],
        b"java/lang/invoke/ResolvedMethodName" => {
            &[(b"vm.target", Kind::Int), (b"vm.vmholder", Kind::Reference), (b"vm.owner", Kind::Reference)]
        }
        _ => &[],
    }
}

pub(crate) const REFERENCE: &[u8] = b"java/lang/ref/Reference";

/// The boot classes whose instances, and those of their subclasses, the collector treats specially.
pub(crate) fn special_shape(class: &[u8]) -> Option<Shape> {
    Some(match class {
        b"java/lang/Class" => Shape::Class,
        b"java/lang/ClassLoader" => Shape::Loader,
        b"jdk/internal/vm/StackChunk" => Shape::Chunk,
        b"java/lang/ref/SoftReference" => Shape::SoftReference,
        b"java/lang/ref/WeakReference" => Shape::WeakReference,
        b"java/lang/ref/FinalReference" => Shape::FinalReference,
        b"java/lang/ref/PhantomReference" => Shape::PhantomReference,
        _ => return None,
    })
}

/// Whether a routine stands for it that leaves other values in its working arrays than the bytecode does.
pub(crate) fn has_private_scratch(method: &'static Method) -> bool {
    let is_exact =
        [&b"java/lang/"[..], b"java/util/Arrays", b"jdk/"].iter().any(|it| method.class.name.starts_with(it));
    !is_exact && RoutineId::of(method).is_some()
}

/// Whether the collector or a stack walk writes it.
pub(crate) fn is_written_by_vm(field: &Field) -> bool {
    field.class.name.starts_with(b"java/lang/ref/")
        || (field.class.name == b"java/lang/Throwable" && matches!(field.name, b"backtrace" | b"depth"))
}

/// Whether throwing it says that the stack or the heap has run out.
pub(crate) fn is_exhaustion(class: &'static Class) -> bool {
    class.extends_boot_class("java/lang/VirtualMachineError")
}
