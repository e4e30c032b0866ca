//! Turns the stack machine into register code.
//!
//! One pass finds the blocks. A second runs each reachable block once over a stack of symbolic values, so that a load
//! of a local or a constant emits nothing and is used in place. Between blocks, the stack is in fixed registers.
//! A local has a register in each bank that it is used in, and the opcode says which, so no stack map is needed.
//!
//! The types on the stack are checked. Those of locals are not: a wrong one reads a wrong value, but never takes a
//! number for a reference. The classes of references are left to [`crate::verify`].

mod blocks;
mod control;
mod members;
mod scan;
mod stack;
mod subroutines;
mod translate;

use std::cell::Cell;
use std::ops::Range;

use super::pool::Budget;
use super::source::{ClassFile, Code};
use super::{Checked, Trust};
use crate::descriptor::{self, Kind};
use crate::{
    Body, Constant, Error, Handler, Insn, Liveness, MethodDef, RefReg, Reg, Result, Symbol, Target, Variable, access,
};
use blocks::Blocks;
use members::SymbolTable;
use stack::{Frame, Type};
use subroutines::Subroutines;

/// The working tables, which a thread reuses from one method to the next.
#[derive(Default)]
struct Scratch {
    frame: Frame,
    blocks: Blocks,
    symbols: SymbolTable,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

struct Lowering<'s, 'a> {
    file: &'s ClassFile<'a>,
    code: &'a [u8],
    frame: &'s mut Frame,
    blocks: &'s mut Blocks,
    symbols: &'s mut SymbolTable,
    subroutines: Subroutines,
    budget: Budget,
    /// Until the blocks are laid out, targets in here are block numbers.
    body: Body<'a>,
    /// The instruction being lowered, and the one after it.
    pc: usize,
    next: usize,
    result: Option<Kind>,
    /// What a synchronized method has locked.
    lock: Option<RefReg>,
    is_stepwise: bool,
}

pub(super) enum Purpose<'v, 'a> {
    Running,
    Stepping,
    /// The same code as for running. The method's locals are added here, without their names.
    Listing(&'v mut Vec<Variable<'a>>),
}

pub(super) fn method<'a>(
    file: &ClassFile<'a>,
    def: MethodDef<'a>,
    code: Code<'a>,
    purpose: Purpose<'_, 'a>,
) -> Result<Body<'a>> {
    // While a thread exits, its scratch may be gone already.
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let Scratch { frame, blocks, symbols } = &mut *scratch;
    frame.reset(code.max_locals, code.max_stack);
    symbols.reset();
    let estimate = code.bytes.len() / 2 + 2;
    let mut lowering = Lowering {
        file,
        code: code.bytes,
        frame,
        blocks,
        symbols,
        subroutines: Subroutines::default(),
        budget: Budget::default(),
        body: Body { insns: Vec::with_capacity(estimate), pcs: Vec::with_capacity(estimate), ..Body::default() },
        pc: 0,
        next: 0,
        result: None,
        lock: None,
        is_stepwise: matches!(purpose, Purpose::Stepping),
    };
    let outcome = lowering.run(def, code);
    let Lowering { body, pc, .. } = lowering;
    let has_reference_locals = scratch.frame.has_reference_locals_beyond(&body.parameters);
    if let Purpose::Listing(variables) = purpose {
        variables.extend(scratch.frame.variables());
    }
    let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    outcome.map_err(|fault| Error::Verify { pc: pc as u32, cause: fault.to_string() })?;
    if file.trust == Trust::None && has_reference_locals {
        check_references_are_written(&body)?;
    }
    Ok(body)
}

fn check_references_are_written(body: &Body) -> Result<()> {
    let liveness = Liveness::new(body);
    let Some(unset) = liveness.before(0).iter().find(|&reg| !body.parameters.contains(&Reg::Ref(reg))) else {
        return Ok(());
    };
    let reads_it = |insn: &Insn| {
        let mut found = false;
        body.for_each_use(insn, |reg| found |= reg == Reg::Ref(unset));
        found
    };
    let pc = body.insns.iter().position(reads_it).map_or(0, |index| body.pcs[index]);
    Err(Error::Verify { pc, cause: "A local variable may hold no reference when it is loaded".to_owned() })
}

impl<'a> Lowering<'_, 'a> {
    fn run(&mut self, def: MethodDef<'a>, code: Code<'a>) -> Checked {
        if self.is_stepwise {
            self.frame.number_locals_by_slot()?;
        }
        self.receive_parameters(def)?;
        self.find_blocks(code.tail)?;
        if def.flags & access::SYNCHRONIZED != 0 {
            self.lock_on_entry(def)?;
        }
        let prologue = self.emitted();
        self.pc = 0;
        self.flow_to(0)?;
        while let Some(block) = self.enter_next_block() {
            if self.file.trust == Trust::None && self.blocks.is_guarded_loop(self.pc, self.lock.is_some()) {
                self.allow_exception()?;
            }
            while self.translate()? && self.advance()? {}
            self.leave_block(block)?;
        }
        let cleared = self.clear_references_for_subroutines();
        let code = self.lay_out(cleared, prologue);
        self.add_handlers(code.clone())?;
        self.unlock_on_exception(code);
        if self.file.trust == Trust::None || self.is_stepwise {
            (self.body.locals, self.body.overwrites) = self.frame.reference_locals();
        }
        [self.body.prim_count, self.body.ref_count] = self.frame.register_counts();
        Ok(())
    }

    fn receive_parameters(&mut self, def: MethodDef) -> Checked {
        let receiver = (def.flags & access::STATIC == 0).then_some(Kind::Reference);
        let mut local = 0;
        let declared = descriptor::parameters(def.descriptor).filter_map(Kind::of);
        for ty in receiver.into_iter().chain(declared).map(Type::of) {
            super::require(local < 255, "Too many parameters")?;
            self.body.parameters.push(ty.register(self.frame.local(local, ty)?));
            local += ty.slots();
        }
        self.result = Kind::of(descriptor::result(def.descriptor));
        Ok(())
    }

    /// Locks a copy of the receiver, since the method may overwrite local 0.
    fn lock_on_entry(&mut self, def: MethodDef) -> Checked {
        let object = RefReg(self.frame.new_register(Type::Reference));
        let load = if def.flags & access::STATIC == 0 {
            Insn::MoveRef { dst: object, src: RefReg(self.frame.local(0, Type::Reference)?) }
        } else {
            let constant = self.add_symbol(Symbol::Constant(Constant::Class(self.file.name)))?;
            Insn::LoadConstant { dst: Reg::Ref(object), constant }
        };
        self.append(load, 0);
        self.append(Insn::MonitorEnter { object }, 0);
        self.lock = Some(object);
        Ok(())
    }

    /// `Thread.stop` and a bus error throw at the head of a loop, so that needs a way to the handlers.
    fn allow_exception(&mut self) -> Checked {
        let constant = self.add_symbol(Symbol::Constant(Constant::Class(self.file.name)))?;
        let dst = Reg::Ref(RefReg(self.frame.free_temporary(Type::Reference)));
        self.emit(Insn::LoadConstant { dst, constant });
        Ok(())
    }

    fn unlock_on_exception(&mut self, Range { start, end }: Range<Target>) {
        let Some(object) = self.lock else { return };
        let exception = RefReg(self.frame.temporary(Type::Reference, 0));
        self.body.handlers.push(Handler { start, end, class: None, target: end, exception: Some(exception) });
        self.append(Insn::MonitorExit { object }, 0);
        self.append(Insn::Throw { exception }, 0);
    }

    fn emitted(&self) -> Target {
        self.body.insns.len() as Target
    }

    #[inline]
    fn append(&mut self, insn: Insn, pc: usize) {
        self.body.insns.push(insn);
        self.body.pcs.push(pc as u32);
    }

    /// Emits part of the current instruction.
    #[inline]
    fn emit(&mut self, insn: Insn) {
        self.append(insn, self.pc);
    }
}
