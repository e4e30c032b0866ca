//! Suspending, resuming, stopping and interrupting threads.

use grimsey_jdk::lang::threads::{has_continuation, is_virtual, state_of};
use grimsey_runtime::known::THREAD_INTERRUPTED;
use grimsey_runtime::{Handle, Thread, ThreadState};

use crate::capabilities::Capability;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{in_live_vm, items};
use crate::threads::{self, checked};

/// Makes a request of each thread, all in one stop of the world. The caller may be among them, and then stands still.
fn ask(t: &mut Thread, threads: &[Handle], request: impl Fn(&Thread, &'static ThreadState) -> Status) -> Vec<Status> {
    let threads: Vec<_> = threads.iter().map(|&thread| checked(t, thread)).collect();
    let outcomes = t.stop_the_world(|t, _| {
        let ask = |thread| match has_continuation(t, thread) {
            true => Err(Error::UNSUPPORTED_OPERATION),
            false => request(t, state_of(t, thread).ok_or(Error::THREAD_NOT_ALIVE)?),
        };
        threads.into_iter().map(|thread| thread.and_then(ask)).collect()
    });
    grimsey_runtime::debug::await_plain_frames(t);
    t.obey_suspension();
    outcomes
}

fn set_suspended<const IS_SUSPENDED: bool>(_: &Thread, thread: &ThreadState) -> Status {
    match (thread.is_suspended(), IS_SUSPENDED) {
        (true, true) => return Err(Error::THREAD_SUSPENDED),
        (false, false) => return Err(Error::THREAD_NOT_SUSPENDED),
        (false, true) => thread.suspend(),
        (true, false) => thread.resume(),
    }
    Ok(())
}

pub extern "C" fn set_one<const IS_SUSPENDED: bool>(env: &Environment, thread: Handle) -> Status {
    env.require(Capability::Suspend)?;
    in_live_vm(env, |t| ask(t, &[thread], set_suspended::<IS_SUSPENDED>)[0])
}

pub extern "C" fn set_list<const IS_SUSPENDED: bool>(
    env: &Environment,
    count: i32,
    threads: *const Handle,
    outcomes: *mut Status,
) -> Status {
    env.require(Capability::Suspend).and(items(outcomes, count))?;
    in_live_vm(env, |t| {
        let all = ask(t, items(threads, count)?, set_suspended::<IS_SUSPENDED>);
        // SAFETY: C has given room for one for each thread.
        unsafe { outcomes.copy_from_nonoverlapping(all.as_ptr(), all.len()) };
        Ok(())
    })
}

pub extern "C" fn set_virtual<const IS_SUSPENDED: bool>(
    env: &Environment,
    count: i32,
    spared: *const Handle,
) -> Status {
    env.require(Capability::Suspend).and(env.require(Capability::VirtualThreads))?;
    let spared = if count == 0 { &[] } else { items(spared, count)? };
    in_live_vm(env, |t| {
        t.scope(|t| {
            let mut chosen = grimsey_jdk::lang::threads::live(t);
            chosen.retain(|&thread| is_virtual(t, thread) && spared.iter().all(|other| other.get(t) != thread.get(t)));
            ask(t, &chosen, set_suspended::<IS_SUSPENDED>);
            Ok(())
        })
    })
}

pub extern "C" fn stop(env: &Environment, thread: Handle, exception: Handle) -> Status {
    env.require(Capability::SignalThread)?;
    in_live_vm(env, |t| {
        exception
            .get(t)
            .filter(|it| it.class().extends_boot_class("java/lang/Throwable"))
            .ok_or(Error::INVALID_OBJECT)?;
        let send = |_: &Thread, thread: &ThreadState| {
            thread.send_exception(exception);
            Ok(())
        };
        ask(t, &[thread], send)[0]
    })
}

pub extern "C" fn interrupt(env: &Environment, thread: Handle) -> Status {
    env.require(Capability::SignalThread)?;
    in_live_vm(env, |t| {
        let thread = threads::living(t, thread)?;
        THREAD_INTERRUPTED.set(t, thread.java_thread(), 1);
        thread.interrupt();
        Ok(())
    })
}
