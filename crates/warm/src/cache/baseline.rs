//! A program's baseline code.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use grimsey_runtime::compiler::Compiled;
use grimsey_wire::Writer;
use parking_lot::Mutex;

use super::blobs::Pieces;
use super::store::Renewal;
use super::{Store, is_worth_keeping};

pub const BASELINE_PREFIX: &str = "baseline-";
/// A piece saves a microsecond or two, and writing them all takes a millisecond. So that waits for a miss in this many hits.
const HITS_FOR_A_MISS: usize = 4;
/// What a run compiles beyond this size is not start-up work.
const MAX_FRESH_SIZE: usize = 16 << 20;

pub struct BaselineCode {
    saved: Option<Pieces>,
    this_run: Mutex<Use>,
}

#[derive(Default)]
struct Use {
    hits: Vec<u64>,
    /// Each with its place in `encoded`.
    fresh: Vec<(u64, Range<usize>)>,
    encoded: Writer,
}

impl BaselineCode {
    pub fn open(store: &Store, entry: &str) -> BaselineCode {
        BaselineCode { saved: Pieces::open(store, &format!("{BASELINE_PREFIX}{entry}")), this_run: Mutex::default() }
    }

    pub fn find(&self, key: u64) -> Option<Compiled> {
        let code = Compiled::decode(&self.saved.as_ref()?.read(key)?)?;
        let hits = &mut self.this_run.lock().hits;
        // A program that loads the same classes again and again must not grow by it.
        hits.extend((hits.len() < self.saved.as_ref()?.len()).then_some(key));
        Some(code)
    }

    pub fn keep(&self, key: u64, code: &Compiled) {
        let Use { fresh, encoded, .. } = &mut *self.this_run.lock();
        let start = encoded.bytes.len();
        if start < MAX_FRESH_SIZE {
            code.encode(encoded);
            fresh.push((key, start..encoded.bytes.len()));
        }
    }

    /// Its file, which has new content if enough is new, or if it is not yet the entry's own.
    pub fn renewal(&self, entry: &str, is_own: bool) -> Renewal {
        let this_run = std::mem::take(&mut *self.this_run.lock());
        let is_due = !is_own || this_run.fresh.len() * HITS_FOR_A_MISS > this_run.hits.len();
        Renewal { name: format!("{BASELINE_PREFIX}{entry}"), content: is_due.then(|| self.encode(this_run)) }
    }

    fn encode(&self, Use { hits, fresh, encoded }: Use) -> Vec<u8> {
        let mut pieces = BTreeMap::new();
        if let Some(saved) = &self.saved {
            let kept =
                if is_worth_keeping(saved.len(), hits.len() + fresh.len()) { saved.keys().collect() } else { hits };
            pieces.extend(kept.into_iter().filter_map(|key| Some((key, Cow::Owned(saved.read(key)?)))));
        }
        pieces.extend(fresh.into_iter().map(|(key, place)| (key, Cow::Borrowed(&encoded.bytes[place]))));
        Pieces::encode(&pieces)
    }
}
