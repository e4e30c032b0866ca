//! What `-XX:` flags ask for at the first `OutOfMemoryError`, and at a crash. The texts are HotSpot's, which monitors match.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_jdk::bind::{Jdk, jdk};
use grimsey_jdk::lang::services;
use grimsey_runtime::Thread;

const OUT_OF_MEMORY_STATUS: i32 = 3;

/// The VM is about to throw for lack of heap or of room for classes.
pub fn out_of_memory(t: &mut Thread, message: &str, report_crash: fn()) {
    static IS_REPORTED: AtomicBool = AtomicBool::new(false);
    if IS_REPORTED.swap(true, Relaxed) {
        return;
    }
    let (behavior, error) = (&jdk().config.behavior, format!("java.lang.OutOfMemoryError: {message}"));
    if let Some(path) = services::heap_dump::path_on_out_of_memory() {
        say(&error);
        services::heap_dump::write_on_out_of_memory(t, Path::new(&with_pid(path.as_os_str())), &mut say);
    }
    if let Some(commands) = &behavior.on_out_of_memory {
        say(&format!("#\n# {error}"));
        t.stopped(|| run("OnOutOfMemoryError", commands));
    }
    if behavior.crashes_on_out_of_memory {
        say(&format!("Aborting due to {error}"));
        report_crash();
        std::process::abort();
    }
    if behavior.exits_on_out_of_memory {
        say(&format!("Terminating due to {error}"));
        t.stopped::<()>(|| jdk().config.host.exit(OUT_OF_MEMORY_STATUS));
    }
}

/// Copies a part of a crash report to the file of `-XX:ErrorFile`.
pub fn record(text: &str) {
    static FILE: LazyLock<Option<File>> =
        LazyLock::new(|| File::create(with_pid(Jdk::get()?.config.behavior.error_file.as_ref()?)).ok());
    if let Some(mut file) = FILE.as_ref() {
        // The report is on stderr too.
        let _ = file.write_all(text.as_bytes());
    }
}

/// The crash report is complete, and the process is about to end by a signal.
pub fn crashed() {
    services::close();
    let Some(behavior) = Jdk::get().map(|jdk| &jdk.config.behavior) else { return };
    if !behavior.dumps_core {
        let _ = rlimit::Resource::CORE.set(0, 0);
    }
    if let Some(commands) = &behavior.on_error {
        // SAFETY: it only cancels the time limit of the report. A command may be a debugger.
        unsafe { libc::alarm(0) };
        run("OnError", commands);
    }
}

fn run(flag: &str, commands: &OsStr) {
    say(&format!("# -XX:{flag}=\"{}\"", commands.display()));
    let commands = commands.as_bytes().split(|byte| b";\n".contains(byte)).map(<[u8]>::trim_ascii);
    for command in commands.filter(|command| !command.is_empty()).map(|command| with_pid(OsStr::from_bytes(command))) {
        say(&format!("#   Executing /bin/sh -c \"{}\"...", command.display()));
        if let Err(error) = Command::new("/bin/sh").arg("-c").arg(command).status() {
            say(&format!("#   It cannot be started: {error}"));
        }
    }
}

/// `%p` is the id of the process, and `%%` is `%`.
fn with_pid(text: &OsStr) -> OsString {
    let (mut bytes, mut expanded) = (text.as_bytes().iter().peekable(), Vec::new());
    while let Some(&byte) = bytes.next() {
        match bytes.next_if(|next| byte == b'%' && b"p%".contains(next)) {
            Some(b'p') => expanded.extend(std::process::id().to_string().bytes()),
            _ => expanded.push(byte),
        }
    }
    OsString::from_vec(expanded)
}

fn say(line: &str) {
    let is_stderr = jdk().config.behavior.reports_on_stderr;
    let _ = if is_stderr { writeln!(io::stderr(), "{line}") } else { writeln!(io::stdout(), "{line}") };
}
