//! The system properties that the VM gives the JDK.

use std::ffi::{OsStr, OsString};

use crate::bind::Config;
use crate::release::release;

const SYSTEM_LIBRARIES: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
                                /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
const BOOT_LIBRARIES: &str = "sun.boot.library.path";

/// In order: a later one wins.
pub fn of(config: &Config) -> Vec<(OsString, OsString)> {
    let list = |paths: Vec<OsString>| paths.join(OsStr::new(":"));
    let user_libraries = std::env::var_os("LD_LIBRARY_PATH").into_iter().chain([SYSTEM_LIBRARIES.into()]);
    let added_libraries = config.properties.iter().filter(|it| it.0 == BOOT_LIBRARIES).map(|it| it.1.clone());
    let is_compiling = config.options.tier != grimsey_runtime::Tier::Interpreter;
    let mode = if is_compiling { "mixed mode" } else { "interpreted mode" };
    let defaults = [
        ("java.vm.info", mode.into()),
        ("java.home", config.installation.home().into()),
        ("java.library.path", list(user_libraries.collect())),
    ];
    // Android's default charset is this one in every locale, and decoders count on it.
    let charset = config.application.has_android_classes().then(|| ("file.encoding", "UTF-8".into()));
    let compiler = is_compiling.then(|| ("sun.management.compiler", "grimsey Tiered Compilers".into()));
    // As on HotSpot, `-D` does not replace these.
    let fixed = [
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", release().number.into()),
        // Tools that find "OpenJDK" or "HotSpot" here go on to poke at HotSpot's insides.
        ("java.vm.name", "grimsey".into()),
        ("java.vm.vendor", "The grimsey project".into()),
        // Tools read the release of Java from this.
        ("java.vm.version", config.installation.runtime_version().into()),
        ("jdk.debug", "release".into()),
        (
            BOOT_LIBRARIES,
            list([config.installation.home().join("lib").into()].into_iter().chain(added_libraries).collect()),
        ),
        ("java.class.path", config.application.class_path_property()),
    ];
    // A program that starts the VM through JNI may give these itself.
    let of_launcher = config
        .command
        .iter()
        .flat_map(|command| [("sun.java.command", command.clone()), ("sun.java.launcher", "SUN_STANDARD".into())]);
    let owned = |(key, value): (&str, OsString)| (key.into(), value);
    let given = config.properties.iter().cloned();
    let fixed = fixed.into_iter().chain(of_launcher).map(owned);
    defaults.into_iter().chain(charset).chain(compiler).map(owned).chain(given).chain(fixed).collect()
}

/// The same for agents, which get modified UTF-8.
pub fn as_text(config: &Config) -> Vec<(String, String)> {
    of(config).into_iter().map(|(key, value)| (key.display().to_string(), value.display().to_string())).collect()
}
