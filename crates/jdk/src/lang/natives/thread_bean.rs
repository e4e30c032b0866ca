//! `ThreadMXBean`: what threads are doing, deadlocks, and processor time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Handle, Implementation, KnownClass, KnownMethod, Result, Thread, Value};

use super::{stack_trace, thread};
use crate::lang::thread_dump::{self, Picture};
use crate::lang::threads;

const INFO_NAME: &str = "java/lang/management/ThreadInfo";
/// For a time that is not measured, a thread that is not alive, and a frame that is not known.
const UNKNOWN: i64 = -1;

static INFO: KnownClass = KnownClass::new(INFO_NAME);
static NEW_INFO: KnownMethod = KnownMethod::new(
    INFO_NAME,
    "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
     [Ljava/lang/Object;[I[Ljava/lang/Object;)V",
);
static IS_TIMING: AtomicBool = AtomicBool::new(true);

pub fn implement(name: &str) -> Option<Implementation> {
    let is_user_only = name.contains("User");
    Some(match name {
        "getThreads" => native!(|t| thread::array_of_live(t)?),
        "getLiveThreadCount" => native!(|t| threads::live(t).len() as i32),
        "getDaemonThreadCount" => {
            native!(|t| threads::live(t).into_iter().filter(|&thread| threads::is_daemon(t, thread)).count() as i32)
        }
        "getPeakThreadCount" => native!(|_| threads::CENSUS.lock().peak),
        "getTotalThreadCount" => native!(|_| threads::CENSUS.lock().started),
        "resetPeakThreadCount0" => native!(|_| threads::CENSUS.lock().reset_peak()),
        "isThreadCpuTimeEnabled" => native!(|_| IS_TIMING.load(Relaxed)),
        "setThreadCpuTimeEnabled0" => native!(|_, is_on: bool| IS_TIMING.store(is_on, Relaxed)),
        "getThreadTotalCpuTime0" | "getThreadUserCpuTime0" => native!(|t, id: i64| cpu_time(t, id, is_user_only)),
        "getThreadTotalCpuTime1" | "getThreadUserCpuTime1" => native!(|t, ids: Handle, results: Handle| {
            let times: Vec<i64> = ids.obj(t).elements().iter().map(|&id| cpu_time(t, id, is_user_only)).collect();
            results.obj(t).write_elements(0, &times)
        }),
        "getThreadInfo1" => native!(|t, ids: Handle, depth: i32, results: Handle| {
            let infos = describe(t, ids, depth, [false; 2])?.obj(t);
            (0..infos.length()).for_each(|index| results.obj(t).set_element(index, infos.element(index)))
        }),
        "dumpThreads0" => native!(|t, ids: Handle, monitors: bool, synchronizers: bool, depth: i32| {
            describe(t, ids, depth, [monitors, synchronizers])?
        }),
        "findMonitorDeadlockedThreads0" => native!(|t| deadlocked(t, false)?),
        "findDeadlockedThreads0" => native!(|t| deadlocked(t, true)?),
        _ => return None,
    })
}

/// The id zero stands for the caller.
fn cpu_time(t: &Thread, id: i64, is_user_only: bool) -> i64 {
    let other = || threads::state_of(t, threads::live(t).into_iter().find(|&each| threads::ID.get(t, each) == id)?);
    let state = if id == 0 { Some(t.state()) } else { other() };
    state.and_then(|state| state.cpu_time(is_user_only)).map_or(UNKNOWN, |time| time.as_nanos() as i64)
}

/// Without `ids`, of all threads. A negative depth is no limit.
fn describe(t: &mut Thread, ids: Handle, depth: i32, [monitors, synchronizers]: [bool; 2]) -> Result<Handle> {
    let pictures = thread_dump::take(t, synchronizers);
    let find = |&id: &i64| pictures.iter().find(|picture| threads::ID.get(t, picture.thread) == id);
    let chosen: Vec<Option<&Picture>> =
        ids.get(t).map_or_else(|| pictures.iter().map(Some).collect(), |ids| ids.elements().iter().map(find).collect());
    let (info, object) = (INFO.get(t)?, OBJECT.get(t)?);
    t.new_array_from(info, chosen, |t, picture| {
        let Some(picture) = picture else { return Ok(Handle::NULL) };
        let frames = &picture.frames[..picture.frames.len().min(depth.try_into().unwrap_or(usize::MAX))];
        let (held, [blocks, waits]) = (if monitors { &picture.monitors[..] } else { &[] }, picture.stalls);
        let arguments: [Value; 12] = [
            picture.thread.into(),
            picture.status.into(),
            picture.awaited.into(),
            picture.owner.into(),
            (blocks as i64).into(),
            UNKNOWN.into(),
            (waits as i64).into(),
            UNKNOWN.into(),
            stack_trace::new_elements(t, frames)?.into(),
            t.new_array_from(object, held, |_, &each| Ok(each))?.into(),
            t.new_primitive_array(Kind::Int, &vec![UNKNOWN as i32; held.len()])?.into(),
            t.new_array_from(object, &picture.synchronizers, |_, &each| Ok(each))?.into(),
        ];
        NEW_INFO.construct(t, &arguments)
    })
}

/// Null if there are none.
fn deadlocked(t: &mut Thread, through_synchronizers: bool) -> Result<Handle> {
    let pictures = thread_dump::take(t, false);
    let stuck = thread_dump::deadlocks(t, &pictures, through_synchronizers).concat();
    let class = threads::CLASS.get(t)?;
    if stuck.is_empty() { Ok(Handle::NULL) } else { t.new_array_from(class, stuck, |_, at| Ok(pictures[at].thread)) }
}
