//! Local, global and weak references.
//!
//! Local references are the thread's handles. Those that C deletes are reused, so that a native loop that cleans up
//! after itself runs in constant space.

use std::cell::RefCell;

use grimsey_runtime::gc::Globals;
use grimsey_runtime::{Handle, Thread, errors, vm};

use super::env::{Status, running, to_c};

/// HotSpot's `MaxJNILocalCapacity`.
const MAX_CAPACITY: i32 = 65536;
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
    let Some(reference) = object.get(t).map(|object| object.to_ref()) else {
        t.truncate_handles(mark);
        return Handle::NULL;
    };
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
    let slot = t.local_slot(hole.unwrap_or(mark));
    slot.set(reference);
    t.truncate_handles(mark + usize::from(hole.is_none()));
    Handle::to(slot)
}

pub extern "C" fn delete_local(env: Thread, handle: Handle) {
    running(env, |t| {
        if !handle.is_null()
            && let Some(position) = t.position_of(handle)
        {
            t.local_slot(position).set(Default::default());
            with_locals(|locals| {
                if position >= locals.base() {
                    locals.holes.push(position);
                }
            });
        }
    });
}

pub extern "C" fn ensure_local_capacity(_: Thread, capacity: i32) -> Status {
    if (0..=MAX_CAPACITY).contains(&capacity) { Status::OK } else { Status::ERROR }
}

pub extern "C" fn push_local_frame(env: Thread, capacity: i32) -> Status {
    if (0..=MAX_CAPACITY).contains(&capacity) {
        open_frame(&env, true);
    }
    ensure_local_capacity(env, capacity)
}

pub extern "C" fn pop_local_frame(env: Thread, result: Handle) -> Handle {
    running(env, |t| {
        let base = with_locals(|locals| {
            let frame = *locals.frames.last().filter(|frame| frame.is_pushed)?;
            locals.close(locals.frames.len() - 1);
            Some(frame.base)
        });
        keep_only(t, base.unwrap_or(t.handle_count()), result)
    })
}

fn globals<const IS_WEAK: bool>() -> &'static Globals {
    if IS_WEAK { &vm().collector.weak_globals } else { &vm().collector.globals }
}

pub extern "C" fn new_global<const IS_WEAK: bool>(env: Thread, object: Handle) -> u64 {
    running(env, |t| to_c(globals::<IS_WEAK>().add(t, object).into()))
}

pub extern "C" fn delete_global<const IS_WEAK: bool>(env: Thread, handle: Handle) {
    running(env, |_| globals::<IS_WEAK>().remove(handle));
}

pub extern "C" fn reference_type(env: Thread, handle: Handle) -> i32 {
    running(env, |t| {
        let is_in =
            [t.position_of(handle).is_some(), globals::<false>().contains(handle), globals::<true>().contains(handle)];
        // `jobjectRefType` counts them from 1, after the invalid one.
        is_in.iter().position(|&is_in| is_in).map_or(0, |index| index as i32 + 1)
    })
}

jni_functions! {
    fn new_local(_t, object: Handle) -> Handle {
        Ok(object)
    }

    fn is_same_object(t, first: Handle, second: Handle) -> bool {
        Ok(first.get(t) == second.get(t))
    }

    fn monitor_enter(t, object: Handle) -> Status {
        let object = object.non_null(t)?;
        t.lock_natively(object);
        Ok(Status::OK)
    }

    fn monitor_exit(t, object: Handle) -> Status {
        let object = object.non_null(t)?;
        t.unlock_natively(object).map(|()| Status::OK)
    }
}
