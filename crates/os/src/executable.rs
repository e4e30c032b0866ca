//! Memory that code is written to while other code in it runs.
//!
//! It is one shared anonymous mapping with two views, one writable and one executable: `mprotect` would fault running
//! threads, and `perf` ignores its map for code that has a file.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Region;

/// A page that both views have touched counts twice as resident, so the writable one is let go after this much.
const WRITE_WINDOW: usize = 128 << 10;

/// Code, and after it ordinary memory that the code can reach by a 32-bit distance.
pub struct ExecutableMemory {
    /// The executable view, and the data.
    region: Region,
    writable: Region,
    written: AtomicUsize,
}

impl ExecutableMemory {
    /// Both sizes are whole pages.
    pub fn new(code_size: usize, data_size: usize) -> io::Result<ExecutableMemory> {
        let (region, writable) = (Region::aligned(code_size + data_size)?, Region::shared(code_size)?);
        let (from, to) = (writable.start() as *mut libc::c_void, region.start() as *mut libc::c_void);
        // SAFETY: makes a second view of `writable` over the start of `region`, which is ours and unused.
        let has_failed = unsafe {
            libc::mremap(from, 0, code_size, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, to) == libc::MAP_FAILED
                || libc::mprotect(to, code_size, libc::PROT_READ | libc::PROT_EXEC) != 0
        };
        if has_failed {
            return Err(io::Error::last_os_error());
        }
        Ok(ExecutableMemory { region, writable, written: AtomicUsize::new(0) })
    }

    #[inline]
    pub fn code(&self) -> Range<usize> {
        self.region.start()..self.region.start() + self.writable.size()
    }

    pub fn data(&self) -> Range<usize> {
        self.code().end..self.region.end()
    }

    /// Puts code at `address`, where any thread may run it once it has been told so with release ordering.
    ///
    /// # Safety
    /// No thread runs or writes those addresses meanwhile.
    pub unsafe fn write(&self, address: usize, bytes: &[u8]) {
        let (code, end) = (self.code(), address + bytes.len());
        assert!(code.start <= address && end <= code.end);
        let to = self.writable.start() + (address - code.start);
        // SAFETY: the range was just checked, and is the caller's alone.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), to as *mut u8, bytes.len()) };
        flush_instruction_cache(address..end);
        let written = self.written.fetch_add(bytes.len(), Relaxed);
        if written / WRITE_WINDOW != (written + bytes.len()) / WRITE_WINDOW {
            // Being shared, the pages keep their contents.
            self.writable.release(self.writable.start()..self.writable.end());
        }
    }
}

/// x86-64 keeps its instruction cache coherent, across views too.
#[cfg(target_arch = "x86_64")]
fn flush_instruction_cache(_: Range<usize>) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_where_it_was_put_even_after_the_writable_view_was_let_go() {
        const RETURN_42: [u8; 6] = [0xb8, 42, 0, 0, 0, 0xc3];
        let memory = ExecutableMemory::new(1 << 20, crate::page_size()).unwrap();
        let start = memory.code().start;
        // SAFETY: only this thread has the memory, and the first bytes are a function of that type.
        let function = unsafe {
            memory.write(start, &RETURN_42);
            memory.write(start + 64, &vec![0xcc; 2 * WRITE_WINDOW]);
            std::mem::transmute::<usize, extern "C" fn() -> u32>(start)
        };
        assert_eq!(function(), 42);
    }
}
