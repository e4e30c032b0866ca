//! Debuggers that attach through the JDK's `libjdwp` see what they see on HotSpot.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::fixtures::{assert_has, succeeding};
use crate::support::{cache, files_of_type, in_repository, tools, vm};

/// Holds `classes` and `app.apk`.
fn built() -> PathBuf {
    let sources = in_repository("tests/debugger");
    cache::built("debugger", &[&sources], include_str!("debugger.rs"), |folder| {
        tools::javac(&["-g"], &files_of_type(&sources, "java"), &folder.join("classes"));
        tools::d8(&["--debug"], &folder.join("classes"), &folder.join("dex"));
        tools::jar(&[], &[&folder.join("dex")], &folder.join("app.apk"));
    })
}

/// A process, with all that it has printed.
struct Session {
    child: Child,
    output: NamedTempFile,
    /// How much of that has been awaited.
    position: usize,
}

impl Session {
    fn start(command: &mut Command) -> Session {
        let output = NamedTempFile::new().unwrap();
        let stream = || output.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::piped()).stdout(stream()).stderr(stream()).spawn().unwrap();
        Session { child, output, position: 0 }
    }

    /// Returns it with its port.
    fn debugged(mut command: Command, suspends: char, class_path: &str, main: &str) -> (Session, String) {
        command.arg(format!("-agentlib:jdwp=transport=dt_socket,server=y,suspend={suspends},address=127.0.0.1:0"));
        let mut session = Session::start(command.current_dir(built()).args(["-cp", class_path, main]));
        session.await_text("at address: ");
        let port = session.await_text("\n").trim().to_owned();
        (session, port)
    }

    /// Gives the new output up to the end of `text`.
    #[track_caller]
    fn await_text(&mut self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let all = std::fs::read_to_string(&self.output).unwrap();
            if let Some((before, _)) = all[self.position..].split_once(text) {
                self.position += before.len() + text.len();
                return format!("{before}{text}");
            }
            assert!(!has_ended && start.elapsed() < Duration::from_secs(180), "{text:?} does not come after:\n{all}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Types a command of `jdb` that leaves the thread stopped, and gives the answer.
    #[track_caller]
    fn ask(&mut self, line: &str) -> String {
        self.tell(line);
        self.await_text("main[1] ")
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn grimsey(options: &str) -> Command {
    let mut command = vm::command();
    command.args(options.split_whitespace());
    command
}

/// What the debugger and then the program have printed.
fn transcript(command: Command, class_path: &str) -> String {
    let (mut program, port) = Session::debugged(command, 'y', class_path, "Debugged");
    let seen = succeeding(vm::hotspot().current_dir(built()).args(["-cp", "classes", "Debugger", &port])).stdout;
    // The agent listens again once its debugger has gone, and says so at a moment of its own.
    let printed = program.await_text("false");
    let printed = printed.lines().filter(|line| !line.starts_with("Listening"));
    seen + &printed.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_debugger_stops_watches_and_changes_a_program() {
    let expected = transcript(vm::hotspot(), "classes");
    assert_has(&expected, &["5 40 -1 1048578.2 edition two"]);
    let expected_of_dex = expected.replace("replaced", "not replaced").replace("edition two", "edition one");
    for options in ["", "--tier interpreter", "--eager --deopt-stress 37", "--eager --verify-heap --gc-stress 20000"] {
        assert_eq!(transcript(grimsey(options), "classes"), expected, "{options}");
        assert_eq!(transcript(grimsey(options), "app.apk"), expected_of_dex, "{options}");
    }
}

#[test]
fn a_debugger_sees_results_and_types_and_lets_the_vm_end() {
    let (mut program, port) = Session::debugged(grimsey(""), 'y', "classes", "Brief");
    let seen = succeeding(vm::hotspot().current_dir(built()).args(["-cp", "classes", "Follower", &port])).stdout;
    assert_eq!(seen, "find \"value\" 1\nmain <void value> 1\n");
    assert!(program.child.wait().unwrap().success());
}

#[test]
fn jdb_stops_in_a_method_that_was_optimised_and_inlined() {
    for class_path in ["classes", "app.apk"] {
        let (scratch, mut command) = (tempfile::tempdir().unwrap(), grimsey("--eager --print-ir Hot.spin"));
        let trace = scratch.path().join("trace.json");
        command.arg("--trace").arg(&trace);
        let (mut program, port) = Session::debugged(command, 'n', class_path, "Hot");
        assert_has(&program.await_text("warm\n"), &["Hot.spin"]);

        let mut jdb = vm::isolated(Command::new(tools::JDK.home().join("bin/jdb")));
        let mut jdb = Session::start(jdb.args(["-attach", &format!("127.0.0.1:{port}")]));
        jdb.await_text("> ");
        assert_has(&jdb.ask("stop at Hot:6"), &["Breakpoint hit", "Hot.scale(), line=6"]);
        assert_has(&jdb.ask("where"), &["[2] Hot.spin (Hot.java:14)", "[3] Hot.main (Hot.java:25)"]);
        assert_has(&jdb.ask("locals"), &["value = 7", "factor = 3"]);
        jdb.ask("clear Hot:6");
        assert_has(&jdb.ask("next"), &["Hot.scale(), line=7"]);
        assert_has(&jdb.ask("locals"), &["product = 21"]);
        assert_has(&jdb.ask("step up"), &["Hot.spin(), line=14"]);
        // The optimised loop had no use for these two.
        assert_has(&jdb.ask("locals"), &["unread = 2.5", "label = \"spinning\""]);
        jdb.ask("set Hot.isDone = true");
        jdb.tell("cont");

        program.await_text("done 11\n");
        assert!(program.child.wait().unwrap().success());
        assert_has(&std::fs::read_to_string(trace).unwrap(), &["another thread's request at Hot.spin"]);
    }
}
