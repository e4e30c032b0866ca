//! `jit-PID.dump`, from which `perf inject --jit` makes an ELF file of each piece of code, with its line numbers.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use grimsey_runtime::code::{CodeView, Location};
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::{Mutex, rank};

use crate::output::create_named;
use crate::x86_64::ELF_MACHINE;

const MAGIC: u32 = 0x4a69_5444;
const HEADER_SIZE: u32 = 40;
const CODE_LOAD: u32 = 0;
const DEBUG_INFO: u32 = 2;

/// The file, and the number of pieces of code in it.
pub struct Jitdump(Mutex<(File, u64), rank::Client>);

impl Jitdump {
    pub fn create() -> Result<Jitdump, String> {
        let path = format!("jit-{}.dump", std::process::id());
        let mut file = create_named(path.as_ref())?;
        let header = [words([MAGIC, 1, HEADER_SIZE, ELF_MACHINE, 0, std::process::id()]), longs([now(), 0])].concat();
        file.write_all(&header).map_err(|error| format!("{path}: {error}"))?;
        let protection = libc::PROT_READ | libc::PROT_EXEC;
        // SAFETY: a new mapping, which nothing touches. It is how `perf record` learns of the file.
        if unsafe { libc::mmap(std::ptr::null_mut(), 1, protection, libc::MAP_PRIVATE, file.as_raw_fd(), 0) }
            == libc::MAP_FAILED
        {
            return Err(format!("{path}: cannot be mapped as code: {}", std::io::Error::last_os_error()));
        }
        Ok(Jitdump(Mutex::new((file, 0))))
    }
}

impl Observer for Jitdump {
    fn code_installed(&self, code: &Arc<CodeView>) {
        let (start, size) = (code.addresses.start as u64, code.addresses.len() as u64);
        let mut lines: Vec<_> =
            code.locations.iter().filter_map(|(at, stack)| Some((*at, source_of(*stack.first()?)?))).collect();
        lines.dedup_by(|next, earlier| next.1 == earlier.1);
        // perf ends the table at its last entry.
        lines.extend(lines.last().cloned().map(|last| (code.addresses.end, last.1)));
        let mut debug_info = longs([start, lines.len() as u64]);
        for (address, (file, line)) in &lines {
            debug_info.extend([&longs([*address as u64]), &words([*line, 0]), file.as_bytes(), &[0]].concat());
        }
        let (file, count) = &mut *self.0.lock();
        *count += 1;
        let ids = words([std::process::id(); 2]);
        let load = [&ids, &longs([start, start, size, *count]), code.name().as_bytes(), &[0], code.bytes()].concat();
        let debug_info = if lines.is_empty() { Vec::new() } else { record(DEBUG_INFO, debug_info) };
        // A full disk costs only names in a profile.
        let _ = file.write_all(&[debug_info, record(CODE_LOAD, load)].concat());
    }
}

/// The source file, under its package's folders, and the line.
fn source_of(at: Location) -> Option<(String, u32)> {
    let innermost = at.method.method()?.source_positions(at.pc).into_iter().next()?;
    let folders = innermost.class[..innermost.class.rfind('.').map_or(0, |dot| dot + 1)].replace('.', "/");
    Some(((folders + &innermost.file?).replace(char::is_control, "\u{fffd}"), innermost.line?))
}

fn record(kind: u32, body: Vec<u8>) -> Vec<u8> {
    [words([kind, 16 + body.len() as u32]), longs([now()]), body].concat()
}

fn words<const N: usize>(values: [u32; N]) -> Vec<u8> {
    values.map(u32::to_ne_bytes).concat()
}

fn longs<const N: usize>(values: [u64; N]) -> Vec<u8> {
    values.map(u64::to_ne_bytes).concat()
}

/// By the clock of `perf record -k mono`.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
