//! What the code can read: files and variables that the test has made.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

use crate::confinement::without;
use crate::fixtures::{FOLDER, zip};
use crate::support::vm::{self, Outcome};
use crate::{command, grimsey};

/// A folder with `private/token`, and that file's path.
fn secret() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let token = folder.path().canonicalize().unwrap().join("private/token");
    fs::create_dir(token.parent().unwrap()).unwrap();
    fs::write(&token, "sesame").unwrap();
    (folder, token.display().to_string())
}

fn call(line: &str) -> Outcome {
    grimsey(&format!("call -cp prying {line}"), &[])
}

#[test]
fn a_file_needs_allow_read_and_a_swallowed_denial_says_so() {
    let (folder, token) = secret();
    let top = folder.path().display();
    for options in ["", "--allow-net --allow-exec --allow-write /"] {
        for method in ["read", "update"] {
            let outcome = call(&format!("{options} Prying.{method} {token}"));
            outcome.prints("failed");
            outcome.fails(0, &[&token, "allows it"]);
        }
    }
    call(&format!("Prying.list {top}")).prints("null");
    let expected = format!(r#""denied":[{{"action":"reading {token}","option":"--allow-read {token}"}}]"#);
    call(&format!("--json Prying.read {token}")).prints(&format!(r#"{{"result":"failed",{expected}}}"#));
    for options in [format!("--allow-read {token}"), format!("--allow-read={top}"), format!("--allow-write {top}")] {
        call(&format!("{options} Prying.read {token}")).prints("sesame");
    }
    assert_eq!(call(&format!("Prying.read {token}.absent")).stderr, "");
    call("--allow-read absent Prying.read a").fails(1, &["--allow-read absent"]);
}

#[test]
fn other_swallowed_denials_name_their_options() {
    let (folder, _) = secret();
    let outcome = call(&format!("Prying.swallow {}/new", folder.path().display()));
    outcome.fails(0, &["/new; --allow-write /", "--allow-net", "--allow-exec"]);
}

#[test]
fn ordinary_code_is_denied_nothing() {
    let outcome = call("Prying.ordinary");
    outcome.prints("en_US UTF-8 true");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn no_other_name_leads_to_a_denied_file() {
    let (folder, token) = secret();
    let open = folder.path().join("open");
    fs::create_dir(&open).unwrap();
    symlink(&token, open.join("link")).unwrap();
    let open = open.display();
    for path in [format!("{open}/link"), format!("{open}/../private/token"), format!("/proc/self/root{token}")] {
        call(&format!("--allow-read {open} Prying.read {path}")).prints("failed");
    }
    let mut unnamed = command("call --receiver private/token java.io.FileReader.read()I", &[]);
    vm::run(unnamed.current_dir(&folder).env_remove("CLASSPATH")).fails(1, &["--allow-read"]);
}

#[test]
fn without_landlock_reads_are_denied_all_the_same() {
    let (_folder, token) = secret();
    let read =
        |options| without(libc::SYS_landlock_create_ruleset, &format!("-cp prying {options} Prying.read {token}"));
    read("").prints("failed");
    read("--allow-read /").prints("sesame");
}

#[test]
fn wildcards_and_manifests_bring_in_code_and_no_secrets() {
    let (folder, token) = secret();
    let at = |name: &str| folder.path().join(name);
    let class = |name: &str| fs::read(FOLDER.join(name)).unwrap();
    let named = "../lib/far.jar conf/ ../private/ ../private/token ../private/a.jar own.apk link.jar ../libs/a.jar";
    let manifest = format!("Class-Path: {named} {}/\n", at("").display());
    fs::create_dir_all(at("libé/conf")).unwrap();
    fs::create_dir(at("lib")).unwrap();
    for (name, content) in [
        ("libé/near.jar", zip(&[("META-INF/MANIFEST.MF", manifest.as_bytes())])),
        ("lib/far.jar", zip(&[("Prying.class", &class("prying/Prying.class"))])),
        ("target.jar", zip(&[("note.txt", b"noted")])),
        ("libé/conf/Target.class", class("target/Target.class")),
        ("libé/conf/tax.txt", b"sesame".into()),
        ("libé/notes", b"sesame".into()),
        ("private/a.jar", zip(&[("a", b"")])),
        ("private/A.class", b"sesame".into()),
        ("libé/own.apk", zip(&[("a", b"")])),
    ] {
        fs::write(at(name), content).unwrap();
    }
    for (target, link) in [("../target.jar", "libé/t.jar"), ("../private/a.jar", "libé/link.jar"), ("private", "libs")]
    {
        symlink(target, at(link)).unwrap();
    }
    let call = |line: &str| vm::run(command(&format!("call -cp libé/* {line}"), &[]).current_dir(&folder));
    call("Target.resource note.txt").prints("noted");
    for path in [&token, "libé/notes", "libé/conf/tax.txt", "libé/own.apk", "private/a.jar", "private/A.class"] {
        call(&format!("-cp libé/near.jar Prying.read {path}")).fails(0, &[&format!("{path}; --allow-read")]);
    }

    fs::create_dir(at("links"))
        .and_then(|()| symlink(FOLDER.join("target/Target.class"), at("links/Target.class")))
        .unwrap();
    call("-cp links Target.count").prints("1");
}

#[test]
fn only_a_class_path_that_is_typed_opens_its_folders() {
    let (folder, token) = secret();
    let prying = FOLDER.join("prying").display().to_string();
    let class_path = format!(".:{prying}");
    let read = |options: &[&str]| {
        let mut command = command("call", options);
        vm::run(command.args(["Prying.read", &token]).current_dir(&folder).env("CLASSPATH", &class_path))
    };
    read(&[]).prints("failed");
    read(&["-cp", &class_path]).prints("sesame");
    read(&[&format!("-Djava.class.path={class_path}")]).prints("sesame");
}

#[test]
fn the_environment_has_only_what_env_gives() {
    let call = |line: &str| {
        let mut command = command(&format!("call -cp prying {line}"), &[]);
        vm::run(command.env("TOKEN", "sesame").env("LD_LIBRARY_PATH", "/sesame"))
    };
    call("Prying.environment").prints("{}");
    call("--env TOKEN --env=A=b=c --env UNSET Prying.environment").prints("{A=b=c, TOKEN=sesame}A=b=c;TOKEN=sesame;");
    call("Prying.remembers ses ame").prints("false");
    call("--env TOKEN Prying.remembers ses ame").prints("true");
    call("--allow-read / Prying.parents environ").prints("failed");
    call("--allow-read / Prying.read /proc/sys/../self/environ").prints("failed");
    let properties = call("java.lang.System.getProperties").stdout;
    assert!(properties.contains("java.library.path") && !properties.contains("sesame"), "{properties}");
    assert!(call("--allow-all Prying.environment").stdout.contains("TOKEN=sesame"));
    call("--env =a Prying.environment").fails(2, &["--env needs"]);
}

#[test]
fn inherited_descriptors_are_closed() {
    let (_folder, token) = secret();
    let call = |line: &str| {
        let script = format!("exec {} call -cp prying {line} 9<{token}", env!("CARGO_BIN_EXE_grimsey"));
        vm::run(vm::isolated(Command::new("sh")).args(["-c", &script]).current_dir(&*FOLDER))
    };
    call("--allow-all Prying.readDescriptor 9").prints("115");
    assert_ne!(call("Prying.readDescriptor 9").stdout, "115\n");
    call("Prying.parents fd/9").prints("failed");
}
