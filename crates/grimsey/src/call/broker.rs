//! The supervisor's verdicts on the system calls that the worker's filter does not list.
//!
//! To read a file, the broker finds it, checks its real path, and gives the worker that very file, so nothing can be
//! swapped after the check. Landlock alone could deny reads, but it tells nobody what it denied, and not every kernel has it.
//!
//! Invariant: the kernel makes a call itself only if that call writes and Landlock checks it, or all writing is allowed.

use std::ffi::{c_int, c_long};
use std::fs::{self, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use libc::{EACCES, EPERM, O_ACCMODE, O_CREAT, O_NOFOLLOW, O_RDONLY, O_TRUNC, O_WRONLY};

use super::denial::{Denial, MAX_DENIALS};
use super::found::{Found, find, in_process_folder, place};
use super::grants::Grants;
use super::listener::{Call, Listener, Verdict};
use super::output::identity;
use super::{Options, Setup};

/// A path's argument, and that of the folder in which it starts, if that is not the current one.
type PathArgument = (usize, Option<usize>);

/// The calls that change folders. Landlock checks them all.
const CHANGES: &[(c_long, &[PathArgument])] = &[
    (libc::SYS_creat, &[(0, None)]),
    (libc::SYS_mkdir, &[(0, None)]),
    (libc::SYS_mkdirat, &[(1, Some(0))]),
    (libc::SYS_rmdir, &[(0, None)]),
    (libc::SYS_unlink, &[(0, None)]),
    (libc::SYS_unlinkat, &[(1, Some(0))]),
    (libc::SYS_rename, &[(0, None), (1, None)]),
    (libc::SYS_renameat, &[(1, Some(0)), (3, Some(2))]),
    (libc::SYS_renameat2, &[(1, Some(0)), (3, Some(2))]),
    (libc::SYS_link, &[(0, None), (1, None)]),
    (libc::SYS_linkat, &[(1, Some(0)), (3, Some(2))]),
    (libc::SYS_symlink, &[(1, None)]),
    (libc::SYS_symlinkat, &[(2, Some(1))]),
];
/// What a process may read of its own in `/proc`.
const OWN_FILES: &[&str] =
    &["cgroup", "cmdline", "environ", "fd", "limits", "maps", "mountinfo", "mounts", "stat", "statm", "status", "task"];
/// The JDK looks its user up as it starts, and is told the answer by properties.
const USER_FILES: &[&str] = &["/etc/nsswitch.conf", "/etc/passwd"];
/// The sockets with which `libnet.so` asks for IPv4, IPv6 and `SO_REUSEPORT`, even when it is loaded only for files.
const NETWORK_PROBES: u8 = 3;

pub struct Broker<'a> {
    options: &'a Options,
    grants: Grants,
    writable: Vec<PathBuf>,
    cache: Option<PathBuf>,
    input: Option<(u64, u64)>,
    worker: u32,
    pub is_starting: bool,
    /// `None` until `libnet.so` is loaded.
    probes_left: Option<u8>,
    pub denials: Vec<Denial>,
}

impl<'a> Broker<'a> {
    pub fn new(options: &'a Options, setup: &Setup) -> Broker<'a> {
        Broker {
            options,
            grants: Grants::new(options, setup),
            writable: options.allowed.folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            cache: setup.cache.as_ref().and_then(|folder| folder.canonicalize().ok()),
            input: identity(io::stdin().as_fd()),
            worker: 0,
            is_starting: true,
            probes_left: None,
            denials: Vec::new(),
        }
    }

    pub fn begin(&mut self, worker: u32) {
        (self.worker, self.is_starting, self.probes_left) = (worker, true, None);
    }

    /// Answers the call that is waiting.
    pub fn serve(&mut self, listener: &Listener) {
        let Ok(call) = listener.receive() else { return };
        let verdict = match call.number {
            libc::SYS_open => self.open(listener, &call, (0, None)),
            libc::SYS_openat => self.open(listener, &call, (1, Some(0))),
            libc::SYS_fchmod | libc::SYS_fchown => self.keep_permissions(&call).map(Some),
            // The cache leases its files. The code must not, since a lease makes writers wait.
            libc::SYS_fcntl
                if self.is_starting && grimsey_os::LeasedFile::needs_command(call.arguments[1] as c_int) =>
            {
                Ok(Some(Verdict::Continue))
            }
            number => match CHANGES.iter().find(|change| change.0 == number) {
                Some((_, paths)) => self.change(&call, paths).map(Some),
                None => Ok(Some(self.refuse(&call))),
            },
        };
        if let Some(verdict) = verdict.unwrap_or_else(|error| Some(error.into())) {
            listener.answer(&call, verdict);
        }
    }

    fn note(&mut self, denial: Denial) {
        let denial = if self.denials.len() < MAX_DENIALS { denial } else { Denial::too_many() };
        if !self.denials.contains(&denial) {
            self.denials.push(denial);
        }
    }

    fn refuse(&mut self, call: &Call) -> Verdict {
        if let (libc::SYS_socket, Some(left @ 1..), false) =
            (call.number, self.probes_left, self.options.allowed.network)
        {
            self.probes_left = Some(left - 1);
        } else if let Some(denial) = Denial::of(call) {
            self.note(denial);
        }
        Verdict::Fail(EPERM)
    }

    fn process_of(&self, call: &Call) -> u32 {
        let is_of_worker = Path::new(&format!("/proc/{}/task/{}", self.worker, call.thread)).exists();
        if is_of_worker { self.worker } else { call.thread }
    }

    /// The absolute path that means here what `path` means to the caller, and whether it is a descriptor's.
    fn translate(&self, call: &Call, path: &Path, folder: Option<usize>) -> io::Result<(PathBuf, bool)> {
        if path.as_os_str().is_empty() {
            return Err(io::Error::from_raw_os_error(libc::ENOENT));
        }
        if path.is_relative() {
            let start = match folder.map_or(libc::AT_FDCWD, |index| call.arguments[index] as c_int) {
                libc::AT_FDCWD => format!("/proc/{}/cwd", call.thread),
                descriptor => format!("/proc/{}/fd/{descriptor}", call.thread),
            };
            return Ok((Path::new("/").join(fs::read_link(start)?).join(path), false));
        }
        #[rustfmt::skip]
        let aliases = [
            ("/proc/self", ""), ("/proc/thread-self", ""), ("/proc/mounts", "mounts"), ("/proc/net", "net"), ("/dev/fd", "fd"),
            ("/dev/stdin", "fd/0"), ("/dev/stdout", "fd/1"), ("/dev/stderr", "fd/2"),
        ];
        let own = aliases.iter().find_map(|(alias, name)| Some(Path::new(name).join(path.strip_prefix(alias).ok()?)));
        let Some(own) = own.map(|own| own.components().collect::<PathBuf>()) else { return Ok((path.into(), false)) };
        let is_held = own == *"exe" || own.parent().is_some_and(|folder| folder == "fd");
        Ok((Path::new(&format!("/proc/{}", self.process_of(call))).join(own), is_held))
    }

    /// `None` if another thread answers.
    fn open(&mut self, listener: &Listener, call: &Call, (index, folder): PathArgument) -> io::Result<Option<Verdict>> {
        let (spelled, flags) = (call.path(index)?, call.arguments[index + 1] as c_int);
        let (path, is_held) = self.translate(call, &spelled, folder)?;
        if flags & (O_ACCMODE | O_CREAT | O_TRUNC) != O_RDONLY {
            return Ok(Some(self.write(call, &path, flags, is_held)));
        }
        let is_input = self.is_starting && self.grants.inputs.contains(&spelled);
        let found = match find(if is_input { &spelled } else { &path }, flags, is_held || is_input) {
            Err(error) if error.raw_os_error() == Some(libc::ELOOP) && path.starts_with("/proc") => {
                self.note(Denial::opening(&spelled));
                return Ok(Some(Verdict::Fail(EACCES)));
            }
            found => found?,
        };
        // The C library asks whether it has a new root, and does as well without an answer.
        if flags & libc::O_PATH != 0 && found.real == *"/" && !self.grants.cover_directly(&found.real) {
            return Ok(Some(Verdict::Fail(EACCES)));
        }
        if !is_input && !self.check_reading(call, &path, &found) {
            return Ok(Some(Verdict::Fail(EACCES)));
        }
        if found.real.ends_with("libnet.so") {
            self.probes_left.get_or_insert(NETWORK_PROBES);
        }
        if found.metadata.file_type().is_fifo() {
            // Opening it waits for a writer.
            let (listener, call) = (listener.try_clone()?, *call);
            std::thread::Builder::new().spawn(move || listener.answer(&call, found.give(flags)))?;
            return Ok(None);
        }
        Ok(Some(found.give(flags)))
    }

    /// Notes the denial too, unless it is of something that the JDK tries unasked.
    fn check_reading(&mut self, call: &Call, path: &Path, found: &Found) -> bool {
        let (real, allowed) = (&*found.real, &self.options.allowed);
        let is_input = self.is_input(found);
        let is_requests = is_input && self.options.is_batch && !found.metadata.file_type().is_char_device();
        let denial = match in_process_folder(real) {
            _ if is_requests => Denial::opening(real),
            _ if found.is_held_and_nameless() || found.is_held && is_input => return true,
            _ if found.is_terminal() || real == "/proc/kcore" => Denial::opening(real),
            Some((process, rest)) => {
                let is_among = |names: &[&str]| names.iter().any(|name| rest == *name);
                let is_own = process == self.process_of(call);
                let is_public = is_among(&["", "stat", "status", "cmdline"]) || rest.starts_with("net");
                if is_own && is_among(OWN_FILES)
                    || allowed.processes && is_among(&["stat"])
                    || allowed.network && is_among(&["net/if_inet6", "net/ipv6_route"])
                    || (is_own || is_public) && self.grants.cover_directly(real)
                {
                    return true;
                }
                // The worker's exit may have ended the thread meanwhile, and then nothing tells whose it was.
                if !Path::new(&format!("/proc/{}", call.thread)).exists() {
                    return false;
                }
                if is_own || is_public { Denial::reading(real) } else { Denial::opening(real) }
            }
            None if self.grants.cover_directly(real) || self.is_needed_from_cache(real) => return true,
            None if self.is_starting && USER_FILES.iter().any(|file| real == *file) => return false,
            None if self.grants.cover_link(path, real) || self.grants.cover_indirectly(real) => return true,
            None => Denial::reading(real),
        };
        self.note(denial);
        false
    }

    /// The cache has other programs' code too, so it is open only until the VM has started.
    fn is_needed_from_cache(&self, real: &Path) -> bool {
        let name = self.cache.as_ref().and_then(|cache| real.strip_prefix(cache).ok()?.to_str());
        self.is_starting && name.is_some_and(|name| name.is_empty() || name.ends_with(".warm"))
    }

    fn is_input(&self, found: &Found) -> bool {
        self.input == Some((found.metadata.dev(), found.metadata.ino()))
    }

    fn write(&mut self, call: &Call, path: &Path, flags: c_int, is_held: bool) -> Verdict {
        let (found, mode) = (find(path, flags & O_NOFOLLOW, is_held), flags & O_ACCMODE);
        let is_special = match &found {
            Ok(found) => found.is_terminal() || found.metadata.file_type().is_fifo() && self.is_input(found),
            Err(error) => error.raw_os_error() == Some(libc::ELOOP),
        };
        if is_special {
            self.note(Denial::opening(path));
            return Verdict::Fail(EPERM);
        }
        let found = found.ok();
        let real = match &found {
            Some(found) if found.real == *"/dev/null" || found.is_held_and_nameless() => return found.give(flags),
            // `O_TMPFILE` names the folder.
            Some(found) if found.metadata.is_dir() => found.real.join("a temporary file"),
            Some(found) => found.real.clone(),
            None => place(path),
        };
        // Not every Landlock checks the other modes, which can still truncate.
        if (mode == O_RDONLY || mode == O_ACCMODE) && !self.options.allowed.writes_anywhere() {
            self.note(Denial::opening(&real));
            return Verdict::Fail(EPERM);
        }
        let reads_old_content = mode != O_WRONLY && flags & (O_TRUNC | libc::O_EXCL) == 0;
        if self.check_writing(&real)
            && let Some(found) = found.filter(|found| reads_old_content && !found.metadata.is_dir())
            && found.metadata.len() > 0
            && !self.check_reading(call, path, &found)
        {
            return Verdict::Fail(EACCES);
        }
        self.leave_to_landlock()
    }

    fn change(&mut self, call: &Call, paths: &[PathArgument]) -> io::Result<Verdict> {
        for &(index, folder) in paths {
            let (path, is_held) = self.translate(call, &call.path(index)?, folder)?;
            if matches!(call.number, libc::SYS_mkdir | libc::SYS_mkdirat) && path.exists() {
                return Ok(Verdict::Fail(libc::EEXIST));
            }
            self.check_writing(&if is_held { fs::read_link(path)? } else { place(&path) });
        }
        Ok(self.leave_to_landlock())
    }

    /// Replacing a file, as `--save-profile` does, gives the new one the mode and the owner of the old.
    fn keep_permissions(&mut self, call: &Call) -> io::Result<Verdict> {
        let [descriptor, first, second, ..] = call.arguments.map(|argument| argument as u32);
        let found = find(format!("/proc/{}/fd/{descriptor}", call.thread).as_ref(), 0, true)?;
        let is_same_owner = (first, second) == (found.metadata.uid(), found.metadata.gid());
        if !self.is_writable(&found.real) || call.number == libc::SYS_fchown && !is_same_owner {
            return Ok(self.refuse(call));
        }
        if call.number == libc::SYS_fchmod {
            fs::set_permissions(found.link(), Permissions::from_mode(first & 0o777))?;
        }
        Ok(Verdict::Done)
    }

    fn is_writable(&self, real: &Path) -> bool {
        self.writable.iter().any(|folder| real.starts_with(folder) && real != folder)
    }

    /// Notes what Landlock is going to deny.
    fn check_writing(&mut self, real: &Path) -> bool {
        let is_allowed = self.is_writable(real);
        if !is_allowed {
            self.note(Denial::writing(real));
        }
        is_allowed
    }

    fn leave_to_landlock(&self) -> Verdict {
        if self.writable.is_empty() { Verdict::Fail(EPERM) } else { Verdict::Continue }
    }
}
