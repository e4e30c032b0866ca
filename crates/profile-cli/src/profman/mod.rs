//! `grimsey profman`: the flags, output and exit codes of ART's `profman`.

mod boot_image;
mod create;
mod dump;
#[cfg(unix)]
mod in_place;
mod inputs;
mod merge;
mod options;
mod rekey;
mod test_profile;

use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;

use self::options::{Options, Release};

/// profman's `return -1`.
const FAILED: u8 = 255;

/// Why a mode stopped.
enum Failure {
    Usage(String),
    Exit(u8, String),
}

type Outcome<T = u8> = Result<T, Failure>;

fn usage<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Usage(message.into()))
}

/// For `map_err`: turns any error into an exit code.
fn exit<E: Display>(code: u8) -> impl Fn(E) -> Failure {
    move |error| Failure::Exit(code, format!("{error:#}"))
}

fn warn(message: impl Display) {
    crate::complain(format_args!("profman: {message:#}"));
}

/// Runs the command on the arguments that follow its name.
pub fn run(args: &[OsString]) -> ExitCode {
    let release = if args.iter().any(|arg| arg == "--android=11") { Release::Android11 } else { Release::Android14 };
    ExitCode::from(match Options::parse(args, release).and_then(|options| dispatch(&options)) {
        Ok(code) => code,
        Err(Failure::Exit(code, message)) => {
            warn(message);
            code
        }
        Err(Failure::Usage(message)) => {
            warn(format_args!("{message}\n\n{}", include_str!("usage.txt")));
            if release == Release::Android11 { 1 } else { 100 }
        }
    })
}

fn dispatch(options: &Options) -> Outcome {
    if let Some(path) = &options.test_profile.path {
        test_profile::generate(options, path)
    } else if options.dump_only {
        dump::indexes(options)
    } else if options.dump_classes_and_methods {
        dump::rules(options)
    } else if let Some(rules) = &options.create_from {
        create::from_rules(options, rules)
    } else if options.generate_boot_image {
        boot_image::generate(options)
    } else if options.rekey {
        rekey::copy(options)
    } else {
        merge::merge(options)
    }
}
