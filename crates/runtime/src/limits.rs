//! Fitting the VM's reservations under `ulimit -v` and `ulimit -d`, which count address space although it is unused.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::Options;
use crate::code::code_cache_reservation;

const MIB: usize = 1 << 20;
/// The executable, the JDK's image and libraries, the card table and the first threads.
const FIXED_ADDRESS_SPACE: usize = 448 * MIB;
/// The part of that which is private and writable.
const FIXED_DATA: usize = 96 * MIB;
const CODE_SHARE: usize = 128;
const LEAST_CODE: usize = 4 * MIB;
const LEAST_HEAP: usize = 16 * MIB;
const LEAST_NURSERY: usize = 16 * MIB;
/// The first threads get ample stacks, up to this part of a limit.
const STACK_SHARE: usize = 16;

static IS_HEAP_CUT: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
struct Limit {
    flag: char,
    bytes: usize,
    fixed: usize,
}

static ADDRESS_SPACE: LazyLock<Option<Limit>> = LazyLock::new(|| read(libc::RLIMIT_AS, 'v', FIXED_ADDRESS_SPACE));
static DATA: LazyLock<Option<Limit>> = LazyLock::new(|| read(libc::RLIMIT_DATA, 'd', FIXED_DATA));

fn read(resource: libc::__rlimit_resource_t, flag: char, fixed: usize) -> Option<Limit> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it writes one `rlimit`.
    unsafe { libc::getrlimit(resource, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then_some(Limit { flag, bytes: limit.rlim_cur as usize, fixed })
}

fn all() -> impl Iterator<Item = Limit> {
    [*ADDRESS_SPACE, *DATA].into_iter().flatten()
}

impl Limit {
    fn code_cache(self) -> usize {
        (self.bytes / CODE_SHARE).max(LEAST_CODE)
    }

    /// For the old space and the nursery. A quarter of the room is left to threads and the C library, and some to tables.
    fn spaces(self) -> usize {
        self.bytes.saturating_sub(self.fixed + code_cache_reservation(self.code_cache())) / 4 * 3 / 16 * 15
    }

    fn heap(self) -> usize {
        (self.spaces().saturating_sub(LEAST_NURSERY) / MIB * MIB).max(LEAST_HEAP)
    }
}

pub fn are_set() -> bool {
    all().next().is_some()
}

/// The most that the heap's default size can be. HotSpot too leaves half of the address space to the rest.
pub fn largest_default_heap() -> usize {
    ADDRESS_SPACE.map_or(usize::MAX, |limit| limit.heap().min(limit.bytes / 2))
}

/// HotSpot starts with any `-Xmx` under `ulimit -d`, and fails only once the program wants more than that.
pub(crate) fn fit(options: &mut Options) {
    options.code_cache_size = all().map(Limit::code_cache).fold(options.code_cache_size, usize::min);
    if let Some(limit) = *DATA {
        IS_HEAP_CUT.store(limit.heap() < options.max_heap, Relaxed);
        options.max_heap = options.max_heap.min(limit.heap());
        options.initial_heap = options.initial_heap.min(options.max_heap);
    }
}

pub(crate) fn nursery_room(max_heap: usize) -> usize {
    all().map(|limit| limit.spaces().saturating_sub(max_heap).max(LEAST_NURSERY)).min().unwrap_or(usize::MAX)
}

pub(crate) fn has_room_for_stack(size: usize) -> bool {
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let total = ASKED.fetch_add(size, Relaxed) + size;
    all().all(|limit| total <= limit.bytes / STACK_SHARE)
}

/// The heap is full. Says so once if a limit has made it smaller than the options would have.
pub(crate) fn explain_full_heap(max_heap: usize) {
    if IS_HEAP_CUT.swap(false, Relaxed) {
        eprintln!("grimsey: the heap is full, and had room for only {} MiB{}", max_heap / MIB, note());
    }
}

/// To follow a message about memory that could not be had. Empty without limits.
pub fn note() -> String {
    all().map(|limit| format!(" (ulimit -{} is {})", limit.flag, limit.bytes >> 10)).collect()
}
