//! Runs each program of `tests/programs` and `tests/smali` in each form and mode, against its recorded output.
//!
//! A test is named `Program::form::mode`. `Program::hotspot` checks the recording itself. See `tests/README.md`.

mod compile;
mod program;
mod recording;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;

use program::{Form, Program};
use support::vm;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for program in program::chosen().into_iter().map(Arc::new) {
        if program.forms.contains(&Form::Class) {
            let program = program.clone();
            trials.push(Trial::test(format!("{}::hotspot", program.name), move || on_hotspot(&program)));
        }
        for &form in &program.forms {
            for (mode, options) in modes(&program) {
                let (name, program) = (format!("{}::{}::{mode}", program.name, form.name()), program.clone());
                trials.push(Trial::test(name, move || {
                    let mut vm = if mode == "stress" { vm::poisoning(vm::command()) } else { vm::command() };
                    check(&program, &run(vm.args(options.split_whitespace()), &program, form))
                }));
            }
            let (name, program) = (format!("{}::{}::warm", program.name, form.name()), program.clone());
            trials.push(Trial::test(name, move || twice_with_a_cache(&program, form)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn modes(program: &Program) -> [(&'static str, String); 5] {
    [
        ("interpreter", "--tier interpreter".to_owned()),
        ("default", String::new()),
        ("eager", "--eager".to_owned()),
        ("deopt", "--eager --deopt-stress 37 --code-cache-size 1m".to_owned()),
        ("stress", format!("--eager --verify-heap --gc-stress {}", program.gc_stress)),
    ]
}

/// A cache that restores nothing gives the right output too, so the second run's counters are checked as well.
fn twice_with_a_cache(program: &Program, form: Form) -> Result<(), Failed> {
    // The VM makes the folder, since it would refuse one that the umask has left open to the group.
    let parent = tempfile::tempdir()?;
    let (cache, stats) = (parent.path().join("cache"), parent.path().join("stats.json"));
    check(program, &run(vm::command().arg("--cache").arg(&cache), program, form))?;
    let warm = run(vm::command().arg("--cache").arg(&cache).arg("--stats").arg(&stats), program, form);
    check(program, &warm)?;
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
    for counter in ["classes_restored", "methods_restored"] {
        if stats["cache"][counter].as_u64().unwrap_or(0) == 0 {
            return Err(format!("{warm}cache.{counter} is 0 in the second run: {}", stats["cache"]).into());
        }
    }
    Ok(())
}

fn on_hotspot(program: &Program) -> Result<(), Failed> {
    let mut java = vm::hotspot();
    let outcome = run(java.arg("-XX:-OmitStackTraceInFastThrow"), program, Form::Class);
    if env::var_os("GRIMSEY_TEST_RECORD").is_some() {
        recording::write(&program.expected_stdout, program.since, &outcome.stdout)?;
        if let Some(file) = &program.expected_stderr {
            recording::write(file, program.since, &outcome.stderr)?;
        }
    }
    check(program, &outcome)
}

fn run(vm: &mut Command, program: &Program, form: Form) -> vm::Outcome {
    let folder = tempfile::tempdir().unwrap();
    vm.current_dir(&folder).args(&program.options).arg("-cp").arg(compile::artifact(program, form));
    vm::run(vm.arg(&program.main_class).args(&program.args))
}

fn check(program: &Program, outcome: &vm::Outcome) -> Result<(), Failed> {
    let stdout = recording::read(&program.expected_stdout)?;
    let stderr = program.expected_stderr.as_deref().map(recording::read).transpose()?.unwrap_or_default();
    let mut faults = difference("stdout", &stdout, &outcome.stdout) + &difference("stderr", &stderr, &outcome.stderr);
    if outcome.exit_code() != Some(program.exit_code) {
        faults += &format!("expected exit code {}\n", program.exit_code);
    }
    if faults.is_empty() { Ok(()) } else { Err(format!("{outcome}{faults}").into()) }
}

/// The start of a unified diff, which is empty if the texts are equal.
fn difference(stream: &str, expected: &str, actual: &str) -> String {
    let diff = TextDiff::from_lines(expected, actual);
    let text = diff.unified_diff().context_radius(1).header(&format!("expected {stream}"), "actual").to_string();
    text.split_inclusive('\n').take(40).collect()
}
