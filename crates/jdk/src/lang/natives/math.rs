//! The bits of numbers, and the methods of `Math` that HotSpot replaces too.
//!
//! In Java those call `StrictMath`, which is slower and rounds worse, so its last bit differs from HotSpot's far more
//! often than that of these does.

use super::sine;
use crate::bind::processor::{has_wide_vectors, with_wide_vectors};

/// From about here on the C library reduces an argument in another way, which loses bits near a multiple of pi/2.
const LARGE_ANGLE: f64 = 1e8;

pub fn sin(x: f64) -> f64 {
    by_table(x, 0).unwrap_or_else(|| if x.abs() < LARGE_ANGLE { x.sin() } else { libm::sin(x) })
}

pub fn cos(x: f64) -> f64 {
    by_table(x, sine::QUARTER_TURN).unwrap_or_else(|| if x.abs() < LARGE_ANGLE { x.cos() } else { libm::cos(x) })
}

#[inline(always)]
fn by_table(x: f64, steps: u64) -> Option<f64> {
    let is_quick = sine::ANGLES.contains(&x.abs()) && has_wide_vectors();
    is_quick.then(|| {
        with_wide_vectors(
            #[inline(always)]
            || sine::shifted(x, steps),
        )
    })
}

pub fn tan(x: f64) -> f64 {
    if x.abs() < LARGE_ANGLE { x.tan() } else { libm::tan(x) }
}

pub fn pow(x: f64, y: f64) -> f64 {
    match y {
        // As optimised code has it.
        2.0 => x * x,
        // C gives 1 for these.
        _ if x.abs() == 1.0 && !y.is_finite() => f64::NAN,
        _ => x.powf(y),
    }
}

pub fn float_bits(value: f32) -> i32 {
    value.to_bits() as i32
}

pub fn float_of_bits(bits: i32) -> f32 {
    f32::from_bits(bits as u32)
}

pub fn double_bits(value: f64) -> i64 {
    value.to_bits() as i64
}

pub fn double_of_bits(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}
