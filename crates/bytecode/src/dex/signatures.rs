//! Method descriptors, which DEX stores in pieces: each is joined on first use, and kept so that it can be borrowed.

use std::sync::OnceLock;

use grimsey_dex::ProtoIndex;

use super::DexClasses;
use crate::{Name, Result};

const MAX_PARAMETERS: usize = 255;
const MAX_DESCRIPTOR_LENGTH: usize = 65_535;
/// Slots are made a page at a time, since a run uses few of a file's prototypes.
const PAGE: usize = 32;

type Page = Box<[OnceLock<Signature>; PAGE]>;

pub(super) struct Signatures(Box<[OnceLock<Page>]>);

impl Signatures {
    pub fn new(count: u32) -> Self {
        Self((0..(count as usize).div_ceil(PAGE)).map(|_| OnceLock::new()).collect())
    }

    fn slot(&self, index: ProtoIndex) -> Option<&OnceLock<Signature>> {
        let page = self.0.get(index.0 as usize / PAGE)?.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        Some(&page[index.0 as usize % PAGE])
    }
}

/// A well-formed method descriptor.
pub(super) struct Signature {
    /// The descriptor, then the first letter of each parameter. The file's own "shorty" might disagree.
    text: Box<[u8]>,
    descriptor_length: u16,
    /// The first letter of the return type.
    pub result: u8,
}

impl Signature {
    pub fn descriptor(&self) -> Name<'_> {
        &self.text[..self.descriptor_length.into()]
    }

    /// The first letter of each parameter's type.
    pub fn parameters(&self) -> &[u8] {
        &self.text[self.descriptor_length.into()..]
    }
}

impl DexClasses<'_> {
    pub(super) fn signature(&self, index: ProtoIndex) -> Result<&Signature> {
        let slot = self.signatures.slot(index);
        let slot = slot.ok_or_else(|| self.malformed(format_args!("prototype index {} is out of range", index.0)))?;
        match slot.get() {
            Some(signature) => Ok(signature),
            None => self.join_signature(index).map(|signature| slot.get_or_init(|| signature)),
        }
    }

    fn join_signature(&self, index: ProtoIndex) -> Result<Signature> {
        let proto = self.dex.proto(index)?;
        let count = proto.parameters.iter().len();
        if count > MAX_PARAMETERS {
            return Err(self.malformed(format_args!("a method has more than {MAX_PARAMETERS} parameters")));
        }
        let parameters = proto.parameters.iter().map(|parameter| self.value_type(parameter));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let result = match self.dex.descriptor(proto.result)? {
            void @ b"V" => void,
            _ => self.value_type(proto.result)?,
        };
        let length = parameters.iter().map(|parameter| parameter.len()).sum::<usize>() + result.len() + 2;
        if length > MAX_DESCRIPTOR_LENGTH {
            return Err(self.malformed(format_args!("a method descriptor is over {MAX_DESCRIPTOR_LENGTH} bytes long")));
        }
        let mut text = Vec::with_capacity(length + count);
        text.push(b'(');
        for parameter in &parameters {
            text.extend_from_slice(parameter);
        }
        text.push(b')');
        text.extend_from_slice(result);
        text.extend(parameters.iter().map(|parameter| parameter[0]));
        Ok(Signature { text: text.into(), descriptor_length: length as u16, result: result[0] })
    }
}
