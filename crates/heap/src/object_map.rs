//! Finding the objects of the old space from an address.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use grimsey_os::Region;

use crate::Ref;
use crate::barrier::CARD;
use crate::bitmap::Bitmap;
use crate::x86_64::prefetch;

/// How far ahead of the cards being scanned the next are fetched, in runs.
const LOOKAHEAD: usize = 3;

/// A clone shares its tables.
#[derive(Clone)]
pub(crate) struct ObjectMap {
    base: usize,
    /// For each card whose first word is in use, the object that covers that word.
    starts: Arc<Region>,
    /// The words that are in use, or `None` while the space has no holes. Nothing reads a hole: its objects' classes may
    /// have gone.
    pub used: Option<Arc<Bitmap>>,
    /// The space's first address.
    pub floor: usize,
}

impl ObjectMap {
    pub fn new(covered: Range<usize>, floor: usize) -> io::Result<ObjectMap> {
        let starts = Arc::new(Region::anywhere((covered.len() / CARD + 1) * 4)?);
        Ok(ObjectMap { base: covered.start, starts, used: None, floor })
    }

    #[inline(always)]
    fn starts(&self) -> &[AtomicU32] {
        // SAFETY: the mapping is aligned and that long, and is used in no other way.
        unsafe { std::slice::from_raw_parts(self.starts.start() as *const AtomicU32, self.starts.size() / 4) }
    }

    #[inline(always)]
    pub fn record(&self, address: usize, size: usize) {
        let offset = address - self.base;
        // Most objects cover no card's first byte.
        if offset.wrapping_neg() % CARD < size {
            for start in &self.starts()[offset.div_ceil(CARD)..(offset + size).div_ceil(CARD)] {
                start.store(Ref::at(address).0, Relaxed);
            }
        }
    }

    /// The start of the object that covers the first byte of the card of `address`, which is in use.
    #[inline(always)]
    pub fn covering(&self, address: usize) -> usize {
        Ref(self.starts()[(address - self.base) / CARD].load(Relaxed)).address().max(self.floor)
    }

    /// The first address of `range` that is in use, or its end.
    #[inline(always)]
    pub fn skip_hole(&self, range: Range<usize>) -> usize {
        match &self.used {
            Some(used) => used.find(true, range),
            None => range.start,
        }
    }

    /// Gives `visit` each object that has a byte in one of the runs of cards, with that run. It returns the object's size.
    #[inline(always)]
    pub fn walk(&self, runs: &[Range<usize>], mut visit: impl FnMut(Ref, &Range<usize>) -> usize) {
        for (index, run) in runs.iter().enumerate() {
            if let Some(later) = runs.get(index + LOOKAHEAD) {
                self.prefetch(later.start);
            }
            let mut address = self.skip_hole(run.clone());
            if address == run.start {
                address = self.covering(address);
            }
            while address < run.end {
                address += visit(Ref::at(address), run);
                address = self.skip_hole(address..run.end);
            }
        }
    }

    #[inline(always)]
    fn prefetch(&self, card: usize) {
        prefetch(self.starts.start() + (card - self.base) / CARD * 4);
        if let Some(used) = &self.used {
            used.prefetch(card);
        }
        for line in (card - 64..card + CARD).step_by(64) {
            prefetch(line);
        }
    }
}
