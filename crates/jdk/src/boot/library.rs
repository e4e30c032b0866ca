//! The JDK as the runtime sees it.

use grimsey_bytecode::{Bootstrapped, Constant, MemberRef, Symbol};
use grimsey_runtime::compiler::Routine;
use grimsey_runtime::{Call, Class, Handle, Implementation, Library, Method, Result, Thread, Value};

use super::state;
use crate::bind::{Jdk, Seam, jdk, nothing};
use crate::lang::natives::{
    class_loader, management, math, memory, module, object, security, signal, stack_trace, system, thread,
    unsafe_access,
};
use crate::lang::{invoke, loading, process, reflect};
use crate::routines;

impl Library for Jdk {
    fn define_boot_class(&self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        t.scope(|t| loading::define_boot_class(t, name))
    }

    fn implement(&self, method: &'static Method) -> Option<Implementation> {
        let own = || {
            let (class, name) = (str::from_utf8(method.class.name).ok()?, str::from_utf8(method.name).ok()?);
            if !method.is_native() {
                return replace(class, name, method);
            }
            implement(class, name, method)
                .or_else(|| reflect::implement(class, name, method))
                .or_else(|| invoke::implement(class, name, method))
        };
        let own = if method.class.loader.is_boot() { own() } else { self.config.application.implement(method) };
        own.or_else(|| method.is_native().then(|| self.config.native_interface.implement(method)))
    }

    fn source_names(&self) -> Option<&dyn grimsey_runtime::SourceNames> {
        self.config.application.source_names()
    }

    fn routines(&self) -> Vec<Routine> {
        routines::all()
    }

    fn give_back_memory(&self) {
        self.config.host.give_back_memory();
    }

    fn out_of_memory(&self, t: &mut Thread, message: &str) {
        self.config.host.out_of_memory(t, message);
    }

    fn rename_types(&self, caller: &'static Class, symbols: &mut [Symbol<'static>]) {
        self.config.application.rename_types(caller, symbols);
    }

    fn rename(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        symbol: &Symbol<'static>,
    ) -> Result<Option<Symbol<'static>>> {
        self.config.application.rename(t, caller, symbol)
    }

    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()> {
        self.config.application.explain(t, caller, symbol, error)
    }

    fn link_call_site(
        &self,
        t: &mut Thread,
        caller: &'static Method,
        pc: u32,
        site: &Bootstrapped<'static>,
    ) -> Result<Call> {
        invoke::link_call_site(t, caller, pc, site)
    }

    fn link_polymorphic(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        declared: &'static Method,
        member: &MemberRef<'static>,
    ) -> Result<Call> {
        invoke::link_polymorphic(t, caller, declared, member)
    }

    fn make_constant(&self, t: &mut Thread, caller: &'static Class, constant: &Constant<'static>) -> Result<Value> {
        invoke::make_constant(t, caller, constant)
    }
}

/// The Rust code for a native method of a boot class. Without one, it is linked through JNI.
fn implement(class: &str, name: &str, method: &'static Method) -> Option<Implementation> {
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
        "java/lang/Module" if name == "defineModule0" => {
            Some(native!(|t, module: Handle, _: bool, version: Handle, _: Handle, packages: Handle| {
                let packages = module::take_definition(t, module, version, packages);
                state::note_module(t, module, &packages);
                module::define(t, module, &packages)?
            }))
        }
        "jdk/internal/misc/CDS" if name == "initializeFromArchive" => Some(native!(|t, class: Handle| {
            let class = class.as_class(t)?;
            state::initialize_class(t, class)?
        })),
        "jdk/internal/misc/CDS" if name == "defineArchivedModules" => Some(native!(|t| state::define_modules(t)?)),
        "java/lang/Module" | "jdk/internal/loader/BootLoader" => module::implement(name),
        "java/lang/Thread" => thread::implement(name),
        "java/lang/Throwable" | "java/lang/StackTraceElement" | "java/lang/NullPointerException" => {
            stack_trace::implement(name)
        }
        "java/lang/SecurityManager" | "java/security/AccessController" => security::implement(name),
        "jdk/internal/misc/Signal" => signal::implement(name),
        "jdk/internal/misc/Unsafe" => unsafe_access::implement(name, method).or_else(|| memory::implement(name)),
        "java/util/zip/CRC32" | "java/util/zip/Adler32" => routines::implement_checksum(class, name),
        "jdk/internal/vm/vector/VectorSupport" => object::implement_vector(name),
        _ if class.starts_with("sun/management/") => Some(management::implement(name)),
        _ => system::implement(class, name),
    }
}

/// The Rust code that takes the place of a boot class's bytecode, in the few cases that have any.
fn replace(class: &str, name: &str, method: &'static Method) -> Option<Implementation> {
    let seam = match (class, name) {
        ("jdk/internal/loader/BuiltinClassLoader", "findClassOnClassPathOrNull") => Seam::FindClass,
        ("jdk/internal/loader/BuiltinClassLoader", "findLoadedModule") if method.argument_kinds().count() == 2 => {
            Seam::FindModule
        }
        ("jdk/internal/loader/URLClassPath$JarLoader", "getJarFile") if method.argument_kinds().count() == 2 => {
            Seam::OpenJar
        }
        ("jdk/internal/loader/Resource", "getByteBuffer") => Seam::ResourceBuffer,
        ("jdk/internal/loader/Resource", "getBytes") => Seam::ResourceBytes,
        ("java/lang/ClassLoader", "loadLibrary")
            if method.descriptor.starts_with(b"(Ljava/lang/Class;Ljava/lang/String;)") =>
        {
            Seam::LoadLibrary
        }
        ("java/lang/Throwable", "printStackTrace") if method.descriptor.ends_with(b"$PrintStreamOrWriter;)V") => {
            Seam::PrintStackTrace
        }
        ("java/lang/Throwable", "toString") => Seam::DescribeThrowable,
        ("java/lang/StackTraceElement", "toString") => Seam::DescribeFrame,
        ("sun/reflect/generics/factory/CoreReflectionFactory", "makeNamedType") => Seam::FindNamedType,
        ("javax/crypto/Cipher", "tokenizeTransformation") => Seam::ParseCipherName,
        ("java/lang/Module", "isStaticallyExportedOrOpen") => Seam::IsExported,
        // It would load `libjimage`, and with that the C++ library, for a method that is ours.
        ("jdk/internal/jimage/NativeImageBuffer", "<clinit>") => return Some(nothing()),
        ("java/lang/ProcessHandleImpl$Info", "info") => return Some(process::describer()),
        ("java/lang/Runtime", "exit" | "halt") => return process::exit_refusal(),
        ("java/lang/Object", "<init>") => return Some(object::constructor()),
        ("java/lang/Math", _) => return math::replace(name, method),
        ("java/security/AccessController", "executePrivileged") => return Some(security::execute_privileged()),
        _ => return routines::replace_in_cipher(class, name, method),
    };
    jdk().config.application.replace(seam)
}
