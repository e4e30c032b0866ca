//! The tables of strings, types, prototypes, fields and methods.

use crate::reader::{u16_at, u32_at};
use crate::{DexFile, Result};

macro_rules! indices {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )*};
}

indices!(StringIndex TypeIndex ProtoIndex FieldIndex MethodIndex);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proto<'a> {
    pub shorty: StringIndex,
    pub result: TypeIndex,
    pub parameters: TypeList<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldId {
    pub class: TypeIndex,
    pub field_type: TypeIndex,
    pub name: StringIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodId {
    pub class: TypeIndex,
    pub proto: ProtoIndex,
    pub name: StringIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeList<'a>(&'a [[u8; 2]]);

impl<'a> TypeList<'a> {
    pub fn iter(self) -> impl ExactSizeIterator<Item = TypeIndex> + Clone + 'a {
        self.0.iter().map(|&index| TypeIndex(u16::from_le_bytes(index).into()))
    }
}

impl<'a> DexFile<'a> {
    pub fn string_count(&self) -> u32 {
        self.strings.len()
    }

    pub fn type_count(&self) -> u32 {
        self.types.len()
    }

    pub fn proto_count(&self) -> u32 {
        self.protos.len()
    }

    pub fn field_count(&self) -> u32 {
        self.fields.len()
    }

    pub fn method_count(&self) -> u32 {
        self.methods.len()
    }

    /// The notes that D8 and R8 leave among the strings: each tool's name, and its JSON. What cannot be read is none.
    pub fn markers(&self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        /// It sorts after all other ASCII text.
        const PREFIX: &[u8] = b"~~";
        let strings = (0..self.string_count()).rev().map_while(|index| self.string(StringIndex(index)).ok());
        strings
            .take_while(|&string| string >= PREFIX)
            .filter_map(|string| string.strip_prefix(PREFIX)?.split_at_checked(2))
    }

    /// A string in modified UTF-8, without its terminator. The encoding is not checked.
    #[inline]
    pub fn string(&self, index: StringIndex) -> Result<&'a [u8]> {
        let mut reader = self.reader(u32::from_le_bytes(*self.strings.get(self, index.0)?), "a string");
        let utf16_length = reader.uleb()? as usize;
        let text = reader.rest();
        // No string has fewer bytes than UTF-16 units, and an ASCII one ends right there.
        let extra = text.get(utf16_length..).and_then(|tail| tail.iter().position(|&byte| byte == 0));
        Ok(&text[..utf16_length + extra.ok_or_else(|| reader.past_end())?])
    }

    /// A type's descriptor, such as `Ljava/lang/String;`.
    #[inline]
    pub fn descriptor(&self, index: TypeIndex) -> Result<&'a [u8]> {
        self.string(StringIndex(u32::from_le_bytes(*self.types.get(self, index.0)?)))
    }

    #[inline]
    pub fn proto(&self, index: ProtoIndex) -> Result<Proto<'a>> {
        let record = self.protos.get(self, index.0)?;
        Ok(Proto {
            shorty: StringIndex(u32_at(record, 0)),
            result: TypeIndex(u32_at(record, 4)),
            parameters: self.type_list(u32_at(record, 8))?,
        })
    }

    /// A prototype as a method descriptor, such as `(IJ)V`.
    pub fn method_descriptor(&self, index: ProtoIndex) -> Result<Vec<u8>> {
        let proto = self.proto(index)?;
        let mut text = Vec::with_capacity(64);
        text.push(b'(');
        for parameter in proto.parameters.iter() {
            text.extend_from_slice(self.descriptor(parameter)?);
        }
        text.push(b')');
        text.extend_from_slice(self.descriptor(proto.result)?);
        Ok(text)
    }

    #[inline]
    pub fn field(&self, index: FieldIndex) -> Result<FieldId> {
        let (class, field_type, name) = member(self.fields.get(self, index.0)?);
        Ok(FieldId { class, field_type: TypeIndex(field_type), name })
    }

    #[inline]
    pub fn method(&self, index: MethodIndex) -> Result<MethodId> {
        let (class, proto, name) = member(self.methods.get(self, index.0)?);
        Ok(MethodId { class, proto: ProtoIndex(proto), name })
    }

    /// Finds a type by its descriptor, in logarithmic time.
    pub fn find_type(&self, descriptor: &[u8]) -> Result<Option<TypeIndex>> {
        let (mut low, mut high) = (0, self.type_count());
        while low < high {
            let middle = low.midpoint(high);
            // Names hold no NUL, the one character whose modified UTF-8 sorts otherwise than its UTF-16.
            match self.descriptor(TypeIndex(middle))?.cmp(descriptor) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Ok(Some(TypeIndex(middle))),
            }
        }
        Ok(None)
    }

    #[inline]
    pub(crate) fn type_list(&self, offset: u32) -> Result<TypeList<'a>> {
        self.counted(offset, "a type list").map(TypeList)
    }
}

#[inline]
fn member(record: &[u8; 8]) -> (TypeIndex, u32, StringIndex) {
    (TypeIndex(u16_at(record, 0).into()), u16_at(record, 2).into(), StringIndex(u32_at(record, 4)))
}
