//! What `grimsey cache explain` says of a program's latest run. The file's sections are the program and the text.

use std::cmp::Reverse;
use std::io;

use grimsey_runtime::vm;
use grimsey_wire::{Wire, Writer};

use super::Cache;
use super::lookup::Kinship;
use super::misses::Misses;
use super::recorder::Recorder;
use super::store::ReadError;

pub const REPORT_PREFIX: &str = "report-";
/// So many reasons that a user can act on are named first, the dearest ones.
const MAX_LEADING: usize = 10;

/// What has become of the JDK's modules.
pub enum Modules {
    Restored,
    Saved,
    NotSaved(String),
    /// An option changes them.
    Built,
}

/// Names come from files and class files.
pub fn printable(line: &str) -> String {
    line.replace(char::is_control, "\u{fffd}") + "\n"
}

impl Cache {
    /// `saved` has something if there was anything to save.
    pub(super) fn write_report<T>(&self, entry: &str, recorder: Recorder, saved: &io::Result<Option<T>>) {
        let Recorder { mut misses, fresh, .. } = recorder;
        self.aot.explain(&mut misses);
        let mut lines = vec![self.program.to_string()];
        lines.extend(saved.as_ref().err().map(|error| format!("Not saved, or not all of it: {error}.")));
        lines.extend(self.causes(&misses).into_iter().map(|cause| cause + "."));
        lines.extend(self.gains());
        lines.extend(saved.as_ref().ok().map(|saved| match saved {
            Some(_) => format!("Saved, with {} new pieces of optimised code.", fresh.len()),
            None => "There was nothing new to save.".to_owned(),
        }));
        lines.push(format!("Misses: {}.", misses.lines.len()));
        lines.extend(misses.lines.iter().map(|miss| format!("  {miss}")));

        let (mut program, text) = (Writer::default(), lines.iter().map(|line| printable(line)).collect::<String>());
        self.program.write(&mut program);
        let _ = self.store.write(&format!("{REPORT_PREFIX}{entry}"), &[&program.bytes, text.as_bytes()]);
    }

    /// Why the run was slower than it could be, as far as a user can act on that.
    fn causes(&self, misses: &Misses) -> Vec<String> {
        let mut causes = Vec::from_iter(self.hindrance.clone());
        causes.extend(self.packs.read_error.map(|error| match error {
            ReadError::Missing => "A file of its entry had been deleted".to_owned(),
            ReadError::Damaged => "A file of its entry was damaged".to_owned(),
            ReadError::NotPrivate => "A file of its entry was ignored, since another user can write to it".to_owned(),
        }));
        match &*self.modules.lock() {
            Modules::NotSaved(why) => causes.push(format!("The JDK's modules were built, and not saved: {why}")),
            Modules::Built => causes.push("The JDK's modules were built, since an option changes them".to_owned()),
            Modules::Restored | Modules::Saved => {}
        }
        let mut avoidable: Vec<_> = misses.avoidable.iter().collect();
        avoidable.sort_by_key(|&(_, count)| Reverse(count));
        for (reason, count) in avoidable.into_iter().take(MAX_LEADING) {
            let methods = if *count == 1 { "method" } else { "methods" };
            causes.push(format!("The code of {count} {methods} was not used, since {reason}"));
        }
        causes
    }

    fn gains(&self) -> Vec<String> {
        let (stats, classes, bodies) = (&vm().stats, &self.classes.classes, &self.classes.methods);
        let (methods, optimized) = (stats.methods_restored.get(), stats.optimized_restored.get());
        let mut lines = vec![match &self.source {
            Some((_, Kinship::Own)) => "Its entry was found.".to_owned(),
            Some((entry, Kinship::Relative)) => format!("It started from the entry of {}.", entry.header.program),
            Some((entry, Kinship::Stranger)) => {
                format!("It had no entry, and took what it has in common with {}.", entry.header.program)
            }
            None if self.program.main.is_empty() => "It was compiled ahead of a run.".to_owned(),
            None => "It had no entry.".to_owned(),
        }];
        match *self.modules.lock() {
            Modules::Restored => lines.push("The JDK's modules were restored.".to_owned()),
            Modules::Saved => lines.push("The JDK's modules were built, and saved.".to_owned()),
            Modules::NotSaved(_) | Modules::Built => {}
        }
        lines.push(format!("Hits: the counters of {methods} methods, and {optimized} pieces of optimised code."));
        if self.aot.hits() > 0 {
            lines.push(format!("Of those, {} were from grimsey compile.", self.aot.hits()));
        }
        let counts = [
            ("Classes", classes, "were new, had changed or had been unloaded"),
            ("Their methods", bodies, "had not been called before"),
            ("Pieces of baseline code", &self.baseline.counter, "were new or had other symbols linked"),
        ];
        let describe = |(what, counter, why): (_, &super::classes::HitCounter, _)| {
            format!("{what}: {} were restored, and {} {why}.", counter.hits(), counter.misses())
        };
        lines.extend(counts.map(describe));
        lines
    }
}
