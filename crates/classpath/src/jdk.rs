//! Finds an installed JDK, without running it.

use std::collections::HashSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Image, Release};

/// In the `release` file of a folder that `grimsey jdk-home` has made.
pub const STAND_IN_KEY: &str = "GRIMSEY_VERSION";

/// The releases of the JDK that grimsey runs on.
pub const RELEASES: [u16; 3] = [17, 21, 25];
const RELEASE_NAMES: &str = "17, 21 or 25";
const ARCHITECTURES: [&str; 2] = ["x86_64", "amd64"];
/// Folders whose children are JDKs.
const SYSTEM_FOLDERS: [&str; 6] = ["/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java", "/opt/java", "/opt", "/usr/local"];
/// The same, under the user's home folder.
const USER_FOLDERS: [&str; 5] =
    [".sdkman/candidates/java", ".jdks", ".gradle/jdks", ".asdf/installs/java", ".local/share/mise/installs/java"];

/// A JDK or JRE that grimsey can boot.
#[derive(Debug, Clone)]
pub struct Jdk {
    home: PathBuf,
    release: u16,
    version: String,
    runtime_version: String,
}

/// Why a folder will not do.
#[derive(Debug, thiserror::Error)]
enum Unfit {
    #[error("is not a JDK: {0}")]
    NotAJdk(&'static str),
    #[error("is JDK {0}, and grimsey needs JDK {RELEASE_NAMES}")]
    Version(String),
    #[error("is built for {0}, and grimsey needs Linux on x86-64")]
    Platform(String),
    #[error("stands in for a JDK that has gone: run grimsey jdk-home again")]
    StandIn,
    #[error("is OpenJ9, whose class library needs its own VM")]
    OpenJ9,
    #[error("is incomplete: it has no {0}")]
    Incomplete(&'static str),
}

impl Jdk {
    /// Takes `explicit` if it is given. Otherwise takes the first fit JDK among `JAVA_HOME`, the
    /// `java` commands on `PATH`, and the folders that package managers install into.
    ///
    /// `JAVA_HOME` is refused if it is of a release between or after the supported ones, since its user expects what
    /// that release has. An older one is passed over: any of them will run what it runs.
    pub fn find(explicit: Option<&Path>) -> Result<Jdk, Error> {
        match explicit {
            Some(home) => Self::at(home).map_err(|unfit| Self::refusal(&home.display().to_string(), unfit)),
            None => match variable("JAVA_HOME").map(|home| (Self::at(&home), home)) {
                Some((Ok(jdk), _)) => Ok(jdk),
                Some((Err(Unfit::Version(version)), home)) if feature_of(&version) > Some(RELEASES[0]) => {
                    Err(Self::refusal(&format!("JAVA_HOME ({})", home.display()), Unfit::Version(version)))
                }
                _ => Self::first_fit(candidates()),
            },
        }
    }

    /// Every fit JDK in the places where [`Jdk::find`] looks, in its order.
    pub fn installed() -> impl Iterator<Item = Jdk> {
        let mut seen = HashSet::new();
        candidates().filter_map(|home| Self::at(&home).ok()).filter(move |jdk| seen.insert(jdk.home.clone()))
    }

    /// The JDK's folder, absolute and free of symbolic links: the value of `java.home`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// One of [`RELEASES`].
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The full version, such as `17.0.15`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The version with its build, such as `17.0.15+6`, where the JDK states that.
    pub fn runtime_version(&self) -> &str {
        &self.runtime_version
    }

    fn refusal(subject: &str, unfit: Unfit) -> Error {
        match Self::installed().max_by_key(Jdk::release) {
            Some(other) if matches!(unfit, Unfit::Version(_)) => {
                Error::at(subject, format!("it {unfit}, such as {}", other.home.display()))
            }
            _ => Error::NoJdk(format!("{subject} {unfit}")),
        }
    }

    fn first_fit(homes: impl Iterator<Item = PathBuf>) -> Result<Jdk, Error> {
        let mut passed_over = Vec::new();
        for home in homes {
            let found = match Self::at(&home) {
                Ok(jdk) => return Ok(jdk),
                Err(Unfit::NotAJdk(_) | Unfit::StandIn) => continue,
                Err(Unfit::Version(version)) => format!("JDK {version}"),
                Err(Unfit::Platform(platform)) => format!("for {platform}"),
                Err(Unfit::OpenJ9) => "OpenJ9".to_owned(),
                Err(Unfit::Incomplete(file)) => format!("no {file}"),
            };
            let note = format!("{} ({found})", home.canonicalize().unwrap_or(home).display());
            if !passed_over.contains(&note) {
                passed_over.push(note);
            }
        }
        Err(Error::NoJdk(match passed_over.as_slice() {
            [] => format!("found no JDK {RELEASE_NAMES} through JAVA_HOME, PATH or the usual folders"),
            others => format!("found no JDK {RELEASE_NAMES} for x86-64, only {}", others.join(", ")),
        }))
    }

    /// A folder of `grimsey jdk-home` stands for the JDK that its `lib/modules` links to or, in one of the first release, its `lib`.
    fn at(home: &Path) -> Result<Jdk, Unfit> {
        match Self::real(home) {
            Err(Unfit::StandIn) => {
                let lib = fs::read_link(home.join("lib"))
                    .or_else(|_| fs::read_link(home.join("lib/modules")).map(|modules| modules.with_file_name("")));
                let lib = home.join(lib.map_err(|_| Unfit::StandIn)?);
                Self::real(lib.parent().unwrap_or(&lib)).map_err(|_| Unfit::StandIn)
            }
            found => found,
        }
    }

    fn real(home: &Path) -> Result<Jdk, Unfit> {
        let home = home.canonicalize().map_err(|_| Unfit::NotAJdk("no such folder"))?;
        let release = fs::read(home.join("release")).unwrap_or_default();
        let release = String::from_utf8_lossy(&release);
        let field = |key: &str| {
            let mut fields = release.lines().filter_map(|line| line.split_once('='));
            fields.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('"'))
        };
        if field(STAND_IN_KEY).is_some() {
            return Err(Unfit::StandIn);
        }
        let (version, runtime_version) = match field("JAVA_VERSION") {
            Some(version) => (version.to_owned(), field("JAVA_RUNTIME_VERSION").unwrap_or(version).to_owned()),
            None => {
                let release = Image::open_file(&home.join("lib/modules")).ok().and_then(|image| Release::of(&image));
                let release = release.ok_or(Unfit::NotAJdk("it has no release file, and no lib/modules"))?;
                (release.version, release.runtime_version)
            }
        };
        let Some(feature) = feature_of(&version).filter(|number| RELEASES.contains(number)) else {
            return Err(Unfit::Version(version));
        };
        // Images made by jlink state their version alone.
        let foreign = (field("OS_ARCH").filter(|arch| !ARCHITECTURES.contains(arch)))
            .or(field("OS_NAME").filter(|name| !name.eq_ignore_ascii_case("Linux")))
            .or(field("LIBC").filter(|name| *name == "musl"));
        if let Some(platform) = foreign {
            return Err(Unfit::Platform(platform.to_owned()));
        }
        if field("JVM_VARIANT").is_some_and(|variant| variant.eq_ignore_ascii_case("OpenJ9")) {
            return Err(Unfit::OpenJ9);
        }
        match ["lib/modules", "lib/libjava.so"].into_iter().find(|file| !home.join(file).is_file()) {
            Some(file) => Err(Unfit::Incomplete(file)),
            None => Ok(Jdk { home, release: feature, version, runtime_version }),
        }
    }
}

/// 21 for `21.0.2` or `21-ea`.
fn feature_of(version: &str) -> Option<u16> {
    version.split(['.', '-', '+']).next()?.parse().ok()
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Folders that may be JDKs, best first. Lazy, since the first or second is nearly always right.
fn candidates() -> impl Iterator<Item = PathBuf> {
    let commands: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = commands.into_iter().map(|bin| bin.join("java")).filter(|java| java.is_file());
    let on_path = on_path.filter_map(|java| Some(java.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let conda = variable("CONDA_PREFIX").map(|prefix| prefix.join("lib/jvm"));
    let of_user = variable("HOME").into_iter().flat_map(|home| USER_FOLDERS.map(|under| home.join(under)));
    let installed = SYSTEM_FOLDERS.into_iter().map(PathBuf::from).chain(of_user).flat_map(|parent| children(&parent));
    variable("JAVA_HOME").into_iter().chain(on_path).chain(conda).chain(installed)
}

fn children(parent: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn install(parent: &Path, name: &str, release: &str) -> PathBuf {
        let home = parent.join(name);
        fs::create_dir_all(home.join("lib")).unwrap();
        for (file, text) in [("release", release), ("lib/modules", ""), ("lib/libjava.so", "")] {
            fs::write(home.join(file), text).unwrap();
        }
        home
    }

    #[test]
    fn other_versions_and_architectures_are_passed_over_and_named() {
        let root = tempfile::tempdir().unwrap();
        let mut homes = vec![
            root.path().join("absent"),
            install(root.path(), "between", "JAVA_VERSION=\"22.0.2\"\n"),
            install(root.path(), "after", "JAVA_VERSION=\"26-ea\"\n"),
            install(root.path(), "far", "JAVA_VERSION=\"170\"\n"),
            install(root.path(), "arm", "JAVA_VERSION=\"17.0.1\"\nOS_ARCH=\"aarch64\"\n"),
        ];
        let message = Jdk::first_fit(homes.clone().into_iter()).unwrap_err().to_string();
        for part in ["between (JDK 22.0.2)", "after (JDK 26-ea)", "arm (for aarch64)", "17, 21 or 25"] {
            assert!(message.contains(part), "{message}");
        }
        homes.push(install(root.path(), "right", "OS_ARCH=\"amd64\"\r\n\r\nJAVA_VERSION=\"17\" \r\n"));
        let jdk = Jdk::first_fit(homes.into_iter()).unwrap();
        assert!(jdk.home().ends_with("right"));
        assert_eq!(jdk.version(), "17");
    }

    #[test]
    fn a_wrong_explicit_home_is_an_error() {
        let root = tempfile::tempdir().unwrap();
        let refusal = |home: &Path| Jdk::find(Some(home)).unwrap_err().to_string();
        assert!(refusal(&root.path().join("absent")).contains("absent is not a JDK: no such folder"));
        assert!(refusal(root.path()).contains("no release file"));
        assert!(refusal(&install(root.path(), "old", "JAVA_VERSION=\"1.8.0_402\"")).contains("is JDK 1.8.0_402"));
        let home = install(root.path(), "cut", "JAVA_VERSION=\"17.0.9\"");
        fs::remove_file(home.join("lib/modules")).unwrap();
        assert!(refusal(&home).contains("no lib/modules"));
    }
}
