//! A program's baseline code.

use std::ops::Range;

use grimsey_runtime::compiler::Compiled;
use grimsey_runtime::sync::Mutex;
use grimsey_wire::Writer;

use super::classes::HitCounter;
use super::pack::{Key, Kind, PackWriter};
use super::packs::Packs;

/// Restoring a method saves a microsecond or two, and a save takes a millisecond. So it is worth one only after a run
/// with more than one miss for this many hits.
const HITS_FOR_A_MISS: usize = 4;
/// What a run compiles beyond this size is not start-up work.
const MAX_FRESH_SIZE: usize = 16 << 20;

pub struct BaselineCode {
    packs: &'static Packs,
    /// A hash of its features, which is part of every key.
    processor: u64,
    pub counter: HitCounter,
    fresh: Mutex<Fresh>,
}

#[derive(Default)]
struct Fresh {
    /// In `encoded`.
    places: Vec<(Key, Range<usize>)>,
    encoded: Writer,
}

impl BaselineCode {
    pub fn new(packs: &'static Packs, processor: u64) -> BaselineCode {
        BaselineCode { packs, processor, counter: HitCounter::default(), fresh: Mutex::default() }
    }

    fn key(&self, hash: u64) -> Key {
        Key::new(Kind::Baseline, hash ^ self.processor)
    }

    pub fn find(&self, hash: u64) -> Option<Compiled> {
        self.counter.count(self.packs.find(self.key(hash)).and_then(|blob| Compiled::decode(blob.bytes)))
    }

    pub fn keep(&self, hash: u64, code: &Compiled) {
        let Fresh { places, encoded } = &mut *self.fresh.lock();
        let start = encoded.bytes.len();
        if start < MAX_FRESH_SIZE {
            code.encode(encoded);
            places.push((self.key(hash), start..encoded.bytes.len()));
        }
    }

    pub fn is_worth_a_save(&self) -> bool {
        self.fresh.lock().places.len() * HITS_FOR_A_MISS > self.counter.hits()
    }

    pub fn save(&self, to: &mut PackWriter) {
        let Fresh { places, encoded } = std::mem::take(&mut *self.fresh.lock());
        for (key, place) in places {
            to.add(key, &encoded.bytes[place]);
        }
    }
}
