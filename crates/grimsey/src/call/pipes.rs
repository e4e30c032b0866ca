//! Inputs that are pipes. A pipe can be read once, and a batch may start several VMs.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use super::{Options, grants, options};

/// Above the descriptors that a worker opens as it starts.
const FIRST_DESCRIPTOR: c_int = 64;

pub fn is_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
}

/// The same options, with a copy in place of each pipe that a batch's VM would read.
pub fn replace_by_copies(options: Options) -> io::Result<Options> {
    if !options.is_batch {
        return Ok(options);
    }
    let mut words = options.words.clone();
    for pipe in grants::inputs(&options).iter().filter(|input| is_pipe(input)) {
        let name = pipe.to_string_lossy();
        let copy = copy_to_memory(pipe).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        for word in &mut words {
            if let Some(start) = word.strip_suffix(&*name).filter(|start| start.is_empty() || start.ends_with('=')) {
                *word = format!("{start}/dev/fd/{copy}");
            }
        }
    }
    let replaced = options::parse(words.into_iter().map(Into::into).collect()).map_err(io::Error::other)?;
    Ok(replaced.unwrap_or(options))
}

/// The descriptor stays open for good, and a worker that is not confined inherits it.
fn copy_to_memory(pipe: &Path) -> io::Result<c_int> {
    let checked = |result: c_int| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) };
    // SAFETY: the name ends in a NUL, and the descriptor is new.
    let mut copy = unsafe { File::from_raw_fd(checked(libc::memfd_create(c"input".as_ptr(), 0))?) };
    io::copy(&mut File::open(pipe)?, &mut copy)?;
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::fcntl(copy.as_raw_fd(), libc::F_DUPFD, FIRST_DESCRIPTOR) })
}
