//! Choosing, at run time, code that was compiled for a newer processor.

#[inline(always)]
pub fn has_wide_vectors() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("fma")
}

/// Runs `work`, which should be inlined, compiled for AVX2 and its contemporaries if this processor has them.
#[inline(always)]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,bmi2,fma")]
    fn wide<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    #[inline(never)]
    fn choose<R>(work: impl FnOnce() -> R) -> R {
        if has_wide_vectors() {
            // SAFETY: just checked.
            unsafe { wide(work) }
        } else {
            work()
        }
    }
    choose(work)
}
