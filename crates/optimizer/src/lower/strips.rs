//! Strips. Cranelift has no vectors over 128 bits, so each strip is assembled apart, and Cranelift is told of a call.
//!
//! Scalars and addresses go in through the thread's buffer, and what has been gathered comes back there. A strip has no
//! safepoint, so the addresses hold.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_codegen::isa::CallConv;
use grimsey_compiler::abi;

use super::x86_64::Strip;
use super::{Lowerer, MEMORY, machine_type};
use crate::ir::*;

/// The namespace in which strips are named to Cranelift. The pool has the one before.
const STRIPS: u32 = 1;

impl Lowerer<'_> {
    /// Lowers the current node, which starts a strip, and all the strip's nodes.
    pub fn strip(&mut self, block: BlockId, lanes: u8, descends: bool, turns: Value) {
        let graph = self.graph;
        let following = &graph[block].nodes[self.position + 1..];
        let nodes = &following[..following.iter().take_while(|&&it| matches!(graph[it].op, Op::Vector(..))).count()];
        let strip = Strip::assemble(graph, nodes, lanes, descends);
        self.is_too_large |= strip.buffer_size > 8 * abi::BUFFER_WORDS;

        let (thread, turns) = (self.thread(), self.primitive(turns));
        for &value in nodes {
            let (Op::Vector(op, lane), args) = (graph[value].op, &graph[value].args[..]) else { continue };
            let inputs = match op {
                InLanes::Splat | InLanes::Carried => vec![self.primitive(args[0])],
                InLanes::Ramp => self.ramp(args, lanes, descends),
                InLanes::Load(location) | InLanes::Store(location) => {
                    let (pointer, offset) = self.locate(location, args);
                    vec![self.ins().iadd_imm_s(pointer, i64::from(offset))]
                }
                InLanes::RawLoad(_) | InLanes::RawStore(..) => {
                    let (pointer, offset) = self.locate_raw(args);
                    vec![self.ins().iadd_imm_s(pointer, i64::from(offset))]
                }
                _ => continue,
            };
            for (input, offset) in inputs.into_iter().zip((strip.slot(value)..).step_by(lane.size())) {
                self.ins().store(MEMORY, input, thread, offset);
            }
        }

        let name = clif::UserExternalName::new(STRIPS, self.strips.len() as u32);
        let name = clif::ExternalName::user(self.function.declare_imported_user_function(name));
        let signature = self.signature(CallConv::SystemV, &[turns], &[]);
        let callee = clif::ExtFuncData { name, signature, colocated: true, patchable: false };
        let callee = self.function.import_function(callee);
        self.ins().call(callee, &[turns]);

        let thread = self.thread();
        for &value in nodes {
            if let Op::Vector(InLanes::Reduce(op), lane) = graph[value].op {
                let offsets = (strip.slot(graph[value].args[0])..).step_by(lane.size()).take(lanes.into());
                let ty = machine_type(graph[value].ty);
                let parts: Vec<_> = offsets.map(|offset| self.ins().load(ty, MEMORY, thread, offset)).collect();
                self.values[value.index()] = parts.into_iter().reduce(|x, y| self.plain_binary(op, x, y));
            }
        }
        self.strips.push(strip);
    }

    /// The first value of each lane, as a whole vector, and then what each grows by from one vector to the next.
    fn ramp(&mut self, args: &[Value], lanes: u8, descends: bool) -> Vec<clif::Value> {
        let (first, lanes) = (self.primitive(args[0]), i64::from(lanes));
        let stride = self.graph.constant(args[1]).expect("a ramp's stride is constant");
        let turns = (0..lanes).map(|lane| if descends { lanes - 1 - lane } else { lane });
        let mut values: Vec<_> = turns.map(|turn| self.ins().iadd_imm_s(first, turn * stride)).collect();
        values.resize(VECTOR_SIZE / (self.graph[args[0]].ty.bits() as usize / 8), first);
        let zero = self.ins().isub(first, first);
        values.push(self.ins().iadd_imm_s(zero, lanes * stride));
        values
    }
}
