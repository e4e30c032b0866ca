//! `--save-profile`.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use grimsey_profile::{App, InlineCache, Names, Profile};

use crate::Sandbox;

const SITES: &str = "\
LShape;->twice 0 LFar$Star; LSites$Circle;
LSites;->megamorphic 0 megamorphic
LSites;->missingTypes 0 missing types
LSites;->monomorphic 0 LSites$Circle;
LSites;->polymorphic 0 LSites$Square;
LSites;->polymorphic 4 LFar$Star; LSites$Circle;
LSites;->rarely 4 LFar$Star;
";

impl Sandbox {
    pub fn profile(&self, name: &str) -> Profile {
        Profile::from_bytes(&self.read(name)).unwrap()
    }

    /// The call sites outside `all`, each with its pc and what it has seen.
    fn sites(&self, name: &str) -> String {
        let (profile, app) = (self.profile(name), App::open(&self.at("app.apk")).unwrap());
        let (names, mut lines) = (Names::new(&profile, &app), Vec::new());
        for (dex, entry) in (0..).zip(profile.dex_files()) {
            for (index, _) in entry.methods() {
                let (class, method) = names.dex_file(dex).unwrap().method(index).unwrap();
                if method.starts_with("all(") {
                    continue;
                }
                for (pc, cache) in entry.inline_caches(index) {
                    let mut seen: Vec<_> = cache.receivers().iter().map(|&class| names.class(class).unwrap()).collect();
                    seen.sort();
                    if *cache == InlineCache::Megamorphic {
                        seen.push("megamorphic");
                    }
                    if *cache == InlineCache::MissingTypes {
                        seen.push("missing types");
                    }
                    lines.push(format!("{class}->{} {pc} {}\n", method.split('(').next().unwrap(), seen.join(" ")));
                }
            }
        }
        lines.sort();
        lines.concat()
    }

    fn rules(&self, name: &str) -> Vec<String> {
        let (profile, app) = (self.profile(name), App::open(&self.at("app.apk")).unwrap());
        let names = Names::new(&profile, &app);
        (0..profile.dex_files().len() as u16)
            .flat_map(|dex| names.rules(dex).unwrap())
            .map(|it| it.to_string())
            .collect()
    }

    fn has_rule(&self, name: &str, rule: &str) -> bool {
        self.rules(name).iter().any(|line| line == rule)
    }
}

#[test]
fn each_site_has_its_exact_receivers_in_every_mode() {
    let sandbox = Sandbox::new();
    for mode in ["", "--tier interpreter", "--gc-stress 40 --verify-heap", "--deterministic-profile --eager"] {
        sandbox.ok(&format!("run {mode} --save-profile a.prof -cp app.apk Sites all"));
        assert_eq!(sandbox.sites("a.prof"), SITES, "{mode}");
        assert!(sandbox.has_rule("a.prof", "HSLSites;->leftOut(Ljava/lang/Object;)I"));
        let keys: Vec<_> = sandbox.profile("a.prof").dex_files().map(|entry| entry.id().key.clone()).collect();
        assert_eq!(keys, ["app.apk", "app.apk!classes2.dex"]);
        fs::remove_file(sandbox.at("a.prof")).unwrap();
    }
}

#[test]
fn only_methods_that_have_run_are_saved_and_an_empty_jar_gets_no_file() {
    let sandbox = Sandbox::new();
    rawzip::ZipArchiveWriter::new(fs::File::create(sandbox.at("empty.jar")).unwrap()).finish().unwrap();
    sandbox.ok("run --tier interpreter --save-profile a.prof -cp empty.jar:app.apk Sites left");
    assert!(sandbox.has_rule("a.prof", "HSLSites;->left()V"));
    assert!(!sandbox.rules("a.prof").iter().any(|rule| rule.contains("->right(")));
    assert!(sandbox.profile("a.prof").dex_files().all(|entry| entry.id().key.starts_with("app.apk")));
    sandbox.run("run --save-profile empty.prof -cp empty.jar Sites").says(1, &["the class path has none"]);
    assert!(!sandbox.at("empty.prof").exists());
}

#[test]
fn the_jdks_tools_are_not_saved() {
    let sandbox = Sandbox::new();
    sandbox.run("run --save-profile a.txt -cp app.jar com.sun.tools.javac.Main -version").says(0, &[]);
    assert!(!sandbox.at("a.txt").exists());
}

#[test]
fn methods_that_the_cache_has_code_for_are_hot_all_the_same() {
    let sandbox = Sandbox::new();
    let hot_methods = |file: &str| {
        sandbox.ok(&format!("run --cache c --eager --stats stats.json --save-profile {file} -cp app.apk Sites all"));
        sandbox.rules(file).into_iter().filter(|rule| rule.starts_with('H')).collect::<Vec<_>>()
    };
    let cold = hot_methods("cold.prof");
    for _ in 0..2 {
        sandbox.ok("run --cache c --eager --stats stats.json -cp app.apk Sites all");
    }
    assert!(sandbox.stat("cache", "optimized_restored") > 0);
    assert!(cold.iter().any(|rule| rule.contains("->monomorphic(")));
    assert_eq!(cold, hot_methods("warm.prof"));
}

#[test]
fn start_up_ends_at_a_method_or_a_time() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --save-profile a.prof --startup-end Sites.right -cp app.apk Sites left none right none late");
    let expected = [
        "LSites;",
        "HSLSites;->left()V",
        "HSLSites;->main([Ljava/lang/String;)V",
        "HSPLSites;->rarely(LShape;)I",
        "PLSites;->right()V",
        "PLSites$Late;->begin()V",
    ];
    let without_flags_of_main = |rule: &str| rule.replace("HSPLSites;->main", "HSLSites;->main");
    let mut rules: Vec<_> = sandbox.rules("a.prof").iter().map(|rule| without_flags_of_main(rule)).collect();
    rules.sort_by_key(|rule| expected.iter().position(|known| known == rule));
    assert_eq!(rules, expected);

    let mut child = sandbox.waiting("run --save-profile b.prof --startup-end 0.001 -cp app.apk Sites wait right");
    std::thread::sleep(Duration::from_millis(500));
    assert!(child.wait().unwrap().success());
    assert!(sandbox.has_rule("b.prof", "PLSites;->right()V"));
    sandbox.run("run --save-profile c.prof --startup-end a.B.c -cp app.apk Sites").says(0, &["a.B.c was never called"]);
}

#[test]
fn rules_serve_a_jar_and_pass_the_check() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.at("baseline-prof.txt"), "# Ours\r\n\r\n HSPLSites;->left()V \r\n").unwrap();
    for file in ["baseline-prof.txt", "startup-prof.txt"] {
        sandbox.ok(&format!("run --save-profile {file} --startup-end Sites.right -cp app.jar Sites all right late"));
        sandbox.ok(&format!("profile check {file} --apk app.apk"));
    }
    let (all, startup) = (sandbox.text("baseline-prof.txt"), sandbox.text("startup-prof.txt"));
    assert!(
        all.starts_with("# Ours\n") && all.contains("\nHSPLSites;->left()V\n") && !all.contains("Ljava/lang/String;->")
    );
    assert!(all.contains("\nPLSites$Late;->begin()V\n") && !startup.contains("Late"), "{all}\n{startup}");
    assert!(
        [all, startup].iter().all(|text| text.contains("\nHSPLShape;->twice()I\n") && text.contains("\nLFar$Star;\n"))
    );
}

#[test]
fn a_deterministic_profile_has_the_same_bytes() {
    let sandbox = Sandbox::new();
    for file in ["a.prof", "b.prof", "b.prof"] {
        sandbox.ok(&format!("run --deterministic-profile --save-profile {file} -cp app.apk Sites all"));
    }
    assert_eq!(sandbox.read("a.prof"), sandbox.read("b.prof"));
}

#[test]
fn it_is_saved_at_exit_and_at_sigterm() {
    let sandbox = Sandbox::new();
    sandbox.run("run --save-profile exit.prof -cp app.apk Sites all exit").says(7, &[]);
    let mut child = sandbox.waiting("run --save-profile term.prof -cp app.apk Sites all wait");
    let _input = child.stdin.take();
    assert!(Command::new("sh").arg("-c").arg(format!("kill {}", child.id())).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert_eq!([sandbox.sites("exit.prof"), sandbox.sites("term.prof")], [SITES, SITES]);
}

#[test]
fn a_killed_run_leaves_what_was_saved_before() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --save-profile a.prof -cp app.apk Sites left");
    let line = "run --save-profile a.prof --save-period 0.001 -cp app.apk Sites all wait";
    // These die among their first saves.
    for delay in (20..200).step_by(30).map(Duration::from_millis) {
        let mut child = sandbox.command(line).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(sandbox.has_rule("a.prof", "HSLSites;->left()V"));
    }
    let (mut child, started) = (sandbox.waiting(&line.replace("all", "right")), Instant::now());
    while !sandbox.rules("a.prof").iter().any(|rule| rule.ends_with("->right()V")) {
        assert!(started.elapsed() < Duration::from_secs(60), "nothing is saved in the background");
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn runs_that_save_at_once_all_end_up_in_the_file() {
    let sandbox = Sandbox::new();
    let start =
        |step| sandbox.waiting(&format!("run --save-profile a.prof --startup-end exit -cp app.apk Sites {step} wait"));
    let mut children = ["left", "right", "late", "all"].map(start);
    for child in &mut children {
        drop(child.stdin.take());
    }
    assert!(children.iter_mut().all(|child| child.wait().unwrap().success()));
    for rule in ["HSLSites;->left()V", "HSLSites;->right()V", "HSLSites$Late;->begin()V"] {
        assert!(sandbox.has_rule("a.prof", rule), "{rule}");
    }
    assert_eq!(sandbox.sites("a.prof"), SITES);
}

#[test]
fn what_cannot_be_saved_is_explained() {
    let sandbox = Sandbox::new();
    let run = |options: &str| sandbox.run(&format!("run {options} Sites all"));
    run("--save-profile a.prof -cp app.jar").says(1, &["a.prof", "the class path has none", ".txt"]);
    run("--save-profile no/a.prof -cp app.apk").says(1, &["no/a.prof: cannot save a profile there"]);
    run("--save-profile other.apk -cp app.apk").says(1, &["other.apk", "remove it first"]);
    run("--startup-end 3 -cp app.apk").says(2, &["--startup-end needs --save-profile"]);
    run("--save-profile a.prof --deterministic-profile --startup-end 3 -cp app.apk").says(2, &["depend on a time"]);
    run("--save-profile a.prof -cp app.jar:app.apk").says(0, &["nothing was recorded", "DEX files"]);
    assert!(!sandbox.at("a.prof").exists());

    sandbox.ok("run --save-profile a.prof -cp app.apk Sites all");
    fs::rename(sandbox.at("other.apk"), sandbox.at("app.apk")).unwrap();
    run("--save-profile a.prof -cp app.apk").says(0, &["app.apk!classes2.dex is dropped", "checksum"]);
    assert_eq!(sandbox.sites("a.prof"), SITES);
}

#[test]
fn a_method_of_start_up_is_hot_in_every_format() {
    let sandbox = Sandbox::new();
    for file in ["a.prof", "baseline-prof.txt", "startup-prof.txt"] {
        sandbox.ok(&format!("run --save-profile {file} --startup-end Sites.right -cp app.apk Sites left right"));
    }
    assert!(sandbox.has_rule("a.prof", "HSLSites;->left()V") && sandbox.has_rule("a.prof", "PLSites;->right()V"));
    for file in ["baseline-prof.txt", "startup-prof.txt"] {
        assert!(sandbox.text(file).lines().any(|rule| rule == "HSLSites;->left()V"), "{file}");
    }
}

#[test]
fn a_dry_run_writes_no_profile() {
    let sandbox = Sandbox::new();
    for file in ["a.prof", "a.txt"] {
        sandbox.ok(&format!("run --dry-run --save-profile {file} -cp app.apk Sites all"));
        assert!(!sandbox.at(file).exists());
    }
}

#[test]
fn the_cache_is_rid_of_what_a_killed_run_was_writing() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --cache c -cp app.apk Sites none");
    fs::write(sandbox.at("c/.grimsey-unfinished-a1b2c3"), "half").unwrap();
    sandbox.ok("run --cache c -cp app.jar Sites all");
    let names = fs::read_dir(sandbox.at("c")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.starts_with('.')).collect::<Vec<_>>(), [""; 0]);
}
