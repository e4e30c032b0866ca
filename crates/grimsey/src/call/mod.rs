//! `grimsey call`, on the embedding API.
//!
//! It is two processes. The *supervisor* has the user's environment and streams, keeps the clock, and runs no Java. The
//! *worker* is this executable again, started with neither, and has the VM. The code can take the worker over through
//! `Unsafe` or JNI, so the supervisor believes nothing that it says, and every promise is kept on the supervisor's side.

mod batch;
mod broker;
mod channel;
pub mod confine;
mod denial;
mod found;
mod grants;
mod listener;
mod options;
mod outcome;
mod output;
mod pipes;
mod process;
mod reports;
mod request;
mod setup;
mod signals;
pub mod strings;
mod supervisor;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use grimsey::ErrorKind;
use options::Options;
use outcome::{Answer, Problem};
use output::Streams;
pub use output::escaped;
use reports::Reports;
use setup::Setup;
use supervisor::Supervisor;

pub const HELP: &str = include_str!("help.txt");

pub fn run(args: Vec<OsString>) -> ExitCode {
    if let [flag, channel] = &args[..]
        && flag == worker::FLAG
    {
        return worker::run(channel);
    }
    command("call", HELP, expand(args), |options| {
        answer(options, |supervisor| match options.is_batch {
            true => batch::serve(supervisor, options),
            false => {
                let answer = supervisor.ask(b"", options.timeout());
                supervisor.streams.answer("", &answer)
            }
        })
    })
}

/// `grimsey strings`, which is a batch that comes from the app's own code.
pub fn run_strings(args: Vec<OsString>) -> ExitCode {
    let (search, words) = match expand(args).and_then(strings::split_options) {
        Ok((search, words)) => (search, Ok(words)),
        Err(mistake) => (Default::default(), Err(mistake)),
    };
    command("strings", strings::HELP, words, |options| {
        let sites = strings::find(&search, options)?;
        answer(options, |supervisor| strings::decode(supervisor, options, &search, &sites))
    })
}

fn expand(args: Vec<OsString>) -> Result<Vec<OsString>, String> {
    grimsey_options::argfile::expand(args, options::is_valued, &grimsey_options::Process)
        .map_err(|error| error.to_string())
}

fn command(
    name: &str,
    help: &str,
    words: Result<Vec<OsString>, String>,
    work: impl FnOnce(&Options) -> Result<u8, Problem>,
) -> ExitCode {
    let problem = match words.and_then(options::parse) {
        Ok(Some(options)) => match pipes::replace_by_copies(options).map_err(Problem::from).and_then(|it| work(&it)) {
            Ok(status) => return status.into(),
            Err(problem) => problem,
        },
        Ok(None) => return u8::from(io::stdout().write_all(help.as_bytes()).is_err()).into(),
        Err(mistake) => Problem::new(ErrorKind::Options, mistake),
    };
    eprintln!("{}", problem.to_string().replace("(see grimsey call", &format!("(see grimsey {name}")));
    problem.status.into()
}

/// Returns the exit status, as `serve` does once the VM has started.
fn answer(options: &Options, serve: impl FnOnce(&mut Supervisor) -> io::Result<u8>) -> Result<u8, Problem> {
    let mut streams = Streams::new(options)?;
    let prepared = Setup::new(options).and_then(|setup| Ok((setup, Reports::new(options)?)));
    let (setup, reports) = match prepared {
        Ok(prepared) => prepared,
        Err(problem) => return Ok(streams.answer("", &problem.into())?),
    };
    setup.warn_of_writable_cache(options, &mut streams);
    let mut supervisor = Supervisor::new(options, &setup, streams);
    let status = match supervisor.start() {
        Err(problem) => {
            let answer = Answer { outcome: Err(problem), denials: supervisor.take_denials() };
            return Ok(supervisor.streams.answer("", &answer)?);
        }
        Ok(()) => serve(&mut supervisor)?,
    };
    let mut problems: Vec<Problem> = supervisor.finish().err().into_iter().collect();
    problems.extend(reports.unwritten());
    if options.is_batch && supervisor.has_lost_a_vm {
        problems.extend(reports.incomplete());
    }
    for problem in &problems {
        supervisor.streams.say(problem);
    }
    Ok(if status == 0 { problems.first().map_or(0, |problem| problem.status) } else { status })
}
