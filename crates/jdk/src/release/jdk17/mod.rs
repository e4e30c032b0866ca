//! JDK 17, and what later releases keep of it.

#[macro_use]
mod methods;

pub mod access_control;
pub(super) mod exports;
pub mod management;
pub mod privileged;

use grimsey_runtime::{Handle, KnownField, KnownMethod, Method, Result, SpecialFields, Thread, ThreadField, Value};

use super::common::boot::{CORE_CLASSES, EARLY_ERRORS, PHASE_1, PHASE_3, REFLECTION_CLASSES, UNSAFE_CONSTANTS};
use super::common::invoke::NATIVES;
use super::{Bootstrap, InstanceMain, Launcher, Loaders, Release, StackWalks, Step, Threads, common};

pub(super) const SOURCE_LAUNCHER: &str = "com.sun.tools.javac.launcher.Main";
pub(super) const ACCESSOR_SUPERCLASS: &str = "jdk/internal/reflect/MagicAccessorImpl";
pub(super) const ACCESSOR_LOADER: &str = "jdk/internal/reflect/DelegatingClassLoader";
pub(super) static MEMBER_FRAMES: KnownField<Handle> = KnownField::new("java/lang/StackFrameInfo", "memberName");

/// How the symbols of `StrictMath`'s native methods start.
pub const STRICT_MATH_SYMBOL: &str = "Java_java_lang_StrictMath_";

pub static RELEASE: Release = Release {
    number: "17",
    class_version: 61,
    jni_version: 0xa_0000,
    unimplemented_exports: &[exports::UNIMPLEMENTED],
    unlinked: &[exports::UNLINKED],
    launcher: Launcher { of_source: SOURCE_LAUNCHER, instance_main: InstanceMain::Refused, enable_native_access: None },
    boot: &BOOT,
    archive: common::boot::archive(),
    threads: Threads {
        status: in_thread("threadStatus"),
        priority: in_thread("priority"),
        daemon: in_thread("daemon"),
        stack_size: in_thread("stackSize"),
        group: in_thread("group"),
        stillborn: Some(KnownField::new("java/lang/Thread", "stillborn")),
        new_main_group,
        add_to_group: Some(KnownMethod::new("java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V")),
        weak_subgroups: None,
    },
    loaders: loaders(),
    continuations: None,
    describes_missing_fields: false,
    has_access_control: true,
    class_fields: None,
    accessor_superclass: Some(ACCESSOR_SUPERCLASS),
    accessor_loader: Some(ACCESSOR_LOADER),
    special_fields: SpecialFields {
        liveness: &[(b"jdk/internal/foreign/SharedScope", b"state")],
        never_null: &[],
        differing: &[(b"jdk/internal/foreign/NativeMemorySegmentImpl", b"min")],
    },
    overridden: &[],
    substituted: &[],
    stack_walks: StackWalks::ByMemberName(&MEMBER_FRAMES),
    link_call_site,
    link_constant,
    new_direct_buffer,
};

/// In the order that the JDK's own initialisers expect.
static BOOT: [Step; 11] = [
    CORE_CLASSES,
    Step::CreateMainThread,
    Step::Initialize(&["java/lang/Module"]),
    UNSAFE_CONSTANTS,
    Step::DefinePrivilegedCalls,
    REFLECTION_CLASSES,
    Step::Call(&PHASE_1),
    EARLY_ERRORS,
    Step::FinishCore,
    Step::StartModules(common::boot::start_modules),
    Step::Call(&PHASE_3),
];

pub(super) const fn loaders() -> Loaders {
    Loaders { find_native, find_resource, jar_resource: common::loaders::JAR_RESOURCE }
}

const fn in_thread<T>(name: &'static str) -> ThreadField<T> {
    ThreadField { field: KnownField::new("java/lang/Thread", name), holder: None }
}

fn new_main_group(t: &mut Thread, system_group: Handle, name: Handle) -> Result<Handle> {
    static NEW: KnownMethod = KnownMethod::new(
        "java/lang/ThreadGroup",
        "<init>",
        "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
    );
    NEW.construct(t, &[Handle::NULL.into(), system_group.into(), name.into()])
}

fn find_native(t: &mut Thread, method: &Method, symbol: Handle) -> Result<i64> {
    static FIND: KnownMethod =
        KnownMethod::new("java/lang/ClassLoader", "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");
    Ok(FIND.call(t, &[method.class.loader.handle().into(), symbol.into()])?.long())
}

fn find_resource(t: &mut Thread, path: Handle, name: Handle) -> Result<Handle> {
    static FIND: KnownMethod = KnownMethod::new(
        "jdk/internal/loader/URLClassPath",
        "getResource",
        "(Ljava/lang/String;Z)Ljdk/internal/loader/Resource;",
    );
    Ok(FIND.call(t, &[path.into(), name.into(), false.into()])?.handle())
}

fn arguments_of(Bootstrap { caller, index, method, name, site_type, arguments }: Bootstrap) -> [Value; 6] {
    [caller.into(), index.into(), method, name.into(), site_type.into(), arguments.into()]
}

fn link_call_site(t: &mut Thread, site: Bootstrap, appendix: Handle) -> Result<Value> {
    static LINK: KnownMethod = KnownMethod::new(
        NATIVES,
        "linkCallSite",
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
         [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
    );
    LINK.call(t, &[&arguments_of(site)[..], &[appendix.into()]].concat())
}

fn link_constant(t: &mut Thread, site: Bootstrap) -> Result<Value> {
    static LINK: KnownMethod = KnownMethod::new(
        NATIVES,
        "linkDynamicConstant",
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)\
         Ljava/lang/Object;",
    );
    LINK.call(t, &arguments_of(site))
}

fn new_direct_buffer(t: &mut Thread, address: i64, capacity: i64) -> Result<Handle> {
    static NEW: KnownMethod = KnownMethod::new("java/nio/DirectByteBuffer", "<init>", "(JI)V");
    NEW.construct(t, &[address.into(), (capacity as i32).into()])
}
