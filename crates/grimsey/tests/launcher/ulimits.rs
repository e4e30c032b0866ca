//! Runs under the limits that shared machines set.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use crate::support::vm::{self, Outcome};
use crate::{command, fixtures};

/// The output goes through pipes, which `ulimit -f` does not count.
fn under(limit: &str, line: &str) -> Outcome {
    let (java, mut shell) = (command(line), vm::isolated(Command::new("bash")));
    let script = format!("set -o pipefail; {{ (ulimit {limit}; exec \"$@\") 2>&1 >&3 | cat >&2; }} 3>&1 | cat");
    shell.args(["-c", &script, "-"]).arg(java.get_program()).args(java.get_args());
    // The C library's own reservations grow with the number of cores.
    vm::run(shell.current_dir(&*fixtures::FOLDER).env("MALLOC_ARENA_MAX", "2"))
}

#[test]
fn the_reservations_fit() {
    for (limit, heap) in [("-v 8000000", ""), ("-v 2000000", ""), ("-v 3000000", "-Xmx256m"), ("-d 1500000", "-Xmx8g")]
    {
        let outcome = under(limit, &format!("{heap} -cp limits Limits threads"));
        assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(0), "100 threads\n"), "{limit}\n{outcome}");
    }
}

#[test]
fn what_cannot_fit_names_the_limit() {
    let outcome = under("-v 2000000", "-Xmx4g -cp limits Limits threads");
    assert_eq!(outcome.exit_code(), Some(1), "{outcome}");
    assert!(outcome.stderr.contains("ulimit -v is 2000000"), "{outcome}");
    let outcome = under("-d 600000", "-Xmx4g -cp limits Limits fill");
    assert!(
        outcome.stdout.starts_with("OutOfMemoryError") && outcome.stderr.contains("ulimit -d is 600000"),
        "{outcome}"
    );
}

#[test]
fn the_files_of_the_vm_do_not_end_a_program() {
    let cache = tempfile::tempdir().unwrap();
    for limit in ["-f 0", "-f 8", "-f 100"] {
        for class_path in ["probe:a", "multidex.apk"] {
            let line = format!("--cache {} -cp limits:{class_path} Limits origin Which", cache.path().display());
            let outcome = under(limit, &line);
            assert!(outcome.exit_code() == Some(0) && outcome.stdout.ends_with("a\n"), "{limit}\n{outcome}");
        }
    }
}

#[test]
fn loaded_classes_outlive_their_file() {
    for name in ["a.dex", "stored.apk", "a.jar"] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        fixtures::write(&file, fixtures::read(name));
        let mut java = command(&format!("-cp limits:{} Limits later Which", file.display()));
        let mut child = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut text).unwrap();
        fixtures::write(&file, "");
        child.stdin.take().unwrap().write_all(b"\n").unwrap();
        output.read_to_string(&mut text).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*text), (Some(0), "loaded\na\n"), "{name}");
    }
}
