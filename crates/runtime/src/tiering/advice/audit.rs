//! Unlearning what earlier runs have taught, so that the cache never costs a run its speed.
//!
//! Optimised code counts nothing, so it cannot tell that it allows for an exception, a receiver or a path that this run
//! never has. Instead the threads are sampled. Once code that rests on earlier runs has taken several times as long as
//! compiling it would, its methods lose their profiles and earn new code, as they would without the cache. That code
//! takes the old code's place in the cache.
//!
//! No run may be long enough for that. But the code that loses most is that which allows for a failure, so its count
//! starts at random, and its turn comes as often as if samples were saved.

use std::hash::{BuildHasher, RandomState};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Guidance;
use crate::code::{Code, CodeKind};
use crate::tiering::{FREE_DEOPTIMIZATIONS, Mark, Profile};
use crate::{Thread, Version, debug, exec, vm};

const SHORTEST_PERIOD: Duration = Duration::from_millis(10);
/// Later the period is this part of the time so far, so that an idle server is hardly ever woken.
const PERIODS: u32 = 100;
/// The samples that the smallest code may take.
const LEAST_SAMPLES: u32 = 6;
/// It may take one more for each so many of its instructions.
const SIZE_FOR_A_SAMPLE: u32 = 100;
/// Each audit that its method has had since it last failed makes that so many times as much.
const BACKOFF: u32 = 4;
/// A call that should have been inlined is its caller's fault, but the sample falls in the callee.
const BLAMED_FRAMES: usize = 2;
const STACK_SIZE: usize = 64 << 10;

/// Call before code that rests on earlier runs is installed.
pub(super) fn start_sampling() {
    static STARTED: Once = Once::new();
    // An eager VM is to do the same however slow the machine is.
    if !vm().options.eager && !debug::is_on() {
        // Without the thread the program only may run slower.
        STARTED.call_once(|| _ = std::thread::Builder::new().name("sampler".into()).stack_size(STACK_SIZE).spawn(tick));
    }
}

fn tick() {
    let started = Instant::now();
    loop {
        std::thread::park_timeout(SHORTEST_PERIOD.max(started.elapsed() / PERIODS));
        for thread in Thread::all().into_iter().filter(|thread| thread.is_running()) {
            thread.ask_for_sample();
        }
    }
}

/// The thread is at a poll.
pub(crate) fn take_sample(t: &mut Thread) {
    let blamed = exec::frames(t.state()).take(BLAMED_FRAMES).filter_map(|(_, frame)| frame.code());
    let suspects: Vec<_> = blamed.filter(|code| rests_on_earlier_runs(code)).collect();
    for code in suspects {
        if count_sample(code) {
            // The frame keeps the code, and the code the methods that it has inlined.
            t.stop_the_world(|_, _| audit(code));
        }
    }
}

/// The versions whose profiles the code was made from, some of them more than once.
fn sources(code: &'static Code) -> impl Iterator<Item = &'static Version> {
    let places = if let CodeKind::Optimized { maps, .. } = &code.kind { &maps.places[..] } else { &[] };
    places.iter().map(|place| place.version).chain([code.version])
}

fn inherited(version: &Version) -> Option<&'static Guidance> {
    version.profile.get()?.guidance.as_deref().filter(|it| (it.history.is_some() || it.had_code) && !it.is_forgotten())
}

fn rests_on_earlier_runs(code: &'static Code) -> bool {
    let could_be_better = match code.kind {
        CodeKind::Baseline { .. } => code.profile().deoptimizations() > FREE_DEOPTIMIZATIONS,
        CodeKind::Optimized { .. } => !code.is_aot(),
    };
    could_be_better && !code.is_retired() && sources(code).any(|version| inherited(version).is_some())
}

fn audit(code: &'static Code) {
    for version in sources(code) {
        if let Some(guidance) = inherited(version) {
            guidance.is_forgotten.store(true, Relaxed);
            *guidance.receivers.lock() = Default::default();
            version.profile().start_afresh(version.method);
        }
    }
    code.retire();
    code.profile().renew_budgets(code.method());
    vm().stats.audits.add(1);
}

/// Returns whether the code has had its share. The next code, which may inline other methods, gets twice as many.
fn count_sample(code: &'static Code) -> bool {
    let profile = code.profile();
    let audits = profile.guidance.as_ref().and_then(|it| it.history.as_ref()).map_or(0, |history| history.audits);
    let share = (LEAST_SAMPLES + profile.optimized_size() / SIZE_FOR_A_SAMPLE) * BACKOFF.pow(audits.into());
    if profile.samples.load(Relaxed) == 0 && sources(code).any(|version| version.profile().allows_for_failure()) {
        profile.samples.store(RandomState::new().hash_one(()) as u32 % share, Relaxed);
    }
    let samples = profile.samples.fetch_add(1, Relaxed) + 1;
    samples.is_multiple_of(share) && (samples / share).is_power_of_two()
}

impl Profile {
    fn allows_for_failure(&self) -> bool {
        const HARMLESS: u8 = Mark::Busy as u8 | Mark::Surprised as u8 | Mark::Long as u8;
        self.deoptimizations() > FREE_DEOPTIMIZATIONS
            || self.marks.iter().any(|marks| marks.load(Relaxed) & !HARMLESS != 0)
    }
}
