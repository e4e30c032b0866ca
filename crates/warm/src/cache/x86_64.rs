//! The processor's part in an entry's key.

macro_rules! detected {
    ($($name:tt)*) => { [$(($name, is_x86_feature_detected!($name))),*] };
}

fn of_portable_code() -> [(&'static str, bool); 6] {
    detected!("cmpxchg16b" "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt")
}

/// Whether this processor is at least an x86-64-v2.
pub fn runs_portable_code() -> bool {
    of_portable_code().iter().all(|feature| feature.1)
}

/// Those that optimised code may rely on.
pub fn features(is_portable: bool) -> String {
    // Code calls a routine only if the processor can run it.
    let of_routines = detected!("aes" "pclmulqdq");
    let of_native_code = detected!("avx" "avx2" "fma" "bmi1" "bmi2" "lzcnt" "avxvnni" "avx512f" "avx512vl" "avx512dq"
        "avx512bitalg" "avx512vbmi" "avx512vnni");
    let native = if is_portable { &[][..] } else { &of_native_code };
    let all = of_portable_code().into_iter().chain(of_routines).chain(native.iter().copied());
    all.filter(|feature| feature.1).map(|feature| feature.0).collect::<Vec<_>>().join(" ")
}
