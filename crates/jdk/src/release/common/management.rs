//! `java.lang.management`.

use grimsey_runtime::{Handle, KnownClass, KnownField, KnownMethod};

/// The static fields of [`MANAGEMENT`] that say what the VM can do.
pub const SUPPORTED: [&[u8]; 4] = [
    b"currentThreadCpuTimeSupport",
    b"otherThreadCpuTimeSupport",
    b"objectMonitorUsageSupport",
    b"synchronizerUsageSupport",
];

pub static MANAGEMENT: KnownClass = KnownClass::new("sun/management/VMManagementImpl");

pub static MANAGER_NAME: KnownField<Handle> = KnownField::new("sun/management/MemoryManagerImpl", "name");

pub static NEW_COLLECTOR: KnownMethod =
    KnownMethod::new("sun/management/GarbageCollectorImpl", "<init>", "(Ljava/lang/String;)V");

pub static NEW_THREAD_INFO: KnownMethod = KnownMethod::new(
    "java/lang/management/ThreadInfo",
    "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
     [Ljava/lang/Object;[I[Ljava/lang/Object;)V",
);
