//! Calls of methods, routines and services, and the parameters of the code's own.

use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{MethodRef, Recipe, Service, layout};

use super::assembler::{Alu, Cond, Mem, Size};
use super::type_tests::{ENTRY_KEY, ENTRY_VALUE};
use super::{ARGUMENTS, RAX, RDI, RDX, RSI, THREAD};
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::moves::{Move, Spot, Width};
use crate::lower::register_set::{Reg, RegSet};
use crate::lower::registers::{Transfer, Transfers};

/// A rarer interface call leaves all to the helper, which takes less code.
const PROBING_FREQUENCY: f32 = 0.2;

fn argument_spot(position: usize) -> Spot {
    ARGUMENTS.get(position).map_or(Spot::Buffer(position as u16), |&register| Spot::Register(register))
}

fn transfers(values: &[Value], spot: impl Fn(usize) -> Spot) -> Transfers {
    values.iter().enumerate().map(|(at, &value)| Transfer { value, to: spot(at), as_address: false }).collect()
}

impl Lowerer<'_> {
    /// Those that come in registers.
    pub fn receive_parameters(&mut self) {
        for &value in &self.graph[BlockId::ENTRY].nodes {
            if let Op::Parameter(position) = self.graph[value].op
                && let Some(&register) = ARGUMENTS.get(usize::from(position))
            {
                self.take_result(value, register);
            }
        }
    }

    pub fn buffered_parameter(&mut self, value: Value, position: u16) {
        if usize::from(position) >= ARGUMENTS.len() {
            self.load_from_thread(value, Mem::in_buffer(position.into()).displacement);
        }
    }

    /// The value has come in a general register that has no other.
    pub(super) fn take_result(&mut self, value: Value, register: Reg) {
        match self.graph[value].ty {
            Ty::Void => {}
            ty @ (Ty::Float | Ty::Double) => {
                let own = self.define_apart(value);
                self.asm.load(own, register.into(), ty.is_wide());
            }
            ty => {
                if ty == Ty::Int && self.mode(value).may_be_index {
                    self.asm.mov(Size::Dword, register, register);
                }
                self.define_in(value, register, false);
            }
        }
    }

    pub fn call_method(&mut self, value: Value, method: MethodRef, route: Route) {
        let node = &self.graph[value];
        self.prepare_call(transfers(&node.args, argument_spot), true);
        match route {
            Route::Itable if self.graph[self.block].frequency >= PROBING_FREQUENCY => self.call_through_table(method),
            Route::Direct | Route::Itable => {
                let id = self.recipe(Recipe::Method(method));
                self.asm.constant(RDI, 0);
                self.asm.relocate(id);
                let is_direct = route == Route::Direct;
                self.asm.call(if is_direct { Mem::at(RDI, 0) } else { Mem::in_thread(Helper::InterfaceCall.offset()) });
            }
            Route::Vtable(offset) => {
                self.asm.mov(Size::Dword, RDI, Mem::in_object(RSI, layout::CLASS));
                self.asm.mov(Size::Dword, RDI, Mem::in_object(RDI, offset as usize));
                self.asm.call(Mem::at(RDI, 0));
            }
            // A stub needs no id.
            Route::Stub(offset) => {
                let from = argument_spot(node.args.len() - 1);
                self.asm.copy(Move { to: Spot::Register(RDI), from, width: Width::Narrow });
                self.asm.mov(Size::Qword, RDI, Mem::in_object(RDI, offset as usize));
                self.asm.call(RDI);
            }
        }
        self.note_site(node.place, RegSet::default());
        self.take_result(value, RAX);
    }

    /// Looks at the first place in the interface table where the target can be. A helper searches the others.
    fn call_through_table(&mut self, method: MethodRef) {
        const KEY: Reg = Reg(10);
        let (id, table, entry, found) = (self.recipe(Recipe::Method(method)), RDI, RAX, self.label());
        self.asm.mov(Size::Dword, table, Mem::in_object(RSI, layout::CLASS));
        self.asm.constant(KEY, 0);
        self.asm.relocate(id);
        self.asm.mov(Size::Dword, entry, KEY);
        self.find_entry(table, entry);
        self.asm.alu(Alu::Cmp, Size::Dword, KEY, Mem::indexed(table, entry, 0, ENTRY_KEY));
        self.asm.mov(Size::Dword, RDI, Mem::indexed(table, entry, 0, ENTRY_VALUE));
        self.branch_off(Cond::NOT_EQUAL, found);
        self.asm.lea(Size::Qword, RDI, Mem::in_thread(Helper::InterfaceSearch.offset()));
        self.go_to(found, found);
        self.asm.call(Mem::at(RDI, 0));
    }

    pub fn call_service(&mut self, value: Value, service: Service) {
        let node = &self.graph[value];
        self.prepare_call(transfers(&node.args, |at| Spot::Buffer(1 + at as u16)), true);
        self.ask(Helper::Service, service, &[]);
        self.note_site(node.place, RegSet::default());
        self.take_result(value, RAX);
    }

    /// It is at `position` in the current block.
    pub fn call_routine(&mut self, position: usize, value: Value, method: MethodRef) {
        let graph = self.graph;
        let routine = self.context.vm.routine(method).expect("building has found the routine");
        self.prepare_call(transfers(&graph[value].args, argument_spot), false);
        self.asm.mov(Size::Qword, RDI, THREAD);
        self.asm.call(Mem::in_thread(routine.offset()));
        self.take_result(value, RAX);
        let is_answer = |&&later: &&Value| graph[later].op == Op::Declined && graph[later].args[0] == value;
        if let Some(&declined) = graph[self.block].nodes[position..].iter().find(is_answer) {
            self.take_result(declined, RDX);
        }
    }

    /// For a helper that keeps the registers, and does not stop at a safepoint.
    pub(super) fn ask_in_passing(&mut self, helper: Helper, service: Service, operands: &[Spot]) {
        self.keeping_vectors(|this| this.ask(helper, service, operands));
    }

    pub(super) fn keeping_vectors(&mut self, call: impl FnOnce(&mut Self)) {
        for save in self.vector_saves() {
            self.asm.copy(save);
        }
        self.asm.leave_vectors();
        call(self);
        for Move { to, from, width } in self.vector_saves() {
            self.asm.copy(Move { to: from, from: to, width });
        }
    }

    /// Puts a request in the thread's buffer, and calls the helper. Any constant among the operands is an `int`.
    pub(super) fn ask(&mut self, helper: Helper, service: Service, operands: &[Spot]) {
        for (&from, word) in operands.iter().zip(1..) {
            self.asm.copy(Move { to: Spot::Buffer(word), from, width: Width::Narrow });
        }
        self.asm.store_constant(Size::Dword, Mem::in_buffer(0), service as i32);
        self.asm.call(Mem::in_thread(helper.offset()));
        self.has_calls = true;
    }

    pub fn take_exception(&mut self, value: Value) {
        self.load_from_thread(value, abi::EXCEPTION);
        self.asm.store_constant(Size::Dword, Mem::in_thread(abi::EXCEPTION), 0);
    }
}
