//! The methods of `Math` that HotSpot replaces too. In Java they call `StrictMath`, which is slower and rounds worse, so
//! its last bit differs from HotSpot's far more often than the C library's does.

use grimsey_runtime::{Implementation, Method};

pub fn replace(name: &str, method: &Method) -> Option<Implementation> {
    Some(match name {
        "sin" => native!(|_, x: f64| sin(x)),
        "cos" => native!(|_, x: f64| cos(x)),
        "tan" => native!(|_, x: f64| tan(x)),
        "log" => native!(|_, x: f64| x.ln()),
        "log10" => native!(|_, x: f64| x.log10()),
        "exp" => native!(|_, x: f64| x.exp()),
        "pow" => native!(|_, x: f64, y: f64| pow(x, y)),
        "fma" if method.descriptor == b"(DDD)D" => native!(|_, a: f64, b: f64, c: f64| a.mul_add(b, c)),
        "fma" => native!(|_, a: f32, b: f32, c: f32| a.mul_add(b, c)),
        _ => return None,
    })
}

/// From about here on the C library reduces an argument in another way, which loses bits near a multiple of pi/2.
const LARGE_ANGLE: f64 = 1e8;

pub fn sin(x: f64) -> f64 {
    if x.abs() < LARGE_ANGLE { x.sin() } else { libm::sin(x) }
}

pub fn cos(x: f64) -> f64 {
    if x.abs() < LARGE_ANGLE { x.cos() } else { libm::cos(x) }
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
