//! Reads `mapping.txt`:
//!
//! ```text
//! shop.Calls -> a.b:
//!     int total -> a
//!     1:2:int shop.Circle.area():5:6 -> c
//!     1:2:int mono(shop.Shape):4 -> c
//!       # {"id":"com.android.tools.r8.residualsignature","signature":"(La/d;)I"}
//! ```
//!
//! Lines that share a range and a new name are one stack of inlined frames, and only the last is a method of the app.

use foldhash::HashMap;

use super::{Direction, Mapping, error_at, trim};
use crate::{Result, descriptor, files};

const RESIDUAL_SIGNATURE: &str = "com.android.tools.r8.residualsignature";
const REMOVED_CLASS: &str = "R8$$REMOVED$$CLASS";

/// A method line, as slices of the text.
#[derive(Clone, Copy)]
struct Frame<'a> {
    /// The original and the new name of the class whose section has the line.
    holder: (&'a str, &'a str),
    /// `1:2:`, or nothing.
    range: &'a str,
    result: &'a str,
    /// Qualified if the method came from another class.
    name: &'a str,
    parameters: &'a str,
    has_original_line: bool,
    new_name: &'a str,
    /// The descriptor in the app, where R8 changed more than names.
    residual: Option<&'a str>,
    inlined: bool,
}

#[derive(Default)]
struct Parser<'a> {
    mapping: Mapping,
    holder: Option<(&'a str, &'a str)>,
    /// The method line that was read last, until the next line shows whether it is inlined.
    pending: Option<Frame<'a>>,
    frames: Vec<Frame<'a>>,
    /// Where each method of the present class is in `frames`; most have many lines.
    seen: HashMap<([&'a str; 4], bool), usize>,
}

/// The part of the line at fault, and the cause.
type Fault<'a> = (&'a str, String);

impl Mapping {
    /// Reads the text of a mapping file.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser::default();
        for (number, line) in files::lines(text) {
            parser.line(trim(line)).map_err(|(part, cause)| error_at(number, line, part, cause))?;
        }
        parser.settle(None);
        let Parser { mut mapping, frames, .. } = parser;
        frames.iter().for_each(|frame| mapping.add(frame));
        Ok(mapping)
    }

    fn add(&mut self, frame: &Frame<'_>) {
        let (class, name) = frame.name.rsplit_once('.').unwrap_or((frame.holder.0, frame.name));
        let parameters = frame.parameters.split(',').map(str::trim).filter(|part| !part.is_empty());
        let parameters: String = parameters.map(descriptor::from_java).collect();
        let signature = format!("({parameters}){}", descriptor::from_java(frame.result));
        let original = (descriptor::from_java(class), format!("{name}{signature}"));
        if frame.inlined || frame.holder.1.starts_with(REMOVED_CLASS) {
            self.inlined.entry(original.0).or_default().insert(original.1);
            return;
        }
        let signature =
            frame.residual.map_or_else(|| self.rename_types(Direction::ToObfuscated, &signature), str::to_owned);
        let new = (descriptor::from_java(frame.holder.1), format!("{}{signature}", frame.new_name));
        for (direction, from, to) in
            [(Direction::ToObfuscated, original.clone(), new.clone()), (Direction::ToOriginal, new, original)]
        {
            self.tables[direction as usize].methods.entry(from.0).or_default().entry(from.1).or_insert(to);
        }
    }
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), Fault<'a>> {
        if line.starts_with('#') {
            if let Some(frame) = self.pending.as_mut().filter(|_| line.contains(RESIDUAL_SIGNATURE)) {
                // No quote can be part of a descriptor, and no other string here starts with a parenthesis.
                frame.residual = line.split(['"', '\'']).find(|part| part.starts_with('('));
            }
            return Ok(());
        }
        if line.is_empty() {
            return Ok(());
        }
        if let Some(at) = line.find(|c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && c != '\t') {
            return Err((&line[at..], "the text is not UTF-8".to_owned()));
        }
        let (old, new) =
            line.rsplit_once("->").ok_or_else(|| (line, "expected 'original -> obfuscated'".to_owned()))?;
        let (old, new) = (old.trim_end(), new.trim_start());
        if let Some(new) = new.strip_suffix(':') {
            self.settle(None);
            return self.class(old, new.trim_end());
        }
        let is_member = old.contains(char::is_whitespace);
        let holder = self.holder.filter(|_| is_member);
        let holder =
            holder.ok_or_else(|| (line, "expected a class, 'original -> obfuscated:', with its colon".to_owned()))?;
        check_name(new)?;
        let frame = old.contains('(').then(|| method(holder, old, new)).transpose()?;
        self.settle(frame);
        Ok(())
    }

    fn class(&mut self, old: &'a str, new: &'a str) -> Result<(), Fault<'a>> {
        check_name(old).and(check_name(new))?;
        self.holder = Some((old, new));
        self.seen = HashMap::default();
        let (original, renamed) = (descriptor::from_java(old), descriptor::from_java(new));
        if new.starts_with(REMOVED_CLASS) {
            self.mapping.removed.insert(original);
            return Ok(());
        }
        let [forward, backward] = &mut self.mapping.tables;
        if forward.classes.insert(original.clone(), renamed.clone()).is_some_and(|earlier| earlier != renamed) {
            return Err((old, format!("{old} is given two different names")));
        }
        backward.classes.entry(renamed).or_insert(original);
        Ok(())
    }

    /// Files the pending method line, now that the one after it is known.
    fn settle(&mut self, next: Option<Frame<'a>>) {
        let Some(mut frame) = std::mem::replace(&mut self.pending, next) else { return };
        let continues = |next: Frame<'_>| (next.range, next.new_name) == (frame.range, frame.new_name);
        frame.inlined = !frame.range.is_empty() && frame.has_original_line && next.is_some_and(continues);
        let key = ([frame.result, frame.name, frame.parameters, frame.new_name], frame.inlined);
        let at = *self.seen.entry(key).or_insert(self.frames.len());
        match self.frames.get_mut(at) {
            Some(first) => first.residual = first.residual.or(frame.residual),
            None => self.frames.push(frame),
        }
    }
}

fn method<'a>(holder: (&'a str, &'a str), old: &'a str, new_name: &'a str) -> Result<Frame<'a>, Fault<'a>> {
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
    let has_original_line = !position.is_empty();
    Ok(Frame { holder, range, result, name, parameters, has_original_line, new_name, residual: None, inlined: false })
}

fn check_name(name: &str) -> Result<(), Fault<'_>> {
    match name.char_indices().find(|&(_, c)| !descriptor::is_name_char(c) && !".<>[]".contains(c)) {
        Some((at, c)) => Err((&name[at..], format!("illegal character {c:?}"))),
        None if name.is_empty() => Err((name, "a name is missing".to_owned())),
        None => Ok(()),
    }
}
