//! Reads class files of versions 45 to 69, and lowers their methods.
//!
//! Every start of the VM parses hundreds of classes and uses a small part of each. So parsing is one pass that notes
//! where each constant and each member lies, and the rest is read from the file's bytes when it is asked for. That is
//! why this reader is not a library's, such as `noak`, which decodes and checks every constant up front.
//!
//! Invariant: no input makes this module panic, whether it is trusted or not.

mod annotations;
mod attributes;
mod lower;
pub mod opcode;
mod outline;
mod parse;
mod pool;
mod reader;
mod source;
pub(crate) mod syntax;
mod validate;
mod version;

#[cfg(test)]
mod tests;

pub use self::annotations::types_in_annotations;
pub use self::outline::{Outline, outline};
pub use self::version::Version;
use crate::{ClassDef, Error, Result};

/// Parses a class file, with the format checks of JVMS 4.8.
pub fn parse(bytes: &[u8]) -> Result<ClassDef<'_>> {
    parse::class(bytes, Trust::None)
}

/// Parses a class file that the JDK ships or generates, and which HotSpot would not verify either.
///
/// Names, flags and unused constants go unchecked. Lowering believes that references are written before they are read,
/// and that a `boolean`, `byte`, `char` or `short` is in range.
pub fn parse_trusted(bytes: &[u8]) -> Result<ClassDef<'_>> {
    parse::class(bytes, Trust::Full)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    None,
    Full,
}

/// What is wrong with a file. Cheaper to pass through inner loops than an [`Error`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Fault {
    #[error("Truncated class file")]
    Truncated,
    #[error("Invalid constant pool index {0}")]
    BadIndex(u16),
    #[error("{0}")]
    Other(&'static str),
}

type Checked<T = ()> = std::result::Result<T, Fault>;

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error::Format(fault.to_string())
    }
}

fn require(condition: bool, cause: &'static str) -> Checked {
    if condition { Ok(()) } else { Err(Fault::Other(cause)) }
}

/// The major version in which each feature arrived.
mod since {
    pub const JAVA_5: u16 = 49;
    pub const JAVA_6: u16 = 50;
    pub const JAVA_7: u16 = 51;
    pub const JAVA_8: u16 = 52;
    pub const JAVA_11: u16 = 55;
    pub const JAVA_12: u16 = 56;
    pub const JAVA_16: u16 = 60;
    pub const JAVA_17: u16 = 61;
    pub const JAVA_25: u16 = 69;
}
