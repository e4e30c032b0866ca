//! The passes between building and lowering. All but pruning copy the graph, with changes.

mod boxes;
mod copy;
mod counted;
mod escape;
mod hoist;
mod dead_code;
mod select;
mod unroll;
mod vectorize;

use copy::{Copier, Purpose};
use vectorize::Plan;

use crate::context::Context;
use crate::edit::Step;
use crate::ir::{Graph, Loops, Op};

/// Each round can take apart the objects that only those of the round before referred to.
const ESCAPE_ROUNDS: usize = 3;

/// `show` gets the graph after each pass that has run, with the pass's name.
pub fn run<'c>(context: &'c Context<'c>, mut graph: Graph, show: impl Fn(&str, &Graph)) -> Step<Graph> {
    dead_code::prune(&mut graph);
    show("building", &graph);
    let copy = |old: &Graph, loops: &Loops, purpose: Purpose, name: &str| -> Step<Graph> {
        let mut new = Copier::new(context, old, loops, purpose).run()?;
        dead_code::prune(&mut new);
        show(name, &new);
        Ok(new)
    };
    for _ in 0..ESCAPE_ROUNDS {
        let Some(local) = escape::local_objects(&graph) else { break };
        graph = copy(&graph, &Loops::of(&graph), Purpose::TakeApart(local), "escape analysis")?;
    }
    let mut loops = Loops::of(&graph);
    if !loops.all.is_empty() || graph.placed().any(|(_, node)| matches!(node.op, Op::Box(_))) {
        graph = copy(&graph, &loops, Purpose::Hoist, "hoisting")?;
        loops = Loops::of(&graph);
    }
    let can_unroll =
        loops.all.iter().any(|each| unroll::factor(&graph, each).is_some() || Plan::of(&graph, each).is_some());
    if can_unroll || graph.block_ids().any(|block| select::is_choice(&graph, block)) {
        graph = copy(&graph, &loops, Purpose::Straighten, "unrolling")?;
    }
    Ok(graph)
}
