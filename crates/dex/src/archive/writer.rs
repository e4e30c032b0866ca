//! Writes the archives that Android installs: `.dm` files, and copies of APKs and app bundles.
//!
//! The records are written here because `rawzip`'s writer streams. It puts every entry's sizes in a data descriptor
//! after the content, and Java's `ZipInputStream` refuses that for a stored entry, which a profile must be.

use std::collections::HashMap;

use flate2::Crc;
use rawzip::CompressionMethod;

use super::{Archive, zip_error};
use crate::{Cause, FormatError, Result};

const LOCAL_HEADER_LEN: usize = 30;
const UTF8_NAME: u16 = 1 << 11;
const MADE_ON_UNIX: u16 = 3 << 8;
const ZIP64_VERSION: u16 = 45;
/// The extra field with which `zipalign` and `apksigner` pad a header: the alignment, and then zeros.
const ALIGNMENT_FIELD: u16 = 0xa11e;
const ALIGNMENT_FIELD_MIN_LEN: usize = 6;

/// An archive of up to 4 GiB, built in memory. Equal entries give equal bytes.
pub struct ArchiveWriter {
    name: String,
    entries: Vec<u8>,
    directory: Vec<u8>,
    count: u64,
}

struct Header<'a> {
    name: &'a [u8],
    flags: u16,
    method: CompressionMethod,
    /// The time and the date, as MS-DOS packs them.
    modified: [u16; 2],
    crc32: u32,
    size: u64,
    unix_mode: u32,
}

impl<'a> Header<'a> {
    /// A plain file of 1 January 1980, the first day that the format has.
    fn stored(name: &'a [u8], flags: u16, content: &[u8]) -> Self {
        let mut crc = Crc::new();
        crc.update(content);
        let (method, size) = (CompressionMethod::STORE, content.len() as u64);
        Self { name, flags, method, modified: [0, 1 << 5 | 1], crc32: crc.sum(), size, unix_mode: 0o100644 }
    }
}

impl ArchiveWriter {
    /// `name` is for errors.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), entries: Vec::new(), directory: Vec::new(), count: 0 }
    }

    /// Adds a file without compression, aligned so that Android can map it.
    pub fn add_stored(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let flags = if name.is_ascii() { 0 } else { UTF8_NAME };
        self.add(&Header::stored(name.as_bytes(), flags, content), content)
    }

    /// Copies the entries whose names are `wanted`, without inflating them. Stored files are aligned.
    ///
    /// Android refuses an archive that has a name twice, so only the last of such entries is copied.
    pub fn copy_from(&mut self, source: &Archive<'_>, wanted: impl Fn(&[u8]) -> bool) -> Result<()> {
        let records: std::result::Result<Vec<_>, _> = source.zip.entries().collect();
        let records = records.map_err(|error| zip_error(&source.name, source.zip.directory_offset(), error))?;
        let last: HashMap<&[u8], usize> = records.iter().map(|record| record.file_path().as_bytes()).zip(0..).collect();
        for (position, record) in records.iter().enumerate() {
            let name = record.file_path().as_bytes();
            if last[name] != position || !wanted(name) {
                continue;
            }
            let entry = source.zip.get_entry(record.wayfinder());
            let data = entry.map_err(|error| zip_error(&source.name, record.local_header_offset(), error))?.data();
            let (flags, method) = (record.flags().bits() & UTF8_NAME, record.compression_method());
            let header = if method == CompressionMethod::STORE && !record.is_dir() {
                Header::stored(name, flags, data)
            } else {
                let time = record.last_modified_dos();
                let (crc32, size, unix_mode) = (record.crc32(), record.uncompressed_size_hint(), record.mode().value());
                Header {
                    name,
                    flags,
                    method,
                    modified: [time.packed_time(), time.packed_date()],
                    crc32,
                    size,
                    unix_mode,
                }
            };
            self.add(&header, data)?;
        }
        Ok(())
    }

    fn add(&mut self, header: &Header<'_>, data: &[u8]) -> Result<()> {
        let offset: u32 = self.fit(self.entries.len() as u64)?;
        let is_stored = header.method == CompressionMethod::STORE;
        let is_mapped = is_stored && !header.name.ends_with(b"/");
        let extra = if is_mapped { padding(header.name, self.entries.len()) } else { Vec::new() };
        let version: u16 = if is_stored { 10 } else { 20 };

        // What the local header and the directory's record both say.
        let mut shared = Vec::new();
        put_u16s(&mut shared, &[version, header.flags, header.method.as_u16()]);
        put_u16s(&mut shared, &header.modified);
        put_u32s(&mut shared, &[header.crc32, self.fit(data.len() as u64)?, self.fit(header.size)?]);
        put_u16s(&mut shared, &[self.fit(header.name.len() as u64)?, extra.len() as u16]);

        for part in [b"PK\x03\x04", &shared[..], header.name, &extra, data] {
            self.entries.extend_from_slice(part);
        }

        self.directory.extend_from_slice(b"PK\x01\x02");
        put_u16s(&mut self.directory, &[MADE_ON_UNIX | version]);
        self.directory.extend_from_slice(&shared);
        // No comment, the first disk, and no claim that it is text.
        put_u16s(&mut self.directory, &[0, 0, 0]);
        put_u32s(&mut self.directory, &[header.unix_mode << 16, offset]);
        self.directory.extend_from_slice(header.name);
        self.directory.extend_from_slice(&extra);
        self.count += 1;
        Ok(())
    }

    /// Adds the central directory.
    pub fn finish(self) -> Result<Vec<u8>> {
        let (start, len) = (self.entries.len() as u64, self.directory.len() as u64);
        let place = [self.fit(len)?, self.fit(start)?];
        let mut bytes = self.entries;
        bytes.extend_from_slice(&self.directory);
        if self.count > u16::MAX.into() {
            put_zip64_end(&mut bytes, self.count, start, len);
        }
        let count = u16::try_from(self.count).unwrap_or(u16::MAX);
        bytes.extend_from_slice(b"PK\x05\x06");
        put_u16s(&mut bytes, &[0, 0, count, count]);
        put_u32s(&mut bytes, &place);
        put_u16s(&mut bytes, &[0]);
        Ok(bytes)
    }

    fn fit<T: TryFrom<u64>>(&self, value: u64) -> Result<T> {
        let cause = Cause::Malformed("the archive, or an entry of it, is too large to write");
        value.try_into().map_err(|_| FormatError::new(&self.name, 0, cause))
    }
}

/// The extra field that aligns the content of an entry at `offset`: a native library to a page, the rest to a word.
fn padding(name: &[u8], offset: usize) -> Vec<u8> {
    let alignment: u16 = if name.ends_with(b".so") { 16_384 } else { 4 };
    let content = offset + LOCAL_HEADER_LEN + name.len();
    let mut field = Vec::new();
    if !content.is_multiple_of(alignment.into()) {
        let len = (content + ALIGNMENT_FIELD_MIN_LEN).next_multiple_of(alignment.into()) - content;
        put_u16s(&mut field, &[ALIGNMENT_FIELD, len as u16 - 4, alignment]);
        field.resize(len, 0);
    }
    field
}

/// The end record that can count more than 65,535 entries, and its locator.
fn put_zip64_end(bytes: &mut Vec<u8>, count: u64, directory_start: u64, directory_len: u64) {
    const REST_OF_RECORD_LEN: u64 = 44;
    bytes.extend_from_slice(b"PK\x06\x06");
    bytes.extend(REST_OF_RECORD_LEN.to_le_bytes());
    put_u16s(bytes, &[ZIP64_VERSION, ZIP64_VERSION]);
    put_u32s(bytes, &[0, 0]);
    bytes.extend([count, count, directory_len, directory_start].map(u64::to_le_bytes).as_flattened());
    bytes.extend_from_slice(b"PK\x06\x07");
    put_u32s(bytes, &[0]);
    bytes.extend((directory_start + directory_len).to_le_bytes());
    put_u32s(bytes, &[1]);
}

fn put_u16s(bytes: &mut Vec<u8>, numbers: &[u16]) {
    bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
}

fn put_u32s(bytes: &mut Vec<u8>, numbers: &[u32]) {
    bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
}
