//! Reading files up to a limit, and replacing them whole or not at all.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub use crate::draft::Draft;
use crate::{Error, Result};

/// The largest input file: 2 GiB.
pub const MAX_FILE_SIZE: u64 = 1 << 31;

/// The content of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    File::open(path).and_then(|file| read_open(&file)).map_err(|error| Error::io(path, error))
}

/// The rest of a file that is open already.
pub fn read_open(file: &File) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("the file is larger than the limit of {MAX_FILE_SIZE} bytes"));
    let size = file.metadata()?.len();
    if size > MAX_FILE_SIZE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE { Err(too_large()) } else { Ok(bytes) }
}

/// Bytes as text: UTF-8, or what a byte-order mark says. Invalid bytes become U+FFFD, which no rule or mapping admits.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines of a text, numbered from 1, whichever of LF, CRLF and CR ends them.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// Writes each file beside its target and, once all are written, renames them into place. So a failed or killed write
/// leaves the old files whole, and [nothing else](Draft) for good. Permissions and symbolic links are kept; a device or pipe is simply written to.
pub fn replace(outputs: &[(&Path, &[u8])]) -> Result<()> {
    let staged = outputs.iter().map(|&(path, bytes)| stage(path, bytes).map_err(|error| Error::io(path, error)));
    for (target, draft) in staged.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        draft.publish(&target).map_err(|error| Error::io(&target, error))?;
    }
    Ok(())
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(PathBuf, Draft)>> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes).map(|()| None);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    Draft::sweep(folder);
    let draft = Draft::new(folder, 0o666)?;
    let mut file = draft.file();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
        // Only a privileged process may give a file away, and only such a one needs to.
        #[cfg(unix)]
        let _ = {
            use std::os::unix::fs::MetadataExt;
            std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid()))
        };
    }
    file.write_all(bytes)?;
    file.sync_data()?;
    Ok(Some((target, draft)))
}
