//! `-version`, `--version` and their kin, in the shapes that scripts expect of `java`.

use grimsey_classpath::Jdk;

pub fn print(jdk: &Jdk, option: &str) {
    let (version, own) = (jdk.version(), env!("CARGO_PKG_VERSION"));
    let details = format!("OpenJDK Runtime Environment (build {version})\ngrimsey (build {own}, 64-Bit)");
    if option.starts_with("--") {
        println!("openjdk {version}\n{details}");
    } else {
        eprintln!("openjdk version \"{version}\"\n{details}");
    }
}
