//! Sleeping on a word of memory.

use std::sync::atomic::AtomicU32;

/// Sleeps unless the word differs from `expected`. It may return for no reason.
#[cold]
pub fn wait(word: &AtomicU32, expected: u32) {
    futex(word, libc::FUTEX_WAIT, expected);
}

#[cold]
pub fn wake_one(word: &AtomicU32) {
    futex(word, libc::FUTEX_WAKE, 1);
}

fn futex(word: &AtomicU32, operation: i32, value: u32) {
    // SAFETY: the word is alive and aligned, and a null timeout means none.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG, value, 0usize) };
}
