use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::vm::Outcome;
use crate::{grimsey, with_input};

fn call(line: &str) -> Outcome {
    grimsey(&format!("call -cp target.dex {line}"), &[])
}

#[test]
fn arguments_are_read_by_their_types_and_results_are_printed() {
    for (line, expected) in [
        (
            "Target.all true 0xff é -2s 0xffffffff -9223372036854775808L 1.5f -1e3",
            "true -1 é -2 -1 -9223372036854775808 1.5 -1000.0",
        ),
        ("Target.same null", "null"),
        ("Target.same --json", "--json"),
        ("Target.same @file", "@file"),
        ("Target.flip hex:00f0", "ff0f"),
        ("Target.flip [0,255,-2]", "ff0001"),
        ("Target.rows [[1,-2],null,[]]", "[[1,-2],null,[]]"),
        ("Target.tenth", "0.1"),
        (
            r#"Target.objects [1,"a",[]] DAYS 99999999999999999999 5 Target [1,2]"#,
            "[1, a, []] DAYS 99999999999999999999 5 Target 3",
        ),
        ("LTarget;->twice(I)I 21", "42"),
        ("LTarget;.twice:(I)I 21", "42"),
        ("Target.twice ab", "abab"),
        ("java.lang.Byte.toUnsignedInt 200", "200"),
        (r#"--json --args ["\ud800\u0000😀\""] Target.same"#, r#"{"result":"\ud800\u0000\ud83d\ude00\u0022"}"#),
        ("--json --args [null] Target.same", r#"{"result":null}"#),
        (
            "--json java.math.BigInteger.<init>(Ljava/lang/String;)V 7",
            r#"{"result":"7","class":"java.math.BigInteger"}"#,
        ),
    ] {
        call(line).prints(expected);
    }
    assert!(call("Target.cycle").stdout.starts_with("[1,\"[Ljava.lang.Object;@"));
}

#[test]
fn an_instance_method_gets_a_receiver() {
    call("Target.greet you").prints("default you");
    call("--receiver [1] Target.greet you").prints("number 1 you");
    call(r#"--receiver ["1"] Target.greet you"#).prints("text 1 you");
    call("Target$Single.value").prints("7");
    call("Target.Single.value").prints("7");
    grimsey("call -cp bare.dex Bare.fill", &[]).prints("1");
    call("Target$Point.x").fails(0, &["made without a constructor"]);
    call("--receiver [] Target$Point.x").fails(2, &["LTarget$Point;-><init>(II)V"]);
}

#[test]
fn the_named_caller_is_in_every_view_of_the_stack() {
    call("--as-caller La/Screen;->onCreate(I)V Target.callers").prints("a.Screen onCreate onCreate");
    call("--gc-stress 50 --verify-heap --as-caller Target.<clinit> Target.callers").prints("Target <clinit> <clinit>");
}

#[test]
fn a_mistake_says_what_was_wanted() {
    for (line, parts) in [
        ("LTarget;->twice(I)I 2147483648", &["argument 1: wanted int", "twice(Ljava/lang/String;)"][..]),
        ("Target.rows [[1],[2,1.5]]", &["argument 1: element 2: element 2: wanted short, got 1.5"]),
        ("Target.flip abc", &["wanted byte[], as hex digits"]),
        ("Target.same", &["takes 1 argument, not 0"]),
        ("Target.same a --json", &["options come before the method"]),
        ("Target.twice 1", &["ambiguous", "LTarget;->twice(I)I"]),
        ("LTarget;->twice(J)J 1", &["there is no", "LTarget;->twice(I)I"]),
        ("Target.twise 1", &["did you mean twice?"]),
        ("Targte.twice 1", &["did you mean Target?"]),
        ("twice", &["not the name of a method"]),
        ("--as-caler a.b Target.count", &["did you mean --as-caller?"]),
        ("--timeout 0 Target.count", &["a positive number"]),
        ("--args {} Target.count", &["bad JSON"]),
    ] {
        call(line).fails(2, parts);
    }
    grimsey("run -cp target.dex Targt", &[]).fails(1, &["did you mean Target?"]);
    grimsey("run --eagre Target", &[]).fails(2, &["did you mean --eager?"]);
}

#[test]
fn what_is_thrown_is_printed_with_its_trace() {
    call("Target.fail").fails(1, &["java.lang.IllegalStateException: as asked\n\tat Target.fail(Target.java:"]);
    call("Target.recurse").fails(1, &["StackOverflowError"]);
}

#[test]
fn a_timeout_shows_a_loop_without_calls() {
    for line in ["call --timeout 1 -cp target.dex Target.spin", "run --timeout=1 --tier interpreter -cp target Target"]
    {
        grimsey(line, &[]).fails(124, &["timed out after 1 s", "\tat Target.spin(Target.java:"]);
    }
}

#[test]
fn a_batch_goes_on_after_each_kind_of_bad_line() {
    let lines = [
        "\u{feff}[]".as_bytes(),
        b"  ",
        b"{\"method\": ",
        b"\xff\xfe",
        br#"{"method": "Target.fail", "id": ["x"]}"#,
        br#"{"method": "Target.quit"}"#,
        br#"{"method": "Target.spin", "timeout": 0.2}"#,
        br#"{"arg": []}"#,
        br#"{"method": "Target.chatty"}"#,
        br#"{"method": "Target.greet", "receiver": [2], "args": ["you"], "as_caller": "a.b"}"#,
        b" {} ",
    ];
    let outcome = with_input("call -cp target.dex --batch Target.count", &lines.join(&b"\r\n"[..]));
    let answers: Vec<serde_json::Value> =
        outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let summary = answers.iter().map(|answer| json!([answer["line"], answer.get("result").unwrap_or(&answer["kind"])]));
    let expected = json!([
        [1, 1],
        [3, "argument"],
        [4, "argument"],
        [5, "thrown"],
        [6, "thrown"],
        [7, "timeout"],
        [8, "argument"],
        [9, -1],
        [10, "number 2 you"],
        [11, 1]
    ]);
    assert_eq!(summary.collect::<serde_json::Value>(), expected, "{}", outcome.stdout);
    assert_eq!(answers[3]["id"], json!(["x"]));
    outcome.fails(1, &["noise"]);
}

#[test]
fn the_doctor_finds_the_jdk_or_says_what_is_wrong() {
    let (healthy, lost) = (grimsey("doctor", &[]), grimsey("doctor --java-home target", &[]));
    assert!(healthy.exit_code() == Some(0) && healthy.stdout.contains("ok      VM"), "{}", healthy.stdout);
    assert!(lost.exit_code() == Some(1) && lost.stdout.contains("PROBLEM JDK"), "{}", lost.stdout);

    let folder = tempfile::tempdir().unwrap();
    let cache = |name: &str| grimsey("doctor --cache", &[folder.path().join(name).to_str().unwrap()]).stdout;
    assert!(cache("new").contains("new has 0 files") && !folder.path().join("new").exists());
    fs::write(folder.path().join("file"), "").unwrap();
    assert!(cache("file/cache").contains("PROBLEM Cache"));
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    assert!(cache("").contains("another user can write to it"));
}
