//! Leaf routines: Rust functions that stand for methods of the class library in compiled code.
//!
//! A routine never collects, throws or waits for another Java thread, so it needs no frame and its call needs no site.
//! On anything unusual it *declines*, having changed nothing, and the caller makes the ordinary call. The interpreter
//! always makes the ordinary call, which is the reference.

use std::mem::offset_of;

use crate::known::release;
use crate::layout::{self, Shape};
use crate::{Method, Obj, SpecialMethod, Thread, ThreadState, Value};

/// The room in each thread's table.
pub(crate) const CAPACITY: usize = 160;

/// A System V function of the thread and the five argument registers of a Java call, whose other arguments are in the
/// thread's buffer. The caller has checked that the receiver is not null.
pub type RoutineFn = unsafe extern "C" fn(&'static ThreadState, u64, u64, u64, u64, u64) -> Outcome;

/// What a routine leaves in `rax` and `rdx`.
#[repr(C)]
pub struct Outcome {
    pub bits: u64,
    /// Not zero if the caller must make the ordinary call.
    pub declined: u64,
}

#[derive(Clone, Copy)]
pub struct Routine {
    pub class: &'static str,
    pub name: &'static str,
    pub function: RoutineFn,
    /// Whether this processor has the instructions that the function needs.
    pub is_supported: fn() -> bool,
    pub writes: Writes,
    pub can_decline: bool,
}

impl Routine {
    /// Fills a table before its routines are put in.
    pub const DECLINING: Routine = {
        extern "C" fn function(_: &'static ThreadState, _: u64, _: u64, _: u64, _: u64, _: u64) -> Outcome {
            Outcome { bits: 0, declined: 1 }
        }
        Routine { class: "", name: "", function, is_supported: || false, writes: Writes::Nothing, can_decline: true }
    };
}

/// What a routine may change. Any routine may read anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writes {
    Nothing,
    /// Only elements of primitive arrays.
    PrimitiveArrays,
    /// Also for a routine that allocates or reads a clock, so that no call of one is merged with another or moved.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoutineId(u16);

impl RoutineId {
    /// For the routine at `position` of a release's.
    pub const fn new(position: usize) -> RoutineId {
        assert!(position < CAPACITY, "each thread's table has room for every routine");
        RoutineId(position as u16)
    }
    /// The routine that stands for `method` on this processor. Touches no heap.
    pub fn of(method: &Method) -> Option<RoutineId> {
        SpecialMethod::of(method).routine.filter(|id| (id.routine().is_supported)())
    }

    pub fn routine(self) -> &'static Routine {
        &release().routines[usize::from(self.0)]
    }

    /// Where the function's address is, from `r15`.
    pub fn offset(self) -> i32 {
        offset_of!(ThreadState, routines) as i32 + 8 * i32::from(self.0)
    }
}

/// The table for a new thread.
pub(crate) fn functions() -> [Option<RoutineFn>; CAPACITY] {
    std::array::from_fn(|index| release().routines.get(index).map(|routine| routine.function))
}

impl<'t> Obj<'t> {
    /// For a class object: that of its elements, if it is the class of an array of references.
    #[inline]
    pub fn reference_element_class(self) -> Option<Obj<'t>> {
        let holds_references = self.get::<u8>(layout::class::SHAPE) == Shape::ReferenceArray as u8;
        if holds_references { self.get_ref(layout::class::ELEMENT_CLASS) } else { None }
    }
}

/// What routines need of their thread. None of it can collect.
impl Thread {
    /// Makes the call that compiled code would make. `None` if the routine declines.
    ///
    /// # Safety
    /// The arguments fit the method that the routine stands for, and the receiver is not null.
    pub unsafe fn call_routine(&self, id: RoutineId, arguments: &[Value]) -> Option<u64> {
        for (cell, value) in self.arguments.iter().zip(arguments) {
            cell.set(value.bits());
        }
        let [a, b, c, d, e] = std::array::from_fn(|position| self.arguments[position].get());
        // SAFETY: the caller's promise.
        let outcome = unsafe { (id.routine().function)(self.state(), a, b, c, d, e) };
        (outcome.declined == 0).then_some(outcome.bits)
    }

    /// Whether the calling thread is wanted at a safepoint.
    pub fn is_awaited() -> bool {
        Thread::current_state().is_some_and(|state| state.is_awaited())
    }

    /// An argument that had no register.
    #[inline]
    pub fn buffered_argument(&self, position: usize) -> u64 {
        self.arguments[position].get()
    }

    /// A zeroed array of the array class `class_object`, if the thread's TLAB has room. It is young.
    #[inline]
    pub fn new_array_in_tlab<'t>(&self, class_object: Obj<'t>, length: u32) -> Option<Obj<'t>> {
        let bytes = (length as usize) << class_object.get::<u8>(layout::class::ELEMENT_SHIFT);
        let array = self.take_from_tlab(class_object, (layout::ARRAY_DATA + bytes).next_multiple_of(8))?;
        // SAFETY: it is an array, with room for so many elements.
        unsafe { array.set_unchecked(layout::ARRAY_LENGTH, length) };
        Some(array)
    }

    /// A zeroed, young object of the class and size of `original`, if the thread's TLAB has room and the collector need
    /// not be told of it.
    #[inline]
    pub fn new_like_in_tlab<'t>(&self, original: Obj<'t>) -> Option<Obj<'t>> {
        match original.shape() {
            Shape::PrimitiveArray | Shape::ReferenceArray => {
                self.new_array_in_tlab(original.class_object(), original.length() as u32)
            }
            Shape::Plain | Shape::Wide if !original.class().has_finalizer => {
                self.take_from_tlab(original.class_object(), original.size())
            }
            _ => None,
        }
    }

    #[inline]
    fn take_from_tlab<'t>(&self, class_object: Obj<'t>, size: usize) -> Option<Obj<'t>> {
        let address = self.tlab_top.get();
        if size > self.tlab_end.get() - address {
            return None;
        }
        self.tlab_top.set(address + size);
        // SAFETY: the memory is this thread's alone, and there is no collection while `class_object` exists.
        Some(unsafe { Obj::born_at(address, class_object.to_ref()) })
    }
}
