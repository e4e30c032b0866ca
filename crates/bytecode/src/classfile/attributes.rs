//! The checks of an attribute's length, and that it is not repeated, as far as HotSpot makes them.

use super::reader::Reader;
use super::since::{JAVA_5, JAVA_7, JAVA_11, JAVA_16, JAVA_17};
use super::source::ClassFile;
use crate::{Error, Name, Result};

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Class,
    Field,
    Method,
}

enum Length {
    Any,
    Exactly(usize),
    /// A count of so many bytes, and that many entries of a size.
    Counted(usize, usize),
}

pub(super) fn check(file: &ClassFile) -> Result<()> {
    let mut seen = Vec::new();
    let fields = file.field_attributes.iter().map(|&list| (Owner::Field, list));
    let methods = file.methods.iter().map(|method| (Owner::Method, method.attributes));
    for (owner, list) in fields.chain(methods).chain([(Owner::Class, file.attributes)]) {
        seen.clear();
        check_list(file, owner, list, &mut seen)?;
    }
    if seen.contains(&&b"NestHost"[..]) && seen.contains(&&b"NestMembers"[..]) {
        return Err(Error::Format("Conflicting NestHost and NestMembers attributes".into()));
    }
    Ok(())
}

/// Adds the names of those that may come only once to `seen`.
fn check_list<'a>(file: &ClassFile<'a>, owner: Owner, mut list: Reader<'a>, seen: &mut Vec<Name<'a>>) -> Result<()> {
    let mut fault = None;
    file.pool.attributes(&mut list, |name, Reader(body)| {
        let Some((is_single, length)) = rule(owner, name, file.major) else { return Ok(()) };
        if !length.fits(body) {
            fault.get_or_insert(("Wrong length of the attribute", name));
        } else if is_single && seen.contains(&name) {
            fault.get_or_insert(("Multiple attributes", name));
        } else if is_single {
            seen.push(name);
        }
        Ok(())
    })?;
    match fault {
        Some((cause, name)) => Err(Error::Format(format!("{cause} '{}'", name.escape_ascii()))),
        None => Ok(()),
    }
}

/// Whether an attribute may come only once, and its length. `None` for one that means nothing here.
fn rule(owner: Owner, name: Name, major: u16) -> Option<(bool, Length)> {
    let (since, is_single, length) = match (owner, name) {
        (Owner::Method, b"Code") => return None,
        (_, b"Synthetic" | b"Deprecated") => (0, false, Length::Exactly(0)),
        (_, b"Signature") => (JAVA_5, true, Length::Exactly(2)),
        (
            _,
            b"RuntimeVisibleAnnotations"
            | b"RuntimeInvisibleAnnotations"
            | b"RuntimeVisibleTypeAnnotations"
            | b"RuntimeInvisibleTypeAnnotations",
        )
        | (
            Owner::Method,
            b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations" | b"AnnotationDefault",
        ) => (JAVA_5, true, Length::Any),
        (Owner::Method, b"Exceptions") => (0, false, Length::Counted(2, 2)),
        (Owner::Method, b"MethodParameters") => (0, true, Length::Counted(1, 4)),
        (Owner::Class, b"SourceFile") => (0, true, Length::Exactly(2)),
        (Owner::Class, b"SourceDebugExtension") => (0, true, Length::Any),
        (Owner::Class, b"InnerClasses") if major < JAVA_5 => (0, true, Length::Any),
        (Owner::Class, b"InnerClasses") => (0, true, Length::Counted(2, 8)),
        (Owner::Class, b"EnclosingMethod") => (JAVA_5, true, Length::Exactly(4)),
        (Owner::Class, b"BootstrapMethods") => (JAVA_7, true, Length::Any),
        (Owner::Class, b"NestHost") => (JAVA_11, true, Length::Exactly(2)),
        (Owner::Class, b"NestMembers") => (JAVA_11, true, Length::Counted(2, 2)),
        (Owner::Class, b"Record") => (JAVA_16, true, Length::Any),
        (Owner::Class, b"PermittedSubclasses") => (JAVA_17, true, Length::Counted(2, 2)),
        _ => return None,
    };
    (major >= since).then_some((is_single, length))
}

impl Length {
    fn fits(&self, body: &[u8]) -> bool {
        match *self {
            Length::Any => true,
            Length::Exactly(length) => body.len() == length,
            Length::Counted(width, size) => body.split_at_checked(width).is_some_and(|(count, entries)| {
                entries.len() == size * count.iter().fold(0, |count, &byte| count << 8 | usize::from(byte))
            }),
        }
    }
}
