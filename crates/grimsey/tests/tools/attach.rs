//! The JDK's own tools find a running VM and attach to it, and VisualVM reads its heap dumps.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::fixtures::{assert_has, monitored, monitored_like_hotspot, succeeding};
use crate::support::{in_repository, tools, vm};

const READER: &str = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar";
const IN_DUMP: &str =
    "1233 [616.5] [107, 101, 112, 116, 32, 49, 50, 51, 51]\n524288 16909060\nreached from Watched$Kept[]\n";

/// A run of `Watched`, which ends once this is dropped.
struct Watched(Child);

impl Watched {
    fn start(options: &[&str]) -> Watched {
        let mut command = vm::command();
        command.args(options).arg("-cp").arg(monitored()).arg("Watched").stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n");
        Watched(child)
    }

    fn pid(&self) -> String {
        self.0.id().to_string()
    }

    fn socket(&self) -> PathBuf {
        format!("/tmp/.java_pid{}", self.pid()).into()
    }

    fn send(&self, request: &str) -> String {
        let (mut stream, mut answer) = (UnixStream::connect(self.socket()).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    /// As `jcmd` does, but for the start of a VM. The first line of the answer is its status.
    fn command(&self, line: &str) -> String {
        self.send(&format!("1\0jcmd\0{line}\0\0\0"))
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // It closes the input first.
        let _ = self.0.wait();
    }
}

fn tool(name: &str) -> Command {
    vm::isolated(Command::new(tools::JDK.home().join("bin").join(name)))
}

fn read_dump(file: &Path) -> String {
    succeeding(
        vm::hotspot().args(["-cp", READER]).arg(in_repository("tests/monitoring/reader/ReadDump.java")).arg(file),
    )
    .stdout
}

#[test]
fn a_program_loads_an_agent_into_itself() {
    let jar = monitored().display().to_string();
    let output = monitored_like_hotspot("-Djdk.attach.allowAttachSelf", &["SelfAttach", &jar]);
    assert_has(&output, &["a=b c on Attach Listener", "howdy"]);
}

#[test]
fn the_jdks_tools_find_a_vm_and_leave_nothing_behind() {
    let watched = Watched::start(&["-Dshown=yes"]);
    let (pid, socket) = (watched.pid(), watched.socket());
    assert!(!socket.exists());
    let dump = succeeding(tool("jstack").args(["-l", &pid])).stdout;
    let held = ["- locked <", "(a Watched$Base)", "- parking to wait for  <", "ReentrantLock$NonfairSync)"];
    assert_has(&dump, &held);
    assert_has(
        &dump,
        &["\"second\" #", "BLOCKED (on object monitor)", "Watched.main(Watched.java:", "Found 1 deadlock."],
    );
    assert_eq!(fs::metadata(&socket).unwrap().permissions().mode() & 0o777, 0o600);
    assert_has(&succeeding(tool("jps").arg("-v")).stdout, &[&format!("{pid} Watched -Dshown=yes")]);
    assert_has(&succeeding(tool("jcmd").args([&pid, "VM.system_properties"])).stdout, &["\nshown=yes\n"]);
    // They run on grimsey too.
    let listed = succeeding(vm::command().args(["-m", "jdk.jcmd/sun.tools.jps.Jps"])).stdout;
    assert_has(&listed, &[&format!("{pid} Watched")]);
    drop(watched);
    let folders = fs::read_dir("/tmp")
        .unwrap()
        .flatten()
        .filter(|it| it.file_name().to_string_lossy().starts_with("hsperfdata_"));
    assert!(!socket.exists() && folders.map(|folder| folder.path().join(&pid)).all(|file| !file.exists()));
}

#[test]
fn commands_are_run_or_refused_by_name() {
    let watched = Watched::start(&["-XX:+StartAttachListener", "-Xmx64m"]);
    let histogram = watched.command("GC.class_histogram");
    let row = histogram.lines().find(|line| line.ends_with(" Watched$Kept")).unwrap();
    assert_eq!(row.split_whitespace().nth(1), Some("1234"));
    assert!(!histogram.contains("Watched$Dropped"));
    for (line, answer) in [
        ("GC.run", "0\n"),
        ("  VM.flags \r", "-XX:MaxHeapSize=67108864 "),
        ("VM.set_flag HeapDumpPath 'a b'", "0\n"),
        ("VM.flags", "-XX:HeapDumpPath=a b "),
        ("VM.set_flag MaxHeapSize 1", "-1\nflag 'MaxHeapSize' cannot be changed"),
        ("VM.command_line", "java_command: Watched\n"),
        ("GC.heap_info", "Tenured Gen"),
        ("help", "\nThread.print\n"),
        ("JFR.start name=a", "grimsey has no JFR.start"),
        ("Thread.print -x", "Unknown argument '-x'"),
        ("GC.heap_dump /absent/a.hprof", "Unable to create /absent/a.hprof"),
    ] {
        assert_has(&watched.command(line), &[answer]);
    }
    let scheduler = if tools::JDK.release() < 25 { "grimsey has no" } else { "ForkJoinPool" };
    assert_has(&watched.command("Thread.vthread_scheduler"), &[scheduler]);
    assert_eq!([watched.send("9\0"), watched.send("1\0jcmd"), watched.command("GC.run")], ["101\n", "", "0\n"]);
}

#[test]
fn a_flag_keeps_tools_out() {
    let watched = Watched::start(&["-XX:+StartAttachListener", "-XX:+DisableAttachMechanism"]);
    assert!(!watched.socket().exists());
}

#[test]
fn visualvm_reads_a_dump_of_live_objects() {
    let (watched, scratch) = (Watched::start(&["-XX:+StartAttachListener", "--eager"]), tempfile::tempdir().unwrap());
    let file = scratch.path().join("live.hprof");
    let line = format!("GC.heap_dump {}", file.display());
    assert_has(&watched.command(&line), &["Heap dump file created"]);
    assert_has(&watched.command(&line), &["File exists"]);
    assert_eq!(read_dump(&file), format!("kept 1234, of Watched$Base\ndropped 0\n{IN_DUMP}local of main\n"));
}

#[test]
fn a_full_heap_is_dumped() {
    let (mut command, scratch) = (vm::command(), tempfile::tempdir().unwrap());
    command.args(["-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=.", "-cp"]).arg(monitored());
    let outcome = vm::run(command.current_dir(&scratch).args(["Watched", "fill"]));
    assert_has(&outcome.stdout, &["Dumping heap to ./java_pid", "Heap dump file created"]);
    assert_has(&outcome.stderr, &["java.lang.OutOfMemoryError: Java heap space"]);
    let file = fs::read_dir(&scratch).unwrap().next().unwrap().unwrap().path();
    assert_has(&read_dump(&file), &["kept 1234", IN_DUMP]);
}
