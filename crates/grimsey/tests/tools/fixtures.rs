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
