//! The little that the compiler works out about a method before and while it emits code.

use grimsey_bytecode::{Body, Insn, RefReg, Reg, Target};

/// How control can arrive at an instruction. Later ones include the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrival {
    /// Only from the instruction before.
    Straight,
    Jump,
    /// Also from outside the code: the start, or a handler.
    Entry,
    /// By a backward jump, so it polls.
    Loop,
}

pub fn arrivals(body: &Body) -> Vec<Arrival> {
    let mut arrivals = vec![Arrival::Straight; body.insns.len()];
    let mut note =
        |target: Target, arrival: Arrival| arrivals[target as usize] = arrival.max(arrivals[target as usize]);
    note(0, Arrival::Entry);
    for handler in &body.handlers {
        note(handler.target, Arrival::Entry);
    }
    for (insn, index) in body.insns.iter().zip(0..) {
        let mut jump = |target: Target| note(target, if target <= index { Arrival::Loop } else { Arrival::Jump });
        if let Insn::Switch { table, .. } = *insn {
            let table = &body.switches[table as usize];
            for &(_, target) in &table.cases {
                jump(target);
            }
            jump(table.default);
        } else if let Some(target) = insn.target() {
            jump(target);
        }
    }
    arrivals
}

/// A set of reference registers that cannot be null. It forgets those beyond the first 64.
#[derive(Clone, Copy, Default)]
pub struct NonNull(u64);

impl NonNull {
    /// The receiver, if the method has one and never overwrites it.
    pub fn throughout(body: &Body, has_receiver: bool) -> NonNull {
        let mut set = NonNull::default();
        if has_receiver && let Some(&Reg::Ref(receiver)) = body.parameters.first() {
            let is_written = body.insns.iter().any(|insn| insn.dst() == Some(Reg::Ref(receiver)));
            set.set(receiver, !is_written && body.handlers.iter().all(|handler| handler.exception != Some(receiver)));
        }
        set
    }

    pub fn contains(self, reg: RefReg) -> bool {
        self.0 & NonNull::bit(reg) != 0
    }

    pub fn set(&mut self, reg: RefReg, is_non_null: bool) {
        self.0 = if is_non_null { self.0 | NonNull::bit(reg) } else { self.0 & !NonNull::bit(reg) };
    }

    fn bit(reg: RefReg) -> u64 {
        1u64.checked_shl(reg.0.into()).unwrap_or(0)
    }
}
