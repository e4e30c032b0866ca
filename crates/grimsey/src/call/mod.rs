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
mod supervisor;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use grimsey::ErrorKind;
use options::Options;
use outcome::{Answer, Problem};
use output::Streams;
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
    let words = grimsey_options::argfile::expand(args, options::is_valued, &grimsey_options::Process)
        .map_err(|error| error.to_string());
    let problem = match words.and_then(options::parse) {
        Ok(Some(options)) => match pipes::replace_by_copies(options).and_then(|options| answer(&options)) {
            Ok(status) => return status.into(),
            Err(error) => Problem::new(ErrorKind::Start, error),
        },
        Ok(None) => return u8::from(io::stdout().write_all(HELP.as_bytes()).is_err()).into(),
        Err(mistake) => Problem::new(ErrorKind::Options, mistake),
    };
    eprintln!("{problem}");
    problem.status.into()
}

/// Returns the exit status.
fn answer(options: &Options) -> io::Result<u8> {
    let mut streams = Streams::new(options)?;
    let prepared = Setup::new(options).and_then(|setup| Ok((setup, Reports::new(options)?)));
    let (setup, reports) = match prepared {
        Ok(prepared) => prepared,
        Err(problem) => return streams.answer("", &problem.into()),
    };
    setup.warn_of_writable_cache(options, &mut streams);
    let mut supervisor = Supervisor::new(options, &setup, streams);
    let status = match supervisor.start() {
        Err(problem) => {
            let answer = Answer { outcome: Err(problem), denials: supervisor.take_denials() };
            return supervisor.streams.answer("", &answer);
        }
        Ok(()) if options.is_batch => batch::serve(&mut supervisor, options)?,
        Ok(()) => {
            let answer = supervisor.ask(b"", options.timeout());
            supervisor.streams.answer("", &answer)?
        }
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
