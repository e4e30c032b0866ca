//! Reads rules.

use super::rule::{MEGAMORPHIC_TYPES, MISSING_TYPES};
use super::{error_at, has_wildcard, trim};
use crate::{CallGroup, Error, Flags, Result, Rule, Seen, descriptor, files};

const MAX_LINE_LEN: usize = 1 << 20;
/// Matching takes the product of a pattern's length and a name's.
const MAX_WILDCARD_RULE_LEN: usize = 16_384;
/// profman reads no more of a list of receivers.
const PROFMAN_MAX_TYPES: usize = 6;

/// Whose rules a file follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Everything that either tool understands: wildcards, inline caches, arrays, `->*` and annotations.
    Any,
    /// profgen's, of `baseline-prof.txt`: wildcards. Arrays and rules with inline caches are skipped.
    Profgen,
    /// profman's: no wildcards, and white space is never trimmed.
    Profman,
}

impl Rule {
    /// Reads every rule of a text, or fails at the first bad line.
    pub fn parse_all(text: &str, dialect: Dialect) -> Result<Vec<Self>> {
        files::lines(text).filter_map(|(number, line)| Self::parse(line, number, dialect).transpose()).collect()
    }

    /// Reads one line, which has no rule if it is blank, a comment, or one that the dialect skips.
    pub fn parse(line: &str, number: usize, dialect: Dialect) -> Result<Option<Self>> {
        let text = if dialect == Dialect::Profman { line } else { trim(line) };
        let skipped =
            dialect == Dialect::Profgen && (text.starts_with('[') || text.contains("->") && text.contains('+'));
        if text.is_empty() || text.starts_with('#') || skipped {
            return Ok(None);
        }
        let parser = Parser { line, number, dialect };
        if text.len() > MAX_LINE_LEN || text.len() > MAX_WILDCARD_RULE_LEN && has_wildcard(text) {
            let cause = format!("a rule has at most {MAX_LINE_LEN} bytes, or {MAX_WILDCARD_RULE_LEN} with wildcards");
            return Err(parser.error(text, cause));
        }
        parser.rule(text).map(|rule| Some(Self { line: number, ..rule }))
    }
}

struct Parser<'a> {
    line: &'a str,
    number: usize,
    dialect: Dialect,
}

impl Parser<'_> {
    fn error(&self, at: &str, cause: impl std::fmt::Display) -> Error {
        error_at(self.number, self.line, at, cause)
    }

    fn rule(&self, text: &str) -> Result<Rule> {
        let (annotation, text) = match text.strip_prefix('{') {
            Some(rest) if self.dialect != Dialect::Profgen => {
                rest.split_once('}').ok_or_else(|| self.error(text, "the annotation has no closing '}'"))?
            }
            _ => ("", text),
        };
        let annotation = (!annotation.is_empty()).then(|| annotation.to_owned());
        if self.dialect != Dialect::Profgen && !text.starts_with('L') && descriptor::is_valid(text) {
            return Ok(Rule { annotation, ..Rule::for_class(text) });
        }
        let rest = text.trim_start_matches(['H', 'S', 'P']);
        let flags =
            text[..text.len() - rest.len()].chars().filter_map(Flags::from_letter).fold(Flags::NONE, |a, b| a | b);
        let (class, rest) = self.class(rest)?;
        let Some(method) = rest.strip_prefix("->") else {
            self.end_of_class_rule(rest)?;
            if !flags.is_empty() {
                return Err(self.error(text, "a class rule takes no flags"));
            }
            return Ok(Rule { annotation, ..Rule::for_class(class) });
        };
        let (method, calls) = method.split_once('+').map_or((method, None), |(method, calls)| (method, Some(calls)));
        if method != Rule::ALL_METHODS || self.dialect == Dialect::Profgen {
            self.method(method)?;
            if flags.is_empty() && self.dialect != Dialect::Profman {
                return Err(self.error(text, "a method rule needs at least one of the flags H, S and P"));
            }
        }
        let calls = calls.map_or(Ok(Vec::new()), |calls| self.calls(calls))?;
        Ok(Rule { annotation, calls, ..Rule::for_method(flags, class, method) })
    }

    /// Splits the class from what follows it.
    fn class<'t>(&self, text: &'t str) -> Result<(&'t str, &'t str)> {
        if !text.starts_with(['L', '*', '?']) {
            let found = text.chars().next().map_or("the end of the line".to_owned(), |c| format!("{c:?}"));
            return Err(
                self.error(text, format!("expected flags or a class such as Lcom/example/Main; but found {found}"))
            );
        }
        let end = text.find(';').map_or(text.len(), |semicolon| semicolon + 1);
        let (class, rest) = text.split_at(text[..end].find("->").unwrap_or(end));
        self.characters(class, b"/;")?;
        if !has_wildcard(class) && !descriptor::is_valid(class) {
            let cause = if class.ends_with(';') {
                "the class name has an empty part"
            } else {
                "the class name must end in ';'"
            };
            return Err(self.error(rest, cause));
        }
        Ok((class, rest))
    }

    fn end_of_class_rule(&self, rest: &str) -> Result<()> {
        let ignored = match self.dialect {
            Dialect::Any => rest.trim_start().starts_with('#'),
            Dialect::Profgen => rest.starts_with(char::is_whitespace),
            Dialect::Profman => false,
        };
        if rest.is_empty() || ignored {
            Ok(())
        } else {
            Err(self.error(rest, "expected '->' or the end of the line after the class"))
        }
    }

    fn method(&self, text: &str) -> Result<()> {
        let end = &text[text.len()..];
        let (name, rest) = text.split_once('(').map_or((text, None), |(name, rest)| (name, Some(rest)));
        self.characters(name, b"<>")?;
        let rest = rest.ok_or_else(|| self.error(end, "expected '(' after the method's name"))?;
        let (parameters, result) =
            rest.split_once(')').ok_or_else(|| self.error(end, "expected ')' after the parameters"))?;
        if name.is_empty() || result.is_empty() {
            return Err(self.error(if name.is_empty() { name } else { end }, "a method needs a name and a return type"));
        }
        self.characters(parameters, b"/;[")?;
        // A space inside a class name is followed by the ';' that ends it.
        let ends_here = |&(at, c): &(usize, char)| {
            c.is_whitespace() && !(result[..at].contains('L') && !result[..at].contains(';') && result.ends_with(';'))
        };
        if let Some((at, _)) = result.char_indices().find(|&(_, c)| c.is_whitespace()).filter(ends_here) {
            return Err(self.error(result[at..].trim_start(), "unexpected text after the method rule"));
        }
        self.characters(result, b"/;[")?;
        if self.dialect == Dialect::Any {
            if !has_wildcard(parameters) {
                for parameter in descriptor::split(parameters) {
                    self.descriptor(parameter)?;
                }
            }
            if !has_wildcard(result) {
                self.descriptor(result)?;
            }
        }
        Ok(())
    }

    /// Checks that `part` has only the characters of names, wildcards, and `also`.
    fn characters(&self, part: &str, also: &[u8]) -> Result<()> {
        let allowed = |at: usize, c: char| match c {
            '*' | '?' => self.dialect != Dialect::Profman,
            // DEX 040 allows spaces in names, but one at the edge of a name is a slip.
            ' ' => self.dialect != Dialect::Profgen && at > 0 && !matches!(&part[at + 1..], "" | ";"),
            _ => descriptor::is_name_char(c) || u8::try_from(c).is_ok_and(|byte| also.contains(&byte)),
        };
        let is_usual = |byte| descriptor::is_plain_name_byte(byte) | (byte == also[0]) | (byte == also[1]);
        if part.bytes().fold(true, |usual, byte| usual & is_usual(byte)) {
            return Ok(());
        }
        match part.char_indices().find(|&(at, c)| !allowed(at, c)) {
            None => Ok(()),
            Some((at, char::REPLACEMENT_CHARACTER)) => Err(self.error(&part[at..], "the text is not UTF-8")),
            Some((at, c)) => Err(self.error(&part[at..], format!("illegal character {c:?}"))),
        }
    }

    fn descriptor(&self, text: &str) -> Result<String> {
        if descriptor::is_valid(text) {
            Ok(text.to_owned())
        } else {
            Err(self.error(text, format!("{text:?} is not a type descriptor")))
        }
    }

    fn calls(&self, text: &str) -> Result<Vec<CallGroup>> {
        let Some(groups) = text.strip_prefix(']') else {
            return Ok(if text.is_empty() {
                Vec::new()
            } else {
                vec![CallGroup { declared: None, seen: self.seen(text)? }]
            });
        };
        let group = |text: &str| {
            let declared = descriptor::split(text).next().unwrap_or(text);
            Ok(CallGroup { declared: Some(self.descriptor(declared)?), seen: self.seen(&text[declared.len()..])? })
        };
        groups.split(']').map(group).collect()
    }

    fn seen(&self, list: &str) -> Result<Seen> {
        let most = if self.dialect == Dialect::Profman { PROFMAN_MAX_TYPES } else { usize::MAX };
        let types = list.split(',').filter(|item| !item.is_empty()).take(most);
        Ok(match types.clone().next() {
            Some(MISSING_TYPES) => Seen::MissingTypes,
            Some(MEGAMORPHIC_TYPES) => Seen::Megamorphic,
            _ => Seen::Types(types.map(|item| self.descriptor(item)).collect::<Result<_>>()?),
        })
    }
}
