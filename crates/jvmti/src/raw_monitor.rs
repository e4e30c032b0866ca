//! Raw monitors. They work in every phase, on any thread, and during a collection.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use grimsey_jni::Text;
use grimsey_runtime::Thread;
use grimsey_runtime::sync::{Condvar, Mutex, MutexGuard, rank};

use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::events::is_world_stopped;
use crate::ffi::Out;
use crate::threads::take_interrupt;

/// How often a thread that waits looks whether it has been interrupted.
const INTERRUPT_PERIOD: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Monitor {
    state: Mutex<State, rank::Client>,
    vacated: Condvar,
    notified: Condvar,
}

#[derive(Default)]
struct State {
    owner: libc::pthread_t,
    entries: usize,
    waiting: VecDeque<libc::pthread_t>,
}

/// The latest id, and the monitors by theirs. No id is used twice, so a destroyed one stays invalid.
type Registry = (usize, HashMap<usize, Arc<Monitor>>);
static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

fn caller() -> libc::pthread_t {
    // SAFETY: it cannot fail.
    unsafe { libc::pthread_self() }
}

fn find(id: usize) -> Result<Arc<Monitor>, Error> {
    REGISTRY.lock().1.get(&id).cloned().ok_or(Error::INVALID_MONITOR)
}

impl Monitor {
    fn owned(&self) -> Result<MutexGuard<'_, State, rank::Client>, Error> {
        Some(self.state.lock())
            .filter(|state| state.entries > 0 && state.owner == caller())
            .ok_or(Error::NOT_MONITOR_OWNER)
    }

    fn take(&self, mut state: MutexGuard<State, rank::Client>, entries: usize) {
        let thread = Thread::current_state().filter(|_| !is_world_stopped());
        while state.entries == 0 || state.owner != caller() {
            self.vacated.wait_while(&mut state, |state| state.entries > 0);
            // The debugger needs its monitors while the thread is suspended.
            let Some(thread) = thread.filter(|thread| thread.is_suspended()) else { break };
            self.vacated.notify_one();
            state.unlocked(|| thread.wait_while_suspended());
        }
        (state.owner, state.entries) = (caller(), state.entries + entries);
    }
}

pub extern "C" fn create(_: &Environment, name: Text, id: Out<usize>) -> Status {
    name.get().ok_or(Error::NULL_POINTER)?;
    let (latest, all) = &mut *REGISTRY.lock();
    *latest += 1;
    id.set(*latest)?;
    all.insert(*latest, Arc::default());
    Ok(())
}

pub extern "C" fn destroy(_: &Environment, id: usize) -> Status {
    let monitor = find(id)?;
    let mut state = monitor.state.lock();
    if state.entries != 0 && state.owner != caller() {
        return Err(Error::NOT_MONITOR_OWNER);
    }
    state.entries = 0;
    monitor.vacated.notify_all();
    REGISTRY.lock().1.remove(&id);
    Ok(())
}

pub extern "C" fn enter(_: &Environment, id: usize) -> Status {
    find(id).map(|monitor| monitor.take(monitor.state.lock(), 1))
}

pub extern "C" fn exit(_: &Environment, id: usize) -> Status {
    let monitor = find(id)?;
    monitor.owned()?.entries -= 1;
    monitor.vacated.notify_one();
    Ok(())
}

/// A time of zero or less means for ever.
pub extern "C" fn wait(env: &Environment, id: usize, millis: i64) -> Status {
    let monitor = find(id)?;
    let mut state = monitor.owned()?;
    let entries = std::mem::take(&mut state.entries);
    state.waiting.push_back(caller());
    monitor.vacated.notify_one();
    let time = u64::try_from(millis).ok().filter(|&millis| millis > 0).map_or(Duration::MAX, Duration::from_millis);
    let (started, is_waiting) = (Instant::now(), |state: &mut State| state.waiting.contains(&caller()));
    let mut outcome = Ok(());
    while outcome.is_ok()
        && is_waiting(&mut state)
        && let Some(left) = time.checked_sub(started.elapsed())
    {
        if !is_world_stopped() && state.unlocked(|| take_interrupt(env)) {
            outcome = Err(Error::INTERRUPT);
        } else {
            monitor.notified.wait_while_for(&mut state, is_waiting, left.min(INTERRUPT_PERIOD));
        }
    }
    state.waiting.retain(|&other| other != caller());
    monitor.take(state, entries);
    outcome
}

pub extern "C" fn notify<const WAKES_ALL: bool>(_: &Environment, id: usize) -> Status {
    let monitor = find(id)?;
    let waiting = &mut monitor.owned()?.waiting;
    waiting.drain(..if WAKES_ALL { waiting.len() } else { waiting.len().min(1) });
    monitor.notified.notify_all();
    Ok(())
}
