//! The commands that read an app's code without running it.

pub mod keep_rules;
pub mod methods;
mod program;

use std::io::{self, Write};
use std::process::ExitCode;

pub use program::{Member, Program, dotted};

/// Prints a command's lines, or its error. A reader that stops early, as `head` does, is no failure.
fn finish(outcome: Result<Vec<String>, String>) -> ExitCode {
    let write = |lines: Vec<String>| {
        let mut out = io::BufWriter::new(io::stdout().lock());
        for line in lines {
            writeln!(out, "{}", crate::call::escaped(&line.replace('\n', "\\u000a")))?;
        }
        out.flush()
    };
    match outcome.map(write) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Ok(Err(error)) => eprintln!("grimsey: {error}"),
        Err(error) => eprintln!("grimsey: {}", crate::call::escaped(&error)),
    }
    ExitCode::FAILURE
}
