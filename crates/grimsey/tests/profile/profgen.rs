//! Each verb of profgen.

use grimsey_profile::{Artifact, Metadata, Profile, Version};

use crate::sandbox::Sandbox;

const EXACT: &str =
    "HSPLshop/Circle;->area()I\nLshop/Main;\nPLshop/Star;->area()I\nLshop/Star;\nSLshop/Bulk;->m007()I\n";

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn bin_and_dump_profile_give_the_rules_back_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", EXACT);
    let all_hot = EXACT.replace("HSPL", "HL").replace("PL", "HL").replace("SL", "HL");
    for (format, version) in
        [("V0_1_5_S", "015"), ("v0_1_0_p", "010"), ("V0_0_9_OMR1", "009"), ("V0_0_5_O", "005"), ("V0_0_1_N", "001")]
    {
        sandbox.ok(&format!("profgen bin r.txt -a shop.apk -o o.prof -om o.profm -pf {format}"));
        assert_eq!(&sandbox.read("o.prof")[4..7], version.as_bytes());
        assert_eq!(Metadata::from_bytes(&sandbox.read("o.profm")).unwrap().entries()[1].key(), "classes2.dex");
        sandbox.ok("profgen dumpProfile --profile o.prof --apk shop.apk --output d.txt");
        assert_eq!(sorted(&sandbox.text("d.txt")), sorted(if version >= "009" { EXACT } else { &all_hot }));
    }
}

#[test]
fn bin_and_profman_agree_on_exact_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("all.txt", "HSLshop/**->**(**)**\nPLshop/C**->**(**)**\nLshop/**;");
    sandbox.write("r.txt", sandbox.ok("profgen print -p all.txt -a shop.apk"));
    sandbox.ok("profgen bin r.txt --apk shop.apk --output a.prof --profile-format V0_1_5_S");
    sandbox.ok(
        "profman --create-profile-from=r.txt --apk=shop.apk --dex-location=base.apk --reference-profile-file=b.prof",
    );
    let [a, b] = ["a.prof", "b.prof"].map(|name| {
        Profile::from_bytes(&sandbox.read(name)).unwrap().rekeyed(|id| id.checksum.to_string()).unwrap().sorted()
    });
    assert!(a == b && a.class_count() > 70);
}

#[test]
fn print_lists_what_wildcards_match_under_original_names() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "r.txt",
        "HLstore/**->s*(**)I\r\nSLstore/Util;->next(I)I \r\nLstore/R*;\r\nHLshop/Star;->area()I+Lshop/Star;\r\n",
    );
    assert_eq!(
        sandbox.ok("profgen print --profile r.txt --apk shop.apk --map mapping.txt"),
        "Lstore/Round;\nHLstore/Dispatch;->single(Lstore/Figure;)I\nSLstore/Util;->next(I)I\n\
         HLstore/Dispatch;->several(Lstore/Figure;Z)I\nHLstore/Round;->size()I\nHLstore/Figure;->size()I\n"
    );
}

#[test]
fn validate_reports_every_bad_line() {
    let sandbox = Sandbox::new();
    sandbox.write("good.txt", EXACT);
    sandbox.ok("profgen validate good.txt");
    sandbox.write("r.txt", "HLa;\nLa;\nHLa;->m;\n");
    let report = "r.txt:1:1 error: a class rule takes no flags\nHLa;\n^\nr.txt:3:8 error: illegal character ';'\nHLa;->m;\n       ^\n";
    sandbox.refuses("profgen validate r.txt", report);
    sandbox.refuses("profgen bin r.txt -a shop.apk -o o.prof", report);
    assert!(!sandbox.path("o.prof").exists());
}

#[test]
fn dump_profile_is_strict_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.build("o.prof", "Lshop/Main;\nLshop/Star;");
    sandbox.refuses("profgen dumpProfile -p o.prof -a shop-v2.apk -o d.txt", "checksum of base.apk!classes2.dex");
    sandbox.ok("profgen dumpProfile -p o.prof -a shop-v2.apk -o d.txt --strict false");
    assert_eq!(sandbox.text("d.txt"), "Lshop/Main;\n");
}

#[test]
fn extract_profile_makes_a_dm_of_an_apks_baseline() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", EXACT);
    sandbox.refuses("profgen extractProfile --apk shop.apk -odm o.dm", "assets/dexopt/baseline.prof");
    sandbox.ok("profile build r.txt --apk shop.apk -o with.apk");
    sandbox.ok("profgen extractProfile --apk with.apk -odm o.dm -pf V0_1_5_S");
    let dm = Artifact::from_bytes("o.dm", &sandbox.read("o.dm")).unwrap();
    assert!(dm.profile.unwrap().content.version() == Version::V015 && dm.metadata.is_some());
    assert_eq!(sorted(&sandbox.rules_of("o.dm")), sorted(EXACT));
}

#[test]
fn expand_wildcards_reads_jars_and_class_files() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", "HLfamily/**->g*(**)**\nLfamily/E????;\nSLkept/AsIs;->m()V\n");
    sandbox.write("out/family/Elder.class", sandbox.entry("family.jar", "family/Elder.class"));
    for program in ["family.jar", "out:family/Elder.class"] {
        sandbox.ok(&format!("profgen expandWildcards --profile r.txt --output e.txt {program}"));
        assert_eq!(
            sandbox.text("e.txt"),
            "Lfamily/Elder;\nHLfamily/Elder;->greet(Ljava/lang/Object;)I\nSLkept/AsIs;->m()V\n"
        );
    }
}
