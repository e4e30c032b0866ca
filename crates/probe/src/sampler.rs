//! The thread that hands samples of stacks to the tools that want them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::Duration;

use grimsey_runtime::events::Observer;
use grimsey_runtime::sampling::{self, Samples};
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::{Method, Thread};

use crate::output::say;

/// In case a thread never reaches a safepoint.
const TIMEOUT: Duration = Duration::from_secs(10);

static IS_REPORT_WANTED: AtomicBool = AtomicBool::new(false);

pub trait Sink: Send {
    /// The stack starts with the innermost method, and is not empty.
    fn add(&mut self, stack: &[&'static Method], time: Duration);

    /// At exit, and with `is_final` false on `SIGUSR2`.
    fn report(&mut self, t: &Thread, is_final: bool);
}

pub struct Sampler {
    sinks: Mutex<Vec<Box<dyn Sink>>, rank::Blocking>,
    is_exiting: AtomicBool,
    /// Disconnected once the thread has finished.
    has_finished: Mutex<Option<mpsc::Receiver<()>>>,
}

impl Sampler {
    pub fn new(sinks: Vec<Box<dyn Sink>>) -> Sampler {
        Sampler { sinks: Mutex::new(sinks), is_exiting: AtomicBool::new(false), has_finished: Mutex::default() }
    }

    fn run(&self, t: &mut Thread, mut samples: Samples) {
        let mut sinks = self.sinks.lock();
        while let Ok(sample) = t.stopped(|| samples.take()) {
            let stack = sample.methods(t);
            if !stack.is_empty() {
                for sink in sinks.iter_mut() {
                    sink.add(&stack, sample.time);
                }
            }
            if IS_REPORT_WANTED.swap(false, SeqCst) {
                for sink in sinks.iter_mut() {
                    sink.report(t, false);
                }
            }
            if sample.is_nudge() && self.is_exiting.load(SeqCst) {
                break;
            }
        }
        for sink in sinks.iter_mut() {
            sink.report(t, true);
        }
    }
}

impl Observer for Sampler {
    fn booted(&'static self, _: &mut Thread) {
        extern "C" fn ask_for_report(_: i32) {
            IS_REPORT_WANTED.store(true, SeqCst);
            sampling::nudge();
        }
        // SAFETY: the handler only stores a flag and writes to a pipe.
        unsafe { libc::signal(libc::SIGUSR2, ask_for_report as *const () as usize) };
        let (tell, has_finished) = mpsc::channel();
        *self.has_finished.lock() = Some(has_finished);
        let serve = move |samples| {
            let Ok(mut t) = Thread::attach() else { return };
            self.run(&mut t, samples);
            t.detach();
            drop(tell);
        };
        let builder = std::thread::Builder::new().name("sampler".into());
        if let Err(error) = sampling::start().and_then(|samples| builder.spawn(|| serve(samples))) {
            say(&format!("grimsey: warning: no stacks are sampled: {error}\n"));
        }
    }

    fn exiting(&self) {
        self.is_exiting.store(true, SeqCst);
        sampling::nudge();
        if let Some(has_finished) = &*self.has_finished.lock() {
            let _ = has_finished.recv_timeout(TIMEOUT);
        }
    }
}
