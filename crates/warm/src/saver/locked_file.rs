//! Adding to a file that other processes add to as well. The lock is the `flock` that `profman` takes.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use grimsey_profile::files;

/// The file's content so far. Fails if there can be no such file.
pub fn probe(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if metadata.is_file() => files::read_open(&File::options().read(true).write(true).open(path)?),
        Ok(_) => Ok(Vec::new()),
        Err(_) => path.parent().unwrap_or(path).read_dir().map(|_| Vec::new()),
    }
}

/// Replaces the file, whole or not at all, with what `merge` makes of its content.
pub fn update(
    path: &Path,
    merge: impl FnOnce(&[u8]) -> grimsey_profile::Result<Vec<u8>>,
) -> Result<(), Box<dyn Error>> {
    // A pipe or a terminal has no content to add to.
    let is_stream = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
    let locked = (!is_stream).then(|| lock(path)).transpose()?;
    let earlier = locked.as_ref().map(files::read_open).transpose()?.unwrap_or_default();
    Ok(files::replace(&[(path, &merge(&earlier)?)])?)
}

fn lock(path: &Path) -> io::Result<File> {
    loop {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        // Whoever held the lock may have renamed a new file into place.
        let held = file.metadata()?;
        if fs::metadata(path).is_ok_and(|named| (named.dev(), named.ino()) == (held.dev(), held.ino())) {
            return Ok(file);
        }
    }
}
