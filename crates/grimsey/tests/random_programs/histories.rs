//! Whatever runs, edits and kills have gone before, a run with the cache must print what it does without.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;

use crate::generator;
use crate::support::{cache, files_of_type, tools, vm};

const PROGRAMS: u64 = 4;
const HISTORIES: u64 = 2;
const STEPS: usize = 12;
/// What the second edition of the prelude has: another layout, another callee and another constant.
const EDITS: [(&str, &str); 3] = [
    ("    boolean z; byte b;", "    long added; boolean z; byte b;"),
    ("final int plain() { return i; }", "final int plain() { return i + 1; }"),
    ("new java.util.Random(1)", "new java.util.Random(Long.getLong(\"wide\", 2))"),
];
const OPTIONS: [&str; 4] = ["-Dsteps=true", "-Dwide=3", "--cpu portable", "--gc-stress 20000"];

/// The class files of two editions, which have the same names.
fn editions() -> [PathBuf; 2] {
    [0, 1].map(|edition| {
        let edit = |text: String, (from, to): &(&str, &str)| {
            assert!(text.contains(from), "{from}");
            text.replace(from, to)
        };
        let prelude =
            EDITS[..edition as usize * EDITS.len()].iter().fold(include_str!("Prelude.java").to_owned(), edit);
        let mut sources = vec![("Prelude.java".to_owned(), prelude)];
        for number in 0..PROGRAMS {
            let seed = 9000 + edition * PROGRAMS + number;
            sources.push((
                format!("P{number}.java"),
                generator::program(seed).replace(&format!("P{seed}"), &format!("P{number}")),
            ));
        }
        let folder = cache::built(&format!("random/edition{edition}"), &[], &format!("{sources:?}"), |folder| {
            for (name, text) in &sources {
                fs::write(folder.join(name), text).unwrap();
            }
            tools::javac(&[], &files_of_type(folder, "java"), &folder.join("classes"));
        });
        folder.join("classes")
    })
}

fn copy_classes(from: &Path, to: &Path, prefix: &str) {
    fs::create_dir_all(to).unwrap();
    for file in files_of_type(from, "class") {
        let name = file.file_name().unwrap();
        if name.to_str().unwrap().starts_with(prefix) {
            fs::copy(&file, to.join(name)).unwrap();
        }
    }
}

fn command(cache: &Path, words: &[String]) -> Command {
    let mut command = vm::command();
    command.arg("--cache").arg(cache).args(words);
    command
}

fn check_history(seed: u64, editions: &[PathBuf; 2]) {
    let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let [mut classes, cache, stats] = ["classes", "cache", "stats.json"].map(|name| folder.path().join(name));
    copy_classes(&editions[0], &classes, "");
    let (mut history, mut restored) = (String::new(), 0);
    for step in 0..STEPS {
        let part = ["Cell", "Wide", "P0", "P1", "P2", "P3"][random.usize(..6)];
        match random.usize(..6) {
            0..3 => {
                copy_classes(&editions[random.usize(..2)], &classes, part);
                history += &format!("edit {part}\n");
            }
            3 => {
                let moved = folder.path().join(format!("classes{step}"));
                fs::rename(std::mem::replace(&mut classes, moved.clone()), moved).unwrap();
            }
            _ => {}
        }
        let mut words = Vec::new();
        for option in OPTIONS {
            if random.usize(..5) == 0 {
                words.extend(option.split_whitespace().map(String::from));
            }
        }
        words.extend(["-cp", classes.to_str().unwrap(), "Main"].map(String::from));
        words.extend((0..random.usize(1..4)).map(|_| random.u64(..PROGRAMS).to_string()));
        let expected = vm::run(&mut command("off".as_ref(), &words));
        words.splice(..0, ["--eager", "--stats", stats.to_str().unwrap()].map(String::from));
        history += &format!("{words:?}\n");

        if random.usize(..4) == 0 {
            let mut child = command(&cache, &words).stdout(Stdio::piped()).spawn().unwrap();
            // It saves right after its last line.
            std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut vec![0; expected.stdout.len()]).unwrap();
            std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
            child.kill().unwrap();
            child.wait().unwrap();
            history += "killed\n";
        }
        let outcome = vm::run(&mut command(&cache, &words));
        assert_eq!(
            (outcome.exit_code(), &outcome.stdout),
            (Some(0), &expected.stdout),
            "history {seed}:\n{history}{outcome}"
        );
        let stats: serde_json::Value = serde_json::from_slice(&fs::read(&stats).unwrap()).unwrap();
        restored += stats["cache"]["optimized_restored"].as_u64().unwrap();
    }
    assert!(restored > 0, "history {seed}:\n{history}");
}

#[test]
fn no_history_changes_what_a_run_prints() {
    let (editions, count) =
        (editions(), std::env::var("GRIMSEY_TEST_HISTORIES").map_or(HISTORIES, |it| it.parse().unwrap()));
    for seed in 0..count {
        check_history(seed, &editions);
    }
}
