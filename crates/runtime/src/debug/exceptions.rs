//! The events of an exception on its way through the frames.

use grimsey_bytecode::{Handler, Insn, Target};
use grimsey_heap::Ref;

use super::{Event, post, post_exit};
use crate::exec::{self, Frame, JavaFrame, unwind};
use crate::{Handle, Location, Thread, Version};

/// Whether the source has it. A synchronized method has one more, which unlocks and throws again.
fn is_written(version: &Version, handler: &Handler) -> bool {
    !matches!(version.bytecode().body.insns[handler.target as usize], Insn::MonitorExit { .. })
}

/// [`unwind::catch`] under a debugger. If that gives the frame an order meanwhile, the frame goes on where it is, to obey.
pub(crate) fn catch(t: &mut Thread, version: &'static Version, frame: Frame, index: Target) -> Option<Target> {
    t.scope(|t| {
        let (at, exception) = (Location::at(version, index), t.take_exception());
        if t.debug.thrown.get() != exception.to_ref() {
            t.debug.thrown.set(exception.to_ref());
            post(t, at, Event::Throw(exception));
        }
        if t.debug.has_order(frame.pointer) {
            t.debug.thrown.set(Ref::NULL);
            return Some(index);
        }
        t.throw_object(exception);
        let Some(handler) = unwind::find_handler(t, version, index) else {
            post_exit(t, frame.pointer, at, None);
            return None;
        };
        if is_written(version, handler) {
            t.debug.thrown.set(Ref::NULL);
            let exception = t.take_exception();
            post(t, Location::at(version, handler.target), Event::Catch(exception));
            t.throw_object(exception);
        }
        Some(unwind::enter_handler(t, version, frame, index, handler))
    })
}

/// Where the calling thread would catch the exception, if native code passes it on.
pub fn catcher(t: &mut Thread, exception: Handle) -> Option<Location> {
    let plain = |(_, frame)| if let JavaFrame::Plain(frame) = frame { Some(frame) } else { None };
    let frames: Vec<_> = exec::frames(t).filter_map(plain).filter(|frame| frame.version.lowered().is_some()).collect();
    for frame in frames {
        t.throw_object(exception);
        let handler = unwind::find_handler(t, frame.version, frame.index);
        t.take_exception();
        if let Some(handler) = handler.filter(|handler| is_written(frame.version, handler)) {
            return Some(Location::at(frame.version, handler.target));
        }
    }
    None
}
