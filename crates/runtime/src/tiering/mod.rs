//! When a method becomes warm, and is profiled; hot, and is compiled; and hot enough to be optimised.
//!
//! The baseline compiler costs about as much for an instruction as interpreting it twenty times, so it runs early, on
//! the thread that needs the code. The optimiser costs some hundred times more, and runs in the background.

pub mod advice;
pub mod profile;
pub(crate) mod queue;

use std::sync::atomic::{AtomicBool, Ordering::*};

use grimsey_bytecode::Target;
pub use profile::{Mark, Profile};

use crate::code::{Code, Compilation};
use crate::compiler::Cause;
use crate::events::{self, Span};
use crate::{Method, Options, Thread, Tier, Version, vm};

/// The calls, and the loop turns, after which baseline code asks to be optimised.
const BUDGETS: (u32, u32) = (2500, 30_000);
const EAGER_BUDGETS: (u32, u32) = (8, 48);
/// The JDK's methods are inlined into the program's long before this; on their own they would only make a run slow.
const EAGER_JDK_BUDGETS: (u32, u32) = (1000, 10_000);
/// After this many deoptimisations, each further one doubles a method's budgets.
const FREE_DEOPTIMIZATIONS: u32 = 6;
/// After this many, it stays in baseline code.
const MAX_DEOPTIMIZATIONS: u32 = 24;
/// A method that has been called less often than this is hot only because of its loops.
const FEW_CALLS: u32 = 4;
/// How many loop turns a frame gets to reach the loop that has code, before another loop gets some too.
const ENTRY_PATIENCE: u32 = 2000;

/// The calls, and the loop turns, after which HotSpot compiles a method. Its variables then hold no dead objects.
const HOTSPOT_BUDGETS: (u32, u32) = (200, 60_000);
const EAGER_HOTSPOT_CALLS: u32 = 2;

/// What decides when a method moves up a tier.
pub struct Tiering {
    pub(crate) queue: queue::Queue,
    pub(crate) thresholds: Thresholds,
}

impl Tiering {
    pub(crate) fn new(options: &Options) -> Tiering {
        Tiering { queue: queue::Queue::default(), thresholds: Thresholds::new(options) }
    }

    /// Lets the optimiser start. The JDK's own start is over before any of its work could pay.
    pub fn finish_boot(&self) {
        self.thresholds.has_booted.store(true, Relaxed);
        advice::announce_boot();
    }

    /// The process is about to end, and needs its processors for that.
    pub fn wind_down(&self) {
        // An eager VM's threads wait for their jobs.
        if !self.thresholds.is_eager {
            self.queue.abandon();
        }
    }
}

/// What an event adds to a method's hotness.
#[derive(Clone, Copy)]
pub(crate) enum Heat {
    Call = 4,
    Loop = 1,
}

pub(crate) struct Thresholds {
    pub warm: u32,
    pub hot: u32,
    pub hotspot_calls: u32,
    is_eager: bool,
    pub has_booted: AtomicBool,
}

impl Thresholds {
    pub fn new(options: &Options) -> Thresholds {
        let (warm, hot) = if options.eager { (1, 2 * Heat::Call as u32) } else { (200, 240) };
        Thresholds {
            warm,
            hot: if options.tier == Tier::Interpreter { u32::MAX } else { hot },
            hotspot_calls: if options.eager { EAGER_HOTSPOT_CALLS } else { HOTSPOT_BUDGETS.0 },
            is_eager: options.eager,
            has_booted: AtomicBool::new(false),
        }
    }

    /// How many needless steps new code may take before it is compiled again.
    pub fn step_budget(&self, instructions: usize, earlier_compilations: u32) -> u32 {
        let first = if self.is_eager { 2 } else { 16 + instructions as u32 };
        first.saturating_mul(1 << earlier_compilations.min(10))
    }

    pub fn budgets(&self, method: &Method, deoptimizations: u32) -> (u32, u32) {
        let (calls, turns) = match self.is_eager {
            true if method.holder.loader.is_boot() => EAGER_JDK_BUDGETS,
            true => EAGER_BUDGETS,
            false => BUDGETS,
        };
        let doublings = deoptimizations.saturating_sub(FREE_DEOPTIMIZATIONS).min(14);
        (calls << doublings, turns << doublings)
    }
}

/// Counts an event before the instruction `index` of the innermost frame, which is interpreted.
/// Returns the address in baseline code at which that frame can continue, if there is one.
#[inline]
pub(crate) fn heat(t: &mut Thread, version: &'static Version, index: Target, event: Heat) -> Option<usize> {
    let earlier = match version.hotness.load(Relaxed) {
        0 => advice::first_call(t, version),
        hotness => hotness,
    };
    let hotness = earlier.saturating_add(event as u32).min(u32::MAX - 1);
    version.hotness.store(hotness, Relaxed);
    if hotness < vm().tiering.thresholds.warm { None } else { promote(t, version, index, hotness) }
}

fn promote(t: &mut Thread, version: &'static Version, index: Target, hotness: u32) -> Option<usize> {
    let (method, profile) = (version.method, version.profile());
    if hotness < vm().tiering.thresholds.hot || events::is_compiling_put_off() {
        return None;
    }
    if index == 0 && advice::restore_for_calls(t, method, profile) {
        events::catch_up(t);
        return None;
    }
    if profile.baseline().is_none() && !profile.is_claimed.swap(true, Acquire) {
        if profile.baseline().is_none() {
            let (span, mut compilation) = (Span::start(), Compilation::of(version)?);
            if !events::permits(method, Tier::Baseline, false) {
                return None;
            }
            t.stopped(|| compilation.compile());
            // On failure `is_claimed` stays set, so that a method that does not fit is not tried again.
            compilation.install(t)?;
            span.end("baseline", || method.symbol_name());
            events::catch_up(t);
        }
        profile.is_claimed.store(false, Release);
    }
    profile.baseline()?.entry(index)
}

/// Baseline code has used up its budget of calls, or at the instruction `turn` that of loop turns. Returns the address
/// of optimised code that the loop can continue in, which stays valid until the next safepoint.
pub(crate) fn out_of_budget(t: &mut Thread, code: &Code, turn: Option<Target>) -> Option<usize> {
    let (tiering, method, profile) = (&vm().tiering, code.method(), code.profile());
    let osr_entry = || profile.osr_entries.lock().iter().find(|entry| Some(entry.0) == turn).map(|entry| entry.1);
    let has_osr_code = turn.is_some() && !profile.osr_entries.lock().is_empty();
    if has_osr_code && osr_entry().is_none() && profile.demand.missed_entries.fetch_add(1, Relaxed) < ENTRY_PATIENCE {
        profile.set_loop_budget(0);
        return None;
    }
    profile.renew_budgets(method);
    if code.version.is_current()
        && advice::may_optimize(t, method, profile, turn)
        && tiering.thresholds.has_booted.load(Relaxed)
        && profile.deoptimizations() < MAX_DEOPTIMIZATIONS
        && are_live_locals_settled(code, turn)
    {
        let (is_optimized, is_called) = (profile.optimized().is_some(), profile.calls() >= FEW_CALLS);
        if turn.is_some() && (is_optimized || !is_called) && osr_entry().is_none() {
            tiering.queue.request(t, method, profile, turn);
        } else if !is_optimized && is_called {
            advice::install_aot(t, method, profile);
            tiering.queue.request(t, method, profile, None);
        }
    }
    events::catch_up(t);
    let entry = osr_entry()?.start();
    profile.demand.missed_entries.store(0, Relaxed);
    Some(entry)
}

/// Whether the method may be optimised yet, as far as its dead local variables go. Programs count on those keeping
/// their objects while HotSpot interprets a method, and letting go once it has compiled a loop. Optimised code counts
/// no turns, so it has to wait until the loop in which that happens is known.
fn are_live_locals_settled(code: &Code, turn: Option<Target>) -> bool {
    let (profile, body) = (code.profile(), &code.version.bytecode().body);
    let is_known = || (0..body.insns.len() as Target).any(|index| profile.is_marked(index, Mark::Busy));
    if body.locals.is_empty() || vm().options.eager || !profile.has_few_calls() || profile.turns() == 0 || is_known() {
        return true;
    }
    let missing = HOTSPOT_BUDGETS.1.saturating_sub(profile.turns());
    match turn {
        Some(index) if missing == 0 => code.version.mark(index, Mark::Busy),
        _ => profile.set_loop_budget(missing),
    }
    turn.is_some() && missing == 0
}

/// A speculation of `code` has failed. The method is profiled for a while, and is then optimised again.
pub(crate) fn speculation_failed(code: &Code, cause: Cause) {
    let profile = code.profile();
    let entry = code.osr_entry;
    // What comes after a running loop has mostly never run, so each loop's first failure is not counted.
    let is_free = code.is_aot()
        || cause == Cause::Retargeted
        || entry.is_some_and(|index| !profile.is_marked(index, Mark::Surprised));
    if code.retire() {
        if let Some(index) = entry {
            code.version.mark(index, Mark::Surprised);
        }
        profile.deoptimizations.fetch_add((!is_free).into(), Relaxed);
        profile.renew_budgets(code.method());
    }
}
