//! Allocation, monitors and polls: each a few instructions, and a cold call that may stop at a safepoint.

use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{ClassRef, Service, layout};

use super::assembler::{Alu, Cond, Mem, Rm, Size};
use super::{GENERAL, RAX};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::moves::Spot;

impl Lowerer<'_> {
    /// The thread's TLAB is zero already.
    pub fn allocate(&mut self, value: Value, class: ClassRef) {
        let node = &self.graph[value];
        let element = class.element_kind().size();
        let array_size = |count: i64| i32::try_from((layout::ARRAY_DATA as i64 + count * element as i64 + 7) & -8).ok();
        let (size, length) = match node.args.first().map(|&length| (length, self.graph.constant(length))) {
            None => (Some(class.instance_size() as i32), None),
            Some((_, Some(count @ 0..))) if let Some(size) = array_size(count) => (Some(size), Some(Spot::Bits(count))),
            Some((length, _)) => (None, Some(Spot::Register(self.register(length)))),
        };
        let (end, object) = (self.temporary(GENERAL), self.take_for(value));
        let (class, slow, done) = (self.pooled_class(class), self.cold_label(), self.label());
        self.asm.mov(Size::Qword, object, Mem::in_thread(abi::TLAB_TOP));
        if let Some(Spot::Register(length)) = length {
            self.asm.mov(Size::Dword, end, length);
            self.asm.lea(
                Size::Qword,
                end,
                Mem::indexed(object, end, element.ilog2() as u8, layout::ARRAY_DATA as i32 + 7),
            );
            self.asm.alu_with(Alu::And, Size::Qword, end, -8);
        } else if let Some(size) = size {
            self.asm.lea(Size::Qword, end, Mem::at(object, size));
        }
        self.asm.alu(Alu::Cmp, Size::Qword, end, Mem::in_thread(abi::TLAB_END));
        self.leave_if(Cond::ABOVE, slow);
        self.asm.store(Size::Qword, Mem::in_thread(abi::TLAB_TOP), end);
        // The word's other half is zero, as the lock word must be.
        self.asm.mov(Size::Dword, end, Rm::Pool(class));
        self.asm.store(Size::Qword, Mem::at(object, layout::CLASS as i32), end);
        let place = Mem::at(object, layout::ARRAY_LENGTH as i32);
        match length {
            Some(Spot::Register(length)) => self.asm.store(Size::Dword, place, length),
            Some(Spot::Bits(count)) => self.asm.store_constant(Size::Dword, place, count as i32),
            _ => {}
        }

        self.go_to(done, slow);
        self.asm.mov(Size::Dword, end, Rm::Pool(class));
        let operands = [Spot::Register(end), length.unwrap_or(Spot::Bits(0))];
        let service = if node.state.is_some() { Service::TryAllocate } else { Service::Allocate };
        self.stop_for(service, &operands[..1 + node.args.len()], node);
        self.asm.mov(Size::Dword, object, Mem::in_buffer(0));
        self.asm.expand(object, object);
        self.go_to(done, done);
        self.define_in(value, object, true);
    }

    /// The first entry of a lock that is free and has no hash, and the second, need no call. Only the first is atomic.
    pub fn monitor(&mut self, node: &Node) {
        let (is_entry, [unusual, slow]) = (node.op == Op::Lock, [(); 2].map(|()| self.cold_label()));
        if is_entry {
            self.reserve(&[RAX]);
        }
        let (word, own) = (self.field_of(node.args[0], layout::LOCK), self.temporary(GENERAL));
        let (counted, done, entry) = (self.label(), self.label(), abi::LOCK_ENTRY as i32);
        self.asm.mov(Size::Dword, own, Mem::in_thread(abi::LOCK_ID));
        if is_entry {
            self.asm.mov(Size::Dword, RAX, word);
            self.asm.compare_with(Size::Dword, RAX, 0);
            self.leave_if(Cond::NOT_EQUAL, unusual);
            self.asm.compare_and_exchange(Size::Dword, word, own);
            self.leave_if(Cond::NOT_EQUAL, slow);
            self.go_to(counted, unusual);
        } else {
            self.asm.alu(Alu::Cmp, Size::Dword, own, word);
            self.leave_if(Cond::NOT_EQUAL, unusual);
            self.asm.store_constant(Size::Dword, word, 0);
            self.go_to(counted, unusual);
            self.asm.alu_with(Alu::Add, Size::Dword, own, entry);
        }
        self.asm.alu(Alu::Cmp, Size::Dword, own, word);
        self.leave_if(Cond::NOT_EQUAL, slow);
        let change = if is_entry { Alu::Add } else { Alu::Sub };
        self.asm.alu_with(change, Size::Dword, own, entry);
        self.asm.store(Size::Dword, word, own);
        self.go_to(counted, counted);
        self.asm.alu_with(change, Size::Dword, Mem::in_thread(abi::LOCKS_HELD), 1);

        self.go_to(done, slow);
        let service = match (node.op, node.state) {
            (Op::Lock, _) => Service::Lock,
            (_, Some(_)) => Service::TryUnlock,
            (_, None) => Service::Unlock,
        };
        let object = self.spot(node.args[0]);
        self.stop_for(service, &[object], node);
        self.go_to(done, done);
    }

    pub fn poll(&mut self, node: &Node) {
        let done = self.label();
        self.asm.compare_with(Size::Qword, Mem::in_thread(abi::POLL), 0);
        self.branch_off(Cond::LESS, done);
        let service = match (node.op, node.state) {
            (_, Some(_)) => Service::TryPoll,
            (Op::Poll { throws: true }, None) => Service::PollAndThrow,
            _ => Service::Poll,
        };
        self.stop_for(service, &[], node);
        self.go_to(done, done);
    }

    /// Asks for a service that may collect, and that keeps all registers. If the node has a state, deoptimises where that gives zero.
    fn stop_for(&mut self, service: Service, operands: &[Spot], node: &Node) {
        let [references, addresses] = self.reference_registers();
        for register in addresses.iter() {
            self.asm.compress(register, register);
        }
        let helper = match service {
            Service::Lock => Helper::PreservingLock,
            Service::Unlock | Service::TryUnlock => Helper::PreservingUnlock,
            _ => Helper::PreservingService,
        };
        self.keeping_vectors(|this| {
            this.ask(helper, service, operands);
            this.note_site(node.place, references);
        });
        for register in addresses.iter() {
            self.asm.expand(register, register);
        }
        if node.state.is_some() {
            let exit = self.exit(node);
            self.asm.compare_with(Size::Dword, Mem::in_buffer(0), 0);
            self.leave_if(Cond::EQUAL, exit);
        }
    }
}
