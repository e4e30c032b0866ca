//! Each denied action is tried on a file, a loopback socket or a process that the test has made.

use std::fs;
use std::net::TcpListener;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use crate::support::vm::{self, Outcome};
use crate::{command, grimsey};

const DENIED: &[&str] = &["Operation not permitted"];

fn call(options: &str, method: &str, arguments: &[&str]) -> Outcome {
    grimsey(&format!("call -cp target.dex {options} Target.{method}"), arguments)
}

/// Runs `grimsey call` as on a kernel that lacks a system call.
pub fn without(system_call: i64, line: &str) -> Outcome {
    let rules = [(system_call, Vec::new())].into();
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(libc::ENOSYS as u32), TargetArch::x86_64);
    let program: BpfProgram = filter.unwrap().try_into().unwrap();
    let mut command = command(&format!("call -cp target.dex {line}"), &[]);
    // SAFETY: applying a filter makes two system calls, and allocates nothing.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&program).map_err(|_| std::io::Error::last_os_error()))
    };
    vm::run(&mut command)
}

#[test]
fn files_can_be_changed_only_where_that_is_allowed() {
    let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [here, elsewhere] = [&folder, &other].map(|folder| format!("--allow-write {}", folder.path().display()));
    let has_landlock = grimsey("doctor", &[]).stdout.contains("and Landlock");
    for (action, exists) in [("write", false), ("write", true), ("delete", true), ("mkdir", false), ("rename", true)] {
        let path = folder.path().join(format!("{action}-{exists}"));
        if exists {
            fs::write(&path, "old").unwrap();
        }
        let state = || (path.exists(), fs::read(&path).ok());
        let (before, arguments) = (state(), [path.to_str().unwrap()]);
        call("", action, &arguments).fails(1, DENIED);
        call(&elsewhere, action, &arguments).fails(1, &[if has_landlock { "AccessDenied" } else { "no Landlock" }]);
        assert_eq!(state(), before, "{action}");
        call(if has_landlock { &here } else { "--allow-write /" }, action, &arguments).prints("");
        assert_ne!(state(), before, "{action}");
    }
    let file = folder.path().join("write-true");
    call("", "chmod", &[file.to_str().unwrap()]).prints("false");
    call("--allow-write /", "chmod", &[file.to_str().unwrap()]).prints("true");
    call(&format!("--allow-read {}", file.display()), "everyday", &[file.to_str().unwrap()]).prints("written 1000");
    without(libc::SYS_landlock_create_ruleset, &format!("Target.delete {}", file.display())).fails(1, DENIED);
    without(libc::SYS_landlock_create_ruleset, &format!("{here} Target.count")).fails(1, &["no Landlock"]);
}

#[test]
fn sockets_need_allow_net() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port().to_string();
    call("--allow-exec --allow-write /", "connect", &[&port]).fails(1, DENIED);
    call("", "listen", &[]).fails(1, &[DENIED[0], "--allow-net"]);
    assert!(server.accept().is_err());
    call("--allow-net", "connect", &[&port]).prints("");
    call("--allow-net", "listen", &[]).prints("");
    assert!(server.accept().is_ok());
    assert_eq!(grimsey("call --allow-net java.net.InetAddress.getByName localhost", &[]).stderr, "");
}

#[test]
fn processes_need_allow_exec_and_stay_confined() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    call("--allow-net", "spawn", &["echo hi"]).fails(1, DENIED);
    call("--allow-exec", "spawn", &["echo hi"]).prints("hi 0");
    let script = format!("echo > {} || echo denied", file.display());
    call("--allow-exec", "spawn", &[&script]).prints("denied 0");
    call("--allow-all", "spawn", &[&script]).prints(" 0");

    let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let _input = child.stdin.take();
    call("--allow-read /proc", "signal", &[&child.id().to_string()]).prints("false");
    assert!(child.try_wait().unwrap().is_none());
    call("--allow-exec", "signal", &[&child.id().to_string()]).prints("true");
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn without_seccomp_nothing_is_run() {
    let outcome = without(libc::SYS_seccomp, "Target.count");
    outcome.fails(1, &["cannot be confined", "seccomp"]);
    assert_eq!(outcome.stdout, "");
}
