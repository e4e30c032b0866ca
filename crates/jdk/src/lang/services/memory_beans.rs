//! The beans of the memory pools, of the collectors and of the other managers.
//!
//! Monitors tell the generations apart by name, so the names are those of HotSpot's serial collector, which has the same spaces.

use std::time::Instant;

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::gc::{self, Collection, Pool, PoolSize, PoolSizes, Report};
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Handle, KnownClass, KnownMethod, Result, Thread, vm};

use crate::bind::Unused;
use crate::lang::natives::management::STARTED;
use crate::lang::reflect::boxing::boxed;
use crate::release::common::management::{
    ALL_MANAGERS, ALL_POOLS, MANAGER_NAME, NEW_COLLECTION_INFO, NEW_COLLECTOR, NEW_FULL_COLLECTOR, NEW_MANAGER,
    NEW_POOL, POOL_NAME,
};

/// For a size that has no limit, and a threshold that cannot be set.
const UNDEFINED: i64 = -1;

static POOL: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
static MANAGER: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
static USAGE: KnownClass = KnownClass::new("java/lang/management/MemoryUsage");
static NEW_USAGE: KnownMethod = KnownMethod::new("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Collector(Collection),
    Of(Pool),
}

const MANAGERS: [(Manager, &str); 4] = [
    (Manager::Collector(Collection::Minor), "Copy"),
    (Manager::Collector(Collection::Major), "MarkSweepCompact"),
    (Manager::Of(Pool::Metadata), "Metaspace Manager"),
    (Manager::Of(Pool::Code), "CodeCacheManager"),
];

impl Manager {
    fn of(t: &Thread, bean: Handle) -> Manager {
        let name = MANAGER_NAME.get(t, bean).obj(t).string_lossy();
        MANAGERS.into_iter().find(|manager| manager.1 == name).unwrap_or(MANAGERS[0]).0
    }

    fn manages(self, pool: Pool) -> bool {
        match self {
            Manager::Collector(kind) => pool.is_collected_by(kind),
            Manager::Of(own) => own == pool,
        }
    }
}

pub(super) fn name_of(pool: Pool) -> &'static str {
    match pool {
        Pool::Eden => "Eden Space",
        Pool::Survivors => "Survivor Space",
        Pool::Old => "Tenured Gen",
        Pool::Metadata => "Metaspace",
        Pool::Code => "CodeCache",
    }
}

pub(super) fn pool_of(t: &Thread, bean: Handle) -> Pool {
    let name = POOL_NAME.get(t, bean).obj(t).string_lossy();
    Pool::ALL.into_iter().find(|&pool| name_of(pool) == name).unwrap_or(Pool::Old)
}

pub(super) fn kind_of(t: &Thread, collector: Handle) -> Collection {
    if let Manager::Collector(kind) = Manager::of(t, collector) { kind } else { Collection::Major }
}

pub fn new_pools(t: &mut Thread) -> Result<Handle> {
    let class = POOL.get(t)?;
    t.new_array_from(class, Pool::ALL, |t, pool| {
        // A young space fills up all the time, so a threshold for its usage would say nothing.
        let can_be_set = [!pool.is_collected_by(Collection::Minor), pool.is_heap()];
        let [now, after_collection] = can_be_set.map(|can| if can { 0 } else { UNDEFINED });
        let name = t.new_string(name_of(pool))?;
        NEW_POOL.construct(t, &[name.into(), pool.is_heap().into(), now.into(), after_collection.into()])
    })
}

pub fn new_managers(t: &mut Thread) -> Result<Handle> {
    let class = MANAGER.get(t)?;
    let new_collector = if NEW_FULL_COLLECTOR.get(t).is_ok() { &NEW_FULL_COLLECTOR } else { &NEW_COLLECTOR };
    t.take_exception();
    t.new_array_from(class, MANAGERS, |t, (manager, name)| {
        let name = t.new_string(name)?;
        (if matches!(manager, Manager::Collector(_)) { new_collector } else { &NEW_MANAGER })
            .construct(t, &[name.into()])
    })
}

/// Those of the JDK's beans that pass the test.
fn select(
    t: &mut Thread,
    all: &KnownMethod,
    class: &KnownClass,
    test: impl Fn(&Thread, Handle) -> bool,
) -> Result<Handle> {
    let (all, class) = (all.call(t, &[])?.handle(), class.get(t)?);
    let beans = (0..all.obj(t).length()).map(|index| t.handle(all.obj(t).element(index)));
    let chosen: Vec<Handle> = beans.filter(|&bean| test(t, bean)).collect();
    t.new_array_from(class, chosen, |_, bean| Ok(bean))
}

pub fn pools_of(t: &mut Thread, manager: Handle) -> Result<Handle> {
    select(t, &ALL_POOLS, &POOL, |t, pool| Manager::of(t, manager).manages(pool_of(t, pool)))
}

pub fn managers_of(t: &mut Thread, pool: Handle) -> Result<Handle> {
    select(t, &ALL_MANAGERS, &MANAGER, |t, manager| Manager::of(t, manager).manages(pool_of(t, pool)))
}

fn new_usage(t: &mut Thread, initial: usize, size: PoolSize, max: Option<usize>) -> Result<Handle> {
    // The constructor insists on their order.
    let committed = size.committed.max(size.used);
    let max = max.map_or(UNDEFINED, |max| max.max(committed) as i64);
    NEW_USAGE.construct(t, &[initial as i64, size.used as i64, committed as i64, max].map(Into::into))
}

pub(super) fn usage_of(t: &mut Thread, pool: Pool, size: PoolSize) -> Result<Handle> {
    let max = match pool {
        Pool::Old => Some(gc::usage(t).max),
        Pool::Code => Some(vm().options.code_cache_size),
        Pool::Eden | Pool::Survivors | Pool::Metadata => None,
    };
    new_usage(t, 0, size, max)
}

pub fn total_usage(t: &mut Thread, _: Unused, of_heap: bool) -> Result<Handle> {
    if of_heap {
        let heap = gc::usage(t);
        return new_usage(
            t,
            vm().options.initial_heap,
            PoolSize { used: heap.used, committed: heap.capacity },
            Some(heap.max),
        );
    }
    let sizes = Pool::ALL.into_iter().zip(vm().collector.history.sizes(t));
    let used = sizes.filter(|(pool, _)| !pool.is_heap()).map(|(_, size)| size.used).sum();
    new_usage(t, 0, PoolSize { used, committed: used }, None)
}

pub fn usage(t: &mut Thread, bean: Handle) -> Result<Handle> {
    let pool = pool_of(t, bean);
    usage_of(t, pool, vm().collector.history.sizes(t)[pool as usize])
}

pub fn peak_usage(t: &mut Thread, bean: Handle) -> Result<Handle> {
    let pool = pool_of(t, bean);
    usage_of(t, pool, vm().collector.history.peak(t, pool))
}

pub fn reset_peak(t: &mut Thread, bean: Handle) {
    vm().collector.history.reset_peak(t, pool_of(t, bean));
}

/// Null for a pool that is not collected.
pub fn usage_after_collection(t: &mut Thread, bean: Handle) -> Result<Handle> {
    let pool = pool_of(t, bean);
    let kinds = [Collection::Minor, Collection::Major].into_iter().filter(|&kind| pool.is_collected_by(kind));
    let last = kinds.filter_map(|kind| vm().collector.history.latest(kind)).max_by_key(|report| report.started);
    let size = last.map(|report| report.after[pool as usize]).unwrap_or_default();
    if pool.is_heap() { usage_of(t, pool, size) } else { Ok(Handle::NULL) }
}

pub fn collection_count(t: &mut Thread, collector: Handle) -> i64 {
    vm().collector.history.latest(kind_of(t, collector)).map_or(0, |report| report.number as i64)
}

pub fn collection_time(t: &mut Thread, collector: Handle) -> i64 {
    (vm().collector.pause_us[kind_of(t, collector) as usize].get() / 1000) as i64
}

/// RMI asks, in order to collect now and then for its remote references.
pub fn millis_since_major_collection() -> i64 {
    let last = vm().collector.history.latest(Collection::Major);
    last.map_or(*STARTED, |report| report.started + report.pause).elapsed().as_millis() as i64
}

/// Beside its sizes and times a `GcInfo` has one number, as on HotSpot.
pub fn extra_count(_: Unused, _: Unused) -> i32 {
    1
}

pub fn describe_extras(
    t: &mut Thread,
    _: Unused,
    _: Unused,
    _: i32,
    names: Handle,
    types: Handle,
    descriptions: Handle,
) -> Result<()> {
    for (array, text) in [(names, "GcThreadCount"), (descriptions, "Number of GC threads")] {
        let text = t.new_string(text)?;
        array.obj(t).set_element(0, text.get(t));
    }
    types.obj(t).write_elements(0, &[u16::from(b'I')]);
    Ok(())
}

pub(super) fn new_info(t: &mut Thread, builder: Handle, report: &Report) -> Result<Handle> {
    let (usage, object) = (USAGE.get(t)?, OBJECT.get(t)?);
    let mut usages =
        |sizes: PoolSizes| t.new_array_from(usage, Pool::ALL, |t, pool| usage_of(t, pool, sizes[pool as usize]));
    let (before, after) = (usages(report.before)?, usages(report.after)?);
    let extras = t.new_array_from(object, [1], |t, threads: i32| boxed(t, Some(Kind::Int), threads.into()))?;
    let millis = |time: Instant| (time - *STARTED).as_millis() as i64;
    let [number, start, end] =
        [report.number as i64, millis(report.started), millis(report.started + report.pause)].map(Into::into);
    NEW_COLLECTION_INFO.construct(t, &[builder.into(), number, start, end, before.into(), after.into(), extras.into()])
}

/// Null before the first.
#[expect(clippy::too_many_arguments, reason = "they are the native method's")]
pub fn last_collection(
    t: &mut Thread,
    builder: Handle,
    collector: Handle,
    _: i32,
    _: Unused,
    _: Unused,
    _: Unused,
    _: Unused,
) -> Result<Handle> {
    let report = vm().collector.history.latest(kind_of(t, collector));
    report.map_or(Ok(Handle::NULL), |report| new_info(t, builder, &report))
}
