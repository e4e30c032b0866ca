//! Runs `tests/jni`, a program with a C library that calls every family of JNI functions, against HotSpot's output.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use support::{cache, files_of_type, in_repository, tools, vm};

fn built() -> PathBuf {
    let sources = in_repository("tests/jni");
    cache::built("jni", &[&sources], include_str!("jni.rs"), |folder| {
        tools::javac(&["-XDstringConcat=inline"], &[sources.join("Natives.java")], &folder.join("classes"));
        tools::javac(&[], &[sources.join("Defined.java")], folder);
        tools::d8(&["--debug"], &folder.join("classes"), folder);
        let include = tools::JDK.home().join("include");
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-pthread", "-o"]).arg(folder.join("libnatives.so"));
        cc.arg("-I").arg(&include).arg("-I").arg(include.join("linux"));
        tools::output_of(cc.args(files_of_type(&sources, "c")));
    })
}

fn check(vm: &mut Command, class_path: &str) {
    let folder = built();
    vm.args((tools::JDK.release() >= 25).then_some("--enable-native-access=ALL-UNNAMED"));
    vm.args(["-Xss256k", "-cp"]).arg(folder.join(class_path)).arg("Natives");
    let outcome = vm::run(vm.args(["libnatives.so", "Defined.class"].map(|file| folder.join(file))));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}{}", outcome.stdout);
    // The recording is of JDK 17.
    let version = match tools::JDK.release() {
        17 => "version a0000",
        21 => "version 150000",
        _ => "version 180000",
    };
    for (file, actual) in [("Natives.out", &outcome.stdout), ("Natives.err", &outcome.stderr)] {
        let expected =
            fs::read_to_string(in_repository("tests/jni").join(file)).unwrap().replace("version a0000", version);
        assert!(expected == *actual, "{file}:\n{}", similar::TextDiff::from_lines(&expected, actual).unified_diff());
    }
}

#[test]
fn the_recording_is_hotspots() {
    check(&mut vm::hotspot(), "classes");
}

#[test]
fn class_files_call_c() {
    check(&mut vm::command(), "classes");
}

#[test]
fn dex_calls_c() {
    check(&mut vm::command(), "classes.dex");
}

#[test]
fn references_survive_collections_under_the_interpreter() {
    check(vm::command().args(["--tier", "interpreter", "--verify-heap", "--gc-stress", "50"]), "classes");
}

#[test]
fn references_survive_collections_under_compiled_code() {
    check(vm::command().args(["--eager", "--verify-heap", "--gc-stress", "50"]), "classes.dex");
}

fn run_nested(class: &str) -> vm::Outcome {
    let (folder, mut command) = (built(), vm::command());
    command.arg("-cp").arg(folder.join("classes")).arg(format!("Natives${class}")).arg(folder.join("libnatives.so"));
    let outcome = vm::run(&mut command);
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");
    outcome
}

#[test]
fn a_critical_section_holds_up_only_the_collection() {
    assert!(run_nested("Pinner").stdout.ends_with("holdCritically\n"));
}

#[test]
fn too_many_local_references_are_an_error() {
    let outcome = run_nested("Hoarder");
    assert!(outcome.stdout.contains("a dropped result is gone 1\n"), "{outcome}");
    assert!(outcome.stdout.ends_with("a thread holds more than 15728640 JNI local references\n"), "{outcome}");
}
