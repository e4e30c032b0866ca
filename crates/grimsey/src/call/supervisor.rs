//! Keeping a worker: one loop passes it requests, relays its output, brokers its system calls and watches the clock.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use grimsey::ErrorKind;
use libc::{POLLIN, POLLOUT};

use super::broker::Broker;
use super::channel::poll;
use super::denial::Denial;
use super::listener::Listener;
use super::outcome::{self, Outcome};
use super::process::{self, Process};
use super::{Answer, Options, Problem, Setup, Streams, channel, signals, worker};

/// The worker's own clock comes first, since it can show the stack.
const TIMEOUT_GRACE: Duration = Duration::from_secs(2);
/// Under a shorter `--timeout`, which is for calls.
const START_LIMIT: Duration = Duration::from_secs(30);
/// For writing profiles and statistics.
const FINISH_LIMIT: Duration = Duration::from_secs(30);
const MAX_REPLY: usize = 1 << 30;
/// The most that a pipe holds, so that one read empties it.
const PIPE_SIZE: usize = 1 << 20;
/// How much of standard error is kept, to find a crash report in.
const TAIL_SIZE: usize = 1 << 17;
const STACK_HEADING: &str = "Java stack of ";

/// What ends a wait.
enum Event {
    Reply(Vec<u8>),
    Ended,
    Deadline,
    Readable,
}

pub struct Supervisor<'a> {
    options: &'a Options,
    setup: &'a Setup,
    pub streams: Streams,
    broker: Broker<'a>,
    process: Option<Process>,
    buffer: Vec<u8>,
    /// The end of what the worker has printed to standard error since the last request.
    tail: Vec<u8>,
    /// Whether a VM has ended without writing what was due.
    pub has_lost_a_vm: bool,
}

impl<'a> Supervisor<'a> {
    pub fn new(options: &'a Options, setup: &'a Setup, streams: Streams) -> Supervisor<'a> {
        process::hide_supervisor();
        signals::install();
        let broker = Broker::new(options, setup);
        Supervisor {
            options,
            setup,
            streams,
            broker,
            process: None,
            buffer: vec![0; PIPE_SIZE],
            tail: Vec::new(),
            has_lost_a_vm: false,
        }
    }

    pub fn start(&mut self) -> Result<(), Problem> {
        let process = Process::spawn(self.options, self.streams.is_merged)
            .map_err(|error| Problem::new(ErrorKind::Start, format!("cannot start a process for the VM: {error}")))?;
        self.broker.begin(process.id());
        self.process = Some(process);
        let setup = self.setup.encode(self.options) + "\n";
        // The code can run this early too, as the system class loader for one.
        let limit = self.options.timeout().map(|limit| limit.max(START_LIMIT));
        let outcome = self.exchange(setup.as_bytes(), worker::FIRST_NONCE, limit);
        self.broker.is_starting = false;
        if outcome.is_err() {
            self.end();
        }
        outcome.map(drop)
    }

    /// Starts a new worker if the last is gone.
    pub fn ask(&mut self, line: &[u8], timeout: Option<Duration>) -> Answer {
        Answer { outcome: self.call(line, timeout), denials: self.take_denials() }
    }

    fn call(&mut self, line: &[u8], timeout: Option<Duration>) -> Outcome {
        // A thread that an earlier line left behind may have crashed since.
        self.idle(Some(Instant::now()), None);
        if self.process.is_none() {
            self.streams.say("grimsey: the batch goes on in a new VM, where static fields start afresh");
            self.start()?;
        }
        let nonce = RandomState::new().hash_one(());
        let outcome = self.exchange(&[format!("{nonce} ").as_bytes(), line, b"\n"].concat(), nonce, timeout);
        match &outcome {
            Ok(returned) if self.options.prints_json() && !returned.is_json() => return Err(self.reject_reply()),
            Err(problem) if self.options.is_batch && problem.spoils_vm() => _ = self.retire(),
            _ => {}
        }
        outcome
    }

    /// False after a line that has ended its VM, until the next one.
    pub fn has_vm(&self) -> bool {
        self.process.is_some()
    }

    pub fn take_denials(&mut self) -> Vec<Denial> {
        std::mem::take(&mut self.broker.denials)
    }

    pub fn idle_until_readable(&mut self, input: BorrowedFd) {
        self.idle(None, Some(input));
    }

    fn idle(&mut self, deadline: Option<Instant>, input: Option<BorrowedFd>) {
        if self.process.is_some() && !matches!(self.wait(b"", deadline, input), Ok(Event::Readable | Event::Deadline)) {
            let problem = self.end();
            self.streams.say(format!("{problem}, between two lines"));
        }
    }

    /// Ends the worker, and says what is left to say.
    pub fn finish(&mut self) -> Result<(), Problem> {
        let outcome = self.retire();
        let _ = (self.streams.out.flush(), self.streams.error.flush());
        self.report_denials();
        outcome
    }

    fn report_denials(&mut self) {
        let denials = self.take_denials();
        self.streams.report(&denials);
    }

    /// Lets the worker write what is due at its end.
    fn retire(&mut self) -> Result<(), Problem> {
        let Some(process) = &self.process else { return Ok(()) };
        let _ = process.channel.shutdown(Shutdown::Write);
        let _ = self.wait(b"", Some(Instant::now() + FINISH_LIMIT), None);
        match self.reap() {
            Some(Ok(status)) if status.code() == Some(worker::WRITE_FAILED.into()) => {
                Err(Problem::new(ErrorKind::Start, "the call fails, since a file was not written"))
            }
            Some(Ok(status)) if !status.success() => {
                self.has_lost_a_vm = true;
                Err(Problem::ended(status))
            }
            _ => Ok(()),
        }
    }

    /// Ends the worker at once, and gives the problem for one that has ended by itself.
    fn end(&mut self) -> Problem {
        self.has_lost_a_vm = true;
        self.reap().and_then(Result::ok).map_or_else(|| Problem::crash("the VM ended early"), Problem::ended)
    }

    /// An answer in JSON is read apart from standard error, so it repeats the stack of the VM's report.
    fn crashed(&mut self) -> Problem {
        let problem = self.end();
        let tail = String::from_utf8_lossy(&self.tail);
        match tail.rfind(STACK_HEADING) {
            Some(start) if self.options.prints_json() => problem.followed_by(tail[start..].trim_end()),
            _ => problem,
        }
    }

    fn reap(&mut self) -> Option<io::Result<std::process::ExitStatus>> {
        let status = self.process.as_mut()?.end();
        self.drain();
        self.process = None;
        if signals::is_asked_to_exit() {
            self.report_denials();
            signals::exit_if_asked();
        }
        Some(status)
    }

    fn reject_reply(&mut self) -> Problem {
        self.end();
        Problem::crash("the VM was ended: its reply was not of the right form, or was over 1 GiB")
    }

    fn exchange(&mut self, request: &[u8], nonce: u64, timeout: Option<Duration>) -> Outcome {
        self.tail.clear();
        let deadline = timeout.and_then(|limit| Instant::now().checked_add(limit.checked_add(TIMEOUT_GRACE)?));
        match self.wait(request, deadline, None) {
            Ok(Event::Reply(reply)) => outcome::decode(nonce, &reply).unwrap_or_else(|| Err(self.reject_reply())),
            Ok(Event::Deadline) => {
                self.end();
                let seconds = timeout.unwrap_or_default().as_secs_f64();
                let text = format!("timed out after {seconds} s\nThe stack cannot be shown: the code did not stop.");
                Err(Problem::new(ErrorKind::Timeout, text))
            }
            _ => Err(self.crashed()),
        }
    }

    fn wait(&mut self, mut request: &[u8], deadline: Option<Instant>, input: Option<BorrowedFd>) -> io::Result<Event> {
        let mut reply = Vec::new();
        while let Some(process) = &mut self.process {
            if !request.is_empty() {
                request = &request[unless_blocked((&process.channel).write(request))?.unwrap_or(0)..];
            }
            let [out, error] = process.pipes.each_ref().map(|pipe| (pipe.as_ref().map(AsFd::as_fd), POLLIN));
            let channel = (Some(process.channel.as_fd()), if request.is_empty() { POLLIN } else { POLLIN | POLLOUT });
            let listener = (process.listener.as_ref().map(AsFd::as_fd), POLLIN);
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let [channel, listener, out, error, input] = poll([channel, listener, out, error, (input, POLLIN)], left)?;
            match &process.listener {
                Some(waiting) if listener & POLLIN != 0 => self.broker.serve(waiting),
                _ if listener != 0 => process.listener = None,
                _ => {}
            }
            if channel & !POLLOUT != 0 {
                let has_no_listener = self.broker.is_starting && process.listener.is_none() && reply.is_empty();
                let count = if has_no_listener {
                    let (byte, listener) = channel::receive(&process.channel)?;
                    (self.buffer[0], process.listener) = (byte.unwrap_or(0), listener.map(Listener::for_broker));
                    Some(usize::from(byte.is_some()))
                } else {
                    unless_blocked((&process.channel).read(&mut self.buffer))?
                };
                let received = &self.buffer[..count.unwrap_or(0)];
                reply.extend_from_slice(received);
                if count == Some(0) {
                    return Ok(Event::Ended);
                } else if received.contains(&b'\n') || reply.len() > MAX_REPLY {
                    // `poll` looked at the pipes after the channel, so it saw all that was printed before the reply.
                    self.relay([out, error]);
                    return Ok(Event::Reply(reply));
                }
            }
            self.relay([out, error]);
            if input != 0 {
                return Ok(Event::Readable);
            } else if left.is_some_and(|left| left.is_zero()) {
                return Ok(Event::Deadline);
            }
        }
        Ok(Event::Ended)
    }

    /// Relays what has been printed so far, and no more, since other threads may never stop printing.
    fn drain(&mut self) {
        let Some(process) = &self.process else { return };
        let pipes = process.pipes.each_ref().map(|pipe| (pipe.as_ref().map(AsFd::as_fd), POLLIN));
        self.relay(poll(pipes, Some(Duration::ZERO)).unwrap_or_default());
    }

    fn relay(&mut self, events: [i16; 2]) {
        let Some(process) = &mut self.process else { return };
        let streams = [&mut self.streams.out, &mut self.streams.error];
        for (((slot, stream), events), is_error) in process.pipes.iter_mut().zip(streams).zip(events).zip([false, true])
        {
            let (Some(pipe), 1..) = (&mut *slot, events) else { continue };
            let count = pipe.read(&mut self.buffer).unwrap_or(0);
            if is_error {
                self.tail.extend_from_slice(&self.buffer[..count]);
                if self.tail.len() > 2 * TAIL_SIZE {
                    self.tail.drain(..self.tail.len() - TAIL_SIZE);
                }
            }
            // If the user's stream is broken, the code finds its own broken too.
            if count == 0 || stream.write(&self.buffer[..count]).is_err() {
                *slot = None;
            }
        }
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}
