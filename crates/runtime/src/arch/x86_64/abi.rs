//! The conventions that compiled code follows on x86-64.
//!
//! `r15` always holds the [`ThreadState`], and `rbp` the frame. A call puts the callee's [`MethodId`](crate::MethodId)
//! in `rdi`, zero-extended, and does `call [rdi]`. The first five arguments go in `rsi`, `rdx`, `rcx`, `r8` and `r9`,
//! floating-point ones as their bits; argument N beyond them goes in word N of the thread's buffer. The result comes
//! back in `rax`. References are zero-extended; the high half of an `int` or a `float` means nothing.
//! `rbx` and `r12` to `r14` are the callee's to save. Unwinding restores them from the frames that it drops.
//!
//! A virtual thread's frames move to another address and another carrier while it is parked. So across a call or a lock,
//! code keeps no address in its frame, but for `rbp`, and no copy of `r15`.

use std::mem::offset_of;

use grimsey_bytecode::{Body, Reg};

use crate::ThreadState;
use crate::compiler::ThreadSlot;

pub const REGISTER_ARGUMENTS: usize = 5;
/// `rbx`, `r12`, `r13` and `r14`, in that order.
pub const SAVED_REGISTERS: usize = 4;
/// The words of the thread's buffer. It carries arguments, the operands of a [`Service`](crate::compiler::Service), the registers of a
/// frame that deoptimises, and from word [`REGISTER_ARGUMENTS`] on the registers of a loop that enters optimised code.
pub const BUFFER_WORDS: usize = 1024;

pub use grimsey_heap::barrier::PREMARKED_BYTES;
/// A store of a reference at an address is followed by one of `CARD_DIRTY` at `CARD_TABLE + (address >> CARD_SHIFT)`.
pub use grimsey_heap::barrier::{DIRTY as CARD_DIRTY, SHIFT as CARD_SHIFT, TABLE as CARD_TABLE};

/// Offsets from `r15`.
pub const TLAB_TOP: i32 = offset_of!(ThreadState, tlab_top) as i32;
pub const TLAB_END: i32 = offset_of!(ThreadState, tlab_end) as i32;
/// If `rsp` is below this word, the stack is full or a safepoint is wanted. A request for a safepoint makes the word
/// negative.
pub const POLL: i32 = offset_of!(ThreadState, poll) as i32;
/// What an object's lock word changes to from zero when this thread locks it.
pub const LOCK_ID: i32 = offset_of!(ThreadState, lock_id) as i32;
/// What each further entry of the owner adds to the lock word.
pub const LOCK_ENTRY: u32 = crate::thread::ONE_ENTRY;
/// Whatever enters a lock adds one to this word, and whatever leaves one subtracts it.
pub const LOCKS_HELD: i32 = offset_of!(ThreadState, locks_held) as i32;
/// The pending exception, which a handler of optimised code takes and clears.
pub const EXCEPTION: i32 = offset_of!(ThreadState, exception) as i32;
/// Under `--deopt-stress` each guard counts this word down, and fails at zero.
pub const GUARDS_UNTIL_STRESS: i32 = offset_of!(ThreadState, guards_until_stress) as i32;
pub const ARGUMENTS: i32 = offset_of!(ThreadState, arguments) as i32;

/// Where the slot is, from `r15`.
pub const fn thread_slot(slot: ThreadSlot) -> i32 {
    (match slot {
        ThreadSlot::Current => offset_of!(ThreadState, current),
        ThreadSlot::Carrier => offset_of!(ThreadState, object),
        ThreadSlot::ScopedValues => offset_of!(ThreadState, scoped_values),
    }) as i32
}

/// What [`Helper::Subtype`] leaves in `edi` for yes. Zero means that it does not know; anything else is no.
pub const IS_SUBTYPE: u32 = crate::class::itable::IS_SUBTYPE;

/// An interface table is a word with the mask for byte offsets, and then entries of a key below a value. The search for
/// a key starts at the entry `key >> KEY_SHIFT`.
pub const KEY_SHIFT: u32 = crate::class::itable::KEY_SHIFT;

/// Routines that compiled code reaches through the thread, so that it holds no address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Takes the [`Exit`](crate::compiler::Exit) at its return address. It comes first so that its many calls are short.
    Deoptimize,
    /// Does what the [`Site`](crate::compiler::Site) at its return address calls for. May collect and throw.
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
    /// Called like a method, with the id of an interface method, in place of the method that the receiver selects.
    InterfaceCall,
    /// The same, with the id in `r10d`.
    InterfaceSearch,
    /// Performs the [`Service`](crate::compiler::Service) in the thread's buffer, and returns its result.
    Service,
    /// The same, but changes no register, and leaves the result in the buffer's first word.
    PreservingService,
    /// Like `PreservingService`, for [`Service::IsSubtype`](crate::compiler::Service::IsSubtype), which it mostly
    /// answers without Rust.
    PreservingSubtype,
    /// Like `PreservingService`, for locking and unlocking. These too mostly do without Rust.
    PreservingLock,
    PreservingUnlock,
}

impl Helper {
    pub(crate) const ALL: [Helper; 15] = [
        Helper::Deoptimize,
        Helper::Step,
        Helper::Interpret,
        Helper::VirtualMiss,
        Helper::InterfaceMiss,
        Helper::Subtype,
        Helper::TryLock,
        Helper::TryUnlock,
        Helper::InterfaceCall,
        Helper::InterfaceSearch,
        Helper::Service,
        Helper::PreservingService,
        Helper::PreservingSubtype,
        Helper::PreservingLock,
        Helper::PreservingUnlock,
    ];

    /// Where the routine's address is, from `r15`.
    pub const fn offset(self) -> i32 {
        offset_of!(ThreadState, helpers) as i32 + 8 * self as i32
    }
}

/// A register's number among those of both banks.
#[inline]
pub fn register_position(body: &Body, reg: Reg) -> usize {
    match reg {
        Reg::Ref(reg) => usize::from(reg.0),
        Reg::Prim(reg) => usize::from(body.ref_count) + usize::from(reg.0),
    }
}

/// Where a register is in an interpreted or baseline frame, from `rbp`.
#[inline]
pub fn register_offset(body: &Body, reg: Reg) -> i32 {
    -(crate::exec::Frame::HEADER as i32) - 8 - 8 * register_position(body, reg) as i32
}

/// The distance from `rbp` to `rsp` in such a frame.
pub fn frame_size(body: &Body) -> i32 {
    crate::exec::Frame::size(body) as i32
}
