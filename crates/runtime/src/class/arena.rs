//! The native metadata that a loader owns, all of which is freed at once.
//!
//! A `&'static` from here is good while the loader's object is reachable, and after that for as long as
//! [`unloading`](super::unloading) says. Reference counts were the other way, and would cost every call and stack walk.

use std::any::Any;
use std::ops::Range;

use parking_lot::Mutex;

use crate::{Loader, MethodId, immortal, vm};

#[derive(Default)]
pub(super) struct Arena {
    contents: Mutex<Contents>,
    side_tables: Mutex<Vec<&'static (dyn Any + Send + Sync)>>,
}

#[derive(Default)]
struct Contents {
    values: Vec<Owned>,
    ids: Vec<Range<u32>>,
    /// The values' own bytes, without what they point to.
    weight: usize,
}

/// A box that others point into.
struct Owned(*mut (dyn Send + Sync));

// SAFETY: what it owns is `Send`.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the pointer is from `Box::into_raw`, and an arena is dropped only once nothing points into it.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

impl Arena {
    fn keep<T: Send + Sync + 'static>(&self, value: T, weight: usize) -> &'static T {
        let (pointer, mut contents) = (Box::into_raw(Box::new(value)), self.contents.lock());
        contents.values.push(Owned(pointer));
        contents.weight += weight;
        vm().classes.graveyard.add_weight(weight);
        // SAFETY: the box stays where it is until the arena is dropped.
        unsafe { &*pointer }
    }

    pub fn weight(&self) -> usize {
        self.contents.lock().weight
    }

    pub fn take_ids(&self) -> Vec<Range<u32>> {
        std::mem::take(&mut self.contents.lock().ids)
    }
}

impl Loader {
    /// Keeps `value` in one place until the loader is unloaded. Dropping it must not read other metadata.
    pub fn keep<T: Send + Sync + 'static>(&self, value: T) -> &'static T {
        if self.is_immortal() { immortal(value) } else { self.arena.keep(value, size_of::<T>()) }
    }

    pub fn keep_all<T: Send + Sync + 'static>(&self, values: Vec<T>) -> &'static [T] {
        let weight = size_of_val(&values[..]);
        if self.is_immortal() { values.leak() } else { self.arena.keep::<Vec<T>>(values, weight) }
    }

    /// The loader's one value of a type, for tables about its classes that have to go with them.
    pub fn side_table<T: Default + Send + Sync + 'static>(&self) -> &'static T {
        let mut side_tables = self.arena.side_tables.lock();
        side_tables.iter().find_map(|&side_table| side_table.downcast_ref()).unwrap_or_else(|| {
            let side_table = self.keep(T::default());
            side_tables.push(side_table);
            side_table
        })
    }

    /// `None` once the VM has no more.
    pub(super) fn new_method_ids(&self, count: usize) -> Option<impl Iterator<Item = MethodId> + use<>> {
        let slots = vm().classes.entries.take(count)?;
        if !self.is_immortal() {
            self.arena.contents.lock().ids.push(slots.clone());
        }
        Some(MethodId::all_in(slots))
    }
}
