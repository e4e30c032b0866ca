//! Where files of options and variables come from.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};

use crate::{Result, mistake};

const MAX_FILE_LEN: u64 = 64 << 20;

pub trait Host {
    fn variable(&self, name: &str) -> Option<OsString>;
    fn read(&self, file: &OsStr) -> Result<Vec<u8>>;
    fn exists(&self, file: &OsStr) -> bool;
}

/// The real environment and file system.
pub struct Process;

impl Host for Process {
    fn variable(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn read(&self, file: &OsStr) -> Result<Vec<u8>> {
        let (mut text, name) = (Vec::new(), file.display());
        match File::open(file).and_then(|file| file.take(MAX_FILE_LEN + 1).read_to_end(&mut text)) {
            Ok(length) if length as u64 <= MAX_FILE_LEN => Ok(text),
            Ok(_) => mistake(format!("{name}: a file of options may hold at most 64 MiB")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => mistake(format!("{name}: no such file")),
            Err(error) => mistake(format!("{name}: {error}")),
        }
    }

    fn exists(&self, file: &OsStr) -> bool {
        std::path::Path::new(file).exists()
    }
}
