//! `--mapping`: an app that R8 has renamed, in the names of its source.
//!
//! Invariant: the app itself sees what it would see on a device. Reflection and `getStackTrace` give the shipped names, so
//! a missing keep rule fails here too. Only printed traces, tools, and the references of classes outside the app are translated.

mod references;
mod traces;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use grimsey_classpath::ClassPath;
use grimsey_dex::DexFile;
use grimsey_profile::{App, Direction, Marker, Retracer, files};
use grimsey_runtime::{Activation, Method, SourceNames, SourcePosition};
use parking_lot::RwLock;

/// Classes are named with slashes here, and methods as `name(parameters)result`.
pub struct Mapping {
    /// The class path's code, with the mapping.
    app: App,
    lines: Retracer,
    /// The original name of each class of the app, by its shipped name.
    originals: HashMap<String, String>,
    /// By class outside the app: each method that has taken the shipped name of the one that it overrides, with its own.
    overrides: RwLock<HashMap<String, BTreeMap<String, String>>>,
}

impl Mapping {
    /// Refuses the mapping of another build than the class path's.
    pub fn open(path: &Path, class_path: &ClassPath) -> Result<Mapping, String> {
        let text = files::text(&files::read(path).map_err(|error| error.to_string())?).into_owned();
        let describe = |error: grimsey_profile::Error| error.in_file(path.display()).to_string();
        let names = grimsey_profile::Mapping::parse(&text).map_err(describe)?;
        let images = class_path.elements().iter().flat_map(|element| &element.dex);
        let files = images.flat_map(|image| DexFile::parse_all(&image.location, image.bytes)).flatten();
        names.check_build(&files.map(|file| Marker::of(&file)).collect::<Vec<_>>()).map_err(describe)?;
        let originals =
            names.classes().map(|(shipped, original)| (bare(shipped).into(), bare(original).into())).collect();
        let mut app = code_of(class_path);
        app.set_mapping(names);
        Ok(Mapping { app, lines: Retracer::new(text), originals, overrides: RwLock::default() })
    }

    /// In descriptors, as rules have them.
    pub fn names(&self) -> &grimsey_profile::Mapping {
        self.app.mapping()
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// `None` unless the class is part of the app.
    pub fn original_class(&self, shipped: &str) -> Option<&str> {
        self.originals.get(shipped).map(String::as_str)
    }

    /// Also takes the name of an array class.
    pub fn shipped_class(&self, original: &str) -> String {
        self.rename_class(Direction::ToObfuscated, original)
    }

    fn rename_class(&self, direction: Direction, name: &str) -> String {
        if name.starts_with('[') {
            return self.names().class(direction, name).into_owned();
        }
        bare(&self.names().class(direction, &format!("L{name};"))).to_owned()
    }

    /// Of a field or a method.
    pub fn shipped_descriptor<'a>(&'a self, original: &'a str) -> Cow<'a, str> {
        self.rename_descriptor(Direction::ToObfuscated, original)
    }

    fn rename_descriptor<'a>(&'a self, direction: Direction, descriptor: &'a str) -> Cow<'a, str> {
        let rename = |descriptor| self.names().class(direction, descriptor);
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
        self.rename_method(Direction::ToObfuscated, original_class, method)
    }

    pub fn original_method(&self, shipped_class: &str, method: &str) -> (String, String) {
        let (class, mut original) = self.rename_method(Direction::ToOriginal, shipped_class, method);
        if let Some(name) = self.overrides.read().get(shipped_class).and_then(|methods| methods.get(method)) {
            original.replace_range(..original.find('(').unwrap_or(0), name);
        }
        (class, original)
    }

    fn rename_method(&self, direction: Direction, class: &str, method: &str) -> (String, String) {
        let descriptor = format!("L{class};");
        let (class, method) = self.names().method(direction, &descriptor, method);
        (bare(&class).to_owned(), method.into_owned())
    }

    /// The methods of that name that the mapping lists, inlined or not, in order.
    fn overloads(&self, original_class: &str, name: &str) -> Vec<String> {
        let class = format!("L{original_class};");
        let is_named = |method: &&str| method.strip_prefix(name).is_some_and(|rest| rest.starts_with('('));
        let mut methods: Vec<_> = self.names().original_methods(&class).filter(is_named).map(str::to_owned).collect();
        methods.sort();
        methods
    }

    /// The shipped classes that have the methods of this name.
    pub fn homes_of(&self, original_class: &str, name: &str) -> Vec<String> {
        let (class, overloads) = (format!("L{original_class};"), self.overloads(original_class, name));
        let shipped =
            overloads.iter().filter(|method| self.names().lists(Direction::ToObfuscated, &class, Some(method)));
        shipped.map(|method| self.shipped_method(original_class, method).0).collect()
    }

    /// Of several overloads, one.
    pub fn shipped_method_name(&self, original_class: &str, name: &str) -> Option<String> {
        let (class, home) = (format!("L{original_class};"), self.shipped_class(original_class));
        let mut overloads = self.overloads(original_class, name);
        overloads.retain(|method| !self.names().was_optimized_away(&class, Some(method)));
        let (_, method) = overloads.iter().map(|it| self.shipped_method(original_class, it)).find(|it| it.0 == home)?;
        Some(method.split_once('(')?.0.to_owned())
    }

    fn shipped_field_name(&self, original_class: &str, name: &str) -> String {
        let field = self.names().field(Direction::ToObfuscated, &format!("L{original_class};"), name);
        field
            .filter(|field| bare(field.0) == self.shipped_class(original_class))
            .map_or(name, |field| field.1)
            .to_owned()
    }

    /// Why the app lacks a class or member that its source has. A method may be given by its name alone.
    pub fn absence(&self, original_class: &str, method: Option<&str>) -> &'static str {
        let was_inlined = match method {
            Some(name) if !name.contains('(') => !self.overloads(original_class, name).is_empty(),
            _ => self.names().was_optimized_away(&format!("L{original_class};"), method),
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

impl SourceNames for Mapping {
    fn class(&self, shipped: &str) -> String {
        self.rename_class(Direction::ToOriginal, shipped)
    }

    fn method(&self, class: &str, method: &str) -> (String, String) {
        self.original_method(class, method)
    }

    fn field(&self, class: &str, name: &str) -> (String, String) {
        let listed = self.names().field(Direction::ToOriginal, &format!("L{class};"), name);
        listed.map_or_else(|| (self.class(class), name.to_owned()), |it| (bare(it.0).to_owned(), it.1.to_owned()))
    }

    fn positions(&self, method: &'static Method, pc: u32) -> Vec<SourcePosition> {
        let shipped = grimsey_jdk::lang::thread_dump::frame(Activation { method, pc: Some(pc) });
        let (retraced, own) = (self.retrace_frames(None, &[shipped]), method.source_name());
        let position = |frame: &grimsey_profile::Frame| SourcePosition {
            class: frame.class.clone(),
            method: frame.method.clone(),
            file: frame.file.clone(),
            line: frame.line.try_into().ok(),
        };
        // Of several readings, the one that ends in this method.
        let mut readings = retraced.chunk_by(|_, next| !next.is_alternative);
        let reading = readings.clone().find(|frames| frames.last().is_some_and(|it| it.frame.method == own.name));
        match reading.or(readings.next()) {
            Some(frames) => frames.iter().map(|it| position(&it.frame)).collect(),
            None => {
                vec![SourcePosition { class: own.class.replace('/', "."), method: own.name, file: None, line: None }]
            }
        }
    }
}

/// The DEX files, or if there are none the JARs. One that is damaged is reported when a class is loaded from it.
fn code_of(class_path: &ClassPath) -> App {
    let images = class_path.elements().iter().flat_map(|element| &element.dex);
    let mut parts: Vec<_> = images.map(|image| App::from_bytes(&image.location, image.bytes)).collect();
    if parts.is_empty() {
        parts.extend(class_path.elements().iter().map(|element| App::open(&element.path)));
    }
    let mut app = App::default();
    for (number, part) in parts.into_iter().flatten().enumerate() {
        app.append(&number.to_string(), part);
    }
    app
}

fn bare(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(descriptor)
}
