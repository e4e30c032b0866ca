//! Runs hand-made bytecode, right and wrong, from the tables in `tests/verification`.

mod cases;
mod limits;
mod matrix;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use cases::{Case, Format};
use support::vm;

fn run(mut command: Command, format: Format, options: &[&str], names: &[&str]) -> String {
    let outcome = vm::run(command.args(options).arg("-cp").arg(format.class_path()).arg("Driver").args(names));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}{}", outcome.stdout);
    outcome.stdout
}

fn check(command: Command, format: Format, options: &[&str], expected: impl Fn(&Case) -> &str) {
    let cases = format.cases();
    let output = run(command, format, options, &cases.iter().map(|case| &*case.name).collect::<Vec<_>>());
    assert_eq!(output.lines().count(), cases.len(), "{output}");
    let wrong = cases.iter().zip(output.lines()).filter(|(case, line)| !line.starts_with(expected(case)));
    let wrong: Vec<_> =
        wrong.map(|(case, line)| format!("{}: expected {}, got {line}", case.name, expected(case))).collect();
    assert!(wrong.is_empty(), "{options:?}\n{}", wrong.join("\n"));
}

#[test]
fn each_case_has_its_outcome() {
    for format in [Format::Class, Format::Dex] {
        for options in [&["--tier", "interpreter"][..], &["--eager"], &["-Dinitialize=true"]] {
            check(vm::command(), format, options, |case| &case.outcome);
        }
    }
}

#[test]
fn hotspot_agrees_on_class_files() {
    let java = vm::hotspot();
    check(java, Format::Class, &[], |case| case.outcome.split(':').next().unwrap());
}

#[test]
fn a_path_that_does_not_run_loads_no_class() {
    for format in [Format::Class, Format::Dex] {
        let output = run(vm::command(), format, &["-verbose:class"], &["PathNotTakenLoadsNothing"]);
        assert!(output.contains("PathNotTakenLoadsNothing source") && !output.contains("Base$Unused"), "{output}");
    }
}

/// `GRIMSEY_TEST_MUTATIONS` gives the number for each format.
#[test]
fn a_damaged_class_gives_a_result_or_an_exception() {
    // A mutant may never end, so a VM runs only so many.
    const BATCH: usize = 1000;
    let total = std::env::var("GRIMSEY_TEST_MUTATIONS").map_or(2 * BATCH, |count| count.parse().unwrap());
    for format in [Format::Class, Format::Dex] {
        for first in (0..total).step_by(BATCH) {
            let mut command = vm::command();
            command.args(["--android", "--eager", "-Xmx64m", "-cp", &format.class_path(), "Mutations"]);
            let outcome = vm::run(command.arg(format.specimen()).args([first, BATCH].map(|number| number.to_string())));
            let end: Vec<_> = outcome.stderr.lines().skip_while(|line| line.parse::<usize>().is_ok()).collect();
            let seed = outcome.stderr.lines().rfind(|line| line.parse::<usize>().is_ok());
            assert_eq!(outcome.exit_code(), Some(0), "seed {seed:?} of {command:?}\n{}", end.join("\n"));
            let has = |name| outcome.stdout.lines().any(|line| line.starts_with(name));
            assert!(has("result") && has("VerifyError") && has("ClassFormatError"), "{}", outcome.stdout);
        }
    }
}
