//! Strays on the class path, and JARs that no ordinary tool writes. HotSpot gives each expected output.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::support::vm;
use crate::{assert_like_hotspot, command, fixtures};

const MANIFEST: (&str, &[u8]) = ("META-INF/MANIFEST.MF", b"Main-Class: Probe\n");

fn zip(entries: &[(&str, &[u8])], change: impl FnOnce(&mut ZipWriter<Cursor<Vec<u8>>>)) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(content).unwrap();
    }
    change(&mut zip);
    zip.finish().unwrap().into_inner()
}

fn replaced(mut bytes: Vec<u8>, old: &[u8], change: impl Fn(&mut [u8])) -> Vec<u8> {
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(old) {
            change(&mut bytes[at..]);
        }
    }
    bytes
}

#[test]
fn an_odd_jar_runs() {
    let [probe, a, b, dex] = ["probe/Probe.class", "a/Which.class", "b/Which.class", "b.dex"].map(fixtures::read);
    let usual = [MANIFEST, ("Probe.class", &probe), ("Which.class", &a)];
    let with = |entry| zip(&[&usual[..], &[entry]].concat(), |_| ());
    let plain = zip(&usual, |_| ());
    let jars = [
        [b"#!/bin/sh\nexec java -jar $0\n", &plain[..]].concat(),
        [&plain[..], b"trailing bytes"].concat(),
        zip(&usual, |zip| zip.set_raw_comment([&b"see PK\x05\x06"[..], &[0; 40]].concat().into())),
        zip(&usual, |zip| zip.set_zip64_comment(Some(""))),
        zip(&[MANIFEST, ("Probe.class/", &probe), ("Which.class", &a)], |_| ()),
        replaced(plain.clone(), b"PK\x01\x02", |header| header[16] ^= 1),
        replaced(zip(&[MANIFEST, usual[1], ("Twice.class", &b), usual[2]], |_| ()), b"Twice", |name| {
            name[..5].copy_from_slice(b"Which")
        }),
        with(("classes.dex", b"no DEX file")),
        with(("classes.dex", &dex)),
        zip(&[(MANIFEST.0, b"Main-Class: Probe\r\n\x1A"), usual[1], usual[2]], |_| ()),
        zip(&[("meta-inf/manifest.mf", b"main-class:  Probe \r\rName: x\r"), usual[1], usual[2]], |_| ()),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (number, jar) in jars.iter().enumerate() {
        fixtures::write(&folder.path().join(format!("{number}.jar")), jar);
        assert_eq!(assert_like_hotspot(folder.path(), &format!("-cp {number}.jar Probe which")), "a\n", "{number}");
        crate::assert_output(command(&format!("-jar -Xmx64m {number}.jar which")).current_dir(&folder), "a\n");
    }
}

#[test]
fn strays_are_passed_over_and_named_if_the_main_class_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let whole = fixtures::read("probe.jar");
    let strays = [("empty.jar", &b""[..]), ("cut.jar", &whole[..99]), ("log.properties", b"a=b"), ("lib/x.apk", b"?")];
    for (name, content) in strays.into_iter().chain([("probe.jar", &whole[..])]) {
        fixtures::write(&folder.path().join(name), content);
    }
    let path = "gone.jar:empty.jar:cut.jar:log.properties:lib/*:/dev/null";
    let line = format!("-cp {path}:probe.jar/ Probe arguments");
    crate::assert_output(command(&line).current_dir(&folder), &assert_like_hotspot(folder.path(), &line));
    let outcome = vm::run(command(&format!("-cp {path} Probe")).current_dir(&folder));
    for name in strays.map(|stray| stray.0).into_iter().chain(["gone.jar"]) {
        assert!(outcome.stderr.contains(&format!("passed over {name}: ")), "{outcome}");
    }
}

#[test]
fn a_missing_apk_gets_a_warning() {
    let outcome = vm::run(&mut command("-cp probe:gone.apk Probe arguments"));
    assert_eq!(
        (&*outcome.stdout, &*outcome.stderr),
        ("[arguments]\n", "grimsey: warning: passed over gone.apk: no such file\n")
    );
}

#[test]
fn the_class_path_may_be_a_property() {
    let run = |line| assert_like_hotspot(&fixtures::FOLDER, line);
    assert_eq!(run("-cp probe:a -Djava.class.path=probe.jar:b.jar Probe which"), "b\n");
    assert_eq!(run("-Djava.class.path=probe:b -cp probe:a Probe which"), "a\n");
    assert_eq!(run("-Djava.class.path=b -jar bin/app.jar properties java.class.path"), "bin/app.jar\n");
}
