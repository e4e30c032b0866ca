//! Classes in names and messages, worded as HotSpot words them.

use grimsey_bytecode::access;

use crate::known::release;
use crate::known::{CLASS_MODULE, LOADER_NAME_AND_ID, MODULE_NAME};
use crate::{Class, Form, Loader, Thread, text};

impl Class {
    /// What `Class.getName` gives.
    pub fn java_name(&'static self) -> String {
        let (name, innermost) = (text::dotted(self.name), self.innermost());
        if !innermost.is_hidden {
            return name;
        }
        let (mut name, end) = name.strip_suffix(';').map_or((&*name, ""), |array| (array, ";"));
        // The VM numbers the classes that it writes, so that the cache can tell them apart.
        if innermost.is_spun() && !release().numbers_lambdas {
            name = name.rsplit_once('$').map_or(name, |(unnumbered, _)| unnumbered);
        }
        format!("{name}/{:#018x}{end}", innermost.serial)
    }

    pub fn descriptor(&self) -> Vec<u8> {
        match self.form {
            Form::Primitive(letter) => vec![letter],
            Form::Array { .. } => self.name.to_vec(),
            Form::Declared(_) => [b"L", self.name, b";"].concat(),
        }
    }

    pub(crate) fn category(&self) -> &'static str {
        match self.flags {
            flags if flags & access::INTERFACE != 0 => "interface",
            flags if flags & access::ABSTRACT != 0 => "abstract class",
            _ => "class",
        }
    }

    /// As in `A and B are in unnamed module of loader 'app'`.
    pub(crate) fn describe_places(&'static self, t: &Thread, other: &'static Class) -> String {
        let (place, other_place) = (self.describe_place(t), other.describe_place(t));
        if place == other_place {
            format!("{} and {} are in {place}", self.java_name(), other.java_name())
        } else {
            format!("{} is in {place}; {} is in {other_place}", self.java_name(), other.java_name())
        }
    }

    fn describe_place(&'static self, t: &Thread) -> String {
        // A class that is being defined has no object yet.
        let module = match self.handle().get(t) {
            Some(object) => CLASS_MODULE.of(object),
            None => self.loader.named_module(self.package()).get(t),
        };
        let module = match module.and_then(|module| MODULE_NAME.of(module)) {
            Some(name) => format!("module {}", name.string_lossy()),
            None => "unnamed module".into(),
        };
        format!("{module} of loader {}", self.loader.describe(t))
    }
}

impl Loader {
    pub(crate) fn describe(&'static self, t: &Thread) -> String {
        let name = self.handle().get(t).and_then(|loader| LOADER_NAME_AND_ID.of(loader));
        name.map_or_else(|| "'bootstrap'".into(), |name| name.string_lossy())
    }
}
