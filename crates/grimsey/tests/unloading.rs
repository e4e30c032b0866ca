//! Runs `tests/unloading`, which loads, warms and drops loaders by the thousand.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use support::{cache, files_of_type, in_repository, tools, vm};

const PLUGINS: [&str; 2] = ["plugin/Plugin.class", "plugin/classes.dex"];

fn built() -> PathBuf {
    let sources = in_repository("tests/unloading");
    cache::built("unloading", &[&sources], include_str!("unloading.rs"), |folder| {
        let (host, plugin) = (folder.join("host"), folder.join("plugin"));
        tools::javac(&[], &files_of_type(&sources, "java"), &host);
        fs::create_dir(&plugin).unwrap();
        fs::rename(host.join("Plugin.class"), plugin.join("Plugin.class")).unwrap();
        tools::d8(&["--release", "--classpath", host.to_str().unwrap()], &plugin, &plugin);
    })
}

/// Returns the resident memory after each number of loaders, and the counters.
fn churn(vm: &mut Command, options: &str, plugin: &str, arguments: &str) -> (Vec<u64>, Value) {
    let (folder, stats) = (built(), tempfile::NamedTempFile::new().unwrap());
    vm.args(options.split_whitespace()).args(["--android", "--stats"]).arg(stats.path());
    vm.arg("-cp").arg(folder.join("host")).arg("Churn").arg(folder.join(plugin));
    let outcome = vm::run(vm.args(arguments.split(' ')));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");
    let memory = outcome.stdout.lines().map(|line| line.parse().unwrap()).collect();
    (memory, serde_json::from_slice(&fs::read(stats.path()).unwrap()).unwrap())
}

fn count(stats: &Value, group: &str, name: &str) -> u64 {
    stats[group][name].as_u64().unwrap()
}

#[test]
fn fifty_thousand_loaders_take_the_memory_of_ten_thousand() {
    const EARLY: [u64; 5] = [8_000, 9_000, 10_000, 11_000, 12_000];
    const LATER_BY: u64 = 38_000;
    /// Method ids and the allocator's gaps come to between 10 and 50.
    const MAX_BYTES_PER_LOADER: u64 = 150;
    let readings = [EARLY, EARLY.map(|loaders| loaders + LATER_BY)].map(|all| all.map(|loaders| loaders.to_string()));
    for plugin in PLUGINS {
        let (memory, stats) = churn(&mut vm::command(), "", plugin, &format!("1 {}", readings.concat().join(" ")));
        println!("{plugin}: {memory:?} KiB, {}", stats["classes"]);
        assert!(count(&stats, "classes", "unloaded") >= 49_900, "{stats}");
        assert!(count(&stats, "jit", "baseline_methods") >= 49_900, "{stats}");
        // A compilation that is under way adds megabytes to a reading, so the least of several counts.
        let (early, late) = memory.split_at(EARLY.len());
        let [early, late] = [early, late].map(|kibibytes| kibibytes.iter().min().unwrap() << 10);
        assert!(late <= early + LATER_BY * MAX_BYTES_PER_LOADER, "{plugin}: {memory:?} KiB");
    }
}

#[test]
fn classes_die_while_they_are_compiled_and_saved() {
    let (folder, mut freed) = (tempfile::tempdir().unwrap(), 0);
    // With 14 kept, a copy gets to the optimiser just before it is dropped.
    for (options, arguments) in [("", "14 200 400 600"), ("--eager --verify-heap --gc-stress 3000", "1 50")] {
        let savers = ["--save-profile rules.txt --save-period 0.01", "--cache cache", "--cache cache"];
        for (plugin, saving) in PLUGINS.into_iter().flat_map(|plugin| savers.map(|saving| (plugin, saving))) {
            let mut vm = vm::poisoning(vm::command());
            let (_, stats) = churn(vm.current_dir(&folder), &format!("{saving} {options}"), plugin, arguments);
            assert!(count(&stats, "classes", "unloaded") >= 40, "{stats}");
            freed += count(&stats, "classes", "loaders_freed");
        }
    }
    // A compilation that is under way puts freeing off, so a run may end with some loaders still to free.
    assert!(freed >= 1000, "{freed}");
    assert!(fs::read_to_string(folder.path().join("rules.txt")).unwrap().contains("LChurn;->sharedSite("));
}

#[test]
fn code_is_discarded_over_and_over_while_threads_call_it() {
    let (_, stats) = churn(&mut vm::poisoning(vm::command()), "--code-cache-size 64k", PLUGINS[0], "50 400");
    assert!(count(&stats, "jit", "code_cache_collections") >= 10, "{stats}");
}
