//! The parts of `java.lang.management` that programs ask about in passing: the runtime, the heap and its collectors.

use std::sync::LazyLock;
use std::time::Instant;

use grimsey_runtime::{Handle, KnownClass, KnownMethod, Result, Thread, gc, vm};

use super::system;
use crate::bind::{Unused, clock};
use crate::release::common::management::{MANAGEMENT, MANAGER_NAME, NEW_COLLECTOR, SUPPORTED};

static POOL: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
static MANAGER: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
static NEW_USAGE: KnownMethod = KnownMethod::new("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");

const COLLECTORS: [&str; 2] = ["Young Generation", "Full Heap"];

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn version(t: &mut Thread) -> Result<Handle> {
    t.new_string("3.0")
}

pub fn process_id(_: Unused) -> i32 {
    std::process::id() as i32
}

pub fn vm_arguments(t: &mut Thread, _: Unused) -> Result<Handle> {
    system::vm_arguments(t)
}

/// It is worked out once, so that it does not move with the wall clock.
pub fn start_time(_: Unused) -> i64 {
    static MILLIS: LazyLock<i64> =
        LazyLock::new(|| clock::wall_clock().saturating_sub(STARTED.elapsed()).as_millis() as i64);
    *MILLIS
}

pub fn uptime(_: Unused) -> i64 {
    STARTED.elapsed().as_millis() as i64
}

pub fn classes_loaded(_: Unused) -> i64 {
    vm().stats.classes_loaded.get() as i64
}

pub fn classes_unloaded(_: Unused) -> i64 {
    vm().stats.classes_unloaded.get() as i64
}

pub fn logs_classes(_: Unused) -> bool {
    vm().options.verbose_class
}

pub fn logs_collections(_: Unused) -> bool {
    vm().options.verbose_gc
}

pub fn memory_pools(t: &mut Thread) -> Result<Handle> {
    let class = POOL.get(t)?.array_class(t)?;
    t.new_array(class, 0)
}

pub fn collector_pools(t: &mut Thread, _: Unused) -> Result<Handle> {
    memory_pools(t)
}

pub fn collection_count(t: &mut Thread, this: Handle) -> i64 {
    [&vm().stats.minor_collections, &vm().stats.major_collections][collector_index(t, this)].get() as i64
}

pub fn collection_time(t: &mut Thread, this: Handle) -> i64 {
    (vm().collector.pause_us[collector_index(t, this)].get() / 1000) as i64
}

pub fn memory_usage(t: &mut Thread, _: Unused, of_heap: bool) -> Result<Handle> {
    let (usage, code) = (gc::usage(t), vm().stats.code_bytes.get() as i64);
    let heap = [vm().options.initial_heap, usage.used, usage.capacity, usage.max].map(|size| size as i64);
    NEW_USAGE.construct(t, &(if of_heap { heap } else { [0, code, code, -1] }).map(Into::into))
}

pub fn pool_collectors(t: &mut Thread, _: Unused) -> Result<Handle> {
    collectors(t)
}

pub fn declare_support(t: &mut Thread) -> Result<()> {
    let class = MANAGEMENT.get(t)?;
    for field in class.fields().iter().filter(|field| SUPPORTED.contains(&field.name)) {
        class.object(t).set_bits(field.kind, field.offset as usize, 1);
    }
    Ok(())
}

pub fn collectors(t: &mut Thread) -> Result<Handle> {
    let class = MANAGER.get(t)?;
    t.new_array_from(class, COLLECTORS, |t, name| {
        let name = t.new_string(name)?;
        NEW_COLLECTOR.construct(t, &[name.into()])
    })
}

fn collector_index(t: &Thread, bean: Handle) -> usize {
    usize::from(MANAGER_NAME.get(t, bean).obj(t).string_lossy() != COLLECTORS[0])
}
