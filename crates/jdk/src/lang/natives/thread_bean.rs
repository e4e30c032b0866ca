//! `ThreadMXBean`: what threads are doing, deadlocks, and their time and allocation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Handle, KnownClass, Result, Status, TIMES_STALLS, Thread, ThreadState, Value, vm};

use super::stack_trace;
use crate::bind::Unused;
use crate::lang::thread_dump::{self, Extent, Snapshot, Stack};
use crate::lang::threads;
use crate::release::common::management::NEW_THREAD_INFO;
use crate::release::common::threads::THREAD_ID;

const INFO_NAME: &str = "java/lang/management/ThreadInfo";
/// For a time that is not measured, a thread that is not alive, and a frame that is not known.
const UNKNOWN: i64 = -1;
/// A bit of a thread's status.
const IN_NATIVE_CODE: i32 = 0x40_0000;

static INFO: KnownClass = KnownClass::new(INFO_NAME);
static IS_TIMING: AtomicBool = AtomicBool::new(true);
/// Only the JDK looks at it: bytes are always counted.
static COUNTS_BYTES: AtomicBool = AtomicBool::new(true);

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
    measure_each(t, ids, results, cpu_nanos::<IS_USER_ONLY>);
}

pub fn cpu_time<const IS_USER_ONLY: bool>(t: &mut Thread, id: i64) -> i64 {
    find(t, id).and_then(cpu_nanos::<IS_USER_ONLY>).unwrap_or(UNKNOWN)
}

fn cpu_nanos<const IS_USER_ONLY: bool>(state: &ThreadState) -> Option<i64> {
    state.cpu_time(IS_USER_ONLY).map(|time| time.as_nanos() as i64)
}

fn measure_each(t: &Thread, ids: Handle, results: Handle, measure: fn(&ThreadState) -> Option<i64>) {
    let by_id: HashMap<i64, Handle> = threads::live(t).into_iter().map(|each| (THREAD_ID.get(t, each), each)).collect();
    let measure = |id: &i64| measure(threads::state_of(t, *by_id.get(id)?)?);
    let values: Vec<i64> = ids.obj(t).elements().iter().map(|id| measure(id).unwrap_or(UNKNOWN)).collect();
    results.obj(t).write_elements(0, &values);
}

pub fn describe_into(t: &mut Thread, ids: Handle, depth: i32, results: Handle) -> Result<()> {
    let infos = describe(t, ids, false, false, depth)?.obj(t);
    for index in 0..infos.length() {
        results.obj(t).set_element(index, infos.element(index));
    }
    Ok(())
}

/// The id zero stands for the caller.
fn find(t: &Thread, id: i64) -> Option<&'static ThreadState> {
    if id == 0 || id == THREAD_ID.get(t, t.object()) {
        return Some(t.state());
    }
    threads::state_of(t, threads::live(t).into_iter().find(|&each| THREAD_ID.get(t, each) == id)?)
}

pub fn times_stalls(_: Unused) -> bool {
    TIMES_STALLS.load(Relaxed)
}

pub fn time_stalls(is_on: bool) {
    TIMES_STALLS.store(is_on, Relaxed);
}

/// The JDK asks this only for all threads, and before it turns the timing on.
pub fn reset_stall_times(t: &mut Thread, _id: i64) {
    t.stop_the_world(|_, all| {
        for state in all {
            state.reset_stall_times();
        }
    });
}

pub fn counts_bytes(_: Unused) -> bool {
    COUNTS_BYTES.load(Relaxed)
}

pub fn count_bytes(is_on: bool) {
    COUNTS_BYTES.store(is_on, Relaxed);
}

pub fn allocated_by(t: &mut Thread, id: i64) -> i64 {
    let read = |t: &Thread| find(t, id).map_or(UNKNOWN, |state| state.allocated_bytes() as i64);
    let is_other = find(t, id).is_some_and(|state| !std::ptr::eq(state, t.state()));
    if is_other { t.stop_the_world(|t, _| read(t)) } else { read(t) }
}

pub fn allocated_by_each(t: &mut Thread, ids: Handle, results: Handle) {
    t.stop_the_world(|t, _| measure_each(t, ids, results, |state| Some(state.allocated_bytes() as i64)));
}

pub fn allocated_by_all(t: &mut Thread) -> i64 {
    let ended = &vm().stats.allocated_by_ended_threads;
    t.stop_the_world(|_, all| ended.get() + all.iter().map(|state| state.allocated_bytes()).sum::<u64>()) as i64
}

/// Without `ids`, of all threads. A negative depth is no limit.
pub fn describe(t: &mut Thread, ids: Handle, monitors: bool, synchronizers: bool, depth: i32) -> Result<Handle> {
    let (ids, depth) = (ids.get(t).map(|ids| ids.elements::<i64>().to_vec()), depth.try_into().unwrap_or(usize::MAX));
    let wanted = ids.as_ref().map(|ids| ids.iter().copied().collect());
    let extent = Extent { ids: wanted.as_ref(), depth, has_monitors: monitors, has_synchronizers: synchronizers };
    let snapshots = thread_dump::take(t, extent);
    let by_id: HashMap<i64, &Snapshot> = snapshots.iter().map(|each| (THREAD_ID.get(t, each.thread), each)).collect();
    let chosen: Vec<Option<&Snapshot>> = match ids {
        Some(ids) => ids.iter().map(|id| by_id.get(id).copied()).collect(),
        None => snapshots.iter().map(Some).collect(),
    };
    let (info, object) = (INFO.get(t)?, OBJECT.get(t)?);
    t.new_array_from(info, chosen, |t, snapshot| {
        let Some(snapshot) = snapshot else { return Ok(Handle::NULL) };
        let Stack { frames, locks } = &snapshot.stack;
        let (frames, [blocks, waits]) = (&frames[..frames.len().min(depth)], snapshot.stalls);
        let depths: Vec<i32> =
            locks.iter().map(|&(depth, _)| if depth < frames.len() { depth as i32 } else { UNKNOWN as i32 }).collect();
        let (status, awaited, owner) = match snapshot.carried {
            Some((carried, _)) => (Status::Waiting as i32, carried, carried),
            None if snapshot.is_in_native_code => (snapshot.status | IN_NATIVE_CODE, snapshot.awaited, snapshot.owner),
            None => (snapshot.status, snapshot.awaited, snapshot.owner),
        };
        let millis = |time: Duration| if TIMES_STALLS.load(Relaxed) { time.as_millis() as i64 } else { UNKNOWN };
        let arguments: [Value; 12] = [
            snapshot.thread.into(),
            status.into(),
            awaited.into(),
            owner.into(),
            (blocks.0 as i64).into(),
            millis(blocks.1).into(),
            (waits.0 as i64).into(),
            millis(waits.1).into(),
            stack_trace::new_elements(t, frames)?.into(),
            t.new_array_from(object, locks, |_, &(_, each)| Ok(each))?.into(),
            t.new_primitive_array(Kind::Int, &depths)?.into(),
            t.new_array_from(object, &snapshot.synchronizers, |_, &each| Ok(each))?.into(),
        ];
        NEW_THREAD_INFO.construct(t, &arguments)
    })
}

/// Null if there are none.
pub fn deadlocked<const THROUGH_SYNCHRONIZERS: bool>(t: &mut Thread) -> Result<Handle> {
    let snapshots = thread_dump::take(t, Extent::default());
    let stuck = thread_dump::deadlocks(t, &snapshots, THROUGH_SYNCHRONIZERS).concat();
    let class = threads::CLASS.get(t)?;
    if stuck.is_empty() { Ok(Handle::NULL) } else { t.new_array_from(class, stuck, |_, at| Ok(snapshots[at].thread)) }
}
