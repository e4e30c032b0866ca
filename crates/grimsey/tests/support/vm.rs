//! Runs the VM under test, with a time limit.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fmt};

use wait_timeout::ChildExt;

use super::tools::JDK;

/// Only there to end a hang.
const DEFAULT_TIMEOUT_SECONDS: u64 = 180;
const MAX_OUTPUT_LEN: u64 = 4 << 20;

/// `grimsey run`, or the command in `GRIMSEY_TEST_VM`.
pub fn command() -> Command {
    let other = env::var("GRIMSEY_TEST_VM").unwrap_or_default();
    let mut words: Vec<_> = other.split_whitespace().collect();
    if words.is_empty() {
        words = vec![env!("CARGO_BIN_EXE_grimsey"), "run"];
    }
    let mut command = isolated(Command::new(words[0]));
    command.args(&words[1..]);
    command
}

/// The `java` of the JDK under test.
pub fn hotspot() -> Command {
    isolated(Command::new(JDK.home().join("bin/java")))
}

/// Keeps the user's settings and input from changing what a VM prints, and has grimsey run on the JDK under test.
pub fn isolated(mut command: Command) -> Command {
    for name in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command.env("JAVA_HOME", JDK.home()).env("LC_ALL", "C.UTF-8").env("GRIMSEY_CACHE", "off").stdin(Stdio::null());
    command
}

/// Has glibc overwrite what is freed, so that a use of unloaded metadata shows.
pub fn poisoning(mut command: Command) -> Command {
    command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165");
    command
}

pub struct Outcome {
    command: String,
    /// `None` after a timeout.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Outcome {
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    let mut child = command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap()).spawn().unwrap();
    let seconds = env::var("GRIMSEY_TEST_TIMEOUT").map_or(DEFAULT_TIMEOUT_SECONDS, |text| text.parse().unwrap());
    let status = child.wait_timeout(Duration::from_secs(seconds)).unwrap();
    if status.is_none() {
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().unwrap();
        file.take(MAX_OUTPUT_LEN).read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let command = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    Outcome { command, status, stdout, stderr }
}

impl Outcome {
    /// `None` after a signal or a timeout.
    pub fn exit_code(&self) -> Option<i32> {
        self.status?.code()
    }
}

/// The command, how it ended, and the start of its stderr.
impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "$ {}", self.command)?;
        writeln!(out, "{}", self.status.map_or("timed out".to_owned(), |status| status.to_string()))?;
        for line in self.stderr.lines().take(30) {
            writeln!(out, "stderr: {line}")?;
        }
        Ok(())
    }
}
