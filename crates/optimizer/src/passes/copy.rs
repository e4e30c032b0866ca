//! Copying a graph through the editor, block by block. The other passes are what it does differently on the way.

use smallvec::SmallVec;

use super::escape::Unmade;
use super::vectorize::Plan;
use crate::context::Context;
use crate::edit::{Condition, Editor, Step, Stop};
use crate::ir::*;

pub enum Purpose {
    /// With the objects that do not escape, by value.
    TakeApart(Vec<bool>),
    /// Moves work out of loops, and spells out boxing.
    Hoist,
    /// Vectorises or unrolls loops, and turns small choices into selects.
    Straighten,
}

/// An open block of the new graph, on its way to a block of the old one.
pub struct Edge {
    pub block: BlockId,
    /// For each phi.
    pub values: Values,
    pub unmade: Unmade,
}

/// What has become of an old node before the copy reaches it.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Pending,
    Hoisted,
    /// A guard that a test before its loop stands for.
    Predicated,
    Dropped,
    /// A branch that is known to go to the successor at this position.
    Taken(usize),
}

pub struct Copier<'c, 'g> {
    pub e: Editor<'c>,
    pub old: &'g Graph,
    pub loops: &'g Loops,
    pub purpose: Purpose,
    /// These two are indexed by old value.
    pub values: Vec<Value>,
    pub fates: Vec<Fate>,
    pub states: Vec<Option<StateId>>,
    pub edges: Vec<Vec<Edge>>,
    pub unmade: Unmade,
    /// The state before the loop that is being entered.
    pub entry_state: Option<StateId>,
    /// For each loop that has been opened, its old header and the new one.
    open_loops: Vec<(BlockId, BlockId, Unmade)>,
}

impl<'c, 'g> Copier<'c, 'g> {
    pub fn new(context: &'c Context<'c>, old: &'g Graph, loops: &'g Loops, purpose: Purpose) -> Copier<'c, 'g> {
        Copier {
            e: Editor::new(context, old.tables.clone()),
            old,
            loops,
            purpose,
            values: vec![Value::NONE; old.nodes.len()],
            fates: vec![Fate::Pending; old.nodes.len()],
            states: vec![None; old.states.len()],
            edges: old.blocks.iter().map(|_| Vec::new()).collect(),
            unmade: Unmade::default(),
            entry_state: None,
            open_loops: Vec::new(),
        }
    }

    pub fn run(mut self) -> Step<Graph> {
        self.copy_nodes(BlockId::ENTRY)?;
        for block in self.old.block_ids().skip(1) {
            self.copy_block(block)?;
        }
        Ok(self.e.graph)
    }

    pub fn value(&mut self, old: Value) -> Value {
        if self.values[old.index()] == Value::NONE {
            self.values[old.index()] = match self.old[old].op {
                Op::Const(bits) => self.e.constant(self.old[old].ty, bits),
                Op::Object(object) => self.e.object(object),
                Op::Virtual => self.e.floating(Op::Virtual, Ty::Ref, self.old[old].facts),
                _ => unreachable!("a value is copied before its uses"),
            };
        }
        self.values[old.index()]
    }

    pub fn arguments(&mut self, node: &Node) -> Values {
        node.args.iter().map(|&argument| self.value(argument)).collect()
    }

    pub fn define(&mut self, old: Value, new: Value) {
        self.values[old.index()] = new;
        if self.old[old].is_narrowed {
            self.e.graph[new].is_narrowed = true;
        }
    }

    pub fn state(&mut self, old: StateId) -> StateId {
        if let Some(known) = self.states[old.0 as usize] {
            return known;
        }
        let mut state = self.old[old].clone();
        for value in state.values_mut() {
            *value = self.value(*value);
        }
        for object in &mut state.objects {
            object.name = self.value(object.name);
        }
        self.unmade.describe_in(&mut state);
        *self.states[old.0 as usize].insert(self.e.add_state(state))
    }

    pub fn copy_block(&mut self, block: BlockId) -> Step {
        let mut edges = std::mem::take(&mut self.edges[block.index()]);
        match (self.loops.headed_by(block), edges.len()) {
            (_, 0) => return Ok(()),
            (Some(each), _) => match self.enter_loop(each, edges.remove(0)) {
                Err(Stop::Ended) => return Ok(()),
                entered => entered?,
            },
            (None, _) => self.join(block, edges)?,
        }
        self.copy_nodes(block)
    }

    fn join(&mut self, block: BlockId, edges: Vec<Edge>) -> Step {
        let mut inputs: Vec<Values> =
            (0..edges[0].values.len()).map(|at| edges.iter().map(|edge| edge.values[at]).collect()).collect();
        let phi_count = inputs.len();
        let mut unmade = Unmade::common(&mut self.e, &edges, &mut inputs)?;
        let blocks: SmallVec<[BlockId; 4]> = edges.iter().map(|edge| edge.block).collect();
        let merged = self.e.merge(&blocks, &inputs);
        for (phi, &value) in self.old.phis(block).zip(&merged) {
            self.define(phi, value);
        }
        unmade.take_merged(&merged[phi_count..]);
        self.unmade = unmade;
        Ok(())
    }

    fn enter_loop(&mut self, each: &'g Loop, edge: Edge) -> Step {
        (self.e.current, self.unmade) = (edge.block, edge.unmade);
        let mut first = edge.values;
        if let Purpose::Hoist = self.purpose {
            let before = self.old[self.old[each.header].predecessors[0]].nodes.iter().map(|&value| &self.old[value]);
            let state = before.rev().find(|node| node.op == Op::LoopEntry).and_then(|node| node.state);
            self.entry_state = state.map(|state| self.state(state));
            self.hoist(each)?;
        }
        let counted = if let Purpose::TakeApart(_) = self.purpose { None } else { self.bound(each, &first)? };
        if let Some(counted) = &counted {
            match self.purpose {
                Purpose::Hoist => self.predicate(each, counted)?,
                _ if let Some(plan) = Plan::of(self.old, each) => {
                    first = self.vectorize(each, &plan, counted, first)?
                }
                _ => first = self.unroll(each, counted, first)?,
            }
        }
        let mut first = self.first_facts(each, &first, counted.as_ref());
        let phi_count = first.len();
        let changing = self.changing_fields(each, &mut first);
        let (header, phis) = self.e.open_loop(each.turns, |location| each.may_change(location), &first);
        for (phi, &value) in self.old.phis(each.header).zip(&phis) {
            self.define(phi, value);
        }
        let at_header = self.unmade.take_phis(changing, &phis[phi_count..]);
        self.open_loops.push((each.header, header, at_header));
        Ok(())
    }

    /// The first value of each phi, and what holds of the phi in every turn.
    pub fn first_facts(
        &self,
        each: &Loop,
        first: &[Value],
        counted: Option<&super::counted::Bounded>,
    ) -> Vec<(Value, Facts)> {
        let facts = self.old.phis(each.header).zip(first).map(|(phi, &value)| match counted {
            Some(counted) if counted.shape.counter == phi => (value, counted.facts),
            // What is known of the next value cannot rest on more than was known of the phi.
            _ => (value, self.e.facts(value).union(self.old[self.old[phi].args[1]].facts)),
        });
        facts.collect()
    }

    pub fn copy_nodes(&mut self, block: BlockId) -> Step {
        let nodes = self.old[block].nodes.iter().skip_while(|&&value| self.old[value].op == Op::Phi);
        match nodes.copied().try_for_each(|value| self.copy_node(block, value)) {
            Err(Stop::Ended) => Ok(()),
            other => other,
        }
    }

    pub fn copy_node(&mut self, block: BlockId, value: Value) -> Step {
        let (node, fate) = (&self.old[value], self.fates[value.index()]);
        if matches!(fate, Fate::Hoisted | Fate::Dropped) || self.take_apart(value) {
            return Ok(());
        }
        let args = self.arguments(node);
        self.e.place = node.place;
        let condition = |test, holds| Condition { test, a: args[0], b: args[1], holds };
        let new = match (node.op, fate) {
            (Op::Guard(test, holds), Fate::Predicated) => {
                self.e.assume(condition(test, holds));
                return Ok(());
            }
            (Op::Guard(test, holds), _) => {
                if let Some(state) =
                    node.state.filter(|_| !self.e.proves(condition(test, holds))).map(|state| self.state(state))
                {
                    self.e.guard(condition(test, holds), |_| state)?;
                }
                return Ok(());
            }
            (Op::Branch(test), Fate::Taken(side)) => {
                self.e.assume(condition(test, side == 0));
                return self.go_to(self.old[block].successors[side], Values::new());
            }
            (Op::Branch(test), _)
                if matches!(self.purpose, Purpose::Straighten) && super::select::is_choice(self.old, block) =>
            {
                return self.choose(block, condition(test, true));
            }
            (Op::Branch(test), _) => {
                let shares = self.shares(block);
                let sides = self.e.branch(condition(test, true), shares[0] / (shares[0] + shares[1]));
                return self.send(block, sides);
            }
            (Op::Switch(table), _) if let Some(key) = self.e.facts(args[0]).constant() => {
                let case = self.old.tables.switches[table as usize].iter().find(|case| i64::from(case.0) == key);
                return self.go_to(self.old[block].successors[case.map_or(0, |case| case.1 as usize)], Values::new());
            }
            (Op::Switch(_) | Op::Catch(_), _) => {
                let sides = self.e.fork(node.op, &args, &self.shares(block));
                return self.send(block, sides.into_iter().map(Some));
            }
            (Op::Jump, _) => {
                let values = self.old.jump_arguments(block).map(|value| self.value(value)).collect();
                return self.go_to(self.old[block].successors[0], values);
            }
            (Op::Return | Op::Deoptimize | Op::Unreachable, _) => {
                let state = node.state.map(|state| self.state(state));
                return Err(self.e.end(node.op, &args, state));
            }
            (Op::LoopEntry, _) if matches!(self.purpose, Purpose::Hoist) => return Ok(()),
            (Op::Box(field), _) if matches!(self.purpose, Purpose::Hoist) => {
                self.spell_out_box(field, &args, node.state)
            }
            (Op::Parameter(_), _) => self.e.append(node.op, node.ty, &[], node.facts),
            (op, _) => {
                let (state, new) = (node.state.map(|state| self.state(state)), self.e.emit(op, node.ty, &args));
                if let Some(state) = state {
                    self.e.graph[new].state = Some(state);
                }
                new
            }
        };
        self.define(value, new);
        Ok(())
    }

    fn shares(&self, block: BlockId) -> SmallVec<[f32; 2]> {
        let frequencies = self.old[block].successors.iter().map(|&successor| self.old[successor].frequency);
        let total: f32 = frequencies.clone().sum();
        frequencies.map(|frequency| frequency / total).collect()
    }

    fn send(&mut self, from: BlockId, sides: impl IntoIterator<Item = Option<BlockId>>) -> Step {
        for (side, successor) in sides.into_iter().zip(&self.old[from].successors) {
            let edge = side.map(|block| Edge { block, values: Values::new(), unmade: self.unmade.clone() });
            self.edges[successor.index()].extend(edge);
        }
        Err(Stop::Ended)
    }

    pub fn go_to(&mut self, target: BlockId, mut values: Values) -> Step {
        let unmade = std::mem::take(&mut self.unmade);
        match self.open_loops.iter().rposition(|open| open.0 == target) {
            Some(position) => {
                let (_, header, at_header) = self.open_loops.remove(position);
                unmade.give_next(&mut self.e, &at_header, &mut values)?;
                self.e.close_loop(header, &values);
            }
            None => self.edges[target.index()].push(Edge { block: self.e.current, values, unmade }),
        }
        Err(Stop::Ended)
    }
}
