//! A temporary folder with the sample app in it, and ways to run grimsey there.

use std::fs;

use std::path::{Path, PathBuf};
use std::process::Command;

use grimsey_dex::archive::Archive;
use serde_json::Value;

use crate::zip::{CompressionMethod, zip};

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with_files_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../profile/tests/data"))
    }

    pub fn with_files_of(folder: &Path) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for (name, bytes) in files_in(folder) {
            sandbox.write(&name, bytes);
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// An entry of a zip archive.
    pub fn entry(&self, archive: &str, name: &str) -> Vec<u8> {
        let bytes = self.read(archive);
        let archive = Archive::parse(archive, &bytes).unwrap();
        archive.read(&archive.entries(|found| found == name.as_bytes()).unwrap()[0]).unwrap().into_owned()
    }

    pub fn zip(&self, name: &str, method: CompressionMethod, entries: &[(&str, Vec<u8>)]) {
        self.write(name, zip(method, entries));
    }

    /// grimsey with arguments that are separated by white space.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_grimsey"));
        command.args(args.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        finish(self.command(args))
    }

    /// Runs a shell command, in which `$G` is grimsey.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let mut command = Command::new("sh");
        command.args(["-c", script]).env("G", env!("CARGO_BIN_EXE_grimsey")).current_dir(self.0.path());
        finish(command)
    }

    #[track_caller]
    pub fn expect(&self, code: i32, args: &str) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, code, "{args}\n{}{}", ran.out, ran.err);
        ran.out
    }

    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        self.expect(0, args)
    }

    #[track_caller]
    pub fn json(&self, code: i32, args: &str) -> Value {
        serde_json::from_str(&self.expect(code, &format!("{args} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, args: &str, message: &str) {
        let ran = self.run(args);
        assert!(ran.code == 2 && ran.err.contains(message), "{args}: exit {}: {}", ran.code, ran.err);
    }

    /// Builds `name` from rules, for Android 14.
    #[track_caller]
    pub fn build(&self, name: &str, rules: &str) {
        self.write("build.txt", rules);
        self.ok(&format!("profile build build.txt --apk shop.apk --android 14 -o {name}"));
    }

    /// A profile of the sample app as sorted rules.
    #[track_caller]
    pub fn rules_of(&self, name: &str) -> String {
        self.ok(&format!("profile convert {name} --apk shop.apk -o dumped.txt"));
        self.text("dumped.txt")
    }
}

fn finish(mut command: Command) -> Ran {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap_or(-1), out, err }
}

/// The names and contents of the files directly in a folder.
pub fn files_in(folder: &Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap())).collect()
}
