//! What JDK 25's `libjvm.so` provides beyond 21's, and ours does not.

pub const UNIMPLEMENTED: &str = "\
    JVM_CreateThreadSnapshot JVM_ExpandStackFrameInfo JVM_GetCDSConfigStatus JVM_NeedsClassInitBarrierForCDS \
    JVM_SleepNanos JVM_TakeVirtualThreadListToUnblock JVM_VirtualThreadDisableSuspend JVM_VirtualThreadPinnedEvent";

pub const UNLINKED: &[&str] = &[];
