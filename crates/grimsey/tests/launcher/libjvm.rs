//! A C program that is linked against HotSpot, and gets the `libjvm.so` of a `grimsey jdk-home` in its place.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::jdk_home::Home;
use crate::support::{cache, in_repository, tools, vm};

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let sources = in_repository("tests/launcher/host");
    cache::built("host", &[&sources], include_str!("libjvm.rs"), |folder| {
        tools::javac(&[], &[sources.join("Guest.java")], folder);
        let jdk = tools::PORTABLE.jdk.home();
        let mut cc = Command::new("cc");
        // As Debian's Python is, so that its heap is in the first gigabyte.
        cc.args(["-no-pie", "-Wall", "-Werror", "-pthread", "-o"]).arg(folder.join("host")).arg(sources.join("host.c"));
        cc.arg("-I").arg(jdk.join("include")).arg("-I").arg(jdk.join("include/linux"));
        tools::output_of(cc.arg("-L").arg(jdk.join("lib/server")).arg("-ljvm"));
    })
});

fn host(home: &Path, task: &str) -> Command {
    let mut host = vm::isolated(Command::new(BUILT.join("host")));
    host.current_dir(&*BUILT).env("LD_LIBRARY_PATH", home.join("lib/server")).env_remove("JAVA_HOME");
    host.args([task, "-Djava.class.path=.", "-Dgiven=one two"]);
    host
}

#[track_caller]
fn assert_like_hotspot(task: &str, options: &[&str]) -> vm::Outcome {
    let home = Home::new("jdk");
    let [expected, actual] = [tools::JDK.home(), &home.path].map(|home| vm::run(host(home, task).args(options)));
    assert_eq!((actual.exit_code(), &actual.stdout), (expected.exit_code(), &expected.stdout), "\n{actual}{expected}");
    actual
}

#[test]
fn the_vm_is_grimsey_in_its_folder() {
    let home = Home::new("jdk");
    let outcome = vm::run(host(&home.path, "describe").arg("-Dsun.java.command=mine"));
    assert!(outcome.stdout.contains(&format!("grimsey\n{}\nmine\nnull\n", home.path.display())), "{outcome}");
}

#[test]
fn a_host_starts_uses_and_destroys_it() {
    for task in ["plain", "elsewhere", "crowded"] {
        let outcome = assert_like_hotspot(task, &["-Xmx64m"]);
        assert!(outcome.stdout.ends_with("hook\ndestroyed: 0\nVMs: 0, own bytes: 4096\n"), "{outcome}");
    }
}

#[test]
fn the_exit_hook_gets_the_status() {
    assert!(assert_like_hotspot("exit", &[]).stdout.ends_with("exit hook: 9\n"));
}

#[test]
fn an_unknown_option_is_an_error_unless_the_host_allows_it() {
    let outcome = assert_like_hotspot("plain", &["-Xunheard"]);
    assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains("-Xunheard"), "{outcome}");
    assert_eq!(assert_like_hotspot("lenient", &["-Xunheard", "_mine"]).exit_code(), Some(0));
}

#[test]
fn a_host_fills_the_cache() {
    let (home, cache) = (Home::new("jdk"), tempfile::tempdir().unwrap());
    let stats = cache.path().join("stats.json");
    for _ in 0..2 {
        let mut host = host(&home.path, "plain");
        host.env("GRIMSEY_CACHE", cache.path().join("cache")).arg(format!("--stats={}", stats.display()));
        assert_eq!(vm::run(&mut host).exit_code(), Some(0));
    }
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    assert!(stats["cache"]["classes_restored"].as_u64() > Some(0), "{stats}");
}
