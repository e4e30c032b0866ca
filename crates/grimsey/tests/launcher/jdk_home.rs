//! `grimsey jdk-home`, and what build tools ask of the `java` in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{tools, vm};
use crate::{assert_output, fixtures};

fn make(home: &Path) -> vm::Outcome {
    vm::run(vm::isolated(Command::new(env!("CARGO_BIN_EXE_grimsey"))).arg("jdk-home").arg(home))
}

/// One that lasts for a test.
pub struct Home {
    pub path: PathBuf,
    parent: tempfile::TempDir,
}

impl Home {
    pub fn new(name: &str) -> Home {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().canonicalize().unwrap().join(name);
        assert_eq!(make(&path).exit_code(), Some(0));
        Home { path, parent }
    }

    /// Runs in the folder that the home is in.
    fn tool(&self, name: &str, line: &str) -> Command {
        let mut tool = vm::isolated(Command::new(self.path.join("bin").join(name)));
        tool.current_dir(&self.parent).args(line.split_whitespace());
        tool
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.parent.path().join(file), text).unwrap();
    }
}

fn java(home: &Path) -> Command {
    let mut java = vm::isolated(Command::new(home.join("bin/java")));
    java.current_dir(&*fixtures::FOLDER);
    java
}

#[test]
fn its_java_is_grimsey_and_calls_the_folder_home() {
    let Home { path: home, parent: _parent } = Home::new("it's a $jdk");
    assert_eq!(make(&home).exit_code(), Some(0));
    assert!(home.join("bin/javac").exists() && home.join("lib/modules").exists());
    let properties = ["-cp", "probe", "Probe", "properties", "java.vm.name", "java.home"];
    assert_output(java(&home).args(properties), &format!("grimsey\n{}\n", home.display()));

    let version = vm::run(java(&home).arg("-version"));
    assert!(version.stderr.starts_with(&format!("openjdk version \"{}", tools::JDK.version())), "{version}");
    assert_eq!((version.exit_code(), &*version.stdout), (Some(0), ""));

    let mut passed_over = vm::command();
    passed_over.current_dir(&*fixtures::FOLDER).env("JAVA_HOME", &home).args(properties);
    let outcome = vm::run(&mut passed_over);
    assert!(outcome.stdout.starts_with("grimsey\n") && !outcome.stdout.contains("$jdk"), "{outcome}");
}

#[test]
fn each_of_the_jdks_programs_is_grimsey() {
    let home = Home::new("jdk");
    for entry in fs::read_dir(tools::JDK.home().join("bin")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        // It finds `main`, and does not call it.
        let line = if name == "java" { "-version" } else { "-J-showversion -J--dry-run" };
        let outcome = vm::run(&mut home.tool(&name, line));
        assert!(outcome.exit_code() == Some(0) && outcome.stderr.contains("\ngrimsey (build"), "{outcome}");
    }
}

#[test]
fn its_tools_build_a_program() {
    let home = Home::new("jdk");
    home.write("Part.java", "public class Part { static String name() { return \"part\"; } }");
    home.write(
        "Whole.java",
        "class Whole { public static void main(String[] a) { System.out.println(Part.name()); } }",
    );
    home.write("arguments", "-d whole\r\nWhole.java\r\n");
    assert_output(home.tool("javac", "-J-Xmx200m -d part Part.java").env("JDK_JAVA_OPTIONS", "-Xunheard"), "");
    assert_output(&mut home.tool("jar", "cf part/part.jar -C part Part.class"), "");
    fs::remove_file(home.parent.path().join("Part.java")).unwrap();
    assert_output(&mut home.tool("javac", "-cp part/* @arguments"), "");
    assert_output(&mut home.tool("java", "-cp part/*:whole Whole"), "part\n");

    let link = home.parent.path().join("disassemble");
    symlink(home.path.join("bin/javap"), &link).unwrap();
    let mut javap = vm::isolated(Command::new(link));
    let outcome = vm::run(javap.current_dir(&home.parent).env("CLASSPATH", "part/*").arg("Part"));
    assert!(outcome.stdout.contains("static java.lang.String name();"), "{outcome}");

    assert_eq!(vm::run(&mut home.tool("javac", "Absent.java")).exit_code(), Some(2));
    assert!(vm::run(&mut home.tool("javac", "-J -Xmx1g")).stderr.contains("-J needs an option"));
}

#[test]
fn jlink_makes_an_image_of_the_jdk_itself_and_jfr_starts() {
    let home = Home::new("jdk");
    assert_output(
        &mut home.tool("jlink", "--add-modules java.base --disable-plugin generate-jli-classes --output image"),
        "",
    );
    assert!(fs::read(home.parent.path().join("image/bin/java")).unwrap().starts_with(b"\x7fELF"));
    assert_eq!(vm::run(&mut home.tool("jfr", "version")).exit_code(), Some(0));
}

#[test]
fn a_folder_of_the_first_release_stays_on_its_jdk_and_can_be_made_again() {
    let parent = tempfile::tempdir().unwrap();
    let (home, real) = (parent.path().canonicalize().unwrap().join("jdk"), tools::JDK.home());
    fs::create_dir_all(home.join("bin")).unwrap();
    for entry in ["conf", "lib", "bin/javac"] {
        symlink(real.join(entry), home.join(entry)).unwrap();
    }
    fs::write(home.join("release"), fs::read_to_string(real.join("release")).unwrap() + "GRIMSEY_VERSION=\"0.1.0\"\n")
        .unwrap();
    let (grimsey, [real_text, home_text]) = (env!("CARGO_BIN_EXE_grimsey"), [real, &home].map(Path::display));
    let script = format!("exec '{grimsey}' run --java-home '{real_text}' -Djava.home='{home_text}' \"$@\"\n");
    fs::write(home.join("bin/java"), script).unwrap();

    let properties = ["-cp", "probe", "Probe", "properties", "java.specification.version", "java.home"];
    let expected = format!("{}\n{home_text}\n", tools::JDK.release());
    let mut shell = vm::isolated(Command::new("sh"));
    shell.current_dir(&*fixtures::FOLDER).env_remove("JAVA_HOME").arg(home.join("bin/java"));
    assert_output(shell.args(properties), &expected);

    let mut again = vm::isolated(Command::new(grimsey));
    assert_output(again.env("JAVA_HOME", &home).arg("jdk-home").arg(&home), "");
    assert_output(java(&home).args(properties), &expected);
    assert!(!home.join("lib").is_symlink() && !home.join("bin/javac").is_symlink());
    assert_eq!(home.join("lib/server/libjvm.so").canonicalize().unwrap(), Path::new(grimsey).canonicalize().unwrap());
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("release"), "mine").unwrap();
    let outcome = make(home.path());
    assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains("the folder is not empty"), "{outcome}");
    assert_eq!(fs::read_dir(&home).unwrap().count(), 1);
}

#[test]
fn jdk_java_options_come_before_the_command_line() {
    let mut command = crate::command("-Db=line -cp probe Probe properties a b");
    let outcome = vm::run(command.env("JDK_JAVA_OPTIONS", "-Da='one two' -Db=variable"));
    assert_eq!(outcome.stdout, "one two\nline\n", "{outcome}");
    assert!(outcome.stderr.starts_with("NOTE: Picked up JDK_JAVA_OPTIONS: "), "{outcome}");
}

#[test]
fn a_program_can_start_its_own_java_again() {
    let Home { path: home, parent: _parent } = Home::new("jdk");
    let (child, own) = (format!("{} kept\n", home.display()), home.join("bin/java"));
    let expected = format!("{child}{child}{} [-cp, limits, Limits, again]\n", own.display());
    assert_output(java(&home).args(["-cp", "limits", "Limits", "again"]), &expected);
    assert_eq!(vm::run(java(&home).arg("-XX:+Unknown")).exit_code(), Some(1));
}
