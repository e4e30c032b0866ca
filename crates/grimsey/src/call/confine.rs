//! Having the kernel deny the called code what it has not been allowed.
//!
//! A seccomp filter lists the system calls that may be made, and answers all others with `EPERM`. It cannot see paths, so
//! Landlock draws the line for `--allow-write`; it also keeps the code out of other processes' memory under `/proc`.
//!
//! Invariant: this runs while the process has one thread, since Landlock binds only that thread and its descendants.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use landlock::{ABI, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus};
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

#[derive(Default)]
pub struct Allowed {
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
}

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_memfd_create,
    SYS_membarrier,
    // Threads, time and this process's own signals
    SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_exit, SYS_exit_group,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_times,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    // Questions
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getrlimit,
    SYS_getrusage, SYS_getcpu, SYS_getrandom, SYS_getcwd, SYS_uname, SYS_sysinfo,
    // Looking at files
    SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access, SYS_faccessat,
    SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents64, SYS_getxattr, SYS_fgetxattr, SYS_flistxattr,
    // Descriptors, which can do only what they were opened for
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_sendfile, SYS_lseek,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_close, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_eventfd2,
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_shutdown,
    // Refused by a filter of its own
    SYS_clone3,
];

/// Landlock checks the paths of all these.
#[rustfmt::skip]
const WRITING: &[c_long] = &[
    SYS_creat, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2,
    SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat, SYS_fallocate, SYS_copy_file_range,
];

/// Landlock checks none of these on every kernel, so they are allowed only with all of the file system.
#[rustfmt::skip]
const WRITING_ANYWHERE: &[c_long] = &[
    SYS_open, SYS_openat, SYS_truncate, SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_chown, SYS_fchown, SYS_lchown, SYS_fchownat,
    SYS_utime, SYS_utimes, SYS_futimesat, SYS_utimensat, SYS_fsetxattr, SYS_fremovexattr,
];

#[rustfmt::skip]
const NETWORK: &[c_long] = &[
    SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg,
    SYS_sendmmsg, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
];

/// With what a new program needs in order to start. It stays confined.
#[rustfmt::skip]
const PROCESSES: &[c_long] = &[
    SYS_fork, SYS_vfork, SYS_execve, SYS_wait4, SYS_waitid, SYS_kill, SYS_tgkill, SYS_arch_prctl, SYS_set_tid_address,
    SYS_chdir, SYS_fchdir, SYS_close_range, SYS_getpgrp, SYS_getpgid, SYS_umask, SYS_rt_sigsuspend, SYS_fadvise64,
];

/// Confines this process, for good.
pub fn apply(allowed: &Allowed) -> Result<(), Box<dyn Error>> {
    if allowed.everything {
        return Ok(());
    }
    let anywhere = allowed.folder_that_holds(Path::new("/")).is_some();
    if !restrict_paths(&allowed.folders)? && !allowed.folders.is_empty() && !anywhere {
        return Err("this kernel has no Landlock, which --allow-write needs for any folder but /".into());
    }
    // The flags of `clone3` are out of a filter's sight. This answer makes the C library use `clone`.
    let no_clone3 = BTreeMap::from([(SYS_clone3, Vec::new())]);
    install(no_clone3, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?;
    install(allow_list(allowed, anywhere)?.0, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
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

fn install(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    others: SeccompAction,
    listed: SeccompAction,
) -> Result<(), Box<dyn Error>> {
    let program: BpfProgram =
        SeccompFilter::new(rules, others, listed, std::env::consts::ARCH.try_into()?)?.try_into()?;
    Ok(seccompiler::apply_filter(&program).map_err(|error| format!("seccomp: {error}; --allow-all does without it"))?)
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
        values.iter().try_for_each(|&value| self.when(call, &[(index, -1, value)]))
    }
}

fn allow_list(allowed: &Allowed, writes_anywhere: bool) -> Result<AllowList, Box<dyn Error>> {
    let (mut list, own_process) = (AllowList::default(), std::process::id() as c_int);
    list.always(ALWAYS);
    for (call, flags) in [(SYS_open, 1), (SYS_openat, 2)] {
        list.when(call, &[(flags, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)])?;
        if !allowed.folders.is_empty() {
            [O_WRONLY, O_RDWR].iter().try_for_each(|&mode| list.when(call, &[(flags, O_ACCMODE, mode)]))?;
        }
    }
    list.when(SYS_clone, &[(0, CLONE_THREAD, CLONE_THREAD)])?;
    list.one_of(SYS_kill, 0, &[own_process])?;
    list.one_of(SYS_tgkill, 0, &[own_process])?;
    list.one_of(SYS_prlimit64, 0, &[0])?;
    list.one_of(SYS_prctl, 0, &[PR_SET_NAME, PR_GET_NAME])?;
    // Others can aim `SIGIO` at another process, or type into the terminal.
    list.one_of(SYS_fcntl, 1, &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_GETLK])?;
    list.when(SYS_fcntl, &[(1, -1, F_SETFL), (2, O_ASYNC, 0)])?;
    list.one_of(SYS_ioctl, 1, &[FIONREAD, FIONBIO, TCGETS, TIOCGWINSZ].map(|request| request as c_int))?;
    // NIO needs a pair. One of datagrams could still send to a named socket.
    list.when(SYS_socketpair, &[(0, -1, AF_UNIX), (1, !(SOCK_CLOEXEC | SOCK_NONBLOCK), SOCK_STREAM)])?;
    if !allowed.folders.is_empty() {
        list.always(WRITING);
        list.one_of(SYS_fcntl, 1, &[F_SETLK, F_SETLKW])?;
    }
    if writes_anywhere {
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
