//! Follows control flow until the values on entry to each block are settled.
//!
//! A block starts at a branch target or a handler, and runs on through conditional branches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Verifier;
use super::subroutines::{Context, Contexts};
use super::values::{Derivation, Value};
use crate::{Condition, Insn, RefReg, Reg, Result, Target};

const INSIDE_BLOCK: u32 = u32::MAX;
pub(super) const UNREACHED: u32 = u32::MAX - 1;
/// What it costs to keep a cell or an input, in units of one register merged once.
const STORAGE: usize = 8;

#[derive(Default)]
pub(super) struct Blocks {
    /// For each instruction, one of the two marks, or the state of the block that starts there.
    marks: Vec<u32>,
    /// The values on entry, a row for each state.
    cells: Vec<Value>,
    is_queued: Vec<bool>,
    /// Earliest first, which for compilers' code visits a block after its forward predecessors.
    queue: BinaryHeap<Reverse<(Target, u32, Context)>>,
    /// For each handler, the version of the registers that it has seen last.
    seen_by_handler: Vec<u64>,
    contexts: Contexts,
}

impl Verifier<'_, '_> {
    pub(super) fn follow_control(&mut self) -> Result<()> {
        self.start();
        self.check_handlers()?;
        if self.blocks.marks[0] == INSIDE_BLOCK {
            self.visit(0)?;
        } else {
            self.flow_to(0)?;
        }
        while let Some(Reverse((start, state, context))) = self.blocks.queue.pop() {
            let (state, width) = (state as usize, self.registers.len());
            self.blocks.is_queued[state] = false;
            self.registers.copy_from_slice(&self.blocks.cells[state * width..][..width]);
            self.blocks.contexts.current = context;
            self.visit(start)?;
        }
        Ok(())
    }

    fn start(&mut self) {
        let (body, blocks) = (self.body, &mut *self.blocks);
        self.graph.reset();
        blocks.cells.clear();
        blocks.is_queued.clear();
        blocks.queue.clear();
        blocks.contexts.reset();
        blocks.seen_by_handler.clear();
        blocks.seen_by_handler.resize(body.handlers.len(), 0);
        blocks.marks.clear();
        blocks.marks.resize(body.insns.len(), INSIDE_BLOCK);
        let cases = body.switches.iter().flat_map(|table| table.cases.iter().map(|case| case.1).chain([table.default]));
        let handlers = body.handlers.iter().map(|handler| handler.target);
        let targets = body.insns.iter().filter_map(Insn::target).chain(cases).chain(handlers);
        for target in targets {
            blocks.marks[target as usize] = UNREACHED;
        }

        self.registers.clear();
        self.registers.resize(body.ref_count.into(), Value::Unusable);
        let is_constructor = self.subject.is_constructor();
        for (number, &parameter) in (0..).zip(&body.parameters) {
            if let Reg::Ref(reg) = parameter {
                self.set(reg, if is_constructor && number == 0 { Value::BlankThis } else { Value::Parameter(number) });
            }
        }
        if is_constructor {
            self.registers.push(Value::BlankThis);
        }
    }

    #[inline]
    pub(super) fn get(&self, reg: RefReg) -> Value {
        self.registers[usize::from(reg.0)]
    }

    #[inline]
    pub(super) fn set(&mut self, reg: RefReg, value: Value) {
        self.registers[usize::from(reg.0)] = value;
        self.version += 1;
    }

    fn visit(&mut self, start: Target) -> Result<()> {
        let body = self.body;
        self.version += 1;
        self.index = start;
        loop {
            let insn = &body.insns[self.index as usize];
            if !body.handlers.is_empty() && insn.can_throw() {
                self.flow_to_handlers()?;
            }
            self.apply_rules(insn)?;
            if body.has_subroutines {
                self.spend(self.blocks.contexts.cost())?;
                self.version += 1;
                if let Some(target) = self.blocks.contexts.step(body, self.index) {
                    return self.flow_to(target);
                }
            }
            if let Some(target) = insn.target() {
                self.branch(insn, target)?;
            } else if let Insn::Switch { table, .. } = *insn {
                let table = &body.switches[table as usize];
                for case in &table.cases {
                    self.flow_to(case.1)?;
                }
                self.flow_to(table.default)?;
            }
            if !insn.falls_through() {
                break;
            }
            if self.blocks.marks[self.index as usize + 1] != INSIDE_BLOCK {
                self.flow_to(self.index + 1)?;
                break;
            }
            self.index += 1;
        }
        self.spend((self.index - start) as usize * STORAGE)
    }

    /// DEX code may use a register as a class on the way out of a branch that has just tested it for that class.
    fn branch(&mut self, insn: &Insn, target: Target) -> Result<()> {
        let index = self.index as usize;
        if let Insn::IfImm { condition: condition @ (Condition::Eq | Condition::Ne), a, b: 0, .. } = *insn
            && let [.., Insn::InstanceOf { dst, object, class }] = self.body.insns[..index]
            && self.is_dex()
            && dst == a
            && self.blocks.marks[index] == INSIDE_BLOCK
        {
            let plain = self.get(object);
            let tested = self.graph.derive(self.index, Derivation::Tested(class), plain);
            let (taken, not_taken) = if condition == Condition::Ne { (tested, plain) } else { (plain, tested) };
            self.set(object, taken);
            self.flow_to(target)?;
            self.set(object, not_taken);
            return Ok(());
        }
        self.flow_to(target)
    }

    fn flow_to_handlers(&mut self) -> Result<()> {
        let body = self.body;
        self.spend(body.handlers.len() / STORAGE)?;
        for (number, handler) in body.handlers.iter().enumerate() {
            if !(handler.start..handler.end).contains(&self.index) {
                continue;
            }
            if std::mem::replace(&mut self.blocks.seen_by_handler[number], self.version) != self.version {
                if let Some(register) = handler.exception {
                    let slot = usize::from(register.0);
                    let old = std::mem::replace(&mut self.registers[slot], Value::Caught(number as u32));
                    self.flow_to(handler.target)?;
                    self.registers[slot] = old;
                } else {
                    self.flow_to(handler.target)?;
                }
            }
            if handler.class.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn flow_to(&mut self, target: Target) -> Result<()> {
        let (blocks, width) = (&mut *self.blocks, self.registers.len());
        let context = blocks.contexts.current;
        let state = blocks.contexts.state(target).unwrap_or(&mut blocks.marks[target as usize]);
        let (mut has_changed, mut stored) = (false, 1);
        if *state == UNREACHED {
            *state = blocks.is_queued.len() as u32;
            blocks.is_queued.push(false);
            blocks.cells.extend_from_slice(self.registers);
            (has_changed, stored) = (true, width + 1);
        } else {
            let first = *state as usize * width;
            for ((old, &new), cell) in
                blocks.cells[first..][..width].iter_mut().zip(&*self.registers).zip(first as u32..)
            {
                if *old == new || *old == Value::Unusable || (new == Value::Null && old.is_object()) {
                    continue;
                }
                stored += 1;
                match *old {
                    Value::Derived(node) if self.graph.nodes[node as usize].derivation == Derivation::Merge(cell) => {
                        self.graph.add_input(node, new);
                    }
                    _ if new == Value::Unusable || (*old == Value::Null && new.is_object()) => {
                        (*old, has_changed) = (new, true)
                    }
                    _ => {
                        let node = self.graph.add_node(Derivation::Merge(cell));
                        self.graph.add_input(node, *old);
                        self.graph.add_input(node, new);
                        (*old, has_changed) = (Value::Derived(node), true);
                    }
                }
            }
        }
        if has_changed && !std::mem::replace(&mut blocks.is_queued[*state as usize], true) {
            blocks.queue.push(Reverse((target, *state, context)));
        }
        self.spend(width + stored * STORAGE)
    }
}
