//! What the recorded runs do not show: descriptors, locks, limits, and profman's two defects.

use grimsey_profile::{DexId, Flags, Profile, Version};

use crate::sandbox::Sandbox;

const MERGE: &str = "profman --profile-file=cur.prof --reference-profile-file=ref.prof --force-merge";

fn with_two_profiles() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.build("cur.prof", "HLshop/Circle;->area()I");
    sandbox.build("ref.prof", "Lshop/Star;");
    sandbox
}

/// Every method of four full DEX files: two thirds of what a profile may hold.
fn large_profile(apk: &str) -> Vec<u8> {
    let mut profile = Profile::new(Version::V015);
    for number in 0..4 {
        let dex = profile.add_dex_file(DexId::new(format!("{apk}!{number}"), number).with_sizes(65_536, 1)).unwrap();
        for method in 0..=u16::MAX {
            profile.add_method(dex, method, Flags::HOT).unwrap();
        }
    }
    profile.to_bytes().unwrap()
}

#[test]
fn an_oversized_merge_keeps_the_reference() {
    let sandbox = Sandbox::new();
    sandbox.write("cur.prof", large_profile("a.apk"));
    sandbox.write("ref.prof", large_profile("b.apk"));
    sandbox.expect(4, MERGE);
    assert_eq!(sandbox.read("ref.prof"), large_profile("b.apk"));
}

#[test]
fn a_class_without_members_does_not_abort_creation() {
    let sandbox = Sandbox::new();
    sandbox.write("r.txt", "HLfamily/Child;->greet(Ljava/lang/Object;)I+]Ljava/lang/Object;Lfamily/Child;\n");
    sandbox.ok(
        "profman --create-profile-from=r.txt --apk=family.dex --dex-location=base.apk --reference-profile-file=o.prof",
    );
    assert_eq!(
        sandbox.ok("profman --dump-classes-and-methods --profile-file=o.prof --apk=family.dex --dex-location=base.apk"),
        "HLfamily/Child;->greet(Ljava/lang/Object;)I\nHLfamily/Elder;->greet(Ljava/lang/Object;)I+]Ljava/lang/Object;Lfamily/Child;\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn descriptors_stand_in_for_paths() {
    let sandbox = with_two_profiles();
    sandbox.write("base.apk", sandbox.read("shop.apk"));
    sandbox.write("dump.txt", "kept\n");
    let ran = sandbox.shell(
        "$G profman --profile-file-fd=3 --reference-profile-file-fd=4 --force-merge 3<cur.prof 4<>ref.prof &&
         $G profman --dump-classes-and-methods --profile-file-fd=3 --apk-fd=4 --dump-output-to-fd=5 3<ref.prof 4<base.apk 5>>dump.txt",
    );
    assert_eq!(
        (ran.code, sandbox.text("dump.txt").as_str()),
        (0, "kept\nHLshop/Circle;->area()I\nLshop/Star;\n"),
        "{}",
        ran.err
    );
    assert_eq!(sandbox.shell("$G profman --profile-file-fd=3 --reference-profile-file-fd=4 3<cur.prof 4<&-").code, 5);
    sandbox.expect(100, "profman --profile-file=cur.prof --reference-profile-file-fd=0");
}

#[test]
#[cfg(target_os = "linux")]
fn a_merge_waits_for_the_lock_and_then_reads_the_newest_reference() {
    let sandbox = with_two_profiles();
    let held = std::fs::File::open(sandbox.path("ref.prof")).unwrap();
    held.lock().unwrap();
    let mut merge = sandbox.command(MERGE).spawn().unwrap();
    let pid = merge.id().to_string();
    let is_waiter = |line: &str| line.contains("->") && line.split_whitespace().any(|field| field == pid);
    while !std::fs::read_to_string("/proc/locks").unwrap().lines().any(is_waiter) {
        assert!(merge.try_wait().unwrap().is_none(), "the merge did not wait");
        std::thread::yield_now();
    }
    sandbox.build("ref.prof", "Lshop/Oval;");
    held.unlock().unwrap();
    assert!(merge.wait().unwrap().success());
    assert_eq!(sandbox.rules_of("ref.prof"), "HLshop/Circle;->area()I\nLshop/Oval;\n");
}

#[test]
fn a_file_named_twice_does_not_wait_for_itself() {
    with_two_profiles().ok(&format!("{MERGE} --profile-file=cur.prof --profile-file=ref.prof"));
}

#[test]
fn a_test_profile_follows_its_seed() {
    let sandbox = Sandbox::new();
    for (name, seed) in [("a", 1), ("b", 1), ("c", 2)] {
        sandbox.ok(&format!("profman --generate-test-profile={name} --generate-test-profile-seed={seed}"));
    }
    assert!(sandbox.read("a") == sandbox.read("b") && sandbox.read("a") != sandbox.read("c"));
    assert_eq!(Profile::from_bytes(&sandbox.read("a")).unwrap().dex_files().len(), 20);
    sandbox.ok("profman --generate-test-profile=d --generate-test-profile-method-percentage=50 --apk=shop.apk --dex-location=base.apk");
    assert_eq!(Profile::from_bytes(&sandbox.read("d")).unwrap().method_count(Flags::HOT), 14 + 6 + 161);
}

#[test]
fn failures_have_profmans_exit_codes() {
    let sandbox = with_two_profiles();
    for (code, args) in [
        (100, ""),
        (100, "--skip-apk-verification"),
        (100, "--dump-only"),
        (100, "--reference-profile-file=ref.prof --min-new-methods-percent-change=101"),
        (100, "--create-profile-from=rules.txt --apk=shop.apk --reference-profile-file=o.prof"),
        (1, "--android=11 --no-such-flag"),
        (1, "--dump-only --profile-file=cur.prof --dex-location=base.apk"),
        (4, "--reference-profile-file=ref.prof --apk=absent.apk"),
        (3, "--android=11 --profile-file=cur.prof --reference-profile-file=ref.prof"),
        (24, "--copy-and-update-profile-key --profile-file=rules.txt --reference-profile-file=o.prof --apk=shop.apk"),
        (23, "--copy-and-update-profile-key --profile-file=cur.prof --reference-profile-file=no/o.prof --apk=shop.apk"),
        (255, "--create-profile-from=rules.txt --apk=shop.apk --dex-location=b --reference-profile-file=no/o.prof"),
        (254, "--generate-boot-image-profile --profile-file=cur.prof"),
        (252, "--generate-boot-image-profile --profile-file=cur.prof --apk=shop.apk --out-profile-path=o.txt"),
    ] {
        sandbox.expect(code, &format!("profman {args}"));
    }
}

#[test]
#[cfg(unix)]
fn the_binary_answers_to_both_tools_names() {
    let ran = with_two_profiles()
        .shell("ln -s $G profman && ln -s $G profgen && ./profgen validate build.txt && ./profman --dump-only --profile-file=cur.prof");
    assert!(ran.code == 0 && ran.out.contains("ProfileInfo [015]"), "{}", ran.err);
}
