//! References that survive collections.
//!
//! A [`Handle`] is for the thread that made it, and until its scope ends. It is not `Send`, and [`Thread::scope`] returns
//! only what is, so a handle can neither be returned from its scope nor put where other threads find it. What has to last
//! is a [`Global`]. A closure could still assign a handle to a variable outside its scope; debug builds catch its next use.
//!
//! A lifetime on each handle would catch that too, but every function that makes one would have to name its scope.

use std::cell::{Cell, OnceCell};

use grimsey_heap::{Ref, Slot};

use crate::{Class, Obj, Result, Thread, errors};

/// Null, or a slot that the collector keeps up to date. It is also JNI's `jobject`.
///
/// A local handle lasts until the [`Thread::scope`] or native method in which it was made ends.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Handle(*const Slot);

/// In a debug build, the bits of a local handle from here up are its slot's stamp. No address has them.
const STAMP_SHIFT: u32 = 48;

impl Handle {
    pub const NULL: Handle = Handle(std::ptr::null());
    /// The most that one thread can hold at once.
    pub const PER_THREAD: usize = 1 << 24;

    /// The collector must know the slot.
    #[inline]
    pub(crate) fn to(slot: &'static Slot) -> Handle {
        Handle(slot)
    }

    /// The address of its slot, or zero. This is what C code gets.
    #[inline]
    pub fn address(self) -> usize {
        self.slot().map_or(0, Slot::address)
    }

    #[inline]
    #[track_caller]
    fn slot(self) -> Option<&'static Slot> {
        let stamp = (self.0.addr() >> STAMP_SHIFT) as u16;
        if cfg!(debug_assertions) && stamp != 0 {
            // SAFETY: only a local handle has a stamp, and a thread's slots are never freed.
            let local = unsafe { &*self.0.map_addr(|address| address % (1 << STAMP_SHIFT)).cast::<LocalSlot>() };
            assert!(local.has_stamp(stamp), "a handle is used after its scope");
            return Some(&local.slot);
        }
        // SAFETY: it is null, or `to` has made it.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn to_ref(self) -> Ref {
        let object = self.slot().map_or(Ref::NULL, Slot::get);
        debug_assert!(object != crate::gc::REMOVED, "a global handle is used after its removal");
        object
    }

    #[inline]
    #[track_caller]
    pub fn is_null(self) -> bool {
        self.to_ref().is_null()
    }

    #[inline]
    #[track_caller]
    pub fn get(self, t: &Thread) -> Option<Obj<'_>> {
        debug_assert!(t.is_running(), "a stopped thread touches the heap");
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

/// Null, or a slot that no scope owns and that any thread may use: one of [`Globals`](crate::gc::Globals), or one that a
/// class [holds](Class::hold).
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Global(pub(crate) Option<&'static Slot>);

impl Global {
    pub const NULL: Global = Global(None);

    #[inline]
    pub fn handle(self) -> Handle {
        self.0.map_or(Handle::NULL, Handle::to)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.to_ref().is_null()
    }

    #[inline]
    pub(crate) fn to_ref(self) -> Ref {
        self.handle().to_ref()
    }
}

#[derive(Default)]
#[repr(C)]
struct LocalSlot {
    slot: Slot,
    /// Differs from one use of the slot to the next, and is zero between them.
    #[cfg(debug_assertions)]
    stamp: Cell<u16>,
}

impl LocalSlot {
    #[cfg(debug_assertions)]
    fn has_stamp(&self, stamp: u16) -> bool {
        self.stamp.get() == stamp
    }

    #[cfg(not(debug_assertions))]
    fn has_stamp(&self, _: u16) -> bool {
        true
    }
}

/// The slots of a thread's first segment. Each of the others has as many as all before it.
const FIRST_SEGMENT: usize = 512;
const LATER_SEGMENTS: usize = (Handle::PER_THREAD / FIRST_SEGMENT).ilog2() as usize;

/// A slot never moves, so the stack grows by segments, and only as far as it is used.
pub(crate) struct HandleStack {
    count: Cell<usize>,
    first: [LocalSlot; FIRST_SEGMENT],
    later: [OnceCell<Box<[LocalSlot]>>; LATER_SEGMENTS],
    #[cfg(debug_assertions)]
    last_stamp: Cell<u16>,
}

impl HandleStack {
    pub fn new() -> HandleStack {
        HandleStack {
            count: Cell::new(0),
            first: std::array::from_fn(|_| LocalSlot::default()),
            later: Default::default(),
            #[cfg(debug_assertions)]
            last_stamp: Cell::new(0),
        }
    }

    #[inline]
    fn slot(&self, position: usize) -> &LocalSlot {
        self.first.get(position).unwrap_or_else(|| self.later_slot(position))
    }

    #[cold]
    fn later_slot(&self, position: usize) -> &LocalSlot {
        let (number, start) = ((position / FIRST_SEGMENT).ilog2() as usize, 1 << position.ilog2());
        let segment = self.later.get(number).expect("JNI leaves the VM enough handles");
        &segment.get_or_init(|| (0..start).map(|_| LocalSlot::default()).collect())[position - start]
    }

    #[inline]
    fn push(&'static self, object: Ref) -> Handle {
        let local = self.slot(self.count.replace(self.count.get() + 1));
        local.slot.set(object);
        let address = std::ptr::from_ref(local);
        #[cfg(debug_assertions)]
        let address = {
            self.last_stamp.update(|last| last % u16::MAX + 1);
            local.stamp.set(self.last_stamp.get());
            address.map_addr(|address| address | usize::from(local.stamp.get()) << STAMP_SHIFT)
        };
        Handle(address.cast())
    }

    /// Leaves at most `count` handles.
    #[inline]
    pub fn truncate(&self, count: usize) {
        #[cfg(debug_assertions)]
        for position in count..self.count.get() {
            self.slot(position).stamp.set(0);
        }
        self.count.set(count.min(self.count.get()));
    }

    /// Each with the position of its first slot.
    fn segments(&self) -> impl Iterator<Item = (usize, &[LocalSlot])> {
        let later = self.later.iter().map_while(OnceCell::get).map(|segment| (segment.len(), &segment[..]));
        [(0, &self.first[..])].into_iter().chain(later)
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.segments().flat_map(|segment| segment.1).take(self.count.get()).map(|local| &local.slot)
    }

    fn position_of(&self, address: usize) -> Option<usize> {
        let position = self.segments().find_map(|(start, slots)| {
            let offset = address.checked_sub(slots.as_ptr().addr()).filter(|&offset| offset < size_of_val(slots))?;
            Some(start + offset / size_of::<LocalSlot>())
        });
        position.filter(|&position| position < self.count.get())
    }
}

impl Thread {
    #[inline]
    pub fn handle<'t>(&'t self, object: impl Into<Option<Obj<'t>>>) -> Handle {
        object.into().map_or(Handle::NULL, |object| self.state().handles.push(object.to_ref()))
    }

    /// A handle for the reference in a register or a root that was read just now.
    #[inline]
    pub(crate) fn handle_of_bits(&self, bits: u64) -> Handle {
        Obj::check_bits(bits);
        // SAFETY: the caller has not passed a safepoint since reading it.
        self.handle(unsafe { Obj::from_ref(Ref(bits as u32)) })
    }

    /// Releases the handles that `work` makes. What was read through them can be returned:
    ///
    /// ```
    /// # use grimsey_runtime::{Result, Thread};
    /// fn length(t: &mut Thread) -> Result<usize> {
    ///     t.scope(|t| Ok(t.new_string("text")?.obj(t).string_length()))
    /// }
    /// ```
    ///
    /// A handle cannot, on its own or inside another value:
    ///
    /// ```compile_fail,E0277
    /// # use grimsey_runtime::{Handle, Result, Thread};
    /// fn text(t: &mut Thread) -> Result<Handle> {
    ///     t.scope(|t| t.new_string("text"))
    /// }
    /// ```
    #[inline]
    pub fn scope<T: Send>(&mut self, work: impl FnOnce(&mut Thread) -> T) -> T {
        let mark = self.handles.count.get();
        let result = work(self);
        self.handles.truncate(mark);
        result
    }

    /// The number of live local handles. This and the next three serve JNI's local frames.
    #[inline]
    pub fn handle_count(&self) -> usize {
        self.handles.count.get()
    }

    /// Points the live local handle at this position, of which the oldest has 0, at another object.
    #[inline]
    pub fn reuse_handle(&self, position: usize, object: Option<Obj>) -> Handle {
        assert!(position < self.handle_count());
        let slot = &self.state().handles.slot(position).slot;
        slot.set(object.map_or(Ref::NULL, Obj::to_ref));
        Handle::to(slot)
    }

    /// `None` unless it is a live local handle.
    pub fn position_of(&self, handle: Handle) -> Option<usize> {
        self.handles.position_of(handle.address())
    }

    #[inline]
    pub fn truncate_handles(&self, count: usize) {
        self.handles.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack() -> &'static HandleStack {
        Box::leak(Box::new(HandleStack::new()))
    }

    #[test]
    fn slots_stay_where_they_are_as_the_stack_grows() {
        let stack = stack();
        let handles: Vec<Handle> = (10..5009).map(|bits| stack.push(Ref(bits))).collect();
        for (position, handle) in handles.iter().enumerate() {
            assert_eq!(
                (handle.to_ref(), stack.position_of(handle.address())),
                (Ref(position as u32 + 10), Some(position))
            );
        }
        let last = handles[4998].address();
        stack.truncate(600);
        assert_eq!((stack.slots().count(), stack.position_of(last)), (600, None));
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "a handle is used after its scope"]
    fn a_handle_does_not_read_a_slot_that_has_been_used_again() {
        let stack = stack();
        let stale = stack.push(Ref(10));
        stack.truncate(0);
        stack.push(Ref(20));
        stale.to_ref();
    }
}
