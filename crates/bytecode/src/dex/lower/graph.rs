//! Decodes a method and cuts it into blocks. A branch is checked only when it is followed, so dead code may be wrong.

use std::ops::Range;

use grimsey_dex::{Catch, Code, Flow, Instruction, Opcode, SwitchPayload};

use super::shape::{Category, Shape};
use super::{Budget, refuse};
use crate::{IntOp, Result};

/// An instruction, with the `move-result` that follows it.
pub struct Step {
    /// For a call, `a` is the register of the `move-result`.
    pub insn: Instruction,
    pub shape: Shape,
    /// What the step writes to register `a`.
    pub writes: Option<Category>,
    pub next_pc: u32,
}

impl Step {
    pub fn can_throw(&self) -> bool {
        match self.shape {
            Shape::IntegerLiteral(IntOp::Div | IntOp::Rem) => self.insn.literal == 0,
            _ => self.insn.opcode.can_throw(),
        }
    }
}

/// Steps that run one after another, under the same handlers. Never empty.
pub struct Block {
    steps: Range<u32>,
    catches: Range<u32>,
    /// Whether it may be entered other than from the block before it.
    pub is_target: bool,
}

pub struct Graph<'a> {
    pub code: Code<'a, 'a>,
    pub blocks: Vec<Block>,
    steps: Vec<Step>,
    catches: Vec<Catch>,
    /// For each pc, one more than the index of the block that starts there, or else `NO_BLOCK` or `TARGET`.
    starts: Vec<u32>,
}

const NO_BLOCK: u32 = 0;
const TARGET: u32 = u32::MAX;

impl<'a> Graph<'a> {
    pub fn new(
        code: Code<'a, 'a>,
        must_throw: Option<impl Fn(&Instruction) -> bool>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let size = code.size() as usize;
        let steps = Vec::with_capacity(size / 2 + 2);
        let mut graph = Self { code, blocks: Vec::new(), steps, catches: Vec::new(), starts: vec![NO_BLOCK; size] };
        graph.decode(budget)?;
        if let Some(must_throw) = must_throw {
            graph.end_paths(must_throw);
        }
        let tries = graph.read_tries(budget)?;
        graph.cut(&tries);
        Ok(graph)
    }

    fn decode(&mut self, budget: &mut Budget) -> Result<()> {
        for insn in self.code.instructions() {
            let insn = insn.map_err(|error| refuse(self.steps.last().map_or(0, |last| last.next_pc), error))?;
            let (shape, next_pc) = (Shape::of(insn.opcode), insn.next_pc());
            match shape {
                Shape::MoveResult(category) => {
                    let awaits_result = |call: &&mut Step| call.shape.has_result() && call.writes.is_none();
                    if let Some(call) = self.steps.last_mut().filter(awaits_result)
                        && call.next_pc == insn.pc
                    {
                        (call.insn.a, call.writes, call.next_pc) = (insn.a, Some(category), next_pc);
                        continue;
                    }
                }
                Shape::Goto | Shape::If(_) | Shape::IfZero(_) => self.mark(insn.target()),
                Shape::Switch => {
                    if let Ok(payload) = self.switch(&insn) {
                        budget.spend(payload.cases().len() * Budget::TABLE_ENTRY)?;
                        for (_, offset) in payload.cases() {
                            self.mark(insn.pc.wrapping_add_signed(offset));
                        }
                    }
                }
                _ => {}
            }
            self.steps.push(Step { insn, shape, writes: shape.writes(), next_pc });
        }
        Ok(())
    }

    /// Has each step that must throw lead to an endless loop, which lies in the middle of its instruction.
    fn end_paths(&mut self, must_throw: impl Fn(&Instruction) -> bool) {
        for step in std::mem::take(&mut self.steps) {
            if must_throw(&step.insn) {
                let pc = step.insn.pc + 1;
                let insn = Instruction { opcode: Opcode::Goto, pc, literal: 0, ..step.insn };
                self.mark(pc);
                self.steps.push(Step { next_pc: pc, ..step });
                self.steps.push(Step { insn, shape: Shape::Goto, writes: None, next_pc: pc + 1 });
            } else {
                self.steps.push(step);
            }
        }
    }

    fn mark(&mut self, pc: u32) {
        if let Some(start) = self.starts.get_mut(pc as usize) {
            *start = TARGET;
        }
    }

    /// The pcs that each `try` covers, and its run of `catches`.
    fn read_tries(&mut self, budget: &mut Budget) -> Result<Vec<(Range<u32>, Range<u32>)>> {
        let mut tries = Vec::with_capacity(self.code.tries().len());
        let mut covered = 0;
        for range in self.code.tries() {
            if range.start < covered || range.end > self.code.size() {
                return Err(refuse(range.start, "a try range overlaps another, or the end of the method"));
            }
            covered = range.end;
            let first = self.catches.len() as u32;
            for catch in self.code.catches(&range)? {
                budget.spend(Budget::TABLE_ENTRY)?;
                self.mark(catch.pc);
                self.catches.push(catch);
            }
            tries.push((range.start..range.end, first..self.catches.len() as u32));
        }
        Ok(tries)
    }

    fn cut(&mut self, mut tries: &[(Range<u32>, Range<u32>)]) {
        let mut continues_at = None;
        for (index, step) in (0..).zip(&self.steps) {
            let pc = step.insn.pc;
            while tries.first().is_some_and(|(pcs, _)| pcs.end <= pc) {
                tries = &tries[1..];
            }
            let catches = tries.first().filter(|(pcs, _)| pcs.start <= pc).map_or(0..0, |(_, catches)| catches.clone());
            let is_target = self.starts[pc as usize] == TARGET;
            match self.blocks.last_mut() {
                Some(block) if continues_at == Some(pc) && !is_target && block.catches == catches => {
                    block.steps.end += 1
                }
                _ => {
                    self.blocks.push(Block { steps: index..index + 1, catches, is_target });
                    self.starts[pc as usize] = self.blocks.len() as u32;
                }
            }
            continues_at = (step.insn.opcode.flow() == Flow::Next).then_some(step.next_pc);
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn steps(&self, block: &Block) -> &[Step] {
        &self.steps[block.steps.start as usize..block.steps.end as usize]
    }

    pub fn catches(&self, block: &Block) -> &[Catch] {
        &self.catches[block.catches.start as usize..block.catches.end as usize]
    }

    pub fn switch(&self, insn: &Instruction) -> Result<SwitchPayload<'a>> {
        let payload = match insn.opcode {
            Opcode::PackedSwitch => self.code.packed_switch(insn.target()),
            _ => self.code.sparse_switch(insn.target()),
        };
        payload.map_err(|error| refuse(insn.pc, error))
    }

    /// The block at `pc`, to which the instruction at `from` throws.
    pub fn handler(&self, from: u32, pc: u32) -> Result<u32> {
        match self.starts.get(pc as usize) {
            None => Err(refuse(from, "control leaves the method")),
            Some(&(NO_BLOCK | TARGET)) => {
                Err(refuse(from, "control reaches a payload, a move-result or the middle of an instruction"))
            }
            Some(start) => Ok(start - 1),
        }
    }

    /// The block at `pc`, to which the instruction at `from` jumps or falls through.
    pub fn successor(&self, from: u32, pc: u32) -> Result<u32> {
        let block = self.handler(from, pc)?;
        match self.caught_into(block) {
            Some(_) => Err(refuse(from, "control reaches a move-exception without an exception")),
            None => Ok(block),
        }
    }

    /// The register of the `move-exception` that starts a block.
    pub fn caught_into(&self, block: u32) -> Option<u16> {
        let first = &self.steps[self.blocks[block as usize].steps.start as usize];
        (first.shape == Shape::MoveException).then_some(first.insn.a)
    }

    /// Visits the blocks that may follow `last` when it does not throw.
    pub fn for_each_successor(&self, last: &Step, mut visit: impl FnMut(u32) -> Result<()>) -> Result<()> {
        let insn = &last.insn;
        let mut go = |pc| visit(self.successor(insn.pc, pc)?);
        match insn.opcode.flow() {
            Flow::Exit => return Ok(()),
            Flow::Goto => return go(insn.target()),
            Flow::Branch => go(insn.target())?,
            Flow::Switch => {
                for (_, offset) in self.switch(insn)?.cases() {
                    go(insn.pc.wrapping_add_signed(offset))?;
                }
            }
            Flow::Next => {}
        }
        go(last.next_pc)
    }
}
