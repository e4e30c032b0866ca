//! What monitors and the JDK's tools ask of a running VM: attaching, diagnostic commands, heap dumps and memory beans.
//!
//! Invariant: a run that uses none of it starts no thread for it, and a short one makes no file.
//! Invariant: a VM in another program's process, as under `call`, cannot be found or attached to.

pub mod attach;
pub(crate) mod command_bean;
mod command_line;
mod commands;
pub(crate) mod flag_bean;
pub mod flags;
pub mod heap_dump;
mod histogram;
mod hprof;
pub mod jmx_agent;
pub(crate) mod memory_beans;
pub(crate) mod notifications;
pub(crate) mod perf_data;
pub(crate) mod recorder;

use std::io::{self, Write};
use std::sync::OnceLock;

use grimsey_runtime::Thread;
use grimsey_runtime::known::THROWABLE_MESSAGE;

use crate::bind::jdk;
use crate::lang::thread_dump;

/// Where tools look, whatever `TMPDIR` says.
const TEMPORARY: &str = "/tmp";

/// Requests wait for this.
static HAS_BOOTED: OnceLock<()> = OnceLock::new();

/// Call once the JDK has started.
pub fn open() {
    HAS_BOOTED.get_or_init(|| ());
    // Under `-Xrs` no thread waits for signals, and none could ask for the listener.
    let has_no_signals = !jdk().config.behavior.handles_shutdown_signals;
    if has_no_signals {
        perf_data::publish();
    }
    if has_no_signals || flags::given().is_on("StartAttachListener", false) {
        attach::listen();
    }
}

/// Removes the files by which tools find the VM. The process is about to end.
pub fn close() {
    attach::close();
    perf_data::close();
}

/// What `SIGQUIT` asks for.
pub(crate) fn print_state(t: &mut Thread) {
    let mut text = thread_dump::text(t, true);
    if flags::current().is_on("PrintClassHistogram", false) {
        text += &histogram::text(t, true);
    }
    let _ = t.stopped(|| io::stdout().write_all(text.as_bytes()));
}

fn user_id() -> u32 {
    // SAFETY: it has no arguments, and cannot fail.
    unsafe { libc::geteuid() }
}

/// Takes the pending exception, and says what it is.
fn describe_exception(t: &Thread) -> String {
    let exception = t.take_exception().obj(t);
    let message = THROWABLE_MESSAGE.of(exception).map(|message| format!(": {}", message.string_lossy()));
    exception.class().java_name() + &message.unwrap_or_default()
}
