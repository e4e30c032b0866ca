//! The classes of a class path, DEX and class files alike, parsed and not loaded.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use grimsey_apps::Mapping;
use grimsey_bytecode::dex::DexClasses;
use grimsey_bytecode::{Body, ClassDef, MemberRef, MethodDef, access, classfile, mutf8};
use grimsey_classpath::{ClassPath, Element};
use grimsey_dex::DexFile;
use grimsey_dex::archive::Archive;

type Class = ClassDef<'static>;
type Failure = Box<dyn std::error::Error>;

pub struct Program {
    /// In the order of the path, each with its element's position. Of two with one name, the first.
    classes: Vec<(Class, usize)>,
    by_name: HashMap<&'static [u8], usize>,
    pub mapping: Option<Mapping>,
}

/// A method of a [`Program`].
#[derive(Clone, Copy)]
pub struct Member<'p> {
    pub class: &'p Class,
    pub index: usize,
}

pub fn dotted(name: &[u8]) -> String {
    mutf8::decode_lossy(name).replace('/', ".")
}

impl<'p> Member<'p> {
    pub fn def(self) -> &'p MethodDef<'static> {
        &self.class.methods[self.index]
    }

    pub fn reference(self) -> MemberRef<'static> {
        MemberRef { class: self.class.name, name: self.def().name, descriptor: self.def().descriptor }
    }

    /// `None` if it has no code, or none that could run.
    pub fn body(self) -> Option<Body<'static>> {
        let has_code = self.def().flags & (access::ABSTRACT | access::NATIVE) == 0;
        has_code.then(|| self.class.source.lower(self.index).ok())?
    }
}

impl Program {
    /// An element that cannot be opened is an error. A class that cannot be read is passed over, with a warning.
    pub fn open(path: &OsStr, mapping: Option<&Path>) -> Result<Program, String> {
        let class_path = ClassPath::open(path);
        if let Some(entry) =
            class_path.passed_over().iter().find(|entry| entry.is_code() || class_path.elements().is_empty())
        {
            return Err(entry.error.to_string());
        }
        let mapping = mapping.map(|file| Mapping::open(file, &class_path)).transpose()?;
        let (mut classes, mut by_name) = (Vec::new(), HashMap::new());
        for (position, element) in class_path.elements().iter().enumerate() {
            let mut found = Vec::new();
            read(element, &mut found).map_err(|error| format!("{}: {error}", element.path.display()))?;
            for class in found {
                by_name.entry(class.name).or_insert_with(|| {
                    classes.push((class, position));
                    classes.len() - 1
                });
            }
        }
        Ok(Program { classes, by_name, mapping })
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().map(|entry| &entry.0)
    }

    /// The classes of each element.
    pub fn by_element(&self) -> impl Iterator<Item = Vec<&Class>> {
        self.classes.chunk_by(|one, next| one.1 == next.1).map(|run| run.iter().map(|entry| &entry.0).collect())
    }

    pub fn methods(&self) -> impl Iterator<Item = Member<'_>> {
        self.classes().flat_map(|class| (0..class.methods.len()).map(move |index| Member { class, index }))
    }

    pub fn class(&self, name: &[u8]) -> Option<&Class> {
        self.by_name.get(name).map(|&at| &self.classes[at].0)
    }

    /// A name, and those of its supertypes as far as `find` knows them; superclasses first.
    pub fn supertypes_by<'c>(name: &'c [u8], find: impl Fn(&[u8]) -> Option<&'c Class>) -> Vec<&'c [u8]> {
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        let superclasses = std::iter::successors(Some(name), |name| find(name)?.superclass);
        names.extend(superclasses.take_while(|&name| seen.insert(name)));
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            names.extend(find(name).iter().flat_map(|class| &class.interfaces).filter(|&&name| seen.insert(name)));
            next += 1;
        }
        names
    }

    pub fn supertypes<'c>(&'c self, name: &'c [u8]) -> Vec<&'c [u8]> {
        Program::supertypes_by(name, |name| self.class(name))
    }

    /// The method that a call names, if the program has it.
    pub fn resolve(&self, member: &MemberRef) -> Option<Member<'_>> {
        let declared = |name: &[u8]| {
            let class = self.class(name)?;
            let index =
                class.methods.iter().position(|it| it.name == member.name && it.descriptor == member.descriptor)?;
            Some(Member { class, index })
        };
        self.class(member.class)?;
        declared(member.class).or_else(|| self.supertypes(member.class).into_iter().find_map(declared))
    }

    /// As `grimsey call` takes it.
    pub fn shipped_name(member: &MemberRef) -> String {
        let [class, name, descriptor] = [member.class, member.name, member.descriptor].map(mutf8::decode_lossy);
        format!("L{class};->{name}{}{descriptor}", if descriptor.starts_with('(') { "" } else { ":" })
    }

    /// The same with the source's names.
    pub fn source_name(&self, member: &MemberRef) -> String {
        let Some(mapping) = self.mapping.as_ref().filter(|_| member.descriptor.starts_with(b"(")) else {
            return Program::shipped_name(member);
        };
        let [class, name, descriptor] = [member.class, member.name, member.descriptor].map(mutf8::decode_lossy);
        let (class, method) = mapping.original_method(&class, &format!("{name}{descriptor}"));
        format!("L{class};->{method}")
    }
}

fn warn(location: impl std::fmt::Display, error: impl std::fmt::Display) {
    eprintln!("{}", crate::call::escaped(&format!("grimsey: warning: passed over {location}: {error}")));
}

fn read(element: &Element, classes: &mut Vec<Class>) -> Result<(), Failure> {
    for image in &element.dex {
        for file in DexFile::parse_all(&image.location, image.bytes)? {
            let file: &DexClasses = Box::leak(Box::new(DexClasses::new(file)?));
            for index in 0..file.dex().class_count() {
                classes.extend(file.class(index).inspect_err(|error| warn(format!("class {index}"), error)));
            }
        }
    }
    if element.path.is_dir() {
        for entry in walkdir::WalkDir::new(&element.path).follow_links(true).sort_by_file_name().into_iter().flatten() {
            if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "class") {
                add_class_file(entry.path().display(), std::fs::read(entry.path())?, classes);
            }
        }
    } else if element.dex.is_empty() || element.prefers_class_files {
        read_archive(&element.path.to_string_lossy(), &std::fs::read(&element.path)?, &element.parts, classes)?;
    }
    Ok(())
}

fn read_archive(name: &str, bytes: &[u8], parts: &[String], classes: &mut Vec<Class>) -> Result<(), Failure> {
    let archive = Archive::parse(name, bytes)?;
    let is_class = |name: &[u8]| name.ends_with(b".class") && !name.starts_with(b"META-INF/");
    for entry in archive.entries(|name| is_class(name) || parts.iter().any(|part| part.as_bytes() == name))? {
        let (location, content) = (archive.location(&entry), archive.read(&entry)?);
        if is_class(entry.name.as_bytes()) {
            add_class_file(location, content.into_owned(), classes);
        } else if !entry.name.ends_with('/') {
            read_archive(&location, &content, &[], classes)?;
        }
    }
    Ok(())
}

fn add_class_file(location: impl std::fmt::Display, bytes: Vec<u8>, classes: &mut Vec<Class>) {
    if !location.to_string().ends_with("module-info.class") {
        classes.extend(classfile::parse(bytes.leak()).inspect_err(|error| warn(location, error)));
    }
}
