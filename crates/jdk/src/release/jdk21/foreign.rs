//! The foreign API, from JDK 21 on.

use grimsey_runtime::{Handle, KnownField, KnownMethod, SpecialFields};

const STORAGE: &str = "jdk/internal/foreign/abi/VMStorage";
const CALL_REGISTERS: &str = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";

pub static STORAGE_SORT: KnownField<u8> = KnownField::new(STORAGE, "type");
pub static STORAGE_INDEX: KnownField<u32> = KnownField::new(STORAGE, "indexOrOffset");
pub static UPCALL_ARGUMENTS: KnownField<Handle> = KnownField::new(CALL_REGISTERS, "argRegs");
pub static UPCALL_RESULTS: KnownField<Handle> = KnownField::new(CALL_REGISTERS, "retRegs");

/// In the last argument of `linkToNative`.
pub static ENTRY_POINT_STUB: KnownField<u64> =
    KnownField::new("jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress");

pub const SPECIAL_FIELDS: SpecialFields = SpecialFields {
    liveness: &[(b"jdk/internal/foreign/MemorySessionImpl", b"state")],
    // Buffers share the code that accesses segments, and have no session, so that code's counts do not show this.
    never_null: &[(b"jdk/internal/foreign/AbstractMemorySegmentImpl", b"scope")],
    differing: &[(b"jdk/internal/foreign/NativeMemorySegmentImpl", b"min"), (b"java/lang/Enum", b"hash")],
};

pub static CUSTOMIZE: KnownMethod = KnownMethod::new("java/lang/invoke/MethodHandle", "customize", "()V");
