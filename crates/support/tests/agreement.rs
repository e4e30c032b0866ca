//! The checked-in class files are what `javac` makes of the sources.

#[path = "../listing.rs"]
mod listing;

use std::fs;
use std::path::Path;
use std::process::Command;

use grimsey_classpath::Jdk;
use listing::files_under;

/// What the test runner is compiled against.
const JUNIT: [&str; 5] =
    ["junit4", "junit-platform-launcher", "junit-platform-engine", "junit-platform-commons", "opentest4j"];

fn compile(jdk: &Jdk, sets: &Path, classes: &Path) {
    for set in sets.read_dir().unwrap().map(Result::unwrap) {
        let mut javac = Command::new(jdk.home().join("bin/javac"));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-Xlint:all,-serial,-path,-classfile",
            "-Werror",
        ]);
        javac.args(["-implicit:none", "-sourcepath", "../android:../archives"]);
        javac
            .args(["-cp", &JUNIT.map(|name| format!("/usr/share/java/{name}.jar")).join(":"), "-d"])
            .arg(classes.join(set.file_name()));
        assert!(javac.args(files_under(&set.path())).current_dir(set.path()).status().unwrap().success());
    }
}

#[test]
fn class_files_agree_with_their_sources() {
    // Each release's javac writes other bytes.
    let Some(jdk) = Jdk::installed().find(|jdk| jdk.release() == 17 && jdk.home().join("bin/javac").exists()) else {
        assert!(std::env::var_os("GRIMSEY_TEST_RECORD").is_none(), "the class files are made with JDK 17's javac");
        return eprintln!("skipped: JDK 17's javac is not installed");
    };
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (checked_in, fresh) = (home.join("classes"), tempfile::tempdir().unwrap());
    compile(&jdk, &home.join("java"), fresh.path());
    if std::env::var_os("GRIMSEY_TEST_RECORD").is_some() {
        for file in &files_under(&checked_in) {
            fs::remove_file(checked_in.join(file)).unwrap();
        }
        for file in files_under(fresh.path()) {
            fs::create_dir_all(checked_in.join(&file).parent().unwrap()).unwrap();
            fs::copy(fresh.path().join(&file), checked_in.join(&file)).unwrap();
        }
    }
    let mut stale = [files_under(&checked_in), files_under(fresh.path())].concat();
    stale.retain(|file| fs::read(checked_in.join(file)).ok() != fs::read(fresh.path().join(file)).ok());
    assert!(stale.is_empty(), "run GRIMSEY_TEST_RECORD=1 cargo test -p grimsey-support, to renew {stale:?}");
}
