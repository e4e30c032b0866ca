//! `System`, `Runtime`, and the JDK's small questions about the VM.

use grimsey_runtime::compiler::VECTOR_SIZE;
use grimsey_runtime::gc::{self, Collection};
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Class, Handle, KnownMethod, Result, Thread, vm};

use crate::bind::clock::{NANOS_PER_SECOND, monotonic_nanos, wall_clock, wall_millis};
use crate::bind::{Unused, container, jdk, platform_text};
use crate::lang::properties;
use crate::release::release;

static ALLOCATE_BUFFER: KnownMethod = KnownMethod::new("java/nio/ByteBuffer", "allocate", "(I)Ljava/nio/ByteBuffer;");

pub fn nothing() {}

pub fn millis() -> i64 {
    wall_millis()
}

pub fn nanos() -> i64 {
    monotonic_nanos()
}

/// The library counts its spins, so each has to take the processor's time for one.
pub fn pause() {
    std::hint::spin_loop();
}

pub fn nanos_since(second: i64) -> i64 {
    let now = wall_clock();
    let seconds = (now.as_secs() as i64).checked_sub(second).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
    seconds.map_or(-1, |seconds| seconds * NANOS_PER_SECOND + i64::from(now.subsec_nanos()))
}

pub fn ticks(_: Unused) -> i64 {
    monotonic_nanos()
}

pub fn ticks_per_second(_: Unused) -> i64 {
    NANOS_PER_SECOND
}

/// Nothing outside the process can read the counters, so plain buffers serve.
pub fn new_counter(
    t: &mut Thread,
    _: Unused,
    _name: Unused,
    _variability: i32,
    _units: i32,
    _value: i64,
) -> Result<Handle> {
    Ok(ALLOCATE_BUFFER.call(t, &[8.into()])?.handle())
}

pub fn processors(_: Unused) -> i32 {
    container::processors()
}

pub fn load_average(t: &mut Thread, _: Unused, array: Handle, wanted: i32) -> i32 {
    let mut loads = [0.0; 3];
    // SAFETY: there is room for the three that the call can give at most.
    let count = unsafe { libc::getloadavg(loads.as_mut_ptr(), wanted.min(3)) };
    array.obj(t).write_elements(0, &loads[..count.max(0) as usize]);
    count
}

pub fn free_memory(t: &mut Thread, _: Unused) -> i64 {
    let usage = gc::usage(t);
    (usage.capacity - usage.used) as i64
}

pub fn total_memory(t: &mut Thread, _: Unused) -> i64 {
    gc::usage(t).capacity as i64
}

pub fn max_memory(t: &mut Thread, _: Unused) -> i64 {
    gc::usage(t).max as i64
}

pub fn collect(t: &mut Thread, _: Unused) {
    if jdk().config.behavior.allows_explicit_gc {
        gc::collect(t, Collection::Major);
        vm().collector.pending_references.wait_for_handler(t);
    }
}

pub fn halt(t: &mut Thread, status: i32) {
    t.stopped(|| jdk().config.host.exit(status))
}

/// Keys and values, in turn.
pub fn vm_properties(t: &mut Thread) -> Result<Handle> {
    let words: Vec<_> = properties::of(&jdk().config).into_iter().flat_map(<[_; 2]>::from).collect();
    platform_text::strings(t, &words)
}

pub fn vm_arguments(t: &mut Thread) -> Result<Handle> {
    platform_text::strings(t, &jdk().config.vm_arguments)
}

pub fn latest_user_loader(t: &mut Thread) -> Handle {
    let is_accessor =
        |class: &'static Class| release().accessor_superclass.is_some_and(|name| class.extends_boot_class(name));
    let mut classes = t.activations().map(|frame| frame.method.class);
    classes
        .find(|&class| !is_accessor(class) && !class.loader.is_privileged())
        .map_or(Handle::NULL, |class| class.loader.handle())
}

/// It is the same on every processor, so that a program's results are.
pub fn max_lane_count(lane: &'static Class) -> i32 {
    match lane.kind() {
        Some(kind) if lane.is_primitive() => (VECTOR_SIZE / kind.size()) as i32,
        _ => -1,
    }
}

/// The JDK's native library of vector functions has a calling convention of HotSpot's own.
pub fn vector_math_library(t: &mut Thread) -> Result<Handle> {
    t.new_string("java")
}

/// They serve only to choose among that library's functions.
pub fn vector_features(t: &mut Thread) -> Result<Handle> {
    t.new_string("")
}

pub fn finalizes() -> bool {
    jdk().config.options.finalizes
}

pub fn allows_preview() -> bool {
    jdk().config.behavior.allows_preview
}

/// The VM's own mapping, if `path` is the JDK's image, and otherwise null. The JDK only reads it.
pub fn image_buffer(t: &mut Thread, path: Handle) -> Result<Handle> {
    let (path, bytes) = (path.non_null(t)?.obj(t).string_lossy(), jdk().config.image.bytes());
    match i32::try_from(bytes.len()) {
        Ok(length) if jdk().config.installation.home().join("lib/modules") == std::path::Path::new(&path) => {
            (release().new_direct_buffer)(t, bytes.as_ptr() as i64, length.into())
        }
        _ => Ok(Handle::NULL),
    }
}

pub fn strings(t: &mut Thread, texts: &[String]) -> Result<Handle> {
    let class = STRING.get(t)?;
    t.new_array_from(class, texts, |t, text| t.new_string(text))
}
