//! Other builds of the JDK, made by changing a copy of the installed one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::{tools, vm};
use crate::{assert_output, command, fixtures};

/// It has no `release` file and no `bin`, and its `libjava.so` imports a function that no VM has.
fn make_foreign_jdk(home: &Path) {
    let real = tools::JDK.home();
    let mut library = fs::read(real.join("lib/libjava.so")).unwrap();
    let at = library.windows(18).position(|name| name == b"JVM_CallStackWalk\0").unwrap();
    library[at..at + 17].copy_from_slice(b"JVM_VendorFeature");
    fixtures::write(&home.join("lib/libjava.so"), library);
    for name in real.join("lib").read_dir().unwrap().map(|entry| entry.unwrap().file_name()) {
        if name != "libjava.so" {
            symlink(real.join("lib").join(&name), home.join("lib").join(name)).unwrap();
        }
    }
}

#[test]
fn a_jdk_needs_no_release_file_and_may_import_other_functions() {
    let parent = tempfile::tempdir().unwrap();
    let [home, stand_in] = ["jdk", "stand-in"].map(|name| parent.path().canonicalize().unwrap().join(name));
    make_foreign_jdk(&home);
    let outcome = vm::run(command("--java-home").arg(&home).args(["-cp", "limits", "Limits", "again"]));
    // Its children run on the same JDK.
    assert!(outcome.stdout.starts_with(&format!("{} kept\n", home.display()).repeat(2)), "{}{outcome}", outcome.stdout);

    let mut make = Command::new(env!("CARGO_BIN_EXE_grimsey"));
    tools::output_of(make.arg("jdk-home").arg(&stand_in).arg("--java-home").arg(&home));
    let mut java = vm::isolated(Command::new(stand_in.join("bin/java")));
    java.current_dir(&*fixtures::FOLDER).args(["-cp", "probe", "Probe", "properties", "sun.boot.library.path"]);
    assert_output(&mut java, &format!("{}/lib\n", home.display()));
}

#[test]
fn the_options_of_an_image_come_first() {
    if !tools::JDK.home().join("jmods").exists() {
        return eprintln!("skipped: this JDK has no jmods to link");
    }
    let parent = tempfile::tempdir().unwrap();
    let home = parent.path().join("image");
    let mut jlink = Command::new(tools::JDK.home().join("bin/jlink"));
    jlink.args(["-J-XX:TieredStopAtLevel=1", "--add-modules=java.base", "--disable-plugin=generate-jli-classes"]);
    tools::output_of(jlink.args(["--add-options=-Da=image -Db=image -XX:+OfAnotherVendor", "--output"]).arg(&home));
    let mut run = command("-Db=line --java-home");
    assert_output(run.arg(&home).args(["-cp", "probe", "Probe", "properties", "a", "b"]), "image\nline\n");
}
