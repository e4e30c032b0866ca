//! Walking the stack of a thread that a signal has interrupted at any instruction. It takes no lock, allocates nothing,
//! reads only the stack and live code, and gives up on what it cannot make sense of.

use std::ops::Range;

use super::Anchor;
use crate::arch::stubs;
use crate::code::{Code, CodeKind, stub_memory};
use crate::{MethodId, StableId, ThreadState, vm};

/// How far above the stack pointer a Java frame is looked for, in words.
const MAX_NATIVE_WORDS: usize = 16 << 10;

pub(crate) struct Registers {
    pub pc: usize,
    pub stack: usize,
    pub frame: usize,
}

struct Walk<'w> {
    /// The part of the thread's stack that is in use.
    stack: Range<usize>,
    ids: &'w mut [u32],
}

/// Fills `ids` with the methods' stable ids, the innermost first, and returns how many there are. `base` is the stack's highest address.
///
/// `may_search` says that no code can be freed meanwhile, so that any word may be looked up.
pub(crate) fn sample(
    thread: &ThreadState,
    at: Registers,
    base: usize,
    may_search: bool,
    ids: &mut [u32],
) -> Option<usize> {
    let mut walk = Walk { stack: at.stack..base, ids };
    if vm().code.at(at.pc).is_some() {
        // SAFETY: the instruction is in the code cache, which is readable far beyond it.
        let return_slot = stubs::return_slot_without_frame(unsafe { (at.pc as *const [u8; 3]).read() }, at.stack);
        return match return_slot {
            Some(slot) => walk.from(Some(at.pc), Anchor { frame: at.frame, pc: walk.word(slot)? }),
            None => walk.from(Some(at.pc), walk.caller_of(at.frame)?),
        };
    }
    let anchor = thread.anchor.get();
    let is_stub = |pc: usize| stubs::extent().contains(&pc) || stub_memory::contains(pc);
    if !may_search {
        return walk.from(None, anchor);
    }
    // The anchor is current if a stub has called Rust. Routines and stubs run without setting it.
    (at.stack..base).step_by(8).take(MAX_NATIVE_WORDS).find_map(|slot| {
        let pc = walk.word(slot)?;
        if is_stub(pc) && anchor.frame > slot {
            return walk.from(None, anchor);
        }
        let (code, size) = vm().code.at(pc).and_then(|code| Some((code, frame_size(code)?)))?;
        if is_stub(at.pc) || !code.can_stop_at(pc) {
            walk.from(None, Anchor { frame: slot + 8 + size, pc })
        } else {
            None
        }
    })
}

/// `None` if its maps would have to be decoded.
fn frame_size(code: &Code) -> Option<usize> {
    Some(match &code.kind {
        CodeKind::Baseline { .. } => code.version.frame_size as usize,
        CodeKind::Optimized { maps, .. } => maps.lazy.decoded()?.frame_size as usize,
    })
}

impl Walk<'_> {
    fn word(&self, address: usize) -> Option<usize> {
        // SAFETY: it is an aligned word of the calling thread's stack.
        (self.stack.contains(&address) && address.is_multiple_of(8))
            .then(|| unsafe { (address as *const usize).read() })
    }

    fn caller_of(&self, frame: usize) -> Option<Anchor> {
        let caller = Anchor { frame: self.word(frame)?, pc: self.word(frame + 8)? };
        (caller.frame > frame || caller.frame == 0).then_some(caller)
    }

    /// `leaf` is an instruction of compiled code that `next` has called.
    fn from(&mut self, leaf: Option<usize>, mut next: Anchor) -> Option<usize> {
        let mut count = leaf.map_or(Some(0), |pc| self.add_compiled(0, pc))?;
        while count < self.ids.len() {
            let caller = self.caller_of(next.frame)?;
            if stubs::means_header(next.pc) {
                self.ids[count] = MethodId::from_bits(self.word(next.frame - 8)? as u32)?.stabilize().bits();
                count += 1;
            } else if !stubs::extent().contains(&next.pc) {
                count = self.add_compiled(count, next.pc.checked_sub(1)?)?;
            } else if caller.frame == 0 {
                // Only a chain that ends in the first entry frame is a stack.
                break;
            }
            next = caller;
        }
        Some(count)
    }

    fn add_compiled(&mut self, mut count: usize, pc: usize) -> Option<usize> {
        for method in vm().code.at(pc)?.methods_at(pc).take(self.ids.len() - count) {
            self.ids[count] = StableId::of(method).bits();
            count += 1;
        }
        Some(count)
    }
}
