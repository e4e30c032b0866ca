use std::fs::File;
use std::path::Path;

use memmap2::Mmap;

use crate::Error;

/// Maps a whole regular file, read-only.
pub(crate) fn map(path: &Path) -> Result<Mmap, Error> {
    let failed = |error| Error::io(path, &error);
    // Ask before opening: opening a named pipe would wait for a writer.
    if !path.metadata().map_err(failed)?.is_file() {
        return Err(Error::at(path.display(), "not a regular file"));
    }
    let file = File::open(path).map_err(failed)?;
    // SAFETY: the mapping is never written through. Like every JVM, grimsey requires that a running
    // program's files are not rewritten in place; replacing or deleting them leaves the mapping intact.
    unsafe { Mmap::map(&file) }.map_err(failed)
}
