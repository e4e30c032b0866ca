//! `jsr` and `ret`. A return address is the pc as a number, and `ret` switches on it.
//!
//! Inlining would give tidier flow graphs, but can grow a method exponentially, and only very old compilers emit these.

use std::ops::Range;

use super::Lowering;
use super::stack::Type;
use crate::classfile::{Checked, Fault};
use crate::{Insn, PrimReg, RefReg, Reg, SwitchTable, Target};

/// Which subroutine's return address each local holds: a list in `Subroutines::links`, by its head.
///
/// In valid code all paths to a `ret` agree on its local, so a block takes the bindings of the first path to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Bindings(Option<u32>);

#[derive(Default)]
pub(super) struct Subroutines {
    /// For each `jsr`, in order, the subroutine's pc and the pc to return to.
    calls: Vec<(usize, usize)>,
    /// A local, a subroutine and the rest of the list.
    links: Vec<(u16, u16, Bindings)>,
    pub current: Bindings,
}

impl Subroutines {
    pub fn add_call(&mut self, subroutine: usize, return_to: usize) {
        self.calls.push((subroutine, return_to));
    }

    pub fn bind(&mut self, local: u16, subroutine: u16) {
        self.links.push((local, subroutine, self.current));
        self.current = Bindings(Some(self.links.len() as u32 - 1));
    }

    fn bound_to(&self, local: u16) -> Option<u16> {
        let link = |bindings: Bindings| bindings.0.map(|index| self.links[index as usize]);
        let mut links = std::iter::successors(link(self.current), |&(.., rest)| link(rest));
        links.find(|link| link.0 == local).map(|link| link.1)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn call_subroutine(&mut self, subroutine: usize) -> Checked {
        if self.next < self.code.len() {
            self.blocks.offer_bindings(self.next, self.subroutines.current);
        }
        self.frame.push_constant(Type::ReturnAddress(subroutine as u16), self.next as i64)?;
        self.jump(subroutine)
    }

    pub(super) fn return_from_subroutine(&mut self, local: u16) -> Checked {
        const NO_ADDRESS: Fault = Fault::Other("The local variable holds no return address");
        let subroutine = usize::from(self.subroutines.bound_to(local).ok_or(NO_ADDRESS)?);
        let value = PrimReg(self.frame.local(local, Type::Int)?);
        self.settle(0);
        let mut cases = Vec::new();
        for &(_, pc) in self.subroutines.calls.iter().filter(|call| call.0 == subroutine) {
            cases.push((pc as i32, self.blocks.offer_shape(pc, self.frame.shape())?));
        }
        let default = cases.first().ok_or(NO_ADDRESS)?.1;
        self.emit_switch(value, SwitchTable { cases, default });
        Ok(())
    }

    /// The switch of a `ret` joins paths that never meet, along which a reference may seem to be read unwritten. So a
    /// method with subroutines starts by clearing its references. Returns the instructions that do so.
    pub(super) fn clear_references_for_subroutines(&mut self) -> Range<Target> {
        let start = self.emitted();
        if !self.subroutines.calls.is_empty() {
            self.body.has_subroutines = true;
            let [_, references] = self.frame.register_counts();
            let parameters = self.body.parameters.iter().filter(|reg| matches!(reg, Reg::Ref(_))).count();
            for reg in parameters as u16..references {
                self.append(Insn::Null { dst: RefReg(reg) }, 0);
            }
        }
        start..self.emitted()
    }
}
