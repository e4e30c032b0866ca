//! Runs `tests/foreign`, a program that calls C through `java.lang.foreign`, against HotSpot's output.
//! JDK 17 has no such API, so there these tests have nothing to do.

mod support;

use std::fs;
use std::process::Command;

use support::{cache, files_of_type, in_repository, tools, vm};

/// `None` on JDK 17.
fn run(vm: &mut Command, main: &str, arguments: &[&str]) -> Option<vm::Outcome> {
    let (sources, release) = (in_repository("tests/foreign"), tools::JDK.release());
    if release < 21 {
        return None;
    }
    let folder = cache::built(&format!("foreign-{release}"), &[&sources], include_str!("foreign.rs"), |folder| {
        tools::CURRENT.javac(&["--enable-preview"], &files_of_type(&sources, "java"), folder);
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-pthread", "-o"]).arg(folder.join("libcalls.so"));
        tools::output_of(cc.arg(sources.join("calls.c")));
    });
    vm.args(["--enable-preview", "--enable-native-access=ALL-UNNAMED", "-cp"]).arg(&folder).arg(main);
    Some(vm::run(vm.arg(folder.join("libcalls.so")).args(arguments)))
}

fn check(vm: &mut Command) {
    let Some(outcome) = run(vm, "Calls", &[]) else { return };
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}{}", outcome.stdout);
    let expected = fs::read_to_string(in_repository("tests/foreign/Calls.out")).unwrap();
    assert!(expected == outcome.stdout, "{}", similar::TextDiff::from_lines(&expected, &outcome.stdout).unified_diff());
}

#[test]
fn the_recording_is_hotspots() {
    check(&mut vm::isolated(Command::new(tools::JDK.home().join("bin/java"))));
}

#[test]
fn the_interpreter_calls_c_and_c_calls_back() {
    check(vm::command().args(["--tier", "interpreter"]));
}

#[test]
fn references_survive_collections_under_compiled_code() {
    check(vm::poisoning(vm::command()).args(["--eager", "--verify-heap", "--gc-stress", "5000"]));
}

#[test]
fn callers_deoptimise() {
    check(vm::command().args(["--eager", "--deopt-stress", "37"]));
}

#[test]
fn saved_code_finds_the_stubs_of_its_own_run() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..3 {
        check(vm::command().arg("--cache").arg(folder.path()));
    }
}

#[test]
fn loops_over_segments_run_in_vectors_and_a_constant_handle_calls_its_stub() {
    let Some(outcome) = run(vm::command().args(["--eager", "--print-ir", "Loops.hot"]), "Loops", &[]) else { return };
    assert_eq!(outcome.stdout, "1004950\n", "{outcome}");
    let last_graph = |method: &str| outcome.stderr.rsplit("== Loops.").find(|it| it.starts_with(method)).unwrap();
    for (method, wanted, calls) in [
        ("hotSum", "Vector RawLoad Int Int null", 0),
        ("hotFill", "Vector RawStore Int Nothing", 0),
        ("hotFill", "Vector RawStore Int PrimitiveArrays", 0),
        ("hotCall", "Call Stub", 1),
    ] {
        let graph = last_graph(method);
        assert!(graph.contains(wanted) && graph.matches(" Call ").count() == calls, "{graph}");
    }
}

#[test]
fn an_exception_in_an_upcall_ends_the_program() {
    let Some(outcome) = run(&mut vm::command(), "Calls", &["throw"]) else { return };
    assert_eq!((outcome.exit_code(), &outcome.stdout[..]), (Some(1), ""), "{outcome}");
    assert!(outcome.stderr.contains("/ by zero") && outcome.stderr.contains("Unrecoverable uncaught"), "{outcome}");
}

#[test]
fn an_upcall_from_a_critical_function_is_named() {
    let Some(outcome) = run(&mut vm::command(), "Calls", &["critical"]) else { return };
    assert_eq!(outcome.exit_code(), Some(134), "{outcome}");
    assert!(outcome.stderr.contains("a critical function has made an upcall"), "{outcome}");
}
