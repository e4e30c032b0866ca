//! What differs between the launchers of JDK 17, 21 and 25, beside the `java` of the JDK under test.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use grimsey_classpath::{Jdk, RELEASES};

use crate::support::{cache, in_repository, tools, vm};
use crate::{assert_like_hotspot, assert_output, fixtures};

const MAINS: &str = "Classic Instance Bare Hidden Both PrivateArguments Valued Inherits InheritsStatic Defaulted \
    Abstract PrivateConstructor Outer$Inner Throws";

/// Java 17 can declare all of these methods, though it cannot launch them.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = in_repository("tests/launcher/releases/Mains.java");
    cache::built("releases", &[&source], include_str!("releases.rs"), |folder| {
        let classes = folder.join("classes");
        tools::javac(&[], &[&source], &classes);
        tools::d8(&[], &classes, folder);
        for (jar, attributes) in [
            ("instance.jar", "Main-Class: Instance\n"),
            ("native.jar", "Main-Class: Native\nEnable-Native-Access: ALL-UNNAMED\n"),
            ("misnamed.jar", "Main-Class: Native\nEnable-Native-Access: app\n"),
        ] {
            let manifest = folder.join("manifest");
            fixtures::write(&manifest, attributes);
            tools::jar(&["--manifest", manifest.to_str().unwrap()], &[&classes], &folder.join(jar));
        }
    })
});

fn run(folder: &Path, line: &str) -> vm::Outcome {
    vm::run(vm::command().current_dir(folder).args(line.split(' ')))
}

#[test]
fn main_is_chosen_by_the_rules_of_the_release() {
    let options: &[&str] = if tools::JDK.release() == 21 { &["-ea", "--enable-preview"] } else { &["-ea"] };
    for option in options {
        for class in MAINS.split_whitespace() {
            // JDK 21's preview has lost sight of inherited static methods.
            if (class, *option) != ("InheritsStatic", "--enable-preview") {
                let expected = assert_like_hotspot(&FOLDER, &format!("{option} -cp classes {class} word"));
                assert_eq!(run(&FOLDER, &format!("{option} -cp classes.dex {class} word")).stdout, expected, "{class}");
            }
        }
        assert_like_hotspot(&FOLDER, &format!("{option} -jar instance.jar word"));
    }
    let outcome = run(&FOLDER, "-cp classes Bare");
    assert!(outcome.stdout == "bare\n" || outcome.stderr.contains("JDK 25"), "{outcome}");
}

#[test]
fn a_source_program_may_be_compact_and_have_several_files() {
    let folder = in_repository("tests/launcher/releases");
    let line = format!("--enable-preview --source {} Compact.java", tools::JDK.release());
    assert_eq!(assert_like_hotspot(&folder, &line).is_empty(), tools::JDK.release() == 17);
    assert_eq!(assert_like_hotspot(&folder, "Several.java").is_empty(), tools::JDK.release() < 25);
}

#[test]
fn native_access_finalization_and_unsafe_follow_their_options() {
    for line in [
        "-jar native.jar",
        "-jar misnamed.jar",
        "--illegal-native-access=deny -jar native.jar",
        "--illegal-native-access=deny -cp classes Native",
        "--illegal-native-access=deny --enable-native-access=ALL-UNNAMED -cp classes Native",
        "--finalization=disabled -cp classes Finalized",
        "--finalization=enabled -cp classes Finalized",
        "--sun-misc-unsafe-memory-access=deny -cp classes Unchecked",
        "--sun-misc-unsafe-memory-access=allow -cp classes Unchecked",
        "-Djava.security.manager -cp classes Classic",
        "-XX:+UseZGC -XX:+ZGenerational -cp classes Classic",
        "-XX:+UseCompactObjectHeaders -cp classes Classic",
        "-XX:-UseBiasedLocking -cp classes Classic",
    ] {
        let expected = vm::run(vm::hotspot().current_dir(&*FOLDER).args(line.split(' ')));
        let actual = run(&FOLDER, line);
        // HotSpot prints some refusals on stdout.
        let shown = |it: &vm::Outcome| (it.exit_code() == Some(0)).then(|| it.stdout.clone());
        assert_eq!(shown(&actual), shown(&expected), "{actual}{expected}");
    }
}

#[test]
fn a_class_that_is_too_new_names_a_jdk_that_would_take_it() {
    let folder = tempfile::tempdir().unwrap();
    let newer = RELEASES.into_iter().find(|&release| release > tools::JDK.release());
    for (class, major) in [("Classic", newer.unwrap_or(26) + 44), ("InheritsStatic", 61), ("Calls", 61)] {
        let mut bytes = fs::read(FOLDER.join(format!("classes/{class}.class"))).unwrap();
        bytes[6..8].copy_from_slice(&major.to_be_bytes());
        fixtures::write(&folder.path().join(format!("{class}.class")), bytes);
    }
    // It is found through `PATH`, and need not be able to run.
    let other = folder.path().canonicalize().unwrap().join("other");
    fixtures::write(&other.join("release"), format!("JAVA_VERSION=\"{}\"", newer.unwrap_or(26)));
    for file in ["bin/java", "lib/modules", "lib/libjava.so"] {
        fixtures::write(&other.join(file), "");
    }
    for main in ["Classic", "InheritsStatic", "Calls"] {
        let outcome = vm::run(vm::command().current_dir(&folder).env("PATH", other.join("bin")).arg(main));
        assert!(outcome.stderr.contains("Classic has been compiled by a more recent version"), "{outcome}");
        let is_named = outcome.stderr.contains(&format!("name {} in --java-home", other.display()));
        assert_eq!((outcome.exit_code(), is_named), (Some(1), newer.is_some()), "{outcome}");
    }
}

#[test]
fn the_option_comes_before_java_home_and_that_before_the_path() {
    let line = ["-cp", "probe", "Probe", "properties", "java.home"];
    let (own, expected) = (tools::JDK.home(), format!("{}\n", tools::JDK.home().display()));
    for other in Jdk::installed().filter(|other| other.home().join("bin/java").exists()) {
        let on = |java_home: &Path, on_path: &Path| {
            let mut command = crate::command("");
            command.env("JAVA_HOME", java_home).env("PATH", on_path.join("bin"));
            command
        };
        assert_output(on(other.home(), other.home()).arg("--java-home").arg(own).args(line), &expected);
        assert_output(on(own, other.home()).args(line), &expected);
        assert_output(on(Path::new(""), own).args(line), &expected);
    }
}

#[test]
fn a_release_between_or_after_is_refused_by_name() {
    for version in ["18.0.2", "23", "26-ea"] {
        let home = tempfile::tempdir().unwrap();
        fixtures::write(&home.path().join("release"), format!("JAVA_VERSION=\"{version}\""));
        let outcome = vm::run(crate::command("-version").env("JAVA_HOME", home.path()));
        assert!(outcome.exit_code() == Some(1) && outcome.stderr.contains(&format!("is JDK {version},")), "{outcome}");
    }
}
