//! A file that is being written in place of another, and that a kill does not leave behind.
//!
//! On Linux a draft has no name until it is whole. Wherever it has one, its writer holds a lock on it, so that whoever
//! writes in that folder next can tell that it was abandoned, and removes it.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

const PREFIX: &str = ".grimsey-unfinished-";

/// A new file that is removed unless it is [published](Self::publish).
#[derive(Debug)]
pub struct Draft {
    // Declared first, so that the name goes before the lock.
    name: Option<TempPath>,
    file: File,
    folder: PathBuf,
}

fn namer() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX);
    builder
}

impl Draft {
    /// `mode` has the permissions on Unix, which the umask narrows.
    pub fn new(folder: &Path, mode: u32) -> io::Result<Self> {
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        #[cfg(not(unix))]
        let _ = mode;
        let mut unnamed = unnamed::create(folder, &options);
        options.create_new(true);
        loop {
            let (file, name) = match unnamed.take() {
                Some(file) => (file, None),
                None => {
                    let (file, name) = namer().make_in(folder, |path| options.open(path))?.into_parts();
                    (file, Some(name))
                }
            };
            // Where there are no locks, nothing counts as abandoned.
            let _ = file.lock();
            // Until the lock, a sweep could take it.
            if name.as_ref().is_none_or(|name| name.exists()) {
                return Ok(Self { name, file, folder: folder.to_owned() });
            }
        }
    }

    /// The file, to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// A name for the draft. Whatever has that name when the draft is dropped is removed.
    pub fn path(&mut self) -> io::Result<&Path> {
        let name = self.take_name()?;
        Ok(self.name.insert(name))
    }

    /// Renames the draft to `target`, which is in the same folder.
    pub fn publish(mut self, target: &Path) -> io::Result<()> {
        if self.name.is_none() && unnamed::link(&self.file, target).is_ok() {
            return Ok(());
        }
        Ok(self.take_name()?.persist(target)?)
    }

    fn take_name(&mut self) -> io::Result<TempPath> {
        match self.name.take() {
            Some(name) => Ok(name),
            None => Ok(namer().make_in(&self.folder, |path| unnamed::link(&self.file, path))?.into_temp_path()),
        }
    }

    /// Removes the drafts in a folder whose writers are gone.
    pub fn sweep(folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_draft = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_draft
                && let Ok(file) = File::open(entry.path())
                && file.try_lock().is_ok()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD, OFlags};

    use super::{File, OpenOptions, Path, PathBuf, io};

    /// Only this path lets a process without privileges give the file a name.
    fn in_proc(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// `None` on a file system that has no such files, as NFS has not.
    pub fn create(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(OFlags::TMPFILE.bits() as i32).open(folder);
        file.ok().filter(|file| in_proc(file).exists())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, in_proc(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, OpenOptions, Path, io};

    pub fn create(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
