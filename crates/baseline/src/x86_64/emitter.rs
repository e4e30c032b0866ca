//! The state of one compilation: the code so far, its unfinished jumps, and what the machine's registers hold.
//!
//! Frame operands and jumps are encoded here. dynasm would give every frame operand a four-byte offset, and its labels
//! cost more than the templates do.

use dynasmrt::SimpleAssembler;
use grimsey_bytecode::{Body, RefReg, Reg, SymbolId, Target};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{Compiled, Datum, Fact, MethodRef, Relocation, Site, SiteKind, profile};

use crate::flow::{Arrival, NonNull};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RSI: u8 = 6;
pub const R8: u8 = 8;
pub const R9: u8 = 9;
const RBP: u8 = 5;
const R15: u8 = 15;

/// A condition code, by its number in the encoding.
#[derive(Clone, Copy)]
pub enum Cc {
    Overflow = 0,
    Below = 2,
    AboveOrEqual = 3,
    Equal = 4,
    NotEqual = 5,
    Above = 7,
    Sign = 8,
    Less = 12,
    GreaterOrEqual = 13,
    LessOrEqual = 14,
    Greater = 15,
}

/// A jump whose distance is still to be filled in, named by the offset at which it ends.
#[must_use]
pub struct Near(u32);
#[must_use]
pub struct Short(u32);

pub enum SlowPath {
    Step,
    /// Tells the runtime, before the instruction.
    Report(SiteKind),
    /// The call cell has missed.
    Miss(Helper, Datum),
}

/// Code at the method's end, off the common path.
struct Cold {
    slow_path: SlowPath,
    index: Target,
    jumps: std::ops::Range<usize>,
    /// Where to go on, and what `rax` must hold there. `None` after what always throws.
    back: Option<(u32, Option<Reg>)>,
}

pub struct Emitter<'a> {
    pub asm: SimpleAssembler,
    pub body: &'a Body<'a>,
    facts: &'a [Fact],
    out: Compiled,
    pub index: Target,
    /// Where the code of each instruction so far starts.
    starts: Vec<u32>,
    /// For each distance to an instruction: where it ends, what it is measured from, and the instruction.
    distances: Vec<(u32, u32, Target)>,
    colds: Vec<Cold>,
    cold_jumps: Vec<Near>,
    /// How many of `cold_jumps` belong to `colds` already, and whether the rest can come back.
    claimed_jumps: usize,
    step_returns: bool,
    prologue_exit: Option<Near>,
    /// For each symbol, its place in each pool.
    class_entries: Vec<Option<u32>>,
    literal_entries: Vec<Option<u32>>,
    /// The frame register that `rax`, and that `xmm0`, has a copy of.
    pub in_rax: Option<Reg>,
    pub in_xmm0: Option<Reg>,
    pub non_null: NonNull,
    always_non_null: NonNull,
    pub freezes_fields: bool,
    /// `None` if the code does not count.
    pub next_counter: Option<u32>,
    /// Each is a counter and where to go on. As targets, they follow the instructions.
    pub counted_jumps: Vec<(Datum, Target)>,
}

impl<'a> Emitter<'a> {
    pub fn new(method: MethodRef, body: &'a Body<'a>, facts: &'a [Fact], counts: bool) -> Emitter<'a> {
        let count = body.insns.len();
        Emitter {
            asm: SimpleAssembler { ops: Vec::with_capacity(64 + 40 * count) },
            body,
            facts,
            out: Compiled {
                sites: Vec::with_capacity(count),
                relocations: Vec::with_capacity(count / 2),
                ..Compiled::default()
            },
            index: 0,
            starts: Vec::with_capacity(count),
            distances: Vec::with_capacity(count / 4),
            colds: Vec::with_capacity(count / 2),
            cold_jumps: Vec::with_capacity(count),
            claimed_jumps: 0,
            step_returns: false,
            prologue_exit: None,
            class_entries: vec![None; facts.len()],
            literal_entries: vec![None; facts.len()],
            in_rax: None,
            in_xmm0: None,
            non_null: NonNull::default(),
            always_non_null: NonNull::throughout(body, !method.is_static()),
            freezes_fields: method.freezes_fields(),
            next_counter: counts.then_some(profile::FIRST_COUNTER),
            counted_jumps: Vec::new(),
        }
    }

    pub fn fact(&self, symbol: SymbolId) -> Fact {
        self.facts[usize::from(symbol.0)]
    }

    pub fn offset(&self) -> u32 {
        self.asm.ops.len() as u32
    }

    pub fn begin_instruction(&mut self, arrival: Arrival) {
        self.starts.push(self.offset());
        if arrival >= Arrival::Jump {
            self.forget_registers();
            self.non_null = self.always_non_null;
        }
        if arrival >= Arrival::Entry {
            self.out.entries.push((self.index, self.offset()));
        }
        if arrival == Arrival::Loop {
            asm!(self; cmp rsp, [BYTE r15 + abi::POLL as i8]);
            self.slow_path(Cc::Below, SlowPath::Report(SiteKind::Poll));
            self.spend(profile::LOOP_BUDGET, SiteKind::HotLoop);
        }
    }

    pub fn end_instruction(&mut self) {
        if self.claimed_jumps < self.cold_jumps.len() {
            let returns = std::mem::take(&mut self.step_returns);
            if returns {
                self.in_xmm0 = None;
            }
            self.add_cold(SlowPath::Step, returns.then_some((self.offset(), self.in_rax)));
        }
        self.index += 1;
    }

    pub fn forget_registers(&mut self) {
        (self.in_rax, self.in_xmm0) = (None, None);
    }

    /// Emits `opcode` with the machine register `register` and the operand `[base + offset]`.
    fn with_memory(&mut self, wide: bool, opcode: &[u8], register: u8, base: u8, offset: i32) {
        let code = &mut self.asm.ops;
        let rex = u8::from(wide) << 3 | (register >> 3) << 2 | base >> 3;
        if rex != 0 {
            code.push(0x40 | rex);
        }
        for &byte in opcode {
            code.push(byte);
        }
        let operands = (register & 7) << 3 | base & 7;
        match i8::try_from(offset) {
            Ok(short) => code.extend([0x40 | operands, short as u8]),
            Err(_) => {
                code.push(0x80 | operands);
                code.extend(offset.to_le_bytes());
            }
        }
    }

    /// Emits `opcode` with a machine register and a frame register.
    pub fn with_frame(&mut self, wide: bool, opcode: &[u8], register: u8, reg: Reg) {
        self.with_memory(wide, opcode, register, RBP, abi::register_offset(self.body, reg));
    }

    pub fn load(&mut self, register: u8, reg: Reg) {
        self.load_sized(matches!(reg, Reg::Prim(_)), register, reg);
    }

    /// Unless it is `wide`, only the low half counts, and a register other than `rax` gets it zero-extended.
    pub fn load_sized(&mut self, wide: bool, register: u8, reg: Reg) {
        match (self.in_rax == Some(reg), register, wide) {
            (true, RAX, _) => {}
            (true, _, true) => asm!(self; mov Rq(register), rax),
            (true, _, false) => asm!(self; mov Rd(register), eax),
            (false, ..) => self.with_frame(wide, &[0x8b], register, reg),
        }
        if register == RAX {
            self.in_rax = Some(reg);
        }
    }

    /// Stores `rax`. All stores to the frame have 64 bits, so that any load can take its value from one of them.
    pub fn store(&mut self, dst: Reg) {
        self.with_frame(true, &[0x89], RAX, dst);
        self.note_written(dst);
        self.in_rax = Some(dst);
    }

    pub fn note_written(&mut self, dst: Reg) {
        self.in_rax = self.in_rax.filter(|&reg| reg != dst);
        self.in_xmm0 = self.in_xmm0.filter(|&reg| reg != dst);
        if let Reg::Ref(dst) = dst {
            self.non_null.set(dst, false);
        }
    }

    /// Loads a reference, and throws if it is null.
    pub fn load_object(&mut self, register: u8, reg: RefReg) {
        self.load(register, Reg::Ref(reg));
        self.check_null(register, reg);
    }

    pub fn check_null(&mut self, register: u8, reg: RefReg) {
        if !self.non_null.contains(reg) {
            if register >= R8 {
                self.asm.ops.push(0x45);
            }
            self.asm.ops.extend([0x85, 0xc0 | (register & 7) << 3 | register & 7]);
            self.throw_if(Cc::Equal);
            self.non_null.set(reg, true);
        }
    }

    pub fn near(&mut self, condition: Option<Cc>) -> Near {
        match condition {
            Some(condition) => self.asm.ops.extend([0x0f, 0x80 | condition as u8, 0, 0, 0, 0]),
            None => self.asm.ops.extend([0xe9, 0, 0, 0, 0]),
        }
        Near(self.offset())
    }

    pub fn land_near(&mut self, jump: Near) {
        self.patch(jump.0, jump.0, self.offset());
    }

    /// A forward jump over at most 127 bytes.
    pub fn short(&mut self, condition: Option<Cc>) -> Short {
        self.asm.ops.extend([condition.map_or(0xeb, |condition| 0x70 | condition as u8), 0]);
        Short(self.offset())
    }

    pub fn land(&mut self, jump: Short) {
        self.asm.ops[jump.0 as usize - 1] = i8::try_from(self.offset() - jump.0).expect("templates are short") as u8;
    }

    pub fn patch(&mut self, end: u32, from: u32, to: u32) {
        self.asm.ops[end as usize - 4..end as usize].copy_from_slice(&to.wrapping_sub(from).to_le_bytes());
    }

    pub fn jump(&mut self, condition: Option<Cc>, target: Target) {
        let Near(end) = self.near(condition);
        self.distances.push((end, end, target));
    }

    /// Emits the distance from `table` to an instruction.
    pub fn table_entry(&mut self, table: u32, target: Target) {
        self.asm.ops.extend([0; 4]);
        self.distances.push((self.offset(), table, target));
    }

    /// Leaves the instruction, which must have had no effect yet, to the interpreter, where it is sure to throw.
    pub fn throw_if(&mut self, condition: Cc) {
        let jump = self.near(Some(condition));
        self.cold_jumps.push(jump);
    }

    /// Leaves the instruction, which must have had no effect yet, to the interpreter, and goes on after it.
    pub fn step_if(&mut self, condition: Cc) {
        self.throw_if(condition);
        self.step_returns = true;
    }

    /// Goes through `slow_path` on `condition`, and comes back here.
    pub fn slow_path(&mut self, condition: Cc, slow_path: SlowPath) {
        let jump = self.near(Some(condition));
        self.come_back_from(jump, slow_path);
    }

    pub fn come_back_from(&mut self, jump: Near, slow_path: SlowPath) {
        self.cold_jumps.insert(self.claimed_jumps, jump);
        let jumps = self.claimed_jumps..self.claimed_jumps + 1;
        self.claimed_jumps += 1;
        self.colds.push(Cold { slow_path, index: self.index, jumps, back: Some((self.offset(), None)) });
    }

    fn add_cold(&mut self, slow_path: SlowPath, back: Option<(u32, Option<Reg>)>) {
        let jumps = std::mem::replace(&mut self.claimed_jumps, self.cold_jumps.len())..self.cold_jumps.len();
        self.colds.push(Cold { slow_path, index: self.index, jumps, back });
    }

    /// Leaves the whole instruction to the interpreter.
    pub fn step(&mut self) {
        self.step_as(SiteKind::Step);
    }

    pub fn step_unlinked(&mut self) {
        self.step_as(SiteKind::Unlinked);
    }

    fn step_as(&mut self, kind: SiteKind) {
        self.call_helper(Helper::Step);
        self.site(kind);
        self.forget_registers();
        if let Some(dst) = self.body.insns[self.index as usize].dst() {
            self.note_written(dst);
        }
    }

    pub fn call_helper(&mut self, helper: Helper) {
        self.with_memory(false, &[0xff], 2, R15, helper.offset());
    }

    /// Notes that the call just emitted can collect or throw.
    pub fn site(&mut self, kind: SiteKind) {
        self.out.sites.push(Site { offset: self.offset(), index: self.index, kind });
    }

    /// Points the `[rip + 0]` that ends the instruction just emitted at a datum.
    pub fn refer_to(&mut self, datum: Datum) {
        self.out.relocations.push(Relocation { end: self.offset(), datum });
    }

    pub fn refer_to_class_pool(&mut self, symbol: SymbolId) {
        let index = pool_entry(&mut self.class_entries, &mut self.out.class_pool, symbol);
        self.refer_to(Datum::Class(index));
    }

    pub fn refer_to_literal_pool(&mut self, symbol: SymbolId) {
        let index = pool_entry(&mut self.literal_entries, &mut self.out.literal_pool, symbol);
        self.refer_to(Datum::Literal(index));
    }

    pub fn cell_count(&self) -> u32 {
        self.out.cells.len() as u32
    }

    pub fn new_cell(&mut self) -> Datum {
        self.out.cells.push(self.index);
        Datum::Cell(self.out.cells.len() as u32 - 1)
    }

    /// On `condition`, takes the frame down again and lets the interpreter make the call.
    pub fn abandon_prologue_if(&mut self, condition: Cc) {
        self.prologue_exit = Some(self.near(Some(condition)));
    }

    pub fn finish(mut self) -> Compiled {
        let instructions = self.starts.len();
        for (counter, target) in std::mem::take(&mut self.counted_jumps) {
            self.starts.push(self.offset());
            self.increment(counter);
            self.jump(None, target);
        }
        if let Some(exit) = self.prologue_exit.take() {
            self.land_near(exit);
            asm!(self; leave; jmp QWORD [r15 + Helper::Interpret.offset()]);
        }
        for cold in std::mem::take(&mut self.colds) {
            self.emit_cold(cold);
        }
        for (end, from, target) in std::mem::take(&mut self.distances) {
            self.patch(end, from, self.starts[target as usize]);
        }
        self.starts.truncate(instructions);
        Compiled { code: self.asm.ops, starts: self.starts, ..self.out }
    }

    fn emit_cold(&mut self, cold: Cold) {
        for jump in cold.jumps {
            let end = self.cold_jumps[jump].0;
            self.patch(end, end, self.offset());
        }
        let (helper, kind) = match cold.slow_path {
            SlowPath::Step => (Helper::Step, SiteKind::Step),
            SlowPath::Report(kind) => (Helper::Step, kind),
            SlowPath::Miss(helper, cell) => {
                asm!(self; lea rdi, [rip + 0]);
                self.refer_to(cell);
                (helper, SiteKind::Call)
            }
        };
        self.index = cold.index;
        self.call_helper(helper);
        self.site(kind);
        if let Some((offset, in_rax)) = cold.back {
            self.forget_registers();
            if let Some(reg) = in_rax {
                self.load(RAX, reg);
            }
            let Near(end) = self.near(None);
            self.patch(end, end, offset);
        }
    }
}

fn pool_entry(entries: &mut [Option<u32>], pool: &mut Vec<SymbolId>, symbol: SymbolId) -> u32 {
    *entries[usize::from(symbol.0)].get_or_insert_with(|| {
        pool.push(symbol);
        pool.len() as u32 - 1
    })
}
