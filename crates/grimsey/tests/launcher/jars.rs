//! Classes from the JARs of the class path, which grimsey reads itself where it can. HotSpot gives each expected output.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::support::zip::{CompressionMethod, zip};
use crate::support::{cache, in_repository, tools, vm};
use crate::{assert_output, fixtures};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = in_repository("tests/launcher/Origins.java");
    cache::built("origins", &[&program], include_str!("jars.rs"), |folder| {
        let sources = ["p", "q"].map(|package| {
            let file = folder.join(format!("{package}.java"));
            fixtures::write(&file, format!("package {package}; class A {{}} class B {{}} class C {{}}"));
            file
        });
        tools::javac(&[], &[&program, &sources[0], &sources[1]], folder);
    })
});

struct Jars(TempDir);

impl Jars {
    fn new() -> Jars {
        let jars = Jars(tempfile::tempdir().unwrap());
        jars.add("main.jar", "Origins", &[]);
        jars
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// An archive of the `classes` and of `texts`.
    fn add(&self, name: &str, classes: &str, texts: &[(&str, &str)]) -> &Jars {
        let method = if name.starts_with("stored") { CompressionMethod::STORE } else { CompressionMethod::DEFLATE };
        let texts = texts.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
        let files = classes.split_whitespace().map(|class| format!("{class}.class"));
        let entries: Vec<_> =
            texts.chain(files.map(|file| (file.clone(), fs::read(CLASSES.join(file)).unwrap()))).collect();
        fs::write(self.at(name), zip(method, &entries)).unwrap();
        self
    }

    fn in_folder(&self, mut command: Command, line: &str) -> Command {
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    fn jdk_tool(&self, tool: &str, line: &str) -> String {
        tools::output_of(
            &mut self.in_folder(vm::isolated(Command::new(tools::JDK.home().join("bin").join(tool))), line),
        )
    }

    /// `part` shows that the case is the one that was meant.
    #[track_caller]
    fn agree(&self, line: &str, part: &str) {
        let expected = self.jdk_tool("java", line);
        assert!(expected.contains(part), "{expected}");
        assert_output(&mut self.in_folder(vm::command(), line), &expected);
    }
}

#[test]
fn the_jdk_opens_no_jar_for_plain_classes_or_absent_ones() {
    let jars = Jars::new();
    jars.add("p.jar", "p/A", &[(MANIFEST, "Manifest-Version: 1.0\r\n")]).add("stored.jar", "p/B", &[]);
    let line = "-cp .:p.jar:stored.jar:main.jar Origins p.A p.B p.C";
    jars.agree(line, "ClassNotFoundException: p.C");
    let loaded = vm::run(&mut jars.in_folder(vm::command(), &format!("-verbose:class {line}"))).stdout;
    assert!(loaded.contains("p.B") && !loaded.contains("java.util.zip"), "{loaded}");
}

#[test]
fn a_package_has_the_attributes_of_its_first_jar() {
    let manifest = "specification-title: all\nImplementation-Version: 1.\n 2\n\nName: q/\nImplementation-Vendor: own\n";
    let jars = Jars::new();
    jars.add("described.jar", "p/A q/A", &[(MANIFEST, manifest)]).add("bare.jar", "p/B q/B", &[]);
    jars.agree("-cp main.jar:described.jar:bare.jar Origins q.A q.B p.A", "all 1.2 own");
    jars.agree("-cp main.jar:described.jar:bare.jar Origins p.B p.A", "null null null");
}

#[test]
fn a_sealed_package_comes_from_one_jar() {
    let jars = Jars::new();
    jars.add("sealed.jar", "p/A p/C q/A", &[(MANIFEST, "Sealed: true\n\nName: q/\nSealed: false\n")]);
    jars.add("bare.jar", "p/B q/B", &[]);
    jars.agree("-cp main.jar:sealed.jar:bare.jar Origins p.A p.B p.B p.C q.A q.B", "package p is sealed");
    jars.agree("-cp main.jar:sealed.jar:bare.jar Origins p.B p.A p.C", "can't seal package p");
}

#[test]
fn signed_and_unsigned_classes_share_no_package() {
    let jars = Jars::new();
    jars.add("signed.jar", "p/A q/A", &[]).add("bare.jar", "p/B q/B", &[]);
    let keys = "-keystore keys -storepass for-a-test";
    jars.jdk_tool("keytool", &format!("-genkeypair {keys} -keyalg EC -alias own -dname CN=test"));
    jars.jdk_tool("jarsigner", &format!("{keys} signed.jar own"));
    jars.agree("-cp main.jar:signed.jar:bare.jar Origins p.A p.B q.B q.A", "signer information does not match");
}

#[test]
fn what_comes_earlier_on_the_path_wins() {
    let jars = Jars::new();
    jars.add("referring.jar", "p/A", &[(MANIFEST, "Class-Path: referred.jar\n")]);
    let index = "JarIndex-Version: 1.0\n\nindexed.jar\np\n\nreferred.jar\np\n\n";
    jars.add("indexed.jar", "p/A", &[("META-INF/INDEX.LIST", index)]);
    jars.add("referred.jar", "p/A p/B", &[]).add("last.jar", "p/A p/B p/C", &[]);
    fixtures::write(&jars.at("folder/p/B.class"), fs::read(CLASSES.join("p/B.class")).unwrap());
    for (first, part) in [
        ("referring.jar", "referred.jar"),
        ("indexed.jar", if tools::JDK.release() == 17 { "referred.jar" } else { "last.jar" }),
        ("folder", "folder/"),
        ("absent/../folder", "folder/"),
    ] {
        jars.agree(&format!("-cp main.jar:{first}:last.jar Origins p.A p.B p.C"), part);
    }
}

#[test]
fn a_jar_that_is_added_to_the_loader_is_searched() {
    let opens = "--add-opens java.base/jdk.internal.loader=ALL-UNNAMED";
    Jars::new().add("p.jar", "p/A", &[]).agree(&format!("{opens} -cp main.jar Origins p.A +p.jar p.A"), "p.jar");
}

#[test]
fn faulty_names_classes_and_manifests_fail_as_on_hotspot() {
    let jars = Jars::new();
    jars.add("p.jar", "p/A", &[]).agree("-cp main.jar:p.jar Origins p.A p/A p.\u{e9} .p.A", "IllegalName: p/A");
    fixtures::write(&jars.at("misnamed/p/B.class"), fs::read(CLASSES.join("p/A.class")).unwrap());
    tools::jar(&[], &[&jars.at("misnamed")], &jars.at("misnamed.jar"));
    let wrong_name = vm::run(&mut jars.in_folder(vm::command(), "-cp main.jar:misnamed.jar Origins p.B")).stdout;
    assert_eq!(wrong_name, "java.lang.NoClassDefFoundError: p/B (wrong name: p/A)\n");
    let long_line = format!("A: {}\n", "x".repeat(600));
    for manifest in ["no colon\n", "Sealed: true\n\nno name\n", "A:b\n", "\u{feff}A: b\n", "A: b\n\nC: d\n", &long_line]
    {
        jars.add("faulty.jar", "p/A", &[(MANIFEST, manifest)]);
        jars.agree("-cp main.jar:faulty.jar Origins p.A", "ClassNotFoundException");
    }
}

#[test]
fn a_jar_may_follow_a_script() {
    let jars = Jars::new();
    jars.add("p.jar", "p/A", &[]);
    fs::write(jars.at("p.jar"), [b"#!/bin/sh\nexit\n".to_vec(), fs::read(jars.at("p.jar")).unwrap()].concat()).unwrap();
    jars.agree("-cp main.jar:p.jar Origins p.A", "p.jar");
}

#[test]
fn a_deleted_jar_still_serves_and_an_emptied_one_is_no_crash() {
    for (action, last_line) in [('!', "p.B file:"), ('-', "java.lang.ClassNotFoundException: p.B")] {
        let jars = Jars::new();
        let line = format!("-cp main.jar:p.jar Origins p.A {action}p.jar p.B");
        let expected = jars.add("p.jar", "p/A p/B", &[]).jdk_tool("java", &line);
        assert!(expected.contains(last_line), "{expected}");
        assert_output(&mut jars.add("p.jar", "p/A p/B", &[]).in_folder(vm::command(), &line), &expected);
    }
}

#[test]
fn a_jar_that_is_replaced_or_relinked_meanwhile_stays_the_old_one() {
    let jars = Jars::new();
    let replaced = || _ = jars.add("p.jar", "p/A", &[("old.txt", "")]).add("p.jar.next", "p/A p/B", &[("new.txt", "")]);
    let relinked = || {
        jars.add("1.jar", "p/A", &[("old.txt", "")]).add("2.jar", "p/A p/B", &[("new.txt", "")]);
        fs::remove_file(jars.at("p.jar")).unwrap();
        symlink("1.jar", jars.at("p.jar")).unwrap();
        symlink("2.jar", jars.at("p.jar.next")).unwrap();
    };
    for (prepare, steps) in [(&replaced as &dyn Fn(), "p.A >p.jar"), (&relinked, ">p.jar p.A")] {
        let line = format!("-cp main.jar:p.jar Origins {steps} ?old.txt ?new.txt p.B");
        prepare();
        let expected = jars.jdk_tool("java", &line);
        assert!(expected.ends_with("old.txt\nnull\njava.lang.ClassNotFoundException: p.B\n"), "{expected}");
        prepare();
        assert_output(&mut jars.in_folder(vm::command(), &line), &expected);
    }
}

#[test]
fn a_jar_that_the_jdk_refuses_is_passed_over() {
    let jars = Jars::new();
    jars.add("p.jar", "p/A", &[]).add("latin.jar", "p/A", &[("caf#", "")]);
    let mut bytes = fs::read(jars.at("latin.jar")).unwrap();
    let name = bytes.windows(4).rposition(|window| window == b"caf#").unwrap();
    bytes[name + 3] = 0xE9;
    fs::write(jars.at("latin.jar"), bytes).unwrap();
    jars.agree("-cp main.jar:latin.jar:p.jar Origins p.A", "/p.jar");
}

#[test]
fn jars_may_take_most_of_the_hard_limit_of_open_files() {
    let jars = Jars::new();
    let names: Vec<_> = (0..100).map(|number| format!("{number}.jar")).collect();
    for name in &names {
        jars.add(name, "p/A", &[]);
    }
    let (inner, mut shell) = (vm::command(), vm::isolated(Command::new("sh")));
    shell
        .args(["-c", "ulimit -Sn 64 && ulimit -Hn 160 && exec \"$@\"", "sh"])
        .arg(inner.get_program())
        .args(inner.get_args());
    let line = format!("-cp {}:main.jar Origins p.A ?Origins.class", names.join(":"));
    assert_output(&mut jars.in_folder(shell, &line), &jars.jdk_tool("java", &line));
}
