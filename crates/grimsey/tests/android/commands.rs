//! `methods`, `strings`, `test` and `keep-rules`.

use std::fs;

use serde_json::Value;

use crate::fixtures::JUNIT;
use crate::grimsey;

#[test]
fn methods_are_listed_and_searched() {
    grimsey("methods -cp things.dex Things.s*t", &[]).prints("LThings;->secret()Ljava/lang/String;\tstatic native");
    grimsey("methods -cp things --uses Integer.parseInt", &[]).prints("LThings;->parse(Ljava/lang/String;)I\tstatic");
    let mapped = grimsey("methods -cp vault.apk --mapping vault.txt --json --uses AES/CBC", &[]);
    let line: Value = serde_json::from_str(&mapped.stdout).unwrap();
    assert_eq!(line["method"], "Lvault/Fog;->withConstant(Ljava/lang/String;)Ljava/lang/String;");
    grimsey("methods -cp things.dex nothing", &[]).fails(0, &["no method matches"]);
    grimsey("methods -cp absent.apk", &[]).fails(1, &["absent.apk"]);
}

#[test]
fn strings_decodes_every_kind_with_no_option() {
    let outcome = grimsey("strings -cp vault.apk --json", &[]);
    let lines: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut results: Vec<_> = lines.iter().filter_map(|line| line["result"].as_str()).collect();
    results.sort_unstable();
    let expected = "admin panel|card number|client-7731|debug menu|https://vault.example.com/login|https://vault.example.com/pay|\
        merchant-42|payment key|receipt key|session token|sign-up token|user name";
    assert_eq!(results.join("|"), expected, "{outcome}");
    let failures: Vec<_> = lines.iter().filter_map(|line| line["error"].as_str()).collect();
    assert_eq!(failures, ["argument 1 is not a constant"]);
    grimsey("strings -cp vault.apk --decoder absent", &[]).fails(2, &["the app calls no such method"]);
}

#[test]
fn strings_follows_what_happens_to_an_argument() {
    for form in ["hidden", "hidden.dex"] {
        let outcome = grimsey(&format!("strings -cp {form} --json"), &[]);
        let lines: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let results = |caller: &str| {
            let own = lines.iter().filter(|line| line["caller"].as_str().unwrap().contains(caller));
            own.map(|line| line["result"].as_str().unwrap_or("?")).collect::<String>()
        };
        assert_eq!(results("->knownThenUnknown"), "hihi??", "{outcome}");
        assert_eq!(results("->known").replace('?', ""), "hi".repeat(13), "{outcome}");
        assert_eq!(results("->unknown"), "???", "{outcome}");
    }
}

#[test]
fn tests_run_from_class_files_and_dex_and_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("results.xml");
    for tests in ["junit", "junit.dex"] {
        let outcome =
            grimsey(&format!("test --app vault.apk -cp {tests}:{} --junit-xml {}", *JUNIT, report.display()), &[]);
        assert!(
            outcome.exit_code() == Some(1) && outcome.stdout.ends_with("2 passed, 1 failed, 1 skipped\n"),
            "{outcome}"
        );
        let xml = fs::read_to_string(&report).unwrap();
        assert!(
            xml.contains(r#"<testsuites tests="4" failures="1" errors="0" skipped="1""#)
                && xml.contains(r"&lt;a&gt;\u0001"),
            "{xml}"
        );
    }
    grimsey(&format!("test -cp junit.dex:{} Five", *JUNIT), &[])
        .prints("ok   FiveTest.passes()\n1 passed, 0 failed, 0 skipped");
    grimsey(&format!("test --app vault.apk -cp things:{}", *JUNIT), &[]).fails(1, &["no tests were found"]);
}

#[test]
fn keep_rules_name_what_the_tests_use() {
    let rules = grimsey("keep-rules --app shop -cp overrider", &[]);
    assert!(
        rules.stdout.contains("-keep,allowobfuscation class shop.Cart {\n    <init>();\n    void add(int);\n}"),
        "{rules}"
    );
    let rules = grimsey("keep-rules --app tags -cp tagged", &[]);
    let parts = ["class Tagged$Kind\n", "class Tagged$Tag {\n    java.lang.Class kind();", "-keepattributes"];
    assert!(parts.iter().all(|part| rules.stdout.contains(part)), "{rules}");
    grimsey("keep-rules --app shop -cp things", &[]).fails(1, &["use no class of --app"]);
}

#[test]
fn a_recording_has_only_what_is_included_and_says_what_could_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rules.txt");
    let options = format!("--save-profile {} --allow-write {}", file.display(), folder.path().display());
    let outcome = grimsey(&format!("call {options} --include Widget -cp widget.dex Widget.area"), &[]);
    outcome.fails(1, &["Widget.area could not run on", "grimsey lacks LWidget;->getWidth()I"]);
    fs::remove_file(&file).unwrap();
    grimsey(
        &format!("run --save-profile {} --include shop --exclude *Main -cp shop shop.Main 100 300", file.display()),
        &[],
    )
    .prints("200");
    let rules = fs::read_to_string(&file).unwrap();
    assert!(rules.contains("Lshop/Cart;") && !rules.contains("Main"), "{rules}");
}
