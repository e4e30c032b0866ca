//! The files that these tests run, made from `tests/warm`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::support::zip::{self, CompressionMethod};
use crate::support::{cache, files_of_type, in_repository, tools};

pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let sources = in_repository("tests/warm");
    cache::built("warm", &[&sources], include_str!("fixtures.rs"), |folder| {
        sites(&sources, folder);
        shop(&sources.join("cached"), folder);
        upcast(&sources.join("classes"), folder);
    })
});

/// `app.apk` and `app.jar` have `Sites`. So has `other.apk`, whose second DEX file is another build.
fn sites(sources: &Path, folder: &Path) {
    let at = |name: &str| folder.join(name);
    let files = ["first", "second"].map(|part| files_of_type(&sources.join(part), "java")).concat();
    tools::javac(&[], &files, &at("first"));
    tools::jar(&[], &[&at("first")], &at("app.jar"));
    fs::create_dir(at("second")).unwrap();
    for class in ["Far", "Far$Star", "Far$Ring", "Far$Cross"] {
        fs::rename(at(&format!("first/{class}.class")), at(&format!("second/{class}.class"))).unwrap();
    }
    let dex = |classes: &str, mode: &str| {
        tools::d8(&[mode, "--no-desugaring"], &at(classes), &at("dex"));
        fs::read(at("dex/classes.dex")).unwrap()
    };
    let first = dex("first", "--release");
    fs::write(at("first.dex"), &first).unwrap();
    zip(&at("app.apk"), &[("classes.dex", &first), ("classes2.dex", &dex("second", "--release"))]);
    zip(&at("other.apk"), &[("classes.dex", &first), ("classes2.dex", &dex("second", "--debug"))]);
}

/// `shop.jar` needs `stable.jar` and `library.jar`, of which `edited.jar` is another version of the same size.
fn shop(sources: &Path, folder: &Path) {
    let at = |name: &str| folder.join(name);
    let libraries = format!("{}:{}", at("library").display(), at("stable").display());
    for (name, class) in [("library", "Price"), ("edited", "Price"), ("stable", "Stable")] {
        tools::javac(&[], &files_of_type(&sources.join(name), "java"), &at(name));
        let file = format!("{class}.class");
        zip(&at(&format!("{name}.jar")), &[(&file, &fs::read(at(name).join(&file)).unwrap())]);
    }
    tools::javac(&["-cp", &libraries], &files_of_type(&sources.join("app"), "java"), &at("shop"));
    tools::jar(&[], &[&at("shop")], &at("shop.jar"));
}

/// `upcast.jar` and `upcast.dex` have `Upcast`, `Loaders` and `Locals`. `unrelated.jar` has another version of a class of the first.
fn upcast(sources: &Path, folder: &Path) {
    let at = |name: &str| folder.join(name);
    for (source, name) in [("app", "upcast"), ("unrelated", "unrelated")] {
        tools::javac(&[], &files_of_type(&sources.join(source), "java"), &at(name));
        tools::jar(&[], &[&at(name)], &at(&format!("{name}.jar")));
    }
    tools::d8(&["--debug", "--no-desugaring"], &at("upcast"), &at("upcast-dex"));
    fs::copy(at("upcast-dex/classes.dex"), at("upcast.dex")).unwrap();
}

fn zip(file: &Path, entries: &[(&str, &[u8])]) {
    fs::write(file, zip::zip(CompressionMethod::STORE, entries)).unwrap();
}
