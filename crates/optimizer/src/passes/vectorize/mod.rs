//! Vectorising. A counted loop that treats each element of its arrays or memory segments alike gets a [strip](Op::Strip)
//! before it, which does most of its turns in the lanes of vectors. The loop itself does the rest.
//!
//! `plan` finds whether that is possible, and `lanes` translates the loop's body.

mod lanes;
mod plan;

pub use plan::Plan;
use plan::{Role, body};

use super::copy::Copier;
use super::counted::{Bounded, polls};
use super::unroll::Unroller;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// The most turns between two polls.
const MAX_STRIP: i64 = 1 << 14;
/// With fewer turns, a strip does not earn what it takes to start one.
const MIN_STRIP: i64 = 16;

impl<'g> Copier<'_, 'g, Unroller> {
    /// Returns the values with which the old loop does the turns that are left.
    pub fn vectorize(&mut self, each: &'g Loop, plan: &Plan, bounded: &Bounded, first: Values) -> Step<Values> {
        let (old, poll, step) = (self.old, polls(self.old, each).next(), bounded.shape.step);
        let (starts, furthest) = (self.first_bounds(each, &first, bounded), self.furthest(bounded));
        // A loop that has to poll gets one strip after another.
        let strips = if poll.is_some() { 2.0 + each.turns / MAX_STRIP as f32 } else { 1.0 };
        let (header, phis) = self.e.open_loop(strips, |location| each.may_change(location), &starts);
        for (phi, &value) in old.phis(each.header).zip(&phis) {
            self.define(phi, value);
        }
        self.copy_scalars(each, plan, |role| matches!(role, Role::Index(_)))?;

        let counter = self.value(bounded.shape.counter);
        let wide = self.e.widen(counter);
        let way = self.e.binary(Binary::Sub, furthest, wide);
        let way = self.e.binary_with(Binary::Add, way, step);
        let mut turns = self.e.binary_with(Binary::Div, way, step);
        if poll.is_some() {
            turns = self.e.binary_with(Binary::Min, turns, MAX_STRIP);
        }
        let turns = self.e.binary_with(Binary::And, turns, -i64::from(plan.lanes));
        let turns = self.unless_turns_depend(plan, turns);
        let has_turns = Condition::new(Test::Less, self.e.constant(Ty::Long, MIN_STRIP - 1), turns);
        let [inside, rest] = self.e.branch(has_turns, if poll.is_some() { 1.0 - 1.0 / strips } else { 0.9 });

        let mut exits: Vec<BlockId> = rest.into_iter().collect();
        let inside = inside.and_then(|inside| self.leave_unless_open(each, plan, inside, &mut exits));
        let mut results: Vec<Values> = phis.iter().map(|&phi| exits.iter().map(|_| phi).collect()).collect();
        if let Some(inside) = inside {
            self.e.current = inside;
            self.copy_scalars(each, plan, |role| role == Role::Fixed)?;
            let next = self.strip(each, plan, turns, bounded);
            if let Some(poll) = poll {
                self.e.place = old[poll].place;
                self.e.emit(Op::Poll { throws: false }, Ty::Void, &[]);
                self.e.close_loop(header, &next);
            } else {
                exits.push(inside);
                for (inputs, value) in results.iter_mut().zip(next) {
                    inputs.push(value);
                }
            }
        }
        if exits.is_empty() {
            return Err(Stop::Ended);
        }
        Ok(self.e.merge(&exits, &results).into())
    }

    /// Copies nodes as they are in the strip's first turn.
    fn copy_scalars(&mut self, each: &Loop, plan: &Plan, is_wanted: impl Fn(Role) -> bool) -> Step {
        for value in body(self.old, each).filter(|value| is_wanted(plan.roles[value])) {
            self.copy_node(value)?;
        }
        Ok(())
    }

    /// Returns the next value of each phi.
    fn strip(&mut self, each: &Loop, plan: &Plan, turns: Value, bounded: &Bounded) -> Values {
        self.e.emit(Op::Strip { lanes: plan.lanes, descends: plan.descends }, Ty::Void, &[turns]);
        let reduced = lanes::translate(self, each, plan);
        let next = self.old.phis(each.header).map(|phi| {
            let before = self.value(phi);
            match reduced.get(&phi) {
                Some(&gathered) => self.e.binary(plan.reductions[&phi], before, gathered),
                None => {
                    let turns = self.e.coerce(turns, self.e.ty(before));
                    let way = self.e.binary_with(Binary::Mul, turns, bounded.shape.step);
                    self.e.binary(Binary::Add, before, way)
                }
            }
        });
        next.collect()
    }

    /// Gives zero if doing several turns at once would change what one of them reads, or what is stored last.
    fn unless_turns_depend(&mut self, plan: &Plan, mut turns: Value) -> Value {
        let none = self.e.constant(Ty::Long, 0);
        for &(a, b) in &plan.must_differ {
            let are_one = Condition::new(Test::Equal, self.value(a), self.value(b));
            turns = self.e.select(are_one, none, turns);
        }
        for overlap in &plan.overlaps {
            // Both move alike, so their distance in the first turn is that in all.
            let (behind, ahead) = (self.value(overlap.behind), self.value(overlap.ahead));
            let distance = self.e.binary(Binary::Sub, ahead, behind);
            let gap = self.e.binary_with(Binary::Sub, distance, 1);
            let at_once = i64::from(plan.lanes) << u32::from(self.e.context.processor.has_wide_vectors);
            let reach = self.e.constant(self.e.ty(gap), overlap.element * at_once - 1);
            let if_one = self.e.select(Condition::new(Test::Below, gap, reach), none, turns);
            turns = match overlap.arrays {
                Some((a, b)) => {
                    let are_one = Condition::new(Test::Equal, self.value(a), self.value(b));
                    self.e.select(are_one, if_one, turns)
                }
                None => if_one,
            };
        }
        turns
    }

    /// Leaves a closed arena to the old loop, whose guard has a state. Returns the block in which all are open.
    fn leave_unless_open(
        &mut self,
        each: &Loop,
        plan: &Plan,
        block: BlockId,
        exits: &mut Vec<BlockId>,
    ) -> Option<BlockId> {
        self.e.current = block;
        for value in body(self.old, each).filter(|value| plan.roles[value] == Role::Liveness) {
            let node = &self.old[value];
            let args = self.arguments(node);
            if let Op::Guard(test, holds) = node.op {
                let [open, closed] = self.e.branch(Condition { test, a: args[0], b: args[1], holds }, 1.0);
                exits.extend(closed);
                self.e.current = open?;
            } else {
                self.values[value.index()] = self.e.emit(node.op, node.ty, &args);
            }
        }
        Some(self.e.current)
    }
}
