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
//! Of a stack of inlined frames, only the last is a method of the app.

use foldhash::{HashMap, HashSet};

use super::mapping_line::{Fault, Line, MethodLine, class_expected, is_removed, qualify, says_synthesized};
use super::{Direction, Mapping, Member, error_at};
use crate::{Result, descriptor, files};

const RESIDUAL_SIGNATURE: &str = "com.android.tools.r8.residualsignature";
/// Mappings before version 1.0 have no comments, and later ones do not mark the frames that are inlined.
const SYNTHETIC_MARKS: [&str; 5] = ["$$ExternalSynthetic", "$$InternalSynthetic", "$$Lambda$", "$r8$", "$$Nest$"];

/// The class whose section has a line.
#[derive(Clone, Copy)]
struct Holder<'a> {
    old: &'a str,
    new: &'a str,
    is_synthetic: bool,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    holder: Holder<'a>,
    line: MethodLine<'a>,
    /// The descriptor in the app, where R8 changed more than names.
    residual: Option<&'a str>,
    is_synthetic: bool,
    is_inlined: bool,
}

#[derive(Default)]
struct Parser<'a> {
    mapping: Mapping,
    holder: Option<Holder<'a>>,
    has_members: bool,
    /// The method line that was read last, until the next line shows whether it is inlined.
    pending: Option<Frame<'a>>,
    frames: Vec<Frame<'a>>,
    /// Where each method of the present class is in `frames`; most have many lines.
    seen: HashMap<([&'a str; 4], bool), usize>,
    /// The inlined frames above the pending one, as positions in `frames`.
    stack: Vec<usize>,
    /// A frame, and the method of the app that it is in.
    inlinings: HashSet<(usize, usize)>,
    /// Those with nothing but synthetic frames around them.
    wrappings: HashSet<(usize, usize)>,
}

pub(crate) fn has_synthetic_name(name: &str) -> bool {
    name.contains('$') && SYNTHETIC_MARKS.iter().any(|mark| name.contains(mark))
}

impl Frame<'_> {
    fn original(&self) -> Member {
        let (class, name) = qualify(self.holder.old, self.line.name);
        (descriptor::from_java(class), format!("{name}{}", self.line.signature()))
    }

    fn shipped(&self, mapping: &Mapping) -> Member {
        let renamed = || mapping.rename_types(Direction::ToObfuscated, &self.line.signature());
        let signature = self.residual.map_or_else(renamed, str::to_owned);
        (descriptor::from_java(self.holder.new), format!("{}{signature}", self.line.new_name))
    }
}

impl Mapping {
    /// Reads the text of a mapping file.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser::default();
        for (number, line) in files::lines(text) {
            parser.line(line).map_err(|(part, cause)| error_at(number, line, part, cause))?;
        }
        parser.settle(None);
        Ok(parser.finish())
    }

    fn add_method(&mut self, frame: &Frame<'_>) {
        let original = frame.original();
        if frame.is_inlined || is_removed(frame.holder.new) {
            self.inlined.entry(original.0).or_default().insert(original.1);
            return;
        }
        let shipped = frame.shipped(self);
        if frame.is_synthetic {
            self.lineage.synthetic_methods.entry(shipped.0.clone()).or_default().insert(shipped.1.clone());
        } else if !self.lists(Direction::ToObfuscated, &original.0, None) {
            self.lineage.merge(&original.0, &shipped.0);
        }
        let [forward, backward] = &mut self.tables;
        let first = backward.methods.entry(shipped.0.clone()).or_default().entry(shipped.1.clone());
        if *first.or_insert_with(|| original.clone()) != original {
            self.lineage.absorb(original.clone(), shipped.clone());
        }
        forward.methods.entry(original.0).or_default().entry(original.1).or_insert(shipped);
    }
}

impl<'a> Parser<'a> {
    fn line(&mut self, text: &'a str) -> Result<(), Fault<'a>> {
        match (Line::parse(text)?, self.holder) {
            (Line::Blank, _) => {}
            (Line::Comment(comment), _) => self.comment(comment),
            (Line::Class { old, new }, _) => self.class(old, new)?,
            (_, None) => return Err(class_expected(text)),
            (Line::Field { name, new_name }, Some(holder)) => self.field(holder, name, new_name),
            (Line::Method(line), Some(holder)) => {
                let is_synthetic = has_synthetic_name(line.name) || holder.is_synthetic && !line.name.contains('.');
                self.settle(Some(Frame { holder, line, residual: None, is_synthetic, is_inlined: false }));
            }
        }
        Ok(())
    }

    fn comment(&mut self, comment: &'a str) {
        // Android's build appends the mapping of the desugared library, with a header of its own.
        if let Some(id) = comment.strip_prefix("pg_map_id:") {
            self.mapping.ids.push(id.trim().to_owned());
        } else if let Some(compiler) = comment.strip_prefix("compiler:")
            && self.holder.is_none()
        {
            self.mapping.is_from_d8 = compiler.trim() == "D8";
        } else if let Some(frame) = &mut self.pending {
            frame.is_synthetic |= says_synthesized(comment);
            if comment.contains(RESIDUAL_SIGNATURE) {
                // No quote can be part of a descriptor, and no other string here starts with a parenthesis.
                frame.residual = comment.split(['"', '\'']).find(|part| part.starts_with('('));
            }
        } else if let Some(holder) = &mut self.holder
            && !self.has_members
            && says_synthesized(comment)
        {
            holder.is_synthetic = true;
            self.mapping.lineage.synthetic_classes.insert(descriptor::from_java(holder.new));
        }
    }

    fn class(&mut self, old: &'a str, new: &'a str) -> Result<(), Fault<'a>> {
        self.settle(None);
        let is_synthetic = has_synthetic_name(old);
        (self.holder, self.has_members) = (Some(Holder { old, new, is_synthetic }), false);
        self.seen = HashMap::default();
        let (original, renamed) = (descriptor::from_java(old), descriptor::from_java(new));
        if is_removed(new) {
            self.mapping.removed.insert(original);
            return Ok(());
        }
        if is_synthetic {
            self.mapping.lineage.synthetic_classes.insert(renamed.clone());
        }
        let [forward, backward] = &mut self.mapping.tables;
        if forward.classes.insert(original.clone(), renamed.clone()).is_some_and(|earlier| earlier != renamed) {
            return Err((old, format!("{old} is given two different names")));
        }
        backward.classes.entry(renamed).or_insert(original);
        Ok(())
    }

    fn field(&mut self, holder: Holder<'a>, name: &str, new_name: &str) {
        self.settle(None);
        let (class, name) = qualify(holder.old, name);
        let original = (descriptor::from_java(class), name.to_owned());
        let shipped = (descriptor::from_java(holder.new), new_name.to_owned());
        if class != holder.old && !is_removed(holder.new) {
            self.mapping.lineage.merge(&original.0, &shipped.0);
        }
        let [forward, backward] = &mut self.mapping.tables;
        for (table, from, to) in [(forward, original.clone(), shipped.clone()), (backward, shipped, original)] {
            table.fields.entry(from.0).or_default().entry(from.1).or_insert(to);
        }
    }

    /// Files the pending method line, now that the one after it is known.
    fn settle(&mut self, next: Option<Frame<'a>>) {
        self.has_members = true;
        let Some(mut frame) = std::mem::replace(&mut self.pending, next) else { return };
        let line = frame.line;
        frame.is_inlined = next.is_some_and(|next| line.is_inlined_into(&next.line));
        let key = ([line.result, line.name, line.parameters, line.new_name], frame.is_inlined);
        let at = *self.seen.entry(key).or_insert(self.frames.len());
        match self.frames.get_mut(at) {
            Some(first) => {
                first.residual = first.residual.or(frame.residual);
                first.is_synthetic |= frame.is_synthetic;
            }
            None => self.frames.push(frame),
        }
        if frame.is_inlined {
            self.stack.push(at);
            return;
        }
        let outermost_written = self.stack.iter().rfind(|&&inner| !self.frames[inner].is_synthetic);
        self.wrappings.extend(outermost_written.map(|&inner| (inner, at)));
        self.inlinings.extend(self.stack.drain(..).map(|inner| (inner, at)));
    }

    fn finish(self) -> Mapping {
        let Self { mut mapping, frames, inlinings, wrappings, .. } = self;
        for frame in &frames {
            mapping.add_method(frame);
        }
        for pair in inlinings {
            let (inner, host) = (&frames[pair.0], &frames[pair.1]);
            if is_removed(host.holder.new) {
                continue;
            }
            let (class, name) = qualify(inner.holder.old, inner.line.name);
            let (class, home) = (descriptor::from_java(class), descriptor::from_java(host.holder.new));
            let is_wrapped = host.is_synthetic && wrappings.contains(&pair);
            if is_wrapped {
                let shipped = host.shipped(&mapping);
                mapping.lineage.absorb(inner.original(), shipped);
            }
            if mapping.lists(Direction::ToObfuscated, &class, None) {
                continue;
            }
            // The merging of classes inlines their constructors, and the methods that it unites.
            if is_wrapped && !host.holder.is_synthetic || name == "<init>" && host.line.new_name == name {
                mapping.lineage.merge(&class, &home);
            }
            mapping.lineage.inlined_into.entry(class).or_default().insert(home);
        }
        let live = &mapping.tables[Direction::ToObfuscated as usize].classes;
        mapping.lineage.merged_into.retain(|class, _| !live.contains_key(class));
        mapping
    }
}
