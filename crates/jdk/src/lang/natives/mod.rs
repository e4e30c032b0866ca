//! The native methods of `java.base` that belong to the VM.

mod array_copy;
mod class_loader;
pub mod management;
pub mod math;
mod memory;
pub mod module;
mod object;
mod security;
pub mod signal;
pub mod stack_trace;
pub mod system;
mod thread;
mod thread_bean;
mod unsafe_access;

use std::sync::OnceLock;

use grimsey_runtime::{Implementation, Method, Result, Thread, Value, errors};

/// The Rust code for a native method of a boot class. Without one, it is linked through JNI.
pub fn implement(class: &str, name: &str, method: &'static Method) -> Option<Implementation> {
    match class {
        "java/lang/System"
        | "java/lang/Thread"
        | "java/lang/ClassLoader"
        | "jdk/internal/misc/Unsafe"
        | "jdk/internal/perf/Perf"
        | "jdk/internal/misc/ScopedMemoryAccess"
            if name == "registerNatives" =>
        {
            Some(nothing())
        }
        "java/lang/Object"
        | "java/lang/String"
        | "java/lang/StringUTF16"
        | "java/lang/Float"
        | "java/lang/Double"
        | "java/lang/StrictMath" => object::implement(name),
        "java/lang/ref/Reference" | "java/lang/ref/PhantomReference" => object::implement_reference(name),
        "java/lang/Class" | "java/lang/ClassLoader" => class_loader::implement(name),
        "java/lang/Module" | "jdk/internal/loader/BootLoader" => module::implement(name),
        "java/lang/Thread" => thread::implement(name),
        "java/lang/Throwable" | "java/lang/StackTraceElement" | "java/lang/NullPointerException" => {
            stack_trace::implement(name)
        }
        "java/lang/SecurityManager" | "java/security/AccessController" => security::implement(name),
        "jdk/internal/misc/Signal" => signal::implement(name),
        "jdk/internal/misc/Unsafe" => unsafe_access::implement(name, method).or_else(|| memory::implement(name)),
        "java/util/zip/CRC32" | "java/util/zip/Adler32" => crate::routines::implement_checksum(class, name),
        "jdk/internal/vm/vector/VectorSupport" => object::implement_vector(name),
        _ if class.starts_with("sun/management/") => Some(management::implement(name)),
        _ => system::implement(class, name),
    }
}

/// The Rust code that takes the place of a boot class's bytecode, in the few cases that have any.
pub fn replace(class: &str, name: &str, method: &'static Method) -> Option<Implementation> {
    match (class, name) {
        ("jdk/internal/loader/BuiltinClassLoader", "findClassOnClassPathOrNull") => crate::class_finder::replacement(),
        ("jdk/internal/loader/BuiltinClassLoader", "findLoadedModule") if method.argument_kinds().count() == 2 => {
            crate::dex_path::module_finder()
        }
        ("jdk/internal/loader/URLClassPath$JarLoader", "getJarFile") if method.argument_kinds().count() == 2 => {
            crate::class_finder::jar_opener()
        }
        ("jdk/internal/loader/Resource", _) => crate::jar_entries::replace(name),
        // It would load `libjimage`, and with that the C++ library, for a method that is ours.
        ("jdk/internal/jimage/NativeImageBuffer", "<clinit>") => Some(nothing()),
        ("java/lang/ClassLoader", "loadLibrary") => crate::android::library_loader(method),
        ("java/lang/ProcessHandleImpl$Info", "info") => Some(crate::stand_in::describer()),
        ("java/lang/Runtime", "exit" | "halt") => crate::host::exit_refusal(),
        ("java/lang/Throwable" | "java/lang/StackTraceElement", _) => {
            crate::mapping::traces::replace(class, name, method)
        }
        ("sun/reflect/generics/factory/CoreReflectionFactory", "makeNamedType") => {
            crate::mapping::references::type_finder()
        }
        ("javax/crypto/Cipher", "tokenizeTransformation") => crate::android::padding_synonym(),
        ("java/lang/Object", "<init>") => Some(object::constructor()),
        _ if class.starts_with("com/sun/crypto/provider/") => crate::routines::replace_in_cipher(class, name, method),
        ("java/lang/Math", _) => math::replace(name, method),
        ("java/lang/Module", "isStaticallyExportedOrOpen") => crate::dex_path::opener(),
        ("java/security/AccessController", "executePrivileged") => Some(security::execute_privileged()),
        _ => None,
    }
}

/// Rust code that gets the method's own bytecode, to call or not, and all its arguments.
pub fn around(
    work: impl Fn(&mut Thread, &'static Method, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Implementation {
    let bytecode = OnceLock::new();
    Implementation::Native(Box::new(move |t, method, arguments| {
        let arguments = arguments.all(t, method);
        let original = bytecode.get().copied().map_or_else(|| method.original(t), Ok)?;
        work(t, bytecode.get_or_init(|| original), &arguments)
    }))
}

fn nothing() -> Implementation {
    Implementation::Native(Box::new(|_, _, _| Ok(().into())))
}

/// Throws an exception that names the method.
pub fn unsupported() -> Implementation {
    Implementation::Native(Box::new(|t, method, _| {
        Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("grimsey does not implement {}", method.describe())))
    }))
}
