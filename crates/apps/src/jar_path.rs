//! Class files in the JARs of the class path. To open its first JAR the JDK loads over a hundred classes, which is a quarter of
//! a short program's time, so the usual case is served here, and the JDK is asked whenever there is more to it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;
use grimsey_bytecode::descriptor::Kind;
use grimsey_classpath::{ClassPath, Jar, Listing};
use grimsey_jdk::lang::loading;
use grimsey_jdk::release::common::loaders::{CHECK_NAME_AND_SIGNERS, CHECK_PACKAGE};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Definition, Handle, KnownMethod, Loader, Result, Thread, text};

use crate::code_source::{CodeSource, LazyGlobal, note_package};
use crate::jar_entries;

pub static URL_TEXT: KnownMethod = KnownMethod::new("java/net/URL", "toString", "()Ljava/lang/String;");
static NEW_STREAM: KnownMethod = KnownMethod::new("java/io/ByteArrayInputStream", "<init>", "([B)V");
static NEW_MANIFEST: KnownMethod = KnownMethod::new("java/util/jar/Manifest", "<init>", "(Ljava/io/InputStream;)V");

/// At most one JAR is kept open for this many descriptors that the process may have. The JDK opens a JAR again when it
/// is asked, so ours must leave it room.
const OPEN_FILES_FOR_A_JAR: u64 = 16;

pub struct JarPath {
    /// In the order of the class path's elements.
    places: Vec<Place>,
    /// The JDK opens a JAR only when a search reaches it, so the program may yet supply one of these.
    missing: Vec<PathBuf>,
}

enum Place {
    Archive(Box<Archive>),
    Folder(PathBuf),
    DexFile,
    Unknown,
}

pub struct Archive {
    source: CodeSource,
    jar: OnceLock<Option<Jar>>,
    manifest: LazyGlobal,
    origin: OnceLock<String>,
    /// The packages that it has given a class to. Its further classes in those would pass the same checks.
    packages: Mutex<HashSet<Box<[u8]>>>,
}

pub enum Search {
    Found(&'static Archive, Vec<u8>),
    Absent,
    /// Only the JDK can tell.
    Unknown,
}

impl JarPath {
    pub fn new(class_path: &ClassPath, properties: &[(OsString, OsString)]) -> JarPath {
        // With this property, the JDK may understand the class path in another way.
        let is_overridden = properties.iter().any(|property| property.0 == "user.dir");
        // The JDK drops `absent/..` from a path.
        let has_detour = |path: &PathBuf| path.iter().any(|name| name == "..") && !path.exists();
        if is_overridden || class_path.spelled().iter().any(has_detour) {
            return JarPath { places: vec![Place::Unknown], missing: Vec::new() };
        }
        let open_files = rlimit::Resource::NOFILE.get().map_or(0, |(soft, _)| soft);
        // Links are followed now, as the JDK does.
        let places = class_path.elements().iter().zip(0..).map(|(element, at)| match element.path.canonicalize() {
            _ if !element.is_archive_or_folder => Place::DexFile,
            Ok(path) if path.is_dir() => Place::Folder(path),
            Ok(path) if at < open_files / OPEN_FILES_FOR_A_JAR && path.to_str().is_some() => {
                Place::Archive(Box::new(Archive {
                    source: CodeSource::new(&path),
                    jar: OnceLock::new(),
                    manifest: LazyGlobal::default(),
                    origin: OnceLock::new(),
                    packages: Mutex::default(),
                }))
            }
            _ => Place::Unknown,
        });
        let passed_over = class_path.passed_over().iter().map(|entry| entry.path.clone());
        JarPath { places: places.collect(), missing: passed_over.filter(|path| !path.exists()).collect() }
    }

    fn archives(&self) -> impl Iterator<Item = &Archive> {
        self.places.iter().filter_map(|place| if let Place::Archive(archive) = place { Some(&**archive) } else { None })
    }

    /// Our descriptor for the JAR with this URL, if it has given classes and has since been deleted or replaced.
    pub fn displaced(&self, url: &str) -> Option<RawFd> {
        let archive = self.archives().find(|archive| archive.origin.get().is_some_and(|origin| origin == url))?;
        let (file, identity) = (&archive.jar()?.file, |file: Metadata| (file.dev(), file.ino()));
        let is_there = fs::metadata(&archive.source.path).map(identity).ok() == file.metadata().map(identity).ok();
        (!is_there).then(|| file.as_raw_fd())
    }

    pub fn has_archives(&self) -> bool {
        self.archives().next().is_some()
    }

    /// Looks in the elements before `end`. `name` is ASCII.
    pub fn search(&'static self, name: &[u8], end: usize) -> Search {
        for place in self.places.iter().take(end) {
            match place {
                Place::Archive(archive) => {
                    let Some(jar) = archive.jar() else { return Search::Unknown };
                    match jar.find(name) {
                        Some(Listing::Plain(extent)) => {
                            let bytes = jar_entries::read(&jar.file, extent);
                            return bytes.map_or(Search::Unknown, |bytes| Search::Found(archive, bytes));
                        }
                        None => {}
                        Some(Listing::Special) => return Search::Unknown,
                    }
                }
                Place::Folder(folder) if !folder.join(OsStr::from_bytes(&[name, b".class"].concat())).exists() => {}
                Place::DexFile => {}
                Place::Folder(_) | Place::Unknown => return Search::Unknown,
            }
        }
        if self.missing.iter().any(|path| path.is_file()) { Search::Unknown } else { Search::Absent }
    }
}

impl Archive {
    fn jar(&self) -> Option<&Jar> {
        self.jar.get_or_init(|| Jar::open(Path::new(&self.source.path))).as_ref()
    }

    /// Does what `BuiltinClassLoader.defineClass` does.
    pub fn define(
        &self,
        t: &mut Thread,
        loader: Handle,
        java_name: Handle,
        name: &[u8],
        bytes: Vec<u8>,
    ) -> Result<Handle> {
        let package = &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
        let is_first = !self.packages.lock().contains(package);
        let domain = self.source.domain(t, loader)?;
        if is_first {
            if !package.is_empty() {
                let (package, manifest) = (t.new_string(&text::dotted(package))?, self.manifest(t)?);
                let url = self.source.url(t)?;
                CHECK_PACKAGE.call(t, &[loader.into(), package.into(), manifest.into(), url.into()])?;
            }
            CHECK_NAME_AND_SIGNERS.call(t, &[loader.into(), java_name.into(), domain.into()])?;
        }
        let origin = self.origin(t)?;
        let how = Definition { domain, ..Definition::new(Loader::of(t, loader), origin) };
        let class = loading::define_class_file(t, Some(name), bytes, how)?;
        if is_first {
            note_package(t, loader, class)?;
            self.packages.lock().insert(package.into());
        }
        Ok(class.handle())
    }

    /// The JAR's `Manifest`, or null if that says nothing about packages.
    fn manifest(&self, t: &mut Thread) -> Result<Handle> {
        let Some(text) = self.jar().and_then(|jar| jar.package_manifest.as_ref()) else { return Ok(Handle::NULL) };
        self.manifest.get_or_make(t, |t| {
            let bytes = t.new_primitive_array(Kind::Byte, text)?;
            let stream = NEW_STREAM.construct(t, &[bytes.into()])?;
            NEW_MANIFEST.construct(t, &[stream.into()])
        })
    }

    fn origin(&self, t: &mut Thread) -> Result<&str> {
        if let Some(origin) = self.origin.get() {
            return Ok(origin);
        }
        let url = self.source.url(t)?;
        let text = URL_TEXT.call(t, &[url.into()])?.handle().obj(t).string_lossy();
        Ok(self.origin.get_or_init(|| text))
    }
}
