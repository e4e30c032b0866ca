//! `.profm` files: what an APK's version 010 profile lacks to become 001 or 015 on the device.

use std::collections::HashMap;

use crate::binary::stream::{Coding, Indexes, Put, Reader};
use crate::index_set::IndexSet;
use crate::profile::check_index;
use crate::{DexProfile, Error, ErrorKind, Profile, Result, Version};

pub(crate) const MAGIC: &[u8; 4] = b"prm\0";

/// A version of the `.profm` format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetadataVersion {
    /// Class definition indexes, for Android 7.
    V001,
    /// Also the number of type ids, for Android 12 and later.
    V002,
}

impl std::fmt::Display for MetadataVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::V001 { "001" } else { "002" })
    }
}

/// The content of a `.profm` file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Metadata {
    version: MetadataVersion,
    entries: Vec<MetadataEntry>,
}

/// What a `.profm` file says about one DEX file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MetadataEntry {
    /// Real files disagree with their profile here, so it is only kept.
    index: u16,
    key: String,
    type_ids: Option<u32>,
    class_defs: IndexSet,
}

impl MetadataEntry {
    /// The key of the profile's entry that this one completes.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The number of type ids, from version 002.
    pub fn type_ids(&self) -> Option<u32> {
        self.type_ids
    }

    /// The definition indexes of the profile's classes, ascending.
    pub fn class_defs(&self) -> impl Iterator<Item = u16> {
        self.class_defs.iter()
    }

    fn disagreement(&self, entry: &DexProfile) -> Option<String> {
        let (key, ours, theirs) = (&self.key, self.class_defs.len(), entry.classes.len());
        if let (Some(ours), Some(theirs)) = (self.type_ids, entry.id.type_ids)
            && ours != theirs
        {
            return Some(format!("{key} has {ours} type ids in the .profm and {theirs} in the profile"));
        }
        if let Some(Err(error)) = entry.classes.last().map(|last| check_index("type", last, self.type_ids)) {
            return Some(format!("{key}: by the .profm, the profile's {error}"));
        }
        (ours > entry.class_count())
            .then(|| format!("{key} has {ours} classes in the .profm and {theirs} in the profile"))
    }
}

impl Metadata {
    /// The version 002 metadata of a profile that was [converted](Profile::convert) with its app at hand.
    pub fn of(profile: &Profile) -> Result<Self> {
        let entries = (0..).zip(profile.dex_files()).map(|(index, entry)| {
            let key = entry.id.key.clone();
            if entry.id.type_ids.is_none() {
                return Err(Error::new(
                    ErrorKind::Incomplete,
                    format!("a .profm needs the number of type ids of {key}"),
                ));
            }
            Ok(MetadataEntry { index, key, type_ids: entry.id.type_ids, class_defs: entry.class_defs.clone() })
        });
        Ok(Self { version: MetadataVersion::V002, entries: entries.collect::<Result<_>>()? })
    }

    /// The version that the file was read from and will be written in.
    pub fn version(&self) -> MetadataVersion {
        self.version
    }

    /// The DEX files, in the file's order.
    pub fn entries(&self) -> &[MetadataEntry] {
        &self.entries
    }

    /// Decodes a `.profm` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut file = Reader::new(bytes);
        let version = file.header(MAGIC, "a .profm file", |digits| match digits {
            "001" => Ok(MetadataVersion::V001),
            "002" => Ok(MetadataVersion::V002),
            _ => Err(Error::new(ErrorKind::Version, format!("unknown .profm version {digits:?} (known: 001, 002)"))),
        })?;
        let count = file.narrow_or_wide(version == MetadataVersion::V002)?;
        let inflated = file.sized_stream(Version::V010.max_read_size())?;
        let mut data = inflated.reader();
        let class_defs = || Indexes::new(Coding::Deltas, "class", None);
        let (mut entries, mut later) = (Vec::new(), Vec::new());
        for index in 0..count {
            let mut entry =
                MetadataEntry { index, key: String::new(), type_ids: None, class_defs: IndexSet::default() };
            if version == MetadataVersion::V001 {
                let key_len = data.u16()?;
                later.push(data.u16()?);
                entry.key = data.key(key_len)?.to_owned();
            } else {
                (entry.index, entry.key, entry.type_ids) =
                    (data.u16()?, data.prefixed_key()?.to_owned(), Some(data.u32()?));
                class_defs().read_into(&mut entry.class_defs, data.u16()?, &mut data)?;
            }
            entries.push(entry);
        }
        for (entry, classes) in entries.iter_mut().zip(later) {
            class_defs().read_into(&mut entry.class_defs, classes, &mut data)?;
        }
        data.finish()?;
        Ok(Self { version, entries })
    }

    /// Encodes a `.profm` file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (mut data, mut later) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            if let Some(type_ids) = entry.type_ids {
                data.put_u16(entry.index);
                data.put_prefixed(entry.key.as_bytes())?;
                data.put_u32(type_ids);
                data.put_count(entry.class_defs.len(), "classes of a DEX file")?;
                data.put_set(&entry.class_defs, true);
            } else {
                data.put_count(entry.key.len(), "bytes in a key")?;
                data.put_count(entry.class_defs.len(), "classes of a DEX file")?;
                data.extend(entry.key.as_bytes());
                later.put_set(&entry.class_defs, true);
            }
        }
        data.extend(later);
        let mut out = [MAGIC, self.version.to_string().as_bytes(), b"\0"].concat();
        out.put_narrow_or_wide(self.entries.len() as u16, self.version == MetadataVersion::V002);
        out.put_sized_stream(&data);
        Ok(out)
    }

    /// Each way in which this is not the metadata of `profile`, in words.
    pub fn disagreements(&self, profile: &Profile) -> Vec<String> {
        let mut unused = self.by_key();
        let mut found = Vec::new();
        for entry in profile.dex_files() {
            let key = entry.id.key.as_str();
            found.extend(match unused.remove(key) {
                None => Some(format!("{key} is in the profile but not in the .profm")),
                Some(ours) => ours.disagreement(entry),
            });
        }
        let unused = self.entries.iter().filter(|entry| unused.contains_key(entry.key()));
        found.extend(unused.map(|entry| format!("{} is in the .profm but not in the profile", entry.key)));
        found
    }

    fn by_key(&self) -> HashMap<&str, &MetadataEntry> {
        self.entries.iter().map(|entry| (entry.key(), entry)).collect()
    }
}

impl Profile {
    /// The profile with the facts of its `.profm` file added, so that it converts to 001 or 015 without the app.
    pub fn with_metadata(&self, metadata: &Metadata) -> Result<Self> {
        if let Some(cause) = metadata.disagreements(self).into_iter().next() {
            return Err(Error::new(ErrorKind::Conflict, cause));
        }
        let (mut result, known) = (self.clone(), metadata.by_key());
        for (key, entry) in &mut result.entries {
            let facts = known[key.as_str()];
            entry.id.type_ids = entry.id.type_ids.or(facts.type_ids);
            entry.id.validate(self.version)?;
            entry.class_defs.union(&facts.class_defs);
        }
        Ok(result)
    }
}
