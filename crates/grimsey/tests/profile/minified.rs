//! Builds that R8 has made: whose mapping it is, and what became of the rules.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::zip::CompressionMethod;

/// Describes the sample app as if R8 had made it. Its `main` makes a `Circle` and a `Square`, and calls `poly`.
const REWRITTEN: &str = r#"# compiler: R8
app.Start -> shop.Main:
app.Figure -> shop.Shape:
app.Start$$ExternalSyntheticLambda0 -> shop.Circle:
    1:1:int app.Start.lambda$main$0():7:7 -> area
    1:1:int area():0 -> area
app.Start$1 -> shop.Square:
# {"id":"com.android.tools.r8.synthesized"}
    1:1:int app.Start.lambda$main$1():8:8 -> area
    1:1:int area():0 -> area
app.Start$$ExternalSyntheticOutline0 -> shop.Calls:
    int m(app.Figure) -> poly
app.Left -> shop.Oval:
    1:1:int size():4:4 -> area
    2:2:int app.Right.size():9:9 -> area
app.Host -> shop.Star:
    1:1:int app.Guest.help():3:3 -> area
    1:1:int app.Everywhere.help():3 -> area
    1:1:int size():4 -> area
app.Other -> shop.Hexagon:
    1:1:int app.Everywhere.help():3:3 -> area
    1:1:int size():4 -> area
"#;

/// With the example that R8 has really made, as `real.apk` and `real.map`, and `older.map` of another build.
fn sandbox() -> Sandbox {
    let (sandbox, mapping) = (Sandbox::new(), include_str!("../../../../examples/shop/mapping.txt"));
    sandbox.write("real.apk", include_bytes!("../../../../examples/shop/shop.apk"));
    sandbox.write("real.map", mapping);
    sandbox.write("older.map", mapping.replace("# pg_map_id: ", "# pg_map_id: 0"));
    sandbox.write("r.txt", "Lshop/Cart;\nHLshop/Cart;->add(I)V\n");
    sandbox.write("rewritten.map", REWRITTEN);
    sandbox
}

fn bundle(sandbox: &Sandbox, name: &str, mapping: &str) {
    let entries = [
        ("base/dex/classes.dex", sandbox.entry("real.apk", "classes.dex")),
        ("BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map", sandbox.read(mapping)),
    ];
    sandbox.zip(name, CompressionMethod::DEFLATE, &entries);
}

#[test]
fn every_verb_refuses_another_builds_mapping() {
    let sandbox = sandbox();
    sandbox.ok("profile build r.txt --apk real.apk --mapping real.map -o p.prof");
    for line in [
        "profile build r.txt -o o.prof --apk real.apk --mapping",
        "profile check r.txt --apk real.apk --mapping",
        "profile show p.prof --apk real.apk --mapping",
        "profile diff p.prof p.prof --apk real.apk --mapping",
        "profile merge p.prof -o o.txt --apk real.apk --mapping",
        "profile convert p.prof -o o.txt --apk real.apk --mapping",
        "profile remap r.txt --apk real.apk --mapping",
        "profile remap p.prof -o o.prof --apk real.apk --mapping real.map --old-apk real.apk --old-mapping",
        "profgen bin r.txt --output o.prof --apk real.apk --map",
    ] {
        sandbox.ok(&format!("{line} real.map"));
        sandbox.refuses(&format!("{line} older.map"), "older.map: this is another build's mapping");
    }
    bundle(&sandbox, "mixed.aab", "older.map");
    sandbox.refuses("profile check r.txt --apk mixed.aab", "proguard.map: this is another build's mapping");
    sandbox.ok("profile check r.txt --apk mixed.aab --mapping real.map");
    sandbox.refuses(
        "profile remap p.prof -o o.prof --apk real.apk --mapping real.map --old-apk real.apk",
        "--old-mapping",
    );
}

#[test]
fn a_bundle_and_its_apk_do_not_differ() {
    let sandbox = sandbox();
    bundle(&sandbox, "real.aab", "real.map");
    sandbox.ok("profile build r.txt --apk real.aab -o with.aab");
    sandbox.ok("profile build r.txt --apk real.apk --mapping real.map -o with.apk");
    sandbox.ok("profile diff with.aab with.apk");
    sandbox.ok("profile diff with.apk with.aab");
}

#[test]
fn rules_that_are_on_the_other_side_already_are_refused() {
    let sandbox = sandbox();
    sandbox.write("shipped.txt", "Lshop/Main;\nLshop/b;\nHLshop/b;->a(I)V\n");
    for verb in ["remap", "build --apk real.apk -o o.prof", "merge --apk real.apk -o o.prof"] {
        let line = format!("profile {verb} shipped.txt --mapping real.map");
        sandbox.refuses(&line, "shipped.txt:2: the rules have obfuscated names already");
    }
    sandbox.refuses("profile remap r.txt --mapping real.map --to original", "r.txt:1: the rules have original names");
    sandbox.write("wild.txt", "HLshop/?;->**(**)**\n");
    sandbox.refuses("profile remap wild.txt --mapping real.map", "wild.txt:1: no rule would be left");
}

#[test]
fn code_that_r8_removed_makes_no_rule_stale() {
    let sandbox = sandbox();
    sandbox
        .write("r.txt", "HLshop/Cart;->add(I)V\nHLshop/Cart;->checked(I)I\nHLshop/Cart;->clear()V\nLshop/Secrets2;\n");
    let report = sandbox.json(0, "profile check r.txt --apk real.apk --mapping real.map");
    let count = |kind: &str| report[kind].as_array().unwrap().len();
    assert_eq!(["stale", "optimized_away", "not_in_build"].map(count), [0, 1, 2]);
    assert!(sandbox.expect(1, "profile check r.txt --apk real.apk").contains("add --mapping"));
}

#[test]
fn the_build_from_before_r8_tells_stale_rules_from_removed_code() {
    let sandbox = sandbox();
    sandbox.write("r.txt", "Lshop/Main;\nHLshop/Calls;->noCalls(I)I\nHLshop/Calls;->noCall(I)I\n");
    let report = sandbox.json(1, "profile check r.txt --apk real.apk --mapping real.map --unminified shop.apk");
    assert_eq!(
        [&report["optimized_away"][0]["line"], &report["stale"][0]["line"], &report["stale"][0]["suggestion"]],
        [&json!(2), &json!(3), &json!("HLshop/Calls;->noCalls(I)I")]
    );
}

#[test]
fn build_keeps_what_took_the_place_of_a_class_or_was_made_for_a_method() {
    let sandbox = sandbox();
    let built = |rules: &str| {
        sandbox.write("r.txt", rules);
        sandbox.ok("profile build r.txt --apk shop.apk --mapping rewritten.map --android 14 -o p.prof");
        sandbox.rules_of("p.prof")
    };
    assert_eq!(
        built("Lapp/Right;\nHLapp/Right;->size()I\nLapp/Guest;\nLapp/Everywhere;\n"),
        "Lshop/Oval;\nHLshop/Oval;->area()I\nLshop/Star;\n"
    );
    assert_eq!(built("Lapp/Rig*;\n"), "Lshop/Oval;\n");
    assert_eq!(
        built("HSLapp/Start;->main([Ljava/lang/String;)V\nHPLapp/Start;->lambda$main$0()I\n"),
        "Lshop/Calls;
HSLshop/Calls;->poly(Lshop/Shape;)I
Lshop/Circle;
HSLshop/Circle;-><init>()V
HPLshop/Circle;->area()I
HSLshop/Main;->main([Ljava/lang/String;)V
Lshop/Square;
HSLshop/Square;-><init>()V
"
    );
    // As in R8, only start-up adds classes.
    assert!(built("HPLapp/Start;->main([Ljava/lang/String;)V\n").lines().all(|rule| rule.starts_with("HPL")));
    sandbox.write("r.txt", "Lapp/Right;\nHLapp/Start;->lambda$main$0()I\n");
    assert_eq!(sandbox.ok("profile remap r.txt --mapping rewritten.map"), "HLshop/Circle;->area()I\nLshop/Oval;\n");
}

#[test]
fn a_forgotten_mapping_is_named() {
    let sandbox = sandbox();
    sandbox.write("r.txt", "Lshop/Main;\nLshop/Calls;\nLshop/Circle;\n");
    assert!(sandbox.expect(1, "profile check r.txt --apk real.apk --unminified shop.apk").contains("add --mapping"));
    sandbox.refuses("profile build r.txt --apk real.apk -o o.prof", "add --mapping");
    sandbox.write("shipped.txt", "Lshop/Main;\nLshop/b;\nLshop/z;\n");
    let ran = sandbox.run("profile build shipped.txt --apk real.apk -o o.prof");
    assert!(ran.code == 0 && ran.err.contains("add --mapping"), "{}", ran.err);
}

#[test]
fn a_package_that_the_build_never_heard_of_is_stale() {
    let sandbox = sandbox();
    sandbox.write("r.txt", "Lshop/Cart;\nLshop/Unused;\nLcom/typo/Nope;\n");
    let report = sandbox.json(1, "profile check r.txt --apk real.apk --mapping real.map");
    assert_eq!([&report["not_in_build"][0]["line"], &report["stale"][0]["line"]], [&json!(2), &json!(3)]);
}
