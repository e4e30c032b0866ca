//! One C agent makes the same assertions on HotSpot and on grimsey.

use std::process::Command;

use crate::fixtures::{assert_has, built, succeeding};
use crate::support::{in_repository, vm};

fn agent(options: &str) -> String {
    format!("-agentpath:{}={options}", built().join("libagent.so").display())
}

fn watch(command: &mut Command, class_path: &str, mode: &str) {
    command.arg("-cp").arg(built().join(class_path)).arg("Watched").arg(built().join("churned")).arg(mode);
    assert_eq!(succeeding(command).stdout, std::fs::read_to_string(in_repository("tests/tools/Watched.out")).unwrap());
}

#[test]
fn hotspot_passes_the_agents_assertions() {
    for mode in ["live", "late"] {
        watch(vm::hotspot().arg(agent(mode)), "classes", mode);
    }
}

#[test]
fn events_come_live_and_in_a_late_replay() {
    for (class_path, mode) in
        [("classes", "live"), ("classes", "late"), ("classes.dex", "live"), ("classes.dex", "late")]
    {
        watch(vm::command().arg(agent(mode)), class_path, mode);
    }
}

#[test]
fn restored_code_is_announced() {
    let scratch = tempfile::tempdir().unwrap();
    let (cache, stats) = (scratch.path().join("cache"), scratch.path().join("stats.json"));
    for _ in 0..2 {
        watch(
            vm::command().env("GRIMSEY_CACHE", &cache).arg("--stats").arg(&stats).arg(agent("live")),
            "classes.dex",
            "live",
        );
    }
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    assert!(stats["cache"]["optimized_restored"].as_u64() > Some(0), "{stats}");
}

#[test]
fn agents_are_found_by_name_and_through_the_environment() {
    let mut command = vm::command();
    watch(command.env("LD_LIBRARY_PATH", built()).env("JAVA_TOOL_OPTIONS", "-agentlib:agent"), "classes", "live");
}

/// `GRIMSEY_TEST_SECONDS` makes it longer.
#[test]
fn replays_survive_compilation_unloading_and_collection() {
    let seconds = std::env::var("GRIMSEY_TEST_SECONDS").unwrap_or("4".into());
    let mut command = vm::command();
    command.args(["--eager", "--gc-stress", "2000", "--code-cache-size", "256k", &agent("stress"), "-cp"]);
    command.arg(built().join("classes.dex")).arg("Replayed").arg(built().join("churned")).arg(seconds);
    let said = succeeding(&mut command).stdout;
    print!("{said}");
    assert_has(&said, &["ids are invalid"]);
}

#[test]
fn an_agent_that_does_not_load_stops_the_start() {
    let not_a_library = format!("-agentpath:{}", built().join("classes.dex").display());
    for (option, parts) in [
        ("-agentpath:/missing/libnone.so", ["/missing/libnone.so", "No such file"]),
        (&not_a_library, ["classes.dex", "invalid ELF header"]),
        ("-agentlib:m.so.6", ["m.so.6", "No such file"]),
        ("-agentpath:libm.so.6", ["libm.so.6", "no function Agent_OnLoad"]),
        (&agent("refuse"), ["libagent.so", "has returned 3"]),
    ] {
        let outcome = vm::run(vm::command().args([option, "-cp"]).arg(built().join("classes")).args(["Busy", "0"]));
        assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(1), ""), "{outcome}");
        assert_has(&outcome.stderr, &parts);
    }
}
