//! Runs `tests/heap`: a heap that is marked beside the program, soft references that age, an idle heap, a flood of finalizers,
//! the limits of a cgroup, and virtual threads that die with a lock.

mod support;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use support::{cache, files_of_type, in_repository, tools, vm};

fn classes() -> PathBuf {
    let sources = in_repository("tests/heap");
    cache::built("heap", &[&sources], include_str!("heap.rs"), |folder| {
        tools::javac(&[], &files_of_type(&sources, "java"), folder);
    })
}

/// Returns what it prints, and the counters.
fn pressure(options: &str, kind: &str) -> (String, Value) {
    let (mut vm, stats) = (vm::poisoning(vm::command()), tempfile::NamedTempFile::new().unwrap());
    vm.args(options.split_whitespace()).arg("--stats").arg(stats.path());
    let outcome = vm::run(vm.arg("-cp").arg(classes()).args(["Pressure", kind]));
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
    for kind in ["spike", "plateau"] {
        let (_, stats) = pressure("-Xmx1g -XX:G1PeriodicGCInterval=100", kind);
        assert!(stats["gc"]["major"].as_u64().unwrap() >= 2, "{stats}");
    }
}

#[test]
fn a_flood_of_finalizers_does_not_fill_the_heap() {
    let (_, stats) = pressure("-Xmx32m", "finalizers");
    assert!(stats["gc"]["major"].as_u64().unwrap() >= 1, "{stats}");
}

/// Covers each cgroup file system, for this process alone, with files that allow 512 MiB and half a processor.
const CONTAIN: &str = r#"
for folder in $(awk '$3 ~ /^cgroup2?$/ { print $2 }' /proc/self/mounts); do
  mount -t tmpfs limits "$folder"
  echo 536870912 | tee "$folder/memory.max" >"$folder/memory.limit_in_bytes"
  echo 50000 100000 >"$folder/cpu.max"
  echo 50000 >"$folder/cpu.cfs_quota_us"
  echo 100000 >"$folder/cpu.cfs_period_us"
done
test -n "$folder"
exec "$@""#;

#[test]
fn a_full_heap_stays_within_the_limits_of_a_cgroup() {
    let contained = || {
        let mut command = vm::isolated(Command::new("unshare"));
        command.args(["--map-root-user", "--mount", "sh", "-ec", CONTAIN, "sh"]);
        command
    };
    if !contained().arg("true").output().is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: this system has no cgroups, or allows no user namespace");
    }
    for (options, expected_heap) in [(&[][..], 128), (&["-XX:MaxRAMPercentage=75"], 384)] {
        let (mut command, vm) = (contained(), vm::command());
        command.arg(vm.get_program()).args(vm.get_args()).args(options);
        let outcome = vm::run(command.arg("-cp").arg(classes()).args(["Pressure", "contained"]));
        let figures: Vec<u32> = outcome.stdout.split_whitespace().map(|word| word.parse().unwrap()).collect();
        assert!(matches!(figures[..], [1, heap, peak] if heap == expected_heap && peak < heap + 128), "{outcome}");
    }
}

#[test]
fn virtual_threads_that_die_with_a_lock_do_not_use_up_the_lock_ids() {
    // Before, a lock pins its thread.
    if tools::JDK.release() >= 25 {
        assert_eq!(pressure("-Xmx256m -Djdk.trackAllThreads=false", "abandoned").0, "released\n");
    }
}
