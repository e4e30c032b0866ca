//! DEX files on the class path.

use std::sync::OnceLock;

use grimsey_bytecode::dex::DexClasses;
use grimsey_classpath::ClassPath;
use grimsey_dex::DexFile;
use grimsey_jdk::bind::{image, implementation, jdk};
use grimsey_jdk::lang::loading;
use grimsey_jdk::release::common::loaders::APP_LOADER;
use grimsey_runtime::known::{MODULE_LOADER, MODULE_NAME};
use grimsey_runtime::{Arguments, Definition, Handle, Implementation, Loader, Method, Result, Thread, text};

use crate::code_source::{CodeSource, note_package};
use crate::platform::is_placeholder;

pub struct DexPath {
    elements: Vec<DexElement>,
}

struct DexElement {
    /// Among the elements of the class path.
    position: usize,
    source: CodeSource,
    files: Vec<DexClasses<'static>>,
}

/// A class that a DEX file of the class path has.
pub struct DexClass {
    element: &'static DexElement,
    file: &'static DexClasses<'static>,
    index: u32,
}

impl DexClass {
    pub fn position(&self) -> usize {
        self.element.position
    }

    pub fn define(&self, t: &mut Thread, loader: Handle, name: &[u8]) -> Result<Handle> {
        let source = &self.element.source;
        let domain = source.domain(t, loader)?;
        define(
            t,
            name,
            self.file,
            self.index,
            Definition { domain, ..Definition::new(Loader::of(t, loader), &source.path) },
        )
    }
}

impl DexPath {
    pub fn new(class_path: &ClassPath, is_cached: bool) -> std::result::Result<DexPath, String> {
        let mut elements = Vec::new();
        for (position, element) in class_path.elements().iter().enumerate().filter(|(_, it)| !it.dex.is_empty()) {
            let mut files = Vec::new();
            for image in &element.dex {
                for file in DexFile::parse_all(&image.location, image.bytes).map_err(|error| error.to_string())? {
                    files.push(DexClasses::new(file).map_err(|error| error.to_string())?);
                }
            }
            elements.push(DexElement { position, source: CodeSource::new(&element.path), files });
        }
        if is_cached {
            // Hash the files now, before their pages are released below.
            for file in elements.iter().flat_map(|element| &element.files) {
                file.hash();
            }
        }
        grimsey_classpath::release_mapped_pages();
        Ok(DexPath { elements })
    }

    pub fn find(&'static self, name: &[u8]) -> Option<DexClass> {
        let mut files = self.elements.iter().flat_map(|element| element.files.iter().map(move |file| (element, file)));
        files.find_map(|(element, file)| {
            let index = file.find(name).filter(|&index| !is_placeholder(name, file, index))?;
            Some(DexClass { element, file, index })
        })
    }

    pub fn read_class(&'static self, name: &[u8]) -> Option<grimsey_bytecode::ClassDef<'static>> {
        self.files().find_map(|file| file.class(file.find(name)?).ok())
    }

    pub fn files(&'static self) -> impl Iterator<Item = &'static DexClasses<'static>> {
        self.elements.iter().flat_map(|element| &element.files)
    }

    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// What takes the place of `Module.isStaticallyExportedOrOpen`, if anything has to. Android has no modules, so all of
    /// `java.base` is open to a class path that has DEX code.
    pub fn opener(&'static self) -> Option<Implementation> {
        let is_opened = |t: &Thread, arguments: Arguments| {
            let (module, other) = (arguments.handle(t, 0).get(t), arguments.handle(t, 2).obj(t));
            let is_class_path = MODULE_NAME.of(other).is_none()
                && MODULE_LOADER.of(other).is_some_and(|loader| loader.class().name == APP_LOADER);
            is_class_path && module == Loader::boot().named_module(b"java/lang").get(t)
        };
        self.divert(|| implementation(|| true), is_opened)
    }

    /// What takes the place of `BuiltinClassLoader.findLoadedModule`, if anything has to. As on ART, an app may add classes
    /// to a package of the platform, such as `javax.xml.parsers`, so those belong to no module.
    pub fn module_finder(&'static self) -> Option<Implementation> {
        let is_added = |t: &Thread, arguments: Arguments| {
            let name =
                arguments.object(t, 1).map(|name| loading::with_slashes(name.string_mutf8())).unwrap_or_default();
            let mut files = self.files();
            !name.starts_with(b"java/")
                && image::module_in_image(&name).is_some_and(|module| {
                    files.any(|file| file.find(&name).is_some()) && image::hash_in_image(module, &name).is_none()
                })
        };
        self.divert(|| implementation(|| Handle::NULL), is_added)
    }

    /// On a class path that has DEX code, runs `substitute` for the calls that pass the test, and the bytecode for the rest.
    fn divert(
        &self,
        substitute: fn() -> Implementation,
        test: impl Fn(&Thread, Arguments) -> bool + Send + Sync + 'static,
    ) -> Option<Implementation> {
        let targets = OnceLock::<[&Method; 2]>::new();
        let choose = move |t: &mut Thread, method: &'static Method, arguments: Arguments| {
            let found = match targets.get() {
                Some(targets) => *targets,
                None => [method.original(t)?, method.variant(t, method.descriptor, substitute())?],
            };
            Ok(targets.get_or_init(|| found)[usize::from(test(t, arguments))])
        };
        (!self.is_empty()).then(|| Implementation::Forward(Box::new(choose)))
    }
}

/// Defines the class at `index` of `file`.
pub fn define(
    t: &mut Thread,
    name: &[u8],
    file: &'static DexClasses<'static>,
    index: u32,
    how: Definition,
) -> Result<Handle> {
    let def = jdk()
        .config
        .class_store
        .and_then(|store| store.dex_class(file, index, name))
        .map_or_else(|| file.class(index), Ok);
    let def = def.map_err(|error| t.throw_refusal(&text::display(name), &error))?;
    let class = loading::define(t, def, how)?;
    note_package(t, how.loader.handle(), class)?;
    Ok(class.handle())
}
