//! `grimsey profgen`.

/// Runs the command on the arguments that follow its name.
pub fn run(_args: &[std::ffi::OsString]) -> std::process::ExitCode {
    eprintln!("grimsey profgen is not implemented");
    2.into()
}
