//! Installed code.

use std::sync::atomic::{AtomicU32, Ordering::*};

use grimsey_bytecode::{Insn, SymbolId, Target};
use grimsey_heap::Slot;

use super::{CallCell, Fact, Site};
use crate::class::Program;
use crate::{Method, exec};

pub struct Code {
    pub method: &'static Method,
    pub(crate) program: &'static Program,
    pub(super) start: usize,
    pub(super) size: usize,
    pub(super) sites: Box<[Site]>,
    pub(super) entries: Box<[(Target, u32)]>,
    pub(crate) class_pool: &'static [Slot],
    pub cells: &'static [CallCell],
    /// How many more instructions may be stepped that a new compilation would not step.
    pub(super) step_budget: AtomicU32,
}

impl Code {
    /// The site whose return address is `pc`.
    #[inline]
    pub(crate) fn site_at(&self, pc: usize) -> Site {
        let found = self.sites.binary_search_by_key(&((pc - self.start) as u32), |site| site.offset);
        self.sites[found.expect("every call in compiled code has a site")]
    }

    /// The address at which a frame can enter before the instruction `index`.
    pub(crate) fn entry(&self, index: Target) -> Option<usize> {
        let found = self.entries.binary_search_by_key(&index, |entry| entry.0).ok()?;
        Some(self.start + self.entries[found].1 as usize)
    }

    /// Retired code is still right for the frames that are in it, but gets no new ones.
    pub(crate) fn is_retired(&self) -> bool {
        !self.method.compiled_code().is_some_and(|current| std::ptr::eq(current, self))
    }

    /// Sends calls back to the interpreter, which compiles the method again.
    pub(super) fn retire(&self) {
        let Some(profile) = self.method.profile.get() else { return };
        // Installing takes this lock too, so that the entry and the profile agree.
        let _holdings = self.method.holder.holdings.lock();
        if !self.is_retired() {
            self.method.set_entry(exec::stubs::interpreter_entry());
            profile.code.store(std::ptr::null_mut(), Release);
        }
    }

    /// Returns whether the frame should leave this code. Once steps have cost about as much as compiling, they do.
    pub(crate) fn count_unlinked_step(&self, index: Target) -> bool {
        let symbol = symbol_of(&self.program.body.insns[index as usize]);
        if symbol.is_none_or(|symbol| Fact::about(self.method, self.program, symbol) == Fact::Unlinked) {
            return false;
        }
        if self.step_budget.fetch_update(Relaxed, Relaxed, |budget| budget.checked_sub(1)).is_ok() {
            return false;
        }
        self.retire();
        true
    }
}

pub(super) fn symbol_of(insn: &Insn) -> Option<SymbolId> {
    match *insn {
        Insn::LoadConstant { constant: symbol, .. }
        | Insn::GetField { field: symbol, .. }
        | Insn::PutField { field: symbol, .. }
        | Insn::GetStatic { field: symbol, .. }
        | Insn::PutStatic { field: symbol, .. }
        | Insn::New { class: symbol, .. }
        | Insn::NewArray { class: symbol, .. }
        | Insn::CheckCast { class: symbol, .. }
        | Insn::InstanceOf { class: symbol, .. }
        | Insn::Invoke { callee: symbol, .. } => Some(symbol),
        _ => None,
    }
}
