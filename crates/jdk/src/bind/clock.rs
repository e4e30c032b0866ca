//! The clocks that Java code, the JDK's libraries and agents read.

use std::time::{SystemTime, UNIX_EPOCH};

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub extern "C" fn wall_millis() -> i64 {
    let time = read(libc::CLOCK_REALTIME);
    time.tv_sec * 1000 + time.tv_nsec / 1_000_000
}

pub fn wall_clock() -> std::time::Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub extern "C" fn monotonic_nanos() -> i64 {
    let time = read(libc::CLOCK_MONOTONIC);
    time.tv_sec * NANOS_PER_SECOND + time.tv_nsec
}

#[inline(always)]
fn read(clock: libc::clockid_t) -> libc::timespec {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a place for the result.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time
}
