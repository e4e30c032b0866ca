//! Choosing the nodes that become a part of another's instruction. It changes the graph, so that the arguments of each node that is
//! left are what its instructions read.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::MemoryOrder;
use smallvec::SmallVec;

use super::addressing;
use super::x86_64::{Machine, Strip};
use crate::ir::liveness::read_arguments;
use crate::ir::*;
use crate::passes::remove_unused;

/// Gives the same value, in a register of its own.
pub const COPY: Op = Op::Unary(Unary::Reinterpret);
/// The largest shift that an address can make.
pub const MAX_SHIFT: i64 = 3;
/// A load waits for its user beyond so many others at most, since the registers of its address wait with it.
const MAX_WAITING_LOADS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// An access is at its first argument, plus this, plus its second if it has an index.
    pub displacement: i32,
    pub has_index: bool,
    /// Of an index, or of the second operand of a sum.
    pub shift: u8,
    /// A load that is in no block, since its user does it.
    pub is_fused: bool,
    /// A test of whether its operands have no bit in common.
    pub is_masked: bool,
    /// A load of a byte that takes no sign.
    pub is_unsigned: bool,
    /// An `int` whose register must have zeros in its upper half.
    pub may_be_index: bool,
    /// A reference that is more use as an address than compressed.
    pub is_base: bool,
}

pub struct Selection {
    pub graph: Graph,
    pub modes: Vec<Mode>,
    pub strips: Vec<Strip>,
    /// For the nodes of each strip.
    pub strip_numbers: HashMap<Value, usize>,
}

impl Selection {
    pub fn of(graph: Graph, loops: &Loops, machine: &Machine) -> Selection {
        let modes = vec![Mode::default(); graph.nodes.len()];
        let mut this = Selection { graph, modes, strips: Vec::new(), strip_numbers: HashMap::default() };
        if addressing::fold(&mut this, loops) {
            remove_unused(&mut this.graph);
        }
        let counts = count_uses(&this.graph);
        for block in this.graph.block_ids() {
            this.absorb_operations(block, &counts);
            this.fuse_loads(block, &counts);
            this.order_strips(block, machine);
        }
        // These may take over the register of an argument as it is.
        for (_, node) in this.graph.placed().filter(|(_, node)| matches!(node.op, Op::Phi | Op::Select(_) | COPY)) {
            for argument in &node.args {
                this.modes[argument.index()].may_be_index = true;
            }
        }
        this
    }

    /// The values that a node wants in registers, or else as operands.
    pub fn reads(&self, node: &Node) -> SmallVec<[Value; 8]> {
        let mut values = SmallVec::new();
        for &value in if node.op == Op::KeepAlive { &[] } else { read_arguments(node) } {
            if self.modes[value.index()].is_fused {
                values.extend_from_slice(&self.graph[value].args);
            } else if self.graph[value].ty != Ty::Vector {
                values.push(value);
            }
        }
        values
    }

    fn absorb_operations(&mut self, block: BlockId, counts: &[u32]) {
        let (nodes, mut absorbed) = (std::mem::take(&mut self.graph[block].nodes), Vec::new());
        for &value in &nodes {
            absorbed.extend(self.absorb_into(value, counts));
        }
        absorbed.sort_unstable();
        self.graph[block].nodes = nodes;
        self.graph[block].nodes.retain(|value| absorbed.binary_search(value).is_err());
    }

    /// Returns the node that is no longer needed.
    fn absorb_into(&mut self, value: Value, counts: &[u32]) -> Option<Value> {
        let (graph, node) = (&self.graph, &self.graph[value]);
        let &[a, b, ..] = &node.args[..] else { return None };
        let is_own = |part: Value| counts[part.index()] == 1 && graph[part].block == node.block;
        let shift_of = |part: Value| match graph[part].op {
            Op::Binary(Binary::Shl) if is_own(part) => graph.constant(graph[part].args[1]),
            _ => None,
        };
        match node.op {
            Op::Binary(Binary::Add) if self.modes[value.index()].shift == 0 && graph.constant(b).is_none() => {
                let scaled =
                    |(base, part)| Some((base, part, shift_of(part).filter(|it| (1..=MAX_SHIFT).contains(it))?));
                let (base, part, shift) = [(a, b), (b, a)].into_iter().find_map(scaled)?;
                self.graph[value].args = Values::from_slice(&[base, graph[part].args[0]]);
                self.modes[value.index()].shift = shift as u8;
                Some(part)
            }
            Op::Binary(Binary::And) if graph.constant(b) == Some(0xff) && counts[a.index()] == 1 => {
                if matches!(graph[a].op, Op::Load(location, _) if location.kind() == Kind::Byte) {
                    self.modes[a.index()].is_unsigned = true;
                    self.graph[value].op = COPY;
                    self.graph[value].args.truncate(1);
                }
                None
            }
            op if op.test() == Some(Test::Equal) && graph.constant(b) == Some(0) => {
                let (Op::Binary(Binary::And), true, &[x, y]) = (graph[a].op, is_own(a), &graph[a].args[..]) else {
                    return None;
                };
                self.graph[value].args[..2].copy_from_slice(&[x, y]);
                self.modes[value.index()].is_masked = true;
                Some(a)
            }
            _ => None,
        }
    }

    fn fuse_loads(&mut self, block: BlockId, counts: &[u32]) {
        let mut waiting: SmallVec<[Value; 4]> = SmallVec::new();
        for position in 0..self.graph[block].nodes.len() {
            let value = self.graph[block].nodes[position];
            let (op, args) = (self.graph[value].op, &self.graph[value].args);
            if let Some(&at) = self.operands_from_memory(value).iter().find(|&&at| waiting.contains(&args[at])) {
                self.modes[args[at].index()].is_fused = true;
            }
            let is_whole_word = match op {
                Op::Load(location, MemoryOrder::Plain) => location.kind().size() >= 4,
                op => op == Op::Length,
            };
            if is_whole_word && counts[value.index()] == 1 {
                waiting.truncate(MAX_WAITING_LOADS - 1);
                waiting.insert(0, value);
            } else if !(op.is_pure() || op.is_plain_load() || matches!(op, Op::Guard(..))) {
                waiting.clear();
            }
        }
        self.graph[block].nodes.retain(|value| !self.modes[value.index()].is_fused);
    }

    /// The positions of the arguments of which one can be read from memory.
    fn operands_from_memory(&self, value: Value) -> &'static [usize] {
        use Binary::*;
        let (node, mode) = (&self.graph[value], self.modes[value.index()]);
        match node.op {
            Op::Binary(_) if mode.shift != 0 || self.graph.constant(node.args[1]).is_some() => &[],
            Op::Binary(Add | Mul | And | Or | Xor) if node.ty.is_integer() => &[1, 0],
            Op::Binary(Add | Mul | Sub) => &[1],
            Op::Binary(Div) if node.ty.is_floating() => &[1],
            Op::Guard(Test::Equal | Test::Less | Test::Below, _)
            | Op::Branch(Test::Equal | Test::Less | Test::Below)
                if !self.graph[node.args[0]].ty.is_floating() =>
            {
                &[1, 0]
            }
            _ => &[],
        }
    }

    /// A strip's inputs come first, then the node that stands for its loop, and then its results. Its other nodes go.
    fn order_strips(&mut self, block: BlockId, machine: &Machine) {
        let graph = &self.graph;
        let is_strip = |&value: &Value| matches!(graph[value].op, Op::Strip { .. });
        let is_vector = |&value: &Value| matches!(graph[value].op, Op::Vector(..));
        if !graph[block].nodes.iter().any(is_strip) {
            return;
        }
        let mut ordered = Vec::new();
        for run in graph[block].nodes.chunk_by(|_, next| !is_strip(next)) {
            let Op::Strip { lanes, descends } = graph[run[0]].op else {
                ordered.extend(run);
                continue;
            };
            let (own, after) = run[1..].split_at(run.iter().rposition(is_vector).unwrap_or(0));
            let vectors: Vec<Value> = own.iter().copied().filter(is_vector).collect();
            self.strip_numbers.extend(vectors.iter().chain(&run[..1]).map(|&value| (value, self.strips.len())));
            let can_be_wide = machine.abilities.has_wide_vectors;
            let wide = if can_be_wide { Strip::assemble_wide(graph, &vectors, lanes, descends) } else { None };
            self.strips.push(wide.unwrap_or_else(|| Strip::assemble(graph, &vectors, lanes, descends)));
            let comes_first = |&&value: &&Value| match graph[value].op {
                Op::Vector(op, _) => op.is_lasting() || op.element().is_some(),
                _ => true,
            };
            let is_result = |&&value: &&Value| matches!(graph[value].op, Op::Vector(InLanes::Reduce(_), _));
            ordered.extend(own.iter().filter(comes_first).chain(&run[..1]).chain(own.iter().filter(is_result)));
            ordered.extend(after);
        }
        self.graph[block].nodes = ordered;
    }
}

/// For each value, how many nodes and states name it.
pub fn count_uses(graph: &Graph) -> Vec<u32> {
    let (mut counts, mut is_counted) = (vec![0; graph.nodes.len()], vec![false; graph.states.len()]);
    for (_, node) in graph.placed() {
        for argument in &node.args {
            counts[argument.index()] += 1;
        }
        if let Some(state) = node.state
            && !std::mem::replace(&mut is_counted[state.0 as usize], true)
        {
            for value in graph[state].values() {
                counts[value.index()] += 1;
            }
        }
    }
    counts
}
