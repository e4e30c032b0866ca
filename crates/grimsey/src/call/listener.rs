//! The descriptor through which seccomp hands over the worker's system calls: see `seccomp_unotify(2)`.

use std::ffi::{OsStr, c_int, c_long};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

pub struct Listener(OwnedFd);

/// A system call whose thread waits for a verdict.
#[derive(Clone, Copy)]
pub struct Call {
    id: u64,
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

pub enum Verdict {
    Fail(c_int),
    /// The broker has done it.
    Done,
    /// The kernel makes the call. It reads the caller's memory again, so no check of that memory can be relied on.
    Continue,
    /// The call returns this file, which was opened with these flags.
    Give(File, c_int),
}

impl From<io::Error> for Verdict {
    fn from(error: io::Error) -> Verdict {
        Verdict::Fail(error.raw_os_error().unwrap_or(libc::EIO))
    }
}

impl Call {
    /// The path that an argument points to.
    pub fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let memory = File::open(format!("/proc/{}/mem", self.thread))?;
        let count = memory.read_at(&mut bytes, self.arguments[index]);
        let count = count.map_err(|_| io::Error::from_raw_os_error(libc::EFAULT))?;
        let length = bytes[..count].iter().position(|&byte| byte == 0);
        Ok(OsStr::from_bytes(&bytes[..length.ok_or(io::Error::from_raw_os_error(libc::ENAMETOOLONG))?]).into())
    }
}

impl From<OwnedFd> for Listener {
    fn from(descriptor: OwnedFd) -> Listener {
        Listener(descriptor)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Listener {
    /// The caller and the broker take turns, so they do best on one processor. Linux knows the hint from 6.6 on.
    pub fn for_broker(descriptor: OwnedFd) -> Listener {
        const SYNC_WAKE_UP: u64 = 1;
        // SAFETY: the request takes no pointer.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Listener(descriptor)
    }

    pub fn try_clone(&self) -> io::Result<Listener> {
        self.0.try_clone().map(Listener)
    }

    /// # Safety
    /// `T` is the structure that `request` takes.
    unsafe fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<c_int> {
        // SAFETY: the caller's promise.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            ..0 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }

    /// Fails if a signal has taken the caller out of its call.
    pub fn receive(&self) -> io::Result<Call> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut notice = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: it is the request's structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) }?;
        Ok(Call { id: notice.id, thread: notice.pid, number: notice.data.nr.into(), arguments: notice.data.args })
    }

    /// Returns the number that the file has in the caller's process.
    fn give(&self, id: u64, file: BorrowedFd, flags: c_int) -> io::Result<c_int> {
        let (srcfd, newfd_flags) = (file.as_raw_fd() as u32, (flags & libc::O_CLOEXEC) as u32);
        let mut addition = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags };
        // SAFETY: it is the request's structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) }
    }

    /// A kernel that knows the request says that no such call is waiting.
    pub fn can_give_files(&self) -> bool {
        self.give(0, self.as_fd(), 0).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    pub fn answer(&self, call: &Call, verdict: Verdict) {
        let mut response = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match verdict {
            Verdict::Fail(error) => response.error = -error,
            Verdict::Done => {}
            Verdict::Continue => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Verdict::Give(file, flags) => match self.give(call.id, file.as_fd(), flags) {
                Ok(number) => response.val = number.into(),
                Err(error) => return self.answer(call, error.into()),
            },
        }
        // SAFETY: it is the request's structure. It fails only if the caller waits no longer.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }
}
