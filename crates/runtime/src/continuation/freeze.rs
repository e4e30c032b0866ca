//! Freezing: copying the frames of a running continuation into a chunk.

use super::chunk::Chunk;
use super::{Mount, Pinned, names};
use crate::arch::stubs::{self, Caller, SAVED_SIZE};
use crate::exec::{Anchor, Frame, JavaFrame};
use crate::{Thread, Thrown, vm};

/// A link and a pc.
const LINKAGE: usize = size_of::<Anchor>();
/// An empty chunk is used again unless it has more than twice the room that is needed, and this much more.
const SPARE_ROOM: usize = 1024;

pub(super) enum Failure {
    Pinned(Pinned),
    /// There is no room for a chunk.
    Thrown(Thrown),
}

impl Mount {
    /// For all reasons but its frames.
    #[inline]
    pub(super) fn check_unpinned(&self, locks_held: u32) -> Result<(), Pinned> {
        let holds_lock = if self.is_virtual {
            locks_held != 0 && names().blocking.is_none()
        } else {
            locks_held != self.outer_locks.held
        };
        match (self.pins.get(), holds_lock) {
            (1.., _) => Err(Pinned::CriticalSection),
            (_, true) => Err(Pinned::Monitor),
            _ => Ok(()),
        }
    }
}

/// An interpreted frame, or a baseline one that the interpreter steps, whose call has gone through an entry frame.
struct InterpretedCall {
    pointer: usize,
    header: [u64; 2],
    size: usize,
    /// Where the registers are that its caller expects to be kept.
    saved: usize,
}

impl InterpretedCall {
    /// `None` unless the frame is an entry frame that the interpreter has made.
    fn through(entry: Anchor) -> Option<InterpretedCall> {
        // SAFETY: an entry frame ends in its `Caller`.
        let caller = || unsafe { ((entry.frame - stubs::ENTRY_FRAME_SIZE) as *const Caller).read() };
        if entry.pc != stubs::entry_return() || caller() != Caller::Interpreter {
            return None;
        }
        // SAFETY: the entry frame is live.
        let anchor = unsafe { Anchor::caller_of(entry.frame) };
        let Some(JavaFrame::Plain(frame)) = anchor.decode() else { unreachable!("the interpreter runs a plain frame") };
        let size = frame.version.frame_size as usize;
        let saved = anchor.frame - size - frame.code.map_or(0, |_| stubs::STEP_LINKAGE) - SAVED_SIZE;
        Some(InterpretedCall {
            pointer: anchor.frame,
            header: Frame::header_words(frame.version, frame.index, true),
            size,
            saved,
        })
    }

    /// It becomes two records: one that restores the registers, and its own frame.
    fn frozen_size(&self) -> usize {
        LINKAGE + SAVED_SIZE + LINKAGE + self.size
    }

    /// # Safety
    /// There is room for its records at `to`.
    unsafe fn write(&self, to: usize) {
        // SAFETY: the caller's promise. The sources are parts of live frames.
        unsafe {
            let to = write_record(to, stubs::switch::restore(), self.saved, SAVED_SIZE);
            let end = write_record(to, stubs::rebuilt_return(), self.pointer - self.size, self.size);
            ((end - Frame::HEADER) as *mut [u64; 2]).write(self.header);
        }
    }
}

/// Returns where the record ends.
///
/// # Safety
/// `size` bytes can be read at `from`, and there is room for the record at `to`.
unsafe fn write_record(to: usize, pc: usize, from: usize, size: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        (to as *mut Anchor).write(Anchor { frame: LINKAGE + size, pc });
        std::ptr::copy_nonoverlapping(from as *const u8, (to + LINKAGE) as *mut u8, size);
    }
    to + LINKAGE + size
}

/// The size of the records for the callers of the frame at `callee`, up to the mount frame. Marks their code.
#[inline]
pub(super) fn measure(mount: &Mount, mut callee: usize) -> Result<usize, Pinned> {
    let (mount_frame, code, mut bytes) = (mount.frame(), &vm().code, 0);
    loop {
        // SAFETY: the frame is on this thread's stack, below the mount frame.
        let caller = unsafe { Anchor::caller_of(callee) };
        if let Some(code) = code.at(caller.pc) {
            code.note_frozen();
        } else if caller.frame == mount_frame {
            return Ok(bytes);
        } else if !stubs::means_header(caller.pc)
            && ![stubs::switch::restore(), stubs::preserving_blocked()].contains(&caller.pc)
        {
            let call = InterpretedCall::through(caller).ok_or(Pinned::Native)?;
            (bytes, callee) = (bytes + call.frozen_size(), call.pointer);
            continue;
        }
        (bytes, callee) = (bytes + caller.frame - callee, caller.frame);
    }
}

/// # Safety
/// The frames have been [measured](measure), and there is that much room at `to`.
#[inline]
unsafe fn write_callers(mount: &Mount, mut callee: usize, mut to: usize) {
    // SAFETY: the frames are live, and the caller's promise.
    unsafe {
        loop {
            let caller = Anchor::caller_of(callee);
            if caller.frame == mount.frame() {
                return;
            }
            if let Some(call) = InterpretedCall::through(caller) {
                call.write(to);
                (to, callee) = (to + call.frozen_size(), call.pointer);
            } else {
                to = write_record(to, caller.pc, callee + LINKAGE, caller.frame - callee - LINKAGE);
                callee = caller.frame;
            }
        }
    }
}

/// Freezes the thread's frames from `frame`, which has only saved registers, up to the mount frame. They stay on the stack,
/// but are dead: the anchor is then the mount frame.
#[inline]
pub(super) fn freeze(t: &mut Thread, mount: &'static Mount, frame: usize) -> Result<(), Failure> {
    mount.check_unpinned(t.locks_held.get()).map_err(Failure::Pinned)?;
    // The lock id goes with a virtual thread that holds a lock, so the carrier needs another for the next.
    if mount.is_virtual && t.locks_held.get() != 0 && !t.stock_lock_id() {
        return Err(Failure::Pinned(Pinned::Monitor));
    }
    let bytes = LINKAGE + SAVED_SIZE + measure(mount, frame).map_err(Failure::Pinned)?;
    let fits = |tail: Chunk| {
        let (room, used) = (tail.room(), tail.used());
        used.start - room.start >= bytes && (!used.is_empty() || room.len() <= 2 * bytes + SPARE_ROOM)
    };
    if !mount.tail().is_some_and(fits) {
        add_chunk(t, mount, frame, bytes).map_err(Failure::Thrown)?;
    }
    mount.tail().expect("the continuation has a chunk").prepend(bytes, |to| {
        // SAFETY: the chunk has the room that was measured.
        unsafe {
            write_callers(mount, frame, write_record(to, stubs::switch::restore(), frame - SAVED_SIZE, SAVED_SIZE))
        };
    });
    t.anchor.set(Anchor { frame: mount.frame(), pc: stubs::switch::barrier() });
    Ok(())
}

#[inline(never)]
fn add_chunk(t: &mut Thread, mount: &Mount, frame: usize, bytes: usize) -> Result<(), Thrown> {
    t.scope(|t| {
        let chunk = Chunk::allocate(t, bytes)?;
        // SAFETY: it has just been made as one.
        let chunk = unsafe { Chunk::of(chunk.obj(t)) };
        chunk.set_parent(mount.tail().and_then(|tail| if tail.used().is_empty() { tail.parent() } else { Some(tail) }));
        chunk.become_tail_of(mount.continuation());
        Ok(())
    })?;
    // A major collection has just forgotten the marks, if there has been one.
    measure(mount, frame).expect("the frames have not changed");
    Ok(())
}
