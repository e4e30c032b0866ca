//! Objects in a batch, and seeing and steering calls.

use std::fs;

use crate::fixtures::FOLDER;
use crate::{grimsey, with_input};

/// Each line with a part of its answer.
#[track_caller]
fn batch(options: &str, lines: &[(&str, &str)]) {
    let input: String = lines.iter().map(|line| format!("{}\n", line.0)).collect();
    let outcome = with_input(&format!("call --batch -cp things.dex {options}"), input.as_bytes());
    assert_eq!(outcome.stdout.lines().count(), lines.len(), "{outcome}");
    for (answer, (line, part)) in outcome.stdout.lines().zip(lines) {
        assert!(answer.contains(part), "{line} gave {answer}");
    }
}

#[test]
fn the_overload_is_the_one_that_java_would_choose() {
    batch(
        "",
        &[
            (r#"{"method": "android.content.Intent.<init>", "args": ["GO"], "keep": "i"}"#, "act=GO"),
            (r#"{"method": "putExtra", "receiver": {"ref": "i"}, "args": ["s", "v"]}"#, "result"),
            (r#"{"method": "putExtra", "receiver": {"ref": "i"}, "args": ["n", 1]}"#, "result"),
            (r#"{"method": "getStringExtra", "receiver": {"ref": "i"}, "args": ["s"]}"#, r#""result":"v""#),
            (r#"{"method": "getIntExtra", "receiver": {"ref": "i"}, "args": ["n", 0]}"#, r#""result":1"#),
            (r#"{"method": "java.lang.Math.abs", "args": [-2147483648]}"#, r#""result":-2147483648"#),
            (r#"{"method": "java.lang.Math.abs", "args": [-2147483649]}"#, r#""result":2147483649}"#),
            (r#"{"method": "java.io.File.<init>", "args": ["a", "b"]}"#, r#""result":"a/b""#),
            (r#"{"method": "java.lang.StringBuilder.<init>", "args": ["12"]}"#, "is ambiguous"),
            (r#"{"method": "java.lang.StringBuilder.<init>", "args": ["12"], "typed": true}"#, r#""text":"12""#),
        ],
    );
}

#[test]
fn a_batch_keeps_objects_and_reaches_their_fields() {
    batch(
        "--gc-stress 5000",
        &[
            (r#"{"method": "Things.<init>", "args": [3], "keep": "a"}"#, r#""class":"Things""#),
            (r#"{"method": "add", "receiver": {"ref": "a"}, "args": [4], "keep": "n"}"#, r#""result":7"#),
            (r#"{"method": "Things.sum", "args": [{"ref": "a"}, {"ref": "n"}]}"#, r#""result":14"#),
            (r#"{"field": "count", "receiver": {"ref": "a"}, "set": 1}"#, r#""result":1"#),
            (
                r#"{"method": "Things.sum", "args": [{"blank": true}, {"field": "Things.count", "receiver": {"ref": "a"}}]}"#,
                r#""result":1}"#,
            ),
            (r#"{"field": "Things.NAME", "set": "second"}"#, r#""result":"second""#),
            (r#"{"method": "java.lang.String.valueOf", "args": [{"ref": "n"}]}"#, r#""result":"7""#),
            (
                r#"{"method": "Things.fill", "args": ["0102", "x", [1]]}"#,
                r#""changed":[{"argument":1,"value":"0902"},{"argument":3,"value":"[1, new]"}]"#,
            ),
            (
                r#"{"method": "java.util.Objects.requireNonNull", "args": [{"bytes": "0a"}], "typed": true}"#,
                r#""result":{"bytes":"0a"}"#,
            ),
            (r#"{"method": "Things.later", "args": [21]}"#, r#""result":42"#),
        ],
    );
}

#[test]
fn a_mistake_is_that_lines_error() {
    batch(
        "",
        &[
            (r#"{"method": "java.lang.String.trim", "receiver": "x", "keep": "text"}"#, r#""result":"x""#),
            (r#"{"method": "Things.sum", "args": [{"ref": "txet"}, 1]}"#, "did you mean text?"),
            (r#"{"method": "Things.sum", "args": [{"ref": "text"}, 1]}"#, "wanted Things, but"),
            (r#"{"method": "Things.sum", "args": [{"field": "Things.NAME"}, 1]}"#, "ClassCastException: wanted Things"),
            (r#"{"field": "Things.cuont"}"#, "has no field cuont; did you mean count?"),
            (r#"{"field": "Things.NAME", "set": {"blank": true}}"#, "cannot be blank"),
            (
                r#"{"method": "absent", "receiver": {"ref": "text"}, "keep": "text"}"#,
                "java.lang.String has no method absent",
            ),
            (r#"{"method": "length", "receiver": {"ref": "text"}}"#, "nothing is kept as"),
        ],
    );
}

#[test]
fn a_receiver_that_cannot_be_constructed_is_blank_and_the_answer_says_so() {
    batch(
        "",
        &[
            (
                r#"{"method": "Things.add", "args": [2]}"#,
                r#""result":2,"note":"the receiver was made without a constructor"#,
            ),
            (r#"{"method": "Things.Shape.name"}"#, r#""result":"shape","note""#),
        ],
    );
}

#[test]
fn code_that_the_app_loads_can_be_called_and_saved() {
    let (dex, folder) = (fs::read(FOLDER.join("widget.dex")).unwrap(), tempfile::tempdir().unwrap());
    let unpack = format!(r#"{{"method": "Things.unpack", "args": [{dex:?}]}}"#);
    let options = format!("--save-dex {0} --allow-write {0}", folder.path().display());
    batch(&options, &[(&unpack, r#""result":null"#), (r#"{"method": "Widget.click"}"#, r#""result":1"#)]);
    let saved: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    assert_eq!(saved, [dex]);
    grimsey("call --save-dex out -cp things.dex Things.shown", &[]).fails(1, &["--allow-write out"]);
}

#[test]
fn a_method_can_be_made_to_return_a_value() {
    let line = "call -cp things.dex --return Things.secret=at --return java.lang.System.currentTimeMillis=5";
    grimsey(line, &["Things.shown"]).prints("at5");
    grimsey("call -cp things.dex --return Things.parse=x Things.parse 1", &[])
        .fails(1, &["--return Things.parse: wanted int"]);
    grimsey("call -cp things.dex --return Things.prase=2 Things.parse 1", &[])
        .fails(0, &["Things.prase: no such member was used"]);
}

#[test]
fn a_trace_shows_arguments_results_and_swallowed_exceptions() {
    let trace = r#"-> Things.parse("x")
  -> java.lang.Integer.parseInt("x")
  <- java.lang.Integer.parseInt threw java.lang.NumberFormatException: "For input string: \"x\""
  !! Things.parse caught java.lang.NumberFormatException"#;
    grimsey("call -cp things.dex --trace-calls Things.parse,parseInt Things.parse x", &[])
        .fails(0, &[trace, "<- Things.parse = -1"]);
    // A wrapper that showed in the stack would give the decoder another key.
    let traced =
        grimsey("call -cp vault.apk --trace-calls vault.,Cipher.init,getStackTrace vault.Screen.login true", &[]);
    traced.fails(0, &["key=hex:7369787465656e2062797465206b6579", "= \"user name\""]);
}
