//! Internal to grimsey: the `profile`, `profman` and `profgen` commands.

// The one exception is taking over the descriptors that profman's `-fd` flags name.
#![deny(unsafe_code)]

pub mod profgen;
pub mod profile;
pub mod profman;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

/// The exit code for bad input, everywhere but in `profman`.
const BAD_INPUT: u8 = 2;

/// Writes to standard output. A reader that stops early, as `head` does, is no failure.
fn print(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("standard output"),
    }
}

/// Writes a line to standard error, if there still is one.
fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Names come from files, and must not reach a terminal as control sequences.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

fn exit_code(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        complain(format_args!("error: {error:#}"));
        BAD_INPUT.into()
    })
}
