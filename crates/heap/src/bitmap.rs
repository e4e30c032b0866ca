//! One bit for each word of the heap.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use grimsey_os::Region;

use crate::x86_64::{count_ones, prefetch};

/// The heap bytes that one bitmap word covers.
pub(crate) const BLOCK: usize = 512;

/// Any number of threads may read it while one writes, or while several [`claim`](Bitmap::claim).
pub(crate) struct Bitmap {
    base: usize,
    bits: Region,
}

impl Bitmap {
    pub fn new(covered: Range<usize>) -> io::Result<Bitmap> {
        Ok(Bitmap { base: covered.start, bits: Region::anywhere((covered.len() / BLOCK + 1) * 8)? })
    }

    /// For bits that will be read at random.
    pub fn prefer_huge_pages(&self, range: Range<usize>) {
        let place = |address| self.bits.start() + self.block(address) * 8;
        self.bits.prefer_huge_pages(place(range.start)..place(range.end));
    }

    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is aligned and that long, and is used in no other way.
        unsafe { std::slice::from_raw_parts(self.bits.start() as *const AtomicU64, self.bits.size() / 8) }
    }

    #[inline(always)]
    pub fn block(&self, address: usize) -> usize {
        (address - self.base) / BLOCK
    }

    #[inline(always)]
    pub fn word(&self, block: usize) -> u64 {
        self.words()[block].load(Relaxed)
    }

    #[inline(always)]
    pub fn get(&self, address: usize) -> bool {
        self.word(self.block(address)) >> (address / 8 % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        prefetch(self.bits.start() + self.block(address) * 8);
    }

    /// The number of set bits in the block of `address` that come before it.
    #[inline(always)]
    pub fn rank(&self, address: usize) -> u32 {
        count_ones(self.word(self.block(address)) & ((1 << (address / 8 % 64)) - 1))
    }

    /// The bytes whose bits are set, in the blocks that `range` touches.
    pub fn count(&self, range: Range<usize>) -> usize {
        let words = &self.words()[self.block(range.start)..=self.block(range.end - 8)];
        words.iter().map(|word| 8 * count_ones(word.load(Relaxed)) as usize).sum()
    }

    /// Gives `change` each word that has bits of `range`, with their mask, until it returns false.
    #[inline(always)]
    fn change(&self, range: Range<usize>, change: impl Fn(&AtomicU64, u64) -> bool) -> bool {
        let (first, last) = (self.block(range.start), self.block(range.end - 8));
        let (head, tail) = (!0u64 << (range.start / 8 % 64), !0u64 >> (63 - (range.end - 8) / 8 % 64));
        let words = self.words();
        if first == last {
            return change(&words[first], head & tail);
        }
        if !change(&words[first], head) {
            return false;
        }
        for word in &words[first + 1..last] {
            change(word, !0);
        }
        change(&words[last], tail)
    }

    /// `range` is not empty, here and below.
    #[inline(always)]
    pub fn set(&self, range: Range<usize>) {
        self.change(range, |word, mask| {
            word.store(word.load(Relaxed) | mask, Relaxed);
            true
        });
    }

    pub fn clear(&self, range: Range<usize>) {
        self.change(range, |word, mask| {
            word.store(word.load(Relaxed) & !mask, Relaxed);
            true
        });
    }

    /// Sets an object's bits. Of the threads that try, one gets true.
    #[inline(always)]
    pub fn claim(&self, object: Range<usize>) -> bool {
        self.change(object, |word, mask| word.fetch_or(mask, Relaxed) & mask == 0)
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

    /// The runs of `range` whose bits are `value`, in address order.
    #[inline(always)]
    pub fn runs(&self, value: bool, mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = self.find(value, range.clone());
            range.start = self.find(!value, start..range.end);
            (start < range.start).then_some(start..range.start)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_object_is_claimed_by_one_thread() {
        let sizes = [8, 24, 40, 504, 16, 1600, 56].into_iter().cycle().take(20_000);
        let objects: Vec<_> = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size)..*end)).collect();
        let whole = 0..objects[objects.len() - 1].end;
        let bitmap = Bitmap::new(whole.clone()).unwrap();
        let claim_all = || objects.iter().filter(|&object| bitmap.claim(object.clone())).count();
        let won = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(claim_all)).map(|it| it.join().unwrap()));
        assert_eq!(won.iter().sum::<usize>(), objects.len());
        assert_eq!(bitmap.count(whole.clone()), whole.len());
    }
}
