//! The loop of a strip, in AVX2: its registers and its addresses.
//!
//! It takes its turns in `rdi`, and may change what a System V function may.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};
use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::abi;

use super::lanes::{Emitter, Stream};
use crate::ir::*;

const TEMPORARIES: [u8; 2] = [11, 12];
/// For the operands of one node that have no register, and for its result if that has none.
const SCRATCH: [u8; 3] = [13, 14, 15];
/// The most registers for values that last through all turns.
const MAX_LASTING: usize = 8;
/// `rcx`, `rdx`, `rsi` and `r8` to `r10`. Any further address is loaded into `r11` for each use.
pub(super) const POINTERS: [u8; 6] = [1, 2, 6, 8, 9, 10];
const SPARE_POINTER: u8 = 11;

pub struct Strip {
    pub code: Vec<u8>,
    pub loop_start: usize,
    pub lanes: u8,
    pub descends: bool,
    pub(super) slots: HashMap<Value, i32>,
    /// In bytes.
    pub buffer_size: usize,
}

struct Assembler<'g> {
    graph: &'g Graph,
    out: Emitter,
    /// A vector that has no register is in its slot.
    registers: HashMap<Value, u8>,
    free: Vec<u8>,
    pointers: HashMap<Value, u8>,
    slots: HashMap<Value, i32>,
    buffer_size: usize,
}

impl Strip {
    pub fn assemble(graph: &Graph, nodes: &[Value], lanes: u8, descends: bool) -> Strip {
        let mut this = Assembler {
            graph,
            out: Emitter { code: VecAssembler::<X64Relocation>::new(0), lanes: lanes.into(), temporaries: TEMPORARIES },
            registers: HashMap::default(),
            free: (0..TEMPORARIES[0]).rev().collect(),
            pointers: HashMap::default(),
            slots: HashMap::default(),
            buffer_size: 0,
        };
        this.take_inputs(nodes);
        // `rax` is the lowest lane's distance from the first turn's element, and `rdi` its value after the last turn.
        let (step, start) = if descends { (-i32::from(lanes), 1 - i32::from(lanes)) } else { (lanes.into(), 0) };
        if descends {
            asm!(this.out; neg rdi; add rdi, start);
        }
        asm!(this.out; mov rax, start; again:);
        let loop_start = this.out.code.offset().0;
        for (position, &value) in nodes.iter().enumerate() {
            this.node(value, &nodes[position + 1..]);
        }
        this.advance_ramps(nodes);
        asm!(this.out; add rax, step; cmp rax, rdi; jne <again);
        for &value in nodes.iter().filter(|&&value| operation(graph, value) == InLanes::Carried) {
            let (vector, slot) = (this.operand(value, SCRATCH[0]), this.slot(value));
            asm!(this.out; vmovdqu [r15 + slot], Ry(vector));
        }
        asm!(this.out; vzeroupper);
        let code = this.out.code.finalize().expect("its one label is defined");
        Strip { code, loop_start, lanes, descends, slots: this.slots, buffer_size: this.buffer_size }
    }

    /// Where a node's inputs go, and where a carried vector ends up. From `r15`.
    pub fn slot(&self, value: Value) -> i32 {
        self.slots[&value]
    }
}

pub(super) fn operation(graph: &Graph, value: Value) -> InLanes {
    let Op::Vector(op, _) = graph[value].op else { unreachable!("a strip has only vector nodes") };
    op
}

impl Assembler<'_> {
    fn slot(&mut self, value: Value) -> i32 {
        *self.slots.entry(value).or_insert_with(|| {
            let slot = abi::ARGUMENTS + self.buffer_size as i32;
            // A ramp's step follows its lanes, and a load's vector its address.
            self.buffer_size += 2 * VECTOR_SIZE;
            slot
        })
    }

    /// Where a vector that has no register is.
    fn home(&mut self, value: Value) -> i32 {
        let has_address = operation(self.graph, value).element().is_some();
        self.slot(value) + if has_address { VECTOR_SIZE as i32 } else { 0 }
    }

    fn operand(&mut self, value: Value, scratch: u8) -> u8 {
        self.registers.get(&value).copied().unwrap_or_else(|| {
            let home = self.home(value);
            asm!(self.out; vmovdqu Ry(scratch), [r15 + home]);
            scratch
        })
    }

    /// `write` puts the value in the register that it is given.
    fn define(&mut self, value: Value, write: impl FnOnce(&mut Emitter, u8)) {
        let register = self.registers.get(&value).copied();
        write(&mut self.out, register.unwrap_or(SCRATCH[0]));
        if register.is_none() {
            let home = self.home(value);
            asm!(self.out; vmovdqu [r15 + home], Ry(SCRATCH[0]));
        }
    }

    fn take_inputs(&mut self, nodes: &[Value]) {
        let graph = self.graph;
        let mut lasting: Vec<Value> = nodes.iter().copied().filter(|&it| operation(graph, it).is_lasting()).collect();
        lasting.sort_by_key(|&value| operation(graph, value) == InLanes::Splat);
        for value in lasting {
            if self.registers.len() < MAX_LASTING {
                self.registers.extend(self.free.pop().map(|register| (value, register)));
            }
            let (slot, lane) = (self.slot(value), graph[value].lane());
            match operation(graph, value) {
                InLanes::Ramp => self.define(value, |out, to| asm!(out; vmovdqu Ry(to), [r15 + slot])),
                _ => self.define(value, |out, to| out.broadcast(lane, to, slot)),
            }
        }
        let mut pointers = POINTERS.into_iter();
        for &value in nodes.iter().filter(|&&value| operation(graph, value).element().is_some()) {
            let slot = self.slot(value);
            if let Some(register) = pointers.next() {
                asm!(self.out; mov Rq(register), [r15 + slot]);
                self.pointers.insert(value, register);
            }
        }
    }

    fn stream(&mut self, access: Value, element: Kind) -> Stream {
        let pointer = self.pointers.get(&access).copied().unwrap_or_else(|| {
            let slot = self.slot(access);
            asm!(self.out; mov Rq(SPARE_POINTER), [r15 + slot]);
            SPARE_POINTER
        });
        Stream { pointer, element }
    }

    fn node(&mut self, value: Value, later: &[Value]) {
        let (graph, op, lane) = (self.graph, operation(self.graph, value), self.graph[value].lane());
        if op.is_lasting() {
            return;
        }
        let vectors: Values = graph[value].args.iter().copied().filter(|&it| graph[it].ty == Ty::Vector).collect();
        let operands: Vec<u8> = vectors.iter().zip(SCRATCH).map(|(&it, scratch)| self.operand(it, scratch)).collect();
        for vector in &vectors {
            if !operation(graph, *vector).is_lasting() && !later.iter().any(|&user| graph[user].args.contains(vector)) {
                self.free.extend(self.registers.remove(vector));
            }
        }
        if graph[value].ty == Ty::Vector {
            self.registers.extend(self.free.pop().map(|register| (value, register)));
        }
        match (op, op.element().map(|element| self.stream(value, element))) {
            (InLanes::Reduce(_), _) => self.define(vectors[0], |out, to| asm!(out; vmovdqa Ry(to), Ry(operands[1]))),
            (_, Some(stream)) if vectors.is_empty() => self.define(value, |out, to| out.load(lane, to, stream)),
            (_, Some(stream)) => self.out.store(lane, operands[0], stream),
            (_, None) => self.define(value, |out, to| out.compute(op, graph[vectors[0]].lane(), lane, to, &operands)),
        }
    }

    fn advance_ramps(&mut self, nodes: &[Value]) {
        let graph = self.graph;
        for &ramp in nodes.iter().filter(|&&value| operation(graph, value) == InLanes::Ramp) {
            let (lane, now) = (graph[ramp].lane(), self.operand(ramp, SCRATCH[0]));
            let step = self.slot(ramp) + VECTOR_SIZE as i32;
            self.out.broadcast(lane, SCRATCH[1], step);
            self.define(ramp, |out, to| out.compute(InLanes::Binary(Binary::Add), lane, lane, to, &[now, SCRATCH[1]]));
        }
    }
}
