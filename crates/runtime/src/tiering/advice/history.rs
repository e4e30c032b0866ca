//! What a method's profile has counted, added up over runs.

use std::sync::atomic::Ordering::Relaxed;

use grimsey_bytecode::{SymbolId, Target};
use grimsey_wire::{Lazy, wire_structs};

use super::{Advice, Candidate, ClassName, Fate, LEAST_SHARE, Receiver, SavedCode};
use crate::Method;
use crate::code::NoGc;
use crate::saved::fingerprint::ClassKey;
use crate::tiering::Profile;
use crate::tiering::profile::FIRST_COUNTER;

/// Counts are scaled to below this, so that what a program does now can outweigh what it did.
const MAX_COUNT: u32 = 1 << 20;
/// So even the smallest code that is in use is audited about once a minute of its own time.
const MAX_AUDITS: u8 = 5;

#[derive(Default)]
pub struct History {
    /// Of its baseline code, in all runs.
    pub(super) calls: u32,
    /// In the latest run.
    pub(super) recent_calls: u32,
    pub(super) deoptimizations: u32,
    /// The [audits](super::audit) since a run last taught it of a failure.
    pub(super) audits: u8,
    optimized_size: u32,
    counts: Vec<u32>,
    marks: Vec<(Target, u8)>,
    /// The symbols that have been linked.
    links: Lazy<Vec<SymbolId>>,
}

wire_structs! { History { calls, recent_calls, deoptimizations, audits, optimized_size, counts, marks, links } }

impl History {
    pub(super) fn has_linked(&self, symbol: SymbolId) -> bool {
        self.links.get().binary_search(&symbol).is_ok()
    }

    /// No loop has turned more often than this.
    pub(super) fn highest_count(&self) -> u32 {
        self.counts.iter().copied().max().unwrap_or(0)
    }

    /// Moves the counts and the marks into a new profile.
    pub(super) fn seed(&mut self, profile: &Profile) {
        let counters = profile.counters.iter().skip(FIRST_COUNTER as usize);
        for (counter, count) in counters.zip(std::mem::take(&mut self.counts)) {
            counter.store(count, Relaxed);
        }
        for (index, marks) in std::mem::take(&mut self.marks) {
            if let Some(own) = profile.marks.get(index as usize) {
                own.store(marks, Relaxed);
            }
        }
        profile.granted_calls.fetch_add(self.calls, Relaxed);
        profile.deoptimizations.store(self.deoptimizations, Relaxed);
        profile.optimized_size.store(self.optimized_size, Relaxed);
    }
}

/// Divides all by one number, and makes none zero.
fn scale_down<'c>(counts: impl Iterator<Item = &'c mut u32>) {
    let counts: Vec<_> = counts.collect();
    let divisor = counts.iter().map(|count| **count / MAX_COUNT + 1).max().unwrap_or(1);
    for count in counts {
        *count = count.div_ceil(divisor);
    }
}

impl Method {
    /// Whether its advice is worth writing again. Counts that no code was made from, and too few to add up, are not.
    pub fn has_news(&self) -> bool {
        let Some(profile) = self.profile() else { return false };
        let Some((guidance, earlier)) = profile.guidance.as_ref().and_then(|it| Some((it, it.history.as_ref()?)))
        else {
            return true;
        };
        let (calls, turns) = crate::vm().tiering.thresholds.budgets(self, 0);
        guidance.is_forgotten()
            || guidance.was_consulted.load(Relaxed)
            || profile.deoptimizations() > 0
            || profile.calls().saturating_sub(earlier.calls).max(earlier.recent_calls) >= calls / LEAST_SHARE
            || profile.turns() >= turns / LEAST_SHARE
    }

    /// What this run and the earlier ones have learned, without the code. `None` if the method has never been warm.
    pub fn advice_for_next_run(&self, heap: &impl NoGc) -> Option<Advice> {
        let (profile, lowered) = (self.profile().filter(|_| !self.is_redefined())?, self.lowered()?);
        let guidance = profile.guidance.as_ref();
        let earlier = guidance.and_then(|guidance| guidance.history.as_ref());
        let earlier_calls = earlier.map_or(0, |it| it.calls);
        let earlier_deoptimizations = earlier.filter(|_| !profile.has_forgotten()).map_or(0, |it| it.deoptimizations);
        let mut counts: Vec<u32> =
            profile.counters.iter().skip(FIRST_COUNTER as usize).map(|it| it.load(Relaxed)).collect();
        scale_down(counts.iter_mut());
        let is_linked = |&id: &SymbolId| lowered.links.get(id).is_some() || earlier.is_some_and(|it| it.has_linked(id));
        let history = History {
            calls: profile.calls().min(MAX_COUNT),
            recent_calls: profile.calls().saturating_sub(earlier_calls),
            // A change of phase deoptimises again in every run, which must not add up. What does not recur fades.
            deoptimizations: earlier_deoptimizations
                .saturating_sub(1)
                .max(profile.deoptimizations().saturating_sub(earlier_deoptimizations)),
            audits: match earlier.map_or(0, |it| it.audits) {
                audits if profile.has_forgotten() => MAX_AUDITS.min(audits + 1),
                _ if profile.deoptimizations() > earlier_deoptimizations => 0,
                audits => audits,
            },
            optimized_size: profile.optimized_size(),
            counts,
            marks: (0..).zip(profile.marks.iter().map(|marks| marks.load(Relaxed))).filter(|it| it.1 != 0).collect(),
            links: Vec::from_iter(lowered.links.ids().filter(is_linked)).into(),
        };
        let history = (earlier.is_some() || self.hotness() > 0).then_some(history);
        let waiting = guidance.map(|guidance| guidance.receivers.lock().get().clone()).unwrap_or_default();
        let is_hot = self.has_been_compiled() || guidance.is_some_and(|guidance| guidance.is_hot);
        let advice = Advice { is_hot, receivers: receivers(heap, profile, waiting).into(), history, code: Vec::new() };
        (is_hot || self.is_warm()).then_some(advice)
    }

    /// Its optimised code, the oldest first. `None` while a thread is restoring or adding some.
    pub fn saved_code(&self) -> Option<Vec<(SavedCode, Fate)>> {
        let profile = self.profile()?;
        let is_kept = |it: &&Candidate| !profile.has_forgotten() || matches!(it.fate, Fate::Fresh(_));
        Some(profile.saved_code.try_lock()?.iter().filter(is_kept).map(|it| (it.code, it.fate.clone())).collect())
    }
}

/// Those in the inline caches, and those that are still `waiting` to get there.
fn receivers(heap: &impl NoGc, profile: &Profile, mut all: Vec<Receiver>) -> Vec<Receiver> {
    profile.gather_hits();
    for cache in &profile.caches {
        let seen = cache.receivers(heap);
        for (class, calls) in seen.classes.into_iter().zip(seen.counts) {
            let (name, class) = (class.name, ClassName::Key(ClassKey::of(class)));
            let is_meant =
                |known: &ClassName| *known == class || matches!(known, ClassName::Spelled(it) if **it == *name);
            match all.iter_mut().find(|known| known.pc == cache.pc && is_meant(&known.class)) {
                Some(known) => known.calls = known.calls.saturating_add(calls),
                None => all.push(Receiver { pc: cache.pc, class, calls }),
            }
        }
    }
    all.sort_by_key(|receiver| (receiver.pc, std::cmp::Reverse(receiver.calls)));
    let mut kept = Vec::new();
    for site in all.chunk_by_mut(|a, b| a.pc == b.pc) {
        scale_down(site.iter_mut().map(|receiver| &mut receiver.calls));
        kept.extend(site.iter().take(crate::code::inline_cache::SLOTS).cloned());
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_keeps_the_ratios_and_forgets_no_path_that_has_run() {
        let mut counts = [u32::MAX, u32::MAX / 4, 1, 0];
        scale_down(counts.iter_mut());
        assert!(counts[0] <= MAX_COUNT && counts[0].abs_diff(4 * counts[1]) < 4);
        assert_eq!(counts[2..], [1, 0]);

        let mut small = [900, 3];
        scale_down(small.iter_mut());
        assert_eq!(small, [900, 3]);
    }
}
