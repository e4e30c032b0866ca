//! `grimsey completions`.

use std::io::Write;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command};
use clap_complete::Shell;

/// `verbatim` has the commands that parse their own options, each with the help that lists them.
pub fn run(shell: Shell, mut cli: Command, verbatim: &[(&str, &'static str)]) -> ExitCode {
    for &(name, help) in verbatim {
        let words = help.lines().filter(|line| line.starts_with("  -")).flat_map(|line| line.split([' ', ',']));
        let mut options: Vec<&str> = words.filter_map(|word| word.strip_prefix("--")).collect();
        options.sort_unstable();
        options.dedup();
        cli =
            cli.mut_subcommand(name, |command| {
                command.args(options.into_iter().map(|option| {
                    Arg::new(format!("--{option}").leak() as &str).long(option).action(ArgAction::SetTrue)
                }))
            });
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli, "grimsey", &mut script);
    ExitCode::from(u8::from(std::io::stdout().write_all(&script).is_err()))
}
