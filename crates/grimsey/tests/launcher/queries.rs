//! What scripts ask of the `java` launcher besides running a class.

use std::process::Command;

use crate::support::{tools, vm};
use crate::{assert_like_hotspot, fixtures};

const SCRIPT: &str = r#"
public class Script {
    record Word(String text) {}

    public static void main(String[] args) {
        System.out.println(java.util.Arrays.stream(args).map(Word::new).toList());
        System.exit(args.length);
    }
}"#;

#[test]
fn a_source_file_is_compiled_and_run() {
    let folder = tempfile::tempdir().unwrap();
    fixtures::write(&folder.path().join("Script.java"), SCRIPT);
    fixtures::write(&folder.path().join("script"), format!("#!/usr/bin/env java\r\n{SCRIPT}"));
    assert_eq!(assert_like_hotspot(folder.path(), "Script.java a -ea"), "[Word[text=a], Word[text=-ea]]\n");
    assert_eq!(assert_like_hotspot(folder.path(), "--source 17 script"), "[]\n");
    assert_eq!(assert_like_hotspot(folder.path(), "--source 11 Script.java"), "");
    // As the kernel passes the options of a `#!` line.
    crate::assert_output(vm::command().current_dir(folder.path()).args(["--source 17 -ea", "script"]), "[]\n");
    assert_eq!(vm::run(&mut crate::command("--source 17 -jar bin/app.jar")).exit_code(), Some(2));
}

#[test]
fn modules_are_listed_and_described() {
    let ask = |line| assert_like_hotspot(&fixtures::FOLDER, line);
    assert_eq!(ask("--list-modules --limit-modules java.logging").lines().count(), 2);
    // It requires one module: the JDK lists several in no fixed order.
    assert!(ask("--describe-module java.transaction.xa").contains("exports javax.transaction.xa"));
    assert!(ask("-d absent").contains("absent not found"));
    assert_eq!(ask("--list-modules --limit-modules java.base --dry-run").lines().count(), 1);
}

#[test]
fn a_dry_run_only_finds_main() {
    crate::assert_prints("--dry-run -cp probe Probe properties java.vm.name", "");
    assert_eq!(vm::run(&mut crate::command("--dry-run -cp probe Absent")).exit_code(), Some(1));
}

#[test]
fn settings_and_the_version_come_with_or_without_a_program() {
    let home = format!("java.home = {}\n", tools::JDK.home().display());
    for (line, printed) in [("-version", ""), ("-showversion -cp probe Probe properties java.vm.name", "grimsey\n")] {
        let outcome = vm::run(&mut crate::command(&format!("-XshowSettings:properties {line}")));
        assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(0), printed), "\n{outcome}");
        assert!(outcome.stderr.contains(&home) && outcome.stderr.contains("openjdk version"), "{outcome}");
    }
}

#[test]
fn the_version_tries_module_options_out() {
    for (module, status) in [("java.sql", 0), ("absent", 1)] {
        assert_eq!(vm::run(&mut crate::command(&format!("--add-modules {module} -version"))).exit_code(), Some(status));
    }
}

#[test]
fn a_reader_of_the_version_may_stop_early() {
    let (_, closed) = std::io::pipe().unwrap();
    assert!(crate::command("--version").stdout(closed).status().unwrap().success());
}

#[test]
fn the_class_path_is_the_current_folder_and_sizes_have_old_spellings() {
    let line = "-mx64m -ms8m -ss1m Probe properties java.class.path";
    assert_eq!(assert_like_hotspot(&fixtures::FOLDER.join("probe"), line), ".\n");
}

#[test]
fn what_is_lacking_gives_one_warning_each_and_tuning_none() {
    let options = "-Xloggc:gc.log -Xcheck:jni -Xverify:none -verbose:jni -XX:+HeapDumpAfterFullGC";
    let tuning = "-server -Xmn64m -Xdebug -Xshare:auto -XX:+UseG1GC -XX:MaxGCPauseMillis=5 --illegal-access=permit";
    let outcome = vm::run(&mut crate::command(&format!("{tuning} {options} -cp probe Probe properties java.vm.name")));
    assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(0), "grimsey\n"), "\n{outcome}");
    let warned = outcome.stderr.lines().map(|line| line.split(' ').nth(2).unwrap());
    assert!(warned.eq(options.split(' ')), "{outcome}");
}

#[test]
fn the_version_is_spelled_as_the_jdk_spells_it() {
    assert!(assert_like_hotspot(&fixtures::FOLDER, "--full-version").contains(tools::JDK.version()));
    let java = vm::hotspot();
    let [expected, actual] = [java, vm::command()].map(|mut it| vm::run(it.arg("-version")).stderr);
    assert_eq!(actual.lines().next(), expected.lines().next());
    let version = format!("{}\n", tools::JDK.runtime_version());
    crate::assert_prints("-Djava.vm.version=1 -cp probe Probe properties java.vm.version", &version);
}

#[test]
fn modules_are_validated() {
    assert_eq!(assert_like_hotspot(&fixtures::FOLDER, "-p module --validate-modules"), "");
    assert!(assert_like_hotspot(&fixtures::FOLDER, "-p module:module.jar --validate-modules").contains("shadowed"));
}

#[test]
fn the_help_command_lists_the_options() {
    let help = tools::output_of(Command::new(env!("CARGO_BIN_EXE_grimsey")).args(["help", "run"]));
    assert!(help.contains("--java-home"), "{help}");
}
