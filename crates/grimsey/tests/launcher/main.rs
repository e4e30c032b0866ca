//! `grimsey run` as users type it: class paths, options and mistakes.

mod bad_input;
mod class_path;
mod fixtures;
mod flags;
mod https;
mod jars;
mod jdk_home;
mod jdks;
mod libjvm;
mod modules;
mod odd_jars;
mod options;
mod queries;
mod releases;
#[path = "../support/mod.rs"]
mod support;
mod trouble;
mod ulimits;

use std::path::Path;
use std::process::Command;

use support::vm;

/// The VM, in the folder of the fixtures, with the words of `line` as its arguments.
fn command(line: &str) -> Command {
    let mut command = vm::command();
    command.current_dir(&*fixtures::FOLDER).args(line.split_whitespace());
    command
}

#[track_caller]
fn assert_output(command: &mut Command, expected: &str) {
    let outcome = vm::run(command);
    assert_eq!((outcome.exit_code(), &*outcome.stdout, &*outcome.stderr), (Some(0), expected, ""), "\n{outcome}");
}

#[track_caller]
fn assert_prints(line: &str, expected: &str) {
    assert_output(&mut command(line), expected);
}

/// Gives HotSpot and grimsey the same arguments, and returns what both have printed.
#[track_caller]
fn same_as_hotspot(prepare: impl Fn(&mut Command) -> &mut Command) -> String {
    let java = vm::hotspot();
    let [expected, actual] = [java, vm::command()].map(|mut command| vm::run(prepare(&mut command)));
    assert_eq!((actual.exit_code(), &actual.stdout), (expected.exit_code(), &expected.stdout), "\n{actual}{expected}");
    actual.stdout
}

#[track_caller]
fn assert_like_hotspot(folder: &Path, line: &str) -> String {
    same_as_hotspot(|java| java.current_dir(folder).args(line.split(' ')))
}
