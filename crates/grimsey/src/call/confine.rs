//! What the worker asks of the kernel before it opens the class path.
//!
//! A seccomp filter lists the system calls that may be made, and hands all others to the supervisor's
//! [broker](super::broker). No call that opens a file is on the list. Landlock draws the line for `--allow-write`, since
//! the broker could check such a path only before the kernel reads it again.
//!
//! Invariant: this runs while the process has one thread, since each step binds only that thread and its descendants.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{ABI, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus};
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::listener::Listener;

#[derive(Default)]
pub struct Allowed {
    pub readable: Vec<PathBuf>,
    /// Those that can be written to.
    pub folders: Vec<PathBuf>,
    pub network: bool,
    pub processes: bool,
    pub everything: bool,
}

impl Allowed {
    /// The real name of a folder that lets the code write at `path`, which need not exist yet.
    pub fn folder_that_holds(&self, path: &Path) -> Option<PathBuf> {
        let real = std::path::absolute(path).ok()?.ancestors().find_map(|part| part.canonicalize().ok())?;
        self.folders.iter().filter_map(|folder| folder.canonicalize().ok()).find(|folder| real.starts_with(folder))
    }

    pub fn writes_anywhere(&self) -> bool {
        self.folder_that_holds(Path::new("/")).is_some()
    }
}

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_memfd_create,
    SYS_membarrier,
    // Threads, time and this process's own signals
    SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_exit, SYS_exit_group,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_times,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_alarm, SYS_setitimer,
    // Questions
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getrlimit,
    SYS_getrusage, SYS_getcpu, SYS_getrandom, SYS_getcwd, SYS_uname, SYS_sysinfo,
    // Looking at files
    SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access, SYS_faccessat,
    SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents64, SYS_fgetxattr, SYS_flistxattr,
    // Descriptors, which can do only what they were opened for
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_sendfile, SYS_lseek,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_close, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_eventfd2,
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_shutdown, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_copy_file_range, SYS_fadvise64,
    // Refused by a filter of its own
    SYS_clone3,
];

/// Landlock checks none of these, so they are allowed only with all of the file system.
#[rustfmt::skip]
pub const WRITING_ANYWHERE: &[c_long] = &[
    SYS_truncate, SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_chown, SYS_fchown, SYS_lchown, SYS_fchownat, SYS_utime, SYS_utimes,
    SYS_futimesat, SYS_utimensat, SYS_fsetxattr, SYS_fremovexattr,
];

#[rustfmt::skip]
const NETWORK: &[c_long] = &[
    SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_sendmmsg, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt, SYS_setsockopt,
];

/// With what a new program needs in order to start. It stays confined.
#[rustfmt::skip]
const PROCESSES: &[c_long] = &[
    SYS_fork, SYS_vfork, SYS_execve, SYS_wait4, SYS_waitid, SYS_kill, SYS_tgkill, SYS_arch_prctl, SYS_set_tid_address,
    SYS_chdir, SYS_fchdir, SYS_close_range, SYS_getpgrp, SYS_getpgid, SYS_umask, SYS_rt_sigsuspend,
];

/// Confines this process, for good. Its calls that are not on the list wait for whoever holds the listener.
pub fn apply(allowed: &Allowed) -> Result<Listener, Box<dyn Error>> {
    if !restrict_paths(&allowed.folders)? && !allowed.folders.is_empty() && !allowed.writes_anywhere() {
        return Err("this kernel has no Landlock, which --allow-write needs for any folder but /".into());
    }
    if !parent_can_read_memory() {
        return Err(
            "kernel.yama.ptrace_scope forbids checking which files it opens; --allow-all does without it".into()
        );
    }
    drop_capabilities().map_err(|error| format!("capset: {error}"))?;
    let refusal = |cause: &dyn Error| format!("seccomp: {cause}; --allow-all does without it");
    // The flags of `clone3` are out of a filter's sight. This answer makes the C library use `clone`.
    let no_clone3 = BTreeMap::from([(SYS_clone3, Vec::new())]);
    seccompiler::apply_filter(&compile(no_clone3, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?)
        .map_err(|error| refusal(&error))?;
    let program = compile(allow_list(allowed)?.0, SeccompAction::Trace(0), SeccompAction::Allow)?;
    let listener = install_with_listener(program).map_err(|error| refusal(&error))?;
    if !listener.can_give_files() {
        return Err("seccomp: Linux 5.9 or later is needed; --allow-all does without it".into());
    }
    Ok(listener)
}

/// The broker reads paths from the worker's memory.
fn parent_can_read_memory() -> bool {
    match std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default().trim() {
        // SAFETY: the call has no arguments and cannot fail.
        "2" => (unsafe { geteuid() }) == 0,
        scope => scope != "3",
    }
}

/// Root keeps its rights over files, signals and ports, which the options give out. Others would open `/proc` to it.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    /// `CAP_CHOWN` to `CAP_KILL`, and `CAP_NET_BIND_SERVICE`.
    const KEPT: u32 = 0x3f | 1 << 10;
    let (mut header, mut sets) = ([VERSION_3, 0], [[0u32; 3]; 2]);
    // SAFETY: the arrays have the layout of the header and of the two halves of the sets.
    if unsafe { syscall(SYS_capget, &raw mut header, &raw mut sets) } != 0 {
        return Err(io::Error::last_os_error());
    }
    sets = [sets[0].map(|set| set & KEPT), [0; 3]];
    // SAFETY: as above.
    if unsafe { syscall(SYS_capset, &raw mut header, &raw const sets) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Lets the calling thread write only under `folders`. False if the kernel cannot.
pub fn restrict_paths(folders: &[PathBuf]) -> Result<bool, Box<dyn Error>> {
    let writing = AccessFs::from_write(ABI::V3);
    let mut rules = Ruleset::default().handle_access(writing)?.create()?;
    for folder in folders {
        if !folder.is_dir() {
            return Err(format!("--allow-write {}: no such folder", folder.display()).into());
        }
        rules = rules.add_rule(PathBeneath::new(PathFd::new(folder)?, writing))?;
    }
    Ok(rules.restrict_self()?.ruleset != RulesetStatus::NotEnforced)
}

fn compile(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    others: SeccompAction,
    listed: SeccompAction,
) -> Result<BpfProgram, Box<dyn Error>> {
    Ok(SeccompFilter::new(rules, others, listed, std::env::consts::ARCH.try_into()?)?.try_into()?)
}

/// `seccompiler` has no action for a listener, so the program says `Trace` in its place.
fn install_with_listener(mut program: BpfProgram) -> io::Result<Listener> {
    for instruction in &mut program {
        if u32::from(instruction.code) == BPF_RET | BPF_K && instruction.k == SECCOMP_RET_TRACE {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let filter = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    // SAFETY: the instructions have the kernel's layout, and it copies them.
    match unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &raw const filter) }
    {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new.
        descriptor => Ok(Listener::from(unsafe { OwnedFd::from_raw_fd(descriptor as c_int) })),
    }
}

/// A call with no rules is always allowed, and one with rules if any of them holds.
#[derive(Default)]
struct AllowList(BTreeMap<c_long, Vec<SeccompRule>>);

impl AllowList {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    /// Each test is an argument's index, a mask, and the value of those bits.
    fn when(&mut self, call: c_long, tests: &[(u8, c_int, c_int)]) -> Result<(), Box<dyn Error>> {
        let condition = |&(index, mask, value): &(u8, c_int, c_int)| {
            let comparison = SeccompCmpOp::MaskedEq((mask as u32).into());
            SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, (value as u32).into())
        };
        self.0.entry(call).or_default().push(SeccompRule::new(tests.iter().map(condition).collect::<Result<_, _>>()?)?);
        Ok(())
    }

    fn one_of(&mut self, call: c_long, index: u8, values: &[c_int]) -> Result<(), Box<dyn Error>> {
        for &value in values {
            self.when(call, &[(index, -1, value)])?;
        }
        Ok(())
    }
}

fn allow_list(allowed: &Allowed) -> Result<AllowList, Box<dyn Error>> {
    let (mut list, own_process) = (AllowList::default(), std::process::id() as c_int);
    list.always(ALWAYS);
    list.when(SYS_clone, &[(0, CLONE_THREAD, CLONE_THREAD)])?;
    list.one_of(SYS_kill, 0, &[own_process])?;
    list.one_of(SYS_tgkill, 0, &[own_process])?;
    list.one_of(SYS_prlimit64, 0, &[0])?;
    list.one_of(SYS_prctl, 0, &[PR_SET_NAME, PR_GET_NAME])?;
    // Others can aim `SIGIO` at another process, or type into the terminal.
    list.one_of(
        SYS_fcntl,
        1,
        &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_GETLK, F_OFD_GETLK, F_SETPIPE_SZ],
    )?;
    list.when(SYS_fcntl, &[(1, -1, F_SETFL), (2, O_ASYNC, 0)])?;
    list.when(SYS_fcntl, &[(1, -1, F_SETLEASE), (2, -1, F_UNLCK)])?;
    list.one_of(SYS_ioctl, 1, &[FIONREAD, FIONBIO, TCGETS, TIOCGWINSZ].map(|request| request as c_int))?;
    // For `can_give_files`. The code never has a listener.
    list.one_of(SYS_ioctl, 1, &[SECCOMP_IOCTL_NOTIF_ADDFD as c_int])?;
    // NIO needs a pair. One of datagrams could still send to a named socket.
    list.when(SYS_socketpair, &[(0, -1, AF_UNIX), (1, !(SOCK_CLOEXEC | SOCK_NONBLOCK), SOCK_STREAM)])?;
    if !allowed.folders.is_empty() {
        list.always(&[SYS_fallocate, SYS_flock]);
        list.one_of(SYS_fcntl, 1, &[F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW])?;
    }
    if allowed.writes_anywhere() {
        list.always(WRITING_ANYWHERE);
    }
    if allowed.network {
        list.always(NETWORK);
        list.one_of(SYS_socket, 0, &[AF_INET, AF_INET6])?;
        let questions =
            [SIOCGIFCONF, SIOCGIFFLAGS, SIOCGIFINDEX, SIOCGIFNETMASK, SIOCGIFBRDADDR, SIOCGIFHWADDR, SIOCGIFMTU];
        list.one_of(SYS_ioctl, 1, &questions.map(|request| request as c_int))?;
    }
    if allowed.processes {
        list.always(PROCESSES);
        let namespaces =
            CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
        list.when(SYS_clone, &[(0, namespaces, 0)])?;
    }
    Ok(list)
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsRawFd;

    use super::*;

    /// On a terminal, `O_ASYNC` would send `SIGIO` to its foreground processes.
    #[test]
    fn a_descriptor_can_be_made_nonblocking_but_not_to_send_signals() {
        let (pipe, _writer) = std::io::pipe().unwrap();
        let confined = std::thread::spawn(move || {
            apply(&Allowed::default()).unwrap();
            // SAFETY: the descriptor is open, and the call takes no pointer.
            [O_NONBLOCK, O_ASYNC].map(|flag| unsafe { fcntl(pipe.as_raw_fd(), F_SETFL, flag) })
        });
        assert_eq!(confined.join().unwrap(), [0, -1]);
    }
}
