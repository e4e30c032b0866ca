//! A method's optimised code, from earlier runs and from this one. A *version* here is one compilation, not a
//! [`Version`](crate::Version) of the method.
//!
//! A later version has usually seen more of the program, and so waits for more classes. An earlier one serves until then.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use grimsey_bytecode::Target;
use grimsey_wire::wire_structs;
use xxhash_rust::xxh3::xxh3_64;

use crate::compiler::{Optimized, Queries};
use crate::saved::{self, Miss, Purpose};
use crate::tiering::Profile;
use crate::{Method, Thread, vm};

/// For calls, and for each loop.
const MAX_VERSIONS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct SavedCode {
    /// The loop that it is for, unless it is for calls.
    pub entry: Option<Target>,
    /// A hash of its bytes, by which an [advisor](super::Advisor::optimized_code) finds them.
    pub key: u64,
}

wire_structs! { SavedCode { entry, key } }

#[derive(Clone)]
pub enum Fate {
    /// Its method has not run enough to need it.
    NotTried,
    Missed(Miss),
    Restored,
    /// A later version has been installed.
    Superseded,
    /// This run has compiled it, to these bytes.
    Fresh(Arc<[u8]>),
}

pub(crate) struct Candidate {
    pub(super) code: SavedCode,
    pub(super) fate: Fate,
    /// An attempt that gets as far as the transcript is dear, so ever fewer are made.
    attempts: u32,
}

impl Candidate {
    pub(super) fn new(code: SavedCode, fate: Fate) -> Candidate {
        Candidate { code, fate, attempts: 0 }
    }

    fn is_parked_for(&self, entry: Option<Target>) -> bool {
        let is_lost = matches!(self.fate, Fate::Missed(Miss::Unreadable));
        self.code.entry == entry && matches!(self.fate, Fate::NotTried | Fate::Missed(_)) && !is_lost
    }

    fn restore(&mut self, t: &mut Thread, method: &'static Method) -> bool {
        if let Fate::Missed(miss) = self.fate {
            let is_dear = matches!(miss, Miss::Changed(_) | Miss::NotInstalled(_));
            self.attempts = self.attempts.saturating_add(is_dear.into());
            if miss.persists(t) || (is_dear && !self.attempts.is_power_of_two()) {
                return false;
            }
        }
        let purpose = self.code.entry.map_or(Purpose::Calls, Purpose::Loop);
        let bytes = super::advisors().iter().find_map(|advisor| advisor.optimized_code(self.code.key));
        let outcome = bytes.map_or(Err(Miss::Unreadable), |bytes| saved::restore(t, method, purpose, bytes));
        self.fate = outcome.map_or_else(Fate::Missed, |()| Fate::Restored);
        matches!(self.fate, Fate::Restored)
    }
}

#[derive(PartialEq)]
pub(super) enum Attempt {
    NothingParked,
    StillParked,
    Restored,
}

/// Tries the versions for calls, or for the loop at `entry`, the latest first.
pub(super) fn restore(t: &mut Thread, method: &'static Method, profile: &Profile, entry: Option<Target>) -> Attempt {
    // The lock is held across safepoints, so no thread that runs may wait for it.
    let Some(mut versions) = profile.saved_code.try_lock() else { return Attempt::StillParked };
    let has_code = || match entry {
        Some(index) => profile.osr_entries.lock().iter().any(|known| known.0 == index),
        None => profile.optimized().is_some(),
    };
    if !versions.iter().any(|version| version.is_parked_for(entry)) || has_code() || profile.has_forgotten() {
        return Attempt::NothingParked;
    }
    if !vm().tiering.thresholds.has_booted.load(Relaxed) {
        return Attempt::StillParked;
    }
    let Some(chosen) = versions.iter_mut().rposition(|it| it.is_parked_for(entry) && it.restore(t, method)) else {
        return Attempt::StillParked;
    };
    for earlier in versions[..chosen].iter_mut().filter(|it| it.is_parked_for(entry)) {
        earlier.fate = Fate::Superseded;
    }
    vm().stats.optimized_restored.add(1);
    super::audit::start_sampling();
    Attempt::Restored
}

/// Keeps what the optimiser has just made, if there is a cache. Its thread is stopped.
pub(crate) fn keep(queries: &Queries, method: &'static Method, entry: Option<Target>, optimized: &Optimized) {
    let (Some(bytes), Some(profile)) = (saved::encode(queries, method, optimized), method.profile()) else {
        return;
    };
    let mut versions = profile.saved_code.lock();
    let own = || (0..versions.len()).filter(|&at| versions[at].code.entry == entry);
    if own().count() >= MAX_VERSIONS {
        let useless = own().find(|&at| matches!(versions[at].fate, Fate::Superseded | Fate::Missed(Miss::Changed(_))));
        if let Some(at) = useless.or(own().next()) {
            versions.remove(at);
        }
    }
    versions.push(Candidate::new(SavedCode { entry, key: xxh3_64(&bytes) }, Fate::Fresh(bytes.into())));
}

pub(super) fn has_parked(profile: &Profile) -> bool {
    let has_parked = |versions: &[Candidate]| versions.iter().any(|it| it.is_parked_for(it.code.entry));
    !profile.has_forgotten() && profile.saved_code.try_lock().is_some_and(|versions| has_parked(&versions))
}

impl Profile {
    pub(super) fn has_forgotten(&self) -> bool {
        self.guidance.as_ref().is_some_and(|guidance| guidance.is_forgotten())
    }
}
