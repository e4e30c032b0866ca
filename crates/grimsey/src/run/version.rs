//! `-version`, `--version` and their kin, in the shapes that scripts expect of `java`.

use std::io::{self, Write};

use grimsey_classpath::Jdk;

/// A reader that stops early, as `head` does, is no failure.
pub fn print(jdk: &Jdk, option: &str) {
    let (version, own) = (jdk.version(), env!("CARGO_PKG_VERSION"));
    let details = format!("OpenJDK Runtime Environment (build {version})\ngrimsey (build {own}, 64-Bit)");
    if option.starts_with("--") {
        let _ = writeln!(io::stdout(), "openjdk {version}\n{details}");
    } else {
        let _ = writeln!(io::stderr(), "openjdk version \"{version}\"\n{details}");
    }
}
