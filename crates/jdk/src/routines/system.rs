//! Clocks, raw memory and `Math`, with the same results as the Rust methods that the interpreter calls.

use grimsey_runtime::compiler::Routine;
use grimsey_runtime::compiler::Writes::{Anything, Nothing};
use grimsey_runtime::{STRETCH, Thread, copy};

use super::arrays::address;
use super::binding::{Object, This, routine};
use crate::bind::clock::{monotonic_nanos, wall_millis};
use crate::lang::natives::math;
use crate::lang::natives::math::pow;

const MATH: &str = "java/lang/Math";
const UNSAFE: &str = "jdk/internal/misc/Unsafe";

pub fn routines() -> Vec<Routine> {
    vec![
        routine("java/lang/System", "nanoTime", "()J", Anything, || monotonic_nanos()),
        routine("java/lang/System", "currentTimeMillis", "()J", Anything, || wall_millis()),
        routine(UNSAFE, "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V", Anything, copy_memory),
        routine(UNSAFE, "setMemory0", "(Ljava/lang/Object;JJB)V", Anything, set_memory),
        routine(MATH, "sin", "(D)D", Nothing, math::sin),
        routine(MATH, "cos", "(D)D", Nothing, math::cos),
        routine(MATH, "tan", "(D)D", Nothing, math::tan),
        routine(MATH, "log", "(D)D", Nothing, f64::ln),
        routine(MATH, "log10", "(D)D", Nothing, f64::log10),
        routine(MATH, "exp", "(D)D", Nothing, f64::exp),
        routine(MATH, "pow", "(DD)D", Nothing, pow),
        routine(MATH, "fma", "(DDD)D", Nothing, f64::mul_add),
        routine(MATH, "fma", "(FFF)F", Nothing, f32::mul_add),
    ]
}

fn copy_memory(
    t: Thread,
    _: This,
    source: Option<Object>,
    from: u64,
    target: Option<Object>,
    to: u64,
    size: u64,
) -> Option<()> {
    let size = Some(size as usize).filter(|&size| size <= STRETCH)?;
    let (from, to) = (address(source, from, size)?, address(target, to, size)?);
    // SAFETY: ranges in objects are checked, and the caller vouches for others.
    t.try_access(move || unsafe { copy::memory(from, to, size) })
}

fn set_memory(t: Thread, _: This, base: Option<Object>, offset: u64, size: u64, value: i32) -> Option<()> {
    let size = Some(size as usize).filter(|&size| size <= STRETCH)?;
    let start = address(base, offset, size)?;
    // SAFETY: as above.
    t.try_access(move || unsafe { start.write_bytes(value as u8, size) })
}
