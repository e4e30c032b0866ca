//! Internal to grimsey: the `profile`, `profman` and `profgen` commands.

// The one exception is using the descriptors that profman's `-fd` flags name.
#![deny(unsafe_code)]

pub mod profgen;
pub mod profile;
pub mod profman;

use std::io::{self, Write};
use std::path::Path;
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

/// Android's installer pairs a `.dm` file with an APK by name, and refuses one that is left over.
fn warn_of_dm_name(dm: &Path, apps: &[impl AsRef<Path>]) {
    let apks = apps.iter().map(AsRef::as_ref).filter(|app| app.extension().is_some_and(|extension| extension == "apk"));
    let names: Vec<_> = apks.filter_map(|apk| Some(Path::new(apk.file_name()?).with_extension("dm"))).collect();
    if let Some(wanted) = names.first()
        && !names.iter().any(|name| dm.ends_with(name))
    {
        let (dm, wanted) = (dm.display(), wanted.display());
        complain(format_args!("warning: {dm}: Android installs it only under its APK's name, as {wanted}"));
    }
}

fn exit_code(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        complain(format_args!("error: {error:#}"));
        BAD_INPUT.into()
    })
}
