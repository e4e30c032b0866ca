//! Little-endian fields and zlib streams, with errors that know their offset.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::index_set::{Collector, IndexSet};
use crate::{Error, Place, Result};

/// A cursor over part of a file, or of data inflated from it.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    /// The offset just past `rest`.
    end: usize,
    /// The file offset of the zlib stream that the bytes came from.
    stream: Option<usize>,
}

/// What a zlib stream held.
pub(crate) struct Inflated {
    bytes: Vec<u8>,
    stream: usize,
}

impl Inflated {
    pub fn reader(&self) -> Reader<'_> {
        Reader { stream: Some(self.stream), ..Reader::new(&self.bytes) }
    }
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, end: bytes.len(), stream: None }
    }

    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    /// Gives an error the present position.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        let offset = self.offset();
        error.at(self.stream.map_or(Place::Offset(offset), |stream| Place::Inflated { stream, offset }))
    }

    #[cold]
    pub fn malformed(&self, cause: impl std::fmt::Display) -> Error {
        self.locate(Error::malformed(cause))
    }

    #[cold]
    fn ends_early(&self, wanted: usize) -> Error {
        self.malformed(format!("the data ends early: {wanted} bytes are needed and {} are left", self.rest.len()))
    }

    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(len).ok_or_else(|| self.ends_early(len))?;
        self.rest = rest;
        Ok(taken)
    }

    /// Takes the next `len` bytes as a cursor of their own.
    pub fn part(&mut self, len: u32) -> Result<Self> {
        Ok(Self { rest: self.bytes(len as usize)?, end: self.offset(), stream: self.stream })
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.ends_early(N))?;
        self.rest = rest;
        Ok(*taken)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A number that some versions store in one byte and others in two.
    pub fn narrow_or_wide(&mut self, wide: bool) -> Result<u16> {
        if wide { self.u16() } else { self.u8().map(u16::from) }
    }

    pub fn key(&mut self, len: u16) -> Result<&'a str> {
        let start = self.clone();
        std::str::from_utf8(self.bytes(len.into())?).map_err(|_| start.malformed("a key is not UTF-8"))
    }

    pub fn prefixed_key(&mut self) -> Result<&'a str> {
        let len = self.u16()?;
        self.key(len)
    }

    /// Checks the magic and parses the version's digits.
    pub fn header<V>(&mut self, magic: &[u8; 4], what: &str, parse: impl FnOnce(&str) -> Result<V>) -> Result<V> {
        if !self.rest.starts_with(magic) {
            return Err(
                self.malformed(format!("this is not {what}: it does not start with \"{}\"", magic.escape_ascii()))
            );
        }
        self.bytes(magic.len())?;
        let start = self.clone();
        let version = self.bytes(4)?;
        parse(&String::from_utf8_lossy(version.strip_suffix(b"\0").unwrap_or(version)))
            .map_err(|error| start.locate(error))
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.malformed(format!("{} bytes are left over", self.len()))) }
    }

    /// Inflates all that is left, which must give exactly `size` bytes. The caller has held `size` to a limit.
    pub fn inflate(self, size: u32) -> Result<Inflated> {
        // Room for a usual ratio only: past it the buffer grows with what really comes out.
        let mut bytes = Vec::with_capacity((size as usize + 1).min(self.len().saturating_mul(16)));
        let mut decoder = ZlibDecoder::new(self.rest);
        let outcome = decoder.by_ref().take(u64::from(size) + 1).read_to_end(&mut bytes);
        outcome.map_err(|error| self.malformed(format!("the compressed data is damaged: {error}")))?;
        if bytes.len() != size as usize || !decoder.get_ref().is_empty() {
            return Err(
                self.malformed(format!("the compressed data does not fit its sizes, {} and {size}", self.len()))
            );
        }
        Ok(Inflated { bytes, stream: self.offset() })
    }

    /// Reads two sizes and the zlib stream that ends the file.
    pub fn sized_stream(mut self, limit: usize) -> Result<Inflated> {
        let start = self.clone();
        let (size, compressed) = (self.u32()?, self.u32()?);
        if size as usize > limit {
            return Err(start.locate(Error::limit(format!("the data inflates to {size} bytes; the limit is {limit}"))));
        }
        let stream = self.part(compressed)?;
        self.finish()?;
        stream.inflate(size)
    }
}

/// Appends fields to a buffer.
pub(crate) trait Put {
    fn put_u16(&mut self, value: u16);
    fn put_u32(&mut self, value: u32);
    /// A count or length in 16 bits.
    fn put_count(&mut self, count: usize, what: &str) -> Result<()>;
    fn put_narrow_or_wide(&mut self, value: u16, wide: bool);
    fn put_prefixed(&mut self, text: &[u8]) -> Result<()>;
    /// Ascending values, each as the step from the one before.
    fn put_deltas(&mut self, values: impl IntoIterator<Item = u16>);
    fn put_set(&mut self, set: &IndexSet, deltas: bool);
    /// The counterpart of [`Reader::sized_stream`].
    fn put_sized_stream(&mut self, data: &[u8]);
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend(value.to_le_bytes());
    }

    fn put_u32(&mut self, value: u32) {
        self.extend(value.to_le_bytes());
    }

    fn put_count(&mut self, count: usize, what: &str) -> Result<()> {
        let too_many = |_| Error::limit(format!("the format holds at most 65535 {what}, not {count}"));
        self.put_u16(count.try_into().map_err(too_many)?);
        Ok(())
    }

    fn put_narrow_or_wide(&mut self, value: u16, wide: bool) {
        self.extend(&value.to_le_bytes()[..1 + usize::from(wide)]);
    }

    fn put_prefixed(&mut self, text: &[u8]) -> Result<()> {
        self.put_count(text.len(), "bytes in a name")?;
        self.extend(text);
        Ok(())
    }

    fn put_deltas(&mut self, values: impl IntoIterator<Item = u16>) {
        let mut last = 0;
        for value in values {
            self.put_u16(value - std::mem::replace(&mut last, value));
        }
    }

    fn put_set(&mut self, set: &IndexSet, deltas: bool) {
        if deltas {
            self.put_deltas(set.iter())
        } else {
            for index in set.iter() {
                self.put_u16(index);
            }
        }
    }

    fn put_sized_stream(&mut self, data: &[u8]) {
        let compressed = deflate(data);
        self.put_u32(data.len() as u32);
        self.put_u32(compressed.len() as u32);
        self.extend(compressed);
    }
}

pub(crate) fn deflate(data: &[u8]) -> Vec<u8> {
    // ART writes level 1, but this library's level 1 uses fixed codes only and would be a third larger.
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(data).and_then(|()| encoder.finish()).expect("writing to a vector cannot fail")
}

/// How a list of indexes is stored.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coding {
    Absolute,
    Deltas,
    /// Deltas of which only the first may be zero.
    StrictDeltas,
}

/// Decodes a list of indexes, one at a time.
pub(crate) struct Indexes {
    coding: Coding,
    table: &'static str,
    len: u32,
    last: u32,
    /// The least value that the next index may have.
    floor: u32,
}

impl Indexes {
    pub fn new(coding: Coding, table: &'static str, len: Option<u32>) -> Self {
        Self { coding, table, len: len.unwrap_or(u32::MAX).min(crate::dex_profile::MAX_IDS), last: 0, floor: 0 }
    }

    #[inline]
    pub fn next(&mut self, reader: &mut Reader<'_>) -> Result<u16> {
        let index = self.last + u32::from(reader.u16()?);
        if index >= self.len || index < self.floor {
            return Err(self.refuse(index, reader));
        }
        self.advance(index);
        Ok(index as u16)
    }

    /// Hurries through the hot methods that have no call sites, and stops before anything else.
    #[inline(never)]
    pub fn read_plain_methods(&mut self, reader: &mut Reader<'_>, found: &mut Collector) {
        if self.coding == Coding::Absolute {
            return;
        }
        let (mut last, len, mut rest) = (self.last, self.len, reader.rest);
        while let Some((record, after)) = rest.split_first_chunk() {
            // The count of sites is the upper half, so one that is not zero puts the step out of range.
            let step = u32::from_le_bytes(*record);
            if step == 0 || step >= len - last {
                break;
            }
            (last, rest) = (last + step, after);
            found.push(last as u16);
        }
        if last != self.last {
            self.advance(last);
        }
        reader.rest = rest;
    }

    fn advance(&mut self, index: u32) {
        self.last = if self.coding == Coding::Absolute { 0 } else { index };
        self.floor = if self.coding == Coding::StrictDeltas { index + 1 } else { 0 };
    }

    #[cold]
    fn refuse(&self, index: u32, reader: &Reader<'_>) -> Error {
        if index < self.floor {
            return reader.malformed(format!("{} index {index} is listed twice", self.table));
        }
        reader.locate(crate::profile::out_of_range(self.table, index, self.len))
    }

    pub fn read_into(mut self, set: &mut IndexSet, count: u16, reader: &mut Reader<'_>) -> Result<()> {
        for _ in 0..count {
            set.insert(self.next(reader)?);
        }
        Ok(())
    }
}
