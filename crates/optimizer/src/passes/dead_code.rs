//! Removing phis that have only one value, and nodes that nothing needs.

use grimsey_compiler::Writes;

use super::Pass;
use crate::context::Context;
use crate::edit::Step;
use crate::ir::*;

/// A longer array is made even if nothing uses it, in case that is meant to fail.
const MAX_UNUSED_LENGTH: i64 = 1024;

/// It edits the graph in place, since it runs so often.
pub struct DeadCodeElimination;

impl Pass for DeadCodeElimination {
    fn name(&self) -> &'static str {
        "dead code elimination"
    }

    fn run(&self, _: &Context, graph: &mut Graph) -> Step<bool> {
        forward_phis(graph);
        remove_unused(graph);
        Ok(true)
    }
}

pub fn remove_unused(graph: &mut Graph) {
    let mut is_live = vec![false; graph.nodes.len()];
    let mut work: Vec<Value> =
        graph.placed().filter(|(_, node)| is_needed(graph, node)).map(|(value, _)| value).collect();
    let mut is_state_seen = vec![false; graph.states.len()];
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut is_live[value.index()], true) {
            work.extend(&graph[value].args);
            if let Some(state) = graph[value].state
                && !std::mem::replace(&mut is_state_seen[state.0 as usize], true)
            {
                work.extend(graph[state].values());
            }
        }
    }
    // A constructor's fence does not keep its object.
    for (value, node) in graph.placed().filter(|(_, node)| node.op == Op::ConstructorFence) {
        is_live[value.index()] = is_live[node.args[0].index()] || graph[node.args[0]].op.is_constant();
    }
    for block in &mut graph.blocks {
        block.nodes.retain(|value| is_live[value.index()]);
    }
}

/// Whether a node stays even if its value is not used.
fn is_needed(graph: &Graph, node: &Node) -> bool {
    match node.op {
        Op::Phi
        | Op::Parameter(_)
        | Op::Box(_)
        | Op::Wrap(_)
        | Op::Declined
        | Op::ConstructorFence
        | Op::Routine(_, Writes::Nothing) => false,
        op if op.is_plain_load() => false,
        Op::New(_) => node.args.first().is_some_and(|&length| graph[length].facts.high > MAX_UNUSED_LENGTH),
        Op::LoopEntry => graph[node.block].successors.first().is_some_and(|&next| graph.is_header(next)),
        op => !op.is_pure(),
    }
}

fn forward_phis(graph: &mut Graph) {
    let mut phis: Vec<Value> = graph.block_ids().flat_map(|block| graph.phis(block)).collect();
    let mut forward: Vec<Value> = (0..graph.nodes.len() as u32).map(Value).collect();
    let resolve = |forward: &[Value], mut value: Value| {
        while forward[value.index()] != value {
            value = forward[value.index()];
        }
        value
    };
    let (total, mut earlier) = (phis.len(), usize::MAX);
    while phis.len() < std::mem::replace(&mut earlier, phis.len()) {
        phis.retain(|&phi| {
            let mut others =
                graph[phi].args.iter().map(|&input| resolve(&forward, input)).filter(|&input| input != phi);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            if let Some(only) = only {
                forward[phi.index()] = only;
                graph[only].is_narrowed |= graph[phi].is_narrowed;
            }
            only.is_none()
        });
    }
    if phis.len() < total {
        let inputs = graph.nodes.iter_mut().flat_map(|node| node.args.iter_mut());
        for value in inputs.chain(graph.states.iter_mut().flat_map(State::values_mut)) {
            *value = resolve(&forward, *value);
        }
    }
}
