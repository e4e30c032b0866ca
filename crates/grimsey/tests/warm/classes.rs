//! The cache's parsed classes and lowered methods.

use std::fs;
use std::process::Command;

use crate::Sandbox;
use crate::support::{tools, vm};

impl Sandbox {
    fn jdk_tool(&self, name: &str, line: &str) -> vm::Outcome {
        vm::run(Command::new(tools::JDK.home().join("bin").join(name)).current_dir(self.at(".")).args(line.split(' ')))
    }

    #[track_caller]
    fn has_restored_its_classes(&self) {
        let (loaded, restored) = (self.stat("classes", "loaded"), self.stat("cache", "classes_restored"));
        assert!(restored * 100 > loaded * 95, "{restored} of {loaded}");
    }
}

#[test]
fn restored_classes_are_like_parsed_ones() {
    for file in ["upcast.jar", "upcast.dex"] {
        let sandbox = Sandbox::new();
        let expected = sandbox.jdk_tool("java", "-cp upcast.jar Upcast many describe").stdout;
        let run = |steps: &str| sandbox.cached(&format!("-cp {file} Upcast {steps}"));
        assert_eq!((run("many"), sandbox.stat("cache", "classes_restored")), ("300\n".to_owned(), 0));
        // The first of these calls methods that have not been saved, in classes that have.
        assert_eq!([run("many describe"), run("many describe")], [&*expected; 2]);
        sandbox.has_restored_its_classes();
    }
}

#[test]
fn what_one_run_does_not_use_is_kept_for_the_next() {
    let sandbox = Sandbox::new();
    for steps in ["modules", "all", "modules"] {
        sandbox.cached(&format!("-cp shop.jar:library.jar:stable.jar Shop {steps}"));
    }
    sandbox.has_restored_its_classes();
}

#[test]
fn a_verified_method_is_refused_once_a_class_that_it_relies_on_has_changed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.cached("-cp upcast.jar Upcast many"), "300\n");
    let line = "-cp unrelated.jar:upcast.jar Upcast many";
    sandbox.jdk_tool("java", line).says(1, &["VerifyError"]);
    sandbox.run(&format!("run --cache c --eager {line}")).says(1, &["VerifyError", "Upcast.weigh"]);
    sandbox.explains("It started from the entry of Upcast in upcast.jar");
}

/// A method that is verified before the class of its parameter is loaded gets one more instruction.
#[test]
fn code_is_not_restored_for_bytecode_that_verification_has_changed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.cached("-cp upcast.jar Upcast many"), "300\n");
    assert_eq!(sandbox.cached("-cp upcast.jar Upcast null many"), "300\n");
    sandbox.explains("Upcast.weigh: int Upcast.weigh(Sub) was verified with other classes loaded");
}

#[test]
fn a_damaged_class_is_ignored_and_replaced() {
    let sandbox = Sandbox::new();
    let run = || sandbox.cached("-cp upcast.jar Upcast many describe");
    let expected = run();
    sandbox.with_flipped_bits("pack-", || assert_eq!(run(), expected));
    run();
    sandbox.has_restored_its_classes();
}

#[test]
fn a_signed_jar_is_checked_in_every_run() {
    let sandbox = Sandbox::new();
    let keys = "-keystore keys -storepass for-a-test";
    sandbox.jdk_tool("keytool", &format!("-genkeypair {keys} -keyalg EC -alias own -dname CN=test")).says(0, &[]);
    sandbox.jdk_tool("jarsigner", &format!("{keys} upcast.jar own")).says(0, &[]);
    let line = "-cp upcast.jar Upcast many";
    assert_eq!(sandbox.ok(&format!("run --cache c {line}")), "300\n");

    // A byte more at the end of a class file that the first run has not read.
    sandbox.jdk_tool("jar", "xf upcast.jar Upcast$Inner.class").says(0, &[]);
    fs::write(sandbox.at("Upcast$Inner.class"), [sandbox.read("Upcast$Inner.class"), vec![0]].concat()).unwrap();
    sandbox.jdk_tool("jar", "uf upcast.jar Upcast$Inner.class").says(0, &[]);
    for outcome in
        [sandbox.jdk_tool("java", &format!("{line} describe")), sandbox.run(&format!("run --cache c {line} describe"))]
    {
        outcome.says(1, &["SecurityException", "digest error for Upcast$Inner.class"]);
    }
}

#[test]
fn saved_code_that_inlines_an_interface_method_skips_no_loader_constraint() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        assert_eq!(sandbox.cached("-cp upcast.jar Constraint shared"), "60\n");
    }
    assert_eq!(sandbox.cached("-cp upcast.jar Constraint own"), "loader constraint violation\n");
    sandbox.explains("two loaders differ on a class that int Constraint$Scale.weigh(Constraint$Token) names");
}

#[test]
fn the_same_files_in_other_loaders_behave_as_on_hotspot() {
    for steps in [["together", "apart"], ["apart", "together"], ["apart", "unconstrained"]] {
        let sandbox = Sandbox::new();
        for line in steps.map(|step| format!("-cp upcast.jar Loaders {step}")) {
            let expected = sandbox.jdk_tool("java", &line);
            expected.says(0, &[]);
            assert_eq!([sandbox.cached(&line), sandbox.cached(&line)], [&*expected.stdout; 2], "{steps:?}");
        }
    }
}

#[test]
fn explain_names_a_damaged_file_of_classes() {
    let sandbox = Sandbox::new();
    sandbox.cached("-cp upcast.jar Upcast many");
    fs::write(sandbox.cache_file("pack-"), "damaged").unwrap();
    sandbox.cached("-cp upcast.jar Upcast many");
    sandbox.explains("A file of its entry was damaged");
}

/// The faulty instruction comes after a line of output, and its classes are loaded before the call.
#[test]
fn a_verify_error_comes_at_the_same_place_cold_and_warm() {
    let sandbox = Sandbox::new();
    let run = |options: &str| {
        let outcome = sandbox.run(&format!("run {options} --eager -cp unrelated.jar:upcast.jar Upcast late"));
        outcome.says(1, &["VerifyError"]);
        outcome.stdout
    };
    sandbox.cached("-cp upcast.jar Upcast late");
    assert_eq!([run("--cache c"), run("--cache c")], [&*run(""); 2]);
}
