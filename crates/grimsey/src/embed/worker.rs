//! The thread on which calls run. It is ours, so that its stack has the size asked for, and a timeout can leave it behind.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use grimsey_jdk::host;
use grimsey_runtime::{Thread, ThreadState};

use super::invocation::{Invoker, Request};
use super::{Error, ErrorKind, Value};

type Answer = Result<Value, Error>;

pub struct Worker {
    requests: Sender<Request>,
    answers: Receiver<Answer>,
    state: &'static ThreadState,
}

impl Worker {
    /// `attach` joins the new thread to the VM.
    pub fn start(
        stack_size: usize,
        attach: impl FnOnce() -> Result<Thread, String> + Send + 'static,
    ) -> Result<Worker, Error> {
        let ((requests, inbox), (outbox, answers), (started, has_started)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let serve = move || match attach() {
            Ok(mut t) => {
                let _ = started.send(Ok(t.state()));
                let mut invoker = Invoker::default();
                while let Ok(request) = t.stopped(|| inbox.recv()) {
                    let _ = outbox.send(invoker.answer(&mut t, &request));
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
        Ok(Worker { requests, answers, state })
    }

    pub fn replacement() -> Result<Worker, Error> {
        let attach = || host::attach_main().ok_or_else(|| "the VM has no room for another thread".to_owned());
        Worker::start(grimsey_runtime::vm().options.stack_size, attach)
    }

    /// After an outer error this worker is of no more use.
    pub fn ask(&self, request: Request, timeout: Option<Duration>) -> Result<Answer, Error> {
        self.requests.send(request).map_err(|_| crashed())?;
        let Some(limit) = timeout else { return self.answers.recv().map_err(|_| crashed()) };
        self.answers.recv_timeout(limit).map_err(|cause| {
            if cause == RecvTimeoutError::Disconnected {
                return crashed();
            }
            let own = self.state;
            let stack = host::halt(move |_, state| std::ptr::eq(state, own));
            Error::new(ErrorKind::Timeout, format!("timed out after {} s\n{stack}", limit.as_secs_f64()))
        })
    }
}

fn crashed() -> Error {
    Error::new(ErrorKind::Start, "the VM's thread has panicked")
}
