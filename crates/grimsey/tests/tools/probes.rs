//! Each tool's output for `Busy`, whose odd names must stay text in all of them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::fixtures::{assert_has, built, succeeding};
use crate::support::vm::{self, Outcome};

const ODD_METHOD: &str = "Busy$Odd<b>.odd &\"me\u{fffd}here(J)J";

fn command(folder: &Path, options: &[&str], millis: &str) -> Command {
    let mut command = vm::command();
    command
        .current_dir(folder)
        .arg("--eager")
        .args(options)
        .arg("-cp")
        .arg(built().join("classes"))
        .args(["Busy", millis]);
    command
}

fn busy(options: &[&str], millis: &str) -> (Outcome, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (succeeding(&mut command(folder.path(), options, millis)), folder)
}

fn output(option: &str, file: &str, millis: &str) -> String {
    fs::read_to_string(busy(&[option, file], millis).1.path().join(file)).unwrap()
}

#[test]
fn the_perf_map_has_a_line_for_each_piece_of_code() {
    let path = format!("/tmp/perf-{}.map", busy(&["--perf-map"], "0").0.stdout.trim());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert!(map.lines().all(|line| line.split(' ').take(2).all(|word| u64::from_str_radix(word, 16).is_ok())), "{map}");
    assert_has(&map, &[ODD_METHOD, " Busy.total([LBusy$Shape;J)J [optimized]\n"]);
}

#[test]
fn the_jitdump_has_lines_before_each_piece_of_code() {
    let (outcome, folder) = busy(&["--jitdump"], "0");
    let dump = fs::read(folder.path().join(format!("jit-{}.dump", outcome.stdout.trim()))).unwrap();
    let word = |bytes: &[u8], at: usize| u32::from_ne_bytes(bytes[at..at + 4].try_into().unwrap());
    assert_eq!(word(&dump, 0), 0x4a69_5444);
    let (mut rest, mut records) = (&dump[word(&dump, 8) as usize..], Vec::new());
    while !rest.is_empty() {
        records.push(rest.split_off(..word(rest, 4) as usize).unwrap());
    }
    let is_wanted = |record: &&[u8]| word(record, 0) == 0 && record[56..].starts_with(b"Busy$Square.area(J)J\0");
    let at = records.iter().position(is_wanted).unwrap();
    let (lines, load) = (records[at - 1], records[at]);
    assert_eq!(load.len(), 56 + "Busy$Square.area(J)J\0".len() + word(load, 40) as usize);
    assert_eq!((word(lines, 0), &lines[16..24]), (2, &load[32..40]));
    assert_eq!((word(lines, 40), &lines[48..58]), (9, &b"Busy.java\0"[..]));
    let closing = &lines[lines.len() - 16 - "Busy.java\0".len()..];
    assert_eq!(word(closing, 0), word(load, 32) + word(load, 40));
}

#[test]
fn a_dump_shows_pcs_inlining_cells_and_pools() {
    let dump = busy(&["--dump-code", "Busy.total"], "100").0.stderr;
    let (baseline, optimized) = dump.split_once("== Busy.total([LBusy$Shape;J)J: optimized code").unwrap();
    assert_has(baseline, &["baseline code", "; Busy.total pc 6, line 26", ".cell pc 15", ".class (LBusy$Square;)"]);
    assert_has(optimized, &["Busy$Square.area pc", "< Busy.total pc 15", ".class (LBusy$Odd<b>;)", "inlined", "ret"]);
    assert!(!dump.contains("== Busy.main") && !dump.contains("\nhere"), "{dump}");
}

#[test]
fn a_dump_labels_guards_and_their_exits() {
    let dump = busy(&["--dump-code", "Busy.total"], "0").0.stderr;
    assert_has(&dump, &["; guard: class check\n", "; deoptimise: class check at Busy.total pc 15, line 26\n"]);
}

fn surprised(options: &[&str]) -> String {
    succeeding(vm::command().arg("--eager").args(options).arg("-cp").arg(built().join("classes")).arg("Surprised"))
        .stderr
}

#[test]
fn each_tool_says_why_code_has_deoptimised() {
    let place = "Surprised.half pc 1, line 4 < Surprised.total pc 1, line 9";
    assert_has(&surprised(&["--trace", "-"]), &[&format!("deoptimize Surprised.total(I)I: untaken branch at {place}")]);
    assert_has(&surprised(&["--stats", "-"]), &[&format!("1  untaken branch at {place}\n")]);
    let page = surprised(&["--jit-report", "-"]);
    assert_has(&page, &["Surprised.half(I)I is inlined", "1 × untaken branch at Surprised.half pc 1, line 4\n"]);

    let stats = tempfile::NamedTempFile::new().unwrap();
    surprised(&["--stats", stats.path().to_str().unwrap()]);
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats).unwrap()).unwrap();
    let frames: Vec<_> = place.split(" < ").collect();
    let expected = serde_json::json!({"count": 1, "reason": "untaken branch", "frames": frames});
    assert!(stats["deoptimizations"]["places"].as_array().unwrap().contains(&expected), "{stats:#}");
}

#[test]
fn the_jit_report_escapes_names() {
    let page = output("--jit-report", "report.html", "1000");
    assert_has(
        &page,
        &["<code>Busy.total([LBusy$Shape;J)J</code>", "pc 15: Busy$Square ", "Busy$Odd&lt;b&gt;.odd &amp;"],
    );
    assert!(!page.contains("Odd<b>"));
}

#[test]
fn a_cpu_profile_has_inlined_and_interpreted_frames() {
    for tier in ["optimized", "interpreter"] {
        let (_, folder) = busy(&["--tier", tier, "--cpu-profile", "stacks.txt"], "1500");
        let stacks = fs::read_to_string(folder.path().join("stacks.txt")).unwrap();
        assert!(
            stacks.lines().all(|line| line.split_once(' ').is_some_and(|it| it.1.parse::<u64>().is_ok())),
            "{stacks}"
        );
        assert_has(&stacks, &["Busy.main;Busy.total;Busy$Square.area ", ".area;Busy$Odd<b>.odd_&\"me\u{fffd}here "]);
    }
}

#[test]
fn time_goes_to_the_stacks_that_have_used_it() {
    let stacks =
        succeeding(vm::command().args(["--cpu-profile", "-", "-cp"]).arg(built().join("classes")).arg("Paced")).stderr;
    let time = |test: &dyn Fn(&str) -> bool| -> u64 {
        let lines = stacks.lines().filter_map(|line| line.split_once(' '));
        lines.filter(|line| test(line.0)).map(|line| line.1.parse::<u64>().unwrap()).sum()
    };
    assert_eq!(time(&|stack| stack.contains("Paced.parse;") || stack.contains("Paced.render;")), 0, "{stacks}");
    let in_threads = time(&|stack| stack.starts_with("java.lang.Thread.run;") && stack.ends_with("Paced.render"));
    assert!(
        in_threads > 0 && time(&|stack| stack.contains("Paced.main;Paced.")) > time(&|stack| stack.ends_with("sleep")),
        "{stacks}"
    );
}

#[test]
fn a_flame_graph_escapes_names() {
    let svg = output("--cpu-profile", "flames.svg", "1000");
    assert_has(&svg, &["<svg", "Busy.total", "Busy$Odd&lt;b&gt;.odd_&amp;"]);
    assert!(!svg.contains("Odd<b>"));
}

#[test]
fn a_trace_is_json_with_each_kind_of_work() {
    let (_, folder) = busy(&["--trace", "trace.json", "--deopt-stress", "5000"], "0");
    let trace: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    let names: Vec<_> = events.map(|event| event["name"].as_str().unwrap()).collect();
    let odd = format!("baseline {ODD_METHOD}");
    assert_has(&names.join("\n"), &["class Busy$Square", &odd, "optimize Busy.total", "deoptimize ", "gc Major"]);
}

#[test]
fn hot_methods_are_printed_at_exit_with_their_receivers() {
    let report = busy(&["--hot-methods", "--no-optimize", "Busy"], "1000").0.stderr;
    assert_has(&report, &["baseline", "Busy.total([LBusy$Shape;J)J\n", "pc 15: Busy$Square ", ODD_METHOD]);
}

#[test]
fn a_signal_prints_the_hot_methods_of_a_running_program() {
    let mut command = command(Path::new("."), &["--hot-methods"], "60000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let pid = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    succeeding(Command::new("sh").args(["-c", "kill -USR2 $0", &pid]));
    let heading = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has(&heading, &["Hot methods"]);
}

#[test]
fn the_summary_says_how_long_a_collection_could_have_waited() {
    let summary = busy(&["--stats", "-"], "0").0.stderr;
    assert_has(&summary, &["could block a collection, max", "could block a collection, avg", "optimized methods"]);
}

#[test]
fn methods_can_be_kept_out_of_a_tier() {
    let dump = |options: &[&str]| busy(&[&["--dump-code", "Busy"], options].concat(), "0").0.stderr;
    let without_square = dump(&["--no-compile", "Square.*"]);
    assert!(without_square.contains("optimized code") && !without_square.contains("Busy$Square.area pc"));
    assert_has(&dump(&["--no-optimize", "Busy.totl"]), &["warning: --no-optimize Busy.totl: no such method"]);
    let baseline_only = dump(&["--no-optimize", "Busy"]);
    assert!(baseline_only.contains("baseline code") && !baseline_only.contains("optimized code"));
    let stats: serde_json::Value = {
        let (outcome, folder) = busy(&["--optimize-limit", "2", "--stats", "stats.json"], "0");
        assert_has(&outcome.stderr, &["compilation 2, the last, is of "]);
        serde_json::from_slice(&fs::read(folder.path().join("stats.json")).unwrap()).unwrap()
    };
    assert_eq!(stats["jit"]["optimized_methods"], 2);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    for option in ["--trace", "--cpu-profile", "--jit-report"] {
        let outcome = vm::run(&mut command(Path::new("."), &[option, "missing/file"], "0"));
        assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(1), ""), "{outcome}");
        assert_has(&outcome.stderr, &["missing/file", "No such file"]);
    }
}
