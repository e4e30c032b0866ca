//! Continuations, on which virtual threads run.
//!
//! The goals are that a parked thread costs about the size of its Java frames, that a minor collection does not look at it,
//! and that a switch costs the same however deep its stack is. So a continuation runs on its carrier's stack, above which is a
//! *mount frame*. To yield, it *freezes* its frames: they are copied into a *chunk*, which is an ordinary heap object. To go on,
//! it *thaws* a few of them. When the outermost of those returns or throws, a barrier thaws some more.
//!
//! The interpreter's Rust frames are not copied. An interpreted frame is frozen as one that a deoptimisation has rebuilt, which
//! needs nothing else to go on. Any other Rust or C frame *pins* the thread to its carrier.
//!
//! Invariant: no safepoint comes between a frame's leaving a chunk and its being on the stack, or the other way round.
//! Invariant: the code of every frozen frame, even a dead chunk's, is [marked](crate::code::Code) and so is not freed.
//!
//! A stack of its own for each thread would need no copying, but takes a mapping and at least a page, and Linux allows a
//! process about 65,000 mappings.

mod blocking;
mod chunk;
mod freeze;
pub(crate) mod switch;

use std::cell::Cell;

pub(crate) use blocking::Request;
pub(crate) use chunk::{Chunk, FrozenFrames};
use grimsey_heap::{Ref, Slot};

use crate::arch::stubs;
use crate::exec::Anchor;
use crate::known::release;
use crate::thread::lock_ids::LockOwner;
use crate::{CallStack, Handle, KnownClass, KnownField, KnownMethod, Obj, Thread, ThreadState};

/// The names that continuations need, in a release that has them.
pub struct Continuations {
    /// The static method in which each starts. It takes the continuation, and false.
    pub enter: KnownMethod,
    /// The field of a continuation that has its newest chunk, or null before it first yields.
    pub tail: KnownField<Handle>,
    pub chunk: KnownClass,
    /// `None` if a virtual thread stays on its carrier while it holds a monitor or waits for one.
    pub blocking: Option<Blocking>,
}

/// How the JDK is told why a virtual thread has unmounted for a monitor. The fields are the thread's.
pub struct Blocking {
    pub state: KnownField<i32>,
    /// In milliseconds.
    pub timeout: KnownField<i64>,
    pub is_notified: KnownField<u8>,
    pub scheduler: KnownField<Handle>,
    /// Schedules a thread that should try for its monitor again.
    pub unblock: KnownMethod,
    /// The class of the JDK's own scheduler, which only queues what it is given.
    pub pool: &'static str,
    pub running: i32,
    pub blocking: i32,
    pub blocked: i32,
    /// While it unmounts to wait, and once it has. The second of each pair is for a wait with a timeout.
    pub waiting: [i32; 2],
    pub waited: [i32; 2],
}

/// Why a continuation cannot yield, as the JDK numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinned {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// Methods of the JDK that are machine code of the runtime's.
#[derive(Clone, Copy)]
pub enum Switch {
    /// Takes a continuation, whether it has started, and whether it is a virtual thread's. Returns when it yields or ends.
    Run,
    /// Returns zero once the continuation runs again, or at once why it is [`Pinned`].
    Yield,
}

impl Switch {
    pub(crate) fn entry(self) -> usize {
        match self {
            Switch::Run => stubs::switch::run(),
            Switch::Yield => stubs::switch::give_way(),
        }
    }
}

#[inline]
fn names() -> &'static Continuations {
    release().continuations.expect("a release that runs continuations names their parts")
}

/// A continuation that is running. It lies at the bottom of its mount frame.
pub(crate) struct Mount {
    continuation: Slot,
    pub is_virtual: bool,
    /// The depth of the JDK's critical sections, in which it must not yield.
    pins: Cell<u32>,
    /// The locks of the code that has mounted it. A virtual thread has others.
    outer_locks: LockOwner,
    outer: Option<&'static Mount>,
}

impl Mount {
    /// # Safety
    /// `frame` is the pointer of a mount frame, which outlives the use of the result.
    #[inline]
    pub unsafe fn in_frame(frame: usize) -> &'static Mount {
        // SAFETY: the caller's promise.
        unsafe { &*((frame - stubs::MOUNT_FRAME_SIZE) as *const Mount) }
    }

    fn frame(&self) -> usize {
        std::ptr::from_ref(self) as usize + stubs::MOUNT_FRAME_SIZE
    }

    pub fn caller(&self) -> Anchor {
        // SAFETY: it lies in a live frame.
        unsafe { Anchor::caller_of(self.frame()) }
    }

    pub fn outer_lock_id(&self) -> u32 {
        self.outer_locks.id
    }

    #[inline]
    fn continuation(&self) -> Obj<'_> {
        // SAFETY: the slot is a root, and never null. No user keeps the object across a safepoint.
        unsafe { Obj::from_ref(self.continuation.get()).unwrap_unchecked() }
    }

    #[inline]
    fn tail(&self) -> Option<Chunk<'_>> {
        Chunk::newest_of(self.continuation())
    }

    /// Its frames that have not been thawed.
    pub fn frozen_frames(&self) -> FrozenFrames {
        self.tail().map_or(FrozenFrames::NONE, Chunk::all_frames)
    }
}

impl ThreadState {
    /// Innermost first.
    pub(crate) fn mounts(&self) -> impl Iterator<Item = &Mount> {
        std::iter::successors(self.mount.get(), |mount| mount.outer)
    }

    pub(crate) fn visit_mounts(&self, visit: &mut impl FnMut(&Slot)) {
        for mount in self.mounts() {
            visit(&mount.continuation);
        }
    }

    /// The virtual thread whose frames are on its stack, or null.
    pub fn mounted_thread(&'static self) -> Handle {
        if self.mounts().any(|mount| mount.is_virtual) { Handle::to(&self.current) } else { Handle::NULL }
    }
}

impl Thread {
    /// What `Thread.currentThread` gives: a virtual thread, or else the same as [`object`](Self::object).
    pub fn current(&self) -> Handle {
        Handle::to(&self.state().current)
    }

    pub fn set_current(&self, thread: Obj) {
        self.current.set(thread.to_ref());
    }

    pub fn scoped_values(&self) -> Handle {
        Handle::to(&self.state().scoped_values)
    }

    pub fn set_scoped_values(&self, cache: Option<Obj>) {
        self.scoped_values.set(cache.map_or(Ref::NULL, Obj::to_ref));
    }

    /// Keeps the running continuation, if there is one, from yielding.
    pub fn pin_continuation(&self) {
        if let Some(mount) = self.mount.get() {
            mount.pins.update(|pins| pins.saturating_add(1));
        }
    }

    /// Returns false if it is not pinned.
    pub fn unpin_continuation(&self) -> bool {
        self.mount.get().is_none_or(|mount| mount.pins.replace(mount.pins.get().saturating_sub(1)) > 0)
    }

    /// Those that it runs, innermost first.
    pub fn continuations(&self) -> impl Iterator<Item = Obj<'_>> {
        self.mounts().map(Mount::continuation)
    }

    /// For a native method: why so many of its continuations could not all yield.
    pub fn pinned(&self, count: usize) -> Option<Pinned> {
        let (mut frame, mut locks_held) = (self.anchor.get().frame, self.locks_held.get());
        for mount in self.mounts().take(count) {
            if let Err(reason) = mount.check_unpinned(locks_held).and_then(|()| freeze::measure(mount, frame)) {
                return Some(reason);
            }
            (frame, locks_held) = (mount.frame(), mount.outer_locks.held);
        }
        None
    }
}

/// These take a continuation that is not running, and that does not start to meanwhile.
impl<'t> Obj<'t> {
    pub fn frozen_stack(self) -> CallStack<'t> {
        match Chunk::newest_of(self) {
            Some(chunk) => CallStack::frozen(chunk.all_frames(), chunk.suspension().locks.id),
            None => CallStack::frozen(FrozenFrames::NONE, 0),
        }
    }

    /// The object whose monitor its thread is blocked on or waits in, or null.
    pub fn frozen_blocker(self, t: &Thread) -> Handle {
        let request = Chunk::newest_of(self).and_then(|chunk| chunk.suspension().request);
        t.handle_of_bits(request.map_or(0, |request| request.monitor.object.get().0.into()))
    }
}
