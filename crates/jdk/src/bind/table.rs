//! Rows, found by class, name and descriptor.
//!
//! The table is asked at each method's first call, and for each call that is compiled, and nearly always has no row. So
//! it is a hash table that is built as the crate is compiled, and a miss mostly reads two bytes of it.

use grimsey_runtime::Method;
use grimsey_runtime::compiler::{Routine, RoutineId};

use super::row::{Entry, Row};
use super::signature::equal;

/// Builds a [`Table`] of some lists of rows, each a `&[Row]`.
#[macro_export]
macro_rules! table {
    ($($rows:expr),+ $(,)?) => {{
        use $crate::bind::{Row, Sizes, Storage, Table};
        const LISTS: &[&[Row]] = &[$($rows),+];
        const SIZES: Sizes = Sizes::of(LISTS);
        static STORAGE: Storage<{ SIZES.rows }, { SIZES.routines }, { SIZES.slots }> = Storage::new(LISTS);
        Table::of(&STORAGE)
    }};
}

#[derive(Clone, Copy)]
pub struct Table {
    pub entries: &'static [Entry],
    /// By `RoutineId`.
    pub routines: &'static [Routine],
    /// One more than the position of an entry, or zero. An entry is in the first free slot from its hash on.
    slots: &'static [u16],
}

impl Table {
    pub const fn of<const ROWS: usize, const ROUTINES: usize, const SLOTS: usize>(
        storage: &'static Storage<ROWS, ROUTINES, SLOTS>,
    ) -> Table {
        Table { entries: &storage.entries, routines: &storage.routines, slots: &storage.slots }
    }

    /// It does not look at the loader.
    #[inline]
    pub fn entry_for(&self, method: &Method) -> Option<&'static Entry> {
        self.find(method.class.name, method.name, method.descriptor)
            .filter(|entry| entry.key.is_static == method.is_static())
    }

    pub fn find(&self, class: &[u8], name: &[u8], descriptor: &[u8]) -> Option<&'static Entry> {
        let mut at = hash(class, name);
        loop {
            let entry = &self.entries[usize::from(self.slots[at & (self.slots.len() - 1)]).checked_sub(1)?];
            let has_name = entry.key.name.as_bytes() == name && entry.key.class.as_bytes() == class;
            if has_name && (entry.is_polymorphic || entry.key.descriptor.as_bytes() == descriptor) {
                return Some(entry);
            }
            at += 1;
        }
    }
}

/// The parameters of a [`Storage`].
pub struct Sizes {
    pub rows: usize,
    pub routines: usize,
    pub slots: usize,
}

impl Sizes {
    pub const fn of(mut lists: &[&[Row]]) -> Sizes {
        let (mut rows, mut routines) = (0usize, 0);
        while let [list, later @ ..] = lists {
            let mut list = *list;
            while let [row, rest @ ..] = list {
                (rows, routines, list) = (rows + 1, routines + row.routine.is_some() as usize, rest);
            }
            lists = later;
        }
        Sizes { rows, routines, slots: (4 * rows).next_power_of_two() }
    }
}

/// What a [`Table`] points to.
pub struct Storage<const ROWS: usize, const ROUTINES: usize, const SLOTS: usize> {
    entries: [Entry; ROWS],
    routines: [Routine; ROUTINES],
    slots: [u16; SLOTS],
}

impl<const ROWS: usize, const ROUTINES: usize, const SLOTS: usize> Storage<ROWS, ROUTINES, SLOTS> {
    /// # Panics
    /// If a method has two rows.
    pub const fn new(mut lists: &[&[Row]]) -> Self {
        let mut storage =
            Storage { entries: [lists[0][0].entry; ROWS], routines: [Routine::DECLINING; ROUTINES], slots: [0; SLOTS] };
        let (mut rows, mut routines) = (0, 0);
        while let [list, later @ ..] = lists {
            let mut list = *list;
            while let [row, rest @ ..] = list {
                let mut entry = row.entry;
                if let Some(routine) = row.routine {
                    storage.routines[routines] = routine;
                    entry.special.routine = Some(RoutineId::new(routines));
                    routines += 1;
                }
                storage.insert(rows, entry);
                (rows, list) = (rows + 1, rest);
            }
            lists = later;
        }
        storage
    }

    const fn insert(&mut self, position: usize, entry: Entry) {
        let key = entry.key;
        let mut at = hash(key.class.as_bytes(), key.name.as_bytes()) % SLOTS;
        while self.slots[at] != 0 {
            let other = self.entries[self.slots[at] as usize - 1].key;
            let is_same = equal(other.name.as_bytes(), key.name.as_bytes())
                && equal(other.descriptor.as_bytes(), key.descriptor.as_bytes())
                && equal(other.class.as_bytes(), key.class.as_bytes());
            key.require(!is_same, "it has two rows");
            at = (at + 1) % SLOTS;
        }
        self.slots[at] = position as u16 + 1;
        self.entries[position] = entry;
    }
}

/// Reads only the lengths and the ends of the names, which tell them apart well enough.
const fn hash(class: &[u8], name: &[u8]) -> usize {
    const fn ends(text: &[u8]) -> u64 {
        let bytes = match (text.first_chunk(), text.last_chunk(), text) {
            (Some(first), Some(last), _) => u64::from_le_bytes(*first).rotate_left(29) ^ u64::from_le_bytes(*last),
            (_, _, [first, .., before, last]) => u32::from_le_bytes([0, *first, *before, *last]) as u64,
            _ => 0,
        };
        bytes.wrapping_add(text.len() as u64)
    }
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = (ends(class).wrapping_mul(MULTIPLIER) ^ ends(name)) as u128 * MULTIPLIER as u128;
    ((product >> 64) as u32 ^ product as u32) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows;

    #[test]
    fn a_row_is_not_found_by_its_name_alone() {
        static TABLE: Table =
            table!(rows! { "a/B" { "f(I)V" => refused(); "f(J)V" => refused(); "g()V" => polymorphic(); } });
        let found = |class: &str, name: &str, descriptor: &str| {
            TABLE.find(class.as_bytes(), name.as_bytes(), descriptor.as_bytes()).map(|entry| entry.key.descriptor)
        };
        assert_eq!([found("a/B", "f", "(I)V"), found("a/B", "f", "(J)V")], [Some("(I)V"), Some("(J)V")]);
        assert_eq!([found("a/B", "f", "(II)V"), found("a/C", "f", "(I)V"), found("a/B", "h", "(I)V")], [None; 3]);
        assert_eq!(found("a/B", "g", "(IJ)I"), Some("()V"));
    }
}
