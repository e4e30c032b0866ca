//! `grimsey call`, on the embedding API.

mod batch;
pub mod confine;
mod options;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::process::ExitCode;

use grimsey::run::cache_folder;
use grimsey::{ErrorKind, Method, Value, Vm};
use options::Options;

pub const HELP: &str = include_str!("help.txt");

/// Why there is no result.
struct Problem {
    kind: ErrorKind,
    text: String,
}

impl Problem {
    fn new(kind: ErrorKind, text: impl ToString) -> Problem {
        Problem { kind, text: text.to_string() }
    }

    /// Its name in JSON, and the exit status.
    fn category(&self) -> (&'static str, u8) {
        match self.kind {
            ErrorKind::Options => ("options", 2),
            ErrorKind::Lookup => ("lookup", 2),
            ErrorKind::Argument => ("argument", 2),
            ErrorKind::Thrown => ("thrown", 1),
            ErrorKind::Timeout => ("timeout", grimsey_jdk::host::TIMEOUT_STATUS),
            _ => ("start", 1),
        }
    }

    fn print(&self) -> u8 {
        let hint = if self.kind == ErrorKind::Options { " (see grimsey call --help)" } else { "" };
        eprintln!("{}{}{hint}", if self.kind == ErrorKind::Thrown { "" } else { "grimsey: " }, self.text);
        self.category().1
    }
}

impl From<grimsey::Error> for Problem {
    fn from(error: grimsey::Error) -> Problem {
        Problem::new(error.kind(), error)
    }
}

pub fn run(args: Vec<OsString>) -> ExitCode {
    let words = grimsey_options::argfile::expand(args, options::is_valued, &grimsey_options::Process)
        .map_err(|error| error.to_string());
    ExitCode::from(match words.and_then(options::parse) {
        Ok(Some(options)) => answer(&options).unwrap_or_else(|error| Problem::new(ErrorKind::Start, error).print()),
        Ok(None) => io::stdout().write_all(HELP.as_bytes()).is_err().into(),
        Err(mistake) => Problem::new(ErrorKind::Options, mistake).print(),
    })
}

/// Returns the exit status.
fn answer(options: &Options) -> io::Result<u8> {
    // What the code prints must not land among the JSON, nor what it reads come out of the batch.
    let mut out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let requests = options.is_batch.then(|| io::stdin().as_fd().try_clone_to_owned()).transpose()?;
    if options.is_batch || options.is_json {
        redirect(io::stdout().as_fd(), io::stderr().as_fd())?;
    }
    if options.is_batch {
        redirect(io::stdin().as_fd(), File::open("/dev/null")?.as_fd())?;
    }
    let outcome = match (start(options), requests) {
        (Ok(vm), Some(requests)) => return batch::serve(&vm, options, requests.into(), out),
        (vm, _) => vm.and_then(|vm| call_once(&vm, options)),
    };
    match &outcome {
        _ if options.is_json || options.is_batch => writeln!(out, "{{{}}}", json_members(&outcome))?,
        Ok(Value::Void) => {}
        Ok(value) => out.write_all(format!("{value}\n").as_bytes())?,
        Err(problem) => {
            problem.print();
            if !options.allowed.everything && problem.text.contains("Operation not permitted") {
                eprintln!(
                    "grimsey: the call is confined: see --allow-write, --allow-net and --allow-exec in its --help"
                );
            }
        }
    }
    Ok(outcome.map_or_else(|problem| problem.category().1, |_| 0))
}

fn redirect(stream: BorrowedFd, to: BorrowedFd) -> io::Result<()> {
    // SAFETY: both are open, and `stream` is a standard one, which stays open and which nothing owns.
    if unsafe { libc::dup2(to.as_raw_fd(), stream.as_raw_fd()) } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn start(options: &Options) -> Result<Vm, Problem> {
    let refuse =
        |cause| Problem::new(ErrorKind::Start, format!("the code cannot be confined, so it is not run: {cause}"));
    warn_of_writable_cache(options);
    confine::apply(&options.allowed).map_err(refuse)?;
    grimsey::run::abort_on_panic();
    grimsey_jdk::host::grow_in_large_steps();
    let class_path = options.class_path.clone().or_else(|| std::env::var_os("CLASSPATH")).unwrap_or_default();
    Ok(Vm::start(class_path, &options.vm.iter().map(String::as_str).collect::<Vec<_>>())?)
}

/// Landlock cannot leave out a part of a folder.
fn warn_of_writable_cache(options: &Options) {
    let Some(cache) = cache_folder::find(options.cache.clone()) else { return };
    if let Some(folder) = options.allowed.folder_that_holds(&cache).filter(|folder| folder.parent().is_some()) {
        let (folder, cache) = (folder.display(), cache.display());
        eprintln!(
            "grimsey: warning: --allow-write {folder} lets the code change the cache {cache}, which later runs trust"
        );
    }
}

fn call_once(vm: &Vm, options: &Options) -> Result<Value, Problem> {
    let arguments = match &options.json_arguments {
        Some(json) => array_of(json, "--args")?,
        None => options.arguments.iter().map(|argument| Value::from(&**argument)).collect(),
    };
    let is_option = |word: &&String| word.starts_with("--") && HELP.split_whitespace().any(|known| known == *word);
    method(vm, options.method.as_deref().unwrap_or_default(), options).call(&arguments).map_err(|error| {
        match options.arguments.iter().find(is_option).filter(|_| error.kind() == ErrorKind::Argument) {
            Some(late) => Problem::new(
                error.kind(),
                format!("{error}\n{late} is taken as an argument: options come before the method"),
            ),
            None => error.into(),
        }
    })
}

fn method<'vm>(vm: &'vm Vm, name: &str, options: &Options) -> Method<'vm> {
    let method = options.receiver.iter().fold(vm.method(name), |method, receiver| {
        // An array is for a constructor, even one that takes a string.
        method.receiver(
            Value::from_json(receiver)
                .ok()
                .filter(|value| matches!(value, Value::Array(_)))
                .unwrap_or((**receiver).into()),
        )
    });
    options.caller.iter().fold(method, |method, caller| method.as_caller(caller))
}

fn array_of(json: &str, what: &str) -> Result<Vec<Value>, Problem> {
    match Value::from_json(json)? {
        Value::Array(values) => Ok(values),
        _ => Err(Problem::new(ErrorKind::Argument, format!("{what} must be a JSON array"))),
    }
}

/// An outcome as the members of a JSON object.
fn json_members(outcome: &Result<Value, Problem>) -> String {
    let quoted = |text: &str| Value::from(text).to_json();
    match outcome {
        Ok(value @ Value::Object { class, .. }) => format!(r#""result":{},"class":{}"#, value.to_json(), quoted(class)),
        Ok(value) => format!(r#""result":{}"#, value.to_json()),
        Err(problem) => format!(r#""error":{},"kind":"{}""#, quoted(&problem.text), problem.category().0),
    }
}
