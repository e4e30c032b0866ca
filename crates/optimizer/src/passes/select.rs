//! Turning a branch that is hard to predict, and only chooses between cheap integers, into selects.

use super::copy::Copier;
use super::unroll::Unroller;
use crate::edit::{Condition, Editor, Step};
use crate::ir::*;

/// A branch that goes one way more surely than this is predicted well enough.
const MIN_SHARE: f32 = 0.15;
const MAX_SIDE_NODES: usize = 3;
const MAX_SELECTS: usize = 3;

pub fn is_choice(graph: &Graph, block: BlockId) -> bool {
    let test = graph[graph.terminator(block)].op;
    let (Op::Branch(Test::Equal | Test::Less | Test::AtMost | Test::Below), &[yes, no]) =
        (test, &graph[block].successors[..])
    else {
        return false;
    };
    let is_cheap = |value: &Value| match graph[*value].op {
        Op::Binary(Binary::Div | Binary::Rem | Binary::MultiplyHigh) => false,
        Op::Unary(_) | Op::Binary(_) => graph[*value].ty.is_integer(),
        op => op == Op::Jump,
    };
    let total = graph[yes].frequency + graph[no].frequency;
    let is_side = |side: BlockId| {
        let Block { nodes, frequency, .. } = &graph[side];
        nodes.len() <= MAX_SIDE_NODES + 1 && nodes.iter().all(is_cheap) && *frequency >= MIN_SHARE * total
    };
    if !is_side(yes) || !is_side(no) || graph[yes].successors != graph[no].successors {
        return false;
    }
    let differing = graph.jump_arguments(yes).zip(graph.jump_arguments(no)).filter(|(a, b)| a != b);
    differing.enumerate().all(|(count, (value, _))| count < MAX_SELECTS && graph[value].ty.is_integer())
}

/// A sum that grows on one side only has its addend chosen, so that the next turn need not wait for the choice.
fn select(e: &mut Editor, condition: Condition, yes: Value, no: Value) -> Value {
    for (grown, old, condition) in [(yes, no, condition), (no, yes, condition.not())] {
        if let (Op::Binary(Binary::Add), &[a, b]) = (e.graph[grown].op, &e.graph[grown].args[..])
            && (a == old || b == old)
        {
            let zero = e.constant(e.ty(old), 0);
            let addend = e.select(condition, if a == old { b } else { a }, zero);
            return e.binary(Binary::Add, old, addend);
        }
    }
    e.select(condition, yes, no)
}

impl Copier<'_, '_, Unroller> {
    /// Copies both sides of the branch that ends `block`, one after the other.
    pub fn choose(&mut self, block: BlockId, condition: Condition) -> Step {
        let (old, sides) = (self.old, &self.old[block].successors);
        for &side in sides {
            for &value in old[side].nodes.iter().filter(|&&value| old[value].op != Op::Jump) {
                self.copy_node(value)?;
            }
        }
        let mut values = Values::new();
        for (yes, no) in old.jump_arguments(sides[0]).zip(old.jump_arguments(sides[1])) {
            let (yes, no) = (self.value(yes), self.value(no));
            values.push(select(&mut self.e, condition, yes, no));
        }
        self.go_to(old[sides[0]].successors[0], values)
    }
}
