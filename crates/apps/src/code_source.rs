//! A file of the class path as the JDK's objects name it.

use std::path::Path;
use std::sync::OnceLock;

use grimsey_jdk::bind::platform_text;
use grimsey_jdk::release::common::loaders::{DOMAIN_OF, NOTE_PACKAGE, TO_URL};
use grimsey_runtime::known::CLASS_MODULE;
use grimsey_runtime::{Class, Global, Handle, KnownMethod, Result, Thread, text, vm};

static NEW_CODE_SOURCE: KnownMethod =
    KnownMethod::new("java/security/CodeSource", "<init>", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V");

pub struct CodeSource {
    pub path: String,
    url: LazyGlobal,
    domain: LazyGlobal,
}

impl CodeSource {
    pub fn new(path: &Path) -> CodeSource {
        CodeSource {
            path: path.to_string_lossy().into_owned(),
            url: LazyGlobal::default(),
            domain: LazyGlobal::default(),
        }
    }

    pub fn url(&self, t: &mut Thread) -> Result<Handle> {
        self.url.get_or_make(t, |t| {
            let path = platform_text::string(t, self.path.as_ref())?;
            Ok(TO_URL.call(t, &[path.into()])?.handle())
        })
    }

    /// The `ProtectionDomain` of its unsigned classes in the application loader.
    pub fn domain(&self, t: &mut Thread, loader: Handle) -> Result<Handle> {
        self.domain.get_or_make(t, |t| {
            let url = self.url(t)?;
            let source = NEW_CODE_SOURCE.construct(t, &[url.into(), Handle::NULL.into()])?;
            Ok(DOMAIN_OF.call(t, &[loader.into(), source.into()])?.handle())
        })
    }
}

/// An object that is made when it is first wanted, and lives as long as the VM.
#[derive(Default)]
pub struct LazyGlobal(OnceLock<Global>);

impl LazyGlobal {
    /// Making the object runs Java, so it cannot happen inside the cell's lock.
    pub fn get_or_make(&self, t: &mut Thread, make: impl FnOnce(&mut Thread) -> Result<Handle>) -> Result<Handle> {
        if let Some(&known) = self.0.get() {
            return Ok(known.handle());
        }
        let made = make(t)?;
        Ok(self.0.get_or_init(|| vm().collector.globals.add(t, made)).handle())
    }
}

/// Does for a class that the VM has defined what `ClassLoader.defineClass` does afterwards.
pub fn note_package(t: &mut Thread, loader: Handle, class: &'static Class) -> Result<()> {
    let (package, module) = (t.new_string(&text::dotted(class.package()))?, CLASS_MODULE.get(t, class.handle()));
    NOTE_PACKAGE.call(t, &[loader.into(), package.into(), module.into()]).map(drop)
}
