//! Copying a graph through the editor, block by block. A pass is what a [`Rewrite`] does differently on the way.
//!
//! Blocks are copied in their order, so all edges into a block but a loop's back edge are known when its turn comes. A
//! block that no edge reaches, because the editor has decided a branch, is left out.

use smallvec::SmallVec;

use crate::context::Context;
use crate::edit::{Condition, Editor, Step, Stop};
use crate::ir::*;

/// Each hook gets the whole copier, in which the rewrite's own data is `pass`. The defaults change nothing.
pub trait Rewrite: Sized {
    type Path: PathState;

    /// Returns whether it has dealt with a node of the old graph. If not, the node is copied.
    fn node(_: &mut Copier<Self>, _: Value) -> Step<bool> {
        Ok(false)
    }

    /// May add code before a loop. Takes the first value of each phi, and returns those with which the loop is to start,
    /// each with what holds of it in every turn. Any beyond the old loop's phis are for [`PathState::take_phis`].
    fn enter_loop<'g>(copier: &mut Copier<'_, 'g, Self>, each: &'g Loop, first: Values) -> Step<Vec<(Value, Facts)>> {
        Ok(copier.first_facts(each, &first))
    }
}

/// What a rewrite knows along one path of the copy. Where paths meet, it may need phis of its own.
pub trait PathState: Clone + Default {
    /// Adds the inputs of each phi that it needs.
    fn merge(_: &mut Editor, _: &[Edge<Self>], _inputs: &mut Vec<Values>) -> Step<Self> {
        Ok(Self::default())
    }

    /// Gets the phis that it has asked for, at a merge or at a loop's header.
    fn take_phis(&mut self, _: &[Value]) {}

    /// At a loop's latch, adds the next value of each phi that it asked for when it was `at_header`.
    fn give_next(&self, _: &mut Editor, _at_header: &Self, _next: &mut Values) -> Step {
        Ok(())
    }

    /// Adds to a state what the interpreter would otherwise miss.
    fn complete(&self, _: &Graph, _: &mut State) {}
}

impl PathState for () {}

/// An open block of the new graph, on its way to a block of the old one.
pub struct Edge<P> {
    pub block: BlockId,
    /// For each phi.
    pub values: Values,
    pub path: P,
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
    /// A branch on equality, of whose operands one is known never to be greater.
    Ordered {
        is_left_less: bool,
    },
}

pub struct Copier<'c, 'g, R: Rewrite> {
    pub e: Editor<'c>,
    pub old: &'g Graph,
    pub loops: &'g Loops,
    pub pass: R,
    /// These two are indexed by old value.
    pub values: Vec<Value>,
    pub fates: Vec<Fate>,
    pub states: Vec<Option<StateId>>,
    pub edges: Vec<Vec<Edge<R::Path>>>,
    /// That of the editor's current block.
    pub path: R::Path,
    /// For each loop that has been opened, its old header and the new one.
    open_loops: Vec<(BlockId, BlockId, R::Path)>,
}

/// `loops` are those of `old`.
pub fn copy<R: Rewrite>(context: &Context, old: &Graph, loops: &Loops, pass: R) -> Step<Graph> {
    let mut copier = Copier {
        e: Editor::new(context, old.tables.clone()),
        old,
        loops,
        pass,
        values: vec![Value::NONE; old.nodes.len()],
        fates: vec![Fate::Pending; old.nodes.len()],
        states: vec![None; old.states.len()],
        edges: old.blocks.iter().map(|_| Vec::new()).collect(),
        path: R::Path::default(),
        open_loops: Vec::new(),
    };
    copier.copy_nodes(BlockId::ENTRY)?;
    for block in old.block_ids().skip(1) {
        copier.copy_block(block)?;
    }
    Ok(copier.e.graph)
}

impl<'g, R: Rewrite> Copier<'_, 'g, R> {
    /// What has become of a value of the old graph.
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
        self.path.complete(&self.e.graph, &mut state);
        *self.states[old.0 as usize].insert(self.e.graph.add_state(state))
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

    fn join(&mut self, block: BlockId, edges: Vec<Edge<R::Path>>) -> Step {
        let mut inputs: Vec<Values> =
            (0..edges[0].values.len()).map(|at| edges.iter().map(|edge| edge.values[at]).collect()).collect();
        let phi_count = inputs.len();
        self.path = R::Path::merge(&mut self.e, &edges, &mut inputs)?;
        let blocks: SmallVec<[BlockId; 4]> = edges.iter().map(|edge| edge.block).collect();
        let merged = self.e.merge(&blocks, &inputs);
        for (phi, &value) in self.old.phis(block).zip(&merged) {
            self.define(phi, value);
        }
        self.path.take_phis(&merged[phi_count..]);
        Ok(())
    }

    fn enter_loop(&mut self, each: &'g Loop, edge: Edge<R::Path>) -> Step {
        let phi_count = edge.values.len();
        (self.e.current, self.path) = (edge.block, edge.path);
        let first = R::enter_loop(self, each, edge.values)?;
        let (header, phis) = self.e.open_loop(each.turns, |location| each.may_change(location), &first);
        for (phi, &value) in self.old.phis(each.header).zip(&phis) {
            if self.fates[phi.index()] != Fate::Dropped {
                self.define(phi, value);
            }
        }
        self.open_loops.push((each.header, header, self.path.clone()));
        self.path.take_phis(&phis[phi_count..]);
        Ok(())
    }

    /// The first value of each phi, and what holds of the phi in every turn.
    pub fn first_facts(&self, each: &Loop, first: &[Value]) -> Vec<(Value, Facts)> {
        // What is known of the next value cannot rest on more than was known of the phi.
        let of_next = self.old.phis(each.header).map(|phi| self.old[self.old[phi].args[1]].facts);
        first.iter().zip(of_next).map(|(&value, next)| (value, self.e.facts(value).union(next))).collect()
    }

    /// Whether a value of the old graph is the same in every turn of a loop, and has been copied before it.
    pub fn is_invariant(&self, each: &Loop, value: Value) -> bool {
        !each.contains(self.old[value].block) || self.fates[value.index()] == Fate::Hoisted
    }

    /// All but the phis.
    pub fn copy_nodes(&mut self, block: BlockId) -> Step {
        let old = self.old;
        for &value in old[block].nodes.iter().skip_while(|&&value| old[value].op == Op::Phi) {
            match self.copy_node(value) {
                Err(Stop::Ended) => break,
                copied => copied?,
            }
        }
        Ok(())
    }

    pub fn copy_node(&mut self, value: Value) -> Step {
        let (node, fate) = (&self.old[value], self.fates[value.index()]);
        self.e.place = node.place;
        if matches!(fate, Fate::Hoisted | Fate::Dropped) || R::node(self, value)? {
            return Ok(());
        }
        let (block, args) = (node.block, self.arguments(node));
        let condition = |test, holds| Condition { test, a: args[0], b: args[1], holds };
        let new = match (node.op, fate) {
            (Op::Guard(test, holds), Fate::Predicated) => {
                self.e.assume(condition(test, holds));
                return Ok(());
            }
            (Op::Guard(test, holds), _) => {
                if !self.e.proves(condition(test, holds)) {
                    let state = self.state(node.state.expect("a guard has a state"));
                    self.e.guard(condition(test, holds), state)?;
                }
                return Ok(());
            }
            (Op::Branch(test), Fate::Taken(side)) => {
                self.e.assume(condition(test, side == 0));
                return self.go_to(self.old[block].successors[side], Values::new());
            }

            (Op::Branch(test), _) => {
                let passes = match fate {
                    Fate::Ordered { is_left_less: true } => condition(Test::Less, false),
                    Fate::Ordered { .. } => Condition::new(Test::Less, args[1], args[0]).not(),
                    _ => condition(test, true),
                };
                let shares = self.shares(block);
                let sides = self.e.branch(passes, shares[0] / (shares[0] + shares[1]));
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
            if let Some(block) = side {
                self.edges[successor.index()].push(Edge { block, values: Values::new(), path: self.path.clone() });
            }
        }
        Err(Stop::Ended)
    }

    pub fn go_to(&mut self, target: BlockId, mut values: Values) -> Step {
        let path = std::mem::take(&mut self.path);
        match self.open_loops.iter().rposition(|open| open.0 == target) {
            Some(position) => {
                let (_, header, at_header) = self.open_loops.remove(position);
                path.give_next(&mut self.e, &at_header, &mut values)?;
                self.e.close_loop(header, &values);
            }
            None => self.edges[target.index()].push(Edge { block: self.e.current, values, path }),
        }
        Err(Stop::Ended)
    }
}
