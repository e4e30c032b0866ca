//! A method's code item: its frame, its `try` ranges and the tables that its instructions point at.

use crate::reader::{Reader, u16_at, u32_at};
use crate::{Cause, DexFile, EncodedMethod, FormatError, Result, TypeIndex};

const HEADER_SIZE: usize = 16;
pub(crate) const PACKED_SWITCH: u16 = 0x100;
pub(crate) const SPARSE_SWITCH: u16 = 0x200;
pub(crate) const ARRAY_DATA: u16 = 0x300;

/// Every pc counts 16-bit code units.
#[derive(Clone, Copy, Debug)]
pub struct Code<'f, 'a> {
    pub registers: u16,
    /// How many of the last registers hold the arguments.
    pub ins: u16,
    pub outs: u16,
    pub(crate) dex: &'f DexFile<'a>,
    pub(crate) debug_info: u32,
    pub(crate) units: &'a [[u8; 2]],
    units_offset: usize,
    tries: &'a [[u8; 8]],
    handlers_offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Try {
    pub start: u32,
    pub end: u32,
    /// Names the list of handlers, which several ranges may share.
    pub handlers: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Catch {
    /// `None` catches everything.
    pub class: Option<TypeIndex>,
    pub pc: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct SwitchPayload<'a> {
    first_key: i32,
    /// Empty for a packed switch.
    keys: &'a [[u8; 4]],
    offsets: &'a [[u8; 4]],
}

impl<'a> SwitchPayload<'a> {
    /// Each key, and its target relative to the switch instruction.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, i32)> + 'a {
        self.offsets.iter().enumerate().map(move |(index, &offset)| {
            let key = self.keys.get(index).map(|&key| i32::from_le_bytes(key));
            (key.unwrap_or(self.first_key.wrapping_add(index as i32)), i32::from_le_bytes(offset))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayPayload<'a> {
    /// 1, 2, 4 or 8.
    pub element_size: u8,
    pub bytes: &'a [u8],
}

impl<'a> DexFile<'a> {
    /// `None` for an abstract or native method.
    pub fn code(&self, method: &EncodedMethod) -> Result<Option<Code<'_, 'a>>> {
        if method.code_offset == 0 {
            return Ok(None);
        }
        let mut reader = self.reader(method.code_offset, "a method's code");
        let header = &reader.array::<HEADER_SIZE>()?;
        let units_offset = reader.at;
        let units = reader.records(u32_at(header, 12))?;
        reader.at += units.len() % 2 * 2;
        let tries = reader.records(u16_at(header, 6).into())?;
        Ok(Some(Code {
            registers: u16_at(header, 0),
            ins: u16_at(header, 2),
            outs: u16_at(header, 4),
            dex: self,
            debug_info: u32_at(header, 8),
            units,
            units_offset,
            tries,
            handlers_offset: reader.at,
        }))
    }
}

impl<'f, 'a> Code<'f, 'a> {
    /// The length of the code, in code units.
    pub fn size(&self) -> u32 {
        self.units.len() as u32
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.units.as_flattened()
    }

    pub fn tries(&self) -> impl ExactSizeIterator<Item = Try> + use<'a> {
        self.tries.iter().map(|record| {
            let start = u32_at(record, 0);
            Try { start, end: start.saturating_add(u16_at(record, 4).into()), handlers: u16_at(record, 6) }
        })
    }

    /// The handlers of a range, in the order in which they are tried.
    pub fn catches(&self, range: &Try) -> Result<Vec<Catch>> {
        let mut reader = self.dex.reader(0, "a list of exception handlers");
        reader.at = self.handlers_offset + usize::from(range.handlers);
        let count = reader.sleb()?;
        let mut catches = reader.list(count.unsigned_abs(), |reader| {
            Ok(Catch { class: Some(TypeIndex(reader.uleb()?)), pc: reader.uleb()? })
        })?;
        if count <= 0 {
            catches.push(Catch { class: None, pc: reader.uleb()? });
        }
        Ok(catches)
    }

    pub fn packed_switch(&self, pc: u32) -> Result<SwitchPayload<'a>> {
        let mut reader = self.payload(pc, PACKED_SWITCH)?;
        let count = reader.u16()?.into();
        Ok(SwitchPayload { first_key: reader.u32()? as i32, keys: &[], offsets: reader.records(count)? })
    }

    pub fn sparse_switch(&self, pc: u32) -> Result<SwitchPayload<'a>> {
        let mut reader = self.payload(pc, SPARSE_SWITCH)?;
        let count = reader.u16()?.into();
        Ok(SwitchPayload { first_key: 0, keys: reader.records(count)?, offsets: reader.records(count)? })
    }

    pub fn array_data(&self, pc: u32) -> Result<ArrayPayload<'a>> {
        let mut reader = self.payload(pc, ARRAY_DATA)?;
        let element_size = reader.u16()?;
        if !matches!(element_size, 1 | 2 | 4 | 8) {
            return Err(self.error(pc, Cause::BadValue { what: "element size", value: element_size.into() }));
        }
        let size = reader.u32()?.saturating_mul(element_size.into());
        Ok(ArrayPayload { element_size: element_size as u8, bytes: reader.bytes(size)? })
    }

    /// A reader of what follows the tag of the payload at `pc`.
    fn payload(&self, pc: u32, tag: u16) -> Result<Reader<'f, 'a>> {
        if self.units.get(pc as usize) != Some(&tag.to_le_bytes()) {
            return Err(self.error(pc, Cause::Malformed("an instruction does not point at its kind of payload")));
        }
        self.payload_size(pc)?;
        let mut reader = self.dex.reader(0, "a payload");
        reader.at = self.units_offset + pc as usize * 2 + 2;
        Ok(reader)
    }

    /// The size of the payload at `pc` in code units, checked to lie inside the method.
    pub(crate) fn payload_size(&self, pc: u32) -> Result<u32> {
        let unit = |at| self.units.get(pc as usize + at).map_or(0, |&unit| u64::from(u16::from_le_bytes(unit)));
        let size = match unit(0) as u16 {
            PACKED_SWITCH => 4 + unit(1) * 2,
            SPARSE_SWITCH => 2 + unit(1) * 4,
            _ => 4 + (unit(1) * (unit(2) | unit(3) << 16)).div_ceil(2),
        };
        if u64::from(pc) + size > self.units.len() as u64 {
            return Err(self.error(pc, Cause::Malformed("a payload runs past the end of its method")));
        }
        Ok(size as u32)
    }

    #[cold]
    pub(crate) fn error(&self, pc: u32, cause: Cause) -> FormatError {
        self.dex.error(self.units_offset + pc.min(self.size()) as usize * 2, cause)
    }
}
