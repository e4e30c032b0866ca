//! [`Code`]: one installed compilation of a method, with its pools, its cells and its maps.

use crate::arch::stubs;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};

use grimsey_bytecode::{Insn, SymbolId, Target};
use grimsey_heap::{Ref, Slot};

use crate::code::CallCell;
use crate::code::cache::CodeBlock;
use crate::code::view::DebugInfo;
use crate::compiler::{Fact, Maps, Site};
use crate::tiering::Profile;
use crate::{Method, MethodId, Version, vm};

/// It is freed at a safepoint, once it has retired and no stack holds it.
pub struct Code {
    pub version: &'static Version,
    pub(crate) block: CodeBlock,
    /// The class pool, which the collector rewrites.
    pub(crate) objects: &'static [PoolWord],
    /// The ids of methods. Optimised code has those in its instructions.
    pub(crate) literals: &'static [PoolWord],
    pub cells: &'static [CallCell],
    pub(crate) kind: CodeKind,
    /// The instruction at which a running loop enters it, unless it is for calls.
    pub(crate) osr_entry: Option<Target>,
    pub(crate) debug_info: DebugInfo,
    pub(crate) is_retired: AtomicBool,
    /// A stack walk has met it since the code cache was last collected.
    pub(crate) was_seen: AtomicBool,
    /// A chunk may have a frame of it, unless this is zero. Each cycle of marking that meets no such chunk counts it down.
    pub(crate) may_be_frozen: std::sync::atomic::AtomicU8,
}

/// An entry of a pool. Code may load it as 32 bits or as 64.
#[repr(C, align(8))]
pub(crate) struct PoolWord {
    pub slot: Slot,
    zero: u32,
}

impl PoolWord {
    pub(super) fn new(bits: u32) -> PoolWord {
        PoolWord { slot: Slot::new(Ref(bits)), zero: 0 }
    }
}

pub(crate) enum CodeKind {
    Baseline {
        sites: Box<[Site]>,
        entries: Box<[(Target, u32)]>,
        /// How many more instructions with unlinked symbols may be stepped before the method is compiled again.
        step_budget: AtomicU32,
    },
    Optimized {
        maps: Box<Maps>,
        /// Where redefinition is allowed: the methods whose bytecode it may have been made from.
        sources: Box<[MethodId]>,
        is_aot: bool,
    },
}

impl Code {
    #[inline]
    pub fn method(&self) -> &'static Method {
        self.version.method
    }

    pub(crate) fn class_pool(&self) -> impl Iterator<Item = &'static Slot> + use<> {
        self.objects.iter().map(|word| &word.slot)
    }

    /// Where a call, or for a loop's code a jump, enters.
    #[inline]
    pub(crate) fn start(&self) -> usize {
        self.block.code.start
    }

    /// The site of baseline code whose return address is `pc`.
    #[inline]
    pub(crate) fn site_at(&self, pc: usize) -> Site {
        let CodeKind::Baseline { sites, .. } = &self.kind else { unreachable!("optimised code has points") };
        let found = sites.binary_search_by_key(&((pc - self.start()) as u32), |site| site.offset);
        sites[found.expect("every call in compiled code has a site")]
    }

    /// Whether `pc` is the return address of a call that has a site or a point.
    pub(crate) fn can_stop_at(&self, pc: usize) -> bool {
        let offset = (pc - self.start()) as u32;
        match &self.kind {
            CodeKind::Baseline { sites, .. } => sites.binary_search_by_key(&offset, |site| site.offset).is_ok(),
            CodeKind::Optimized { maps, .. } => maps.points.binary_search_by_key(&offset, |point| point.offset).is_ok(),
        }
    }

    /// The address at which a frame can enter baseline code before the instruction `index`.
    pub(crate) fn entry(&self, index: Target) -> Option<usize> {
        let CodeKind::Baseline { entries, .. } = &self.kind else { return None };
        let found = entries.binary_search_by_key(&index, |entry| entry.0).ok()?;
        Some(self.start() + entries[found].1 as usize)
    }

    /// Retired code is still right for the frames that are in it, but gets no new ones.
    pub(crate) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    #[inline]
    pub(crate) fn note_frozen(&self) {
        // Every carrier reads this line of memory, so it is written only once.
        if self.may_be_frozen.load(Relaxed) != 2 {
            self.may_be_frozen.store(2, Relaxed);
        }
    }

    pub(crate) fn is_aot(&self) -> bool {
        matches!(self.kind, CodeKind::Optimized { is_aot: true, .. })
    }

    pub(crate) fn profile(&self) -> &'static Profile {
        self.version.profile()
    }

    /// Sends calls to the tier below. Returns whether this call is the one that has done so.
    pub(crate) fn retire(&self) -> bool {
        let profile = self.profile();
        // Installing takes this lock too, so that the entry and the profile agree.
        let _holdings = self.method().holder.state.holdings.lock();
        if self.is_retired.swap(true, SeqCst) {
            return false;
        }
        if let CodeKind::Optimized { .. } = self.kind {
            profile.osr_entries.lock().retain(|entry| !std::ptr::eq(entry.1, self));
        }
        for current in [&profile.baseline, &profile.optimized] {
            let _ = current.compare_exchange(std::ptr::from_ref(self).cast_mut(), std::ptr::null_mut(), SeqCst, SeqCst);
        }
        profile.choose_entry(self.version);
        vm().code.cache.note_retired(&self.block);
        true
    }

    /// Retires it, and has its frames leave before they next rely on an assumption. The world is stopped.
    pub(crate) fn invalidate(&self) {
        vm().stats.invalidations.add(self.retire().into());
        let CodeKind::Optimized { maps, .. } = &self.kind else { return };
        for &(guard, exit) in &maps.exits().assumptions {
            let [guard, exit] = [guard, exit].map(|offset| self.start() + offset as usize);
            // SAFETY: the code has left room there, and no thread runs any.
            unsafe { vm().code.cache.patch(guard, &stubs::jump(guard, exit)) };
        }
    }

    /// Counts a step for an unlinked symbol, and returns whether the frame should leave this code. It should once such
    /// steps have cost about as much as compiling.
    pub(crate) fn count_unlinked_step(&self, index: Target) -> bool {
        let CodeKind::Baseline { step_budget, .. } = &self.kind else { return false };
        let lowered = self.version.bytecode();
        let symbol = symbol_of(&lowered.body.insns[index as usize]);
        if symbol.is_none_or(|symbol| Fact::without_callee(self.method(), lowered, symbol) == Fact::Unlinked) {
            return false;
        }
        if step_budget.fetch_update(Relaxed, Relaxed, |budget| budget.checked_sub(1)).is_ok() {
            return false;
        }
        self.retire();
        true
    }
}

pub(crate) fn symbol_of(insn: &Insn) -> Option<SymbolId> {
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
