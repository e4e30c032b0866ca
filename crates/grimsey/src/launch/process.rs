//! This process as the JDK sees it.

use std::cell::Cell;
use std::ffi::OsString;

use grimsey_jdk::bind::Host;
use grimsey_jdk::lang::services;
use grimsey_runtime::{Thread, events};
use parking_lot::ReentrantMutex;

use super::host_hooks::EXIT_HOOK;
use super::{allocator, as_java, crash, on_error};

pub struct Process {
    pub at_exit: Box<dyn Fn() + Send + Sync>,
}

impl Host for Process {
    fn finish(&self) {
        events::post(|observer| observer.exiting());
        (self.at_exit)();
        services::close();
    }

    fn exit(&self, status: i32) -> ! {
        // Another thread that exits meanwhile waits here for the end of the process.
        static EXITING: ReentrantMutex<Cell<bool>> = ReentrantMutex::new(Cell::new(false));
        let has_begun = EXITING.lock();
        // An agent may exit again in its last event.
        if !has_begun.replace(true) {
            events::post(|observer| observer.exiting());
        }
        (self.at_exit)();
        services::close();
        crash::wait_if_reporting();
        if let Some(hook) = EXIT_HOOK.get() {
            hook(status);
        }
        std::process::exit(status)
    }

    fn out_of_memory(&self, t: &mut Thread, message: &str) {
        on_error::out_of_memory(t, message, crash::report_stacks);
    }

    fn give_back_memory(&self) {
        allocator::give_back();
    }

    fn command_line(&self, pid: i64) -> Option<Vec<OsString>> {
        as_java::command_line(pid)
    }
}
