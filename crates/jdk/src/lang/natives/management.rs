//! The beans of the runtime, of class loading and of the compilers.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use grimsey_runtime::{Handle, Result, Thread, vm};

use super::system;
use crate::bind::{Unused, clock};
use crate::release::common::management::{MANAGEMENT, SUPPORTED};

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
    vm().logs_classes.load(Relaxed)
}

pub fn log_classes(is_on: bool) {
    vm().logs_classes.store(is_on, Relaxed);
}

pub fn logs_collections(_: Unused) -> bool {
    vm().logs_collections.load(Relaxed)
}

pub fn log_collections(_: Unused, is_on: bool) {
    vm().logs_collections.store(is_on, Relaxed);
}

pub fn compile_time(_: Unused) -> i64 {
    ((vm().stats.compile_ns.get() + vm().stats.optimize_ns.get()) / 1_000_000) as i64
}

pub fn declare_support(t: &mut Thread) -> Result<()> {
    let class = MANAGEMENT.get(t)?;
    for field in class.fields().iter().filter(|field| SUPPORTED.contains(&field.name)) {
        class.object(t).set_bits(field.kind, field.offset as usize, 1);
    }
    Ok(())
}
