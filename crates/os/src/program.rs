//! The program in this process, which is grimsey or has loaded it as a library.

use std::ffi::{CStr, OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// A path to the executable or the library that has this code.
pub fn own_file() -> PathBuf {
    // SAFETY: it only reads what the kernel has passed to the process.
    let entry = unsafe { libc::getauxval(libc::AT_ENTRY) };
    match (file_at(own_file as *const c_void), file_at(entry as *const c_void)) {
        (Some(own), Some(program)) if own.dli_fbase != program.dli_fbase => {
            // SAFETY: a library has a name, which ends in a zero and lasts as long as this code.
            OsStr::from_bytes(unsafe { CStr::from_ptr(own.dli_fname) }.to_bytes()).into()
        }
        _ => "/proc/self/exe".into(),
    }
}

fn file_at(address: *const c_void) -> Option<libc::Dl_info> {
    let mut file = MaybeUninit::uninit();
    // SAFETY: it takes any address, and has filled the description in unless it returns zero.
    unsafe { (libc::dladdr(address, file.as_mut_ptr()) != 0).then(|| file.assume_init()) }
}

/// The end of the C library's first arena. In a program that is not position-independent, that starts somewhere in the first
/// gigabyte.
pub fn program_break() -> usize {
    // SAFETY: an increment of zero changes nothing.
    unsafe { libc::sbrk(0) }.addr()
}
