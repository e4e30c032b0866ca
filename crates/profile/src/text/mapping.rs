//! Names before and after R8 or ProGuard.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Member;
use super::lineage::Lineage;
use crate::app::ClassFile;
use crate::{App, Error, ErrorKind, Marker, Result, Rule, descriptor, files};

/// Which way to read a [`Mapping`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the names in the source to those in the shipped app.
    ToObfuscated,
    /// From the names in the shipped app to those in the source.
    ToOriginal,
}

impl Direction {
    /// The other way.
    #[must_use]
    pub fn reversed(self) -> Self {
        if self == Self::ToOriginal { Self::ToObfuscated } else { Self::ToOriginal }
    }
}

/// The content of a `mapping.txt`, in descriptors. A name that it does not list stays as it is.
#[derive(Debug, Clone, Default)]
pub struct Mapping {
    /// By [`Direction`].
    pub(super) tables: [Table; 2],
    /// Original methods whose code R8 copied into others, by class.
    pub(super) inlined: HashMap<String, HashSet<String>>,
    /// Original classes that R8 lists as gone.
    pub(super) removed: HashSet<String>,
    pub(crate) lineage: Lineage,
    /// The `pg_map_id` of each build that it describes.
    pub(super) ids: Vec<String>,
    /// D8 renames only what it makes itself, and removes nothing.
    pub(crate) is_from_d8: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    pub classes: HashMap<String, String>,
    /// By class, then by `name(parameters)result`: the class and method on the other side.
    pub methods: HashMap<String, HashMap<String, Member>>,
    /// The same, by name.
    pub fields: HashMap<String, HashMap<String, Member>>,
}

impl Mapping {
    /// Reads a mapping file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&files::text(&files::read(path)?)).map_err(|error| error.in_file(path.display()))
    }

    /// Whether nothing is renamed.
    pub fn is_empty(&self) -> bool {
        self.tables[0].classes.is_empty()
    }

    /// Fails if DEX files say that they were made with other mappings, and none with this one. Files and mappings that
    /// have no id pass.
    pub fn check_build<'a>(&self, markers: impl IntoIterator<Item = &'a Marker>) -> Result<()> {
        let theirs: Vec<_> = markers.into_iter().flat_map(|marker| &marker.map_ids).collect();
        match self.ids.first().zip(theirs.first()) {
            Some((ours, first)) if !theirs.iter().any(|id| self.ids.contains(id)) => {
                let (ours, first) = (ours.escape_debug(), first.escape_debug());
                let cause =
                    format!("this is another build's mapping: its pg_map_id is {ours}, and the app's is {first}");
                Err(Error::new(ErrorKind::Conflict, cause))
            }
            _ => Ok(()),
        }
    }

    /// The descriptor of each class of the shipped app, with its original one.
    pub fn classes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tables[Direction::ToOriginal as usize].classes.iter().map(|(shipped, original)| (&**shipped, &**original))
    }

    /// Each original class that is mentioned, those that are gone too. Some come several times.
    pub fn original_classes(&self) -> impl Iterator<Item = &str> {
        let Table { classes, methods, fields } = &self.tables[Direction::ToObfuscated as usize];
        let present = classes.keys().chain(methods.keys()).chain(fields.keys());
        present.chain(self.inlined.keys()).chain(&self.removed).map(String::as_str)
    }

    /// Whether the rule's class or method has another name on the other side.
    pub fn would_rename(&self, direction: Direction, rule: &Rule) -> bool {
        !self.is_empty() && self.rule(direction, rule).name() != rule.name()
    }

    /// A field's class and name on the other side, if it is listed.
    pub fn field(&self, direction: Direction, class: &str, name: &str) -> Option<(&str, &str)> {
        let (class, name) = self.tables[direction as usize].fields.get(class)?.get(name)?;
        Some((class, name))
    }

    /// The `name(parameters)result` of each method that is listed for an original class, the inlined ones too.
    pub fn original_methods(&self, class: &str) -> impl Iterator<Item = &str> {
        let shipped =
            self.tables[Direction::ToObfuscated as usize].methods.get(class).into_iter().flat_map(HashMap::keys);
        shipped.chain(self.inlined.get(class).into_iter().flatten()).map(String::as_str)
    }

    /// The descriptor of a class, array or primitive on the other side.
    pub fn class<'a>(&'a self, direction: Direction, descriptor: &'a str) -> Cow<'a, str> {
        let element = descriptor.trim_start_matches('[');
        match self.tables[direction as usize].classes.get(element) {
            None => descriptor.into(),
            Some(renamed) if element.len() == descriptor.len() => renamed.into(),
            Some(renamed) => format!("{}{renamed}", &descriptor[..descriptor.len() - element.len()]).into(),
        }
    }

    /// A method's class and `name(parameters)result` on the other side. R8 may have moved it, or changed its parameters.
    pub fn method<'a>(&'a self, direction: Direction, class: &'a str, method: &'a str) -> (Cow<'a, str>, Cow<'a, str>) {
        if self.is_empty() {
            return (class.into(), method.into());
        }
        match self.listed_method(direction, class, method) {
            Some((class, method)) => (class.into(), method.into()),
            None => (self.class(direction, class), self.rename_types(direction, method).into()),
        }
    }

    /// Whether R8 inlined this original method somewhere, or, without a method, any of the class, or merged or removed it.
    pub fn was_optimized_away(&self, class: &str, method: Option<&str>) -> bool {
        let survives = || self.lists(Direction::ToObfuscated, class, method);
        let inlined =
            self.inlined.get(class).is_some_and(|methods| method.is_none_or(|method| methods.contains(method)));
        let is_gone = self.removed.contains(class) || self.lineage.merged_into.contains_key(class);
        let is_absorbed = method.is_some_and(|method| self.lineage.hosts(class, method).next().is_some());
        is_absorbed || (inlined || is_gone) && !survives()
    }

    /// Whether the mapping has a line for this class or method on the side that `direction` starts from.
    pub fn lists(&self, direction: Direction, class: &str, method: Option<&str>) -> bool {
        match method {
            None => self.tables[direction as usize].classes.contains_key(class.trim_start_matches('[')),
            Some(method) => self.listed_method(direction, class, method).is_some(),
        }
    }

    fn listed_method(&self, direction: Direction, class: &str, method: &str) -> Option<&Member> {
        self.tables[direction as usize].methods.get(class)?.get(method)
    }

    pub(super) fn rename_types(&self, direction: Direction, method: &str) -> String {
        let Some((name, parameters, result)) = descriptor::split_method(method) else { return method.to_owned() };
        let parameters: String = descriptor::split(parameters).map(|part| self.class(direction, part)).collect();
        format!("{name}({parameters}){}", self.class(direction, result))
    }

    /// Corrects one class's method signatures from the `actual` methods of the shipped class.
    ///
    /// Before mapping version 2.2, R8 changed parameters and results without recording it. Where a new name is left with
    /// one method that the mapping does not list and one line that fits no method, those two are the same.
    pub(crate) fn reconcile<'a>(&mut self, class: &str, actual: impl Iterator<Item = &'a str>) {
        let [forward, backward] = &mut self.tables;
        let Some(listed) = backward.methods.get_mut(class) else { return };
        let actual: HashSet<&str> = actual.collect();
        let unlisted = actual.iter().copied().filter(|&method| !listed.contains_key(method));
        let unused = listed.keys().map(String::as_str).filter(|method| !actual.contains(method));
        let mut by_name: BTreeMap<&str, [Vec<String>; 2]> = BTreeMap::new();
        for (side, method) in unlisted.map(|method| (0, method)).chain(unused.map(|method| (1, method))) {
            by_name.entry(method.split('(').next().unwrap_or(method)).or_default()[side].push(method.to_owned());
        }
        for [unlisted, unused] in by_name.into_values().collect::<Vec<_>>() {
            if let ([real], [guessed]) = (&unlisted[..], &unused[..])
                && let Some(original) = listed.remove(guessed)
            {
                forward
                    .methods
                    .entry(original.0.clone())
                    .or_default()
                    .insert(original.1.clone(), (class.to_owned(), real.clone()));
                listed.insert(real.clone(), original);
                self.lineage.rehost(&(class.to_owned(), guessed.clone()), &(class.to_owned(), real.clone()));
                if let Some(synthetic) = self.lineage.synthetic_methods.get_mut(class)
                    && synthetic.remove(guessed)
                {
                    synthetic.insert(real.clone());
                }
            }
        }
    }

    /// The classes and methods on the side that `direction` starts from, to match wildcards against.
    pub(crate) fn source_program(&self, direction: Direction) -> App {
        let table = &self.tables[direction as usize];
        let mut classes: BTreeMap<&String, Vec<_>> = table.classes.keys().map(|class| (class, Vec::new())).collect();
        for (class, methods) in &table.methods {
            classes.entry(class).or_default().extend(methods.keys().map(|method| (method.clone(), true)));
        }
        let class = |(descriptor, mut methods): (&String, Vec<_>)| {
            methods.sort();
            ClassFile { descriptor: descriptor.clone(), methods }
        };
        App::from_classes(classes.into_iter().map(class).collect())
    }
}
