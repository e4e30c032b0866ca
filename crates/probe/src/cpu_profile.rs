//! `--cpu-profile`: folded stacks, or a flame graph of them.

use std::io;
use std::time::Duration;

use foldhash::HashMap;
use grimsey_runtime::{Method, StableId, Thread};
use inferno::flamegraph::{self, color::MultiPalette};

use crate::filter::short_name;
use crate::{Output, Sink};

pub struct CpuProfile {
    output: Output,
    stacks: HashMap<Vec<StableId>, Duration>,
    names: HashMap<StableId, String>,
}

impl CpuProfile {
    pub fn new(output: Output) -> CpuProfile {
        CpuProfile { output, stacks: HashMap::default(), names: HashMap::default() }
    }

    /// A line for each stack, the outermost method first, with its microseconds.
    fn folded(&self) -> Vec<String> {
        let mut totals = std::collections::BTreeMap::<String, u128>::new();
        for (stack, time) in &self.stacks {
            let names: Vec<&str> = stack.iter().rev().map(|id| &*self.names[id]).collect();
            *totals.entry(names.join(";")).or_default() += time.as_micros();
        }
        totals.into_iter().map(|(stack, micros)| format!("{stack} {micros}\n")).collect()
    }
}

fn flame_graph(lines: &[String]) -> io::Result<Vec<u8>> {
    let (mut options, mut svg) = (flamegraph::Options::default(), Vec::new());
    (options.count_name, options.deterministic) = ("µs".into(), true);
    options.colors = flamegraph::Palette::Multi(MultiPalette::Java);
    let lines =
        lines.iter().map(|line| line.trim_end()).chain(lines.is_empty().then_some("(too short for a sample) 1"));
    flamegraph::from_lines(&mut options, lines, &mut svg).map(|()| svg).map_err(io::Error::other)
}

impl Sink for CpuProfile {
    fn add(&mut self, stack: &[&'static Method], time: Duration) {
        for method in stack {
            // The first two would end a name, and XML cannot hold the others.
            self.names
                .entry(StableId::of(method))
                .or_insert_with(|| short_name(method).replace([';', ' ', '\u{fffe}', '\u{ffff}'], "_"));
        }
        *self.stacks.entry(stack.iter().map(|method| StableId::of(method)).collect()).or_default() += time;
    }

    fn report(&mut self, _: &Thread, _: bool) {
        let lines = self.folded();
        self.output.write(if self.output.has_extension("svg") {
            flame_graph(&lines)
        } else {
            Ok(lines.concat().into())
        });
    }
}
