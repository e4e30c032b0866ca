//! The one error type: what went wrong, in which file, and where in it.

use std::fmt;
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Prints as `base.prof at 0x1c: method index 9120 is out of range (8804 entries)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    place: Option<Place>,
    cause: String,
}

/// The class of an [`Error`], for callers that react to some and report the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// The input breaks its format.
    Malformed,
    /// The version is unknown, or is not the one needed.
    Version,
    /// One key names two different DEX files.
    Conflict,
    /// A size or count is past what the format, or this crate, allows.
    Limit,
    /// The job needs facts that only the app or a `.profm` file has.
    Incomplete,
}

/// A position in an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A byte offset in the file.
    Offset(usize),
    /// A byte in compressed data.
    Inflated {
        /// Where the zlib stream starts in the file.
        stream: usize,
        /// The offset in what the stream inflates to.
        offset: usize,
    },
    /// A character of a text file.
    Text {
        /// The line, from 1.
        line: usize,
        /// The column in characters, from 1.
        column: usize,
    },
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, file: None, place: None, cause: cause.to_string() }))
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    pub(crate) fn limit(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn io(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, cause).in_file(path.display())
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Names the file. An error that names one already is taken to be about an entry inside it: `app.apk!classes.dex`.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file = Some(match &self.0.file {
            Some(entry) => format!("{file}!{entry}"),
            None => file.to_string(),
        });
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the input the error is, if it is in one place.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The cause, without file or place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, place, cause, .. } = &*self.0;
        let name = file.as_deref().unwrap_or("input");
        match place {
            None if file.is_none() => f.write_str(cause),
            None => write!(f, "{name}: {cause}"),
            Some(Place::Offset(offset)) => write!(f, "{name} at {offset:#x}: {cause}"),
            Some(Place::Inflated { stream, offset }) => {
                write!(f, "{name} at {offset:#x} of the data inflated from {stream:#x}: {cause}")
            }
            Some(Place::Text { line, column }) => write!(f, "{name}:{line}:{column}: {cause}"),
        }
    }
}

impl std::error::Error for Error {}

/// Errors of the DEX parser name their file and offset themselves.
pub(crate) fn from_dex(error: grimsey_dex::FormatError) -> Error {
    Error::malformed(error.cause()).at(Place::Offset(error.offset() as usize)).in_file(error.file())
}
