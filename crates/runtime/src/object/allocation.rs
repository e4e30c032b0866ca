//! Allocation: a bump of the thread's TLAB, or else a new TLAB, the old space, or a collection.

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::{Heap, Ref, TLAB_SIZE, barrier};

use super::layout::{self, ARRAY_DATA, HEADER_SIZE};
use crate::{Class, Handle, Obj, Primitive, Result, Thread, errors, gc, known, vm};

/// HotSpot's limit, on which the JDK's growth policies count.
const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

impl Thread {
    /// A zeroed instance of a concrete class, which this does not initialise.
    #[inline]
    pub fn new_object(&mut self, class: &'static Class) -> Result<Handle> {
        debug_assert!(class.instance_size != 0, "{} has no instances of one size", class.java_name());
        self.allocate(class.instance_size as usize, Some(class), None)
    }

    /// All that `Object`'s constructor does. An object that never gets so far is not finalised (JLS 12.6.1).
    pub fn register_finalizer(&mut self, object: Handle) -> Result<()> {
        if object.obj(self).class().has_finalizer && vm().options.finalizes {
            known::REGISTER_FINALIZER.call(self, &[object.into()])?;
            vm().collector.finalizers.let_catch_up(self);
        }
        Ok(())
    }

    /// `class` is the class of the array.
    #[inline]
    pub fn new_array(
        &mut self,
        class: &'static Class,
        length: impl TryInto<usize> + Copy + ToString,
    ) -> Result<Handle> {
        let Ok(length) = length.try_into() else {
            return Err(self.throw(errors::NEGATIVE_ARRAY_SIZE, length.to_string()));
        };
        if length > MAX_ARRAY_LENGTH {
            let message = "Requested array size exceeds VM limit";
            vm().hooks.library.out_of_memory(self, message);
            return Err(self.throw(errors::OUT_OF_MEMORY, message));
        }
        let size = (ARRAY_DATA + length * class.element_kind().size()).next_multiple_of(8);
        self.allocate(size, Some(class), Some(length as u32))
    }

    pub fn new_primitive_array<T: Primitive>(&mut self, kind: Kind, elements: &[T]) -> Result<Handle> {
        let array = self.new_array(vm().classes.primitive_array(kind), elements.len())?;
        array.obj(self).write_elements(0, elements);
        Ok(array)
    }

    /// An array of `element`s, each made from an item in a handle scope of its own.
    pub fn new_array_from<T>(
        &mut self,
        element: &'static Class,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(&mut Thread, T) -> Result<Handle>,
    ) -> Result<Handle> {
        let (items, class) = (items.into_iter(), element.array_class(self)?);
        let array = self.new_array(class, items.len())?;
        for (index, item) in items.enumerate() {
            self.scope(|t| {
                let value = make(t, item)?;
                array.obj(t).set_element(index, value.get(t));
                Ok(())
            })?;
        }
        Ok(array)
    }

    /// Nested arrays, with a length for each of the outer dimensions of `class`.
    pub fn new_multi_array(&mut self, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
        match (lengths, class.component()) {
            _ if let Some(&negative) = lengths.iter().find(|&&length| length < 0) => self.new_array(class, negative),
            ([length, inner @ ..], Some(component)) if !inner.is_empty() => {
                self.new_array_from(component, 0..*length, |t, _| t.new_multi_array(component, inner))
            }
            _ => self.new_array(class, lengths[0]),
        }
    }

    /// A shallow copy of any object but a class object. That of a class loader has no classes yet.
    pub fn clone_object(&mut self, original: Handle) -> Result<Handle> {
        let (class, size) = (original.obj(self).class(), original.obj(self).size());
        if class.component().is_some() {
            let (length, shift) = (original.obj(self).length(), original.obj(self).element_shift());
            let copy = self.new_array(class, length)?;
            self.in_stretches(length, shift, false, |t, part| {
                original.obj(t).copy_elements(part.start, copy.obj(t), part.start, part.len());
                Ok(())
            })?;
            return Ok(copy);
        }
        let copy = self.new_object(class)?;
        let (from, to) = (original.obj(self).address() + HEADER_SIZE, copy.obj(self).address() + HEADER_SIZE);
        // SAFETY: two objects of the same size.
        let copy_fields = || unsafe { super::copy::memory(from as *const u8, to as *mut u8, size - HEADER_SIZE) };
        barrier::write_range(to..to + size - HEADER_SIZE, copy_fields);
        if class.shape == layout::Shape::Loader {
            known::LOADER_METADATA.set(self, copy, 0);
        }
        self.register_finalizer(copy)?;
        Ok(copy)
    }

    /// Without a `class`, the object is its own: only the first class objects are made so.
    #[inline]
    pub(crate) fn allocate(
        &mut self,
        size: usize,
        class: Option<&'static Class>,
        length: Option<u32>,
    ) -> Result<Handle> {
        crate::sync::check_safepoint();
        debug_assert!(self.is_running(), "a stopped thread allocates");
        let mut address = self.tlab_top.get();
        if size <= self.tlab_end.get() - address {
            self.tlab_top.set(address + size);
        } else {
            address = self.allocate_slowly(size)?;
        }
        // SAFETY: the memory is this thread's alone, and has its header before the next safepoint.
        let object = unsafe { Obj::born_at(address, class.map_or(Ref::at(address), |class| class.state.object.get())) };
        if let Some(length) = length {
            // SAFETY: only arrays are given a length.
            unsafe { object.set_unchecked(layout::ARRAY_LENGTH, length) };
        }
        Ok(self.handle(object))
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, size: usize) -> Result<usize> {
        // Under stress there are no TLABs, so that every allocation is counted here.
        let buffered = !gc::count_stressed_allocation(self) && size < TLAB_SIZE / 4;
        let take = |heap: &mut Heap, just_collected: bool| {
            if heap.is_large(size) {
                heap.take_old(size, just_collected)
            } else {
                heap.take_tlab(size, if buffered { TLAB_SIZE } else { size })
            }
        };
        let quickly = if buffered { vm().tlabs.take(size, TLAB_SIZE) } else { None };
        let mut taken = quickly.or_else(|| take(&mut vm().heap.lock(), false));
        if taken.is_none() && !self.is_out_of_memory.get() {
            taken = gc::collect_and_take(self, size, take);
            if taken.is_none() && vm().collector.finalizers.let_catch_up(self) {
                taken = gc::collect_and_take(self, size, take);
            }
        }
        let Some(taken) = taken else { return Err(self.throw_out_of_memory()) };
        // SAFETY: there has been no safepoint since the heap gave it.
        let range = unsafe { taken.zeroed() };
        self.count_taken(if buffered { range.len() } else { size });
        if buffered {
            self.drop_tlab();
            self.tlab_top.set(range.start + size);
            self.tlab_end.set(range.end);
        }
        Ok(range.start)
    }
}
