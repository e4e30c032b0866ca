//! The listener that `jcmd`, `jstack` and `VirtualMachine.attach` talk to.
//!
//! A tool makes the file `.attach_pidN`, sends `SIGQUIT`, and waits for the socket `/tmp/.java_pidN`. Each connection then
//! carries one request: the protocol's version, an operation and three arguments, each ended by a zero. The answer is a
//! line with a status, and the output.
//!
//! Invariant: only the VM's own user is served. The socket's mode says so, and each peer is checked too.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Thread, vm};

use super::commands::{self, Failure, Output};
use super::{HAS_BOOTED, TEMPORARY, describe_exception, flags, heap_dump, histogram, user_id};
use crate::bind::jdk;
use crate::lang::{thread_dump, threads};
use crate::release::common::management::{SERIALIZE_AGENT_PROPERTIES, SERIALIZE_PROPERTIES};

const VERSION: &[u8] = b"1";
const WRONG_VERSION: i32 = 101;
const MAX_REQUEST: u64 = 256 << 10;
/// Requests are served in turn, so a tool that stalls must not keep the others out.
const PATIENCE: Duration = Duration::from_secs(10);

enum State {
    Unstarted,
    Listening(Arc<UnixListener>),
    Closed,
}

static STATE: Mutex<State> = Mutex::new(State::Unstarted);

pub(super) fn is_allowed() -> bool {
    !jdk().config.is_hosted && !flags::given().is_on("DisableAttachMechanism", false)
}

fn socket_path(pid: u32) -> PathBuf {
    Path::new(TEMPORARY).join(format!(".java_pid{pid}"))
}

/// Removes what a process that was killed has left.
pub(super) fn remove_socket_of(pid: u32) {
    let path = socket_path(pid);
    if fs::symlink_metadata(&path).is_ok_and(|file| file.file_type().is_socket() && file.uid() == user_id()) {
        let _ = fs::remove_file(path);
    }
}

/// A tool would take the socket of an earlier process with this id for ours, and send no signal.
pub fn remove_stale_socket() {
    let state = STATE.lock();
    if is_allowed() && matches!(*state, State::Unstarted) {
        remove_socket_of(std::process::id());
    }
}

/// Returns whether the `SIGQUIT` that has come is a tool's request for the listener.
pub fn answer_signal() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_ours = |folder: &&str| fs::metadata(Path::new(folder).join(&name)).is_ok_and(|file| file.uid() == user_id());
    let is_asked = is_allowed() && [".", TEMPORARY].iter().any(is_ours);
    if is_asked {
        listen();
    }
    is_asked
}

pub(super) fn listen() {
    let (mut state, path) = (STATE.lock(), socket_path(std::process::id()));
    match &*state {
        _ if !is_allowed() => return,
        State::Closed => return,
        State::Listening(_) if path.exists() => return,
        // Something has cleaned the folder.
        // SAFETY: the socket is open. This ends the thread that waits on it.
        State::Listening(old) => _ = unsafe { libc::shutdown(old.as_raw_fd(), libc::SHUT_RDWR) },
        State::Unstarted => {}
    }
    match start(&path) {
        Ok(listener) => *state = State::Listening(listener),
        Err(error) => eprintln!("grimsey: warning: tools cannot attach: {}: {error}", path.display()),
    }
}

pub(super) fn close() {
    if let State::Listening(_) = std::mem::replace(&mut *STATE.lock(), State::Closed) {
        remove_socket_of(std::process::id());
    }
}

fn start(path: &Path) -> io::Result<Arc<UnixListener>> {
    // Tools must not see it before it has the owner and the mode that they insist on.
    let unfinished = path.with_added_extension("tmp");
    let _ = fs::remove_file(&unfinished);
    let listener = Arc::new(UnixListener::bind(&unfinished)?);
    let finish = || {
        fs::set_permissions(&unfinished, Permissions::from_mode(0o600))?;
        // SAFETY: it has no arguments, and cannot fail.
        std::os::unix::fs::lchown(&unfinished, None, Some(unsafe { libc::getegid() }))?;
        let (builder, listener) = (std::thread::Builder::new().name("Attach Listener".into()), Arc::clone(&listener));
        builder.stack_size(Thread::os_stack_size(vm().options.stack_size)).spawn(move || accept(&listener))?;
        fs::rename(&unfinished, path)
    };
    if let Err(error) = finish() {
        let _ = fs::remove_file(&unfinished);
        return Err(error);
    }
    Ok(listener)
}

fn accept(listener: &UnixListener) {
    for connection in listener.incoming() {
        match connection {
            // A tool that has gone needs no answer.
            Ok(stream) if peer_of(&stream) == Some(user_id()) => _ = serve(&stream),
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return,
            // The process may have run out of file descriptors for a while.
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
    }
}

fn peer_of(stream: &UnixStream) -> Option<u32> {
    let (mut peer, mut size) = (libc::ucred { pid: 0, uid: 0, gid: 0 }, size_of::<libc::ucred>() as u32);
    // SAFETY: it writes at most `size` bytes to `peer`.
    let status = unsafe {
        libc::getsockopt(stream.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast(), &mut size)
    };
    (status == 0).then_some(peer.uid)
}

fn serve(mut stream: &UnixStream) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut request = BufReader::new(stream.take(MAX_REQUEST));
    let mut next = || {
        let mut word = Vec::new();
        request.read_until(0, &mut word)?;
        word.pop_if(|last| *last == 0).map(|_| word).ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))
    };
    if next()? != VERSION {
        return writeln!(stream, "{WRONG_VERSION}");
    }
    let (operation, arguments) = (next()?, [next()?, next()?, next()?]);
    HAS_BOOTED.wait();
    // It gets a `Thread` object only for what runs Java, so that the rest works on a full heap.
    let mut t = Thread::attach()?;
    t.limit_stack(vm().options.stack_size);
    let (status, output) = match perform(&mut t, &String::from_utf8_lossy(&operation), &arguments) {
        Ok(output) => (0, output),
        Err(Failure::Refused(reason)) => (-1, format!("java.lang.IllegalArgumentException: {reason}\n")),
        Err(Failure::Failed(reason)) => (-1, reason + "\n"),
        Err(Failure::Thrown(_)) => (-1, describe_exception(&t) + "\n"),
    };
    if t.object().is_null() {
        t.detach();
    } else {
        threads::exit_current(t);
    }
    stream.write_all(format!("{status}\n{output}").as_bytes())
}

fn perform(t: &mut Thread, operation: &str, arguments: &[Vec<u8>; 3]) -> Output {
    let [first, second, third] = arguments.each_ref().map(|word| String::from_utf8_lossy(word));
    let path = |index: usize| Path::new(OsStr::from_bytes(&arguments[index]));
    match operation {
        "properties" => commands::text_from(t, &SERIALIZE_PROPERTIES, &[]),
        "agentProperties" => commands::text_from(t, &SERIALIZE_AGENT_PROPERTIES, &[]),
        "threaddump" => Ok(thread_dump::text(t, first.contains('l'))),
        "datadump" => {
            super::print_state(t);
            Ok(String::new())
        }
        "inspectheap" => {
            let table = histogram::text(t, first != "-all");
            if second.is_empty() {
                return Ok(table);
            }
            let written = t.stopped(|| fs::write(path(1), table));
            written.map_err(|error| Failure::Failed(format!("{second}: {error}")))?;
            Ok(format!("Heap inspection file created: {second}\n"))
        }
        "dumpheap" => commands::dump_heap(
            t,
            heap_dump::Request {
                path: path(0),
                only_live: second != "-all",
                overwrites: false,
                gzip_level: commands::gzip_level(Some(&*third).filter(|level| !level.is_empty()))?,
            },
        ),
        "printflag" => {
            Ok(flags::spelling(&first).map_or(format!("no such flag '{first}'\n"), |it| format!("-XX:{it}\n")))
        }
        "setflag" => commands::set_flag(&first, &second),
        "load" => commands::load_agent(t, &first, second == "true", &third),
        "jcmd" => commands::run_lines(t, &first),
        _ => Err(Failure::Failed(format!("Operation {operation} not recognized!"))),
    }
}
