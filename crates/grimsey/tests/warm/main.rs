//! What a run learns: saving profiles, compiling from them, and the cache.

mod cache;
mod classes;
mod fixtures;
mod guided;
mod saver;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use support::vm::{self, Outcome};

/// A folder of a test's own, with copies of the fixtures.
struct Sandbox(tempfile::TempDir);

impl Sandbox {
    fn new() -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        for file in fs::read_dir(&*fixtures::FOLDER).unwrap().map(Result::unwrap).filter(|it| it.path().is_file()) {
            fs::copy(file.path(), sandbox.0.path().join(file.file_name())).unwrap();
        }
        sandbox
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.at(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `grimsey`, with the words of `line` as its arguments.
    fn command(&self, line: &str) -> Command {
        let mut command = vm::isolated(Command::new(env!("CARGO_BIN_EXE_grimsey")));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    fn run(&self, line: &str) -> Outcome {
        vm::run(&mut self.command(line))
    }

    /// Returns the output of a command that must succeed without a warning.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!((outcome.exit_code(), &*outcome.stderr), (Some(0), ""), "\n{outcome}");
        outcome.stdout
    }

    /// Starts a program, and returns once it waits for its input.
    fn waiting(&self, line: &str) -> Child {
        let mut child = self.command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        assert!(BufReader::new(child.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "waiting"));
        child
    }

    /// A counter of the run that has written `stats.json`.
    fn stat(&self, group: &str, name: &str) -> u64 {
        serde_json::from_slice::<serde_json::Value>(&self.read("stats.json")).unwrap()[group][name].as_u64().unwrap()
    }
}

impl Outcome {
    #[track_caller]
    fn says(&self, status: i32, parts: &[&str]) {
        assert_eq!(self.exit_code(), Some(status), "\n{self}");
        for part in parts {
            assert!(self.stderr.contains(part), "{part:?} is not in\n{self}");
        }
    }
}
