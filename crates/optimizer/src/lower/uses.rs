//! Which values are live, and how far away the next use of each is: about the nodes on the shortest way there, with more for a
//! call or an unlikely edge.

use super::x86_64::{FLOATING, class_of};
use std::ops::Range;

use super::selection::Selection;
use super::x86_64::changes_registers;
use crate::ir::*;

/// What a call on the way adds. Few registers outlast one.
pub const CALL: u32 = 1 << 10;
/// For a value that is only kept: by a state, or for the collector.
const KEPT: u32 = 1 << 28;
const DEAD: u32 = u32::MAX;
/// What an edge adds for each time that another is taken in its place.
const DETOUR: f32 = 8.0;
const MAX_DETOUR: f32 = (16 * CALL) as f32;

/// Values with their distances. Constants are never live.
pub type Live = [(Value, u32)];

pub struct Uses {
    /// With the block's own phis.
    on_entry: Vec<Vec<(Value, u32)>>,
    /// With what it gives to phis.
    on_exit: Vec<Vec<(Value, u32)>>,
}

/// Whether a distance is that of a use that wants a register.
pub fn is_read(distance: u32) -> bool {
    distance < KEPT / 2
}

fn further(distance: u32, more: u32) -> u32 {
    (distance + more).min(KEPT)
}

fn cost(op: Op) -> u32 {
    if changes_registers(op) { CALL } else { 1 }
}

pub fn is_variable(graph: &Graph, value: Value) -> bool {
    !matches!(graph[value].op, Op::Const(_) | Op::Object(_) | Op::Virtual)
}

/// What a node needs, but not in a register.
pub fn kept_by<'g>(graph: &'g Graph, node: &'g Node) -> impl Iterator<Item = Value> + 'g {
    let own = node.args.first().copied().filter(|_| node.op == Op::KeepAlive);
    let in_state = node.state.into_iter().flat_map(|state| graph[state].values());
    own.into_iter().chain(in_state).filter(|&value| is_variable(graph, value))
}

/// Collects the least distance of each value.
struct Nearest {
    distances: Vec<u32>,
    values: Vec<Value>,
}

impl Nearest {
    fn offer(&mut self, value: Value, distance: u32) {
        let known = &mut self.distances[value.index()];
        if *known == DEAD {
            self.values.push(value);
        }
        *known = distance.min(*known);
    }

    fn take(&mut self, to: &mut Vec<(Value, u32)>) {
        to.clear();
        to.reserve(self.values.len());
        for value in self.values.drain(..) {
            to.push((value, std::mem::replace(&mut self.distances[value.index()], DEAD)));
        }
    }
}

impl Uses {
    pub fn of(selection: &Selection, loops: &Loops) -> Uses {
        let graph = &selection.graph;
        let mut nearest = Nearest { distances: vec![DEAD; graph.nodes.len()], values: Vec::new() };
        let mut uses =
            Uses { on_entry: vec![Vec::new(); graph.blocks.len()], on_exit: vec![Vec::new(); graph.blocks.len()] };
        let comes_in = |value: Value, block| graph[value].block != block || graph[value].op == Op::Phi;
        let mut lengths = Vec::with_capacity(graph.blocks.len());
        for block in graph.block_ids() {
            let (mut clock, mut last_state) = (0, None);
            for node in graph[block].nodes.iter().map(|&value| &graph[value]) {
                for value in
                    selection.reads(node).into_iter().filter(|&it| is_variable(graph, it) && comes_in(it, block))
                {
                    nearest.offer(value, clock);
                }
                if node.state.is_none() || std::mem::replace(&mut last_state, node.state) != node.state {
                    for value in kept_by(graph, node).filter(|&value| comes_in(value, block)) {
                        nearest.offer(value, KEPT);
                    }
                }
                clock += cost(node.op);
            }
            nearest.take(&mut uses.on_entry[block.index()]);
            lengths.push(clock);
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for block in graph.block_ids().rev() {
                uses.offer_successors(graph, loops, block, &mut nearest);
                nearest.take(&mut uses.on_exit[block.index()]);
                for &(value, distance) in uses.on_entry(block) {
                    nearest.offer(value, distance);
                }
                for &(value, distance) in uses.on_exit(block).iter().filter(|live| comes_in(live.0, block)) {
                    nearest.offer(value, further(distance, lengths[block.index()]));
                }
                // Only a latch has been done before its successor.
                let has_more = nearest.values.len() > uses.on_entry(block).len();
                has_grown |= has_more && graph.is_header(block);
                nearest.take(&mut uses.on_entry[block.index()]);
            }
        }
        uses
    }

    fn offer_successors(&self, graph: &Graph, loops: &Loops, block: BlockId, nearest: &mut Nearest) {
        let successors = &graph[block].successors;
        let likeliest = successors.iter().map(|&next| graph[next].frequency).fold(MIN_FREQUENCY, f32::max);
        for &next in successors {
            let leaves_loop = loops.around(block).is_some_and(|each| !each.contains(next));
            let odds = likeliest / graph[next].frequency.max(MIN_FREQUENCY) - 1.0;
            let detour = (DETOUR * odds).min(MAX_DETOUR) as u32 + if leaves_loop { CALL / 2 } else { 0 };
            let position = graph[next].predecessors.iter().position(|&from| from == block).unwrap_or(0);
            for &(value, distance) in self.on_entry(next) {
                let node = &graph[value];
                let value = if node.op == Op::Phi && node.block == next { node.args[position] } else { value };
                if is_variable(graph, value) {
                    nearest.offer(value, further(distance, detour));
                }
            }
        }
    }

    pub fn on_entry(&self, block: BlockId) -> &Live {
        &self.on_entry[block.index()]
    }

    pub fn on_exit(&self, block: BlockId) -> &Live {
        &self.on_exit[block.index()]
    }
}

/// The same within one block, as its nodes are lowered. A constant is live here up to its last use in the block.
pub struct NextUses {
    /// By the clock, for each value, after the current node.
    times: Vec<u32>,
    clock: u32,
    /// The uses of the block, the last first, each with the value's time after it.
    uses: Vec<(Value, u32)>,
    /// For each node to come, where its uses start, and where those that it reads do.
    nodes: Vec<(usize, usize)>,
    current: Range<usize>,
    first_read: usize,
    /// Those that the block's end has left with a time.
    left: Vec<Value>,
}

impl NextUses {
    pub fn new(graph: &Graph) -> NextUses {
        let (uses, nodes, left) = Default::default();
        NextUses { times: vec![DEAD; graph.nodes.len()], clock: 0, uses, nodes, current: 0..0, first_read: 0, left }
    }

    pub fn enter(&mut self, selection: &Selection, live: &Uses, block: BlockId) {
        let graph = &selection.graph;
        let passed = self.uses.drain(..).map(|used| used.0);
        for value in passed.chain(self.left.drain(..)) {
            self.times[value.index()] = DEAD;
        }
        self.nodes.clear();
        self.clock = graph[block].nodes.iter().map(|&value| cost(graph[value].op)).sum::<u32>() + 1;
        for &(value, distance) in live.on_exit(block) {
            self.times[value.index()] = further(distance, self.clock);
            self.left.push(value);
        }
        let mut last_state = None;
        for node in graph[block].nodes.iter().rev().map(|&value| &graph[value]) {
            self.clock -= cost(node.op);
            let start = self.uses.len();
            if node.state.is_none() || std::mem::replace(&mut last_state, node.state) != node.state {
                for value in kept_by(graph, node) {
                    if self.is_dead(value) {
                        self.note(value, KEPT);
                    }
                }
            }
            self.nodes.push((start, self.uses.len()));
            for value in selection.reads(node) {
                self.note(value, self.clock);
            }
        }
        (self.clock, self.current) = (1, self.uses.len()..self.uses.len());
    }

    fn note(&mut self, value: Value, time: u32) {
        self.uses.push((value, std::mem::replace(&mut self.times[value.index()], time)));
    }

    /// Goes on to the next node, whose operation this is.
    pub fn advance(&mut self, op: Op) {
        let (start, first_read) = self.nodes.pop().expect("the block has another node");
        (self.current, self.first_read) = (start..self.current.start, first_read);
        for &(value, time) in self.uses[self.current.clone()].iter().rev() {
            self.times[value.index()] = time;
        }
        self.clock += cost(op);
    }

    /// By the current node.
    pub fn read(&self) -> impl Iterator<Item = Value> {
        self.uses[self.first_read..self.current.end].iter().map(|used| used.0)
    }

    /// Those whose last use the current node is.
    pub fn dying(&self) -> impl Iterator<Item = Value> {
        self.uses[self.current.clone()].iter().filter(|used| used.1 == DEAD).map(|used| used.0)
    }

    /// Whether nothing after the current node needs it.
    pub fn is_dead(&self, value: Value) -> bool {
        self.times[value.index()] == DEAD
    }

    /// From the end of the current node.
    pub fn distance(&self, value: Value) -> u32 {
        self.times[value.index()].saturating_sub(self.clock)
    }

    /// The most values that are live at once in a block, for general registers and for the others. It goes through the block.
    pub fn pressure(&mut self, selection: &Selection, live: &Uses, block: BlockId) -> [usize; 2] {
        let graph = &selection.graph;
        let class = |value: Value| usize::from(class_of(graph[value].ty) == FLOATING);
        self.enter(selection, live, block);
        let mut now = [0; 2];
        for &(value, _) in live.on_entry(block) {
            now[class(value)] += 1;
        }
        let mut most = now;
        for &value in &graph[block].nodes {
            self.advance(graph[value].op);
            for dying in self.dying().filter(|&dying| is_variable(graph, dying)) {
                now[class(dying)] -= 1;
            }
            now[class(value)] += usize::from(graph[value].op != Op::Phi && !self.is_dead(value));
            most = [0, 1].map(|at| most[at].max(now[at]));
        }
        most
    }
}
