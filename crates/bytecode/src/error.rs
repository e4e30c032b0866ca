//! Why a class or a method was refused.

/// Each variant becomes the Java error of the same meaning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// `ClassFormatError`
    #[error("{0}")]
    Format(String),
    /// `UnsupportedClassVersionError`
    #[error("class file version {major}.{minor} is not supported")]
    Version { major: u16, minor: u16 },
    /// `NoClassDefFoundError`
    #[error("is not a class because access_flag ACC_MODULE is set")]
    Module,
    /// `VerifyError`
    #[error("at pc {pc}: {cause}")]
    Verify { pc: u32, cause: String },
}

pub type Result<T> = std::result::Result<T, Error>;
