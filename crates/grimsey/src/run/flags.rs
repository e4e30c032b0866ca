//! The `-XX:` flags that set the VM's sizes and limits, and those that print the outcome.

use std::time::Duration;

use grimsey_jdk::bind::container;
use grimsey_jdk::lang::services;
use grimsey_options::{HeapSizes, Settings};
use grimsey_runtime::code::MAX_CODE_CACHE;
use grimsey_runtime::gc::MAX_HEAP;
use grimsey_runtime::{Options, Tier, limits};

const MIN_HEAP: u64 = 4 << 20;
const MAX_GC_THREADS: u64 = 256;
const MAX_STACK: u64 = 1 << 30;
pub const MIN_CODE_CACHE: usize = 16 << 10;

pub fn apply(settings: &mut Settings, options: &mut Options) -> Result<(), String> {
    let flags = &settings.flags;
    let heap = HeapSizes::of(flags, || container::memory(settings.behavior.heeds_container));
    let heap = heap.map_err(|mistake| mistake.to_string())?;
    if heap.is_explicit && heap.max > MAX_HEAP as u64 {
        settings.warnings.push("the heap is limited to 29g".into());
    }
    let most = if heap.is_explicit { MAX_HEAP } else { MAX_HEAP.min(limits::largest_default_heap()) };
    options.max_heap = heap.max.clamp(MIN_HEAP, most as u64) as usize;
    options.initial_heap = heap.initial.min(most as u64) as usize;
    let positive = |name| flags.number(name).filter(|&number| number > 0);
    if let Some(millis) = positive("MaxGCPauseMillis") {
        options.gc_tuning.pause_goal = Duration::from_millis(millis.min(u32::MAX.into()));
    }
    let threads = positive("ParallelGCThreads").or(positive("ActiveProcessorCount"));
    options.gc_tuning.threads = threads.map(|count| count.min(MAX_GC_THREADS) as usize);
    options.gc_tuning.forces_threads = !flags.is_on("UseDynamicNumberOfGCThreads", true);
    if flags.has("G1PeriodicGCInterval") {
        options.idle_time =
            positive("G1PeriodicGCInterval").map(|millis| Duration::from_millis(millis.min(u32::MAX.into())));
    }
    if let Some(millis) = flags.number("SoftRefLRUPolicyMSPerMB") {
        options.soft_life_per_mib = Duration::from_millis(millis);
    }
    match flags.number("ThreadStackSize").map(|kibibytes| kibibytes.saturating_mul(1024)) {
        None | Some(0) => {}
        Some(size @ ..=MAX_STACK) => options.stack_size = size as usize,
        Some(_) => return Err("-Xss: the size must be at most 1g".into()),
    }
    if let Some(size) = flags.number("ReservedCodeCacheSize") {
        options.code_cache_size = (size as usize).clamp(MIN_CODE_CACHE, MAX_CODE_CACHE);
    }
    if !flags.is_on("StackTraceInThrowable", true) {
        options.max_trace_depth = 0;
    } else if flags.has("MaxJavaStackTraceDepth") {
        let depth = flags.number("MaxJavaStackTraceDepth").filter(|&depth| depth > 0);
        options.max_trace_depth = depth.map_or(usize::MAX, |depth| depth as usize);
    }
    if !flags.is_on("UseCompiler", true) || flags.number("TieredStopAtLevel") == Some(0) {
        options.tier = Tier::Interpreter;
    }
    options.finalizes = !settings.disables_finalization;
    options.shows_carrier_frames = flags.is_on("ShowCarrierFrames", false);
    (options.verbose_class, options.verbose_gc) = (settings.logs_classes, settings.logs_collections);
    Ok(())
}

/// What the flags ask to have printed on stdout. Scripts learn the heap's size in this way.
pub fn report(settings: &Settings, options: &Options) -> String {
    let given = &settings.flags;
    let [has_given, has_line, has_final, has_initial] =
        ["PrintVMOptions", "PrintCommandLineFlags", "PrintFlagsFinal", "PrintFlagsInitial"]
            .map(|it| given.is_on(it, false));
    let mut text = String::new();
    if has_given {
        text.extend(given.spellings().map(|flag| format!("VM option '{flag}'\n")));
    }
    if has_line {
        let all = services::flags::with_sizes(given, options);
        text.extend(all.spellings().map(|flag| format!("-XX:{flag} ")).chain(["\n".into()]));
    }
    if has_final || has_initial {
        text += &services::flags::with_defaults(given, options, settings.release).to_table(given, settings.release);
    }
    text
}
