//! The calling thread's stack and id, and clocks of processor time.

use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::time::Duration;

/// The addresses of the calling thread's stack.
pub fn stack_bounds() -> io::Result<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut bottom, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has filled them in.
    unsafe {
        match libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) {
            0 => libc::pthread_attr_getstack(attributes.as_ptr(), &mut bottom, &mut size),
            error => return Err(io::Error::from_raw_os_error(error)),
        };
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Ok(bottom as usize..bottom as usize + size)
}

/// The calling thread's, as `ps` shows it.
pub fn id() -> i32 {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as i32 }
}

/// A clock of processor time, which any thread can read.
#[derive(Clone, Copy, Default)]
pub struct CpuClock(libc::clockid_t);

impl CpuClock {
    pub const PROCESS: CpuClock = CpuClock(libc::CLOCK_PROCESS_CPUTIME_ID);

    pub fn of_this_thread() -> CpuClock {
        let mut clock = 0;
        // SAFETY: it writes one clock id, and cannot fail for the calling thread.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        CpuClock(clock)
    }

    /// A thread's clock without its time in the kernel.
    pub fn user_only(self) -> CpuClock {
        // The low bits of the id choose among Linux's clocks for the thread.
        const USER_TIME: libc::clockid_t = 1;
        CpuClock(self.0 & !3 | USER_TIME)
    }

    /// `None` once its thread has ended. A signal handler may call this.
    pub fn read(self) -> Option<Duration> {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes one `timespec`, and takes any id.
        let status = unsafe { libc::clock_gettime(self.0, &mut time) };
        (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stack_holds_this_frame() {
        let local = 0u8;
        assert!(super::stack_bounds().unwrap().contains(&(&raw const local).addr()));
    }
}
