//! A cursor over big-endian bytes.

use super::{Checked, Fault};

#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn at(bytes: &'a [u8], offset: usize) -> Reader<'a> {
        Reader(bytes.get(offset..).unwrap_or_default())
    }

    pub fn take(&mut self, length: usize) -> Checked<&'a [u8]> {
        self.0.split_off(..length).ok_or(Fault::Truncated)
    }

    pub fn array<const N: usize>(&mut self) -> Checked<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or(Fault::Truncated)?;
        self.0 = rest;
        Ok(*head)
    }

    pub fn u8(&mut self) -> Checked<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Checked<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Checked<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn i32(&mut self) -> Checked<i32> {
        self.array().map(i32::from_be_bytes)
    }

    /// Reads a 16-bit count and as many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a 16-bit count and as many rows of `N` 16-bit columns.
    pub fn table<const N: usize>(&mut self) -> Checked<impl Iterator<Item = [u16; N]> + use<'a, N>> {
        let count = usize::from(self.u16()?);
        let (cells, _) = self.take(count * N * 2)?.as_chunks::<2>();
        Ok(cells.as_chunks::<N>().0.iter().map(|row| row.map(u16::from_be_bytes)))
    }
}
