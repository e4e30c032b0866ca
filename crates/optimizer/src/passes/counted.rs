//! Loops that step a counter towards a limit. The counter's bounds are known, so tests before the loop can stand for
//! its range checks; and one that has few turns needs no poll.

use grimsey_compiler::Mark;

use super::copy::{Copier, Fate};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// Keeps the arithmetic on bounds far from overflowing a `long`.
const MAX_STEP: i64 = 1 << 16;
const MAX_SCALE: i64 = 1 << 10;
const MAX_INDEX_DEPTH: u32 = 3;
/// With fewer turns, the checks cost less than the tests that would replace them.
const MIN_TURNS: f32 = 3.0;
/// A loop whose turns have no more nodes than this together holds no safepoint up for long.
const SHORT: i64 = 1 << 20;
/// A turn takes at least as long as so many nodes, since it may wait for memory or for a division.
const LEAST_TURN: usize = 16;

/// A loop whose header goes on while `counter + offset` has not passed `limit`.
#[derive(Clone, Copy)]
pub struct Shape {
    pub counter: Value,
    pub step: i64,
    offset: i64,
    limit: Value,
    /// Whether it stops at the limit itself.
    is_strict: bool,
    pub test: Value,
    /// The position of the test's successor that is in the loop.
    pub inside: usize,
}

/// Such a loop in the copy, whose counter is known not to overflow.
pub struct Bounded {
    pub shape: Shape,
    pub first: Value,
    limit: Value,
    pub facts: Facts,
}

impl Shape {
    pub fn of(graph: &Graph, each: &Loop) -> Option<Shape> {
        let test = graph.terminator(each.header);
        let (Op::Branch(Test::Less), &[a, b], &[yes, no]) =
            (graph[test].op, &graph[test].args[..], &graph[each.header].successors[..])
        else {
            return None;
        };
        let inside = (each.contains(yes) != each.contains(no) && graph[a].ty == Ty::Int)
            .then_some(usize::from(each.contains(no)))?;
        [(a, b, true), (b, a, false)].into_iter().find_map(|(tested, limit, is_left)| {
            let (counter, offset) = graph.split_sum(tested);
            let phi = Some(&graph[counter]).filter(|node| node.op == Op::Phi && node.block == each.header)?;
            let (base, step) = graph.split_sum(phi.args[1]);
            let rises = is_left == (inside == 0);
            let is_sound = base == counter
                && step != 0
                && (step > 0) == rises
                && offset * step >= 0
                && step.abs().max(offset.abs()) <= MAX_STEP;
            is_sound.then_some(Shape { counter, step, offset, limit, is_strict: inside == 0, test, inside })
        })
    }

    /// What to add to the limit for the furthest counter that passes the test.
    fn reach(&self) -> i64 {
        -self.offset - i64::from(self.is_strict) * self.step.signum()
    }
}

pub fn polls<'g>(graph: &'g Graph, each: &'g Loop) -> impl Iterator<Item = Value> + 'g {
    graph[each.latch].nodes.iter().copied().filter(|&value| matches!(graph[value].op, Op::Poll { .. }))
}

impl<'g> Copier<'_, 'g> {
    pub fn bound(&mut self, each: &Loop, first: &[Value]) -> Step<Option<Bounded>> {
        let Some(shape) = Shape::of(self.old, each).filter(|shape| self.is_invariant(each, shape.limit)) else {
            return Ok(None);
        };
        let first =
            self.old.phis(each.header).zip(first).find_map(|(phi, &value)| (phi == shape.counter).then_some(value));
        let (Some(first), limit) = (first, self.value(shape.limit)) else { return Ok(None) };
        // What is tested must not wrap round, in the first turn or after the last.
        let overshoot = shape.reach() + shape.step + shape.offset;
        let conditions = [(first, shape.offset), (limit, overshoot)].map(|(value, margin)| match shape.step > 0 {
            true => Condition::new(Test::Less, self.e.int(i64::from(i32::MAX) - margin), value).not(),
            false => Condition::new(Test::Less, value, self.e.int(i64::from(i32::MIN) - margin)).not(),
        });
        for condition in conditions {
            if !self.e.proves(condition) {
                let Some(state) = self.speculation(Mark::Ranges) else { return Ok(None) };
                self.e.guard(condition, |_| state)?;
            }
        }
        let (from, to, beyond) = (self.e.facts(first), self.e.facts(limit), shape.reach() + shape.step);
        let facts = match shape.step > 0 {
            true => Facts::between(from.low, from.high.max(to.high + beyond)),
            false => Facts::between(from.low.min(to.low + beyond), from.high),
        };
        Ok(Some(Bounded { shape, first, limit, facts }))
    }

    /// The furthest counter that passes the test, as a `long`.
    fn furthest(&mut self, bounded: &Bounded) -> Value {
        let limit = self.e.widen(bounded.limit);
        self.e.binary_with(Binary::Add, limit, bounded.shape.reach())
    }

    /// The first counter from which fewer than so many turns are left.
    pub fn stop_before(&mut self, bounded: &Bounded, turns: usize) -> Value {
        let (furthest, step) = (self.furthest(bounded), bounded.shape.step);
        let stop = self.e.binary_with(Binary::Sub, furthest, (turns as i64 - 1) * step - step.signum());
        let stop = self.e.binary_with(Binary::Max, stop, i32::MIN.into());
        let stop = self.e.binary_with(Binary::Min, stop, i32::MAX.into());
        self.e.coerce(stop, Ty::Int)
    }

    pub fn set_polls(&mut self, each: &Loop, fate: Fate) {
        for poll in polls(self.old, each) {
            self.fates[poll.index()] = fate;
        }
    }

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
        let Some(state) = is_likely.then(|| self.speculation(Mark::Long)).flatten() else { return Ok(false) };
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
        self.e.guard(condition, |_| state).map(|()| true)
    }

    /// If the loop is entered at all, tests each index in the first turn and in the last.
    fn test_ranges(&mut self, each: &Loop, bounded: &Bounded, checks: &[Value], state: StateId) -> Step {
        let (step, first, furthest) = (bounded.shape.step, self.e.widen(bounded.first), self.furthest(bounded));
        let (low, high) = if step > 0 { (first, furthest) } else { (furthest, first) };
        let [skipped, entered] = self.e.branch(Condition::new(Test::Less, high, low), 0.01);
        let entered = entered.filter(|&block| {
            self.e.current = block;
            let distance = self.e.binary(Binary::Sub, high, low);
            let spare = self.e.binary_with(Binary::Rem, distance, step.abs());
            let last = self.e.binary(if step > 0 { Binary::Sub } else { Binary::Add }, furthest, spare);
            checks.iter().flat_map(|&check| [(check, first), (check, last)]).all(|(check, counter)| {
                let args = &self.old[check].args;
                let (index, length) =
                    (self.index_at(each, bounded.shape.counter, args[0], counter), self.value(args[1]));
                let length = self.e.widen(length);
                self.e.guard(Condition::new(Test::Below, index, length), |_| state).is_ok()
            })
        });
        let open: Vec<BlockId> = entered.into_iter().chain(skipped).collect();
        if open.is_empty() {
            return Err(Stop::Ended);
        }
        self.e.merge(&open, &[]);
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
