//! The header, and where it says the tables are.

use std::fmt;
use std::sync::Arc;

use crate::reader::{Reader, u32_at};
use crate::{Cause, FormatError, Result};

const HEADER_SIZE: usize = 0x70;
/// From this version on, several DEX files may share one container, and offsets count from the container's start.
const CONTAINER_VERSION: u16 = 41;
const CONTAINER_HEADER_SIZE: usize = 0x78;
const LITTLE_ENDIAN: u32 = 0x1234_5678;

/// One DEX file. Cheap to clone.
#[derive(Clone)]
pub struct DexFile<'a> {
    name: Arc<str>,
    /// What offsets count from.
    container: &'a [u8],
    start: usize,
    header: &'a [u8; HEADER_SIZE],
    version: u16,
    pub(crate) strings: Table<'a, 4>,
    pub(crate) types: Table<'a, 4>,
    pub(crate) protos: Table<'a, 12>,
    pub(crate) fields: Table<'a, 8>,
    pub(crate) methods: Table<'a, 8>,
    pub(crate) classes: Table<'a, 32>,
}

/// A table of records of `N` bytes that is known to lie inside the file.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a, const N: usize> {
    name: &'static str,
    pub offset: usize,
    pub records: &'a [[u8; N]],
}

impl<'a, const N: usize> Table<'a, N> {
    pub fn read(mut reader: Reader<'_, 'a>, name: &'static str, count: u32) -> Result<Self> {
        Ok(Self { name, offset: reader.at, records: reader.records(count)? })
    }

    pub fn len(&self) -> u32 {
        self.records.len() as u32
    }

    #[inline]
    pub fn get(&self, dex: &DexFile, index: u32) -> Result<&'a [u8; N]> {
        let bad_index = || Cause::BadIndex { table: self.name, index, len: self.len() };
        self.records.get(index as usize).ok_or_else(|| dex.error(self.offset, bad_index()))
    }
}

impl<'a> DexFile<'a> {
    /// Opens the first DEX file in `bytes`; [`DexFile::parse_all`] also finds the others of a version 041 container.
    /// `name` is for errors.
    pub fn parse(name: &str, bytes: &'a [u8]) -> Result<Self> {
        Self::parse_at(name.into(), bytes, 0)
    }

    /// Opens every DEX file in `bytes`: one, unless it is a version 041 container.
    pub fn parse_all(name: &str, bytes: &'a [u8]) -> Result<Vec<Self>> {
        let mut files = vec![Self::parse(name, bytes)?];
        while let Some(last) = files.last().filter(|last| last.end() < last.container.len()) {
            files.push(Self::parse_at(last.name.clone(), last.container, last.end())?);
        }
        Ok(files)
    }

    /// Whether `bytes` start as a DEX file does, whatever its version.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(b"dex\n")
    }

    fn parse_at(name: Arc<str>, bytes: &'a [u8], start: usize) -> Result<Self> {
        let error = |at, cause| FormatError::new(&name, start + at, cause);
        let truncated =
            |expected: usize| error(0, Cause::Truncated { expected: expected as u64, actual: bytes.len() as u64 });
        let invalid = |at, what, value| error(at, Cause::BadValue { what, value });
        let rest = &bytes[start..];
        let version = read_version(rest).map_err(|cause| error(0, cause))?;
        let header: &[u8; HEADER_SIZE] = rest.first_chunk().ok_or_else(|| truncated(start + HEADER_SIZE))?;
        if u32_at(header, 0x28) != LITTLE_ENDIAN {
            return Err(invalid(0x28, "endian tag", u32_at(header, 0x28)));
        }
        let file_size = u32_at(header, 0x20);
        let container_size = if version >= CONTAINER_VERSION {
            let header: &[u8; CONTAINER_HEADER_SIZE] =
                rest.first_chunk().ok_or_else(|| truncated(start + CONTAINER_HEADER_SIZE))?;
            if u32_at(header, 0x74) as usize != start {
                return Err(invalid(0x74, "header offset", u32_at(header, 0x74)));
            }
            u32_at(header, 0x70) as usize
        } else {
            file_size as usize
        };
        let container = bytes.get(..container_size).ok_or_else(|| truncated(container_size))?;
        if !(HEADER_SIZE..=container_size.saturating_sub(start)).contains(&(file_size as usize)) {
            return Err(invalid(0x20, "file size", file_size));
        }
        let count = |at| u32_at(header, at);
        let table = |at: usize, item| Reader { file: &name, bytes: container, at: count(at + 4) as usize, item };
        Ok(Self {
            strings: Table::read(table(0x38, "the string table"), "string", count(0x38))?,
            types: Table::read(table(0x40, "the type table"), "type", count(0x40))?,
            protos: Table::read(table(0x48, "the prototype table"), "prototype", count(0x48))?,
            fields: Table::read(table(0x50, "the field table"), "field", count(0x50))?,
            methods: Table::read(table(0x58, "the method table"), "method", count(0x58))?,
            classes: Table::read(table(0x60, "the class table"), "class", count(0x60))?,
            name,
            container,
            start,
            header,
            version,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// 35 to 41.
    pub fn version(&self) -> u16 {
        self.version
    }

    /// The Adler-32 that the header records.
    pub fn checksum(&self) -> u32 {
        u32_at(self.header, 8)
    }

    /// The 20 bytes of SHA-1 that the header records.
    pub fn signature(&self) -> &'a [u8] {
        &self.header[12..32]
    }

    /// The bytes from this file's header to its end, or to the next header of its container.
    pub fn bytes(&self) -> &'a [u8] {
        &self.container[self.start..self.end()]
    }

    /// Reads the whole file, and compares it with its checksum.
    pub fn verify_checksum(&self) -> Result<()> {
        let (expected, actual) = (self.checksum(), adler2::adler32_slice(&self.bytes()[12..]));
        if expected == actual { Ok(()) } else { Err(self.error(self.start + 8, Cause::Checksum { expected, actual })) }
    }

    fn end(&self) -> usize {
        self.start + u32_at(self.header, 0x20) as usize
    }

    /// Finds a table that only the map lists. It is empty if the map has no item of that `kind`.
    pub(crate) fn mapped_table<const N: usize>(&self, kind: u16, name: &'static str) -> Result<Table<'a, N>> {
        let mut map = self.reader(u32_at(self.header, 0x34), "the map");
        let count = map.u32()?;
        let item = map.records::<12>(count)?.iter().find(|item| item.starts_with(&kind.to_le_bytes()));
        let (count, offset) = item.map_or((0, 0), |item| (u32_at(item, 4), u32_at(item, 8)));
        Table::read(self.reader(offset, "a table of the map"), name, count)
    }

    #[inline]
    pub(crate) fn reader(&self, offset: u32, item: &'static str) -> Reader<'_, 'a> {
        Reader { file: &self.name, bytes: self.container, at: offset as usize, item }
    }

    /// Reads a 32-bit count and that many records. Offset zero is the empty list.
    #[inline]
    pub(crate) fn counted<const N: usize>(&self, offset: u32, item: &'static str) -> Result<&'a [[u8; N]]> {
        if offset == 0 {
            return Ok(&[]);
        }
        let mut reader = self.reader(offset, item);
        let count = reader.u32()?;
        reader.records(count)
    }

    #[cold]
    pub(crate) fn error(&self, offset: usize, cause: Cause) -> FormatError {
        FormatError::new(&self.name, offset, cause)
    }
}

impl fmt::Debug for DexFile<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("DexFile").field("name", &self.name).field("version", &self.version).finish_non_exhaustive()
    }
}

fn read_version(bytes: &[u8]) -> std::result::Result<u16, Cause> {
    match bytes {
        [b'd', b'e', b'x', b'\n', a, b, c, 0, ..] if [a, b, c].iter().all(|digit| digit.is_ascii_digit()) => {
            let version = [a, b, c].iter().fold(0, |value, &digit| value * 10 + u16::from(digit - b'0'));
            if (35..=41).contains(&version) { Ok(version) } else { Err(Cause::Version(version)) }
        }
        [b'c', b'd', b'e', b'x', ..] => Err(Cause::CompactDex),
        _ => Err(Cause::NotDex),
    }
}
