//! Starting and ending a worker. It gets no descriptor through which it could write to anything of the user's.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{self, IsTerminal, PipeReader};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use super::listener::Listener;
use super::{Options, signals, worker};

pub struct Process {
    child: Child,
    pub channel: UnixStream,
    /// For standard output, unless the streams are merged, and for standard error.
    pub pipes: [Option<PipeReader>; 2],
    pub listener: Option<Listener>,
}

impl Process {
    pub fn spawn(options: &Options, is_merged: bool) -> io::Result<Process> {
        let is_confined = !options.allowed.everything;
        let (channel, far_end) = UnixStream::pair()?;
        // Unlike the executable's name, this still means the same file after an upgrade.
        let mut command = Command::new("/proc/self/exe");
        command.arg0("grimsey").args(["call", worker::FLAG, &far_end.as_raw_fd().to_string()]);
        if is_confined {
            command.env_clear();
        }
        for (name, value) in &options.environment {
            command.envs(value.as_ref().map(Into::into).or_else(|| std::env::var_os(name)).map(|value| (name, value)));
        }
        let (error, error_end) = io::pipe()?;
        let (out, out_end) = match is_merged {
            true => (None, error_end.try_clone()?),
            false => io::pipe().map(|(out, end)| (Some(out), end))?,
        };
        command.stdin(input(options)?).stdout(out_end).stderr(error_end);
        let closed = if is_confined { open_descriptors()? } else { Vec::new() };
        let kept = far_end.as_raw_fd();
        // SAFETY: the closure makes only system calls that take no pointer, and allocates nothing.
        unsafe {
            command.pre_exec(move || {
                for &descriptor in &closed {
                    libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
                }
                // A new session has no terminal to open or to type into.
                let has_failed = libc::fcntl(kept, libc::F_SETFD, 0) < 0
                    || libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) < 0
                    || is_confined && libc::setsid() < 0;
                if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
            })
        };
        channel.set_nonblocking(true)?;
        let child = command.spawn()?;
        signals::forward_to(Some(child.id()));
        Ok(Process { child, channel, pipes: [out, Some(error)], listener: None })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// A worker that is ending by itself keeps its status. What it has started ends too, since it could open no file now.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        signals::forward_to(None);
        // SAFETY: the id is the worker's until it has been waited for, so it is no other group's.
        unsafe { libc::killpg(self.id() as c_int, libc::SIGKILL) };
        self.child.kill()?;
        self.child.wait()
    }
}

/// Keeps a worker that may write anywhere out of this process's memory and descriptors, where there is no Landlock.
pub fn hide_supervisor() {
    // SAFETY: the call takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
}

fn open_descriptors() -> io::Result<Vec<c_int>> {
    let numbers = fs::read_dir("/proc/self/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    Ok(numbers.filter(|&number| number > 2).collect())
}

/// A terminal or a socket is open for writing too. Copying is the last resort, since it takes what the code may not want.
fn input(options: &Options) -> io::Result<Stdio> {
    if options.is_batch {
        return Ok(Stdio::null());
    }
    // SAFETY: the call takes no pointer.
    let mode = unsafe { libc::fcntl(libc::STDIN_FILENO, libc::F_GETFL) } & libc::O_ACCMODE;
    if options.allowed.everything || mode == libc::O_RDONLY {
        return Ok(Stdio::inherit());
    }
    if io::stdin().is_terminal()
        && let Ok(terminal) = File::options().read(true).custom_flags(libc::O_NOCTTY).open("/proc/self/fd/0")
    {
        return Ok(terminal.into());
    }
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || io::copy(&mut io::stdin(), &mut writer))?;
    Ok(reader.into())
}
