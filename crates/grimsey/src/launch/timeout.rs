//! Saying where code was when its time ran out. No Java runs for it, since that code may hold any lock, or all the heap.

use std::sync::mpsc;
use std::time::Duration;

use grimsey_jdk::bind::jdk;
use grimsey_jdk::lang::thread_dump::{name_of, trace, visible_frames};
use grimsey_jdk::lang::threads;
use grimsey_runtime::{Thread, ThreadState};

/// As the `timeout` command's.
pub const EXIT_STATUS: u8 = 124;
/// In case a thread never reaches a safepoint.
const PATIENCE: Duration = Duration::from_secs(5);

/// Ends the process after `limit`, with the stack of each thread that was keeping it alive.
pub fn start_watchdog(limit: Duration) -> std::io::Result<()> {
    let watch = move || {
        std::thread::sleep(limit);
        let stacks = halt(|t, state| !threads::is_daemon(t, state.java_thread()));
        eprint!("grimsey: timed out after {} s\n{stacks}", limit.as_secs_f64());
        jdk().config.host.exit(EXIT_STATUS.into())
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// Stops the chosen threads for good, and describes their stacks. The caller must not be attached and running.
pub fn halt(is_chosen: impl Fn(&Thread, &'static ThreadState) -> bool + Send + 'static) -> String {
    let (sender, answer) = mpsc::channel();
    let observer = std::thread::Builder::new().spawn(move || {
        let Ok(mut t) = Thread::attach() else { return };
        let stacks: String = t.stop_the_world(|t, all| {
            let mut stacks = String::new();
            for state in all.iter().filter(|state| !state.java_thread().is_null() && is_chosen(t, state)) {
                state.suspend();
                stacks += &describe(t, state);
            }
            stacks
        });
        t.detach();
        let _ = sender.send(stacks);
    });
    let stacks = observer.ok().and_then(|_| answer.recv_timeout(PATIENCE).ok());
    stacks.unwrap_or_else(|| "The stack cannot be shown: native code did not stop.\n".to_owned())
}

fn describe(t: &Thread, state: &'static ThreadState) -> String {
    format!("Thread {} was\n{}", name_of(t, state.java_thread()), trace(visible_frames(state)))
}
