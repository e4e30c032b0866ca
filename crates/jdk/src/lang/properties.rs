//! The system properties that the VM gives the JDK.

use std::ffi::{OsStr, OsString};

use crate::{Launch, Support};

const SYSTEM_LIBRARIES: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
                                /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
const BOOT_LIBRARIES: &str = "sun.boot.library.path";

/// In order: a later one wins.
pub fn of(launch: &Launch) -> Vec<(OsString, OsString)> {
    let list = |paths: Vec<OsString>| paths.join(OsStr::new(":"));
    let user_libraries = std::env::var_os("LD_LIBRARY_PATH").into_iter().chain([SYSTEM_LIBRARIES.into()]);
    let added_libraries = launch.properties.iter().filter(|it| it.0 == BOOT_LIBRARIES).map(|it| it.1.clone());
    let mode =
        if launch.options.tier == grimsey_runtime::Tier::Interpreter { "interpreted mode" } else { "mixed mode" };
    let defaults = [
        ("java.vm.info", mode.into()),
        ("java.home", launch.jdk.home().into()),
        ("java.library.path", list(user_libraries.collect())),
    ];
    // Android's default charset is this one in every locale, and decoders count on it.
    let charset = launch.support.contains(&Support::ANDROID).then(|| ("file.encoding", "UTF-8".into()));
    // As on HotSpot, `-D` does not replace these.
    let fixed = [
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", "17".into()),
        // Tools that find "OpenJDK" or "HotSpot" here go on to poke at HotSpot's insides.
        ("java.vm.name", "grimsey".into()),
        ("java.vm.vendor", "The grimsey project".into()),
        // Tools read the release of Java from this.
        ("java.vm.version", launch.jdk.runtime_version().into()),
        ("jdk.debug", "release".into()),
        (BOOT_LIBRARIES, list([launch.jdk.home().join("lib").into()].into_iter().chain(added_libraries).collect())),
        ("java.class.path", launch.class_path.to_property()),
        ("sun.java.command", launch.command.clone()),
        ("sun.java.launcher", "SUN_STANDARD".into()),
    ];
    let owned = |(key, value): (&str, OsString)| (key.into(), value);
    let given = launch.properties.iter().cloned();
    defaults.into_iter().chain(charset).map(owned).chain(given).chain(fixed.map(owned)).collect()
}

/// The same for agents, which get modified UTF-8.
pub fn as_text(launch: &Launch) -> Vec<(String, String)> {
    of(launch).into_iter().map(|(key, value)| (key.display().to_string(), value.display().to_string())).collect()
}
