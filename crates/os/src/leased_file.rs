//! A mapped file whose content stays as it was, whatever is done to the file.
//!
//! To truncate a file, as `cp` does, takes its pages from every mapping, and their next use is a bus error. A *lease*
//! makes the writer wait, and sends a signal. The handler puts a copy in the mapping's place and lets the writer go on.
//! Where there is no lease to be had, as on NFS or for another user's file, the copy is made at once.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{LazyLock, OnceLock};

use crate::Region;

const F_SETSIG: i32 = 10;

/// The start of a list, which the handler can walk without a lock.
static FIRST: OnceLock<&'static LeasedFile> = OnceLock::new();

pub struct LeasedFile {
    file: File,
    start: usize,
    length: usize,
    is_copied: AtomicBool,
    next: OnceLock<&'static LeasedFile>,
}

impl LeasedFile {
    /// Maps all of a file that is open only for reading, until the process ends. Fails if it is empty.
    pub fn map(file: File) -> io::Result<&'static LeasedFile> {
        let (descriptor, length) = (file.as_raw_fd(), file.metadata()?.len() as usize);
        // SAFETY: without `MAP_FIXED`, a new mapping replaces nothing.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ, libc::MAP_SHARED, descriptor, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let (start, is_copied, next) = (start as usize, AtomicBool::new(false), OnceLock::new());
        let (mapped, mut link): (&LeasedFile, _) =
            (Box::leak(Box::new(LeasedFile { file, start, length, is_copied, next })), &FIRST);
        while let earlier = *link.get_or_init(|| mapped)
            && !std::ptr::eq(earlier, mapped)
        {
            link = &earlier.next;
        }
        // SAFETY: neither command takes a pointer.
        let is_leased = SIGNAL.is_some_and(|signal| unsafe {
            libc::fcntl(descriptor, F_SETSIG, signal) == 0
                && libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) == 0
        });
        if !is_leased || mapped.file.metadata()?.len() != length as u64 {
            mapped.replace_by_copy()?;
        }
        // The handler may have come before the lease.
        if mapped.is_copied.load(SeqCst) {
            mapped.end_lease();
        }
        Ok(mapped)
    }

    /// Whether `map` uses this command of `fcntl`.
    pub fn needs_command(command: i32) -> bool {
        [F_SETSIG, libc::F_SETLEASE].contains(&command)
    }

    pub fn bytes(&'static self) -> &'static [u8] {
        // SAFETY: they stay mapped, and no one writes to the file before the handler has put the same bytes here.
        unsafe { std::slice::from_raw_parts(self.start as *const u8, self.length) }
    }

    /// Copies a part of [`bytes`](Self::bytes). To touch that would make many pages around it resident too.
    pub fn read(&'static self, part: &[u8]) -> Vec<u8> {
        let mut copy = vec![0; part.len()];
        let offset = part.as_ptr().addr().wrapping_sub(self.start) as u64;
        if self.file.read_exact_at(&mut copy, offset).is_err() || self.is_copied.load(SeqCst) {
            copy.copy_from_slice(part);
        }
        copy
    }

    /// Gives back its memory until that is touched again.
    pub fn release_pages(&self) {
        // SAFETY: the file's mapping and the copy are both shared ones, whose pages come back as they were.
        unsafe { libc::madvise(self.start as *mut _, self.length, libc::MADV_DONTNEED) };
    }

    /// A signal handler may call this.
    fn replace_by_copy(&self) -> io::Result<()> {
        if self.is_copied.swap(true, SeqCst) {
            return Ok(());
        }
        let mut copy = Region::shared(self.length)?;
        self.file.read_exact_at(copy.words_mut(), 0)?;
        let (from, to, flags) = (copy.leak() as *mut _, self.start, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: it replaces this file's mapping, in one step, by one with the same bytes.
        if unsafe { libc::mremap(from, self.length, self.length, flags, to) } == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        self.end_lease();
        Ok(())
    }

    fn end_lease(&self) {
        // SAFETY: the command takes no pointer.
        unsafe { libc::fcntl(self.file.as_raw_fd(), libc::F_SETLEASE, libc::F_UNLCK) };
    }
}

/// One that neither the JDK nor the C library uses. `None` if a host has taken or blocked it.
static SIGNAL: LazyLock<Option<i32>> = LazyLock::new(|| {
    let signal = libc::SIGRTMAX() - 5;
    // SAFETY: zeros are a valid action and a valid set, and the handler has the signature that no `SA_SIGINFO` calls for.
    unsafe {
        let (mut action, mut blocked): (libc::sigaction, _) = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut blocked);
        if action.sa_sigaction != libc::SIG_DFL || libc::sigismember(&blocked, signal) != 0 {
            return None;
        }
        (action.sa_sigaction, action.sa_flags) = (give_way as *const () as usize, libc::SA_RESTART);
        (libc::sigaction(signal, &action, std::ptr::null_mut()) == 0).then_some(signal)
    }
});

/// Whoever writes over one file is likely to write over the others, so all are copied.
extern "C" fn give_way(_: i32) {
    // SAFETY: it is this thread's own.
    let error = unsafe { *libc::__errno_location() };
    for mapped in std::iter::successors(FIRST.get(), |mapped| mapped.next.get()) {
        let _ = mapped.replace_by_copy();
    }
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = error };
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_content_outlasts_truncation_with_a_lease_and_without() {
        let content: Vec<u8> = (0..100_000_u32).map(|number| (number % 251) as u8).collect();
        for has_writer in [false, true] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(&content).unwrap();
            let (writer, path) = file.into_parts();
            let _writer = has_writer.then_some(writer);
            let mapped = LeasedFile::map(File::open(&path).unwrap()).unwrap();
            assert_eq!(mapped.read(&mapped.bytes()[2..5]), [2, 3, 4]);
            std::fs::write(&path, "shorter").unwrap();
            mapped.release_pages();
            assert!(mapped.bytes() == content);
            assert_eq!(mapped.read(&mapped.bytes()[2..5]), [2, 3, 4]);
        }
    }
}
