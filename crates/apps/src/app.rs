//! The JDK's `Application` trait, implemented for the class path.

use std::any::Any;
use std::ffi::OsString;

use grimsey_bytecode::{ClassDef, Symbol};
use grimsey_classpath::ClassPath;
use grimsey_jdk::bind::{Application, Seam, jdk};
use grimsey_profile::Frame;
use grimsey_runtime::{Class, Handle, Implementation, Loader, Method, Name, Result, SourceNames, Thread};
use grimsey_support::Set as Support;

use crate::class_finder::ClassFinder;
use crate::dex_path::DexPath;
use crate::jar_path::JarPath;
use crate::mapping::Mapping;
use crate::{android, bundles, dex_loaders, jar_entries};

/// Where a program's classes come from.
pub struct Sources {
    pub class_path: ClassPath,
    /// The sets of grimsey's own classes that follow the class path.
    pub support: Vec<Support>,
    pub mapping: Option<Mapping>,
}

pub struct App {
    finder: ClassFinder,
    mapping: Option<Mapping>,
}

/// The one that the JDK has been given.
///
/// # Panics
/// Before the JDK is created.
pub fn app() -> &'static App {
    let application: &dyn Any = jdk().config.application;
    application.downcast_ref().expect("only this crate makes applications")
}

impl App {
    /// Reads the headers of the DEX files. `is_cached` says whether the cache will ask for their hashes.
    pub fn open(
        sources: Sources,
        properties: &[(OsString, OsString)],
        is_cached: bool,
    ) -> std::result::Result<App, String> {
        let Sources { class_path, mut support, mapping } = sources;
        if class_path.elements().iter().any(|element| !element.parts.is_empty()) {
            support.push(Support::ARCHIVES);
        }
        let (dex_path, jar_path) = (DexPath::new(&class_path, is_cached)?, JarPath::new(&class_path, properties));
        Ok(App { finder: ClassFinder::new(class_path, dex_path, jar_path, support), mapping })
    }

    /// Call once the JDK has booted.
    pub fn finish_boot(&self, t: &mut Thread) -> Result<()> {
        bundles::add_parts(t, self.class_path())
    }

    pub fn class_path(&self) -> &ClassPath {
        &self.finder.class_path
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        self.mapping.as_ref()
    }

    /// Parses a class of the class path's DEX files, without defining it. Needs no Java thread.
    pub fn read_dex_class(&'static self, name: &[u8]) -> Option<ClassDef<'static>> {
        self.finder.dex_path.read_class(name)
    }

    /// The mapping, if this class names an app's classes as their source does.
    fn mapping_for(&self, loader: &Loader, class: &[u8]) -> Option<&Mapping> {
        self.mapping().filter(|mapping| mapping.is_outsider(loader, class))
    }

    /// A lambda's class is made from a call site that has been renamed already.
    fn mapping_for_code(&self, class: &Class) -> Option<&Mapping> {
        if class.is_hidden { None } else { self.mapping_for(class.loader, class.name) }
    }
}

impl Application for App {
    fn class_path_property(&self) -> OsString {
        self.class_path().to_property()
    }

    fn is_android(&self) -> bool {
        !self.finder.dex_path.is_empty() || self.has_android_classes()
    }

    fn has_android_classes(&self) -> bool {
        self.finder.support.contains(&Support::ANDROID)
    }

    fn replace(&'static self, seam: Seam) -> Option<Implementation> {
        match seam {
            Seam::FindClass => self.finder.replacement(),
            Seam::FindModule => self.finder.dex_path.module_finder(),
            Seam::IsExported => self.finder.dex_path.opener(),
            Seam::OpenJar => self.finder.jar_opener(),
            Seam::ResourceBuffer => Some(jar_entries::buffer_reader()),
            Seam::ResourceBytes => Some(jar_entries::bytes_reader()),
            Seam::LoadLibrary => self.is_android().then(|| android::library_loader(self.class_path())),
            Seam::ParseCipherName => self.has_android_classes().then(android::padding_synonym),
            Seam::FindNamedType => self.mapping().map(Mapping::type_finder),
            Seam::PrintStackTrace => self.mapping().map(Mapping::trace_printer),
            Seam::DescribeThrowable => self.mapping().map(Mapping::throwable_describer),
            Seam::DescribeFrame => self.mapping().map(Mapping::frame_describer),
        }
    }

    fn implement(&self, method: &'static Method) -> Option<Implementation> {
        dex_loaders::implement(method)
    }

    fn source_names(&self) -> Option<&dyn SourceNames> {
        self.mapping().map(|mapping| mapping as _)
    }

    fn retrace(&self, frames: &[Frame]) -> Option<Vec<String>> {
        self.mapping().map(|mapping| mapping.retrace(None, frames))
    }

    fn rename_definition(&self, t: &mut Thread, loader: &'static Loader, def: &mut ClassDef<'static>) {
        if let Some(mapping) = self.mapping_for(loader, def.name) {
            mapping.rename_definition(t, loader, def);
        }
    }

    fn rename_class(&self, user: &Class, name: Name) -> Name {
        self.mapping_for(user.loader, user.name).map_or(name, |mapping| mapping.class_name(name))
    }

    fn rename_types(&self, caller: &Class, symbols: &mut [Symbol<'static>]) {
        if let Some(mapping) = self.mapping_for_code(caller) {
            mapping.rename_types(symbols);
        }
    }

    fn rename(&self, t: &mut Thread, caller: &Class, symbol: &Symbol<'static>) -> Result<Option<Symbol<'static>>> {
        let Some(mapping) = self.mapping_for_code(caller) else { return Ok(None) };
        let mut renamed = symbol.clone();
        mapping.rename_members(t, caller.loader, &mut renamed)?;
        Ok(Some(renamed))
    }

    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()> {
        let is_android = caller.class.is_dex() || self.has_android_classes();
        let lack = if is_android { android::explain(t, caller, symbol, error) } else { None };
        let removal = || self.mapping_for_code(caller.class)?.explain(t, caller.class.loader, symbol, error);
        match lack.or_else(removal) {
            Some(note) => android::add_to_message(t, error, &note),
            None => Ok(()),
        }
    }
}
