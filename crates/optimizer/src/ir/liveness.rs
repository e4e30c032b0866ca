//! Where each reference is live.

use super::*;

/// The arguments of a node that its code reads.
pub fn read_arguments(node: &Node) -> &[Value] {
    if matches!(node.op, Op::Phi | Op::Declined | Op::ConstructorFence) || node.op.test() == Some(Test::Assumed) {
        &[]
    } else {
        &node.args
    }
}

/// For each block, the references that are live at its start, in order, but for constants and its own phis.
pub fn references_on_entry(graph: &Graph) -> Vec<Vec<Value>> {
    let is_tracked =
        |&value: &Value| graph[value].ty == Ty::Ref && !graph[value].op.is_constant() && graph[value].op != Op::Virtual;
    let mut used = Vec::new();
    for block in graph.block_ids() {
        for node in graph[block].nodes.iter().map(|&value| &graph[value]) {
            let in_state = node.state.into_iter().flat_map(|state| graph[state].values());
            let passed = (node.op == Op::Jump).then(|| graph.jump_arguments(block)).into_iter().flatten();
            let values = read_arguments(node).iter().copied().chain(in_state).chain(passed).filter(is_tracked);
            used.extend(values.filter(|&value| graph[value].block != block).map(|value| (value, block)));
        }
    }
    // One value at a time, so that a list has the value last if it has it at all.
    used.sort_unstable();
    used.dedup();
    let (mut on_entry, mut work) = (vec![Vec::new(); graph.blocks.len()], Vec::new());
    for (value, block) in used {
        work.push(block);
        while let Some(block) = work.pop() {
            if graph[value].block != block && on_entry[block.index()].last() != Some(&value) {
                on_entry[block.index()].push(value);
                work.extend(&graph[block].predecessors);
            }
        }
    }
    on_entry
}
