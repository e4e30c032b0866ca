//! Passing signals on to the worker, which is in a session of its own and gets none from the terminal.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2};

/// For shutdown hooks and `--stats`. The code may also ignore the signal.
const PATIENCE_SECONDS: u32 = 3;

static WORKER: AtomicI32 = AtomicI32::new(0);
static ENDING_SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn handle(signal: c_int) {
    let (worker, is_ending) = (WORKER.load(SeqCst), !matches!(signal, SIGQUIT | SIGUSR2));
    if is_ending && (ENDING_SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst).is_err() || worker == 0) {
        exit_if_asked();
    }
    // SAFETY: a handler may make both calls, and the worker keeps its id until it is forgotten here.
    unsafe {
        if is_ending {
            libc::alarm(PATIENCE_SECONDS);
        }
        if worker != 0 {
            libc::kill(worker, signal);
        }
    }
}

pub fn install() {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGQUIT, SIGUSR2] {
        // SAFETY: the handler uses only atomics and calls that are safe in one. What `nohup` ignores stays ignored.
        unsafe {
            if libc::signal(signal, handle as *const () as usize) == libc::SIG_IGN && signal != SIGALRM {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

pub fn forward_to(worker: Option<u32>) {
    WORKER.store(worker.unwrap_or(0) as c_int, SeqCst);
}

pub fn is_asked_to_exit() -> bool {
    ENDING_SIGNAL.load(SeqCst) != 0
}

/// With the status that `java` has after that signal.
pub fn exit_if_asked() {
    if is_asked_to_exit() {
        // SAFETY: nothing is buffered, and the worker ends with its parent.
        unsafe { libc::_exit(128 + ENDING_SIGNAL.load(SeqCst)) }
    }
}
