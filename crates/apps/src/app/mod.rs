//! The JDK's `Application` trait, implemented for the class path.

mod natives;

use std::any::Any;
use std::ffi::OsString;

use grimsey_bytecode::dex::DexClasses;
use grimsey_bytecode::{ClassDef, Symbol};
use grimsey_classpath::ClassPath;
use grimsey_jdk::bind::{Application, Seam, jdk};
use grimsey_profile::Frame;
use grimsey_runtime::{Class, Handle, Implementation, Loader, Method, Name, Result, SourceNames, Thread, vm};
use grimsey_support::Set as Support;
use parking_lot::Mutex;

use crate::android::{absent, device};
use crate::class_finder::ClassFinder;
use crate::dex_path::DexPath;
use crate::jar_path::JarPath;
use crate::mapping::Mapping;
use crate::steering::Steering;
use crate::{android, dex_packages, jar_entries, platform, relay, support, zips};

/// Where a program's classes come from.
pub struct Sources {
    pub class_path: ClassPath,
    /// The sets of grimsey's own classes that follow the class path.
    pub support: Vec<Support>,
    pub mapping: Option<Mapping>,
    pub steering: Option<&'static dyn Steering>,
}

pub struct App {
    finder: ClassFinder,
    mapping: Option<Mapping>,
    steering: Option<&'static dyn Steering>,
    has_android_classes: bool,
    /// The program's own loaders in which a host can name classes.
    kept_loaders: Mutex<Vec<&'static Loader>>,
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
        let Sources { class_path, mut support, mapping, steering } = sources;
        let has_android_classes = support.contains(&Support::ANDROID);
        if has_android_classes || class_path.elements().iter().any(|it| !it.parts.is_empty() || !it.dex.is_empty()) {
            support.push(Support::ARCHIVES);
        }
        let (dex_path, jar_path) = (DexPath::new(&class_path, is_cached)?, JarPath::new(&class_path, properties));
        let finder = ClassFinder::new(class_path, dex_path, jar_path, support);
        Ok(App { finder, mapping, steering, has_android_classes, kept_loaders: Mutex::default() })
    }

    /// Call once the JDK has booted.
    pub fn finish_boot(&'static self, t: &mut Thread) -> Result<()> {
        zips::install(t, self.class_path())?;
        if self.has_android_classes {
            device::set_properties(t, &jdk().config.properties)?;
        }
        if self.has_android_classes || self.steering.is_some() {
            relay::start(t)?;
        }
        Ok(())
    }

    fn dex_opened(&self, t: &Thread, loader: &'static Loader, files: &'static [DexClasses<'static>]) {
        for file in files {
            self.finder.stand_ins.note_dex(file);
            if let Some(steering) = self.steering {
                steering.dex_opened(file.dex().bytes());
            }
        }
        // A host may name the loader's classes in any later call.
        if jdk().config.is_hosted {
            self.keep_loader(t, loader);
        }
    }

    /// Keeps a loader of the program's alive for good, and lists it in [`kept_loaders`](Self::kept_loaders).
    pub fn keep_loader(&self, t: &Thread, loader: &'static Loader) {
        let mut kept = self.kept_loaders.lock();
        if !loader.is_immortal() && !kept.iter().any(|&known| std::ptr::eq(known, loader)) {
            vm().collector.globals.add(t, loader.handle());
            kept.push(loader);
        }
    }

    pub fn kept_loaders(&self) -> Vec<&'static Loader> {
        self.kept_loaders.lock().clone()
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
        self.has_android_classes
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
            Seam::ParseCipherName => self.has_android_classes().then(android::cipher_synonyms),
            Seam::FindNamedType => self.mapping().map(Mapping::type_finder),
            Seam::PrintStackTrace => self.mapping().map(Mapping::trace_printer),
            Seam::DescribeThrowable => self.mapping().map(Mapping::throwable_describer),
            Seam::DescribeFrame => self.mapping().map(Mapping::frame_describer),
        }
    }

    fn implement(&self, method: &'static Method) -> Option<Implementation> {
        if method.is_native() {
            natives::implement(method).or_else(|| absent::implement(method, self.steering))
        } else {
            None
        }
    }

    fn intercept(&'static self, method: &'static Method, mut own: Option<Implementation>) -> Option<Implementation> {
        if self.has_android_classes && method.class.loader.is_boot() {
            own = device::intercept(method, own);
        }
        if method.name == b"getResources"
            && method.class.name == b"java/lang/ClassLoader"
            && !self.finder.dex_path.is_empty()
        {
            own = Some(dex_packages::lister(&self.finder.dex_path, own));
        }
        match self.steering {
            Some(steering) => steering.intercept(method, own),
            None => own,
        }
    }

    fn source_names(&self) -> Option<&dyn SourceNames> {
        self.mapping().map(|mapping| mapping as _)
    }

    fn retrace(&self, frames: &[Frame]) -> Option<Vec<String>> {
        self.mapping().map(|mapping| mapping.retrace(None, frames))
    }

    fn rename_definition(&self, t: &mut Thread, loader: &'static Loader, def: &mut ClassDef<'static>) {
        if self.has_android_classes && !loader.is_privileged() {
            if platform::is_platform_class(def.name) {
                support::replace_stub(&self.finder.support, def);
            }
            self.finder.stand_ins.note_class(def);
        }
        if def.name.starts_with(dex_packages::SCANNER_PACKAGE) && relay::start(t).is_err() {
            t.take_exception();
        }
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
        let mut renamed = None;
        if let Some(mapping) = self.mapping_for_code(caller) {
            mapping.rename_members(t, caller.loader, renamed.insert(symbol.clone()))?;
        }
        let redirected = match renamed.as_ref().unwrap_or(symbol) {
            Symbol::Class(name) if name.starts_with(b"[") && caller.is_dex() => {
                absent::erroneous_array(t, caller.loader, name)?
            }
            symbol if self.has_android_classes && !caller.loader.is_privileged() => {
                absent::redirect(t, caller, symbol, self.steering)?
            }
            _ => None,
        };
        Ok(redirected.or(renamed))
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
