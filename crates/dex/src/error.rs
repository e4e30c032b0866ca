//! Why a file was refused.

use std::fmt;

/// Prints as `app.apk!classes2.dex at 0x1a4c: string index 9120 is out of range (8804 entries)`.
// Boxed, so that a `Result` of a small value comes back in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError(Box<(String, u64, Cause)>);

impl FormatError {
    #[cold]
    pub(crate) fn new(file: &str, offset: usize, cause: Cause) -> Self {
        Self(Box::new((file.to_owned(), offset as u64, cause)))
    }

    pub fn file(&self) -> &str {
        &self.0.0
    }

    pub fn offset(&self) -> u64 {
        self.0.1
    }

    pub fn cause(&self) -> &Cause {
        &self.0.2
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} at {:#x}: {}", self.file(), self.offset(), self.cause())
    }
}

impl std::error::Error for FormatError {}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("not a DEX file")]
    NotDex,
    #[error("compact DEX is not supported")]
    CompactDex,
    #[error("DEX version {0:03} is not supported (035 to 041 are)")]
    Version(u16),
    #[error("the file is truncated: it has {actual} of {expected} bytes")]
    Truncated { expected: u64, actual: u64 },
    #[error("the checksum is {actual:#010x}, but {expected:#010x} is recorded")]
    Checksum { expected: u32, actual: u32 },
    #[error("{0} runs past the end of the file")]
    PastEnd(&'static str),
    #[error("{table} index {index} is out of range ({len} entries)")]
    BadIndex { table: &'static str, index: u32, len: u32 },
    #[error("{value:#x} is not a valid {what}")]
    BadValue { what: &'static str, value: u32 },
    #[error("{0}")]
    Malformed(&'static str),
    #[error("values are nested more than {0} deep")]
    TooDeep(u32),
    #[error("not a readable zip archive: {0}")]
    Zip(String),
    #[error("the entry has {size} bytes, over the limit of {limit}")]
    TooLarge { size: u64, limit: u64 },
    #[error("its code inflates to {size} bytes, over the limit of {limit} for an archive of this size")]
    TooMuchCode { size: u64, limit: u64 },
}

pub type Result<T> = std::result::Result<T, FormatError>;
