//! The register in which each value would need no move later.

use super::register_set::Reg;
use super::selection::Selection;
use super::x86_64::wanted_registers;
use crate::ir::*;

/// How many phis a hint is followed through.
const MAX_PHIS: usize = 4;

#[derive(Clone, Copy)]
enum Hint {
    None,
    In(Reg),
    /// That of the phi that it goes to.
    Like(Value),
}

pub struct Hints {
    of_values: Vec<Hint>,
    /// For each phi, its register, or else that of its first argument.
    chosen: Vec<Option<Reg>>,
}

impl Hints {
    pub fn of(selection: &Selection) -> Hints {
        let graph = &selection.graph;
        let mut hints = vec![Hint::None; graph.nodes.len()];
        for block in graph.block_ids().rev() {
            for &value in graph[block].nodes.iter().rev() {
                let node = &graph[value];
                match node.op {
                    Op::Jump => {
                        for (phi, argument) in graph.phis(graph[block].successors[0]).zip(graph.jump_arguments(block)) {
                            hints[argument.index()] = Hint::Like(phi);
                        }
                    }
                    // Most of these write over their first operand.
                    Op::Unary(_) | Op::Binary(_) if matches!(hints[node.args[0].index()], Hint::None) => {
                        hints[node.args[0].index()] = hints[value.index()];
                    }
                    op => {
                        for (argument, &register) in node.args.iter().zip(wanted_registers(op)) {
                            hints[argument.index()] = Hint::In(register);
                        }
                    }
                }
            }
        }
        Hints { of_values: hints, chosen: vec![None; graph.nodes.len()] }
    }

    /// It may be of the wrong class.
    pub fn register_for(&self, mut value: Value) -> Option<Reg> {
        for _ in 0..MAX_PHIS {
            match (self.chosen[value.index()], self.of_values[value.index()]) {
                (Some(register), _) | (_, Hint::In(register)) => return Some(register),
                (_, Hint::Like(phi)) => value = phi,
                (_, Hint::None) => break,
            }
        }
        None
    }

    pub fn phi_after(&self, value: Value) -> Option<Value> {
        if let Hint::Like(phi) = self.of_values[value.index()] { Some(phi) } else { None }
    }

    /// An argument of the phi has this register, which serves if nothing later wants another.
    pub fn suggest(&mut self, phi: Value, register: Reg) {
        if self.register_for(phi).is_none() {
            self.chosen[phi.index()] = Some(register);
        }
    }

    pub fn settle(&mut self, phi: Value, register: Option<Reg>) {
        self.chosen[phi.index()] = register;
    }
}
