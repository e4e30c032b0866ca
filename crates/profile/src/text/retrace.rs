//! Takes the frames of a stack trace back to the source, as R8's Retrace does.
//!
//! A class's lines are read when a frame first names it: a large app has millions.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::mapping_line::{Line, MethodLine, qualify, says_synthesized};
use super::trim;
use crate::{descriptor, files};

/// A line of a stack trace. Prints as `StackTraceElement` does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// With dots.
    pub class: String,
    /// The name alone.
    pub method: String,
    /// The source file.
    pub file: Option<String>,
    /// As in `StackTraceElement`: -1 for none, and -2 in a native method.
    pub line: i32,
}

const NO_LINE: i32 = -1;
const NATIVE: i32 = -2;

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.class, self.method)?;
        match (&self.file, self.line) {
            (_, NATIVE) => write!(out, "(Native Method)"),
            (None, _) => write!(out, "(Unknown Source)"),
            (Some(file), 0..) => write!(out, "({file}:{})", self.line),
            (Some(file), _) => write!(out, "({file})"),
        }
    }
}

/// A frame of the source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Retraced {
    /// Its names and its line.
    pub frame: Frame,
    /// Whether it starts another reading of the same shipped frame, which Retrace marks with `<OR>`.
    pub is_alternative: bool,
}

/// The line numbers of a `mapping.txt`.
#[derive(Debug, Default)]
pub struct Retracer {
    text: String,
    /// By shipped name.
    classes: HashMap<String, Section>,
    /// By original class.
    source_files: HashMap<String, String>,
}

#[derive(Debug)]
struct Section {
    original: String,
    extent: Range<usize>,
    /// By shipped name.
    methods: OnceLock<HashMap<String, Vec<Stack>>>,
}

/// What a range of shipped lines stands for.
#[derive(Debug, Default)]
struct Stack {
    range: Option<RangeInclusive<i32>>,
    /// The innermost first.
    places: Vec<Place>,
    /// The outermost method as its line spells it, since R8 marks a method once for all its ranges.
    owner: String,
    is_synthesized: bool,
    is_outline: bool,
    /// At a call of an outline: the line here for each line there.
    outline_lines: HashMap<i32, i32>,
    /// The descriptor of an exception, and how many inner frames it never entered.
    rewrites: Vec<(String, usize)>,
}

#[derive(Debug)]
struct Place {
    class: String,
    method: String,
    lines: Option<RangeInclusive<i32>>,
}

/// `1:2:`, `:5:6` or `:5`.
fn line_range(text: &str) -> Option<RangeInclusive<i32>> {
    let mut numbers = text.split(':').filter_map(|number| number.parse::<i32>().ok());
    let first = numbers.next()?;
    let last = numbers.next().unwrap_or(first);
    Some(first.min(last)..=first.max(last))
}

fn json(comment: &str) -> Value {
    serde_json::from_str(comment).or_else(|_| serde_json::from_str(&comment.replace('\'', "\""))).unwrap_or_default()
}

/// The `x` of the first `name(x)` in a list.
fn argument<'a>(list: &'a Value, name: &str) -> Option<&'a str> {
    list.as_array()?.iter().find_map(|call| call.as_str()?.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')'))
}

impl Stack {
    fn note(&mut self, comment: &str) {
        self.is_synthesized |= says_synthesized(comment);
        let note = json(comment);
        match note["id"].as_str().and_then(|id| id.strip_prefix("com.android.tools.r8.")) {
            Some("outline") => self.is_outline = true,
            Some("outlineCallsite") => {
                let positions = note["positions"].as_object().into_iter().flatten();
                let pairs = positions.filter_map(|(from, to)| Some((from.parse().ok()?, to.as_i64()? as i32)));
                self.outline_lines.extend(pairs);
            }
            Some("rewriteFrame") => {
                let count = argument(&note["actions"], "removeInnerFrames").and_then(|count| count.parse().ok());
                self.rewrites.extend(argument(&note["conditions"], "throws").map(str::to_owned).zip(count));
            }
            _ => {}
        }
    }

    fn has_line(&self, line: i32) -> bool {
        self.range.as_ref().is_some_and(|range| range.contains(&line))
    }

    fn original_line(&self, place: &Place, line: i32) -> i32 {
        match (&place.lines, &self.range) {
            (_, Some(_)) if !self.has_line(line) => NO_LINE,
            (Some(lines), Some(range)) => lines.start().saturating_add(line - range.start()).min(*lines.end()),
            (Some(lines), None) if *lines.start() > 0 => *lines.start(),
            _ => line,
        }
    }
}

impl Section {
    fn read(&self, text: &str) -> HashMap<String, Vec<Stack>> {
        let mut methods: HashMap<String, Vec<Stack>> = HashMap::default();
        let mut last: Option<MethodLine<'_>> = None;
        for (_, line) in files::lines(&text[self.extent.clone()]) {
            match Line::parse(line) {
                Ok(Line::Method(line)) => {
                    let stacks = methods.entry(line.new_name.to_owned()).or_default();
                    let inner = stacks.pop_if(|_| last.is_some_and(|last| last.is_inlined_into(&line)));
                    let mut stack = inner.unwrap_or_default();
                    let (class, method) = qualify(&self.original, line.name);
                    stack.places.push(Place {
                        class: class.into(),
                        method: method.into(),
                        lines: line_range(line.position),
                    });
                    (stack.range, stack.owner) =
                        (line_range(line.range), format!("{}({})", line.name, line.parameters));
                    stack.is_synthesized = false;
                    stacks.push(stack);
                    last = Some(line);
                }
                Ok(Line::Comment(comment)) => {
                    if let Some(stack) = last.and_then(|last| methods.get_mut(last.new_name)?.last_mut()) {
                        stack.note(comment);
                    }
                }
                Ok(Line::Blank) => {}
                _ => last = None,
            }
        }
        for stacks in methods.values_mut() {
            let owners = |is_marked: fn(&Stack) -> bool| -> HashSet<String> {
                stacks.iter().filter(|stack| is_marked(stack)).map(|stack| stack.owner.clone()).collect()
            };
            let (synthesized, outlines) = (owners(|stack| stack.is_synthesized), owners(|stack| stack.is_outline));
            for stack in stacks {
                stack.is_synthesized = synthesized.contains(&stack.owner);
                stack.is_outline = outlines.contains(&stack.owner);
            }
        }
        methods
    }
}

/// The stacks that have a line, or else those that stand for any. A frame without a line may be in any method.
fn stacks_at(stacks: &[Stack], line: i32) -> Vec<&Stack> {
    let select =
        |is_wanted: &dyn Fn(&Stack) -> bool| stacks.iter().filter(|stack| is_wanted(stack)).collect::<Vec<_>>();
    let exact = select(&|stack| stack.has_line(line));
    if !exact.is_empty() {
        return exact;
    }
    let open = select(&|stack| stack.range.is_none());
    if open.is_empty() && line <= 0 { stacks.iter().collect() } else { open }
}

impl Retracer {
    /// Takes text that [`Mapping::parse`](crate::Mapping::parse) accepts, and passes over any line that it does not.
    pub fn new(text: String) -> Self {
        let (mut sections, mut source_files) = (Vec::<(String, Section)>::new(), HashMap::default());
        for (_, line) in files::lines(&text) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            if !trim(line).ends_with(':') && !line.contains("sourceFile") {
                continue;
            }
            match (Line::parse(line), sections.last_mut()) {
                (Ok(Line::Class { old, new }), before) => {
                    if let Some((_, section)) = before {
                        section.extent.end = start;
                    }
                    let section = Section { original: old.into(), extent: start..text.len(), methods: OnceLock::new() };
                    sections.push((new.to_owned(), section));
                }
                (Ok(Line::Comment(comment)), Some((_, section))) => {
                    if let Some(file) = json(comment)["fileName"].as_str() {
                        source_files.insert(section.original.clone(), file.replace(char::is_control, "\u{fffd}"));
                    }
                }
                _ => {}
            }
        }
        Self { text, classes: sections.into_iter().collect(), source_files }
    }

    /// Translates neighbouring frames, the innermost first: an outline's line depends on its caller. `thrown` is the class
    /// of the exception, if they are its first frames. Frames of classes that the mapping does not list stay as they are.
    pub fn retrace(&self, mut thrown: Option<&str>, frames: &[Frame]) -> Vec<Retraced> {
        let (mut retraced, mut line_in_outline) = (Vec::new(), None);
        for frame in frames {
            let (thrown, line_in_callee) = (thrown.take().map(descriptor::from_java), line_in_outline.take());
            let Some(section) = self.classes.get(&frame.class) else {
                retraced.push(Retraced { frame: frame.clone(), is_alternative: false });
                continue;
            };
            let methods = section.methods.get_or_init(|| section.read(&self.text));
            let all = methods.get(&frame.method).map_or(&[][..], Vec::as_slice);
            let outlined = |stack: &&Stack| stack.outline_lines.get(&line_in_callee?).copied();
            let line = stacks_at(all, frame.line).iter().find_map(outlined).unwrap_or(frame.line);
            let stacks = stacks_at(all, line);
            if stacks.iter().any(|stack| stack.is_outline) {
                line_in_outline = Some(line);
                continue;
            }
            let mut readings: Vec<_> =
                stacks.iter().map(|stack| self.read_stack(stack, frame, line, thrown.as_deref())).collect();
            if readings.is_empty() {
                readings.push(vec![self.frame(&section.original, &frame.method, line, frame)]);
            }
            readings
                .sort_by_cached_key(|frames| frames.first().map(|it| (it.class.clone(), it.method.clone(), it.line)));
            readings.dedup();
            for (number, frames) in readings.into_iter().filter(|frames| !frames.is_empty()).enumerate() {
                let marked = |(depth, frame)| Retraced { frame, is_alternative: number > 0 && depth == 0 };
                retraced.extend(frames.into_iter().enumerate().map(marked));
            }
        }
        retraced
    }

    fn read_stack(&self, stack: &Stack, shipped: &Frame, line: i32, thrown: Option<&str>) -> Vec<Frame> {
        let depth = stack.places.len();
        let unentered = if stack.has_line(line) {
            let rewrites = stack.rewrites.iter().filter(|rewrite| Some(&*rewrite.0) == thrown);
            rewrites.map(|rewrite| rewrite.1).find(|&count| count <= depth).unwrap_or(0)
        } else {
            // Only the line could tell which of the inlined methods was running.
            depth - 1
        };
        let places = stack.places.iter().take(depth - usize::from(stack.is_synthesized)).skip(unentered);
        places.map(|place| self.frame(&place.class, &place.method, stack.original_line(place, line), shipped)).collect()
    }

    fn frame(&self, class: &str, method: &str, line: i32, shipped: &Frame) -> Frame {
        let inferred = || infer_source_file(class, shipped.file.as_deref().unwrap_or_default());
        let file = self.source_files.get(class).cloned().unwrap_or_else(inferred);
        let line = if shipped.line == NATIVE { NATIVE } else { line };
        Frame { class: class.to_owned(), method: method.to_owned(), file: Some(file), line }
    }
}

/// R8 leaves a file's name out of the mapping where it is that of the outermost class.
fn infer_source_file(class: &str, shipped_file: &str) -> String {
    let simple = class.rsplit('.').next().unwrap_or(class);
    let stem = simple.split('$').next().unwrap_or(simple);
    match (stem.strip_suffix("Kt"), shipped_file.rsplit_once('.').map(|parts| parts.1)) {
        (Some(stem), None | Some("kt")) => format!("{stem}.kt"),
        (_, Some("kt")) => format!("{stem}.kt"),
        _ => format!("{stem}.java"),
    }
}
