//! The files that carry a profile: `.prof`, `.profm`, `.dm`, APKs and app bundles.

use std::borrow::Cow;

use grimsey_dex::archive::{Archive, ArchiveWriter};

use crate::error::from_dex;
use crate::{Dialect, Error, Metadata, Profile, Result, Rule, Version, binary, files, metadata};

/// The kind of file that a profile comes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Container {
    /// A `.prof` or `.profm` file by itself.
    Bare,
    /// A `.dm` file, installed beside an APK.
    DexMetadata,
    /// An APK.
    Apk,
    /// An app bundle (`.aab`).
    Bundle,
}

impl Container {
    /// The name of the profile's entry in the archive. That of its metadata has an `m` more.
    pub fn profile_entry(self) -> Option<&'static str> {
        match self {
            Self::Bare => None,
            Self::DexMetadata => Some("primary.prof"),
            Self::Apk => Some("assets/dexopt/baseline.prof"),
            Self::Bundle => Some("BUNDLE-METADATA/com.android.tools.build.profiles/baseline.prof"),
        }
    }

    pub(crate) fn of(archive: &Archive<'_>) -> Result<Self> {
        let has = |names: &[&str]| -> Result<bool> {
            let found = archive.entries(|name| names.iter().any(|wanted| name.starts_with(wanted.as_bytes())));
            Ok(!found.map_err(from_dex)?.is_empty())
        };
        Ok(if has(&["primary.prof"])? {
            Self::DexMetadata
        } else if has(&["BundleConfig.pb", "BUNDLE-METADATA/", "base/dex/"])? {
            Self::Bundle
        } else if has(&["classes.dex", "AndroidManifest.xml", "assets/dexopt/"])? {
            Self::Apk
        } else {
            Self::DexMetadata
        })
    }
}

/// A profile or its metadata, as found in a file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Part<T> {
    /// What the bytes mean.
    pub content: T,
    /// The `.prof` or `.profm` file.
    pub bytes: Vec<u8>,
    /// Whether an archive compressed those bytes again, which keeps Android from reading them in an APK.
    pub deflated: bool,
}

/// Whatever profile and metadata a file holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Artifact {
    /// The kind of file.
    pub container: Container,
    /// The profile, unless the file has none.
    pub profile: Option<Part<Profile>>,
    /// The `.profm` part, unless the file has none.
    pub metadata: Option<Part<Metadata>>,
    /// The size that ART holds against [`Version::max_size`].
    pub inflated_size: usize,
}

impl Artifact {
    /// Whether `bytes` start as one of these files does, or are empty.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.is_empty()
            || [binary::MAGIC, metadata::MAGIC, b"PK\x03\x04", b"PK\x05\x06"]
                .iter()
                .any(|magic| bytes.starts_with(*magic))
    }

    /// Decodes a file of any kind, which is told by its content. `name` is for errors.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        if Archive::has_magic(bytes) {
            let archive = Archive::parse(name, bytes).map_err(from_dex)?;
            return Self::empty(Container::of(&archive)?).with_entries(name, &archive, true);
        }
        let mut artifact = Self::empty(Container::Bare);
        let part = Cow::Borrowed(bytes);
        if bytes.starts_with(metadata::MAGIC) {
            artifact.set_metadata(name, part)?
        } else {
            artifact.set_profile(name, part)?
        }
        Ok(artifact)
    }

    /// Decodes a file as ART does: any archive is a `.dm` file, and metadata is not looked at.
    pub fn from_bytes_as_art(name: &str, bytes: &[u8]) -> Result<Self> {
        if Archive::has_magic(bytes) {
            let archive = Archive::parse(name, bytes).map_err(from_dex)?;
            return Self::empty(Container::DexMetadata).with_entries(name, &archive, false);
        }
        let mut artifact = Self::empty(Container::Bare);
        artifact.set_profile(name, bytes.into())?;
        Ok(artifact)
    }

    fn empty(container: Container) -> Self {
        Self { container, profile: None, metadata: None, inflated_size: 0 }
    }

    fn with_entries(mut self, name: &str, archive: &Archive<'_>, with_metadata: bool) -> Result<Self> {
        let entry = self.container.profile_entry().unwrap_or_default();
        let limit = Version::V016.max_read_size() as u64;
        if let Some(bytes) = read_entry(archive, entry, limit)? {
            if bytes.is_empty() {
                return Err(Error::malformed("the entry is empty").in_file(entry).in_file(name));
            }
            self.set_profile(&format!("{name}!{entry}"), bytes)?;
        }
        if with_metadata && let Some(bytes) = read_entry(archive, &format!("{entry}m"), limit)? {
            self.set_metadata(&format!("{name}!{entry}m"), bytes)?;
        }
        Ok(self)
    }

    fn set_profile(&mut self, name: &str, bytes: Cow<'_, [u8]>) -> Result<()> {
        let (profile, size) = binary::decode(&bytes).map_err(|error| error.in_file(name))?;
        (self.profile, self.inflated_size) = (Some(Part::new(profile, bytes)), size);
        Ok(())
    }

    fn set_metadata(&mut self, name: &str, bytes: Cow<'_, [u8]>) -> Result<()> {
        self.metadata = Some(Part::new(Metadata::from_bytes(&bytes).map_err(|error| error.in_file(name))?, bytes));
        Ok(())
    }
}

impl Rule {
    /// The rules that an AAR carries, which may be none; `None` if the bytes are no AAR. `name` is for errors.
    pub fn in_library(name: &str, bytes: &[u8]) -> Result<Option<Vec<Self>>> {
        const ENTRY: &str = "baseline-prof.txt";
        if !Archive::has_magic(bytes) {
            return Ok(None);
        }
        let archive = Archive::parse(name, bytes).map_err(from_dex)?;
        let has = |names: &[&str]| {
            let found = archive.entries(|entry| names.iter().any(|name| entry == name.as_bytes()));
            found.map(|found| !found.is_empty()).map_err(from_dex)
        };
        if !has(&["classes.jar", ENTRY])? || has(&["classes.dex"])? {
            return Ok(None);
        }
        let bytes = read_entry(&archive, ENTRY, files::MAX_FILE_SIZE)?.unwrap_or_default();
        Self::parse_all(&files::text(&bytes), Dialect::Any)
            .map(Some)
            .map_err(|error| error.in_file(ENTRY).in_file(name))
    }
}

impl<T> Part<T> {
    fn new(content: T, bytes: Cow<'_, [u8]>) -> Self {
        // An archive lends out what it stores, and owns only what it inflated.
        Self { content, deflated: matches!(bytes, Cow::Owned(_)), bytes: bytes.into_owned() }
    }
}

pub(crate) fn read_entry<'a>(archive: &Archive<'a>, name: &str, limit: u64) -> Result<Option<Cow<'a, [u8]>>> {
    let entries = archive.entries(|found| found == name.as_bytes()).map_err(from_dex)?;
    let Some(entry) = entries.first() else { return Ok(None) };
    if entry.size > limit {
        let cause = format!("the entry has {} bytes; the limit is {limit}", entry.size);
        return Err(Error::limit(cause).in_file(archive.location(entry)));
    }
    archive.read(entry).map(Some).map_err(from_dex)
}

impl Profile {
    /// Encodes a `.dm` file. It has no time stamps, so equal profiles give equal bytes.
    pub fn to_dm(&self, metadata: Option<&Metadata>) -> Result<Vec<u8>> {
        self.finish_archive(ArchiveWriter::new("the .dm file"), Container::DexMetadata, metadata)
    }

    /// A copy of an APK or app bundle with this as its baseline profile. The copy is aligned, and must be signed again.
    pub fn embed_in(&self, name: &str, app: &[u8], metadata: &Metadata) -> Result<Vec<u8>> {
        let app = Archive::parse(name, app).map_err(from_dex)?;
        let container = Container::of(&app)?;
        let (Container::Apk | Container::Bundle, Some(profile_entry)) = (container, container.profile_entry()) else {
            return Err(Error::malformed("this is neither an APK nor an app bundle").in_file(name));
        };
        let is_kept = |entry: &[u8]| !entry.starts_with(profile_entry.as_bytes()) && !is_signature(entry);
        let mut copy = ArchiveWriter::new(name);
        copy.copy_from(&app, is_kept).map_err(from_dex)?;
        self.finish_archive(copy, container, Some(metadata))
    }

    fn finish_archive(
        &self,
        mut archive: ArchiveWriter,
        container: Container,
        metadata: Option<&Metadata>,
    ) -> Result<Vec<u8>> {
        let name = container.profile_entry().unwrap_or_default();
        archive.add_stored(name, &self.to_bytes()?).map_err(from_dex)?;
        if let Some(metadata) = metadata {
            archive.add_stored(&format!("{name}m"), &metadata.to_bytes()?).map_err(from_dex)?;
        }
        archive.finish().map_err(from_dex)
    }
}

fn is_signature(entry: &[u8]) -> bool {
    let signs = |file: &[u8]| {
        file == b"MANIFEST.MF" || [".SF", ".RSA", ".DSA", ".EC"].iter().any(|end| file.ends_with(end.as_bytes()))
    };
    entry.strip_prefix(b"META-INF/").is_some_and(|file| !file.contains(&b'/') && signs(file))
}
