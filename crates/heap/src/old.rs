//! The old space: its objects, and the holes that marking finds between them.
//!
//! Nothing sweeps. The marks become the map of the words in use, and promotion looks for its holes there as it goes, one
//! *stretch* of the space at a time. A hole belongs to one of two lanes by its size, so that small objects do not break up
//! wide holes while narrow ones are left. Stretches that are wholly free join into *spans*, for large objects.
//!
//! Invariant: the map does not change during a minor collection, nor while a marker runs.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::bitmap::Bitmap;
use crate::object_map::ObjectMap;
use crate::space::Space;

pub(crate) const STRETCH: usize = 256 * 1024;
/// A stretch with less free than this is not worth a search, nor a span with less the keeping.
const LEAST_SEARCHED: usize = STRETCH / 32;
const LEAST_SPAN: usize = 1024;

/// The memory that no object has, and no thread has taken.
pub(crate) struct Supply {
    pub space: Space,
    /// For each lane, the stretches that it has yet to search, the lowest last.
    pub stretches: [Vec<Range<usize>>; 2],
    /// The lowest last.
    spans: Vec<Range<usize>>,
}

pub(crate) struct Old {
    pub supply: Supply,
    pub map: ObjectMap,
    /// The bytes of its objects, dead ones too until marking finds them.
    pub used: usize,
    /// Its top when its dead objects were last found.
    last_top: usize,
    /// What has been filled, and is not in the map yet.
    unmapped: Vec<Range<usize>>,
}

impl Supply {
    /// Between `least` and `wanted` bytes of a span.
    pub fn take_span(&mut self, least: usize, wanted: usize) -> Option<Range<usize>> {
        let index = self.spans.iter().rposition(|span| span.len() >= least)?;
        let span = &mut self.spans[index];
        let taken = span.start..span.start + wanted.min(span.len());
        span.start = taken.end;
        if span.len() < LEAST_SPAN {
            self.spans.remove(index);
        }
        Some(taken)
    }

    /// The same, or else from the top.
    pub fn take(&mut self, least: usize, wanted: usize) -> Option<Range<usize>> {
        self.take_span(least, wanted).or_else(|| self.space.take(least, wanted))
    }

    /// Takes back the unwritten end of what `take` has given.
    pub fn give_back(&mut self, rest: Range<usize>) {
        match self.spans.last_mut() {
            _ if rest.end == self.space.top => self.space.top = rest.start,
            Some(span) if span.start == rest.end => span.start = rest.start,
            _ if rest.len() >= LEAST_SPAN => self.spans.push(rest),
            _ => {}
        }
    }

    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }
}

impl Old {
    /// The space may slide down to the start of `covered`.
    pub fn new(space: Space, covered: Range<usize>) -> io::Result<Old> {
        let supply = Supply { space, stretches: Default::default(), spans: Vec::new() };
        Ok(Old {
            supply,
            map: ObjectMap::new(covered, space.start)?,
            used: 0,
            last_top: space.top,
            unmapped: Vec::new(),
        })
    }

    /// From its start to its top.
    pub fn range(&self) -> Range<usize> {
        self.supply.space.range()
    }

    /// The same in bytes: its objects and its holes.
    pub fn extent(&self) -> usize {
        self.supply.space.used()
    }

    /// Whether it has had to grow, which says that the holes it still has are of no use.
    pub fn has_outgrown_holes(&self) -> bool {
        self.supply.space.top > self.last_top + STRETCH
    }

    /// Threads that promote at once leave holes.
    pub fn allow_holes(&mut self, covered: Range<usize>) -> io::Result<()> {
        if self.map.used.is_none() {
            let used = Bitmap::new(covered)?;
            if self.extent() > 0 {
                used.set(self.range());
            }
            self.map.used = Some(Arc::new(used));
        }
        Ok(())
    }

    pub fn note_filled(&mut self, range: Range<usize>) {
        self.used += range.len();
        if self.map.used.is_some() && !range.is_empty() {
            self.unmapped.push(range);
        }
    }

    pub fn is_mapped(&self) -> bool {
        self.unmapped.is_empty()
    }

    /// Every object must have its header, and nothing may be reading the map.
    pub fn update_map(&mut self) {
        if let Some(used) = &self.map.used {
            for range in self.unmapped.drain(..) {
                used.set(range);
            }
        }
    }

    /// After a compaction of the whole heap.
    pub fn reset_dense(&mut self, range: Range<usize>) {
        self.supply.space.start = range.start;
        self.supply.space.truncate(range.end);
        (self.supply.stretches, self.supply.spans) = Default::default();
        (self.map.used, self.map.floor, self.used) = (None, range.start, range.len());
        self.last_top = range.end;
    }

    /// After marking: all that is not `live` is free.
    pub fn reset_to(&mut self, live: Bitmap) {
        let (mut searched, mut spans) = (Vec::new(), Vec::<Range<usize>>::new());
        self.used = 0;
        for stretch in stretches(self.range()) {
            let used = live.count(stretch.clone());
            self.used += used;
            match spans.last_mut() {
                Some(span) if used == 0 && span.end == stretch.start => span.end = stretch.end,
                _ if used == 0 => spans.push(stretch),
                _ if stretch.len() - used >= LEAST_SEARCHED => searched.push(stretch),
                _ => {}
            }
        }
        if let Some(span) = spans.pop_if(|span| span.end == self.supply.space.top) {
            self.supply.space.truncate(span.start);
        }
        searched.reverse();
        spans.reverse();
        (self.supply.stretches, self.supply.spans) = ([searched.clone(), searched], spans);
        (self.map.used, self.last_top) = (Some(Arc::new(live)), self.supply.space.top);
    }
}

/// The stretches that `range` touches, cut to it.
pub(crate) fn stretches(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let starts = (range.start / STRETCH * STRETCH..range.end).step_by(STRETCH);
    starts.map(move |start| start.max(range.start)..range.end.min(start + STRETCH)).filter(|it| !it.is_empty())
}
