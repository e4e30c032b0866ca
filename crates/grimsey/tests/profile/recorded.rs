//! Replays runs of the real profman. Each folder in `golden/` has the arguments, the input files, and in `expected/`
//! the exit code, the output and the files that changed. Those named `a11-` are of Android 11.

use std::path::Path;

use grimsey_profile::Profile;

use crate::sandbox::{Sandbox, files_in};

/// profman lists a line's inline caches in hash order.
fn with_sorted_groups(text: &str) -> Vec<Vec<&str>> {
    let mut lines: Vec<Vec<_>> =
        text.split('\n').map(|line| if line.contains("+]") { line.split(']').collect() } else { vec![line] }).collect();
    for parts in &mut lines {
        parts[1..].sort_unstable();
    }
    lines
}

fn replay(case: &Path) {
    let name = case.file_name().unwrap().to_str().unwrap();
    let sandbox = Sandbox::with_files_of(case);
    let args = sandbox.text("args");
    let ran = sandbox.run(&format!("profman {} {args}", if name.starts_with("a11-") { "--android=11" } else { "" }));

    let mut expected = files_in(case);
    expected.extend(files_in(&case.join("expected")));
    let [exit, stdout] = ["exit", "stdout"].map(|name| String::from_utf8(expected.remove(name).unwrap()).unwrap());
    assert_eq!(ran.code.to_string(), exit.trim(), "{name}: {}", ran.err);
    assert_eq!(with_sorted_groups(&ran.out), with_sorted_groups(&stdout), "{name}");
    let actual = files_in(&sandbox.path(""));
    assert!(actual.keys().eq(expected.keys()), "{name}: {:?}", actual.keys());
    for (file, bytes) in actual.iter().filter(|&(file, bytes)| *bytes != expected[file]) {
        let [ours, theirs] = [bytes, &expected[file]].map(|bytes| Profile::from_bytes(bytes).unwrap());
        // profman takes rules in hash order too.
        if args.contains("--create-profile-from") {
            assert_eq!(ours.sorted(), theirs.sorted(), "{name}: {file}");
        } else {
            assert_eq!(ours, theirs, "{name}: {file}");
        }
    }
}

#[test]
fn every_recorded_run_is_reproduced() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/profile/golden").read_dir().unwrap();
    assert_eq!(cases.map(|case| replay(&case.unwrap().path())).count(), 45);
}
