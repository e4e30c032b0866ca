//! The verbs that write: `merge`, `build`, `convert` and `remap`.

use serde_json::json;

use crate::sandbox::{Sandbox, files_in};

const RUNS: [&str; 5] = [
    "Lshop/Star;\nHLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Star;,Lshop/Oval;\nSLshop/Oval;->area()I",
    "Lshop/Star;\nHSLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Star;\nSLshop/Oval;->area()I",
    "Lshop/Star;\nHLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Hexagon;,Lshop/Star;\nPLshop/Oval;->area()I",
    "Lshop/Bulk;\nHLshop/Calls;->mono(Lshop/Shape;)I",
    "Lshop/Bulk;",
];
const UNION: &str = "Lshop/Bulk;\nHSLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Hexagon;,Lshop/Oval;,Lshop/Star;\nSPLshop/Oval;->area()I\nLshop/Star;\n";
const MAJORITY: &str =
    "HLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Star;\nSLshop/Oval;->area()I\nLshop/Star;\n";

fn with_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("runs")).unwrap();
    for (number, rules) in RUNS.iter().enumerate() {
        sandbox.write(&format!("texts/{number}.txt"), rules);
        sandbox.build(&format!("runs/{number}.prof"), rules);
    }
    sandbox
}

#[test]
fn profiles_and_rules_merge_alike() {
    let sandbox = with_runs();
    for (share, expected) in [("", UNION), ("--min-share 0.6", MAJORITY)] {
        sandbox.ok(&format!("profile merge runs {share} -o m.prof"));
        assert_eq!(sandbox.rules_of("m.prof"), expected);
        for inputs in ["texts", "texts/0.txt texts/1.txt runs/2.prof runs/3.prof runs/4.prof --apk shop.apk"] {
            sandbox.ok(&format!("profile merge {inputs} {share} -o m.txt"));
            assert_eq!(sandbox.text("m.txt"), expected);
        }
    }
}

#[test]
fn a_merge_gives_the_same_bytes_in_any_order_on_any_number_of_threads() {
    let sandbox = with_runs();
    for share in ["", "--min-share 0.4"] {
        let results = [([0, 1, 2, 3, 4], 1), ([4, 3, 2, 1, 0], 1), ([2, 4, 0, 3, 1], 4)].map(|(order, jobs)| {
            let inputs = order.map(|number| format!("runs/{number}.prof")).join(" ");
            sandbox.ok(&format!("profile merge {inputs} {share} --jobs {jobs} -o m.prof"));
            sandbox.read("m.prof")
        });
        assert!(results[0] == results[1] && results[0] == results[2]);
    }
}

#[test]
fn a_refused_merge_names_the_files_and_keeps_the_old_output() {
    let sandbox = with_runs();
    sandbox.write("m.prof", "old");
    sandbox.ok("profile build texts/0.txt --apk shop-v2.apk --android 14 -o v2.prof");
    sandbox.ok("profile build texts/0.txt --apk shop.apk --android 11 -o a11.prof");
    sandbox.refuses("profile merge -j1 runs/0.prof v2.prof -o m.prof", "is from another build than in runs/0.prof");
    sandbox.refuses(
        "profile merge -j1 runs/0.prof a11.prof -o m.prof",
        "a11.prof: version 010 differs from 015 in runs/0.prof",
    );
    sandbox.refuses("profile merge runs texts -o m.prof", "add --apk");
    sandbox.refuses("profile merge runs -o nameless.txt", "writing a profile as rules needs its app: add --apk");
    assert!(!sandbox.path("nameless.txt").exists());
    sandbox.refuses("profile merge runs absent.prof -o m.prof", "absent.prof");
    assert_eq!(sandbox.text("m.prof"), "old");
    sandbox.ok("profile merge runs a11.prof --apk shop.apk -o m.prof");
    assert_eq!(sandbox.rules_of("m.prof"), UNION);
}

#[test]
#[cfg(unix)]
fn a_failed_or_killed_write_leaves_the_old_file_whole() {
    let sandbox = with_runs();
    sandbox.write("out/m.prof", "old");
    // Past the file size limit a write fails if the signal is ignored, and otherwise kills.
    assert_eq!(sandbox.shell("trap '' XFSZ; ulimit -f 0; $G profile merge runs -o out/m.prof").code, 2);
    assert_eq!(files_in(&sandbox.path("out")).len(), 1);
    assert_ne!(sandbox.shell("ulimit -c 0; ulimit -f 0; $G profile merge runs -o out/m.prof").code, 0);
    assert_eq!(sandbox.text("out/m.prof"), "old");
}

#[test]
fn build_writes_the_version_of_each_release() {
    let sandbox = Sandbox::new();
    for (flag, version, key) in [
        ("", "010", "classes2.dex"),
        ("--android 7", "001", "base.apk:classes2.dex"),
        ("--android 8", "005", "base.apk:classes2.dex"),
        ("--android 8.1", "009", "base.apk!classes2.dex"),
        ("--android 11", "010", "base.apk!classes2.dex"),
        ("--android 14", "015", "base.apk!classes2.dex"),
    ] {
        let report = sandbox.json(0, &format!("profile build rules.txt --apk shop.apk -o o.prof {flag}"));
        assert_eq!((&report["version"], &report["files"]), (&json!(version), &json!(["o.prof", "o.profm"])));
        assert_eq!(report["dropped"]["inline_caches"], if version == "001" { 4 } else { 0 });
        assert_eq!(sandbox.json(0, "profile show o.prof")["dex_files"][1]["key"], key);
        sandbox.ok("profile check o.prof --apk shop.apk");
    }
    sandbox.ok("profile build rules.txt --apk shop.apk -o o.dm --android 14");
    assert_eq!(sandbox.entry("o.dm", "primary.prof"), sandbox.read("o.prof"));
    sandbox.refuses("profile build rules.txt --apk shop.apk -o o.dm --android 8", "from release 9 on");
    sandbox.refuses("profile build rules.txt --apk shop.apk -o o.dm --android 34", "not an API level");
}

#[test]
fn convert_uses_the_profm_beside_a_profile_and_says_what_it_drops() {
    let sandbox = Sandbox::new();
    sandbox.ok("profile build rules.txt --apk shop.apk -o baseline.prof");
    assert!(
        sandbox
            .ok("profile convert baseline.prof --android 14 -o o.dm")
            .contains("dropped: the receivers of 1 call site")
    );
    std::fs::remove_file(sandbox.path("baseline.profm")).unwrap();
    sandbox.refuses("profile convert baseline.prof --android 14 -o o.dm", "type ids");
}

#[test]
fn rules_go_through_a_mapping_and_back() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", "HLstore/Maths;->square(I)I\nHLstore/Round;->size()I\n");
    let report = sandbox.ok("profile remap r.txt --mapping mapping.txt -o o.txt");
    assert!(report.starts_with("line 1: inlined or removed by R8: HLstore/Maths;->square(I)I\n"), "{report}");
    assert_eq!(sandbox.text("o.txt"), "HLshop/Circle;->area()I\n");
    assert_eq!(sandbox.ok("profile remap o.txt --mapping mapping.txt --to original"), "HLstore/Round;->size()I\n");
}

#[test]
fn a_profile_moves_onto_a_new_build_and_names_what_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.build("old.prof", UNION);
    assert_eq!(
        sandbox.json(0, "profile remap old.prof --old-apk shop.apk --apk shop-v2.apk -o new.prof")["lost"],
        json!([])
    );
    assert_eq!(
        sandbox.json(1, "profile diff old.prof new.prof --apk-a shop.apk --apk-b shop-v2.apk")["causes"],
        json!(["dex"])
    );

    sandbox.write("small.dex", sandbox.entry("shop.apk", "classes.dex"));
    let report = sandbox.ok("profile remap old.prof --old-apk shop.apk --apk small.dex -o new.prof");
    for lost in [
        "gone: Lshop/Bulk;",
        "gone: SPLshop/Oval;->area()I",
        "a receiver of the call at pc 0 is gone: HSLshop/Calls;->mono",
    ] {
        assert!(report.contains(lost), "{report}");
    }
    sandbox.refuses("profile remap old.prof --old-apk shop-v2.apk --apk shop.apk -o new.prof", "base.apk!classes2.dex");
}

#[test]
fn a_profile_gets_the_keys_of_the_place_that_it_goes_to() {
    let sandbox = with_runs();
    for (command, out, key) in [
        ("merge runs", "o.apk", "classes2.dex"),
        ("convert runs/0.prof", "o.apk", "classes2.dex"),
        ("remap runs/0.prof --old-apk shop.apk", "o.apk", "classes2.dex"),
        ("merge runs --format 010", "merged.prof", "classes2.dex"),
        ("build rules.txt --format 010", "built.prof", "classes2.dex"),
        ("convert runs/0.prof --format 010", "baseline.prof", "classes2.dex"),
        ("convert baseline.prof --android 14", "primary.prof", "base.apk!classes2.dex"),
    ] {
        sandbox.ok(&format!("profile {command} --apk shop.apk -o {out}"));
        assert_eq!(sandbox.json(0, &format!("profile show {out}"))["dex_files"][1]["key"], key, "{command}");
        assert!(sandbox.ok(&format!("profile check {out} --apk shop.apk")).contains("ok: the .profm agrees"));
    }
}

#[test]
fn rules_for_gradle_keep_the_methods_that_have_inline_caches() {
    let sandbox = with_runs();
    assert!(sandbox.run("profile merge runs --apk shop.apk -o full.txt").err.contains("skips or refuses 1 rule"));
    assert!(sandbox.run("profile check full.txt --apk shop.apk").err.contains("skips or refuses 1 rule"));
    assert!(!sandbox.ok("profgen print -p full.txt -a shop.apk").contains("mono"));

    let ran = sandbox.run("profile merge full.txt rules.txt --dialect profgen -o plain.txt");
    assert!(ran.err.is_empty() && ran.out.contains("dropped: 1 class, 5 inline caches"), "{}{}", ran.out, ran.err);
    let seen = sandbox.ok("profgen print -p plain.txt -a shop.apk");
    for line in ["HSLshop/Calls;->mono(Lshop/Shape;)I", "Lshop/Counter;", "PLshop/Counter;-><init>()V"] {
        assert!(seen.lines().any(|found| found == line), "{seen}");
    }
}

#[test]
fn the_wrong_app_does_not_pass_unnoticed() {
    let sandbox = Sandbox::new();
    sandbox.write("o.prof", "old");
    sandbox.refuses("profile build rules.txt --apk family.dex -o o.prof", "family.dex: no rule matches");
    assert_eq!(sandbox.text("o.prof"), "old");
    sandbox.refuses("profile build rules.txt --apk shop.apk -o o.aab", "a copy of shop.apk is an .apk file");
    assert_eq!(sandbox.json(0, "profile merge rules.txt --apk family.dex -o o.txt")["unmatched_rules"], 11);
    for verb in ["show", "diff rules.txt"] {
        assert!(sandbox.run(&format!("profile {verb} rules.txt --apk family.dex")).err.contains("left out 11 rules"));
    }
    sandbox.ok("profile build rules.txt --apk shop.apk -o o.prof");
    assert!(sandbox.run("profile diff o.prof o.prof --apk shop-v2.apk").err.contains("classes2.dex is from another"));
    sandbox.refuses("profile diff rules.txt rules.txt --mapping mapping.txt", "add --apk");
    assert!(sandbox.run("profile merge o.prof -o o.prof").err.contains("o.profm is left as it was"));
}

#[test]
fn build_counts_the_inline_caches_that_find_no_call() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", "HLshop/Circle;->area()I+Lshop/Star;\nSLshop/Calls;->mono(Lshop/Shape;)I+Lshop/Star;");
    assert_eq!(sandbox.json(0, "profile build r.txt --apk shop.apk -o o.prof")["dropped"]["inline_caches"], 2);
}
