//! Buffers, files, patterns, processes and signals.

use grimsey_runtime::{Handle, KnownClass, KnownField, KnownMethod};

pub static BUFFER_ADDRESS: KnownField<u64> = KnownField::new("java/nio/Buffer", "address");
pub static BUFFER_CAPACITY: KnownField<i32> = KnownField::new("java/nio/Buffer", "capacity");

pub static FILE_PATH: KnownField<Handle> = KnownField::new("java/io/File", "path");
/// Its `get` opens the `File` that comes first.
pub const ZIP_SOURCE: &[u8] = b"java/util/zip/ZipFile$Source";
pub static PATTERN_FLAGS: KnownField<i32> = KnownField::new("java/util/regex/Pattern", "flags0");

pub static DISPATCH_SIGNAL: KnownMethod = KnownMethod::new("jdk/internal/misc/Signal", "dispatch", "(I)V");

pub static PROCESS_COMMAND: KnownField<Handle> = KnownField::new("java/lang/ProcessHandleImpl$Info", "command");
pub static PROCESS_COMMAND_LINE: KnownField<Handle> =
    KnownField::new("java/lang/ProcessHandleImpl$Info", "commandLine");
pub static PROCESS_ARGUMENTS: KnownField<Handle> = KnownField::new("java/lang/ProcessHandleImpl$Info", "arguments");

pub static DIRECT_BUFFER: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");
