//! The system properties that the VM gives the JDK.

use crate::{Launch, Support};

/// In order: a later one wins.
pub fn of(launch: &Launch) -> Vec<(String, String)> {
    let home = launch.jdk.home().to_string_lossy();
    let user_libraries = std::env::var("LD_LIBRARY_PATH").map(|path| path + ":").unwrap_or_default();
    let mode =
        if launch.options.tier == grimsey_runtime::Tier::Interpreter { "interpreted mode" } else { "mixed mode" };
    let own = [
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", "17".into()),
        // Tools that find "OpenJDK" or "HotSpot" here go on to poke at HotSpot's insides.
        ("java.vm.name", "grimsey".into()),
        ("java.vm.vendor", "The grimsey project".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", mode.into()),
        ("jdk.debug", "release".into()),
        ("java.home", home.to_string()),
        ("sun.boot.library.path", format!("{home}/lib")),
        ("java.library.path", format!("{user_libraries}{SYSTEM_LIBRARIES}")),
        ("java.class.path", launch.class_path.to_property().to_string_lossy().into_owned()),
        ("sun.java.command", launch.command.clone()),
        ("sun.java.launcher", "SUN_STANDARD".into()),
    ];
    // Android's default charset is this one in every locale, and decoders count on it.
    let charset = launch.support.contains(&Support::ANDROID).then(|| ("file.encoding", "UTF-8".into()));
    own.into_iter()
        .chain(charset)
        .map(|(key, value)| (key.to_owned(), value))
        .chain(launch.properties.iter().cloned())
        .collect()
}

const SYSTEM_LIBRARIES: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
                                /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
