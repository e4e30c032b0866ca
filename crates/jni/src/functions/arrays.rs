//! Arrays and direct buffers. An array knows the size of its elements, so one function serves all primitive types.

use std::ops::Range;

use grimsey_jdk::release::common::system::{BUFFER_ADDRESS, BUFFER_CAPACITY, DIRECT_BUFFER};
use grimsey_jdk::release::release;
use grimsey_runtime::{Class, Handle, Result, Thread, copy, errors, text, vm};

use crate::env::{IsCopy, enter, lend_copy};

const JNI_COMMIT: i32 = 1;
const JNI_ABORT: i32 = 2;

fn checked_index(t: &mut Thread, array: Handle, index: i32) -> Result<usize> {
    let length = array.non_null(t)?.obj(t).length();
    let checked = usize::try_from(index).ok().filter(|&index| index < length);
    checked.ok_or_else(|| t.throw(errors::ARRAY_INDEX, format!("Index {index} out of bounds for length {length}")))
}

/// The bytes of some elements.
#[inline]
fn checked_region(t: &mut Thread, array: Handle, start: i32, count: i32) -> Result<Range<usize>> {
    let array = array.non_null(t)?.obj(t);
    let (length, shift, end) = (array.length(), array.element_shift(), i64::from(start) + i64::from(count));
    if count < 0 {
        Err(t.throw(errors::ARRAY_INDEX, format!("Length {count} is negative")))
    } else if start < 0 || end > length as i64 {
        Err(t.throw(errors::ARRAY_INDEX, format!("Array region {start}..{end} out of bounds for length {length}")))
    } else {
        Ok((start as usize) << shift..(end as usize) << shift)
    }
}

fn store_mismatch(value: &'static Class, array: &'static Class, index: usize) -> String {
    let target = text::source_type(array.name).replacen("[]", &format!("[{index}]"), 1);
    format!("type mismatch: can not store {} to {target}", value.java_name())
}

/// `LETTER` is the descriptor of an element.
pub extern "C" fn new_primitive<const LETTER: u8>(env: Thread, length: i32) -> Handle {
    enter(env, |t| {
        let class = vm().classes.primitive(LETTER).expect("the table has only primitive types").array_class(t)?;
        t.new_array(class, length)
    })
}

pub extern "C" fn get_critical(env: Thread, array: Handle, is_copy: IsCopy) -> *mut u8 {
    is_copy.set(false);
    enter(env, |t| {
        array.non_null(t)?;
        t.pin_heap();
        Ok(array.obj(t).data())
    })
}

pub extern "C" fn release_critical(env: Thread) {
    env.unpin_heap();
}

jni_functions! {
    fn length(t, array: Handle) -> i32 {
        Ok(array.non_null(t)?.obj(t).length() as i32)
    }

    fn new_of_objects(t, length: i32, element: Handle, initial: Handle) -> Handle {
        let class = element.as_class(t)?.array_class(t)?;
        class.innermost().initialize(t)?;
        let array = t.new_array(class, length)?;
        if let Some(initial) = initial.get(t) {
            for index in 0..length as usize {
                array.obj(t).set_element(index, Some(initial));
            }
        }
        Ok(array)
    }

    fn get_element(t, array: Handle, index: i32) -> Handle {
        let index = checked_index(t, array, index)?;
        Ok(t.handle(array.obj(t).element(index)))
    }

    fn set_element(t, array: Handle, index: i32, value: Handle) {
        let (index, class) = (checked_index(t, array, index)?, array.obj(t).class());
        if let Some(stored) = value.get(t).map(|value| value.class())
            && !class.component().is_some_and(|component| stored.is_subtype_of(component))
        {
            return Err(t.throw(errors::ARRAY_STORE, store_mismatch(stored, class, index)));
        }
        array.obj(t).set_element(index, value.get(t));
        Ok(())
    }

    fn get_elements(t, array: Handle, is_copy: IsCopy) -> *mut u8 {
        is_copy.set(true);
        array.non_null(t)?;
        lend_copy(t, |t| array.obj(t).elements().into())
    }

    fn release_elements(t, array: Handle, copy: *mut u8, mode: i32) {
        let array = array.non_null(t)?.obj(t);
        if mode != JNI_ABORT {
            // SAFETY: the copy was made from this array.
            unsafe { copy::elements(copy, array.data(), array.elements::<u8>().len(), array.element_shift()) };
        }
        if mode != JNI_COMMIT {
            // SAFETY: it came from `lend_copy`.
            unsafe { libc::free(copy.cast()) };
        }
        Ok(())
    }

    fn get_region(t, array: Handle, start: i32, count: i32, buffer: *mut u8) {
        let bytes = checked_region(t, array, start, count)?;
        // SAFETY: the region is inside the array, and the buffer has room for it.
        unsafe { copy::elements(array.obj(t).data().add(bytes.start), buffer, bytes.len(), array.obj(t).element_shift()) };
        Ok(())
    }

    fn set_region(t, array: Handle, start: i32, count: i32, buffer: *const u8) {
        let bytes = checked_region(t, array, start, count)?;
        // SAFETY: as above.
        unsafe { copy::elements(buffer, array.obj(t).data().add(bytes.start), bytes.len(), array.obj(t).element_shift()) };
        Ok(())
    }

    fn new_direct_buffer(t, address: i64, capacity: i64) -> Handle {
        (release().new_direct_buffer)(t, address, capacity)
    }

    fn direct_buffer_address(t, buffer: Handle) -> usize {
        Ok(if DIRECT_BUFFER.is_instance(t, buffer)? { BUFFER_ADDRESS.get(t, buffer) as usize } else { 0 })
    }

    fn direct_buffer_capacity(t, buffer: Handle) -> i64 {
        Ok(if DIRECT_BUFFER.is_instance(t, buffer)? { BUFFER_CAPACITY.get(t, buffer).into() } else { -1 })
    }
}
