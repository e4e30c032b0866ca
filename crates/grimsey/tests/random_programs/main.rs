//! Seeded random programs must print the same in every form and tier as on HotSpot.
//!
//! `GRIMSEY_TEST_SEEDS=100..5000` runs other seeds than the first few.

mod generator;
#[allow(dead_code, reason = "shared with the other test programs")]
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use support::{tools, vm};

/// So many programs share one compilation and one start of each VM.
const BATCH: usize = 20;
const MODES: [&str; 4] = ["--tier interpreter", "", "--eager", "--eager --verify-heap --gc-stress 5000"];

fn stdout_of(command: &mut Command) -> String {
    let outcome = vm::run(command);
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");
    outcome.stdout
}

fn check(seeds: &[u64]) {
    let folder = tempfile::tempdir().unwrap();
    let [source, classes, dex] = ["Main.java", "classes", "classes.dex"].map(|name| folder.path().join(name));
    std::fs::write(&source, generator::source(seeds)).unwrap();
    tools::javac(&[], &[&source], &classes);
    tools::d8(&["--debug"], &classes, folder.path());
    let expected =
        stdout_of(vm::isolated(Command::new(tools::JDK.home().join("bin/java"))).arg("-cp").arg(&classes).arg("Main"));
    assert_eq!(expected.lines().count(), seeds.len());
    for (form, mode) in [&classes, &dex].into_iter().flat_map(|form| MODES.map(|mode| (form, mode))) {
        let actual = stdout_of(vm::command().args(mode.split_whitespace()).arg("-cp").arg(form).arg("Main"));
        if actual != expected {
            let differing: Vec<_> =
                actual.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
            panic!(
                "{} with '{mode}', and HotSpot: {differing:?}; the source is in {}",
                form.display(),
                folder.keep().display()
            );
        }
    }
}

#[test]
fn random_programs_agree_with_hotspot() {
    let range = std::env::var("GRIMSEY_TEST_SEEDS").unwrap_or("0..20".into());
    let (first, end) = range.split_once("..").expect("seeds are given as FIRST..END");
    (first.parse().unwrap()..end.parse().unwrap()).collect::<Vec<u64>>().chunks(BATCH).for_each(check);
}
