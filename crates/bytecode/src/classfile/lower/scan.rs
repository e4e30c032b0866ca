//! The first pass: where instructions start, and where branches lead.

use super::Lowering;
use crate::classfile::opcode::*;
use crate::classfile::reader::Reader;
use crate::classfile::{Checked, Fault, require, since};

/// The length of each instruction, or 0 if it varies or the opcode is none.
pub(super) const LENGTHS: [u8; 256] = {
    let mut lengths = [0; 256];
    let mut opcode = 0;
    while opcode <= JSR_W {
        lengths[opcode as usize] = match opcode {
            TABLESWITCH | LOOKUPSWITCH | WIDE => 0,
            BIPUSH | LDC | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | NEWARRAY => 2,
            SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => 3,
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => 3,
            MULTIANEWARRAY => 4,
            INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 5,
            _ => 1,
        };
        opcode += 1;
    }
    lengths
};

impl Lowering<'_, '_> {
    /// Marks every instruction and branch target. After this, the operands of each instruction lie within the code.
    pub(super) fn scan(&mut self) -> Checked {
        let (code, mut pc, mut last) = (self.code, 0, 0);
        let (mut calls, mut references) = (0, 0);
        while let Some(&opcode) = code.get(pc) {
            self.blocks.mark_instruction(pc);
            (last, pc) = (pc, pc + usize::from(LENGTHS[usize::from(opcode)]));
            calls += usize::from(matches!(opcode, INVOKEVIRTUAL..=INVOKEDYNAMIC));
            references += usize::from(matches!(opcode, LDC | LDC_W | GETSTATIC..=ANEWARRAY | CHECKCAST | INSTANCEOF));
            if matches!(opcode, IFEQ..=LOOKUPSWITCH | WIDE..) {
                (self.pc, self.next) = (last, pc);
                self.scan_irregular(opcode)?;
                pc = self.next;
            }
        }
        self.pc = last;
        // Growing these step by step would take a quarter of the time. Long methods repeat their symbols.
        self.body.symbols.reserve_exact(references.min(32));
        self.body.operands.reserve_exact(calls * 3);
        require(pc == code.len(), "The last instruction is cut off")
    }

    fn scan_irregular(&mut self, opcode: u8) -> Checked {
        match opcode {
            RET | MULTIANEWARRAY => {}
            IFEQ..=JSR | IFNULL..=JSR_W => {
                let target = self.branch_target(opcode)?;
                self.blocks.mark_target(self.pc, target);
                if matches!(opcode, JSR | JSR_W) {
                    require(self.file.major < since::JAVA_7, "jsr is illegal in this version of class file")?;
                    if self.next < self.code.len() {
                        self.blocks.mark_target(self.pc, self.next);
                        self.subroutines.add_call(target, self.next);
                    }
                }
            }
            TABLESWITCH | LOOKUPSWITCH => {
                let default = self.read_switch(opcode, |this, _, target| {
                    this.blocks.mark_target(this.pc, target);
                    Ok(())
                })?;
                self.blocks.mark_target(self.pc, default);
            }
            WIDE => match self.code.get(self.pc + 1) {
                Some(&IINC) => self.next += 6,
                Some(ILOAD..=ALOAD | ISTORE..=ASTORE | &RET) => self.next += 4,
                _ => return Err(Fault::Other("Bad wide instruction")),
            },
            _ => return Err(Fault::Other("Bad instruction")),
        }
        Ok(())
    }

    fn relative(&self, offset: i32) -> Checked<usize> {
        let target = self.pc.checked_add_signed(offset as isize).filter(|&target| target < self.code.len());
        target.ok_or(Fault::Other("Illegal target of jump or branch"))
    }

    pub(super) fn branch_target(&self, opcode: u8) -> Checked<usize> {
        let mut operands = Reader::at(self.code, self.pc + 1);
        self.relative(if opcode >= GOTO_W { operands.i32()? } else { (operands.u16()? as i16).into() })
    }

    /// Visits the key and target of each case in ascending order, sets `next`, and returns the default target.
    pub(super) fn read_switch(
        &mut self,
        opcode: u8,
        mut visit: impl FnMut(&mut Self, i32, usize) -> Checked,
    ) -> Checked<usize> {
        let mut reader = Reader::at(self.code, (self.pc + 1).next_multiple_of(4));
        let default = self.relative(reader.i32()?)?;
        if opcode == TABLESWITCH {
            let (low, high) = (reader.i32()?, reader.i32()?);
            require(low <= high, "low must be less than or equal to high in tableswitch")?;
            for key in low..=high {
                visit(self, key, self.relative(reader.i32()?)?)?;
            }
        } else {
            let mut previous = None;
            for _ in 0..reader.u32()? {
                let key = reader.i32()?;
                require(previous.replace(key) < Some(key), "Bad lookupswitch instruction")?;
                visit(self, key, self.relative(reader.i32()?)?)?;
            }
        }
        self.next = self.code.len() - reader.0.len();
        Ok(default)
    }
}
