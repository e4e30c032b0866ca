//! The files that the launcher tests run.
//!
//! `probe` is the program. `a`, `b` and `c` are libraries that each have a class `Which`, a resource `which.txt`
//! and a service provider, all of which give the library's name. Each comes as a folder, `.jar`, `.apk` and `.dex`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{cache, in_repository, tools};

const SERVICES: &str = "META-INF/services/java.util.function.Supplier";
pub fn old_releases() -> &'static [&'static str] {
    if tools::PORTABLE.jdk.release() == 17 { &["7", "8", "11"] } else { &["8", "11"] }
}

pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let sources = in_repository("tests/launcher");
    cache::built("launcher", &[&sources], include_str!("fixtures.rs"), |folder| Builder { folder }.all(&sources))
});

/// A fixture's bytes.
pub fn read(name: &str) -> Vec<u8> {
    fs::read(FOLDER.join(name)).unwrap()
}

/// Writes a file and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

struct Builder<'a> {
    folder: &'a Path,
}

impl Builder<'_> {
    fn all(&self, sources: &Path) {
        for name in ["a", "b", "c"] {
            self.library(name);
        }
        let library = self.at("a");
        let compile_probe = |release, folder: &str| {
            let options = ["-source", release, "-target", release, "-cp", library.to_str().unwrap()];
            tools::javac(&options, &[sources.join("Probe.java")], &self.at(folder));
        };
        for &release in old_releases() {
            compile_probe(release, &format!("probe{release}"));
        }
        compile_probe("17", "probe");
        tools::javac(&["-XDignore.symbol.file"], &[sources.join("Trouble.java")], &self.at("trouble"));
        fs::create_dir(self.at("probe-resources")).unwrap();
        self.package("probe");
        self.executables();
        self.multidex();
        self.multi_release();
        for (from, to) in [("a.jar", "lib/a.jar"), ("probe.jar", "lib/probe.JAR"), ("b.jar", "lib/deeper/b.jar")] {
            self.copy(from, to);
        }
        self.copy("b.apk", "dexlib/b.apk");
        self.copy("probe.dex", "dexlib/probe.dex");
        self.java_1_1(sources);
        tools::javac(&[], &[sources.join("DexLoaders.java")], &self.at("dex-loaders"));
        self.module();
        tools::javac(&["-XDignore.symbol.file"], &[sources.join("Limits.java")], &self.at("limits"));
        self.patch();
    }

    fn library(&self, name: &str) {
        let which = format!("public class Which {{ public static String name() {{ return \"{name}\"; }} }}");
        let provider = format!(
            "package {name}; public class Provider implements java.util.function.Supplier<String> {{
                 public String get() {{ return \"{name}\"; }} }}"
        );
        let sources = [("Which", which), ("Provider", provider)].map(|(class, text)| {
            let file = self.at(&format!("{name}-sources/{class}.java"));
            write(&file, text);
            file
        });
        tools::javac(&[], &sources, &self.at(name));
        let resources = [("which.txt", format!("{name}\n")), (SERVICES, format!("# a comment\r\n{name}.Provider\r\n"))];
        for (file, text) in &resources {
            write(&self.at(&format!("{name}/{file}")), text);
            write(&self.at(&format!("{name}-resources/{file}")), text);
        }
        self.package(name);
    }

    fn package(&self, name: &str) {
        let dex = format!("{name}-dex");
        tools::d8(&["--force-passthrough-assertions"], &self.at(name), &self.at(&dex));
        self.copy(&format!("{dex}/classes.dex"), &format!("{name}.dex"));
        self.archive(&format!("{name}.jar"), &[], &[name]);
        self.archive(&format!("{name}.apk"), &["--no-manifest"], &[&dex, &format!("{name}-resources")]);
    }

    fn module(&self) {
        let main = "package app; public class Main { public static void main(String[] args) {
            System.out.println(Main.class.getModule() + \" \" + args.length); } }";
        let sources = [("module-info.java", "module my.app {}"), ("app/Main.java", main)].map(|(name, text)| {
            let file = self.at(&format!("module-sources/{name}"));
            write(&file, text);
            file
        });
        tools::javac(&[], &sources, &self.at("module"));
        self.archive("module.jar", &["--main-class", "app.Main"], &["module"]);
    }

    fn patch(&self) {
        let source = self.at("patch-sources/java/util/Observer.java");
        write(&source, "package java.util; public interface Observer { static String name() { return \"patched\"; } }");
        let option = format!("--patch-module=java.base={}", self.at("patch-sources").display());
        tools::javac(&[&option], &[source], &self.at("patch"));
        self.archive("patch.jar", &[], &["patch"]);
    }

    fn executables(&self) {
        let manifest = "Main-Class: Probe\nClass-Path: absent.jar ../lib/a.jar ../b/\nAdd-Opens: java.base/java.lang\n";
        self.with_manifest("bin/app.jar", manifest, &["probe"]);
        self.with_manifest("bin/dexed.jar", manifest, &["probe-dex"]);
        self.copy("b.dex", "bin/my libs/b.dex");
        let manifest = "Main-Class: Probe\nClass-Path: mixed.jar my%20libs/b.dex\n";
        self.with_manifest("bin/mixed.jar", manifest, &["probe"]);
    }

    fn multidex(&self) {
        for (from, to) in [("probe.dex", "classes.dex"), ("a.dex", "classes2.dex"), ("b.dex", "classes3.dex")] {
            self.copy(from, &format!("multidex/{to}"));
        }
        write(&self.at("multidex/which.txt"), "multidex\n");
        write(&self.at("multidex").join(SERVICES), "b.Provider\na.Provider\n");
        self.archive("multidex.apk", &["--no-manifest"], &["multidex"]);
        self.archive("stored.apk", &["--no-manifest", "--no-compress"], &["multidex"]);
    }

    fn multi_release(&self) {
        for (library, under) in [("a", ""), ("b", "META-INF/versions/11/"), ("c", "META-INF/versions/21/")] {
            self.copy(&format!("{library}/Which.class"), &format!("versions/{under}Which.class"));
        }
        self.with_manifest("multi-release.jar", "Multi-Release: true\n", &["versions"]);
        self.archive("undeclared-versions.jar", &[], &["versions"]);
    }

    fn java_1_1(&self, sources: &Path) {
        tools::output_of(Command::new("jasmin").arg("-d").arg(self.at("java1.1")).arg(sources.join("Subroutines.j")));
        let file = self.at("java1.1/Subroutines.class");
        let mut bytes = fs::read(&file).unwrap();
        bytes[4..8].copy_from_slice(&[0, 3, 0, 45]);
        write(&file, bytes);
    }

    fn with_manifest(&self, name: &str, manifest: &str, folders: &[&str]) {
        let file = self.at(&format!("{name}.mf"));
        write(&file, manifest);
        self.archive(name, &["--manifest", file.to_str().unwrap()], folders);
    }

    fn archive(&self, name: &str, options: &[&str], folders: &[&str]) {
        let folders: Vec<_> = folders.iter().map(|folder| self.at(folder)).collect();
        tools::jar(options, &folders.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &self.at(name));
    }

    fn copy(&self, from: &str, to: &str) {
        write(&self.at(to), fs::read(self.at(from)).unwrap());
    }

    fn at(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}
