//! Any command line, with any option variables and files of options, gives settings or a message of one line.

#![no_main]

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use grimsey_options::{CommandLine, HeapSizes, Host, Result, Settings, Sources, flag_names, is_valued};

/// Separates the parts of the input: the command line, a file, the image's options and the variables.
const NEXT_PART: u8 = 1;
/// Stands for the name of a flag, which the next two bytes choose. Random bytes would seldom spell one.
const FLAG: u8 = 2;
const VARIABLES: [&str; 3] = ["JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"];

struct Parts<'a>(Vec<&'a [u8]>);

impl Parts<'_> {
    fn get(&self, index: usize) -> &[u8] {
        self.0.get(index).copied().unwrap_or_default()
    }
}

impl Host for Parts<'_> {
    fn variable(&self, name: &str) -> Option<OsString> {
        let index = VARIABLES.iter().position(|variable| *variable == name)?;
        self.0.get(3 + index).map(|text| OsStr::from_bytes(text).into())
    }

    fn read(&self, _: &OsStr) -> Result<Vec<u8>> {
        Ok(self.get(1).to_vec())
    }

    fn exists(&self, file: &OsStr) -> bool {
        file.len().is_multiple_of(2)
    }
}

fn with_flags(mut bytes: &[u8]) -> Vec<u8> {
    static NAMES: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| [17, 21, 25].into_iter().flat_map(flag_names).collect());
    let mut text = Vec::new();
    loop {
        bytes = match bytes {
            [FLAG, low, high, rest @ ..] => {
                text.extend(NAMES[usize::from(u16::from_le_bytes([*low, *high])) % NAMES.len()].bytes());
                rest
            }
            [byte, rest @ ..] => {
                text.push(*byte);
                rest
            }
            [] => return text,
        };
    }
}

fn parse(parts: &Parts) -> Result<()> {
    let args = parts.get(0).split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).into()).collect();
    let line = CommandLine::read(args, &is_valued, parts, &mut Vec::new())?;
    let mut sources = Sources::gather(&line, &is_valued, parts, &mut Vec::new())?;
    let release = [17, 21, 25][parts.get(0).len() % 3];
    sources.add_from_image(parts.get(2), release, parts)?;
    let flags = Settings::parse(&sources, release, parts)?.flags;
    assert!(flags.to_table(&flags, release).lines().count() > flags.spellings().count());
    let heap = HeapSizes::of(&flags, || 1 << 32)?;
    assert!(heap.initial <= heap.max && heap.max > 0);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = with_flags(bytes);
    if let Err(mistake) = parse(&Parts(text.split(|&byte| byte == NEXT_PART).collect())) {
        assert!(!mistake.to_string().contains(char::is_control));
    }
});
