//! `Unsafe`'s blocks of raw memory. Its Java half has checked sizes, and its callers vouch for the addresses.

use grimsey_runtime::{Handle, Implementation, Thread};

/// An offset into an object, or with a null `base` an address.
pub fn address(t: &Thread, base: Handle, offset: i64) -> *mut u8 {
    base.get(t).map_or(0, |base| base.address()).wrapping_add(offset as usize) as *mut u8
}

pub fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        // SAFETY: `malloc` takes any size.
        "allocateMemory0" => native!(|_, _: Handle, size: i64| unsafe { libc::malloc(size as usize) } as i64),
        "reallocateMemory0" => native!(|_, _: Handle, block: i64, size: i64| {
            // SAFETY: the block is one that `allocateMemory` has returned.
            let moved = unsafe { libc::realloc(block as *mut _, size as usize) };
            moved as i64
        }),
        // SAFETY: as above.
        "freeMemory0" => native!(|_, _: Handle, block: i64| unsafe { libc::free(block as *mut _) }),
        "setMemory0" => native!(|t, _: Handle, base: Handle, offset: i64, size: i64, value: i32| {
            // SAFETY: the caller vouches for the range.
            unsafe { address(t, base, offset).write_bytes(value as u8, size as usize) }
        }),
        "copyMemory0" => native!(|t, _: Handle, source: Handle, from: i64, target: Handle, to: i64, size: i64| {
            // SAFETY: the caller vouches for both ranges.
            unsafe { std::ptr::copy(address(t, source, from), address(t, target, to), size as usize) }
        }),
        "copySwapMemory0" => {
            native!(|t, _: Handle, source: Handle, from: i64, target: Handle, to: i64, size: i64, element: i64| {
                // SAFETY: the caller vouches for both ranges, and the slice is made once the source has been read.
                let copied = unsafe {
                    std::ptr::copy(address(t, source, from), address(t, target, to), size as usize);
                    std::slice::from_raw_parts_mut(address(t, target, to), size as usize)
                };
                copied.chunks_exact_mut(element as usize).for_each(<[u8]>::reverse)
            })
        }
        "getLoadAverage0" => native!(|t, _: Handle, array: Handle, wanted: i32| {
            let mut loads = [0.0; 3];
            // SAFETY: there is room for the three that the call can give at most.
            let count = unsafe { libc::getloadavg(loads.as_mut_ptr(), wanted.min(3)) };
            array.obj(t).write_elements(0, &loads[..count.max(0) as usize]);
            count
        }),
        _ => super::unsupported(),
    })
}
