//! Opening zip archives, and checking their end records as the JDK does.

use std::path::Path;

use grimsey_dex::archive::Archive;

use crate::Error;

const END_LEN: usize = 22;
/// The JDK searches in blocks, and so a little further than a comment can reach.
const MAX_COMMENT_LEN: usize = 0xFFFF + 128;

/// Opens a zip archive, or says what the file is instead.
pub(crate) fn open<'a>(path: &Path, bytes: &'a [u8]) -> Result<Archive<'a>, Error> {
    Archive::parse(&path.to_string_lossy(), bytes).map_err(|_| {
        let cause = match bytes {
            [] => "the file is empty",
            [0xCA, 0xFE, 0xBA, 0xBE, ..] => "a class file: name the folder that holds its package instead",
            _ if Archive::has_magic(bytes) => "the archive is truncated or damaged: it has no zip directory",
            _ => "not a DEX file or a zip archive (APK, JAR)",
        };
        Error::at(path.display(), cause)
    })
}

/// Whether the JDK might take the file for a zip archive.
pub(crate) fn has_end(bytes: &[u8]) -> bool {
    last_end(bytes).is_some()
}

/// Whether every reader finds the same directory. They differ where a comment or trailing bytes imitate an end record.
pub(crate) fn has_plain_end(bytes: &[u8]) -> bool {
    let Some(record) = last_end(bytes).filter(|record| record.len() >= END_LEN) else { return false };
    record.len() == END_LEN + usize::from(u16::from_le_bytes([record[END_LEN - 2], record[END_LEN - 1]]))
}

/// From the last signature of an end record to the end of the file.
fn last_end(bytes: &[u8]) -> Option<&[u8]> {
    let tail = &bytes[bytes.len().saturating_sub(END_LEN + MAX_COMMENT_LEN)..];
    memchr::memmem::rfind(tail, b"PK\x05\x06").map(|at| &tail[at..])
}
