//! Finding the handler of the pending exception.

use grimsey_bytecode::{Symbol, SymbolId, Target};
use grimsey_heap::Ref;

use super::{Anchor, Frame, stubs};
use crate::class::Program;
use crate::link::Link;
use crate::{Class, Handle, Method, Thread};

/// Where a stub continues after an abrupt exit from Rust.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Resume {
    pub pc: usize,
    pub frame: usize,
    pub stack: usize,
}

impl Resume {
    /// At `pc`, in an interpreted or baseline frame of `method`.
    pub fn in_frame(frame: usize, method: &Method, pc: usize) -> Resume {
        Resume { pc, frame, stack: frame - method.frame_size.load(std::sync::atomic::Ordering::Relaxed) as usize }
    }
}

/// Drops compiled frames from the thread's anchor on, up to one that catches the exception or an entry frame.
pub(super) fn unwind(t: &mut Thread) -> Resume {
    loop {
        let anchor = t.anchor.get();
        let Some((found, code)) = anchor.decode().and_then(|found| Some((found, found.code?))) else {
            return Resume {
                pc: stubs::entry_throw(),
                frame: anchor.frame,
                stack: anchor.frame - stubs::ENTRY_FRAME_SIZE,
            };
        };
        // SAFETY: the frame is an activation of this code.
        let frame = unsafe { Frame::new(found.pointer, &code.program.body) };
        if let Some(target) = catch(t, found.method, code.program, frame, found.index) {
            return Resume::in_frame(
                found.pointer,
                found.method,
                code.entry(target).expect("code has an entry for each handler"),
            );
        }
        // SAFETY: the frame is live.
        t.anchor.set(unsafe { Anchor::caller_of(found.pointer) });
    }
}

/// If `frame` catches the pending exception at `index`, moves the exception there and returns the handler.
pub(super) fn catch(
    t: &mut Thread,
    method: &'static Method,
    program: &'static Program,
    frame: Frame,
    index: Target,
) -> Option<Target> {
    for handler in program.body.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&index)) {
        if handler.class.is_none_or(|class| matches(t, method, program, class)) {
            if let Some(reg) = handler.exception {
                frame.set_reference(reg, t.exception.get());
            }
            t.exception.set(Ref::NULL);
            return Some(handler.target);
        }
    }
    None
}

fn matches(t: &mut Thread, method: &'static Method, program: &'static Program, id: SymbolId) -> bool {
    let thrown = Handle::to(&t.state().exception).obj(t).class();
    let link = &program.links[usize::from(id.0)];
    if let Some(Link::Class(caught)) = link.get() {
        return thrown.is_subtype_of(caught);
    }
    // Loading runs Java, for which there may be no stack or heap left; the names nearly always settle it.
    let Symbol::Class(name) = &program.body.symbols[usize::from(id.0)] else { return false };
    let Some(namesake) = thrown.ancestry().find(|class| class.name == &name[..]) else { return false };
    let is_unique = |class: &Class| std::ptr::eq(class.loader, method.class.loader) || class.name.starts_with(b"java/");
    if is_unique(namesake) {
        link.get_or_init(|| Link::Class(namesake));
        return true;
    }
    t.scope(|t| {
        let exception = t.take_exception();
        let is_caught = matches!(program.link(t, method, id, || 0), Ok(Link::Class(caught)) if *caught == namesake);
        t.throw_object(exception);
        is_caught
    })
}
