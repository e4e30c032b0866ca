//! The one method in which the application loader looks for a class. Ours adds DEX files and grimsey's own classes, and
//! keeps the order of the path. Resources, an APK's too, are left to the JDK.

use grimsey_classpath::ClassPath;
use grimsey_jdk::bind::around;
use grimsey_jdk::lang::loading;
use grimsey_jdk::release::common::loaders::{
    DEFINE_RESOURCE, ELEMENT_BASE, LIST_SIZE, LOADER_PATH, NEW_PATH, PATH_HANDLER, PATH_URLS, URL_HANDLER,
};
use grimsey_jdk::release::release;
use grimsey_runtime::{Handle, Implementation, KnownMethod, Loader, Method, Result, Thread};
use grimsey_support::Set as Support;

use crate::android::stand_ins::StandIns;
use crate::code_source::LazyGlobal;
use crate::dex_path::DexPath;
use crate::jar_path::{JarPath, Search, URL_TEXT};
use crate::support::{self, builtin_loader};

static NEW_URL: KnownMethod = KnownMethod::new("java/net/URL", "<init>", "(Ljava/lang/String;)V");
static SECURITY_MANAGER: KnownMethod =
    KnownMethod::new("java/lang/System", "getSecurityManager", "()Ljava/lang/SecurityManager;");

/// Where the application loader's classes come from, in each of the forms that it searches.
pub struct ClassFinder {
    pub class_path: ClassPath,
    pub dex_path: DexPath,
    jar_path: JarPath,
    /// The sets of grimsey's own classes that follow the class path.
    pub support: Vec<Support>,
    pub stand_ins: StandIns,
    /// For each element of the class path, the JDK's path of those before it.
    prefixes: Vec<LazyGlobal>,
}

impl ClassFinder {
    pub fn new(class_path: ClassPath, dex_path: DexPath, jar_path: JarPath, support: Vec<Support>) -> ClassFinder {
        let prefixes = (0..=class_path.elements().len()).map(|_| LazyGlobal::default()).collect();
        ClassFinder { class_path, dex_path, jar_path, support, stand_ins: StandIns::default(), prefixes }
    }

    /// What takes the place of `BuiltinClassLoader.findClassOnClassPathOrNull`, if anything has to.
    pub fn replacement(&'static self) -> Option<Implementation> {
        let is_needed = self.jar_path.has_archives() || !self.dex_path.is_empty() || !self.support.is_empty();
        is_needed.then(|| {
            around(|t, original, arguments| match [arguments[0].handle(), arguments[1].handle()] {
                [loader, _] if Loader::of(t, loader).is_privileged() => t.call(original, arguments),
                [loader, name] => self.find_class(t, original, loader, name).map(Into::into),
            })
        })
    }

    /// What takes the place of `JarLoader.getJarFile`, if anything has to. The application loader goes on with the file
    /// that has given it classes, though a build has replaced it before the JDK first opens it.
    pub fn jar_opener(&'static self) -> Option<Implementation> {
        self.jar_path.has_archives().then(|| {
            around(|t, original, arguments| {
                let url = URL_TEXT.call(t, &arguments[1..])?.handle().obj(t).string_lossy();
                let Some(descriptor) = t.stopped(|| self.jar_path.displaced(&url)) else {
                    return t.call(original, arguments);
                };
                let loader = builtin_loader(t)?.handle();
                let ours = PATH_HANDLER.get(t, LOADER_PATH.get(t, loader));
                if ours.get(t) != URL_HANDLER.of(ELEMENT_BASE.get(t, arguments[0].handle()).obj(t)) {
                    return t.call(original, arguments);
                }
                let url = t.new_string(&format!("file:/proc/self/fd/{descriptor}"))?;
                let url = NEW_URL.construct(t, &[url.into()])?;
                t.call(original, &[arguments[0], url.into()])
            })
        })
    }

    fn find_class(
        &'static self,
        t: &mut Thread,
        original: &'static Method,
        loader: Handle,
        java_name: Handle,
    ) -> Result<Handle> {
        let name = java_name.obj(t).string_mutf8();
        let is_usual = name.is_ascii() && !name.contains(&b'/') && SECURITY_MANAGER.call(t, &[])?.handle().is_null();
        let name = loading::with_slashes(name);
        let in_dex = self.dex_path.find(&name);
        let end = in_dex.as_ref().map_or(usize::MAX, |class| {
            class.position() + usize::from(self.class_path.elements()[class.position()].prefers_class_files)
        });
        let search = match end {
            0 => Search::Absent,
            _ if is_usual => t.stopped(|| self.jar_path.search(&name, end)),
            _ => Search::Unknown,
        };
        let class = match search {
            Search::Found(archive, bytes) => {
                let class = archive.define(t, loader, java_name, &name, bytes);
                unless_unreadable(t, class)?
            }
            Search::Absent if in_dex.is_some() || !self.has_grown(t, loader) => Handle::NULL,
            Search::Unknown if in_dex.is_some() => self.find_before(t, end, loader, java_name, &name)?,
            Search::Absent | Search::Unknown => t.call(original, &[loader.into(), java_name.into()])?.handle(),
        };
        match in_dex {
            _ if !class.is_null() => Ok(class),
            Some(class) => class.define(t, loader, &name),
            None => match support::find_class(t, &self.support, loader, &name)? {
                none if none.is_null() && self.support.contains(&Support::ANDROID) => {
                    self.stand_ins.define(t, &self.dex_path, loader, &name)
                }
                class => Ok(class),
            },
        }
    }

    /// Whether the loader's path has been added to, as it is for a bundle's parts.
    fn has_grown(&'static self, t: &Thread, loader: Handle) -> bool {
        LIST_SIZE.get(t, PATH_URLS.get(t, LOADER_PATH.get(t, loader))) as usize != self.class_path.spelled().len()
    }

    /// Has the JDK look in the JARs and folders before the element at `end`.
    fn find_before(
        &'static self,
        t: &mut Thread,
        end: usize,
        loader: Handle,
        java_name: Handle,
        name: &[u8],
    ) -> Result<Handle> {
        let path = self.prefixes[end].get_or_make(t, |t| {
            let earlier = self.class_path.elements()[..end]
                .iter()
                .filter(|element| element.dex.is_empty() || element.prefers_class_files);
            let earlier: Vec<_> = earlier.map(|element| element.path.to_string_lossy()).collect();
            let (earlier, skips_empty) = (t.new_string(&earlier.join(":"))?, true);
            NEW_PATH.construct(t, &[earlier.into(), skips_empty.into()])
        })?;
        let file = t.new_string_mutf8(&[name, b".class"].concat())?;
        let resource = (release().loaders.find_resource)(t, path, file)?;
        if resource.is_null() {
            return Ok(Handle::NULL);
        }
        let class =
            DEFINE_RESOURCE.call(t, &[loader.into(), java_name.into(), resource.into()]).map(|class| class.handle());
        unless_unreadable(t, class)
    }
}

/// The JDK takes a class that it cannot read for absent.
fn unless_unreadable(t: &mut Thread, class: Result<Handle>) -> Result<Handle> {
    class.or_else(|_| t.catch("java/io/IOException").map(|_| Handle::NULL))
}
