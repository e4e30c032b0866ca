//! A stack as Java sees it: methods, the inlined ones too, whether their frames are on a stack or frozen.

use crate::class::redefine;
use std::marker::PhantomData;

use grimsey_bytecode::{Insn, Target};
use grimsey_heap::Edges;

use super::{Anchor, JavaFrame, visit_frame};
use crate::arch::stubs;
use crate::compiler::FrameMaps;
use crate::continuation::{FrozenFrames, Mount};
use crate::{Handle, Method, Obj, Thread, ThreadState, Version};

/// A method on a stack.
#[derive(Clone, Copy)]
pub struct Activation {
    pub method: &'static Method,
    /// The original pc; `None` in a native method.
    pub pc: Option<u32>,
}

/// The same for tools, which have to tell the code that a class had before it was redefined.
#[derive(Clone, Copy)]
pub struct Location {
    pub activation: Activation,
    pub is_obsolete: bool,
}

/// The frames of one platform thread, virtual thread or continuation. They must not change, and nothing may collect, while it
/// is in use.
#[derive(Clone, Copy)]
pub struct CallStack<'t> {
    /// These come first.
    frozen: FrozenFrames,
    next: Anchor,
    /// Whose its locks are.
    lock_id: u32,
    /// Whether a virtual thread's frames are followed by its carrier's.
    has_carrier: bool,
    thread: PhantomData<&'t ThreadState>,
}

impl ThreadState {
    /// That of the virtual thread that it carries, or else its own. For another thread, call this inside
    /// [`Thread::stop_the_world`].
    #[inline]
    pub fn call_stack(&self) -> CallStack<'_> {
        self.check_held_still();
        CallStack::on_stack(self.anchor.get(), self.lock_id.get())
    }

    /// Its own, without the frames of a virtual thread that it carries.
    pub fn carrier_stack(&self) -> CallStack<'_> {
        match self.mounts().find(|mount| mount.is_virtual) {
            Some(mount) => CallStack::on_stack(mount.caller(), mount.outer_lock_id()),
            None => self.call_stack(),
        }
    }

    /// Those of its [call stack](Self::call_stack).
    #[inline]
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        self.call_stack().activations()
    }
}

impl<'t> CallStack<'t> {
    fn on_stack(next: Anchor, lock_id: u32) -> CallStack<'t> {
        CallStack { frozen: FrozenFrames::NONE, next, lock_id, has_carrier: false, thread: PhantomData }
    }

    pub(super) fn with_carrier_if(self, has_carrier: bool) -> CallStack<'t> {
        CallStack { has_carrier, ..self }
    }

    pub(crate) fn frozen(frozen: FrozenFrames, lock_id: u32) -> CallStack<'t> {
        CallStack { frozen, ..CallStack::on_stack(Anchor::default(), lock_id) }
    }

    #[inline]
    fn next_frame(&mut self) -> Option<(usize, JavaFrame)> {
        loop {
            if let Some(frame) = self.frozen.next() {
                return Some(frame);
            }
            let anchor = self.next;
            if anchor.frame == 0 {
                return None;
            }
            // SAFETY: the frame is on a stack that does not change meanwhile.
            self.next = unsafe { Anchor::caller_of(anchor.frame) };
            if let Some(frame) = anchor.decode() {
                return Some((anchor.frame, frame));
            }
            if anchor.pc == stubs::switch::barrier() {
                // SAFETY: only a mount frame has that pc.
                let mount = unsafe { Mount::in_frame(anchor.frame) };
                self.frozen = mount.frozen_frames();
                if mount.is_virtual && !self.has_carrier {
                    self.next = Anchor::default();
                }
            }
        }
    }

    /// Innermost first.
    #[inline]
    pub fn activations(self) -> impl Iterator<Item = Activation> + use<'t> {
        self.positions().map(|(version, index)| {
            let activation = Activation::at(version, index);
            // The class's lines are those of the bytecode that has replaced this.
            let is_obsolete = redefine::is_allowed() && !version.is_current() && version.method.generation() != 0;
            Activation { pc: activation.pc.filter(|_| !is_obsolete), ..activation }
        })
    }

    pub fn locations(self) -> impl Iterator<Item = Location> + use<'t> {
        self.positions().map(|(version, index)| Location::at(version, index))
    }

    #[inline]
    fn positions(mut self) -> impl Iterator<Item = (&'static Version, Target)> + use<'t> {
        let mut inlined_in = None::<(&FrameMaps, u32)>;
        std::iter::from_fn(move || {
            let (maps, place) = match inlined_in {
                Some(caller) => caller,
                None => match self.next_frame()?.1 {
                    JavaFrame::Plain(frame) => return Some((frame.version, frame.index)),
                    JavaFrame::Optimized { maps, point, .. } => (maps, point.place),
                },
            };
            let place = maps.places[place as usize];
            inlined_in = place.caller.map(|caller| (maps, caller));
            Some((place.version, place.index))
        })
    }

    /// The objects that its frames keep, each with a position among the activations. What inlined methods keep counts as
    /// their outermost caller's.
    pub fn references(mut self) -> Vec<(usize, Obj<'t>)> {
        let (mut found, mut depth) = (Vec::new(), 0);
        while let Some((pointer, frame)) = self.next_frame() {
            depth += match frame {
                JavaFrame::Plain(_) => 1,
                JavaFrame::Optimized { maps, point, .. } => maps.places_from(point.place).count(),
            };
            visit_frame(pointer, frame, Edges::Minor, &mut |slot| {
                // SAFETY: a live slot holds null or an object, and nothing collects while the stack is in use.
                found.extend(unsafe { Obj::from_ref(slot.get()) }.map(|object| (depth - 1, object)));
            });
        }
        found
    }

    /// The objects that its frames refer to and that it has locked, innermost first. With each is the position, among the
    /// activations, of the outermost one that refers to it from inside a `synchronized` block. `waited_in` counts
    /// as locked too, unless it is null.
    pub fn locked_objects(mut self, t: &Thread, waited_in: Handle) -> Vec<(usize, Handle)> {
        let (mut locked, mut depth) = (Vec::<(usize, Handle)>::new(), 0);
        while let Some((pointer, frame)) = self.next_frame() {
            let blocks: Vec<bool> = match frame {
                JavaFrame::Plain(frame) => vec![may_hold_lock(frame.version, frame.index)],
                JavaFrame::Optimized { maps, point, .. } => {
                    maps.places_from(point.place).map(|place| may_hold_lock(place.version, place.index)).collect()
                }
            };
            let holder = blocks.iter().rposition(|&is_inside| is_inside).map(|position| depth + position);
            visit_frame(pointer, frame, Edges::Minor, &mut |slot| {
                let object = t.handle_of_bits(slot.get().0.into());
                if object
                    .get(t)
                    .is_some_and(|object| object.is_locked_by(self.lock_id) || waited_in.get(t) == Some(object))
                {
                    match locked.iter_mut().find(|known| known.1.get(t) == object.get(t)) {
                        Some(known) => known.0 = holder.unwrap_or(known.0),
                        None => locked.push((holder.unwrap_or(depth), object)),
                    }
                }
            });
            depth += blocks.len();
        }
        locked.sort_by_key(|&(depth, _)| depth);
        locked
    }
}

/// Whether the instruction is covered by a handler for every exception, in a method that locks.
fn may_hold_lock(version: &Version, index: Target) -> bool {
    version.lowered().is_some_and(|lowered| {
        let body = &lowered.body;
        body.handlers.iter().any(|handler| handler.class.is_none() && (handler.start..handler.end).contains(&index))
            && body.insns.iter().any(|insn| matches!(insn, Insn::MonitorEnter { .. }))
    })
}

impl Location {
    pub(crate) fn at(version: &Version, index: Target) -> Location {
        Location { activation: Activation::at(version, index), is_obsolete: !version.is_current() }
    }
}

impl Activation {
    #[inline]
    fn at(version: &Version, index: Target) -> Activation {
        Activation { method: version.method, pc: version.lowered().map(|lowered| lowered.body.pcs[index as usize]) }
    }
}
