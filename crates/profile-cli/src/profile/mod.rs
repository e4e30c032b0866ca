//! `grimsey profile`: the verbs for people. Each builds a report, which prints as text or as JSON.

mod build;
mod check;
mod diff;
mod input;
mod merge;
mod output;
mod remap;
mod rule_votes;
mod show;

use std::fmt::Display;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

/// The arguments of `grimsey profile`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List a profile's classes, methods and call sites
    Show(show::Args),
    /// Find stale rules, or faults in how an APK carries its profile
    Check(check::Args),
    /// Say how two profiles or rule files differ, and why
    Diff(diff::Args),
    /// Unite profiles or rule files, or keep what a share of them have
    Merge(merge::Args),
    /// Turn rules into a profile
    Build(build::Args),
    /// Write a profile in another version or container
    Convert(build::ConvertArgs),
    /// Take rules through an R8 mapping, or a profile onto a new build
    Remap(remap::Args),
}

trait Report: Serialize + Display {
    /// Whether to exit with 1: a check failed, or there is a difference.
    fn found_fault(&self) -> bool {
        false
    }
}

/// Runs the chosen verb.
pub fn run(args: Args) -> ExitCode {
    let json = args.json;
    crate::exit_code(match args.verb {
        Verb::Show(args) => finish(show::run(&args), json),
        Verb::Check(args) => finish(check::run(&args), json),
        Verb::Diff(args) => finish(diff::run(&args), json),
        Verb::Merge(args) => finish(merge::run(&args), json),
        Verb::Build(args) => finish(build::run(&args), json),
        Verb::Convert(args) => finish(build::convert(&args), json),
        Verb::Remap(args) => finish(remap::run(&args, json), json),
    })
}

fn finish(report: Result<impl Report>, json: bool) -> Result<ExitCode> {
    let report = report?;
    crate::print(&if json {
        serde_json::to_string_pretty(&report)? + "\n"
    } else {
        crate::printable(&report.to_string())
    })?;
    Ok(u8::from(report.found_fault()).into())
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn warn(message: impl Display) {
    crate::complain(format_args!("warning: {message}"));
}

/// `1 class`, `2 classes`.
fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}
