//! Mounting, thawing and unmounting: the Rust halves of the stubs in `continuations.s`.

use std::cell::Cell;

use grimsey_heap::{Ref, Slot};

use super::chunk::{Chunk, Suspension, record_at};
use super::freeze::{Failure, freeze};
use super::{Mount, Request, names};
use crate::arch::stubs::{self, switch as label};
use crate::exec::transitions::{self, Exit};
use crate::exec::{Anchor, Resume};
use crate::thread::lock_ids::LockOwner;
use crate::{Thread, errors};

/// Records are thawed until they have so many bytes. More would mostly be frozen again before they run.
const THAW_BYTES: usize = 512;
/// But at least so many are, since the barrier would change the registers that a preserving service has restored, and that
/// service's record is the second.
const THAW_RECORDS: usize = 3;

/// What the stub of a mount frame does next.
#[repr(C)]
pub(crate) struct Next {
    value: u64,
    label: usize,
}

/// How a call that has been interrupted by a switch ends.
#[derive(Clone, Copy)]
enum Ending {
    Returns(u64),
    /// The exception is pending.
    Throws,
}

impl Next {
    /// For [`label::thaw`] and [`label::leave`].
    #[inline]
    fn at(t: &Thread, label: usize, ending: Ending) -> Next {
        t.arguments[2].set(matches!(ending, Ending::Throws).into());
        Next { value: if let Ending::Returns(value) = ending { value } else { 0 }, label }
    }

    #[inline]
    fn back_to_carrier(t: &Thread) -> Next {
        Next::at(t, label::leave(), Ending::Returns(0))
    }

    /// For a function that has been called further down the stack.
    #[inline]
    fn jump(self, t: &Thread, mount_frame: usize) -> Exit {
        let at = Resume::at(self.label, mount_frame, mount_frame - stubs::MOUNT_FRAME_SIZE);
        Exit { value: self.value, ..transitions::resume(t, at) }
    }
}

pub(crate) extern "C" fn mount(
    mut t: Thread,
    frame: usize,
    continuation: Ref,
    has_started: bool,
    is_virtual: bool,
) -> Next {
    let (outer, outer_locks) = (t.mount.get(), t.lock_owner());
    let mount = Mount { continuation: Slot::new(continuation), is_virtual, pins: Cell::new(0), outer_locks, outer };
    // SAFETY: the stub has made room for it, and `unmount` unlinks it before the frame goes.
    let mount = unsafe {
        ((frame - stubs::MOUNT_FRAME_SIZE) as *mut Mount).write(mount);
        Mount::in_frame(frame)
    };
    t.mount.set(Some(mount));
    t.anchor.set(Anchor { frame, pc: label::barrier() });
    let suspension = mount.tail().map(Chunk::suspension).unwrap_or_default();
    if is_virtual && !t.become_lock_owner(suspension.locks) {
        t.scope(|t| t.throw(errors::OUT_OF_MEMORY, "too many threads hold locks"));
        t.mount.set(outer);
        return Next::at(&t, label::leave(), Ending::Throws);
    }
    if has_started {
        return go_on(&mut t, mount, suspension.request);
    }
    match names().enter.get(&mut t) {
        Ok(enter) => {
            t.set_arguments([mount.continuation.get().0.into(), 0].into_iter());
            Next { value: enter.id.0.into(), label: label::start() }
        }
        Err(_) => finish(&t, mount, Ending::Throws),
    }
}

/// Resumes a continuation all of whose frames are frozen, unless it must still wait for a monitor.
#[inline]
fn go_on(t: &mut Thread, mount: &Mount, request: Option<Request>) -> Next {
    let Some(mut request) = request else { return thaw(t, mount, Ending::Returns(0)) };
    match request.try_acquire(t) {
        Some(was_notified) => thaw(t, mount, Ending::Returns(was_notified.into())),
        None => {
            suspend(t, mount, Some(request));
            Next::back_to_carrier(t)
        }
    }
}

/// Goes on with the innermost frozen frames, or ends the continuation if there are none.
#[inline]
fn thaw(t: &mut Thread, mount: &Mount, ending: Ending) -> Next {
    let Some(mut chunk) = mount.tail() else { return finish(t, mount, ending) };
    if chunk.used().is_empty() {
        let Some(parent) = chunk.parent() else { return finish(t, mount, ending) };
        parent.become_tail_of(mount.continuation());
        chunk = parent;
    }
    let used = chunk.used();
    let (mut end, mut count) = (used.start, 0);
    while end < used.end && (count < THAW_RECORDS || end - used.start < THAW_BYTES) {
        // SAFETY: records fill the used part of a chunk.
        (end, count) = (unsafe { record_at(end) }.frame, count + 1);
    }
    if !t.has_room_for_frames(end - used.start) {
        if let Ending::Returns(_) = ending {
            t.scope(Thread::throw_stack_overflow);
        }
        return finish(t, mount, Ending::Throws);
    }
    chunk.shrink_to(end);
    t.arguments[0].set(used.start as u64);
    t.arguments[1].set((end - used.start) as u64);
    Next::at(t, label::thaw(), ending)
}

/// Gives the thread back to the code that has mounted the continuation. Returns the locks that go with that.
#[inline]
fn unmount(t: &Thread, mount: &Mount) -> LockOwner {
    t.mount.set(mount.outer);
    if mount.is_virtual { t.restore_lock_owner(mount.outer_locks) } else { LockOwner::default() }
}

fn finish(t: &Thread, mount: &Mount, ending: Ending) -> Next {
    // A lock that native code has left stays locked, as a platform thread's would.
    unmount(t, mount);
    Next::at(t, label::leave(), ending)
}

#[inline]
fn suspend(t: &Thread, mount: &Mount, request: Option<Request>) {
    let locks = unmount(t, mount);
    mount.tail().expect("a frozen continuation has a chunk").set_suspension(Suspension { locks, request });
}

#[inline]
fn at_barrier(mut t: Thread, frame: usize, ending: Ending) -> Next {
    t.anchor.set(Anchor { frame, pc: label::barrier() });
    // SAFETY: the barrier runs in the mount frame.
    thaw(&mut t, unsafe { Mount::in_frame(frame) }, ending)
}

pub(crate) extern "C" fn returned(t: Thread, frame: usize, value: u64) -> Next {
    at_barrier(t, frame, Ending::Returns(value))
}

pub(crate) extern "C" fn threw(t: Thread, frame: usize) -> Next {
    at_barrier(t, frame, Ending::Throws)
}

/// The thread's innermost continuation, for a stub whose frame has only saved registers.
#[inline]
fn running(t: &Thread, frame: usize) -> &'static Mount {
    t.anchor.set(Anchor { frame, pc: label::restore() });
    t.mount.get().expect("only a continuation yields")
}

pub(crate) extern "C" fn give_way(mut t: Thread, frame: usize) -> Exit {
    let mount = running(&t, frame);
    match freeze(&mut t, mount, frame) {
        Ok(()) => {
            suspend(&t, mount, None);
            Next::back_to_carrier(&t).jump(&t, mount.frame())
        }
        Err(Failure::Pinned(reason)) => transitions::finish(&mut t, Ok(reason as u64)),
        Err(Failure::Thrown(thrown)) => transitions::leave(&mut t, frame, Err(thrown)),
    }
}

/// Returns, to the stub, whether a thread that has waited was notified.
pub(crate) extern "C" fn block(mut t: Thread, frame: usize) -> Exit {
    let mount = running(&t, frame);
    let mut request = t.request.take().expect("the thread has asked for a monitor");
    if freeze(&mut t, mount, frame).is_err() {
        t.exception.set(Ref::NULL);
        let was_notified = request.block_carrier(&mut t);
        return transitions::finish(&mut t, Ok(was_notified.into()));
    }
    if !request.enqueue(&t)
        && let Some(was_notified) = request.try_acquire(&t)
    {
        return thaw(&mut t, mount, Ending::Returns(was_notified.into())).jump(&t, mount.frame());
    }
    suspend(&t, mount, Some(request));
    t.anchor.set(mount.caller());
    t.schedule_successor();
    Next::back_to_carrier(&t).jump(&t, mount.frame())
}
