//! Which reference registers a frame still needs.
//!
//! Registers are not zeroed on entry, so this is also what tells a reference from stale bits: a [`Body`] writes each
//! reference register on every path before it reads it, and therefore a live register holds a reference.

use crate::{Body, Insn, RefReg, Reg, Target};

pub struct Liveness {
    /// The length of one set. Both tables have a set for each instruction.
    words: usize,
    before: Vec<u64>,
    during: Vec<u64>,
}

/// A set of reference registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveSet<'l>(pub(crate) &'l [u64]);

impl<'l> LiveSet<'l> {
    pub fn contains(self, reg: RefReg) -> bool {
        self.0.get(word(reg)).is_some_and(|bits| bits & bit(reg) != 0)
    }

    /// The members, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = RefReg> + 'l {
        self.0.iter().enumerate().flat_map(|(word, &bits)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(nonzero(bits), move |&bits| nonzero(bits & (bits - 1)))
                .map(move |bits| RefReg(word as u16 * 64 + bits.trailing_zeros() as u16))
        })
    }
}

impl Liveness {
    pub fn new(body: &Body) -> Liveness {
        let words = usize::from(body.ref_count).div_ceil(64);
        let table = vec![0; words * body.insns.len()];
        let mut liveness = Liveness { words, before: table.clone(), during: table };
        let mut live = vec![0; words];
        while liveness.sweep(body, &mut live) {}
        liveness
    }

    /// The registers whose objects a frame keeps alive: the live ones, and the variables that hold one.
    pub fn with_locals(body: &Body) -> Liveness {
        let mut liveness = Liveness::new(body);
        if !body.locals.is_empty() {
            let held = crate::HeldLocals::until(body, None);
            for table in [&mut liveness.before, &mut liveness.during] {
                for (live, held) in table.iter_mut().zip(&held.rows) {
                    *live |= held;
                }
            }
        }
        liveness
    }

    /// The registers that are live on entry to an instruction, with those that its handlers need.
    pub fn before(&self, index: Target) -> LiveSet<'_> {
        LiveSet(&self.before[self.row(index)])
    }

    /// The registers that are live while the callee of an [`Insn::Invoke`] runs. An argument is among them only if it
    /// is read again, and the result only if a handler needs its old value.
    pub fn during_call(&self, index: Target) -> LiveSet<'_> {
        LiveSet(&self.during[self.row(index)])
    }

    fn row(&self, index: Target) -> std::ops::Range<usize> {
        index as usize * self.words..(index as usize + 1) * self.words
    }

    /// One backward pass over the method. Says whether another is needed.
    fn sweep(&mut self, body: &Body, live: &mut [u64]) -> bool {
        let (mut changed, mut loops) = (false, false);
        for (index, insn) in body.insns.iter().enumerate().rev() {
            let index = index as Target;
            live.fill(0);
            let mut join = |target: Target, written: Option<RefReg>| {
                loops |= target <= index;
                for (at, (live, &needed)) in live.iter_mut().zip(self.before(target).0).enumerate() {
                    *live |= needed & !written.filter(|&reg| word(reg) == at).map_or(0, bit);
                }
            };
            let written = if let Some(Reg::Ref(reg)) = insn.dst() { Some(reg) } else { None };
            body.for_each_successor(index, |target| join(target, written));
            for handler in body.handlers_at(index) {
                join(handler.target, handler.exception);
            }

            let row = self.row(index);
            if matches!(insn, Insn::Invoke { .. }) {
                self.during[row.clone()].copy_from_slice(live);
            }
            body.for_each_use(insn, |reg| {
                if let Reg::Ref(reg) = reg {
                    live[word(reg)] |= bit(reg);
                }
            });
            for (old, &new) in self.before[row].iter_mut().zip(&*live) {
                changed |= std::mem::replace(old, new) != new;
            }
        }
        changed && loops
    }
}

pub(crate) fn word(reg: RefReg) -> usize {
    usize::from(reg.0 / 64)
}

pub(crate) fn bit(reg: RefReg) -> u64 {
    1 << (reg.0 % 64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Handler, Operands, SymbolId};

    fn members(set: LiveSet) -> Vec<u16> {
        set.iter().map(|reg| reg.0).collect()
    }

    fn returning(reg: u16) -> Insn {
        Insn::Return { value: Some(Reg::Ref(RefReg(reg))) }
    }

    #[test]
    fn a_call_keeps_what_follows_it_and_what_its_handler_needs() {
        let arguments = Operands { start: 0, len: 1 };
        let body = Body {
            insns: vec![
                Insn::Null { dst: RefReg(70) },
                Insn::Invoke { dst: Some(Reg::Ref(RefReg(1))), callee: SymbolId(0), arguments },
                Insn::IfSame { same: true, a: RefReg(1), b: RefReg(2), target: 3 },
                returning(1),
                Insn::IfSame { same: true, a: RefReg(3), b: RefReg(70), target: 5 },
                returning(3),
            ],
            ref_count: 71,
            operands: vec![Reg::Ref(RefReg(0))],
            handlers: vec![
                Handler { start: 0, end: 3, class: None, target: 4, exception: Some(RefReg(3)) },
                Handler { start: 0, end: 3, class: None, target: 5, exception: None },
            ],
            ..Body::default()
        };
        let liveness = Liveness::new(&body);
        assert_eq!(members(liveness.before(0)), [0, 2], "an instruction that cannot throw has no handler edge");
        assert_eq!(members(liveness.before(1)), [0, 2, 70]);
        assert_eq!(members(liveness.during_call(1)), [2, 70]);
        assert_eq!(members(liveness.before(2)), [1, 2]);
        assert!(liveness.before(1).contains(RefReg(70)) && !liveness.before(1).contains(RefReg(500)));
    }

    #[test]
    fn a_loop_keeps_what_its_head_reads() {
        let insns = vec![
            Insn::IfNull { null: true, a: RefReg(0), target: 3 },
            Insn::Null { dst: RefReg(1) },
            Insn::Goto { target: 0 },
            returning(1),
        ];
        let liveness = Liveness::new(&Body { insns, ref_count: 2, ..Body::default() });
        assert_eq!(members(liveness.before(1)), [0]);
        assert_eq!(members(liveness.before(2)), [0, 1]);
    }
}
