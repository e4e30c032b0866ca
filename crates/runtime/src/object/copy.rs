//! Copying memory that other threads may be reading or writing.
//!
//! `memmove` may move single bytes, as `rep movsb` does, and a reference that is half copied points anywhere. So
//! elements of more than a byte go only in blocks whose edges lie between two of them.

use std::mem::MaybeUninit;

const BLOCK: usize = 64;

/// Copies elements of `1 << shift` bytes, and splits none. The ranges may overlap.
///
/// # Safety
/// Both ranges are mapped.
#[inline(always)]
pub unsafe fn elements(from: *const u8, to: *mut u8, size: usize, shift: u8) {
    // SAFETY: each arm stays inside the two ranges.
    unsafe {
        if size <= 16 {
            match size {
                8.. => ends::<8>(from, to, size),
                4.. => ends::<4>(from, to, size),
                2.. => ends::<2>(from, to, size),
                1 => to.write(from.read()),
                0 => {}
            }
        } else if size <= 32 {
            ends::<16>(from, to, size);
        } else if size <= BLOCK {
            ends::<32>(from, to, size);
        } else if shift == 0 {
            std::ptr::copy(from, to, size);
        } else {
            long(from, to, size);
        }
    }
}

/// The same, for elements as large as the addresses and the size allow.
///
/// # Safety
/// Both ranges are mapped.
#[inline(always)]
pub unsafe fn memory(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { elements(from, to, size, u8::from((from.addr() | to.addr() | size).is_multiple_of(2))) }
}

/// Moves the first and the last `N` bytes of at least that many.
#[inline(always)]
unsafe fn ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: `size` is at least `N`.
    unsafe {
        let [first, last] = [0, size - N].map(|at| from.add(at).cast::<MaybeUninit<[u8; N]>>().read());
        to.cast::<MaybeUninit<[u8; N]>>().write(first);
        to.add(size - N).cast::<MaybeUninit<[u8; N]>>().write(last);
    }
}

#[inline(never)]
unsafe fn long(from: *const u8, to: *mut u8, size: usize) {
    #[target_feature(enable = "avx2")]
    unsafe fn wide(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { blocks(from, to, size) }
    }
    // SAFETY: the caller's promise, and the processor has been asked.
    unsafe { if is_x86_feature_detected!("avx2") { wide(from, to, size) } else { blocks(from, to, size) } }
}

/// Takes more than one block. The first and the last are read first and written last, so the rest can be aligned.
#[inline(always)]
unsafe fn blocks(from: *const u8, to: *mut u8, size: usize) {
    type Block = MaybeUninit<[u8; BLOCK]>;
    // SAFETY: for both, each offset below leaves room for a block.
    let read = |at: usize| unsafe { from.add(at).cast::<Block>().read() };
    // SAFETY: as above. The empty assembly keeps the compiler from making a `memmove` of a loop.
    let write = |at: usize, block: Block| unsafe {
        to.add(at).cast::<Block>().write(block);
        std::arch::asm!("", options(nostack, preserves_flags));
    };
    let (first, last) = (read(0), read(size - BLOCK));
    if to.addr().wrapping_sub(from.addr()) >= size {
        let mut at = BLOCK - to.addr() % BLOCK;
        while at < size - BLOCK {
            write(at, read(at));
            at += BLOCK;
        }
    } else {
        let mut at = size - (to.addr() + size) % BLOCK;
        while at > BLOCK {
            at -= BLOCK;
            write(at, read(at));
        }
    }
    write(0, first);
    write(size - BLOCK, last);
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_copies_as_memmove_does() {
        let original: Vec<u32> = (0..200).collect();
        for count in 0..100 {
            for (from, to) in (0..40).flat_map(|from| [0, 1, 7, 16, 17, 39, 100].map(|to| (from, to))) {
                let (mut ours, mut expected) = (original.clone(), original.clone());
                expected.copy_within(from..from + count, to);
                let start = ours.as_mut_ptr();
                // SAFETY: both ranges end within the 200 elements.
                unsafe { super::elements(start.add(from).cast(), start.add(to).cast(), 4 * count, 2) };
                assert_eq!(ours, expected, "{count} from {from} to {to}");
            }
        }
    }
}
