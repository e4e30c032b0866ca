//! Replacing the content of an inherited descriptor, whole or not at all.
//!
//! The caller reads the result through the same descriptor, so no new file can be renamed into place. And a kill can end
//! a `write` between two pages. So a child process writes, in a session of its own and with signals blocked: killing
//! profman or its group does not reach it. It shares the descriptor's lock.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

/// `old` is the present content, if the descriptor can be read.
pub fn replace(mut file: &File, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
    let old_len = file.metadata()?.len();
    // SAFETY: it restores the default, without which an ignored signal would lose the child's status.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    // SAFETY: the child makes only system calls, allocates nothing, and ends without returning.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            shield();
            let outcome = without_appending(file, || overwrite(file, old_len, old, new));
            let _ = file.seek(SeekFrom::End(0));
            let status = outcome.err().map_or(0, |error| error.raw_os_error().unwrap_or(libc::EIO));
            // SAFETY: it ends the child, and runs none of the parent's clean-up.
            unsafe { libc::_exit(status) }
        }
        child => wait_for(child),
    }
}

fn shield() {
    // SAFETY: zeros are a valid set of signals, and the calls touch no other memory.
    unsafe {
        let mut all: libc::sigset_t = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
        libc::setsid();
    }
}

/// In append mode every write goes to the end, whatever its offset.
fn without_appending(file: &File, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    // SAFETY: the descriptor is open, and these commands take a number.
    let control = |command, flags: i32| unsafe { libc::fcntl(file.as_raw_fd(), command, flags) };
    let flags = control(libc::F_GETFL, 0);
    if flags == -1 || control(libc::F_SETFL, flags & !libc::O_APPEND) == -1 {
        return Err(io::Error::last_os_error());
    }
    let outcome = write();
    control(libc::F_SETFL, flags);
    outcome
}

/// The part past the old end comes first, so that a full disk shows while the old content is still whole.
fn overwrite(file: &File, old_len: u64, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
    let (head, tail) = new.split_at(old_len.min(new.len() as u64) as usize);
    let written = file.write_all_at(tail, old_len).and_then(|()| file.write_all_at(head, 0));
    if written.is_err() {
        let _ = file.set_len(old_len);
        let _ = file.write_all_at(old.unwrap_or_default(), 0);
    }
    written.and_then(|()| file.set_len(new.len() as u64))
}

fn wait_for(child: libc::pid_t) -> io::Result<()> {
    let mut status = 0;
    // SAFETY: it writes one number.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    match (libc::WIFEXITED(status), libc::WEXITSTATUS(status)) {
        (true, 0) => Ok(()),
        (true, code) => Err(io::Error::from_raw_os_error(code)),
        (false, _) => Err(io::Error::other("the process that wrote it was killed")),
    }
}
