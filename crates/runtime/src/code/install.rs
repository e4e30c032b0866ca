//! The one way into the code cache, for fresh and for saved code of both tiers.
//!
//! It has two steps. [`NewCode::place`] does nearly all the work, while the thread counts as stopped: it takes room, lays
//! the data out and relocates. [`Placed::publish`] runs as a mutator, and is short: it fills the class pool, checks the
//! assumptions and sends calls to the code.
//!
//! Invariant: installing loads no class and runs no Java, and no safepoint comes between filling the pool and telling its
//! holder of it.

use std::sync::atomic::{AtomicBool, Ordering::*};

use grimsey_bytecode::Target;
use grimsey_heap::Ref;

use super::compiled_method::PoolWord;
use super::view::DebugInfo;
use super::{Assumption, CallCell, Code, CodeKind, eviction};
use crate::compiler::Datum;
use crate::{Thread, Version, vm};

/// What a compiler has made, in the form that both tiers share.
pub(super) struct NewCode {
    pub version: &'static Version,
    pub kind: CodeKind,
    pub bytes: Vec<u8>,
    pub cells: Vec<CallCell>,
    pub literals: Vec<u32>,
    /// The length of its class pool.
    pub object_count: usize,
    /// The instruction at which a running loop enters it, unless it is for calls.
    pub osr_entry: Option<Target>,
    /// See [`DebugInfo::positions`].
    pub positions: Box<[(u32, u32)]>,
}

/// Code that is in the cache, and that nothing leads to yet.
#[must_use]
pub(super) struct Placed(&'static Code);

impl NewCode {
    /// The thread is stopped. Each relocation is the end of four bytes that are to hold the distance to a datum.
    /// `None` if the cache has no room.
    pub fn place(self, t: &mut Thread, relocations: impl Iterator<Item = (u32, Datum)>) -> Option<Placed> {
        let NewCode { version, kind, mut bytes, cells, literals, object_count, osr_entry, positions } = self;
        let data_size = size_of_val(&cells[..]) + size_of::<PoolWord>() * (literals.len() + object_count);
        let block = eviction::reserve(t, bytes.len(), data_size)?;
        let mut next = block.data.start;
        // SAFETY: the room has just been reserved for these three, and lasts as long as the code. All are aligned as it is.
        let (cells, literals, objects) = unsafe {
            (
                move_to(&mut next, cells.into_iter()),
                move_to(&mut next, literals.into_iter().map(PoolWord::new)),
                move_to(&mut next, std::iter::repeat_n(0, object_count).map(PoolWord::new)),
            )
        };
        for (end, datum) in relocations {
            let address = match datum {
                Datum::Cell(index) => std::ptr::from_ref(&cells[index as usize]).addr(),
                Datum::Hits(index) => cells[index as usize].hits.as_ptr().addr(),
                Datum::Counter(index) => version.profile().counters[index as usize].as_ptr().addr(),
                Datum::Literal(index) => literals[index as usize].slot.address(),
                Datum::Class(index) => objects[index as usize].slot.address(),
            };
            let end = end as usize;
            bytes[end - 4..end].copy_from_slice(&((address - (block.code.start + end)) as u32).to_le_bytes());
        }
        let debug_info = DebugInfo { length: bytes.len() as u32, positions };
        let (is_retired, was_seen) = (AtomicBool::new(false), AtomicBool::new(true));
        let code = Code {
            version,
            block,
            objects,
            literals,
            cells,
            kind,
            osr_entry,
            debug_info,
            is_retired,
            was_seen,
            may_be_frozen: 0.into(),
        };
        Some(Placed(vm().code.cache.commit(code, &bytes)))
    }
}

impl Placed {
    /// `objects` are those of the class pool, or `None` for one that has died. Drops the code if what it relies on has
    /// changed meanwhile.
    pub fn publish(
        self,
        t: &Thread,
        objects: impl Iterator<Item = Option<Ref>>,
        assumptions: &[Assumption],
        remarks: Vec<String>,
    ) -> Option<&'static Code> {
        let code = self.0;
        let is_published = !code.method().holder.is_unloaded()
            && fill_class_pool(code, objects)
            && vm().code.hierarchy.depend(code, assumptions, || make_current(code));
        if !is_published {
            self.discard();
            return None;
        }
        vm().stats.code_bytes.add(code.debug_info.length.into());
        code.announce(t, remarks);
        Some(code)
    }

    pub fn discard(self) {
        // SAFETY: nothing has been told of it.
        vm().code.cache.release(unsafe { vm().code.cache.free(self.0) });
    }
}

fn fill_class_pool(code: &Code, objects: impl Iterator<Item = Option<Ref>>) -> bool {
    for (slot, object) in code.class_pool().zip(objects) {
        let Some(object) = object else { return false };
        slot.set(object);
    }
    true
}

fn make_current(code: &'static Code) {
    let (holder, profile, address) = (code.method().holder, code.profile(), std::ptr::from_ref(code).cast_mut());
    vm().code.cache.all.lock().push(code);
    let mut holdings = holder.state.holdings.lock();
    holder.write_held(|| holdings.code.push(code));
    match (&code.kind, code.osr_entry) {
        (CodeKind::Baseline { .. }, _) => profile.baseline.store(address, Release),
        (CodeKind::Optimized { .. }, None) => profile.optimized.store(address, Release),
        (CodeKind::Optimized { .. }, Some(index)) => profile.osr_entries.lock().push((index, code)),
    }
    profile.choose_entry(code.version);
}

/// Moves `items` to the address `next`, and advances that.
///
/// # Safety
/// The memory is aligned, large enough, and used for nothing else for as long as the result is.
unsafe fn move_to<T>(next: &mut usize, items: impl Iterator<Item = T>) -> &'static [T] {
    let start = *next;
    for item in items {
        // SAFETY: the caller's promise.
        unsafe { (*next as *mut T).write(item) };
        *next += size_of::<T>();
    }
    // SAFETY: so many have just been written.
    unsafe { std::slice::from_raw_parts(start as *const T, (*next - start) / size_of::<T>()) }
}
