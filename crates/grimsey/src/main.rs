//! The `grimsey` command.

#[cfg(feature = "runtime")]
mod run;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use grimsey_profile_cli::{profgen, profile, profman};

/// Runs Android DEX and JVM class files, and reads, writes and checks ART profiles.
#[derive(Parser)]
#[command(name = "grimsey", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program from DEX files, APKs, class files and JARs
    #[cfg(feature = "runtime")]
    Run(Verbatim),
    /// Show, check, diff, merge, build and remap ART profiles
    Profile(profile::Args),
    /// Stand in for ART's profman
    Profman(Verbatim),
    /// Stand in for Android's profgen
    Profgen(Verbatim),
}

/// Arguments that the command parses itself, in the syntax of the tool that it stands in for.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Verbatim {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    match args.first().and_then(|program| Path::new(program).file_stem()?.to_str()) {
        Some("profman") => return profman::run(&args[1..]),
        Some("profgen") => return profgen::run(&args[1..]),
        _ => {}
    }
    // A program's own arguments may look like anything, `--` included, so they do not go through clap.
    #[cfg(feature = "runtime")]
    if args.get(1).is_some_and(|command| command == "run") {
        return run::run(args[2..].to_vec());
    }
    match Cli::parse_from(args).command {
        #[cfg(feature = "runtime")]
        Command::Run(verbatim) => run::run(verbatim.args),
        Command::Profile(args) => profile::run(args),
        Command::Profman(verbatim) => profman::run(&verbatim.args),
        Command::Profgen(verbatim) => profgen::run(&verbatim.args),
    }
}
