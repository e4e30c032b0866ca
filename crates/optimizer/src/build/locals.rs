//! Keeping the objects of dead variables alive, as the lower tiers do, where HotSpot would still be interpreting.
//!
//! That is in a method with few calls, such as `main`, up to the loop that has made it hot.

use grimsey_bytecode::{Body, HeldLocals};
use grimsey_compiler::Mark;
use grimsey_compiler::profile::MethodProfile;

use super::Builder;
use super::order::{Item, Order};
use crate::ir::Value;

/// `None` if there is nothing to keep.
pub fn held(body: &Body, profile: &dyn MethodProfile, order: &Order) -> Option<HeldLocals> {
    if body.locals.is_empty() || !profile.has_few_calls() {
        return None;
    }
    let busy_start = |item: &Item| match item {
        Item::Loop(cycle) if cycle.starts.iter().any(|&start| profile.is_marked(start, Mark::Busy)) => {
            Some(cycle.starts[0])
        }
        _ => None,
    };
    Some(HeldLocals::until(body, order.items.iter().filter_map(busy_start).min()))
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
