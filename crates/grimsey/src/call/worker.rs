//! The process that has the VM. It reads its setup and then requests from the channel, a line each, until that ends.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Split, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use grimsey::{Client, ErrorKind, Remarks, Value, Vm};

use super::outcome::{self, Form, Outcome, Returned};
use super::request::{self, Call, Line};
use super::{Options, Problem, Setup, channel, confine, options};

/// Comes before the channel's descriptor.
pub const FLAG: &str = "--worker-on";
/// Of the reply that says whether the VM has started.
pub const FIRST_NONCE: u64 = 0;
/// The exit status if a file such as that of `--stats` could not be written. It is `EX_IOERR`.
pub const WRITE_FAILED: u8 = 74;

pub fn run(descriptor: &OsStr) -> ExitCode {
    let Some(channel) = channel::inherit(descriptor) else {
        eprintln!("grimsey: {FLAG} is for grimsey's own use");
        return 2.into();
    };
    // The supervisor takes the channel's end for the end of the process.
    match serve(Box::leak(Box::new(channel))) {
        Ok(()) if grimsey_probe::Output::has_any_failed() => WRITE_FAILED.into(),
        outcome => u8::from(outcome.is_err()).into(),
    }
}

fn serve(channel: &'static UnixStream) -> Result<(), Box<dyn Error>> {
    let mut lines = BufReader::new(channel::Reader(channel)).split(b'\n');
    let (words, setup) = Setup::decode(&lines.next().ok_or("there is no setup")??)?;
    let options = options::parse(words.into_iter().map(OsString::from).collect())?.ok_or("there is no call")?;
    match confine(channel, &options).and_then(|()| start(&options, &setup)) {
        Ok(vm) => {
            reply(channel, FIRST_NONCE, Ok(Returned::default()));
            let vm: &Vm = Box::leak(Box::new(vm));
            let form = if options.prints_json() { Form::Json } else { Form::Text };
            vm.serve(Requests { vm, options, channel, lines, nonce: FIRST_NONCE, form })?;
            grimsey_jdk::bind::jdk().config.host.finish();
        }
        Err(problem) => reply(channel, FIRST_NONCE, Err(problem)),
    }
    Ok(())
}

/// If the channel is broken, the next read says so.
fn reply(mut channel: &UnixStream, nonce: u64, outcome: Outcome) {
    let _ = channel.write_all((outcome::encode(nonce, &outcome) + "\n").as_bytes());
}

struct Requests {
    vm: &'static Vm,
    options: Options,
    channel: &'static UnixStream,
    lines: Split<BufReader<channel::Reader<'static>>>,
    /// Of the call that is running.
    nonce: u64,
    form: Form,
}

impl Client for Requests {
    fn next_call(&mut self) -> Option<Call<'static>> {
        loop {
            let line = self.lines.next()?.ok()?;
            let (nonce, text) = line.split_at(line.iter().position(|&byte| byte == b' ')?);
            self.nonce = str::from_utf8(nonce).ok()?.parse().ok()?;
            let call = match self.options.is_batch {
                true => Line::read(&text[1..]).and_then(|line| {
                    self.form = if line.is_typed()? { Form::TypedJson } else { Form::Json };
                    line.to_call(self.vm, &self.options)
                }),
                false => request::of_command_line(self.vm, &self.options),
            };
            match call {
                Ok(call) => return Some(call),
                Err(problem) => reply(self.channel, self.nonce, Err(problem)),
            }
        }
    }

    fn answer(&mut self, outcome: Result<Value, grimsey::Error>, remarks: Remarks) {
        let outcome = match (outcome.map_err(|error| request::explain(error, &self.options)), &remarks.note) {
            (Ok(value), _) => Ok(Returned::new(&value, remarks, self.form)),
            (Err(problem), Some(note)) => Err(problem.followed_by(&format!("note: {note}"))),
            (Err(problem), None) => Err(problem),
        };
        reply(self.channel, self.nonce, outcome);
    }
}

fn confine(channel: &UnixStream, options: &Options) -> Result<(), Problem> {
    if options.allowed.everything {
        return Ok(());
    }
    let sent = confine::apply(&options.allowed).and_then(|listener| Ok(channel::send(channel, listener.as_fd())?));
    sent.map_err(|cause| {
        Problem::new(ErrorKind::Start, format!("the code cannot be confined, so it is not run: {cause}"))
    })
}

fn start(options: &Options, setup: &Setup) -> Result<Vm, Problem> {
    grimsey::run::abort_on_panic();
    grimsey::launch::allocator::grow_in_large_steps();
    let words: Vec<&str> = setup.vm_options.iter().chain(&options.vm).map(String::as_str).collect();
    // With no locale the JDK would take file names for ASCII. It asks for the locale once, as it starts.
    let lacks_locale = ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| std::env::var_os(name).is_none());
    if lacks_locale {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("LC_CTYPE", "C.UTF-8") };
    }
    let vm = Vm::start(&setup.class_path, &words);
    if lacks_locale {
        // SAFETY: the VM's threads wait for the first call, and the C library frees nothing that one could be reading.
        unsafe { std::env::remove_var("LC_CTYPE") };
    }
    Ok(vm?)
}
