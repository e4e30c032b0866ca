//! The VM's options that set a limit or a behaviour, and the places that they come from.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::{tools, vm};
use crate::{assert_like_hotspot, assert_prints, command, fixtures, same_as_hotspot};

#[track_caller]
fn assert_reports(options: &str, what: &str, expected: &str) {
    assert_eq!(assert_like_hotspot(&fixtures::FOLDER, &format!("{options} -cp limits Limits {what}")), expected);
}

#[test]
fn limits_take_effect() {
    assert_reports("-XX:ActiveProcessorCount=7", "processors", "7\n");
    assert_reports("-XX:MaxRAM=512m -XX:MaxRAMPercentage=50 -XX:-UseContainerSupport", "heap", "256\n");
    assert_reports("-XX:MaxDirectMemorySize=1m", "direct", "OutOfMemoryError with a message\n");
    assert_reports("-XX:AutoBoxCacheMax=1000", "boxes", "true\n");
    assert_reports("-XX:MaxJavaStackTraceDepth=5", "trace", "5\n");
    assert_reports("-XX:MaxJavaStackTraceDepth=0", "trace", "2002\n");
    assert_prints("-XX:ThreadStackSize=204800 -cp probe Probe recurse", "200000\n");
}

#[test]
fn behaviours_take_effect() {
    assert_reports("-XX:-StackTraceInThrowable", "trace", "0\n");
    assert_reports("-XX:-ShowCodeDetailsInExceptionMessages", "null", "NullPointerException\n");
    assert_reports("-Xrs", "signal", "IllegalArgumentException with a message\n");
    assert_reports("-Xms64m -XX:-DisableExplicitGC", "gc", "true\n");
    assert_reports("-Xms64m -XX:+DisableExplicitGC", "gc", "false\n");
    assert_reports("-Xnoclassgc", "gc", "false\n");
}

#[test]
fn the_metaspace_limit_counts_only_live_classes() {
    assert_reports("-XX:MaxMetaspaceSize=2m", "leak", "Metaspace\n");
    assert_prints("-XX:MaxMetaspaceSize=500k -cp limits Limits churn", "");
}

#[test]
fn the_first_lack_of_memory_runs_commands_or_ends_the_process() {
    let fill = |options: &[&str]| {
        same_as_hotspot(|java| {
            java.current_dir(&*fixtures::FOLDER).args(options).args(["-Xmx16m", "-cp", "limits", "Limits", "fill"])
        })
    };
    let printed = fill(&["-XX:OnOutOfMemoryError=echo one; echo two"]);
    assert_eq!(printed.lines().filter(|line| ["one", "two", "hook"].contains(line)).count(), 3, "{printed}");
    let printed = fill(&["-XX:+ExitOnOutOfMemoryError"]);
    assert_eq!(printed, "Terminating due to java.lang.OutOfMemoryError: Java heap space\n");
}

#[test]
fn a_crash_writes_its_file_and_runs_its_command() {
    let folder = tempfile::tempdir().unwrap();
    let mut crash = command("-Xmx16m -XX:+CrashOnOutOfMemoryError -XX:-CreateCoredumpOnCrash -XX:ErrorFile=%p.log");
    crash.args(["-XX:OnError=mv %p.log moved", "-cp"]).arg(fixtures::FOLDER.join("limits")).args(["Limits", "fill"]);
    let status = crash.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.signal(), Some(6));
    assert!(std::fs::read_to_string(folder.path().join("moved")).unwrap().contains("Limits.main"));
}

#[test]
fn the_program_sees_the_options_of_every_source_in_order() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("args", "-Dc -p none\r\n"), ("more", "'-Dd=#\\t'\r\n"), ("flags", "# a\r\n+UseSerialGC\r\n")]
    {
        fixtures::write(&folder.path().join(name), text);
    }
    let printed = same_as_hotspot(|java| {
        java.envs([("JAVA_TOOL_OPTIONS", "-Da='x y'"), ("JDK_JAVA_OPTIONS", "-Db @args"), ("_JAVA_OPTIONS", "-De")]);
        java.args(["-server", "-XX:VMOptionsFile=more", "-XX:Flags=flags", "-mx64m", "-verifyremote", "-cp"]);
        java.arg(fixtures::FOLDER.join("limits")).args(["Limits", "arguments"]).current_dir(&folder)
    });
    assert!(printed.starts_with("[+UseSerialGC, -Da=x y, -Db, -Dc, --module-path=none, -Dd=#\\t, "), "{printed}");
}

#[test]
fn an_unknown_option_fails_unless_that_is_turned_off() {
    let outcome = vm::run(&mut command("-XX:+UseSeriallGC -version"));
    assert_eq!(outcome.exit_code(), Some(2));
    assert!(outcome.stderr.contains("Unrecognized VM option 'UseSeriallGC'; did you mean UseSerialGC?"), "{outcome}");
    assert_reports("--later=1 -Xlater -XX:Later=1 -XX:+IgnoreUnrecognizedVMOptions", "boxes", "false\n");
}

#[test]
fn scripts_can_ask_for_the_size_of_the_heap() {
    let outcome = vm::run(&mut command("-XX:MaxRAM=1g -XX:+PrintFlagsFinal -version"));
    let row = outcome.stdout.lines().find(|row| row.contains(" MaxHeapSize ")).unwrap();
    assert!(
        row.split_whitespace().eq(["size_t", "MaxHeapSize", "=", "268435456", "{product}", "{ergonomic}"]),
        "{row}"
    );
}

#[test]
fn arguments_and_properties_are_read_in_the_locales_encoding() {
    for (locale, expected) in [("C.UTF-8", "233\n65533\n233\n"), ("C", &"65533\n".repeat(5))] {
        let printed = same_as_hotspot(|java| {
            java.current_dir(&*fixtures::FOLDER).env("LC_ALL", locale);
            java.args(["-Dtext=\u{e9}", "-cp", "limits", "Limits", "units"]).arg(OsStr::from_bytes(b"\xC3\xA9\xFF"))
        });
        assert_eq!(printed, expected);
    }
}

#[test]
fn preview_features_need_their_option_even_when_warm() {
    let folder = tempfile::tempdir().unwrap();
    let mut class = fixtures::read("probe/Probe.class");
    class[4..8].copy_from_slice(&[0xFF, 0xFF, 0, tools::JDK.release() as u8 + 44]);
    fixtures::write(&folder.path().join("Probe.class"), class);
    for (option, status) in [("--enable-preview", 0), ("--enable-preview", 0), ("", 1)] {
        let outcome = vm::run(command(&format!("--cache cache {option} Probe arguments")).current_dir(&folder));
        assert_eq!(outcome.exit_code(), Some(status), "{outcome}");
        assert_eq!(outcome.stderr.contains("--enable-preview"), status == 1, "{outcome}");
    }
}

#[test]
fn the_boot_loader_has_what_is_appended_and_patched_in() {
    assert_reports("-Xbootclasspath/a:absent:b.jar -Xbootclasspath/a:a", "origin Which", "null null null\nb\n");
    assert_reports("-Xbootclasspath/a:c", "origin Which", "null null null\nc\n");
    for patch in ["patch", "patch.jar"] {
        let expected = "null java.base package java.util\npatched\n";
        assert_reports(&format!("--patch-module java.base={patch}"), "origin java.util.Observer", expected);
    }
}
