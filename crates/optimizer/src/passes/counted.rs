//! Loops that step a counter towards a limit. Hoisting and unrolling both start from the counter's bounds.

use super::copy::{Copier, Fate, Rewrite};
use crate::edit::{Condition, Step};
use crate::ir::*;

/// Keeps the arithmetic on bounds far from overflowing a `long`.
const MAX_STEP: u64 = 1 << 16;
/// So does this bound on a `long` counter, which has room for any address.
const MAX_LONG_COUNTER: i64 = 1 << 48;

/// A loop whose header goes on while `counter + offset` has not passed `limit`.
#[derive(Clone, Copy)]
pub struct Shape {
    pub counter: Value,
    pub step: i64,
    offset: i64,
    pub limit: Value,
    /// Whether it stops at the limit itself.
    pub is_strict: bool,
    /// Whether it tests only that the two differ, which is as good once the counter is known to start short of the limit.
    pub tests_equality: bool,
    /// Whether the test's first operand is the lesser while the loop goes on.
    pub is_left_less: bool,
    pub test: Value,
    /// The position of the test's successor that is in the loop.
    pub inside: usize,
}

/// Such a loop in the copy, whose counter is known not to overflow.
pub struct Bounded {
    pub shape: Shape,
    pub first: Value,
    pub limit: Value,
    pub facts: Facts,
}

impl Shape {
    pub fn of(graph: &Graph, each: &Loop) -> Option<Shape> {
        let test = graph.terminator(each.header);
        let (Op::Branch(relation @ (Test::Less | Test::Equal)), &[a, b], &[yes, no]) =
            (graph[test].op, &graph[test].args[..], &graph[each.header].successors[..])
        else {
            return None;
        };
        // Other loops have no checks with a `long` index, so the guards that bound one would gain them little.
        let is_countable = graph[a].ty == Ty::Int || (graph[a].ty == Ty::Long && each.has_raw_access(graph));
        let inside =
            (each.contains(yes) != each.contains(no) && is_countable).then_some(usize::from(each.contains(no)))?;
        [(a, b, true), (b, a, false)].into_iter().find_map(|(tested, limit, is_left)| {
            let (counter, offset) = graph.split_sum(graph.widened(tested).unwrap_or(tested));
            let phi = Some(&graph[counter]).filter(|node| node.op == Op::Phi && node.block == each.header)?;
            let (base, step) = graph.split_sum(phi.args[1]);
            let (tests_equality, is_left_less) = (relation == Test::Equal, is_left == (step > 0));
            let meets_limit =
                if tests_equality { inside == 1 && step.abs() == 1 } else { is_left_less == (inside == 0) };
            let is_sound = base == counter
                && step != 0
                && step.unsigned_abs().max(offset.unsigned_abs()) <= MAX_STEP
                && offset * step >= 0
                && meets_limit;
            let is_strict = tests_equality || inside == 0;
            is_sound.then_some(Shape {
                counter,
                step,
                offset,
                limit,
                is_strict,
                tests_equality,
                is_left_less,
                test,
                inside,
            })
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

impl<R: Rewrite> Copier<'_, '_, R> {
    /// `speculation` gives the state for a guard before the loop, if there may be one.
    pub fn bound(
        &mut self,
        each: &Loop,
        first: &[Value],
        speculation: impl Fn(&mut Self) -> Option<StateId>,
    ) -> Step<Option<Bounded>> {
        let Some(shape) = Shape::of(self.old, each).filter(|shape| self.is_invariant(each, shape.limit)) else {
            return Ok(None);
        };
        let first =
            self.old.phis(each.header).zip(first).find_map(|(phi, &value)| (phi == shape.counter).then_some(value));
        let (Some(first), limit) = (first, self.value(shape.limit)) else { return Ok(None) };
        let ty = self.e.ty(first);
        let most = if ty == Ty::Int { i32::MAX.into() } else { MAX_LONG_COUNTER };
        for value in [first, limit] {
            if self.e.ty(value) == Ty::Long {
                let [low, high] = [-most, most].map(|end| self.e.constant(Ty::Long, end));
                let is_within = [(value, low), (high, value)].map(|(a, b)| Condition::new(Test::Less, a, b).not());
                if is_within.iter().any(|it| self.e.proves(it.not())) || !self.require(is_within, &speculation)? {
                    return Ok(None);
                }
            }
        }
        let limit = self.e.coerce(limit, ty);
        if ty == Ty::Int {
            // What is tested must not wrap round, in the first turn or after the last.
            let overshoot = shape.reach() + shape.step + shape.offset;
            let conditions = [(first, shape.offset), (limit, overshoot)].map(|(value, margin)| match shape.step > 0 {
                true => Condition::new(Test::Less, self.e.int(i64::from(i32::MAX) - margin), value).not(),
                false => Condition::new(Test::Less, value, self.e.int(i64::from(i32::MIN) - margin)).not(),
            });
            if !self.require(conditions, &speculation)? {
                return Ok(None);
            }
        }
        if shape.tests_equality {
            let tested = self.e.binary_with(Binary::Add, first, shape.offset);
            let (a, b) = if shape.step > 0 { (limit, tested) } else { (tested, limit) };
            let has_passed = Condition::new(Test::Less, a, b);
            if self.e.proves(has_passed) || !self.require([has_passed.not()], &speculation)? {
                return Ok(None);
            }
            self.fates[shape.test.index()] = Fate::Ordered { is_left_less: shape.is_left_less };
        }
        let (from, to, beyond) = (self.e.facts(first), self.e.facts(limit), shape.reach() + shape.step);
        let facts = match shape.step > 0 {
            true => Facts::between(from.low, from.high.max(to.high + beyond)),
            false => Facts::between(from.low.min(to.low + beyond), from.high),
        };
        Ok(Some(Bounded { shape, first, limit, facts }))
    }

    /// Guards each condition that is not known to hold. Returns false if there may be no guard.
    fn require(
        &mut self,
        conditions: impl IntoIterator<Item = Condition>,
        speculation: &impl Fn(&mut Self) -> Option<StateId>,
    ) -> Step<bool> {
        for condition in conditions {
            if !self.e.proves(condition) {
                let Some(state) = speculation(self) else { return Ok(false) };
                self.e.guard(condition, state)?;
            }
        }
        Ok(true)
    }

    /// As [`first_facts`](Self::first_facts), with the bounds of the counter.
    pub fn first_bounds(&self, each: &Loop, first: &[Value], bounded: &Bounded) -> Vec<(Value, Facts)> {
        let mut first = self.first_facts(each, first);
        for (phi, (_, facts)) in self.old.phis(each.header).zip(&mut first) {
            if phi == bounded.shape.counter {
                *facts = bounded.facts;
            }
        }
        first
    }

    /// The furthest counter that passes the test, as a `long`.
    pub fn furthest(&mut self, bounded: &Bounded) -> Value {
        let limit = self.e.widen(bounded.limit);
        self.e.binary_with(Binary::Add, limit, bounded.shape.reach())
    }

    /// The first counter from which fewer than so many turns are left.
    pub fn stop_before(&mut self, bounded: &Bounded, turns: usize) -> Value {
        let (furthest, step) = (self.furthest(bounded), bounded.shape.step);
        let stop = self.e.binary_with(Binary::Sub, furthest, (turns as i64 - 1) * step - step.signum());
        if self.e.ty(bounded.first) == Ty::Long {
            return stop;
        }
        let stop = self.e.binary_with(Binary::Max, stop, i32::MIN.into());
        let stop = self.e.binary_with(Binary::Min, stop, i32::MAX.into());
        self.e.coerce(stop, Ty::Int)
    }

    pub fn set_polls(&mut self, each: &Loop, fate: Fate) {
        for poll in polls(self.old, each) {
            self.fates[poll.index()] = fate;
        }
    }
}
