//! What the code was denied, in the user's words.

#![expect(non_upper_case_globals, reason = "the names of system calls are libc's")]

use std::fmt;
use std::path::Path;

use libc::*;

use super::confine::WRITING_ANYWHERE;
use super::grants::NETWORK_FILES;
use super::listener::Call;

/// The most that one answer lists, and that standard error shows in all.
pub const MAX_DENIALS: usize = 100;

#[derive(Clone, PartialEq)]
pub struct Denial {
    pub action: String,
    /// The one that allows it.
    pub option: String,
}

impl fmt::Display for Denial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "grimsey: the code was denied {}; {} allows it", self.action, self.option)
    }
}

/// The code chooses the path, and the user may paste it into a shell.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy().replace(char::is_control, "?");
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-+".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl Denial {
    fn new(action: impl ToString, option: impl ToString) -> Denial {
        Denial { action: action.to_string(), option: option.to_string() }
    }

    pub fn reading(path: &Path) -> Denial {
        let is_for_network = NETWORK_FILES.iter().any(|file| path.starts_with(file));
        let option = if is_for_network { "--allow-net".to_owned() } else { format!("--allow-read {}", quoted(path)) };
        Denial::new(format!("reading {}", quoted(path)), option)
    }

    pub fn writing(path: &Path) -> Denial {
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(path);
        Denial::new(format!("writing {}", quoted(path)), format!("--allow-write {}", quoted(folder)))
    }

    /// Of a file that only the end of confinement opens.
    pub fn opening(path: &Path) -> Denial {
        Denial::new(format!("opening {}", quoted(path)), "--allow-all")
    }

    pub fn too_many() -> Denial {
        Denial::new(format!("more than the {MAX_DENIALS} things that are listed"), "--allow-all")
    }

    /// Of a call that has no path. `None` for what the C library tries unasked, and does as well without.
    pub fn of(call: &Call) -> Option<Denial> {
        const TO_NSCD: c_int = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
        let [first, second, ..] = call.arguments.map(|argument| argument as c_int);
        let (action, option) = match (call.number, first, second) {
            (SYS_socket, AF_INET | AF_INET6, _) => ("opening a network socket", "--allow-net"),
            (SYS_socket, AF_UNIX, TO_NSCD) | (SYS_socket, AF_NETLINK, _) => return None,
            (SYS_socket, AF_UNIX, _) => ("opening a Unix socket", "--allow-all"),
            // The JDK asks whether its standard input is a socket.
            (SYS_getsockname | SYS_getpeername | SYS_prctl, ..) => return None,
            (SYS_ioctl, _, request) if request != TIOCSTI as c_int => return None,
            (SYS_fork | SYS_vfork | SYS_clone | SYS_execve, ..) => ("starting a process", "--allow-exec"),
            (SYS_kill | SYS_tgkill, ..) => ("signalling a process", "--allow-exec"),
            (SYS_flock, ..) | (SYS_fcntl, _, F_SETLK | F_SETLKW | F_OFD_SETLK | F_OFD_SETLKW) => {
                ("locking a file", "--allow-write DIR")
            }
            (number, ..) if WRITING_ANYWHERE.contains(&number) => {
                ("changing a file's mode, owner, times or size", "--allow-write /")
            }
            (number, ..) => return Some(Denial::new(format!("the system call {number}"), "--allow-all")),
        };
        Some(Denial::new(action, option))
    }
}
