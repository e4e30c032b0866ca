//! Loads, stores and their barriers. x86-64 lets nothing overtake but a load that follows a store, so only a volatile store and a
//! full fence cost more than plain ones.

use super::arithmetic::TZCNT;
use crate::lower::chunks::End;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, MemoryOrder, abi, layout};

use super::assembler::{Alu, Cond, Mem, Rm, Shift, Size};
use super::copies::REFERENCE_SHIFT;
use super::{GENERAL, RAX};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::register_set::Reg;

impl Lowerer<'_> {
    pub fn place_of(&mut self, access: Value) -> Rm {
        self.place(access).into()
    }

    pub(super) fn place(&mut self, access: Value) -> Mem {
        let (mode, args) = (self.mode(access), &self.graph[access].args);
        let index = mode.has_index.then(|| self.register(args[1]));
        let place = Mem { base: None, index, shift: mode.shift, displacement: mode.displacement };
        match self.graph[args[0]] {
            Node { ty: Ty::Ref, op: Op::Const(_), .. } => place,
            Node { ty: Ty::Ref, .. } if mode.shift != 0 => Mem { base: Some(self.address(args[0])), ..place },
            Node { ty, .. } => match self.register(args[0]) {
                object if ty == Ty::Ref && !self.is_address(args[0]) => {
                    Mem { base: index, index: Some(object), shift: REFERENCE_SHIFT, ..place }
                }
                base => Mem { base: Some(base), ..place },
            },
        }
    }

    pub(super) fn field_of(&mut self, object: Value, offset: usize) -> Mem {
        let register = self.register(object);
        if self.is_address(object) { Mem::at(register, offset as i32) } else { Mem::in_object(register, offset) }
    }

    pub fn load(&mut self, value: Value) {
        let kind = match self.graph[value].op {
            Op::Load(..) if self.mode(value).is_unsigned => Kind::Boolean,
            Op::Load(location, _) => location.kind(),
            Op::Unsafe { kind, .. } => kind,
            _ => Kind::Int,
        };
        let (place, result) = (self.place(value), self.define(value));
        match Size::of_bytes(kind.size()) {
            narrow @ (Size::Byte | Size::Word) => {
                self.asm.extend(matches!(kind, Kind::Byte | Kind::Short), narrow, result, place)
            }
            size => self.asm.load(result, place.into(), size == Size::Qword),
        }
    }

    /// An array takes whole words, so the last may be read to its end.
    pub fn common_prefix(&mut self, value: Value) {
        let args = &self.graph[value].args;
        let [a, b] = [0, 1].map(|at| self.field_of(args[at], layout::ARRAY_DATA));
        let (count, word, result) = (self.operand(args[2]), self.temporary(GENERAL), self.define_apart(value));
        let at = |array: Mem| match array {
            Mem { base: None, .. } => Mem { base: Some(result), ..array },
            _ => Mem { index: Some(result), ..array },
        };
        let (again, differs, done) = (self.label(), self.asm.chunks.label_like_current(0.3), self.label());
        self.asm.alu(Alu::Xor, Size::Dword, result, result);
        self.go_to(again, again);
        self.asm.mov(Size::Qword, word, at(a));
        self.asm.alu(Alu::Xor, Size::Qword, word, at(b));
        self.leave_if(Cond::NOT_EQUAL, differs);
        self.asm.alu_with(Alu::Add, Size::Dword, result, 8);
        self.asm.alu(Alu::Cmp, Size::Dword, result, count);
        self.asm.chunks.end(End::Branch(Cond::LESS, again, done));
        self.start(differs);
        self.asm.prefixed(TZCNT, Size::Qword, word, word);
        self.asm.shift(Shift::Right, Size::Dword, word, 3);
        self.asm.alu(Alu::Add, Size::Dword, result, word);
        self.go_to(done, done);
    }

    pub fn load_from_thread(&mut self, value: Value, offset: i32) {
        let result = self.define(value);
        self.asm.load(result, Mem::in_thread(offset).into(), self.graph[value].ty.is_wide());
    }

    /// The order that the store at `position` must see to itself. A volatile one only has to be fenced off from the next
    /// ordered load, and may leave that to an atomic instruction on the way there. Deoptimising is a fence too.
    pub fn own_order(&self, position: usize, order: MemoryOrder) -> MemoryOrder {
        if order != MemoryOrder::Volatile {
            return order;
        }
        let is_passed = |op: &Op| match *op {
            Op::Store { order, .. } => order != MemoryOrder::Volatile,
            _ => op.is_pure() || op.is_plain_load() || matches!(op, Op::Guard(..) | Op::KeepAlive),
        };
        let mut later = self.graph[self.block].nodes[position + 1..].iter().map(|&value| self.graph[value].op);
        match later.find(|op| !is_passed(op)) {
            Some(Op::Store { .. }) => MemoryOrder::Release,
            Some(Op::Unsafe { access, order: MemoryOrder::Volatile, .. }) if access != Access::Get => {
                MemoryOrder::Release
            }
            _ => order,
        }
    }

    /// The value is the last argument. A field has its object's card, and an element its own.
    pub fn store(&mut self, access: Value, kind: Kind, order: MemoryOrder, marks_card: bool) {
        let node = &self.graph[access];
        let (place, value, size) = (self.place(access), node.args[node.args.len() - 1], Size::of_bytes(kind.size()));
        if order == MemoryOrder::Volatile {
            // An exchange is a store and the full fence after it in one.
            let bits = self.own_bits(value);
            self.asm.exchange(size, bits, place);
        } else if let Some(constant) = self.immediate(value) {
            self.asm.store_constant(size, place, constant);
        } else if self.graph[value].ty.is_floating() {
            let register = self.register(value);
            self.asm.write(place.into(), register, size == Size::Qword);
        } else {
            let register = self.compressed(value);
            self.asm.store(size, place, register);
        }
        if marks_card {
            let is_field = matches!(node.op, Op::Store { location: Location::Field(_), .. });
            let card = self.temporary(GENERAL);
            self.mark_card(card, if is_field { Mem { displacement: 0, ..place } } else { place }, order);
        }
    }

    /// In a general register that may be written over.
    fn own_bits(&mut self, value: Value) -> Reg {
        let register = self.temporary(GENERAL);
        self.copy_to(register, value);
        register
    }

    fn mark_card(&mut self, card: Reg, place: Mem, order: MemoryOrder) {
        let shift = abi::CARD_SHIFT as u8;
        match place {
            Mem { base: None, index: Some(object), shift: REFERENCE_SHIFT, displacement: 0 } => {
                self.asm.mov(Size::Dword, card, object);
                self.asm.shift(Shift::Right, Size::Dword, card, shift - REFERENCE_SHIFT);
            }
            _ => {
                self.asm.lea(Size::Qword, card, place);
                self.asm.shift(Shift::Right, Size::Qword, card, shift);
            }
        }
        let (card, dirty) = (Mem::at(card, abi::CARD_TABLE as i32), (abi::CARD_DIRTY as i8).into());
        if order == MemoryOrder::Plain {
            return self.asm.store_constant(Size::Byte, card, dirty);
        }
        // An ordered store is there for other threads, which store nearby. Each mark would take from them the cache line that
        // has the cards of 32 KiB, so this looks first.
        let done = self.label();
        self.asm.compare_with(Size::Byte, card, dirty);
        self.branch_off(Cond::NOT_EQUAL, done);
        self.asm.store_constant(Size::Byte, card, dirty);
        self.go_to(done, done);
    }

    pub fn unsafe_access(&mut self, value: Value, access: Access, kind: Kind, order: MemoryOrder) {
        match access {
            Access::Get if kind == Kind::Boolean => {
                let (place, result) = (self.place(value), self.define(value));
                self.asm.compare_with(Size::Byte, place, 0);
                self.asm.set_if(Cond::NOT_EQUAL, result);
                self.asm.extend(false, Size::Byte, result, result);
            }
            Access::Get => self.load(value),
            Access::Put => self.store(value, kind, order, kind == Kind::Reference),
            Access::GetAndAdd | Access::GetAndSet => {
                let (place, size) = (self.place(value), Size::of_bytes(kind.size()));
                let (card, result) = ((kind == Kind::Reference).then(|| self.temporary(GENERAL)), self.take_for(value));
                self.copy_to(result, self.graph[value].args[2]);
                if access == Access::GetAndAdd {
                    self.asm.add_and_exchange(size, place, result)
                } else {
                    self.asm.exchange(size, result, place)
                }
                if let Some(card) = card {
                    self.mark_card(card, place, order);
                }
                self.define_in(value, result, false);
            }
            Access::CompareAndSet | Access::CompareAndExchange => self.compare_and_exchange(value, access, kind, order),
        }
    }

    /// The one instruction serves for every order.
    fn compare_and_exchange(&mut self, value: Value, access: Access, kind: Kind, order: MemoryOrder) {
        let args = &self.graph[value].args;
        self.reserve(&[RAX]);
        let (place, new) = (self.place(value), self.own_bits(args[3]));
        self.copy_to(RAX, args[2]);
        self.asm.compare_and_exchange(Size::of_bytes(kind.size()), place, new);
        if access == Access::CompareAndSet {
            self.asm.set_if(Cond::EQUAL, RAX);
            self.asm.extend(false, Size::Byte, RAX, RAX);
        }
        if kind == Kind::Reference {
            self.mark_card(new, place, order);
        }
        self.take_result(value, RAX);
    }

    pub fn fence(&mut self, order: MemoryOrder) {
        if order == MemoryOrder::Volatile {
            // Any locked instruction is a fence for ordinary memory, and is cheaper than the one that is meant for it.
            self.asm.lock();
            self.asm.alu_with(Alu::Add, Size::Dword, Mem::in_buffer(0), 0);
        }
    }
}
