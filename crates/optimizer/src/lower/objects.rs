//! Allocation, monitors and polls: each a few instructions, and a cold call that may stop at a safepoint.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{ClassRef, MemoryOrder, Service, layout};

use super::{Lowerer, MEMORY};
use crate::ir::*;

impl Lowerer<'_> {
    /// Returns the object's address. The thread's TLAB is zero already.
    pub fn allocate(&mut self, class: ClassRef, node: &Node) -> clif::Value {
        self.forget_dead(self.position);
        let (thread, length) = (self.thread(), node.args.first().map(|&length| self.primitive(length)));
        let top = self.ins().load(I64, MEMORY, thread, abi::TLAB_TOP);
        let element = class.element_kind().size() as i64;
        let end = match (length, node.args.first().and_then(|&length| self.graph.constant(length))) {
            (None, _) => self.ins().iadd_imm_s(top, i64::from(class.instance_size())),
            (_, Some(count @ 0..)) => {
                self.ins().iadd_imm_s(top, (layout::ARRAY_DATA as i64 + count * element + 7) & -8)
            }
            (Some(length), _) => {
                let count = self.ins().uextend(I64, length);
                let bytes = self.ins().ishl_imm_u(count, i64::from(element.ilog2()));
                let end = self.ins().iadd(top, bytes);
                let end = self.ins().iadd_imm_s(end, layout::ARRAY_DATA as i64 + 7);
                self.ins().band_imm_s(end, -8)
            }
        };
        let (limit, slow) = (self.ins().load(I64, MEMORY, thread, abi::TLAB_END), self.new_block(true));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.leave_if(is_full, slow);
        self.ins().store(MEMORY, end, thread, abi::TLAB_TOP);
        // The word's other half is zero, as the lock word must be.
        let header = self.pooled_class(class);
        self.ins().store(MEMORY, header, top, layout::CLASS as i32);
        if let Some(length) = length {
            self.ins().store(MEMORY, length, top, layout::ARRAY_LENGTH as i32);
        }
        let made = self.rejoin(slow, Some(top), |this| {
            let operands: Vec<_> = [this.pooled_class(class)]
                .into_iter()
                .chain(node.args.first().map(|&length| this.primitive(length)))
                .collect();
            this.stop_for(if node.state.is_some() { Service::TryAllocate } else { Service::Allocate }, &operands, node);
            let made = this.read_buffer(0, Ty::Ref);
            this.exit_unless(made, node);
            Some(this.expand(made))
        });
        made.expect("both ways give the object")
    }

    /// If the node has a state, deoptimises where its service has given zero.
    fn exit_unless(&mut self, result: clif::Value, node: &Node) {
        if node.state.is_some() {
            let (exit, next) = (self.exit(node), self.new_block(true));
            self.ins().brif(result, next, &[], exit, &[]);
            self.block = next;
        }
    }

    /// The first entry of a lock that is free and has no hash, and the second, need no call. Only the first is atomic.
    pub fn monitor(&mut self, node: &Node) {
        let (object, thread, slow) = (self.address(node.args[0]), self.thread(), self.new_block(true));
        self.forget_dead(self.position);
        let own = self.ins().load(I32, MEMORY, thread, abi::LOCK_ID);
        let word = self.ins().load(I32, MEMORY, object, layout::LOCK as i32);
        let (unusual, done) = (self.new_block(self.is_cold), self.new_block(self.is_cold));
        let zero = self.int(0);
        let is_unusual = self.ins().icmp(IntCC::NotEqual, word, if node.op == Op::Lock { zero } else { own });
        self.leave_if(is_unusual, unusual);
        if node.op == Op::Lock {
            let place = self.ins().iadd_imm_s(object, layout::LOCK as i64);
            let found = self.ins().atomic_cas(MEMORY, place, zero, own);
            self.leave_if(found, slow);
        } else {
            self.fence(MemoryOrder::Release);
            self.ins().store(MEMORY, zero, object, layout::LOCK as i32);
        }
        self.ins().jump(done, &[]);

        self.block = unusual;
        let twice = self.ins().iadd_imm_s(own, i64::from(abi::LOCK_ENTRY));
        let (before, after) = if node.op == Op::Lock { (own, twice) } else { (twice, own) };
        let is_other = self.ins().icmp(IntCC::NotEqual, word, before);
        self.leave_if(is_other, slow);
        self.ins().store(MEMORY, after, object, layout::LOCK as i32);
        self.ins().jump(done, &[]);

        self.block = done;
        let held = self.ins().load(I32, MEMORY, thread, abi::LOCKS_HELD);
        let held = self.ins().iadd_imm_s(held, if node.op == Op::Lock { 1 } else { -1 });
        self.ins().store(MEMORY, held, thread, abi::LOCKS_HELD);
        self.rejoin(slow, None, |this| {
            let service = match (node.op, node.state) {
                (Op::Lock, _) => Service::Lock,
                (_, Some(_)) => Service::TryUnlock,
                (_, None) => Service::Unlock,
            };
            let object = this.compressed(node.args[0]);
            this.stop_for(service, &[object], node);
            let result = this.read_buffer(0, Ty::Int);
            this.exit_unless(result, node);
            None
        });
    }

    pub fn poll(&mut self, node: &Node) {
        self.forget_dead(self.position);
        let (thread, slow) = (self.thread(), self.new_block(true));
        let word = self.ins().load(I64, MEMORY, thread, abi::POLL);
        let is_wanted = self.ins().icmp_imm_s(IntCC::SignedLessThan, word, 0);
        self.leave_if(is_wanted, slow);
        self.rejoin(slow, None, |this| {
            let service = match (node.op, node.state) {
                (_, Some(_)) => Service::TryPoll,
                (Op::Poll { throws: true }, None) => Service::PollAndThrow,
                _ => Service::Poll,
            };
            this.stop_for(service, &[], node);
            let result = this.read_buffer(0, Ty::Int);
            this.exit_unless(result, node);
            None
        });
    }

    /// Asks for a service that may collect, and that keeps all registers.
    fn stop_for(&mut self, service: Service, operands: &[clif::Value], node: &Node) {
        let live = self.prepare_safepoint();
        let helper = match service {
            Service::Lock => Helper::PreservingLock,
            Service::Unlock | Service::TryUnlock => Helper::PreservingUnlock,
            _ => Helper::PreservingService,
        };
        let call = self.ask(helper, service, operands);
        self.note_site(call, node.place, live, None);
    }
}
