//! Counts deoptimisations by their reason and place.

use foldhash::HashMap;
use grimsey_runtime::StableId;
use grimsey_runtime::code::Deoptimization;
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::Mutex;

/// Those at further places go uncounted.
const MAX_PLACES: usize = 10_000;

#[derive(Default)]
pub struct Deoptimizations(Mutex<HashMap<Deoptimization, Tally>>);

/// It has its names as text, since their classes may be unloaded.
#[derive(Clone)]
pub struct Tally {
    pub count: u64,
    pub reason: String,
    /// The innermost first.
    pub frames: Vec<String>,
    /// The method whose code it was.
    pub(crate) compiled: StableId,
}

impl Deoptimizations {
    /// The most frequent first.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> = self.0.lock().values().cloned().collect();
        tallies.sort_by(|a, b| (b.count, &a.frames, &a.reason).cmp(&(a.count, &b.frames, &b.reason)));
        tallies
    }
}

impl Observer for Deoptimizations {
    fn watches_code(&self) -> bool {
        false
    }

    fn deoptimizing(&self, explain: &dyn Fn() -> Deoptimization) {
        let event = explain();
        let mut tallies = self.0.lock();
        if let Some(tally) = tallies.get_mut(&event) {
            tally.count += 1;
            return;
        }
        if tallies.len() >= MAX_PLACES {
            return;
        }
        // Finding names takes other locks.
        drop(tallies);
        let (reason, frames) = (event.reasons.to_string(), event.describe_frames());
        let Some(compiled) = event.frames.last().map(|frame| frame.method) else { return };
        self.0.lock().entry(event).or_insert(Tally { count: 0, reason, frames, compiled }).count += 1;
    }
}
