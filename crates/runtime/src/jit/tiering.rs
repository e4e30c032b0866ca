//! When a method becomes warm, and records its receivers, and when it becomes hot, and is compiled.
//!
//! The baseline compiler costs about as much for an instruction as interpreting it twenty times, so it runs early, on
//! the thread that needs the code.

use std::sync::atomic::Ordering::*;

use grimsey_bytecode::Target;

use super::{Compilation, Profile};
use crate::{Method, Options, Thread, Tier, vm};

/// What an event adds to a method's hotness.
#[derive(Clone, Copy)]
pub(crate) enum Heat {
    Call = 4,
    Loop = 1,
}

pub(super) struct Thresholds {
    warm: u32,
    hot: u32,
    is_eager: bool,
}

impl Thresholds {
    pub fn new(options: &Options) -> Thresholds {
        let (warm, hot) = if options.eager { (1, 2 * Heat::Call as u32) } else { (200, 240) };
        Thresholds {
            warm,
            hot: if options.tier == Tier::Interpreter { u32::MAX } else { hot },
            is_eager: options.eager,
        }
    }

    /// How many needless steps new code may take before it is compiled again.
    pub fn step_budget(&self, instructions: usize, earlier_compilations: u32) -> u32 {
        let first = if self.is_eager { 2 } else { 16 + instructions as u32 };
        first.saturating_mul(1 << earlier_compilations.min(10))
    }
}

/// Polls, and counts an event before the instruction `index` of the innermost frame, which is interpreted.
/// Returns the address in compiled code at which that frame can continue, if there is one.
#[inline]
pub(crate) fn heat(t: &mut Thread, method: &'static Method, index: Target, event: Heat) -> Option<usize> {
    t.poll();
    let hotness = method.hotness.load(Relaxed).saturating_add(event as u32).min(u32::MAX - 1);
    method.hotness.store(hotness, Relaxed);
    if hotness < vm().jit.thresholds.warm { None } else { promote(t, method, index, hotness) }
}

fn promote(t: &mut Thread, method: &'static Method, index: Target, hotness: u32) -> Option<usize> {
    let profile = Profile::of(method, method.program()?);
    if hotness < vm().jit.thresholds.hot {
        return None;
    }
    if profile.code().is_none() && !profile.is_claimed.swap(true, Acquire) {
        if profile.code().is_none() {
            let mut compilation = Compilation::begin(t, method)?;
            t.stopped(|| compilation.compile());
            compilation.install(t)?;
        }
        profile.is_claimed.store(false, Release);
    }
    profile.code()?.entry(index)
}
