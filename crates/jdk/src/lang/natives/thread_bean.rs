//! `ThreadMXBean`: what threads are doing, deadlocks, and processor time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Handle, KnownClass, Result, Thread, Value};

use super::stack_trace;
use crate::bind::Unused;
use crate::lang::thread_dump::{self, Snapshot, Stack};
use crate::lang::threads;
use crate::release::common::management::NEW_THREAD_INFO;
use crate::release::common::threads::THREAD_ID;

const INFO_NAME: &str = "java/lang/management/ThreadInfo";
/// For a time that is not measured, a thread that is not alive, and a frame that is not known.
const UNKNOWN: i64 = -1;

static INFO: KnownClass = KnownClass::new(INFO_NAME);
static IS_TIMING: AtomicBool = AtomicBool::new(true);

pub fn live_count(t: &mut Thread, _: Unused) -> i32 {
    threads::live(t).len() as i32
}

pub fn daemon_count(t: &mut Thread, _: Unused) -> i32 {
    threads::live(t).into_iter().filter(|&thread| threads::is_daemon(t, thread)).count() as i32
}

pub fn peak_count(_: Unused) -> i32 {
    threads::CENSUS.lock().peak
}

pub fn started_count(_: Unused) -> i64 {
    threads::CENSUS.lock().started
}

pub fn reset_peak_count() {
    threads::CENSUS.lock().reset_peak();
}

pub fn is_timing(_: Unused) -> bool {
    IS_TIMING.load(Relaxed)
}

pub fn set_timing(is_on: bool) {
    IS_TIMING.store(is_on, Relaxed);
}

pub fn cpu_times<const IS_USER_ONLY: bool>(t: &mut Thread, ids: Handle, results: Handle) {
    let ids = ids.obj(t).elements::<i64>().to_vec();
    let times: Vec<i64> = ids.into_iter().map(|id| cpu_time::<IS_USER_ONLY>(t, id)).collect();
    results.obj(t).write_elements(0, &times);
}

pub fn describe_into(t: &mut Thread, ids: Handle, depth: i32, results: Handle) -> Result<()> {
    let infos = describe(t, ids, false, false, depth)?.obj(t);
    for index in 0..infos.length() {
        results.obj(t).set_element(index, infos.element(index));
    }
    Ok(())
}

/// The id zero stands for the caller.
pub fn cpu_time<const IS_USER_ONLY: bool>(t: &mut Thread, id: i64) -> i64 {
    let other = || threads::state_of(t, threads::live(t).into_iter().find(|&each| THREAD_ID.get(t, each) == id)?);
    let state = if id == 0 { Some(t.state()) } else { other() };
    state.and_then(|state| state.cpu_time(IS_USER_ONLY)).map_or(UNKNOWN, |time| time.as_nanos() as i64)
}

/// Without `ids`, of all threads. A negative depth is no limit.
pub fn describe(t: &mut Thread, ids: Handle, monitors: bool, synchronizers: bool, depth: i32) -> Result<Handle> {
    let snapshots = thread_dump::take(t, synchronizers);
    let find = |&id: &i64| snapshots.iter().find(|snapshot| THREAD_ID.get(t, snapshot.thread) == id);
    let chosen: Vec<Option<&Snapshot>> = ids
        .get(t)
        .map_or_else(|| snapshots.iter().map(Some).collect(), |ids| ids.elements().iter().map(find).collect());
    let (info, object) = (INFO.get(t)?, OBJECT.get(t)?);
    t.new_array_from(info, chosen, |t, snapshot| {
        let Some(snapshot) = snapshot else { return Ok(Handle::NULL) };
        let Stack { frames, locks } = &snapshot.stack;
        let frames = &frames[..frames.len().min(depth.try_into().unwrap_or(usize::MAX))];
        let (held, [blocks, waits]) = (if monitors { &locks[..] } else { &[] }, snapshot.stalls);
        let depths: Vec<i32> =
            held.iter().map(|&(depth, _)| if depth < frames.len() { depth as i32 } else { UNKNOWN as i32 }).collect();
        let arguments: [Value; 12] = [
            snapshot.thread.into(),
            snapshot.status.into(),
            snapshot.awaited.into(),
            snapshot.owner.into(),
            (blocks as i64).into(),
            UNKNOWN.into(),
            (waits as i64).into(),
            UNKNOWN.into(),
            stack_trace::new_elements(t, frames)?.into(),
            t.new_array_from(object, held, |_, &(_, each)| Ok(each))?.into(),
            t.new_primitive_array(Kind::Int, &depths)?.into(),
            t.new_array_from(object, &snapshot.synchronizers, |_, &each| Ok(each))?.into(),
        ];
        NEW_THREAD_INFO.construct(t, &arguments)
    })
}

/// Null if there are none.
pub fn deadlocked<const THROUGH_SYNCHRONIZERS: bool>(t: &mut Thread) -> Result<Handle> {
    let snapshots = thread_dump::take(t, false);
    let stuck = thread_dump::deadlocks(t, &snapshots, THROUGH_SYNCHRONIZERS).concat();
    let class = threads::CLASS.get(t)?;
    if stuck.is_empty() { Ok(Handle::NULL) } else { t.new_array_from(class, stuck, |_, at| Ok(snapshots[at].thread)) }
}
