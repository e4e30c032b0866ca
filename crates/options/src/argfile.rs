//! The `java` launcher's `@file` arguments.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::{Host, Result, check_count};

/// Replaces each `@file` before the main class (or the JAR of `-jar`) with the arguments in that file.
///
/// `takes_value` says whether an option's value is the next argument, which is then not the main class;
/// its answer for `-m` is ignored. `@@x` stands for `@x`, files do not nest, and `--disable-@files`
/// ends expansion and is dropped.
pub fn expand(
    args: impl IntoIterator<Item = OsString>,
    takes_value: impl Fn(&OsStr) -> bool,
    host: &dyn Host,
) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    let (mut expanding, mut awaits_value, mut in_program) = (true, false, false);
    for arg in args {
        let words = if expanding && !in_program { words_of(arg, host)? } else { vec![arg] };
        for word in words {
            if in_program || awaits_value {
                awaits_value = false;
            } else if word == "--disable-@files" {
                expanding = false;
                continue;
            } else if word.as_bytes().starts_with(b"-") {
                awaits_value = word != "-m" && word != "--module" && takes_value(&word);
                in_program = word.as_bytes().starts_with(b"--module=");
            } else {
                in_program = true;
            }
            expanded.push(word);
            if !in_program {
                check_count(expanded.len())?;
            }
        }
    }
    Ok(expanded)
}

/// Replaces every `@file`, as the launcher of a tool such as `jlink` does.
pub fn expand_all(args: Vec<OsString>, host: &dyn Host) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for arg in args {
        expanded.extend(words_of(arg, host)?);
        check_count(expanded.len())?;
    }
    Ok(expanded)
}

fn words_of(arg: OsString, host: &dyn Host) -> Result<Vec<OsString>> {
    Ok(match arg.as_bytes() {
        [b'@', rest @ ..] if rest.starts_with(b"@") => vec![OsStr::from_bytes(rest).to_owned()],
        [b'@', file @ ..] if !file.is_empty() => split(&host.read(OsStr::from_bytes(file))?),
        _ => vec![arg],
    })
}

/// Splits text into arguments as the launcher does in a file, with its quotes and comments.
pub fn split(text: &[u8]) -> Vec<OsString> {
    // Editors on Windows start a file with a byte order mark.
    let mut rest = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text).iter().copied().peekable();
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut has_quote = false;
    while let Some(byte) = rest.next() {
        match byte {
            b'#' => {
                // As in `java`, a comment takes with it the plain word that it touches.
                if !has_quote {
                    word = None;
                }
                skip_while(&mut rest, |byte| !is_line_end(byte));
            }
            b'"' | b'\'' => {
                has_quote = true;
                read_quoted(&mut rest, byte, word.get_or_insert_default());
            }
            _ if byte.is_ascii_whitespace() => {
                has_quote = false;
                words.extend(word.take());
            }
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word.filter(|last| !last.is_empty())).map(OsString::from_vec).collect()
}

/// Reads up to the closing quote or the end of the line. Only here is a backslash special.
fn read_quoted(rest: &mut Peekable<impl Iterator<Item = u8>>, quote: u8, word: &mut Vec<u8>) {
    while let Some(byte) = rest.next_if(|byte| !is_line_end(byte)).filter(|&byte| byte != quote) {
        if byte != b'\\' {
            word.push(byte);
            continue;
        }
        match rest.next() {
            Some(b'\n' | b'\r') => skip_while(rest, u8::is_ascii_whitespace),
            Some(b'n') => word.push(b'\n'),
            Some(b'r') => word.push(b'\r'),
            Some(b't') => word.push(b'\t'),
            Some(b'f') => word.push(b'\x0C'),
            other => word.extend(other),
        }
    }
}

fn skip_while(rest: &mut Peekable<impl Iterator<Item = u8>>, skipped: impl Fn(&u8) -> bool) {
    while rest.next_if(&skipped).is_some() {}
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
