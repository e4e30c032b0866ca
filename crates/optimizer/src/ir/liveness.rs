//! Where each reference is live, so that the collector can be told of it, and which slot of the frame it can have.

use std::ops::RangeInclusive;

use super::*;

/// Whether a value is a reference that the frame must keep. The pool keeps the constant ones.
pub fn is_tracked(graph: &Graph, value: Value) -> bool {
    graph[value].ty == Ty::Ref && !matches!(graph[value].op, Op::Const(_) | Op::Object(_) | Op::Virtual)
}

/// The arguments of a node that its code reads.
pub fn read_arguments(node: &Node) -> &[Value] {
    if matches!(node.op, Op::Phi | Op::Declined | Op::ConstructorFence) || node.op.test() == Some(Test::Assumed) {
        &[]
    } else {
        &node.args
    }
}

/// Whether a node reads or writes the object that is its first argument.
fn dereferences(op: Op) -> bool {
    let reads_class = op.test().is_some_and(|test| !matches!(test, Test::Equal | Test::Assumed));
    reads_class
        || matches!(op, Op::Vector(op, _) if op.element().is_some())
        || matches!(op, Op::RawStore(..))
        || matches!(
            op,
            Op::Load(_, _) | Op::Store { .. } | Op::Length | Op::ClassOf | Op::Lock | Op::Unlock | Op::Unsafe { .. }
        )
}

pub struct Liveness {
    /// For each block, sorted. Its phis are not among the first; what it gives to phis is among the second.
    pub on_entry: Vec<Vec<Value>>,
    pub on_exit: Vec<Vec<Value>>,
    pub is_dereferenced: Vec<bool>,
    /// For each value, the positions in the order of blocks between which it may be live.
    spans: Vec<RangeInclusive<u32>>,
    slots: Vec<Option<u16>>,
    /// For each slot, the values that have it.
    occupants: Vec<Vec<Value>>,
}

/// The references that a node needs, those of its state too.
pub fn uses<'g>(graph: &'g Graph, node: &'g Node) -> impl Iterator<Item = Value> + 'g {
    let in_state = node.state.into_iter().flat_map(|state| graph[state].values());
    read_arguments(node).iter().copied().chain(in_state).filter(|&value| is_tracked(graph, value))
}

impl Liveness {
    pub fn of(graph: &Graph) -> Liveness {
        let (values, blocks) = (graph.nodes.len(), graph.blocks.len());
        let mut liveness = Liveness {
            on_entry: vec![Vec::new(); blocks],
            on_exit: vec![Vec::new(); blocks],
            is_dereferenced: vec![false; values],
            spans: vec![0..=0; values],
            slots: vec![None; values],
            occupants: Vec::new(),
        };
        // Each use, as its value, its block, and whether it is at the block's end.
        let (mut used, mut extents, mut position) = (Vec::new(), Vec::new(), 0);
        for block in graph.block_ids() {
            extents.push(position..=position + graph[block].nodes.len() as u32);
            for &value in &graph[block].nodes {
                let node = &graph[value];
                liveness.spans[value.index()] =
                    if node.op == Op::Phi { *extents[block.index()].start() } else { position }..=position;
                for reference in uses(graph, node) {
                    liveness.extend(reference, &(position..=position));
                    if graph[reference].block != block {
                        used.push((reference, block, false));
                    }
                }
                if dereferences(node.op) {
                    liveness.is_dereferenced[node.args[0].index()] = true;
                }
                if node.op == Op::Jump {
                    used.extend(
                        graph
                            .jump_arguments(block)
                            .filter(|&value| is_tracked(graph, value))
                            .map(|value| (value, block, true)),
                    );
                }
                position += 1;
            }
            position += 1;
        }
        // One value at a time, so that each list is sorted, and has the value last if it has it at all.
        used.sort_unstable();
        used.dedup();
        let mut work = Vec::new();
        for (value, block, is_at_end) in used {
            work.push((block, is_at_end));
            while let Some((block, is_at_end)) = work.pop() {
                let (list, extent) = if is_at_end {
                    (&mut liveness.on_exit, extents[block.index()].end())
                } else {
                    (&mut liveness.on_entry, extents[block.index()].start())
                };
                if list[block.index()].last() == Some(&value) {
                    continue;
                }
                list[block.index()].push(value);
                liveness.extend(value, &(*extent..=*extent));
                if !is_at_end {
                    work.extend(graph[block].predecessors.iter().map(|&before| (before, true)));
                } else if graph[value].block != block {
                    work.push((block, false));
                }
            }
        }
        liveness
    }

    fn extend(&mut self, value: Value, more: &RangeInclusive<u32>) {
        let span = &mut self.spans[value.index()];
        *span = *span.start().min(more.start())..=*span.end().max(more.end());
    }

    pub fn slot(&mut self, value: Value) -> u16 {
        let (spans, occupants) = (&self.spans, &mut self.occupants);
        *self.slots[value.index()].get_or_insert_with(|| {
            let own = &spans[value.index()];
            let is_apart =
                |other: &Value| spans[other.index()].end() < own.start() || own.end() < spans[other.index()].start();
            let slot = occupants.iter().position(|others| others.iter().rev().all(is_apart)).unwrap_or(occupants.len());
            occupants.resize(occupants.len().max(slot + 1), Vec::new());
            occupants[slot].push(value);
            slot as u16
        })
    }

    pub fn slot_count(&self) -> usize {
        self.occupants.len()
    }
}
