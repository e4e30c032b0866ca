//! Keeping the objects of dead variables alive, as the lower tiers do, where HotSpot would still be interpreting.
//!
//! That is in a method with few calls, such as `main`, whose code is optimised for the sake of one loop, or early because
//! of earlier runs. What a busy loop stores in a variable is left out, or it would escape at the loop's head.

use grimsey_bytecode::{Body, HeldLocals};
use grimsey_runtime::jit::Profile;
use grimsey_runtime::vm;

use super::Builder;
use super::order::{Item, Order};
use crate::ir::Value;

/// HotSpot compiles a method after so many calls.
const FEW_CALLS: u32 = 200;
/// And a loop after four times as many turns as this, which allows for counts that several runs have added to.
const FEW_TURNS: u64 = 15_000;
/// Both, under `--eager`.
const EAGERLY_FEW: u32 = 2;

/// `None` if there is nothing to keep.
pub fn held(body: &Body, profile: &Profile, order: &Order) -> Option<HeldLocals> {
    let (calls, turns) = if vm().options.eager { (EAGERLY_FEW, EAGERLY_FEW.into()) } else { (FEW_CALLS, FEW_TURNS) };
    if body.locals.is_empty() || profile.calls_in_a_run() >= calls {
        return None;
    }
    let mut is_busy = vec![false; body.insns.len()];
    mark_busy(&order.items, false, turns, &mut is_busy);
    Some(HeldLocals::new(body, |index| !is_busy[index as usize]))
}

fn mark_busy(items: &[Item], is_in_busy_loop: bool, few_turns: u64, is_busy: &mut [bool]) {
    for item in items {
        match item {
            Item::Block(block) => is_busy[block.start as usize..block.end as usize].fill(is_in_busy_loop),
            Item::Loop(cycle) => {
                let is_in_busy_loop = is_in_busy_loop || cycle.passes > few_turns;
                is_busy[cycle.head.start as usize..cycle.head.end as usize].fill(is_in_busy_loop);
                mark_busy(&cycle.rest, is_in_busy_loop, few_turns, is_busy);
            }
        }
    }
}

impl Builder<'_> {
    /// Follows each call and each turn of a loop, which is where a frame spends its time.
    pub fn keep_locals(&mut self) {
        for (depth, scope) in self.scopes.iter().enumerate() {
            let Some(held) = &scope.code.held else { continue };
            let registers = if depth + 1 == self.scopes.len() { &self.frame.registers } else { &scope.suspended };
            // The references come first among the registers.
            for reg in held.before(scope.index).iter() {
                if registers[usize::from(reg.0)] != Value::NONE {
                    self.e.keep_alive(registers[usize::from(reg.0)]);
                }
            }
        }
    }
}
