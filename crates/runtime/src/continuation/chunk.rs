//! Chunks: the heap objects that hold frozen frames.
//!
//! Frames lie in a chunk as they do on a stack, innermost at the lowest address, and the chunk fills from its end. Each is a
//! *record*: the link to it and the address at which it goes on, which its callee has pushed, and then its own words. A frozen
//! link is the record's size, so records can be copied, joined and parted at will.

use std::mem::offset_of;
use std::ops::Range;

use grimsey_heap::{Edges, Ref, Slot, barrier};

use super::{Request, names};
use crate::exec::{self, Anchor, JavaFrame};
use crate::thread::lock_ids::LockOwner;
use crate::{Handle, Obj, Result, Thread, layout};

/// What a chunk starts with. The JDK declares the fields up to `bottom`, and its assertions read them.
#[repr(C)]
struct Header {
    object: [u8; layout::HEADER_SIZE],
    /// The chunk with the callers of this one's frames, or null. It is never empty.
    parent: Slot,
    /// These three count words of frames: the room, where the first record starts, and the room again.
    size: u32,
    sp: u32,
    bottom: u32,
    suspension: Suspension,
}

/// What a continuation that is not running has, beside its frames. It is in the newest chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Suspension {
    /// Zero unless it is a virtual thread's, and that holds a lock.
    pub locks: LockOwner,
    /// The monitor that it needs before it can go on.
    pub request: Option<Request>,
}

#[derive(Clone, Copy)]
pub(crate) struct Chunk<'t>(Obj<'t>);

impl<'t> Chunk<'t> {
    /// # Safety
    /// The object's shape is that of a chunk.
    #[inline]
    pub unsafe fn of(object: Obj<'t>) -> Chunk<'t> {
        Chunk(object)
    }

    #[inline]
    pub(super) fn newest_of(continuation: Obj<'t>) -> Option<Chunk<'t>> {
        names().tail.of(continuation).map(Chunk)
    }

    /// An empty one with room for so many bytes of records.
    pub(super) fn allocate(t: &mut Thread, room: usize) -> Result<Handle> {
        let class = names().chunk.get(t)?;
        debug_assert_eq!(
            [&b"parent"[..], b"size", b"sp", b"bottom"].map(|name| class.field_offset(name)),
            [offset_of!(Header, parent), offset_of!(Header, size), offset_of!(Header, sp), offset_of!(Header, bottom)]
                .map(Some)
        );
        let chunk = t.allocate(size_of::<Header>() + room, Some(class), None)?;
        let (header, words) = (Chunk(chunk.obj(t)).header(), (room / 8) as u32);
        // SAFETY: the object is new, and no other thread has it.
        unsafe {
            ((*header).size, (*header).sp, (*header).bottom) = (words, words, words);
            (*header).suspension = Suspension::default();
        }
        Ok(chunk)
    }

    #[inline]
    fn header(self) -> *mut Header {
        self.0.address() as *mut Header
    }

    /// Makes it the continuation's newest.
    #[inline]
    pub(super) fn become_tail_of(self, continuation: Obj) {
        continuation.set_ref(names().tail.offset(), Some(self.0));
    }

    #[inline]
    pub(super) fn parent(self) -> Option<Chunk<'t>> {
        self.0.get_ref(offset_of!(Header, parent)).map(Chunk)
    }

    pub(super) fn set_parent(self, parent: Option<Chunk>) {
        self.0.set_ref(offset_of!(Header, parent), parent.map(|parent| parent.0));
    }

    /// The addresses of its room for records.
    #[inline]
    pub(super) fn room(self) -> Range<usize> {
        let start = self.0.address() + size_of::<Header>();
        // SAFETY: a chunk starts with its header.
        start..start + 8 * unsafe { (*self.header()).size } as usize
    }

    /// Of the whole object.
    #[inline]
    pub fn size(self) -> usize {
        self.room().end - self.0.address()
    }

    /// The addresses of its records.
    #[inline]
    pub(super) fn used(self) -> Range<usize> {
        let room = self.room();
        // SAFETY: as above.
        room.start + 8 * unsafe { (*self.header()).sp } as usize..room.end
    }

    /// Gives up the records below `start`.
    #[inline]
    pub(super) fn shrink_to(self, start: usize) {
        debug_assert!((self.room().start..=self.room().end).contains(&start));
        // SAFETY: as above. Only the thread that runs the continuation changes its chunks.
        unsafe { (*self.header()).sp = ((start - self.room().start) / 8) as u32 };
    }

    /// Has `write` fill so many bytes, from the address that it is given, with records that come before the others.
    #[inline]
    pub(super) fn prepend(self, bytes: usize, write: impl FnOnce(usize)) {
        let start = self.used().start - bytes;
        self.shrink_to(start);
        barrier::write_held(self.0.to_ref(), || write(start));
    }

    #[inline]
    pub fn suspension(self) -> Suspension {
        // SAFETY: as in `shrink_to`.
        unsafe { (*self.header()).suspension }
    }

    #[inline]
    pub(super) fn set_suspension(self, suspension: Suspension) {
        // SAFETY: as in `shrink_to`.
        unsafe { (*self.header()).suspension = suspension };
    }

    /// Its frames, and then its parents'.
    pub(super) fn all_frames(self) -> FrozenFrames {
        FrozenFrames { parent: self.parent().map_or(Ref::NULL, |parent| parent.0.to_ref()), ..self.frames() }
    }

    fn frames(self) -> FrozenFrames {
        let used = self.used();
        FrozenFrames { next: used.start, end: used.end, parent: Ref::NULL }
    }

    /// Visits the references that its frames keep, and clears the others.
    pub fn trace(self, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        for (pointer, frame) in self.frames() {
            if let (Some(code), Edges::Major) = (frame.code(), edges) {
                code.note_frozen();
            }
            exec::visit_frame(pointer, frame, edges, visit);
        }
    }
}

/// The record that starts at `address`, as the pointer of its frame, which is where the record ends, and its pc.
///
/// # Safety
/// A record of a chunk starts there.
#[inline]
pub(super) unsafe fn record_at(address: usize) -> Anchor {
    // SAFETY: a record starts with a link and a pc, as a frame does.
    let link = unsafe { Anchor::caller_of(address) };
    Anchor { frame: address + link.frame, pc: link.pc }
}

/// Java frames in chunks, with their pointers. Nothing may collect while it is in use.
#[derive(Clone, Copy)]
pub(crate) struct FrozenFrames {
    next: usize,
    end: usize,
    /// The chunk to go on with.
    parent: Ref,
}

impl FrozenFrames {
    pub const NONE: FrozenFrames = FrozenFrames { next: 0, end: 0, parent: Ref::NULL };
}

impl Iterator for FrozenFrames {
    type Item = (usize, JavaFrame);

    #[inline]
    fn next(&mut self) -> Option<(usize, JavaFrame)> {
        loop {
            if self.next == self.end {
                // SAFETY: it is null or a chunk, which has not moved.
                *self = Chunk(unsafe { Obj::from_ref(self.parent) }?).all_frames();
                continue;
            }
            // SAFETY: records fill the used part of a chunk.
            let record = unsafe { record_at(self.next) };
            self.next = record.frame;
            if let Some(frame) = record.decode() {
                return Some((record.frame, frame));
            }
        }
    }
}
