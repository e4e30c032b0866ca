//! Finding the handler of the pending exception.

use grimsey_bytecode::{Handler, Symbol, SymbolId, Target};
use grimsey_heap::Ref;

use super::walk::{JavaFrame, PlainFrame};
use super::{Anchor, Frame};
use crate::arch::stubs;
use crate::compiler::{Catch, FrameMaps, abi, run};
use crate::link::Link;
use crate::tiering::Mark;
use crate::{Handle, Thread, Version, debug, errors};

/// Where a stub continues after an abrupt exit from Rust.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Resume {
    pub pc: usize,
    pub frame: usize,
    pub stack: usize,
    /// For each callee-saved register, the address to restore it from, or zero.
    pub saved: [usize; abi::SAVED_REGISTERS],
}

impl Resume {
    pub fn at(pc: usize, frame: usize, stack: usize) -> Resume {
        Resume { pc, frame, stack, ..Resume::default() }
    }

    /// At `pc`, in an interpreted or baseline frame of `version`.
    pub fn in_frame(frame: usize, version: &Version, pc: usize) -> Resume {
        Resume::at(pc, frame, frame - version.frame_size as usize)
    }

    /// Undoes what an optimised frame that is being dropped has done to its caller's registers.
    pub fn restore_from(&mut self, frame: usize, maps: &FrameMaps) {
        for (address, &distance) in self.saved.iter_mut().zip(&maps.saved_registers).filter(|(_, at)| **at != 0) {
            *address = frame - distance as usize;
        }
    }
}

/// Drops frames from the thread's anchor on, up to one that catches the exception, an entry frame or a mount frame. Sets the
/// thread's [`Resume`] to that; returning it would cost a copy that stalls on the stores just before.
pub(super) fn unwind(t: &mut Thread) {
    // Matching a handler may run Java, whose frames must not overwrite those that hold saved registers; it runs below
    // the stub, which is below them all.
    let mut dropped = Resume::default();
    loop {
        let anchor = t.anchor.get();
        let handler = match anchor.decode() {
            None if anchor.pc == stubs::switch::restore() => {
                dropped.saved = std::array::from_fn(|position| anchor.frame - 8 * (position + 1));
                None
            }
            None if anchor.pc == stubs::switch::barrier() => {
                Some(Resume::at(stubs::switch::barrier_throw(), anchor.frame, anchor.frame - stubs::MOUNT_FRAME_SIZE))
            }
            None => Some(Resume::at(stubs::entry_throw(), anchor.frame, anchor.frame - stubs::ENTRY_FRAME_SIZE)),
            Some(JavaFrame::Plain(found)) => catch_in_plain_frame(t, anchor.frame, found),
            Some(JavaFrame::Optimized { code, maps, point }) => {
                let is_match = |catch: &&Catch| catch.class.is_none_or(|(version, class)| matches(t, version, class));
                let catch = run(&maps.catches, &point.catches).iter().find(is_match);
                if catch.is_none() {
                    dropped.restore_from(anchor.frame, maps);
                }
                let stack = anchor.frame - maps.frame_size as usize;
                catch.map(|catch| Resume::at(code.start() + catch.offset as usize, anchor.frame, stack))
            }
        };
        if let Some(handler) = handler {
            t.reset_stack_limit_at(handler.stack);
            t.resume.set(Resume { saved: dropped.saved, ..handler });
            return;
        }
        // SAFETY: the frame is live.
        t.anchor.set(unsafe { Anchor::caller_of(anchor.frame) });
    }
}

/// The frame is baseline code's, or one that a deoptimisation has rebuilt.
fn catch_in_plain_frame(t: &mut Thread, pointer: usize, found: PlainFrame) -> Option<Resume> {
    let lowered = found.version.lowered()?;
    // SAFETY: the frame is an activation of this version.
    let frame = unsafe { Frame::new(pointer, &lowered.body) };
    if debug::is_on() {
        frame.set_header(found.version, debug::exceptions::catch(t, found.version, frame, found.index)?);
        return Some(Resume::in_frame(pointer, found.version, stubs::interpreter_resume()));
    }
    let target = catch(t, found.version, frame, found.index)?;
    let pc = match found.code {
        Some(code) => code.entry(target).expect("code has an entry for each handler"),
        None => {
            frame.set_position(target, false);
            stubs::interpreter_resume()
        }
    };
    Some(Resume::in_frame(pointer, found.version, pc))
}

/// If `frame` catches the pending exception at `index`, moves the exception there and returns the handler.
pub(super) fn catch(t: &mut Thread, version: &'static Version, frame: Frame, index: Target) -> Option<Target> {
    find_handler(t, version, index).map(|handler| enter_handler(t, version, frame, index, handler))
}

#[inline]
pub(crate) fn find_handler(t: &mut Thread, version: &'static Version, index: Target) -> Option<&'static Handler> {
    let mut covering =
        version.bytecode().body.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&index));
    covering.find(|handler| handler.class.is_none_or(|class| matches(t, version, class)))
}

#[inline]
pub(crate) fn enter_handler(t: &Thread, version: &Version, frame: Frame, index: Target, handler: &Handler) -> Target {
    version.mark(handler.target, Mark::Caught);
    if handler.class.is_some() {
        crate::events::post(|observer| {
            let (pc, exception) = (version.bytecode().body.pcs[index as usize], Handle::to(&t.state().exception));
            observer.exception_caught(version.method, pc, exception.obj(t));
        });
    }
    if let Some(reg) = handler.exception {
        frame.set_reference(reg, t.exception.get());
    }
    t.exception.set(Ref::NULL);
    handler.target
}

fn matches(t: &mut Thread, version: &'static Version, id: SymbolId) -> bool {
    let (method, lowered) = (version.method, version.bytecode());
    let thrown = Handle::to(&t.state().exception).obj(t).class();
    let link = lowered.links.get(id);
    if let Some(Link::Class(caught)) = link {
        return thrown.is_subtype_of(caught);
    }
    // Loading runs Java, for which there may be no stack or heap left; the names nearly always settle it.
    let Symbol::Class(name) = &lowered.body.symbols[usize::from(id.0)] else { return false };
    let Some(namesake) = thrown.ancestry().find(|class| class.name == &name[..]) else { return false };
    let means_itself = method.class.is_hidden && method.class.name == namesake.name;
    let needs_no_loader = link.is_none() && !means_itself && method.class.loader.can_only_mean(namesake);
    t.scope(|t| {
        let exception = t.take_exception();
        let linked = match needs_no_loader {
            true => lowered.commit(t, method, id, Link::Class(namesake)),
            false => lowered.link(t, method, id, || 0),
        };
        // What linking throws, a `VerifyError` above all, goes on in the exception's place. ART passes over a handler
        // whose class is missing.
        if linked.is_err() && !(method.class.is_dex() && t.catch(errors::NO_CLASS_DEF_FOUND).is_ok()) {
            return false;
        }
        t.throw_object(exception);
        matches!(linked, Ok(Link::Class(caught)) if thrown.is_subtype_of(caught))
    })
}
