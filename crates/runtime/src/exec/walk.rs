//! The stack walker, which follows frame pointers through every tier.

use grimsey_bytecode::{RefReg, Target};
use grimsey_heap::{Edges, Ref, Slot};

use super::{Frame, stubs};
use crate::jit::{Code, SiteKind};
use crate::{Method, Thread, ThreadState, vm};

/// A frame, and the address at which its code continues. A null frame pointer ends the stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Anchor {
    pub frame: usize,
    pub pc: usize,
}

impl Anchor {
    /// In place of a pc: the frame's header says where it is. Such a frame calls others only through Rust.
    pub const HAS_HEADER: usize = 1;

    /// The frame that called the one at `frame`.
    ///
    /// # Safety
    /// `frame` is the pointer of a live frame.
    #[inline]
    pub unsafe fn caller_of(frame: usize) -> Anchor {
        // SAFETY: every frame starts with its caller's frame pointer and the return address.
        unsafe { (frame as *const Anchor).read() }
    }

    /// What runs in this frame; `None` for an entry frame.
    #[inline]
    pub fn decode(self) -> Option<JavaFrame> {
        if self.pc == Anchor::HAS_HEADER {
            // SAFETY: that is what the marker says.
            let (id, index, in_call) = unsafe { Frame::header(self.frame) };
            return Some(JavaFrame { pointer: self.frame, method: id.method(), index, in_call, code: None });
        }
        let code = vm().jit.code_at(self.pc)?;
        let site = code.site_at(self.pc);
        Some(JavaFrame {
            pointer: self.frame,
            method: code.method,
            index: site.index,
            in_call: site.kind == SiteKind::Call,
            code: Some(code),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct JavaFrame {
    pub pointer: usize,
    pub method: &'static Method,
    pub index: Target,
    in_call: bool,
    pub code: Option<&'static Code>,
}

/// The thread is the caller's own, or is stopped.
fn frames(thread: &ThreadState) -> impl Iterator<Item = JavaFrame> {
    let mut next = thread.anchor.get();
    std::iter::from_fn(move || {
        while next.frame != 0 {
            let frame = next.decode();
            // SAFETY: the frame is on a stack that does not change meanwhile, and is an entry frame if it is no Java frame.
            next = unsafe {
                if frame.is_some() { Anchor::caller_of(next.frame) } else { stubs::anchor_before_entry(next.frame) }
            };
            if frame.is_some() {
                return frame;
            }
        }
        None
    })
}

/// A method on a stack.
#[derive(Clone, Copy)]
pub struct Activation {
    pub method: &'static Method,
    /// The original pc; `None` in a native method.
    pub pc: Option<u32>,
}

impl ThreadState {
    /// Innermost first. For another thread, call this inside [`Thread::stop_the_world`].
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        frames(self).map(|frame| Activation {
            method: frame.method,
            pc: frame.method.program().map(|program| program.body.pcs[frame.index as usize]),
        })
    }
}

impl Thread {
    #[inline]
    pub(super) fn set_anchor(&self, frame: usize) {
        self.anchor.set(Anchor { frame, pc: Anchor::HAS_HEADER });
    }
}

/// Visits the live references of a stopped thread's frames, and clears the dead ones.
pub(crate) fn visit_frames(thread: &ThreadState, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    for found in frames(thread) {
        if edges == Edges::Major {
            visit(&found.method.holder.object);
            found.code.iter().flat_map(|code| code.class_pool).for_each(&mut *visit);
        }
        let Some(program) = found.method.program() else { continue };
        let liveness = program.liveness();
        let live = if found.in_call { liveness.during_call(found.index) } else { liveness.before(found.index) };
        // SAFETY: the frame is an activation of this method.
        let frame = unsafe { Frame::new(found.pointer, &program.body) };
        for reg in (0..program.body.ref_count).map(RefReg) {
            if live.contains(reg) { visit(frame.slot(reg)) } else { frame.set_reference(reg, Ref::NULL) }
        }
    }
}
