//! Memory for compiled code and its data.
//!
//! Code is in one shared anonymous mapping with two views, one writable and one executable: `mprotect` would fault
//! running threads, and `perf` ignores its map for code that has a file. Pools and cells are on pages of their own,
//! within reach of `rip`, because a store near running code empties the processor's pipeline.

use std::io;
use std::sync::atomic::{AtomicPtr, Ordering::*};

use grimsey_heap::Region;
use parking_lot::Mutex;

use super::Code;

const CODE_SIZE: usize = 512 << 20;
const DATA_SIZE: usize = 512 << 20;
/// Code starts at multiples of this, and the index has an entry for each.
const GRANULE: usize = 64;

pub(super) struct CodeCache {
    /// The executable view, and then the data.
    region: Region,
    writable: usize,
    index: Region,
    /// The bytes of code and of data that are in use.
    used: Mutex<(usize, usize)>,
}

/// Room that one compiled method has been given.
pub(super) struct Room {
    pub code: usize,
    /// Zeroed, and aligned to 8 bytes.
    pub data: usize,
}

impl CodeCache {
    pub fn new() -> io::Result<CodeCache> {
        let region = Region::anywhere(CODE_SIZE + DATA_SIZE)?;
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: makes a new mapping, and a second view of it over the start of `region`, which is ours and unused.
        let writable = unsafe {
            let writable =
                libc::mmap(std::ptr::null_mut(), CODE_SIZE, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
            let executable = region.start() as *mut libc::c_void;
            if writable == libc::MAP_FAILED
                || libc::mremap(writable, 0, CODE_SIZE, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, executable)
                    == libc::MAP_FAILED
                || libc::mprotect(executable, CODE_SIZE, libc::PROT_READ | libc::PROT_EXEC) != 0
            {
                return Err(io::Error::last_os_error());
            }
            writable as usize
        };
        Ok(CodeCache {
            region,
            writable,
            index: Region::anywhere(CODE_SIZE / GRANULE * size_of::<usize>())?,
            used: Mutex::default(),
        })
    }

    /// `None` when the cache is full.
    pub fn reserve(&self, code_size: usize, data_size: usize) -> Option<Room> {
        let mut used = self.used.lock();
        // One byte more, since a return address may be the code's end.
        let after = (used.0 + (code_size + 1).next_multiple_of(GRANULE), used.1 + data_size.next_multiple_of(8));
        let (code, data) =
            (after.0 <= CODE_SIZE && after.1 <= DATA_SIZE).then(|| std::mem::replace(&mut *used, after))?;
        Some(Room { code: self.region.start() + code, data: self.region.start() + CODE_SIZE + data })
    }

    /// Fills the room that was reserved for `code`, and makes it known to stack walks.
    pub fn commit(&self, code: &'static Code, bytes: &[u8]) {
        assert_eq!(bytes.len(), code.size);
        let offset = code.start - self.region.start();
        // SAFETY: `reserve` has given these bytes to this code alone.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), (self.writable + offset) as *mut u8, bytes.len()) };
        for entry in &self.index()[offset / GRANULE..=(offset + code.size) / GRANULE] {
            entry.store(std::ptr::from_ref(code).cast_mut(), Release);
        }
    }

    #[inline]
    pub fn find(&self, pc: usize) -> Option<&'static Code> {
        let entry = self.index().get(pc.wrapping_sub(self.region.start()) / GRANULE)?;
        // SAFETY: null, or committed code, which is never freed.
        unsafe { entry.load(Acquire).as_ref() }
    }

    #[inline]
    fn index(&self) -> &[AtomicPtr<Code>] {
        // SAFETY: the region has that many words, which start as null.
        unsafe { std::slice::from_raw_parts(self.index.start() as *const _, CODE_SIZE / GRANULE) }
    }
}
