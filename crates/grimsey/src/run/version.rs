//! `-version`, `--version` and their kin, in the shapes that scripts expect of `java`.

use std::io::{self, Write};

use grimsey_classpath::{Image, Release};

pub const INTERNAL: &str = "-Xinternalversion";

pub fn print(image: &Image, option: &str) -> Result<(), &'static str> {
    let Release { launcher, version, date, runtime_name, runtime_version, is_long_term } =
        Release::of(image).ok_or("the JDK's java.lang.VersionProps states no version")?;
    let vm = format!("grimsey (build {}, 64-Bit)", env!("CARGO_PKG_VERSION"));
    let support = if is_long_term { " LTS" } else { "" };
    let details = format!("{date}{support}\n{runtime_name} (build {runtime_version})\n{vm}");
    // A reader that stops early, as `head` does, is no failure.
    let _ = match option {
        INTERNAL => writeln!(io::stdout(), "{vm} for linux-amd64 JRE ({runtime_version})"),
        "-fullversion" => writeln!(io::stderr(), "{launcher} full version \"{runtime_version}\""),
        "--full-version" => writeln!(io::stdout(), "{launcher} {runtime_version}"),
        "--version" | "--show-version" => writeln!(io::stdout(), "{launcher} {version} {details}"),
        _ => writeln!(io::stderr(), "{launcher} version \"{version}\" {details}"),
    };
    Ok(())
}
