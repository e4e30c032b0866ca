//! [`Obj`]: a direct reference to an object, valid until the thread next lets a collection happen.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicU32;

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::{Ref, Slot, barrier};

use super::layout::{self, Shape, class as at};
use crate::continuation::Chunk;
use crate::{Class, Thread};

/// A number that a field or an array element can hold.
///
/// # Safety
/// Every bit pattern is a value.
pub unsafe trait Primitive: Copy + 'static {}

macro_rules! primitives {
    ($($name:ty)*) => {$(
        // SAFETY: a plain number.
        unsafe impl Primitive for $name {}
    )*};
}
primitives!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

/// An object, never null. It borrows the thread, so that no collection can happen while it exists.
///
/// The offsets that its methods take come from linking or from [`layout`], and belong to the object's class. Debug builds
/// check that each is inside the object, and that references and numbers are not taken for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Obj<'t>(NonZeroU32, PhantomData<&'t Thread>);

impl<'t> Obj<'t> {
    /// # Safety
    /// `reference` is null or an object, and no collection moves it during `'t`.
    #[inline]
    pub unsafe fn from_ref(reference: Ref) -> Option<Obj<'t>> {
        NonZeroU32::new(reference.0).map(|bits| Obj(bits, PhantomData))
    }

    /// Gives memory its header. That needs no barrier: it is young, or the heap has marked its card.
    ///
    /// # Safety
    /// The memory is zeroed, the caller's alone, and as large as an instance of `class`. No collection comes during `'t`.
    #[inline(always)]
    pub(crate) unsafe fn born_at(address: usize, class: Ref) -> Obj<'t> {
        // SAFETY: the caller's promise.
        unsafe {
            Slot::at(address + layout::CLASS).set(class);
            Obj::from_ref(Ref::at(address)).unwrap_unchecked()
        }
    }

    #[inline]
    pub fn to_ref(self) -> Ref {
        Ref(self.0.get())
    }

    #[inline]
    pub fn address(self) -> usize {
        self.to_ref().address()
    }

    #[inline]
    #[track_caller]
    pub fn get<T: Primitive>(self, offset: usize) -> T {
        self.check_bounds(offset, size_of::<T>());
        // SAFETY: the offset is one of the object's class.
        unsafe { self.get_unchecked(offset) }
    }

    #[inline]
    #[track_caller]
    pub fn set<T: Primitive>(self, offset: usize, value: T) {
        self.check_bounds(offset, size_of::<T>());
        debug_assert!(
            !self.has_reference_at(offset & !3) && !self.has_reference_at((offset + size_of::<T>() - 1) & !3),
            "{} has a reference at offset {offset}",
            self.class().java_name()
        );
        debug_assert!(self.is_programs_own(offset), "offset {offset} of {} is the VM's", self.class().java_name());
        // SAFETY: the offset is one of the object's class.
        unsafe { self.set_unchecked(offset, value) }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn slot(self, offset: usize) -> &'t Slot {
        self.check_bounds(offset, size_of::<Slot>());
        debug_assert!(
            self.has_reference_at(offset),
            "{} has no reference at offset {offset}",
            self.class().java_name()
        );
        // SAFETY: the offset is one of the object's class.
        unsafe { self.slot_unchecked(offset) }
    }

    /// These three are for the collector and for an object that is being made, whose class cannot be asked.
    ///
    /// # Safety
    /// The object has a `T` at this offset.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked<T: Primitive>(self, offset: usize) -> T {
        // SAFETY: the caller's promise. Volatile, because other Java threads may write meanwhile.
        unsafe { ((self.address() + offset) as *const T).read_volatile() }
    }

    /// # Safety
    /// The object has a `T` at this offset.
    #[inline(always)]
    pub(crate) unsafe fn set_unchecked<T: Primitive>(self, offset: usize, value: T) {
        // SAFETY: as in `get_unchecked`.
        unsafe { ((self.address() + offset) as *mut T).write_volatile(value) }
    }

    /// # Safety
    /// The object has a reference at this offset.
    #[inline(always)]
    pub(crate) unsafe fn slot_unchecked(self, offset: usize) -> &'t Slot {
        // SAFETY: the caller's promise, and the object stays where it is during `'t`.
        unsafe { Slot::at(self.address() + offset) }
    }

    #[inline(always)]
    #[track_caller]
    fn check_bounds(self, offset: usize, size: usize) {
        debug_assert!(
            offset < self.size() && size <= self.size() - offset,
            "offset {offset} is outside an instance of {}",
            self.class().java_name()
        );
    }

    /// Whether a field or an element is there, and not what the VM keeps in the object.
    fn is_programs_own(self, offset: usize) -> bool {
        match self.shape() {
            Shape::PrimitiveArray | Shape::ReferenceArray => offset >= layout::ARRAY_DATA,
            Shape::Class if offset >= at::METADATA => offset >= at::VTABLE + 4 * self.as_class().vtable().len(),
            _ => offset >= layout::HEADER_SIZE,
        }
    }

    /// In a debug build, checks that bits which are about to be taken for a reference are null or an object.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn check_bits(bits: u64) {
        let reference = Ref(bits as u32);
        debug_assert!(reference.is_null() || crate::vm().is_object(reference), "{bits:#x} is no object");
    }

    #[inline]
    fn has_reference_at(self, offset: usize) -> bool {
        let is_field = || self.class().reference_offsets.contains(&(offset as u32));
        offset.is_multiple_of(4)
            && (offset == layout::CLASS
                || match self.shape() {
                    Shape::Plain => offset < 256 && self.of_class::<u64>(at::REFERENCE_MAP) >> (offset / 4) & 1 != 0,
                    Shape::Wide | Shape::Loader | Shape::Chunk => is_field(),
                    Shape::PrimitiveArray => false,
                    Shape::ReferenceArray => offset >= layout::ARRAY_DATA,
                    Shape::Class => {
                        (at::ELEMENT_CLASS..at::VTABLE).contains(&offset)
                            || self.as_class().static_references().contains(&offset)
                            || is_field()
                    }
                    Shape::SoftReference | Shape::WeakReference | Shape::FinalReference | Shape::PhantomReference => {
                        offset == crate::known::REFERENT.offset() || is_field()
                    }
                })
    }

    /// One of the [numbers](layout::class) that every class object has, from that of this object's class.
    #[inline(always)]
    pub(crate) fn of_class<T: Primitive>(self, offset: usize) -> T {
        self.class_object().class_datum(offset)
    }

    /// The same from this class object itself.
    #[inline(always)]
    pub(crate) fn class_datum<T: Primitive>(self, offset: usize) -> T {
        debug_assert!(offset + size_of::<T>() <= at::VTABLE);
        // SAFETY: as the assertion says.
        unsafe { self.get_unchecked(offset) }
    }

    #[inline]
    #[track_caller]
    pub fn get_ref(self, offset: usize) -> Option<Obj<'t>> {
        // SAFETY: what an object refers to is an object.
        unsafe { Obj::from_ref(self.slot(offset).get()) }
    }

    #[inline]
    pub fn set_ref(self, offset: usize, value: Option<Obj>) {
        self.set_bits(Kind::Reference, offset, value.map_or(0, |value| value.0.get().into()));
    }

    /// Reads a value as a register holds it.
    #[inline]
    pub fn get_bits(self, kind: Kind, offset: usize) -> u64 {
        match kind {
            Kind::Boolean => self.get::<u8>(offset).into(),
            Kind::Byte => self.get::<i8>(offset) as u64,
            Kind::Char => self.get::<u16>(offset).into(),
            Kind::Short => self.get::<i16>(offset) as u64,
            Kind::Int | Kind::Float | Kind::Reference => self.get::<u32>(offset).into(),
            Kind::Long | Kind::Double => self.get(offset),
        }
    }

    #[inline]
    pub fn set_bits(self, kind: Kind, offset: usize, bits: u64) {
        match kind {
            Kind::Boolean | Kind::Byte => self.set(offset, bits as u8),
            Kind::Char | Kind::Short => self.set(offset, bits as u16),
            Kind::Int | Kind::Float => self.set(offset, bits as u32),
            Kind::Long | Kind::Double => self.set(offset, bits),
            Kind::Reference => {
                Obj::check_bits(bits);
                barrier::store(self.slot(offset), Ref(bits as u32));
            }
        }
    }

    #[inline]
    pub fn class_object(self) -> Obj<'t> {
        // SAFETY: every object has a class.
        unsafe { Obj::from_ref(self.slot_unchecked(layout::CLASS).get()).unwrap_unchecked() }
    }

    #[inline]
    pub fn class(self) -> &'static Class {
        // SAFETY: a class object gets its metadata before anything can see it.
        unsafe { &*(self.of_class::<u64>(at::METADATA) as *const Class) }
    }

    /// The class that this instance of `java.lang.Class` stands for.
    #[inline]
    #[track_caller]
    pub fn as_class(self) -> &'static Class {
        debug_assert!(self.shape() == Shape::Class, "an instance of {} is no class", self.class().java_name());
        // SAFETY: as in `class`.
        unsafe { &*(self.get_unchecked::<u64>(at::METADATA) as *const Class) }
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape {
        self.class_object().shape_of_instances()
    }

    /// For a class object.
    #[inline]
    pub(crate) fn shape_of_instances(self) -> Shape {
        // SAFETY: the byte was written from a `Shape` when the class was defined.
        unsafe { std::mem::transmute::<u8, Shape>(self.class_datum(at::SHAPE)) }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.size_given(self.class_object())
    }

    /// It does not read the header, which the collector may have overwritten.
    #[inline]
    pub(crate) fn size_given(self, class: Obj) -> usize {
        let shape = || class.shape_of_instances();
        match class.class_datum::<u32>(at::INSTANCE_SIZE) {
            // SAFETY: every class object has its size there.
            0 if shape() == Shape::Class => (unsafe { self.get_unchecked::<u32>(at::OWN_SIZE) }) as usize,
            // SAFETY: its shape says so.
            0 if shape() == Shape::Chunk => unsafe { Chunk::of(self) }.size(),
            0 => {
                let bytes = self.unchecked_length() << class.class_datum::<u8>(at::ELEMENT_SHIFT);
                (layout::ARRAY_DATA + bytes).next_multiple_of(8)
            }
            size => size as usize,
        }
    }

    #[inline]
    pub(crate) fn lock_word(self) -> &'t AtomicU32 {
        // SAFETY: every object has the word, and stays where it is during `'t`.
        unsafe { AtomicU32::from_ptr((self.address() + layout::LOCK) as *mut u32) }
    }
}
