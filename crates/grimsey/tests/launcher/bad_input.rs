//! Each mistake gets one line on stderr that names the file and the cause, and a failing exit code.

use std::process::Command;

use crate::support::{tools, vm};
use crate::{command, fixtures};

/// `causes` are wordings, of which the line must have one.
#[track_caller]
fn assert_refused(command: &mut Command, name: &str, causes: &[&str]) {
    let outcome = vm::run(command);
    // 101 is a panic.
    assert!(matches!(outcome.exit_code(), Some(1..=100)), "{outcome}");
    assert_eq!((&*outcome.stdout, outcome.stderr.lines().count()), ("", 1), "{outcome}");
    assert!(outcome.stderr.contains(name), "{name} is not named\n{outcome}");
    let rest = outcome.stderr.replace(name, "").to_lowercase();
    assert!(causes.iter().any(|cause| rest.contains(cause)), "none of {causes:?} is given\n{outcome}");
}

#[track_caller]
fn assert_file_refused(name: &str, content: &[u8], cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fixtures::write(&folder.path().join(name), content);
    assert_refused(command("-cp").args([name, "Probe"]).current_dir(&folder), name, &[cause]);
}

#[test]
fn a_missing_file() {
    for name in ["absent.apk", "absent.dex", "absent.jar"] {
        assert_refused(&mut command(&format!("-cp a:{name} Probe arguments")), name, &["no such file"]);
    }
    assert_refused(&mut command("-jar absent.jar"), "absent.jar", &["no such file"]);
    assert_refused(&mut command("@absent.args"), "absent.args", &["no such file"]);
}

#[test]
fn a_truncated_file() {
    for name in ["probe.dex", "probe.apk", "probe.jar"] {
        let whole = fixtures::read(name);
        for len in [40, whole.len() / 2, whole.len() - 1] {
            assert_file_refused(name, &whole[..len], "truncated");
        }
    }
    assert_file_refused("blank.apk", b"", "empty");
}

#[test]
fn a_file_of_another_kind() {
    let page = b"<html>The download failed, and this page was saved in its place.</html>\n".repeat(5);
    for name in ["page.dex", "page.apk", "page.jar"] {
        assert_file_refused(name, &page, "not a dex file");
    }
    assert_file_refused("app.aab", &fixtures::read("probe.apk"), "not an app bundle");
}

#[test]
fn a_dex_file_from_the_future() {
    let mut dex = fixtures::read("probe.dex");
    dex[4..7].copy_from_slice(b"099");
    assert_file_refused("new.dex", &dex, "version 099");
}

#[test]
fn a_missing_main_class() {
    for class_path in ["probe", "probe.jar", "probe.apk", "probe.dex"] {
        let mut command = command(&format!("-cp {class_path} com.example.Absent"));
        assert_refused(&mut command, "com.example.Absent", &["not find", "not found"]);
        assert!(vm::run(&mut command).stderr.contains(class_path), "the class path {class_path} is not named");
    }
    assert_refused(&mut command("-jar probe.jar"), "probe.jar", &["main-class", "main manifest attribute"]);
}

#[test]
fn a_main_class_without_a_main_method() {
    for class_path in ["probe.jar", "probe.apk"] {
        for class in ["NoMain"].into_iter().chain((tools::JDK.release() < 25).then_some("InstanceMain")) {
            assert_refused(&mut command(&format!("-cp {class_path} {class}")), class, &["main"]);
        }
    }
}

#[test]
fn a_damaged_main_class() {
    let folder = tempfile::tempdir().unwrap();
    let whole = fixtures::read("probe/Probe.class");
    let newer = [&whole[..7], &[70], &whole[8..]].concat();
    for (content, causes) in [(&whole[..200], ["truncated", "classformaterror"]), (&newer, ["version", "70"])] {
        fixtures::write(&folder.path().join("Probe.class"), content);
        assert_refused(command("-cp . Probe").current_dir(&folder), "Probe", &causes);
    }
}

#[test]
fn a_missing_or_wrong_jdk() {
    let folder = tempfile::tempdir().unwrap();
    let refused = |home: &str, cause| {
        let mut command = command("--java-home");
        assert_refused(command.arg(folder.path().join(home)).args(["-cp", "probe", "Probe"]), home, &[cause]);
    };
    refused("absent", "no such folder");
    fixtures::write(&folder.path().join("newer/release"), "JAVA_VERSION=\"22.0.2\"\n");
    refused("newer", "jdk 22.0.2");
    fixtures::write(&folder.path().join("foreign/release"), "JAVA_VERSION=\"17.0.2\"\nOS_ARCH=\"aarch64\"\n");
    refused("foreign", "aarch64");
    fixtures::write(&folder.path().join("hollow/release"), "JAVA_VERSION=\"17.0.2\"\n");
    refused("hollow", "lib/modules");
}

#[test]
fn a_missing_library_is_a_linkage_error_where_it_is_reached() {
    for probe in ["probe.jar", "probe.apk"] {
        let outcome = vm::run(&mut command(&format!("-cp {probe} Probe which")));
        let report = "Exception in thread \"main\" java.lang.NoClassDefFoundError: Which\n\tat Probe.main(Probe.java:";
        assert!(outcome.stderr.starts_with(report), "{outcome}");
        assert_eq!(outcome.exit_code(), Some(1));
    }
}
