//! Finding the file that a path means, in such a way that it can be checked first and opened afterwards.

use std::ffi::{CString, c_int};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use libc::{O_ACCMODE, O_DIRECTORY, O_NOFOLLOW, O_PATH};

use super::listener::Verdict;

/// A file that has been found, and not yet opened.
pub struct Found {
    handle: File,
    pub real: PathBuf,
    pub metadata: Metadata,
    /// Whether it was named as one of the caller's descriptors.
    pub is_held: bool,
}

impl Found {
    pub fn link(&self) -> String {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd())
    }

    /// A pipe or a file in memory, which the caller has already.
    pub fn is_held_and_nameless(&self) -> bool {
        self.is_held && [&b"pipe:"[..], b"/memfd:"].iter().any(|it| self.real.as_os_str().as_bytes().starts_with(it))
    }

    pub fn is_terminal(&self) -> bool {
        let is_named = |start: &&str| self.real.as_os_str().as_bytes().starts_with(start.as_bytes());
        self.metadata.file_type().is_char_device() && ["/dev/tty", "/dev/pts/", "/dev/console"].iter().any(is_named)
    }

    pub fn give(&self, flags: c_int) -> Verdict {
        let kept =
            flags & (O_ACCMODE | O_DIRECTORY | libc::O_APPEND | libc::O_TRUNC | libc::O_NONBLOCK | libc::O_DIRECT);
        open(self.link().as_ref(), kept | libc::O_NOCTTY, 0).map_or_else(Verdict::from, |it| Verdict::Give(it, flags))
    }
}

fn open(path: &Path, flags: c_int, resolve: u64) -> io::Result<File> {
    let (path, how) = (CString::new(path.as_os_str().as_bytes())?, [(flags | libc::O_CLOEXEC) as u64, 0, resolve]);
    // SAFETY: the path ends in a NUL, and `how` has the layout of `open_how`.
    match unsafe { libc::syscall(libc::SYS_openat2, libc::AT_FDCWD, path.as_ptr(), &raw const how, size_of_val(&how)) }
    {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor as c_int) }),
    }
}

pub fn find(path: &Path, flags: c_int, is_held: bool) -> io::Result<Found> {
    // Such a link could lead to a descriptor of the supervisor's, or of any process that the user has.
    let resolve = if is_held { 0 } else { libc::RESOLVE_NO_MAGICLINKS };
    let handle = open(path, O_PATH | flags & (O_NOFOLLOW | O_DIRECTORY), resolve)?;
    let mut found = Found { metadata: handle.metadata()?, handle, real: PathBuf::new(), is_held };
    found.real = fs::read_link(found.link())?;
    Ok(found)
}

/// Where a name is or would be, without following it.
pub fn place(path: &Path) -> PathBuf {
    let folder = path.ancestors().skip(1).find_map(|part| Some((part.canonicalize().ok()?, part)));
    folder.map_or(path.to_owned(), |(real, part)| real.join(path.strip_prefix(part).unwrap_or(path)))
}

/// The process that a real path in `/proc` is about, and the rest of the path.
pub fn in_process_folder(real: &Path) -> Option<(u32, &Path)> {
    let mut parts = real.strip_prefix("/proc").ok()?.iter();
    Some((parts.next()?.to_str()?.parse().ok()?, parts.as_path()))
}
