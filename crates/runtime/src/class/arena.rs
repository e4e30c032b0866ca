//! The native metadata that a loader owns, all of which is freed at once.
//!
//! Metadata has two parts, in separate blocks. The *plain* part, which is [`Class`](crate::Class), [`Method`](crate::Method),
//! [`Field`](crate::Field) and their lists, is never written after its class is defined and owns nothing, so its bytes can
//! be mapped from a file. The part that changes is small, and the plain part points to it.
//!
//! A `&'static` from here is good while the loader's object is reachable, and after that for as long as
//! [`unloading`](super::unloading) says. A debug build [catches](crate::mortal) a later use. Reference counts were the
//! other way, and would cost every call and stack walk.

use std::any::Any;
use std::ops::Range;

use super::method_id::Ids;
use crate::mortal::{ALIGNMENT, Block};
use crate::sync::{Mutex, rank};
use crate::{Loader, immortal, vm};

/// Many loaders have one small class, so a block is only a part of what its arena has so far.
const SMALLEST_BLOCK: usize = 128;
const LARGEST_BLOCK: usize = 64 << 10;

/// A type of the plain part: it owns nothing, and has no cell that changes once its class is defined.
pub(super) trait Plain: Sync + 'static {}

impl Plain for u8 {}
impl Plain for u32 {}
impl<T: Plain> Plain for &'static T {}
impl<T: Plain> Plain for &'static [T] {}
impl<A: Plain, B: Plain> Plain for (A, B) {}

#[derive(Default)]
pub(super) struct Arena {
    contents: Mutex<Contents>,
    side_tables: Mutex<Vec<&'static (dyn Any + Send + Sync)>, rank::SideTables>,
}

#[derive(Default)]
struct Contents {
    /// First, so that they are dropped while the blocks are still there.
    owners: Vec<Owner>,
    plain: Blocks,
    changing: Blocks,
    ids: Vec<Ids>,
    /// The values' own bytes, without what they point to.
    weight: usize,
}

/// A value in a block that has a destructor.
struct Owner(*mut (dyn Send + Sync));

// SAFETY: what it owns is `Send`.
unsafe impl Send for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the value is in a block that is still there, and an arena is dropped only once nothing points into it.
        unsafe { self.0.drop_in_place() };
    }
}

/// A bump allocator.
#[derive(Default)]
struct Blocks {
    all: Vec<Block>,
    free: Range<usize>,
    total_size: usize,
}

impl Blocks {
    /// Moves the items in. They stay where they are, and are not dropped with the blocks.
    fn place<T>(&mut self, items: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let count = items.len();
        let start = self.reserve((count * size_of::<T>()).max(1), align_of::<T>()) as *mut T;
        let mut written = 0;
        for item in items.take(count) {
            // SAFETY: there is room for `count` items, which is no one else's.
            unsafe { start.add(written).write(item) };
            written += 1;
        }
        // SAFETY: so many have just been written.
        unsafe { std::slice::from_raw_parts_mut(start, written) }
    }

    fn reserve(&mut self, size: usize, alignment: usize) -> usize {
        let start = self.free.start.next_multiple_of(alignment);
        if start + size <= self.free.end {
            self.free.start = start + size;
            return start;
        }
        let usual = (self.total_size / 4).clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        // A large value gets a block of its own, so that the rest of the current one is not lost.
        let is_large = size > usual / 2;
        let block = Block::new(if is_large { size } else { usual });
        let Range { start, end } = block.addresses();
        self.all.push(block);
        self.total_size += end - start;
        if !is_large {
            self.free = start + size..end;
        }
        start
    }
}

impl Arena {
    pub fn weight(&self) -> usize {
        self.contents.lock().weight
    }

    pub fn take_ids(&self) -> Vec<Ids> {
        std::mem::take(&mut self.contents.lock().ids)
    }
}

impl Loader {
    fn fill_arena<T>(&self, weight: usize, fill: impl FnOnce(&mut Contents) -> T) -> T {
        let mut contents = self.arena.contents.lock();
        if self.is_immortal() {
            vm().classes.reclaimer.add_immortal_weight(weight);
        } else {
            contents.weight += weight;
            vm().classes.reclaimer.add_weight(weight);
        }
        fill(&mut contents)
    }

    /// Keeps `value` in one place until the loader is unloaded. Dropping it must not read other metadata.
    pub fn keep<T: Send + Sync + 'static>(&self, value: T) -> &'static T {
        if self.is_immortal() { immortal(value) } else { self.keep_mortal(value, size_of::<T>()) }
    }

    fn keep_mortal<T: Send + Sync + 'static>(&self, value: T, weight: usize) -> &'static T {
        self.fill_arena(weight, |contents| {
            let kept = contents.changing.place(std::iter::once(value)).as_mut_ptr();
            if std::mem::needs_drop::<T>() {
                contents.owners.push(Owner(kept));
            }
            // SAFETY: the value stays where it is until the arena is dropped.
            unsafe { &*kept }
        })
    }

    /// For files and tables.
    pub fn keep_all<T: Send + Sync + 'static>(&self, values: Vec<T>) -> &'static [T] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        let weight = size_of_val(&values[..]);
        if self.is_immortal() {
            values.leak()
        } else if cfg!(debug_assertions) {
            // The copy lets a name that outlives its file be caught too.
            self.fill_arena(weight, |contents| contents.changing.place(values.into_iter()))
        } else {
            self.keep_mortal::<Vec<T>>(values, weight)
        }
    }

    /// The items must take no lock as they are made.
    pub(super) fn keep_plain<T: Plain>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> &'static [T] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        let items = items.into_iter();
        if items.len() == 0 {
            return &[];
        }
        self.fill_arena(items.len() * size_of::<T>(), |contents| contents.plain.place(items))
    }

    /// The memory of the plain part of its classes so far, to which nothing more is added.
    pub fn close_plain_blocks(&self) -> Vec<Range<usize>> {
        let plain = &mut self.arena.contents.lock().plain;
        plain.free = 0..0;
        plain.all.iter().map(Block::addresses).collect()
    }

    /// The loader's one value of a type, for tables about its classes that have to go with them.
    pub fn side_table<T: Default + Send + Sync + 'static>(&self) -> &'static T {
        let mut tables = self.arena.side_tables.lock();
        if let Some(table) = tables.iter().find_map(|&table| table.downcast_ref()) {
            return table;
        }
        let table = self.keep(T::default());
        tables.push(table);
        table
    }

    /// `None` if the table is full of methods that are alive, or whose ids are stable.
    pub(super) fn new_method_ids(&self, count: usize) -> Option<Ids> {
        let ids = vm().classes.entries.take(count)?;
        if !self.is_immortal() {
            self.arena.contents.lock().ids.push(ids.clone());
        }
        Some(ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_aligned_and_stay_as_they_were_put() {
        let mut blocks = Blocks::default();
        let placed: Vec<(&[u8], &[u64])> = (1..400u64)
            .map(|count| {
                let bytes = blocks.place(std::iter::repeat_n(count as u8, count as usize % 7 + 1));
                (&*bytes, &*blocks.place(std::iter::repeat_n(count, (count * count % 9000) as usize)))
            })
            .collect();
        for (count, (bytes, words)) in (1..).zip(placed) {
            assert!(words.as_ptr().is_aligned());
            assert!(bytes.iter().all(|&byte| byte == count as u8) && words.iter().all(|&word| word == count));
        }
    }

    #[test]
    fn blocks_take_little_more_than_their_values() {
        let mut blocks = Blocks::default();
        let mut needed = 0;
        for size in [200, 24, 8, 96, 40].into_iter().cycle().take(20_000) {
            blocks.reserve(size, 8);
            needed += size;
            assert!(blocks.total_size <= needed * 3 / 2 + SMALLEST_BLOCK, "{} for {needed}", blocks.total_size);
        }
    }

    #[test]
    fn a_large_value_wastes_nothing_of_the_current_block() {
        let mut blocks = Blocks::default();
        let first = blocks.reserve(8, 8);
        blocks.reserve(1 << 20, 8);
        assert_eq!(blocks.reserve(8, 8), first + 8);
    }
}
