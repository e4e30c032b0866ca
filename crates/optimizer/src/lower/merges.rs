//! Where the values are at the start of a block that others jump to, and the moves on the way there.
//!
//! The most frequent predecessor has its way. A loop's header keeps in registers what the loop reads most, as far as the loop's
//! own values leave room.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Lowerer;
use super::chunks::{End, Label};
use super::moves::Spot;
use super::register_set::{Reg, RegSet};
use super::registers::{Held, OFTEN, Transfer, Transfers};
use super::uses::{self, CALL};
use super::x86_64::{FLOATING, GENERAL, SAVED, changes_registers, choose, class_of};
use crate::ir::*;

/// A loop with fewer calls in a turn keeps its values in any registers.
pub const FEW_CALLS: f32 = 0.3;
/// A block that runs in fewer of a loop's turns has no say in its registers, nor has a value that fewer read.
const FEW_TURNS: f32 = 0.15;
/// What a node may need beyond its operands and its result.
const TEMPORARIES: usize = 1;

const STORED: Held = Held { register: None, is_address: false, is_stored: true };

/// Where each live value is.
#[derive(Clone, Default)]
pub struct Assignment(Vec<(Value, Held)>);

pub struct Merge {
    label: Label,
    wanted: Assignment,
}

/// The end of a block that jumps.
struct Edge {
    from: BlockId,
    label: Label,
    assignment: Assignment,
    /// Of all the jumps to the block.
    share: f32,
}

impl Assignment {
    pub fn new(values: Vec<(Value, Held)>) -> Assignment {
        Assignment(values)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Held)> {
        self.0.iter().copied()
    }

    /// It has been sorted. A constant is nowhere.
    fn get(&self, value: Value) -> Held {
        self.0.binary_search_by_key(&value, |it| it.0).map_or(Held::default(), |at| self.0[at].1)
    }

    fn registers(&self) -> RegSet {
        self.iter().filter_map(|(_, held)| held.register).collect()
    }
}

fn is_phi_of(graph: &Graph, value: Value, block: BlockId) -> bool {
    graph[value].op == Op::Phi && graph[value].block == block
}

impl Lowerer<'_> {
    /// Ends the current block.
    pub fn jump(&mut self) {
        let (graph, from) = (self.graph, self.block);
        let to = graph[from].successors[0];
        if to <= from {
            return self.enter_merge(from);
        }
        for (phi, argument) in graph.phis(to).zip(graph.jump_arguments(from)) {
            if let Some(register) = self.registers.held(argument).register {
                self.hints.suggest(phi, register);
            }
        }
        let (label, mut assignment) = (self.label(), self.registers.assignment(self.uses.on_exit(from)));
        assignment.0.sort_unstable_by_key(|it| it.0);
        self.asm.chunks.end(End::Goto(label));
        self.ends[from.index()] = Some((label, assignment));
    }

    /// Ends the blocks before it that jump to `block`.
    pub fn plan_merge(&mut self, block: BlockId) -> (Label, Assignment) {
        let graph = self.graph;
        let before = || graph[block].predecessors.iter().copied().filter(|&from| from < block);
        let total: f32 = before().map(|from| graph[from].frequency).sum();
        let mut edges = Vec::new();
        for from in before() {
            let (label, assignment) = self.ends[from.index()].take().expect("an earlier block has been lowered");
            edges.push(Edge { from, label, assignment, share: graph[from].frequency / total });
        }
        let wanted = match self.loops.headed_by(block) {
            Some(each) => self.plan_header(each, &edges[0]),
            None => self.plan_join(block, &edges),
        };
        for (phi, held) in wanted.iter().filter(|it| is_phi_of(graph, it.0, block)) {
            self.hints.settle(phi, held.register);
        }
        let label = self.label_for(block);
        self.merges[block.index()] = Some(Merge { label, wanted: wanted.clone() });
        for edge in edges {
            self.start(edge.label);
            self.registers.resume(graph, &edge.assignment);
            self.enter_merge(edge.from);
        }
        (label, wanted)
    }

    fn enter_merge(&mut self, from: BlockId) {
        let to = self.graph[from].successors[0];
        let merge = self.merges[to.index()].take().expect("the merge has been planned");
        let mut transfers = Transfers::new();
        for (own, wanted) in merge.wanted.iter() {
            let value = self.incoming(own, from, to);
            let held = self.registers.held(value);
            if let Some(register) = wanted.register {
                transfers.push(Transfer { value, to: Spot::Register(register), as_address: wanted.is_address });
            }
            if wanted.is_stored && !(value == own && held.is_stored) {
                transfers.push(Transfer { value, to: Spot::Slot(self.slot(own)), as_address: false });
            }
        }
        self.transfer(&transfers);
        self.asm.chunks.end(End::Goto(merge.label));
        self.merges[to.index()] = Some(merge);
    }

    /// What a value that is live in `to` is called before the jump.
    fn incoming(&self, value: Value, from: BlockId, to: BlockId) -> Value {
        let position = || self.graph[to].predecessors.iter().position(|&block| block == from).unwrap_or(0);
        if is_phi_of(self.graph, value, to) { self.graph[value].args[position()] } else { value }
    }

    /// The registers in which the loop around a block wants values.
    pub fn promised_around(&self, block: BlockId) -> RegSet {
        let merge = self.loops.around(block).and_then(|each| self.merges[each.header.index()].as_ref());
        merge.map_or(RegSet::default(), |merge| merge.wanted.registers())
    }

    fn plan_join(&self, block: BlockId, edges: &[Edge]) -> Assignment {
        let first = edges.iter().rev().max_by(|a, b| a.share.total_cmp(&b.share)).expect("a block has a predecessor");
        let (mut phis, others): (Vec<_>, Vec<_>) =
            self.uses.on_entry(block).iter().copied().partition(|live| is_phi_of(self.graph, live.0, block));
        let mut wanted = Assignment::default();
        for &(value, distance) in &others {
            let (mut in_register, mut stored) = (0.0, 0.0);
            for (held, share) in edges.iter().map(|edge| (edge.assignment.get(value), edge.share)) {
                in_register += if held.register.is_some() { share } else { 0.0 };
                stored += if held.is_stored { share } else { 0.0 };
            }
            let held = first.assignment.get(value);
            let stays = in_register > if distance < CALL { 0.4 } else { 0.85 } || stored < 0.5;
            let held = if stays && held.register.is_some() { Held { is_stored: stored > 0.7, ..held } } else { STORED };
            wanted.0.push((value, held));
        }
        phis.sort_by_key(|live| live.1);
        let mut taken = wanted.registers();
        let before = |phi| first.assignment.get(self.incoming(phi, first.from, block));
        let inherited: RegSet = phis.iter().filter_map(|live| before(live.0).register).collect();
        for (phi, distance) in phis {
            let (class, held) = (class_of(self.graph[phi].ty), before(phi));
            let free = self.registers.usable(class) - taken;
            let hinted = self.hints.register_for(phi).filter(|&register| (free - inherited).has(register));
            let own = held.register.filter(|&register| free.has(register));
            let register = match own {
                None if distance < CALL => hinted.or(choose(free - inherited)).or(choose(free)).or_else(|| {
                    let has_one = |&at: &usize| wanted.0[at].1.register.is_some_and(|register| class.has(register));
                    let furthest = (0..others.len()).filter(has_one).max_by_key(|&at| others[at].1);
                    let furthest = furthest.filter(|&at| others[at].1 > distance)?;
                    std::mem::replace(&mut wanted.0[furthest].1, STORED).register
                }),
                own => own,
            };
            taken = taken | register.into_iter().collect();
            let is_address = held.is_address && (self.mode(phi).is_base || edges.len() == 1);
            wanted.0.push((phi, register.map_or(STORED, |_| Held { register, is_address, is_stored: false })));
        }
        wanted
    }

    fn plan_header(&mut self, each: &Loop, entry: &Edge) -> Assignment {
        let (graph, header) = (self.graph, each.header);
        let (mut reads, mut calls, mut pressure) = (HashMap::<Value, f32>::default(), 0.0, [0; 2]);
        for &block in &each.blocks {
            let turns = graph[block].frequency / graph[header].frequency;
            for node in graph[block].nodes.iter().map(|&value| &graph[value]) {
                calls += if changes_registers(node.op) { turns } else { 0.0 };
                for value in self.selection.reads(node) {
                    *reads.entry(value).or_default() += turns;
                }
            }
            if turns >= FEW_TURNS {
                let own = self.next.pressure(self.selection, self.uses, block);
                pressure = [0, 1].map(|at| pressure[at].max(own[at]));
            }
        }
        let mut wanted = Assignment::default();
        for (class, pressure) in [GENERAL, FLOATING].into_iter().zip(pressure) {
            let live = self.uses.on_entry(header).iter().filter(|live| class_of(graph[live.0].ty) == class);
            let candidate = |&(value, distance): &(Value, u32)| Candidate {
                value,
                distance,
                is_phi: is_phi_of(self.graph, value, header),
                is_primitive: graph[value].ty != Ty::Ref,
                reads: reads.get(&value).copied().unwrap_or(0.0),
                before: entry.assignment.get(self.incoming(value, entry.from, header)),
                may_have: RegSet::default(),
                register: None,
            };
            let mut all: Vec<Candidate> = live.map(candidate).collect();
            all.sort_by_key(|it| (Reverse(it.worth().to_bits()), it.value));
            let class = if graph[header].frequency >= OFTEN { class } else { self.registers.usable(class) };
            let is_crowded =
                if calls < FEW_CALLS { share_out(&mut all, class, pressure) } else { share_saved(&mut all, class) };
            pick_registers(&mut all, self.registers.usable(class));
            wanted.0.extend(all.iter().map(|it| {
                let is_stored = !it.is_phi && (it.before.is_stored || calls > 0.0 || is_crowded);
                let is_address =
                    self.mode(it.value).is_base && !it.is_primitive || it.before.is_address && it.reads == 0.0;
                (it.value, it.register.map_or(STORED, |_| Held { register: it.register, is_address, is_stored }))
            }));
        }
        wanted
    }
}

/// A value that is live at a loop's header.
struct Candidate {
    value: Value,
    distance: u32,
    is_phi: bool,
    is_primitive: bool,
    /// In each turn.
    reads: f32,
    before: Held,
    /// Empty if it is to be in its slot.
    may_have: RegSet,
    register: Option<Reg>,
}

impl Candidate {
    /// What a register saves in each turn. A phi is written too.
    fn worth(&self) -> f32 {
        self.reads + if self.is_phi && uses::is_read(self.distance) { 1.0 } else { 0.0 }
    }
}

/// For a loop that hardly calls. Returns whether some values are left without a register for want of room.
fn share_out(all: &mut [Candidate], class: RegSet, pressure: usize) -> bool {
    let invariants = all.iter().filter(|it| !it.is_phi).count();
    let own = pressure.saturating_sub(invariants) + TEMPORARIES;
    for phi in all.iter_mut().filter(|it| it.is_phi).take(class.len() - 2 * TEMPORARIES) {
        phi.may_have = class;
    }
    let room = class.len().saturating_sub(own.max(all.len() - invariants + TEMPORARIES));
    let is_wanted = |it: &&mut Candidate| it.reads >= FEW_TURNS || it.before.register.is_some() && !it.before.is_stored;
    for invariant in all.iter_mut().filter(|it| !it.is_phi).filter(is_wanted).take(room) {
        invariant.may_have = class;
    }
    room < invariants
}

/// For a loop that calls. Only the registers that callees save last through a turn.
fn share_saved(all: &mut [Candidate], class: RegSet) -> bool {
    let (saved, others) = (class & SAVED, class - SAVED);
    for lasting in all.iter_mut().filter(|it| it.is_primitive && it.worth() >= FEW_TURNS).take(saved.len()) {
        lasting.may_have = saved;
    }
    let is_read_soon = |it: &&mut Candidate| it.is_phi && it.distance < CALL && it.may_have.first().is_none();
    for phi in all.iter_mut().filter(is_read_soon).take(others.len() / 2) {
        phi.may_have = others;
    }
    true
}

/// Each keeps the register that it has before the loop, if it may.
fn pick_registers(all: &mut [Candidate], usable: RegSet) {
    let mut taken = RegSet::default();
    for it in all.iter_mut() {
        it.register = it.before.register.filter(|&register| (it.may_have - taken).has(register));
        taken = taken | it.register.into_iter().collect();
    }
    for it in all.iter_mut().filter(|it| it.register.is_none()) {
        it.register = choose((it.may_have & usable) - taken).or(choose(it.may_have - taken));
        taken = taken | it.register.into_iter().collect();
    }
}
