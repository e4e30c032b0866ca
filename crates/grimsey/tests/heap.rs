//! Runs `tests/heap`: a heap that is marked beside the program, soft references that age, an idle heap and a flood of finalizers.

mod support;

use serde_json::Value;
use support::{cache, files_of_type, in_repository, tools, vm};

/// Returns what it prints, and the counters.
fn pressure(options: &str, kind: &str) -> (String, Value) {
    let sources = in_repository("tests/heap");
    let classes = cache::built("heap", &[&sources], include_str!("heap.rs"), |folder| {
        tools::javac(&[], &files_of_type(&sources, "java"), folder);
    });
    let (mut vm, stats) = (vm::poisoning(vm::command()), tempfile::NamedTempFile::new().unwrap());
    vm.args(options.split_whitespace()).arg("--stats").arg(stats.path());
    let outcome = vm::run(vm.arg("-cp").arg(classes).args(["Pressure", kind]));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");
    (outcome.stdout, serde_json::from_slice(&std::fs::read(stats.path()).unwrap()).unwrap())
}

#[test]
fn marking_keeps_what_lives_and_finds_dead_objects_and_classes() {
    for threads in ["-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=16 -XX:-UseDynamicNumberOfGCThreads"] {
        let (_, stats) = pressure(&format!("-Xmx256m -XX:MaxGCPauseMillis=10 {threads}"), "marking");
        assert!(stats["gc"]["marking_cycles"].as_u64().unwrap() >= 2, "{stats}");
        assert!(stats["classes"]["unloaded"].as_u64().unwrap() >= 100, "{stats}");
    }
}

#[test]
fn a_soft_reference_lives_longer_the_more_is_free() {
    assert_eq!(pressure("-Xmx64m -XX:SoftRefLRUPolicyMSPerMB=0", "soft").0, "cleared\n");
    assert_eq!(pressure("-Xmx1g", "soft").0, "kept\n");
}

#[test]
fn an_idle_heap_gives_its_memory_back() {
    let (_, stats) = pressure("-Xmx1g -XX:G1PeriodicGCInterval=100", "spike");
    assert!(stats["gc"]["major"].as_u64().unwrap() >= 2, "{stats}");
}

#[test]
fn a_flood_of_finalizers_does_not_fill_the_heap() {
    let (_, stats) = pressure("-Xmx32m", "finalizers");
    assert!(stats["gc"]["major"].as_u64().unwrap() >= 1, "{stats}");
}
