//! `ThreadSnapshot`, from which the JDK writes thread dumps that have virtual threads too.

use grimsey_runtime::known::THREAD_NAME;
use grimsey_runtime::{CallStack, Handle, Result, Status, Thread, ThreadState};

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
    /// `None` unless the thread is alive. The world must be stopped.
    fn of(t: &Thread, thread: Handle) -> Option<Moment> {
        let at = |status: i32, stack: CallStack, awaited: Handle, carrier: Handle| {
            let waited_in = if status == Status::Blocked as i32 { Handle::NULL } else { awaited };
            let (stack, park_blocker) = (Stack::waiting_in(t, stack, waited_in), THREAD_PARK_BLOCKER.get(t, thread));
            Some(Moment { status, stack, awaited, park_blocker, carrier })
        };
        let status_of = |state: &'static ThreadState| release().threads.status.get(t, state.java_thread());
        if !threads::has_continuation(t, thread) {
            let state = threads::state_of(t, thread)?;
            return match state.mounted_thread().is_null() {
                true => at(status_of(state), state.call_stack(), state.awaited_object(t), Handle::NULL),
                false => at(Status::Waiting as i32, state.carrier_stack(), Handle::NULL, Handle::NULL),
            };
        }
        if let Some(state) = virtual_threads::carrier_state(t, thread) {
            return at(status_of(state), state.call_stack(), state.awaited_object(t), CARRIER.get(t, thread));
        }
        let (status, continuation) =
            (unmounted_status(STATE.get(t, thread))?, CONTINUATION_OF_THREAD.of(thread.obj(t))?);
        at(status as i32, continuation.frozen_stack(), continuation.frozen_blocker(t), Handle::NULL)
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
    FORMAT_TRACE.call(t, &[trace.into()])?;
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
