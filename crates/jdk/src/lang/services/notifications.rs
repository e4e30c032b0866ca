//! Telling listeners of collections, and of pools that have passed their thresholds.
//!
//! A thread of its own does that, which the first listener or threshold starts. A collection only leaves a report for it, and
//! allocation does nothing: while a pool has a threshold for its usage, the thread looks at the pool now and then.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use grimsey_runtime::gc::{Cause, Collection, Pool, PoolSize, Report};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Global, Handle, Result, Thread, vm};

use super::memory_beans;
use crate::bind::Unused;
use crate::bind::clock::wall_millis;
use crate::lang::threads;
use crate::release::common::management::{
    CLEAR_SENSOR, INFO_BUILDER, MANAGER_NAME, NOTIFY_OF_COLLECTION, TRIGGER_SENSOR,
};

const WATCHING_PERIOD: Duration = Duration::from_millis(20);
const IDLE_PERIOD: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
struct Sensor {
    object: Option<Global>,
    /// Zero for none.
    threshold: usize,
    is_on: bool,
}

/// By pool: that of its usage, and that of its usage after a collection.
static SENSORS: Mutex<[[Sensor; 2]; Pool::ALL.len()]> =
    Mutex::new([[Sensor { object: None, threshold: 0, is_on: false }; 2]; Pool::ALL.len()]);
/// By [`Collection`], the beans that have had listeners, each with whether it still has any.
static COLLECTORS: Mutex<[Option<(Global, bool)>; 2]> = Mutex::new([None; 2]);
static HAS_STARTED: AtomicBool = AtomicBool::new(false);

pub fn listen(t: &mut Thread, collector: Handle, _: Unused, is_on: bool) -> Result<()> {
    // The caller has locked the bean.
    let index = memory_beans::kind_of(t, collector) as usize;
    let known = COLLECTORS.lock()[index];
    let bean = known.map_or_else(|| vm().collector.globals.add(t, collector), |known| known.0);
    COLLECTORS.lock()[index] = Some((bean, is_on));
    wake(t)
}

/// The JDK calls it once for each sensor.
pub fn set_sensor<const IS_AFTER_COLLECTION: bool>(t: &mut Thread, pool: Handle, sensor: Handle) {
    let (pool, sensor) = (memory_beans::pool_of(t, pool), vm().collector.globals.add(t, sensor));
    SENSORS.lock()[pool as usize][usize::from(IS_AFTER_COLLECTION)].object = Some(sensor);
}

pub fn set_threshold<const IS_AFTER_COLLECTION: bool>(t: &mut Thread, pool: Handle, _old: i64, new: i64) -> Result<()> {
    let pool = memory_beans::pool_of(t, pool);
    SENSORS.lock()[pool as usize][usize::from(IS_AFTER_COLLECTION)].threshold = new as usize;
    wake(t)
}

fn wake(t: &mut Thread) -> Result<()> {
    vm().collector.history.subscribe();
    if HAS_STARTED.swap(true, Relaxed) {
        return Ok(());
    }
    threads::start_daemon(t, "Notification Thread", serve).inspect_err(|_| HAS_STARTED.store(false, Relaxed))
}

fn serve(t: &mut Thread) {
    loop {
        let is_watching = SENSORS.lock().iter().any(|[of_usage, _]| of_usage.threshold != 0);
        if let Some(report) = vm().collector.history.next(t, if is_watching { WATCHING_PERIOD } else { IDLE_PERIOD }) {
            for pool in Pool::ALL {
                let after = report.after[pool as usize];
                sense(t, pool, false, report.before[pool as usize]);
                sense(t, pool, false, after);
                if pool.is_collected_by(report.kind) {
                    sense(t, pool, true, after);
                }
            }
            survive(t, |t| notify(t, &report));
        } else {
            for (pool, size) in Pool::ALL.into_iter().zip(vm().collector.history.sizes(t)) {
                sense(t, pool, false, size);
            }
        }
    }
}

/// A listener that throws, or a heap that is full, loses one notification only.
fn survive(t: &mut Thread, work: impl FnOnce(&mut Thread) -> Result<()>) {
    t.scope(|t| {
        let _ = work(t);
        t.take_exception();
    });
}

/// A sensor of usage counts each crossing of its threshold, and the other kind each collection that ends above it.
fn sense(t: &mut Thread, pool: Pool, is_after_collection: bool, size: PoolSize) {
    let (object, was_on, is_on) = {
        let sensor = &mut SENSORS.lock()[pool as usize][usize::from(is_after_collection)];
        let is_on = sensor.threshold != 0 && size.used >= sensor.threshold;
        (sensor.object, std::mem::replace(&mut sensor.is_on, is_on), is_on)
    };
    let Some(object) = object else { return };
    survive(t, |t| {
        if is_on && (is_after_collection || !was_on) {
            let usage = memory_beans::usage_of(t, pool, size)?;
            TRIGGER_SENSOR.call(t, &[object.handle().into(), 1.into(), usage.into()])?;
        } else if was_on && !is_on {
            CLEAR_SENSOR.call(t, &[object.handle().into()])?;
        }
        Ok(())
    });
}

fn notify(t: &mut Thread, report: &Report) -> Result<()> {
    let Some((bean, true)) = COLLECTORS.lock()[report.kind as usize] else { return Ok(()) };
    let action = if report.kind == Collection::Minor { "end of minor GC" } else { "end of major GC" };
    let cause = match report.cause {
        Cause::Allocation => "Allocation Failure",
        Cause::Idle => "G1 Periodic Collection",
        Cause::Metadata => "Metadata GC Threshold",
        Cause::Program => "System.gc()",
        Cause::Command => "Diagnostic Command",
        Cause::Histogram => "Heap Inspection Initiated GC",
        Cause::HeapDump => "Heap Dump Initiated GC",
    };
    let (bean, action, cause) = (bean.handle(), t.new_string(action)?, t.new_string(cause)?);
    let builder = INFO_BUILDER.call(t, &[bean.into()])?.handle();
    let (name, info) = (MANAGER_NAME.get(t, bean), memory_beans::new_info(t, builder, report)?);
    let arguments = [bean.into(), wall_millis().into(), name.into(), action.into(), cause.into(), info.into()];
    NOTIFY_OF_COLLECTION.call(t, &arguments).map(drop)
}
