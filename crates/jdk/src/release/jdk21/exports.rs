//! What JDK 21's `libjvm.so` provides beyond 17's, and ours does not.

pub const UNIMPLEMENTED: &str = "\
    JVM_CurrentCarrierThread JVM_EnsureMaterializedForStackWalk_func JVM_FindScopedValueBindings \
    JVM_GetClassFileVersion JVM_GetNextThreadIdOffset JVM_GetStackTrace JVM_IsContinuationsSupported \
    JVM_IsFinalizationEnabled JVM_IsPreviewEnabled JVM_LoadZipLibrary JVM_RegisterContinuationMethods \
    JVM_ReportFinalizationComplete JVM_ScopedValueCache JVM_SetCurrentThread JVM_SetScopedValueCache \
    JVM_SetStackWalkContinuation JVM_VirtualThreadEnd JVM_VirtualThreadHideFrames JVM_VirtualThreadMount \
    JVM_VirtualThreadStart JVM_VirtualThreadUnmount";

pub const UNLINKED: &[&str] = &[];
