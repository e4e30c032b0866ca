//! Unrolling. A small counted loop gets another before it, which does several turns for each test as long as that many
//! are left. The same pass vectorises a loop where that is possible, and makes selects.

use super::copy::{Copier, Fate, Rewrite, copy};
use super::counted::{Bounded, Shape};
use super::vectorize::Plan;
use super::{Pass, select};
use crate::context::Context;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

pub const MIN_TURNS: f32 = 12.0;
/// Of the unrolled body. A guard counts for several nodes, since each copy gets an exit of its own.
const MAX_NODES: usize = 96;
const GUARD_NODES: usize = 5;
const MAX_FACTOR: usize = 4;

pub struct Unrolling;

impl Pass for Unrolling {
    fn name(&self) -> &'static str {
        "unrolling"
    }

    fn run(&self, context: &Context, graph: &mut Graph) -> Step<bool> {
        let loops = Loops::of(graph);
        let can_unroll =
            loops.all.iter().any(|each| factor(graph, each).is_some() || plan(context, graph, each).is_some());
        if !can_unroll && !graph.block_ids().any(|block| select::is_choice(graph, block)) {
            return Ok(false);
        }
        *graph = copy(context, graph, &loops, Unroller)?;
        Ok(true)
    }
}

pub struct Unroller;

impl Rewrite for Unroller {
    type Path = ();

    fn node(copier: &mut Copier<Self>, value: Value) -> Step<bool> {
        let node = &copier.old[value];
        let (Op::Branch(test), Fate::Pending) = (node.op, copier.fates[value.index()]) else { return Ok(false) };
        if !select::is_choice(copier.old, node.block) {
            return Ok(false);
        }
        let args = copier.arguments(node);
        copier.choose(node.block, Condition::new(test, args[0], args[1]))?;
        Ok(true)
    }

    fn enter_loop<'g>(copier: &mut Copier<'_, 'g, Self>, each: &'g Loop, first: Values) -> Step<Vec<(Value, Facts)>> {
        // Hoisting has added the guards that there may be.
        let Some(bounded) = copier.bound(each, &first, |_| None)? else { return Ok(copier.first_facts(each, &first)) };
        let rest = match plan(copier.e.context, copier.old, each) {
            Some(plan) => copier.vectorize(each, &plan, &bounded, first)?,
            None => copier.unroll(each, &bounded, first)?,
        };
        Ok(copier.first_bounds(each, &rest, &bounded))
    }
}

fn plan(context: &Context, graph: &Graph, each: &Loop) -> Option<Plan> {
    if context.processor.has_vectors { Plan::of(graph, each) } else { None }
}

/// How many turns to do at once, if more than one.
fn factor(graph: &Graph, each: &Loop) -> Option<usize> {
    let exits = each.blocks.iter().flat_map(|&block| &graph[block].successors).filter(|&&next| !each.contains(next));
    if !each.is_innermost || each.turns < MIN_TURNS || each.calls > 0.0 || exits.count() != 1 {
        return None;
    }
    Shape::of(graph, each)?;
    let is_invariant = |value: Value| graph[value].op.is_constant() || !each.contains(graph[value].block);
    let weight = |value: &Value| match graph[*value].op {
        Op::Phi | Op::Jump | Op::Poll { .. } | Op::KeepAlive | Op::ConstructorFence => 0,
        // The turns then share one entry.
        Op::Lock if each.blocks.len() <= 2 && is_invariant(graph[*value].args[0]) => 2 * GUARD_NODES,
        Op::New(_) | Op::Lock | Op::Routine(..) => MAX_NODES,
        Op::Guard(..) => GUARD_NODES,
        _ => 1,
    };
    let size: usize = each.blocks.iter().flat_map(|&block| &graph[block].nodes).map(weight).sum();
    Some((MAX_NODES / size).min(MAX_FACTOR)).filter(|&factor| factor > 1)
}

impl<'g> Copier<'_, 'g, Unroller> {
    /// Returns the values with which the old loop does the turns that are left.
    fn unroll(&mut self, each: &'g Loop, bounded: &Bounded, first: Values) -> Step<Values> {
        let Some(factor) = factor(self.old, each) else { return Ok(first) };
        let (old, shape, rises) = (self.old, bounded.shape, bounded.shape.step > 0);
        let stop = self.stop_before(bounded, factor);

        let (first, turns) = (self.first_bounds(each, &first, bounded), each.turns / factor as f32);
        let (header, phis) = self.e.open_loop(turns, |location| each.may_change(location), &first);
        let counter =
            old.phis(each.header).zip(&phis).find(|(phi, _)| *phi == shape.counter).map_or(stop, |(_, &new)| new);
        let (a, b) = if rises { (counter, stop) } else { (stop, counter) };
        let [body, rest] = self.e.branch(Condition::new(Test::Less, a, b), 1.0 - 1.0 / turns);

        if let Some(body) = body {
            self.e.current = body;
            self.fates[shape.test.index()] = Fate::Taken(shape.inside);
            match self.copy_turns(each, factor, &phis) {
                Ok(next) => self.e.close_loop(header, &next),
                Err(Stop::Ended) => {}
                Err(other) => return Err(other),
            }
            self.fates[shape.test.index()] = Fate::Pending;
        }
        self.set_polls(each, Fate::Dropped);
        self.states.fill(None);
        self.e.current = rest.ok_or(Stop::Ended)?;
        Ok(phis.into())
    }

    /// Only the last of them polls. Returns the next value of each phi.
    fn copy_turns(&mut self, each: &Loop, count: usize, first: &[Value]) -> Step<Values> {
        let mut values = Values::from_slice(first);
        for turn in 1..=count {
            self.set_polls(each, if turn == count { Fate::Pending } else { Fate::Dropped });
            values = self.copy_turn(each, &values)?;
        }
        Ok(values)
    }

    fn copy_turn(&mut self, each: &Loop, values: &[Value]) -> Step<Values> {
        self.states.fill(None);
        for (phi, &value) in self.old.phis(each.header).zip(values) {
            self.define(phi, value);
        }
        self.copy_nodes(each.header)?;
        for &block in &each.blocks[1..] {
            self.copy_block(block)?;
        }
        let back = self.edges[each.header.index()].pop().ok_or(Stop::Ended)?;
        self.e.current = back.block;
        Ok(back.values)
    }
}
