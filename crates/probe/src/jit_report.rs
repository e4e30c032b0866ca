//! `--jit-report`: one page of the hot methods, with their receivers, inlining and deoptimisations.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use grimsey_runtime::code::CodeView;
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Method, StableId, Thread};
use quick_xml::escape::escape;

use crate::deoptimizations::Tally;
use crate::hot_methods::{receivers, tier};
use crate::{Deoptimizations, Output, Sink};

const SHOWN: usize = 100;

pub struct JitReport {
    output: Output,
    deoptimizations: &'static Deoptimizations,
    methods: Mutex<HashMap<StableId, Entry>>,
}

#[derive(Default)]
struct Entry {
    name: String,
    /// In the method itself, inlined or not.
    time: Duration,
    compilations: u32,
    /// The heading and the remarks of its latest code for calls, and of that for a running loop.
    latest: [Option<(String, Vec<String>)>; 2],
}

impl JitReport {
    pub fn new(output: Output, deoptimizations: &'static Deoptimizations) -> JitReport {
        JitReport { output, deoptimizations, methods: Mutex::default() }
    }

    fn update(&self, method: &'static Method, change: impl FnOnce(&mut Entry)) {
        let id = StableId::of(method.declaration());
        let is_known = self.methods.lock().contains_key(&id);
        let name = if is_known { String::new() } else { method.symbol_name() };
        change(self.methods.lock().entry(id).or_insert_with(|| Entry { name, ..Entry::default() }));
    }

    /// The hottest methods, and then all others that have deoptimised.
    fn page(&self, t: &Thread) -> String {
        let mut methods: Vec<_> = std::mem::take(&mut *self.methods.lock()).into_iter().collect();
        methods.sort_by_key(|(id, entry)| (Reverse(entry.time), id.bits()));
        let (total, tallies) = (methods.iter().map(|it| it.1.time).sum::<Duration>(), self.deoptimizations.tallies());
        let sections = methods.iter().enumerate().filter_map(|(rank, (id, entry))| {
            let own: Vec<&Tally> = tallies.iter().filter(|tally| tally.compiled == *id).collect();
            let is_hot = rank < SHOWN && !entry.time.is_zero();
            (is_hot || !own.is_empty()).then(|| entry.section(t, id.method(), total, &own))
        });
        format!(
            include_str!("jit_report.html"),
            seconds = total.as_secs_f64(),
            compilations = methods.iter().map(|it| it.1.compilations).sum::<u32>(),
            deoptimizations = tallies.iter().map(|tally| tally.count).sum::<u64>(),
            sections = sections.collect::<String>(),
        )
    }
}

impl Entry {
    fn section(&self, t: &Thread, method: Option<&Method>, total: Duration, tallies: &[&Tally]) -> String {
        let share = if total.is_zero() { 0.0 } else { 100.0 * self.time.div_duration_f64(total) };
        let mut body = part("Receivers", &method.map(|method| receivers(t, method)).unwrap_or_default());
        for (heading, remarks) in self.latest.iter().flatten() {
            body += &part(heading, remarks);
        }
        let lines = tallies.iter().map(|it| format!("{} × {} at {}", it.count, it.reason, it.frames.join("\n    in ")));
        body += &part("Deoptimisations", &lines.collect::<Vec<_>>());
        format!(
            "<details><summary><span>{share:.1}%</span><span>{}</span><span>{}</span><span>{}</span><code>{}</code></summary>{}</details>\n",
            method.map_or("unloaded", tier),
            self.compilations,
            tallies.iter().map(|tally| tally.count).sum::<u64>(),
            escape(&self.name),
            if body.is_empty() { "<p>It has no receivers, inlining or deoptimisations.</p>" } else { &body },
        )
    }
}

fn part(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("<h2>{heading}</h2><pre>{}</pre>", escape(lines.join("\n"))) }
}

impl Observer for JitReport {
    fn wants_details(&self, _: &'static Method) -> bool {
        true
    }

    fn code_installed(&self, code: &Arc<CodeView>) {
        let Some(method) = code.method.method().filter(|_| code.tier != "baseline") else { return };
        let heading = format!("Calls in its latest {} code, of {} bytes", code.tier, code.addresses.len());
        self.update(method, |entry| {
            entry.compilations += 1;
            entry.latest[usize::from(code.tier == "loop")] = Some((heading, code.remarks.clone()));
        });
    }
}

impl Sink for &JitReport {
    fn add(&mut self, stack: &[&'static Method], time: Duration) {
        self.update(stack[0], |entry| entry.time += time);
    }

    fn report(&mut self, t: &Thread, is_final: bool) {
        if is_final {
            self.output.write(Ok(self.page(t).into()));
        }
    }
}
