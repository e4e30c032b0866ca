//! JDK 17.

#[macro_use]
mod methods;

pub mod access_control;
mod exports;

use grimsey_runtime::{Handle, KnownField, KnownMethod, Method, Result, Thread, ThreadField, Value, errors};

use super::common::invoke::NATIVES;
use super::{Archive, Bootstrap, JarResource, Loaders, Release, Step, Threads};

/// How the symbols of `StrictMath`'s native methods start.
pub const STRICT_MATH_SYMBOL: &str = "Java_java_lang_StrictMath_";

pub static RELEASE: Release = Release {
    number: "17",
    class_version: 61,
    jni_versions: &[0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 0x9_0000, 0xa_0000],
    unimplemented_exports: exports::UNIMPLEMENTED,
    unlinked: exports::UNLINKED,
    source_launcher: "com.sun.tools.javac.launcher.Main",
    boot: &BOOT,
    archive: Archive {
        roots: &[
            ("java/util/ImmutableCollections", "archivedObjects"),
            ("java/lang/Module$ArchivedData", "archivedData"),
            ("java/lang/module/Configuration", "EMPTY_CONFIGURATION"),
            ("java/lang/ModuleLayer", "EMPTY_LAYER"),
            ("jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"),
            ("jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"),
        ],
        prepare: KnownMethod::new("java/lang/Module$ArchivedData", "archive", "()V"),
        collections: "java/util/ImmutableCollections",
        left_out_of_loaders: &[b"ucp", b"classLoaderValueMap"],
        graph_package: b"jdk/internal/module/",
    },
    threads: Threads {
        status: in_thread("threadStatus"),
        priority: in_thread("priority"),
        daemon: in_thread("daemon"),
        stack_size: in_thread("stackSize"),
        group: in_thread("group"),
        stillborn: Some(KnownField::new("java/lang/Thread", "stillborn")),
        new_main_group,
        add_to_group: Some(KnownMethod::new("java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V")),
    },
    loaders: Loaders {
        find_native,
        find_resource,
        siblings: KnownField::new("jdk/internal/loader/URLClassPath$JarLoader", "lmap"),
        jar_resource: JarResource {
            class: b"jdk/internal/loader/URLClassPath$JarLoader$",
            open_stream: &["cis"],
            entry_name: &["val$entry", "name"],
            jar: &["this$0", "jar"],
            may_be_signed: "verify",
            verifier: &["jv"],
            is_closed: "closeRequested",
            last_position: "lastEntryPos",
            source: &["res", "zsrc"],
            directory: &["cen"],
            first_header: "locpos",
            descriptor: (&["zfile", "fd"], "fd"),
        },
    },
    accessor_superclass: Some("jdk/internal/reflect/MagicAccessorImpl"),
    accessor_loader: Some("jdk/internal/reflect/DelegatingClassLoader"),
    frame_member: KnownField::new("java/lang/StackFrameInfo", "memberName"),
    link_call_site,
    link_constant,
    new_direct_buffer,
};

/// In the order that the JDK's own initialisers expect.
static BOOT: [Step; 10] = [
    Step::Initialize(&["java/lang/String", "java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"]),
    Step::CreateMainThread,
    Step::Initialize(&["java/lang/Module"]),
    Step::SetConstants("jdk/internal/misc/UnsafeConstants", unsafe_constant),
    Step::Initialize(&["java/lang/reflect/Method", "java/lang/ref/Finalizer"]),
    Step::Call(&PHASE_1),
    // These are thrown by instructions that may run with little stack left.
    Step::Initialize(&[
        errors::NULL_POINTER,
        errors::CLASS_CAST,
        errors::ARRAY_STORE,
        errors::ARITHMETIC,
        errors::ILLEGAL_MONITOR_STATE,
    ]),
    Step::FinishCore,
    Step::StartModules(start_modules),
    Step::Call(&PHASE_3),
];

static PHASE_1: KnownMethod = KnownMethod::new("java/lang/System", "initPhase1", "()V");
static PHASE_2: KnownMethod = KnownMethod::new("java/lang/System", "initPhase2", "(ZZ)I");
static PHASE_3: KnownMethod = KnownMethod::new("java/lang/System", "initPhase3", "()V");

fn start_modules(t: &mut Thread) -> Result<bool> {
    let (on_stderr, with_trace) = (true, false);
    Ok(PHASE_2.call(t, &[on_stderr.into(), with_trace.into()])?.int() == 0)
}

fn unsafe_constant(field: &[u8]) -> u64 {
    match field {
        b"ADDRESS_SIZE0" => size_of::<usize>() as u64,
        b"PAGE_SIZE" => grimsey_os::page_size() as u64,
        b"UNALIGNED_ACCESS" => 1,
        _ => 0,
    }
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
