//! Programs that share one compilation and one start of each VM. What HotSpot prints for them is kept with their code.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::generator;
use crate::support::{cache, files_of_type, tools, vm};

/// Batches start at multiples of this, so that any range of seeds finds them in the cache.
pub const SIZE: u64 = 50;
/// The name of each form, and its file.
pub const FORMS: [(&str, &str); 2] = [("class", "classes.jar"), ("dex", "classes.dex")];

pub struct Batch {
    pub seeds: Range<u64>,
    pub folder: PathBuf,
    expected: Vec<String>,
}

impl Batch {
    pub fn new(number: u64) -> Self {
        let seeds = number * SIZE..(number + 1) * SIZE;
        let mut sources = vec![("Prelude.java".to_owned(), include_str!("Prelude.java").to_owned())];
        sources.extend(seeds.clone().map(|seed| (format!("P{seed}.java"), generator::program(seed))));
        // The two allocate registers very differently.
        let d8_mode = if number % 4 == 3 { "--debug" } else { "--release" };
        let recipe = format!("{sources:?}{d8_mode}");
        let folder = cache::built(&format!("random/{}", seeds.start), &[], &recipe, |folder| {
            for (name, text) in &sources {
                fs::write(folder.join(name), text).unwrap();
            }
            compile(folder, d8_mode);
            fs::write(folder.join("expected.txt"), on_hotspot(folder, seeds.clone())).unwrap();
        });
        let expected = fs::read_to_string(folder.join("expected.txt")).unwrap().lines().map(String::from).collect();
        Self { seeds, folder, expected }
    }

    pub fn expected(&self, seed: u64) -> &str {
        &self.expected[(seed - self.seeds.start) as usize]
    }
}

fn compile(folder: &Path, d8_mode: &str) {
    let classes = tempfile::tempdir().unwrap();
    tools::javac(&["-XDstringConcat=inline"], &files_of_type(folder, "java"), classes.path());
    tools::d8(&[d8_mode], classes.path(), folder);
    tools::jar(&["--no-manifest", "--no-compress"], &[classes.path()], &folder.join("classes.jar"));
}

fn on_hotspot(folder: &Path, seeds: Range<u64>) -> String {
    let mut java = vm::hotspot();
    // C2 drops the stack traces of hot exceptions.
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(folder.join("classes.jar"));
    let outcome = vm::run(java.arg("Main").args(seeds.map(|seed| seed.to_string())));
    assert_eq!((outcome.exit_code(), outcome.stdout.lines().count() as u64), (Some(0), SIZE), "{outcome}");
    outcome.stdout
}
