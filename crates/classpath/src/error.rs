//! Why a file of the class path or of the JDK cannot be used.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// Prints as one line that names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is missing or unusable. `location` is a path, or `archive!entry`.
    #[error("{}: {}", one_line(location), one_line(cause))]
    File { location: String, cause: String },
    /// A DEX file or an archive is damaged.
    #[error("{}", one_line(&.0.to_string()))]
    Format(#[from] grimsey_dex::FormatError),
    /// No usable JDK; the text says what was found in its place.
    #[error("{}; install OpenJDK 17, 21 or 25 (Debian, Ubuntu: openjdk-N-jre-headless) or name one with --java-home", one_line(.0))]
    NoJdk(String),
}

impl Error {
    pub(crate) fn at(location: impl Display, cause: impl Display) -> Self {
        Self::File { location: location.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn io(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::at(path.display(), "no such file"),
            _ => Self::at(path.display(), error),
        }
    }
}

/// File names may hold line breaks and terminal controls.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, "?")
}
