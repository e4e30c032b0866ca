//! The boundary with C: results, memory for the agent to free, and the way into the VM.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use grimsey_jni::{current_env, running};
use grimsey_runtime::{Result as Thrown, Thread};

use crate::environment::{Environment, Phase};
use crate::error::{Error, Status};

/// Where C wants a result.
#[repr(transparent)]
pub struct Out<'c, T>(Option<&'c mut MaybeUninit<T>>);

impl<T> Out<'_, T> {
    pub fn set(self, value: T) -> Status {
        self.0.ok_or(Error::NULL_POINTER)?.write(value);
        Ok(())
    }

    /// For a result that C need not ask for.
    pub fn offer(self, value: impl FnOnce() -> Result<T, Error>) -> Status {
        if self.0.is_some() { self.set(value()?) } else { Ok(()) }
    }
}

impl<T: Copy> Out<'_, *mut T> {
    pub fn set_all(self, count: Out<i32>, items: &[T]) -> Status {
        self.0.as_ref().ok_or(Error::NULL_POINTER)?;
        count.set(items.len() as i32)?;
        self.set(copy_out(items)?)
    }
}

impl Out<'_, *mut c_char> {
    pub fn set_text(self, text: &[u8]) -> Status {
        self.0.as_ref().ok_or(Error::NULL_POINTER)?;
        self.set(text_out(text)?)
    }

    /// `None` becomes a null pointer.
    pub fn offer_text(self, text: Option<&[u8]>) -> Status {
        self.offer(|| text.map_or(Ok(std::ptr::null_mut()), text_out))
    }
}

/// An array that C has passed. It lasts for the call.
pub fn items<'c, T>(first: *const T, count: i32) -> Result<&'c [T], Error> {
    let count = usize::try_from(count).map_err(|_| Error::ILLEGAL_ARGUMENT)?;
    // SAFETY: C says how many there are.
    if first.is_null() { Err(Error::NULL_POINTER) } else { Ok(unsafe { std::slice::from_raw_parts(first, count) }) }
}

/// Memory that `Deallocate` frees. A size of zero gives null.
pub fn allocate(size: usize) -> Result<*mut u8, Error> {
    // SAFETY: a plain allocation.
    let memory = if size == 0 { std::ptr::null_mut() } else { unsafe { libc::malloc(size) } };
    if memory.is_null() && size > 0 { Err(Error::OUT_OF_MEMORY) } else { Ok(memory.cast()) }
}

pub fn copy_out<T: Copy>(items: &[T]) -> Result<*mut T, Error> {
    let copy = allocate(size_of_val(items))?.cast::<T>();
    for (index, &item) in items.iter().enumerate() {
        // SAFETY: there is room for each.
        unsafe { copy.add(index).write(item) };
    }
    Ok(copy)
}

pub fn text_out(text: &[u8]) -> Result<*mut c_char, Error> {
    Ok(copy_out(&[text, &[0]].concat())?.cast())
}

/// Runs `work` in the start or the live phase, with the right to touch the heap. Its handles are local references.
pub fn in_vm(environment: &Environment, work: impl FnOnce(&mut Thread) -> Status) -> Status {
    environment.check(&[Phase::Start, Phase::Live])?;
    running(current_env().ok_or(Error::UNATTACHED_THREAD)?, work)
}

/// The same, for a function of the live phase alone.
pub fn in_live_vm(environment: &Environment, work: impl FnOnce(&mut Thread) -> Status) -> Status {
    environment.check(&[Phase::Live]).and_then(|()| in_vm(environment, work))
}

/// For a step that can throw, which an agent must not see.
pub fn quietly<T>(t: &mut Thread, step: impl FnOnce(&mut Thread) -> Thrown<T>) -> Result<T, Error> {
    let earlier = t.take_exception();
    let result = step(t).map_err(|_| Error::INTERNAL);
    t.throw_object(earlier);
    result
}
