//! profgen's wildcards. Matching follows all positions at once, so no pattern can make it backtrack.

use crate::descriptor::split_method;

pub(crate) struct Pattern<'a> {
    /// What comes before the first wildcard.
    literal: &'a str,
    rest: &'a [u8],
}

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | (byte == b'*') | (byte == b'?'))
}

fn question_mark_takes(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'<' | b'>' | b'[' | b']')
}

fn star_takes(byte: u8, double: bool) -> bool {
    question_mark_takes(byte) || matches!(byte, b'$' | b'-') || double && matches!(byte, b'/' | b';')
}

impl<'a> Pattern<'a> {
    pub fn new(text: &'a str) -> Self {
        let (literal, rest) = text.split_at(text.find(['*', '?']).unwrap_or(text.len()));
        Self { literal, rest: rest.as_bytes() }
    }

    pub fn matches(&self, text: &str) -> bool {
        let Some(text) = text.strip_prefix(self.literal).map(str::as_bytes) else { return false };
        let mut pattern = match self.rest {
            b"" => return text.is_empty(),
            b"**" => return text.iter().all(|&byte| star_takes(byte, true)),
            other => other,
        };
        // Whether the pattern so far can end after each number of bytes.
        let mut ends = vec![false; text.len() + 1];
        ends[0] = true;
        while let [token, after @ ..] = pattern {
            pattern = after;
            if *token == b'*' {
                let double = pattern.first() == Some(&b'*');
                pattern = &pattern[usize::from(double)..];
                for at in 0..text.len() {
                    ends[at + 1] |= ends[at] && star_takes(text[at], double);
                }
            } else {
                let takes = |byte| if *token == b'?' { question_mark_takes(byte) } else { byte == *token };
                for at in (0..text.len()).rev() {
                    ends[at + 1] = ends[at] && takes(text[at]);
                }
                ends[0] = false;
                if !ends.contains(&true) {
                    return false;
                }
            }
        }
        ends[text.len()]
    }
}

/// Name, parameters and result, each matched whole and on its own.
pub(crate) struct MethodPattern<'a>([Pattern<'a>; 3]);

fn parts(method: &str) -> [&str; 3] {
    split_method(method).unwrap_or((method, "", "")).into()
}

impl<'a> MethodPattern<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(parts(text).map(Pattern::new))
    }

    pub fn matches(&self, method: &str) -> bool {
        self.0.iter().zip(parts(method)).all(|(pattern, part)| pattern.matches(part))
    }
}
