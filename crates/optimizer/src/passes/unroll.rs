//! Unrolling. A small counted loop gets another before it, which does several turns for each test as long as that many
//! are left.

use super::copy::{Copier, Fate};
use super::counted::{Bounded, Shape};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

const MIN_TURNS: f32 = 12.0;
/// Of the unrolled body. A guard counts for several nodes, since each copy gets an exit of its own.
const MAX_NODES: usize = 96;
const GUARD_NODES: usize = 5;
const MAX_FACTOR: usize = 4;

/// How many turns to do at once, if more than one.
pub fn factor(graph: &Graph, each: &Loop) -> Option<usize> {
    let exits = each.blocks.iter().flat_map(|&block| &graph[block].successors).filter(|&&next| !each.contains(next));
    if !each.is_innermost || each.turns < MIN_TURNS || each.calls > 0.0 || exits.count() != 1 {
        return None;
    }
    Shape::of(graph, each)?;
    let weight = |value: &Value| match graph[*value].op {
        Op::Phi | Op::Jump | Op::Poll { .. } | Op::KeepAlive | Op::ConstructorFence => 0,
        Op::New(_) | Op::Lock | Op::Routine(..) => MAX_NODES,
        Op::Guard(..) => GUARD_NODES,
        _ => 1,
    };
    let size: usize = each.blocks.iter().flat_map(|&block| &graph[block].nodes).map(weight).sum();
    Some((MAX_NODES / size).min(MAX_FACTOR)).filter(|&factor| factor > 1)
}

impl<'g> Copier<'_, 'g> {
    /// Returns the values with which the old loop does the turns that are left.
    pub fn unroll(&mut self, each: &'g Loop, bounded: &Bounded, first: Values) -> Step<Values> {
        let Some(factor) = factor(self.old, each) else { return Ok(first) };
        let (old, shape, rises) = (self.old, bounded.shape, bounded.shape.step > 0);
        let stop = self.stop_before(bounded, factor);

        let (first, turns) = (self.first_facts(each, &first, Some(bounded)), each.turns / factor as f32);
        let (header, phis) = self.e.open_loop(turns, |location| each.may_change(location), &first);
        let counter =
            old.phis(each.header).zip(&phis).find(|(phi, _)| *phi == shape.counter).map_or(stop, |(_, &new)| new);
        let (a, b) = if rises { (counter, stop) } else { (stop, counter) };
        let [body, rest] = self.e.branch(Condition::new(Test::Less, a, b), 1.0 - 1.0 / turns);

        if let Some(body) = body {
            self.e.current = body;
            self.fates[shape.test.index()] = Fate::Taken(shape.inside);
            let turn = |values: Values, turn: usize| {
                self.set_polls(each, if turn == factor { Fate::Pending } else { Fate::Dropped });
                self.copy_turn(each, &values)
            };
            match (1..=factor).try_fold(Values::from_slice(&phis), turn) {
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
