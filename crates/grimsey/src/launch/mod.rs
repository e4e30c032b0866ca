//! Starting a VM in this process, and running a program's `main` in it as the `java` launcher does.

mod action;
#[expect(unsafe_code, reason = "it tunes the C library's allocator")]
pub mod allocator;
pub mod as_java;
#[expect(unsafe_code, reason = "it reads the faulting instruction")]
mod bus_error;
#[expect(unsafe_code, reason = "it handles signals")]
pub(crate) mod crash;
pub(crate) mod host_hooks;
mod main_class;
mod main_method;
#[expect(unsafe_code, reason = "it cancels an alarm")]
mod on_error;
mod other_jdk;
mod process;
mod setup;
pub mod timeout;

use std::convert::Infallible;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub use action::Action;
use grimsey_apps::app;
use grimsey_jdk::bind::{jdk, platform_text};
use grimsey_jdk::lang::threads;
use grimsey_runtime::{Thread, events, gc, limits};
use setup::describe_exception;
pub use setup::{Grant, Setup};

/// What to do with a VM once it has started.
pub(crate) struct Launch {
    pub action: Action,
    /// `-XshowSettings`, as it was typed.
    pub show_settings: Option<String>,
    /// With dots or slashes. If the property `jdk.module.main` is set, it is `MODULE` or `MODULE/CLASS`.
    pub main_class: String,
    /// The file of `-jar`. If there is no main class, the JDK reads the manifest.
    pub jar: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    /// How long `main` and its threads may take.
    pub timeout: Option<Duration>,
}

impl Launch {
    /// Runs the program and ends the process. Returns only with the reason why the program could not start.
    pub fn run(self, setup: Setup) -> Result<Infallible, String> {
        allocator::grow_in_large_steps();
        raise_file_limit(&setup);
        // The first thread's stack has whatever size the shell allows, so `-Xss` needs another.
        let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(setup.options.stack_size));
        let main = builder
            .spawn(move || {
                allocator::prefer_huge_pages();
                self.run_main(&mut setup.start()?)
            })
            .map_err(|error| format!("cannot start the main thread{}: {error}", limits::note()))?;
        main.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn run_main(&self, t: &mut Thread) -> Result<Infallible, String> {
        let host = jdk().config.host;
        if let Some(limit) = self.timeout {
            timeout::start_watchdog(limit).map_err(|error| format!("--timeout: {error}"))?;
        }
        gc::start_stress(t);
        action::answer(t, &self.action, self.show_settings.as_deref()).map_err(|_| describe_exception(t))?;
        if self.action == Action::Usage {
            return Err("no main class or -jar FILE is given".into());
        }
        if !self.action.needs_program() {
            t.stopped(|| host.exit(0))
        }
        let main = match main_class::find(t, &self.main_class, self.jar.as_deref()) {
            Ok(found) => found,
            Err(cause) => {
                t.stopped(|| events::post(|observer| observer.exiting()));
                return Err(format!("main class {}: {cause}", self.main_class));
            }
        };
        for entry in app().class_path().passed_over().iter().filter(|entry| entry.is_android()) {
            eprintln!("grimsey: warning: passed over {}", entry.error);
        }
        if self.action == Action::DryRun {
            t.stopped(|| host.exit(0))
        }
        let outcome = t.scope(|t| {
            let arguments = platform_text::strings(t, &self.arguments)?;
            main.call(t, arguments)?;
            t.poll_and_throw()
        });
        let advice = outcome.as_ref().err().and_then(|_| other_jdk::advice(t));
        threads::finish_current(t);
        if let Some(advice) = advice {
            eprintln!("grimsey: {advice}");
        }
        threads::shut_down(t);
        t.stopped(|| host.exit(outcome.is_err().into()))
    }
}

/// As HotSpot does. Each JAR that is searched stays open.
pub(crate) fn raise_file_limit(setup: &Setup) {
    if setup.behavior.raises_file_limit {
        let _ = rlimit::increase_nofile_limit(u64::MAX);
    }
}
