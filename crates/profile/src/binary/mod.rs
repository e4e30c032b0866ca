//! Reading and writing `.prof` files.

mod legacy;
mod records;
mod sections;
pub(crate) mod stream;

pub(crate) use self::sections::type_index;
use self::stream::Reader;
use crate::{Error, ErrorKind, Profile, Result, Version};

pub(crate) const MAGIC: &[u8; 4] = b"pro\0";

impl Profile {
    /// Decodes a `.prof` file. No bytes at all are an empty profile of version 015.
    ///
    /// [`Artifact`](crate::Artifact) also looks inside `.dm` files, APKs and app bundles.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        decode(bytes).map(|(profile, _)| profile)
    }

    /// Encodes the profile as a `.prof` file. Equal profiles give equal bytes.
    ///
    /// Fails if it is too large for its version, or holds what the version cannot; [`convert`](Self::convert) drops that.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (fitted, losses) = self.convert(self.version, None)?;
        if !losses.is_empty() {
            let cause = format!("version {} cannot hold {losses}", self.version);
            return Err(Error::new(ErrorKind::Version, cause));
        }
        let mut out = [MAGIC, self.version.digits().as_bytes(), b"\0"].concat();
        if self.version.has_sections() {
            sections::write(&fitted, &mut out)?;
        } else {
            legacy::write(&fitted, &mut out)?;
        }
        Ok(out)
    }
}

/// The profile, and the inflated size that ART holds against its limit.
pub(crate) fn decode(bytes: &[u8]) -> Result<(Profile, usize)> {
    if bytes.is_empty() {
        return Ok((Profile::new(Version::V015), 0));
    }
    let mut file = Reader::new(bytes);
    let version: Version = file.header(MAGIC, "an ART profile", str::parse)?;
    if version.has_sections() {
        sections::read(file, version, &Reader::new(bytes))
    } else {
        legacy::read(file, version)
    }
}

fn check_size(size: usize, limit: usize, version: Version) -> Result<()> {
    if size > limit {
        return Err(Error::limit(format!(
            "the profile inflates to over {limit} bytes, the limit for version {version}"
        )));
    }
    Ok(())
}
