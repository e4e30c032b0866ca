//! `ThreadSnapshot`, from which the JDK writes thread dumps that have virtual threads too.

use grimsey_runtime::known::THREAD_NAME;
use grimsey_runtime::{Handle, Result, Status, Thread};

use super::stack_trace;
use crate::lang::thread_dump::Stack;
use crate::lang::{threads, virtual_threads};
use crate::release::common::threads::THREAD_PARK_BLOCKER;
use crate::release::jdk21::virtual_threads::{CARRIER, CONTINUATION_OF_THREAD};
use crate::release::jdk25::virtual_threads::*;
use crate::release::release;

/// A thread at one moment.
struct Moment {
    status: i32,
    stack: Stack,
    /// The object whose monitor it is blocked on or waits in, or null.
    awaited: Handle,
    park_blocker: Handle,
    carrier: Handle,
}

impl Moment {
    /// `None` unless the thread is alive. The world must be stopped, unless the thread is kept from running otherwise.
    fn of(t: &Thread, thread: Handle) -> Option<Moment> {
        let park_blocker = THREAD_PARK_BLOCKER.get(t, thread);
        let (state, stack, carrier) = if !threads::has_continuation(t, thread) {
            let state = threads::state_of(t, thread)?;
            (state, state.carrier_stack(), Handle::NULL)
        } else if let Some(state) = virtual_threads::carrier_state(t, thread) {
            (state, state.call_stack(), CARRIER.get(t, thread))
        } else {
            let (status, continuation) =
                (unmounted_status(STATE.get(t, thread))?, CONTINUATION_OF_THREAD.of(thread.obj(t))?);
            let (stack, awaited) = (Stack::with_locks(t, continuation.frozen_stack()), continuation.frozen_blocker(t));
            return Some(Moment { status: status as i32, stack, awaited, park_blocker, carrier: Handle::NULL });
        };
        let is_carrying = carrier.is_null() && !state.mounted_thread().is_null();
        let (status, awaited) = match is_carrying {
            true => (Status::Waiting as i32, Handle::NULL),
            false => (release().threads.status.get(t, state.java_thread()), state.awaited_object(t)),
        };
        Some(Moment { status, stack: Stack::with_locks(t, stack), awaited, park_blocker, carrier })
    }

    fn blocker(&self) -> (BlockerKind, Handle) {
        match self.status {
            _ if self.awaited.is_null() => (BlockerKind::Parked, self.park_blocker),
            status if status == Status::Blocked as i32 => (BlockerKind::WaitingToLock, self.awaited),
            _ => (BlockerKind::WaitingOn, self.awaited),
        }
    }
}

/// Null unless the thread is alive.
pub fn create(t: &mut Thread, thread: Handle) -> Result<Handle> {
    let thread = thread.non_null(t)?;
    let Some(moment) = t.stop_the_world(|t, _| Moment::of(t, thread)) else { return Ok(Handle::NULL) };
    let (snapshot, lock_class) = (SNAPSHOT.allocate(t)?, LOCK.get(t)?);
    let trace = stack_trace::new_elements(t, &moment.stack.frames)?;
    let locks = t.new_array_from(lock_class, &moment.stack.locks, |t, &(depth, object)| {
        let lock = LOCK.allocate(t)?;
        LOCK_DEPTH.set(t, lock, depth as i32);
        LOCK_OBJECT.set(t, lock, object);
        Ok(lock)
    })?;
    let (kind, blocker) = moment.blocker();
    SNAPSHOT_THREAD_NAME.set(t, snapshot, THREAD_NAME.get(t, thread));
    SNAPSHOT_STATUS.set(t, snapshot, moment.status);
    SNAPSHOT_CARRIER.set(t, snapshot, moment.carrier);
    SNAPSHOT_TRACE.set(t, snapshot, trace);
    SNAPSHOT_LOCKS.set(t, snapshot, locks);
    SNAPSHOT_BLOCKER_KIND.set(t, snapshot, kind as i32);
    SNAPSHOT_BLOCKER.set(t, snapshot, blocker);
    Ok(snapshot)
}
