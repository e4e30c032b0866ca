//! The user's standard output and error, to which only the supervisor writes.

use std::fmt::{Display, Write as _};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;

use super::denial::{Denial, MAX_DENIALS};
use super::{Answer, Options};

/// Starts each line that is not an answer, where the two share a stream.
const MARGIN: &str = "| ";

pub fn identity(descriptor: BorrowedFd) -> Option<(u64, u64)> {
    let metadata = File::from(descriptor.try_clone_to_owned().ok()?).metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

/// Whether a terminal would obey it, or it can break or reorder a line.
fn is_control(letter: char) -> bool {
    letter.is_control() && !matches!(letter, '\n' | '\t')
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The escapes are JSON's, so JSON keeps its meaning.
pub fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) {
            let _ = write!(shown, "\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

pub struct Stream<W = File> {
    out: W,
    escapes: bool,
    has_margin: bool,
    /// A carriage return or a part of a character, whose meaning depends on what follows.
    held: Vec<u8>,
    is_within_line: bool,
}

impl<W: Write> Stream<W> {
    fn new(out: W, escapes: bool, has_margin: bool) -> Self {
        Stream { out, escapes: escapes || has_margin, has_margin, held: Vec::new(), is_within_line: false }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.escapes {
            self.is_within_line = bytes.last().map_or(self.is_within_line, |&last| last != b'\n');
            return self.out.write_all(bytes);
        }
        let mut bytes = [&self.held, bytes].concat();
        let unfinished = match bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid()) {
            [] => usize::from(bytes.ends_with(b"\r")),
            part => part.len(),
        };
        self.held = bytes.split_off(bytes.len() - unfinished);
        self.show(&bytes)
    }

    fn show(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut shown = String::new();
        for line in escaped(&String::from_utf8_lossy(bytes).replace("\r\n", "\n")).split_inclusive('\n') {
            if self.has_margin && !self.is_within_line {
                shown.push_str(MARGIN);
            }
            shown.push_str(line);
            self.is_within_line = !line.ends_with('\n');
        }
        self.out.write_all(shown.as_bytes())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let held = std::mem::take(&mut self.held);
        self.show(&held)
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.flush()?;
        if self.is_within_line { self.write(b"\n") } else { Ok(()) }
    }
}

pub struct Streams {
    pub out: Stream,
    pub error: Stream,
    /// Whether all that the code prints goes to `error`. One pipe then keeps its order.
    pub is_merged: bool,
    prints_json: bool,
    reported: Vec<Denial>,
}

impl Streams {
    pub fn new(options: &Options) -> io::Result<Streams> {
        let is_shared = identity(io::stdout().as_fd()) == identity(io::stderr().as_fd());
        let (prints_json, is_confined) = (options.prints_json(), !options.allowed.everything);
        let stream = |descriptor: BorrowedFd, has_margin| {
            let escapes = is_confined && descriptor.is_terminal();
            descriptor.try_clone_to_owned().map(|out| Stream::new(File::from(out), escapes, has_margin))
        };
        Ok(Streams {
            out: stream(io::stdout().as_fd(), false)?,
            error: stream(io::stderr().as_fd(), is_shared && prints_json && is_confined)?,
            is_merged: is_shared || prints_json,
            prints_json,
            reported: Vec::new(),
        })
    }

    /// A line on standard error, which may be closed.
    pub fn say(&mut self, text: impl Display) {
        let _ = self.error.end_line().and_then(|()| self.error.write(format!("{text}\n").as_bytes()));
    }

    /// Each is said once.
    pub fn report(&mut self, denials: &[Denial]) {
        for denial in denials {
            let denial = if self.reported.len() < MAX_DENIALS { denial.clone() } else { Denial::too_many() };
            if !self.reported.contains(&denial) {
                self.say(&denial);
                self.reported.push(denial);
            }
        }
    }

    /// `label` has the JSON members that come first. Returns the exit status.
    pub fn answer(&mut self, label: &str, answer: &Answer) -> io::Result<u8> {
        let _ = if self.error.has_margin { self.error.end_line() } else { self.error.flush() };
        match &answer.outcome {
            _ if self.prints_json => {
                self.out.write(escaped(&format!("{{{label}{}}}\n", answer.json_members())).as_bytes())?
            }
            Ok(returned) if self.is_merged => self.error.write(returned.text.as_bytes())?,
            Ok(returned) => self.out.write(returned.text.as_bytes())?,
            Err(problem) => self.say(problem),
        }
        if let (Ok(returned), false) = (&answer.outcome, self.prints_json) {
            for (number, value) in &returned.changed {
                self.say(format!("grimsey: argument {number} is now {value}"));
            }
            if let Some(note) = &returned.note {
                self.say(format!("grimsey: note: {note}"));
            }
        }
        self.report(&answer.denials);
        Ok(answer.outcome.as_ref().map_or_else(|problem| problem.status, |_| 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_does_not_depend_on_how_the_bytes_are_split() {
        let bytes = ["é\u{9b}1m\x1b[0m\r\n\t😀\rx\u{202e}".as_bytes(), b"\x9b\n\xc3"].concat();
        for size in 1..=bytes.len() {
            let mut stream = Stream::new(Vec::new(), true, true);
            for piece in bytes.chunks(size) {
                stream.write(piece).unwrap();
            }
            stream.end_line().unwrap();
            let expected = "| é\\u009b1m\\u001b[0m\n| \t😀\\u000dx\\u202e\u{fffd}\n| \u{fffd}\n";
            assert_eq!(String::from_utf8(stream.out).unwrap(), expected);
        }
    }
}
