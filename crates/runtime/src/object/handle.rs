//! References that survive collections.

use std::cell::Cell;
use std::io;

use grimsey_heap::{Ref, Region, Slot};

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

pub(crate) struct HandleStack {
    region: Region,
    top: Cell<usize>,
}

impl HandleStack {
    pub fn new() -> io::Result<HandleStack> {
        let region = Region::anywhere(Handle::PER_THREAD * size_of::<Slot>())?;
        Ok(HandleStack { top: Cell::new(region.start()), region })
    }

    pub fn slots(&self) -> &'static [Slot] {
        let start = self.region.start();
        // SAFETY: the region holds slots up to `top`, and thread states are never freed.
        unsafe { std::slice::from_raw_parts(start as *const Slot, (self.top.get() - start) / size_of::<Slot>()) }
    }

    pub fn clear(&self) {
        self.top.set(self.region.start());
    }
}

impl Thread {
    #[inline]
    pub fn handle<'t>(&'t self, object: impl Into<Option<Obj<'t>>>) -> Handle {
        let Some(object) = object.into() else { return Handle::NULL };
        let top = self.handles.top.get();
        assert!(top < self.handles.region.end(), "JNI leaves the VM enough handles");
        self.handles.top.set(top + size_of::<Slot>());
        // SAFETY: just checked; thread states are never freed.
        let slot = unsafe { Slot::at(top) };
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
        let mark = self.handles.top.get();
        let result = work(self);
        self.handles.top.set(mark);
        result
    }

    /// The live local handles, oldest first. With `truncate_handles`, this serves JNI's local frames.
    pub fn local_handles(&self) -> &'static [Slot] {
        self.handles.slots()
    }

    pub fn truncate_handles(&mut self, count: usize) {
        let top = self.handles.region.start() + count * size_of::<Slot>();
        self.handles.top.set(top.min(self.handles.top.get()));
    }
}
