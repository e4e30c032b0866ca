//! A hash table from keys to places in a file, which is searched where it lies.

use std::ops::Range;

/// A key, and then the start and the end of its place. The end is zero if the row is empty.
type Row = [u8; 16];

/// Its keys are hashes already.
#[derive(Default)]
pub struct Index(&'static [Row]);

#[derive(Clone)]
pub struct Found {
    pub key: u64,
    pub place: Range<usize>,
    /// Below [`Index::capacity`].
    pub row: usize,
}

fn rows_for(key: u64, capacity: usize) -> impl Iterator<Item = usize> {
    let first = ((u128::from(key) * capacity as u128) >> 64) as usize;
    (first..capacity).chain(0..first)
}

/// No place is empty.
pub fn encode(places: impl ExactSizeIterator<Item = (u64, Range<u32>)>) -> Vec<u8> {
    let mut rows = vec![Row::default(); places.len() * 3 / 2];
    for (key, Range { start, end }) in places {
        let row = rows_for(key, rows.len()).find(|&row| rows[row] == Row::default()).expect("there is a row for each");
        rows[row] = (u128::from(key) | u128::from(start) << 64 | u128::from(end) << 96).to_le_bytes();
    }
    rows.into_flattened()
}

impl Index {
    pub fn new(encoded: &'static [u8]) -> Index {
        Index(encoded.as_chunks().0)
    }

    pub fn capacity(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, key: u64) -> Option<Found> {
        rows_for(key, self.capacity()).map_while(|row| self.at(row)).find(|found| found.key == key)
    }

    pub fn all(&self) -> impl Iterator<Item = Found> {
        (0..self.capacity()).filter_map(|row| self.at(row))
    }

    fn at(&self, row: usize) -> Option<Found> {
        let bits = u128::from_le_bytes(self.0[row]);
        let place = (bits >> 64) as u32 as usize..(bits >> 96) as usize;
        (place.end != 0).then_some(Found { key: bits as u64, place, row })
    }
}
