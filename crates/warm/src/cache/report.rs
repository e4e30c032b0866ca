//! What `grimsey cache explain` says of a run.

use std::io;

use grimsey_runtime::vm;

use super::Cache;
use super::recorder::Recorder;
use super::store::ReadError;

impl Cache {
    /// What this run has taken from the cache, why it has not taken the rest, and whether it has `saved` anything.
    pub(super) fn report(&self, recorder: &Recorder, saved: &io::Result<bool>) -> String {
        let (stats, classes, bodies) = (&vm().stats, &self.classes.classes, &self.classes.methods);
        let (methods, optimized) = (stats.methods_restored.get(), stats.optimized_restored.get());
        let (baseline, ahead) = (stats.baseline_restored.get(), self.aot.hits());
        let compiled = (stats.baseline_methods.get() + stats.recompilations.get()).saturating_sub(baseline);
        let why_parsed = match self.classes.read_error {
            None => "were new, had changed or had been unloaded",
            Some(ReadError::Missing) => "were parsed, since the cache had none for the program",
            Some(ReadError::Damaged) => "were parsed, since their file in the cache was damaged",
            Some(ReadError::NotPrivate) => "were parsed, since another user can write to their file in the cache",
        };
        let misses: Vec<_> = recorder.misses.iter().cloned().chain(self.aot.misses()).collect();

        let mut lines = vec![
            self.program.to_string(),
            format!("The JDK's modules {}.", *self.modules.lock()),
            format!("{}.", self.origin),
            format!("Hits: the counters of {methods} methods, and {optimized} pieces of optimised code."),
        ];
        if ahead > 0 {
            lines.push(format!("Of those, {ahead} were from grimsey compile."));
        }
        lines.extend([
            format!("Classes: {} were restored, and {} {why_parsed}.", classes.hits(), classes.misses()),
            format!(
                "Their methods: {} were restored, and {} had not been called before.",
                bodies.hits(),
                bodies.misses()
            ),
            format!(
                "Baseline code: {baseline} pieces were restored, and {compiled} were new or had other symbols linked."
            ),
            format!("Misses: {}.", misses.len()),
        ]);
        lines.extend(misses.iter().map(|miss| format!("  {miss}")));
        lines.push(match saved {
            Ok(true) => format!("Saved, with {} new pieces of optimised code.", recorder.fresh),
            Ok(false) => "There was nothing new to save.".to_owned(),
            Err(error) => format!("Not saved, or not all of it: {error}."),
        });
        lines.join("\n") + "\n"
    }
}
