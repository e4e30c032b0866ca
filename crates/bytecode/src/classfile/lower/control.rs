//! Branches, switches and returns.

use super::Lowering;
use super::stack::Type;
use crate::classfile::opcode::*;
use crate::classfile::{Checked, require};
use crate::{Condition, Insn, PrimReg, RefReg, SwitchTable};

/// In the order of the opcodes.
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};
/// The same tests with their operands exchanged.
const MIRRORED: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Gt, Le, Lt, Ge]
};

impl Lowering<'_, '_> {
    /// Moves on to the next instruction. Says whether that is in the same block.
    #[inline]
    pub(super) fn advance(&mut self) -> Checked<bool> {
        if self.blocks.continues_at(self.next) {
            self.pc = self.next;
            return Ok(true);
        }
        require(self.next < self.code.len(), "Control flow falls through code end")?;
        if !self.return_in_place_of(self.next)? {
            self.settle(0);
            self.flow_to(self.next)?;
        }
        Ok(false)
    }

    pub(super) fn jump(&mut self, pc: usize) -> Checked {
        if !self.return_in_place_of(pc)? {
            self.settle(0);
            let target = self.flow_to(pc)?;
            self.emit(Insn::Goto { target });
        }
        Ok(())
    }

    /// Returns at once if the instruction at `pc` would, which saves a move and a jump in `return a ? b : c`.
    fn return_in_place_of(&mut self, pc: usize) -> Checked<bool> {
        let applies = matches!(self.code[pc], IRETURN..=RETURN) && self.lock.is_none() && !self.is_stepwise;
        if applies {
            self.leave(self.code[pc])?;
        }
        Ok(applies)
    }

    pub(super) fn leave(&mut self, opcode: u8) -> Checked {
        let ty = Type::FAMILY.get(usize::from(opcode - IRETURN)).copied();
        require(ty == self.result.map(Type::of), "Wrong return type in function")?;
        if let Some(kind) = self.result {
            self.narrow(kind)?;
        }
        let value = ty.map(|ty| self.pop([ty]).map(|[number]| ty.register(number))).transpose()?;
        if let Some(object) = self.lock {
            self.emit(Insn::MonitorExit { object });
        }
        self.emit(Insn::Return { value });
        Ok(())
    }

    /// Settles the stack under a branch's operands, and pops them.
    fn branch_operands<const N: usize>(&mut self, ty: Type) -> Checked<[u16; N]> {
        self.settle(N);
        self.pop([ty; N])
    }

    pub(super) fn branch(&mut self, opcode: u8) -> Checked {
        let target = 0;
        let mut insn = match opcode {
            IFEQ..=IFLE => self.compare_with(CONDITIONS[usize::from(opcode - IFEQ)], 0)?,
            IF_ICMPEQ..=IF_ICMPLE => {
                let test = usize::from(opcode - IF_ICMPEQ);
                self.top(2)?;
                if let Some(b) = self.frame.take_immediate(0, Type::Int) {
                    self.compare_with(CONDITIONS[test], b)?
                } else if let Some(a) = self.frame.take_immediate(1, Type::Int) {
                    self.compare_with(MIRRORED[test], a)?
                } else {
                    let [a, b] = self.branch_operands(Type::Int)?.map(PrimReg);
                    Insn::If { condition: CONDITIONS[test], a, b, target }
                }
            }
            IF_ACMPEQ | IF_ACMPNE => {
                let [a, b] = self.branch_operands(Type::Reference)?.map(RefReg);
                Insn::IfSame { same: opcode == IF_ACMPEQ, a, b, target }
            }
            _ => {
                let [a] = self.branch_operands(Type::Reference)?.map(RefReg);
                Insn::IfNull { null: opcode == IFNULL, a, target }
            }
        };
        if let Some(target) = insn.target_mut() {
            *target = self.flow_to(self.branch_target(opcode)?)?;
        }
        self.emit(insn);
        Ok(())
    }

    fn compare_with(&mut self, condition: Condition, b: i32) -> Checked<Insn> {
        let [a] = self.branch_operands(Type::Int)?.map(PrimReg);
        Ok(Insn::IfImm { condition, a, b, target: 0 })
    }

    pub(super) fn switch(&mut self, opcode: u8) -> Checked {
        let [value] = self.branch_operands(Type::Int)?.map(PrimReg);
        let mut cases = Vec::new();
        let default = self.read_switch(opcode, |this, key, pc| {
            cases.push((key, this.flow_to(pc)?));
            Ok(())
        })?;
        let default = self.flow_to(default)?;
        self.emit_switch(value, SwitchTable { cases, default });
        Ok(())
    }

    pub(super) fn emit_switch(&mut self, value: PrimReg, table: SwitchTable) {
        self.emit(Insn::Switch { value, table: self.body.switches.len() as u32 });
        self.body.switches.push(table);
    }
}
