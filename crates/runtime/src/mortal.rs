//! Memory for metadata that is `&'static` in Rust but that the VM frees: a dead loader's, and that of retired code.
//!
//! A release build takes it from the allocator. A debug build gives each piece pages of its own, and never uses their
//! addresses again, so a use after the free is a segmentation fault at the faulty line. A pointer type with a check in it
//! was the other way, and could not cover the names and the bytecode that borrow from a class's file.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use grimsey_os::Region;

/// Uninitialised memory, aligned for any metadata.
pub(crate) struct Block {
    start: NonNull<u8>,
    size: usize,
}

pub(crate) const ALIGNMENT: usize = 16;

// SAFETY: it is only memory.
unsafe impl Send for Block {}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, ALIGNMENT).expect("metadata is smaller than the address space")
}

impl Block {
    /// `size` is not zero.
    pub fn new(size: usize) -> Block {
        assert!(size > 0);
        let start = if cfg!(debug_assertions) {
            Region::anywhere(size).map_or(0, Region::leak) as *mut u8
        } else {
            // SAFETY: the size is not zero.
            unsafe { alloc::alloc(layout(size)) }
        };
        Block { start: NonNull::new(start).unwrap_or_else(|| alloc::handle_alloc_error(layout(size))), size }
    }

    pub fn addresses(&self) -> std::ops::Range<usize> {
        self.start.as_ptr() as usize..self.start.as_ptr() as usize + self.size
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            // SAFETY: these are the pages of a region that `new` has leaked.
            unsafe { grimsey_os::quarantine(self.addresses()) }
        } else {
            // SAFETY: `new` has allocated it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout(self.size)) }
        }
    }
}

/// Keeps `value` in one place until [`take`].
pub(crate) fn keep<T>(value: T) -> &'static T {
    const { assert!(align_of::<T>() <= ALIGNMENT) };
    let place = std::mem::ManuallyDrop::new(Block::new(size_of::<T>())).start.cast::<T>();
    // SAFETY: the block is new, large enough and aligned, and only `take` frees it.
    unsafe {
        place.write(value);
        place.as_ref()
    }
}

/// # Safety
/// `kept` came from [`keep`], and nothing uses it any more.
pub(crate) unsafe fn take<T>(kept: &'static T) -> T {
    let block = Block { start: NonNull::from(kept).cast(), size: size_of::<T>() };
    // SAFETY: the caller's promise. The block is freed without dropping its content.
    unsafe { block.start.cast::<T>().read() }
}
