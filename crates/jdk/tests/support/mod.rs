//! The JDKs and the sources that these tests read.

#![allow(dead_code, reason = "each test uses a part")]

use std::path::{Path, PathBuf};

use grimsey_bytecode::classfile;
use grimsey_classpath::{Image, Jdk};

/// A field or a method.
pub struct Member {
    pub name: String,
    pub descriptor: String,
    pub flags: u16,
}

pub struct ClassFile {
    pub flags: u16,
    pub superclass: Option<String>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
}

pub struct Library {
    pub jdk: Jdk,
    pub image: Image,
}

impl Library {
    fn at(home: Option<&Path>) -> Library {
        let jdk = Jdk::find(home).unwrap();
        Library { image: Image::open_file(&jdk.home().join("lib/modules")).unwrap(), jdk }
    }

    /// The one under test, and then those in `GRIMSEY_TEST_JDKS`.
    pub fn all() -> Vec<Library> {
        let (own, others) = (std::env::var_os("GRIMSEY_TEST_JDK"), std::env::var_os("GRIMSEY_TEST_JDKS"));
        let others = others.iter().flat_map(std::env::split_paths).map(|home| Library::at(Some(&home)));
        [Library::at(own.as_ref().map(Path::new))].into_iter().chain(others).collect()
    }

    pub fn class(&self, name: &str) -> Option<ClassFile> {
        let module = self.image.module_of(name.rsplit_once('/')?.0.as_bytes())?;
        let bytes = self.image.class(module, name.as_bytes()).unwrap()?;
        let def = classfile::parse_trusted(&bytes).unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let member = |name, descriptor, flags| Member { name: text(name), descriptor: text(descriptor), flags };
        Some(ClassFile {
            flags: def.flags,
            superclass: def.superclass.map(text),
            fields: def.fields.iter().map(|it| member(it.name, it.descriptor, it.flags)).collect(),
            methods: def.methods.iter().map(|it| member(it.name, it.descriptor, it.flags)).collect(),
        })
    }

    /// Without a descriptor, a field. It may be inherited from a superclass.
    pub fn member(&self, class: &str, name: &str, descriptor: Option<&str>) -> Option<Member> {
        let file = self.class(class)?;
        let members = if descriptor.is_some() { file.methods } else { file.fields };
        let own =
            members.into_iter().find(|it| it.name == name && descriptor.is_none_or(|wanted| it.descriptor == wanted));
        own.or_else(|| self.member(&file.superclass?, name, descriptor))
    }
}

pub struct Source {
    /// From the folder of the crates, as in `jdk/src/lib.rs`.
    pub path: String,
    /// Without comment lines, its own tests, and the breaks in long strings.
    pub code: String,
}

/// The files under each crate's `src`.
pub fn sources() -> Vec<Source> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files = glob::glob(&format!("{}/*/src/**/*.rs", glob::Pattern::escape(crates.to_str().unwrap()))).unwrap();
    let read = |file: PathBuf| {
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines().map(str::trim_start);
        let code = lines.filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n").replace("\\\n", "");
        Source { path: file.strip_prefix(crates).unwrap().to_str().unwrap().into(), code }
    };
    files.map(|file| read(file.unwrap())).filter(|source| !source.path.contains("/tests")).collect()
}
