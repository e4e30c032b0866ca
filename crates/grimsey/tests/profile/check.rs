//! `profile check` and `profile show`.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::zip::CompressionMethod;

const AGED: &str = "Lshop/Main;
HLshop/Circle;->getArea()I
HLshop/Calls;->mono(Lshop/Shape;I)I
HLstore/Hexagon;->area()I
Lshop/Triangel;
HLshop/Main$$ExternalSyntheticLambda0;->run()V
HLshop/Main;->lambda$main$0()V
Lvendor/Sdk;
HLshop/S*;->area()I
";

#[test]
fn stale_rules_are_listed_by_line_with_their_likely_names() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", AGED);
    assert_eq!(
        sandbox.expect(1, "profile check r.txt --apk shop.apk"),
        "r.txt:9: matches 3 methods: HLshop/S*;->area()I
    Lshop/Shape;->area()I
    Lshop/Square;->area()I
    Lshop/Star;->area()I
r.txt:6: compiler-made: HLshop/Main$$ExternalSyntheticLambda0;->run()V
r.txt:7: compiler-made: HLshop/Main;->lambda$main$0()V
r.txt:2: stale (no such method): HLshop/Circle;->getArea()I
    likely now: HLshop/Circle;->area()I
r.txt:3: stale (no such method): HLshop/Calls;->mono(Lshop/Shape;I)I
    likely now: HLshop/Calls;->mono(Lshop/Shape;)I
r.txt:4: stale (no such class): HLstore/Hexagon;->area()I
    likely now: HLshop/Hexagon;->area()I
r.txt:5: stale (no such class): Lshop/Triangel;
    likely now: Lshop/Triangle;
r.txt:8: stale (no such class): Lvendor/Sdk;
9 rules: 2 match, 5 stale, 2 compiler-made
check failed
"
    );
}

#[test]
fn a_large_app_can_narrow_the_check() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", AGED);
    sandbox.write("accepted.txt", "# known\nLshop/Circle;->getArea()I\nHLshop/Calls;->**(**)**\nLshop/Triangel;\n");
    for (code, flags) in [
        (0, "--max-stale 5"),
        (1, "--max-stale 4"),
        (0, "--max-stale 60%"),
        (0, "--include shop.Main"),
        (1, "--include shop.Mian"),
        (1, "--accept accepted.txt"),
        (0, "--accept accepted.txt --include shop"),
        (0, "--accept accepted.txt --exclude vendor --exclude Lstore/**"),
    ] {
        sandbox.expect(code, &format!("profile check r.txt --apk shop.apk {flags}"));
    }
}

#[test]
fn an_empty_profile_fails_and_bad_input_is_refused() {
    let sandbox = Sandbox::new();
    for rules in ["", "# nothing\n", "Lshop/Main$1;\n"] {
        sandbox.write("r.txt", rules);
        assert!(sandbox.expect(1, "profile check r.txt --apk shop.apk").contains("the profile is empty"));
    }
    sandbox.write("r.txt", "\nshop.Main\n");
    sandbox.refuses("profile check r.txt --apk shop.apk", "r.txt:2:1: expected flags or a class");
    sandbox.refuses("profile check rules.txt --apk mapping.txt", "mapping.txt: this is not an APK");
    sandbox.write("cut.prof", b"pro\x00015\0\x01\0");
    sandbox.refuses("profile show cut.prof", "cut.prof at 0x8: the data ends early");
}

#[test]
fn rules_are_checked_against_dex_files_jars_and_aars() {
    let sandbox = Sandbox::new();
    sandbox.zip(
        "family.aar",
        CompressionMethod::DEFLATE,
        &[("AndroidManifest.xml", Vec::new()), ("classes.jar", sandbox.read("family.jar"))],
    );
    sandbox.write("r.txt", "HLfamily/Elder;->greet(Ljava/lang/Object;)I\nHLfamily/Child;->greet(Ljava/lang/Object;)I");
    for app in ["family.dex", "family.jar", "family.aar"] {
        let report = sandbox.json(1, &format!("profile check r.txt --apk {app}"));
        assert_eq!(
            (&report["matched"], &report["stale"][0]["suggestion"]),
            (&json!(1), &json!("HLfamily/Elder;->greet(Ljava/lang/Object;)I"))
        );
    }
}

#[test]
fn startup_classes_outside_the_primary_dex_are_listed() {
    let report = Sandbox::new().json(0, "profile check rules.txt --apk shop.apk --startup");
    assert_eq!(
        report["startup_outside_primary_dex"],
        json!([{"class": "Lshop/Counter;", "dex": "classes2.dex"}, {"class": "Lshop/Star;", "dex": "classes2.dex"}])
    );
}

#[test]
fn a_bundle_brings_its_feature_modules_and_its_mapping() {
    let sandbox = Sandbox::new();
    sandbox.zip(
        "shop.aab",
        CompressionMethod::DEFLATE,
        &[
            ("BundleConfig.pb", Vec::new()),
            ("arts/dex/classes.dex", sandbox.entry("shop.apk", "classes2.dex")),
            ("base/dex/classes.dex", sandbox.entry("shop.apk", "classes.dex")),
            ("BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map", sandbox.read("mapping.txt")),
        ],
    );
    sandbox.write("r.txt", "HLstore/Round;->size()I\nLshop/Star;\nHLstore/Maths;->square(I)I\n");
    assert_eq!(sandbox.json(0, "profile check r.txt --apk shop.aab")["optimized_away"][0]["line"], 3);
    sandbox.ok("profile build r.txt --apk shop.aab -o with.aab");
    sandbox.ok("profile check with.aab");
    let files = &sandbox.json(0, "profile show with.aab")["dex_files"];
    assert_eq!(
        [&files[0]["methods"][0]["name"], &files[1]["key"], &files[1]["classes"][0]],
        ["Lstore/Round;->size()I", "split_arts.apk", "Lshop/Star;"]
    );
}

#[test]
fn packaging_faults_are_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("profile build rules.txt --apk shop.apk -o good.apk");
    sandbox.ok("profile check good.apk");
    sandbox.ok("profile build rules.txt --apk shop.apk -o good.prof");
    sandbox.write("other.txt", "Lshop/Circle;\nLshop/Oval;");
    sandbox.ok("profile build other.txt --apk shop.apk -o other.prof");
    sandbox.ok("profile build rules.txt --apk shop.apk --android 11 -o device.prof");
    for (method, dex_from, metadata, fault) in [
        (CompressionMethod::STORE, "shop.apk", Some("device.profm"), "the key base.apk!classes2.dex is a device's"),
        (CompressionMethod::DEFLATE, "shop.apk", Some("good.profm"), "baseline.prof is compressed"),
        (CompressionMethod::STORE, "shop.apk", None, "baseline.profm is missing"),
        (
            CompressionMethod::STORE,
            "shop-v2.apk",
            Some("good.profm"),
            "classes2.dex (checksum e4ff3dcc) is not one of the app's DEX files",
        ),
        (CompressionMethod::STORE, "shop.apk", Some("other.profm"), "the .profm lists other classes for classes.dex"),
    ] {
        let mut entries = Vec::from(["classes.dex", "classes2.dex"].map(|name| (name, sandbox.entry(dex_from, name))));
        let profile = if metadata == Some("device.profm") { "device.prof" } else { "good.prof" };
        entries.push(("assets/dexopt/baseline.prof", sandbox.read(profile)));
        entries.extend(metadata.map(|name| ("assets/dexopt/baseline.profm", sandbox.read(name))));
        sandbox.zip("bad.apk", method, &entries);
        let report = sandbox.expect(1, "profile check bad.apk");
        assert!(report.contains(fault), "{report}");
    }
    assert!(sandbox.expect(1, "profile check shop.apk").contains("baseline.prof is missing"));
}

#[test]
fn show_names_each_call_sites_receivers() {
    let sandbox = Sandbox::new();
    sandbox.build("p.prof", "Lshop/Main;\nHSLshop/Calls;->crossDex(Lshop/Shape;)I+Lshop/Square;,Lshop/Hexagon;");
    assert_eq!(
        sandbox.ok("profile show p.prof --apk shop.apk"),
        "p.prof: version 015, 1 DEX file, 1 class, 1 method (1 hot, 1 startup, 0 post-startup), 1 call site

base.apk (checksum a5855e58)
      Lshop/Main;
  HS  Lshop/Calls;->crossDex(Lshop/Shape;)I
        pc 0 Lshop/Shape;->area()I: polymorphic Lshop/Square; Lshop/Hexagon;
"
    );
    assert_eq!(
        sandbox.json(0, "profile show p.prof")["dex_files"][0]["methods"][0]["sites"][0]["receivers"],
        json!(["type #9", "Lshop/Hexagon;"])
    );
}

#[test]
fn names_stay_text_on_a_page_and_in_a_terminal() {
    let sandbox = Sandbox::new();
    let mut profile = grimsey_profile::Profile::new(grimsey_profile::Version::V005);
    profile.add_dex_file(grimsey_profile::DexId::new("<b>@@file@@\x1b", 1)).unwrap();
    sandbox.write("p.prof", profile.to_bytes().unwrap());
    assert!(!sandbox.ok("profile show p.prof").contains('\x1b'));
    sandbox.ok("profile show p.prof --html p.html");
    assert!(sandbox.text("p.html").contains("&lt;b&gt;@@file@@"));
}

#[test]
fn a_receiver_that_is_gone_fails_the_check() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "r.txt",
        "HLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Circle;,Lshop/Triangel;
HLshop/Calls;->mega(Lshop/Shape;)I+]Lshop/Shape;Lshop/Main$1;,Lshop/Star;",
    );
    assert_eq!(
        sandbox.expect(1, "profile check r.txt --apk shop.apk"),
        "r.txt:1: stale receiver (no such class): Lshop/Triangel;
    likely now: Lshop/Triangle;
2 rules: 2 match, 0 stale, 1 with a stale receiver
check failed
"
    );
    sandbox.ok("profile check r.txt --apk shop.apk --max-stale 1");
    sandbox.ok("profile check r.txt --apk shop.apk --accept r.txt");
}

#[test]
fn another_librarys_class_of_the_same_name_is_not_suggested() {
    let sandbox = Sandbox::new();
    let methods = ["<init>()V", "read()I", "write(I)V", "close()V"];
    sandbox.write("r.txt", methods.map(|method| format!("HLokio/Counter;->{method}\n")).concat());
    assert!(!sandbox.expect(1, "profile check r.txt --apk shop.apk").contains("likely now"));
}

#[test]
fn an_aar_is_checked_against_its_own_rules() {
    let sandbox = Sandbox::new();
    for (code, rule) in [(0, "HLfamily/Elder;->greet(Ljava/lang/Object;)I"), (1, "HLfamily/Elder;->wave()V")] {
        let rules = format!("Lfamily/Child;\r\n{rule}\r\n").into_bytes();
        sandbox.zip(
            "lib.aar",
            CompressionMethod::DEFLATE,
            &[("classes.jar", sandbox.read("family.jar")), ("baseline-prof.txt", rules)],
        );
        sandbox.expect(code, "profile check lib.aar");
        assert!(sandbox.ok("profile show lib.aar").contains(rule));
    }
}

#[test]
fn a_dm_file_needs_its_apks_name() {
    let sandbox = Sandbox::new();
    for (name, is_wrong) in [("profile.dm", true), ("shop.dm", false)] {
        for verb in [format!("build rules.txt --android 14 -o {name}"), format!("check {name}")] {
            let ran = sandbox.run(&format!("profile {verb} --apk shop.apk"));
            assert_eq!((ran.code, ran.err.contains("as shop.dm")), (0, is_wrong), "{verb}: {}", ran.err);
        }
    }
}

#[test]
fn the_installer_can_pair_every_key_of_a_feature_module() {
    let sandbox = Sandbox::new();
    sandbox.zip(
        "shop.aab",
        CompressionMethod::DEFLATE,
        &[
            ("BundleConfig.pb", Vec::new()),
            ("base/dex/classes.dex", sandbox.read("family.dex")),
            ("pay/dex/classes.dex", sandbox.entry("shop.apk", "classes.dex")),
            ("pay/dex/classes2.dex", sandbox.entry("shop.apk", "classes2.dex")),
        ],
    );
    sandbox.write("r.txt", "Lfamily/Elder;\nLshop/Main;\nLshop/Star;\n");
    let keys = |file: &str| {
        let files = sandbox.json(0, &format!("profile show {file}"))["dex_files"].clone();
        let mut keys: Vec<_> =
            files.as_array().unwrap().iter().map(|dex| dex["key"].as_str().unwrap().to_owned()).collect();
        keys.sort();
        keys
    };
    sandbox.ok("profile build r.txt --apk shop.aab -o with.aab");
    sandbox.ok("profile check with.aab");
    assert_eq!(keys("with.aab"), ["classes.dex", "classes3.dex", "split_pay.apk"]);
    sandbox.ok("profile convert with.aab --android 14 -o device.prof");
    assert_eq!(keys("device.prof"), ["base.apk", "split_pay.apk", "split_pay.apk!classes2.dex"]);
}
