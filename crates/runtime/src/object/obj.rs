//! Direct references.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicU32;

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::{Ref, Slot, barrier};

use super::layout::{self, Shape};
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
/// The offsets that its methods take come from linking or from [`layout`], and belong to the object's class.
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

    #[inline]
    pub fn to_ref(self) -> Ref {
        Ref(self.0.get())
    }

    #[inline]
    pub fn address(self) -> usize {
        self.to_ref().address()
    }

    #[inline]
    pub fn get<T: Primitive>(self, offset: usize) -> T {
        // SAFETY: the offset is inside the object. Volatile, because other Java threads may write meanwhile.
        unsafe { ((self.address() + offset) as *const T).read_volatile() }
    }

    #[inline]
    pub fn set<T: Primitive>(self, offset: usize, value: T) {
        // SAFETY: as in `get`.
        unsafe { ((self.address() + offset) as *mut T).write_volatile(value) }
    }

    #[inline]
    pub fn slot(self, offset: usize) -> &'t Slot {
        // SAFETY: the offset is inside the object, which stays where it is during `'t`.
        unsafe { Slot::at(self.address() + offset) }
    }

    #[inline]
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
            Kind::Reference => barrier::store(self.slot(offset), Ref(bits as u32)),
        }
    }

    #[inline]
    pub fn class_object(self) -> Obj<'t> {
        // SAFETY: every object has a class.
        unsafe { self.get_ref(layout::CLASS).unwrap_unchecked() }
    }

    #[inline]
    pub fn class(self) -> &'static Class {
        self.class_object().as_class()
    }

    /// The class that this instance of `java.lang.Class` stands for.
    #[inline]
    pub fn as_class(self) -> &'static Class {
        // SAFETY: a class object gets its metadata before anything can see it.
        unsafe { &*(self.get::<u64>(layout::class::METADATA) as *const Class) }
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape {
        // SAFETY: the byte was written from a `Shape` when the class was defined.
        unsafe { std::mem::transmute::<u8, Shape>(self.class_object().get(layout::class::SHAPE)) }
    }

    #[inline]
    pub fn size(self) -> usize {
        match self.class_object().get::<u32>(layout::class::INSTANCE_SIZE) {
            0 if self.shape() == Shape::Class => self.get::<u32>(layout::class::OWN_SIZE) as usize,
            0 => (layout::ARRAY_DATA + (self.length() << self.element_shift())).next_multiple_of(8),
            size => size as usize,
        }
    }

    #[inline]
    pub(crate) fn lock_word(self) -> &'t AtomicU32 {
        &self.slot(layout::LOCK).0
    }
}
