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
    let locked = if is_stream { None } else { Some(lock(path)?) };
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

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    fn append(path: &Path, byte: u8) {
        update(path, |earlier| Ok([earlier, &[byte]].concat())).unwrap();
    }

    #[test]
    fn writers_at_the_same_time_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("a.prof");
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || {
                    for turn in 0..10 {
                        append(path, writer * 10 + turn);
                    }
                });
            }
        });
        let mut content = probe(path).unwrap();
        content.sort_unstable();
        assert_eq!(content, Vec::from_iter(0..40));
    }

    #[test]
    fn the_file_is_locked_while_it_is_merged() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let merge = |_: &[u8]| {
            assert!(matches!(file.as_file().try_lock(), Err(fs::TryLockError::WouldBlock)));
            Ok(Vec::new())
        };
        update(file.path(), merge).unwrap();
        file.as_file().try_lock().unwrap();
    }

    #[test]
    fn a_reader_keeps_the_whole_of_what_it_opened() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        append(&path, b'a');
        let (mut reader, mut seen) = (File::open(&path).unwrap(), String::new());
        append(&path, b'b');
        reader.read_to_string(&mut seen).unwrap();
        assert_eq!((&*seen, &*fs::read_to_string(&path).unwrap()), ("a", "ab"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_merge_that_fails_leaves_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "no profile").unwrap();
        assert!(update(file.path(), |earlier| crate::saver::binary::parse(earlier)?.to_bytes()).is_err());
        assert_eq!(fs::read(&file).unwrap(), b"no profile");
    }

    #[test]
    fn a_probe_refuses_where_no_file_can_be_and_makes_none() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(probe(folder.path()).unwrap_err().kind(), io::ErrorKind::IsADirectory);
        assert_eq!(probe(&folder.path().join("gone/a.prof")).unwrap_err().kind(), io::ErrorKind::NotFound);
        assert_eq!(probe(&folder.path().join("a.prof")).unwrap(), b"");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
