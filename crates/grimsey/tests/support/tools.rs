//! The JDK under test, and javac, jar and D8. One JVM serves a JDK's tools, since starting one takes longer than most
//! of their jobs.

use std::env;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use grimsey_classpath::{Jdk, RELEASES};

use super::{files_of_type, in_repository};

/// The one that the VM runs on, and whose `java` is the oracle.
pub static JDK: LazyLock<Jdk> = LazyLock::new(|| {
    Jdk::find(env::var_os("GRIMSEY_TEST_JDK").as_deref().map(Path::new)).unwrap_or_else(|error| panic!("{error}"))
});

/// Compiles for the oldest release, with the oldest JDK that is installed. The runs on all JDKs share what it makes.
pub static PORTABLE: LazyLock<Tools> = LazyLock::new(|| {
    let jdks = Jdk::installed().chain([JDK.clone()]).filter(|jdk| jdk.home().join("bin/javac").exists());
    let oldest = jdks.min_by_key(|jdk| (jdk.release(), jdk.home().to_owned()));
    Tools::new(oldest.expect("no JDK has a javac; run scripts/install-tools test"), RELEASES[0])
});

/// Compiles with [`JDK`], for its own release.
pub static CURRENT: LazyLock<Tools> = LazyLock::new(|| Tools::new(JDK.clone(), JDK.release()));

pub struct Tools {
    pub jdk: Jdk,
    target: String,
    /// Ends when this process does, at the end of its input.
    server: OnceLock<Mutex<Child>>,
}

impl Tools {
    fn new(jdk: Jdk, target: u16) -> Tools {
        Tools { jdk, target: target.to_string(), server: OnceLock::new() }
    }

    fn start(&self) -> Child {
        let d8 = env::var("D8_JAR")
            .unwrap_or_else(|_| output_of(Command::new("python3").arg(in_repository("bench/workloads.py")).arg("d8")));
        let mut java = Command::new(self.jdk.home().join("bin/java"));
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", d8.trim_end()]);
        java.arg(in_repository("crates/grimsey/tests/support/ToolServer.java"));
        java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    fn serve(&self, words: &[&str], files: &[impl AsRef<OsStr>]) {
        let files = files.iter().map(|file| file.as_ref().to_str().unwrap());
        let line = words.iter().copied().chain(files).collect::<Vec<_>>().join("\t");
        let mut server = self.server.get_or_init(|| self.start().into()).lock().unwrap_or_else(PoisonError::into_inner);
        writeln!(server.stdin.as_mut().unwrap(), "{line}").unwrap();
        let mut answer = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        assert_eq!(answer, "ok\n", "{line}");
    }

    pub fn javac(&self, options: &[&str], sources: &[impl AsRef<OsStr>], classes: &Path) {
        let fixed = ["javac", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", classes.to_str().unwrap()];
        // `--release` would hide the JDK's internals, which some programs use.
        let target = ["-Xlint:-options", "-source", &self.target, "-target", &self.target];
        self.serve(&[&fixed[..], &target, options].concat(), sources);
    }

    /// Writes the class files under `classes` to `folder/classes.dex`.
    pub fn d8(&self, options: &[&str], classes: &Path, folder: &Path) {
        std::fs::create_dir_all(folder).unwrap();
        // Level 28 is the first with VarHandle and const-method-handle.
        let fixed = ["d8", "--min-api", "28", "--output", folder.to_str().unwrap()];
        self.serve(&[&fixed, options].concat(), &files_of_type(classes, "class"));
    }

    /// Packs the contents of `folders` into `archive`.
    pub fn jar(&self, options: &[&str], folders: &[&Path], archive: &Path) {
        let contents: Vec<_> = folders.iter().flat_map(|&folder| [Path::new("-C"), folder, Path::new(".")]).collect();
        self.serve(&[&["jar", "--create", "--file", archive.to_str().unwrap()], options].concat(), &contents);
    }
}

/// Runs a command that must succeed.
pub fn output_of(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/install-tools test"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn javac(options: &[&str], sources: &[impl AsRef<OsStr>], classes: &Path) {
    PORTABLE.javac(options, sources, classes);
}

pub fn d8(options: &[&str], classes: &Path, folder: &Path) {
    PORTABLE.d8(options, classes, folder);
}

pub fn jar(options: &[&str], folders: &[&Path], archive: &Path) {
    PORTABLE.jar(options, folders, archive);
}
