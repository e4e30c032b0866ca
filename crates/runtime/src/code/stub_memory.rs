//! Executable memory for the stubs that are made as a program runs. There is none until the first is made.

use grimsey_os::ExecutableMemory;

use crate::sync::Mutex;

/// Many times the stub for the longest list of arguments.
const CHUNK: usize = 64 << 10;
/// A cache line.
const ALIGNMENT: usize = 64;

/// A signal handler reads this, so it takes no lock.
static CHUNKS: boxcar::Vec<ExecutableMemory> = boxcar::Vec::new();
/// How much of the last chunk is in use.
static USED: Mutex<usize> = Mutex::new(CHUNK);

/// Returns the address of the code, which stays for good.
pub(crate) fn add(code: &[u8]) -> Option<usize> {
    let mut used = USED.lock();
    if *used + code.len() > CHUNK {
        CHUNKS.push(ExecutableMemory::new(CHUNK, 0).ok()?);
        *used = 0;
    }
    let chunk = &CHUNKS[CHUNKS.count() - 1];
    let address = chunk.code().start + *used;
    *used += code.len().next_multiple_of(ALIGNMENT);
    // SAFETY: nothing has been put there before.
    unsafe { chunk.write(address, code) };
    Some(address)
}

pub(crate) fn contains(pc: usize) -> bool {
    CHUNKS.iter().any(|(_, chunk)| chunk.code().contains(&pc))
}
