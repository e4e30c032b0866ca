//! How deep a thread's Java code may go.
//!
//! An interpreted call takes several times the stack that it takes on HotSpot, and an optimised one far less. A limit
//! in bytes would therefore be too near for the one, or let a runaway recursion fill the heap in the other. So the OS
//! stack is ample, and `-Xss` is an allowance from which each activation is charged the same in every tier. Calls
//! only compare with a limit in bytes. When that is reached, the stack is walked, and the limit lowered while allowance
//! is left. It rises again after an exception or a collection, since the next frames may be denser.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;

use super::Thread;
use crate::{Result, exec, limits};

/// Stack that Java frames leave free, for the VM's and native libraries' own.
const RESERVE: usize = 256 * 1024;
/// Stack that Java frames take only in [`Thread::with_spare_stack`].
const SPARE: usize = 256 * 1024;
/// The OS stack is this many times the allowance, which is enough for interpreted frames. Where `ulimit` forbids that,
/// it is `SCANT` times, which is enough for compiled ones.
const AMPLE: usize = 8;
const SCANT: usize = 2;
const LEAST_ALLOWANCE: usize = 128 * 1024;
/// No tier's frames are smaller than their charge divided by this, but for inlining.
const DENSEST: usize = 4;
/// The stack counts as full once less than `1 / LEAST_REST` of the allowance is left, to save further walks.
const LEAST_REST: usize = 64;

#[derive(Default)]
pub(super) struct Stack {
    /// The lowest address, and one more than the highest.
    pub bounds: Cell<(usize, usize)>,
    /// The lowest that the limit may be.
    floor: Cell<usize>,
    allowance: Cell<usize>,
}

impl Stack {
    /// For the calling thread, with no limit but the OS stack. Returns the limit.
    pub fn reset(&self, bounds: Range<usize>) -> usize {
        let size = bounds.len();
        self.bounds.set((bounds.start, bounds.end));
        self.floor.set(self.lowest_limit() + SPARE.min(size.saturating_sub(2 * RESERVE) / 2));
        self.allowance.set(size);
        self.floor.get()
    }

    fn lowest_limit(&self) -> usize {
        let (bottom, top) = self.bounds.get();
        bottom + RESERVE.min((top - bottom) / 2)
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = 0u8;
    &raw const marker as usize
}

impl Thread {
    /// The size of the OS stack for a thread that asks for `java_size`.
    pub fn os_stack_size(java_size: usize) -> usize {
        let java_size = java_size.clamp(LEAST_ALLOWANCE, 1 << 30);
        let factor = if limits::has_room_for_stack(AMPLE * java_size) { AMPLE } else { SCANT };
        java_size * factor + SPARE + RESERVE
    }

    /// Lets Java code go about as deep as `java_size` does on HotSpot. Call before any runs.
    pub fn limit_stack(&self, java_size: usize) {
        self.stack.allowance.set(java_size.max(LEAST_ALLOWANCE));
        self.reset_stack_limit();
    }

    pub(crate) fn reset_stack_limit(&self) {
        self.reset_stack_limit_at(stack_pointer());
    }

    /// Has the stack walked again once it has grown a little from `top`.
    pub(crate) fn reset_stack_limit_at(&self, top: usize) {
        let (limit, near) = (self.stack_limit.get(), top.saturating_sub(self.stack.allowance.get() / DENSEST));
        if near > limit && !self.has_spare_stack() {
            self.move_stack_limit(near);
        }
    }

    /// A frame of this size would pass the limit. Lowers that, unless the stack is full.
    pub(crate) fn extend_stack(&self, frame_size: usize) -> bool {
        let (limit, floor, allowance) = (self.stack_limit.get(), self.stack.floor.get(), self.stack.allowance.get());
        if limit <= floor {
            return false;
        }
        let charged = exec::stack_charge(self) + frame_size;
        let rest = allowance.saturating_sub(charged);
        if rest < allowance / LEAST_REST {
            return false;
        }
        // Lower the limit by half of what the rest of the allowance would take at the rate so far. The step is capped,
        // since later frames may be far smaller for their charge.
        let used = self.stack.bounds.get().1 - stack_pointer() + frame_size;
        let step = ((rest as f64 * used as f64 / charged as f64) as usize / 2).min(allowance / DENSEST);
        self.move_stack_limit(limit.min(stack_pointer()).saturating_sub(step + frame_size).max(floor));
        true
    }

    /// Throws `StackOverflowError` if Rust code that recurses has used up the stack.
    pub fn check_stack(&mut self) -> Result<()> {
        if stack_pointer() < self.hard_limit() - RESERVE / 4 { Err(self.throw_stack_overflow()) } else { Ok(()) }
    }

    /// Whether so many bytes of frames can be put on the stack without a check of their own.
    #[inline]
    pub(crate) fn has_room_for_frames(&self, bytes: usize) -> bool {
        stack_pointer().saturating_sub(bytes) >= self.stack.lowest_limit()
    }

    /// Runs `work` with `SPARE` more stack. It is for Java code that the VM runs when it sees fit, and that an overflow
    /// would leave broken for good.
    pub(crate) fn with_spare_stack<T>(&mut self, work: impl FnOnce(&mut Thread) -> T) -> T {
        let (floor, limit) = (self.stack.floor.replace(self.stack.lowest_limit()), self.stack_limit.get());
        self.move_stack_limit(limit.min(stack_pointer().saturating_sub(SPARE)).max(self.stack.lowest_limit()));
        let result = work(self);
        self.stack.floor.set(floor);
        self.move_stack_limit(limit);
        result
    }

    /// Whether the thread is inside [`Thread::with_spare_stack`], or its stack is too small to spare any.
    pub(crate) fn has_spare_stack(&self) -> bool {
        self.stack.floor.get() == self.stack.lowest_limit()
    }

    /// A request for a safepoint stays.
    fn move_stack_limit(&self, limit: usize) {
        let _ = self.poll.compare_exchange(self.stack_limit.replace(limit), limit, SeqCst, SeqCst);
    }

    fn hard_limit(&self) -> usize {
        self.stack_limit.get().min(self.stack.floor.get())
    }

    /// The bytes of the OS stack that Java code could still take.
    pub(crate) fn stack_left(&self) -> usize {
        stack_pointer().saturating_sub(self.hard_limit())
    }
}
