//! A sorted table from keys to offsets, which is searched where it lies.

/// A key, and then its offset.
type Row = [u8; 12];

#[derive(Default)]
pub struct Index(&'static [Row]);

fn split(row: &Row) -> (u64, u32) {
    let [key @ .., a, b, c, d] = *row;
    (u64::from_le_bytes(key), u32::from_le_bytes([a, b, c, d]))
}

/// The rows are in the order of their keys.
pub fn encode(rows: impl IntoIterator<Item = (u64, u32)>) -> Vec<u8> {
    rows.into_iter().flat_map(|(key, offset)| key.to_le_bytes().into_iter().chain(offset.to_le_bytes())).collect()
}

impl Index {
    pub fn new(encoded: &'static [u8]) -> Index {
        Index(encoded.as_chunks().0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, key: u64) -> Option<u32> {
        Some(self.find_with_next(key)?.0)
    }

    /// The key's offset, and that of the key after it.
    pub fn find_with_next(&self, key: u64) -> Option<(u32, Option<u32>)> {
        let at = self.0.binary_search_by_key(&key, |row| split(row).0).ok()?;
        Some((split(&self.0[at]).1, self.0.get(at + 1).map(|row| split(row).1)))
    }

    pub fn rows(&self) -> impl Iterator<Item = (u64, u32)> {
        self.0.iter().map(split)
    }
}
