//! `grimsey run` as users type it: class paths, options and mistakes.

mod bad_input;
mod class_path;
mod errands;
mod fixtures;
mod https;
mod jars;
mod jdk_home;
mod modules;
mod options;
#[path = "../support/mod.rs"]
mod support;
mod trouble;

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
