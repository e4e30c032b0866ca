//! What a debugger has asked of one thread. Others change it only while the world is stopped.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::SeqCst;

use grimsey_heap::{Ref, Slot};

use super::frames;
use crate::{Handle, Thread, ThreadState};

/// How a frame is to end, before it runs another instruction.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// With no result and no events. Its caller then makes the call again.
    Pop,
    /// With these bits, or for a reference with [`DebugState::result`].
    Return(u64),
}

/// Frames are named by their pointers, which do not change, since there are no continuations under a debugger.
#[derive(Default)]
pub(crate) struct DebugState {
    is_traced: Cell<bool>,
    /// Set while linking runs Java, which the source does not show.
    pub hides_steps: Cell<bool>,
    /// The frames whose ends are to be posted.
    pub(super) ends: RefCell<Vec<usize>>,
    pub(super) order: Cell<Option<(usize, Order)>>,
    pub result: Slot,
    /// From the pop of a frame until its caller is back at the call.
    pub repeats_call: Cell<bool>,
    /// The exception whose throw has been posted, until it is caught.
    pub(super) thrown: Slot,
    /// Of each native frame, which does not keep its arguments.
    pub(super) receivers: RefCell<Vec<(usize, Handle)>>,
}

impl DebugState {
    pub fn reset(&self) {
        self.is_traced.set(false);
        self.ends.take();
        self.order.set(None);
        for slot in self.slots() {
            slot.set(Ref::NULL);
        }
    }

    pub fn slots(&self) -> [&Slot; 2] {
        [&self.result, &self.thrown]
    }

    /// A traced thread keeps its poll word set, so that each call of compiled code goes to the interpreter.
    #[inline]
    pub fn is_traced(&self) -> bool {
        self.is_traced.get()
    }

    /// Whether the frame may go on in compiled code, as far as its thread goes.
    pub fn lets_go(&self, frame: usize) -> bool {
        !self.is_traced() && !self.has_order(frame) && !self.repeats_call.get() && !self.ends.borrow().contains(&frame)
    }

    #[inline]
    pub fn has_order(&self, frame: usize) -> bool {
        self.order.get().is_some_and(|order| order.0 == frame)
    }

    #[inline]
    pub fn take_order(&self, frame: usize) -> Option<Order> {
        if self.has_order(frame) { self.order.take().map(|order| order.1) } else { None }
    }

    /// The frame is ending. Returns whether a debugger waits for that.
    pub fn take_end(&self, frame: usize) -> bool {
        self.ends.borrow_mut().extract_if(.., |&mut end| end == frame).count() > 0
    }
}

/// Says for each thread whether it is to post its steps, and the entries and exits of its methods.
pub fn set_traced(t: &mut Thread, is_traced: impl Fn(&ThreadState) -> bool) {
    t.stop_the_world(|_, threads| {
        for thread in threads {
            let is_traced = is_traced(thread);
            if !thread.debug.is_traced.replace(is_traced) && is_traced {
                thread.poll.store(usize::MAX, SeqCst);
                frames::interpret_all(thread);
            }
        }
    });
}

/// Undoes each [`notify_end`](super::notify_end) for the thread.
pub fn forget_ends(t: &mut Thread, thread: &ThreadState) {
    t.stop_the_world(|_, _| thread.debug.ends.take());
}
