//! The blocks of a method: which are reached and with what stack, and where their code ends up.
//!
//! A block starts at a branch target or a handler, and runs on through conditional branches.

use std::ops::Range;

use super::Lowering;
use super::stack::Type;
use super::subroutines::Bindings;
use crate::classfile::pool::optional;
use crate::classfile::reader::Reader;
use crate::classfile::{Checked, require};
use crate::{Handler, RefReg, Target};

/// What lies at a pc: one of these, or a block's number.
const INSIDE_INSTRUCTION: u32 = u32::MAX;
const INSIDE_BLOCK: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Blocks {
    marks: Vec<u32>,
    targets: Vec<usize>,
    /// The targets of backward branches.
    loop_heads: Vec<usize>,
    /// In the order of their pcs.
    list: Vec<Block>,
    /// The stacks on entry to the blocks, end to end.
    shapes: Vec<Type>,
    /// No block before this one waits to be lowered.
    cursor: usize,
    catches: Vec<Catch>,
    unreached_catches: usize,
}

#[derive(Default)]
struct Block {
    pc: usize,
    /// A block is ready once it has a shape and bindings. Only after a `jsr` do they arrive apart.
    shape: Option<Range<usize>>,
    bindings: Option<Bindings>,
    /// Set once the block is lowered.
    insns: Option<Range<Target>>,
}

/// An entry of the exception table.
struct Catch {
    pcs: Range<u32>,
    target: usize,
    class: u16,
    reached: bool,
}

impl Blocks {
    pub fn mark_instruction(&mut self, pc: usize) {
        self.marks[pc] = INSIDE_BLOCK;
    }

    pub fn mark_target(&mut self, from: usize, pc: usize) {
        self.targets.push(pc);
        if pc <= from {
            self.loop_heads.push(pc);
        }
    }

    /// Whether a loop starts at `pc`, under a handler.
    pub fn is_guarded_loop(&self, pc: usize, is_synchronized: bool) -> bool {
        self.loop_heads.binary_search(&pc).is_ok()
            && (is_synchronized || self.catches.iter().any(|catch| catch.pcs.contains(&(pc as u32))))
    }

    /// Whether an instruction starts at `pc` that control reaches only from the one before.
    pub fn continues_at(&self, pc: usize) -> bool {
        self.marks.get(pc) == Some(&INSIDE_BLOCK)
    }

    /// Gives the block at `pc` its stack, or checks the stack that it has. Returns the block's number.
    pub fn offer_shape(&mut self, pc: usize, stack: impl Iterator<Item = Type>) -> Checked<Target> {
        let number = self.marks[pc];
        let block = &mut self.list[number as usize];
        if let Some(shape) = block.shape.clone() {
            require(stack.eq(self.shapes[shape].iter().copied()), "Inconsistent stack at a branch target")?;
        } else {
            let start = self.shapes.len();
            self.shapes.extend(stack);
            block.shape = Some(start..self.shapes.len());
            self.cursor = self.cursor.min(number as usize);
        }
        Ok(number)
    }

    pub fn offer_bindings(&mut self, pc: usize, bindings: Bindings) {
        let number = self.marks[pc] as usize;
        if self.list[number].bindings.is_none() {
            self.list[number].bindings = Some(bindings);
            self.cursor = self.cursor.min(number);
        }
    }

    fn start_of(&self, number: Target) -> Option<Target> {
        self.list[number as usize].insns.as_ref().map(|insns| insns.start)
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn find_blocks(&mut self, mut exception_table: Reader<'a>) -> Checked {
        let Blocks { marks, targets, list, shapes, cursor, catches, .. } = &mut *self.blocks;
        marks.clear();
        marks.resize(self.code.len(), INSIDE_INSTRUCTION);
        targets.clear();
        targets.push(0);
        list.clear();
        shapes.clear();
        catches.clear();
        *cursor = 0;
        self.blocks.loop_heads.clear();
        self.scan()?;
        self.blocks.loop_heads.sort_unstable();

        let Blocks { marks, targets, list, catches, unreached_catches, .. } = &mut *self.blocks;
        let is_instruction = |pc: u16| marks.get(usize::from(pc)).is_some_and(|&mark| mark != INSIDE_INSTRUCTION);
        for [start, end, target, class] in exception_table.table()? {
            self.pc = start.into();
            let ends_well = is_instruction(end) || usize::from(end) == marks.len();
            require(is_instruction(start) && ends_well && is_instruction(target), "Illegal exception table entry")?;
            require(self.frame.has_stack(), "Operand stack overflow")?;
            targets.push(target.into());
            catches.push(Catch { pcs: start.into()..end.into(), target: target.into(), class, reached: false });
        }
        *unreached_catches = catches.len();
        targets.sort_unstable();
        targets.dedup();
        for &pc in &*targets {
            self.pc = pc;
            require(marks[pc] == INSIDE_BLOCK, "A branch leads into the middle of an instruction")?;
            marks[pc] = list.len() as u32;
            list.push(Block { pc, ..Block::default() });
        }
        Ok(())
    }

    /// Records an edge to `pc`, and returns the number of its block. The stack must be settled.
    pub(super) fn flow_to(&mut self, pc: usize) -> Checked<Target> {
        self.blocks.offer_bindings(pc, self.subroutines.current);
        self.blocks.offer_shape(pc, self.frame.shape())
    }

    /// Starts the first block that waits, and returns its number.
    pub(super) fn enter_next_block(&mut self) -> Option<usize> {
        let start = self.emitted();
        loop {
            let number = self.blocks.cursor;
            let block = self.blocks.list.get_mut(number)?;
            self.blocks.cursor += 1;
            if let (Some(shape), Some(bindings), None) = (&block.shape, block.bindings, &block.insns) {
                self.frame.restore(&self.blocks.shapes[shape.clone()]);
                (self.pc, self.subroutines.current, block.insns) = (block.pc, bindings, Some(start..start));
                return Some(number);
            }
        }
    }

    /// Ends a block, and wakes the handlers that its instructions can reach.
    pub(super) fn leave_block(&mut self, number: usize) -> Checked {
        let blocks = &mut *self.blocks;
        let start = blocks.start_of(number as Target).unwrap_or_default();
        blocks.list[number].insns = Some(start..self.body.insns.len() as Target);
        if blocks.unreached_catches == 0 {
            return Ok(());
        }
        let (insns, pcs) = (&self.body.insns[start as usize..], &self.body.pcs[start as usize..]);
        for index in 0..blocks.catches.len() {
            let catch = &mut blocks.catches[index];
            if !catch.reached && insns[covered(pcs, &catch.pcs)].iter().any(|insn| insn.can_throw()) {
                catch.reached = true;
                let target = catch.target;

                blocks.unreached_catches -= 1;
                blocks.offer_bindings(target, self.subroutines.current);
                blocks.offer_shape(target, [Type::Reference].into_iter())?;
            }
        }
        Ok(())
    }

    /// Puts `first`, the prologue and the blocks in order, and resolves targets. Returns where the blocks lie.
    pub(super) fn lay_out(&mut self, first: Range<Target>, prologue: Target) -> Range<Target> {
        let (body, blocks) = (&mut self.body, &mut *self.blocks);
        let start = first.len() as Target + prologue;
        let ranges = blocks.list.iter().filter_map(|block| block.insns.as_ref());
        if !first.is_empty() || !ranges.is_sorted_by(|a, b| a.end == b.start) {
            let (mut insns, mut pcs) = (Vec::with_capacity(body.insns.len()), Vec::with_capacity(body.pcs.len()));
            let ranges = blocks.list.iter_mut().filter_map(|block| block.insns.as_mut());
            for range in [&mut { first }, &mut (0..prologue)].into_iter().chain(ranges) {
                let (old, start) = (range.start as usize..range.end as usize, insns.len() as Target);
                insns.extend_from_slice(&body.insns[old.clone()]);
                pcs.extend_from_slice(&body.pcs[old]);
                *range = start..insns.len() as Target;
            }
            (body.insns, body.pcs) = (insns, pcs);
        }
        for target in body.insns.iter_mut().filter_map(|insn| insn.target_mut()) {
            *target = blocks.start_of(*target).unwrap_or(start);
        }
        for table in &mut body.switches {
            // Only a `ret` names blocks that were never lowered: those after a `jsr` that cannot be reached.
            let cases = std::mem::take(&mut table.cases).into_iter();
            table.cases = cases.filter_map(|(key, block)| Some((key, blocks.start_of(block)?))).collect();
            table.default = blocks.start_of(table.default).or(table.cases.first().map(|case| case.1)).unwrap_or(start);
        }
        start..self.emitted()
    }

    /// Adds the handlers that something can reach. `code` is where the blocks lie.
    pub(super) fn add_handlers(&mut self, code: Range<Target>) -> Checked {
        for index in 0..self.blocks.catches.len() {
            let Catch { ref pcs, target, class, reached: true } = self.blocks.catches[index] else { continue };
            let range = covered(&self.body.pcs[code.start as usize..], pcs);
            let (start, end) = (code.start + range.start as Target, code.start + range.end as Target);
            let target = self.blocks.start_of(self.blocks.marks[target]).unwrap_or(code.start);
            let class = optional(class, |index| self.class_symbol(index))?;
            let exception = Some(RefReg(self.frame.temporary(Type::Reference, 0)));
            self.body.handlers.push(Handler { start, end, class, target, exception });
        }
        Ok(())
    }
}

/// The positions in the ascending `pcs` that lie in `range`.
fn covered(pcs: &[u32], range: &Range<u32>) -> Range<usize> {
    let start = pcs.partition_point(|&pc| pc < range.start);
    start..start + pcs[start..].partition_point(|&pc| pc < range.end)
}
