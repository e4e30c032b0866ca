//! The errors of the embedding API.

use std::fmt;

/// Why a VM did not start, or a call gave no result. It prints as `grimsey call` prints it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    text: String,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A mistake in the options.
    Options,
    /// The JDK, the class path or the mapping cannot be used, or the VM cannot run.
    Start,
    /// The name fits no method, or several.
    Lookup,
    /// An argument or the receiver does not fit, or some JSON cannot be read.
    Argument,
    /// Java threw. The error prints as the stack trace.
    Thrown,
    /// The time ran out. The error prints with the stack where the code was.
    Timeout,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, text: impl fmt::Display) -> Error {
        Error { kind, text: text.to_string().trim_end().to_owned() }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

/// An error, or a Java exception that is still pending.
pub(crate) enum Failure {
    Refused(Error),
    Thrown,
}

impl Failure {
    pub fn new(kind: ErrorKind, text: impl fmt::Display) -> Failure {
        Failure::Refused(Error::new(kind, text))
    }
}

impl From<grimsey_runtime::Thrown> for Failure {
    fn from(_: grimsey_runtime::Thrown) -> Failure {
        Failure::Thrown
    }
}
