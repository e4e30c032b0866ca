//! Which of the source's variables hold an object at each instruction, whether or not it is read again.
//!
//! The specification lets such an object die, but programs keep a file lock or a weak key in a local and count on
//! HotSpot's interpreter, which does not. Its rule is the one here: a variable holds an object if one has been stored
//! in it on every path. That also means that the register has a reference and no stale bits, so frames need no clearing.

use crate::liveness::{bit, word};
use crate::{Body, LiveSet, RefReg, Reg, Target};

pub struct HeldLocals {
    /// The length of one set. There is a set for each instruction.
    words: usize,
    pub(crate) rows: Vec<u64>,
}

impl HeldLocals {
    /// From the instruction `end` on, they hold nothing.
    pub fn until(body: &Body, end: Option<Target>) -> HeldLocals {
        let words = usize::from(body.ref_count).div_ceil(64);
        let mut held = HeldLocals { words, rows: vec![!0; words * body.insns.len()] };
        held.rows[..words].fill(0);
        for &parameter in &body.parameters {
            if let Reg::Ref(reg) = parameter {
                held.rows[word(reg)] |= bit(reg);
            }
        }
        if let Some(end) = end {
            held.rows[end as usize * words..].fill(0);
        }
        while held.sweep(body) {}
        held.keep_to_locals(body);
        held
    }

    pub fn before(&self, index: Target) -> LiveSet<'_> {
        LiveSet(&self.rows[index as usize * self.words..][..self.words])
    }

    /// One forward pass over the method. Says whether another is needed.
    fn sweep(&mut self, body: &Body) -> bool {
        let (mut is_stale, mut written, mut caught) = (false, vec![0; self.words], vec![0; self.words]);
        for (insn, index) in body.insns.iter().zip(0..) {
            written.copy_from_slice(self.before(index).0);
            for handler in body.handlers_at(index) {
                caught.copy_from_slice(&written);
                if let Some(reg) = handler.exception {
                    caught[word(reg)] |= bit(reg);
                }
                is_stale |= self.meet(handler.target, &caught) && handler.target <= index;
            }
            match insn.dst() {
                Some(Reg::Ref(reg)) => written[word(reg)] |= bit(reg),
                Some(Reg::Prim(_)) => {
                    for reg in overwritten_at(body, body.pcs[index as usize]) {
                        written[word(reg)] &= !bit(reg);
                    }
                }
                None => {}
            }
            body.for_each_successor(index, |target| is_stale |= self.meet(target, &written) && target <= index);
        }
        is_stale
    }

    /// Says whether the set at `target` has shrunk.
    fn meet(&mut self, target: Target, written: &[u64]) -> bool {
        let mut lost = 0;
        for (set, &other) in self.rows[target as usize * self.words..].iter_mut().zip(written) {
            lost |= *set & !other;
            *set &= other;
        }
        lost != 0
    }

    fn keep_to_locals(&mut self, body: &Body) {
        let mut in_scope = vec![0; self.words];
        for (row, &pc) in self.rows.chunks_exact_mut(self.words.max(1)).zip(&body.pcs) {
            in_scope.fill(0);
            for local in body.locals.iter().filter(|local| (local.start..local.end).contains(&pc)) {
                in_scope[word(local.reg)] |= bit(local.reg);
            }
            for (set, wanted) in row.iter_mut().zip(&in_scope) {
                *set &= wanted;
            }
        }
    }
}

fn overwritten_at(body: &Body, pc: u32) -> impl Iterator<Item = RefReg> {
    let first = body.overwrites.partition_point(|entry| entry.0 < pc);
    body.overwrites[first..].iter().take_while(move |entry| entry.0 == pc).map(|entry| entry.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Insn, Local, PrimReg};

    #[test]
    fn a_variable_holds_its_object_from_a_store_on_every_path_until_it_is_overwritten() {
        let [parameter, variable, temporary] = [0, 1, 2].map(RefReg);
        let insns = vec![
            Insn::IfNull { null: true, a: parameter, target: 3 },
            Insn::Null { dst: variable },
            Insn::Null { dst: temporary },
            Insn::Null { dst: variable },
            Insn::Const { dst: PrimReg(0), bits: 0 },
            Insn::Return { value: None },
        ];
        let body = Body {
            insns,
            pcs: (0..6).collect(),
            ref_count: 3,
            parameters: vec![Reg::Ref(parameter)],
            locals: [parameter, variable].map(Local::throughout).into(),
            overwrites: vec![(4, parameter)],
            ..Body::default()
        };
        let held = HeldLocals::until(&body, None);
        let sets: Vec<Vec<u16>> = (0..6).map(|index| held.before(index).iter().map(|reg| reg.0).collect()).collect();
        assert_eq!(sets, [&[0][..], &[0], &[0, 1], &[0], &[0, 1], &[1]]);
    }
}
