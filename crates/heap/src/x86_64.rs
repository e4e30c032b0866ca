//! Instructions that the collectors' inner loops want.

use std::arch::asm;
use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

/// Starts to load the cache line of `address`.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) };
}

/// `u64::count_ones` takes a dozen instructions unless the whole program is built for a newer processor.
#[inline(always)]
pub(crate) fn count_ones(mut word: u64) -> u32 {
    if !is_x86_feature_detected!("popcnt") {
        return word.count_ones();
    }
    // SAFETY: the processor has the instruction, which changes only its operand and the flags.
    unsafe { asm!("popcnt {0}, {0}", inout(reg) word, options(pure, nomem, nostack)) };
    word as u32
}
