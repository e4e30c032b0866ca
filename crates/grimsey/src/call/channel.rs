//! The socket between the supervisor and the worker. It is a socket because `/proc` cannot reopen one.

use std::ffi::{OsStr, c_int};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// A control message with one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: c_int,
}

const RIGHTS_LENGTH: usize = size_of::<libc::cmsghdr>() + size_of::<c_int>();

/// The worker's end, by its number. Programs that the code starts do not get it.
pub fn inherit(number: &OsStr) -> Option<UnixStream> {
    let number: c_int = number.to_str()?.parse().ok().filter(|&number| number > 2)?;
    // SAFETY: the first call shows that it is open, and nothing else in a new process owns it.
    unsafe { (libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) == 0).then(|| UnixStream::from_raw_fd(number)) }
}

/// Runs `sendmsg` or `recvmsg` on one byte and `rights`. Returns the byte, if there was one.
fn transfer(rights: &mut Rights, call: impl FnOnce(&mut libc::msghdr) -> isize) -> io::Result<Option<u8>> {
    let mut byte = b' ';
    let mut part = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    let mut message = libc::msghdr {
        msg_name: std::ptr::null_mut(),
        msg_namelen: 0,
        msg_iov: &raw mut part,
        msg_iovlen: 1,
        msg_control: std::ptr::from_mut(rights).cast(),
        msg_controllen: RIGHTS_LENGTH,
        msg_flags: 0,
    };
    match call(&mut message) {
        ..0 => Err(io::Error::last_os_error()),
        count => Ok((count > 0).then_some(byte)),
    }
}

fn rights(descriptor: c_int) -> Rights {
    let header = libc::cmsghdr { cmsg_len: RIGHTS_LENGTH, cmsg_level: libc::SOL_SOCKET, cmsg_type: libc::SCM_RIGHTS };
    Rights { header, descriptor }
}

/// It travels with a space, which the next reply may start with.
pub fn send(channel: &UnixStream, descriptor: BorrowedFd) -> io::Result<()> {
    // SAFETY: `transfer` keeps all that the message points to alive.
    transfer(&mut rights(descriptor.as_raw_fd()), |message| unsafe { libc::sendmsg(channel.as_raw_fd(), message, 0) })
        .map(drop)
}

/// Takes one byte, and the descriptor that came with it.
pub fn receive(channel: &UnixStream) -> io::Result<(Option<u8>, Option<OwnedFd>)> {
    let mut rights = rights(-1);
    // SAFETY: as above.
    let call = |message: &mut _| unsafe { libc::recvmsg(channel.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) };
    let byte = transfer(&mut rights, call)?;
    // SAFETY: the kernel has just made it, since no other control message is asked for.
    Ok((byte, (rights.descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(rights.descriptor) })))
}

/// Waits in `poll`. A thread that waits in `read` is also woken, for nothing, each time that the other end takes a reply.
pub struct Reader<'a>(pub &'a UnixStream);

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        poll([(Some(self.0.as_fd()), libc::POLLIN)], None)?;
        self.0.read(buffer)
    }
}

/// The events of each descriptor. A signal gives none.
pub fn poll<const N: usize>(wanted: [(Option<BorrowedFd>, i16); N], limit: Option<Duration>) -> io::Result<[i16; N]> {
    let entry = |(fd, events): (Option<BorrowedFd>, _)| libc::pollfd {
        fd: fd.map_or(-1, |fd| fd.as_raw_fd()),
        events,
        revents: 0,
    };
    let mut entries = wanted.map(entry);
    let milliseconds = limit.map_or(-1, |limit| limit.as_micros().div_ceil(1000).try_into().unwrap_or(i32::MAX));
    // SAFETY: the array has `N` entries.
    if unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(entries.map(|entry| entry.revents))
}
