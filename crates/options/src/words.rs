//! Options as bytes, and the two ways in which the VM splits text into them. `@files` have a third.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::{Result, mistake};

pub fn after<'a>(word: &'a OsStr, prefix: &str) -> Option<&'a OsStr> {
    word.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
}

/// What comes before the first `=`, and what comes after it.
pub fn name_and_value(word: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}

pub fn joined(prefix: &str, value: &OsStr) -> OsString {
    OsString::from_vec([prefix.as_bytes(), value.as_bytes()].concat())
}

/// The syntax of the option variables and of `-XX:VMOptionsFile`: white space and quotes, but no comments or escapes.
pub fn split_variable(text: &[u8], source: &str) -> Result<Vec<OsString>> {
    match split(text, false) {
        (words, None) => Ok(words),
        (_, Some(quote)) => mistake(format!("{source}: the quote {} is not closed", char::from(quote))),
    }
}

/// The syntax of `-XX:Flags`, where a `#` before a word starts a comment, and a line's end closes a quote.
pub fn split_flags(text: &[u8]) -> Vec<OsString> {
    text.split(|&byte| byte == b'\n').flat_map(|line| split(line, true).0).collect()
}

/// Returns also the quote that is still open.
fn split(text: &[u8], has_comment: bool) -> (Vec<OsString>, Option<u8>) {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    for &byte in text {
        match (byte, quote) {
            (_, Some(open)) if byte == open => quote = None,
            (b'#', None) if has_comment && word.is_none() => break,
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (b' ' | b'\t'..=b'\r', None) => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    (words.into_iter().chain(word).map(OsString::from_vec).collect(), quote)
}
