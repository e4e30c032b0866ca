//! Sampling stacks. `SIGPROF` comes to whichever thread is using the processor. Its handler walks that thread's stack
//! as it is, and writes the methods' ids to a pipe.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::time::Duration;

use grimsey_os::signal::Context;
use grimsey_os::thread::CpuClock;

use crate::exec::sample::{Registers, sample};
use crate::{Method, StableId, Thread, vm};

/// The kernel rounds it up to its tick.
const PERIOD_MICROS: libc::suseconds_t = 1000;
/// A record is a count, microseconds, and so many ids. A pipe keeps a write of up to `PIPE_BUF` bytes in one piece.
const RECORD_WORDS: usize = 1024;
const PIPE_SIZE: libc::c_int = 1 << 20;

static PIPE: OnceLock<PipeWriter> = OnceLock::new();
/// The process's processor time at the latest signal, in microseconds.
static USED: AtomicU64 = AtomicU64::new(0);

pub struct Samples(io::BufReader<PipeReader>);

/// A stack, and the processor time that it stands for. A [`nudge`] has no methods.
pub struct Sample {
    ids: Vec<u32>,
    pub time: Duration,
}

/// Starts the signals. Call once.
pub fn start() -> io::Result<Samples> {
    let (reader, writer) = io::pipe()?;
    let pipe = PIPE.get_or_init(|| writer).as_raw_fd();
    let period = libc::timeval { tv_sec: 0, tv_usec: PERIOD_MICROS };
    time_since_last_sample();
    // SAFETY: zeroed actions are valid, the handler has the signature that `SA_SIGINFO` calls for, and the pipe is ours.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        libc::sigaction(libc::SIGPROF, std::ptr::null(), &mut earlier);
        if earlier.sa_sigaction > libc::SIG_IGN {
            return Err(io::Error::other("an agent uses SIGPROF"));
        }
        libc::fcntl(pipe, libc::F_SETPIPE_SZ, PIPE_SIZE);
        libc::fcntl(pipe, libc::F_SETFL, libc::O_NONBLOCK);
        (action.sa_sigaction, action.sa_flags) = (on_signal as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
        libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
        libc::setitimer(
            libc::ITIMER_PROF,
            &libc::itimerval { it_interval: period, it_value: period },
            std::ptr::null_mut(),
        );
    }
    Ok(Samples(io::BufReader::new(reader)))
}

/// Makes the reader get an empty sample. A signal handler may call this.
pub fn nudge() {
    send(&[0, 0]);
}

/// Signals can merge, so each stands for all the time since the one before.
fn time_since_last_sample() -> u32 {
    let now = CpuClock::PROCESS.read().unwrap_or_default().as_micros() as u64;
    now.saturating_sub(USED.fetch_max(now, Relaxed)) as u32
}

/// A record that finds the pipe full is lost.
fn send(record: &[u32]) {
    let Some(pipe) = PIPE.get() else { return };
    // SAFETY: it reads the record, and the C library gives each thread a valid `errno`.
    unsafe {
        let errno = *libc::__errno_location();
        libc::write(pipe.as_raw_fd(), record.as_ptr().cast(), size_of_val(record));
        *libc::__errno_location() = errno;
    }
}

extern "C" fn on_signal(_: i32, _: &libc::siginfo_t, context: &Context) {
    let mut record = [0; RECORD_WORDS];
    record[1] = time_since_last_sample();
    let Some(state) = Thread::current_state().filter(|state| !state.java_thread().is_null()) else { return };
    let at = Registers { pc: context.pc(), stack: context.stack_pointer(), frame: context.frame_pointer() };
    let (bottom, base) = state.stack.bounds.get();
    // Code is freed only while the world is stopped, which would have to wait for this thread.
    let may_search = state.is_running.load(SeqCst) && !vm().world.is_stopping();
    if (bottom..base).contains(&at.stack)
        && let Some(count @ 1..) = sample(state, at, base, may_search, &mut record[2..])
    {
        record[0] = count as u32;
        send(&record[..2 + count]);
    }
}

impl Samples {
    /// Blocks until there is one.
    pub fn take(&mut self) -> io::Result<Sample> {
        let mut word = || {
            let mut bytes = [0; 4];
            self.0.read_exact(&mut bytes).map(|()| u32::from_ne_bytes(bytes))
        };
        let (count, time) = (word()?, Duration::from_micros(word()?.into()));
        Ok(Sample { ids: (0..count).map(|_| word()).collect::<io::Result<_>>()?, time })
    }
}

impl Sample {
    pub fn is_nudge(&self) -> bool {
        self.ids.is_empty()
    }

    /// The innermost first, without those that have been unloaded since.
    pub fn methods(&self, _: &Thread) -> Vec<&'static Method> {
        self.ids.iter().filter_map(|&bits| StableId::find(bits as usize)).map(Method::declaration).collect()
    }
}
