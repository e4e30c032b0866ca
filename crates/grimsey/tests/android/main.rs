//! Android engineers' jobs: `grimsey call` and its confinement, the supplied classes, mappings, bundles and their docs.

mod bundles;
mod cache;
mod call;
mod commands;
mod confinement;
mod context;
mod docs;
mod fixtures;
mod mapping;
mod objects;
mod secrets;
mod supervision;
mod supplied;
#[path = "../support/mod.rs"]
mod support;

use std::io::{Seek, Write};
use std::process::Command;

use support::vm::{self, Outcome};

/// `grimsey` in the folder of the fixtures, with the words of `line` and then `more` as its arguments.
fn command(line: &str, more: &[&str]) -> Command {
    let mut command = vm::isolated(Command::new(env!("CARGO_BIN_EXE_grimsey")));
    command.current_dir(&*fixtures::FOLDER).args(line.split_whitespace()).args(more);
    command
}

fn grimsey(line: &str, more: &[&str]) -> Outcome {
    vm::run(&mut command(line, more))
}

fn with_input(line: &str, input: &[u8]) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    file.rewind().unwrap();
    vm::run(command(line, &[]).stdin(file))
}

impl Outcome {
    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!((self.exit_code(), self.stdout.trim_end_matches('\n')), (Some(0), expected), "\n{self}");
    }

    #[track_caller]
    fn fails(&self, status: i32, parts: &[&str]) {
        assert_eq!(self.exit_code(), Some(status), "\n{self}");
        for part in parts {
            assert!(self.stderr.contains(part), "{part:?} is not in\n{self}");
        }
    }
}
