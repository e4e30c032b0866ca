//! Seeded random programs must print the same in every form and mode as on HotSpot. See `tests/README.md`.

mod batch;
mod generator;
mod histories;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fs, thread};

use batch::Batch;
use support::vm;

/// The name of each mode, and its options.
const MODES: &[(&str, &str)] = &[
    ("interpreter", "--tier interpreter"),
    ("default", ""),
    ("eager", "--eager"),
    ("deopt", "--eager --deopt-stress 37 --code-cache-size 256k"),
    ("stress", "--eager --verify-heap --gc-stress 5000"),
    ("verify", "--eager --self-verify"),
];
/// No batch is started after so many.
const MAX_FAILURES: usize = 20;

#[derive(Default)]
struct Findings {
    failures: Vec<String>,
    /// The sum of each of the JIT's counters, by mode.
    counters: BTreeMap<&'static str, BTreeMap<String, u64>>,
}

struct Run<'a> {
    batch: &'a Batch,
    form: (&'static str, &'static str),
    mode: (&'static str, &'static str),
    findings: &'a Mutex<Findings>,
}

impl Run<'_> {
    fn start(&self, seeds: Range<u64>, options: &[&str]) -> vm::Outcome {
        let mut vm = vm::command();
        vm.args(self.mode.1.split_whitespace()).args(options).arg("-cp").arg(self.batch.folder.join(self.form.1));
        vm::run(vm.arg("Main").args(seeds.map(|seed| seed.to_string())))
    }

    /// Checks each seed. After one that fails, the rest get a new VM.
    fn check(&self, mut seeds: Range<u64>) {
        while !seeds.is_empty() && self.findings.lock().unwrap().failures.len() < MAX_FAILURES {
            let stats = tempfile::NamedTempFile::new().unwrap();
            let outcome = self.start(seeds.clone(), &["--stats", stats.path().to_str().unwrap()]);
            let mut lines = outcome.stdout.lines();
            let wrong = seeds.clone().find(|&seed| lines.next() != Some(self.batch.expected(seed)));
            let Some(seed) = wrong.or((outcome.exit_code() != Some(0)).then_some(seeds.end - 1)) else {
                return self.count(&fs::read_to_string(stats).unwrap());
            };
            self.fail(seed, &outcome, outcome.stdout.lines().nth((seed - seeds.start) as usize));
            seeds.start = seed + 1;
        }
    }

    fn fail(&self, seed: u64, outcome: &vm::Outcome, printed: Option<&str>) {
        let (alone, expected) = (self.start(seed..seed + 1, &[]), self.batch.expected(seed));
        let fails_alone = alone.exit_code() != Some(0) || alone.stdout.trim_end() != expected;
        let (outcome, when) = if fails_alone { (&alone, "also alone") } else { (outcome, "but not when run alone") };
        let title = format!("seed {seed}, form {}, mode {}", self.form.0, self.mode.0);
        let source = self.batch.folder.join(format!("P{seed}.java"));
        eprintln!(
            "FAILED {title}, {when}\nexpected {expected:?}, got {:?}\nsource: {}\n{outcome}",
            printed.unwrap_or_default(),
            source.display()
        );
        self.findings.lock().unwrap().failures.push(title);
    }

    fn count(&self, stats: &str) {
        let stats: serde_json::Value = serde_json::from_str(stats).unwrap();
        let mut findings = self.findings.lock().unwrap();
        for (key, value) in stats["jit"].as_object().into_iter().flatten() {
            if !key.contains("_avg") && !key.contains("_max") {
                let totals = findings.counters.entry(self.mode.0).or_default();
                *totals.entry(key.clone()).or_default() += value.as_u64().unwrap();
            }
        }
    }
}

fn chosen_seeds() -> Range<u64> {
    let text = env::var("GRIMSEY_TEST_SEEDS").unwrap_or(format!("0..{}", batch::SIZE));
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).unwrap_or_else(|| panic!("'{text}' is not a range of seeds, like 0..5000"))
}

fn chosen_modes() -> Vec<(&'static str, &'static str)> {
    let Ok(names) = env::var("GRIMSEY_TEST_MODES") else { return MODES.to_vec() };
    let find = |name: &str| MODES.iter().find(|mode| mode.0 == name.trim()).copied();
    names.split(',').map(|name| find(name).unwrap_or_else(|| panic!("'{name}' is not one of {MODES:?}"))).collect()
}

#[test]
fn random_programs_agree_with_hotspot() {
    let (seeds, modes) = (chosen_seeds(), chosen_modes());
    let (next_batch, findings) = (AtomicU64::new(seeds.start / batch::SIZE), Mutex::<Findings>::default());
    let work = || {
        loop {
            let number = next_batch.fetch_add(1, Ordering::Relaxed);
            if number * batch::SIZE >= seeds.end || findings.lock().unwrap().failures.len() >= MAX_FAILURES {
                break;
            }
            let batch = Batch::new(number);
            let seeds = seeds.start.max(batch.seeds.start)..seeds.end.min(batch.seeds.end);
            for (form, &mode) in batch::FORMS.into_iter().flat_map(|form| modes.iter().map(move |mode| (form, mode))) {
                Run { batch: &batch, form, mode, findings: &findings }.check(seeds.clone());
            }
            println!("ran {seeds:?}");
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });

    let Findings { failures, counters } = findings.into_inner().unwrap();
    for (mode, totals) in counters.iter().filter(|(_, totals)| totals.values().any(|&total| total > 0)) {
        println!("totals in mode {mode}, over both forms:");
        for (key, total) in totals {
            println!("  jit.{key} {total}");
        }
    }
    assert!(failures.is_empty(), "these differ from HotSpot:\n{}", failures.join("\n"));
    println!("{} programs agree with HotSpot", seeds.count());
}
