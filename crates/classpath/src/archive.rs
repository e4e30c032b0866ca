use std::path::Path;

use grimsey_dex::archive::Archive;

use crate::Error;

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
