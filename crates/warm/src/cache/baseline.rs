//! A program's baseline code.

use std::borrow::Cow;
use std::ops::Range;

use grimsey_runtime::compiler::Compiled;
use grimsey_runtime::sync::Mutex;
use grimsey_wire::Writer;

use super::Store;
use super::blobs::BlobFile;
use super::store::Update;

pub const BASELINE_PREFIX: &str = "baseline-";
/// Restoring a method saves a microsecond or two, and writing the file takes a millisecond. So the file is written again
/// only after a run with more than one miss for this many hits.
const HITS_FOR_A_MISS: usize = 4;
/// What a run compiles beyond this size is not start-up work.
const MAX_FRESH_SIZE: usize = 16 << 20;

pub struct BaselineCode {
    saved: Option<BlobFile>,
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
        BaselineCode { saved: BlobFile::open(store, &format!("{BASELINE_PREFIX}{entry}")), this_run: Mutex::default() }
    }

    pub fn find(&self, key: u64) -> Option<Compiled> {
        let saved = self.saved.as_ref()?;
        let code = Compiled::decode(&saved.read(key)?)?;
        let hits = &mut self.this_run.lock().hits;
        // A program that loads the same classes again and again must not grow by it.
        if hits.len() < saved.len() {
            hits.push(key);
        }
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
    pub fn update(&self, entry: &str, is_own: bool) -> Update {
        let this_run = std::mem::take(&mut *self.this_run.lock());
        let is_due = !is_own || this_run.fresh.len() * HITS_FOR_A_MISS > this_run.hits.len();
        Update { name: format!("{BASELINE_PREFIX}{entry}"), content: is_due.then(|| self.encode(this_run)) }
    }

    fn encode(&self, Use { hits, fresh, encoded }: Use) -> Vec<u8> {
        let mut blobs = self.saved.as_ref().map(|saved| saved.survivors(hits, fresh.len())).unwrap_or_default();
        for (key, place) in fresh {
            blobs.insert(key, Cow::Borrowed(&encoded.bytes[place]));
        }
        BlobFile::encode(&blobs)
    }
}
