//! The code on the class path, and how a profile names it.

use std::path::Path;

use grimsey_classpath::ClassPath;
use grimsey_dex::DexFile;
use grimsey_profile::DexId;
use grimsey_runtime::known::{CLASS_DOMAIN, CLASS_MODULE, MODULE_NAME};
use grimsey_runtime::{Class, Method, Thread, text};

pub struct AppDex {
    pub file: DexFile<'static>,
    pub id: DexId,
}

/// The DEX files of the class path, in its order.
pub struct App(pub Vec<AppDex>);

impl App {
    pub fn new(class_path: &ClassPath) -> App {
        let mut all: Vec<AppDex> = Vec::new();
        for element in class_path.elements() {
            let (mut last_apk, mut number) = (String::new(), 0);
            for image in &element.dex {
                let apk = apk_name(&element.path, &image.location);
                if apk != last_apk {
                    (last_apk, number) = (apk, 0);
                }
                for (file, position) in DexFile::parse_all(&image.location, image.bytes).into_iter().flatten().zip(0..)
                {
                    number += 1;
                    let suffix = if number == 1 { String::new() } else { format!("!classes{number}.dex") };
                    // Files in different folders may have one name.
                    let mut keys = (2..).map(|copy| format!("{copy}-{last_apk}{suffix}"));
                    let mut key = format!("{last_apk}{suffix}");
                    while all.iter().any(|known| known.id.key == key) {
                        key = keys.next().unwrap_or_default();
                    }
                    let checksum = image.crc.map_or(file.checksum(), |crc| crc.wrapping_add(position));
                    let id = DexId::new(key, checksum).with_sizes(file.method_count(), file.type_count());
                    all.push(AppDex { file, id });
                }
            }
        }
        App(all)
    }

    /// The position of the DEX file that defines the class.
    pub fn home_of(&self, class: &Class) -> Option<usize> {
        let bytes = class.first_source()?.file();
        self.0.iter().position(|dex| std::ptr::eq(dex.file.bytes(), bytes))
    }

    /// The position of its DEX file, and its index there.
    pub fn locate(&self, method: &Method) -> Option<(usize, u16)> {
        let index = method.class.source()?.dex_method_id(method.index as usize)?;
        Some((self.home_of(method.class)?, index.try_into().ok()?))
    }

    /// The DEX file that a profile's entry is about. Keys differ between an APK, a device and a host.
    pub fn find(&self, id: &DexId) -> Option<usize> {
        // ART's checksum is the header's for a bare file, and a CRC in an archive.
        let is_repacked = |dex: &AppDex| {
            let other = if dex.id.checksum == dex.file.checksum() {
                crc32fast::hash(dex.file.bytes())
            } else {
                dex.file.checksum()
            };
            DexId::new("", other).with_sizes(dex.file.method_count(), dex.file.type_count()).is_same_file(id)
        };
        self.0.iter().position(|dex| dex.id.is_same_file(id)).or_else(|| self.0.iter().position(is_repacked))
    }
}

impl AppDex {
    pub fn type_id(&self, class: &'static Class) -> Option<u16> {
        self.file.find_type(&class.descriptor()).ok()??.0.try_into().ok()
    }
}

/// The name that the APK has on a device if it is part of a bundle, and otherwise the file's own.
fn apk_name(file: &Path, location: &str) -> String {
    let inside = location.strip_prefix(&*file.to_string_lossy()).unwrap_or_default().trim_start_matches('!');
    match (inside.split_once('!'), inside.split_once("/dex/")) {
        (Some((apk, _)), _) => apk.rsplit('/').next().unwrap_or(apk).to_owned(),
        (_, Some(("base", _))) => "base.apk".to_owned(),
        (_, Some((module, _))) => format!("split_{module}.apk"),
        _ => file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

/// Whether the application loader has defined it.
pub fn is_app_class(class: &Class) -> bool {
    class.loader.is_immortal() && !class.loader.is_privileged() && !class.is_hidden && class.source().is_some()
}

/// Proxies and the classes that grimsey supplies come from no file, and so have no protection domain.
pub fn is_from_class_path(t: &Thread, class: &'static Class) -> bool {
    is_app_class(class) && CLASS_DOMAIN.of(class.object(t)).is_some() && !is_jdk_tool(t, class)
}

/// The application loader also defines the JDK's tools, such as the module `jdk.compiler`.
fn is_jdk_tool(t: &Thread, class: &'static Class) -> bool {
    let name = CLASS_MODULE.of(class.object(t)).and_then(|module| MODULE_NAME.of(module));
    name.is_some_and(|name| name.string_lossy().starts_with("jdk."))
}

/// As in `Lpkg/Cls;`.
pub fn descriptor(class: &'static Class) -> String {
    text::display(&class.descriptor()).into_owned()
}

/// As in `name(I)V`.
pub fn signature(method: &Method) -> String {
    format!("{}{}", text::display(method.name), text::display(method.descriptor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_bundle_has_the_name_that_a_device_gives_it() {
        let name = |file: &str, inside: &str| apk_name(Path::new(file), &format!("{file}{inside}"));
        assert_eq!(name("out/app.apk", "!classes2.dex"), "app.apk");
        assert_eq!(name("out/dex/a.dex", ""), "a.dex");
        assert_eq!(name("app.aab", "!base/dex/classes.dex"), "base.apk");
        assert_eq!(name("app.aab", "!pay/dex/classes2.dex"), "split_pay.apk");
        assert_eq!(name("app.apks", "!splits/pay-master.apk!classes.dex"), "pay-master.apk");
    }
}
