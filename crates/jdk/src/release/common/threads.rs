//! Threads, their groups, and what they wait for.

use grimsey_runtime::{Handle, KnownField, KnownMethod};

pub static NEW_SYSTEM_GROUP: KnownMethod = KnownMethod::new("java/lang/ThreadGroup", "<init>", "()V");
pub static GROUP_PARENT: KnownField<Handle> = KnownField::new("java/lang/ThreadGroup", "parent");
pub static GROUP_NAME: KnownField<Handle> = KnownField::new("java/lang/ThreadGroup", "name");
pub static GROUP_MAX_PRIORITY: KnownField<i32> = KnownField::new("java/lang/ThreadGroup", "maxPriority");
pub static GROUP_DAEMON: KnownField<u8> = KnownField::new("java/lang/ThreadGroup", "daemon");
pub static GROUP_CHILDREN: KnownField<Handle> = KnownField::new("java/lang/ThreadGroup", "groups");

pub static THREAD_PARK_BLOCKER: KnownField<Handle> = KnownField::new("java/lang/Thread", "parkBlocker");
/// The address of the thread's state while it is alive.
pub static THREAD_STATE: KnownField<u64> = KnownField::new("java/lang/Thread", "eetop");
pub static THREAD_ID: KnownField<i64> = KnownField::new("java/lang/Thread", "tid");
pub static DISPATCH_UNCAUGHT: KnownMethod =
    KnownMethod::new("java/lang/Thread", "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
pub static EXIT_THREAD: KnownMethod = KnownMethod::new("java/lang/Thread", "exit", "()V");
pub static THREAD_CONTEXT_LOADER: KnownField<Handle> = KnownField::new("java/lang/Thread", "contextClassLoader");

pub static SYNCHRONIZER_OWNER: KnownField<Handle> =
    KnownField::new("java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread");
