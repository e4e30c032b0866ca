//! Class loaders, modules, and the class path.

use grimsey_runtime::{Handle, KnownClass, KnownField, KnownMethod};

use crate::release::JarResource;

pub const APP_LOADER: &[u8] = b"jdk/internal/loader/ClassLoaders$AppClassLoader";
pub const NATIVE_LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";

pub static ADD_URL: KnownMethod = KnownMethod::new("jdk/internal/loader/URLClassPath", "addURL", "(Ljava/net/URL;)V");
pub static PATH_URLS: KnownField<Handle> = KnownField::new("jdk/internal/loader/URLClassPath", "path");
/// A path of the JDK's own makes a handler for itself, which the base URL of each of its JARs' loaders then has.
pub static PATH_HANDLER: KnownField<Handle> = KnownField::new("jdk/internal/loader/URLClassPath", "jarHandler");
pub static ELEMENT_BASE: KnownField<Handle> = KnownField::new("jdk/internal/loader/URLClassPath$Loader", "base");
pub static URL_HANDLER: KnownField<Handle> = KnownField::new("java/net/URL", "handler");
pub static NEW_PATH: KnownMethod =
    KnownMethod::new("jdk/internal/loader/URLClassPath", "<init>", "(Ljava/lang/String;Z)V");
pub static TO_URL: KnownMethod =
    KnownMethod::new("jdk/internal/loader/URLClassPath", "toFileURL", "(Ljava/lang/String;)Ljava/net/URL;");

pub static LOADER_PATH: KnownField<Handle> = KnownField::new("jdk/internal/loader/BuiltinClassLoader", "ucp");
pub static DEFINE_RESOURCE: KnownMethod = KnownMethod::new(
    "jdk/internal/loader/BuiltinClassLoader",
    "defineClass",
    "(Ljava/lang/String;Ljdk/internal/loader/Resource;)Ljava/lang/Class;",
);
pub static CHECK_PACKAGE: KnownMethod = KnownMethod::new(
    "jdk/internal/loader/BuiltinClassLoader",
    "defineOrCheckPackage",
    "(Ljava/lang/String;Ljava/util/jar/Manifest;Ljava/net/URL;)Ljava/lang/Package;",
);

pub const JAR_RESOURCE: JarResource = JarResource {
    class: b"jdk/internal/loader/URLClassPath$JarLoader$",
    open_stream: &["cis"],
    entry_name: &["val$entry", "name"],
    jar: &["this$0", "jar"],
    may_be_signed: "verify",
    verifier: &["jv"],
    is_closed: "closeRequested",
    last_position: "lastEntryPos",
    source: &["res", "zsrc"],
    directory: &["cen"],
    first_header: "locpos",
    descriptor: (&["zfile", "fd"], "fd"),
};

pub static LIST_SIZE: KnownField<i32> = KnownField::new("java/util/ArrayList", "size");

pub static APPLICATION_LOADER: KnownMethod =
    KnownMethod::new("jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;");

pub static DOMAIN_OF: KnownMethod = KnownMethod::new(
    "java/security/SecureClassLoader",
    "getProtectionDomain",
    "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;",
);

pub static NOTE_PACKAGE: KnownMethod = KnownMethod::new(
    "java/lang/ClassLoader",
    "getNamedPackage",
    "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;",
);
pub static CHECK_NAME_AND_SIGNERS: KnownMethod = KnownMethod::new(
    "java/lang/ClassLoader",
    "preDefineClass",
    "(Ljava/lang/String;Ljava/security/ProtectionDomain;)Ljava/security/ProtectionDomain;",
);

pub static DIRECTIVES: KnownClass = KnownClass::new("java/lang/AssertionStatusDirectives");
pub static DIRECTIVES_CLASSES: KnownField<Handle> = KnownField::new("java/lang/AssertionStatusDirectives", "classes");
pub static DIRECTIVES_CLASS_ENABLED: KnownField<Handle> =
    KnownField::new("java/lang/AssertionStatusDirectives", "classEnabled");
pub static DIRECTIVES_PACKAGES: KnownField<Handle> = KnownField::new("java/lang/AssertionStatusDirectives", "packages");
pub static DIRECTIVES_PACKAGE_ENABLED: KnownField<Handle> =
    KnownField::new("java/lang/AssertionStatusDirectives", "packageEnabled");
pub static DIRECTIVES_DEFAULT: KnownField<u8> = KnownField::new("java/lang/AssertionStatusDirectives", "deflt");

pub static MODULE_VERSION: KnownField<Handle> = KnownField::new("java/lang/Module", "vm.version");

pub static LIBRARY_OWNER: KnownMethod = KnownMethod::new(NATIVE_LIBRARIES, "getFromClass", "()Ljava/lang/Class;");
