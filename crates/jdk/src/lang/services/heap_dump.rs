//! The files of heap dumps: where they go, and what is said about them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use grimsey_runtime::gc::{self, Cause};
use grimsey_runtime::{Handle, Result, Thread};

use super::{flags, hprof};
use crate::bind::Unused;

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub path: &'a Path,
    pub only_live: bool,
    pub overwrites: bool,
    /// Zero for none.
    pub gzip_level: u32,
}

/// Gives the size of the file.
fn write(t: &mut Thread, request: Request) -> io::Result<u64> {
    let mut options = File::options();
    // The heap has the program's secrets.
    options.write(true).create(true).truncate(true).create_new(!request.overwrites).mode(0o600);
    let file = t.stopped(|| options.open(request.path))?;
    let written = gc::take_census(t, request.only_live.then_some(Cause::HeapDump), |census| {
        let mut out = BufWriter::new(&file);
        if request.gzip_level == 0 {
            hprof::write(census, &mut out)?;
        } else {
            let mut compressed = GzEncoder::new(&mut out, Compression::new(request.gzip_level));
            hprof::write(census, &mut compressed)?;
            compressed.finish()?;
        }
        out.flush()
    });
    let outcome = file.metadata()?;
    if written.is_err() && outcome.is_file() {
        // No reader can use a part, and it may have filled the disk.
        let _ = fs::remove_file(request.path);
    }
    written.map(|()| outcome.len())
}

/// Says HotSpot's lines, which monitors match. Returns whether the file has been written.
pub(super) fn write_and_tell(t: &mut Thread, request: Request, say: &mut dyn FnMut(&str)) -> bool {
    let (started, path) = (Instant::now(), request.path.display());
    say(&format!("Dumping heap to {path} ..."));
    let outcome = write(t, request);
    say(&match &outcome {
        Ok(size) => format!("Heap dump file created [{size} bytes in {:.3} secs]", started.elapsed().as_secs_f64()),
        Err(error) => format!("Unable to create {path}: {error}"),
    });
    outcome.is_ok()
}

fn gzip_level() -> u32 {
    flags::current().number("HeapDumpGzipLevel").map_or(0, |level| level.min(9) as u32)
}

/// `None` unless the flags ask for a dump. It may have a `%p`.
pub fn path_on_out_of_memory() -> Option<PathBuf> {
    let flags = Some(flags::current()).filter(|flags| flags.is_on("HeapDumpOnOutOfMemoryError", false))?;
    let name = if gzip_level() == 0 { "java_pid%p.hprof" } else { "java_pid%p.hprof.gz" };
    Some(match flags.text("HeapDumpPath").map(Path::new) {
        Some(folder) if folder.is_dir() => folder.join(name),
        Some(file) => file.into(),
        None => name.into(),
    })
}

pub fn write_on_out_of_memory(t: &mut Thread, path: &Path, say: &mut dyn FnMut(&str)) {
    write_and_tell(t, Request { path, only_live: false, overwrites: false, gzip_level: gzip_level() }, say);
}

/// `HotSpotDiagnosticMXBean.dumpHeap`.
pub(crate) fn write_for_bean(t: &mut Thread, _: Unused, path: Handle, only_live: bool) -> Result<()> {
    let path = path.non_null(t)?.obj(t).string_lossy();
    match write(t, Request { path: Path::new(&path), only_live, overwrites: false, gzip_level: 0 }) {
        Ok(_) => Ok(()),
        Err(error) => Err(t.throw("java/io/IOException", format!("{path}: {error}"))),
    }
}
