//! Memory for compiled code and its data.
//!
//! Pools, cells and counters are on pages of their own, within reach of the code, because a store near running code
//! empties the processor's pipeline.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering::*};

use grimsey_os::{ExecutableMemory, HUGE_PAGE, Region, huge_pages};
use range_alloc::RangeAllocator;

use crate::code::Code;
use crate::mortal;
use crate::sync::{Mutex, rank};

/// The most that code and its data can be allowed together.
pub const MAX_CODE_CACHE: usize = 512 << 20;
const LEAST_SPAN: usize = 16 << 20;
/// Code starts at multiples of this, and the index has an entry for each.
const GRANULE: usize = 64;

/// Less retired code than this is not worth stopping the world for.
const LEAST_GARBAGE: usize = 4 << 20;

pub(crate) struct CodeCache {
    /// Its data are the pools and cells, and then the counters.
    memory: ExecutableMemory,
    index: Region,
    pub limit: usize,
    spaces: Mutex<Spaces>,
    /// The published code, oldest first.
    pub all: Mutex<Vec<&'static Code>, rank::CodeList>,
    retired_bytes: AtomicUsize,

    counters: Mutex<RangeAllocator<usize>>,
}

struct Spaces {
    code: RangeAllocator<usize>,
    data: RangeAllocator<usize>,
    used: usize,
}

/// The addresses that one compiled method has been given.
pub(crate) struct CodeBlock {
    pub code: Range<usize>,
    /// Aligned to 8 bytes.
    pub data: Range<usize>,
}

impl CodeBlock {
    pub fn size(&self) -> usize {
        self.code.len() + self.data.len()
    }
}

/// The address space of the code, and that of its data, with room for holes. The counters have half as much.
fn span(limit: usize) -> usize {
    (2 * limit).clamp(LEAST_SPAN, MAX_CODE_CACHE).next_multiple_of(HUGE_PAGE)
}

/// All the address space that a cache takes.
pub(crate) fn reservation(limit: usize) -> usize {
    span(limit) / 8 * 29
}

impl CodeCache {
    pub fn new(limit: usize) -> io::Result<CodeCache> {
        let span = span(limit);
        let memory = ExecutableMemory::new(span, span + span / 2)?;
        let part = |start: usize| RangeAllocator::new(start..start + span);
        Ok(CodeCache {
            spaces: Mutex::new(Spaces { code: part(memory.code().start), data: part(memory.data().start), used: 0 }),
            counters: Mutex::new(RangeAllocator::new(memory.data().start + span..memory.data().end)),
            memory,
            index: Region::anywhere(span / GRANULE * size_of::<usize>())?,
            limit,
            all: Mutex::default(),
            retired_bytes: AtomicUsize::new(0),
        })
    }

    /// Counters outlive code, so they are outside the limit. Empty once there is no room.
    pub fn take_counters(&self, count: usize) -> &'static [AtomicU32] {
        let Ok(bytes) = self.counters.lock().allocate_range(4 * count) else { return &[] };
        huge_pages::grow(self.memory.data().start + span(self.limit), bytes.clone());
        // SAFETY: these bytes of the region, which the VM keeps for good, are zero and no one else's.
        unsafe { std::slice::from_raw_parts(bytes.start as *const _, count) }
    }

    /// No code that counts with them is left.
    pub fn return_counters(&self, counters: &[AtomicU32]) {
        if !counters.is_empty() {
            for counter in counters {
                counter.store(0, Relaxed);
            }
            let Range { start, end } = counters.as_ptr_range();
            self.counters.lock().free_range(start.addr()..end.addr());
        }
    }

    /// `None` when the cache is full.
    pub fn reserve(&self, code_size: usize, data_size: usize) -> Option<CodeBlock> {
        // One byte more, since a return address may be the code's end.
        let (code_size, data_size) = ((code_size + 1).next_multiple_of(GRANULE), data_size.max(1).next_multiple_of(8));
        let spaces = &mut *self.spaces.lock();
        if spaces.used + code_size + data_size > self.limit {
            return None;
        }
        let code = spaces.code.allocate_range(code_size).ok()?;
        let Ok(data) = spaces.data.allocate_range(data_size) else {
            spaces.code.free_range(code);
            return None;
        };
        spaces.used += code_size + data_size;
        huge_pages::grow(self.memory.code().start, code.clone());
        huge_pages::grow(self.memory.data().start, data.clone());
        Some(CodeBlock { code, data })
    }

    pub fn used(&self) -> usize {
        self.spaces.lock().used
    }

    pub fn note_retired(&self, block: &CodeBlock) {
        self.retired_bytes.fetch_add(block.size(), Relaxed);
    }

    /// Whether enough code has retired to be worth freeing. An answer of true starts the count again.
    pub fn claim_collection(&self) -> bool {
        let retired = self.retired_bytes.load(Relaxed);
        retired > LEAST_GARBAGE && retired > self.used() / 4 && self.retired_bytes.swap(0, Relaxed) > 0
    }

    /// Fills the room that was reserved for `code`, and makes it known to stack walks.
    pub fn commit(&self, code: Code, bytes: &[u8]) -> &'static Code {
        assert!(bytes.len() < code.block.code.len());
        let code = mortal::keep(code);
        // SAFETY: `reserve` has given these bytes to this code alone.
        unsafe { self.memory.write(code.start(), bytes) };
        for entry in self.entries_of(code) {
            entry.store(std::ptr::from_ref(code).cast_mut(), Release);
        }
        code
    }

    /// # Safety
    /// The bytes take the place of whole instructions of committed code, which no thread runs meanwhile.
    pub unsafe fn patch(&self, address: usize, bytes: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe { self.memory.write(address, bytes) }
    }

    /// Returns its room, which counts as free but is not given out before `release`.
    ///
    /// # Safety
    /// `code` came from `commit`, and nothing refers to it or runs it any more.
    pub unsafe fn free(&self, code: &'static Code) -> CodeBlock {
        for entry in self.entries_of(code) {
            entry.store(std::ptr::null_mut(), Relaxed);
        }
        // SAFETY: `commit` has kept it, and the caller promises that it is unused.
        let Code { block, .. } = unsafe { mortal::take(code) };
        self.spaces.lock().used -= block.size();
        block
    }

    pub fn release(&self, block: CodeBlock) {
        let mut spaces = self.spaces.lock();
        spaces.code.free_range(block.code);
        spaces.data.free_range(block.data);
    }

    #[inline]
    pub fn find(&self, pc: usize) -> Option<&'static Code> {
        let entry = self.index().get(pc.wrapping_sub(self.memory.code().start) / GRANULE)?;
        // SAFETY: null, or committed code, which is not freed while a stack has the address.
        unsafe { entry.load(Acquire).as_ref() }
    }

    fn entries_of(&self, code: &Code) -> &[AtomicPtr<Code>] {
        &self.index()[(code.start() - self.memory.code().start) / GRANULE..][..code.block.code.len() / GRANULE]
    }

    #[inline]
    fn index(&self) -> &[AtomicPtr<Code>] {
        // SAFETY: the region has that many words, which start as null.
        unsafe { std::slice::from_raw_parts(self.index.start() as *const _, self.index.size() / size_of::<usize>()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_apart_and_end_after_their_last_return_address() {
        let cache = CodeCache::new(1 << 20).unwrap();
        let (first, second) = (cache.reserve(GRANULE, 0).unwrap(), cache.reserve(1, 12).unwrap());
        assert!(first.code.contains(&(first.code.start + GRANULE)));
        assert!(first.code.end <= second.code.start && first.data.end <= second.data.start);
        assert!(second.code.start.is_multiple_of(GRANULE) && second.data.start.is_multiple_of(8));
        assert_eq!(cache.used(), first.size() + second.size());
    }

    #[test]
    fn the_limit_counts_code_and_data_but_not_counters() {
        let cache = CodeCache::new(1 << 16).unwrap();
        assert!(cache.reserve(1 << 15, 1 << 15).is_none());
        assert_eq!(cache.used(), 0);
        assert_eq!(cache.take_counters(1 << 16).len(), 1 << 16);
        assert!(cache.reserve(1 << 15, 1 << 14).is_some());
    }

    #[test]
    fn counters_start_at_zero_when_they_are_used_again() {
        let cache = CodeCache::new(1 << 16).unwrap();
        let first = cache.take_counters(3);
        first[2].store(7, Relaxed);
        cache.return_counters(first);
        let second = cache.take_counters(3);
        assert_eq!((second.as_ptr(), second[2].load(Relaxed)), (first.as_ptr(), 0));
    }

    #[test]
    fn retired_code_asks_for_one_collection_once_there_is_much_of_it() {
        let cache = CodeCache::new(64 << 20).unwrap();
        let block = cache.reserve(LEAST_GARBAGE / 2, 0).unwrap();
        cache.note_retired(&block);
        assert!(!cache.claim_collection());
        cache.note_retired(&block);
        assert!(cache.claim_collection() && !cache.claim_collection());
    }
}
