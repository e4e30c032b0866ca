//! `--profile`.

use std::fs;

use grimsey_profile::{App, DexId, Flags, InlineCache, Profile, TypeRef, Version};

use crate::Sandbox;

/// Runs `rarely` once, and never its call.
const NO_RECEIVER: &str = "--eager --stats stats.json -cp app.apk Sites none";

fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("run --save-profile a.prof -cp app.apk Sites all");
    sandbox
}

impl Sandbox {
    /// Whether four calls of `rarely` are enough for baseline code.
    fn compiles_early(&self, options: &str) -> bool {
        self.ok(&format!("run {options} --trace trace.json Sites none none none none"));
        self.text("trace.json").contains("baseline Sites.rarely")
    }

    fn inlines_from(&self, profile: &str) -> bool {
        let printed = self.run(&format!("run --profile {profile} --print-ir Sites.rarely {NO_RECEIVER}"));
        assert_eq!((printed.exit_code(), &*printed.stdout), (Some(0), "0\n"), "{printed}");
        self.stat("jit", "guarded_inlines") > 0 && printed.stderr.contains("Far$Star")
    }
}

#[test]
fn a_call_is_inlined_before_it_has_seen_a_receiver() {
    let sandbox = recorded();
    assert!(sandbox.inlines_from("a.prof"));
    sandbox.ok("run --save-profile cold.prof -cp app.apk Sites none");
    assert!(!sandbox.inlines_from("cold.prof"));
}

#[test]
fn merged_and_packaged_profiles_serve() {
    let sandbox = recorded();
    // As a device might list the DEX files: under its own keys, and the second first.
    let reversed = sandbox.profile("a.prof").sorted_by_key(|id| std::cmp::Reverse(id.key.clone()));
    let device = reversed.rekeyed(|id| id.key.replace("app.apk", "base.apk")).unwrap();
    fs::write(sandbox.at("device.prof"), device.to_bytes().unwrap()).unwrap();
    fs::write(sandbox.at("reversed.prof"), reversed.to_bytes().unwrap()).unwrap();
    fs::write(sandbox.at("reference.prof"), "").unwrap();
    sandbox.ok("run --save-profile b.prof -cp app.apk Sites left");
    sandbox.ok("profman --force-merge --profile-file=b.prof --profile-file=reversed.prof --reference-profile-file=reference.prof");
    sandbox.ok("profile convert a.prof --apk app.apk --android 11 -o old.prof");
    fs::write(sandbox.at("a.dm"), device.to_dm(None).unwrap()).unwrap();
    let old =
        sandbox.profile("old.prof").rekeyed(|id| id.key.replace("app.apk!", "").replace("app.apk", "classes.dex"));
    let metadata = grimsey_profile::Metadata::of(&device).unwrap();
    fs::write(
        sandbox.at("shipped.apk"),
        old.unwrap().embed_in("app.apk", &sandbox.read("app.apk"), &metadata).unwrap(),
    )
    .unwrap();
    for file in ["reference.prof", "device.prof", "old.prof", "a.dm", "shipped.apk"] {
        assert!(sandbox.inlines_from(file), "{file}");
    }
}

#[test]
fn compile_puts_a_profile_into_the_cache() {
    let sandbox = recorded();
    sandbox.ok("run --save-profile a.txt -cp app.apk Sites all");
    let said = sandbox.ok("compile --cache c -cp app.apk --profile a.prof");
    assert!(!said.contains(" 0 hot") && said == sandbox.ok("compile --cache d -cp app.apk --profile a.txt"), "{said}");
    sandbox.ok("compile --cache plain -cp app.apk");
    assert!(sandbox.compiles_early("--cache c -cp app.apk") && !sandbox.compiles_early("--cache plain -cp app.apk"));
    assert!(sandbox.ok("cache explain --cache c").contains("It started from the entry of any program in app.apk"));
    sandbox.run("compile -cp app.apk").says(1, &["no cache to fill"]);
}

#[test]
fn compile_with_no_profile_puts_every_class_into_the_cache() {
    for file in ["app.apk", "app.jar"] {
        let sandbox = Sandbox::new();
        let line = format!("-cp {file} Sites all");
        let said = sandbox.ok(&format!("compile --cache c -cp {file}"));
        assert!(said.contains("classes of the program") && !said.contains(" 0 classes"), "{said}");
        assert_eq!(sandbox.ok(&format!("run --cache c {line}")), sandbox.ok(&format!("run {line}")));
        let restored = |cache: &str| {
            sandbox.ok(&format!("run --cache {cache} --stats stats.json {line}"));
            sandbox.stat("cache", "classes_restored")
        };
        sandbox.ok(&format!("compile --cache all -cp {file}"));
        fs::write(sandbox.at("rules.txt"), "HLSites;->main(**)**\n").unwrap();
        sandbox.ok(&format!("compile --cache few -cp {file} --profile rules.txt"));
        assert!(restored("all") > restored("few"));
    }
}

#[test]
fn rules_have_their_methods_compiled_early() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.at("rules.txt"), "# Hot\r\nHSPLSites;->**(**)** \r\n\r\n").unwrap();
    assert!(sandbox.compiles_early("--profile rules.txt -cp app.jar") && !sandbox.compiles_early("-cp app.jar"));
}

#[test]
fn rules_give_their_receivers() {
    let sandbox = Sandbox::new();
    for (receivers, inlines) in [("+LFar$Star;", true), ("+]LShape;LFar$Star;", true), ("+]LOther;LFar$Star;", false)] {
        fs::write(sandbox.at("rules.txt"), format!("HSPLSites;->rarely(LShape;)I{receivers}\n")).unwrap();
        assert_eq!(sandbox.inlines_from("rules.txt"), inlines, "{receivers}");
    }
}

#[test]
fn the_code_from_compile_serves_a_first_run() {
    let sandbox = recorded();
    sandbox.ok("run --save-profile a.txt -cp app.jar Sites all");
    let expected = sandbox.ok("run -cp app.apk Sites long");
    for (file, profile) in [("app.apk", "a.prof"), ("app.jar", "a.txt")] {
        let compile = || {
            sandbox.ok("cache clear --cache c");
            assert!(!sandbox.ok(&format!("compile --cache c -cp {file} --profile {profile}")).contains(" 0 "));
        };
        let run = |options| {
            let output = sandbox.ok(&format!("run --cache c {options} --stats stats.json -cp {file} Sites long"));
            assert_eq!(output, expected);
        };
        for options in ["", "--gc-stress 5000 --verify-heap"] {
            compile();
            run(options);
            sandbox.explains("were from grimsey compile");
        }
        compile();
        sandbox.with_flipped_bits("ahead-", || run(""));
    }
}

#[test]
fn the_code_from_compile_serves_a_program_that_has_run_before() {
    let sandbox = recorded();
    sandbox.ok("run --cache c -cp app.apk Sites none");
    sandbox.ok("compile --cache c -cp app.apk --profile a.prof");
    assert!(sandbox.compiles_early("--cache c -cp app.apk"));
    sandbox.ok("run --cache c -cp app.apk Sites long");
    sandbox.explains("were from grimsey compile");
}

#[test]
fn the_code_from_compile_loads_only_classes_of_the_profile() {
    let sandbox = Sandbox::new();
    for (classes, loads) in [("", false), ("LSites$Late;\n", true)] {
        fs::write(sandbox.at("rules.txt"), format!("HSPLSites;->right()V\n{classes}")).unwrap();
        sandbox.ok("cache clear --cache c");
        sandbox.ok("compile --cache c -cp app.jar --profile rules.txt");
        sandbox.ok(&format!("run --cache c --trace trace.json -cp app.jar Sites {}", "right ".repeat(20_000)));
        sandbox.explains("were from grimsey compile");
        assert_eq!(sandbox.text("trace.json").contains("Sites$Late"), loads);
    }
}

#[test]
fn compile_takes_a_default_method_for_each_class_that_inherits_it() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.at("rules.txt"), "HSPLShape;->twice()I\nLSites$Circle;\nLFar$Star;\nLSites;\n").unwrap();
    let said = sandbox.ok("compile --cache c -cp app.jar --profile rules.txt");
    assert!(said.contains(" 3 hot methods"), "{said}");
    let line = "-cp app.jar Sites long";
    assert_eq!(sandbox.ok(&format!("run --cache c {line}")), sandbox.ok(&format!("run {line}")));
    sandbox.explains("were from grimsey compile");
}

#[test]
fn the_code_from_compile_is_not_used_for_a_changed_callee() {
    let sandbox = Sandbox::new();
    let jars = "shop.jar:library.jar:stable.jar";
    fs::write(sandbox.at("rules.txt"), "HSPLShop;->**(**)**\nLPrice;\n").unwrap();
    sandbox.ok(&format!("compile --cache c -cp {jars} --profile rules.txt"));
    fs::write(sandbox.at("library.jar"), sandbox.read("edited.jar")).unwrap();
    let line = format!("-cp {jars} Shop {}", "all ".repeat(40));
    assert_eq!(sandbox.ok(&format!("run --cache c {line}")), sandbox.ok(&format!("run {line}")));
    sandbox
        .explains("Shop.total: for the code from grimsey compile, the file of Price, or of a supertype, has changed");
}

#[test]
fn a_bare_dex_file_matches_its_archives_profile() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --tier interpreter --save-profile a.prof -cp app.apk Sites all");
    let outcome = sandbox.run("run --profile a.prof --trace trace.json -cp first.dex Sites none none none none");
    assert!(sandbox.text("trace.json").contains("baseline Sites.rarely"), "{outcome}");
}

#[test]
fn a_wrong_profile_changes_no_result() {
    let sandbox = Sandbox::new();
    let app = App::open(&sandbox.at("app.apk")).unwrap();
    let (file, mut profile) = (&app.dex_files()[0], Profile::new(Version::V015));
    let dex = profile.add_dex_file(file.id("base.apk".into())).unwrap();
    let wrong = ["Ljava/lang/String;", "LShape;", "LMissing;", "[I", "LFar$Cross;", "LSites;", "I"];
    let wrong = wrong.map(|class| profile.add_extra_descriptor(class).unwrap());
    for method in 0..file.id(String::new()).method_ids.unwrap() as u16 {
        for pc in 0..100 {
            let receivers = wrong.iter().cycle().skip(usize::from(pc + method) % wrong.len()).take(4);
            profile.add_inline_cache(dex, method, pc, InlineCache::from_iter(receivers.copied())).unwrap();
        }
    }
    fs::write(sandbox.at("wrong.prof"), profile.to_bytes().unwrap()).unwrap();
    assert_eq!(
        sandbox.ok("run --eager --profile wrong.prof -cp app.apk Sites all"),
        sandbox.ok("run -cp app.apk Sites all")
    );
}

#[test]
fn indices_beyond_the_dex_file_are_survived() {
    let sandbox = Sandbox::new();
    let own = App::open(&sandbox.at("app.apk")).unwrap().dex_files()[0].id("base.apk".into());
    let methods = own.method_ids.unwrap();
    let expected = sandbox.ok("run -cp app.apk Sites all");
    for claimed in [methods, 60_000] {
        let mut profile = Profile::new(Version::V015);
        let dex = profile.add_dex_file(DexId::new(own.key.clone(), own.checksum).with_sizes(claimed, 60_000)).unwrap();
        let beyond = TypeRef::Id { dex, index: 59_999 };
        profile.add_class(dex, beyond).unwrap();
        for method in (0..methods).chain([claimed - 1]).map(|method| method as u16) {
            profile.add_method(dex, method, Flags::STARTUP).unwrap();
            for pc in [0, 4, u16::MAX] {
                profile.add_inline_cache(dex, method, pc, InlineCache::from_iter([beyond])).unwrap();
            }
        }
        fs::write(sandbox.at("beyond.prof"), profile.to_bytes().unwrap()).unwrap();
        let outcome = sandbox.run("run --eager --profile beyond.prof -cp app.apk Sites all");
        assert_eq!((outcome.exit_code(), &outcome.stdout), (Some(0), &expected), "{outcome}");
    }
}

#[test]
fn another_build_is_skipped_with_both_checksums() {
    let sandbox = recorded();
    let checksum = |apk| format!("{:08x}", App::open(&sandbox.at(apk)).unwrap().dex_files()[1].checksum());
    let outcome = sandbox.run("run --profile a.prof -cp other.apk Sites all");
    outcome.says(0, &["other.apk!classes2.dex", &checksum("app.apk"), &checksum("other.apk")]);
    assert_eq!(outcome.stderr.lines().count(), 1);

    fs::write(sandbox.at("cut.prof"), &sandbox.read("a.prof")[..40]).unwrap();
    fs::write(sandbox.at("bad.txt"), "LSites;\nHSP?!\n").unwrap();
    for (file, part) in
        [("cut.prof", "cut.prof"), ("bad.txt", "bad.txt:2"), ("app.apk", "holds no profile"), ("no.prof", "no.prof")]
    {
        sandbox.run(&format!("run --profile {file} -cp app.apk Sites")).says(1, &[part]);
    }
}
