//! A Java agent transforms and redefines classes, and prints the same as on HotSpot.

use std::path::PathBuf;
use std::process::Command;

use crate::fixtures::succeeding;
use crate::support::{cache, in_repository, tools, vm};

/// Holds `agent.jar`, `system.jar` and `boot.jar`.
fn built() -> PathBuf {
    let sources = in_repository("tests/agents");
    cache::built("agents", &[&sources], include_str!("instrument.rs"), |folder| {
        let manifest = sources.join("MANIFEST.MF");
        let jars: [(_, _, &[&str]); 3] = [
            ("Instrumented", "agent", &["--manifest", manifest.to_str().unwrap()]),
            ("OfSystem", "system", &[]),
            ("OfBoot", "boot", &[]),
        ];
        for (class, jar, options) in jars {
            tools::javac(&[], &[sources.join(format!("{class}.java"))], &folder.join(jar));
            tools::jar(options, &[&folder.join(jar)], &folder.join(format!("{jar}.jar")));
        }
    })
}

fn with_agent(command: &mut Command) -> &mut Command {
    command.current_dir(built()).args(["-javaagent:agent.jar=a=1", "-cp", "agent.jar", "Instrumented"])
}

fn output(command: &mut Command) -> String {
    succeeding(with_agent(command).arg(".")).stdout
}

#[test]
fn classes_change_in_every_mode() {
    let expected = output(&mut vm::hotspot());
    for options in
        ["", "--tier interpreter", "--eager", "--eager --verify-heap --gc-stress 20000", "--eager --deopt-stress 37"]
    {
        assert_eq!(output(vm::command().args(options.split_whitespace())), expected, "{options}");
    }
}

#[test]
fn the_cache_serves_a_run_that_has_an_agent() {
    let (expected, scratch) = (output(&mut vm::hotspot()), tempfile::tempdir().unwrap());
    let stats = scratch.path().join("stats.json");
    for _ in 0..3 {
        assert_eq!(
            output(vm::command().env("GRIMSEY_CACHE", scratch.path().join("cache")).arg("--stats").arg(&stats)),
            expected
        );
    }
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    for counter in ["classes_restored", "baseline_restored"] {
        assert!(stats["cache"][counter].as_u64() > Some(0), "{stats}");
    }
}

#[test]
fn a_jar_starts_its_own_agent() {
    let launch =
        |command: &mut Command| succeeding(command.current_dir(built()).args(["-jar", "agent.jar", "."])).stdout;
    assert_eq!(launch(&mut vm::command()), launch(&mut vm::hotspot()));
}

/// `GRIMSEY_TEST_REDEFINITIONS` makes it longer.
#[test]
fn threads_see_each_of_many_redefinitions() {
    let rounds: u32 = std::env::var("GRIMSEY_TEST_REDEFINITIONS").map_or(200, |text| text.parse().unwrap());
    let mut command = vm::command();
    with_agent(command.args(["--eager", "--gc-stress", "2000"])).args(["8", &rounds.to_string()]);
    assert_eq!(succeeding(&mut command).stdout, format!("agent: a=1\nseen by all: {}\n", 8 * rounds));
}
