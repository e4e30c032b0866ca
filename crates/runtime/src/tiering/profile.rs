//! What is known of a warm method: its receivers, its branch counts, what has gone wrong in it, and its code.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, Ordering::*};

use grimsey_bytecode::{Body, Insn, Target};

use crate::code::{Code, InlineCache, Receivers};
use crate::sync::{Mutex, rank};
use crate::tiering::advice::{self, Advice, Candidate, Guidance};
use crate::{Method, Thread, Tier, Version, vm};

/// The first counters of a method. Baseline code counts them down, and reports when one turns negative.
pub const CALL_BUDGET: u32 = 0;
pub const LOOP_BUDGET: u32 = 1;
/// The counters of the instructions follow, in order.
pub const FIRST_COUNTER: u32 = 2;

/// A branch counts its jumps and then its falls. A switch counts each case and then the default.
pub fn counters_of(body: &Body, insn: &Insn) -> u32 {
    match *insn {
        Insn::Switch { table, .. } => body.switches[table as usize].cases.len() as u32 + 1,
        _ => 2 * u32::from(insn.target().is_some() && insn.falls_through()),
    }
}

/// Something that has happened at an instruction, and that the optimiser must allow for from then on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// One of its own checks has failed.
    Threw = 1,
    /// It has been entered as a handler.
    Caught = 2,
    /// A check that was moved out of the loop that starts here has failed.
    Hoisting = 4,
    /// The test that stood for that loop's range checks has failed.
    Ranges = 8,
    /// The routine or intrinsic that stood for its callee has declined, and left the work to the callee.
    Declined = 16,
    /// A speculation has failed in the OSR code of the loop that starts here.
    Surprised = 32,
    /// The loop that starts here has had too many turns to go without a safepoint.
    Long = 64,
    /// In the loop that starts here, a method with few calls has had so many turns that HotSpot would compile it.
    Busy = 128,
}

pub struct Profile {
    /// In the order of their instructions.
    pub(crate) caches: Box<[InlineCache]>,
    /// Within reach of compiled code. Empty if the method is never to be optimised.
    pub(crate) counters: &'static [AtomicU32],
    first_counters: Box<[u32]>,
    pub(crate) marks: Box<[AtomicU8]>,
    /// What the call budget has been given so far.
    pub(crate) granted_calls: AtomicU32,
    /// The same for the loop budget, in this run alone.
    granted_turns: AtomicU32,
    pub(crate) baseline: AtomicPtr<Code>,
    pub(crate) optimized: AtomicPtr<Code>,
    /// Optimised code that a running loop can enter, each with the instruction at which it does.
    pub(crate) osr_entries: Mutex<Vec<(Target, &'static Code)>>,
    /// Set while a thread compiles baseline code for the method.
    pub(crate) is_claimed: AtomicBool,
    pub(crate) compilations: AtomicU32,
    pub(crate) demand: crate::tiering::queue::Demand,
    pub(crate) deoptimizations: AtomicU32,
    pub(crate) optimized_size: AtomicU32,
    /// How often a thread has been found in code of its that rests on earlier runs.
    pub(crate) samples: AtomicU32,
    pub(crate) guidance: Option<Box<Guidance>>,
    pub(crate) saved_code: Mutex<Vec<Candidate>, rank::SavedCode>,
}

impl Version {
    /// Made when it is first asked for. The version has bytecode.
    #[inline]
    pub(crate) fn profile(&self) -> &'static Profile {
        self.profile_with(|| advice::about(self.method))
    }

    /// Asks for the advice only if it has no profile yet.
    #[inline]
    pub(crate) fn profile_with(&self, advice: impl FnOnce() -> Option<Advice>) -> &'static Profile {
        self.profile.get_or_init(|| {
            let (holder, mut profile) = (self.method.holder, Profile::new(&self.bytecode().body));
            profile.renew_budgets(self.method);
            if let Some(advice) = advice() {
                profile.take_advice(advice);
            }
            let profile = holder.home.keep(profile);
            holder.state.holdings.lock().profiles.push(profile);
            profile
        })
    }

    /// Does nothing until it is warm.
    pub(crate) fn mark(&self, index: Target, mark: Mark) {
        if let Some(marks) = self.profile.get().and_then(|profile| profile.marks.get(index as usize))
            && marks.load(Relaxed) & mark as u8 == 0
        {
            marks.fetch_or(mark as u8, Relaxed);
        }
    }
}

impl Profile {
    fn new(body: &Body) -> Profile {
        let is_counted = vm().options.tier == Tier::Optimized;
        let counted = if is_counted { &body.insns[..] } else { &[] };
        let (mut first_counters, mut next) = (Vec::with_capacity(counted.len()), FIRST_COUNTER);
        for insn in counted {
            first_counters.push(next);
            next += counters_of(body, insn);
        }
        Profile {
            caches: InlineCache::for_sites_of(body),
            counters: if is_counted { vm().code.cache.take_counters(next as usize) } else { &[] },
            first_counters: first_counters.into(),
            marks: counted.iter().map(|_| AtomicU8::new(0)).collect(),
            granted_calls: AtomicU32::new(0),
            granted_turns: AtomicU32::new(0),
            baseline: AtomicPtr::default(),
            optimized: AtomicPtr::default(),
            osr_entries: Mutex::default(),
            is_claimed: AtomicBool::new(false),
            compilations: AtomicU32::new(0),
            demand: Default::default(),
            deoptimizations: AtomicU32::new(0),
            optimized_size: AtomicU32::new(0),
            samples: AtomicU32::new(0),
            guidance: None,
            saved_code: Mutex::default(),
        }
    }

    /// The cache of the virtual or interface call at `index`.
    #[inline]
    pub(crate) fn cache(&self, index: Target) -> &InlineCache {
        &self.caches[self.caches.partition_point(|cache| cache.index < index)]
    }

    #[inline]
    fn counter(&self, index: Target, outcome: usize) -> Option<&AtomicU32> {
        self.counters.get(*self.first_counters.get(index as usize)? as usize + outcome)
    }

    /// How often the branch or switch at `index` has had an outcome, numbered as in [`counters_of`].
    pub fn count(&self, index: Target, outcome: usize) -> u32 {
        self.counter(index, outcome).map_or(0, |counter| counter.load(Relaxed))
    }

    #[inline]
    pub(crate) fn add_count(&self, index: Target, outcome: usize) {
        if let Some(counter) = self.counter(index, outcome) {
            counter.store(counter.load(Relaxed).saturating_add(1), Relaxed);
        }
    }

    pub fn is_marked(&self, index: Target, mark: Mark) -> bool {
        self.marks.get(index as usize).is_some_and(|marks| marks.load(Relaxed) & mark as u8 != 0)
    }

    /// How often its baseline code has been called, roughly.
    pub fn calls(&self) -> u32 {
        self.spent(CALL_BUDGET, &self.granted_calls)
    }

    /// The loop turns of its baseline code in this run, roughly.
    pub(crate) fn turns(&self) -> u32 {
        self.spent(LOOP_BUDGET, &self.granted_turns)
    }

    fn spent(&self, budget: u32, granted: &AtomicU32) -> u32 {
        let left = self.counters.get(budget as usize).map_or(0, |budget| budget.load(Relaxed));
        (granted.load(Relaxed).wrapping_sub(left) as i32).max(0) as u32
    }

    fn grant(&self, budget: u32, granted: &AtomicU32, amount: u32) {
        if let Some(budget) = self.counters.get(budget as usize) {
            granted.fetch_add(amount.wrapping_sub(budget.swap(amount, Relaxed)), Relaxed);
        }
    }

    /// Whether HotSpot would interpret its calls, going by this run and the last.
    pub fn has_few_calls(&self) -> bool {
        let (earlier, recent) = self.guidance.as_ref().map_or((0, 0), |guidance| guidance.earlier_calls());
        self.calls().saturating_sub(earlier).max(recent) < vm().tiering.thresholds.hotspot_calls
    }

    /// How often its optimised code has been thrown away because a speculation failed.
    pub fn deoptimizations(&self) -> u32 {
        self.deoptimizations.load(Relaxed)
    }

    /// The [`size`](crate::compiler::Optimized::size) of its latest optimised code, or zero.
    pub fn optimized_size(&self) -> u32 {
        self.optimized_size.load(Relaxed)
    }

    pub(crate) fn renew_budgets(&self, method: &Method) {
        let (calls, turns) = vm().tiering.thresholds.budgets(method, self.deoptimizations());
        self.set_budgets(calls, turns);
    }

    pub(crate) fn set_budgets(&self, calls: u32, turns: u32) {
        self.grant(CALL_BUDGET, &self.granted_calls, calls);
        self.set_loop_budget(turns);
    }

    pub(crate) fn set_loop_budget(&self, turns: u32) {
        self.grant(LOOP_BUDGET, &self.granted_turns, turns);
    }

    pub(crate) fn baseline(&self) -> Option<&'static Code> {
        // SAFETY: code is taken from here when it retires, and is freed only at a later safepoint.
        unsafe { self.baseline.load(Acquire).as_ref() }
    }

    pub(crate) fn optimized(&self) -> Option<&'static Code> {
        // SAFETY: as in `baseline`.
        unsafe { self.optimized.load(Acquire).as_ref() }
    }

    /// Retires its code, and drops what it has counted and what has gone wrong. The world is stopped.
    pub(crate) fn start_afresh(&self, method: &Method) {
        let for_loops: Vec<_> = self.osr_entries.lock().iter().map(|entry| entry.1).collect();
        // Baseline code goes too, since a call cell keeps its class from the inline cache.
        for code in for_loops.into_iter().chain(self.optimized()).chain(self.baseline()) {
            code.retire();
        }
        for counter in self.counters.iter().skip(FIRST_COUNTER as usize) {
            counter.store(0, Relaxed);
        }
        for marks in &self.marks {
            // That one decides how long variables keep their objects, and costs no speed.
            marks.fetch_and(Mark::Busy as u8, Relaxed);
        }
        for cache in &self.caches {
            cache.clear();
        }
        self.deoptimizations.store(0, Relaxed);
        self.optimized_size.store(0, Relaxed);
        self.renew_budgets(method);
    }

    /// Adds what the call cells have counted to the inline caches. The caller is a mutator.
    pub(crate) fn gather_hits(&self) {
        for cell in self.baseline().map_or(&[][..], |code| code.cells) {
            cell.hand_over_hits();
        }
    }

    /// Sends calls to the best code that there is. Call with the lock on the holder's holdings.
    pub(crate) fn choose_entry(&self, version: &Version) {
        let best = self.optimized().or_else(|| self.baseline());
        version.set_entry(best.map_or_else(crate::arch::stubs::interpreter_entry, Code::start));
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        vm().code.cache.return_counters(self.counters);
    }
}

impl Method {
    /// That of its current version. `None` until that is warm.
    #[inline]
    pub(crate) fn profile(&self) -> Option<&'static Profile> {
        self.version()?.profile.get().copied()
    }

    /// Empty until the method is warm.
    pub fn inline_caches(&self) -> &'static [InlineCache] {
        self.profile().map_or(&[], |profile| &profile.caches)
    }

    /// The pc of each virtual or interface call, and what it has seen.
    pub fn receivers(&self, t: &Thread) -> Vec<(u32, Receivers)> {
        if let Some(profile) = self.profile() {
            profile.gather_hits();
        }
        self.inline_caches().iter().map(|cache| (cache.pc, cache.receivers(t))).collect()
    }

    /// The calls of its baseline code. Optimised code counts nothing.
    pub fn counted_calls(&self) -> u32 {
        self.profile().map_or(0, |profile| profile.calls())
    }

    pub fn has_osr_code(&self) -> bool {
        self.profile().is_some_and(|profile| !profile.osr_entries.lock().is_empty())
    }

    /// Its baseline code, which may be freed at the caller's next safepoint.
    pub fn compiled_code(&self) -> Option<&'static Code> {
        self.profile()?.baseline()
    }

    /// Its optimised code, which may be freed at the caller's next safepoint.
    pub fn optimized_code(&self) -> Option<&'static Code> {
        self.profile()?.optimized()
    }
}
