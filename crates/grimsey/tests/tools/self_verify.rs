//! `--self-verify` on a VM whose optimiser has a fault that these tests plant.

use std::process::Command;

use grimsey_bytecode::Target;
use grimsey_runtime::compiler::{Compilers, Environment, MethodRef, Optimized, Optimizer};

use crate::fixtures::{assert_has, built, succeeding};
use crate::support::vm;

const CHILD: &str = "GRIMSEY_TEST_PLANTED";
/// As in `Planted.java`.
const CONSTANT: u32 = 0x123_4567;

/// Adds one to the constant.
#[derive(Default)]
struct Faulty(grimsey_optimizer::Optimizer);

impl Optimizer for Faulty {
    fn optimize(
        &self,
        method: MethodRef,
        entry: Option<Target>,
        vm: &dyn Environment,
    ) -> Result<Optimized, &'static str> {
        let mut optimized = self.0.optimize(method, entry, vm)?;
        let found = optimized.code.windows(4).position(|bytes| bytes == CONSTANT.to_le_bytes());
        if let Some(at) = found {
            optimized.code[at] += 1;
        }
        Ok(optimized)
    }
}

/// The calling test runs again in a new process, which becomes the VM.
fn expect_report(case: &str, parts: &[&str]) {
    if std::env::var_os(CHILD).is_some() {
        let options = ["--self-verify", "--eager", "--no-optimize", "Planted.main", "-cp"].map(Into::into);
        let args = [&options[..], &[built().join("classes").into(), "Planted".into(), case.into()]].concat();
        let compilers =
            Compilers { baseline: Box::new(grimsey_baseline::Baseline), optimizer: Box::new(Faulty::default()) };
        grimsey::run::run_with(args, compilers);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = vm::isolated(Command::new(std::env::current_exe().unwrap()));
    let outcome = vm::run(child.args(["--exact", &test, "--nocapture"]).env(CHILD, "1"));
    assert_eq!(outcome.exit_code(), Some(70), "{outcome}");
    assert_has(&outcome.stderr, &[&format!("in the optimised code of Planted.{case}(")]);
    assert_has(&outcome.stderr, parts);
}

#[test]
fn a_wrong_result_is_named() {
    expect_report(
        "result",
        &["Planted.result(I)I pc 4, line 10, the result", "interpreted: 19088743", "compiled:    19088744"],
    );
}

#[test]
fn a_wrong_store_is_named_in_the_inlined_method() {
    expect_report("field", &["Planted.credit(LPlanted$Account;I)V pc 2, line 14, the field Planted$Account.balance"]);
}

#[test]
fn a_wrong_value_in_a_new_object_is_named() {
    expect_report("fresh", &["line 23, element 2 of an instance of [I of length 3", "compiled:    19088744"]);
}

#[test]
fn a_missing_exception_is_named() {
    expect_report(
        "exception",
        &["line 28", "interpreted: an instance of java.lang.IllegalStateException", "compiled:    a return"],
    );
}

#[test]
fn right_code_passes_and_is_counted() {
    for class_path in ["classes", "classes.dex"] {
        let mut command = vm::command();
        let said = succeeding(
            command.args(["--self-verify", "--eager", "-cp"]).arg(built().join(class_path)).args(["Busy", "0"]),
        );
        let count = said.stderr.strip_prefix("grimsey: ").and_then(|rest| rest.split_once(" calls agree"));
        assert!(count.is_some_and(|count| count.0.parse::<u64>().unwrap() > 100), "{said}");
    }
}

#[test]
fn what_a_rehearsal_allocates_takes_no_room_from_the_real_run() {
    succeeding(
        vm::command().args(["--self-verify", "--eager", "-Xmx64m", "-cp"]).arg(built().join("classes")).arg("Hungry"),
    );
}

#[test]
fn a_class_stays_loaded_while_its_method_is_rehearsed() {
    let mut command = vm::command();
    command.args(["--self-verify", "--eager", "--gc-stress", "3", "-cp"]).arg(built().join("classes"));
    assert_eq!(succeeding(command.arg("Fleeting")).stdout, "160\n");
}
