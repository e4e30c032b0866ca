//! References that survive collections.

use std::cell::Cell;
use std::cell::OnceCell;

use grimsey_heap::{Ref, Slot};

use crate::{Class, Obj, Result, Thread, errors};

/// Null, or a slot that the collector keeps up to date. It is also JNI's `jobject`.
///
/// A local handle lasts until the [`Thread::scope`] or native method in which it was made ends.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Handle(Option<&'static Slot>);

impl Handle {
    pub const NULL: Handle = Handle(None);
    /// The most that one thread can hold at once.
    pub const PER_THREAD: usize = 1 << 24;

    #[inline]
    pub fn to(slot: &'static Slot) -> Handle {
        Handle(Some(slot))
    }

    #[inline]
    pub fn slot(self) -> Option<&'static Slot> {
        self.0
    }

    #[inline]
    pub(crate) fn to_ref(self) -> Ref {
        self.0.map_or(Ref::NULL, Slot::get)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.to_ref().is_null()
    }

    #[inline]
    pub fn get(self, _: &Thread) -> Option<Obj<'_>> {
        // SAFETY: the collector updates the slot, and cannot run while the thread is borrowed.
        unsafe { Obj::from_ref(self.to_ref()) }
    }

    /// # Panics
    /// If the handle is null.
    #[inline]
    #[track_caller]
    pub fn obj(self, t: &Thread) -> Obj<'_> {
        self.get(t).expect("the handle is not null")
    }

    /// Throws `NullPointerException` if the handle is null.
    #[inline]
    pub fn non_null(self, t: &mut Thread) -> Result<Handle> {
        if self.is_null() { Err(t.throw_bare(errors::NULL_POINTER)) } else { Ok(self) }
    }

    /// The class that this instance of `java.lang.Class` stands for. Throws if the handle is null.
    #[inline]
    pub fn as_class(self, t: &mut Thread) -> Result<&'static Class> {
        Ok(self.non_null(t)?.obj(t).as_class())
    }
}

/// The slots of a thread's first segment. Each of the others has as many as all before it.
const FIRST_SEGMENT: usize = 512;
const LATER_SEGMENTS: usize = (Handle::PER_THREAD / FIRST_SEGMENT).ilog2() as usize;

/// A slot never moves, so the stack grows by segments, and only as far as it is used.
pub(crate) struct HandleStack {
    count: Cell<usize>,
    first: [Slot; FIRST_SEGMENT],
    later: [OnceCell<Box<[Slot]>>; LATER_SEGMENTS],
}

impl HandleStack {
    pub fn new() -> HandleStack {
        HandleStack { count: Cell::new(0), first: std::array::from_fn(|_| Slot::default()), later: Default::default() }
    }

    #[inline]
    fn slot(&self, position: usize) -> &Slot {
        self.first.get(position).unwrap_or_else(|| self.later_slot(position))
    }

    #[cold]
    fn later_slot(&self, position: usize) -> &Slot {
        let (number, start) = ((position / FIRST_SEGMENT).ilog2() as usize, 1 << position.ilog2());
        let segment = self.later.get(number).expect("JNI leaves the VM enough handles");
        &segment.get_or_init(|| (0..start).map(|_| Slot::default()).collect())[position - start]
    }

    /// Each with the position of its first slot.
    fn segments(&self) -> impl Iterator<Item = (usize, &[Slot])> {
        let later = self.later.iter().map_while(OnceCell::get).map(|segment| (segment.len(), &segment[..]));
        [(0, &self.first[..])].into_iter().chain(later)
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.segments().flat_map(|segment| segment.1).take(self.count.get())
    }

    pub fn clear(&self) {
        self.count.set(0);
    }
}

impl Thread {
    #[inline]
    pub fn handle<'t>(&'t self, object: impl Into<Option<Obj<'t>>>) -> Handle {
        let Some(object) = object.into() else { return Handle::NULL };
        let slot = self.local_slot(self.handles.count.replace(self.handles.count.get() + 1));
        slot.set(object.to_ref());
        Handle::to(slot)
    }

    /// A handle for the reference in a register or a root that was read just now.
    #[inline]
    pub(crate) fn handle_of_bits(&self, bits: u64) -> Handle {
        // SAFETY: the caller has not passed a safepoint since reading it.
        self.handle(unsafe { Obj::from_ref(Ref(bits as u32)) })
    }

    /// Releases the handles that `work` makes.
    #[inline]
    pub fn scope<T>(&mut self, work: impl FnOnce(&mut Thread) -> T) -> T {
        let mark = self.handles.count.get();
        let result = work(self);
        self.handles.count.set(mark);
        result
    }

    /// The number of live local handles. This and the next three serve JNI's local frames.
    #[inline]
    pub fn handle_count(&self) -> usize {
        self.handles.count.get()
    }

    /// The oldest handle's is at position 0.
    #[inline]
    pub fn local_slot(&self, position: usize) -> &'static Slot {
        self.state().handles.slot(position)
    }

    /// `None` unless it is a live local handle.
    pub fn position_of(&self, handle: Handle) -> Option<usize> {
        let slot = handle.slot()?;
        let position = self.handles.segments().find_map(|(start, slots)| Some(start + slots.element_offset(slot)?));
        position.filter(|&position| position < self.handle_count())
    }

    #[inline]
    pub fn truncate_handles(&mut self, count: usize) {
        self.handles.count.set(count.min(self.handles.count.get()));
    }
}
