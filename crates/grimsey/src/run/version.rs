//! `-version` and `--version`, in the shapes that scripts expect of `java`.

use std::process::ExitCode;

use grimsey_classpath::Jdk;

pub fn print(jdk: &Jdk, option: &str) -> ExitCode {
    let (version, own) = (jdk.version(), env!("CARGO_PKG_VERSION"));
    let details = format!("OpenJDK Runtime Environment (build {version})\ngrimsey (build {own}, 64-Bit)");
    if option == "--version" {
        println!("openjdk {version}\n{details}");
    } else {
        eprintln!("openjdk version \"{version}\"\n{details}");
    }
    ExitCode::SUCCESS
}
