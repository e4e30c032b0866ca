//! `--mapping`: an app that R8 has renamed, in the names of its source.
//!
//! Invariant: the app itself sees what it would see on a device. Reflection and `getStackTrace` give the shipped names, so
//! a missing keep rule fails here too. Only printed traces, and the references of classes outside the app, are translated.

pub mod references;
pub mod traces;

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use grimsey_profile::{Direction, files};
use proguard::{ProguardMapper, ProguardMapping, ProguardRecord};

/// Classes are named with slashes here, and methods as `name(parameters)result`.
pub struct Mapping {
    signatures: grimsey_profile::Mapping,
    text: &'static str,
    /// The original name of each class of the app, by its shipped name.
    originals: HashMap<String, String>,
    /// By original class, with dots, and original name. Of several overloads, one.
    fields: HashMap<(&'static str, &'static str), &'static str>,
    methods: HashMap<(&'static str, &'static str), &'static str>,
    /// The methods whose lines are in the app, which for one that is gone means that it was inlined.
    inlined: HashSet<(&'static str, &'static str)>,
    /// By shipped class, with dots, and shipped name: the methods in which pc 0 and pc 1 have the same lines.
    ranged_from_zero: HashSet<(&'static str, &'static str)>,
    frames: OnceLock<ProguardMapper<'static>>,
}

impl Mapping {
    pub fn open(path: &Path) -> Result<Mapping, String> {
        let bytes = files::read(path).map_err(|error| error.to_string())?;
        let text = files::text(&bytes);
        let signatures =
            grimsey_profile::Mapping::parse(&text).map_err(|error| format!("{}:{error}", path.display()))?;
        let text = regular_layout(&text).leak();
        let (originals, fields, methods, inlined, ranged_from_zero, frames) = Default::default();
        let mut mapping = Mapping { signatures, text, originals, fields, methods, inlined, ranged_from_zero, frames };
        let (mut class, mut shipped) = ("", "");
        for record in ProguardMapping::new(mapping.text.as_bytes()).iter().flatten() {
            match record {
                ProguardRecord::Class { original, obfuscated } => {
                    (class, shipped) = (original, obfuscated);
                    mapping.originals.insert(obfuscated.replace('.', "/"), original.replace('.', "/"));
                }
                ProguardRecord::Field { original, obfuscated, .. } => {
                    mapping.fields.insert((class, original), obfuscated);
                }
                ProguardRecord::Method { original, obfuscated, original_class, line_mapping, .. } => {
                    let is_ranged_from_zero = line_mapping.is_some_and(|lines| {
                        let is_one_line =
                            lines.original_endline.or(lines.original_startline) == lines.original_startline;
                        lines.startline == Some(0)
                            && lines.endline > Some(0)
                            && lines.original_startline > Some(0)
                            && is_one_line
                    });
                    mapping.ranged_from_zero.extend(is_ranged_from_zero.then_some((shipped, obfuscated)));
                    mapping.inlined.insert((original_class.unwrap_or(class), original));
                    if original_class.is_none() {
                        mapping.methods.insert((class, original), obfuscated);
                    }
                }
                _ => {}
            }
        }
        Ok(mapping)
    }

    /// `None` unless the class is part of the app.
    pub fn original_class(&self, shipped: &str) -> Option<&str> {
        self.originals.get(shipped).map(String::as_str)
    }

    /// Also takes the name of an array class.
    pub fn shipped_class(&self, original: &str) -> String {
        if original.starts_with('[') {
            return self.shipped_descriptor(original).into_owned();
        }
        let descriptor = format!("L{original};");
        bare(&self.shipped_descriptor(&descriptor)).to_owned()
    }

    /// Of a field or a method.
    pub fn shipped_descriptor<'a>(&'a self, original: &'a str) -> Cow<'a, str> {
        self.rename_descriptor(Direction::ToObfuscated, original)
    }

    fn rename_descriptor<'a>(&'a self, direction: Direction, descriptor: &'a str) -> Cow<'a, str> {
        let rename = |descriptor| self.signatures.class(direction, descriptor);
        match grimsey_profile::descriptor::split_method(descriptor) {
            None => rename(descriptor),
            Some((_, parameters, result)) => {
                let parameters: String = grimsey_profile::descriptor::split(parameters).map(rename).collect();
                format!("({parameters}){}", rename(result)).into()
            }
        }
    }

    /// The class too, since R8 moves methods.
    pub fn shipped_method(&self, original_class: &str, method: &str) -> (String, String) {
        self.method(Direction::ToObfuscated, original_class, method)
    }

    pub fn original_method(&self, shipped_class: &str, method: &str) -> (String, String) {
        self.method(Direction::ToOriginal, shipped_class, method)
    }

    fn method(&self, direction: Direction, class: &str, method: &str) -> (String, String) {
        let descriptor = format!("L{class};");
        let (class, method) = self.signatures.method(direction, &descriptor, method);
        (bare(&class).to_owned(), method.into_owned())
    }

    pub fn shipped_method_name(&self, original_class: &str, name: &str) -> Option<String> {
        self.methods.get(&(&*original_class.replace('/', "."), name)).map(|&name| name.to_owned())
    }

    fn shipped_field_name(&self, original_class: &str, name: &str) -> String {
        self.fields.get(&(&*original_class.replace('/', "."), name)).map_or(name, |name| name).to_owned()
    }

    /// Why the app lacks a class or member that its source has. A method may be given by its name alone.
    pub fn absence(&self, original_class: &str, method: Option<&str>) -> &'static str {
        let class = format!("L{original_class};");
        let was_inlined = match method {
            Some(name) if !name.contains('(') => self.inlined.contains(&(&*original_class.replace('/', "."), name)),
            _ => self.signatures.was_optimized_away(&class, method),
        };
        if was_inlined {
            "R8 inlined and removed it: add a keep rule"
        } else {
            "if the source has it, R8 removed or changed it: add a keep rule"
        }
    }

    pub fn original_classes(&self) -> impl Iterator<Item = &str> {
        self.originals.values().map(String::as_str)
    }
}

fn bare(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(descriptor)
}

/// The `proguard` crate wants exactly the spaces that R8 writes.
fn regular_layout(text: &str) -> String {
    let mut regular = String::with_capacity(text.len());
    let mut is_in_member = false;
    for line in text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with('#') {
            regular.extend([if is_in_member { "      " } else { "" }, line]);
        } else {
            is_in_member = !line.ends_with(':');
            regular.push_str(if is_in_member { "    " } else { "" });
            regular.extend(line.split_whitespace().flat_map(|word| [word, " "]));
            regular.pop();
        }
        regular.push('\n');
    }
    regular
}
