//! Loop predication, a part of hoisting. Two tests before a counted loop stand for the range checks of all its turns, and a
//! loop that has few turns needs no poll.

use grimsey_compiler::Mark;

use super::copy::{Copier, Fate};
use super::counted::Bounded;
use super::hoist::Hoister;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// These two keep the arithmetic on indices far from overflowing a `long`.
const MAX_SCALE: i64 = 1 << 10;
const MAX_INDEX_DEPTH: u32 = 3;
/// With fewer turns, the checks cost less than the tests that would replace them.
const MIN_TURNS: f32 = 3.0;
/// A loop whose turns have no more nodes than this together holds no safepoint up for long.
const SHORT: i64 = 1 << 20;
/// A turn takes at least as long as so many nodes, since it may wait for memory or for a division.
const LEAST_TURN: usize = 16;

impl<'g> Copier<'_, 'g, Hoister> {
    pub fn predicate(&mut self, each: &'g Loop, bounded: &Bounded) -> Step {
        let (old, shape) = (self.old, bounded.shape);
        let is_check = |value: &Value| {
            let node = &old[*value];
            node.op == Op::Guard(Test::Below, true)
                && node.block != each.header
                && self.fates[value.index()] == Fate::Pending
                && old[node.args[0]].ty == Ty::Int
                && self.is_invariant(each, node.args[1])
                && self.is_linear(each, shape.counter, node.args[0], MAX_INDEX_DEPTH)
        };
        let is_plain = |value: &Value| {
            old[*value].args[..] == [shape.counter, shape.limit]
                && shape.is_strict
                && shape.step > 0
                && bounded.facts.low >= 0
        };
        let checks: Vec<Value> = self.frequent_nodes(each).filter(is_check).filter(|check| !is_plain(check)).collect();
        let state = if checks.is_empty() || each.turns < MIN_TURNS { None } else { self.speculation(Mark::Ranges) };
        if let Some(state) = state {
            self.test_ranges(each, bounded, &checks, state)?;
            for check in &checks {
                self.fates[check.index()] = Fate::Predicated;
            }
        }
        let far_end = if shape.step > 0 { bounded.limit } else { bounded.first };
        let is_over_array = state.is_some() || self.e.graph[self.e.graph.split_sum(far_end).0].op == Op::Length;
        // A routine may itself go through an array.
        let is_routine = |value: &Value| matches!(old[*value].op, Op::Routine(..));
        let has_routine = each.blocks.iter().flat_map(|&block| &old[block].nodes).any(is_routine);
        if each.is_innermost && each.calls < 0.01 && !has_routine && self.make_short(each, bounded, is_over_array)? {
            self.set_polls(each, Fate::Dropped);
        }
        Ok(())
    }

    /// Returns whether the loop has few turns. If it `may_bet` on that and has had few so far, a guard makes sure.
    fn make_short(&mut self, each: &Loop, bounded: &Bounded, may_bet: bool) -> Step<bool> {
        let nodes: usize = each.blocks.iter().map(|&block| self.old.size_of(block)).sum();
        let most_turns = SHORT / nodes.max(LEAST_TURN) as i64;
        let span = (most_turns * bounded.shape.step.abs()).min(i32::MAX.into());
        if bounded.facts.high - bounded.facts.low <= span {
            return Ok(true);
        }
        let (low, high) =
            if bounded.shape.step > 0 { (bounded.first, bounded.limit) } else { (bounded.limit, bounded.first) };
        let is_likely = may_bet && each.turns < most_turns as f32 / 4.0;
        if !is_likely {
            return Ok(false);
        }
        let Some(state) = self.speculation(Mark::Long) else { return Ok(false) };
        let condition = match self.e.facts(low).low {
            0.. if self.e.facts(low).high <= span => Condition::new(Test::Less, high, self.e.int(span)),
            _ => {
                let (low, high) = (self.e.widen(low), self.e.widen(high));
                Condition::new(Test::Less, self.e.binary(Binary::Sub, high, low), self.e.constant(Ty::Long, span))
            }
        };
        if self.e.proves(condition.not()) {
            return Ok(false);
        }
        self.e.guard(condition, state)?;
        Ok(true)
    }

    /// If the loop is entered at all, tests each index in the first turn and in the last.
    fn test_ranges(&mut self, each: &Loop, bounded: &Bounded, checks: &[Value], state: StateId) -> Step {
        let (step, first, furthest) = (bounded.shape.step, self.e.widen(bounded.first), self.furthest(bounded));
        let (low, high) = if step > 0 { (first, furthest) } else { (furthest, first) };
        let [skipped, entered] = self.e.branch(Condition::new(Test::Less, high, low), 0.01);
        let mut open = Vec::new();
        if let Some(block) = entered {
            self.e.current = block;
            let distance = self.e.binary(Binary::Sub, high, low);
            let spare = self.e.binary_with(Binary::Rem, distance, step.abs());
            let last = self.e.binary(if step > 0 { Binary::Sub } else { Binary::Add }, furthest, spare);
            // A guard that is sure to fail ends the block.
            if self.guard_indices(each, bounded, checks, [first, last], state).is_ok() {
                open.push(block);
            }
        }
        open.extend(skipped);
        if open.is_empty() {
            return Err(Stop::Ended);
        }
        self.e.merge(&open, &[]);
        Ok(())
    }

    fn guard_indices(
        &mut self,
        each: &Loop,
        bounded: &Bounded,
        checks: &[Value],
        counters: [Value; 2],
        state: StateId,
    ) -> Step {
        for &check in checks {
            for counter in counters {
                let args = &self.old[check].args;
                let (index, length) =
                    (self.index_at(each, bounded.shape.counter, args[0], counter), self.value(args[1]));
                let length = self.e.widen(length);
                self.e.guard(Condition::new(Test::Below, index, length), state)?;
            }
        }
        Ok(())
    }

    /// Whether an index is the counter times a constant, plus what does not change.
    fn is_linear(&self, each: &Loop, counter: Value, index: Value, depth: u32) -> bool {
        let node = &self.old[index];
        let inner = |at: usize| self.is_linear(each, counter, node.args[at], depth - 1);
        let is_below = |max: i64| self.old.constant(node.args[1]).is_some_and(|constant| constant.abs() <= max);
        match node.op {
            _ if index == counter || self.is_invariant(each, index) => true,
            _ if depth == 0 => false,
            Op::Binary(Binary::Add | Binary::Sub) => inner(0) && inner(1),
            Op::Binary(Binary::Mul) => is_below(MAX_SCALE) && inner(0),
            Op::Binary(Binary::Shl) => is_below(MAX_SCALE.ilog2().into()) && inner(0),
            _ => false,
        }
    }

    /// Such an index for one value of the counter, as a `long`, so that it cannot wrap round.
    fn index_at(&mut self, each: &Loop, counter: Value, index: Value, at: Value) -> Value {
        match self.old[index].op {
            _ if index == counter => at,
            Op::Binary(op) if !self.is_invariant(each, index) => {
                let args = &self.old[index].args;
                let a = self.index_at(each, counter, args[0], at);
                let b = if op == Binary::Shl { self.value(args[1]) } else { self.index_at(each, counter, args[1], at) };
                self.e.binary(op, a, b)
            }
            _ => {
                let value = self.value(index);
                self.e.widen(value)
            }
        }
    }
}
