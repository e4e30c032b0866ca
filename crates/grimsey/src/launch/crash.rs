//! The report of a fault in grimsey or in a native library.
//!
//! The process is lost, so this does what a signal handler should not. The surest parts come first, and a second fault
//! ends it.

use std::backtrace::Backtrace;
use std::ffi::{CStr, c_void};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use grimsey_jdk::lang::{ignore_signal, thread_dump};
use grimsey_os::signal::Context;
use grimsey_runtime::Thread;

use super::host_hooks::ABORT_HOOK;
use super::{bus_error, on_error};

/// A lock that the faulting code holds must not keep the process alive.
const PATIENCE_SECONDS: u32 = 20;
const ADVICE: &str = "\
To narrow it down, run again with each of these:
  --tier baseline               leaves the optimiser out
  --tier interpreter            leaves both compilers out
  --self-verify                 checks compiled code against the interpreter
  --verify-heap --gc-stress N   finds a damaged heap sooner; try N = 1000
A wrong use of JNI or of sun.misc.Unsafe can be the cause too.
";

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Keeps a thread from ending the process normally while another reports a fault, after which that ends it.
pub(crate) fn wait_if_reporting() {
    while HAS_STARTED.load(SeqCst) {
        std::thread::park();
    }
}

pub fn report_faults() {
    // SAFETY: a zeroed action is valid, and the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESETHAND;
        for signal in [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        (action.sa_sigaction, action.sa_flags) = (handle_bus_error as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
        // A write beyond `ulimit -f` is then an error like any other. Child processes would inherit `SIG_IGN`.
        libc::signal(libc::SIGXFSZ, ignore_signal as *const () as usize);
    }
}

extern "C" fn handle_bus_error(signal: i32, info: &libc::siginfo_t, context: &mut Context) {
    // A signal that a process has sent has no positive code.
    if info.si_code <= 0 || !bus_error::recover(context) {
        // SAFETY: it only has the next such signal end the process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
        handle(signal, info, context);
    }
}

extern "C" fn handle(signal: i32, info: &libc::siginfo_t, context: &Context) {
    let (pc, stack, frame) = (context.pc(), context.stack_pointer(), context.frame_pointer());
    let cause = match signal {
        libc::SIGSEGV => "segmentation fault",
        libc::SIGBUS => "bus error (a memory-mapped file may have been truncated)",
        libc::SIGILL => "illegal instruction",
        _ => "arithmetic fault",
    };
    // SAFETY: these signals have an address.
    say(format!("grimsey: {cause} at address {:#x}\n", unsafe { info.si_addr() } as usize));
    // SAFETY: they are the registers of this thread, which runs no more Java.
    let compiled = Thread::current_state().and_then(|state| unsafe { state.adopt_interrupted(pc, stack, frame) });
    say(format!("The instruction is at {pc:#x}, in {}.\n", compiled.unwrap_or_else(|| library_at(pc))));
    report_stacks();
    // SAFETY: the action is the default again, and takes effect when this returns.
    unsafe { libc::raise(signal) };
}

/// The rest of the report, after a line with the cause. Only the first call prints.
pub fn report_stacks() {
    if HAS_STARTED.swap(true, SeqCst) {
        return;
    }
    // SAFETY: both only arrange for the process to end.
    unsafe {
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(PATIENCE_SECONDS);
    }
    say(format!("\n{ADVICE}\nNative stack:\n"));
    say(Backtrace::force_capture().to_string());
    if let Some(state) = Thread::current_state().filter(|state| !state.java_thread().is_null()) {
        // SAFETY: it is this thread's state, and the code that was using it never goes on.
        let t = unsafe { Thread::from_state(state) };
        say(format!("\nJava stack of the thread {}:\n", thread_dump::name_of(&t, t.object())));
        for frame in thread_dump::visible_frames(state).take(200) {
            say(thread_dump::trace([frame].into_iter()));
        }
    }
    on_error::crashed();
    if let Some(hook) = ABORT_HOOK.get() {
        hook();
    }
}

fn library_at(pc: usize) -> String {
    // SAFETY: zeros are a valid `Dl_info`. On success it has a file name that lasts as long as the library.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(pc as *const c_void, &mut found) == 0 {
            return "no known code".to_owned();
        }
        format!("{} at offset {:#x}", CStr::from_ptr(found.dli_fname).to_string_lossy(), pc - found.dli_fbase as usize)
    }
}

fn say(text: String) {
    let _ = std::io::stderr().write_all(text.as_bytes());
    on_error::record(&text);
}
