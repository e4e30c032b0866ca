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

#[derive(Debug, Default)]
pub struct Stats {
    pub minor_collections: Counter,
    pub major_collections: Counter,
    pub classes_moved: Counter,
    pub pause_max_us: Counter,
    pub pause_total_us: Counter,
    pub classes_loaded: Counter,
    pub classes_unloaded: Counter,
    pub baseline_methods: Counter,
    pub recompilations: Counter,
    pub code_bytes: Counter,
    pub compile_ns: Counter,
    pub osr_entries: Counter,
    pub cell_patches: Counter,
    pub gc_blocked_max_ns: Counter,
    pub gc_blocked_total_ns: Counter,
}

impl Stats {
    /// Each statistic as its group, name and value.
    pub fn entries(&self) -> Vec<(&'static str, &'static str, u64)> {
        let compilations = self.baseline_methods.get() + self.recompilations.get();
        vec![
            ("gc", "minor", self.minor_collections.get()),
            ("gc", "major", self.major_collections.get()),
            ("gc", "classes_moved", self.classes_moved.get()),
            ("gc", "pause_max_us", self.pause_max_us.get()),
            ("gc", "pause_total_us", self.pause_total_us.get()),
            ("classes", "loaded", self.classes_loaded.get()),
            ("classes", "unloaded", self.classes_unloaded.get()),
            ("jit", "baseline_methods", self.baseline_methods.get()),
            ("jit", "recompilations", self.recompilations.get()),
            ("jit", "code_bytes", self.code_bytes.get()),
            ("jit", "compile_us", self.compile_ns.get() / 1000),
            ("jit", "osr_entries", self.osr_entries.get()),
            ("jit", "cell_patches", self.cell_patches.get()),
            ("jit", "gc_blocked_max_us", self.gc_blocked_max_ns.get().div_ceil(1000)),
            ("jit", "gc_blocked_avg_us", self.gc_blocked_total_ns.get().div_ceil(1000 * compilations.max(1))),
        ]
    }
}
