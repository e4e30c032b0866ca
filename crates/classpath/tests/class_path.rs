#[path = "../../dex/tests/support/zip.rs"]
mod zip;

use std::fs;
use std::path::Path;

use grimsey_classpath::{ClassPath, Manifest};
use zip::CompressionMethod;

/// A DEX file with no classes, followed by `padding` bytes that do not compress.
fn dex(padding: usize) -> Vec<u8> {
    let mut bytes = b"dex\n035\0".to_vec();
    bytes.resize(32, 0);
    bytes.extend([0x74 + padding as u32, 0x70, 0x1234_5678, 0, 0, 0x70].map(u32::to_le_bytes).as_flattened());
    bytes.resize(0x74, 0);
    let noise = std::iter::successors(Some(1_u32), |x| Some(x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    bytes.extend(noise.map(|x| (x >> 24) as u8).take(padding));
    bytes
}

fn zip(method: CompressionMethod, entries: &[(&str, &[u8])]) -> Vec<u8> {
    zip::zip(method, entries)
}

fn open_one(name: &str, content: &[u8]) -> Result<ClassPath, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    let class_path = ClassPath::open(folder.path().join(name).as_os_str());
    match class_path.passed_over() {
        [] => Ok(class_path),
        [entry, ..] => Err(entry.error.to_string()),
    }
}

#[test]
fn multidex_is_in_numeric_order_and_ends_at_a_gap() {
    let files = [dex(400_000), dex(4), dex(300_000)];
    let entries = [
        ("classes3.dex", &files[2][..]),
        ("classes5.dex", b"after the gap"),
        ("classes04.dex", b"not a multidex name"),
        ("assets/classes4.dex", b"an asset"),
        ("classes.dex", &files[0]),
        ("classes2.dex", &files[1]),
    ];
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        let class_path = open_one("app.jar", &zip(method, &entries)).unwrap();
        let [element] = class_path.elements() else { panic!("{class_path:?}") };
        assert!(element.is_archive_or_folder);
        assert!(element.dex.iter().map(|image| image.bytes).eq(&files));
        assert!(element.dex[1].location.ends_with("app.jar!classes2.dex"));
    }
}

#[test]
fn wildcards_empty_elements_and_missing_folders_are_as_in_java() {
    let folder = tempfile::tempdir().unwrap();
    let jar = zip(CompressionMethod::STORE, &[("A.class", b"")]);
    for (name, content) in [("a.JAR", &jar), ("b.dex", &dex(0)), ("notes.txt", &jar)] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let root = folder.path().display();
    let class_path = ClassPath::open(format!(":{root}/absent:{root}/none/*:{root}/*").as_ref());
    let mut found: Vec<_> =
        class_path.elements().iter().map(|it| (it.path.clone(), it.dex.len(), it.is_archive_or_folder)).collect();
    let listed = format!("{}:{}", found[1].0.display(), found[2].0.display());
    assert_eq!(class_path.to_property(), *format!(":{root}/absent:{root}/none/*:{listed}"));
    found[1..].sort();
    let inside = |name| folder.path().join(name);
    assert_eq!(found, [(".".into(), 0, true), (inside("a.JAR"), 0, true), (inside("b.dex"), 1, false)]);
}

#[test]
fn a_bad_file_is_one_line_with_its_name_and_the_cause() {
    let apk = |content: &[u8]| zip(CompressionMethod::DEFLATE, &[("classes.dex", content)]);
    let whole = apk(&dex(1000));
    let mut flipped = whole.clone();
    flipped[600] ^= 1;
    let cases: [(&str, &[u8], &str); 9] = [
        ("empty.jar", b"", "empty"),
        ("text.apk", b"hello\n", "not a DEX file or a zip"),
        ("text.dex", &[b'x'; 200], "not a DEX file"),
        ("cut.dex", &dex(1000)[..500], "truncated"),
        ("cut.apk", &whole[..500], "truncated"),
        ("inner.apk", &apk(&dex(1000)[..500]), "!classes.dex"),
        ("flipped.apk", &flipped, "!classes.dex"),
        ("app.aab", &whole, "not an app bundle"),
        ("Main.class", b"\xCA\xFE\xBA\xBE", "name the folder"),
    ];
    for (name, content, cause) in cases {
        let message = open_one(name, content).unwrap_err();
        let after_name = message.split_once(name).expect(&message).1;
        assert!(after_name.contains(cause) && !message.contains('\n'), "{message}");
    }
    assert_eq!(ClassPath::open("absent.apk".as_ref()).passed_over()[0].error.to_string(), "absent.apk: no such file");
}

#[test]
fn no_damage_to_an_archive_is_a_panic_or_a_different_dex() {
    let file = dex(40);
    let whole = zip(CompressionMethod::DEFLATE, &[("classes.dex", &file)]);
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xFF;
        if let Ok(class_path) = open_one("app.apk", &damaged) {
            assert!(class_path.elements()[0].dex.iter().all(|image| image.bytes == file), "byte {at}");
        }
    }
}

#[test]
fn a_manifest_is_read_from_its_jar() {
    let jar = tempfile::NamedTempFile::new().unwrap();
    let read = |entries| {
        fs::write(&jar, zip(CompressionMethod::DEFLATE, entries)).unwrap();
        Manifest::read(jar.path()).unwrap().unwrap()
    };
    assert_eq!(read(&[("META-INF/MANIFEST.MF", b"Main-Class: a.B\r\n\r\n")]).main_class(), Some("a.B"));
    assert_eq!(read(&[("META-INF/MANIFEST.MF", b"")]).main_class(), None);
    assert_eq!(read(&[("other", b"")]).main_class(), None);
    assert_eq!(Manifest::read(Path::new("absent.jar")).unwrap_err().to_string(), "absent.jar: no such file");
}
