//! Spelling out the turns of a loop over new objects: a chain of them, such as a stream's stages, or a short array, such as a
//! call's variable arguments. Each turn then knows its object, and none of them need be made.
//!
//! A `switch` on patterns is in a loop too, which goes round when a case's `when` fails. Its first turn is spelled out.

use grimsey_bytecode::{Insn, Reg, Target};
use grimsey_compiler::Linked;
use grimsey_compiler::abi::register_position;

use super::Builder;
use super::order::{Cycle, Item};
use crate::edit::{Condition, Step, Verdict};
use crate::ir::*;

const MAX_TURNS: usize = 12;
/// No turn is added to those that have so many nodes together.
const MAX_NODES: usize = 800;
/// Little is inlined where code runs less often.
const LEAST_FREQUENCY: f32 = 0.02;

impl Builder<'_> {
    /// Builds the first turns of the loop at whose head the current path is. Returns whether a path comes to the head again.
    pub fn peel(&mut self, cycle: &Cycle) -> Step<bool> {
        let (head, nodes) = (cycle.head.start, self.node_count());
        let is_innermost = cycle.rest.iter().all(|item| matches!(item, Item::Block(_)));
        if !is_innermost || self.e.context.is_careful || self.e.frequency() < LEAST_FREQUENCY {
            return Ok(true);
        }
        if cycle.turns < 2.0 && matches!(self.code().body.insns[cycle.head.end as usize - 1], Insn::Switch { .. }) {
            return self.spell_out_turn(cycle);
        }
        let (is_chain, length) = (self.tests_new_object(cycle), self.longest_new_array(head));
        if !is_chain && length.is_none() {
            return Ok(true);
        }
        for _ in 0..=MAX_TURNS {
            let Some(test) = self.foresee_test(cycle).filter(|_| self.node_count() < nodes + MAX_NODES) else { break };
            let [a, b] = [test.a, test.b].map(|operand| self.e.graph.constant(operand));
            let is_short = a.zip(b).zip(length).is_some_and(|((a, b), length)| (a - b).abs() <= length);
            if !is_chain && !is_short || !matches!(self.e.decide(test), Verdict::Known(_)) {
                break;
            }
            if !self.spell_out_turn(cycle)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn spell_out_turn(&mut self, cycle: &Cycle) -> Step<bool> {
        self.go_to(cycle.head.start);
        self.run_block(cycle.head.clone())?;
        self.run_items(&cycle.rest)?;
        self.scope_mut().index = cycle.head.start;
        self.join_waiting(cycle.head.start)
    }

    fn new_object_in(&self, position: usize) -> Option<&Node> {
        let value = Some(self.frame.registers[position]).filter(|&value| value != Value::NONE)?;
        Some(&self.e.graph[value]).filter(|node| matches!(node.op, Op::New(_)))
    }

    /// Whether the loop is short, and its test reads a variable of the loop that starts as a new object.
    fn tests_new_object(&self, cycle: &Cycle) -> bool {
        let (code, head, mut is_read) = (self.code(), cycle.head.start, false);
        code.body.for_each_use(&code.body.insns[head as usize], |reg| {
            let position = register_position(code.body, reg);
            is_read |= cycle.is_written[position] && self.new_object_in(position).is_some();
        });
        is_read && cycle.turns <= MAX_TURNS as f32
    }

    /// Among the live arrays of references that are short enough.
    fn longest_new_array(&self, head: Target) -> Option<i64> {
        let live = self.code().demand.before(head).enumerate().filter(|(_, need)| need.is_live());
        let made = live.filter_map(|(position, _)| self.new_object_in(position));
        let arrays =
            made.filter(|node| node.facts.class.and_then(|it| it.component()).is_some_and(|it| !it.is_primitive()));
        arrays.filter_map(|node| self.e.graph.constant(node.args[0])).filter(|&it| it <= MAX_TURNS as i64).max()
    }

    /// The condition at the end of the loop's head, if only what cannot fail or be seen leads up to it.
    fn foresee_test(&mut self, cycle: &Cycle) -> Option<Condition> {
        let (code, head, frame) = (self.scope().code.clone(), cycle.head.start, self.frame.clone());
        let mut test = None;
        for index in cycle.head.clone() {
            self.scope_mut().index = index;
            let insn = code.body.insns[index as usize];
            if is_branch(insn) {
                test = Some(self.branch_condition(insn));
            } else if !self.is_safe_to_repeat(insn) || self.instruction(insn).is_err() {
                break;
            }
        }
        (self.frame, self.scope_mut().index) = (frame, head);
        test
    }

    fn is_safe_to_repeat(&self, insn: Insn) -> bool {
        let is_new = |reg| self.new_object_in(register_position(self.code().body, Reg::Ref(reg))).is_some();
        match insn {
            Insn::Const { .. } | Insn::Null { .. } | Insn::Move { .. } | Insn::MoveRef { .. } | Insn::Boundary => true,
            Insn::ArrayLength { array, .. } => is_new(array),
            Insn::GetField { object, field, .. } => {
                is_new(object) && matches!(self.e.context.vm.link(self.code().method, field), Some(Linked::Field(_)))
            }
            _ => false,
        }
    }
}

fn is_branch(insn: Insn) -> bool {
    matches!(insn, Insn::If { .. } | Insn::IfImm { .. } | Insn::IfSame { .. } | Insn::IfNull { .. })
}
