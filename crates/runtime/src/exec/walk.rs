//! The stack walker, which follows frame pointers through every tier.

use grimsey_bytecode::{RefReg, Target};
use grimsey_heap::{Edges, Ref, Slot};

use super::Frame;
use crate::arch::stubs;
use crate::code::{Code, CodeKind};
use crate::compiler::{FrameMaps, Point, SiteKind};
use crate::{Thread, ThreadState, Version, debug, vm};

/// A frame, and the address at which its code continues. A null frame pointer ends the stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Anchor {
    pub frame: usize,
    pub pc: usize,
}

impl Anchor {
    /// The frame that called the one at `frame`.
    ///
    /// # Safety
    /// `frame` is the pointer of a live frame.
    #[inline]
    pub unsafe fn caller_of(frame: usize) -> Anchor {
        // SAFETY: every frame starts with its caller's frame pointer and the return address.
        unsafe { (frame as *const Anchor).read() }
    }

    /// What runs in this frame; `None` for a stub's, such as an entry frame.
    #[inline(always)]
    pub fn decode(self) -> Option<JavaFrame> {
        if stubs::means_header(self.pc) {
            // SAFETY: that is what the pc says.
            let (version, index, in_call) = unsafe { Frame::header(self.frame) };
            return Some(JavaFrame::Plain(PlainFrame { version, index, in_call, code: None }));
        }
        let code = vm().code.at(self.pc)?;
        if let CodeKind::Optimized { maps, .. } = &code.kind {
            return Some(JavaFrame::Optimized { code, maps, point: maps.point_at(self.pc - code.start()) });
        }
        let site = code.site_at(self.pc);
        let in_call = site.kind == SiteKind::Call;
        Some(JavaFrame::Plain(PlainFrame { version: code.version, index: site.index, in_call, code: Some(code) }))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum JavaFrame {
    Plain(PlainFrame),
    Optimized { code: &'static Code, maps: &'static FrameMaps, point: &'static Point },
}

/// The frame of one interpreted, baseline or native method.
#[derive(Clone, Copy)]
pub(crate) struct PlainFrame {
    pub version: &'static Version,
    pub index: Target,
    pub in_call: bool,
    pub code: Option<&'static Code>,
}

impl JavaFrame {
    pub fn code(self) -> Option<&'static Code> {
        match self {
            JavaFrame::Plain(frame) => frame.code,
            JavaFrame::Optimized { code, .. } => Some(code),
        }
    }
}

/// Each frame that is on the stack, with its pointer. The thread is the caller's own, or is stopped.
#[inline]
pub(crate) fn frames(thread: &ThreadState) -> impl Iterator<Item = (usize, JavaFrame)> {
    thread.check_held_still();
    let mut next = thread.anchor.get();
    std::iter::from_fn(move || {
        while next.frame != 0 {
            let (pointer, frame) = (next.frame, next.decode());
            // SAFETY: the frame is on a stack that does not change meanwhile.
            next = unsafe { Anchor::caller_of(pointer) };
            if let Some(frame) = frame {
                return Some((pointer, frame));
            }
        }
        None
    })
}

pub(crate) fn running_code(thread: &ThreadState) -> impl Iterator<Item = &'static Code> {
    frames(thread).filter_map(|(_, frame)| frame.code())
}

/// About what the thread's frames would take of HotSpot's stack. An inlined method is free, unless it is a recursion.
pub(crate) fn stack_charge(thread: &ThreadState) -> usize {
    const LINKAGE: usize = 16;
    /// The most that a frame is charged. It is the least that HotSpot's interpreter takes, since the size of our frame
    /// for a large method says little about HotSpot's.
    const MOST: usize = 96;
    let of_version = |version: &Version| MOST.min(LINKAGE + version.frame_size.max(8) as usize);
    let charge = |(_, frame)| match frame {
        JavaFrame::Plain(frame) => of_version(frame.version),
        JavaFrame::Optimized { code, maps, point } => {
            maps.places_from(point.place).filter(|place| std::ptr::eq(place.version, code.version)).count()
                * of_version(code.version)
        }
    };
    frames(thread).map(charge).sum()
}

impl ThreadState {
    pub fn is_compiled_code(&self, pc: usize) -> bool {
        vm().code.at(pc).is_some()
    }

    /// For a crash report: if `pc` is in compiled code, says whose, and starts later walks at its caller.
    ///
    /// # Safety
    /// These are the calling thread's registers, and it runs no more Java.
    pub unsafe fn adopt_interrupted(&self, pc: usize, stack: usize, frame: usize) -> Option<String> {
        let code = vm().code.at(pc)?;
        // SAFETY: the code cache is readable far beyond any instruction.
        let instruction = unsafe { (pc as *const [u8; 3]).read() };
        self.anchor.set(match stubs::return_slot_without_frame(instruction, stack) {
            // SAFETY: it is a word of this thread's stack.
            Some(slot) => Anchor { frame, pc: unsafe { (slot as *const usize).read() } },
            // SAFETY: the code has made its frame.
            None => unsafe { Anchor::caller_of(frame) },
        });
        let tier = if let CodeKind::Optimized { .. } = code.kind { "optimised" } else { "baseline" };
        Some(format!("the {tier} code of {} at offset {:#x}", code.method().symbol_name(), pc - code.start()))
    }
}

impl Thread {
    #[inline]
    pub(super) fn set_anchor(&self, frame: usize) {
        self.anchor.set(Anchor { frame, pc: stubs::has_header() });
    }
}

/// Visits the references that a stopped thread's frames keep, and clears the others.
pub(crate) fn visit_frames(thread: &ThreadState, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    for (pointer, found) in frames(thread) {
        if let Some(code) = found.code() {
            code.was_seen.store(true, std::sync::atomic::Ordering::Relaxed);
        }
        visit_frame(pointer, found, edges, visit);
    }
}

/// The same for one frame, on a stack or frozen.
pub(crate) fn visit_frame(pointer: usize, found: JavaFrame, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    if let (Some(code), Edges::Major) = (found.code(), edges) {
        visit(&code.method().holder.state.object);
        for slot in code.class_pool() {
            visit(slot);
        }
    }
    match found {
        JavaFrame::Plain(found) => visit_plain_frame(pointer, found, edges, visit),
        JavaFrame::Optimized { maps, point, .. } => {
            for address in maps.references(pointer, point) {
                // SAFETY: it is part of the frame or of its helper's, and the code has put a reference there.
                visit(unsafe { Slot::at(address) });
            }
        }
    }
}

fn visit_plain_frame(pointer: usize, found: PlainFrame, edges: Edges, visit: &mut impl FnMut(&Slot)) {
    if edges == Edges::Major {
        visit(&found.version.method.holder.state.object);
    }
    let Some(lowered) = found.version.lowered() else { return };
    let liveness = lowered.liveness();
    // A debugger may have the call made again.
    let live =
        if found.in_call && !debug::is_on() { liveness.during_call(found.index) } else { liveness.before(found.index) };
    // SAFETY: the frame is an activation of this method.
    let frame = unsafe { Frame::new(pointer, &lowered.body) };
    for reg in (0..lowered.body.ref_count).map(RefReg) {
        if live.contains(reg) { visit(frame.slot(reg)) } else { frame.set_reference(reg, Ref::NULL) }
    }
}
