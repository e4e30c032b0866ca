//! `profile diff`.

use grimsey_profile::Profile;
use serde_json::json;

use crate::sandbox::Sandbox;
use crate::zip::CompressionMethod;

const BASE: &str = "HLshop/Star;->area()I\nHLshop/Calls;->mono(Lshop/Shape;)I+]Lshop/Shape;Lshop/Circle;\n";

#[test]
fn each_cause_is_told_apart_with_or_without_the_app() {
    let sandbox = Sandbox::new();
    sandbox.build("a.prof", BASE);
    sandbox.build("rules.prof", &format!("{BASE}Lshop/Bulk;"));
    sandbox.build("flags.prof", &BASE.replace("HLshop/Star", "HSLshop/Star"));
    sandbox.build("inline-caches.prof", &BASE.replace("Circle", "Oval"));
    sandbox.write("base.txt", BASE);
    sandbox.ok("profile build base.txt --apk shop-v2.apk --android 14 -o dex.prof");
    sandbox.ok("profile convert a.prof --android 11 -o version.prof");
    let profile = Profile::from_bytes(&sandbox.read("a.prof")).unwrap();
    sandbox.write("order.prof", profile.sorted_by_key(|id| std::cmp::Reverse(id.key.len())).to_bytes().unwrap());
    sandbox.write("keys.prof", profile.rekeyed(|id| id.key.replace("base", "shop")).unwrap().to_bytes().unwrap());
    sandbox.write("compression.prof", [sandbox.read("a.prof"), vec![0]].concat());
    for cause in ["dex", "rules", "flags", "inline-caches", "version", "keys", "order", "compression"] {
        let named = if cause == "dex" { "--apk-a shop.apk --apk-b shop-v2.apk" } else { "--apk shop.apk" };
        for apps in ["", named] {
            assert_eq!(
                sandbox.json(1, &format!("profile diff a.prof {cause}.prof {apps}"))["causes"],
                json!([cause]),
                "{apps}"
            );
        }
    }
    assert_eq!(sandbox.ok("profile diff a.prof a.prof"), "no difference\n");
    sandbox.zip("stored.dm", CompressionMethod::STORE, &[("primary.prof", sandbox.read("a.prof"))]);
    sandbox.zip("deflated.dm", CompressionMethod::DEFLATE, &[("primary.prof", sandbox.read("a.prof"))]);
    assert_eq!(sandbox.json(1, "profile diff stored.dm deflated.dm")["causes"], json!(["compression"]));
}

#[test]
fn two_apks_are_each_read_against_their_own_dex_files() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "HLshop/Star;->area()I\nLshop/Oval;");
    sandbox.write("b.txt", "HSLshop/Star;->area()I\nLshop/Main;");
    sandbox.ok("profile build a.txt --apk shop.apk -o a.apk");
    sandbox.ok("profile build b.txt --apk shop-v2.apk -o b.apk");
    let report = sandbox.json(1, "profile diff a.apk b.apk");
    assert_eq!(report["causes"], json!(["dex", "rules", "flags"]));
    assert_eq!(
        [&report["only_in_a"][0], &report["only_in_b"][0], &report["changed"][0]["b"]],
        ["Lshop/Oval;", "Lshop/Main;", "HSLshop/Star;->area()I"]
    );
    sandbox.ok("profile diff a.txt a.apk");
}

#[test]
fn rule_files_are_compared_without_an_app() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "La;\nHLb;->m()V\n");
    sandbox.write("saved.txt", "\u{feff}# the same\r\nLa; \r\n\r\nHLb;->m()V");
    sandbox.write("turned.txt", "HLb;->m()V\nLa;\n");
    sandbox.write("b.txt", "Lc/**;\nSLb;->m()V\n");
    sandbox.ok("profile diff a.txt saved.txt");
    assert_eq!(sandbox.json(1, "profile diff a.txt turned.txt")["causes"], json!(["order"]));
    assert!(sandbox.expect(1, "profile diff a.txt b.txt").starts_with("- La;\n+ Lc/**;\n< HLb;->m()V\n> SLb;->m()V\n"));
    sandbox.build("p.prof", BASE);
    sandbox.refuses("profile diff a.txt p.prof", "add --apk");
}
