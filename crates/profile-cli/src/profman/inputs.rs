//! Files by path or by inherited descriptor, and the profiles and APKs in them.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use grimsey_profile::{App, AppDex, Artifact, DexId, Profile, Version, files};

use super::options::{Options, Release};
use super::{Failure, Outcome, usage, warn};

pub enum Source {
    Path(PathBuf),
    Descriptor { number: i32, is_open: bool },
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Descriptor { number, .. } => write!(f, "descriptor {number}"),
        }
    }
}

/// Opening `/dev/fd/N` instead would lose the descriptor's offset, its access rights and the lock that it holds.
#[cfg(unix)]
#[allow(unsafe_code)]
fn duplicate(number: i32) -> io::Result<File> {
    // SAFETY: `number` is not negative, and the borrow lasts for one `dup`, which only fails if nothing is open there.
    // `Source::probe` has run before this process opens any file, so it never names a descriptor that Rust code owns.
    let inherited = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
    inherited.try_clone_to_owned().map(File::from)
}

#[cfg(not(unix))]
fn duplicate(_number: i32) -> io::Result<File> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "the -fd flags need a Unix system"))
}

impl Source {
    pub fn descriptor(number: i32) -> Self {
        Self::Descriptor { number, is_open: false }
    }

    pub fn is_descriptor(&self) -> bool {
        matches!(self, Self::Descriptor { .. })
    }

    /// Notes whether a descriptor was inherited.
    pub fn probe(&mut self) {
        if let Self::Descriptor { number, is_open } = self {
            *is_open = duplicate(*number).is_ok();
        }
    }

    pub fn open(&self, writable: bool) -> Result<File> {
        match self {
            Self::Path(path) => File::options().read(true).write(writable).open(path),
            Self::Descriptor { number, is_open: true } => duplicate(*number),
            Self::Descriptor { .. } => Err(io::Error::other("it was not inherited")),
        }
        .with_context(|| self.to_string())
    }

    /// The whole content of `file`, which was opened from here.
    pub fn read(&self, mut file: &File) -> Result<Vec<u8>> {
        // A pipe cannot be rewound, and need not be.
        let _ = file.rewind();
        files::read_open(file).with_context(|| self.to_string())
    }

    /// Replaces the content. A failure or a kill leaves the old content or the new.
    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        if let Self::Path(path) = self {
            return Ok(files::replace(&[(path, bytes)])?);
        }
        let mut file = self.open(true)?;
        #[cfg(unix)]
        if file.metadata()?.is_file() {
            let old = self.read(&file).ok();
            return super::in_place::replace(&file, old.as_deref(), bytes).with_context(|| self.to_string());
        }
        file.write_all(bytes).with_context(|| self.to_string())
    }

    fn default_location(&self) -> Result<String> {
        let path = match self {
            Self::Path(path) => path.clone(),
            Self::Descriptor { number, .. } => std::fs::read_link(format!("/proc/self/fd/{number}"))
                .with_context(|| format!("{self} needs --dex-location"))?,
        };
        Ok(path.to_string_lossy().into_owned())
    }

    /// Loads an app or boot profile of `release`. One without a version, such as an empty file, gets `default`.
    pub fn load(&self, file: &File, release: Release, default: Version) -> Result<Profile> {
        let artifact = Artifact::from_bytes_as_art(&self.to_string(), &self.read(file)?)?;
        let Some(part) = artifact.profile.filter(|part| !part.bytes.is_empty()) else {
            return Ok(Profile::new(default));
        };
        let (version, known) = (part.content.version(), [release.version(false), release.version(true)]);
        ensure!(known.contains(&version), "{self}: version {version} is neither {} nor {}", known[0], known[1]);
        let (size, limit) = (artifact.inflated_size, version.max_size());
        ensure!(size <= limit, "{self}: the profile inflates to {size} bytes; the limit is {limit}");
        Ok(part.content)
    }

    pub fn open_and_load(&self, release: Release, default: Version) -> Result<Profile> {
        self.load(&self.open(false)?, release, default)
    }
}

/// The DEX files of every `--apk`.
#[derive(Default)]
pub struct Apks {
    pub app: App,
    /// By DEX file.
    pub locations: Vec<String>,
    /// Why the list ends early, if it does.
    pub failure: Option<anyhow::Error>,
}

impl Apks {
    pub fn open(options: &Options) -> Outcome<Self> {
        if options.apks.is_empty() && !options.locations.is_empty() {
            return Err(Failure::Exit(1, "--dex-location needs an APK".to_owned()));
        }
        if !options.locations.is_empty() && options.locations.len() != options.apks.len() {
            return usage("there must be one --dex-location for each APK, or none");
        }
        let mut apks = Self::default();
        for (at, apk) in options.apks.iter().enumerate() {
            if let Err(error) = apks.add(apk, options.locations.get(at)) {
                apks.failure = Some(error);
                break;
            }
        }
        Ok(apks)
    }

    /// Outside a merge, profman goes on with the APKs before one that it cannot read.
    pub fn open_or_warn(options: &Options) -> Outcome<Self> {
        let apks = Self::open(options)?;
        if let Some(failure) = &apks.failure {
            warn(failure);
        }
        Ok(apks)
    }

    fn add(&mut self, apk: &Source, location: Option<&String>) -> Result<()> {
        let location = location.cloned().map_or_else(|| apk.default_location(), Ok)?;
        let app = App::from_bytes(&apk.to_string(), &apk.read(&apk.open(false)?)?)?;
        self.locations.extend(app.dex_files().iter().map(|dex| dex.location(&location, Version::V015)));
        self.app.append(&location, app);
        Ok(())
    }

    pub fn key(&self, dex: usize) -> &str {
        self.locations[dex].rsplit('/').next().unwrap_or_default()
    }

    /// Each DEX file with its key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &AppDex)> {
        self.app.dex_files().iter().enumerate().map(|(at, dex)| (self.key(at), dex))
    }

    /// The first DEX file with an entry's key, less its annotation, and checksum.
    pub fn find(&self, id: &DexId) -> Option<&AppDex> {
        self.iter().find(|(key, dex)| *key == id.split_key().0 && dex.checksum() == id.checksum).map(|found| found.1)
    }
}
