//! The conventions that compiled code follows on x86-64.
//!
//! `r15` always holds the [`ThreadState`], and `rbp` the frame. A call puts the callee's [`MethodId`](crate::MethodId)
//! in `rdi`, zero-extended, and does `call [rdi]`. The first five arguments go in `rsi`, `rdx`, `rcx`, `r8` and `r9`,
//! floating-point ones as their bits; argument N beyond them goes in word N of the thread's buffer. The result comes
//! back in `rax`. References are zero-extended; the high half of an `int` or a `float` means nothing.
//! `rbx` and `r12` to `r14` are the callee's to save, and hold nothing when a handler is entered.

use std::mem::offset_of;

use grimsey_bytecode::{Body, Reg};

use crate::ThreadState;

pub const REGISTER_ARGUMENTS: usize = 5;

/// A store of a reference at an address is followed by one of `CARD_DIRTY` at `CARD_TABLE + (address >> CARD_SHIFT)`.
pub use grimsey_heap::cards::{DIRTY as CARD_DIRTY, SHIFT as CARD_SHIFT, TABLE as CARD_TABLE};

/// Offsets from `r15`.
pub const BUFFER_TOP: i32 = offset_of!(ThreadState, buffer_top) as i32;
pub const BUFFER_END: i32 = offset_of!(ThreadState, buffer_end) as i32;
/// If `rsp` is below this word, the stack is full or a safepoint is wanted.
pub const POLL: i32 = offset_of!(ThreadState, poll) as i32;
/// What an object's lock word changes to from zero when this thread locks it.
pub const LOCK_ID: i32 = offset_of!(ThreadState, lock_id) as i32;
pub const THREAD_OBJECT: i32 = offset_of!(ThreadState, object) as i32;
pub const ARGUMENTS: i32 = offset_of!(ThreadState, arguments) as i32;

/// What [`Helper::Subtype`] leaves in `edi` for yes. Zero means that it does not know; anything else is no.
pub const IS_SUBTYPE: u32 = crate::class::itable::IS_SUBTYPE;

/// Routines that compiled code reaches through the thread, so that it holds no address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Does what the [`Site`](super::Site) at its return address calls for. May collect and throw.
    Step,
    /// Jumped to in place of a prologue, with the call's registers intact, to deal with the poll word.
    Interpret,
    /// Takes a call cell's address in `rdi`, and returns the callee there. Keeps the argument registers. May throw.
    VirtualMiss,
    InterfaceMiss,
    /// Whether the class `eax` is a subtype of the class `edx`. Changes only `rax`, `rdi`, `r10` and `r11`.
    Subtype,
    /// C functions of the thread and an object that is not null. If they return false, step the instruction.
    TryLock,
    TryUnlock,
}

impl Helper {
    pub(crate) const ALL: [Helper; 7] = [
        Helper::Step,
        Helper::Interpret,
        Helper::VirtualMiss,
        Helper::InterfaceMiss,
        Helper::Subtype,
        Helper::TryLock,
        Helper::TryUnlock,
    ];

    /// Where the routine's address is, from `r15`.
    pub const fn offset(self) -> i32 {
        offset_of!(ThreadState, helpers) as i32 + 8 * self as i32
    }
}

/// Where a register is in an interpreted or baseline frame, from `rbp`.
#[inline]
pub fn register_offset(body: &Body, reg: Reg) -> i32 {
    let position = match reg {
        Reg::Ref(reg) => i32::from(reg.0),
        Reg::Prim(reg) => i32::from(body.ref_count) + i32::from(reg.0),
    };
    -16 - 8 * position
}

/// The distance from `rbp` to `rsp` in such a frame.
pub fn frame_size(body: &Body) -> i32 {
    crate::exec::Frame::size(body) as i32
}
