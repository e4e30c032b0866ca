//! What the JDK asks of the crates that are built on it.

use std::any::Any;
use std::ffi::{OsString, c_void};
use std::path::Path;

use grimsey_bytecode::{ClassDef, Symbol};
use grimsey_profile::Frame;
use grimsey_runtime::{Class, Handle, Implementation, Loader, Method, Name, Result, SourceNames, Thread};

use super::signature::{ANY_REFERENCE, Signature};

/// The process that the VM runs in.
pub trait Host: Send + Sync {
    /// Does what is due at the end of a run, such as writing statistics.
    fn finish(&self);

    /// Finishes, and ends the process. The calling thread must not be running Java.
    fn exit(&self, status: i32) -> !;

    /// The VM is about to throw for lack of heap or of room for classes. It must not allocate.
    fn out_of_memory(&self, t: &mut Thread, message: &str);

    /// Much native metadata has just been freed. The world is stopped.
    fn give_back_memory(&self);

    /// The command and the arguments that `ProcessHandle` is to show for a process, if not those that the kernel has.
    fn command_line(&self, pid: i64) -> Option<Vec<OsString>>;
}

/// Calling into native libraries.
pub trait NativeInterface: Send + Sync {
    /// Stands for a native method whose code is in a library.
    fn implement(&self, method: &'static Method) -> Implementation;

    /// The handle of a library, which stays open, or the dynamic loader's reason.
    fn open_library(&self, path: &Path) -> std::result::Result<*mut c_void, String>;

    fn find_in_libjava(&self, symbol: &str) -> Option<usize>;
}

/// Native agents, and through the JDK's own also Java agents and debuggers.
pub trait Tools: Send + Sync {
    /// For JNI's `GetEnv`: the address of a JVMTI environment, for a version number that is not JNI's.
    fn environment(&self, version: i32) -> Option<usize>;

    /// Starts an agent in the running VM, and gives what its `Agent_OnAttach` has returned. The thread has a `Thread` object.
    fn load_agent(
        &self,
        t: &mut Thread,
        library: &str,
        is_path: bool,
        options: &str,
    ) -> std::result::Result<i32, String>;

    /// Whether an agent wants to see class files before they are defined.
    fn is_transforming(&self) -> bool;

    /// Shows them a class file. `None` if they leave it as it is.
    fn transform(&self, t: &mut Thread, file: ClassFile) -> Option<Transformed>;

    /// What agents may have put before the names of native methods, the last one's first.
    fn native_prefixes(&self) -> Vec<Vec<u8>>;
}

#[derive(Clone, Copy)]
pub struct ClassFile<'a> {
    pub name: Option<&'a [u8]>,
    pub bytes: &'a [u8],
    pub loader: &'static Loader,
    /// The `ProtectionDomain`, or null.
    pub domain: Handle,
}

pub struct Transformed {
    pub bytes: Vec<u8>,
    /// What a retransformation starts from, if not from `bytes`.
    pub base: Option<Vec<u8>>,
}

/// The code on the class path: how it is loaded, what is supplied to it, and what a shrinker has renamed in it.
pub trait Application: Any + Send + Sync {
    /// The value of `java.class.path`.
    fn class_path_property(&self) -> OsString;

    /// Whether it has DEX code, or is supplied with Android's classes.
    fn is_android(&self) -> bool;

    fn has_android_classes(&self) -> bool;

    /// What takes the place of the JDK's method at a seam, if anything has to.
    fn replace(&'static self, seam: Seam) -> Option<Implementation>;

    /// The Rust code for a native method of a class that is not the boot loader's.
    fn implement(&self, method: &'static Method) -> Option<Implementation>;

    /// May wrap or replace any method, at its first call. `own` is the Rust code that it has, if any.
    fn intercept(&'static self, method: &'static Method, own: Option<Implementation>) -> Option<Implementation>;

    fn source_names(&self) -> Option<&dyn SourceNames>;

    /// A line for each frame, with its original names. `None` if they are the same.
    fn retrace(&self, frames: &[Frame]) -> Option<Vec<String>>;

    /// May rename the supertypes and the members of a class that is about to be defined.
    fn rename_definition(&self, t: &mut Thread, loader: &'static Loader, def: &mut ClassDef<'static>);

    /// The class that `user` means by a name in one of its attributes.
    fn rename_class(&self, user: &Class, name: Name) -> Name;

    /// As [`Library::rename_types`](grimsey_runtime::Library::rename_types).
    fn rename_types(&self, caller: &Class, symbols: &mut [Symbol<'static>]);

    /// As [`Library::rename`](grimsey_runtime::Library::rename).
    fn rename(&self, t: &mut Thread, caller: &Class, symbol: &Symbol<'static>) -> Result<Option<Symbol<'static>>>;

    /// As [`Library::explain`](grimsey_runtime::Library::explain).
    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()>;
}

/// A method of the JDK that the [`Application`] may take over, by what it does. Each shows the method's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seam {
    /// `(loader, name)`: a built-in loader looks for a class on its class path.
    FindClass,
    /// `(loader, name)`: a built-in loader looks for the module that has a class's package.
    FindModule,
    /// `(module, package, other, is_open)`: a module says what it exports or opens to another.
    IsExported,
    /// `(jar_loader, url)`: a class path opens one of its JARs.
    OpenJar,
    /// `(resource)`: a loader asks for a class file as a buffer.
    ResourceBuffer,
    /// `(resource)`: a loader asks for a class file as an array.
    ResourceBytes,
    /// `(caller, name)`: a native library is loaded by its name.
    LoadLibrary,
    /// `(transformation)`: the name of a cipher is taken apart.
    ParseCipherName,
    /// `(factory, name)`: reflection finds a class that a signature or an annotation names.
    FindNamedType,
    /// `(throwable, output)`: a stack trace is printed.
    PrintStackTrace,
    /// `(throwable)`: its `toString`.
    DescribeThrowable,
    /// `(element)`: a stack trace element's `toString`.
    DescribeFrame,
}

impl Seam {
    pub(super) const fn signature(self) -> Signature {
        const OBJECT: &str = ANY_REFERENCE;
        const STRING: &str = "Ljava/lang/String;";
        let (parameters, result): (&[&str], &str) = match self {
            Seam::FindClass | Seam::FindModule | Seam::FindNamedType | Seam::LoadLibrary => (&[OBJECT, STRING], OBJECT),
            Seam::IsExported => (&[OBJECT, STRING, "Ljava/lang/Module;", "Z"], "Z"),
            Seam::OpenJar => (&[OBJECT, "Ljava/net/URL;"], OBJECT),
            Seam::ResourceBuffer => (&[OBJECT], OBJECT),
            Seam::ResourceBytes => (&[OBJECT], "[B"),
            Seam::ParseCipherName => (&[STRING], OBJECT),
            Seam::PrintStackTrace => (&[OBJECT, OBJECT], "V"),
            Seam::DescribeThrowable | Seam::DescribeFrame => (&[OBJECT], STRING),
        };
        Signature { parameters, result }
    }
}
