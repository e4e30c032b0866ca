//! The `java` launcher's `@file` arguments.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::iter::{self, Peekable};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::Error;

const MAX_FILE_LEN: u64 = 64 << 20;

/// Replaces each `@file` before the main class (or the JAR of `-jar`) with the arguments in that file.
///
/// `takes_value` says whether an option's value is the next argument, which is then not the main class;
/// its answer for `-jar` and `-m` is ignored. `@@x` stands for `@x`, files do not nest, and `--disable-@files`
/// ends expansion and is dropped.
pub fn expand(
    args: impl IntoIterator<Item = OsString>,
    takes_value: impl Fn(&OsStr) -> bool,
) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::new();
    let (mut expanding, mut awaits_value, mut in_program) = (true, false, false);
    for arg in args {
        let words = match arg.as_bytes() {
            _ if !expanding || in_program => vec![arg],
            [b'@', rest @ ..] if rest.starts_with(b"@") => vec![OsStr::from_bytes(rest).to_owned()],
            [b'@', file @ ..] if !file.is_empty() => split(&read(Path::new(OsStr::from_bytes(file)))?),
            _ => vec![arg],
        };
        for word in words {
            if in_program || awaits_value {
                awaits_value = false;
            } else if word == "--disable-@files" {
                expanding = false;
                continue;
            } else if word.as_bytes().starts_with(b"-") {
                awaits_value = !["-jar", "-m", "--module"].iter().any(|last| word == *last) && takes_value(&word);
                in_program = word.as_bytes().starts_with(b"--module=");
            } else {
                in_program = true;
            }
            expanded.push(word);
        }
    }
    Ok(expanded)
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_LEN + 1).read_to_end(&mut text));
    if read.map_err(|error| Error::io(path, &error))? as u64 > MAX_FILE_LEN {
        return Err(Error::at(path.display(), "an argument file may hold at most 64 MiB"));
    }
    Ok(text)
}

/// Splits text into arguments as the launcher does in a file, with its quotes and comments.
pub fn split(text: &[u8]) -> Vec<OsString> {
    let mut rest = text.iter().copied().peekable();
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    while let Some(byte) = rest.next() {
        match byte {
            b'#' => skip_while(&mut rest, |byte| !is_line_end(byte)),
            b'"' | b'\'' => read_quoted(&mut rest, byte, word.get_or_insert_default()),
            _ if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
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
    iter::from_fn(|| rest.next_if(&skipped)).for_each(drop);
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_follow_the_launchers_rules() {
        let cases: [(&str, &[&str]); 6] = [
            ("  -ea\t-Xmx1g \r\n\r\n# a 'comment\r\nMain # another", &["-ea", "-Xmx1g", "Main"]),
            (r#"-Da="b c"d 'e "f" #g' """#, &["-Da=b cd", r#"e "f" #g"#, ""]),
            (r#"a\tb "a\tb\\\"""#, &[r"a\tb", "a\tb\\\""]),
            ("\"one:\\\r\n    two\\\n   \\ three\"", &["one:two three"]),
            ("\"open ended\nnext", &["open ended", "next"]),
            ("", &[]),
        ];
        for (text, words) in cases {
            assert_eq!(split(text.as_bytes()), words, "{text:?}");
        }
    }

    #[test]
    fn expansion_ends_at_the_main_class() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "-ea").unwrap();
        let at = &format!("@{}", file.path().display());
        let run = |args: &[&str]| expand(args.iter().map(OsString::from), |word| word == "-cp" || word == "-jar");
        assert_eq!(run(&["-cp", "@@x", at, "Main", at, "@@y"]).unwrap(), ["-cp", "@x", "-ea", "Main", at, "@@y"]);
        assert_eq!(run(&["-jar", "a.jar", at]).unwrap(), ["-jar", "a.jar", at]);
        assert_eq!(run(&["--disable-@files", "-cp", at]).unwrap(), ["-cp", at]);
        assert_eq!(run(&["@absent.args"]).unwrap_err().to_string(), "absent.args: no such file");
    }
}
