//! One line of a `mapping.txt`, as slices of its text.

use super::trim;
use crate::descriptor;

const REMOVED_CLASS: &str = "R8$$REMOVED$$CLASS";

pub(super) enum Line<'a> {
    Blank,
    /// What follows the `#`. R8 puts JSON there, about the line before.
    Comment(&'a str),
    Class {
        old: &'a str,
        new: &'a str,
    },
    /// The name is qualified if the field came from another class.
    Field {
        name: &'a str,
        new_name: &'a str,
    },
    Method(MethodLine<'a>),
}

/// `1:2:int area(long):5:6 -> c`
#[derive(Clone, Copy)]
pub(super) struct MethodLine<'a> {
    /// `1:2:`, or nothing.
    pub range: &'a str,
    pub result: &'a str,
    /// Qualified if the method came from another class.
    pub name: &'a str,
    pub parameters: &'a str,
    /// `:5:6`, `:5`, or nothing.
    pub position: &'a str,
    pub new_name: &'a str,
}

/// The part of the line at fault, and the cause.
pub(super) type Fault<'a> = (&'a str, String);

pub(super) fn class_expected(line: &str) -> Fault<'_> {
    (trim(line), "expected a class, 'original -> obfuscated:', with its colon".to_owned())
}

/// Whether a class's new name says that it is gone. R8 lists such classes for the sake of their source files.
pub(super) fn is_removed(new_name: &str) -> bool {
    new_name.starts_with(REMOVED_CLASS)
}

/// Whether a comment says that the compiler made the class or method before it.
pub(super) fn says_synthesized(comment: &str) -> bool {
    comment.contains("com.android.tools.r8.synthesized")
}

/// The original class and the name of a member that is listed under the class `holder`.
pub(super) fn qualify<'a>(holder: &'a str, name: &'a str) -> (&'a str, &'a str) {
    name.rsplit_once('.').unwrap_or((holder, name))
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Fault<'a>> {
        let line = trim(line);
        if let Some(comment) = line.strip_prefix('#') {
            return Ok(Self::Comment(comment.trim_start()));
        }
        if line.is_empty() {
            return Ok(Self::Blank);
        }
        if let Some(at) = line.find(|c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && c != '\t') {
            return Err((&line[at..], "the text is not UTF-8".to_owned()));
        }
        let (old, new) =
            line.rsplit_once("->").ok_or_else(|| (line, "expected 'original -> obfuscated'".to_owned()))?;
        let (old, new) = (old.trim_end(), new.trim_start());
        if let Some(new) = new.strip_suffix(':').map(str::trim_end) {
            return check_name(old).and(check_name(new)).map(|()| Self::Class { old, new });
        }
        let (_, name) = old.split_once(char::is_whitespace).ok_or_else(|| class_expected(line))?;
        check_name(new)?;
        if old.contains('(') {
            MethodLine::parse(old, new).map(Self::Method)
        } else {
            Ok(Self::Field { name: name.trim_start(), new_name: new })
        }
    }
}

impl<'a> MethodLine<'a> {
    fn parse(old: &'a str, new_name: &'a str) -> Result<Self, Fault<'a>> {
        let is_position = |c: char| c.is_ascii_digit() || c == ':';
        let rest = old.trim_start_matches(is_position);
        let range = &old[..old.len() - rest.len()];
        let malformed = || (rest, "expected a method such as 'int area(int,long)'".to_owned());
        let (result, rest) = rest.trim_start().split_once(char::is_whitespace).ok_or_else(malformed)?;
        let (name, parameters, position) = descriptor::split_method(rest.trim_start()).ok_or_else(malformed)?;
        if !position.chars().all(is_position) {
            return Err((position, "expected line numbers or '->' after the parameters".to_owned()));
        }
        let name = name.trim_end();
        check_name(result).and(check_name(name))?;
        Ok(Self { range, result, name, parameters, position, new_name })
    }

    /// Lines that share a range and a new name are one stack of inlined frames, the innermost first. R8 leaves out an
    /// original line that is the shipped one; where no line has any, ProGuard has listed overloads.
    pub fn is_inlined_into(&self, next: &Self) -> bool {
        let has_original_line = !self.position.is_empty() || !next.position.is_empty();
        !self.range.is_empty() && has_original_line && (next.range, next.new_name) == (self.range, self.new_name)
    }

    /// `(parameters)result`, in the original descriptors.
    pub fn signature(&self) -> String {
        let parameters = self.parameters.split(',').map(str::trim).filter(|part| !part.is_empty());
        let parameters: String = parameters.map(descriptor::from_java).collect();
        format!("({parameters}){}", descriptor::from_java(self.result))
    }
}

fn check_name(name: &str) -> Result<(), Fault<'_>> {
    match name.char_indices().find(|&(_, c)| !descriptor::is_name_char(c) && !".<>[]".contains(c)) {
        Some((at, c)) => Err((&name[at..], format!("illegal character {c:?}"))),
        None if name.is_empty() => Err((name, "a name is missing".to_owned())),
        None => Ok(()),
    }
}
