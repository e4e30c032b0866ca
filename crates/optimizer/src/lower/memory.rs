//! Loads, stores and their barriers.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder};
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, MemoryOrder, abi, layout};

use super::{Lowerer, MEMORY, machine_type, passed_type, x86_64};
use crate::ir::*;

/// A constant index up to this is part of the displacement.
const MAX_DISPLACED: i64 = 1 << 20;
/// How many operations deep such a constant is looked for in an offset.
const MAX_OFFSET_DEPTH: u32 = 4;

impl Lowerer<'_> {
    pub fn length(&mut self, array: Value) -> clif::Value {
        let array = self.address(array);
        self.ins().load(I32, MEMORY, array, layout::ARRAY_LENGTH as i32)
    }

    pub fn class_of(&mut self, object: clif::Value) -> clif::Value {
        self.ins().uload32(MEMORY, object, layout::CLASS as i32)
    }

    pub fn class_address(&mut self, object: clif::Value) -> clif::Value {
        let class = self.class_of(object);
        self.expand(class)
    }

    /// A pointer and a displacement. An index has been checked.
    pub fn locate(&mut self, location: Location, args: &[Value]) -> (clif::Value, i32) {
        let (object, graph) = (self.address(args[0]), self.graph);
        let (Location::Element(kind), Some(&index)) = (location, args.get(1)) else {
            return (object, location.offset(0) as i32);
        };
        if let Some(index) = graph.constant(index).filter(|index| (0..MAX_DISPLACED).contains(index)) {
            return (object, location.offset(index) as i32);
        }
        // A sum that has wrapped round upwards would not have passed the check. Elements next to a counter share it.
        let (base, addend) = graph.split_sum(index);
        let is_exact = addend.abs() < MAX_DISPLACED && graph[base].facts.low + addend >= i32::MIN.into();
        let (base, addend) = if is_exact { (base, addend) } else { (index, 0) };
        let known = self.extended.iter().find(|entry| entry.0 == base).map(|entry| entry.1);
        let wide = known.unwrap_or_else(|| {
            let narrow = self.primitive(base);
            let wide = if addend <= 0 || graph[base].facts.low >= 0 {
                self.ins().uextend(I64, narrow)
            } else {
                self.ins().sextend(I64, narrow)
            };
            self.extended.push((base, wide));
            wide
        });
        let scaled = if kind.size() == 1 { wide } else { self.ins().ishl_imm_u(wide, i64::from(kind.size().ilog2())) };
        (self.ins().iadd(object, scaled), location.offset(addend) as i32)
    }

    /// The same for an object or null, and an offset.
    pub fn locate_raw(&mut self, args: &[Value]) -> (clif::Value, i32) {
        let (offset, displacement) = self.displaced(args[1], MAX_OFFSET_DEPTH);
        if self.graph.constant(args[0]).is_some() {
            return (offset, displacement as i32);
        }
        let object = self.address(args[0]);
        (self.ins().iadd(object, offset), displacement as i32)
    }

    /// A `long` as a word and a small constant to add, so that the turns of an unrolled loop share the word.
    fn displaced(&mut self, value: Value, depth: u32) -> (clif::Value, i64) {
        let (graph, node) = (self.graph, &self.graph[value]);
        let constant = |at: usize| graph.constant(node.args[at]);
        let split = match node.op {
            _ if depth == 0 => None,
            Op::Binary(Binary::Add) if let Some(addend) = constant(1) => {
                let (word, displacement) = self.displaced(node.args[0], depth - 1);
                Some((word, displacement.saturating_add(addend)))
            }
            Op::Binary(Binary::Add) => {
                let [a, b] = [0, 1].map(|at| self.displaced(node.args[at], depth - 1));
                Some((self.ins().iadd(a.0, b.0), a.1 + b.1))
            }
            Op::Binary(Binary::Shl) if let Some(count @ 0..8) = constant(1) => {
                let (word, displacement) = self.displaced(node.args[0], depth - 1);
                Some((self.ins().ishl_imm_u(word, count), displacement << count))
            }
            _ if let Some(int) = graph.widened(value) => {
                let (base, addend) = graph.split_sum(int);
                let Facts { low, high, .. } = graph[base].facts;
                let cannot_wrap = low + addend >= i32::MIN.into() && high + addend <= i32::MAX.into();
                let base = self.primitive(base);
                Some((self.ins().sextend(I64, base), addend)).filter(|_| cannot_wrap)
            }
            _ => None,
        };
        // Cranelift drops what is not used.
        let split = split.filter(|split| (1..MAX_DISPLACED).contains(&split.1.saturating_abs()));
        split.unwrap_or_else(|| (self.primitive(value), 0))
    }

    fn read(&mut self, kind: Kind, ty: Ty, order: MemoryOrder, (pointer, offset): (clif::Value, i32)) -> clif::Value {
        let value = match kind {
            Kind::Boolean => self.ins().uload8(I32, MEMORY, pointer, offset),
            Kind::Byte => self.ins().sload8(I32, MEMORY, pointer, offset),
            Kind::Char => self.ins().uload16(I32, MEMORY, pointer, offset),
            Kind::Short => self.ins().sload16(I32, MEMORY, pointer, offset),
            Kind::Reference => self.ins().uload32(MEMORY, pointer, offset),
            _ => self.ins().load(machine_type(ty), MEMORY, pointer, offset),
        };
        if matches!(order, MemoryOrder::Acquire | MemoryOrder::Volatile) {
            self.fence(MemoryOrder::Acquire);
        }
        value
    }

    /// A value as wide as it is in memory. Unless `as_bits`, a floating-point one stays so.
    fn stored(&mut self, kind: Kind, value: Value, as_bits: bool) -> clif::Value {
        let ty = self.graph[value].ty;
        if ty.is_floating() && !as_bits && self.graph.constant(value).is_none() {
            return self.primitive(value);
        }
        let width = [I8, I16, I32, I64][kind.size().ilog2() as usize];
        if let Some(bits) = self.graph.constant(value) {
            return self.ins().iconst(width, bits & (u64::MAX >> (64 - width.bits())) as i64);
        }
        let bits = self.passed(value);
        if passed_type(ty) == width { bits } else { self.ins().ireduce(width, bits) }
    }

    fn write(&mut self, kind: Kind, value: Value, order: MemoryOrder, (pointer, offset): (clif::Value, i32)) {
        if matches!(order, MemoryOrder::Release | MemoryOrder::Volatile) {
            self.fence(MemoryOrder::Release);
        }
        // An exchange is a store and the full fence after it in one.
        let is_exchange = order == MemoryOrder::Volatile;
        let stored = self.stored(kind, value, is_exchange);
        if is_exchange {
            let (ty, place) = (self.function.dfg.value_type(stored), self.ins().iadd_imm_s(pointer, i64::from(offset)));
            self.ins().atomic_rmw(ty, MEMORY, AtomicRmwOp::Xchg, place, stored);
        } else {
            self.ins().store(MEMORY, stored, pointer, offset);
        }
    }

    fn mark_card(&mut self, address: clif::Value) {
        let (card, dirty) = (
            self.ins().ushr_imm_u(address, i64::from(abi::CARD_SHIFT)),
            self.ins().iconst(I8, i64::from(abi::CARD_DIRTY)),
        );
        self.ins().store(MEMORY, dirty, card, abi::CARD_TABLE as i32);
    }

    /// An ordered store is there for other threads, which store nearby. Each mark would take from them the cache line that
    /// has the cards of 32 KiB, so this looks first.
    fn mark_shared_card(&mut self, address: clif::Value) {
        let card = self.ins().ushr_imm_u(address, i64::from(abi::CARD_SHIFT));
        let state = self.ins().uload8(I32, MEMORY, card, abi::CARD_TABLE as i32);
        let (is_dirty, done) =
            (self.ins().icmp_imm_s(IntCC::Equal, state, i64::from(abi::CARD_DIRTY)), self.new_block(self.is_cold));
        self.leave_if(is_dirty, done);
        self.mark_card(address);
        self.ins().jump(done, &[]);
        self.block = done;
    }

    pub fn load(&mut self, location: Location, order: MemoryOrder, value: Value) -> clif::Value {
        let node = &self.graph[value];
        let place = self.locate(location, &node.args);
        if location.kind() != Kind::Byte || !self.is_masked[value.index()] {
            return self.read(location.kind(), node.ty, order, place);
        }
        // Mostly nothing needs the signed one, and Cranelift drops it.
        let unsigned = self.read(Kind::Boolean, node.ty, order, place);
        self.unsigned_bytes.insert(value, unsigned);
        let byte = self.ins().ireduce(I8, unsigned);
        self.ins().sextend(I32, byte)
    }

    /// The order that the current node's store must see to itself. A volatile one only has to be fenced off from the next
    /// ordered load, and may leave that to an atomic instruction on the way there. Deoptimising is a fence too.
    pub fn own_order(&self, block: BlockId, order: MemoryOrder) -> MemoryOrder {
        if order != MemoryOrder::Volatile {
            return order;
        }
        let is_passed = |op: &Op| match *op {
            Op::Store { order, .. } => order != MemoryOrder::Volatile,
            _ => op.is_pure() || op.is_plain_load() || matches!(op, Op::Guard(..) | Op::KeepAlive),
        };
        let mut later = self.graph[block].nodes[self.position + 1..].iter().map(|&value| self.graph[value].op);
        match later.find(|op| !is_passed(op)) {
            Some(Op::Store { .. }) => MemoryOrder::Release,
            Some(Op::Unsafe { access, order: MemoryOrder::Volatile, .. }) if access != Access::Get => {
                MemoryOrder::Release
            }
            _ => order,
        }
    }

    /// A field has its object's card, and an element its own.
    pub fn store(&mut self, location: Location, order: MemoryOrder, marks_card: bool, args: &[Value]) {
        let (pointer, offset) = self.locate(location, args);
        let is_field = matches!(location, Location::Field(_));
        self.write(location.kind(), args[args.len() - 1], order, (pointer, offset));
        if marks_card {
            let address = if is_field { pointer } else { self.ins().iadd_imm_s(pointer, i64::from(offset)) };
            if order == MemoryOrder::Plain { self.mark_card(address) } else { self.mark_shared_card(address) }
        }
    }

    pub fn raw_store(&mut self, kind: Kind, args: &[Value]) {
        let place = self.locate_raw(args);
        self.write(kind, args[2], MemoryOrder::Plain, place);
    }

    /// Cranelift has only the strongest compare-and-set, which serves for every order.
    pub fn unsafe_access(
        &mut self,
        access: Access,
        kind: Kind,
        order: MemoryOrder,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (pointer, offset) = self.locate_raw(args);
        let place = if offset == 0 { pointer } else { self.ins().iadd_imm_s(pointer, i64::from(offset)) };
        let result = match access {
            Access::Get if kind != Kind::Boolean => return Some(self.read(kind, Ty::of(kind), order, (place, 0))),
            Access::Get => {
                let byte = self.read(kind, Ty::Int, order, (place, 0));
                let flag = self.ins().icmp_imm_s(IntCC::NotEqual, byte, 0);
                Some(self.ins().uextend(I32, flag))
            }
            Access::Put => {
                self.write(kind, args[2], order, (place, 0));
                None
            }
            Access::GetAndAdd | Access::GetAndSet => {
                let op = if access == Access::GetAndAdd { AtomicRmwOp::Add } else { AtomicRmwOp::Xchg };
                let operand = self.stored(kind, args[2], true);
                let ty = self.function.dfg.value_type(operand);
                let found = self.ins().atomic_rmw(ty, MEMORY, op, place, operand);
                Some(if kind == Kind::Reference { self.ins().uextend(I64, found) } else { found })
            }
            Access::CompareAndSet | Access::CompareAndExchange => {
                let (expected, new) = (self.stored(kind, args[2], true), self.stored(kind, args[3], true));
                let found = self.ins().atomic_cas(MEMORY, place, expected, new);
                Some(match (access, kind) {
                    (Access::CompareAndSet, _) => {
                        let flag = self.ins().icmp(IntCC::Equal, found, expected);
                        self.ins().uextend(I32, flag)
                    }
                    (_, Kind::Reference) => self.ins().uextend(I64, found),
                    _ => found,
                })
            }
        };
        if kind == Kind::Reference {
            if order == MemoryOrder::Plain { self.mark_card(place) } else { self.mark_shared_card(place) }
        }
        result
    }

    /// Cranelift keeps accesses in their order, so only the processor has to be held back.
    pub fn fence(&mut self, order: MemoryOrder) {
        if !x86_64::needs_fence(order) {
            return;
        }
        // Any locked instruction is a fence for ordinary memory, and is cheaper than the one that is meant for it.
        let (thread, zero) = (self.thread(), self.int(0));
        let word = self.ins().iadd_imm_s(thread, i64::from(abi::ARGUMENTS));
        self.ins().atomic_rmw(I32, MEMORY, AtomicRmwOp::Add, word, zero);
    }
}
