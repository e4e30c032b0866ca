//! What came to virtual threads after JDK 21: monitors that do not pin, and snapshots for thread dumps.

use grimsey_runtime::{Blocking, Continuations, Handle, KnownClass, KnownField, KnownMethod, Status};

use crate::release::jdk21::virtual_threads::{THREAD, continuations};

const SNAPSHOT_NAME: &str = "jdk/internal/vm/ThreadSnapshot";
const LOCK_NAME: &str = "jdk/internal/vm/ThreadSnapshot$ThreadLock";

pub(super) static CONTINUATIONS: Continuations = continuations(Some(Blocking {
    state: KnownField::new(THREAD, "state"),
    timeout: KnownField::new(THREAD, "timeout"),
    is_notified: KnownField::new(THREAD, "notified"),
    scheduler: KnownField::new(THREAD, "scheduler"),
    unblock: KnownMethod::new(THREAD, "unblock", "()V"),
    pool: "java/util/concurrent/ForkJoinPool",
    running: 2,
    blocking: 12,
    blocked: 13,
    waiting: [15, 17],
    waited: [16, 18],
}));

/// The list of threads that the JDK is to unblock.
pub static NEXT_TO_UNBLOCK: KnownField<Handle> = KnownField::new(THREAD, "next");
pub static IS_ON_LIST: KnownField<u8> = KnownField::new(THREAD, "onWaitingList");
pub static STATE: KnownField<i32> = KnownField::new(THREAD, "state");

pub static SNAPSHOT: KnownClass = KnownClass::new(SNAPSHOT_NAME);
pub static SNAPSHOT_THREAD_NAME: KnownField<Handle> = KnownField::new(SNAPSHOT_NAME, "name");
pub static SNAPSHOT_STATUS: KnownField<i32> = KnownField::new(SNAPSHOT_NAME, "threadStatus");
pub static SNAPSHOT_CARRIER: KnownField<Handle> = KnownField::new(SNAPSHOT_NAME, "carrierThread");
pub static SNAPSHOT_TRACE: KnownField<Handle> = KnownField::new(SNAPSHOT_NAME, "stackTrace");
pub static SNAPSHOT_LOCKS: KnownField<Handle> = KnownField::new(SNAPSHOT_NAME, "locks");
pub static SNAPSHOT_BLOCKER: KnownField<Handle> = KnownField::new(SNAPSHOT_NAME, "blockerObject");
/// A [`BlockerKind`].
pub static SNAPSHOT_BLOCKER_KIND: KnownField<i32> = KnownField::new(SNAPSHOT_NAME, "blockerTypeOrdinal");
/// Works out which parts of each element are to be printed.
pub static FORMAT_TRACE: KnownMethod = KnownMethod::new(
    "java/lang/StackTraceElement",
    "of",
    "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;",
);
pub static LOCK: KnownClass = KnownClass::new(LOCK_NAME);
pub static LOCK_DEPTH: KnownField<i32> = KnownField::new(LOCK_NAME, "depth");
pub static LOCK_OBJECT: KnownField<Handle> = KnownField::new(LOCK_NAME, "obj");

pub enum BlockerKind {
    Parked,
    WaitingToLock,
    WaitingOn,
}

/// What a virtual thread that is not mounted is doing, by its [`STATE`]. `None` if it has not started, or has ended.
pub fn unmounted_status(state: i32) -> Option<Status> {
    use Status::*;
    const SUSPENDED: i32 = 1 << 8;
    Some(match state & !SUSPENDED {
        0 | 99 => return None,
        4 => Parked,
        7 => TimedParked,
        12 | 13 => Blocked,
        16 => Waiting,
        18 => TimedWaiting,
        _ => Runnable,
    })
}

#[rustfmt::skip]
macro_rules! virtual_threads_of_25 {
    () => { rows! {
        "java/lang/VirtualThread" {
            // It is for the flight recorder.
            static "postPinnedEvent(Ljava/lang/String;)V" => returns(Void);
            static "takeVirtualThreadListToUnblock()Ljava/lang/VirtualThread;" =>
                native(virtual_threads::take_list_to_unblock);
        }
        "jdk/internal/vm/ThreadSnapshot" {
            static "create(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;" => native(thread_snapshot::create);
        }
    } };
}
