//! The DEX front end: classes, their reflective details, and lowering.

mod annotations;
mod class;
mod details;
mod lower;
mod names;
mod signatures;
mod variables;

use std::sync::OnceLock;

use grimsey_dex::{DexFile, FormatError};

use crate::{ClassDef, Error, Name, Result};
use signatures::Signatures;

/// The classes of one DEX file.
pub struct DexClasses<'a> {
    dex: DexFile<'a>,
    /// For each type, one more than the index of its definition, or zero.
    definitions: Vec<u32>,
    signatures: Signatures,
    hash: OnceLock<u64>,
    is_release_build: OnceLock<bool>,
}

impl<'a> DexClasses<'a> {
    pub fn new(dex: DexFile<'a>) -> Result<Self> {
        let mut definitions = vec![0; dex.type_count() as usize];
        // Backwards, so that the first of two definitions wins.
        for (index, def) in dex.class_defs().enumerate().rev() {
            match definitions.get_mut(def.class.0 as usize) {
                Some(slot) => *slot = index as u32 + 1,
                None => return Err(Error::Format(format!("{}: class {index} has no valid type", dex.name()))),
            }
        }
        Ok(Self {
            definitions,
            signatures: Signatures::new(dex.proto_count()),
            dex,
            hash: OnceLock::new(),
            is_release_build: OnceLock::new(),
        })
    }

    /// If so, its debug information has only lines.
    fn is_release_build(&self) -> bool {
        const MODE: &[u8] = br#""compilation-mode":"release""#;
        let modes = || self.dex.markers().map(|(_, json)| json.windows(MODE.len()).any(|part| part == MODE));
        *self.is_release_build.get_or_init(|| modes().reduce(|all, this| all && this) == Some(true))
    }

    pub fn dex(&self) -> &DexFile<'a> {
        &self.dex
    }

    /// Of the file's content.
    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| xxhash_rust::xxh3::xxh3_64(self.dex.bytes()))
    }

    /// The index of the class with a name such as `java/lang/String`.
    pub fn find(&self, name: Name) -> Option<u32> {
        let found = self.dex.find_type(&[b"L", name, b";"].concat()).ok()??;
        self.definitions[found.0 as usize].checked_sub(1)
    }

    pub fn class(&'a self, index: u32) -> Result<ClassDef<'a>> {
        class::read(self, index)
    }

    #[cold]
    fn malformed(&self, cause: impl std::fmt::Display) -> Error {
        Error::Format(format!("{}: {cause}", self.dex.name()))
    }
}

impl From<FormatError> for Error {
    #[cold]
    fn from(error: FormatError) -> Self {
        Error::Format(error.to_string())
    }
}
