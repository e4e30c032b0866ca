//! Local references, and their frames.
//!
//! Local references are the thread's handles. Those that C deletes are reused, so that a native loop that cleans up
//! after itself runs in constant space.

use std::cell::RefCell;

use grimsey_runtime::{Handle, Thread, errors};

/// HotSpot's `MaxJNILocalCapacity`.
pub const MAX_CAPACITY: i32 = 65536;

/// The rest of a thread's handles are for the VM, which needs some even to throw.
const MAX_LOCALS: usize = Handle::PER_THREAD - (1 << 20);

/// Positions are indices into the thread's local handles.
#[derive(Default)]
struct Locals {
    frames: Vec<Frame>,
    /// Deleted references, those of outer frames first.
    holes: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Frame {
    base: usize,
    /// By `PushLocalFrame`, and not by a call.
    is_pushed: bool,
}

impl Locals {
    fn base(&self) -> usize {
        self.frames.last().map_or(usize::MAX, |frame| frame.base)
    }

    fn close(&mut self, depth: usize) {
        if let Some(&Frame { base, .. }) = self.frames.get(depth) {
            self.frames.truncate(depth);
            while self.holes.pop_if(|hole| *hole >= base).is_some() {}
        }
    }
}

/// Does nothing once the thread's destructors have run, as they have when C detaches a thread from its own.
#[inline]
fn with_locals<T: Default>(work: impl FnOnce(&mut Locals) -> T) -> T {
    thread_local! {
        static LOCALS: RefCell<Locals> = const { RefCell::new(Locals { frames: Vec::new(), holes: Vec::new() }) };
    }
    LOCALS.try_with(|locals| work(&mut locals.borrow_mut())).unwrap_or_default()
}

#[inline]
fn open_frame(t: &Thread, is_pushed: bool) -> usize {
    with_locals(|locals| {
        locals.frames.push(Frame { base: t.handle_count(), is_pushed });
        locals.frames.len() - 1
    })
}

/// Returns the depth for `close_frames`.
#[inline]
pub fn open_native_frame(t: &Thread) -> usize {
    open_frame(t, false)
}

/// The handles themselves go with the caller's scope.
#[inline]
pub fn close_frames(depth: usize) {
    with_locals(|locals| locals.close(depth));
}

/// Releases the handles from `mark` on, and returns a new local reference to `object`; or throws, and returns null.
pub fn keep_only(t: &mut Thread, mark: usize, object: Handle) -> Handle {
    if object.is_null() {
        t.truncate_handles(mark);
        return Handle::NULL;
    }
    let hole = with_locals(|locals| {
        let base = locals.base();
        locals.holes.pop_if(|hole| *hole >= base)
    });
    // `ExceptionOccurred` has to return the error that the limit gave.
    let limit = MAX_LOCALS + if t.pending().is_err() { MAX_CAPACITY as usize } else { 0 };
    if hole.is_none() && mark >= limit {
        t.throw(errors::OUT_OF_MEMORY, format!("a thread holds more than {MAX_LOCALS} JNI local references"));
        t.truncate_handles(mark);
        return Handle::NULL;
    }
    // A new handle makes sure that the slot at `mark` exists.
    t.handle(object.get(t));
    let kept = t.reuse_handle(hole.unwrap_or(mark), object.get(t));
    t.truncate_handles(mark + usize::from(hole.is_none()));
    kept
}

/// Empties a local reference, and has it reused if it is the innermost frame's.
pub fn delete(t: &Thread, handle: Handle) {
    if !handle.is_null()
        && let Some(position) = t.position_of(handle)
    {
        t.reuse_handle(position, None);
        with_locals(|locals| {
            if position >= locals.base() {
                locals.holes.push(position);
            }
        });
    }
}

pub fn push_frame(t: &Thread) {
    open_frame(t, true);
}

/// Closes the innermost frame, if C has pushed it, and returns the position of its first handle.
pub fn pop_frame() -> Option<usize> {
    with_locals(|locals| {
        let frame = *locals.frames.last().filter(|frame| frame.is_pushed)?;
        locals.close(locals.frames.len() - 1);
        Some(frame.base)
    })
}
