//! Long inputs. A routine cannot stop at a safepoint, and must not hold one up.
//!
//! One that only reads, or that would write the same again, goes on until a safepoint is wanted, and then declines. One
//! that keeps state declines a long input at once, and its method calls it for one part after another.

use std::ops::Range;

use grimsey_runtime::compiler::RoutineId;
use grimsey_runtime::{Implementation, Method, STRETCH, Thread, Value};

use crate::bind::around;

/// The most items, of up to 8 bytes, between two looks at the poll word.
const ITEMS: usize = STRETCH / 8;

/// Passes the parts of `0..count` to `step` with the state so far, while that `goes_on`. `None` declines.
#[inline(always)]
pub fn fold<S: Copy>(
    count: usize,
    start: S,
    goes_on: impl Fn(S) -> bool + Copy,
    step: impl Fn(S, Range<usize>) -> S + Copy,
) -> Option<S> {
    #[cold]
    #[inline(never)]
    fn long<S: Copy>(
        count: usize,
        mut state: S,
        goes_on: impl Fn(S) -> bool,
        step: impl Fn(S, Range<usize>) -> S,
    ) -> Option<S> {
        for start in (0..count).step_by(ITEMS) {
            if start > 0 && Thread::is_awaited() {
                return None;
            }
            state = step(state, start..count.min(start + ITEMS));
            if !goes_on(state) {
                break;
            }
        }
        Some(state)
    }
    if count <= ITEMS { Some(step(start, 0..count)) } else { long(count, start, goes_on, step) }
}

#[inline(always)]
pub fn each(count: usize, work: impl Fn(Range<usize>) + Copy) -> Option<()> {
    fold(count, (), |()| true, move |(), part| work(part))
}

/// `search` gives a position within its part, and the result is one within the whole.
#[inline(always)]
pub fn find(count: usize, search: impl Fn(Range<usize>) -> Option<usize> + Copy) -> Option<Option<usize>> {
    fold(count, None, |found| found.is_none(), move |_, part| search(part.clone()).map(|at| part.start + at))
}

/// Declines an input longer than a `STRETCH`. This is for a routine that keeps state, and so cannot decline halfway.
#[inline(always)]
pub fn short(size: i32) -> Option<i32> {
    (size as usize <= STRETCH).then_some(size)
}

/// The Rust code for the method of a routine that keeps state: it calls the routine for one part after another.
/// Argument `count` is a number of units of `1 << shift` bytes, and each of `offsets` a position in bytes. The method
/// returns that number, if anything.
pub fn in_parts(method: &'static Method, count: usize, shift: u8, offsets: &'static [usize]) -> Option<Implementation> {
    let routine = RoutineId::of(method)?;
    Some(around(move |t, bytecode, arguments| {
        let total = arguments[count].int();
        if total < 0 || (total as usize) << shift <= STRETCH {
            return t.call(bytecode, arguments);
        }
        let mut passed = arguments.to_vec();
        t.in_stretches(total as usize, shift, false, |t, part| {
            passed[count] = (part.len() as i32).into();
            for &at in offsets {
                passed[at] = arguments[at].int().wrapping_add((part.start << shift) as i32).into();
            }
            // SAFETY: they are the method's own arguments, but for numbers.
            match unsafe { t.call_routine(routine, &passed) } {
                Some(_) => Ok(()),
                None => t.call(bytecode, &passed).map(drop),
            }
        })?;
        Ok(Value::from(total))
    }))
}
