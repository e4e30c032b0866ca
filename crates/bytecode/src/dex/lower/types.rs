//! Infers what each register may be read as.
//!
//! A type is the set of ways in which a register may be read, so paths meet by intersection: a zero is both a number
//! and a reference until it meets something else, and the empty set is a conflict.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, Step};
use super::shape::{Category, Shape};
use super::{Budget, refuse};
use crate::Result;

pub type Type = u8;

pub const CONFLICT: Type = 0;
const NARROW: Type = 1;
pub const REFERENCE: Type = 2;
pub const ZERO: Type = NARROW | REFERENCE;
/// A pair is whole if it reads `LOW, HIGH`: whatever wrote one of these last wrote the other too.
const LOW: Type = 4;
const HIGH: Type = 8;
const UNWRITTEN: Type = 16;

/// The most that a method's blocks times its registers may come to.
const MAX_CELLS: usize = 1 << 26;

/// Whether `register` may be read as `category`.
#[inline]
pub fn holds(types: &[Type], register: u32, category: Category) -> bool {
    match (category, types.get(register as usize..).unwrap_or_default()) {
        (Category::Narrow, [found, ..]) => found & NARROW != 0,
        (Category::Reference, [found, ..]) => found & REFERENCE != 0,
        (Category::Wide, [LOW, HIGH, ..]) => true,
        _ => false,
    }
}

/// Updates `types` for what a step writes. What it reads is checked later, once the types are settled.
#[inline]
pub fn apply(types: &mut [Type], step: &Step) -> Result<()> {
    let Some(category) = step.writes else { return Ok(()) };
    let narrow_type = match step.shape {
        Shape::Const(_) if step.insn.literal == 0 => ZERO,
        Shape::Move(_) => match types.get(usize::from(step.insn.b)) {
            Some(&ZERO) => ZERO,
            source => source.map_or(CONFLICT, |source| source & type_of(category)),
        },
        _ => type_of(category),
    };
    write(types, step.insn.a.into(), category, narrow_type)
        .ok_or_else(|| refuse(step.insn.pc, format_args!("register v{} is out of range", step.insn.a)))
}

fn type_of(category: Category) -> Type {
    if category == Category::Reference { REFERENCE } else { NARROW }
}

#[inline]
fn write(types: &mut [Type], register: u32, category: Category, narrow_type: Type) -> Option<()> {
    match (category, types.get_mut(register as usize..)?) {
        (Category::Wide, [low, high, ..]) => (*low, *high) = (LOW, HIGH),
        (Category::Narrow | Category::Reference, [slot, ..]) => *slot = narrow_type,
        _ => return None,
    }
    Some(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unreached,
    Queued,
    Visited,
}

/// The type of each register on entry to each block.
pub struct EntryTypes {
    registers: usize,
    cells: Vec<Type>,
    progress: Vec<Progress>,
    /// Earliest first, which for compilers' code visits a block after its forward predecessors.
    queue: BinaryHeap<Reverse<u32>>,
}

impl EntryTypes {
    pub fn infer(
        graph: &Graph,
        parameters: impl Iterator<Item = (u32, Category)>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let (registers, blocks) = (usize::from(graph.code.registers), graph.blocks.len());
        if registers.saturating_mul(blocks) > MAX_CELLS {
            let cause =
                format_args!("{blocks} blocks of {registers} registers are over the limit of {MAX_CELLS} in all");
            return Err(refuse(0, cause));
        }
        let (cells, progress) = (vec![CONFLICT; registers * blocks], vec![Progress::Unreached; blocks]);
        let mut entries = Self { registers, cells, progress, queue: BinaryHeap::new() };
        let mut types = vec![UNWRITTEN; registers];
        for (register, category) in parameters {
            write(&mut types, register, category, type_of(category));
        }
        entries.meet(graph.successor(0, 0)?, &types, budget)?;
        while let Some(Reverse(block)) = entries.queue.pop() {
            entries.progress[block as usize] = Progress::Visited;
            types.copy_from_slice(&entries.cells[block as usize * registers..][..registers]);
            entries.visit(graph, block, &mut types, budget)?;
        }
        Ok(entries)
    }

    /// `None` for a block that cannot be reached.
    pub fn of(&self, block: usize) -> Option<&[Type]> {
        (self.progress[block] != Progress::Unreached).then(|| &self.cells[block * self.registers..][..self.registers])
    }

    fn visit(&mut self, graph: &Graph, block: u32, types: &mut [Type], budget: &mut Budget) -> Result<()> {
        let block = &graph.blocks[block as usize];
        let (steps, catches) = (graph.steps(block), graph.catches(block));
        budget.spend(steps.len() * Budget::VISIT)?;
        let mut handlers_are_current = catches.is_empty();
        for step in steps {
            if !handlers_are_current && step.can_throw() {
                for catch in catches {
                    self.meet(graph.handler(step.insn.pc, catch.pc)?, types, budget)?;
                }
                handlers_are_current = true;
            }
            handlers_are_current &= catches.is_empty() || step.writes.is_none();
            apply(types, step)?;
        }
        graph.for_each_successor(&steps[steps.len() - 1], |successor| self.meet(successor, types, budget))
    }

    fn meet(&mut self, block: u32, types: &[Type], budget: &mut Budget) -> Result<()> {
        budget.spend(self.registers + Budget::VISIT)?;
        let entry = &mut self.cells[block as usize * self.registers..][..self.registers];
        let progress = &mut self.progress[block as usize];
        let mut lost = 0;
        if *progress == Progress::Unreached {
            entry.copy_from_slice(types);
        } else {
            for (old, &new) in entry.iter_mut().zip(types) {
                lost |= *old & !new;
                *old &= new;
            }
        }
        if *progress == Progress::Unreached || (*progress == Progress::Visited && lost != 0) {
            *progress = Progress::Queued;
            self.queue.push(Reverse(block));
        }
        Ok(())
    }
}
