//! A bounds-checked cursor.

use crate::{Cause, FormatError, Result};

#[derive(Clone)]
pub(crate) struct Reader<'f, 'a> {
    pub file: &'f str,
    pub bytes: &'a [u8],
    pub at: usize,
    /// What is being read, for errors.
    pub item: &'static str,
}

impl<'a> Reader<'_, 'a> {
    #[cold]
    pub fn error(&self, cause: Cause) -> FormatError {
        FormatError::new(self.file, self.at, cause)
    }

    #[cold]
    pub fn past_end(&self) -> FormatError {
        self.error(Cause::PastEnd(self.item))
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    /// Takes `count` records of `N` bytes.
    #[inline]
    pub fn records<const N: usize>(&mut self, count: u32) -> Result<&'a [[u8; N]]> {
        let records = self.rest().as_chunks().0.get(..count as usize).ok_or_else(|| self.past_end())?;
        self.at += records.len() * N;
        Ok(records)
    }

    #[inline]
    pub fn bytes(&mut self, count: u32) -> Result<&'a [u8]> {
        Ok(self.records::<1>(count)?.as_flattened())
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = *self.rest().first_chunk().ok_or_else(|| self.past_end())?;
        self.at += N;
        Ok(bytes)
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

    #[inline]
    pub fn uleb(&mut self) -> Result<u32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.error(Cause::Malformed("a LEB128 number is longer than five bytes")))
    }

    pub fn sleb(&mut self) -> Result<i32> {
        let start = self.at;
        let value = self.uleb()? as i32;
        let unused = 32usize.saturating_sub(7 * (self.at - start));
        Ok(value << unused >> unused)
    }

    /// Reads an index that is stored plus one, so that zero means none.
    pub fn optional_uleb(&mut self) -> Result<Option<u32>> {
        Ok(self.uleb()?.checked_sub(1))
    }

    /// Reads `count` items of at least a byte each, so that a false count cannot reserve much memory.
    #[inline]
    pub fn list<T>(&mut self, count: u32, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if count as usize > self.rest().len() {
            return Err(self.past_end());
        }
        let mut items = Vec::with_capacity(count.min(1024) as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

#[inline]
pub(crate) fn u16_at<const N: usize>(record: &[u8; N], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

#[inline]
pub(crate) fn u32_at<const N: usize>(record: &[u8; N], at: usize) -> u32 {
    u32::from_le_bytes([record[at], record[at + 1], record[at + 2], record[at + 3]])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader(bytes: &[u8]) -> Reader<'static, '_> {
        Reader { file: "test.dex", bytes, at: 0, item: "a number" }
    }

    #[test]
    fn leb128_numbers_keep_their_sign() {
        assert_eq!(reader(&[0x80, 0x7f]).uleb(), Ok(16256));
        assert_eq!(reader(&[0x80, 0x7f]).sleb(), Ok(-128));
        assert_eq!(reader(&[0x3f]).sleb(), Ok(63));
        assert_eq!(reader(&[0x80, 0x80, 0x80, 0x80, 0x78]).sleb(), Ok(i32::MIN));
        assert_eq!(reader(&[0]).optional_uleb(), Ok(None));
    }

    #[test]
    fn an_error_names_file_offset_and_cause() {
        let error = reader(&[0x80]).uleb().unwrap_err();
        assert_eq!(error.to_string(), "test.dex at 0x1: a number runs past the end of the file");
    }
}
