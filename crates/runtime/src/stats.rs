//! The counters behind `--stats`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub(crate) fn raise_to(&self, value: u64) {
        self.0.fetch_max(value, Relaxed);
    }
}

/// The times for which compilations could have held up a collection, in nanoseconds.
#[derive(Debug, Default)]
pub struct Blocking {
    count: Counter,
    total: Counter,
    max: Counter,
}

impl Blocking {
    pub(crate) fn add(&self, time: u64) {
        self.count.add(1);
        self.total.add(time);
        self.max.raise_to(time);
    }
}

#[derive(Debug, Default)]
pub struct Stats {
    pub minor_collections: Counter,
    pub major_collections: Counter,
    pub marking_cycles: Counter,
    pub classes_moved: Counter,
    pub pause_max_us: Counter,
    pub pause_total_us: Counter,
    /// In bytes.
    pub allocated_by_ended_threads: Counter,
    pub classes_loaded: Counter,
    pub classes_unloaded: Counter,
    pub loaders_freed: Counter,
    pub baseline_methods: Counter,
    pub recompilations: Counter,
    pub code_bytes: Counter,
    pub compile_ns: Counter,
    pub osr_entries: Counter,
    pub cell_patches: Counter,
    pub optimized_methods: Counter,
    pub optimized_code_bytes: Counter,
    pub optimize_ns: Counter,
    pub optimizer_refusals: Counter,
    pub optimized_osr_entries: Counter,
    pub guarded_inlines: Counter,
    pub deoptimizations: Counter,
    pub invalidations: Counter,
    pub code_collections: Counter,
    pub methods_freed: Counter,
    /// How often the stack or the heap has run out.
    pub exhaustions: Counter,
    pub verified_calls: Counter,
    pub unverified_calls: Counter,
    pub classes_restored: Counter,
    pub methods_restored: Counter,
    pub baseline_restored: Counter,
    pub optimized_restored: Counter,
    pub audits: Counter,
    pub baseline_blocking: Blocking,
    pub optimizer_blocking: Blocking,
}

impl Stats {
    /// Each statistic as its group, name and value.
    pub fn entries(&self) -> Vec<(&'static str, &'static str, u64)> {
        let has_optimized = self.optimizer_blocking.count.get() > 0;
        let blocking = if has_optimized { &self.optimizer_blocking } else { &self.baseline_blocking };
        vec![
            ("gc", "minor", self.minor_collections.get()),
            ("gc", "major", self.major_collections.get()),
            ("gc", "marking_cycles", self.marking_cycles.get()),
            ("gc", "classes_moved", self.classes_moved.get()),
            ("gc", "pause_max_us", self.pause_max_us.get()),
            ("gc", "pause_total_us", self.pause_total_us.get()),
            ("classes", "loaded", self.classes_loaded.get()),
            ("classes", "unloaded", self.classes_unloaded.get()),
            ("classes", "loaders_freed", self.loaders_freed.get()),
            ("jit", "baseline_methods", self.baseline_methods.get()),
            ("jit", "recompilations", self.recompilations.get()),
            ("jit", "code_bytes", self.code_bytes.get()),
            ("jit", "compile_us", self.compile_ns.get() / 1000),
            ("jit", "osr_entries", self.osr_entries.get()),
            ("jit", "cell_patches", self.cell_patches.get()),
            ("jit", "optimized_methods", self.optimized_methods.get()),
            ("jit", "optimized_code_bytes", self.optimized_code_bytes.get()),
            ("jit", "optimize_us", self.optimize_ns.get() / 1000),
            ("jit", "optimizer_refusals", self.optimizer_refusals.get()),
            ("jit", "optimized_osr_entries", self.optimized_osr_entries.get()),
            ("jit", "guarded_inlines", self.guarded_inlines.get()),
            ("jit", "deoptimizations", self.deoptimizations.get()),
            ("jit", "invalidations", self.invalidations.get()),
            ("jit", "code_cache_collections", self.code_collections.get()),
            ("jit", "methods_freed", self.methods_freed.get()),
            ("jit", "verified_calls", self.verified_calls.get()),
            ("jit", "unverified_calls", self.unverified_calls.get()),
            ("jit", "gc_blocked_max_us", blocking.max.get().div_ceil(1000)),
            ("jit", "gc_blocked_avg_us", blocking.total.get().div_ceil(1000 * blocking.count.get().max(1))),
            ("cache", "classes_restored", self.classes_restored.get()),
            ("cache", "methods_restored", self.methods_restored.get()),
            ("cache", "baseline_restored", self.baseline_restored.get()),
            ("cache", "optimized_restored", self.optimized_restored.get()),
            ("cache", "audits", self.audits.get()),
        ]
    }
}
