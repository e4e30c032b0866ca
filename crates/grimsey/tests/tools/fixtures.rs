//! Builds `tests/tools`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{cache, files_of_type, in_repository, tools, vm};

/// Names that no Java source can have, each with the one of the same length that it replaces.
const ODD_NAMES: [(&str, &str); 2] = [("Odd_b_", "Odd<b>"), ("odd_name_here", "odd &\"me\nhere")];

/// Holds `classes`, `classes.dex`, `churned` and `libagent.so`.
pub fn built() -> PathBuf {
    let sources = in_repository("tests/tools");
    cache::built("tools", &[&sources], include_str!("fixtures.rs"), |folder| {
        let (churned, programs): (Vec<_>, Vec<_>) =
            files_of_type(&sources, "java").into_iter().partition(|file| file.ends_with("Churned.java"));
        tools::javac(&[], &programs, &folder.join("classes"));
        tools::javac(&[], &churned, &folder.join("churned"));
        tools::d8(&["--debug"], &folder.join("classes"), folder);
        for file in &files_of_type(&folder.join("classes"), "class") {
            give_odd_names(file);
        }
        let include = tools::JDK.home().join("include");
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-o"]).arg(folder.join("libagent.so"));
        tools::output_of(cc.arg("-I").arg(&include).arg("-I").arg(include.join("linux")).arg(sources.join("agent.c")));
    })
}

/// The programs of `tests/monitoring`, as a JAR that is an agent too.
pub fn monitored() -> PathBuf {
    let sources = in_repository("tests/monitoring");
    let folder = cache::built("monitoring", &[&sources], include_str!("fixtures.rs"), |folder| {
        let mut programs = files_of_type(&sources, "java");
        programs.retain(|file| file.parent() == Some(&sources));
        tools::javac(&[], &programs, &folder.join("classes"));
        let manifest = sources.join("MANIFEST.MF");
        tools::jar(&["--manifest", manifest.to_str().unwrap()], &[&folder.join("classes")], &folder.join("all.jar"));
    });
    folder.join("all.jar")
}

/// Runs one of those programs on both VMs, and returns what both have printed.
#[track_caller]
pub fn monitored_like_hotspot(options: &str, arguments: &[&str]) -> String {
    let [expected, actual] = [vm::hotspot(), vm::command()].map(|mut command| {
        succeeding(command.args(options.split_whitespace()).arg("-cp").arg(monitored()).args(arguments)).stdout
    });
    assert_eq!(actual, expected);
    actual
}

fn give_odd_names(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    for (plain, odd) in ODD_NAMES {
        while let Some(at) = bytes.windows(plain.len()).position(|window| window == plain.as_bytes()) {
            bytes[at..at + odd.len()].copy_from_slice(odd.as_bytes());
        }
    }
    fs::remove_file(file).unwrap();
    let name = file.file_name().unwrap().to_str().unwrap();
    fs::write(file.with_file_name(name.replace(ODD_NAMES[0].0, ODD_NAMES[0].1)), bytes).unwrap();
}

#[track_caller]
pub fn succeeding(command: &mut Command) -> vm::Outcome {
    let outcome = vm::run(command);
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}{}", outcome.stdout);
    outcome
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
