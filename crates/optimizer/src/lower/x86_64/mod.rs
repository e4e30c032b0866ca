//! The instructions of each node on x86-64, and what the allocator knows of the processor.

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => {{
        dynasmrt::dynasm!($emitter.code; .arch x64; $($code)*)
    }};
}

mod arithmetic;
mod assembler;
mod calls;
mod conditions;
mod copies;
mod floating;
mod frame;
mod lanes;
mod link;
mod memory;
mod objects;
mod packed;
mod strip;
mod strip_edges;
mod switch;
mod type_tests;
mod wide_strip;

pub use assembler::{Assembler, Cond, Rm};
pub use frame::Frame;
use grimsey_compiler::{MemoryOrder, abi};
pub use strip::Strip;

use super::Lowerer;
use super::chunks::End;
use super::register_set::{Reg, RegSet};
use crate::context::Abilities;
use crate::ir::*;

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);
const RSP: Reg = Reg(4);
const RBP: Reg = Reg(5);
const RSI: Reg = Reg(6);
const RDI: Reg = Reg(7);
const THREAD: Reg = Reg(15);
/// No value lasts in these two, which are for floating point. The second carries moves from memory to memory.
pub const SCRATCH: Reg = Reg(31);
const COURIER: Reg = Reg(30);

const ARGUMENTS: [Reg; abi::REGISTER_ARGUMENTS] = [RSI, RDX, RCX, Reg(8), Reg(9)];
const SAVED_IN_ORDER: [Reg; abi::SAVED_REGISTERS] = [Reg(3), Reg(12), Reg(13), Reg(14)];
pub const SAVED: RegSet = RegSet::of(&SAVED_IN_ORDER);
pub const GENERAL: RegSet = RegSet(0xffff & !RegSet::of(&[RSP, RBP, THREAD]).0);
pub const FLOATING: RegSet = RegSet(0xffff_0000 & !RegSet::of(&[SCRATCH, COURIER]).0);

pub struct Machine {
    pub abilities: Abilities,
}

impl Machine {
    /// Code is for an x86-64-v3 if the host is one, and else for a v2.
    pub fn host(is_portable: bool) -> Result<Machine, &'static str> {
        macro_rules! has {
            ($($name:tt)*) => { $(is_x86_feature_detected!($name))&&* };
        }
        let is_v3 = !is_portable && has!("avx2" "fma" "bmi1" "bmi2" "lzcnt");
        // The last is not needed. Processors that lack it lower their clocks for wide vectors.
        let has_wide_vectors = is_v3 && has!("avx512f" "avx512dq" "avx512vbmi");
        let machine = Machine { abilities: Abilities { fuses: is_v3, has_vectors: is_v3, has_wide_vectors } };
        if has!("sse4.2" "popcnt") { Ok(machine) } else { Err("the processor is older than x86-64-v2") }
    }
}

pub fn class_of(ty: Ty) -> RegSet {
    if ty.is_floating() || ty == Ty::Packed { FLOATING } else { GENERAL }
}

/// The best of some free registers. The low ones need no prefix, and those of arguments may be wanted soon.
pub fn choose(free: RegSet) -> Option<Reg> {
    (free & RegSet::of(&[RAX, RDI])).first().or((free - SAVED).first()).or(free.first())
}

/// Whether only the [`SAVED`] ones last.
pub fn changes_registers(op: Op) -> bool {
    op.is_call() || matches!(op, Op::Routine(..) | Op::Strip { .. })
}

/// For its first arguments.
pub fn wanted_registers(op: Op) -> &'static [Reg] {
    match op {
        Op::Call(..) | Op::Routine(..) => &ARGUMENTS,
        Op::Return => &[RAX],
        _ => &[],
    }
}

impl Lowerer<'_> {
    pub(super) fn lower_node(&mut self, position: usize, value: Value) {
        let node = &self.graph[value];
        let args = &node.args[..];
        match node.op {
            // The last two have got their values with the call before them.
            Op::Phi | Op::KeepAlive | Op::ConstructorFence | Op::Declined => {}
            Op::Const(_) | Op::Object(_) | Op::Virtual | Op::Box(_) | Op::Wrap(_) | Op::LoopEntry => {
                unreachable!("no block has one by now")
            }
            Op::Parameter(position) => self.buffered_parameter(value, position),
            Op::Unary(op) if node.ty.is_floating() || self.graph[args[0]].ty.is_floating() => {
                self.floating_unary(op, value, args[0])
            }
            Op::Unary(op) => self.unary(op, value, args[0]),
            Op::Binary(op) if node.ty.is_floating() => self.floating_binary(op, value, args[0], args[1]),
            Op::Binary(op) => self.binary(op, value, args[0], args[1]),
            Op::MultiplyAdd => self.multiply_add(value, args),
            Op::Order(order) => self.order(order, value, args[0], args[1]),
            Op::Flag(test, holds) => self.flag(test, holds, value),
            Op::Select(test) => self.select(test, value),
            Op::Length | Op::ClassOf | Op::Load(..) => self.load(value),
            Op::CommonPrefix => self.common_prefix(value),
            Op::Thread(slot) => self.load_from_thread(value, abi::thread_slot(slot)),
            Op::Store { location, order, marks_card } => {
                self.store(value, location.kind(), self.own_order(position, order), marks_card)
            }
            Op::Unsafe { access, kind, order } => self.unsafe_access(value, access, kind, order),
            Op::RawStore(kind, _) => self.store(value, kind, MemoryOrder::Plain, false),
            Op::Strip { .. } => self.run_strip(value),
            Op::Vector(op, lane) => self.strip_edge(value, op, lane),
            Op::Unwrap(class) => self.unwrap(value, class),
            Op::Packed(op, lane) => self.packed(value, op, lane),
            Op::Fence(order) => self.fence(order),
            Op::New(class) => self.allocate(value, class),
            Op::Lock | Op::Unlock => self.monitor(node),
            Op::Poll { .. } => self.poll(node),
            Op::Guard(test, holds) => self.guard(test, holds, value),
            Op::Call(method, route) => self.call_method(value, method, route),
            Op::Service(service) => self.call_service(value, service),
            Op::Routine(method, _) => self.call_routine(position, value, method),
            Op::Caught => self.take_exception(value),
            Op::Catch(handlers) => {
                let labels = self.start_successors();
                self.note_handlers(handlers, &labels[1..]);
                self.asm.chunks.end(End::Goto(labels[0]));
            }
            Op::Jump => self.jump(),
            Op::Branch(test) => self.branch(test, value),
            Op::Switch(table) => self.switch(table, args[0]),
            Op::Return => {
                if let Some(&result) = args.first() {
                    self.copy_to(RAX, result);
                }
                self.asm.chunks.end(End::Return);
            }
            Op::Deoptimize => {
                let exit = self.exit(node);
                self.asm.chunks.end(End::Goto(exit));
            }
            Op::Unreachable => self.asm.trap(),
        }
    }

    /// Goes on unless the condition holds.
    fn leave_if(&mut self, condition: Cond, target: super::Label) {
        let next = self.label();
        self.asm.chunks.end(End::Branch(condition, target, next));
        self.start(next);
    }

    /// Ends the chunk with a jump to `target`, and goes on at `next`.
    fn go_to(&mut self, target: super::Label, next: super::Label) {
        self.asm.chunks.end(End::Goto(target));
        self.start(next);
    }

    /// A constant that an instruction can hold.
    fn immediate(&self, value: Value) -> Option<i32> {
        self.graph.constant(value)?.try_into().ok()
    }
}
