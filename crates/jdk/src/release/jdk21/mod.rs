//! JDK 21, and what later releases keep of it.

#[macro_use]
mod foreign_methods;
#[macro_use]
mod library;
#[macro_use]
mod methods;
#[macro_use]
pub mod virtual_threads;

pub mod accessors;
pub(super) mod byte_array;
pub(super) mod exports;
pub mod foreign;
pub mod management;

use grimsey_runtime::{Handle, KnownField, KnownMethod, Result, Thread, ThreadField, Value};

use super::common::boot::{CORE_CLASSES, EARLY_ERRORS, PHASE_1, PHASE_3, REFLECTION_CLASSES, UNSAFE_CONSTANTS};
use super::common::invoke::NATIVES;
use super::{Bootstrap, InstanceMain, Launcher, Release, StackWalks, Step, Threads, common, jdk17};

/// The superclass of all virtual threads.
pub const VIRTUAL_THREAD: &str = "java/lang/BaseVirtualThread";
const HOLDER: &str = "java/lang/Thread$FieldHolder";
const MAX_PRIORITY: i32 = 10;

pub static RELEASE: Release = Release {
    number: "21",
    class_version: 65,
    jni_version: 0x15_0000,
    unimplemented_exports: &[jdk17::exports::UNIMPLEMENTED, exports::UNIMPLEMENTED],
    unlinked: &[jdk17::exports::UNLINKED, exports::UNLINKED],
    launcher: Launcher {
        of_source: jdk17::SOURCE_LAUNCHER,
        instance_main: InstanceMain::Preview,
        enable_native_access: None,
    },
    boot: &BOOT,
    archive: common::boot::archive(),
    threads: threads(),
    loaders: jdk17::loaders(),
    continuations: Some(&virtual_threads::CONTINUATIONS),
    describes_missing_fields: true,
    has_access_control: true,
    class_fields: None,
    accessor_superclass: Some(jdk17::ACCESSOR_SUPERCLASS),
    accessor_loader: Some(jdk17::ACCESSOR_LOADER),
    special_fields: foreign::SPECIAL_FIELDS,
    overridden: accessors::OVERRIDDEN,
    substituted: &[(byte_array::CLASS, byte_array::substitute)],
    stack_walks: StackWalks::ByMemberName(&jdk17::MEMBER_FRAMES),
    link_call_site,
    link_constant,
    new_direct_buffer,
};

/// In the order that the JDK's own initialisers expect.
pub(super) static BOOT: [Step; 12] = [
    CORE_CLASSES,
    Step::CreateMainThread,
    Step::Initialize(&["java/lang/Module"]),
    UNSAFE_CONSTANTS,
    Step::DefinePrivilegedCalls,
    REFLECTION_CLASSES,
    Step::Call(&PHASE_1),
    EARLY_ERRORS,
    // All that this does is tell reflection that it may use method handles.
    Step::Initialize(&[NATIVES]),
    Step::FinishCore,
    Step::StartModules(common::boot::start_modules),
    Step::Call(&PHASE_3),
];

pub(super) const fn threads() -> Threads {
    Threads {
        status: held(KnownField::new(HOLDER, "threadStatus")),
        priority: held(KnownField::new(HOLDER, "priority")),
        daemon: held(KnownField::new(HOLDER, "daemon")),
        stack_size: held(KnownField::new(HOLDER, "stackSize")),
        group: held(KnownField::new(HOLDER, "group")),
        stillborn: None,
        new_main_group,
        add_to_group: None,
        weak_subgroups: Some(KnownField::new("java/lang/ThreadGroup", "weaks")),
    }
}

const fn held<T>(field: KnownField<T>) -> ThreadField<T> {
    ThreadField { field, holder: Some(KnownField::new("java/lang/Thread", "holder")) }
}

fn new_main_group(t: &mut Thread, system_group: Handle, name: Handle) -> Result<Handle> {
    static NEW: KnownMethod =
        KnownMethod::new("java/lang/ThreadGroup", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V");
    let is_daemon = false;
    NEW.construct(t, &[system_group.into(), name.into(), MAX_PRIORITY.into(), is_daemon.into()])
}

fn arguments_of(Bootstrap { caller, method, name, site_type, arguments, .. }: Bootstrap) -> [Value; 5] {
    [caller.into(), method, name.into(), site_type.into(), arguments.into()]
}

pub(super) fn link_call_site(t: &mut Thread, site: Bootstrap, appendix: Handle) -> Result<Value> {
    static LINK: KnownMethod = KnownMethod::new(
        "java/lang/invoke/MethodHandleNatives",
        "linkCallSite",
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
         [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
    );
    LINK.call(t, &[&arguments_of(site)[..], &[appendix.into()]].concat())
}

pub(super) fn link_constant(t: &mut Thread, site: Bootstrap) -> Result<Value> {
    static LINK: KnownMethod = KnownMethod::new(
        "java/lang/invoke/MethodHandleNatives",
        "linkDynamicConstant",
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)\
         Ljava/lang/Object;",
    );
    LINK.call(t, &arguments_of(site))
}

pub(super) fn new_direct_buffer(t: &mut Thread, address: i64, capacity: i64) -> Result<Handle> {
    static NEW: KnownMethod = KnownMethod::new("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
    NEW.construct(t, &[address.into(), capacity.into()])
}
