//! Method ids: the addresses of entry slots, in a table beneath the card table.
//!
//! Every call goes through the callee's slot, so a change of tier is one store. The slots of a freed method are used
//! again, so a [`MethodId`] means something only while its class is alive. Whoever keeps an id beyond that, as native code
//! does with a `jmethodID`, gets a [`StableId`], whose slot is never given out again.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::*};

use grimsey_heap::barrier::TABLE as CARD_TABLE;
use grimsey_os::{Region, huge_pages, program_break};

use crate::sync::Mutex;
use crate::{Method, Version, vm};

const LOWEST_ADDRESS: usize = 0x1000_0000;
const TABLE_SIZE: usize = 0x3000_0000;
/// The table is mapped in steps of this size.
const STEP: usize = 4 << 20;
const SLOT: u32 = size_of::<EntrySlot>() as u32;
/// Set in [`EntrySlot::version`] beside the address of a method that has no version yet.
const UNPREPARED: usize = 1;

/// What changes of a method.
#[repr(C)]
pub(crate) struct EntrySlot {
    /// Where a call jumps to. It is first, so that `call [id]` calls the method.
    pub entry: AtomicUsize,
    /// The address of its current version. Zero if the slot is free, or serves as a class's key.
    pub version: AtomicUsize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct MethodId(pub(crate) u32);

impl MethodId {
    pub fn bits(self) -> u32 {
        self.0
    }

    /// `None` unless the bits are the id of some method now.
    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Option<MethodId> {
        let table = &vm().classes.entries;
        let is_given = bits.is_multiple_of(SLOT) && (table.start..table.top.load(Relaxed)).contains(&(bits as usize));
        (is_given && MethodId(bits).slot().version.load(Relaxed) != 0).then_some(MethodId(bits))
    }

    #[inline]
    pub(crate) fn slot(self) -> &'static EntrySlot {
        // SAFETY: ids are made only by the table, which is never unmapped.
        unsafe { &*(self.0 as usize as *const EntrySlot) }
    }

    /// The method's class is alive.
    #[inline]
    pub(crate) fn method(self) -> &'static Method {
        let word = self.slot().version.load(Acquire);
        assert!(word != 0, "the method has not been freed");
        // SAFETY: the word is one of these two, and is zeroed before they are freed.
        unsafe {
            if word & UNPREPARED == 0 {
                (*(word as *const Version)).method
            } else {
                &*((word - UNPREPARED) as *const Method)
            }
        }
    }

    #[inline]
    pub(super) fn version(self) -> Option<&'static Version> {
        let word = self.slot().version.load(Acquire);
        // SAFETY: as in `method`.
        if word & UNPREPARED == 0 { unsafe { (word as *const Version).as_ref() } } else { None }
    }

    pub(super) fn assign(self, method: &'static Method) {
        self.slot().version.store(std::ptr::from_ref(method) as usize + UNPREPARED, Release);
    }

    /// The world is stopped.
    pub(super) fn replace_version(self, version: &'static Version) {
        self.slot().version.store(std::ptr::from_ref(version) as usize, Release);
    }

    /// Returns whether it has become the method's version. Another thread may have been first.
    pub(super) fn offer_first(self, version: &'static Version) -> bool {
        let unprepared = std::ptr::from_ref(version.method) as usize + UNPREPARED;
        self.slot().version.compare_exchange(unprepared, std::ptr::from_ref(version) as usize, AcqRel, Acquire).is_ok()
    }

    /// A signal handler may call this. The method is alive.
    pub(crate) fn stabilize(self) -> StableId {
        let (byte, bit) = vm().classes.entries.stable_bit(self);
        byte.fetch_or(bit, Relaxed);
        StableId(self)
    }
}

/// An id that never comes to mean another method. It is JNI's `jmethodID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct StableId(MethodId);

impl StableId {
    pub fn of(method: &Method) -> StableId {
        method.id.stabilize()
    }

    pub fn bits(self) -> u32 {
        self.0.bits()
    }

    /// The method that has this stable id. Any bits may be passed.
    #[inline]
    pub fn find(bits: usize) -> Option<&'static Method> {
        let id = MethodId::from_bits(bits.try_into().ok()?)?;
        vm().classes.entries.is_stable(id).then(|| id.method())
    }

    /// `None` once it has been freed. It may be dead already; if not, it lasts until the caller's next safepoint.
    pub fn method(self) -> Option<&'static Method> {
        StableId::find(self.bits() as usize)
    }
}

/// The ids that were taken at once. They are nearly always one run.
#[derive(Clone, Default)]
pub(super) struct Ids {
    run: Range<u32>,
    further: Vec<Range<u32>>,
}

impl Iterator for Ids {
    type Item = MethodId;

    fn next(&mut self) -> Option<MethodId> {
        while self.run.is_empty() {
            self.run = self.further.pop()?;
        }
        self.run.start += SLOT;
        Some(MethodId(self.run.start - SLOT))
    }
}

/// The runs of slots that can be used again.
#[derive(Default)]
struct FreeList {
    runs: Vec<Range<u32>>,
    bytes: u32,
}

impl FreeList {
    fn add(&mut self, id: MethodId) {
        self.bytes += SLOT;
        match self.runs.last_mut() {
            Some(run) if run.end == id.0 => run.end += SLOT,
            _ => self.runs.push(id.0..id.0 + SLOT),
        }
    }

    /// Takes so many bytes of slots, of which it has enough.
    fn take(&mut self, mut wanted: u32, ids: &mut Ids) {
        self.bytes -= wanted;
        while let (1.., Some(run)) = (wanted, self.runs.last_mut()) {
            let taken = run.start..run.end.min(run.start + wanted);
            (run.start, wanted) = (taken.end, wanted - taken.len() as u32);
            self.runs.pop_if(|run| run.start == run.end);
            if ids.run.is_empty() { ids.run = taken } else { ids.further.push(taken) }
        }
    }
}

pub(crate) struct EntryTable {
    state: Mutex<(FreeList, Vec<Region>)>,
    start: usize,
    top: AtomicUsize,
    /// A bit for each slot.
    stable: Region,
}

impl EntryTable {
    pub fn new() -> io::Result<EntryTable> {
        // A host's heap may lie here. It cannot grow past the table, and the C library then maps more elsewhere.
        let host_end = Some(program_break()).filter(|&end| end < CARD_TABLE).unwrap_or(0);
        let starts = (host_end.max(LOWEST_ADDRESS).next_multiple_of(STEP)..CARD_TABLE).step_by(STEP);
        let first = starts.map(|start| Region::at(start, STEP)).find(Result::is_ok);
        let first = first.unwrap_or_else(|| Region::at(LOWEST_ADDRESS, STEP))?;
        Ok(EntryTable {
            start: first.start(),
            top: AtomicUsize::new(first.start()),
            state: Mutex::new((FreeList::default(), vec![first])),
            stable: Region::anywhere(TABLE_SIZE / SLOT as usize / 8)?,
        })
    }

    /// `None` while some 50 million methods are alive or have stable ids.
    pub(super) fn take(&self, count: usize) -> Option<Ids> {
        let ((free, steps), wanted) = (&mut *self.state.lock(), count * SLOT as usize);
        let (start, reused) = (self.top.load(Relaxed), wanted.min(free.bytes as usize));
        let end = Some(start + wanted - reused).filter(|&end| end <= self.start + TABLE_SIZE)?;
        for step in steps.len()..(end - self.start).div_ceil(STEP) {
            steps.push(Region::at(self.start + step * STEP, STEP).ok()?);
        }
        self.top.store(end, Relaxed);
        huge_pages::grow(self.start, start..end);
        let mut ids = Ids { run: start as u32..end as u32, further: Vec::new() };
        free.take(reused as u32, &mut ids);
        Some(ids)
    }

    /// Their methods are about to be freed. The world is stopped, and no table has one of them as a key.
    pub(super) fn give_back(&self, ids: impl Iterator<Item = MethodId>) {
        let free = &mut self.state.lock().0;
        for id in ids {
            id.slot().entry.store(0, Relaxed);
            id.slot().version.store(0, Relaxed);
            if !self.is_stable(id) {
                free.add(id);
            }
        }
    }

    #[inline]
    fn is_stable(&self, id: MethodId) -> bool {
        let (byte, bit) = self.stable_bit(id);
        byte.load(Relaxed) & bit != 0
    }

    #[inline]
    fn stable_bit(&self, id: MethodId) -> (&AtomicU8, u8) {
        let number = (id.0 as usize - self.start) / SLOT as usize;
        // SAFETY: the region has a bit for each slot of the table, and starts as zeros.
        (unsafe { AtomicU8::from_ptr((self.stable.start() + number / 8) as *mut u8) }, 1 << (number % 8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The table has a fixed address, so there can be only one test of it.
    #[test]
    fn ids_are_used_again_unless_they_are_stable() {
        let table = EntryTable::new().unwrap();
        let take = |count| table.take(count).unwrap().collect::<Vec<_>>();
        let first = take(10);
        let (byte, bit) = table.stable_bit(first[4]);
        byte.fetch_or(bit, Relaxed);
        table.give_back(first.iter().copied());

        let mut second = take(12);
        second.sort_by_key(|id| id.0);
        let expected = (0..13).filter(|&number| number != 4).map(|number| MethodId(table.start as u32 + number * SLOT));
        assert_eq!(second, expected.collect::<Vec<_>>());

        for round in 1..2000 {
            table.give_back(take(round % 50).into_iter());
        }
        assert!(table.top.load(Relaxed) <= table.start + (13 + 49) * SLOT as usize);
        assert!(table.take(TABLE_SIZE / SLOT as usize).is_none());
        assert_eq!(take(3).len(), 3, "a refusal takes nothing");
    }
}
