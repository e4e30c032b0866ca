//! A series of calls that the VM's own thread fetches. Handing each one over would cost more than most calls do.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use grimsey_runtime::Thread;

use super::invocation::Session;
use super::worker::Worker;
use super::{Error, Method, Remarks, Value};

/// For the `grimsey` command only: not part of the API.
#[doc(hidden)]
pub trait Client: Send + 'static {
    /// Waits for the next call. `None` ends the series.
    fn next_call(&mut self) -> Option<(Method<'static>, Vec<Value>)>;
    fn answer(&mut self, outcome: Result<Value, Error>, remarks: Remarks);
}

struct State<C> {
    client: C,
    /// Of the running call, with its limit.
    deadline: Option<(Instant, Duration)>,
    /// When the watching thread next looks, unless it is woken.
    next_look: Option<Instant>,
    is_over: bool,
}

struct Series<C> {
    state: Mutex<State<C>>,
    wake: Condvar,
}

/// Returns when the client has no more calls, or has been told of a timeout.
pub fn serve(worker: &Worker, client: impl Client) -> Result<(), Error> {
    let state = Mutex::new(State { client, deadline: None, next_look: None, is_over: false });
    let series = Arc::new(Series { state, wake: Condvar::new() });
    let shared = series.clone();
    worker.run(move |t, session| shared.make_calls(t, session))?;
    series.watch(worker);
    Ok(())
}

impl<C: Client> Series<C> {
    fn lock(&self) -> MutexGuard<'_, State<C>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn make_calls(&self, t: &mut Thread, session: &mut Session) {
        let mut outcome = None;
        while let Some((method, arguments)) = t.stopped(|| self.advance(outcome.take())) {
            outcome = Some(session.answer(t, &method.into_request(arguments)));
        }
    }

    /// Passes on the last call's outcome, and starts the next one's clock.
    fn advance(&self, outcome: Option<(Result<Value, Error>, Remarks)>) -> Option<(Method<'static>, Vec<Value>)> {
        let mut state = self.lock();
        if state.is_over {
            return None;
        }
        if let Some((outcome, remarks)) = outcome {
            state.client.answer(outcome, remarks);
        }
        let call = state.client.next_call();
        let limit = call.as_ref().and_then(|(method, _)| method.timeout);
        state.deadline = limit.and_then(|limit| Some((Instant::now().checked_add(limit)?, limit)));
        state.is_over = call.is_none();
        if state.is_over || state.deadline.is_some_and(|(at, _)| state.next_look.is_none_or(|look| at < look)) {
            self.wake.notify_one();
        }
        call
    }

    fn watch(&self, worker: &Worker) {
        let mut state = self.lock();
        while !state.is_over {
            state.next_look = state.deadline.map(|(at, _)| at);
            match state.deadline.map(|(at, limit)| (at.saturating_duration_since(Instant::now()), limit)) {
                None => state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner),
                Some((Duration::ZERO, limit)) => {
                    state.is_over = true;
                    state.client.answer(Err(worker.halt(limit)), Remarks::default());
                }
                Some((left, _)) => {
                    state = self.wake.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0
                }
            }
        }
    }
}
