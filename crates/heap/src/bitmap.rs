//! One bit for each word of the heap.

use std::io;
use std::ops::Range;

use grimsey_os::Region;

use crate::x86_64::count_ones;

/// The heap bytes that one bitmap word covers.
pub(crate) const BLOCK: usize = 512;

pub(crate) struct Bitmap {
    base: usize,
    bits: Region,
}

impl Bitmap {
    pub fn new(covered: Range<usize>) -> io::Result<Bitmap> {
        Ok(Bitmap { base: covered.start, bits: Region::anywhere((covered.len() / BLOCK + 1) * 8)? })
    }

    #[inline(always)]
    pub fn block(&self, address: usize) -> usize {
        (address - self.base) / BLOCK
    }

    #[inline(always)]
    pub fn word(&self, block: usize) -> u64 {
        self.bits.words()[block]
    }

    #[inline(always)]
    pub fn get(&self, address: usize) -> bool {
        self.word(self.block(address)) >> (address / 8 % 64) & 1 != 0
    }

    /// The number of set bits in the block of `address` that come before it.
    #[inline(always)]
    pub fn rank(&self, address: usize) -> u32 {
        count_ones(self.word(self.block(address)) & ((1 << (address / 8 % 64)) - 1))
    }

    #[inline(always)]
    pub fn set(&mut self, range: Range<usize>) {
        let (first, last) = (self.block(range.start), self.block(range.end - 8));
        let (head, tail) = (!0u64 << (range.start / 8 % 64), !0u64 >> (63 - (range.end - 8) / 8 % 64));
        let words = self.bits.words_mut::<u64>();
        if first == last {
            words[first] |= head & tail;
        } else {
            words[first] |= head;
            words[first + 1..last].fill(!0);
            words[last] |= tail;
        }
    }

    /// The first address in `range` whose bit is `value`, or the end of the range.
    #[inline(always)]
    pub fn find(&self, value: bool, range: Range<usize>) -> usize {
        let mut address = range.start;
        while address < range.end {
            let word = self.word(self.block(address));
            let rest = (if value { word } else { !word }) >> (address / 8 % 64);
            if rest != 0 {
                return range.end.min(address + rest.trailing_zeros() as usize * 8);
            }
            address = (address / BLOCK + 1) * BLOCK;
        }
        range.end
    }
}
