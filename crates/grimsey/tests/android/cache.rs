//! `call` reads the warm cache, and never writes to it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::command;
use crate::support::files_under;
use crate::support::vm::{self, Outcome};

fn with_cache(cache: &Path, line: &str) -> Outcome {
    vm::run(command(line, &[]).env("GRIMSEY_CACHE", cache))
}

/// Dates the files back, as far as makes a run renew their times.
fn aged(cache: &Path) -> Vec<(PathBuf, SystemTime, Vec<u8>)> {
    for file in &files_under(cache) {
        File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    contents(cache)
}

fn contents(cache: &Path) -> Vec<(PathBuf, SystemTime, Vec<u8>)> {
    let describe =
        |file: PathBuf| (file.clone(), file.metadata().unwrap().modified().unwrap(), fs::read(file).unwrap());
    files_under(cache).into_iter().map(describe).collect()
}

#[test]
fn a_call_starts_from_what_compile_has_saved_and_leaves_it_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    let builds_modules = |options: &str| {
        let outcome = with_cache(&cache, &format!("call {options} -verbose:class -cp target.dex Target.count"));
        assert!(outcome.stdout.ends_with("\n1\n"), "{outcome}");
        outcome.stdout.contains("jdk.internal.module.SystemModules$")
    };
    assert!(builds_modules("--allow-all") && !cache.exists());
    with_cache(&cache, "compile -cp target.dex").fails(0, &[]);
    let before = aged(&cache);
    assert!(!builds_modules("") && !builds_modules("--allow-all") && builds_modules("--cache off"));
    assert!(contents(&cache) == before);
}

#[test]
fn a_call_restores_the_code_that_a_run_has_saved() {
    let cache = tempfile::tempdir().unwrap();
    let cache = cache.path().join("cache");
    with_cache(&cache, "run --eager -cp target.dex Target$Hot").prints("499500");
    let (before, stats) = (aged(&cache), cache.with_file_name("stats.json"));
    let line = format!("call --allow-all --eager --stats {} -cp target.dex Target$Hot.sum", stats.display());
    with_cache(&cache, &line).prints("499500");
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats).unwrap()).unwrap();
    assert!(stats["cache"]["optimized_restored"].as_u64().unwrap() > 0, "{stats}");
    assert!(contents(&cache) == before);
}

#[test]
fn a_call_takes_nothing_that_another_app_of_the_same_name_has_left() {
    let folder = tempfile::tempdir().unwrap();
    let [cache, stats, namesake] = ["cache", "stats.json", "target.dex"].map(|name| folder.path().join(name));
    fs::copy(command("", &[]).get_current_dir().unwrap().join("target.dex"), &namesake).unwrap();
    let restored = || {
        let line = format!("call --allow-all --stats {} -cp {} Target$Hot.sum", stats.display(), namesake.display());
        with_cache(&cache, &line).prints("499500");
        let stats: serde_json::Value = serde_json::from_slice(&fs::read(&stats).unwrap()).unwrap();
        stats["cache"]["classes_restored"].as_u64().unwrap()
    };
    with_cache(&cache, "compile -cp target.dex").fails(0, &[]);
    with_cache(&cache, "run -cp target.dex Target$Hot").prints("499500");
    assert_eq!(restored(), 0);
    with_cache(&cache, &format!("run -cp {} Target$Hot", namesake.display())).prints("499500");
    assert_eq!(restored(), 0, "that run has started from the other app's entry");
    with_cache(&cache, &format!("compile -cp {}", namesake.display())).fails(0, &[]);
    assert!(restored() > 0);
}

#[test]
fn the_vm_reads_the_cache_and_the_code_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let [cache, rules] = ["cache", "rules.txt"].map(|name| folder.path().join(name));
    fs::write(&rules, "HLTarget$Hot;->**(**)**\n").unwrap();
    with_cache(&cache, &format!("compile --profile {} -cp target.dex", rules.display())).fails(0, &[]);
    for line in ["call -cp target.dex Target$Hot.sum", "call -cp target Target$Hot.sum"] {
        assert_eq!(with_cache(&cache, line).stderr, "");
    }
    with_cache(&cache, &format!("call -cp prying Prying.list {}", cache.display())).prints("null");
}

#[test]
fn confined_code_cannot_change_the_cache() {
    let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cache = folder.path().join("cache");
    with_cache(&cache, "compile -cp target.dex").fails(0, &[]);
    let before = aged(&cache);
    let [entry, new] = [before[0].0.clone(), cache.join("new.warm")];
    for options in [String::new(), format!("--allow-net --allow-exec --allow-write {}", other.path().display())] {
        for (action, path) in [("write", &entry), ("write", &new), ("delete", &entry), ("rename", &cache)] {
            let line = format!("call {options} -cp target.dex Target.{action} {}", path.display());
            let outcome = with_cache(&cache, &line);
            let is_denied =
                ["not permitted", "AccessDenied", "no Landlock"].iter().any(|it| outcome.stderr.contains(it));
            assert!(is_denied && !outcome.stderr.contains("warning"), "{outcome}");
        }
    }
    assert!(contents(&cache) == before);
    let line = format!("call --allow-write {} -cp target.dex Target.count", folder.path().display());
    assert!(with_cache(&cache, &line).stderr.contains("lets the code change the cache"));
}
