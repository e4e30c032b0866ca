//! What the code's output can do, how a batch outlives its VM, and the files that options name.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Command, Stdio};
use std::ptr::{null, null_mut};

use serde_json::{Value, json};

use crate::fixtures::FOLDER;
use crate::support::vm::{self, Outcome};
use crate::{command, grimsey, with_input};

/// What reaches a terminal that is all three standard streams.
fn on_terminal(line: &str) -> String {
    let (mut master, mut slave) = (0, 0);
    // SAFETY: the call fills both with new descriptors.
    let [mut master, slave] = unsafe {
        assert_eq!(libc::openpty(&mut master, &mut slave, null_mut(), null(), null()), 0);
        [master, slave].map(|descriptor| File::from_raw_fd(descriptor))
    };
    let stream = || slave.try_clone().unwrap();
    command(&format!("call -cp prying {line}"), &[])
        .stdin(stream())
        .stdout(stream())
        .stderr(stream())
        .status()
        .unwrap();
    (&slave).write_all(b"\0").unwrap();
    let mut screen = Vec::new();
    BufReader::new(&mut master).read_until(0, &mut screen).unwrap();
    String::from_utf8(screen).unwrap().replace("\r\n", "\n")
}

/// The result, or else the kind, of each answer.
fn summary(answers: &str) -> Value {
    let answers = answers.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    answers.map(|answer| answer.get("result").unwrap_or(&answer["kind"]).clone()).collect()
}

#[test]
fn nothing_drives_the_terminal() {
    for line in ["Prying.paint", "--allow-write / Prying.paint", "--json Prying.paint", "Prying.throwPaint"] {
        let screen = on_terminal(line);
        assert!(screen.contains(r"\u001b[35m\u009b1m") && !screen.contains(['\x1b', '\u{9b}', '\r']), "{screen:?}");
    }
}

#[test]
fn a_pipe_gets_the_bytes_and_standard_input_can_be_read() {
    assert_eq!(command("call -cp prying Prying.printBytes", &[]).output().unwrap().stdout, b"\x1b\xff\r");
    with_input("call -cp prying Prying.input", b"typed").prints("typed");
}

#[test]
fn no_answer_is_forged_and_no_later_request_is_read() {
    let lines = b"[3]\n[64]\n{\"method\": \"Prying.input\"}\n{\"method\": \"Prying.parents\", \"args\": [\"fd/0\"]}\n";
    for options in ["", "--allow-read / --allow-write /"] {
        let outcome = with_input(&format!("call {options} -cp prying --batch Prying.forge"), lines);
        assert_eq!(summary(&outcome.stdout), json!(["\u{2028}", "crash", "", "failed"]), "{outcome}");
        assert!(!outcome.stdout.contains('\u{2028}'));
    }
}

#[test]
fn answers_stand_out_where_the_streams_are_one() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command = command("call -cp prying --json Prying.forge 3", &[]);
    command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    drop(command);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    let answers: Vec<&str> = text.lines().filter(|line| !line.starts_with("| ")).collect();
    assert!(text.contains("forged") && answers.len() == 1 && answers[0].starts_with(r#"{"result":"#), "{text}");
}

#[test]
fn a_crash_a_timeout_or_a_full_heap_costs_only_its_line() {
    let lines = b"[1]\n[-1]\n[2]\n{\"args\": [-2], \"timeout\": 0.2}\n[3]\n[-3]\n[4]\n";
    let outcome = with_input("call -Xmx16m -cp prying --batch Prying.locked", lines);
    assert_eq!(summary(&outcome.stdout), json!([2, "crash", 4, "timeout", 6, "thrown", 8]), "{outcome}");
    outcome.fails(1, &["segmentation fault", "static fields start afresh"]);
    assert!(outcome.stdout.lines().nth(1).unwrap().contains("at Prying.locked"), "{outcome}");
    grimsey("call -cp prying Prying.locked -1", &[]).fails(139, &["SIGSEGV"]);
}

#[test]
fn each_line_has_its_own_clock() {
    let lines = b"{\"args\": [1], \"timeout\": 900}\n{\"args\": [-2], \"timeout\": 0.2}\n[3]\n";
    let outcome = with_input("call -cp prying --batch Prying.locked", lines);
    assert_eq!(summary(&outcome.stdout), json!([2, "timeout", 6]), "{outcome}");
    assert!(outcome.stdout.contains("at Prying.locked"), "{outcome}");
}

#[test]
fn a_signal_ends_a_batch_that_waits_for_its_next_line() {
    let mut command = command("call -cp prying --batch Prying.locked", &[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answer) = (child.stdin.take().unwrap(), String::new());
    input.write_all(b"[1]\n").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut answer).unwrap();
    assert_eq!(summary(&answer), json!([2]));
    // SAFETY: the call takes no pointer, and the child has not been waited for.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn a_named_file_is_written_or_the_call_fails() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().display();
    for (option, name) in
        [("--stats", "s.json"), ("--save-profile", "p.txt"), ("--save-profile", "p.prof"), ("--trace", "t.json")]
    {
        let call = |more: &str| grimsey(&format!("call -cp target.dex {more} {option} {top}/{name} Target.count"), &[]);
        call("").fails(1, &[name, "--allow-write"]);
        for allowed in [format!("--allow-write {top}"), format!("--allow-write {top}"), "--allow-write /".to_owned()] {
            let outcome = call(&allowed);
            outcome.prints("1");
            assert!(outcome.stderr.is_empty() && !fs::read(folder.path().join(name)).unwrap().is_empty(), "{outcome}");
        }
    }
    let sampled =
        grimsey(&format!("call -cp prying --allow-write {top} --cpu-profile {top}/c.txt Prying.ordinary"), &[]);
    assert!(sampled.stderr.is_empty() && folder.path().join("c.txt").exists(), "{sampled}");
    let line = format!("call -cp prying --allow-write {top} --stats {top}/s.json Prying.locked -1");
    grimsey(&line, &[]).fails(139, &["s.json: the file was not written"]);
}

#[test]
fn a_lost_profile_or_a_failed_write_fails_the_call() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().display();
    let line = format!("call -cp prying --allow-write {top} --save-profile {top}/p.txt --batch Prying.locked");
    with_input(&line, b"[1]\n[-1]\n[2]\n").fails(1, &["p.txt: a VM ended early"]);
    grimsey("call -cp target --allow-write / --stats /dev/full Target.count", &[]).fails(1, &["No space left"]);
}

fn in_bash(line: &str) -> Outcome {
    let script = format!("{} {line}", env!("CARGO_BIN_EXE_grimsey"));
    vm::run(vm::isolated(Command::new("bash")).args(["-c", &script]).current_dir(&*FOLDER))
}

#[test]
fn each_vm_of_a_batch_gets_a_piped_input() {
    let lines = r#"printf '%s\n' '{"method": "Prying.locked", "args": [-1]}' '[-1]'"#;
    for options in ["--mapping <(cat mapping.txt)", "--allow-all --mapping=<(cat mapping.txt)"] {
        let outcome = in_bash(&format!("call {options} -cp shop.apk:prying --batch shop.Cart.add < <({lines})"));
        assert_eq!(summary(&outcome.stdout), json!(["crash", "thrown"]), "{outcome}");
        assert!(outcome.stdout.contains("shop.BadPrice"), "{outcome}");
    }
}

#[test]
fn a_missing_class_comes_with_what_was_passed_over() {
    in_bash("call -cp absent:mapping.txt Target.count").fails(2, &["passed over absent", "passed over mapping.txt"]);
    in_bash("call -cp <(cat base.apk) Target.count").fails(1, &["/dev/fd/", "not a regular file"]);
}
