use std::fs::{self, File};

use serde_json::Value;

use crate::support::{tools, vm};
use crate::{assert_output, assert_prints, command, fixtures};

#[test]
fn what_follows_the_main_class_is_the_programs() {
    let mut command = command("-cp probe Probe arguments -cp --help -Dx=y @file --");
    let expected = "[arguments, -cp, --help, -Dx=y, @file, --, , two words, \u{20ac}]\n";
    assert_output(command.args(["", "two words", "\u{20ac}"]), expected);
}

#[test]
fn main_may_be_inherited() {
    assert_prints("-cp probe InheritsMain arguments", "[arguments]\n");
}

#[test]
fn properties_are_set_and_the_last_wins() {
    assert_prints("-Da=1 -Db=x=y -cp probe -Dc -Da=\u{e9} Probe properties a b c d", "\u{e9}\nx=y\n\nnull\n");
}

#[test]
fn standard_input_reaches_the_program() {
    let input = File::open(fixtures::FOLDER.join("b/which.txt")).unwrap();
    assert_output(command("-cp probe Probe input").stdin(input), "b\n");
}

fn assert_assertions(class_path: &str) {
    for (options, expected) in [
        ("", "false false false\n"),
        ("-ea", "true true false\n"),
        ("-enableassertions -da:Which", "true false false\n"),
        ("-ea:Which", "false true false\n"),
        ("-ea:... -esa", "true true true\n"),
    ] {
        assert_prints(&format!("{options} -cp {class_path} Probe assertions"), expected);
    }
}

#[test]
fn assertions_are_switched_by_class_and_package() {
    assert_assertions("probe:a");
}

#[test]
fn assertions_that_d8_kept_are_switched_too() {
    assert_assertions("probe.apk:a.apk");
}

#[test]
fn heap_and_stack_sizes_are_obeyed() {
    assert_prints("-Xms16m -Xmx128m -cp probe Probe heap", "128\n");
    assert_prints("-Xmx262144K -cp probe Probe heap", "256\n");
    assert_prints("-Xss200m -cp probe Probe recurse", "200000\n");
    let outcome = vm::run(&mut command("-Xss200k -cp probe Probe recurse"));
    assert!(outcome.stderr.starts_with("Exception in thread \"main\" java.lang.StackOverflowError\n"), "{outcome}");
    assert_eq!(outcome.exit_code(), Some(1));
}

#[test]
fn the_jdk_is_closed_to_class_files_until_it_is_opened() {
    assert_prints("-cp probe Probe open", "closed\n");
    assert_prints("--add-opens java.base/java.lang=ALL-UNNAMED -cp probe Probe open", "open\n");
    assert_prints("--add-opens=java.base/java.lang=ALL-UNNAMED -cp probe Probe open", "open\n");
}

#[test]
fn the_jdk_is_open_to_dex_code() {
    assert_prints("-cp probe.apk Probe open", "open\n");
}

#[test]
fn an_argument_file_holds_options_and_the_main_class() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "# options\r\n\r\n  -cp probe \r\n\"-Da=two words\" '-Db=x\\\r\n   y' # more\r\nProbe\r\n")
        .unwrap();
    let at_file = format!("@{}", file.path().display());
    assert_output(command("").args([&at_file, "properties", "a", "b"]), "two words\nxy\n");
}

#[test]
fn the_jdk_is_named_or_found_without_running_java() {
    let home = format!("{}\n", tools::JDK.home().display());
    let line = "-cp probe Probe properties java.home";
    assert_output(command("--java-home").arg(tools::JDK.home()).args(line.split(' ')).env("PATH", ""), &home);
    assert_output(command(line).env("JAVA_HOME", tools::JDK.home()).env("PATH", ""), &home);

    let other = tempfile::tempdir().unwrap();
    fixtures::write(&other.path().join("release"), "JAVA_VERSION=\"11.0.2\"\n");
    std::os::unix::fs::symlink(tools::JDK.home().join("bin/java"), other.path().join("java")).unwrap();
    assert_output(command(line).env("JAVA_HOME", other.path()).env("PATH", other.path()), &home);
}

/// The counters after a run that allocates in a long loop, collects, and calls `System.exit`.
fn stats(options: &str) -> impl Fn(&str) -> u64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = command(&format!("{options} -Xmx64m --stats"));
    let outcome = vm::run(command.arg(file.path()).args(["-cp", "probe.apk", "Probe", "work"]));
    assert_eq!(outcome.exit_code(), Some(3), "{outcome}");
    let stats: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    move |key| stats.pointer(key).and_then(Value::as_u64).unwrap_or_else(|| panic!("no count {key} in {stats}"))
}

#[test]
fn stats_count_collections_classes_and_compilations() {
    let count = stats("--eager");
    let collector = ["/gc/minor", "/gc/major", "/gc/classes_moved", "/gc/pause_max_us", "/classes/loaded"];
    for key in collector.into_iter().chain(["/jit/baseline_methods", "/jit/osr_entries"]) {
        assert!(count(key) > 0, "{key}");
    }
    assert!(count("/jit/gc_blocked_max_us") >= count("/jit/gc_blocked_avg_us"));
}

#[test]
fn the_interpreter_tier_compiles_nothing() {
    let count = stats("--tier interpreter");
    assert_eq!((count("/jit/baseline_methods"), count("/jit/osr_entries")), (0, 0));
}

#[test]
fn gc_stress_alternates_minor_and_major_collections() {
    let count = stats("--gc-stress 50000");
    assert!(count("/gc/minor") >= 25 && count("/gc/major") >= 25);
}

#[test]
fn tool_options_come_first_and_tuning_is_silent() {
    let options = "-Dfirst='a b' -Dsecond=early -XX:+UseSerialGC -Xmx64g";
    let outcome =
        vm::run(command("-Dsecond=late -cp probe Probe properties first second").env("JAVA_TOOL_OPTIONS", options));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");
    assert!(outcome.stdout.contains("a b") && outcome.stdout.contains("late"), "{outcome}");
    let lines: Vec<&str> = outcome.stderr.lines().collect();
    assert!(matches!(lines[..], [picked, heap] if picked.ends_with(options) && heap.contains("29g")), "{outcome}");
}

#[test]
fn a_module_is_launched_by_its_class_or_its_descriptor() {
    assert_prints("-p module -m my.app/app.Main one -two", "module my.app 2\n");
    assert_prints("--module-path=module.jar --add-reads my.app=ALL-UNNAMED --module my.app", "module my.app 0\n");
    assert_prints("-p module --patch-module my.app=a -m my.app/app.Main", "module my.app 0\n");
}
