//! Giving each load and store a base, a shifted index and a displacement. The turns of an unrolled loop then share their index.

use grimsey_compiler::layout;
use smallvec::SmallVec;

use super::merges::FEW_CALLS;
use super::selection::{COPY, MAX_SHIFT, Mode, Selection, count_uses};
use crate::ir::*;

/// A constant up to this is part of the displacement.
const MAX_DISPLACED: i64 = 1 << 20;
/// How many operations deep such a constant is looked for in an offset.
const MAX_OFFSET_DEPTH: u32 = 4;

struct Folder<'s> {
    out: &'s mut Selection,
    loops: &'s Loops,
    /// For each value, its uses as anything but an index.
    other_uses: Vec<u32>,
    block: BlockId,
    /// The nodes that have been added, which later accesses may share.
    added: Vec<Value>,
    has_skipped_nodes: bool,
}

/// A `long` as a constant, and values that are each shifted.
#[derive(Default)]
struct Sum {
    constant: i64,
    terms: SmallVec<[(Value, u8); 4]>,
}

/// Returns whether some nodes may have lost their last use.
pub fn fold(selection: &mut Selection, loops: &Loops) -> bool {
    let mut other_uses = count_uses(&selection.graph);
    for (_, node) in selection.graph.placed() {
        if let Some(Location::Element(_)) = location_of(node.op) {
            other_uses[node.args[1].index()] -= 1;
        }
    }
    let mut folder = Folder {
        out: selection,
        loops,
        other_uses,
        block: BlockId::ENTRY,
        added: Vec::new(),
        has_skipped_nodes: false,
    };
    for block in folder.out.graph.block_ids() {
        folder.block = block;
        for value in std::mem::take(&mut folder.out.graph[block].nodes) {
            folder.fold(value);
            folder.out.graph[block].nodes.push(value);
        }
    }
    folder.has_skipped_nodes
}

fn location_of(op: Op) -> Option<Location> {
    match op {
        Op::Load(location, _)
        | Op::Store { location, .. }
        | Op::Vector(InLanes::Load(location) | InLanes::Store(location), _) => Some(location),
        _ => None,
    }
}

impl Folder<'_> {
    fn fold(&mut self, access: Value) {
        let op = self.out.graph[access].op;
        match (op, location_of(op)) {
            (Op::Length, _) => self.address(access, None, layout::ARRAY_LENGTH as i64),
            (Op::ClassOf, _) => self.address(access, None, layout::CLASS as i64),
            (_, Some(field @ Location::Field(_))) => self.address(access, None, field.offset(0)),
            (_, Some(element)) => self.element(access, element),
            (Op::Unsafe { .. } | Op::RawStore(..) | Op::Vector(InLanes::RawLoad(_) | InLanes::RawStore(..), _), _) => {
                self.raw(access)
            }
            _ if op.is_packed_access() => self.raw(access),
            _ => {}
        }
    }

    fn address(&mut self, access: Value, index: Option<(Value, u8)>, displacement: i64) {
        let Selection { graph, modes, .. } = &mut *self.out;
        modes[access.index()].displacement = displacement as i32;
        if let Some((index, shift)) = index {
            graph[access].args[1] = index;
            modes[access.index()] = Mode { has_index: true, shift, ..modes[access.index()] };
            modes[index.index()].may_be_index = true;
            // Without a shift, the reference can take the index's place, and be shifted itself.
            modes[graph[access].args[0].index()].is_base |= shift != 0;
        }
    }

    /// The index has been checked.
    fn element(&mut self, access: Value, location: Location) {
        let graph = &self.out.graph;
        let (array, index) = (graph[access].args[0], graph[access].args[1]);
        if let Some(index) = graph.constant(index).filter(|index| (0..MAX_DISPLACED).contains(index)) {
            return self.address(access, None, location.offset(index));
        }
        // A sum that has wrapped round upwards would not have passed the check.
        let (base, addend) = graph.split_sum(index);
        let low = graph[base].facts.low;
        let is_exact = addend.abs() < MAX_DISPLACED && low + addend >= i32::MIN.into();
        let (base, addend) = if is_exact && self.other_uses[index.index()] == 0 { (base, addend) } else { (index, 0) };
        self.has_skipped_nodes |= base != index;
        let base = if addend > 0 && low < 0 { self.widened(base) } else { base };
        self.out.graph[access].args[0] = self.outside_loop(array);
        self.address(access, Some((base, location.kind().size().ilog2() as u8)), location.offset(addend));
    }

    /// A constant array is loaded before its loop.
    fn outside_loop(&mut self, array: Value) -> Value {
        match self.loops.around(self.block) {
            Some(each) if matches!(self.out.graph[array].op, Op::Object(_)) && each.calls < FEW_CALLS => {
                self.add(self.out.graph[each.header].predecessors[0], COPY, Ty::Ref, &[array], 0)
            }
            _ => array,
        }
    }

    /// Of an object or null, and an offset.
    fn raw(&mut self, access: Value) {
        let (object, offset) = (self.out.graph[access].args[0], self.out.graph[access].args[1]);
        let mut sum = Sum::default();
        self.split(offset, 0, MAX_OFFSET_DEPTH, &mut sum);
        sum.terms.sort_by_key(|term| term.1);
        self.has_skipped_nodes = true;
        let is_absolute = self.out.graph.constant(object).is_some();
        let (base, index) = match sum.terms[..] {
            [] if !is_absolute => (object, None),
            [(address, 0)] if is_absolute => (address, None),
            [index] => (object, Some(index)),
            [(address, 0), index] if is_absolute => (address, Some(index)),
            [(start, 0), (index, shift)] => {
                (object, Some((self.add(self.block, Op::Binary(Binary::Add), Ty::Long, &[start, index], shift), 0)))
            }
            _ => return self.address(access, Some((offset, 0)), 0),
        };
        self.out.graph[access].args[..2].fill(base);
        self.address(access, index, sum.constant);
    }

    fn split(&mut self, value: Value, shift: u8, depth: u32, sum: &mut Sum) {
        let (graph, node) = (&self.out.graph, &self.out.graph[value]);
        match (node.op, &node.args[..]) {
            (Op::Const(constant), _) if constant.saturating_abs() < MAX_DISPLACED => sum.constant += constant << shift,
            _ if depth == 0 || node.block != self.block => sum.terms.push((value, shift)),
            (Op::Binary(Binary::Add), &[a, b]) => {
                self.split(a, shift, depth - 1, sum);
                self.split(b, shift, depth - 1, sum);
            }
            (Op::Binary(Binary::Shl), &[a, count])
                if let Some(count @ 0..=MAX_SHIFT) = graph.constant(count)
                    && count + i64::from(shift) <= MAX_SHIFT =>
            {
                self.split(a, shift + count as u8, depth - 1, sum)
            }
            _ if let Some((base, addend)) = graph.widened(value).map(|int| graph.split_sum(int))
                && addend.abs() < MAX_DISPLACED
                && graph[base].facts.low + addend >= i32::MIN.into()
                && graph[base].facts.high + addend <= i32::MAX.into() =>
            {
                sum.constant += addend << shift;
                sum.terms.push((self.widened(base), shift));
            }
            _ => sum.terms.push((value, shift)),
        }
    }

    fn widened(&mut self, int: Value) -> Value {
        self.add(self.block, Op::Unary(Unary::Convert), Ty::Long, &[int], 0)
    }

    /// At the end of the current block, or before the jump of an earlier one.
    fn add(&mut self, block: BlockId, op: Op, ty: Ty, args: &[Value], shift: u8) -> Value {
        const MAX_SEARCHED: usize = 32;
        let Selection { graph, modes, .. } = &mut *self.out;
        let is_same = |&&known: &&Value| {
            let node = &graph[known];
            node.block == block && node.op == op && node.args[..] == *args && modes[known.index()].shift == shift
        };
        if let Some(&known) = self.added.iter().rev().take(MAX_SEARCHED).find(is_same) {
            return known;
        }
        let value = graph.add_node(Node { args: args.into(), block, ..Node::floating(op, ty, Facts::any(ty)) });
        modes.push(Mode { shift, ..Mode::default() });
        let nodes = &mut graph[block].nodes;
        nodes.insert(nodes.len() - usize::from(block != self.block), value);
        self.added.push(value);
        value
    }
}
