//! Questions about who has, and who wants, the monitors of objects.

use grimsey_jdk::release::release;
use grimsey_runtime::{Handle, Thread, ThreadState};

use crate::capabilities::Capability;
use crate::environment::Environment;
use crate::error::{Error, Status};
use crate::ffi::{Out, copy_out, in_live_vm};
use crate::threads::living;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Owned {
    monitor: Handle,
    depth: i32,
}

#[repr(C)]
pub struct Usage {
    owner: Handle,
    entries: i32,
    blocked_count: i32,
    blocked: *mut Handle,
    waiting_count: i32,
    waiting: *mut Handle,
}

fn owned(t: &mut Thread, thread: Handle) -> Result<Vec<Owned>, Error> {
    let thread = living(t, thread)?;
    let locks = t.stop_the_world(|t, _| thread.call_stack().locked_objects(t, Handle::NULL));
    Ok(locks.into_iter().map(|(depth, monitor)| Owned { monitor, depth: depth as i32 }).collect())
}

pub extern "C" fn get_owned(env: &Environment, thread: Handle, count: Out<i32>, all: Out<*mut Handle>) -> Status {
    env.require(Capability::OwnedMonitors)?;
    in_live_vm(env, |t| all.set_all(count, &owned(t, thread)?.iter().map(|it| it.monitor).collect::<Vec<_>>()))
}

pub extern "C" fn get_owned_with_depths(
    env: &Environment,
    thread: Handle,
    count: Out<i32>,
    all: Out<*mut Owned>,
) -> Status {
    env.require(Capability::MonitorDepths)?;
    in_live_vm(env, |t| all.set_all(count, &owned(t, thread)?))
}

pub extern "C" fn get_contended(env: &Environment, thread: Handle, monitor: Out<Handle>) -> Status {
    env.require(Capability::ContendedMonitor)?;
    in_live_vm(env, |t| {
        let thread = living(t, thread)?;
        monitor.set(t.stop_the_world(|t, _| thread.awaited_object(t)))
    })
}

pub extern "C" fn get_usage(env: &Environment, object: Handle, usage: Out<Usage>) -> Status {
    env.require(Capability::MonitorUsage)?;
    in_live_vm(env, |t| {
        t.stop_the_world(|t, threads| {
            let object = object.get(t).ok_or(Error::INVALID_OBJECT)?;
            let handle = |thread: &&'static ThreadState| t.handle(thread.java_thread().get(t));
            let owner = threads.iter().find(|thread| thread.owns(object)).map(handle);
            let users = threads.iter().filter(|thread| thread.awaited_object(t).get(t) == Some(object)).map(handle);
            let is_blocked =
                |&thread: &Handle| release().threads.status.get(t, thread) == grimsey_runtime::Status::Blocked as i32;
            let (blocked, waiting): (Vec<_>, Vec<_>) = users.partition(is_blocked);
            usage.set(Usage {
                owner: owner.unwrap_or(Handle::NULL),
                entries: owner.map_or(0, |_| object.lock_entries() as i32),
                blocked_count: blocked.len() as i32,
                blocked: copy_out(&blocked)?,
                waiting_count: waiting.len() as i32,
                waiting: copy_out(&waiting)?,
            })
        })
    })
}
