//! Files and text that tools write.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use grimsey_profile::files::{self, Draft};

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// A file that is written at exit.
pub struct Output {
    path: PathBuf,
    contents: &'static str,
}

impl Output {
    /// A place that cannot be written to is refused now, not after the run. `-` is stderr.
    pub fn new(path: PathBuf, contents: &'static str) -> Result<Output, String> {
        let output = Output { path, contents };
        let outcome = match () {
            () if output.path.is_dir() || output.path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            () if output.path == *"-" || output.is_special() => Ok(()),
            () => output.folder().read_dir().and_then(|_| Draft::new(output.folder(), 0o600)).map(drop),
        };
        outcome.map_err(|error| output.describe(error))?;
        Ok(output)
    }

    /// A pipe, a terminal or a link such as /dev/stderr must be written to, not replaced.
    fn is_special(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    pub(crate) fn has_extension(&self, wanted: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    pub fn write(&self, bytes: io::Result<Vec<u8>>) {
        if let Err(error) = bytes.and_then(|bytes| self.replace(&bytes)) {
            HAS_FAILED.store(true, Ordering::Relaxed);
            say(&format!("grimsey: {}\n", self.describe(error)));
        }
    }

    /// Whether a [`write`](Self::write) in this process has failed.
    pub fn has_any_failed() -> bool {
        HAS_FAILED.load(Ordering::Relaxed)
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        if self.path == *"-" {
            return io::stderr().write_all(bytes);
        }
        if self.is_special() {
            return std::fs::write(&self.path, bytes);
        }
        files::replace(&[(&self.path, bytes)]).map_err(|error| io::Error::other(error.cause().to_owned()))
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
    }

    fn describe(&self, error: io::Error) -> String {
        format!("{}: cannot write {}: {error}", self.path.display(), self.contents)
    }
}

/// For a name that perf dictates, in a folder that others may write to.
pub(crate) fn create_named(path: &Path) -> Result<File, String> {
    let file =
        File::options().read(true).write(true).create(true).truncate(true).custom_flags(libc::O_NOFOLLOW).open(path);
    file.map_err(|error| format!("{}: {error}", path.display()))
}

/// On stderr, in one piece. A closed stream must not end the program.
pub(crate) fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
