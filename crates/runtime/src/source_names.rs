//! The names that tools show. Under `--mapping` they are the source's, while the program itself sees the shipped ones.

use crate::{Class, Field, Method, text, vm};

/// Classes are named with slashes, and methods as `name(parameters)result`. A name that is not listed stays as it is.
pub trait SourceNames {
    fn class(&self, shipped: &str) -> String;

    /// The class too, since R8 moves members.
    fn method(&self, class: &str, method: &str) -> (String, String);

    fn field(&self, class: &str, name: &str) -> (String, String);

    /// The methods that R8 has inlined there, the innermost first, and then the method itself.
    fn positions(&self, method: &'static Method, pc: u32) -> Vec<SourcePosition>;
}

pub struct SourcePosition {
    /// With dots.
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

pub struct MemberName {
    /// With slashes.
    pub class: String,
    pub name: String,
    /// Empty for a field.
    pub descriptor: String,
}

impl MemberName {
    fn new((class, mut name): (String, String)) -> MemberName {
        let descriptor = name.split_off(name.rfind('(').unwrap_or(name.len()));
        MemberName { class, name, descriptor }
    }
}

impl Class {
    /// With slashes.
    pub fn source_name(&self) -> String {
        let shipped = text::display(self.name);
        vm().hooks.library.source_names().map_or_else(|| shipped.to_string(), |names| names.class(&shipped))
    }

    /// As [`java_name`](Self::java_name).
    pub fn source_java_name(&'static self) -> String {
        if self.innermost().is_hidden { self.java_name() } else { self.source_name().replace('/', ".") }
    }
}

impl Field {
    pub fn source_name(&self) -> MemberName {
        let (class, name) = (text::display(self.class.name).into_owned(), text::display(self.name).into_owned());
        let (class, name) = match vm().hooks.library.source_names() {
            Some(names) => names.field(&class, &name),
            None => (class, name),
        };
        MemberName { class, name, descriptor: String::new() }
    }
}

impl Method {
    pub fn source_name(&self) -> MemberName {
        let [class, name, descriptor] =
            [self.class.name, self.name, self.descriptor].map(|it| text::display(it).into_owned());
        match vm().hooks.library.source_names() {
            Some(names) => MemberName::new(names.method(&class, &(name + &descriptor))),
            None => MemberName { class, name, descriptor },
        }
    }

    /// As in `pkg.Cls.name(I)V`, on one line whatever its names hold.
    pub fn symbol_name(&self) -> String {
        let MemberName { class, name, descriptor } = self.source_name();
        let class = if self.class.is_hidden { self.class.java_name() } else { class.replace('/', ".") };
        format!("{class}.{name}{descriptor}").replace(char::is_control, "\u{fffd}")
    }

    /// The same as the program has it.
    pub fn shipped_symbol_name(&self) -> String {
        format!("{}.{}{}", self.class.java_name(), text::display(self.name), text::display(self.descriptor))
    }

    /// Where an instruction is in the source, the innermost method first. There is at least one.
    pub fn source_positions(&'static self, pc: u32) -> Vec<SourcePosition> {
        let mapped = vm().hooks.library.source_names().map(|names| names.positions(self, pc));
        mapped.unwrap_or_else(|| {
            let file = self.class.source().and_then(|source| source.details().ok()?.source_file);
            vec![SourcePosition {
                class: self.class.java_name(),
                method: text::display(self.name).into_owned(),
                file: file.map(|file| text::display(file).into_owned()),
                line: self.line(pc),
            }]
        })
    }
}
