//! Bump-allocated spaces.

use std::io;
use std::ops::Range;

use crate::{Ref, Region, cards};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    pub start: usize,
    pub top: usize,
    pub end: usize,
}

impl Space {
    pub fn new(start: usize, len: usize) -> Space {
        Space { start, top: start, end: start + len }
    }

    pub fn used(&self) -> usize {
        self.top - self.start
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.top
    }

    #[inline]
    pub fn bump(&mut self, size: usize) -> Option<usize> {
        let address = self.top;
        (size <= self.end - address).then(|| {
            self.top += size;
            address
        })
    }
}

/// For each card of the old space, the object that covers its first byte.
pub(crate) struct ObjectStarts {
    base: usize,
    table: Region,
}

impl ObjectStarts {
    pub fn new(covered: Range<usize>) -> io::Result<ObjectStarts> {
        Ok(ObjectStarts { base: covered.start, table: Region::anywhere((covered.len() / cards::SIZE + 1) * 4)? })
    }

    #[inline]
    pub fn record(&mut self, address: usize, size: usize) {
        let offset = address - self.base;
        for card in offset.div_ceil(cards::SIZE)..(offset + size).div_ceil(cards::SIZE) {
            self.table.words_mut()[card] = Ref::at(address).0;
        }
    }

    /// The start of the object that covers the first byte of the card that holds `address`.
    pub fn covering(&self, address: usize) -> usize {
        Ref(self.table.words()[(address - self.base) / cards::SIZE]).address()
    }
}
