//! Every name of a class, field or method of the JDK that is not part of the public Java SE API.
//!
//! [`common`] has those that are alike in JDK 17, 21 and 25, and each release has a folder with the rest: its
//! [`Release`], and its rows of the table of methods. The few names that the runtime needs, and that are alike too, are
//! in its `known` and `compiler/special.rs`. `tests/names.rs` checks all of this, and lists five further exceptions.
//!
//! A row also names the Rust functions that stand for its method, and those belong to later layers. So each list of
//! rows is a macro, which only `boot::tables` expands. Ids in place of the functions would need a second list of every
//! native method, and would hide from the row's check the types that it is there to compare.

#[macro_use]
pub mod common;
#[macro_use]
pub(crate) mod jdk17;
#[macro_use]
pub(crate) mod jdk21;
#[macro_use]
pub(crate) mod jdk25;

use grimsey_bytecode::ClassDef;
use grimsey_runtime::{
    Class, ClassFields, Continuations, Handle, KnownField, KnownMethod, Method, Result, SpecialFields, Thread,
    ThreadField, Value,
};

use crate::bind::{JdkVersion, jdk};

/// The release of this process's JDK.
#[inline]
pub fn release() -> &'static Release {
    Release::of(jdk().version)
}

/// What differs between releases. Where a method's parameters differ, there is a function that calls it.
pub struct Release {
    /// As in `java.specification.version`.
    pub number: &'static str,
    pub class_version: u16,
    /// The latest that it has.
    pub jni_version: i32,
    /// What its `libjvm.so` exports and ours has no code for, with spaces between. Most are called only by native
    /// methods that Rust code replaces.
    pub unimplemented_exports: &'static [&'static str],
    /// Prefixes of the names of native methods that have no code here and none that works in a library. Calling one
    /// throws an `UnsatisfiedLinkError` that names it, or the function of `libjvm.so` that it needs.
    pub unlinked: &'static [&'static [&'static str]],
    pub launcher: Launcher,
    pub boot: &'static [Step],
    pub archive: Archive,
    pub threads: Threads,
    pub continuations: Option<&'static Continuations>,
    pub loaders: Loaders,
    /// Whether a `NoSuchFieldError` gives the field's class and type too.
    pub describes_missing_fields: bool,
    /// Whether `AccessController` looks at the stack.
    pub has_access_control: bool,
    pub class_fields: Option<&'static ClassFields>,
    /// The superclass of the accessors that reflection generates, which may touch anything, if it generates any.
    pub accessor_superclass: Option<&'static str>,
    /// The class of those accessors' loaders.
    pub accessor_loader: Option<&'static str>,
    pub special_fields: SpecialFields,
    /// The methods, by class and name, that classes of the VM's override. They are made protected as they are loaded.
    pub overridden: &'static [(&'static str, &'static str)],
    /// Classes that the VM writes anew, each with the function that makes its file from the JDK's, if it can.
    pub substituted: &'static [(&'static str, Substitute)],
    pub stack_walks: StackWalks,
    /// Returns the invoker, and leaves its appendix in the array.
    pub link_call_site: fn(&mut Thread, Bootstrap, appendix: Handle) -> Result<Value>,
    pub link_constant: fn(&mut Thread, Bootstrap) -> Result<Value>,
    pub new_direct_buffer: fn(&mut Thread, address: i64, capacity: i64) -> Result<Handle>,
}

impl Release {
    #[inline]
    pub const fn of(version: JdkVersion) -> &'static Release {
        match version {
            JdkVersion::Jdk17 => &jdk17::RELEASE,
            JdkVersion::Jdk21 => &jdk21::RELEASE,
            JdkVersion::Jdk25 => &jdk25::RELEASE,
        }
    }
}

pub type Substitute = fn(&ClassDef) -> Option<Vec<u8>>;

pub struct Launcher {
    /// The main class, in `jdk.compiler`, that compiles the file that is its first argument, and runs it.
    pub of_source: &'static str,
    pub instance_main: InstanceMain,
    /// What `Enable-Native-Access` in a manifest calls for, where that has a meaning.
    pub enable_native_access: Option<&'static KnownMethod>,
}

/// Whether a `main` may be an instance method, lack `public`, or have no parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstanceMain {
    Refused,
    /// The one that is nearest to the main class is chosen.
    Preview,
    /// One with a parameter is chosen first.
    Allowed,
}

/// How a `StackWalker` takes frames from the VM.
pub enum StackWalks {
    /// Each frame has a `MemberName`, in this field. A batch's size is the number of its frames.
    ByMemberName(&'static KnownField<Handle>),
    /// Each has flags, and its class or a `ResolvedMethodName`. A batch's size includes the array's reserved start.
    ByResolvedMethod,
}

/// One step of starting the class library.
pub enum Step {
    Initialize(&'static [&'static str]),
    /// With the system group and the main group.
    CreateMainThread,
    /// Initialises the class, which sets placeholders, and overwrites them.
    SetConstants(&'static str, fn(field: &[u8]) -> u64),
    Call(&'static KnownMethod),
    /// Defines the class of [`jdk17::privileged`], if the release has access control.
    DefinePrivilegedCalls,
    /// Makes the errors that are thrown when nothing can be made, and ends the definition of the core classes.
    FinishCore,
    /// The function returns false if the module system has failed to start, and has said why.
    StartModules(fn(&mut Thread) -> Result<bool>),
}

/// The JDK's hooks for class data archives, through which the module system's objects are saved and restored.
pub struct Archive {
    /// The static fields that the JDK asks the VM to fill, each after those whose objects it shares.
    pub roots: &'static [(&'static str, &'static str)],
    /// Fills the roots that the JDK does not fill unasked.
    pub prepare: fn(&mut Thread) -> Result<()>,
    /// The class that has the shared empty collections, which are saved although they are constants.
    pub collections: &'static str,
    /// The fields that HotSpot clears before it saves a loader.
    pub left_out_of_loaders: &'static [&'static [u8]],
    /// The package whose code says what the modules are, and which loader has each.
    pub graph_package: &'static [u8],
}

pub struct Threads {
    pub status: ThreadField<i32>,
    pub priority: ThreadField<i32>,
    pub daemon: ThreadField<u8>,
    pub stack_size: ThreadField<i64>,
    pub group: ThreadField<Handle>,
    /// It has been stopped before its start.
    pub stillborn: Option<KnownField<u8>>,
    pub new_main_group: fn(&mut Thread, system_group: Handle, name: Handle) -> Result<Handle>,
    /// Where a group lists its threads.
    pub add_to_group: Option<KnownMethod>,
    /// A group's weak references to those of its subgroups that it does not keep alive.
    pub weak_subgroups: Option<KnownField<Handle>>,
}

pub struct Loaders {
    /// The address of a JNI function for the method, in the libraries of its class's loader; or zero.
    pub find_native: fn(&mut Thread, &Method, symbol: Handle) -> Result<i64>,
    /// Looks for a file on a `URLClassPath`, with no security check.
    pub find_resource: fn(&mut Thread, path: Handle, name: Handle) -> Result<Handle>,

    pub jar_resource: JarResource,
}

/// The ways from a `Resource` in a JAR to its bytes, as chains of fields. A reader falls back on the JDK if one is
/// missing.
pub struct JarResource {
    /// How the name of its class starts.
    pub class: &'static [u8],
    pub open_stream: &'static [&'static str],
    pub entry_name: &'static [&'static str],
    /// The `JarFile`, which has the next five.
    pub jar: &'static [&'static str],
    pub may_be_signed: &'static str,
    pub verifier: &'static [&'static str],
    pub is_closed: &'static str,
    /// Of the entry that was looked up last, in the central directory.
    pub last_position: &'static str,
    /// The open file, which has the rest.
    pub source: &'static [&'static str],
    pub directory: &'static [&'static str],
    pub first_header: &'static str,
    /// The `FileDescriptor`, and its number.
    pub descriptor: (&'static [&'static str], &'static str),
}

/// What the JDK needs to run a bootstrap method.
pub struct Bootstrap {
    pub caller: &'static Class,
    /// In the caller's constant pool.
    pub index: i32,
    pub method: Value,
    pub name: Handle,
    pub site_type: Handle,
    /// An array of the other arguments, or null.
    pub arguments: Handle,
}
