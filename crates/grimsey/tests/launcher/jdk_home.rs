//! `grimsey jdk-home`, and what build tools ask of the `java` in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{tools, vm};
use crate::{assert_output, fixtures};

fn make(home: &Path) -> vm::Outcome {
    vm::run(vm::isolated(Command::new(env!("CARGO_BIN_EXE_grimsey"))).arg("jdk-home").arg(home))
}

fn java(home: &Path) -> Command {
    let mut java = vm::isolated(Command::new(home.join("bin/java")));
    java.current_dir(&*fixtures::FOLDER);
    java
}

#[test]
fn its_java_is_grimsey_and_calls_the_folder_home() {
    let parent = tempfile::tempdir().unwrap();
    let home = parent.path().canonicalize().unwrap().join("it's a $jdk");
    for _ in 0..2 {
        assert_eq!(make(&home).exit_code(), Some(0));
    }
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

/// The first release wrote this script.
#[test]
fn a_folder_of_an_earlier_release_stays_on_its_jdk() {
    let parent = tempfile::tempdir().unwrap();
    let (home, real) = (parent.path().canonicalize().unwrap().join("jdk"), tools::JDK.home().display());
    make(&home);
    let grimsey = env!("CARGO_BIN_EXE_grimsey");
    let script = format!("exec '{grimsey}' run --java-home '{real}' -Djava.home='{}' \"$@\"\n", home.display());
    fs::write(home.join("script"), script).unwrap();
    let mut shell = vm::isolated(Command::new("sh"));
    shell.current_dir(&*fixtures::FOLDER).env_remove("JAVA_HOME").arg(home.join("script"));
    shell.args(["-cp", "probe", "Probe", "properties", "java.specification.version", "java.home"]);
    assert_output(&mut shell, &format!("{}\n{}\n", tools::JDK.release(), home.display()));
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
    let parent = tempfile::tempdir().unwrap();
    let home = parent.path().canonicalize().unwrap().join("jdk");
    make(&home);
    let (child, own) = (format!("{} kept\n", home.display()), home.join("bin/java"));
    let expected = format!("{child}{child}{} [-cp, limits, Limits, again]\n", own.display());
    assert_output(java(&home).args(["-cp", "limits", "Limits", "again"]), &expected);
    assert_eq!(vm::run(java(&home).arg("-XX:+Unknown")).exit_code(), Some(1));
}
