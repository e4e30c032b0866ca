//! What earlier runs have learned about a method, and how the tiers act on it.
//!
//! Invariant: advice changes when a method is compiled and what the optimiser bets on. Wrong advice costs only time.

mod aot;
mod audit;
mod history;
mod priming;
mod saved_code;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

pub(crate) use aot::install_aot;
pub use aot::{compile_aot, prepare_aot};
pub(crate) use audit::take_sample;
use grimsey_bytecode::{Body, Target};
use grimsey_wire::{Lazy, Reader, Wire, Writer, wire_enums, wire_structs};
pub use history::History;
use saved_code::Attempt;
pub(crate) use saved_code::{Candidate, keep};
pub use saved_code::{Fate, SavedCode};

use super::Heat;
use super::profile::{CALL_BUDGET, LOOP_BUDGET};
use crate::code::{Marked, inline_cache};
use crate::compiler::Compiled;
use crate::saved::Miss;
use crate::saved::fingerprint::ClassKey;
use crate::sync::Mutex;
use crate::tiering::Profile;
use crate::{Class, Loader, Method, Name, Thread, Tier, Version, vm};

/// The calls for which a method that is known to be hot is interpreted, so that its usual paths are linked.
const LINKING_CALLS: u32 = 2;
/// Such a method is optimised after `1 / HEAD_START` of its budgets.
const HEAD_START: u32 = 4;
/// A method that uses less than `1 / LEAST_SHARE` of its budget in each run is never worth restoring.
const LEAST_SHARE: u32 = 16;
/// Saved code that cannot be installed yet is tried again after each `1 / RETRIES` of the method's budgets.
const RETRIES: u32 = 64;

pub trait Advisor: Send + Sync {
    /// Whether it keeps code for later runs, for which every class needs a fingerprint.
    fn saves_code(&self) -> bool {
        false
    }

    /// The VM exists, and has yet to load a class.
    fn booting(&'static self) {}

    /// The method's bytecode from an earlier run, which spares lowering it. It must be what lowering would give.
    fn lowered(&self, _: &'static Method) -> Option<Body<'static>> {
        None
    }

    /// The JDK has started, and the program is about to.
    fn booted(&'static self) {}

    /// The method is about to run for the first time.
    fn first_call(&self, _: &Thread, _: &'static Method) {}

    /// A method that gets advice is profiled from its first call on.
    fn advise(&self, method: &'static Method) -> Option<Advice>;

    /// The class is dead, and its profiles are about to go. The world is stopped.
    fn unloading(&self, _: &Marked, _: &'static Class) {}

    /// What it was given under this key, in any run.
    fn baseline_code(&self, _key: u64) -> Option<Compiled> {
        None
    }

    fn keep_baseline_code(&self, _key: u64, _: &Compiled) {}

    /// The bytes of the [`SavedCode`] with this key.
    fn optimized_code(&self, _key: u64) -> Option<&'static [u8]> {
        None
    }

    /// What [`compile_aot`] has made for the method, in any run.
    fn aot_code(&self, _: &'static Method) -> Option<&'static [u8]> {
        None
    }

    fn note_aot(&self, _: &'static Method, _outcome: Result<(), Miss>) {}
}

#[derive(Default)]
pub struct Advice {
    /// Whether it is worth compiling at once.
    pub is_hot: bool,
    pub receivers: Lazy<Vec<Receiver>>,
    pub history: Option<History>,
    /// The oldest first.
    pub code: Vec<SavedCode>,
}

/// A class on which a virtual or interface call has been made.
#[derive(Clone)]
pub struct Receiver {
    /// The original pc of the call.
    pub pc: u32,
    pub class: ClassName,
    pub calls: u32,
}

#[derive(Clone, PartialEq)]
pub enum ClassName {
    /// As the caller's loader knows it.
    Spelled(Box<[u8]>),
    Key(ClassKey),
}

wire_structs! { Receiver { pc, class, calls } }
wire_enums! { ClassName { 0 Spelled(name), 1 Key(key) } }

/// Without the code.
impl Wire for Advice {
    fn write(&self, out: &mut Writer) {
        self.is_hot.write(out);
        self.receivers.write(out);
        self.history.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let (is_hot, receivers, history) = from.get()?;
        Some(Advice { is_hot, receivers, history, code: Vec::new() })
    }
}

/// The advice that a profile has yet to take in.
#[derive(Default)]
pub(crate) struct Guidance {
    is_hot: bool,
    receivers: Mutex<Lazy<Vec<Receiver>>>,
    history: Option<History>,
    had_code: bool,
    /// Whether the optimiser has read the profile.
    pub was_consulted: AtomicBool,
    /// One more than the number of deoptimisations at which the method was last primed.
    primed_at: AtomicU32,
    /// How often a budget has run out while saved code was waiting.
    retries: AtomicU32,
    has_tried_aot: AtomicBool,
    /// Set by an [`audit`]. The profile then has only this run's counts, and the saved code is dropped.
    is_forgotten: AtomicBool,
}

impl Guidance {
    fn is_forgotten(&self) -> bool {
        self.is_forgotten.load(Relaxed)
    }

    /// In all earlier runs, and in the last.
    pub(crate) fn earlier_calls(&self) -> (u32, u32) {
        self.history.as_ref().map_or((0, 0), |history| (history.calls, history.recent_calls))
    }
}

fn advisors() -> &'static [&'static dyn Advisor] {
    &vm().hooks.advisors
}

/// They know only the bytecode that its class was defined with.
fn advisors_about(method: &Method) -> &'static [&'static dyn Advisor] {
    if method.is_redefined() { &[] } else { advisors() }
}

pub(crate) fn announce_start() {
    for advisor in advisors() {
        advisor.booting();
    }
}

pub(crate) fn lowered(method: &'static Method) -> Option<Body<'static>> {
    advisors_about(method).iter().find_map(|advisor| advisor.lowered(method))
}

pub(crate) fn announce_unloading(heap: &Marked, dead: &[&'static Loader]) {
    for advisor in advisors() {
        for class in dead.iter().flat_map(|loader| loader.defined_classes()) {
            advisor.unloading(heap, class);
        }
    }
}

pub(crate) fn announce_boot() {
    for advisor in advisors() {
        advisor.booted();
    }
}

pub(crate) fn about(method: &'static Method) -> Option<Advice> {
    advisors_about(method).iter().find_map(|advisor| advisor.advise(method))
}

pub(crate) fn baseline_code(key: u64, compile: impl FnOnce() -> Option<Compiled>) -> Option<Compiled> {
    if let Some(saved) = advisors().iter().find_map(|advisor| advisor.baseline_code(key)) {
        vm().stats.baseline_restored.add(1);
        return Some(saved);
    }
    let code = compile()?;
    for advisor in advisors() {
        advisor.keep_baseline_code(key, &code);
    }
    Some(code)
}

/// Returns the hotness that the method starts with.
#[cold]
pub(crate) fn first_call(t: &mut Thread, version: &'static Version) -> u32 {
    let method = version.method;
    for advisor in advisors() {
        advisor.first_call(t, method);
    }
    let profile = match version.profile.get() {
        Some(&profile) => profile,
        None if let Some(advice) = about(method) => version.profile_with(|| Some(advice)),
        None => return 0,
    };
    // Code that has been evicted has to earn its place again.
    let Some(guidance) =
        profile.guidance.as_ref().filter(|it| it.is_hot && !method.is_redefined() && !method.has_been_compiled())
    else {
        return 0;
    };
    let (tiering, options) = (&vm().tiering, &vm().options);
    // A method that was this busy in the last run gets its saved code at its first call.
    let busy = tiering.thresholds.budgets(method, 0).0 / HEAD_START;
    if guidance.history.as_ref().is_some_and(|history| history.recent_calls >= busy) {
        saved_code::restore(t, method, profile, None);
    }
    let has_only_receivers = || guidance.history.is_none() && !guidance.receivers.lock().get().is_empty();
    if options.eager && options.tier == Tier::Optimized && has_only_receivers() {
        priming::prime(t, method, profile);
        tiering.queue.request(t, method, profile, None);
    }
    let ahead = tiering.thresholds.hot.saturating_sub((LINKING_CALLS + 1) * Heat::Call as u32);
    if options.tier == Tier::Interpreter { 0 } else { ahead }
}

/// An interpreted call has made the method hot. Returns whether saved code has made baseline code needless.
pub(crate) fn restore_for_calls(t: &mut Thread, method: &'static Method, profile: &'static Profile) -> bool {
    profile.guidance.is_some() && saved_code::restore(t, method, profile, None) == Attempt::Restored
}

/// Baseline code has used up a budget, and has got a new one. Returns whether to go on and ask the optimiser.
pub(crate) fn may_optimize(
    t: &mut Thread,
    method: &'static Method,
    profile: &'static Profile,
    turn: Option<Target>,
) -> bool {
    let Some(guidance) = profile.guidance.as_ref().filter(|_| !method.is_redefined()) else { return true };
    if guidance.history.is_some() && vm().tiering.thresholds.has_booted.load(Relaxed) {
        audit::start_sampling();
    }
    let for_loop = if turn.is_some() { Some(saved_code::restore(t, method, profile, turn)) } else { None };
    let attempts = [for_loop, Some(saved_code::restore(t, method, profile, None))];
    if attempts.contains(&Some(Attempt::Restored)) {
        guidance.retries.store(0, Relaxed);
        return false;
    }
    let is_parked = turn.is_some() && saved_code::has_parked(profile) || attempts.contains(&Some(Attempt::StillParked));
    let has_booted = vm().tiering.thresholds.has_booted.load(Relaxed);
    if is_parked && guidance.retries.fetch_add(has_booted.into(), Relaxed) < RETRIES {
        profile.shorten_budgets(|calls, turns| (calls / RETRIES, turns / RETRIES));
        return false;
    }
    if has_booted {
        priming::prime(t, method, profile);
    }
    true
}

impl Profile {
    pub(crate) fn take_advice(&mut self, Advice { is_hot, receivers, mut history, code }: Advice) {
        self.shorten_budgets(|calls, turns| match &history {
            _ if !code.is_empty() => (calls / RETRIES, turns / RETRIES),
            Some(history) => (
                // The optimiser has to be asked while there is still time for it.
                calls
                    .saturating_sub(history.calls)
                    .max((history.recent_calls / 2).clamp(calls / LEAST_SHARE, calls / HEAD_START)),
                turns.saturating_sub(history.highest_count()).max(turns / HEAD_START),
            ),
            None if is_hot => (calls / HEAD_START, turns / HEAD_START),
            None => (calls, turns),
        });
        if let Some(history) = &mut history {
            history.seed(self);
            vm().stats.methods_restored.add(1);
        }
        let (receivers, had_code) = (Mutex::new(receivers), !code.is_empty());
        *self.saved_code.get_mut() = code.into_iter().map(|code| Candidate::new(code, Fate::NotTried)).collect();
        self.guidance = Some(Box::new(Guidance { is_hot, receivers, history, had_code, ..Guidance::default() }));
    }

    /// Call just after the budgets have been renewed.
    fn shorten_budgets(&self, shorten: impl FnOnce(u32, u32) -> (u32, u32)) {
        let left = |budget: u32| {
            self.counters.get(budget as usize).map_or(0, |left| (left.load(Relaxed) as i32).max(0) as u32)
        };
        let (calls, turns) = shorten(left(CALL_BUDGET), left(LOOP_BUDGET));
        self.set_budgets(calls, turns);
    }
}

impl Method {
    /// Gives the method its profile, with any advice, and does not run it. Returns whether it has valid bytecode.
    pub fn take_advice(&'static self, t: &mut Thread) -> bool {
        let Some(version) = self.version_early(t) else { return false };
        version.profile();
        true
    }

    /// The pc of each virtual or interface call, and the class that it names. Empty until the method is lowered.
    pub fn dispatched_calls(&self) -> impl Iterator<Item = (u32, Name)> {
        let sites = self.lowered().into_iter().flat_map(|lowered| inline_cache::sites_of(&lowered.body));
        sites.map(|(_, pc, class)| (pc, class))
    }

    /// Lowers and verifies the method without running it.
    pub fn prepare_ahead(&'static self, t: &mut Thread) {
        self.lower_early(t);
    }

    /// Grows while the method is interpreted, and is zero before its first call.
    pub fn hotness(&self) -> u32 {
        self.version().map_or(0, |version| version.hotness.load(Relaxed))
    }

    pub fn has_been_compiled(&self) -> bool {
        self.profile().is_some_and(|profile| profile.compilations.load(Relaxed) > 0)
    }

    /// Whether it has run often enough to be profiled without advice.
    pub fn is_warm(&self) -> bool {
        self.hotness() >= vm().tiering.thresholds.warm || self.has_been_compiled()
    }
}
