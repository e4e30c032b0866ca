//! Signals that Java code handles, among them those that start the shutdown hooks.
//!
//! A handler only writes the signal's number to a pipe. A thread reads it, and joins the VM at the first signal, so
//! that a run without signals pays for no `Thread` object. It also shows the VM to tools, once the run has lasted.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::sync::OnceLock;

use grimsey_runtime::{Handle, Result, Thread, vm};

use crate::lang::{services, threads};
use crate::release::common::system::DISPATCH_SIGNAL;

/// What `Signal.handle0` takes and returns, beside the addresses of C handlers.
const REFUSED: i64 = -1;
const IGNORED: i64 = 1;
const JAVA_HANDLER: i64 = 2;

static PIPE: OnceLock<Option<i32>> = OnceLock::new();

macro_rules! signals {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

const NAMES: &[(&str, i32)] = signals!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV
    SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM
    SIGPROF SIGWINCH SIGIO SIGPOLL SIGPWR SIGSYS);

pub fn number_of(t: &mut Thread, name: Handle) -> Result<i32> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    Ok(NAMES.iter().find(|signal| signal.0[3..] == name).map_or(-1, |signal| signal.1))
}

pub fn set_handler(signal: i32, handler: i64) -> i64 {
    install(signal, handler).unwrap_or(REFUSED)
}

pub fn raise(signal: i32) {
    // SAFETY: `raise` takes any number.
    unsafe { libc::raise(signal) };
}

/// Makes a closed pipe or an oversized file an `IOException`, and `SIGQUIT` a request for a thread dump. Child processes
/// would inherit `SIG_IGN`, but do not inherit a handler.
pub fn replace_default_actions() {
    let actions: [(i32, extern "C" fn(i32)); 3] =
        [(libc::SIGPIPE, ignore), (libc::SIGXFSZ, ignore), (libc::SIGQUIT, forward)];
    for (signal, handler) in actions.into_iter().filter(|action| !is_left_alone(action.0)) {
        // SAFETY: neither handler touches anything of the program's.
        unsafe { libc::signal(signal, handler as usize) };
    }
}

/// `-Xrs` leaves these to the system, or to the program that hosts the VM.
fn is_left_alone(signal: i32) -> bool {
    matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM | libc::SIGQUIT)
        && !crate::bind::jdk().config.behavior.handles_shutdown_signals
}

/// Returns the handler that was there before.
fn install(signal: i32, handler: i64) -> Option<i64> {
    if matches!(signal, libc::SIGFPE | libc::SIGILL | libc::SIGSEGV | libc::SIGQUIT) || is_left_alone(signal) {
        return None;
    }
    (*PIPE.get_or_init(|| start_dispatcher().ok()))?;
    let ours = forward as *const () as usize;
    // SAFETY: zeros are a valid action.
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    let mut previous = action;
    // SAFETY: it only reads the action.
    if unsafe { libc::sigaction(signal, std::ptr::null(), &mut previous) } != 0 {
        return None;
    }
    // Under `nohup` or in a background job, these stay ignored.
    if previous.sa_sigaction == libc::SIG_IGN && matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM) {
        return Some(IGNORED);
    }
    action.sa_sigaction = if handler == JAVA_HANDLER { ours } else { handler as usize };
    action.sa_flags = libc::SA_RESTART;
    // SAFETY: the handler is ours, a constant, or one that an earlier call has returned.
    if unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) } != 0 {
        return None;
    }
    Some(if previous.sa_sigaction == ours { JAVA_HANDLER } else { previous.sa_sigaction as i64 })
}

/// A handler that does nothing.
pub extern "C" fn ignore(_: i32) {}

extern "C" fn forward(signal: i32) {
    if let Some(Some(pipe)) = PIPE.get() {
        // SAFETY: `write` may be called in a handler, the pipe is never closed, and `errno` is this thread's.
        unsafe {
            let errno = *libc::__errno_location();
            libc::write(*pipe, [signal as u8].as_ptr().cast(), 1);
            *libc::__errno_location() = errno;
        }
    }
}

fn start_dispatcher() -> io::Result<i32> {
    let (reader, writer) = io::pipe()?;
    let builder = std::thread::Builder::new()
        .name("Signal Dispatcher".into())
        .stack_size(Thread::os_stack_size(vm().options.stack_size));
    builder.spawn(|| dispatch(reader))?;
    Ok(writer.into_raw_fd())
}

fn dispatch(mut signals: PipeReader) {
    // SAFETY: zeros are an empty set, and only this thread's mask changes.
    unsafe {
        // Older HotSpots start their children with it blocked, and then no tool could attach.
        let mut quit = std::mem::zeroed();
        libc::sigaddset(&mut quit, libc::SIGQUIT);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &quit, std::ptr::null_mut());
    }
    services::attach::remove_stale_socket();
    let mut first = libc::pollfd { fd: signals.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: it is given one entry.
    unsafe { libc::poll(&mut first, 1, services::perf_data::DELAY_MILLIS) };
    services::perf_data::publish();
    let mut signal = [0];
    while signals.read_exact(&mut signal).is_ok() {
        if i32::from(signal[0]) == libc::SIGQUIT {
            if services::attach::answer_signal() {
                continue;
            }
            let Ok(mut t) = Thread::attach() else { continue };
            services::print_state(&mut t);
            t.detach();
        } else if let Some(mut t) = threads::attach_current(Some("Signal Dispatcher"), threads::system_group(), true) {
            // An exception stays pending, and is reported as the thread exits.
            let _ = DISPATCH_SIGNAL.call(&mut t, &[i32::from(signal[0]).into()]);
            threads::exit_current(t);
        }
    }
}
