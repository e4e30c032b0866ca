//! Where each live reference is: in a register, compressed or as an address, and in its slot of the frame.
//!
//! The collector sees only the slots. So a safepoint stores what is not stored yet, and after it no register counts.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use grimsey_compiler::PoolEntry;

use super::{Lowerer, MEMORY};
use crate::ir::Op;
use crate::ir::liveness::{is_tracked, read_arguments};
use crate::ir::*;

const SHIFT: i64 = 3;
/// A loop with fewer calls in a turn keeps its references in registers.
const FEW_CALLS: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub struct Held {
    pub value: Value,
    /// Zero-extended.
    pub compressed: Option<clif::Value>,
    pub address: Option<clif::Value>,
    pub is_stored: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Compressed,
    Address,
}

/// Where a block wants a reference.
#[derive(Clone, Copy)]
pub struct Wanted {
    value: Value,
    form: Option<Form>,
    is_stored: bool,
}

/// A block of Cranelift's that has no terminator yet.
pub struct Open {
    pub block: clif::Block,
    pub held: Vec<Held>,
}

impl Held {
    pub fn new(value: Value, form: Form, register: clif::Value) -> Held {
        let only = |wanted: Form| (form == wanted).then_some(register);
        Held { value, compressed: only(Form::Compressed), address: only(Form::Address), is_stored: false }
    }

    /// Its register, unless its slot has it too.
    pub fn only_register(&self) -> Option<(Form, clif::Value)> {
        if self.is_stored { None } else { self.register() }
    }

    /// The form that is the more use, if it has one.
    pub fn register(&self) -> Option<(Form, clif::Value)> {
        self.address
            .map(|address| (Form::Address, address))
            .or(self.compressed.map(|compressed| (Form::Compressed, compressed)))
    }
}

impl Lowerer<'_> {
    pub fn position_of(&self, value: Value) -> usize {
        self.held.iter().rposition(|held| held.value == value).expect("a live reference is held")
    }

    pub fn hold(&mut self, value: Value, form: Form, register: clif::Value) {
        self.held.push(Held::new(value, form, register));
    }

    /// Cranelift would fold a shift into each address, in the place of an index, and keep both forms alive.
    pub fn expand(&mut self, compressed: clif::Value) -> clif::Value {
        self.ins().rotl_imm_u(compressed, SHIFT)
    }

    pub fn compress(&mut self, address: clif::Value) -> clif::Value {
        self.ins().rotr_imm_u(address, SHIFT)
    }

    pub fn compressed(&mut self, value: Value) -> clif::Value {
        match self.graph[value].op {
            Op::Const(_) => return self.ins().iconst(I64, 0),
            Op::Object(object) => return self.pooled(PoolEntry::Object(object)),
            _ => {}
        }
        let position = self.position_of(value);
        match self.held[position] {
            Held { compressed: Some(compressed), .. } => compressed,
            Held { address: Some(address), .. } => self.compress(address),
            _ => {
                let compressed = self.reload(value);
                *self.held[position].compressed.insert(compressed)
            }
        }
    }

    pub fn address(&mut self, value: Value) -> clif::Value {
        let position = self.held.iter().rposition(|held| held.value == value);
        if let Some(address) = position.and_then(|position| self.held[position].address) {
            return address;
        }
        let compressed = self.compressed(value);
        let address = self.expand(compressed);
        match position {
            // One register is enough for it.
            Some(position) => (self.held[position].address, self.held[position].compressed) = (Some(address), None),
            None => self.hold(value, Form::Address, address),
        }
        address
    }

    pub fn in_form(&mut self, value: Value, form: Form) -> clif::Value {
        if form == Form::Address { self.address(value) } else { self.compressed(value) }
    }

    /// The form in which a reference is at hand.
    pub fn form_of(&self, value: Value) -> Form {
        let held = self.held.iter().rfind(|held| held.value == value && is_tracked(self.graph, value));
        held.and_then(Held::register).map_or(Form::Compressed, |register| register.0)
    }

    fn reload(&mut self, value: Value) -> clif::Value {
        let (frame, offset) = (self.frame, 4 * i32::from(self.liveness.slot(value)));
        let slots = self.ins().stack_addr(I64, frame, 0);
        self.ins().uload32(MEMORY, slots, offset)
    }

    fn store_in_slot(&mut self, value: Value) {
        let position = self.position_of(value);
        if !std::mem::replace(&mut self.held[position].is_stored, true) {
            let (frame, offset, compressed) =
                (self.frame, 4 * i32::from(self.liveness.slot(value)), self.compressed(value));
            let narrow = self.ins().ireduce(I32, compressed);
            self.ins().stack_store(I64, narrow, frame, offset);
        }
    }

    /// Forgets the constants, and what no node from position `next` of the block on needs.
    pub fn forget_dead(&mut self, next: usize) {
        let (needed_until, graph) = (&self.needed_until, self.graph);
        self.held.retain(|held| is_tracked(graph, held.value) && needed_until[held.value.index()] > next as u32);
    }

    /// Returns the slots of the live references.
    pub fn prepare_safepoint(&mut self) -> Vec<u16> {
        let values: Vec<Value> = self.held.iter().map(|held| held.value).collect();
        for &value in &values {
            self.store_in_slot(value);
        }
        for held in &mut self.held {
            (held.compressed, held.address) = (None, None);
        }
        values.into_iter().map(|value| self.liveness.slot(value)).collect()
    }

    /// Joins the current block with a cold one that has a safepoint, and leaves the references as the current one has
    /// them. `slow` fills the cold block. Both give a word, or both none, which is the result.
    pub fn rejoin(
        &mut self,
        cold: clif::Block,
        fast_result: Option<clif::Value>,
        slow: impl FnOnce(&mut Self) -> Option<clif::Value>,
    ) -> Option<clif::Value> {
        let wanted = self.held.iter().map(|held| Wanted {
            value: held.value,
            form: held.register().map(|register| register.0),
            is_stored: held.is_stored,
        });
        let (wanted, held, joined) = (wanted.collect::<Vec<_>>(), self.held.clone(), self.new_block(self.is_cold));
        let fast_result = fast_result.map(BlockArg::Value);
        let mut arguments = self.arrange(&wanted);
        arguments.extend(fast_result);
        self.ins().jump(joined, &arguments);

        (self.block, self.held) = (cold, held);
        let slow_result = slow(self).map(BlockArg::Value);
        let mut arguments = self.arrange(&wanted);
        arguments.extend(slow_result);
        self.ins().jump(joined, &arguments);
        self.receive(joined, &wanted);
        fast_result.map(|_| self.function.dfg.append_block_param(joined, I64))
    }

    /// Puts the references where a block wants them. Returns those that it wants in registers.
    fn arrange(&mut self, wanted: &[Wanted]) -> Vec<BlockArg> {
        for each in wanted.iter().filter(|each| each.is_stored) {
            self.store_in_slot(each.value);
        }
        let mut arguments = Vec::new();
        for each in wanted {
            if let Some(form) = each.form {
                arguments.push(BlockArg::Value(self.in_form(each.value, form)));
            }
        }
        arguments
    }

    /// Goes on in such a block.
    fn receive(&mut self, block: clif::Block, wanted: &[Wanted]) {
        let held = wanted.iter().map(|&Wanted { value, form, is_stored }| match form {
            Some(form) => {
                Held { is_stored, ..Held::new(value, form, self.function.dfg.append_block_param(block, I64)) }
            }
            None => Held { value, compressed: None, address: None, is_stored },
        });
        (self.held, self.block) = (held.collect(), block);
    }

    /// Starts a block that others jump to. Most of its predecessors, by frequency, decide where each reference is.
    pub fn start_merge(&mut self, block: BlockId) {
        let graph = self.graph;
        let before = graph[block].predecessors.iter().filter(|&&from| from < block);
        let mut opens: Vec<(BlockId, Open)> =
            before.filter_map(|&from| Some((from, self.open[from.index()].take()?))).collect();
        let around = self.loops.headed_by(block);
        let mut is_read = vec![false; if around.is_some() { graph.nodes.len() } else { 0 }];
        for &each in around.iter().filter(|each| each.calls < FEW_CALLS).flat_map(|each| &each.blocks) {
            if graph[each].frequency < FEW_CALLS * graph[block].frequency {
                continue;
            }
            let nodes = graph[each].nodes.iter().map(|&value| &graph[value]).filter(|node| node.op != Op::KeepAlive);
            for value in nodes.flat_map(read_arguments) {
                is_read[value.index()] = true;
            }
        }
        let (mut wanted, mut unchanged) = (Vec::new(), Vec::new());
        for &value in &self.liveness.on_entry[block.index()] {
            let all = || {
                opens.iter().filter_map(|(from, open)| {
                    Some((graph[*from].frequency, open.held.iter().rfind(|held| held.value == value)?))
                })
            };
            let mostly = |test: fn(&Held) -> bool| {
                all().map(|(frequency, held)| if test(held) { frequency } else { -frequency }).sum::<f32>() > 0.0
            };
            let first = all().next().map(|(_, held)| *held).expect("a live reference is held");
            let form = match around {
                Some(_) => is_read[value.index()].then(|| self.natural_form(value)),
                None if first.register().is_some() && all().all(|(_, held)| held.register() == first.register()) => {
                    unchanged.push(Held {
                        is_stored: all().all(|(_, held)| held.is_stored),
                        compressed: if first.address.is_none() { first.compressed } else { None },
                        ..first
                    });
                    continue;
                }
                None if mostly(|held| held.address.is_some()) => Some(Form::Address),
                None => mostly(|held| held.register().is_some()).then_some(Form::Compressed),
            };
            let is_stored =
                form.is_none() || mostly(|held| held.is_stored) || around.is_some_and(|each| each.calls > 0.0);
            wanted.push(Wanted { value, form, is_stored });
        }
        let target = self.new_block(self.is_cold);
        self.merges[block.index()] = Some((target, wanted.clone()));
        for (from, open) in opens.drain(..) {
            (self.block, self.held) = (open.block, open.held);
            self.jump(from);
        }
        self.receive(target, &wanted);
        self.held.extend(unchanged);
        for phi in graph.phis(block) {
            let parameter = self.function.dfg.append_block_param(target, super::machine_type(graph[phi].ty));
            match graph[phi].ty {
                Ty::Ref => self.hold(phi, self.natural_form(phi), parameter),
                _ => self.values[phi.index()] = Some(parameter),
            }
        }
    }

    fn natural_form(&self, value: Value) -> Form {
        if self.liveness.is_dereferenced[value.index()] { Form::Address } else { Form::Compressed }
    }

    /// Ends a block with a jump to one that has been started.
    pub fn jump(&mut self, from: BlockId) {
        let (graph, to) = (self.graph, self.graph[from].successors[0]);
        let (target, wanted) = self.merges[to.index()].clone().expect("the block has been started");
        let mut arguments = self.arrange(&wanted);
        for (phi, value) in graph.phis(to).zip(graph.jump_arguments(from)) {
            let passed = if graph[phi].ty == Ty::Ref {
                self.in_form(value, self.natural_form(phi))
            } else {
                self.primitive(value)
            };
            arguments.push(BlockArg::Value(passed));
        }
        self.ins().jump(target, &arguments);
    }
}
