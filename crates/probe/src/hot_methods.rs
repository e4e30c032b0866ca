//! `--hot-methods`: the methods that have used the most time, with their tier, counts and receivers.

use std::fmt::Write;
use std::time::Duration;

use foldhash::HashMap;
use grimsey_runtime::{Method, StableId, Thread, Tier, vm};

use crate::Sink;
use crate::output::say;

const SHOWN: usize = 20;
const SHOWN_SITES: usize = 4;

#[derive(Default)]
pub struct HotMethods {
    /// In the method itself, inlined or not, since the last report.
    times: HashMap<StableId, Duration>,
    /// Of those that may be unloaded before the report.
    names: HashMap<StableId, String>,
    /// At the last report.
    calls: HashMap<StableId, u32>,
}

impl Sink for HotMethods {
    fn add(&mut self, stack: &[&'static Method], time: Duration) {
        *self.times.entry(StableId::of(stack[0])).or_default() += time;
        if !stack[0].holder.home.is_immortal() {
            self.names.entry(StableId::of(stack[0])).or_insert_with(|| stack[0].symbol_name());
        }
    }

    fn report(&mut self, t: &Thread, _: bool) {
        let mut times: Vec<_> = self.times.drain().collect();
        let names = std::mem::take(&mut self.names);
        times.sort_by_key(|&(id, time)| (std::cmp::Reverse(time), id.bits()));
        let total: Duration = times.iter().map(|entry| entry.1).sum();
        let mut text =
            format!("Hot methods, of {:.3} s:\n  time   tier         counted calls  method\n", total.as_secs_f64());
        for &(id, time) in times.iter().take(SHOWN) {
            let share = 100.0 * time.div_duration_f64(total);
            let Some(method) = id.method() else {
                let _ = writeln!(text, "{share:5.1}%   {:<11} {:>14}  {}", "unloaded", "", names[&id]);
                continue;
            };
            let calls = method.counted_calls().saturating_sub(self.calls.get(&id).copied().unwrap_or(0));
            let calls = if has_counts() { calls.to_string() } else { "-".to_owned() };
            let _ = writeln!(text, "{share:5.1}%   {:<11} {calls:>14}  {}", tier(method), method.symbol_name());
            text.extend(receivers(t, method).iter().take(SHOWN_SITES).map(|line| format!("{:39}{line}\n", "")));
        }
        say(&text);
        let classes = vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes());
        let called = classes.flat_map(|class| class.methods()).filter(|method| method.counted_calls() > 0);
        self.calls = called.map(|method| (StableId::of(method), method.counted_calls())).collect();
    }
}

/// Only the optimiser needs them, so without it baseline code keeps none.
fn has_counts() -> bool {
    vm().options.tier == Tier::Optimized
}

pub(crate) fn tier(method: &Method) -> &'static str {
    match () {
        () if method.is_native() => "native",
        () if method.optimized_code().is_some() || method.has_osr_code() => "optimized",
        () if method.compiled_code().is_some() => "baseline",
        () => "interpreter",
    }
}

/// A line for each of its virtual and interface calls, the busiest first.
pub(crate) fn receivers(t: &Thread, method: &Method) -> Vec<String> {
    let mut sites = method.receivers(t);
    sites.retain(|site| !site.1.classes.is_empty());
    sites.sort_by_key(|site| std::cmp::Reverse(site.1.counts.iter().map(|&count| u64::from(count)).sum::<u64>()));
    let lines = sites.into_iter().map(|(pc, seen)| {
        let classes = seen.classes.iter().zip(seen.counts).map(|(class, count)| {
            class.source_java_name().escape_debug().to_string()
                + &if has_counts() { format!(" {count}") } else { String::new() }
        });
        let classes: Vec<String> = classes.chain(seen.is_megamorphic.then(|| "and more".to_owned())).collect();
        format!("pc {pc}: {}", classes.join(", "))
    });
    lines.collect()
}
