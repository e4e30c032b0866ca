//! Loop predication, a part of hoisting. Two tests before a counted loop stand for the range checks of all its turns, one
//! stands for its checks of alignment, and a loop that has few turns needs no poll.

use grimsey_compiler::Mark;

use super::copy::{Copier, Fate};
use super::counted::Bounded;
use super::hoist::Hoister;
use super::unroll;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// These two keep the arithmetic on indices far from overflowing a `long`.
const MAX_SCALE: i64 = 1 << 10;
const MAX_INDEX_DEPTH: u32 = 3;
/// The offset in a memory segment is a `long`, which may wrap round on the way. But if it is in range in the first turn
/// and in the last, and moves by less than `MAX_TRAVEL` between them, then it is in range in all.
const MAX_OFFSET_DEPTH: u32 = 5;
const MAX_TRAVEL: i128 = 1 << 62;
/// With fewer turns, the checks cost less than the tests that would replace them.
const MIN_TURNS: f32 = 3.0;
/// A loop whose turns have no more nodes than this together holds no safepoint up for long.
const SHORT: i64 = 1 << 20;
/// A loop that has had too few turns to be unrolled is compiled again once it has so many.
const SURPRISING_TURNS: i64 = 1024;
/// A turn takes at least as long as so many nodes, since it may wait for memory or for a division.
const LEAST_TURN: usize = 16;

impl<'g> Copier<'_, 'g, Hoister> {
    pub fn predicate(&mut self, each: &'g Loop, bounded: &Bounded) -> Step {
        let (old, shape) = (self.old, bounded.shape);
        let is_check = |value: &Value| {
            let node = &old[*value];
            let scale = |index: Value| self.scale(each, shape.counter, index, max_depth(old[index].ty));
            let span = i128::from(bounded.facts.high - bounded.facts.low);
            node.block != each.header
                && self.fates[value.index()] == Fate::Pending
                && match node.op {
                    // The JDK's collections compare an index with the length themselves, before the check that follows.
                    Op::Guard(test, true)
                        if test == Test::Below || (test, old[node.args[1]].op) == (Test::Less, Op::Length) =>
                    {
                        let is_near = |scale: i128| {
                            old[node.args[0]].ty == Ty::Int || scale.abs().saturating_mul(span) < MAX_TRAVEL
                        };
                        // A constant length is no more than the mask, or the check would have gone.
                        let is_masked = mask(old, node.args[0]).is_some() && old.constant(node.args[1]).is_none();
                        self.is_invariant(each, node.args[1]) && (is_masked || scale(node.args[0]).is_some_and(is_near))
                    }
                    _ => alignment(old, node).is_some_and(|(address, size)| {
                        scale(address).is_some_and(|scale| scale * i128::from(shape.step) % i128::from(size) == 0)
                    }),
                }
        };
        let is_plain = |value: &Value| {
            old[*value].op == Op::Guard(Test::Below, true)
                && old[*value].args[..] == [shape.counter, shape.limit]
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
        let span_of = |turns: i64| (turns * bounded.shape.step.abs()).min(i32::MAX.into());
        if bounded.facts.high - bounded.facts.low <= span_of(most_turns) {
            return Ok(true);
        }
        let has_been_short = each.turns < unroll::MIN_TURNS;
        let span = span_of(if has_been_short { most_turns.min(SURPRISING_TURNS) } else { most_turns });
        let (low, high) =
            if bounded.shape.step > 0 { (bounded.first, bounded.limit) } else { (bounded.limit, bounded.first) };
        let is_likely = (may_bet || has_been_short) && each.turns < most_turns as f32 / 4.0;
        if !is_likely {
            return Ok(false);
        }
        let Some(state) = self.speculation(Mark::Long) else { return Ok(false) };
        let condition = match self.e.facts(low).low {
            0.. if self.e.facts(low).high <= span => {
                Condition::new(Test::Less, high, self.e.constant(self.e.ty(high), span))
            }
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
            let (node, counter) = (&self.old[check], bounded.shape.counter);
            if let Some((address, size)) = alignment(self.old, node) {
                let address = self.index_at(each, counter, address, counters[0], state)?;
                let excess = self.e.binary_with(Binary::And, address, size - 1);
                let zero = self.e.constant(Ty::Long, 0);
                self.e.guard(Condition::new(Test::Equal, excess, zero), state)?;
                continue;
            }
            let length = self.value(node.args[1]);
            if let Some(mask) = mask(self.old, node.args[0]).filter(|_| !self.is_invariant(each, node.args[0])) {
                let highest = self.e.int(mask);
                self.e.guard(Condition::new(Test::Less, highest, length), state)?;
                continue;
            }
            if self.e.ty(length) == Ty::Long {
                let zero = self.e.constant(Ty::Long, 0);
                self.e.guard(Condition::new(Test::Less, length, zero).not(), state)?;
            }
            for at in counters {
                let index = self.index_at(each, counter, node.args[0], at, state)?;
                let length = self.e.widen(length);
                self.e.guard(Condition::new(Test::Below, index, length), state)?;
            }
        }
        Ok(())
    }

    /// If an index is the counter times a constant, plus what does not change: the constant.
    fn scale(&self, each: &Loop, counter: Value, index: Value, depth: u32) -> Option<i128> {
        let node = &self.old[index];
        let inner = |at: usize| self.scale(each, counter, node.args[at], depth - 1);
        let factor = |max: i64| self.old.constant(node.args[1]).filter(|constant| (-max..=max).contains(constant));
        Some(match node.op {
            _ if index == counter => 1,
            _ if self.is_invariant(each, index) => 0,
            _ if depth == 0 || !node.ty.is_integer() => return None,
            _ if let Some(int) = self.old.widened(index) => self.scale(each, counter, int, MAX_INDEX_DEPTH)?,
            Op::Binary(Binary::Add) => inner(0)? + inner(1)?,
            Op::Binary(Binary::Sub) => inner(0)? - inner(1)?,
            Op::Binary(Binary::Mul) => inner(0)? * i128::from(factor(MAX_SCALE)?),
            Op::Binary(Binary::Shl) => inner(0)? << u32::try_from(factor(MAX_SCALE.ilog2().into())?).ok()?,
            _ => return None,
        })
    }

    /// Such an index for one value of the counter, as a `long`, so that an `int` cannot wrap round.
    fn index_at(&mut self, each: &Loop, counter: Value, index: Value, at: Value, state: StateId) -> Step<Value> {
        Ok(match self.old[index].op {
            _ if index == counter => at,
            _ if self.is_invariant(each, index) => {
                let value = self.value(index);
                self.e.widen(value)
            }
            Op::Binary(op) => {
                let args = &self.old[index].args;
                let a = self.index_at(each, counter, args[0], at, state)?;
                let b = match op {
                    Binary::Shl => self.value(args[1]),
                    _ => self.index_at(each, counter, args[1], at, state)?,
                };
                self.e.binary(op, a, b)
            }
            // An `int` that the loop widens must not have wrapped round before that.
            _ => {
                let int = self.old[index].args[0];
                let exact = self.index_at(each, counter, int, at, state)?;
                if int != counter {
                    let narrow = self.e.coerce(exact, Ty::Int);
                    let wrapped = self.e.widen(narrow);
                    self.e.guard(Condition::new(Test::Equal, wrapped, exact), state)?;
                }
                exact
            }
        })
    }
}

fn max_depth(index: Ty) -> u32 {
    if index == Ty::Int { MAX_INDEX_DEPTH } else { MAX_OFFSET_DEPTH }
}

/// For a guard that a `long` is a multiple of a power of two: those two.
fn alignment(graph: &Graph, node: &Node) -> Option<(Value, i64)> {
    let (Op::Guard(Test::Equal, true), &[excess, zero]) = (node.op, &node.args[..]) else { return None };
    let excess = Some(&graph[excess]).filter(|it| (it.op, it.ty) == (Op::Binary(Binary::And), Ty::Long))?;
    let size = graph.constant(excess.args[1])?.checked_add(1).filter(|&size| size > 0 && size.count_ones() == 1)?;
    (graph.constant(zero) == Some(0)).then_some((excess.args[0], size))
}

/// An index such as `i & 63`, as into a ring buffer, is taken to reach its mask.
fn mask(graph: &Graph, index: Value) -> Option<i64> {
    let node = Some(&graph[index]).filter(|node| (node.op, node.ty) == (Op::Binary(Binary::And), Ty::Int))?;
    graph.constant(node.args[1]).filter(|&mask| mask >= 0)
}
