//! The thread on which calls run. It is ours, so that its stack has the size asked for, and a timeout can leave it behind.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use grimsey_jdk::lang::{loading, threads};
use grimsey_runtime::{Handle, KnownMethod, Thread, ThreadState};

use super::invocation::{Request, Session};
use super::{Error, ErrorKind, Value};
use crate::launch::timeout;

static SET_CONTEXT_LOADER: KnownMethod =
    KnownMethod::new("java/lang/Thread", "setContextClassLoader", "(Ljava/lang/ClassLoader;)V");

type Answer = Result<Value, Error>;
type Job = Box<dyn FnOnce(&mut Thread, &mut Session) + Send>;

pub struct Worker {
    jobs: Sender<Job>,
    state: &'static ThreadState,
}

impl Worker {
    /// `attach` joins the new thread to the VM.
    pub fn start(
        stack_size: usize,
        attach: impl FnOnce() -> Result<Thread, String> + Send + 'static,
    ) -> Result<Worker, Error> {
        let ((jobs, inbox), (started, has_started)) = (mpsc::channel::<Job>(), mpsc::channel());
        let serve = move || match attach() {
            Ok(mut t) => {
                let _ = started.send(Ok(t.state()));
                let mut session = Session::default();
                while let Ok(job) = t.stopped(|| inbox.recv()) {
                    job(&mut t, &mut session);
                }
                // Its `Thread` object lives on, and ending that would run Java, perhaps after a timeout has halted it.
                loop {
                    t.stopped(std::thread::park);
                }
            }
            Err(cause) => _ = started.send(Err(cause)),
        };
        let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(stack_size));
        builder
            .spawn(serve)
            .map_err(|error| Error::new(ErrorKind::Start, format!("cannot start a thread: {error}")))?;
        let state = has_started.recv().map_err(|_| crashed())?.map_err(|cause| Error::new(ErrorKind::Start, cause))?;
        Ok(Worker { jobs, state })
    }

    pub fn replacement() -> Result<Worker, Error> {
        let attach = || attach_main().ok_or_else(|| "the VM has no room for another thread".to_owned());
        Worker::start(grimsey_runtime::vm().options.stack_size, attach)
    }

    /// Does not wait for it.
    pub fn run(&self, job: impl FnOnce(&mut Thread, &mut Session) + Send + 'static) -> Result<(), Error> {
        self.jobs.send(Box::new(job)).map_err(|_| crashed())
    }

    /// After an outer error this worker is of no more use.
    pub fn ask(&self, request: Request, timeout: Option<Duration>) -> Result<Answer, Error> {
        let (outbox, answers) = mpsc::sync_channel(1);
        self.run(move |t, session| _ = outbox.send(session.answer(t, &request).0))?;
        let Some(limit) = timeout else { return answers.recv().map_err(|_| crashed()) };
        answers.recv_timeout(limit).map_err(|cause| match cause {
            RecvTimeoutError::Disconnected => crashed(),
            RecvTimeoutError::Timeout => self.halt(limit),
        })
    }

    /// Stops the thread for good, since its call has taken `limit`.
    pub fn halt(&self, limit: Duration) -> Error {
        let own = self.state;
        let stack = timeout::halt(move |_, state| std::ptr::eq(state, own));
        Error::new(ErrorKind::Timeout, format!("timed out after {} s\n{stack}", limit.as_secs_f64()))
    }
}

fn crashed() -> Error {
    Error::new(ErrorKind::Start, "the VM's thread has panicked")
}

/// Joins the calling thread to the VM, set up as the main thread is.
fn attach_main() -> Option<Thread> {
    let mut t = threads::attach_current(Some("main"), Handle::NULL, false)?;
    let loader = loading::application_loader(&mut t);
    let thread = t.object();
    // It fails only without memory, and a thread that is attached has to be handed on.
    let _ = loader.and_then(|loader| SET_CONTEXT_LOADER.call(&mut t, &[thread.into(), loader.handle().into()]));
    t.take_exception();
    Some(t)
}
