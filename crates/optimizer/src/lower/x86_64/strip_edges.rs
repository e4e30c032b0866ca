//! The ways into and out of a [strip](super::strip). Scalars and addresses go in through the thread's buffer, and what has been
//! gathered comes back there. A strip has no safepoint, so the addresses hold.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::abi;

use super::assembler::{Alu, Mem, Size};
use super::{FLOATING, GENERAL, RDI, Strip};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::moves::Spot;
use crate::lower::registers::Transfer;

impl<'g> Lowerer<'g> {
    fn strip_of(&self, value: Value) -> &'g Strip {
        &self.selection.strips[self.selection.strip_numbers[&value]]
    }

    pub fn run_strip(&mut self, value: Value) {
        let (strip, turns) = (self.strip_of(value), self.graph[value].args[0]);
        self.is_too_large |= strip.buffer_size > 8 * abi::BUFFER_WORDS;
        self.prepare_call(
            [Transfer { value: turns, to: Spot::Register(RDI), as_address: false }].into_iter().collect(),
            false,
        );
        let ((start, rest), label) = (strip.code.split_at(strip.loop_start), self.label());
        self.asm.bytes(start);
        self.go_to(label, label);
        self.asm.chunks.all[label.index()].is_loop = true;
        self.asm.bytes(rest);
    }

    /// For an input or a result.
    pub fn strip_edge(&mut self, value: Value, op: InLanes, lane: Kind) {
        let (strip, args) = (self.strip_of(value), &self.graph[value].args);
        match op {
            InLanes::Splat | InLanes::Carried => {
                let scalar = self.register(args[0]);
                self.asm.write(Mem::in_thread(strip.slot(value)).into(), scalar, self.graph[args[0]].ty.is_wide());
            }
            InLanes::Ramp => self.ramp(value, lane),
            InLanes::Reduce(op) => self.reduce(value, op, lane),
            _ => {
                let (place, address) = (self.place(value), self.temporary(GENERAL));
                self.asm.lea(Size::Qword, address, place);
                self.asm.store(Size::Qword, Mem::in_thread(strip.slot(value)), address);
            }
        }
    }

    /// The first value of each lane, as a whole vector, and then what each grows by from one vector to the next.
    fn ramp(&mut self, value: Value, lane: Kind) {
        let (strip, args) = (self.strip_of(value), &self.graph[value].args);
        let stride = self.graph.constant(args[1]).expect("a ramp's stride is constant");
        let (size, lanes) = (Size::of(self.graph[args[0]].ty), i64::from(strip.lanes));
        let (first, sum) = (self.register(args[0]), self.temporary(GENERAL));
        for at in 0..lanes {
            self.asm.constant(sum, stride.wrapping_mul(if strip.descends { lanes - 1 - at } else { at }));
            self.asm.alu(Alu::Add, size, sum, first);
            self.asm.store(size, Mem::in_thread(strip.slot(value) + at as i32 * lane.size() as i32), sum);
        }
        self.asm.constant(sum, stride.wrapping_mul(lanes));
        self.asm.store(size, Mem::in_thread(strip.slot(value) + VECTOR_SIZE as i32), sum);
    }

    fn reduce(&mut self, value: Value, op: Binary, lane: Kind) {
        let (strip, node) = (self.strip_of(value), &self.graph[value]);
        let other = node.ty.is_floating().then(|| self.temporary(FLOATING));
        let part = |at: u8| Mem::in_thread(strip.slot(node.args[0]) + i32::from(at) * lane.size() as i32).into();
        let result = self.define_apart(value);
        self.asm.load(result, part(0), node.ty.is_wide());
        for part in (1..strip.lanes).map(part) {
            match other {
                Some(other) => {
                    self.asm.load(other, part, node.ty.is_wide());
                    self.extreme(op, node.ty, result, other);
                }
                None => self.asm.combine(op, Size::of(node.ty), result, part),
            }
        }
    }
}
