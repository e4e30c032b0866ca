//! `grimsey profile`.

#[derive(clap::Args)]
pub struct Args {}

/// Runs the chosen verb.
pub fn run(_args: Args) -> std::process::ExitCode {
    eprintln!("grimsey profile is not implemented");
    2.into()
}
