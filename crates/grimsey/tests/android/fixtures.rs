//! The files that these tests run, made from `tests/android` and `examples/shop`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::zip::{self, CompressionMethod};
use crate::support::{cache, files_of_type, in_repository, tools};

/// Debian's JUnit 4 and 5.
pub static JUNIT: LazyLock<String> = LazyLock::new(|| {
    let names = "junit4 junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-engine \
        junit-platform-launcher opentest4j apiguardian-api";
    names.split(' ').map(|name| format!("/usr/share/java/{name}.jar")).collect::<Vec<_>>().join(":")
});

pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let [sources, shop, vault, sets] =
        ["tests/android", "examples/shop", "examples/vault", "crates/support/classes"].map(in_repository);
    let supplied = sets.join("android");
    cache::built("android", &[&sources, &shop, &vault, &sets], include_str!("fixtures.rs"), |folder| {
        let at = |name: &str| folder.join(name);
        let compile = |name: &str, files: &[PathBuf], libraries: &Path| {
            tools::javac(&["-cp", libraries.to_str().unwrap()], files, &at(name));
        };
        let dex = |name: &str| {
            tools::d8(&[], &at(name), &at("dex"));
            fs::rename(at("dex/classes.dex"), at(&format!("{name}.dex"))).unwrap();
        };
        compile("target", &[sources.join("Target.java")], folder);
        compile("hidden", &[sources.join("Hidden.java")], folder);
        compile("prying", &[sources.join("Prying.java")], folder);
        compile("supplied", &[sources.join("Supplied.java")], &supplied);
        compile("framework", &files_of_type(&sources.join("own"), "java"), folder);
        fs::create_dir(at("own")).unwrap();
        fs::rename(at("framework/android"), at("own/android")).unwrap();
        compile("shop", &files_of_type(&shop.join("src"), "java"), folder);
        compile("outsider", &[sources.join("outsider/Outsider.java")], &at("shop"));
        compile("overrider", &[sources.join("outsider/Overrider.java")], &at("shop"));
        compile("device", &[sources.join("OnDevice.java")], &supplied);
        compile("starting", &[sources.join("starting/App.java")], &supplied);
        compile("tags", &[sources.join("annotated/Tagged.java")], folder);
        fs::create_dir(at("tagged")).unwrap();
        fs::rename(at("tags/Tagged.class"), at("tagged/Tagged.class")).unwrap();
        compile("things", &[sources.join("Things.java")], &sets.join("dalvik"));
        compile("stubs", &[sources.join("stubs/Base64.java")], folder);
        let libraries = format!("{}:{}:{}", *JUNIT, supplied.display(), sets.join("testing").display());
        compile("junit", &files_of_type(&sources.join("junit"), "java"), libraries.as_ref());
        fs::copy(vault.join("vault.apk"), at("vault.apk")).unwrap();
        fs::copy(vault.join("mapping.txt"), at("vault.txt")).unwrap();
        for name in ["target", "framework", "outsider", "device", "things", "junit", "hidden", "starting"] {
            dex(name);
        }
        for name in &["shop.apk", "mapping.txt"] {
            fs::copy(shop.join(name), at(name)).unwrap();
        }
        for (source, output) in [
            ("Placeholder.smali", "placeholder.dex"),
            ("Bare.smali", "bare.dex"),
            ("Crash.smali", "crash.dex"),
            ("Widget.smali", "widget.dex"),
        ] {
            tools::output_of(Command::new("smali").args(["assemble", "-o"]).arg(at(output)).arg(sources.join(source)));
        }
        bundles(folder);
    })
});

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    zip::zip(CompressionMethod::DEFLATE, entries)
}

/// Each has `Target` and `note.txt` in its first part, and `Framework` in another.
fn bundles(folder: &Path) {
    let read = |name: &str| fs::read(folder.join(name)).unwrap();
    let write = |name: &str, bytes: &[u8]| File::create(folder.join(name)).unwrap().write_all(bytes).unwrap();
    let (target, framework, note) = (read("target.dex"), read("framework.dex"), &b"noted"[..]);
    let (base, feature) = (zip(&[("classes.dex", &target), ("note.txt", note)]), zip(&[("classes.dex", &framework)]));
    let arm = zip(&[("lib/arm64-v8a/libfast.so", b""), ("lib/armeabi-v7a/libfast.so", b"")]);
    write("base.apk", &base);
    write("feature.apk", &feature);
    write("config.arm.apk", &arm);
    write(
        "app.apks",
        &zip(&[("splits/a-master.apk", &feature), ("splits/base-master.apk", &base), ("splits/base-arm.apk", &arm)]),
    );
    write(
        "my #1 app.aab",
        &zip(&[("a/dex/classes.dex", &framework), ("base/dex/classes.dex", &target), ("base/root/note.txt", note)]),
    );
    let classes = zip(&[("Target.class", &read("target/Target.class")), ("note.txt", note)]);
    write(
        "lib.aar",
        &zip(&[
            ("classes.jar", &classes),
            ("libs/more.jar", &zip(&[("Framework.class", &read("framework/Framework.class"))])),
        ]),
    );
    write("damaged.aar", &zip(&[("classes.jar", &classes[..100])]));
}
