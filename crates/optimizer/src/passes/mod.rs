//! The passes between building and lowering.
//!
//! A pass that changes much does not edit its graph. It copies it through the editor ([`copy`]), and does some things
//! differently on the way. So folding happens again after each pass, and no pass has to keep uses, dominators or facts
//! up to date. A copy takes time, so optimisations that do not feed each other share one: hoisting includes [`ranges`] and
//! [`boxes`], and unrolling includes [`vectorize`] and [`select`].

mod boxes;
mod copy;
mod counted;
mod dead_code;
mod escape;
mod hoist;
mod ranges;
mod select;
#[cfg(test)]
mod tests;
mod unroll;
mod vectorize;

use dead_code::DeadCodeElimination;
pub use dead_code::remove_unused;
use escape::EscapeAnalysis;
use hoist::Hoisting;
use unroll::Unrolling;

use crate::context::Context;
use crate::edit::Step;
use crate::ir::{Graph, Listing, verify};

/// In order. Dead code is removed after building, and after each of these.
const PIPELINE: &[&dyn Pass] = &[&EscapeAnalysis, &Hoisting, &Unrolling];

trait Pass {
    /// For `--print-ir`, and for the verifier's complaints.
    fn name(&self) -> &'static str;

    /// Returns false if it has seen that there is nothing to do.
    fn run(&self, context: &Context, graph: &mut Graph) -> Step<bool>;

    /// How often it may run in a row, while it finds work.
    fn rounds(&self) -> usize {
        1
    }
}

/// `show` gets the graph after building and after each pass that has run, with the pass's name.
pub fn run(context: &Context, mut graph: Graph, show: impl Fn(&str, &Graph)) -> Step<Graph> {
    clean_up_after("building", context, &mut graph)?;
    show("building", &graph);
    for pass in PIPELINE {
        for _ in 0..pass.rounds() {
            if !apply(*pass, context, &mut graph)? {
                break;
            }
            show(pass.name(), &graph);
        }
    }
    Ok(graph)
}

fn apply(pass: &dyn Pass, context: &Context, graph: &mut Graph) -> Step<bool> {
    let has_run = pass.run(context, graph)?;
    if has_run {
        clean_up_after(pass.name(), context, graph)?;
    }
    Ok(has_run)
}

fn clean_up_after(pass: &str, context: &Context, graph: &mut Graph) -> Step {
    verify_after(pass, context, graph);
    DeadCodeElimination.run(context, graph)?;
    verify_after(DeadCodeElimination.name(), context, graph);
    Ok(())
}

fn verify_after(pass: &str, context: &Context, graph: &Graph) {
    if cfg!(any(test, debug_assertions))
        && let Err(fault) = verify(graph)
    {
        let method = context.root.symbol_name();
        panic!("{pass} has broken the graph of {method}: {fault}\n{}", Listing::without_loops(graph));
    }
}
