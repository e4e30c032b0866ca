//! Strays on the class path, and JARs that no ordinary tool writes. HotSpot gives each expected output.

use crate::support::vm;
use crate::support::zip::{self, CompressionMethod};
use crate::{assert_like_hotspot, command, fixtures};

const MANIFEST: (&str, &[u8]) = ("META-INF/MANIFEST.MF", b"Main-Class: Probe\n");

const END_RECORD_LEN: usize = 22;

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    zip::zip(CompressionMethod::STORE, entries)
}

fn with_comment(archive: &[u8], comment: &[u8]) -> Vec<u8> {
    [&archive[..archive.len() - 2], &(comment.len() as u16).to_le_bytes(), comment].concat()
}

/// With the end record and locator of zip64, although nothing is large.
fn with_zip64_end(archive: &[u8]) -> Vec<u8> {
    let (body, end) = archive.split_at(archive.len() - END_RECORD_LEN);
    let widened = |field: &[u8]| [field, &[0; 8][field.len()..]].concat();
    let [count, size, offset] = [&end[10..12], &end[12..16], &end[16..20]].map(widened);
    let record = [&b"PK\x06\x06"[..], &44_u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8], &count, &count, &size, &offset];
    let locator = [&b"PK\x06\x07"[..], &[0; 4], &(body.len() as u64).to_le_bytes(), &1_u32.to_le_bytes()];
    [body, &record.concat(), &locator.concat(), end].concat()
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
    let with = |entry| zip(&[&usual[..], &[entry]].concat());
    let plain = zip(&usual);
    let jars = [
        [b"#!/bin/sh\nexec java -jar $0\n", &plain[..]].concat(),
        [&plain[..], b"trailing bytes"].concat(),
        with_comment(&plain, &[&b"see PK\x05\x06"[..], &[0; 40]].concat()),
        with_zip64_end(&plain),
        zip(&[MANIFEST, ("Probe.class/", &probe), ("Which.class", &a)]),
        replaced(plain.clone(), b"PK\x01\x02", |header| header[16] ^= 1),
        zip(&[MANIFEST, usual[1], ("Which.class", &b), usual[2]]),
        with(("classes.dex", b"no DEX file")),
        with(("classes.dex", &dex)),
        zip(&[(MANIFEST.0, b"Main-Class: Probe\r\n\x1A"), usual[1], usual[2]]),
        zip(&[("meta-inf/manifest.mf", b"main-class:  Probe \r\rName: x\r"), usual[1], usual[2]]),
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
