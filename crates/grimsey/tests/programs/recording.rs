//! What HotSpot printed: `Name.out`, and `Name.21.out` from the release on which it prints something else.

use std::path::{Path, PathBuf};
use std::{fs, io};

use grimsey_classpath::RELEASES;

use crate::support::tools::JDK;

fn of_release(file: &Path, release: u16) -> PathBuf {
    file.with_extension(format!("{release}.{}", file.extension().unwrap().display()))
}

/// The file that holds for the JDK under test.
fn newest(file: &Path) -> PathBuf {
    let releases = RELEASES.into_iter().rev().filter(|&release| release <= JDK.release());
    releases.map(|release| of_release(file, release)).find(|file| file.exists()).unwrap_or_else(|| file.to_owned())
}

pub fn read(file: &Path) -> io::Result<String> {
    fs::read_to_string(newest(file))
}

/// `since` is the first release that the program runs on.
pub fn write(file: &Path, since: u16, text: &str) -> io::Result<()> {
    if JDK.release() == since || !file.exists() {
        return fs::write(file, text);
    }
    let own = of_release(file, JDK.release());
    if own.exists() {
        fs::remove_file(&own)?;
    }
    if read(file)? == text { Ok(()) } else { fs::write(own, text) }
}
