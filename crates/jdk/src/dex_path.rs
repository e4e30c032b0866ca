//! DEX files on the class path.
//!
//! The JDK's application loader finds class files and resources, an APK's too. When the path has DEX files, this takes
//! the place of the one method in which that loader looks for a class, and keeps the order of the path.

use std::sync::OnceLock;

use grimsey_bytecode::dex::DexClasses;
use grimsey_classpath::ClassPath;
use grimsey_dex::DexFile;
use grimsey_runtime::jdk17::{CLASS_MODULE, MODULE_LOADER, MODULE_NAME};
use grimsey_runtime::{
    Arguments, Definition, Handle, Implementation, KnownField, KnownMethod, Loader, Method, Result, Thread, text, vm,
};

use crate::library::jdk;
use crate::loading;

const BUILTIN_LOADER: &str = "jdk/internal/loader/BuiltinClassLoader";
const APP_LOADER: &[u8] = b"jdk/internal/loader/ClassLoaders$AppClassLoader";
const URL_PATH: &str = "jdk/internal/loader/URLClassPath";

static LOADER_PATH: KnownField<Handle> = KnownField::new(BUILTIN_LOADER, "ucp");
static DEFINE_RESOURCE: KnownMethod = KnownMethod::new(
    BUILTIN_LOADER,
    "defineClass",
    "(Ljava/lang/String;Ljdk/internal/loader/Resource;)Ljava/lang/Class;",
);
static NEW_PATH: KnownMethod = KnownMethod::new(URL_PATH, "<init>", "(Ljava/lang/String;Z)V");
static FIND_RESOURCE: KnownMethod =
    KnownMethod::new(URL_PATH, "getResource", "(Ljava/lang/String;Z)Ljdk/internal/loader/Resource;");
static TO_URL: KnownMethod = KnownMethod::new(URL_PATH, "toFileURL", "(Ljava/lang/String;)Ljava/net/URL;");
static NEW_CODE_SOURCE: KnownMethod =
    KnownMethod::new("java/security/CodeSource", "<init>", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V");
static DOMAIN_OF: KnownMethod = KnownMethod::new(
    "java/security/SecureClassLoader",
    "getProtectionDomain",
    "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;",
);
static NOTE_PACKAGE: KnownMethod = KnownMethod::new(
    "java/lang/ClassLoader",
    "getNamedPackage",
    "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;",
);

pub struct DexPath {
    elements: Vec<DexElement>,
}

struct DexElement {
    path: String,
    files: Vec<DexClasses<'static>>,
    /// The JARs and folders that come before it, as a class path.
    earlier: Option<String>,
    earlier_path: OnceLock<Handle>,
    domain: OnceLock<Handle>,
}

impl DexPath {
    pub fn new(class_path: &ClassPath) -> std::result::Result<DexPath, String> {
        let (mut elements, mut earlier) = (Vec::new(), Vec::new());
        for element in class_path.elements() {
            let path = element.path.to_string_lossy().into_owned();
            if element.dex.is_empty() {
                earlier.push(path);
                continue;
            }
            let mut files = Vec::new();
            for image in &element.dex {
                for file in DexFile::parse_all(&image.location, image.bytes).map_err(|error| error.to_string())? {
                    files.push(DexClasses::new(file).map_err(|error| error.to_string())?);
                }
            }
            let earlier = (!earlier.is_empty()).then(|| earlier.join(":"));
            elements.push(DexElement { path, files, earlier, earlier_path: OnceLock::new(), domain: OnceLock::new() });
        }
        Ok(DexPath { elements })
    }
}

/// What takes the place of `Module.isStaticallyExportedOrOpen`, if anything has to. Android has no modules, so all of
/// `java.base` is open to a class path that has DEX code.
pub fn opener() -> Option<Implementation> {
    static TARGETS: OnceLock<[&Method; 2]> = OnceLock::new();
    let choose = |t: &mut Thread, method: &'static Method, arguments: Arguments| {
        let targets = match TARGETS.get() {
            Some(targets) => *targets,
            None => [method.original(t)?, method.variant(t, method.descriptor, native!(|_| true))?],
        };
        let (module, other) = (arguments.handle(t, 0).get(t), arguments.handle(t, 2).obj(t));
        let is_class_path = MODULE_NAME.of(other).is_none()
            && MODULE_LOADER.of(other).is_some_and(|loader| loader.class().name == APP_LOADER);
        let is_opened = is_class_path && module == Loader::boot().named_module(b"java/lang").get(t);
        Ok(TARGETS.get_or_init(|| targets)[usize::from(is_opened)])
    };
    (!jdk().dex_path.elements.is_empty()).then(|| Implementation::Forward(Box::new(choose)))
}

/// What takes the place of `BuiltinClassLoader.findClassOnClassPathOrNull`, if anything has to.
pub fn class_finder() -> Option<Implementation> {
    (!jdk().dex_path.elements.is_empty())
        .then(|| native!(|t, loader: Handle, name: Handle| find_class(t, loader, name)?))
}

fn find_class(t: &mut Thread, loader: Handle, java_name: Handle) -> Result<Handle> {
    let name = loading::with_slashes(java_name.obj(t).string_mutf8());
    let elements = if Loader::of(t, loader).is_privileged() { &[][..] } else { &jdk().dex_path.elements };
    let found = elements
        .iter()
        .find_map(|element| element.files.iter().find_map(|file| Some((element, file, file.find(&name)?))));
    let Some((element, file, index)) = found else {
        return find_class_file(t, loader, LOADER_PATH.get(t, loader), java_name, &name);
    };
    if let Some(earlier) = &element.earlier {
        let path = cached(t, &element.earlier_path, |t| {
            let earlier = t.new_string(earlier)?;
            NEW_PATH.construct(t, &[earlier.into(), false.into()])
        })?;
        let class = find_class_file(t, loader, path, java_name, &name)?;
        if !class.is_null() {
            return Ok(class);
        }
    }
    let domain = cached(t, &element.domain, |t| {
        let path = t.new_string(&element.path)?;
        let url = TO_URL.call(t, &[path.into()])?;
        let source = NEW_CODE_SOURCE.construct(t, &[url, Handle::NULL.into()])?;
        Ok(DOMAIN_OF.call(t, &[loader.into(), source.into()])?.handle())
    })?;
    let def = file.class(index).map_err(|error| t.throw_refusal(&text::display(&name), &error))?;
    let class =
        loading::define(t, def, Definition { domain, ..Definition::new(Loader::of(t, loader), &element.path) })?;
    let (package, module) = (t.new_string(&text::dotted(class.package()))?, CLASS_MODULE.get(t, class.handle()));
    NOTE_PACKAGE.call(t, &[loader.into(), package.into(), module.into()])?;
    Ok(class.handle())
}

/// Returns null if `path` has no such class file.
fn find_class_file(t: &mut Thread, loader: Handle, path: Handle, java_name: Handle, name: &[u8]) -> Result<Handle> {
    let file = t.new_string_mutf8(&[name, b".class"].concat())?;
    let resource = FIND_RESOURCE.call(t, &[path.into(), file.into(), false.into()])?;
    if resource.handle().is_null() {
        return Ok(Handle::NULL);
    }
    match DEFINE_RESOURCE.call(t, &[loader.into(), java_name.into(), resource]) {
        Ok(class) => Ok(class.handle()),
        Err(_) => t.catch("java/io/IOException").map(|_| Handle::NULL),
    }
}

/// Making the object runs Java, so it cannot happen inside the cell's lock.
fn cached(t: &mut Thread, cell: &OnceLock<Handle>, make: impl FnOnce(&mut Thread) -> Result<Handle>) -> Result<Handle> {
    if let Some(&known) = cell.get() {
        return Ok(known);
    }
    let made = make(t)?;
    Ok(*cell.get_or_init(|| vm().collector.globals.add(t, made)))
}
