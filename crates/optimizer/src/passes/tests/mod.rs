//! Each pass on the text of a graph, with the classes of [`crate::mock`] and no VM.
//!
//! A test gives a graph, and the graph that is to come of it once dead code is gone. Both are verified.
//! `UPDATE_EXPECT=1 cargo test -p grimsey-optimizer` writes what does come of it into the test.

mod arithmetic;
mod conditions;
mod dead_code;
mod escape;
mod hoist;
mod memory;
mod pipeline;
mod ranges;
mod segments;
mod unroll;

use expect_test::Expect;

use super::copy::{Rewrite, copy};
use super::{Pass, apply};
use crate::context::Context;
use crate::edit::Step;
use crate::ir::{Graph, Loops, print, verify};
use crate::mock::MockVm;

/// A plain copy, which shows what the editor does by itself.
struct Folding;

impl Rewrite for Folding {
    type Path = ();
}

impl Pass for Folding {
    fn name(&self) -> &'static str {
        "folding"
    }

    fn run(&self, context: &Context, graph: &mut Graph) -> Step<bool> {
        *graph = copy(context, graph, &Loops::of(graph), Folding)?;
        Ok(true)
    }
}

#[track_caller]
fn read(vm: &MockVm, text: &str) -> Graph {
    let graph = vm.parse(text).unwrap();
    verify(&graph).unwrap();
    graph
}

#[track_caller]
fn check_in(vm: &MockVm, pass: &dyn Pass, before: &str, after: Expect) {
    let mut graph = read(vm, before);
    assert!(matches!(apply(pass, &vm.context(), &mut graph), Ok(true)), "{} has not run", pass.name());
    after.assert_eq(&print(&graph));
}

#[track_caller]
fn check(pass: &dyn Pass, before: &str, after: Expect) {
    check_in(&MockVm::new(), pass, before, after);
}

#[track_caller]
fn check_declines(pass: &dyn Pass, text: &str) {
    let vm = MockVm::new();
    let mut graph = read(&vm, text);
    assert!(matches!(pass.run(&vm.context(), &mut graph), Ok(false)), "{} has made\n{}", pass.name(), print(&graph));
}
