//! Keeps the callers of a `jsr` subroutine apart, so that each gets back the types that it came with.
//!
//! A block is visited once for each context: the return addresses that primitive registers are known to hold. This is
//! plain constant propagation, so a constant that only looks like a return address costs time and nothing else.

use std::collections::HashMap;

use super::flow::UNREACHED;
use crate::{Body, Insn, Reg, Target};

/// One more than an index into `Contexts::known`, or zero if no address is known.
pub(super) type Context = u32;

/// Registers and their values, sorted.
type Addresses = Vec<(u16, i32)>;

#[derive(Default)]
pub(super) struct Contexts {
    pub current: Context,
    known: Vec<Addresses>,
    numbers: HashMap<Addresses, Context>,
    states: HashMap<(Target, Context), u32>,
}

impl Contexts {
    pub fn reset(&mut self) {
        if !self.known.is_empty() {
            *self = Contexts::default();
        }
    }

    /// The state of the block at `target` in the current context, unless that is the empty one.
    #[inline]
    pub fn state(&mut self, target: Target) -> Option<&mut u32> {
        if self.current == 0 {
            return None;
        }
        Some(self.states.entry((target, self.current)).or_insert(UNREACHED))
    }

    fn addresses(&self) -> &[(u16, i32)] {
        self.current.checked_sub(1).map_or(&[], |index| &self.known[index as usize])
    }

    /// Of a step, for the budget.
    pub fn cost(&self) -> usize {
        64 + 8 * self.addresses().len()
    }

    /// Follows the instruction at `index`. Returns where it goes, if it is a `ret` whose address is known.
    pub fn step(&mut self, body: &Body, index: Target) -> Option<Target> {
        let (insn, pc) = (body.insns[index as usize], i64::from(body.pcs[index as usize]));
        let mut addresses = self.addresses().to_vec();
        let held_by = |reg: u16| self.addresses().iter().find(|known| known.0 == reg).map(|known| known.1);
        if let Some(Reg::Prim(dst)) = insn.dst() {
            addresses.retain(|known| known.0 != dst.0);
        }
        let mut target = None;
        match insn {
            // A `jsr` has three bytes, and a `jsr_w` five.
            Insn::Const { dst, bits } if bits == pc + 3 || bits == pc + 5 => addresses.push((dst.0, bits as i32)),
            Insn::Move { dst, src } => addresses.extend(held_by(src.0).map(|address| (dst.0, address))),
            Insn::Switch { value, table } if let Some(address) = held_by(value.0) => {
                let table = &body.switches[table as usize];
                let case = table.cases.binary_search_by_key(&address, |case| case.0);
                target = Some(case.map_or(table.default, |case| table.cases[case].1));
                addresses.retain(|known| known.1 != address);
            }
            _ => {}
        }
        addresses.sort_unstable();
        self.current = match addresses.is_empty() {
            true => 0,
            false => *self.numbers.entry(addresses).or_insert_with_key(|addresses| {
                self.known.push(addresses.clone());
                self.known.len() as Context
            }),
        };
        target
    }
}
