//! javac, jar and D8. One JVM serves them all, since starting one takes longer than most of their jobs.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use grimsey_classpath::Jdk;

use super::{files_of_type, in_repository};

pub static JDK: LazyLock<Jdk> = LazyLock::new(|| Jdk::find(None).unwrap_or_else(|error| panic!("{error}")));

/// Ends when this process does, at the end of its input.
static SERVER: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let d8 = std::env::var("D8_JAR")
        .unwrap_or_else(|_| output_of(Command::new("python3").arg(in_repository("bench/workloads.py")).arg("d8")));
    let mut java = Command::new(JDK.home().join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", d8.trim_end()]);
    java.arg(in_repository("crates/grimsey/tests/support/ToolServer.java"));
    Mutex::new(java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
});

/// Runs a command that must succeed.
pub fn output_of(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/install-tools test"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn serve(words: &[&str], files: &[impl AsRef<OsStr>]) {
    let files = files.iter().map(|file| file.as_ref().to_str().unwrap());
    let line = words.iter().copied().chain(files).collect::<Vec<_>>().join("\t");
    let mut server = SERVER.lock().unwrap_or_else(PoisonError::into_inner);
    writeln!(server.stdin.as_mut().unwrap(), "{line}").unwrap();
    let mut answer = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
    assert_eq!(answer, "ok\n", "{line}");
}

pub fn javac(options: &[&str], sources: &[impl AsRef<OsStr>], classes: &Path) {
    let fixed = ["javac", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", classes.to_str().unwrap()];
    serve(&[&fixed, options].concat(), sources);
}

/// Writes the class files under `classes` to `folder/classes.dex`.
pub fn d8(options: &[&str], classes: &Path, folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    // Level 28 is the first with VarHandle and const-method-handle.
    let fixed = ["d8", "--min-api", "28", "--lib", JDK.home().to_str().unwrap(), "--output", folder.to_str().unwrap()];
    serve(&[&fixed, options].concat(), &files_of_type(classes, "class"));
}

/// Packs the contents of `folders` into `archive`.
pub fn jar(options: &[&str], folders: &[&Path], archive: &Path) {
    let contents: Vec<_> = folders.iter().flat_map(|&folder| [Path::new("-C"), folder, Path::new(".")]).collect();
    serve(&[&["jar", "--create", "--file", archive.to_str().unwrap()], options].concat(), &contents);
}
